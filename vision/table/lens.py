"""The link between a frame's own pixels and the small, steadied picture that the table is followed in."""

from copy import copy
from functools import cached_property

import cv2
import numpy as np

from vision.arrays import Matrix, Picture, Points
from vision.media.frames import Frame
from vision.media.warping import warped
from vision.table.flicker import Deflicker
from vision.table.homography import carried, shift
from vision.table.plane import Plane
from vision.table.stabiliser import Steadier

Crop = tuple[float, float, float, float]  # x0, y0, x1, y1, as shares of the frame
SHAKING_SECONDS = 0.5
# No table is more than 28 cards long. Of a wider view, the part round the cards is followed.
SHORTEST_SIDE, LONGEST_SIDE = 32, 1344
# Towards the horizon, the table ends where it is this many times further off than the cards are.
FURTHEST = 1.8


class Shot:
    """One frame, small and steady. Most are never looked at, so the small picture is made when wanted."""

    def __init__(self, frame: Frame, lens: "Lens", steadying: Matrix, deflicker: Deflicker) -> None:
        self.t, self.lens = frame.t, lens
        self.frame: Frame | None = frame  # only for the latest shots
        self.to_frame = lens.enlarging @ steadying  # from table coordinates to the frame's pixels
        self._steadying, self._deflicker = steadying, deflicker
        self._image: Picture | None = None

    def since(self, last: "Shot", frame: Frame, share: float) -> "Shot":
        """The shot of a frame that was skipped, this share of the way from the `last` shot to this one."""
        steadying = last._steadying + (self._steadying - last._steadying) * share
        return Shot(frame, self.lens, steadying, self._deflicker)

    @property
    def is_developed(self) -> bool:
        return self._image is not None

    @property
    def image(self) -> Picture:
        return self.develop()

    def develop(self) -> Picture:
        if self._image is None:
            assert self.frame
            small = self._deflicker.steadied(self.lens.shrunk(self.frame))
            self._image = warped(small, self._steadying, self.lens.size)
        return self._image

    @cached_property
    def grey(self) -> Picture:
        return cv2.cvtColor(self.image, cv2.COLOR_BGR2GRAY)

    def in_frame(self, points: Points) -> Points:
        return carried(points, self.to_frame)

    def on_table(self, pixels: Points) -> Points:
        return carried(pixels, np.linalg.inv(self.to_frame))

    def shows(self, points: Points) -> bool:
        """Whether all these points lie in the part of the frame that is watched."""
        small = carried(points, self._steadying)
        return bool(small.min() >= 0 and (small <= self.lens.window_size).all())

    def close_up(self, to_table: Matrix, size: tuple[int, int]) -> Picture:
        """A picture at the frame's full sharpness. `to_table` (2 by 3) takes its pixels to the table."""
        matrix = np.array([*to_table.tolist(), [0, 0, 1]])
        if self.frame is None:
            return warped(self.image, matrix, size)
        return self.frame.warped(self.to_frame @ matrix, size)


class Lens:
    """Shrinks each frame, evens its light, and warps it on to the plane. `size` is that of the result."""

    def __init__(self, frame_size: tuple[int, int], plane: Plane, crop: Crop | None) -> None:
        shrink = _cheap(plane.shrink)
        self.whole_size = max(round(frame_size[0] / shrink), 16), max(round(frame_size[1] / shrink), 16)
        x0, y0, x1, y1 = (np.array(crop or (0, 0, 1, 1)) * (self.whole_size * 2)).round().astype(int).tolist()
        x0, y0 = min(x0, self.whole_size[0] - 16), min(y0, self.whole_size[1] - 16)
        self.window_size = max(x1 - x0, 16), max(y1 - y0, 16)
        self._window = slice(y0, y0 + self.window_size[1]), slice(x0, x0 + self.window_size[0])
        across, down = np.array(frame_size) / self.whole_size
        self.enlarging = np.array(
            [[across, 0, (x0 + 0.5) * across - 0.5], [0, down, (y0 + 0.5) * down - 0.5], [0, 0, 1]]
        )
        flatten = plane.to_table @ self.enlarging if plane.is_tilted else np.eye(3)
        anchor = carried(plane.anchor, np.linalg.inv(self.enlarging))
        corner, self.size = _canvas(flatten, self.window_size, anchor)
        self.steadier = Steadier(np.linalg.inv(flatten) @ shift(*corner), self.size)
        self.deflicker = Deflicker()
        self.is_shaking = False
        self._moved_at = -np.inf

    def shrunk(self, frame: Frame) -> Picture:
        return frame.resized(*self.whole_size)[self._window]

    def take(self, frame: Frame) -> Shot:
        image, grey = self.steadier.steadied(self.deflicker.follow(self.shrunk(frame)))
        self._moved_at = frame.t if self.steadier.moved else self._moved_at
        self.is_shaking = self._moved_at > frame.t - SHAKING_SECONDS
        # The lens may be some frames further on by the time that a skipped frame is developed.
        shot = Shot(frame, self, self.steadier.to_picture, copy(self.deflicker))
        shot._image, shot.grey = image, grey
        return shot


def _cheap(shrink: float) -> float:
    """Exact halvings are much the cheapest, and the surveyor bears cards that are a little off its size."""
    halving = float(2.0 ** round(np.log2(shrink)))
    return halving if 0.87 < halving / shrink < 1.15 else shrink


def _canvas(flatten: Matrix, size: tuple[int, int], anchor: Points) -> tuple[Points, tuple[int, int]]:
    """The corner and the size of the part of the plane that a picture of this size shows."""
    steps = np.linspace(0, 1, 33)
    points = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2) * size
    nearness = (points @ flatten[2, :2] + flatten[2, 2]) / (anchor @ flatten[2, :2] + flatten[2, 2])
    shown = carried(points[nearness > 1 / FURTHEST], flatten)
    least, most = shown.min(axis=0), shown.max(axis=0)
    sides = np.clip(most - least, SHORTEST_SIDE, LONGEST_SIDE)
    corner = np.clip(carried(anchor, flatten) - sides / 2, least, np.maximum(most - sides, least))
    return corner.round(), (round(sides[0]), round(sides[1]))
