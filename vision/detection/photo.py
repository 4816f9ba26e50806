"""The indices in a photograph, at every size, and which of them are corners of one card."""

from itertools import combinations

import cv2
import numpy as np

from vision.arrays import Picture
from vision.detection.detector import IndexModel
from vision.detection.marks import Mark, distinct

# A larger picture starts at this size, where a card that is a 30th of its side can still be read.
LONGEST_SIDE = 2600
SHORTEST_SIDE = 80
# Indices smaller than this are found more surely in an enlarged picture.
SMALL_SPAN = 13
CORNERS_SHAPE = 0.72  # the width of the box between a card's four indices, over its length
# Each index is read again from slightly different keypoints, in spans; a true reading survives that.
NUDGES = (
    np.array([[[0, 0], [0, 0]], [[1, 0], [-1, 0]], [[-1, 0], [1, 0]], [[0, 1], [0, -1]], [[0, -1], [0, 1]]])
    * 0.05
)


def _readable(marks: list[Mark]) -> list[Mark]:
    """An index that is found again at the wrong size is not a second corner."""
    kept: list[Mark] = []
    for mark in sorted(marks, key=lambda mark: -mark.score * mark.confidence):
        same = (other for other in kept if other.card == mark.card and other.down @ mark.down > 0.8)
        if mark.confidence > 0.2 and all(np.hypot(*(o.centre - mark.centre)) > 0.7 * o.span for o in same):
            kept.append(mark)
    return kept


def find_marks(model: IndexModel, image: Picture) -> list[Mark]:
    """Each index once, in the picture's own pixels."""
    scale = min(1.0, LONGEST_SIDE / max(image.shape[:2]))
    marks, level = [], scale
    while level == scale or min(image.shape[:2]) * level >= SHORTEST_SIDE:
        marks += _marks_at(model, image, level)
        level /= 2
    sure = [mark.span * scale for mark in marks if mark.score > 0.5]
    if (not sure or np.percentile(sure, 20) < SMALL_SPAN) and max(image.shape[:2]) * scale <= 2000:
        marks += _marks_at(model, image, scale * 1.7)
    return distinct(marks)


def _marks_at(model: IndexModel, image: Picture, scale: float) -> list[Mark]:
    size = max(round(image.shape[1] * scale), 1), max(round(image.shape[0] * scale), 1)
    level = cv2.resize(image, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    marks = []
    for mark in model.marks(level):
        odds = mark.odds
        if mark.confidence > 0.05:
            odds = model.reread(level, mark.keypoints + NUDGES * mark.span).mean(axis=0)
        marks.append(Mark((mark.keypoints + 0.5) / scale - 0.5, odds, mark.score))
    return marks


def physical_cards(marks: list[Mark]) -> list[list[Mark]]:
    """Joins corners that read alike and lie as one card's corners do, the best-fitting first."""
    marks = _readable(marks)
    groups = {mark: [mark] for mark in marks}
    # Whole cards come first, or the neighbouring corners of two copies would pair off.
    for corners in _four_corners(marks):
        if all(len(groups[mark]) == 1 for mark in corners):
            groups.update(dict.fromkeys(corners, corners))
    pairs = [
        (misfit, first, second)
        for first, second in combinations(marks, 2)
        if _alike(first, second) and (misfit := _misfit(first, second)) < np.inf
    ]
    for _, first, second in sorted(pairs, key=lambda pair: pair[0]):
        ours, theirs = groups[first], groups[second]
        if ours is not theirs and _one_card(ours, theirs):
            ours += theirs
            groups.update(dict.fromkeys(theirs, ours))
    return list({id(group): group for group in groups.values()}.values())


def _four_corners(marks: list[Mark]) -> list[list[Mark]]:
    """Sets of four corners whose diagonals cross in the middle, the most card-shaped first."""
    diagonals = [
        (first, second)
        for first, second in combinations(marks, 2)
        if first.card == second.card and first.down @ second.down < 0 and _misfit(first, second) < np.inf
    ]
    found = []
    for (a, b), (c, d) in combinations(diagonals, 2):
        off_middle = np.hypot(*(a.centre + b.centre - c.centre - d.centre)) / 2
        if a.card == c.card and not {a, b} & {c, d} and off_middle < a.span and _one_card([a, b], [c, d]):
            across, along = (c, d) if a.down @ c.down > 0 else (d, c)
            shape = np.hypot(*(across.centre - a.centre)) / np.hypot(*(along.centre - a.centre))
            found.append((abs(np.log(shape / CORNERS_SHAPE)), [a, b, c, d]))
    return [corners for _, corners in sorted(found, key=lambda each: each[0])]


def _alike(first: Mark, second: Mark) -> bool:
    """Corners that read differently may be one card's only if opposite; side by side, they are a fan's."""
    opposite = first.down @ second.down < -0.9
    return first.card == second.card or bool(opposite and first.odds @ second.odds > 0.03)


def _one_card(ours: list[Mark], theirs: list[Mark]) -> bool:
    together = ours + theirs
    facing = [np.sign(mark.down @ together[0].down) for mark in together]
    if max(facing.count(1), facing.count(-1)) > 2 or any(
        _misfit(a, b) == np.inf for a in ours for b in theirs
    ):
        return False
    if len(together) < 4:
        return True
    # One card's two ends face each other squarely; the corners of two copies side by side do not.
    ends = np.array(facing) @ [mark.centre for mark in together]
    down = np.array(facing) @ [mark.down for mark in together]
    return bool(abs(ends @ down) > 0.94 * np.linalg.norm(ends) * np.linalg.norm(down))


def _misfit(first: Mark, second: Mark) -> float:
    """How unlike two corners of one card these lie, from 0; infinite if they cannot be.

    The limits are wide, since a tilted camera skews a card and shortens it.
    """
    if not 0.45 < first.span / second.span < 2.2:
        return np.inf
    facing = float(first.down @ second.down)
    down = first.down + np.sign(facing) * second.down
    down /= np.linalg.norm(down)
    offset = (second.keypoints[0] - first.keypoints[0]) / ((first.span + second.span) / 2)
    along, right = float(offset @ down), float(offset @ [down[1], -down[0]])
    if facing < -0.7 and along > 0.5 and 3 < np.hypot(along, right) < 21 and abs(right) < 17:
        diagonal = abs(right / along - 0.65)
        return min(diagonal, 1 + abs(abs(right) / along - 0.65), 1.9) + abs(along - 7.5) / 20
    if facing > 0.8 and 2 < abs(right) < 14 and abs(along) < 1.5 * abs(right):
        return 3 + abs(along / right)
    return np.inf
