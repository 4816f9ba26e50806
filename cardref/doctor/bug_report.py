"""One file with all that is needed to find a fault. It is written here, and sent nowhere."""

import json
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Annotated, Any, Literal
from zipfile import ZIP_DEFLATED, ZipFile

from pydantic import Field, field_validator

from cardref.doctor.installation import versions
from cardref.exports.documents import as_record
from cardref.exports.encoding import encode
from cardref.inspection.findings import Finding
from cardref.live.sources import BROWSER
from cardref.logfile import log_tail
from cardref.reviews.videos import video_of
from cardref.saved.saved_game import SavedGame
from cardref.saved.sightings import sighting_files
from cardref.settings import Settings
from cardref.shapes import Shape, VerdictJson
from referee.corrections import Assume, Correction, Waive
from referee.errors import BadInput, quoted
from referee.events import Event
from referee.judging import judge_log
from referee.verdicts import Verdict

MANIFEST, RECORD, CALLS, SIGHTINGS = "report.json", "record.game", "verdicts.jsonl", "sightings/"
LOG_LINES = 2000
CLIP_BEFORE_SECONDS, CLIP_AFTER_SECONDS = 4.0, 2.0
TAUGHT_DECK = "taught"
# Rules that the first reports do not name, as their games were played.
FIRST_SLAPPING_RULES = {"players": "2", "penalty": "burn", "out-of-cards": "slap-in"}
FIRST_SLAPPING_GAMES = ("ratscrew", "slapjack", "snap")

Seconds = Annotated[float, Field(ge=-1e9, le=1e9)]


class ReportedCall(Shape):
    """A verdict without its sentence, which names the players."""

    id: str = ""
    t: Seconds
    kind: str
    player: str | None = None
    card: str | None = None
    pile: str | None = None
    rule: str | None = None
    margin_ms: int | None = None
    confidence: float | None = None
    withdrawn: bool = False

    @property
    def gist(self) -> tuple[str | None, ...]:
        return self.kind, self.player, self.card, self.pile, self.rule


class Manifest(Shape):
    format: Literal["cardref report"] = "cardref report"
    version: Literal[1] = 1
    versions: dict[str, str]
    settings: Settings
    findings: tuple[Finding, ...] = ()
    wrong_call: ReportedCall | None = None
    note: str = ""
    # How far the game had got. Its sightings may run on while they are being copied.
    until: Seconds = 0
    live: bool = False
    finished: bool = False

    @field_validator("settings", mode="before")
    @classmethod
    def _as_then_played(cls, settings: Any) -> Any:
        match settings:
            case {"game": game, "rules": dict(rules)} if game in FIRST_SLAPPING_GAMES:
                return settings | {"rules": FIRST_SLAPPING_RULES | rules}
        return settings


@dataclass(frozen=True)
class Complaint:
    """What a report is about. Nothing that shows the room goes in without `with_video`."""

    game: SavedGame | None = None
    verdict_id: str | None = None
    note: str = ""
    with_video: bool = False
    findings: tuple[Finding, ...] = ()
    seen: bytes | None = None  # a checkup's picture


def write_report(file: IO[bytes], settings: Settings, complaint: Complaint) -> None:
    game = complaint.game
    call = _call(game, complaint.verdict_id) if game and complaint.verdict_id else None
    info, log = (game.info, game.log) if game else (None, ())
    manifest = Manifest(
        versions=versions(),
        settings=_anonymous(game.settings if game else settings),
        findings=tuple(finding.anonymous() for finding in complaint.findings),
        wrong_call=ReportedCall.model_validate(call.model_dump(mode="json")) if call else None,
        note=complaint.note,
        until=info.end if info else 0,
        live=bool(info and info.live),
        finished=bool(info and info.finished),
    )
    with ZipFile(file, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))
        archive.writestr("cardref.log", log_tail(LOG_LINES))
        if game:
            archive.writestr(RECORD, as_record(game, named=False))
            verdicts = uncorrected_verdicts(game.settings, log)
            archive.writestr(CALLS, "".join(json.dumps(verdict.to_json()) + "\n" for verdict in verdicts))
            for path in sighting_files(game.folder):
                archive.write(path, SIGHTINGS + path.name)
        for name, content in _pictures(complaint, call) if complaint.with_video else ():
            archive.writestr(name, content)


def uncorrected_verdicts(settings: Settings, log: Iterable[Event]) -> tuple[Verdict, ...]:
    """The camera's own calls, as they were before anyone put them right."""
    rulings: list[Correction] = [*map(Waive, settings.waived), Assume(settings.assumed)]
    return judge_log(settings.game, settings.rules, log, rulings).verdicts


def _call(game: SavedGame, verdict_id: str) -> VerdictJson:
    for verdict in game.report().verdicts:
        if verdict.id == verdict_id:
            return verdict
    raise BadInput(f"there is no call {quoted(verdict_id)} in this game")


def _pictures(complaint: Complaint, call: VerdictJson | None) -> Iterator[tuple[str, bytes]]:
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
        clip, video = Path(folder) / "clip.mp4", video_of(game)
        if encode(video, clip, lambda *_: None, start=start, end=t + CLIP_AFTER_SECONDS, with_sound=False):
            yield f"video-from-{start:.2f}s.mp4", clip.read_bytes()


def _anonymous(settings: Settings) -> Settings:
    camera = settings.camera if settings.camera == BROWSER else None
    return settings.changed(names={}, camera=camera, deck=settings.deck and TAUGHT_DECK)
