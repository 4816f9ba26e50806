"""How likely a game makes each thing that a player can do. The tracker weighs its stories with this.

Costs are negative log odds: 0 for what is expected, and about 2.3 for each further factor of ten. A prior
never rules out a foul. It only makes it dearer than fair play, and cheaper than disbelieving a plain sight.
"""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from referee.cards import Card, Player
from referee.layout import Layout, Zone
from referee.verdicts import Foul

# About one move in 90 is a given wrong card. Other fouls are rarer still.
COMMON_FOUL, RARE_FOUL = 4.5, 5.5
# Nobody can tell whether a card fits if it, or the one under it, was not read.
UNREAD = 1.5
NEVER = math.inf


class Lying(Protocol):
    """One card, as a story has it."""

    @property
    def card(self) -> Card | None: ...  # None if it is face down or unread
    @property
    def face_up(self) -> bool: ...
    @property
    def uncounted(self) -> bool: ...  # it stands for any number of cards, or none
    @property
    def landing(self) -> "Landing | None": ...


class Landing(NamedTuple):
    """How a card came to be where it is."""

    player: Player
    t: float
    source: Zone
    disputed: bool  # it should go back
    value: int | None  # whatever the prior noted of it
    latest: float = 0.0  # it may have landed as late as this, if it was slow to show


class Position(Protocol):
    """The table, as a story has it. A card that is being moved is on no pile."""

    @property
    def piles(self) -> Sequence[Sequence[Lying]]: ...  # by zone, from the bottom
    @property
    def state(self) -> Any: ...  # the prior's own


class Step(NamedTuple):
    """A card lands."""

    t: float
    player: Player
    card: Lying
    source: Zone
    target: Zone
    buried: bool = False  # it was pulled from under another
    via_centre: bool = False  # its source is hidden, and the hand came from backs in line with the centre


class Outlook(NamedTuple):
    """What a game makes of an action."""

    cost: float
    state: Hashable
    foul: Foul | None = None  # what the referee will call, if the action is believed
    grounds: tuple[Lying, ...] = ()  # the cards that the foul rests on being rightly read
    excuse: float = NEVER  # the cost of an innocent cause that only the game knows of
    disputed: bool = False
    value: int | None = None  # kept with a card that lands; or tells a slap from the others of its round
    clears: bool = False  # the pile leaves the table
    ends_play: bool = False
    paid: float = 0.0  # the part of the cost that an earlier move has borne, for the same foul


class Prior:
    """Knows no rules, and so takes any move for one that may be called. Games refine it."""

    #: Whether an action with no `foul` is sure to be let pass.
    knows_fouls = False

    def __init__(self, layout: Layout, rules: Mapping[str, str]) -> None:
        self.layout, self.rules = layout, rules

    def deals(self, piles: int) -> Sequence[tuple[float, Sequence[int]]]:
        """The ways in which a player may have dealt so many piles, the likeliest first.

        Each is a cost, and the piles' sizes: the row from its owner's left, then the further piles. A way
        with no sizes leaves them uncounted.
        """
        return [(0.0, ())]

    def begin(self, piles: Sequence[Sequence[Lying]], joined: bool) -> Hashable:
        """The state at the deal, or on joining a game in play."""
        return None

    def move(self, position: Position, step: Step) -> Outlook:
        return Outlook(1.0 if step.target.owner is None else 3.0, position.state)

    def slap(self, position: Position, t: float, player: Player, zone: Zone) -> Outlook:
        return Outlook(3.0, position.state)

    def handle(self, position: Position, player: Player, zone: Zone) -> Outlook:
        """A pile is lifted and put back."""
        return Outlook(3.0, position.state)

    def take(self, position: Position, player: Player, zone: Zone) -> Outlook:
        """A player gathers a centre pile, and play goes on."""
        return Outlook(NEVER, position.state)

    def errand(self, position: Position, player: Player, zone: Zone) -> Outlook | None:
        """If this player's hand is due at a centre pile with no card to show, as when it is to gather it."""
        return None

    def lapse(self, position: Position, t: float) -> Outlook | None:
        """What follows if something that was due has not happened by this time."""
        return None

    def two_hands(self, position: Position, t: float, player: Player) -> Outlook:
        return Outlook(NEVER, position.state)

    def clear(self, position: Position, zone: Zone) -> float:
        """The cost of this centre pile leaving the table while play goes on."""
        return 3.0 if self.layout.centre_clears else NEVER

    def gather(self, position: Position) -> float:
        """The cost of the cards being gathered up now."""
        return NEVER
