"""Cards and players."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum

from referee.errors import BadInput, expect, quoted
from referee.frozen import Frozen


class Player(StrEnum):
    """The seats, clockwise. There is no C, which is the centre."""

    A = "A"
    B = "B"
    D = "D"
    E = "E"
    F = "F"
    G = "G"

    @property
    def opponent(self) -> "Player":
        """In a game for two."""
        return B if self is A else A


SEATS = tuple(Player)  # a game for n uses the first n
A, B = PLAYERS = SEATS[:2]


class Rank(IntEnum):
    ACE = 1
    TWO = 2
    THREE = 3
    FOUR = 4
    FIVE = 5
    SIX = 6
    SEVEN = 7
    EIGHT = 8
    NINE = 9
    TEN = 10
    JACK = 11
    QUEEN = 12
    KING = 13
    JOKER = 14

    @property
    def letter(self) -> str:
        return "A23456789TJQK*"[self - 1]

    @property
    def spoken(self) -> str:
        """With its article: "an ace", "a 3"."""
        name = str(self.value) if Rank.TWO <= self <= Rank.TEN else self.name.lower()
        return f"an {name}" if self in (Rank.ACE, Rank.EIGHT) else f"a {name}"


class Suit(StrEnum):
    CLUBS = "C"
    DIAMONDS = "D"
    HEARTS = "H"
    SPADES = "S"

    @property
    def symbol(self) -> str:
        return _SYMBOLS[self]


_SYMBOLS = dict(zip(Suit, "♣♦♥♠", strict=True))
_PRINTED = {rank: rank.letter.replace("T", "10") for rank in Rank}


@dataclass(frozen=True, slots=True)
class Card(Frozen):
    rank: Rank
    suit: Suit

    def __str__(self) -> str:
        return "JK" if self.rank is Rank.JOKER else self.rank.letter + self.suit.value

    def __repr__(self) -> str:
        return f"card({str(self)!r})"

    @property
    def pretty(self) -> str:
        """As it looks on the table: "10♥"."""
        return "joker" if self.rank is Rank.JOKER else _PRINTED[self.rank] + _SYMBOLS[self.suit]


RANKS = tuple(rank for rank in Rank if rank is not Rank.JOKER)
DECK = tuple(Card(rank, suit) for suit in Suit for rank in RANKS)
# All jokers are alike, and the suit means nothing.
JOKER = Card(Rank.JOKER, Suit.SPADES)

_BY_NAME = {str(each): each for each in (*DECK, JOKER)} | {"JOKER": JOKER, "🃏": JOKER}
# Phones put a variation selector after a suit symbol.
_SUIT_LETTERS = str.maketrans("♣♦♥♠♧♢♡♤", "CDHSCDHS", "\ufe0e\ufe0f")


def card(name: str) -> Card:
    """Reads "TH", "10h" or "10♥". A joker is "JK"."""
    expect("a card", name, str, "text, such as '7D'")
    found = _BY_NAME.get(name) or _BY_NAME.get(
        name.strip().upper().translate(_SUIT_LETTERS).replace("10", "T")
    )
    if found is None:
        raise BadInput(f"{quoted(name)} is not a card: write the rank, then the suit, as in AS, 7D or 10H")
    return found


def player(name: str, seats: Sequence[Player] = SEATS) -> Player:
    if name.upper() not in seats:
        *others, last = seats
        raise BadInput(f"{quoted(name)} is not a player: write {', '.join(others)} or {last}")
    return Player(name.upper())
