"""Takes a close look at what the surveyor has outlined, and says what it really is."""

from dataclasses import dataclass

import numpy as np

from vision.arrays import Matrix, Picture
from vision.detection.networks import Network
from vision.detection.reader import softmax
from vision.detection.survey import Outline

SUSPECT_CLASSES = ["face", "back", "hand", "other"]
# A close-up is this size, with the supposed card lying along it, this long, in its middle.
CLOSE_UP, SUPPOSED_LENGTH = (128, 96), 80
# A hand is looked at as if it were a card this many times the real ones' size.
HAND_SIZE = 1.6


@dataclass(frozen=True)
class Finding:
    """The chance of each of SUSPECT_CLASSES."""

    face: float
    back: float
    hand: float
    other: float
    scale: float  # a card's true size, over its outline's

    @property
    def card(self) -> float:
        return self.face + self.back


class Inspector:
    def __init__(self, network: Network) -> None:
        self._network = network

    def finding(self, close_up: Picture) -> Finding:
        """Of a BGR picture that was cut as `close_up_matrix` says."""
        logits, scales = self._network(close_up.transpose(2, 0, 1)[None] / np.float32(255))
        face, back, hand, other = softmax(logits)[0].tolist()
        return Finding(face, back, hand, other, float(np.exp(scales[0])))


def close_up_matrix(outline: Outline) -> Matrix:
    """Two rows, which take a close-up's pixels to those of the picture that has the outline."""
    turn = outline.axes.T * outline.size / SUPPOSED_LENGTH
    return np.column_stack([turn, outline.centre - turn @ np.divide(CLOSE_UP, 2)])
