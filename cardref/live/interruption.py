"""A break in watching. It costs nothing if the table is found as it was left."""

import math
from dataclasses import replace

from cardref.pipeline import Watcher
from cardref.saved.saved_game import SavedGame
from referee.events import Blind, Event, Handle, Move, See, Take, TwoHands
from vision.view import News

# A new watcher takes about this long, once it has found the piles, to read them all.
SETTLING_SECONDS = 1.5


class Interruption:
    """Stands between a game and the watcher that takes it over, so that nobody is accused over the break."""

    def __init__(self, game: SavedGame, watcher: Watcher) -> None:
        self._watcher = watcher
        self._since = game.info.end
        self._piles = game.judgement.standing.piles
        self._settled_at = math.inf
        self._has_owned_up = False

    def vet(self, news: News) -> News:
        view = self._watcher.view
        if view.piles:
            self._settled_at = min(self._settled_at, view.t + SETTLING_SECONDS)
        events = [self._doubted(event) for event in news.events]
        changes = [event.t for event in events if event.t <= self._settled_at and self._shows_change(event)]
        if changes and not self._has_owned_up:
            self._has_owned_up = True
            events.insert(0, Blind(min(self._since, *changes), min(changes), id="away"))
        return replace(news, events=tuple(events))

    def _doubted(self, event: Event) -> Event:
        is_early = isinstance(event, Move | TwoHands | Handle | Take) and event.t <= self._settled_at
        return replace(event, doubtful=True) if is_early else event

    def _shows_change(self, event: Event) -> bool:
        if not isinstance(event, See) or event.top is None or event.pile not in self._piles:
            return False
        return self._piles[event.pile].top not in (None, event.top)
