"""Which cards really lie on top, and which are buried, at each moment of a game."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence

from referee.cards import Card
from referee.events import Deal, Event, Move, See, Take, Turn

# A card is in the air for this long before it lands. A reading this soon after it may be of either card.
FLIGHT_SECONDS, LANDING_SECONDS = 0.8, 0.05


class TrueTops:
    def __init__(self, events: Sequence[Event]) -> None:
        piles = defaultdict[str, list[Card | None]](list)
        self._times, self._states = [-1.0], [(frozenset[Card](), frozenset[Card]())]
        for event in events:
            match event:
                case Deal():
                    piles |= {f"{event.player}{n}": [card] for n, card in enumerate(event.cards, 1)}
                case See():
                    piles[event.pile] = [event.top] if isinstance(event.top, Card) else []
                case Turn():
                    piles[_name(event.pile, event.player)].append(event.card)
                case Move():
                    if event.card in (source := piles[_name(event.source, event.player)]):
                        del source[len(source) - 1 - source[::-1].index(event.card)]
                    if event.target not in ("hand", "spit"):
                        piles[_name(event.target, event.player)].append(event.card)
                case Take():
                    piles[event.pile] = []
            tops = frozenset(pile[-1] for pile in piles.values() if pile and pile[-1])
            self._times.append(event.t)
            self._states.append((tops, frozenset(c for pile in piles.values() for c in pile if c) - tops))

    def is_top(self, card: Card | None, t: float) -> bool | None:
        """None if it is on no pile, or is about to be covered or uncovered."""
        first, last = bisect(self._times, t - LANDING_SECONDS) - 1, bisect(self._times, t + FLIGHT_SECONDS)
        soon = bisect(self._times, t + 4 * LANDING_SECONDS)
        if all(card in tops for tops, _ in self._states[first:soon]):
            return True
        return False if all(card in buried for _, buried in self._states[first:last]) else None


def _name(pile: str, player: str) -> str:
    return f"{player} {pile}" if pile.islower() else pile
