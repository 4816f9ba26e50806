"""Notices when indices are too blurred to be believed, and lets whole faces speak for them."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vision.arrays import Odds
from vision.detection.marks import Mark
from vision.detection.whole_cards import diagonal
from vision.table.observation import Detection

# The reader is as sure of a smudge as of a letter, but one card's two smudges seldom read alike.
# Indices are doubted when fewer than this share of the latest plain cards have two that do.
LEAST_AGREEMENT, CARDS_KEPT, FEWEST_CARDS = 0.55, 60, 4
READ, PLAIN_FACE, TELLING_FACE = 0.5, 0.8, 0.3
# What a doubted index counts for: beside a whole face, and alone.
BESIDE_A_FACE, ALONE = 0.3, 0.5


class Legibility:
    """It outlasts a plane, since it is the camera that blurs."""

    def __init__(self) -> None:
        self._agreements: deque[bool] = deque(maxlen=CARDS_KEPT)
        self._cards: set[Detection] = set()
        self._counted: set[Mark] = set()
        self._weighed: dict[Mark, Mark] = {}

    @property
    def is_poor(self) -> bool:
        count = len(self._agreements)
        return count >= FEWEST_CARDS and sum(self._agreements) < LEAST_AGREEMENT * count

    def weighed(self, marks: Sequence[Mark], cards: Sequence[Detection]) -> tuple[Mark, ...]:
        """The indices as far as they can be believed. One whose reading stands is the same object again."""
        fresh = [card for card in cards if card not in self._cards and card.odds.max() > TELLING_FACE]
        self._cards = set(cards)
        self._counted.intersection_update(marks)
        for card in fresh:
            self._count(card, marks)
        if not self.is_poor:
            self._weighed = {}
            return tuple(marks)
        before = self._weighed
        self._weighed = {mark: before.get(mark) or replace(mark, odds=mark.odds * ALONE) for mark in marks}
        for card in (card for card in cards if card.odds.max() > TELLING_FACE):
            for mark in _in_corners(card, marks if card in fresh else [m for m in marks if m not in before]):
                is_confirmed = card.odds.max() < PLAIN_FACE and mark in card.marks and _indices_agree(card)
                odds, old = (
                    mark.odds if is_confirmed else _pooled(card.odds[:-1], mark.odds),
                    self._weighed[mark],
                )
                if odds.argmax() != old.odds.argmax() or odds.max() > old.confidence + 0.1:
                    self._weighed[mark] = replace(mark, odds=odds)
        return tuple(self._weighed.values())

    def _count(self, card: Detection, marks: Sequence[Mark]) -> None:
        if card.odds.max() < PLAIN_FACE or (card.marks and self._counted.issuperset(card.marks)):
            return
        corners = _in_corners(card, marks)
        if diagonal(corners) and not self._counted.issuperset(corners):
            self._counted.update(corners)
            self._agreements.append(_indices_agree(card))


def _indices_agree(card: Detection) -> bool:
    return diagonal([each for each in card.marks if each.confidence > READ]) is not None


def _in_corners(card: Detection, marks: Sequence[Mark]) -> list[Mark]:
    outline = card.outline
    return [
        mark
        for mark in marks
        if outline.holds(mark.centre, 1.05)
        and abs(mark.down @ outline.axes[0]) > 0.9
        and (outline.centre - mark.centre) @ mark.down > 0.2 * outline.length
    ]


def _pooled(face: Odds, index: Odds) -> Odds:
    """The index can only choose among the cards that the face allows."""
    odds = face * (BESIDE_A_FACE * index + (1 - BESIDE_A_FACE) / len(index))
    return np.asarray(odds * face.sum() / max(odds.sum(), 1e-9))
