"""Saved games to test on."""

from dataclasses import replace

from cardref.reviews.reviewing import review
from cardref.settings import Settings
from referee.cards import SEATS
from referee.events import Slap
from referee.record import read_record
from tests.live.scripted import ROUND, ScriptedWatcher
from vision.media.video import Video

NAMES = {"A": "Ann", "B": "Bob"}
FAMILY = dict(zip(SEATS, ("Ann", "Bob", "Cy", "Dee", "Eve", "Flo"), strict=True))


class Showing(ScriptedWatcher):
    """A table that plainly shows these games."""

    def __init__(self, events=ROUND, games=("spit",), players=0):
        super().__init__(events)
        self.games_in_view, self.players_in_view = games, players

    def without_game(self):
        return Showing((), self.games_in_view, self.players_in_view)


def reviewed(library, video, events=ROUND, names=NAMES, title="Café match", watcher=None, **choices):
    game = library.create(Settings().changed(names=names, **choices), title, live=False, video=video)
    review(game, Video(video), watcher or ScriptedWatcher(events))
    return game


def party(library, video, players=4, lead=0.025):
    """Snap. B turns a pair, and everyone slaps: the last seat first, by `lead` seconds."""
    first, *rest = reversed(SEATS[:players])
    slaps = [f"2.0 slap {first} C1", *(f"{2 + lead + n / 100:.3f} slap {s} C1" for n, s in enumerate(rest))]
    lines = ["game snap", f"rule players {players}", "0.5 move A 7H hand C1", "1.6 move B 7C hand C1", *slaps]
    events = read_record("\n".join(lines)).events
    watcher = ScriptedWatcher([replace(e, uncertainty=0.005) if isinstance(e, Slap) else e for e in events])
    return reviewed(library, video, names=FAMILY, watcher=watcher, game="snap", rules={"players": players})
