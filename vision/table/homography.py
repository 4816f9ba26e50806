"""Points carried from one plane to another by a 3 by 3 matrix."""

import numpy as np

from vision.arrays import Matrix, Numbers, Points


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
