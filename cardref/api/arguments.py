"""Checks what callers give."""

import math
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from referee.errors import BadInput, expect

if TYPE_CHECKING:
    from vision.arrays import Picture

COLOURS = 3


def checked_path(what: str, path: object) -> Path:
    if not isinstance(path, str | PathLike):
        raise BadInput(f"{what} must be a string or a Path, not {type(path).__name__}")
    return Path(path)


def checked_number(what: str, number: float) -> float:
    expect(what, number, Real, "a number")
    if not 0 <= number < math.inf:
        raise BadInput(f"{what} must be 0 or more, not {number}")
    return float(number)


def checked_weights(deck: str | None, weights: "str | PathLike[str] | None") -> Path | None:
    """These two choose how cards are read."""
    expect("deck", deck, str | None, "a deck's name")
    return checked_path("weights", weights) if weights else None


def checked_picture(image: object) -> "Picture":
    """A copy, since the caller may draw on theirs or read the next frame into it."""
    import numpy as np

    if not isinstance(image, np.ndarray):
        raise BadInput(f"a picture must be a NumPy array, as cv2.imread gives, not {type(image).__name__}")
    if image.dtype != np.uint8 or image.shape[2:] != (COLOURS,) or not image.size:
        raise BadInput(
            f"a picture must be height × width × 3 of uint8 in BGR, not {image.shape} of {image.dtype}"
        )
    return image.copy()
