"""Piles, their names, and what the referee knows of the cards in them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar, cast

from referee.cards import Card, Player
from referee.errors import BadInput, quoted
from referee.events import Event, Face, Move
from referee.layout import Zone
from referee.rulebook import Landing, Lying
from referee.verdicts import Kind, Verdict

# No honest pile has more face-up cards worth searching, and a broken log must not make judging quadratic.
SEARCH_DEPTH = 52
_UNCOUNTED = Lying(None, face_up=False, uncounted=True)
_NUMBERED = re.compile(r"[a-g][1-9]")
_NAMED = re.compile(r"(?:([abd-g])[ .:_-])?([a-z]{3,20})")


def pile_name(text: str) -> str:
    """The one spelling of a pile's name: "C1", "A3", "payoff" or "A payoff"."""
    name = text.strip().lower().replace("pay-off", "payoff")
    if _NUMBERED.fullmatch(name):
        return name.upper()
    if named := _NAMED.fullmatch(name):
        return f"{named[1].upper()} {named[2]}" if named[1] else named[2]
    raise BadInput(f"{quoted(text)} is not a pile: write a name such as C1, A3 or B5")


@dataclass(slots=True, eq=False)
class Claim:
    """Why a card should go back."""

    owner: Player
    home: "Pile"
    verdict: Verdict  # `illegal`, `late`, or the `unsure` of a foul that could not be called
    last: bool = False  # a player's last card, which never stands

    @property
    def called(self) -> bool:
        return self.verdict.kind is not Kind.UNSURE


@dataclass(slots=True, eq=False)
class Laid:
    """One physical card."""

    pile: "Pile"
    card: Card | None = None  # None if it is face down or unread
    face_up: bool = False
    sure: bool = False  # whether it was plainly seen to be there
    event: Event | None = None  # what last showed it
    move: Move | None = None  # what brought it here
    fair: bool = False  # whether it is known to have a right to stay
    claim: Claim | None = None
    value: int | None = None  # the rank that it stands for, in games that have wild cards
    source: Zone | None = None  # where `move` took it from

    # With these two it has every field of a `Lying`, so a rulebook can read a pile as it is.
    uncounted: ClassVar[bool] = False

    @property
    def landing(self) -> Landing | None:
        move, source = self.move, self.source
        return Landing(move.player, move.t, source, bool(self.claim), self.value) if move and source else None


@dataclass(slots=True, eq=False)
class Pile:
    name: str
    zone: Zone
    number: int = 0  # 0 for a pile with a name, such as "A payoff"
    cards: list[Laid] = field(default_factory=list)  # from the bottom
    counted: bool = False  # if not, any number of cards may lie under `cards`
    emptied: Event | None = None  # what plainly showed it to be empty
    taken: int = 0  # how many more cards have left a hidden pile than went back to it
    owner: Player | None = field(init=False)  # None in the centre
    hidden: bool = field(init=False)

    def __post_init__(self) -> None:
        self.owner, self.hidden = self.zone.owner, self.zone.hidden

    @property
    def lying(self) -> Sequence[Lying]:
        """As a rulebook reads it."""
        cards = cast(list[Lying], self.cards)
        return cards if self.counted else [_UNCOUNTED, *cards[-SEARCH_DEPTH:]]

    @property
    def top(self) -> Laid | None:
        return self.cards[-1] if self.cards else None

    @property
    def top_card(self) -> Card | None:
        return self.cards[-1].card if self.cards else None

    @property
    def empty(self) -> bool:
        """Known to be empty."""
        return self.counted and not self.cards

    @property
    def count(self) -> int | None:
        return len(self.cards) if self.counted else None

    @property
    def shows(self) -> Card | Face | None:
        if top := self.top:
            return top.card if top.face_up else Face.DOWN
        return Face.EMPTY if self.counted else None
