"""What every live source provides."""

import copy
import time
from collections.abc import Generator, Iterable
from threading import Event
from typing import Protocol

from vision.media.decoded import DecodedFrame

# A source this late was held up, and carries on from where it is rather than rushing.
HELD_UP_SECONDS = 0.5


class SourceTrouble(Exception):
    """There is no picture for now. The message tells the players why, and what to do."""


class Source(Protocol):
    @property
    def name(self) -> str:
        """For people, so without any password."""

    def frames(self, stop: Event) -> Generator[DecodedFrame, None, None]:
        """Connect, and yield frames on the source's own clock until it ends or `stop` is set.

        After `SourceTrouble` it is called again.
        """


def retimed(frame: DecodedFrame, t: float) -> DecodedFrame:
    """The same pixels at another time."""
    moved = copy.copy(frame)
    moved.t = round(t, 6)
    return moved


def paced(
    frames: Iterable[DecodedFrame], stop: Event, speed: float = 1
) -> Generator[DecodedFrame, None, None]:
    """Each frame no sooner than its timestamp says."""
    zero = None
    for frame in frames:
        now = time.perf_counter()
        if zero is None or now - (zero + frame.t / speed) > HELD_UP_SECONDS:
            zero = now - frame.t / speed
        if stop.wait(zero + frame.t / speed - now):
            return
        yield frame
