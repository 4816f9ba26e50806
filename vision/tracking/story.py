"""A story: one whole state of the table, the acts that led there, and what believing them costs."""

import cmath
import math
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple, TypeVar

from referee.cards import Card, Player
from referee.events import Face
from referee.layout import Layout, Zone
from referee.prior import Landing
from referee.verdicts import Foul
from vision.table.hands import Stop
from vision.table.sights import Place, Sight
from vision.tracking.costs import Choice
from vision.tracking.seating import ANOTHER_ANGLE, Seating

T = TypeVar("T")
# Under another game's rules about four plays in ten would pass for fair, and under these nineteen in twenty.
PLAY_TRUST, FOUL_TRUST, MOST_TRUST = math.log(0.95 / 0.4), math.log(0.05 / 0.6), 14.0


class Piece(NamedTuple):
    """One physical card."""

    card: Card | None = None  # None if it is face down or unread
    face_up: bool = False
    uncounted: bool = False  # it stands for any number of cards, or none
    landing: Landing | None = None
    token: str = ""  # names it through every later act, even if it is then read otherwise
    sight: Sight | None = None  # its plainest
    place: Place | None = None  # where it was last seen to lie
    doubt: float = 0.0  # the cost of its rank having been misread
    let_go: bool = False  # it has been seen to lie here with no hand on it

    def for_keeps(self) -> "Piece":
        """Without what the camera saw, which would take up memory for the whole game."""
        return self._replace(sight=None)


FACE_DOWN, UNCOUNTED = Piece(), Piece(uncounted=True)
Stack = tuple[Piece, ...]  # from the bottom


class Deed(Enum):
    OPEN = auto()
    MOVE = auto()
    TURN = auto()
    SEE = auto()
    SLAP = auto()
    TAKE = auto()
    HANDLE = auto()
    TWO_HANDS = auto()
    BLIND = auto()


class Chapter(NamedTuple):
    """One round, from its deal or from when it was joined."""

    number: int
    start: float
    seating: Seating
    joined: bool
    founders: tuple[Piece | None, ...]  # by zone: the top cards at the start
    homes: tuple[Place | None, ...]  # by zone: where it was first used, which names it
    lost_at: float | None = None  # when the chapter before it was lost, if it was
    renamed: tuple[tuple[str, Card], ...] = ()  # by token: cards that were misread at first
    redealt: tuple[Player, ...] = ()  # who did not deal in the likeliest way
    names: tuple[str, ...] = ()  # by zone, if they were given before the game was resumed


@dataclass(slots=True, eq=False)
class Act:
    """Something that the referee will be told. Acts are chained, the latest first."""

    deed: Deed
    id: str
    t: float
    zone: Zone | None = None
    player: Player | None = None
    piece: Piece | Face | None = None
    source: Zone | None = None
    foul: Foul | None = None
    stop: Stop | None = None
    until: float = 0.0
    leeway: float = 0.0  # a hand that was already there may have come down this much later
    gist: Hashable = None  # the same in every story that makes the same call
    chapter: Chapter | None = None  # as it stood after this act
    before: "Act | None" = None
    chance: float | None = None  # once it is no longer weighed against its rivals

    @property
    def seen_at(self) -> float:
        return self.stop.seen_at if self.stop else self.t

    def close(self, chance: float) -> None:
        self.chance = chance
        if isinstance(self.piece, Piece):
            self.piece = self.piece.for_keeps()
        if self.stop:
            self.stop.arm_maps = []


class Flight(NamedTuple):
    """A card in a hand."""

    piece: Piece
    source: Zone
    last_seen: float  # on its pile
    missed: float  # when it was seen to have gone
    then: Act | None = None  # a card turned up beneath it, which is told once this one has landed
    holder: Player | None = None  # if that is plain
    deposit: float = 0.0  # paid in advance, since no way of landing costs less


class Payment(NamedTuple):
    choice: Choice
    before: "Payment | None"


