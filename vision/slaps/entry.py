"""Where an arm enters the picture."""

import numpy as np

from vision.arrays import Points
from vision.detection.networks import Network
from vision.detection.survey import ARM, CELL, HEADING, Survey
from vision.table.lens import Shot
from vision.table.plane import CARD_LENGTH

STEP, ARM_RADIUS = 0.4 * CARD_LENGTH, 0.6 * CARD_LENGTH
# An arm bends gently. This is the cosine of the most that it does in one step.
BEND = 0.85


def entry(shot: Shot, surveyor: Network, fingertips: Points, heading: Points) -> Points:
    """Walks back along the arm, and straight on wherever it is hidden."""
    height, width = shot.image.shape[:2]
    survey = Survey(surveyor, width, height)
    survey.refresh(shot.image, (0, 0, width, height), 0)
    rows, columns = np.nonzero(survey.map[ARM] > 0.5)
    cells, headings = np.column_stack([columns, rows]) * CELL, survey.map[HEADING][:, rows, columns].T
    headings /= np.maximum(np.hypot(*headings.T), 1e-6)[:, None]
    point = fingertips
    for _ in range(int((width + height) / STEP)):
        following = point - heading * STEP
        if not (shot.shows(following) and (following >= 0).all() and (following < (width, height)).all()):
            break
        point = following
        own = (np.hypot(*(cells - point).T) < ARM_RADIUS) & (headings @ heading > BEND)
        if own.sum() * CELL**2 > ARM_RADIUS**2:
            heading = heading + headings[own].mean(axis=0)
            heading = heading / np.hypot(*heading)
            across = heading[::-1] * (1, -1)
            point = point + across * ((cells[own].mean(axis=0) - point) @ across)
    return point
