"""Runs a live table with its dashboard until it is stopped."""

import time
from contextlib import closing, suppress

from cardref.commands.commentary import Commentary, shows_instead
from cardref.commands.serving import dashboard, say
from cardref.live.live_table import LiveTable
from cardref.server.live.audience import Audience
from cardref.server.live.live_app import create_live_app
from referee.errors import BadInput
from vision.media.macos import attend_to_cameras
from vision.media.playback import Playback

# A file waits this long for the browser to open, so that its first moves are seen.
BROWSER_SECONDS = 10.0
# Long enough to reload a page without the command exiting.
LINGER_SECONDS = 3.0
TICK_SECONDS = 0.1


def run_table(
    table: LiveTable,
    host: str,
    port: int | None,
    *,
    no_browser: bool,
    as_json: bool,
    needs_setup: bool = False,
    stay: bool = False,
) -> None:
    """Returns on Ctrl+C. Unless told to `stay`, it also returns once a file has ended and no page is open."""
    app, live = create_live_app(table, needs_setup)
    commentary = Commentary(table, as_json)
    with (
        suppress(KeyboardInterrupt),
        closing(app.state.jobs),
        dashboard(app, host, port, no_browser),
        closing(live.phones),
    ):
        if table.resumable:
            say(f"{table.resumable.title} was left unfinished. The dashboard offers to resume it.")
        if table.is_playback and not no_browser:
            _wait_for_page(live.audience)
        table.start()
        last_watched = 0.0
        while True:
            commentary.catch_up(TICK_SECONDS)
            attend_to_cameras()
            # The library's pages hold no socket, so there is no telling when they are closed.
            stay |= app.state.was_library_opened
            if live.audience.pages:
                last_watched = time.monotonic()
            if table.ended and not stay and time.monotonic() - last_watched >= LINGER_SECONDS:
                break
        commentary.catch_up(0)
        _check_file(table)


def _wait_for_page(audience: Audience) -> None:
    deadline = time.monotonic() + BROWSER_SECONDS
    while not audience.pages and time.monotonic() < deadline:
        time.sleep(TICK_SECONDS)


def _check_file(table: LiveTable) -> None:
    source, watcher = table.feed.source, table.sitting.watcher
    if failure := table.feed.status.message:
        raise BadInput(failure)
    for warning in source.video.warnings if isinstance(source, Playback) else ():
        say(warning)
    if other := table.sitting.gate.other:
        raise BadInput(f"{source.name} {shows_instead(other, table.game.settings)}: leave out --game")
    if not (watcher.found_game or table.game.log or table.sitting.no_game):
        advice = "".join(f". {each.message}" for each in watcher.view.advice[:1])
        raise BadInput(f"no game was found in {source.name}{advice}")
