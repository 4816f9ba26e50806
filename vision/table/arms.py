"""Tells arms from the wood, cloth and feet that look like them: an arm moves, and reaches the edge."""

import cv2
import numpy as np

from vision.arrays import Grid
from vision.detection.survey import CELL, Hand

# An arm differs from the bare table in at least this share of its cells, even if it has only trembled.
LEAST_UNLIKE = 0.06
# A sleeve may hide that an arm reaches the edge. Something that does not, and lies this still, was put down.
STILL_SECONDS = 4.0
EDGE_CELLS = 2
# In card lengths. An arm is thinner than this, and so is the place that a card has left.
THINNEST_BODY = 1.2
# Parts of a body may have the colour of what they hide.
SOLID_SHARE = 0.8
# Round any part of a hand, a square of so many cells differs from the bare table in this share.
HAND_WIDTH, LEAST_STIRRED = 9, 0.22
# In card lengths: how far back from its fingertips, and how far to the side, a hand takes up the room.
LINE, SAME_HEADING = (3.0, 0.35), 0.9


class Arms:
    def __init__(self, shape: tuple[int, ...], size: tuple[int, int]) -> None:
        self._moved_at = np.full(shape, -np.inf)
        self._judged_at = -np.inf
        self._edge = np.ones(shape, bool)
        self._edge[EDGE_CELLS : size[1] // CELL - EDGE_CELLS, EDGE_CELLS : size[0] // CELL - EDGE_CELLS] = (
            False
        )

    def is_stale(self, t: float) -> bool:
        return t - self._judged_at > STILL_SECONDS

    def believed(self, t: float, arms: Grid, unlike: Grid, moving: Grid) -> Grid:
        """The surveyor's map of arms, without the patches that are none."""
        self._moved_at[moving] = self._judged_at = t
        is_arm = arms > 0.1
        count, patches = cv2.connectedComponents(is_arm.astype(np.uint8))

        def cells_in_each(grid: Grid) -> Grid:
            return np.bincount(patches[grid & is_arm], minlength=count)

        has_moved = cells_in_each(unlike) > LEAST_UNLIKE * cells_in_each(is_arm)
        is_alive = cells_in_each(self._edge | (self._moved_at > t - STILL_SECONDS)) > 0
        return np.asarray(arms * (has_moved & is_alive)[np.asarray(patches, np.int32)])

    def bodies(self, t: float, foreign: Grid, card_length: float) -> Grid:
        """Where a head or a shoulder leans in: something broad that reaches the edge and has lately moved."""
        side = round(THINNEST_BODY * card_length / CELL) | 1
        is_core = cv2.blur(foreign.astype(np.float32), (side, side)) > SOLID_SHARE
        is_alive = is_core & (self._moved_at > t - STILL_SECONDS)
        if not is_alive.any():
            return is_alive
        round_it = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))
        _, patches = cv2.connectedComponents(cv2.dilate(is_core.view(np.uint8), round_it))
        return np.isin(patches, np.intersect1d(patches[is_alive], patches[self._edge]))


def stirred(arms: Grid, unlike: Grid) -> Grid:
    """Where a hand may be. Cloth that passes for skin joins on to real arms, but stays as it always was."""
    is_new = ((arms > 0.4) & unlike).astype(np.float32)
    return np.asarray(cv2.blur(is_new, (HAND_WIDTH, HAND_WIDTH)) > LEAST_STIRRED)


def one_to_an_arm(hands: list[Hand], card_length: float) -> tuple[Hand, ...]:
    """A long hand, or one held on edge, can be taken for two in a line. The one in front is real."""

    def is_behind(hand: Hand, other: Hand) -> bool:
        x, y = other.heading
        along, across = np.array([[x, y], [y, -x]]) @ (other.fingertips - hand.fingertips) / card_length
        return bool(
            hand.heading @ other.heading > SAME_HEADING and 0 < along < LINE[0] and abs(across) < LINE[1]
        )

    return tuple(hand for hand in hands if not any(is_behind(hand, other) for other in hands))
