"""Sightings to table events, round after round. It needs no pictures, so it can be tested without them."""

from dataclasses import replace

from referee.events import Blind, Event, Face, See
from referee.game import Game
from referee.standing import Standing
from vision.media.frames import Image
from vision.table.sighting import Sighting
from vision.tracking.naming import pile_names
from vision.tracking.round import Round
from vision.tracking.search import Search
from vision.tracking.seating import Fit
from vision.tracking.table import Table
from vision.view import News, PhotoFinish, TableView

# A longer wait between sightings is a gap, in which anything may have happened.
GAP_SECONDS = 1.0
# While a game is followed, a new deal is looked for only this often.
SEARCH_SECONDS = 0.5


class Tracker:
    def __init__(self, game: Game, swap_sides: bool = False) -> None:
        self._game, self._layout, self._swap_sides = game, game.layout(), swap_sides
        self.search = Search(game)
        self.round: Round | None = None
        self.names: dict[str, str] = {}
        self.found_game = False
        self.mirrored = False
        self._rounds = 0
        self._known: dict[str, object] = {}
        self._told: dict[str, Event] = {}
        self._last_t: float | None = None
        self._searched_at = -float("inf")
        self._proven = False
        self._lost_at: float | None = None
        self._old_names: set[str] = set()  # of the piles in the last round that the referee was told of

    def update(self, sighting: Sighting) -> News:
        gaps = self._note_gap(sighting.t)
        news = News()
        if sighting.mirrored != self.mirrored and not self._proven:
            news, self.mirrored = News(retracted=tuple(self._told)), sighting.mirrored
            self.start_afresh()
        if self.round and self.round.update(sighting):
            self._proven = self._proven or self.round.is_proven
            news += self._tell()
        if not self._proven or sighting.t - self._searched_at > SEARCH_SECONDS:
            self._searched_at = sighting.t
            self.search.update(sighting)
            news += self._seek(sighting)
        return News(gaps) + news

    def resume(self, view: TableView, standing: Standing) -> None:
        """Nothing is said of a pile that is found as the referee knows it."""
        self._known = {name: pile.top for name, pile in standing.piles.items()}

    def finish(self) -> News:
        if not self.round:
            return News()
        self.round.finish()
        self._proven = self._proven or self.round.is_proven
        return self._tell()

    @property
    def is_following(self) -> bool:
        """Whether the referee has been told of the round on the table."""
        return bool(self._told)

    def start_afresh(self) -> None:
        """The picture has changed size, so nothing is where it was."""
        self.search, self.round, self._told, self._proven, self.names = (
            Search(self._game),
            None,
            {},
            False,
            {},
        )

    def move_pile(self, name: str, point: Image) -> None:
        for pile in self.round.table.piles if self.round else ():
            if self.names.get(pile.key) == name and pile.outline:
                pile.outline = replace(pile.outline, centre=point)

    def with_finish(self, finish: PhotoFinish) -> News:
        assert self.round
        self.round.reconsider()
        return self._tell() + News(finishes=(replace(finish, event_id=self.event_id(finish.event_id)),))

    def event_id(self, own_id: str) -> str:
        return f"r{self._rounds}-{own_id}"

    def _note_gap(self, t: float) -> tuple[Event, ...]:
        last, self._last_t = self._last_t, t
        if last is None or t - last < GAP_SECONDS or not self.round:
            return ()
        self.round.table.note_gap(t)
        return (Blind(last, t, id=f"gap{round(last * 1000)}"),) if self._proven else ()

    def _seek(self, sighting: Sighting) -> News:
        """Drops a round that is over, or that was only a guess and has been overtaken; starts the next."""
        news, now = News(), self.round
        if now and self._is_overtaken(now, sighting):
            if self._proven:
                self._lost_at, self._old_names = now.lost_at, set(self.names.values())
            else:
                news = News(retracted=tuple(self._told))
            self.round, self._told, self._proven, self.names = None, {}, False, {}
        if self.round is None and (
            fit := self.search.opening(sighting) or self.search.game_in_play(sighting)
        ):
            self._start(fit, sighting)
            news += self._tell()
        return news

    def _is_overtaken(self, now: Round, sighting: Sighting) -> bool:
        if now.is_over:
            return True
        if self._proven and not now.table.is_cleared:
            return False
        fit = self.search.opening(sighting)
        if fit and not now.table.lies_as(fit) and (self._proven or not now.has_moves or now.table.joined):
            return not self._proven or not now.table.shares_piles_with(fit)
        if self._proven or now.may_be_slapped:
            return False
        if now.table.joined:
            self.search.game_in_play(sighting)
        return (
            bool(now.surprises)
            or now.is_still_being_dealt
            or (now.table.joined and self.search.other_game is not None)
        )

    def _start(self, fit: Fit, sighting: Sighting) -> None:
        self._rounds += 1
        self.round = Round(self._layout, fit.swapped() if self._swap_sides else fit, sighting.t)
        self.round.update(sighting)

    def _rejoining(self, table: Table) -> dict[str, Event]:
        """Owns up to the time that was lost, and empties the piles that have not been found again."""
        events: list[Event] = [
            See(table.start, name, Face.EMPTY, id=self.event_id(f"gone{name}"))
            for name in sorted(self._old_names - set(self.names.values()))
        ]
        if self._lost_at is not None:
            events.append(Blind(self._lost_at, table.start, id=self.event_id("lost")))
        return {event.id: event for event in events if table.joined}

    def _tell(self) -> News:
        """What has changed since the last telling. A round that may be a mistake is kept quiet."""
        assert self.round
        table = self.round.table
        self.names = pile_names(table.piles, table.layout, table.seating, self.mirrored)
        if not (self._proven or table.is_fully_dealt):
            return News()
        self.found_game = True
        events, told = self._rejoining(table) | self.round.events(self.names, self.event_id("")), self._told
        if self._known:
            events = {
                name: event
                for name, event in events.items()
                if not (
                    isinstance(event, See)
                    and event.t <= table.start
                    and self._known.get(event.pile) == event.top
                )
            }
        news = News(
            tuple(
                event
                for name, event in events.items()
                if told.get(name) is not event and told.get(name) != event
            ),
            tuple(name for name in told if name not in events),
        )
        self._told = events
        return news
