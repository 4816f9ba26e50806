"""What a hand at a pile is doing, from how it came, where it stopped and what it left."""

import math
from enum import IntEnum

import numpy as np

from vision.arrays import Numbers
from vision.table.hand_tracks import Visit
from vision.table.showings import Shown


class Doing(IntEnum):
    IDLE = 0
    FETCHING = 1
    LAYING = 2
    SLAPPING = 3


def measures(visit: Visit, in_centre: bool = False) -> list[float]:
    """Each is from about 0 to 1, or -1 to 1. Unless the pile is known to be `in_centre`, its place tells."""
    past = (visit.tips - visit.place) / visit.heading
    stay = visit.until - visit.t
    is_central = in_centre or min(max(1.6 - visit.outlying, 0) / 0.6, 1)
    return [
        1.0,
        math.log(min(max(visit.speed, 2), 16) / 2) / 2,
        min(abs(visit.start - visit.tips), 2) / 2,
        min(max(past.real, -0.6), 0.6) / 0.6,
        min(abs(past.imag), 0.6) / 0.6,
        visit.cover,
        max(visit.cover - 0.5, 0) * 2,
        min(max(past.real, 0), 0.4) / 0.4,
        min(visit.area, 2) / 2,
        min(stay, 0.2) / 0.2,
        min(stay, 0.6) / 0.6,
        visit.brought,
        visit.took,
        visit.shown is Shown.FACE,
        is_central,
        is_central * visit.cover,
        is_central * min(max(past.real, -0.6), 0.6) / 0.6,
    ]


class HandModel:
    """Multinomial logistic regression: a row of weights for each thing that a hand may be doing."""

    def __init__(self, weights: Numbers) -> None:
        self.weights = weights

    def chances(self, visit: Visit) -> list[float]:
        """Only a centre pile is slapped, so that chance is the one that holds if this pile is one."""
        anywhere, central = (np.exp(self.weights @ measures(visit, in_centre)) for in_centre in (False, True))
        return [
            *(anywhere / anywhere.sum())[: Doing.SLAPPING].tolist(),
            float(central[Doing.SLAPPING] / central.sum()),
        ]
