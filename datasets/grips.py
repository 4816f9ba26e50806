"""Hands that hold a fan of cards: fingers under it, and the thumb on top."""

import cv2
import numpy as np
from numpy.random import Generator

from datasets.hand_pictures import ArmPicture
from datasets.layouts import Pose
from datasets.sprites import cut_out
from vision.media.frames import Image


def fan_poses(rng: Generator, pivot: Image, angle: float) -> list[Pose]:
    """Cards that spread from a point near their feet, from the bottom up."""
    count, step, radius = int(rng.integers(2, 9)), rng.uniform(0.05, 0.3), rng.uniform(0.2, 0.5)
    turns = angle + (np.arange(count) - count / 2) * step + rng.normal(0, 0.03, count)
    return [(tuple(pivot + radius * np.array([np.sin(turn), -np.cos(turn)])), turn) for turn in turns]


def thumb_of(rng: Generator, arm: ArmPicture) -> Image:
    """What shows above a fan: the forearm, the heel of the hand, and one digit on the cards."""
    tips, wrist = np.array(arm.fingertips), np.array(arm.wrist)
    shown, width = np.zeros(arm.image.shape[:2], np.uint8), arm.card_height * rng.uniform(0.2, 0.3)
    heel = wrist + (tips - wrist) * rng.uniform(0.15, 0.35)
    shown[int(heel[1]) :] = 255
    base = heel + np.array([rng.uniform(-1.2, 1.2) * width, 0])
    tip = wrist + (tips - wrist) * rng.uniform(0.55, 0.8) + rng.normal(0, 0.4 * width, 2)
    cv2.circle(shown, base.astype(int).tolist(), int(width * 1.2), 255, -1)
    cv2.line(shown, base.astype(int).tolist(), tip.astype(int).tolist(), 255, int(width), cv2.LINE_AA)
    return cut_out(arm.image[..., :3], np.minimum(arm.image[..., 3], shown))
