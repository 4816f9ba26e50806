"""Spoils observations at random, so that nothing is thought as tidy as a renderer makes it."""

import cmath
from collections.abc import Iterable, Iterator
from dataclasses import replace

import cv2
import numpy as np

from referee.cards import DECK
from vision.detection.marks import Mark
from vision.detection.survey import Hand
from vision.table.observation import UNREAD, Detection, Observation
from vision.table.plane import CARD_LENGTH
from vision.table.recording import Entry

# How often each fault begins, in a second, on the worst of tables; and the least and most that it lasts.
RATES = {
    "unread": 0.3,
    "faint": 0.2,
    "misread": 0.12,
    "no hands": 0.25,
    "broad arms": 0.2,
    "gap": 0.012,
    "faceless": 1.2,
    "nudged": 0.6,
}
SECONDS = 0.1, 1.0
# In pixels and in radians, at worst.
TIP_JITTER, HEADING_JITTER = 5.0, 0.3
# Fingers that rest on a card may move it by the first, in pixels, in this share of the frames.
NUDGE, NUDGE_SHARE = 1.5, 0.2


class _Spoiler:
    def __init__(self, rng: np.random.Generator) -> None:
        self._rng, self._level = rng, rng.choice([0.15, 0.5, 1.0])
        self._until = dict.fromkeys(RATES, -1.0)
        self._victims: dict[
            str, tuple[int, int, bool]
        ] = {}  # a card, the one that it is taken for, and one end?
        self._marks: dict[Mark, Mark] = {}  # a reading stays until its pixels change
        self._cards: dict[Detection, Detection] = {}
        self._lately: list[int] = []
        self._turn, self._planes = 0.0, 0
        self._last: Observation | None = None
        self._blind_since: float | None = None

    def spoiled(self, seen: Observation) -> Observation | None:
        rng, last, self._last = self._rng, self._last, seen
        self._lately = [
            *self._lately,
            *(int(m.odds.argmax()) for m in seen.marks if last and m not in last.marks),
        ][-6:]
        for fault, rate in RATES.items():
            if last and self._lately and rng.random() < rate * self._level * (seen.t - last.t):
                self._until[fault] = seen.t + np.exp(rng.uniform(*np.log(SECONDS)))
                victim, taken_for = int(rng.choice(self._lately)), int(rng.integers(len(DECK)))
                self._victims[fault] = victim, taken_for, rng.random() < 0.6
        now = {fault for fault, until in self._until.items() if seen.t < until}
        if "gap" in now:
            self._blind_since = self._blind_since or seen.t
            return None
        since, self._blind_since = self._blind_since or seen.blind_since, None
        # Half of the gaps end with the camera somewhere else, for all that the tracker knows.
        self._planes += 1000 * (since is not None and rng.random() < 0.5)
        self._turn += rng.normal(0, 0.2) - 0.02 * self._turn
        self._marks = {mark: self._marks.get(mark) or self._mark(mark, now) for mark in seen.marks}
        if "nudged" in now and rng.random() < NUDGE_SHARE:
            self._nudge(self._lately[-1], seen)
        self._cards = {
            card: self._cards.get(card) or (replace(card, odds=UNREAD) if "faceless" in now else card)
            for card in seen.cards
        }
        return replace(
            seen,
            marks=tuple(self._marks.values()),
            cards=tuple(self._cards.values()),
            hands=() if "no hands" in now else tuple(map(self._hand, seen.hands)),
            arm_map=cv2.dilate(seen.arm_map, np.ones((5, 5))) if "broad arms" in now else seen.arm_map,
            blind_since=since,
            plane=seen.plane + self._planes,
        )

    def _mark(self, mark: Mark, faults: set[str]) -> Mark:
        for fault in sorted(faults & {"unread", "faint", "misread"}):
            victim, other, one_end = self._victims[fault]
            if mark.odds.argmax() == victim and not (one_end and fault == "misread" and mark.down.sum() > 0):
                odds = (
                    np.roll(mark.odds, other) if fault == "misread" else mark.odds * 0.25 * (fault == "faint")
                )
                return Mark(mark.keypoints, odds, mark.score)
        return mark

    def _nudge(self, name: int, seen: Observation) -> None:
        marks = [mark for mark in self._marks if mark.odds.argmax() == name]
        step = self._rng.normal(0, NUDGE, 2)
        if marks and any(np.hypot(*(hand.fingertips - marks[0].centre)) < CARD_LENGTH for hand in seen.hands):
            self._marks |= {mark: self._marks[mark].moved(mark.keypoints + step) for mark in marks}

    def _hand(self, hand: Hand) -> Hand:
        heading = complex(*hand.heading) * cmath.rect(1, self._turn * self._level * HEADING_JITTER)
        tips = hand.fingertips + self._rng.normal(0, TIP_JITTER * self._level / 2, 2)
        return replace(hand, fingertips=tips, heading=np.array([heading.real, heading.imag]))


def with_faults(entries: Iterable[Entry], seed: int) -> Iterator[Entry]:
    spoiler = _Spoiler(np.random.default_rng(seed))
    for entry in entries:
        if spoiled := spoiler.spoiled(entry) if isinstance(entry, Observation) else entry:
            yield spoiled
