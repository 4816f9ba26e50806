"""A corner index that has been found and read."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from referee.cards import DECK, Card
from vision.arrays import Odds, Points
from vision.detection.locator import same_index


@dataclass(frozen=True, eq=False)
class Mark:
    keypoints: Points  # the centres of the rank and of the suit
    odds: Odds
    score: float = 1.0  # the locator's belief that this is an index

    @cached_property
    def card(self) -> Card:
        return DECK[int(self.odds.argmax())]

    @cached_property
    def confidence(self) -> float:
        return float(self.odds.max())

    @cached_property
    def centre(self) -> Points:
        return np.asarray(self.keypoints.mean(axis=0))

    @cached_property
    def span(self) -> float:
        return max(float(np.hypot(*(self.keypoints[1] - self.keypoints[0]))), 1e-6)

    @cached_property
    def down(self) -> Points:
        """The unit vector from rank to suit, which points into the card."""
        return np.asarray((self.keypoints[1] - self.keypoints[0]) / self.span)

    def moved(self, keypoints: Points) -> "Mark":
        return Mark(keypoints, self.odds, self.score)


def pooled_odds(marks: Sequence[Mark]) -> Odds:
    """What several corners of one card say together. A corner that cannot be read does not count against."""
    odds = np.array([mark.odds for mark in marks], np.float64)
    unreadable = np.clip(1 - odds.sum(axis=1, keepdims=True), 0, 1)
    # Any corner may be flatly wrong, however sure it is.
    together = np.prod(odds + unreadable / len(DECK) + 1e-4, axis=0) - np.prod(unreadable / len(DECK))
    return np.asarray(together / together.sum() * (1 - np.prod(unreadable)))


def distinct(marks: list[Mark]) -> list[Mark]:
    """One mark for each index that was found several times.

    A find that was badly placed, and so unreadable, counts for little.
    """
    merged = []
    # Where no find can be read, as of an unknown letter, the locator's favourite is the best placed.
    marks = sorted(marks, key=lambda mark: -mark.score * max(mark.confidence, 0.1))
    while marks:
        same = same_index(np.array([mark.keypoints for mark in marks]), marks[0].keypoints)
        twins = [mark for mark, is_same in zip(marks, same, strict=True) if is_same]
        weights = [mark.score * mark.odds.sum() ** 4 + 1e-9 for mark in twins]
        odds = np.average([mark.odds for mark in twins], axis=0, weights=weights)
        merged.append(Mark(marks[0].keypoints, odds, max(mark.score for mark in twins)))
        marks = [mark for mark, is_same in zip(marks, same, strict=True) if not is_same]
    return merged
