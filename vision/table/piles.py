"""The piles on any table, each known by its top card. It knows no game."""

import math
from dataclasses import dataclass, replace
from itertools import count

from vision.table.sighting import SeenCard, Sighting

# In card lengths: a card that lies this near a pile's top is on that pile.
SAME_PILE = 0.45
# This share of a pile under an arm hides it.
COVERED_SHARE = 0.08
# A card that is carried may pause in the air for this long.
PAUSE_SECONDS = 0.15
# A pile in the open that shows no card at rest for this long is no more.
UNSEEN_SECONDS = 0.5


@dataclass(frozen=True)
class Pile:
    id: int
    top: SeenCard
    covered: bool  # by a hand, so `top` is the last seen


class Piles:
    def __init__(self) -> None:
        self._piles: tuple[Pile, ...] = ()
        self._accounted_at: dict[int, float] = {}  # when each was last seen, or hidden by a hand
        self._ids = count(1)
        self._plane = 0

    def update(self, sighting: Sighting) -> tuple[Pile, ...]:
        if sighting.plane != self._plane:
            self._piles, self._plane = (), sighting.plane
        cards = [c for c in sighting.cards if not c.held or sighting.t - c.since >= PAUSE_SECONDS]
        tops = self._tops(cards, SAME_PILE * sighting.card_length)
        piles = [
            _topped(pile, tops[pile.id], sighting) if pile.id in tops else self._unseen(pile, cards, sighting)
            for pile in self._piles
        ]
        piles += [
            Pile(next(self._ids), card, _is_covered(card, sighting))
            for card in cards
            if card not in tops.values()
        ]
        self._piles = tuple(pile for pile in piles if pile)
        self._accounted_at = {
            pile.id: sighting.t
            if pile.covered or pile.id in tops
            else self._accounted_at.get(pile.id, sighting.t)
            for pile in self._piles
        }
        return self._piles

    def _tops(self, cards: list[SeenCard], reach: float) -> dict[int, SeenCard]:
        """The card that now lies on each pile, the nearest first."""
        pairs = [
            (distance, pile.id, card)
            for pile in self._piles
            for card in cards
            if (distance := math.dist(pile.top.outline.xy, card.outline.xy)) < reach
        ]
        tops: dict[int, SeenCard] = {}
        for _, pile_id, card in sorted(pairs, key=lambda pair: pair[0]):
            if pile_id not in tops and card not in tops.values():
                tops[pile_id] = card
        return tops

    def _unseen(self, pile: Pile, cards: list[SeenCard], sighting: Sighting) -> Pile | None:
        outline = pile.top.outline
        is_overlaid = any(not card.held and outline.holds(card.outline.centre, 1.3) for card in cards)
        if is_overlaid or sighting.is_half_bare(outline):
            return None
        covered = _is_covered(pile.top, sighting)
        if not covered and sighting.t - self._accounted_at[pile.id] > UNSEEN_SECONDS:
            return None
        return replace(pile, covered=covered)


def _topped(pile: Pile, card: SeenCard, sighting: Sighting) -> Pile:
    # Fingers that hide the indices have not changed the card.
    tells_nothing = card.held and card.face_up and card.card is None and pile.top.face_up
    return Pile(pile.id, pile.top if tells_nothing else card, _is_covered(card, sighting))


def _is_covered(card: SeenCard, sighting: Sighting) -> bool:
    return sighting.covered(card.outline) > COVERED_SHARE
