"""Names the card in each upright index crop."""

from collections.abc import Callable

import numpy as np

from referee.cards import DECK
from vision.arrays import Numbers, Odds, Picture
from vision.detection.networks import Network

# The order of the network's two heads. Each has one more class at the end, for "unreadable".
RANKS, SUITS = "A23456789TJQK", "SHDC"
_RANK_OF = [RANKS.index(card.rank.letter) for card in DECK]
_SUIT_OF = [SUITS.index(card.suit.value) for card in DECK]


# From features to rank and suit logits.
Heads = Callable[[Numbers], tuple[Numbers, Numbers]]


class Reader:
    """`heads` stand in for the network's own, to read a learned deck."""

    def __init__(self, network: Network, heads: Heads | None = None) -> None:
        self._network, self._heads = network, heads

    def odds(self, crops: Picture) -> Odds:
        """For each crop, the chance of each card in DECK. What is left of 1 is the chance of none."""
        if not len(crops):
            return np.zeros((0, len(DECK)), np.float32)
        ranks, suits = self.ranks_and_suits(crops)
        return np.asarray(ranks[:, _RANK_OF] * suits[:, _SUIT_OF])

    def ranks_and_suits(self, crops: Picture) -> tuple[Numbers, Numbers]:
        """For each crop, the chance of each of RANKS and of each of SUITS."""
        ranks, suits, features = self._run(crops)
        if self._heads:
            ranks, suits = self._heads(features)
        return softmax(ranks)[:, :-1], softmax(suits)[:, :-1]

    def with_heads(self, heads: Heads) -> "Reader":
        return Reader(self._network, heads)

    def features(self, crops: Picture) -> Numbers:
        return np.concatenate(
            [self._run(crops[start : start + 128])[2] for start in range(0, len(crops), 128)]
        )

    def _run(self, crops: Picture) -> list[Numbers]:
        return self._network(crops.transpose(0, 3, 1, 2) / np.float32(255))


def softmax(logits: Numbers) -> Numbers:
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=1, keepdims=True))
