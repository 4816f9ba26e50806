"""One file with all that is needed to find a fault. It is written here, and sent nowhere."""

import json
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal
from zipfile import ZIP_DEFLATED, ZipFile

from cardref.doctor.installation import versions
from cardref.exports.documents import as_record
from cardref.exports.encoding import encode
from cardref.home import data_folder
from cardref.inspection.findings import Finding
from cardref.logfile import log_paths
from cardref.reviews.reviewing import video_of
from cardref.saved.game import SavedGame
from cardref.saved.library import Library
from cardref.saved.sightings import sighting_files
from cardref.settings import Settings
from cardref.shapes import Shape, VerdictJson
from referee.corrections import Waive
from referee.errors import BadInput, quoted
from referee.events import Event
from referee.judging import judge_log
from referee.verdicts import Rule, Verdict

MANIFEST, RECORD, CALLS, SIGHTINGS = "report.json", "record.game", "verdicts.jsonl", "sightings/"
LOG_LINES = 2000
CLIP_BEFORE_SECONDS, CLIP_AFTER_SECONDS = 4.0, 2.0
# A token in a link, and the name and password in a stream's address.
SECRETS = re.compile(r"(?<=token=)\w+|(?<=://)[^/\s]+(?=@)")


class Manifest(Shape):
    format: Literal["cardref report"] = "cardref report"
    version: Literal[1] = 1
    versions: dict[str, str]
    settings: Settings
    findings: tuple[Finding, ...] = ()
    wrong_call: VerdictJson | None = None
    note: str = ""
    # How far the game had got. Its sightings may run on while they are being copied.
    until: float = 0
    live: bool = False
    finished: bool = False


@dataclass(frozen=True)
class Complaint:
    """What a report is about. Nothing that shows the room goes in without `with_video`."""

    game: SavedGame | None = None
    verdict_id: str | None = None
    note: str = ""
    with_video: bool = False
    findings: tuple[Finding, ...] = ()
    seen: bytes | None = None  # a checkup's picture


def write_report(file: IO[bytes], library: Library, settings: Settings, complaint: Complaint) -> None:
    game = complaint.game
    call = _call(game, complaint.verdict_id) if game and complaint.verdict_id else None
    info, log = (game.info, game.log) if game else (None, ())
    manifest = Manifest(
        versions=versions(),
        settings=(game.settings if game else settings).changed(names={}),
        findings=complaint.findings,
        # Its sentence names the players.
        wrong_call=call and call.model_copy(update={"sentence": "", "evidence": None}),
        note=complaint.note,
        until=info.end if info else 0,
        live=bool(info and info.live),
        finished=bool(info and info.finished),
    )
    with ZipFile(file, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr(MANIFEST, _scrubbed(manifest.model_dump_json(indent=2)))
        archive.writestr("cardref.log", _scrubbed(_log_tail()))
        if game:
            archive.writestr(RECORD, as_record(game, named=False))
            verdicts = uncorrected_verdicts(game.settings, log)
            archive.writestr(CALLS, "".join(json.dumps(verdict.to_json()) + "\n" for verdict in verdicts))
            for path in sighting_files(game.folder):
                archive.write(path, SIGHTINGS + path.name)
        for name, content in _pictures(library, complaint, call) if complaint.with_video else ():
            archive.writestr(name, content)


def uncorrected_verdicts(settings: Settings, log: Iterable[Event]) -> tuple[Verdict, ...]:
    """The camera's own calls, as they were before anyone put them right."""
    waivers = (Waive(each) for each in settings.silenced if isinstance(each, Rule))
    return judge_log(settings.game, settings.rules, log, waivers).verdicts


def _call(game: SavedGame, verdict_id: str) -> VerdictJson:
    for verdict in game.report().verdicts:
        if verdict.id == verdict_id:
            return verdict
    raise BadInput(f"there is no call {quoted(verdict_id)} in this game")


def _pictures(
    library: Library, complaint: Complaint, call: VerdictJson | None
) -> Iterator[tuple[str, bytes]]:
    if complaint.seen:
        yield "seen.jpg", complaint.seen
    if (game := complaint.game) is None:
        return
    if call and (evidence := game.evidence(call.id.partition("~")[0])):
        yield "evidence.jpg", evidence
    t = call.t if call else game.info.end - CLIP_AFTER_SECONDS
    start = max(t - CLIP_BEFORE_SECONDS, 0)
    # The game may have no video, or it may have moved.
    with suppress(BadInput), tempfile.TemporaryDirectory() as folder:
        clip, video = Path(folder) / "clip.mp4", video_of(library, game)
        if encode(video, clip, lambda *_: None, start=start, end=t + CLIP_AFTER_SECONDS, with_sound=False):
            yield f"video-from-{start:.2f}s.mp4", clip.read_bytes()


def _log_tail() -> str:
    text = "".join(path.read_text("utf-8", "replace") for path in log_paths() if path.is_file())
    return "".join(text.splitlines(keepends=True)[-LOG_LINES:])


def _scrubbed(text: str) -> str:
    with suppress(OSError):
        if token := (data_folder() / "token").read_text("ascii", "ignore").strip():
            text = text.replace(token, "…")
    # The home folder holds the user's name. In JSON, its backslashes are doubled.
    if len((home := Path.home()).parts) > 1:
        text = text.replace(str(home), "~").replace(json.dumps(str(home), ensure_ascii=False)[1:-1], "~")
    return SECRETS.sub("…", text)