@dataclass(slots=True, eq=False)
class Story:
    """Change only a fresh `fork`. With no chapter, it is the story that no game is on the table."""

    cost: float = 0.0
    chapter: Chapter | None = None
    piles: tuple[Stack, ...] = ()  # this and the next three go by zone
    places: tuple[Place | None, ...] = ()
    views: tuple[Sight | None, ...] = ()  # the sight that shows the pile as it now is
    changed_at: tuple[float, ...] = ()
    air: tuple[Flight, ...] = ()
    state: Any = None  # the game's own
    shown: frozenset[int] = frozenset()  # the cards that have shown in this chapter, by `id`
    cleared: tuple[float, Stack] = 0.0, ()  # the last pile that left the table, and when
    stale: frozenset[int] = frozenset()  # the zones that have not been seen since a gap
    landed: Mapping[Player, tuple[float, Place]] = field(default_factory=dict)  # each player's last card
    ended_at: float = math.inf  # when play stopped, or the piles were lost
    # The last pile to show a card that may or may not have been laid on it, and when.
    puzzle: tuple[Zone | None, float] = None, 0.0
    told: Act | None = None
    trust: float = 0.0  # the log odds that this game is being played, and not one with other rules
    beliefs: Mapping[Hashable, float] = field(default_factory=dict)  # by gist, over the stories merged here
    paid: Payment | None = None  # kept only while fitting
    _summed: tuple[object, int] = (None, 0)  # `piles`, and their share of the key

    def fork(self, cost: float = 0.0) -> "Story":
        return Story(
            self.cost + cost, self.chapter, self.piles, self.places, self.views, self.changed_at, self.air,
            self.state, self.shown, self.cleared, self.stale, self.landed, self.ended_at, self.puzzle,
            self.told, self.trust, self.beliefs, self.paid, self._summed,
        )  # fmt: skip

    def key(self, layout: Layout) -> Hashable:
        """Stories with the same key will fare alike, and are merged."""
        if self.chapter is None:
            return None
        if self._summed[0] is not self.piles:
            owned = zip(layout.zones, self.piles, strict=True)
            self._summed = (
                self.piles,
                sum(hash((z.owner, z.title, z.spare, _summary(pile))) for z, pile in owned if pile),
            )
        direction = round(cmath.phase(self.chapter.seating.towards_a) / ANOTHER_ANGLE)
        return direction, self.state, self._summed[1], *[(id(f.piece.card), f.source.owner) for f in self.air]

    def top(self, zone: Zone) -> Piece | None:
        pile = self.piles[zone.number]
        return pile[-1] if pile else None

    def shows(self, zone: Zone) -> Piece | Face:
        top = self.top(zone)
        return Face.EMPTY if top is None else top if top.face_up else Face.DOWN

    def has_in_view(self, sight: Sight) -> bool:
        """Whether this is a still picture that it has already accounted for."""
        return sight.spells[-1] in [view.spells[-1] for view in self.views if view]

    def flight_from(self, zone: Zone) -> Flight | None:
        return next((flight for flight in self.air if flight.source is zone), None)

    def holds_a_card(self, player: Player, t: float) -> bool:
        return any(flight.holder is player and flight.missed < t for flight in self.air)

    def restack(self, zone: Zone, pile: Stack, t: float) -> None:
        self.piles = replaced(self.piles, zone, pile)
        self.views = replaced(self.views, zone, None)
        self.changed_at = replaced(self.changed_at, zone, max(t, self.changed_at[zone.number]))

    def tell(self, act: Act, chance: float = 1.0) -> None:
        """`act` must be this story's own."""
        act.chapter, act.before, self.told = self.chapter, self.told, act
        if act.foul:
            against = FOUL_TRUST * chance
            chance /= 1 + math.exp(-self.trust)
            self.bear_out(against)
        if act.gist:
            self.beliefs = {**self.beliefs, act.gist: chance}

    def bear_out(self, log_odds: float) -> None:
        self.trust = min(max(self.trust + log_odds, -MOST_TRUST), MOST_TRUST)

    def acts(self) -> Iterator[Act]:
        """The latest first."""
        act = self.told
        while act:
            yield act
            act = act.before


def _summary(pile: Stack) -> object:
    """Stories that differ only deep in a heap have the same future."""
    top, bottom = pile[-1], pile[0]
    if len(pile) == 1:
        return id(top.card), top.face_up, top.uncounted, top.landing and top.landing.disputed
    depth = 0 if bottom.face_up or (bottom.uncounted and pile[1].face_up) else len(pile)
    under = id(pile[-2].card), bottom.uncounted, depth
    return id(top.card), top.face_up, top.landing and top.landing.disputed, under


def replaced(by_zone: tuple[T, ...], zone: Zone, value: T) -> tuple[T, ...]:
    return (*by_zone[: zone.number], value, *by_zone[zone.number + 1 :])
