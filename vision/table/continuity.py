"""Notices the stretches in which the camera showed nothing new: missing frames, and a frozen picture."""

import statistics
from collections import deque

import cv2
import numpy as np

from vision.arrays import Picture

# A card can land and be covered by the next within this time.
GAP_SECONDS = 0.25
# A slow camera is not a broken one, so a gap must also last this many of its usual intervals.
GAP_INTERVALS = 3.0
# Grey levels. An encoder polishes a repeated picture by a few levels before it repeats it exactly.
SAME_LEVELS, QUIET_LEVELS, MOVED_LEVELS = 1, 8, 15
POLISH_SECONDS = 0.3
# Shares of the picture that change between two looks. Nothing at rest gets going so fast as a leap, and
# half of that is enough if the picture also stopped dead in the middle of a movement.
MOVING_SHARE, LEAP_SHARE = 0.002, 0.05
# A picture in which this share of the pixels flickers, for this many quiet looks, is a sensor's own.
GRAIN_SHARE, GRAINY_LOOKS = 0.1, 15
# Neither a living hand nor a sensor's grain stays exactly the same for this long.
FROZEN_SECONDS = 1.0


class Continuity:
    """A still table may repeat exactly too, once compressed. But it has no hand on it, and ends gently."""

    def __init__(self) -> None:
        self.is_frozen = False
        self._intervals: deque[float] = deque(maxlen=20)
        self._frame_t: float | None = None
        self._blind_since: float | None = None
        self._last: tuple[float, Picture] | None = None
        self._changed_at = self._moved_at = -np.inf
        self._repeats_since: float | None = None
        self._grainy_looks = 0

    @property
    def interval(self) -> float | None:
        """The usual time between frames, once there have been a few."""
        return statistics.median(self._intervals) if len(self._intervals) > 5 else None

    def note_frame(self, t: float) -> None:
        if self._frame_t is not None:
            if t - self._frame_t > GAP_SECONDS and t - self._frame_t > self._longest_wait():
                self.note_blind(self._frame_t)
            self._intervals.append(t - self._frame_t)
        self._frame_t = t

    def note_look(self, t: float, grey: Picture, shows_hands: bool) -> None:
        """`shows_hands` is about the look before."""
        last, self._last = self._last, (t, grey)
        if last is None or last[1].shape != grey.shape:
            self._changed_at, self._repeats_since, self.is_frozen = t, None, False
            return
        difference = cv2.absdiff(grey, last[1])
        largest = int(difference.max())
        if largest <= SAME_LEVELS:
            self._note_repeat(t, last[0], shows_hands)
            return
        if largest <= QUIET_LEVELS and self.is_frozen and not self._grainy_looks:
            return  # a key frame of the same picture
        moved = np.count_nonzero(difference > MOVED_LEVELS) / difference.size
        self._end_repeats(t, moved)
        if largest > QUIET_LEVELS:
            self._changed_at = t
            self._moved_at = t if moved > MOVING_SHARE else self._moved_at
        else:
            is_grainy = np.count_nonzero(difference) > GRAIN_SHARE * difference.size
            self._grainy_looks = self._grainy_looks + 1 if is_grainy else 0

    def note_blind(self, since: float) -> None:
        self._blind_since = since if self._blind_since is None else min(since, self._blind_since)

    def take_blind_since(self) -> float | None:
        """When the stretch that has just ended began. Each is given once."""
        since, self._blind_since = self._blind_since, None
        return since

    def _longest_wait(self) -> float:
        usual = statistics.median(self._intervals) if self._intervals else np.inf
        return max(GAP_SECONDS, GAP_INTERVALS * usual)

    def _note_repeat(self, t: float, last_t: float, shows_hands: bool) -> None:
        if self._repeats_since is None:
            was_polished = last_t - self._changed_at < POLISH_SECONDS
            self._repeats_since = self._changed_at if was_polished else last_t
        should_differ = shows_hands or self._grainy_looks >= GRAINY_LOOKS
        if should_differ and t - self._repeats_since > FROZEN_SECONDS:
            self.is_frozen = True
            self.note_blind(self._repeats_since)

    def _end_repeats(self, t: float, moved: float) -> None:
        if (since := self._repeats_since) is None:
            return
        leap = LEAP_SHARE / 2 if self._moved_at >= since else LEAP_SHARE
        if moved > leap and t - since > self._longest_wait():
            self.note_blind(since)
        self._repeats_since, self._grainy_looks, self.is_frozen = None, 0, False
