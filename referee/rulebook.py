"""A game's rules, as a pure function from a position and an action to a ruling.

The referee and the video search both ask it. It knows nothing of cameras, doubt or wording.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple, Protocol

from referee.cards import Card, Player
from referee.frozen import Frozen
from referee.layout import Layout, Zone
from referee.verdicts import Foul, Rule

# Times are decimals, and 2.6 - 2.1 is a hair more than 0.5 in binary.
ROUNDING_SECONDS = 1e-6


class Landing(NamedTuple):
    """How a card came to be where it is."""

    player: Player
    t: float
    source: Zone
    disputed: bool  # as it was ruled then. The state knows whether the card has stood since.
    value: int | None


class Lying(NamedTuple):
    """One card on a pile."""

    card: Card | None  # None if it is face down or unread
    face_up: bool
    uncounted: bool = False  # it stands for any number of cards, or none
    landing: Landing | None = None


#: By `Zone.number`, each from the bottom. A card that is being moved is on none. Hidden zones may be empty.
Piles = Sequence[Sequence[Lying]]


class Position(Protocol):
    @property
    def piles(self) -> Piles: ...
    @property
    def state(self) -> Any: ...  # the rulebook's own: immutable and hashable


class Land(NamedTuple):
    """A card lands. In any action, `t` is NaN if it is not known, and then no rule of timing applies."""

    t: float
    player: Player
    card: Lying
    source: Zone
    target: Zone
    buried: bool = False  # it was pulled from under another


class Hit(NamedTuple):
    """A slap."""

    t: float
    player: Player
    zone: Zone


class Gather(NamedTuple):
    """A player takes a centre pile, or clears one away."""

    t: float
    player: Player
    zone: Zone


class Lift(NamedTuple):
    """A player handles a pile, and leaves it there."""

    t: float
    player: Player
    zone: Zone


class BothHands(NamedTuple):
    t: float
    player: Player


class Pull(NamedTuple):
    """A player draws a card from the stock."""

    t: float
    player: Player


class Announce(NamedTuple):
    """A player says a word that counts, such as the suit that an eight asks for."""

    t: float
    player: Player
    word: str


Action = Land | Hit | Gather | Lift | BothHands | Pull | Announce


class ActionKind(StrEnum):
    """What an action amounts to."""

    SPIT = "spit"
    ANSWER = "answer"  # the second card of a spit
    EARLY_SPIT = "early_spit"  # a spit begun while play could go on
    PLAY = "play"
    UNREAD = "unread"  # whether it is fair hangs on a card or a count that is not known
    DISCARD = "discard"
    SHIFT = "shift"  # a card fills a space in its own row
    STACK = "stack"
    LATE = "late"
    TAKE_BACK = "take_back"
    SLAP = "slap"  # the deciding one
    FOLLOW_SLAP = "follow_slap"  # a later hand in the race, or one that is ignored
    TAKE = "take"  # a pile is gathered by its winner, or at the end of a round
    CLEAR = "clear"  # a pile is put away, and play goes on
    BURN = "burn"  # a pile is lifted, to put a false slap's cards under it
    HANDLE = "handle"  # any other fair use of the hands
    DRAW = "draw"
    DECLARE = "declare"
    FOUL = "foul"
    MOVE = "move"  # the rules have nothing to say of it


class Ruling(NamedTuple):
    """The caller puts a card that lands on its pile, and then empties the pile if it `clears`."""

    kind: ActionKind
    state: Any
    foul: Foul | None = None  # by the player who acted
    disputed: bool = False  # the card should go back
    value: int | None = None  # to be kept in the card's `Landing`
    clears: bool = False
    ends_play: bool = False  # the round or the game is over
    earlier: tuple[tuple[Foul, Player], ...] = ()  # fouls that only now come to light, and whose they are


#: Something that the rules await, and from whom. None is anyone.
Due = tuple[ActionKind, Player | None]


class Rulebook(Frozen):
    """Knows no rules: any card may go anywhere. A game overrides the actions that mean something in it.

    No foul is ruled that hangs on an unread card, or on what happened before the game was joined.
    """

    def __init__(self, layout: Layout, rules: Mapping[str, str]) -> None:
        self.layout, self.rules = layout, rules

    def deals(self, piles: int) -> Sequence[Sequence[int]]:
        """The sizes that a player's row, then further piles, may have at a deal when so many show.

        The likeliest come first. No sizes means that the piles cannot be counted.
        """
        return [()]

    def begin(self, piles: Piles, joined: bool, cards: Sequence[int] | None = None) -> Hashable:
        """The state at the deal, or on joining a game in play. `cards` is what each seat was dealt."""
        return None

    def due(self, position: Position) -> Sequence[Due]:
        return ()

    def held(self, state: Any) -> Sequence[int] | None:
        """How many cards each seat holds, where the rulebook counts them for the pages."""
        return None

    def apply(self, position: Position, action: Action) -> Ruling | None:
        """None if the action means nothing in this game."""
        piles, state = position.piles, position.state
        match action:
            case Land():
                return self.land(piles, state, action)
            case Hit():
                return self.hit(piles, state, action)
            case Gather():
                return self.gather(piles, state, action)
            case Lift():
                return self.lift(piles, state, action)
            case BothHands():
                return self.both_hands(piles, state, action)
            case Pull():
                return self.pull(piles, state, action)
            case Announce():
                return self.announce(piles, state, action)

    def land(self, piles: Piles, state: Any, land: Land) -> Ruling | None:
        return Ruling(ActionKind.MOVE, state)

    def hit(self, piles: Piles, state: Any, hit: Hit) -> Ruling | None:
        return Ruling(ActionKind.MOVE, state) if self.layout.slaps else None

    def gather(self, piles: Piles, state: Any, gather: Gather) -> Ruling | None:
        return Ruling(ActionKind.MOVE, state, clears=True) if self.layout.centre_clears else None

    def lift(self, piles: Piles, state: Any, lift: Lift) -> Ruling | None:
        return Ruling(ActionKind.HANDLE, state)

    def both_hands(self, piles: Piles, state: Any, hands: BothHands) -> Ruling | None:
        return None

    def pull(self, piles: Piles, state: Any, pull: Pull) -> Ruling | None:
        return Ruling(ActionKind.DRAW, state) if self.layout.stock else None

    def announce(self, piles: Piles, state: Any, announce: Announce) -> Ruling | None:
        return None


def top_of(pile: Sequence[Lying]) -> Lying | None:
    """None if no card is known to lie there."""
    return pile[-1] if pile and not pile[-1].uncounted else None


def source_fouls(player: Player, source: Zone, buried: bool) -> Iterator[Rule]:
    """The rules of every game about where a card may come from."""
    if source.owner is None and not source.hidden:
        yield Rule.NO_TAKE_BACK
    elif source.owner not in (None, player):
        yield Rule.OPPONENTS_PILE
    elif buried:
        yield Rule.BURIED_CARD
