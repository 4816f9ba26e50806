"""A file's timestamps, which may be missing, wild, or from a clock that was restarted."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

Item = TypeVar("Item")

# This many frames in a row may be stamped wrongly, and still be known by those that follow.
LONGEST_WILD_RUN = 3
# A first or last frame has neighbours on one side only. This far from them, it is wild.
LONE_SECONDS = 60.0
# Timestamps that stay this far behind the last mean that the recorder restarted its clock.
RESTART_SECONDS = 1.0
# Codecs store a frame at most this many places from where it is shown.
MOST_REORDERED = 16


def mended(stamped: Iterable[tuple[float | None, Item]], interval: float) -> Iterator[tuple[float, Item]]:
    """Items in the order shown, at times that always rise. A real gap is kept."""
    source, waiting = iter(stamped), deque[tuple[float | None, Item]]()

    def following(count: int) -> list[float]:
        waiting.extend(islice(source, max(count - len(waiting), 0)))
        return [stamp for stamp, _ in waiting if stamp is not None]

    last, shift = None, 0.0
    while entry := (waiting.popleft() if waiting else next(source, None)):
        stamp, item = entry
        if last is None:
            last = _first(stamp or 0.0, following(2), interval)
        elif stamp is None:
            last += interval
        elif 0 < stamp - last < 1.5 * interval:
            last = stamp
        elif (between := _between(last, stamp, after := following(LONGEST_WILD_RUN))) is not None:
            last = between
        elif stamp > last:
            last = stamp if after or stamp - last < LONE_SECONDS else last + interval
        elif stamp < last - RESTART_SECONDS:
            last, shift = stamp, shift + last + interval - stamp
        else:
            continue
        yield last + shift, item


def _first(stamp: float, after: Sequence[float], interval: float) -> float:
    is_wild = len(after) > 1 and all(each < stamp or each > stamp + LONE_SECONDS for each in after)
    return after[0] - interval if is_wild else stamp


def _between(last: float, stamp: float, after: Sequence[float]) -> float | None:
    """The time of a frame whose stamp is out of line with those on both sides of it."""
    for steps, later in enumerate(after, 2):
        if last < later and not last < stamp <= later and (stamp > last or later < last + LONE_SECONDS):
            return last + (later - last) / steps
    return None


def are_orderly(stored: Sequence[float]) -> bool:
    """Whether times, in the order stored, need only sorting."""
    if len(stored) < 3:
        return True
    order = np.argsort(stored, kind="stable")
    steps = np.diff(np.take(stored, order))
    is_in_place = np.abs(order - np.arange(len(order))).max() <= MOST_REORDERED
    return bool(is_in_place and max(steps[0], steps[-1]) < LONE_SECONDS)


def usual_step(stored: Sequence[float]) -> float:
    return float(np.median(np.diff(np.sort(stored)))) if len(stored) > 1 else 0.0


def rough_span(stored: Sequence[float]) -> float:
    """How long frames last that are not orderly, to within a few of them."""
    reach = LONGEST_WILD_RUN + 1
    windows = sliding_window_view(np.pad(stored, reach, mode="reflect"), 2 * reach + 1)
    steps = np.diff(np.median(windows, axis=1))
    return float(steps[steps > -RESTART_SECONDS].sum() + (reach + 1) * usual_step(stored))
