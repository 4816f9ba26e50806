"""Turns the line between the players until it suits the piles, in a game that begins with very few.

Two pay-off cards say little of how the rows run: a tilted camera skews the cards at the side of its picture.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from referee.cards import A, B, Player
from vision.media.frames import Image
from vision.table.sighting import SeenCard
from vision.tracking.seating import Seating

TURNS = np.radians(np.arange(-36, 37))
# How far off square a card usually lies, alone or on a heap, and how far off square a camera stands.
CARD_SKEW, HEAP_SKEW, CAMERA_SKEW = np.radians([5, 15, 8])
# How much perspective usually turns a card, for each card length from the middle of the picture.
FANNING = np.radians(3)
ROW_SCATTER = 0.25  # card lengths
# Nothing costs more than this, so that one odd card cannot outvote the rest.
MOST_COST = 6.0


def squared_up(
    seating: Seating, placed: Sequence[tuple[Player | None, SeenCard]], new: SeenCard, middle: Image
) -> Seating:
    """`placed` are the piles so far, with their owners. `new` may belong to either row or to the centre."""
    rows = {owner: [card.outline.centre for of, card in placed if of is owner] for owner in (A, B, None)}
    if not (rows[A] and rows[B]):
        return seating
    cards = [*(card for _, card in placed), new]

    def turned(angle: float) -> Seating:
        way = np.array([np.cos(angle), np.sin(angle)])
        near, far = (float(np.mean(rows[player] @ way)) for player in (A, B))
        origin = middle + way * ((near + far) / 2 - middle @ way)
        return replace(
            seating, origin=origin, towards_a=way, row_distance=(near - far) / 2 / seating.card_length
        )

    def cost(option: Seating) -> float:
        depths = {owner: option.locate(np.array(row))[:, 1] for owner, row in rows.items() if row}
        levels = {None: 0.0} | {owner: float(each.mean()) for owner, each in depths.items()}
        strays = [depth - levels[owner] for owner, each in depths.items() for depth in each]
        strays.append(min(abs(option.locate(new.outline.centre)[1] - level) for level in levels.values()))
        return _capped(np.array(strays) / ROW_SCATTER) + _skew_cost(option, cards)

    options = map(turned, np.arctan2(*seating.towards_a[::-1]) + TURNS)
    return min((option for option in options if option.row_distance > 0), key=cost, default=seating)


def _skew_cost(seating: Seating, cards: Sequence[SeenCard]) -> float:
    angle = np.arctan2(*seating.towards_a[::-1])
    skews = _off_square(np.array([card.outline.angle for card in cards]) - angle)
    spreads = np.array([HEAP_SKEW if card.heaped else CARD_SKEW for card in cards])
    across = seating.locate(np.array([card.outline.centre for card in cards]))[:, 0]
    fanning = (across * skews / spreads**2).sum() / ((across**2 / spreads**2).sum() + FANNING**-2)
    priors = np.array([fanning / FANNING, _off_square(angle) / CAMERA_SKEW])
    return _capped((skews - fanning * across) / spreads) + _capped(priors)


def _off_square(angles: Image) -> Image:
    return (angles + np.pi / 4) % (np.pi / 2) - np.pi / 4


def _capped(errors: Image) -> float:
    return float(np.minimum(errors**2, MOST_COST).sum())
