"""Whether a hand brings a card with it, which tells laying from slapping."""

from collections.abc import Sequence

import cv2
import numpy as np

from vision.detection.survey import ARM, CELL
from vision.slaps.area import CloseShot
from vision.slaps.reaches import Glimpse
from vision.table.plane import CARD_LENGTH

# A hand brings a card if this much of one, in square card lengths, comes with its fingertips.
CARRIED = 0.1
REACH, ON_THE_WAY_SECONDS = 0.8, 0.25


def card_carried(shots: Sequence[CloseShot], path: list[Glimpse], arrives: float) -> float:
    """How much card shows by the fingertips on the way, where there is otherwise bare table."""
    bare = np.max([1 - shot.cards - shot.survey.map[ARM] for shot in shots if shot.t < arrives], 0, initial=0)
    areas = []
    for glimpse in path:
        if 0 < arrives - glimpse.t < ON_THE_WAY_SECONDS:
            near = np.zeros(bare.shape, np.uint8)
            x, y = (glimpse.hand.fingertips / CELL).round().astype(int).tolist()
            cv2.circle(near, (x, y), round(REACH * CARD_LENGTH / CELL), 1, -1)
            areas.append(int(near[(bare > 0.8) & (shots[glimpse.number].cards > 0.6)].sum()))
    # One shot can mislead.
    return sorted([0, 0, *areas])[-2] * (CELL / CARD_LENGTH) ** 2
