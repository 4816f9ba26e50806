"""Runs a table just long enough to check it, and saves no game."""

import io
import tempfile
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from cardref.commands.serving import say
from cardref.commands.watch import with_game
from cardref.deck_folder import readable_deck
from cardref.doctor.bug_report import Complaint, write_report
from cardref.doctor.checkup import Checkup, check_table
from cardref.home import replace_file
from cardref.inspection.findings import Finding
from cardref.inspection.glance import save_picture
from cardref.live.live_table import LiveTable
from cardref.live.sources import BROWSER, camera_source, names_camera, open_source
from cardref.pipeline import table_watcher
from cardref.reviews.reviewing import review
from cardref.saved.library import Library
from cardref.saved.saved_game import SavedGame
from cardref.settings import Settings, remembered_settings
from referee.errors import BadInput
from referee.house_rules import parse_rules
from vision.media.playback import Playback
from vision.media.remote import RemoteCamera
from vision.media.video import Video

USE_THE_PAGE = f"Choose Check my table in Setup, after running: cardref watch {BROWSER}"


def examine(
    typed: str | None,
    game: str | None,
    rule: list[str] | None,
    installation: list[Finding],
    report: Path | None,
    *,
    with_video: bool,
    as_json: bool,
) -> None:
    """A report holds the game in the file, if the source is one, and else the last saved game."""
    opened = None if typed is None else open_source(typed)
    video = opened.video if isinstance(opened, Playback) else None
    settings = with_game((not video and remembered_settings()) or Settings(), game, parse_rules(rule or ()))
    settings = settings.changed(deck=readable_deck(settings.deck))
    if typed and not video:
        settings = settings.with_camera(typed if names_camera(typed) else None)
    source = opened or camera_source(settings.camera)
    with tempfile.TemporaryDirectory() as folder, closing(Library(Path(folder))) as scratch:
        if isinstance(source, RemoteCamera):
            checkup = Checkup([Finding(topic="camera", text="The camera is a browser's.", cure=USE_THE_PAGE)])
        else:
            with LiveTable(scratch, source, settings, partial(table_watcher, live=True)) as table:
                table.start()
                checkup = check_table(table)
        for finding in checkup.findings:
            print(finding.model_dump_json() if as_json else finding.line(), flush=True)
        if checkup.jpeg and (path := save_picture(checkup.jpeg)):
            say(f"What it sees is marked in {path}")
        if report is None:
            return
        with closing(Library()) as saved:
            played = _reviewed(scratch, video, settings) if video else _last(saved)
            findings = (*installation, *checkup.findings)
            complaint = Complaint(played, with_video=with_video, findings=findings, seen=checkup.jpeg)
            write_report(content := io.BytesIO(), settings, complaint)
    try:
        replace_file(report, content.getvalue())
    except OSError as error:
        raise BadInput(f"cannot write {report}: {error.strerror}") from None
    say(f"Wrote {report}, {'with' if with_video else 'without'} pictures. Nothing was sent anywhere.")


def _reviewed(library: Library, video: Video, settings: Settings) -> SavedGame:
    say(f"Reviewing {video.name} for the report.")
    game = library.create(settings, "Report", live=False, video=video.path)
    # That no game is found may be the very fault.
    with suppress(BadInput):
        review(game, video, table_watcher(settings))
    return game


def _last(library: Library) -> SavedGame | None:
    return next((library.open(info.id) for info in library.games()), None)
