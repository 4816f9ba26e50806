"""What a hand at a pile is doing, from how it came, where it stopped and what it left."""

import math
from bisect import bisect
from enum import IntEnum
from functools import lru_cache
from operator import attrgetter

from vision.classifier import Measures
from vision.fitted import classifiers
from vision.table.hand_tracks import UNTIMED_SECONDS, HandPose, Visit
from vision.table.showings import Shown

# Its path is measured at these seconds from its stop.
PATH_SECONDS = -0.3, -0.2, -0.12, -0.06, 0.1, 0.25, 0.45
# In card lengths: a card by fingertips that are further than this from the pile is no part of it.
CLEAR_OF_PILE = 1.0


class Doing(IntEnum):
    IDLE = 0
    FETCHING = 1
    LAYING = 2
    SLAPPING = 3


def measures(visit: Visit) -> Measures:
    past, stay = (visit.tips - visit.place) / visit.heading, visit.until - visit.t
    away = [pose for pose in visit.path if abs(pose.tips - visit.place) > CLEAR_OF_PILE]
    coming = [pose for pose in away if pose.t < visit.stopped][-3:]
    leaving = [pose for pose in away if pose.t > visit.until][:3]
    found = {
        "speed": math.log(min(max(visit.speed, 2), 16) / 2) / 2,
        "journey": abs(visit.start - visit.tips) / 2.5,
        "beyond": past.real / 0.8,
        "aside": abs(past.imag) / 0.6,
        "cover": visit.cover,
        "area": visit.area / 2,
        "pause": stay / 0.2,
        "stay": stay / 0.8,
        "brought": visit.brought,
        "brought later": visit.brought and (visit.brought_at - visit.t) / 0.5,
        "took": visit.took,
        "face": visit.shown is Shown.FACE,
        "central": max(1.6 - visit.outlying, 0) / 0.6,
        "from a back": visit.came_from is Shown.BACK,
        "from a face": visit.came_from is Shown.FACE,
        "card came": _carried(coming),
        "card left": _carried(leaving),
        "age": visit.age / 0.8,
        "stopped dead": max(math.log(UNTIMED_SECONDS / max(visit.error, 1e-3)), 0) / 2.5,
        "followed": bool(visit.path),
    }
    for seconds in PATH_SECONDS:
        found[f"at {seconds}"] = _progress(visit, seconds)
    return found


def chances(visit: Visit) -> list[float]:
    """By `Doing`. Only a centre pile is slapped, so that chance is the one that holds if this pile is one."""
    return _chances(visit, visit.t, visit.until, visit.age)


@lru_cache(maxsize=64)
def _chances(visit: Visit, *state: float) -> list[float]:
    model, found = classifiers()["hands"], measures(visit)
    return [*model.chances(found)[: Doing.SLAPPING], model.chances(found | {"central": 1})[Doing.SLAPPING]]


def _progress(visit: Visit, seconds: float) -> float:
    """How far it was from where it stopped, against how far a quick hand goes in that time."""
    if not visit.path:
        return 0
    pose = visit.path[max(bisect(visit.path, visit.stopped + seconds, key=attrgetter("t")) - 1, 0)]
    return abs(pose.tips - visit.tips) / min(20 * abs(seconds), 3)


def _carried(poses: list[HandPose]) -> float:
    return 4 * sum(pose.carried for pose in poses) / max(len(poses), 1)
