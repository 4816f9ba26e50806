"""Names the card in each upright index crop."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from referee.cards import DECK
from vision.arrays import Numbers, Odds, Picture
from vision.detection.lettering import RANKS, Lettering
from vision.detection.networks import Network

# The network's two heads have a class for each of LETTERS and of SUITS, and then one for "unreadable".
SUITS = "SHDC"
_RANK_OF = [RANKS.index(card.rank.letter) for card in DECK]
_SUIT_OF = [SUITS.index(card.suit.value) for card in DECK]


# From features to rank and suit logits.
Heads = Callable[[Numbers], tuple[Numbers, Numbers]]


@dataclass(frozen=True)
class Reader:
    network: Network
    heads: Heads | None = None  # they stand in for the network's own, to read a learned deck
    lettering: Lettering | None = None  # without it, each call knows only the letters that it is shown

    def odds(self, crops: Picture) -> Odds:
        """For each crop, the chance of each card in DECK. What is left of 1 is the chance of none."""
        if not len(crops):
            return np.zeros((0, len(DECK)), np.float32)
        ranks, suits = self.ranks_and_suits(crops)
        return np.asarray(ranks[:, _RANK_OF] * suits[:, _SUIT_OF])

    def ranks_and_suits(self, crops: Picture) -> tuple[Numbers, Numbers]:
        """For each crop, the chance of each of RANKS and of each of SUITS."""
        letters, suits, features = self._run(crops)
        if self.heads:
            ranks, suits = self.heads(features)
            return softmax(ranks)[:, :-1], softmax(suits)[:, :-1]
        letters, suits, lettering = softmax(letters), softmax(suits), self.lettering or Lettering()
        lettering.note(letters, suits)
        return lettering.ranks(letters), suits[:, :-1]

    def features(self, crops: Picture) -> Numbers:
        return np.concatenate(
            [self._run(crops[start : start + 128])[2] for start in range(0, len(crops), 128)]
        )

    def _run(self, crops: Picture) -> list[Numbers]:
        return self.network(crops.transpose(0, 3, 1, 2) / np.float32(255))


def softmax(logits: Numbers) -> Numbers:
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=1, keepdims=True))
