"""Points and pictures carried from one plane to another by a 3 by 3 matrix."""

import cv2
import numpy as np

from vision.arrays import Matrix, Numbers, Picture, Points

_IDENTITY = np.eye(3)


def carried(points: Points, matrix: Matrix) -> Points:
    depths = points @ matrix[2, :2] + matrix[2, 2]
    return np.asarray((points @ matrix[:2, :2].T + matrix[:2, 2]) / np.asarray(depths)[..., None])


def stretches(point: Points, matrix: Matrix) -> Numbers:
    """The most and the least that a short line through this point is lengthened."""
    steps = carried(point + np.eye(2), matrix) - carried(point, matrix)
    return np.asarray(np.linalg.svd(steps, compute_uv=False))


def shift(x: float, y: float) -> Matrix:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1.0]])


def corners_of(size: tuple[int, int]) -> Points:
    return np.array([[0, 0], [size[0], 0], size, [0, size[1]]], float)


def warped(picture: Picture, to_picture: Matrix, size: tuple[int, int]) -> Picture:
    """A picture of this size, whose pixels `to_picture` takes to the given one's."""
    if picture.shape[1::-1] == size and np.array_equal(to_picture, _IDENTITY):
        return picture
    flags, border = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
    if np.array_equal(to_picture[2], _IDENTITY[2]):
        return cv2.warpAffine(picture, to_picture[:2], size, flags=flags, borderMode=border)
    return cv2.warpPerspective(picture, to_picture, size, flags=flags, borderMode=border)
