"""Finds and reads the corner indices wherever the picture has changed, at the frame's full sharpness."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np

from vision.arrays import Grid, Numbers, Picture, Points
from vision.cores import map_on_cores
from vision.detection.detector import IndexModel
from vision.detection.locator import STRIDE
from vision.detection.marks import Mark
from vision.detection.survey import CELL, Box, sample
from vision.table.changes import boxes_round, grown
from vision.table.legibility import Legibility
from vision.table.lens import Shot
from vision.table.observation import Detection
from vision.table.plane import CARD_LENGTH

# Close-ups are scaled so that an index's rank and suit are this many pixels apart.
SPAN = 14.0
# The same distance as a share of a card's length: on most decks, and the least and most that there are.
USUAL_SPAN_SHARE, SPAN_SHARES = 0.115, (0.08, 0.17)
# In cells: an index this near a change may have changed, and the locator needs this much more.
INDEX_REACH, CONTEXT = 1, 2
# Readings are tried both ways round until one way leads by the first of these, in indices.
MIRROR_SETTLED, MIRROR_LEAD = 8.0, 0.8
SURE_READING = 0.9
SAME_INDEX = 0.35  # in spans


class _Patch(NamedTuple):
    """A close-up, where it lies on the table, and the unread indices in it."""

    close_up: Picture
    corner: Points
    step: float
    keypoints: Points
    scores: Numbers


class IndexScanner:
    """Holds every index in view. It outlasts a plane, since it learns the deck and any mirror."""

    def __init__(self, model: IndexModel) -> None:
        self._model = model
        self._span_share = USUAL_SPAN_SHARE
        self._mirror_lead = 0.0
        self.mirrored = False
        self._legibility = Legibility()
        self._places: dict[Mark, tuple[float, float]] = {}

    @property
    def marks(self) -> tuple[Mark, ...]:
        return tuple(self._places)

    def believed(self, cards: Sequence[Detection]) -> tuple[Mark, ...]:
        """The marks; but where the video blurs them, weighed against these cards' whole faces."""
        return self._legibility.weighed(self.marks, cards)

    def near(self, point: Sequence[float], reach: float) -> list[Mark]:
        return [mark for mark, place in self._places.items() if math.dist(place, point) < reach]

    def forget(self) -> None:
        self._places = {}

    def scan(self, shot: Shot, changed: Grid, paper: Grid) -> None:
        """The indices in the `changed` cells are replaced by whatever is now read on `paper` there."""
        stale = grown(changed, INDEX_REACH)
        is_stale = sample(stale, np.reshape(list(self._places.values()), (-1, 2)))
        self._places = dict(compress(self._places.items(), ~is_stale))
        fresh: list[Mark] = []
        boxes = boxes_round(stale & paper, CONTEXT)
        patches = map_on_cores(partial(self._search, shot, self.mirrored), boxes)
        for box, patch in zip(boxes, patches, strict=True):
            fresh += self._read(patch, stale) if len(patch.scores) else []
            x0, y0, x1, y1 = (side // CELL for side in box)
            stale[y0 + CONTEXT : y1 - CONTEXT, x0 + CONTEXT : x1 - CONTEXT] = False
        for mark in sorted(fresh, key=lambda mark: mark.confidence):
            x, y = mark.centre.tolist()
            # An index on the rim of a box may be found twice.
            for twin in self.near((x, y), SAME_INDEX * mark.span):
                del self._places[twin]
            self._places[mark] = x, y
            if mark.confidence > SURE_READING:
                share = min(max(mark.span / CARD_LENGTH, SPAN_SHARES[0]), SPAN_SHARES[1])
                self._span_share += 0.03 * (share - self._span_share)

    def _search(self, shot: Shot, mirrored: bool, box: Box) -> _Patch:
        step = self._span_share * CARD_LENGTH / SPAN
        sides = np.subtract(box[2:], box[:2])
        size = np.maximum((sides / step / STRIDE).round(), 2).astype(int) * STRIDE
        corner = box[:2] + (sides - size * step) / 2
        close_up = shot.close_up(np.column_stack([np.eye(2) * step, corner]), tuple(size.tolist()))
        return _Patch(close_up, corner, step, *self._model.find(close_up, mirrored))

    def _read(self, patch: _Patch, stale: Grid) -> list[Mark]:
        close_up, corner, step, keypoints, scores = patch
        wanted = sample(stale, keypoints.mean(axis=1) * step + corner)
        keypoints, scores = keypoints[wanted], scores[wanted]
        odds = self._model.reread(close_up, keypoints, self.mirrored)
        if len(odds) and abs(self._mirror_lead) < MIRROR_SETTLED:
            other = self._model.reread(close_up, keypoints, not self.mirrored)
            self._weigh_mirror(float((other.max(axis=1) - odds.max(axis=1)) @ scores))
        return [Mark(*each) for each in zip(keypoints * step + corner, odds, scores.tolist(), strict=True)]

    def _weigh_mirror(self, gain: float) -> None:
        """By how much better some indices read the other way round. Most ranks cannot be read backwards."""
        self._mirror_lead += -gain if self.mirrored else gain
        self.mirrored = bool(self._mirror_lead > MIRROR_LEAD)
