"""How blurred cards are, even those that are too blurred to be found as cards."""

import math

import cv2
import numpy as np

from vision.detection.survey import CARD_SHAPE, Outline
from vision.table.lens import Shot
from vision.table.plane import CARD_LENGTH

CLOSE_UP_LENGTH = 96
# Grey levels by which paper must stand out from the table.
LEAST_CONTRAST = 40
# A patch fills this much of its rectangle. An ellipse, such as a lamp's reflection, fills 0.79.
LEAST_FILL = 0.84
SHAPE_SLACK = 0.14


def edge_width(shot: Shot, outline: Outline) -> float:
    """As a share of the card's length: its contrast, over its steepest slopes."""
    size = round(1.2 * CLOSE_UP_LENGTH), round(1.25 * CARD_SHAPE * CLOSE_UP_LENGTH)
    axes = outline.axes.T * outline.size / CLOSE_UP_LENGTH
    to_table = np.column_stack([axes, outline.centre - axes @ size / 2])
    grey = cv2.cvtColor(shot.close_up(to_table, size), cv2.COLOR_BGR2GRAY)
    slopes = np.hypot(*np.gradient(grey.astype(np.float32)))
    darkest, brightest = np.percentile(grey, (1, 99))
    return float((brightest - darkest) / max(np.percentile(slopes, 99), 0.1) / CLOSE_UP_LENGTH)


def paper_patches(shot: Shot) -> list[Outline]:
    """Bright rectangles of about a card's size and shape."""
    table, paper = np.percentile(shot.grey[::3, ::3], (50, 99.5))
    if paper - table < LEAST_CONTRAST:
        return []
    is_bright = (shot.grey > (table + paper) / 2).astype(np.uint8)
    patches = []
    for contour in cv2.findContours(is_bright, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        centre, (across, down), degrees = cv2.minAreaRect(contour)
        length, width = max(across, down), min(across, down)
        if (
            CARD_LENGTH / 2 < length < 2 * CARD_LENGTH
            and abs(width / length - CARD_SHAPE) < SHAPE_SLACK
            and cv2.contourArea(contour) > LEAST_FILL * length * width
        ):
            angle = math.radians(degrees + 90 * (down > across))
            patches.append(Outline(np.array(centre), angle, length, width))
    return patches
