"""A decoder's picture as a `Frame`. It is shrunk or warped as stored, and only the result is converted."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

import cv2
import numpy as np
from av import VideoFrame
from av.sidedata.sidedata import Type as SideDataType
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from vision.arrays import Matrix, Picture
from vision.media import colour
from vision.media.frames import fitted_box, shrink
from vision.media.warping import smoothly_warped

PLANAR_YUV = re.compile(r"yuv[aj]?4(20|22|44)p((10|12)le)?")


@dataclass(frozen=True)
class Orientation:
    """How to turn a stored picture upright: swap its axes first, then flip."""

    swap_axes: bool = False
    flip_x: bool = False
    flip_y: bool = False

    @classmethod
    def of(cls, picture: VideoFrame) -> "Orientation":
        # `picture.rotation` alone would miss the mirroring that selfie cameras ask for.
        matrix = picture.side_data.get(SideDataType.DISPLAYMATRIX)
        if matrix is None:
            return cls()
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        return cls(True, c < 0, b < 0) if abs(b) > abs(a) else cls(False, a < 0, d < 0)

    def size(self, width: int, height: int) -> tuple[int, int]:
        return (height, width) if self.swap_axes else (width, height)

    def upright(self, image: Picture) -> Picture:
        if self.swap_axes:
            image = cv2.transpose(image)
        if self.flip_x and self.flip_y:
            return cv2.flip(image, -1)
        return cv2.flip(image, int(self.flip_x)) if self.flip_x or self.flip_y else image


AS_STORED = Orientation()


class DecodedFrame:
    """A frame of a file, camera or stream, in whatever pixel format it came."""

    def __init__(self, picture: VideoFrame, t: float, orientation: Orientation = AS_STORED) -> None:
        self.picture = picture
        self.t = t
        self._orientation = orientation
        self._small: Picture | None = None

    @property
    def size(self) -> tuple[int, int]:
        return self._orientation.size(self.picture.width, self.picture.height)

    def image(self) -> Picture:
        if self.picture.color_trc in colour.HDR_CURVES and self._is_planar:
            return self.crop(0, 0, *self.size)
        return self._orientation.upright(self._converted_whole())

    def resized(self, width: int, height: int) -> Picture:
        if (small := self._small) is not None and small.shape[:2] == (height, width):
            return small
        stored_size = self._orientation.size(width, height)
        return self._orientation.upright(
            self._coloured([shrink(plane, *stored_size) for plane in self._planes])
        )

    def prepare(self, width: int, height: int) -> None:
        """Shrinks it now, on this thread, for a later call of `resized`."""
        self._small = self.resized(width, height)

    def crop(self, x0: int, y0: int, x1: int, y1: int) -> Picture:
        if x1 <= x0 or y1 <= y0:
            return np.zeros((max(y1 - y0, 0), max(x1 - x0, 0), 3), np.uint8)
        return self.warped(np.array([[1, 0, x0], [0, 1, y0], [0, 0, 1.0]]), (x1 - x0, y1 - y0))

    def warped(self, to_frame: Matrix, size: tuple[int, int]) -> Picture:
        planes, stored = self._planes, self._planes[0].shape
        ways = (_to_plane(self._orientation, stored, plane.shape) @ to_frame for plane in planes)
        return self._coloured([smoothly_warped(*each, size) for each in zip(planes, ways, strict=True)])

    def fitted(self, size: tuple[int, int]) -> "DecodedFrame":
        """The frame at this size, never stretched: black bars make up for another shape."""
        if size == self.size:
            return self
        left, top, width, height = fitted_box(self.size, size)
        canvas = np.zeros((size[1], size[0], 3), np.uint8)
        canvas[top : top + height, left : left + width] = self.resized(width, height)
        return DecodedFrame(VideoFrame.from_numpy_buffer(canvas, format="bgr24"), self.t)

    @property
    def _is_planar(self) -> bool:
        return PLANAR_YUV.fullmatch(self.picture.format.name) is not None

    @property
    def _bits(self) -> int:
        return int(self.picture.format.components[0].bits)

    @property
    def _is_full_range(self) -> bool:
        return self.picture.color_range == ColorRange.JPEG or self.picture.format.name.startswith("yuvj")

    @cached_property
    def _coding(self) -> tuple[int, bool, int]:
        return self.picture.colorspace, self._is_full_range, self._bits

    @cached_property
    def _planes(self) -> list[Picture]:
        """Views of the decoder's own Y, U and V memory; for rarer formats, one converted picture."""
        if self.picture.format.name == "bgr24":
            return [self.picture.to_ndarray()]
        if not self._is_planar:
            return [self._converted_whole()]
        sample = np.uint8 if self._bits == 8 else np.uint16
        return [
            np.frombuffer(memoryview(plane), sample).reshape(plane.height, -1)[:, : plane.width]
            for plane in self.picture.planes[:3]
        ]

    def _converted_whole(self) -> Picture:
        # At full size FFmpeg's converter is several times faster than working plane by plane.
        is_tagged = self.picture.colorspace in colour.LUMA_WEIGHTS
        # Not the picture's own reformatter, which another thread may be using.
        converted = VideoReformatter().reformat(
            self.picture,
            format="bgr24",
            src_colorspace=None if is_tagged else Colorspace.ITU601,
            src_color_range=ColorRange.JPEG if self._is_full_range else self.picture.color_range,
            threads=1,
        )
        return converted.to_ndarray()

    def _coloured(self, planes: list[Picture]) -> Picture:
        if len(planes) == 1:
            return planes[0]
        image = colour.yuv_to_bgr(cv2.merge(planes), *self._coding)
        curve = self.picture.color_trc
        return colour.tone_map(image, curve) if curve in colour.HDR_CURVES else image


@lru_cache(maxsize=8)
def _to_plane(orientation: Orientation, stored: tuple[int, ...], plane: tuple[int, ...]) -> Matrix:
    """From upright pixels to those of a plane, whose colour samples may each cover several."""
    width, height = orientation.size(stored[1], stored[0])
    across = [-1, 0, width - 1] if orientation.flip_x else [1, 0, 0]
    down = [0, -1, height - 1] if orientation.flip_y else [0, 1, 0]
    to_stored = [down, across] if orientation.swap_axes else [across, down]
    y, x = (1 / round(whole / part) for whole, part in zip(stored[:2], plane[:2], strict=True))
    return np.asarray(
        [[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]] @ np.array([*to_stored, [0, 0, 1]])
    )
