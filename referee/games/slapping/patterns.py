"""What may be slapped."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from referee.cards import Card, Rank

T = TypeVar("T")

# A slap this soon after the card that spoiled a pattern was already on its way.
SPOILED_SECONDS = 0.3


class Pattern(NamedTuple):
    spoken: str
    meaning: str
    partner: int  # which card of the pile goes with the top one, as an index
    holds: Callable[[Rank, Rank], bool]

    def among(self, pile: Sequence[T]) -> tuple[T, T] | None:
        """The two cards that decide it, if the pile is deep enough."""
        return (pile[-1], pile[self.partner]) if len(pile) >= (-self.partner or 2) else None


def _alike(top: Rank, other: Rank) -> bool:
    return top is other


PATTERNS = {
    "doubles": Pattern("a double", "Two of a rank", -2, _alike),
    "sandwiches": Pattern("a sandwich", "Two of a rank with one card between", -3, _alike),
    "jacks": Pattern("a jack", "Any jack", -1, lambda top, _: top is Rank.JACK),
    "marriages": Pattern(
        "a marriage", "A king and a queen", -2, lambda *pair: {*pair} == {Rank.KING, Rank.QUEEN}
    ),
    "top-bottom": Pattern("top and bottom", "The same rank as the first card", 0, _alike),
}


class Patterns:
    """Those of one table. Piles go from the bottom, and leave out burned cards."""

    def __init__(self, house_rule: str) -> None:
        self._patterns = [PATTERNS[name] for name in house_rule.split(",")]

    def on(self, pile: Sequence[Card | None]) -> Pattern | None:
        for pattern in self._patterns:
            top, other = pattern.among(pile) or (None, None)
            if top and other and pattern.holds(top.rank, other.rank):
                return pattern
        return None

    def deciding(self, pile: Sequence[T]) -> Iterator[T]:
        """The cards that must have been read rightly to know whether there is one."""
        for pattern in self._patterns:
            yield from pattern.among(pile) or ()

    def may_reach_under(self, depth: int) -> bool:
        """Whether one could include a card below so many known ones."""
        return any(pattern.partner == 0 or depth < -pattern.partner for pattern in self._patterns)
