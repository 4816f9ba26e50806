"""What may be slapped."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from referee.cards import Card, Rank

T = TypeVar("T")

# A slap this soon after the card that spoiled a pattern was already on its way.
SPOILED_SECONDS = 0.3
# No pattern but top-bottom looks further down the pile than this.
DEEPEST = 3


class Pattern(NamedTuple):
    spoken: str
    meaning: str
    places: tuple[int, ...]  # the cards of the pile that decide it, as indices
    holds: Callable[..., bool]  # of their ranks

    @property
    def depth(self) -> int:
        """The fewest cards that can make it."""
        return max(len(self.places), -min(self.places))

    def among(self, pile: Sequence[T]) -> list[T]:
        return [pile[place] for place in self.places] if len(pile) >= self.depth else []


def _alike(one: Rank, other: Rank) -> bool:
    return one is other


def _is_run(*ranks: Rank) -> bool:
    """The ace is low or high, but not both."""
    letters = "".join(rank.letter for rank in ranks)
    return any(each in "A23456789TJQKA" for each in (letters, letters[::-1]))


PATTERNS = {
    "doubles": Pattern("a double", "Two of a rank", (-2, -1), _alike),
    "sandwiches": Pattern("a sandwich", "Two of a rank with one card between", (-3, -1), _alike),
    "jacks": Pattern("a jack", "Any jack", (-1,), lambda top: top is Rank.JACK),
    "marriages": Pattern(
        "a marriage", "A king and a queen", (-2, -1), lambda *pair: {*pair} == {Rank.KING, Rank.QUEEN}
    ),
    "top-bottom": Pattern("top and bottom", "The same rank as the first card", (0, -1), _alike),
    "tens": Pattern("a ten", "Two cards that add up to ten", (-2, -1), lambda *pair: sum(pair) == 10),
    "runs": Pattern("a run", "Three ranks in a row, up or down", (-3, -2, -1), _is_run),
    "jokers": Pattern("a joker", "Any joker", (-1,), lambda top: top is Rank.JOKER),
}

ALIASES = {name.removesuffix("s"): name for name in PATTERNS} | {
    "pair": "doubles",
    "pairs": "doubles",
    "sandwich": "sandwiches",
    "top-and-bottom": "top-bottom",
    "top-bottoms": "top-bottom",
    "straight": "runs",
    "straights": "runs",
    "10s": "tens",
}


class Patterns:
    """Those of one table. Piles go from the bottom, and leave out burned cards."""

    def __init__(self, house_rule: str) -> None:
        self._patterns = [PATTERNS[name] for name in house_rule.split(",")]

    def on(self, pile: Sequence[Card | None]) -> Pattern | None:
        for pattern in self._patterns:
            ranks = [card.rank for card in pattern.among(pile) if card]
            if len(ranks) == len(pattern.places) and pattern.holds(*ranks):
                return pattern
        return None

    def deciding(self, pile: Sequence[T]) -> Iterator[T]:
        """The cards that must have been read rightly to know whether there is one."""
        for pattern in self._patterns:
            yield from pattern.among(pile)

    def may_reach_under(self, depth: int) -> bool:
        """Whether one could include a card below so many known ones."""
        return any(0 in pattern.places or depth < pattern.depth for pattern in self._patterns)
