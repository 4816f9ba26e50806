"""Frames to sightings. The networks run only where the picture has changed."""

from dataclasses import dataclass, field, replace
from itertools import count

import cv2
import numpy as np

from referee.cards import DECK
from vision.detector import Detector
from vision.faces import FaceReader, trued
from vision.frames import Image
from vision.landing import landing_time
from vision.lens import Lens, Shot
from vision.marks import Mark, pooled_odds
from vision.sighting import SPREAD, SeenCard, Sighting
from vision.survey import ARM, BACK, CELL, FACE, Box, Outline, Survey, TopCard, sample

# A cell has changed when its pixels differ by this many grey levels on average, for paper as bright as 200.
CHANGE_LEVELS = 9
# A card is at rest when no more than this share of what shows of it is moving.
MOVING_SHARE = 0.22
# A card that reads badly is tried again this often, this many times, since noise and focus change.
RETRY_SECONDS, RETRIES = 0.2, 3
FORGET_SECONDS = 8.0
NO_READING = np.zeros(len(DECK))
_RIM = SPREAD[(np.abs(SPREAD) > 0.8).any(axis=1)]


@dataclass(eq=False)
class _Known:
    """A top card that has been seen before."""

    seen: SeenCard
    marks: list[Mark]
    last_seen: float
    last_clear: float = -np.inf  # when it was last seen with no hand on it
    on_show: bool = True
    disturbed: bool = False  # something has moved over it since it was last read
    read_at: float = 0.0
    read_showing: float = 0.0
    retries: int = 0
    points: Image = field(init=False)

    def __post_init__(self) -> None:
        self.points = self.seen.outline.grid(SPREAD * 1.15)

    @property
    def is_weak(self) -> bool:
        return self.seen.face_up and (self.seen.corners < 2 or self.seen.odds.max() < 0.95)


