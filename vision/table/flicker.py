"""Takes out the bands that lamps on alternating current roll through the picture."""

import statistics
from collections import deque

import cv2
import numpy as np

from vision.arrays import Numbers, Picture

# Bands are measured on a copy that is this many times smaller.
COARSENESS = 4
# The light flickers when, in most recent looks, rows have changed in brightness by this share.
LEAST_FLICKER, LOOKS = 0.007, 7
# A greater change than this is no flicker.
MOST_GAIN = 1.35
# Bands fill the picture, but an arm that lies along the rows or columns leaves this share of them clear.
# So no gain strays more than this many times as far from the usual one as those do.
CLEAR_SHARE, MOST_SWING = 0.7, 2.0
# The steady picture takes in this share of each new one's bands, so that they average out of it.
LEAK = 0.08


class Deflicker:
    """A rolling shutter lights each of the sensor's rows alike. In a turned picture those are its columns."""

    def __init__(self) -> None:
        self._steady: Picture | None = None
        self._strengths: deque[tuple[float, float]] = deque(maxlen=LOOKS)
        self._axis: int | None = None  # along which the bands run, while there are any

    @property
    def is_flickering(self) -> bool:
        return self._axis is not None

    def follow(self, picture: Picture) -> Picture:
        """The picture in steady light. Takes each picture that is looked at, in order."""
        coarse = _coarse(picture)
        if self._steady is None:
            self._steady = coarse
        gains = [_gains(coarse, self._steady, axis) for axis in (0, 1)]
        down, across = (float(np.sqrt(np.mean(np.log(gain) ** 2))) for gain in gains)
        self._strengths.append((down, across))
        down, across = map(statistics.median_low, zip(*self._strengths, strict=True))
        self._axis = None if max(down, across) < LEAST_FLICKER else int(across > 0.9 * down)
        if self._axis is None:
            self._steady = coarse
            return picture
        self._steady = coarse * gains[self._axis] ** (1 - LEAK)
        return _lit(picture, gains[self._axis])

    def steadied(self, picture: Picture) -> Picture:
        """The same for a recent picture that was skipped."""
        if self._axis is None or self._steady is None:
            return picture
        return _lit(picture, _gains(_coarse(picture), self._steady, self._axis))


def _coarse(picture: Picture) -> Picture:
    size = picture.shape[1] // COARSENESS, picture.shape[0] // COARSENESS
    grey = cv2.cvtColor(cv2.resize(picture, size, interpolation=cv2.INTER_LINEAR), cv2.COLOR_BGR2GRAY)
    # The offset keeps the noise of black parts from counting as a great change.
    return np.asarray(grey + np.float32(4))


def _gains(coarse: Picture, steady: Picture, axis: int) -> Numbers:
    """What each row or column must be multiplied by. An arm that crosses one has no say in it."""
    ratios = np.sort(steady / coarse, axis=axis)
    count = ratios.shape[axis]
    middle = ratios.take(np.arange(count * 2 // 5, count * 3 // 5 + 1), axis=axis)
    gains = middle.mean(axis=axis, keepdims=True)
    level = np.sort(gains, axis=None)[gains.size // 2]
    swing = MOST_SWING * np.sort(np.abs(gains - level), axis=None)[int(gains.size * CLEAR_SHARE)]
    return np.asarray(gains.clip(level - swing, level + swing).clip(1 / MOST_GAIN, MOST_GAIN))


def _lit(picture: Picture, gains: Numbers) -> Picture:
    spread = cv2.resize(cv2.merge([gains] * 3), picture.shape[1::-1], interpolation=cv2.INTER_LINEAR)
    return np.asarray(cv2.multiply(picture, spread, dtype=cv2.CV_8U))
