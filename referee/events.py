"""What happened on the table, with no judgement.

Piles are named "C1", "A3", "spit", "hand" or "payoff". The last three belong to the event's player; where
there is none, or the pile is the opponent's, the owner goes first: "A payoff". The "stock" is nobody's.
An unread card is None.
"""

from dataclasses import KW_ONLY, dataclass
from enum import StrEnum

from referee.cards import Card, Player
from referee.frozen import Frozen


class Face(StrEnum):
    """What a pile shows when it shows no card."""

    DOWN = "down"
    EMPTY = "empty"


@dataclass(frozen=True, slots=True)
class _Event(Frozen):
    t: float
    _: KW_ONLY
    id: str
    doubtful: bool = False  # may give `unsure`, never `illegal`
    confidence: float = 1.0  # passed on to the verdict; only `doubtful` changes what is called


@dataclass(frozen=True, slots=True)
class Deal(_Event):
    """The face-up tops of a player's new stockpiles, from that player's left."""

    player: Player
    cards: tuple[Card | None, ...]


@dataclass(frozen=True, slots=True)
class Move(_Event):
    """A card lands on `target`."""

    player: Player
    card: Card | None
    source: str
    target: str


@dataclass(frozen=True, slots=True)
class Turn(_Event):
    """A face-down card is turned up."""

    player: Player
    card: Card | None
    pile: str


@dataclass(frozen=True, slots=True)
class TwoHands(_Event):
    """A player moves cards with both hands at once."""

    player: Player


@dataclass(frozen=True, slots=True)
class Handle(_Event):
    """A player lifts or spreads a pile."""

    player: Player
    pile: str


@dataclass(frozen=True, slots=True)
class Slap(_Event):
    """One hand comes down at `t`, give or take `uncertainty` seconds.

    Two hands cannot be told apart when their times differ by no more than their uncertainties together.
    """

    player: Player
    pile: str
    uncertainty: float = 0.0


@dataclass(frozen=True, slots=True)
class Take(_Event):
    """A player gathers a centre pile, in a game that goes on afterwards."""

    player: Player
    pile: str


@dataclass(frozen=True, slots=True)
class Draw(_Event):
    """A player takes one card into their hand. It is None unless it was shown."""

    player: Player
    card: Card | None = None
    pile: str = "stock"


@dataclass(frozen=True, slots=True)
class Declare(_Event):
    """A player says a word that the game gives a meaning, such as a suit. No camera hears it."""

    player: Player
    word: str


@dataclass(frozen=True, slots=True)
class See(_Event):
    """What lies on a pile now. None is a face-up card that cannot be read."""

    pile: str
    top: Card | Face | None


@dataclass(frozen=True, slots=True)
class Blind(_Event):
    """The table could not be judged from `t` until `until`."""

    until: float
    cause: str = ""  # in a few plain words: "the piles were out of view"


Event = Deal | Move | Turn | TwoHands | Handle | Slap | Take | Draw | Declare | See | Blind
