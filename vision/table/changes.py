"""Where one picture of the table differs from another, so that the networks need look nowhere else."""

import cv2
import numpy as np

from vision.arrays import Grid, Picture
from vision.detection.survey import CELL, Box

# Running a network at all costs as much as running it on this many cells.
CALL_CELLS = 100
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


def changed_cells(
    grey: Picture, before: Picture, levels: float, shape: tuple[int, ...], shaking: bool
) -> Grid:
    """The cells of a map of this shape whose pixels differ by more than `levels` on average."""
    if shaking:
        # A steadied picture still trembles by a fraction of a pixel.
        brighter = cv2.subtract(grey, cv2.dilate(before, _CROSS))
        darker = cv2.subtract(cv2.erode(before, _CROSS), grey)
        difference = cv2.convertScaleAbs(cv2.add(brighter, darker), alpha=1.5)
    else:
        difference = cv2.absdiff(grey, before)
    return as_map(by_cell(difference) > levels, shape)


def by_cell(picture: Picture) -> Picture:
    for _ in range(2):
        picture = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return picture


def as_map(cells: Grid, shape: tuple[int, ...]) -> Grid:
    """The surveyor's maps are padded at the right and the bottom."""
    padded = np.zeros(shape, bool)
    padded[: cells.shape[0], : cells.shape[1]] = cells
    return padded


def grown(cells: Grid, reach: int) -> Grid:
    return cv2.dilate(cells.view(np.uint8), np.ones((2 * reach + 1,) * 2, np.uint8)).view(bool)


def boxes_round(cells: Grid, reach: int) -> list[Box]:
    """Pixel boxes round the clumps of these cells, `reach` cells wider. Two are joined if that saves area."""
    clumps = cv2.findContours(grown(cells, 1).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    (rows, columns), reach = cells.shape, reach - 1
    boxes: list[Box] = []
    for x, y, width, height in map(cv2.boundingRect, clumps):
        box = (
            max(x - reach, 0),
            max(y - reach, 0),
            min(x + width + reach, columns),
            min(y + height + reach, rows),
        )
        while other := next((b for b in boxes if _cost(_union(box, b)) < _cost(box) + _cost(b)), None):
            boxes.remove(other)
            box = _union(box, other)
        boxes.append(box)
    return [(CELL * x0, CELL * y0, CELL * x1, CELL * y1) for x0, y0, x1, y1 in boxes]


def _union(one: Box, other: Box) -> Box:
    return min(one[0], other[0]), min(one[1], other[1]), max(one[2], other[2]), max(one[3], other[3])


def _cost(box: Box) -> int:
    return (box[2] - box[0]) * (box[3] - box[1]) + CALL_CELLS
