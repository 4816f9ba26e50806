"""The part of each shot that lies round the piles, and the hands in it."""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

from vision.arrays import Grid, Numbers, Picture, Points
from vision.cores import map_on_cores
from vision.detection.networks import Network
from vision.detection.survey import ARM, BACK, CELL, FACE, HEADING, Hand, Survey
from vision.table.lens import Shot
from vision.table.plane import CARD_LENGTH

# In card lengths: enough for a hand and its wrist, a few frames before it lands.
MARGIN = 3.2
# Cosines of the angle between two headings.
SAME_ARM, ANOTHER_ARM = 0.92, 0.75


class CloseShot:
    """Its points are pixels of the table's plane, less `corner`."""

    def __init__(self, shot: Shot, surveyor: Network, corner: Points, size: tuple[int, int]) -> None:
        self.t, self.shot, self.corner = shot.t, shot, corner
        left, top = corner.tolist()
        self.image: Picture = shot.image[top : top + size[1], left : left + size[0]]
        self.survey = Survey(surveyor, *size)
        self.survey.refresh(self.image, (0, 0, *size), 0)
        self.hands: list[Hand] = self.survey.hands(CARD_LENGTH)

    @cached_property
    def light(self) -> Numbers:
        """A sample of its pixels, by which to tell how the light has changed."""
        return self.image[::8, ::8].reshape(-1, 3) + 1.0

    @cached_property
    def cards(self) -> Grid:
        """The share of each cell of the map that shows a card."""
        return np.asarray(np.minimum(self.survey.map[FACE] + self.survey.map[BACK], 1))

    def arms(self, heading: Points) -> Picture:
        """Two channels, from 0 to 255: where an arm points this way, and where another arm lies."""
        agreement = np.tensordot(heading.astype(np.float32), self.survey.map[HEADING], 1)
        own = np.clip((agreement - ANOTHER_ARM) / (SAME_ARM - ANOTHER_ARM), 0, 1)
        shares = np.dstack([own, 1 - own]) * self.survey.map[ARM][..., None]
        pixels = cv2.resize(cv2.convertScaleAbs(shares, alpha=255), None, fx=CELL, fy=CELL)
        return np.asarray(pixels[: len(self.image), : self.image.shape[1]])


def close_shots(shots: Sequence[Shot], surveyor: Network, spots: Sequence[Points]) -> list[CloseShot]:
    """There are none if the spots are out of the picture."""
    limits = shots[0].image.shape[1::-1]
    corner = np.clip(np.min(spots, axis=0) - MARGIN * CARD_LENGTH, 0, limits).astype(int)
    width, height = np.clip(np.max(spots, axis=0) + MARGIN * CARD_LENGTH, 0, limits).astype(int) - corner
    if min(width, height) < CARD_LENGTH:
        return []
    size = int(width), int(height)
    return list(map_on_cores(lambda shot: CloseShot(shot, surveyor, corner, size), shots))
