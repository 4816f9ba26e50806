"""Names a card by its whole face: its pips, its picture and the shape of its suit."""

import cv2
import numpy as np

from referee.cards import DECK, JOKER
from vision.arrays import Odds, Picture, Points
from vision.detection.lettering import RANKS
from vision.detection.networks import Network
from vision.detection.reader import SUITS, softmax

FACES = (*DECK, JOKER)
WIDTH, HEIGHT = 48, 72
# Where the corners of `Outline.corners()` land in a crop. The margin holds what a rough outline cuts off.
CORNERS = np.array([[45, 5], [3, 5], [3, 67], [45, 67]], np.float32)
MOST_OVERSAMPLING = 6
# The rank head has two more classes than ranks.
JOKER_CLASS, NO_FACE = len(RANKS), len(RANKS) + 1
_RANK_OF = [RANKS.index(card.rank.letter) for card in DECK]
_SUIT_OF = [SUITS.index(card.suit.value) for card in DECK]


class WholeFaceReader:
    """With no network it can tell nothing, which leaves the naming to a user's own model."""

    def __init__(self, network: Network | None) -> None:
        self._network = network

    def odds(self, image: Picture, corners: Points, mirrored: bool = False) -> Odds:
        """For each card's four corners in a BGR picture, the chance of each of FACES.

        What is left of 1 is the chance that no face shows there.
        """
        if not len(corners) or self._network is None:
            return np.zeros((len(corners), len(FACES)), np.float32)
        crops = np.array([cut_face(image, each) for each in corners])
        crops = crops[:, :, ::-1] if mirrored else crops
        ranks, suits = map(softmax, self._network(crops.transpose(0, 3, 1, 2) / np.float32(255)))
        return np.column_stack([ranks[:, _RANK_OF] * suits[:, _SUIT_OF], ranks[:, JOKER_CLASS]])


def cut_face(image: Picture, corners: Points) -> Picture:
    """The card upright or upside down. A large one is cut large and then shrunk, or its print would alias."""
    length = float(np.hypot(*(corners[3] - corners[0])))
    times = int(np.clip(length / HEIGHT + 0.8, 1, MOST_OVERSAMPLING))
    matrix = cv2.getPerspectiveTransform(CORNERS * times - 0.5, np.asarray(corners, np.float32))
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    size = WIDTH * times, HEIGHT * times
    crop = cv2.warpPerspective(image, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(crop, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)
