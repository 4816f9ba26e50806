"""Observations to table events. It needs no pictures, so a recording can be replayed through it."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from referee.cards import Card
from referee.game import Game
from referee.games import GAMES
from referee.games.spit import SPIT
from referee.standing import Standing
from vision.table.hand_tracks import Visit
from vision.table.observation import Observation, Place, SeatPlaces, Touchdown
from vision.table.recording import Entry
from vision.table.showings import Shown
from vision.tracking.clue_feed import SETTLED_SECONDS, WORTH_WEIGHING, ClueFeed
from vision.tracking.hand_model import Doing, chances
from vision.tracking.hypothesis import Anchor, Hypothesis, Round, Terms, terms_of
from vision.tracking.naming import zone_names
from vision.tracking.places import CENTRE_TO
from vision.tracking.players import Seats, seats_of
from vision.tracking.recognition import Recognition
from vision.tracking.reporter import Reporter
from vision.tracking.search import Search
from vision.tracking.seating import Seating
from vision.view import News

# A hand that has brought a card is timed from the frames if it is this likely to be slapping too.
WORTH_TIMING = 0.15


class Tracker:
    """A `live` one tells what it can at once. Any other waits until nothing more will be learned."""

    def __init__(self, terms: Terms, live: bool = False, has_game: bool = True) -> None:
        self.terms, self._live, self._has_game = terms, live, has_game
        self.feed = ClueFeed(terms.layout, terms.swap_sides)
        self.search = Search(terms)
        self._reporter = Reporter(terms, self._name_zones)
        self._recognition: Recognition | None = None

    @classmethod
    def of(
        cls,
        game: Game | None,
        rules: Mapping[str, str] | None = None,
        *,
        swap_sides: bool = False,
        live: bool = False,
    ) -> "Tracker":
        """With no game it only keeps the tracks, and can say which game they show."""
        terms = terms_of(game or SPIT, rules, swap_sides)
        return cls(terms, live, game is not None)

    @property
    def found_game(self) -> bool:
        return self._reporter.found_game

    @property
    def leader(self) -> Hypothesis | None:
        """The likeliest hypothesis, if it has a game on the table."""
        return self.search.beam[0] if self.search.beam[0].is_playing else None

    @property
    def _seating(self) -> Seating | None:
        return self.leader.round.seating if self.leader and self.leader.round else None

    def games_in_view(self) -> tuple[str, ...]:
        game = self.terms.game
        if game.name not in GAMES or not game.referee:
            return (game.name,) if self.found_game else ()
        self._recognition = self._recognition or Recognition(self.terms if self._has_game else None)
        return self._recognition.games

    def players_in_view(self) -> int:
        return self._recognition.players if self._recognition else 0

    def names(self) -> tuple[str, ...]:
        """By zone."""
        return self._reporter.names(self.leader.round) if self.leader and self.leader.round else ()

    def seats(self) -> Seats:
        return seats_of(self._seating, self.feed.seats.seats) if self._has_game else {}

    def centre(self) -> list[Place]:
        anchors = self.leader.anchors if self.leader else ()
        return [
            at.place
            for zone, at in zip(self.terms.layout.zones, anchors, strict=False)
            if at and not zone.owner
        ]

    def likely_slaps(self, start: float, end: float) -> Iterator[Visit]:
        seating = self._seating
        for visit in self.feed.tracks.hands.visits if self._has_game and self.terms.layout.slaps else ():
            is_in_centre = not seating or abs(seating.depth(visit.place)) < CENTRE_TO
            if start < visit.t <= end and visit.shown is Shown.FACE and is_in_centre and not visit.is_timed:
                least = WORTH_TIMING if visit.brought else WORTH_WEIGHING
                yield from [visit] * (chances(visit)[Doing.SLAPPING] > least)

    def resume(self, standing: Standing) -> None:
        """Carries on, before the first observation, with a game that stood like this."""
        if not standing.round_over:
            tops = {pile.top: name for name, pile in standing.piles.items() if isinstance(pile.top, Card)}
            self.search.restart([Hypothesis(self.terms, remembered=tops)])

    def update(self, entry: Entry) -> News:
        if isinstance(entry, SeatPlaces):
            self.feed.seats.given = entry.places
        elif isinstance(entry, Touchdown):
            self.feed.note_touchdown(entry)
        else:
            if self.feed.tracks.is_broken_by(entry):
                self._settle(math.inf)
                for search in (self.search, *(self._recognition.searches if self._recognition else ())):
                    search.restart(map(self.crossing(entry), search.settled))
            if self.feed.add(entry):
                return self._follow(entry.t)
        return News()

    def finish(self) -> News:
        self._settle(math.inf)
        if self._recognition:
            self._recognition.conclude()
        return self._tell(math.inf)

    def move_pile(self, name: str, place: Place) -> None:
        if name in (names := self.names()):
            zone = self.terms.layout.zones[names.index(name)]
            self.search.restart(beam := [story.fork() for story in self.search.settled])
            for story in (each for each in beam if each.is_playing):
                story.anchor(zone, Anchor(place, None))

    def _follow(self, t: float) -> News:
        before = self.search.beam
        self._settle(t - SETTLED_SECONDS)
        if self._live and self._has_game:
            self.search.look_ahead(self.feed.pending())
        elif self.search.beam is before:
            return News()
        return self._tell(t if self._live else t - SETTLED_SECONDS)

    def _tell(self, now: float) -> News:
        """Nobody is accused by the rules of one game while the table plainly shows another."""
        shown = self._recognition.games if self._recognition else ()
        return self._reporter.tell(self.search, now, may_accuse=not shown or self.terms.game.name in shown)

    def _settle(self, until: float) -> None:
        recognition = self._recognition
        is_known = recognition and self._has_game and self.terms.game.name in recognition.games
        if recognition and is_known and not self.search.settled[0].is_playing:
            self._recognition = None  # the next deal may be of another game
        for clue in self.feed.take(until):
            if self._has_game:
                self.search.settle(clue)
            if recognition and not is_known:
                recognition.settle(clue)
        if not self._live or until == math.inf:
            self.search.look_ahead(())

    def crossing(self, seen: Observation) -> Callable[[Hypothesis], Hypothesis]:
        """Carries a hypothesis over a break in the tracks, after which every pile must be found again."""
        seats = self.feed.seats.seats

        def cross(story: Hypothesis) -> Hypothesis:
            story = _moved(story, seen)
            if story.is_playing and story.round:
                layout = story.terms.layout
                tops = zip(
                    map(story.top, layout.zones),
                    zone_names(layout, story.round, seats, seen.mirrored),
                    strict=True,
                )
                story.remembered = {top.card: name for top, name in tops if top and top.card}
            return story

        return cross

    def _name_zones(self, start: Round) -> tuple[str, ...]:
        last = self.feed.tracks.last
        return zone_names(self.terms.layout, start, self.feed.seats.seats, bool(last and last.mirrored))


def _moved(story: Hypothesis, seen: Observation) -> Hypothesis:
    story, move = story.fork(), seen.from_before
    story.anchors = tuple(each and each._replace(place=move(each.place), pile=None) for each in story.anchors)
    if start := story.round:
        story.round = start._replace(homes=tuple(home and move(home) for home in start.homes))
        if seating := start.seating:
            # The line between the players stays straight, though what was square to it may not be.
            origin = move(seating.origin)
            along = move(seating.origin + 1j * seating.towards_a) - origin
            seating = replace(
                seating, origin=origin, towards_a=along / abs(along) / 1j, mirrored=seen.mirrored
            )
            story.round = story.round._replace(seating=seating)
    return story
