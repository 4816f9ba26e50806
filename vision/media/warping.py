"""Pictures sampled through a 3 by 3 matrix, which takes the result's pixels to the given picture's."""

import math

import cv2
import numpy as np

from vision.arrays import Matrix, Picture

# Interpolation alone would skip pixels if it took steps longer than this.
LONGEST_STEP = 1.8


def warped(picture: Picture, to_picture: Matrix, size: tuple[int, int]) -> Picture:
    *rows, depth = to_picture.tolist()
    is_affine = depth == [0, 0, 1]
    if is_affine and picture.shape[1::-1] == size and rows == [[1, 0, 0], [0, 1, 0]]:
        return picture
    flags, border = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
    if is_affine:
        return cv2.warpAffine(picture, to_picture[:2], size, flags=flags, borderMode=border)
    return cv2.warpPerspective(picture, to_picture, size, flags=flags, borderMode=border)


def smoothly_warped(picture: Picture, to_picture: Matrix, size: tuple[int, int]) -> Picture:
    """As `warped`, but a part that comes out much smaller is averaged first."""
    width, height = size
    rows = to_picture.tolist()
    corners = [_carried(rows, x, y) for x, y in ((0, 0), (width, 0), size, (0, height))]
    middle, right, below = (
        _carried(rows, width / 2 + x, height / 2 + y) for x, y in ((0, 0), (1, 0), (0, 1))
    )
    across, down = right - middle, below - middle
    # The mean of the most and the least that a line is stretched, mirrored or not.
    step = max(abs(across + 1j * down), abs(across - 1j * down)) / 2
    if step <= LONGEST_STEP:
        return warped(picture, to_picture, size)
    left, end = _span([corner.real for corner in corners], picture.shape[1])
    top, bottom = _span([corner.imag for corner in corners], picture.shape[0])
    part, scale = picture[top:bottom, left:end], 1.0
    while step * scale > LONGEST_STEP and min(part.shape[:2]) > 3:
        part, scale = cv2.pyrDown(part), scale / 2
    to_part = np.array([[scale, 0, -left * scale], [0, scale, -top * scale], [0, 0, 1]])
    return warped(part, to_part @ to_picture, size)


def _carried(rows: list[list[float]], x: float, y: float) -> complex:
    """For one point, plain numbers are ten times as fast as arrays."""
    across, down, depth = (a * x + b * y + c for a, b, c in rows)
    return complex(across, down) / (depth or math.ulp(1))


def _span(places: list[float], limit: int) -> tuple[int, int]:
    start = int(max(min(min(places) - 1, limit - 2), 0))
    return start, int(min(max(max(places) + 2, start + 2), limit))
