"""Finds corner indices with the YOLO pose model."""

import cv2
import numpy as np

from vision.arrays import Numbers, Picture, Points
from vision.detection.networks import Network

STRIDE = 16
LEAST_SCORE = 0.2


def locate(network: Network, image: Picture, least_score: float = LEAST_SCORE) -> tuple[Points, Numbers]:
    """Keypoints (find, rank then suit, x then y) and scores, best first.

    It sees indices whose rank and suit are about 8 to 34 pixels apart.
    """
    height, width = image.shape[:2]
    padded = cv2.copyMakeBorder(
        image, 0, -height % STRIDE, 0, -width % STRIDE, cv2.BORDER_CONSTANT, value=(114,) * 3
    )
    (output,) = network(cv2.dnn.blobFromImage(padded, 1 / 255, swapRB=True))
    finds = output[0, 4:, output[0, 4] > least_score]
    finds = finds[np.argsort(-finds[:, 0])]
    scores, keypoints = finds[:, 0], finds[:, 1:].reshape(-1, 2, 2)
    merged, best = [], []
    free = np.ones(len(scores), bool)
    for first in range(len(scores)):
        if free[first]:
            # Neighbouring cells see the same index, and their mean is steadier than any one of them.
            same = free & same_index(keypoints, keypoints[first])
            merged.append(np.average(keypoints[same], axis=0, weights=scores[same]))
            best.append(scores[first])
            free &= ~same
    return np.array(merged, np.float32).reshape(-1, 2, 2), np.array(best, np.float32)


def spans(keypoints: Points) -> Numbers:
    """How far each rank is from its suit, which is about the height of the rank."""
    return np.asarray(np.linalg.norm(keypoints[..., 0, :] - keypoints[..., 1, :], axis=-1))


def same_index(keypoints: Points, other: Points) -> Numbers:
    """Which of these keypoint pairs mark the same index as `other`."""
    return np.asarray(np.linalg.norm(keypoints - other, axis=-1).mean(axis=-1) <= 0.4 * spans(other))