class Scanner:
    def __init__(self, detector: Detector, lens: Lens) -> None:
        self._lens = lens
        self.survey = Survey(detector.surveyor, *lens.size)
        self._faces = FaceReader(detector.indices)
        self._surveyed: Image | None = None  # the grey picture that the map describes
        self._known: list[_Known] = []
        self._keys = count()
        self._last: Sighting | None = None
        self._unsettled: Image = np.zeros(self.survey.map.shape[1:], bool)
        self._buried: list[Mark] = []
        self.card_length = 48.0
        self.paper_level = 200.0

    @property
    def mirrored(self) -> bool:
        return self._faces.mirrored

    def look(self, shot: Shot) -> Sighting:
        changed = self._refresh_map(shot)
        retry = [k for k in self._known if k.on_show and self._is_due_a_retry(k, shot.t)]
        active = changed | self._unsettled
        if self._last and not active.any() and not retry:
            for known in self._known:
                self._note_seen(known, shot.t)
            self._last = replace(self._last, t=shot.t, buried=())
            return self._last
        was_mirrored, self._buried = self.mirrored, []
        self._follow_cards(shot, changed, active, retry)
        if self.mirrored != was_mirrored:
            self._known, self._unsettled = [], np.ones_like(self._unsettled)
            return self.look(shot)
        self._known = [known for known in self._known if known.last_seen > shot.t - FORGET_SECONDS]
        cards = tuple(known.seen for known in self._known if known.on_show)
        if clear := [card.outline for card in cards if not card.held]:
            self.card_length = float(np.median([np.sqrt(o.length * o.width / 0.69) for o in clear]))
        plane = self.survey.map
        hands = tuple(self.survey.hands(self.card_length))
        self._last = Sighting(
            shot.t,
            self.card_length,
            cards,
            tuple(self._buried),
            hands,
            plane[ARM].copy(),
            plane[FACE] + plane[BACK],
        )
        return self._last

    def _refresh_map(self, shot: Shot) -> Image:
        """Surveys what has changed, and returns those cells."""
        if self._surveyed is None:
            self._surveyed = shot.grey.copy()
            self.survey.refresh(shot.image, (0, 0, *self._lens.size), 0)
            return np.ones_like(self._unsettled)
        changed = self._changed_cells(shot.grey, self._surveyed)
        for x0, y0, x1, y1 in _boxes(changed, reach=round(0.3 * self.card_length / CELL)):
            self.survey.refresh(shot.image, (x0, y0, x1, y1), margin=round(0.35 * self.card_length))
            self._surveyed[y0:y1, x0:x1] = shot.grey[y0:y1, x0:x1]
        return changed

    def _changed_cells(self, grey: Image, before: Image) -> Image:
        difference = cv2.absdiff(grey, before)
        for _ in range(2):
            difference = cv2.resize(difference, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        changed = np.zeros_like(self._unsettled)
        changed[: difference.shape[0], : difference.shape[1]] = (
            difference > CHANGE_LEVELS * self.paper_level / 200
        )
        return changed

    def _follow_cards(self, shot: Shot, changed: Image, active: Image, retry: list[_Known]) -> None:
        recent = self._lens.recent
        previous = next((s for s in reversed(recent) if s.t < shot.t - 0.025), recent[0])
        moving = self._changed_cells(shot.grey, previous.grey)
        arms = cv2.dilate((self.survey.map[ARM] > 0.4).astype(np.uint8), np.ones((3, 3), np.uint8)) > 0
        self._unsettled = moving
        for known in self._known:
            if sample(active, known.points).any() or known in retry:
                known.on_show = False
                known.disturbed |= bool(sample(changed, known.points).mean() > 0.1)
        quiet = [known.seen.outline for known in self._known if known.on_show]
        for top in self.survey.top_cards(ignoring=quiet):
            points = top.outline.grid(SPREAD)
            free = ~sample(arms, points)
            if free.mean() > 0.15 and sample(moving, points)[free].mean() <= MOVING_SHARE:
                self._take(shot, top, arms, float(free.mean()))
        for known in self._known:
            self._note_seen(known, shot.t)
        for known in retry:
            known.retries += 1

    def _take(self, shot: Shot, top: TopCard, arms: Image, showing: float) -> None:
        """Matches a card at rest with one seen before, reading it if it may be another."""
        outline, plane = top.outline, self.survey.map
        held = bool(sample(plane[ARM], outline.grid(SPREAD * 1.12)).mean() > 0.03)
        known = next(
            (
                k
                for k in reversed(self._known)
                if k.seen.face_up == top.face_up and _same_place(k.seen, outline, held)
            ),
            None,
        )
        if known and known.on_show:
            return
        if top.face_up and (known is None or self._needs_reading(known, shot.t, showing, held)):
            known = self._read(shot, outline, known, arms)
            known.read_at, known.read_showing, known.disturbed = shot.t, showing, held
        elif known is None:
            known = self._new(SeenCard(next(self._keys), outline, False, NO_READING, 0, shot.t), [], shot.t)
        if not held:
            heaped = bool(sample(plane[FACE], outline.grid(_RIM * 1.45)).mean() > 0.2)
            outline = trued(outline, known.marks)
            known.seen = replace(known.seen, outline=outline, heaped=heaped)
            known.points = outline.grid(SPREAD * 1.15)
            # Whatever lay here before is now covered or gone.
            self._known = [
                k
                for k in self._known
                if k is known or k.on_show or np.abs(outline.local(k.seen.outline.centre)).max() > 0.9
            ]
            if top.face_up:
                paper = np.sort(sample(shot.grey, outline.grid(SPREAD), cell=1))[-len(SPREAD) // 5]
                self.paper_level += 0.2 * (max(float(paper), 70) - self.paper_level)
        known.seen, known.on_show = replace(known.seen, held=held), True

    def _needs_reading(self, known: _Known, t: float, showing: float, held: bool) -> bool:
        if not held:
            return known.disturbed or self._is_due_a_retry(known, t)
        # Under a hand it is read again when more of it shows, or when it has been out of sight.
        return (showing > known.read_showing + 0.15 and known.is_weak) or known.last_seen < t - 0.12

    @staticmethod
    def _is_due_a_retry(known: _Known, t: float) -> bool:
        return (
            known.is_weak
            and known.retries < RETRIES
            and not known.seen.held
            and t > known.read_at + RETRY_SECONDS
        )

    def _read(self, shot: Shot, outline: Outline, known: _Known | None, arms: Image) -> _Known:
        if known and not known.is_weak:
            in_view = [mark for mark in known.marks if not sample(arms, mark.keypoints).any()]
            again = self._faces.reread(shot, outline, in_view) if in_view else []
            if again and min(float(mark.odds @ known.seen.odds) for mark in again) > 0.7:
                return known
        reading = self._faces.read(shot, outline)
        self._buried += reading.buried
        odds = pooled_odds(reading.own) if reading.own else NO_READING
        corners = sum(mark.odds[odds.argmax()] > 0.5 for mark in reading.own)
        if known and known.marks and reading.own and _same_marks(known.marks, reading.own):
            if float(odds @ known.seen.odds) > 0.1 or not known.disturbed:
                if corners >= known.seen.corners:
                    blend = (odds + known.seen.odds) / 2 if corners == known.seen.corners else odds
                    known.seen, known.marks = replace(known.seen, odds=blend, corners=corners), reading.own
                return known
        elif known and not reading.own and not (known.disturbed and known.marks):
            return known
        seen = SeenCard(
            next(self._keys),
            trued(outline, reading.own),
            True,
            odds,
            corners,
            self._landed(shot, outline, arms),
        )
        fresh = self._new(seen, reading.own, shot.t)
        fresh.retries = known.retries if known and not known.disturbed else 0
        return fresh

    def _landed(self, shot: Shot, outline: Outline, arms: Image) -> float:
        under = [
            k.last_clear
            for k in self._known
            if k.marks or not k.seen.face_up
            if np.abs(outline.local(k.seen.outline.centre)).max() < 1.1
        ]
        start = min(max(under, default=-np.inf), shot.t)
        height, width = shot.grey.shape
        visible = np.repeat(np.repeat(~arms, CELL, axis=0), CELL, axis=1)[:height, :width]
        return landing_time([each for each in self._lens.recent if each.t >= start], outline, visible)

    def _new(self, seen: SeenCard, marks: list[Mark], t: float) -> _Known:
        self._known.append(_Known(seen, marks, t))
        return self._known[-1]

    @staticmethod
    def _note_seen(known: _Known, t: float) -> None:
        if known.on_show:
            known.last_seen = t
            if not known.seen.held:
                known.last_clear = t


def _same_place(seen: SeenCard, outline: Outline, held: bool) -> bool:
    # The outline of a half-hidden card is rough.
    slack = 2 if held or seen.held else 1
    near = np.hypot(*(seen.outline.centre - outline.centre)) < 0.13 * slack * outline.length
    return bool(near and abs(np.sin(seen.outline.angle - outline.angle)) < 0.3 * slack)


def _same_marks(before: list[Mark], now: list[Mark]) -> bool:
    return any(np.hypot(*(old.centre - new.centre)) < 0.45 * new.span for old in before for new in now)


def _boxes(cells: Image, reach: int) -> list[Box]:
    """Pixel boxes round the clumps of these cells, grown by `reach` cells."""
    if not cells.any():
        return []
    grown = cv2.dilate(cells.astype(np.uint8), np.ones((2 * reach + 1,) * 2, np.uint8))
    boxes: list[Image] = []
    for contour in cv2.findContours(grown, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(contour)
        box = np.array([x, y, x + width, y + height])
        for other in [
            other for other in boxes if (box[:2] < other[2:]).all() and (other[:2] < box[2:]).all()
        ]:
            boxes = [each for each in boxes if each is not other]
            box = np.concatenate([np.minimum(box, other)[:2], np.maximum(box, other)[2:]])
        boxes.append(box)
    return [(x0, y0, x1, y1) for x0, y0, x1, y1 in (np.reshape(boxes, (-1, 4)) * CELL).tolist()]
