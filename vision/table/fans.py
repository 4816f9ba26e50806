"""Only the last card of a fan is on top, though the first may show nearly as much of itself."""

import math
from collections.abc import Sequence
from itertools import permutations

import cv2
import numpy as np

from vision.arrays import Grid
from vision.detection.marks import Mark
from vision.detection.survey import CARD_SHAPE, Outline, sample
from vision.detection.whole_cards import END_MARGIN, diagonal
from vision.table.sighting import SeenCard

# The part of a card, along and across, in which another card's index must be lying on it, not beside it.
INSIDE = 0.86, 0.97
# From an index to the card's long side, in spans.
SIDE_MARGIN = 0.5
SURE_READING, SURE_INDEX = 0.7, 0.55  # by the reader, and by the locator
# Outlines of cards that only touch may overlap by this share.
LEAST_OVERLAP = 0.06
# In card lengths; and the least share of a cell that shows a face. The gap between two piles gives less.
LONGEST_FAN, UNBROKEN = 2.5, 0.85
UNCHANGED_SHARE = 0.05


def is_overlaid(outline: Outline, own: Sequence[Mark], others: Sequence[Mark], card_length: float) -> bool:
    """Whether another card's index lies on this one, which shows only one end or one side of itself."""
    if diagonal(own):
        return False
    if own:
        outline = _placed_by(own[0], outline, card_length)
    reach = np.multiply(INSIDE, (outline.length / 2, outline.width / 2))
    on_it = [mark for mark in others if (np.abs(outline.axes @ (mark.centre - outline.centre)) < reach).all()]
    is_foreign = (m.confidence > SURE_READING and not (own and m.card is own[0].card) for m in on_it)
    return any(is_foreign) or any(_is_next_in_fan(*pair) for pair in permutations([*own, *on_it], 2))


def without_buried(cards: tuple[SeenCard, ...], faces: Grid, unlike: Grid) -> tuple[SeenCard, ...]:
    """A face that hides a corner is under one that does not, if they overlap and it did not come later.

    If it was always there, it is enough that one unbroken stretch of `faces` holds both.
    """

    def is_under(card: SeenCard, other: SeenCard) -> bool:
        if _overlap(card.outline, other.outline) > LEAST_OVERLAP:
            return other.since >= card.since
        return card.outline.share(unlike) < UNCHANGED_SHARE and _are_joined(
            card.outline, other.outline, faces
        )

    whole = [card for card in cards if card.is_whole]
    partial = [card for card in cards if card.face_up and not (card.held or card.is_whole)]
    buried = [card for card in partial if any(is_under(card, other) for other in whole)]
    return tuple(card for card in cards if card not in buried)


def _are_joined(one: Outline, other: Outline, faces: Grid) -> bool:
    if math.dist(one.centre, other.centre) > LONGEST_FAN * one.length:
        return False
    return bool(sample(faces, np.linspace(one.centre, other.centre, 40)).min() > UNBROKEN)


def _overlap(one: Outline, other: Outline) -> float:
    """The share of one card that lies within the other's outline."""
    area, _ = cv2.intersectConvexConvex(one.corners().astype(np.float32), other.corners().astype(np.float32))
    return area / (one.length * one.width)


def _is_next_in_fan(first: Mark, second: Mark) -> bool:
    """No card has two indices that point one way, one below the other. Neither needs to be readable."""
    is_below = (second.centre - first.centre) @ first.down > 1.5 * first.span
    return bool(is_below and first.down @ second.down > 0.9 and min(first.score, second.score) > SURE_INDEX)


def _placed_by(mark: Mark, rough: Outline, length: float) -> Outline:
    """The whole of the card that has this index in a corner."""
    x, y = mark.down
    inwards = np.array([y, -x]) * np.sign((rough.centre - mark.centre) @ (y, -x))
    width = CARD_SHAPE * length
    along, across = length / 2 - END_MARGIN * mark.span, width / 2 - SIDE_MARGIN * mark.span
    return Outline(mark.keypoints[0] + mark.down * along + inwards * across, np.arctan2(y, x), length, width)
