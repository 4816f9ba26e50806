"""Random choices that keep their types."""

from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np
from numpy.random import Generator

T = TypeVar("T")
Colour = tuple[float, float, float]  # blue, green, red


def pick(rng: Generator, options: Sequence[T]) -> T:
    return options[int(rng.integers(len(options)))]


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def any_colour(rng: Generator) -> Colour:
    """Mostly muted, as real things are."""
    grey = rng.uniform(10, 245)
    blue, green, red = grey + (rng.uniform(0, 255, 3) - grey) * rng.random() ** 0.7
    return blue, green, red


def near(rng: Generator, colour: Colour, spread: float) -> Colour:
    blue, green, red = np.clip(np.array(colour) + rng.normal(0, spread, 3), 0, 255)
    return blue, green, red


def vivid_colour(rng: Generator) -> Colour:
    """As dyes and plastics are."""
    hsv = np.array([[[rng.uniform(0, 360), rng.uniform(0.35, 1), rng.uniform(60, 250)]]], np.float32)
    blue, green, red = cv2.cvtColor(hsv, cv2.COLOR_HSV2BGR)[0, 0].tolist()
    return blue, green, red


def paint(rng: Generator) -> Colour:
    """The colour of something made: often white or black."""
    kind = rng.random()
    if kind < 0.4:
        return near(rng, (rng.uniform(215, 250) if kind < 0.2 else rng.uniform(10, 50),) * 3, 4)
    return vivid_colour(rng) if kind < 0.75 else any_colour(rng)
