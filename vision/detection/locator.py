"""Finds corner indices with the YOLO pose model."""

import cv2
import numpy as np

from vision.arrays import Numbers, Picture, Points
from vision.detection.networks import Network

STRIDE = 16
LEAST_SCORE = 0.2
# Two finds are of one index if their keypoints are on average this many spans apart, or less.
SAME_SPANS = 0.4


def locate(network: Network, image: Picture, least_score: float = LEAST_SCORE) -> tuple[Points, Numbers]:
    """Keypoints (find, rank then suit, x then y) and scores, best first.

    It sees indices whose rank and suit are about 8 to 34 pixels apart.
    """
    height, width = image.shape[:2]
    padded = cv2.copyMakeBorder(
        image, 0, -height % STRIDE, 0, -width % STRIDE, cv2.BORDER_CONSTANT, value=(114,) * 3
    )
    # The last rows are each cell's score and its keypoints.
    output = network.of_picture(cv2.cvtColor(padded, cv2.COLOR_BGR2RGB))[-5:]
    finds = output[:, output[0] > least_score].T
    if not len(finds):
        return np.zeros((0, 2, 2), np.float32), np.zeros(0, np.float32)
    finds = finds[np.argsort(-finds[:, 0])]
    scores, points = finds[:, 0], np.ascontiguousarray(finds[:, 1:])
    # Neighbouring cells see the same index, and their mean is steadier than any one of them.
    ranks, suits = points.view(np.complex64).T
    merged, best, free = [], [], scores.copy()
    for first in range(len(scores)):
        if free[first]:
            weights = free * _is_near(ranks, suits, ranks[first], suits[first])
            merged.append(weights @ points / weights.sum())
            best.append(first)
            free -= weights
    return np.array(merged, np.float32).reshape(-1, 2, 2), scores[best]


def spans(keypoints: Points) -> Numbers:
    """How far each rank is from its suit, which is about the height of the rank."""
    return np.asarray(np.linalg.norm(keypoints[..., 0, :] - keypoints[..., 1, :], axis=-1))


def same_index(keypoints: Points, other: Points) -> Numbers:
    """Which of these keypoint pairs mark the same index as `other`."""
    ranks, suits = np.moveaxis(keypoints @ (1, 1j), -1, 0)
    return _is_near(ranks, suits, *np.moveaxis(other @ (1, 1j), -1, 0))


def _is_near(ranks: Numbers, suits: Numbers, rank: Numbers, suit: Numbers) -> Numbers:
    """Points are complex numbers here, which halves the work."""
    return np.asarray(abs(ranks - rank) + abs(suits - suit) <= 2 * SAME_SPANS * abs(rank - suit))
