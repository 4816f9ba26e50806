"""Cuts an index out of a picture, upright and at the reader's size."""

import cv2
import numpy as np

from vision.arrays import Matrix, Picture, Points

WIDTH, HEIGHT = 32, 48
# Where the rank's centre lands, and how far below it the suit's does.
RANK_AT, SPAN = (15.5, 15.5), 18.0


def crop_matrix(keypoints: Points) -> Matrix:
    """The 2 by 3 matrix from a crop's pixels to the picture's."""
    down_x, down_y = (keypoints[1] - keypoints[0]) / SPAN
    turn = np.array([[down_y, down_x], [-down_x, down_y]])
    return np.column_stack([turn, keypoints[0] - turn @ RANK_AT])


def cut(image: Picture, matrix: Matrix) -> Picture:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, matrix, (WIDTH, HEIGHT), flags=flags, borderMode=cv2.BORDER_REPLICATE)


def upright_crops(image: Picture, keypoints: Points) -> Picture:
    crops = [cut(image, crop_matrix(pair)) for pair in keypoints]
    return np.array(crops, np.uint8).reshape(-1, HEIGHT, WIDTH, 3)
