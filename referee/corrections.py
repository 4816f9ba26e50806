"""What people at the table put right. The log itself is never changed, so each can be undone."""

from dataclasses import dataclass

from referee.cards import SEATS, Card, Player
from referee.events import Event
from referee.verdicts import Foul


@dataclass(frozen=True, slots=True)
class Overrule:
    """An `illegal` or `late` call was wrong: what was done counts as fair."""

    verdict_id: str


@dataclass(frozen=True, slots=True)
class FixCard:
    """The card of a move, turn or `see` was misread. In a deal, `position` counts from 0 at the left."""

    event_id: str
    card: Card
    position: int = 0


@dataclass(frozen=True, slots=True)
class AddEvent:
    """The camera missed something. The event needs an id of its own."""

    event: Event


@dataclass(frozen=True, slots=True)
class RemoveEvent:
    """The camera saw something that did not happen."""

    event_id: str


@dataclass(frozen=True, slots=True)
class SettleSlap:
    """The players decide whose hand was first. `event_id` is either slap of the race."""

    event_id: str
    player: Player


@dataclass(frozen=True, slots=True)
class SetCounts:
    """What each seat holds, counted by the players at time `t`. Empty seats are left out.

    In Spit that is all their cards, as dealt in the round in play (or, once that round has ended, for the
    next one). In Spite and Malice it is their pay-off piles. In other games it is the cards that each has
    yet to play.
    """

    t: float
    a: int
    b: int
    d: int | None = None
    e: int | None = None
    f: int | None = None
    g: int | None = None

    @property
    def cards(self) -> dict[Player, int]:
        counts = (self.a, self.b, self.d, self.e, self.f, self.g)
        return {seat: count for seat, count in zip(SEATS, counts, strict=True) if count is not None}


@dataclass(frozen=True, slots=True)
class Waive:
    """This table does not enforce the rule, at any point of the game."""

    rule: Foul


@dataclass(frozen=True, slots=True)
class Assume:
    """Nobody chose these: "game", "players", "finish" or "payoff". What hangs on them is not called."""

    names: tuple[str, ...]


Correction = Overrule | FixCard | AddEvent | RemoveEvent | SettleSlap | SetCounts | Waive | Assume
