"""The scale of a picture, from the hands in it. A clip of a race may be a close-up, and may show no card."""

from collections.abc import Sequence

import cv2
import numpy as np

from vision.arrays import Picture
from vision.detection.networks import Network
from vision.detection.survey import ARM, CELL, HAND, Survey
from vision.table.plane import CARD_LENGTH

# In card lengths: the largest circle that fits in the back of a hand, and the factor by which that varies.
PALM_RADIUS, PALM_SPREAD = 0.53, 1.3
# How many card lengths a picture's long side may span. Where no hand shows, it is the first.
GUESSES = 10, 3.5, 5, 7, 14, 20


def cards_across(pictures: Sequence[Picture], surveyor: Network) -> float:
    """The guess at which the surveyor finds most arm with a palm of the size that it knows."""
    best, most = float(GUESSES[0]), 0.0
    for across in GUESSES:
        arms = [arm for picture in pictures for arm in _arms(picture, across, surveyor)]
        sizes, shares = np.array(arms).reshape(-1, 2).T
        weights = shares * np.exp(-((np.log(sizes) / np.log(PALM_SPREAD)) ** 2) / 2)
        if weights.sum() > most:
            best, most = across / np.average(sizes, weights=weights), weights.sum()
    return float(best)


def _arms(picture: Picture, across: float, surveyor: Network) -> list[tuple[float, float]]:
    """For each, its palm's size over the usual, and its share of the picture."""
    scale = across * CARD_LENGTH / max(picture.shape)
    size = [max(round(side * scale), 1) for side in picture.shape[1::-1]]
    survey = Survey(surveyor, size[0], size[1])
    survey.refresh(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), (0, 0, size[0], size[1]), 0)
    arms = np.pad(survey.map[ARM, : size[1] // CELL, : size[0] // CELL] > 0.5, 1).astype(np.uint8)
    is_hand = np.pad(survey.map[HAND, : size[1] // CELL, : size[0] // CELL] > 0.5, 1)
    depths = cv2.distanceTransform(arms, cv2.DIST_L2, cv2.DIST_MASK_PRECISE) * CELL / CARD_LENGTH
    count, labels = cv2.connectedComponents(arms)
    palms = [(labels == label, depths[(labels == label) & is_hand]) for label in range(1, count)]
    return [(palm.max() / PALM_RADIUS, arm.mean()) for arm, palm in palms if palm.size]
