"""Follows a hand exactly, by laying its pixels from one shot on the shots before and after."""

from typing import NamedTuple

import cv2
import numpy as np

from vision.arrays import Numbers, Picture, Points
from vision.detection.survey import Hand
from vision.slaps.area import CloseShot
from vision.slaps.reaches import in_hand_axes
from vision.table.plane import CARD_LENGTH

# In card lengths. The wrist is followed too, since it still shows when the fingers are covered.
HAND_LENGTH, HAND_BREADTH, SEARCH_REACH = 3.0, 0.75, 0.75
HAND_POINTS, FEWEST_POINTS = 240, 30
# Differences beyond this many levels all count alike, so that a stray part does not mislead.
MOST_DIFFERENCE = 90
COARSE_STEP = 4


class Shift(NamedTuple):
    """How far a hand is from where its pixels were taken."""

    pixels: Points
    doubt: float  # how far off other shifts are that fit nearly as well, in pixels


class HandPixels:
    def __init__(self, shot: CloseShot, hand: Hand) -> None:
        self._shot, self._heading = shot, hand.heading
        points = np.argwhere(shot.arms(hand.heading)[::2, ::2, 0] > 150)[:, ::-1] * 2
        along, across = in_hand_axes(points, hand)
        points = points[(along > -HAND_LENGTH) & (along < 0.3) & (np.abs(across) < HAND_BREADTH)]
        self._points = np.random.default_rng(0).permutation(points)[:HAND_POINTS]
        self._colours = shot.image[self._points[:, 1], self._points[:, 0]]

    @property
    def shows(self) -> bool:
        return len(self._points) >= FEWEST_POINTS

    def find(self, shot: CloseShot, guess: Points) -> Shift:
        # Lamps flicker, and cameras adjust as arms come in.
        wanted = self._colours * np.median(shot.light / self._shot.light, axis=0)
        wanted, arms = wanted.clip(0, 255).round().astype(np.int16), shot.arms(self._heading)

        def costs(shifts: Points) -> Numbers:
            places = (self._points + shifts[:, None]).astype(np.int16)
            colours, (own, other) = _at(shot.image, places), cv2.split(_at(arms, places))
            differences = np.abs(colours - wanted) @ np.ones(3, np.int16) + (255 - own) // 8
            # What lies under another arm says nothing, but a shift that hides nearly all must not win by it.
            shown, prior = 1 - other / np.float32(255), 0.15 * len(self._points)
            total = (np.minimum(differences, MOST_DIFFERENCE) * shown).sum(axis=1)
            return np.asarray((total + prior * MOST_DIFFERENCE * 0.6) / (shown.sum(axis=1) + prior))

        coarse = guess.round() + _square(round(SEARCH_REACH * CARD_LENGTH / COARSE_STEP)) * COARSE_STEP
        coarse_costs = costs(coarse)
        fine = coarse[coarse_costs.argmin()] + _square(COARSE_STEP - 1)
        best = _chances(costs(fine), 0.03) @ fine
        return Shift(best, float(_chances(coarse_costs, 0.04) @ np.hypot(*(coarse - best).T)))


def _at(image: Picture, places: Points) -> Picture:
    return cv2.remap(image, places, np.empty(0), cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)


def _chances(costs: Numbers, tolerance: float) -> Numbers:
    chances = np.exp((costs.min() - costs) / (tolerance * costs.min()))
    return np.asarray(chances / chances.sum())


def _square(reach: int) -> Points:
    return np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1).T
