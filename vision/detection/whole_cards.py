"""Cards that show two opposite indices. Those give a card's place and size with no outline to go by."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from vision.detection.detector import IndexModel
from vision.detection.marks import Mark, distinct, pooled_odds
from vision.detection.photo import physical_cards
from vision.detection.survey import CARD_SHAPE, Outline
from vision.media.frames import Frame

# From a rank's centre to the card's end, in spans.
END_MARGIN = 0.85
# How far across the card the opposite index lies, over how far along. Wide, since a tilted view skews it.
SLANTS = 0.25, 2.2
LEAST_CHANCE = 0.8


@dataclass(frozen=True)
class WholeCard:
    outline: Outline
    marks: list[Mark]


def sweep(model: IndexModel, frame: Frame, shrink: float, mirrored: bool) -> list[Mark]:
    """The indices in a frame that is shrunk by this much, in the frame's own pixels."""
    size = np.maximum(np.divide(frame.size, shrink).round().astype(int), 1)
    marks = model.marks(frame.resized(*size.tolist()), mirrored)
    return [mark.moved((mark.keypoints + 0.5) * frame.size / size - 0.5) for mark in marks]


def whole_cards(marks: Iterable[Mark]) -> list[WholeCard]:
    found = []
    for corners in physical_cards(distinct(list(marks))):
        if (pair := diagonal(corners)) and pooled_odds(corners).max() > LEAST_CHANCE:
            found.append(WholeCard(outline_between(*pair), corners))
    return found


def diagonal(marks: Sequence[Mark]) -> tuple[Mark, Mark] | None:
    """Two of one card's indices that lie in opposite corners."""
    for first, second in combinations(marks, 2):
        along, across = _offset(first, second)
        if first.down @ second.down < -0.7 and SLANTS[0] * along < abs(across) < SLANTS[1] * along:
            return first, second
    return None


def _offset(first: Mark, second: Mark) -> tuple[float, float]:
    """From one rank to the other: along the card, and across it."""
    x, y = first.down - second.down
    along, across = np.array([[x, y], [y, -x]]) @ (second.keypoints[0] - first.keypoints[0])
    norm = max(math.hypot(x, y), 1e-6)
    return float(along / norm), float(across / norm)


def outline_between(first: Mark, second: Mark) -> Outline:
    x, y = first.down - second.down
    length = _offset(first, second)[0] + END_MARGIN * (first.span + second.span)
    return Outline((first.centre + second.centre) / 2, math.atan2(y, x), length, length * CARD_SHAPE)
