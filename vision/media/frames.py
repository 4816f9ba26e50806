"""One picture from a camera or a file."""

from typing import Protocol

import cv2

from vision.arrays import Matrix, Picture
from vision.media.warping import smoothly_warped

Image = Picture

SAME_SHAPE = 0.985


class Frame(Protocol):
    """An upright picture. Most frames are only ever looked at small, so pixels are made on demand."""

    @property
    def t(self) -> float:
        """Seconds from the first frame, by the frame's own timestamp."""

    @property
    def size(self) -> tuple[int, int]:
        """Width and height in pixels."""

    def image(self) -> Picture:
        """The whole picture. Callers must not draw on it."""

    def resized(self, width: int, height: int) -> Picture:
        """The whole picture at another size, averaged rather than sampled."""

    def crop(self, x0: int, y0: int, x1: int, y1: int) -> Picture:
        """A part of the picture, which must lie inside it."""

    def warped(self, to_frame: Matrix, size: tuple[int, int]) -> Picture:
        """A picture of this size, whose pixels the 3 by 3 matrix takes to the frame's."""


class ImageFrame:
    """A frame whose pixels are already in memory."""

    def __init__(self, t: float, image: Picture) -> None:
        self.t = t
        self._image = image

    @property
    def size(self) -> tuple[int, int]:
        return self._image.shape[1], self._image.shape[0]

    def image(self) -> Picture:
        return self._image

    def resized(self, width: int, height: int) -> Picture:
        return shrink(self._image, width, height)

    def crop(self, x0: int, y0: int, x1: int, y1: int) -> Picture:
        return self._image[y0:y1, x0:x1]

    def warped(self, to_frame: Matrix, size: tuple[int, int]) -> Picture:
        return smoothly_warped(self._image, to_frame, size)


def fitted_box(size: tuple[int, int], canvas: tuple[int, int]) -> tuple[int, int, int, int]:
    """The left, top, width and height of a picture that is made as large as fits, in a canvas's middle."""
    scale = min(canvas[0] / size[0], canvas[1] / size[1])
    width, height = (max(round(side * scale), 1) for side in size)
    # Sizes are rounded to suit codecs, and a sliver of a bar would only cost time.
    if min(width / canvas[0], height / canvas[1]) > SAME_SHAPE:
        width, height = canvas
    return (canvas[0] - width) // 2, (canvas[1] - height) // 2, width, height


def shrink(plane: Picture, width: int, height: int) -> Picture:
    # OpenCV halves with vector instructions: two halvings take an eighth of the time of one quartering.
    while plane.shape[1] >= 2 * width and plane.shape[0] >= 2 * height:
        if plane.shape[0] % 2 or plane.shape[1] % 2:
            return cv2.resize(plane, (width, height), interpolation=cv2.INTER_AREA)
        plane = cv2.resize(plane, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    if plane.shape[:2] == (height, width):
        return plane
    # Below a factor of two, interpolation still draws on every pixel.
    is_slight = plane.shape[1] < 2 * width and plane.shape[0] < 2 * height
    return cv2.resize(plane, (width, height), interpolation=cv2.INTER_LINEAR if is_slight else cv2.INTER_AREA)
