"""Keeps earlier sightings of use once the same view is better understood."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from vision.arrays import Grid, Matrix
from vision.detection.survey import CELL, Hand, Outline
from vision.table.homography import carried, warped
from vision.table.sighting import SeenCard, Sighting
from vision.table.sights import Place

# An index that reads this surely in a mirror is its own mirror image.
READ_EITHER_WAY = 0.98


def transferred(earlier: Iterable[Sighting], onto: Sighting) -> Iterator[Sighting]:
    """`onto` is the first of its plane. Nothing is given unless it says how the two planes lie."""
    if onto.from_last_plane is None:
        return
    matrix = np.reshape(onto.from_last_plane, (3, 3))
    to_old_cells = np.diag([1 / CELL, 1 / CELL, 1]) @ np.linalg.inv(matrix) @ np.diag([CELL, CELL, 1])

    @cache
    def card(seen: SeenCard) -> SeenCard:
        return replace(seen, outline=_outline(seen.outline, matrix), marks=())

    def cells(grid: Grid) -> Grid:
        return warped(grid, to_old_cells, (onto.arm_map.shape[1], onto.arm_map.shape[0]))

    for old in earlier:
        yield replace(
            old,
            card_length=onto.card_length,
            cards=tuple(map(card, old.cards)),
            buried=(),
            hands=tuple(_hand(hand, matrix) for hand in old.hands),
            arm_map=cells(old.arm_map),
            card_map=cells(old.card_map),
            plane=onto.plane,
        )


def transferred_place(place: Place, unit: float, onto: Sighting) -> Place:
    """`unit` is a card's length on the last plane."""
    matrix = np.reshape(onto.from_last_plane or np.eye(3), (3, 3))
    return complex(*carried(np.array([place.real, place.imag]) * unit, matrix)) / onto.card_length


def turned_round(old: Sighting) -> Sighting:
    """What still holds if indices were read the wrong way round: hands, backs, and the likes of an 8."""
    kept = tuple(card for card in old.cards if not card.face_up or card.odds.max() > READ_EITHER_WAY)
    return replace(old, cards=kept, buried=(), mirrored=not old.mirrored)


def _outline(outline: Outline, matrix: Matrix) -> Outline:
    centre, end, side = carried(outline.grid(np.array([[0, 0], [1, 0], [0, 1]])), matrix)
    x, y = end - centre
    return Outline(centre, math.atan2(y, x), 2 * math.hypot(x, y), 2 * math.dist(side, centre))


def _hand(hand: Hand, matrix: Matrix) -> Hand:
    tips, ahead, middle = carried(
        np.array([hand.fingertips, hand.fingertips + hand.heading, hand.middle]), matrix
    )
    return Hand(tips, (ahead - tips) / math.dist(ahead, tips), middle, hand.area)
