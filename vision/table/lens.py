"""The link between a frame's own pixels and the small, steadied picture that the table is followed in."""

from functools import cached_property

import cv2
import numpy as np

from vision.media.frames import Frame, Image
from vision.table.stabiliser import Steadier, warped

Crop = tuple[float, float, float, float]  # x0, y0, x1, y1, as shares of the frame
RECENT_SECONDS = 2.5
# Whole frames are kept for a photo finish, up to this many pixels: a second at 1080p and 30 frames.
KEPT_PIXELS = 36 * 1920 * 1080
KEPT_SECONDS = 1.2
SHAKING_SECONDS = 0.5


class Shot:
    """One frame, small and steady. Most are never looked at, so the small picture is made when wanted."""

    def __init__(self, frame: Frame, lens: "Lens", steadying: Image, image: Image | None = None) -> None:
        self.t = frame.t
        self.frame: Frame | None = frame  # only for the latest shots
        self.to_frame = lens.enlarging @ steadying  # 3 by 3, from table coordinates to the frame's pixels
        self._lens, self._steadying, self._image = lens, steadying, image

    @property
    def is_developed(self) -> bool:
        return self._image is not None

    @property
    def image(self) -> Image:
        return self.develop()

    def develop(self) -> Image:
        if self._image is None:
            assert self.frame
            self._image = warped(self._lens.shrunk(self.frame), self._steadying)
        return self._image

    @cached_property
    def grey(self) -> Image:
        return cv2.cvtColor(self.image, cv2.COLOR_BGR2GRAY)

    def in_frame(self, points: Image) -> Image:
        return np.asarray(points @ self.to_frame[:2, :2].T + self.to_frame[:2, 2])

    def on_table(self, pixels: Image) -> Image:
        return np.asarray((pixels - self.to_frame[:2, 2]) @ np.linalg.inv(self.to_frame[:2, :2]).T)

    def close_up(self, to_table: Image, size: tuple[int, int]) -> Image:
        """A picture at the frame's full sharpness. `to_table` (2 by 3) takes its pixels to the table."""
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        if self.frame is None:
            return cv2.warpAffine(self.image, to_table, size, flags=flags)
        matrix = self.to_frame[:2] @ np.vstack([to_table, [0, 0, 1]])
        corners = np.array([[0, 0, 1], [size[0], 0, 1], [0, size[1], 1], [*size, 1]]) @ matrix.T
        x0, y0 = np.clip(corners.min(axis=0) - 1, 0, np.array(self.frame.size) - 2).astype(int).tolist()
        x1, y1 = np.clip(corners.max(axis=0) + 2, (x0 + 2, y0 + 2), self.frame.size).astype(int).tolist()
        part = self.frame.crop(x0, y0, x1, y1)
        matrix[:, 2] -= x0, y0
        # Interpolation alone would skip pixels of a much larger frame.
        while np.hypot(*matrix[0, :2]) > 1.8 and min(part.shape[:2]) > 3:
            part, matrix = cv2.pyrDown(part), matrix / 2
        return cv2.warpAffine(part, matrix, size, flags=flags, borderValue=(114, 114, 114))


class Lens:
    """`shrink` is how many of the frame's pixels make one of the small picture's, each way."""

    def __init__(self, frame_size: tuple[int, int], shrink: float, crop: Crop | None) -> None:
        self.shrink = shrink
        self.whole_size = max(round(frame_size[0] / shrink), 16), max(round(frame_size[1] / shrink), 16)
        x0, y0, x1, y1 = (np.array(crop or (0, 0, 1, 1)) * (self.whole_size * 2)).round().astype(int).tolist()
        x0, y0 = min(x0, self.whole_size[0] - 16), min(y0, self.whole_size[1] - 16)
        self.size = max(x1 - x0, 16), max(y1 - y0, 16)
        self._window = slice(y0, y0 + self.size[1]), slice(x0, x0 + self.size[0])
        across, down = np.array(frame_size) / self.whole_size
        self.enlarging = np.array(
            [[across, 0, (x0 + 0.5) * across - 0.5], [0, down, (y0 + 0.5) * down - 0.5], [0, 0, 1]]
        )
        self._kept = max(KEPT_PIXELS // (frame_size[0] * frame_size[1]), 2)
        self._steadier = Steadier()
        self._skipped: list[Frame] = []
        self._moved_at = -np.inf
        self.recent: list[Shot] = []

    @property
    def lost(self) -> bool:
        """The camera has just moved further than could be followed."""
        return self._steadier.lost

    @property
    def is_shaking(self) -> bool:
        return self._moved_at > self.recent[-1].t - SHAKING_SECONDS

    def shrunk(self, frame: Frame) -> Image:
        return frame.resized(*self.whole_size)[self._window]

    def skip(self, frame: Frame) -> None:
        """Keeps a frame that is not looked at now, in case it is wanted for timing."""
        self._skipped.append(frame)

    def take(self, frame: Frame) -> Shot:
        before = self._steadier.to_picture
        image = self._steadier.steadied(self.shrunk(frame))
        after = self._steadier.to_picture
        for number, skipped in enumerate(self._skipped, 1):
            self.recent.append(
                Shot(skipped, self, before + (after - before) * number / (len(self._skipped) + 1))
            )
        self.recent.append(Shot(frame, self, after, image))
        self._skipped = []
        self._moved_at = frame.t if self._steadier.moved else self._moved_at
        for age, shot in enumerate(reversed(self.recent)):
            if shot.frame and shot.t < frame.t - KEPT_SECONDS:
                shot.frame = None
            elif shot.frame and age >= self._kept:  # too large to keep whole, but still wanted for a slap
                shot.develop()
                shot.frame = None
        self.recent = [
            s for s in self.recent if s.t > frame.t - RECENT_SECONDS and (s.frame or s.is_developed)
        ]
        return self.recent[-1]
