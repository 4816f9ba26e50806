"""One picture from a camera or a file."""

from typing import Any, Protocol

import cv2
from numpy.typing import NDArray

# Rows, columns, then blue, green and red bytes. OpenCV's own types do not keep the element type.
Image = NDArray[Any]


class Frame(Protocol):
    """An upright picture. Most frames are only ever looked at small, so pixels are made on demand."""

    @property
    def t(self) -> float:
        """Seconds from the first frame, by the frame's own timestamp."""

    @property
    def size(self) -> tuple[int, int]:
        """Width and height in pixels."""

    def image(self) -> Image:
        """The whole picture. Callers must not draw on it."""

    def resized(self, width: int, height: int) -> Image:
        """The whole picture at another size, averaged rather than sampled."""

    def crop(self, x0: int, y0: int, x1: int, y1: int) -> Image:
        """A part of the picture, which must lie inside it."""


class ImageFrame:
    """A frame whose pixels are already in memory."""

    def __init__(self, t: float, image: Image) -> None:
        self.t = t
        self._image = image

    @property
    def size(self) -> tuple[int, int]:
        return self._image.shape[1], self._image.shape[0]

    def image(self) -> Image:
        return self._image

    def resized(self, width: int, height: int) -> Image:
        return cv2.resize(self._image, (width, height), interpolation=cv2.INTER_AREA)

    def crop(self, x0: int, y0: int, x1: int, y1: int) -> Image:
        return self._image[y0:y1, x0:x1]
