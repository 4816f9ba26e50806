"""Checks the arrays that callers give."""

from typing import TYPE_CHECKING

from referee.errors import BadInput

if TYPE_CHECKING:
    from vision.arrays import Picture

COLOURS = 3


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
