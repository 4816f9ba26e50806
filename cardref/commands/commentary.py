"""The live table in the terminal: verdicts on standard output, the source's troubles on standard error."""

import json
import queue
import sys
from collections.abc import Sequence

from cardref.announcements import Announcer
from cardref.choosing import GAME
from cardref.live.live_table import LiveTable
from cardref.saved.saved_game import SavedGame
from cardref.settings import Settings
from cardref.shapes import Report
from referee.games import find_game
from vision.media.feed import State


def shows_instead(games: Sequence[str], settings: Settings) -> str:
    titles = " or ".join(find_game(name).title for name in games)
    return f"looks like {titles}, not {find_game(settings.game).title}"


def _as_played(settings: Settings) -> str:
    guesses = [
        f"--game {settings.game}" if name == GAME else f"--rule {name}={settings.rules[name]}"
        for name in settings.assumed
    ]
    caveat = f" Assuming {' '.join(guesses)}: no foul that hangs on that is called." if guesses else ""
    return f"Refereeing {find_game(settings.game).title}.{caveat}"


class Commentary:
    """Prints from the caller's thread, because a console that is blocked must not hold up the referee."""

    def __init__(self, table: LiveTable, as_json: bool) -> None:
        self._table = table
        self._as_json = as_json
        self._reports: queue.SimpleQueue[Report] = queue.SimpleQueue()
        self._game: SavedGame | None = None
        self._announcer = Announcer()
        self._said = self._said_of_game = ""
        self._follow()

    def catch_up(self, wait_seconds: float) -> None:
        self._follow()
        self._describe_source()
        self._describe_game()
        try:
            while True:
                self._print(self._reports.get(timeout=wait_seconds))
                wait_seconds = 0
        except queue.Empty:
            sys.stdout.flush()

    def _follow(self) -> None:
        if self._game is self._table.game:
            return
        if self._game:
            self._game.listeners.remove(self._reports.put)
        self._game = self._table.game
        self._game.listeners.append(self._reports.put)
        self._announcer = Announcer(self._game.report().verdicts)

    def _describe_source(self) -> None:
        status, sitting = self._table.feed.status, self._table.sitting
        news = " ".join(filter(None, (status.message, sitting.trouble, sitting.recorder_trouble)))
        granted = f"{self._table.feed.source.name}: {'x'.join(map(str, status.size or ()))}"
        if not news and status.state is State.LIVE and status.rate and self._said != granted:
            print(f"{granted} at {status.rate} frames a second", file=sys.stderr, flush=True)
            self._said = granted
        elif news and news != self._said:
            print(news, file=sys.stderr, flush=True)
            self._said = news

    def _describe_game(self) -> None:
        table = self._table
        gate, settings = table.sitting.gate, table.game.settings
        if gate.other and not table.recognises:
            news = f"The table {shows_instead(gate.other, settings)}, so nothing is judged."
        elif table.game.judgement.verdicts and (table.recognises or settings.assumed):
            news = _as_played(settings)
        else:
            return
        if news != self._said_of_game:
            print(news, file=sys.stderr, flush=True)
            self._said_of_game = news

    def _print(self, report: Report) -> None:
        for announcement in self._announcer.announcements(report):
            if self._as_json:
                print(json.dumps(announcement.to_json()))
            elif not announcement.reads_as_before:
                print(announcement)
