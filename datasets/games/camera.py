"""A pinhole camera that frames the table, and what befalls it: swings, knocks, shaking, changing light."""

import math

import numpy as np

from datasets.games.laid_cards import CARD_WIDTH
from datasets.games.motion import smooth
from datasets.games.stage import Stage
from vision.media.frames import Image

KNOCK_SECONDS, SWING_SECONDS = 0.25, 1.5
# An automatic exposure answers to the picture as it was this long ago.
EXPOSURE_LAGS = 0.1, 0.25, 0.4, 0.55


class PinholeCamera:
    def __init__(self, stage: Stage, start: float, end: float) -> None:
        self._stage, self._start = stage, start
        self._settings = settings = stage.settings
        rng = np.random.default_rng([settings.seed, 2])
        self._matrix = self._framed(stage, rng.uniform(7.5, 10), rng.uniform(0.88, 0.96))
        # A knock's slide is in card heights and its turn in radians.
        self.knocks = [
            (start + (end - start) * rng.uniform(0.2, 0.8), rng.uniform(0, math.tau), rng.normal(0, 0.03))
            for _ in range(settings.knocks)
        ]
        self._sway = rng.uniform(0, math.tau, (3, 4))
        self._lamp_at = start + (end - start) * rng.uniform(0.2, 0.8)
        heading, distance = rng.uniform(0, math.tau), rng.uniform(2.5, 6)
        self._swing = distance * math.cos(heading), distance * math.sin(heading), rng.uniform(-0.5, 0.5)

    def _framed(self, stage: Stage, distance: float, fill: float) -> Image:
        settings = self._settings
        tilt = math.radians(settings.tilt)
        cos, sin = math.cos(tilt), math.sin(tilt)
        # Camera axes are right, down and ahead. The table's third axis is height above it.
        matrix = np.array([[1, 0, 0, 0], [0, cos, -sin, 0], [0, -sin, -cos, distance]])
        cos, sin = math.cos(math.radians(settings.side_tilt)), math.sin(math.radians(settings.side_tilt))
        matrix = matrix @ np.array([[cos, 0, -sin, 0], [0, 1, 0, 0], [sin, 0, cos, 0], [0, 0, 0, 1]])
        matrix = matrix @ _slide(
            0, 0, math.radians(settings.roll + 90 * (settings.side_by_side and settings.players == 2))
        )
        reach = [(dx * CARD_WIDTH * 0.6, dy * 0.6) for dx in (-1, 1) for dy in (-1, 1)]
        seen = np.array([(p.x + dx, p.y + dy, 0, 1) for p in stage.in_view() for dx, dy in reach]) @ matrix.T
        seen = seen[:, :2] / seen[:, 2:]
        low, high, size = seen.min(axis=0), seen.max(axis=0), np.array(settings.size)
        focal = (size / (high - low)).min() * (fill - 0.07 * bool(settings.knocks or settings.shake))
        x, y = size / 2 - focal * (low + high) / 2
        lens = np.array([[focal, 0, x], [0, focal, y], [0, 0, 1]])
        if settings.mirrored:
            lens = np.array([[-1, 0, size[0] - 1], [0, 1, 0], [0, 0, 1]]) @ lens
        return np.asarray(lens @ matrix)

    def moved(self, t: float) -> tuple[float, ...]:
        """How far the swing has got, then each knock. The view is the same wherever this is."""
        swing = (t - self._start) / SWING_SECONDS if self._settings.start == "swung-in" else 1
        shares = swing, *((t - when) / KNOCK_SECONDS for when, _, _ in self.knocks)
        return tuple(smooth(min(max(share, 0), 1)) for share in shares)

    def matrix(self, t: float) -> Image:
        """From x, y, height and 1 to homogeneous pixels, before any shake."""
        swung, *knocked = self.moved(t)
        matrix: Image = self._matrix @ _slide(*(part * (1 - swung) for part in self._swing))
        for share, (_, heading, turn) in zip(knocked, self.knocks, strict=True):
            matrix = matrix @ _slide(
                0.3 * share * math.cos(heading), 0.3 * share * math.sin(heading), share * turn
            )
        return matrix

    def shake(self, t: float) -> Image:
        """An affine map of the picture: slow drift with a little tremor, enlarged to keep its edges out."""
        width, height = self._settings.size
        waves = np.sin(math.tau * np.array([0.13, 0.41, 1.3, 6.5]) * t + self._sway)
        dx, dy, turn = waves @ np.array([1, 0.6, 0.25, 0.05]) * self._settings.shake
        zoom = 1 + 4 * self._settings.shake
        linear = zoom * np.array([[1, -turn / 2], [turn / 2, 1]])
        middle = np.array([width, height]) / 2
        return np.column_stack([linear, middle - linear @ middle + np.array([dx, dy]) * height])

    def exposure(self, t: float) -> float:
        if not self._settings.auto_exposure:
            return self._daylight(t)
        edge = self._stage.row_distance + 1
        reaches = (
            max(1 - seat.how_far_back(seat.hand.track.at(t - lag).pose) / edge, 0)
            for seat in self._stage.seats
            for lag in EXPOSURE_LAGS
        )
        arms = min(sum(reaches) / len(EXPOSURE_LAGS), 2)
        return self._daylight(t) * (1 + self._settings.auto_exposure * arms)

    def _daylight(self, t: float) -> float:
        """Clouds pass, and once a lamp goes off and the camera partly makes up for it."""
        if not self._settings.light_changes:
            return 1.0
        since = t - self._lamp_at
        lamp = 1 if since < 0 else 0.75 - 0.25 * math.exp(-since / 0.8)
        return lamp * (0.92 + 0.12 * math.sin(t / 2.3 + self._sway[0, 0]))


def _slide(dx: float, dy: float, turn: float) -> Image:
    cos, sin = math.cos(turn), math.sin(turn)
    return np.array([[cos, -sin, 0, dx], [sin, cos, 0, dy], [0, 0, 1, 0], [0, 0, 0, 1]])
