"""One account of the whole table: where every card is, the actions that led there, and its score."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from referee.cards import Card, Player
from referee.events import Event, Move, Slap
from referee.game import Game
from referee.layout import Layout, Zone
from referee.rulebook import Lying, Rulebook
from vision.fitted import fitted
from vision.table.observation import Place
from vision.tracking.clues import Change
from vision.tracking.features import Weights
from vision.tracking.seating import Seating

Pile = tuple[Lying, ...]
Item = TypeVar("Item")

# Events that come of one action are this far apart, to keep their order.
INSTANT = 0.002
FACE_DOWN, UNCOUNTED = Lying(None, False), Lying(None, False, uncounted=True)


@dataclass(frozen=True)
class Terms:
    """What all hypotheses share."""

    game: Game
    layout: Layout
    rulebook: Rulebook
    weights: Weights
    swap_sides: bool = False


def terms_of(game: Game, rules: Mapping[str, str] | None, swap_sides: bool = False) -> Terms:
    layout = game.layout(rules)
    return Terms(game, layout, game.rulebook(layout, game.rules(rules)), fitted()["score"], swap_sides)


class Round(NamedTuple):
    number: int
    start: float
    seating: Seating | None  # None in a game with no rows, whose seats are a ring
    is_joined: bool  # it was already in play
    founders: tuple[Lying | None, ...]  # each zone's top card at the start
    homes: tuple[Place | None, ...]  # where each zone was first used, which gives it its name
    names: tuple[str, ...] = ()  # unless it carries on a round that had named them
    lost_at: float | None = None  # since when the round before could not be followed
    ended_at: float | None = None


class Anchor(NamedTuple):
    """Where a zone lies, and how it was last seen."""

    place: Place
    pile: int | None  # its track, if it has been seen since the last break
    is_sure: bool = True  # whether its top card was plainly read
    faintness: float = 0.0  # of the sight of that card lying there
    is_stale: bool = False  # the table has been out of sight since


class Flight(NamedTuple):
    """A card that has left its pile, and has not landed."""

    card: Lying
    source: Zone
    t: float
    under: Pile  # what it lay on
    noticed: Change | None = None  # what showed that it had left


class Habit(NamedTuple):
    """In a ring: how a player has been laying cards."""

    heading: complex  # of the arm
    hand: int  # its track
    seat: Place  # where that player was then thought to sit


class Gone(NamedTuple):
    """The pile that was last cleared away. Its cards may lie about for a while yet."""

    cards: tuple[Card | None, ...] = ()
    t: float = 0.0


class Act(NamedTuple):
    """An event, in which piles are named by their zones' numbers. With no event, a round opens."""

    gist: tuple[Any, ...]  # the same in all hypotheses that agree on it
    t: float
    round: int
    event: Event | None = None
    is_foul: bool = False  # or it may be, for all that the rulebook says
    is_ready: bool = True  # a slap is not, until it has been timed

    @property
    def is_call(self) -> bool:
        return self.is_foul or isinstance(self.event, Slap)


@dataclass(slots=True, eq=False)
class Hypothesis:
    terms: Terms
    score: float = 0.0
    round: Round | None = None  # the latest
    is_playing: bool = False
    piles: tuple[Pile, ...] = ()  # by zone
    anchors: tuple[Anchor | None, ...] = ()
    air: tuple[Flight, ...] = ()
    state: Any = None  # the rulebook's
    gone: Gone = field(default_factory=Gone)
    remembered: Mapping[Card, str] = field(default_factory=dict)  # where each top card lay before a break
    acts: tuple[Act, ...] = ()  # those that may still be amended
    #: The chance of each gist, among the hypotheses that have been merged into this one.
    beliefs: dict[Hashable, float] = field(default_factory=dict)
    #: Kept only while fitting: each feature that has been added to the score, with its value.
    tally: tuple[tuple[str, float], ...] | None = None
    lost_at: float | None = None  # when its round was given up
    habits: Mapping[Player, Habit] = field(default_factory=dict)
    peak: float = 0.0  # the best that its score has lately been

    def fork(self, *features: str) -> "Hypothesis":
        child = Hypothesis(
            self.terms, self.score, self.round, self.is_playing, self.piles, self.anchors, self.air,
            self.state, self.gone, self.remembered, self.acts, self.beliefs, self.tally, self.lost_at,
            self.habits, self.peak,
        )  # fmt: skip
        for feature in features:
            child.weigh(feature)
        return child

    def weigh(self, feature: str, value: float = 1.0) -> None:
        """The only way in which a score changes."""
        if value:
            self.score += self.terms.weights[feature] * value
            if self.tally is not None:
                self.tally += ((feature, value),)

    def weigh_all(self, evidence: Iterable[tuple[str, float]]) -> None:
        for feature, value in evidence:
            self.weigh(feature, value)

    def has_foul(self, before: "Hypothesis") -> bool:
        """Whether any act since it was forked from that one is a foul."""
        return any(act.is_foul for act in self.acts[len(before.acts) :])

    def abandoned(self, t: float) -> "Hypothesis":
        self.is_playing, self.lost_at = False, t
        return self

    def top(self, zone: Zone) -> Lying | None:
        pile = self.piles[zone.number]
        return pile[-1] if pile and not pile[-1].uncounted else None

    def restack(self, zone: Zone, pile: Pile) -> None:
        self.piles = replaced(self.piles, zone, pile)

    def anchor(self, zone: Zone, anchor: Anchor) -> None:
        assert self.round
        self.anchors = replaced(self.anchors, zone, anchor)
        if self.round.homes[zone.number] is None:
            self.round = self.round._replace(homes=replaced(self.round.homes, zone, anchor.place))

    def tell(
        self, event: Event, gist: tuple[Hashable, ...], is_foul: bool = False, is_ready: bool = True
    ) -> None:
        assert self.round
        number = max((act.gist[-1] + 1 for act in self.acts if act.gist[:-1] == gist), default=0)
        self.acts += (Act((*gist, number), event.t, self.round.number, event, is_foul, is_ready),)

    def after(self, t: float, *zones: Zone) -> float:
        """This time, or just after the last event at these zones if that is later."""
        names = {str(zone.number) for zone in zones if not zone.hidden}
        for act in self.acts[-8:]:
            if act.t >= t and (act.event is None or not names.isdisjoint(_piles(act.event))):
                t = act.t + INSTANT
        return t

    @property
    def key(self) -> Hashable:
        """Hypotheses with one key have come to agree on all that matters from now on."""
        if not (self.is_playing and self.round):
            return None
        piles = [
            (
                len(pile),
                pile[-1].face_up,
                pile[-1].landing and pile[-1].landing.player,
                *[c.card for c in pile[-3:]],
            )
            for pile in self.piles
            if pile
        ]
        return (
            self.round.seating,
            self.round.is_joined,
            self.round.ended_at is None,
            tuple(piles),
            tuple(
                [
                    anchor.pile
                    for pile, anchor in zip(self.piles, self.anchors, strict=True)
                    if pile and anchor
                ]
            ),
            tuple([flight.card.card for flight in self.air]),
            self.state,
        )


def covers(act: Act, flight: Flight) -> bool:
    """Whether this act lays a card where that one lay, since it left."""
    return isinstance(act.event, Move) and act.event.target == str(flight.source.number) and act.t >= flight.t


def _piles(event: Event) -> tuple[str, ...]:
    return (event.source, event.target) if isinstance(event, Move) else (getattr(event, "pile", ""),)


def replaced(items: tuple[Item, ...], zone: Zone, item: Item) -> tuple[Item, ...]:
    return (*items[: zone.number], item, *items[zone.number + 1 :])
