"""Arms whose hands cannot be seen to come down, since they slid in under others."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from vision.arrays import Grid, Points
from vision.detection.survey import ARM, CELL, HEADING, sample
from vision.slaps.area import CloseShot
from vision.slaps.race import Contact
from vision.table.plane import CARD_LENGTH

# In card lengths: the ring round a pile in which wrists lie side by side, and half an arm's breadth.
RING, HALF_BREADTH = (1.3, 2.8), 0.6
LEAST_AREA = 0.35  # square card lengths
POINTS_AT = math.cos(math.radians(25))
# The arms are looked at this long after the first contact, and a new one was not there this long before.
AFTER_SECONDS, BEFORE_SECONDS = 0.04, 0.25


def hidden_arm(shots: Sequence[CloseShot], contacts: Sequence[Contact]) -> Points | None:
    """The heading of an arm that has just gone in under the first contact, and belongs to no contact."""
    first, corner = contacts[0], shots[0].corner
    shot, earlier = (
        min(shots, key=lambda shot: abs(shot.t - t))
        for t in (first.t + AFTER_SECONDS, first.t - BEFORE_SECONDS)
    )
    arm = shot.survey.map[ARM]
    cells = np.moveaxis(np.indices(arm.shape)[::-1], 0, -1) * CELL + corner
    fingers = first.fingertips - first.heading * CARD_LENGTH / 2
    inwards = fingers - cells
    distance = np.maximum(np.linalg.norm(inwards, axis=-1), 1)
    pointing = (np.moveaxis(shot.survey.map[HEADING], 0, -1) * inwards).sum(axis=-1) / distance
    stray = (arm > 0.6) & (pointing > POINTS_AT) & (earlier.survey.map[ARM] < 0.5)
    stray &= (distance > RING[0] * CARD_LENGTH) & (distance < RING[1] * CARD_LENGTH)
    for contact in contacts:
        stray &= ~(
            _along(cells, contact, -contact.heading)
            | _along(cells, contact, contact.entry - contact.fingertips)
        )
    _, _, facts, middles = cv2.connectedComponentsWithStats(stray.astype(np.uint8))
    for area, middle in zip(facts[1:, cv2.CC_STAT_AREA], middles[1:] * CELL, strict=True):
        reaches_in = sample(arm, np.linspace(middle, fingers - corner, 12)).min() > 0.4
        if area * CELL**2 > LEAST_AREA * CARD_LENGTH**2 and reaches_in:
            heading = fingers - corner - middle
            return np.asarray(heading / np.hypot(*heading))
    return None


def _along(cells: Points, contact: Contact, back: Points) -> Grid:
    back = back / max(float(np.hypot(*back)), 1e-6)
    offsets = cells - contact.fingertips
    return np.asarray(
        (offsets @ back > 0) & (np.abs(offsets @ (back[::-1] * (1, -1))) < HALF_BREADTH * CARD_LENGTH)
    )
