"""What each pile is called, going by where it lies."""

import math

from referee.cards import PLAYERS, A
from referee.game import Layout
from vision.tracking.piles import Pile
from vision.tracking.seating import Seating


def pile_names(piles: list[Pile], layout: Layout, seating: Seating, mirrored: bool) -> dict[str, str]:
    """Each pile's public name, by its key."""
    names = {pile.key: f"{pile.owner} {pile.special}" for pile in piles if pile.special}
    for owner in (None, *PLAYERS):
        backwards = mirrored ^ (owner is not None and owner is not A)
        row = [pile for pile in piles if pile.owner is owner and not pile.special]
        ordered = _in_order(row, layout, seating, -1 if backwards else 1)
        names |= {pile.key: f"{owner or 'C'}{number}" for number, pile in enumerate(ordered, 1)}
    return names


def _in_order(row: list[Pile], layout: Layout, seating: Seating, sign: int) -> list[Pile]:
    """Dealt piles keep the order of the deal, however they wander. Piles beyond the limit come last."""

    def place(pile: Pile) -> tuple[bool, float]:
        if pile.owner and layout.dealt:
            across = pile.dealt_at
        else:
            across = seating.locate(pile.outline.centre)[0] if pile.outline else None
        limit = layout.player_piles if pile.owner else layout.centre_piles
        return across is None or row.index(pile) >= limit, sign * (across or 0)

    return sorted(row, key=place)


def most_apart_first(row: list[Pile], seating: Seating) -> list[Pile]:
    """A pay-off pile lies furthest from the others in its row, and from the middle."""
    centres = {pile: pile.outline.centre for pile in row if pile.outline}

    def apartness(pile: Pile) -> float:
        gaps = [math.dist(centres[pile], centre) for other, centre in centres.items() if other is not pile]
        return min(gaps, default=0) / seating.card_length + 0.3 * abs(pile.dealt_at or 0)

    return sorted(centres, key=apartness, reverse=True)
