"""Keeps track of the cards that lie at rest on top, so that each is read no more often than it must be."""

import math
import statistics
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from referee.cards import DECK
from vision.arrays import Grid
from vision.detection.marks import Mark, pooled_odds
from vision.detection.survey import ARM, BACK, CELL, FACE, SPREAD, Outline, Survey, TopCard, sample
from vision.table.faces import FaceReader, Reading, trued
from vision.table.fans import SURE_INDEX, is_overlaid
from vision.table.landing import landing_time
from vision.table.lens import Lens, Shot
from vision.table.plane import CARD_LENGTH
from vision.table.prints import Print
from vision.table.sighting import SeenCard

# A card is at rest when no more than this share of what shows of it is moving.
MOVING_SHARE = 0.22
# A card that reads badly is tried again this often, this many times, since noise and focus change.
RETRY_SECONDS, RETRIES = 0.15, 4
FORGET_SECONDS = 8.0
# A card whose print is more like itself than the first has not changed. Below the second it is covered.
SAME_PRINT, OTHER_PRINT = 0.9, 0.55
NO_READING = np.zeros(len(DECK))
_KEYS = count()  # shared, so that no key comes back in another plane
_RIM = (np.abs(SPREAD) > 0.8).any(axis=1)


@dataclass(frozen=True)
class Maps:
    """Which cells have changed since they were surveyed, need a look, are moving, and are by an arm."""

    changed: Grid
    active: Grid
    moving: Grid
    arms: Grid


@dataclass(eq=False)
class _Known:
    seen: SeenCard
    last_seen: float
    last_clear: float = -math.inf  # when it was last seen with no hand on it
    on_show: bool = True
    disturbed: bool = False  # something has moved over it since it was last read
    overlaid: bool = False  # another card's index lay on it then
    has_index: bool = False  # the locator found one on it, readable or not
    read_at: float = 0.0
    read_showing: float = 0.0
    retries: int = 0
    look: Print | None = None  # when it was last seen whole; or failing that, when it was first read

    @property
    def marks(self) -> list[Mark]:
        return list(self.seen.marks)

    @property
    def is_weak(self) -> bool:
        return self.seen.face_up and (self.seen.corners < 2 or self.seen.chance < 0.95)

    def looks_as_before(self, shot: Shot, arms: Grid) -> bool:
        return self.look is not None and (self.look.likeness(shot, arms) or 0) > SAME_PRINT

    def is_covered(self, shot: Shot, arms: Grid) -> bool:
        likeness = self.look.likeness(shot, arms) if self.look else None
        return likeness is not None and likeness < OTHER_PRINT

    def is_due_a_retry(self, t: float) -> bool:
        return (
            self.retries < RETRIES
            and self.is_weak
            and not self.seen.held
            and t > self.read_at + RETRY_SECONDS
        )


class Tops:
    def __init__(self, faces: FaceReader, lens: Lens) -> None:
        self._faces, self._lens = faces, lens
        self._known: list[_Known] = []
        self.buried: tuple[Mark, ...] = ()
        self.paper_level = 200.0
        self.card_length = float(CARD_LENGTH)

    def uncovered(self) -> tuple[SeenCard, ...]:
        return tuple(known.seen for known in self._known if known.on_show and not known.overlaid)

    def indexed(self) -> set[int]:
        """The keys of the cards that have something like an index."""
        return {known.seen.key for known in self._known if known.has_index}

    def wants_another_look(self, t: float) -> bool:
        return any(known.on_show and known.is_due_a_retry(t) for known in self._known)

    def note_unchanged(self, t: float) -> None:
        for known in self._known:
            if known.on_show:
                known.last_seen = t
                known.last_clear = known.last_clear if known.seen.held else t

    def follow(self, shot: Shot, survey: Survey, maps: Maps, swept: list[Outline]) -> None:
        """`swept` are the uncovered cards that a sweep for indices has just found."""
        self.buried = ()
        for known in self._known:
            outline = known.seen.outline
            if known.on_show and known.is_due_a_retry(shot.t):
                known.on_show, known.retries, known.read_at = False, known.retries + 1, -math.inf
            if outline.probe(maps.active, 1.25).any():
                known.on_show = False
                known.disturbed |= outline.share(maps.changed) > 0.1
        surveyed = survey.top_cards(ignoring=[k.seen.outline for k in self._known if k.on_show])
        self._take_at_rest(shot, survey, maps, _with_overlooked(surveyed, swept))
        if sizes := [card.outline.size for card in self.uncovered() if card.corners and not card.held]:
            self.card_length = statistics.median_high(sizes)
        self._known = [known for known in self._known if not self._is_gone(known, survey, shot.t)]

    def take_overlooked(self, shot: Shot, survey: Survey, maps: Maps, outlines: list[Outline]) -> None:
        self._take_at_rest(shot, survey, maps, _with_overlooked([], outlines))

    def _take_at_rest(self, shot: Shot, survey: Survey, maps: Maps, tops: list[TopCard]) -> None:
        for top in tops:
            free = ~top.outline.probe(maps.arms)
            showing = float(free.sum()) / len(free)
            if showing > 0.15 and top.outline.probe(maps.moving)[free].sum() <= MOVING_SHARE * free.sum():
                self._take(shot, survey, top, maps.arms, showing)
        self.note_unchanged(shot.t)

    @staticmethod
    def _is_gone(known: _Known, survey: Survey, t: float) -> bool:
        if known.on_show:
            return False
        left = sum(known.seen.outline.share(survey.map[kind]) for kind in (FACE, BACK, ARM))
        return left < 0.3 or known.last_seen < t - FORGET_SECONDS

    def _take(self, shot: Shot, survey: Survey, top: TopCard, arms: Grid, showing: float) -> None:
        """Matches a card at rest with one seen before, reading it if it may be another."""
        outline = top.outline
        held = outline.share(survey.map[ARM], 1.12) > 0.03
        alike = (k for k in reversed(self._known) if k.seen.face_up == top.face_up)
        known = next((k for k in alike if _same_place(k.seen, outline, held)), None)
        if known and known.on_show:
            return
        if known is None and not (top.face_up or held) and self._has_indices(shot, outline):
            self._take(shot, survey, replace(top, face_up=True), arms, showing)
            return
        if top.face_up and (known is None or self._needs_reading(known, shot.t, showing, held)):
            known = self._read(shot, outline, known, arms, held)
            known.read_at, known.read_showing, known.disturbed = shot.t, showing, held
        elif known is None:
            known = self._add(SeenCard(next(_KEYS), outline, False, NO_READING, 0, shot.t), shot.t)
        elif held == known.seen.held and known.last_seen > shot.t - 0.2:
            known.on_show = True
            return
        known.seen, known.on_show = replace(known.seen, held=held), True
        if not held:
            self._settle(known, trued(outline, known.marks), shot, survey)
        if known.marks and not (held and known.look):
            known.look = Print.taken(shot, known.seen.outline, arms)
            if not held:
                self.paper_level += 0.2 * (max(known.look.paper_level, 70) - self.paper_level)

    def _has_indices(self, shot: Shot, outline: Outline) -> bool:
        """A richly printed court card can pass for a back."""
        own = self._faces.read(shot, outline, whole=False).own
        return len(own) > 1 and bool(pooled_odds(own).max() > 0.95)

    def _settle(self, known: _Known, outline: Outline, shot: Shot, survey: Survey) -> None:
        """The whole card shows, so it can be measured, and whatever lay here before is covered or gone."""
        heaped = bool(outline.probe(survey.map[FACE], 1.6)[_RIM].mean() > 0.2)
        known.seen = replace(known.seen, outline=outline, heaped=heaped)
        if known.marks or not known.seen.face_up:
            self._known = [
                k for k in self._known if k.on_show or not outline.holds(k.seen.outline.centre, 0.9)
            ]

    @staticmethod
    def _needs_reading(known: _Known, t: float, showing: float, held: bool) -> bool:
        if not held:
            return known.disturbed or known.overlaid or known.read_at == -math.inf
        # Under a hand it is read again when more of it shows, or when it has been out of sight.
        return (showing > known.read_showing + 0.15 and not known.marks) or known.last_seen < t - 0.12

    def _read(self, shot: Shot, outline: Outline, known: _Known | None, arms: Grid, held: bool) -> _Known:
        if (
            known
            and not (known.is_weak or known.overlaid)
            and known.looks_as_before(shot, arms)
            and self._reads_as_before(shot, known, arms)
        ):
            return known
        near = (k for k in self._known if k.marks and k.seen.outline.holds(outline.centre, 1.5))
        covered = [mark for k in near if k.is_covered(shot, arms) for mark in k.marks]
        reading = self._faces.read(shot, outline, not held, covered)
        self.buried += tuple(reading.buried)
        known = self._identify(reading, shot, outline, known, arms)
        located = [*reading.own, *reading.others]
        known.has_index = any(mark.score > SURE_INDEX and outline.holds(mark.centre) for mark in located)
        known.overlaid = not held and is_overlaid(outline, known.marks, reading.others, self.card_length)
        return known

    def _identify(
        self, reading: Reading, shot: Shot, outline: Outline, known: _Known | None, arms: Grid
    ) -> _Known:
        """The card that this reading is of: the one that lay here, one seen earlier, or a new one."""
        odds = reading.odds
        corners = sum(bool(mark.odds[odds.argmax()] > 0.5) for mark in reading.own)
        if known and not reading.own and not (known.disturbed and known.marks):
            return known
        twin = next(
            (k for k in self._known if _same_marks(k.marks, reading.own) and odds @ k.seen.odds > 0.1), None
        )
        if known and not twin and not known.disturbed and _same_marks(known.marks, reading.own):
            twin = known  # nothing has touched it, so only the reading has changed
        # An old card that is uncovered again counts as new, since that is news.
        if twin and not any(
            k.seen.key > twin.seen.key and k.marks and outline.holds(k.seen.outline.centre, 0.9)
            for k in self._known
        ):
            if corners >= twin.seen.corners:
                blend = (odds + twin.seen.odds) / 2 if corners == twin.seen.corners else odds
                twin.seen = replace(twin.seen, odds=blend, corners=corners, marks=tuple(reading.own))
            return twin
        if known and corners < 2 and not known.is_weak and known.looks_as_before(shot, arms):
            return known  # a passing shadow has spoiled the reading
        outline = trued(outline, reading.own)
        since = self._landed(shot, outline, arms)
        seen = SeenCard(next(_KEYS), outline, True, odds, corners, since, marks=tuple(reading.own))
        fresh = self._add(seen, shot.t)
        fresh.retries = known.retries if known and not known.disturbed else 0
        return fresh

    def _reads_as_before(self, shot: Shot, known: _Known, arms: Grid) -> bool:
        in_view = [mark for mark in known.marks if not sample(arms, mark.keypoints).any()]
        again = self._faces.reread(shot, known.seen.outline, in_view) if in_view else []
        return bool(again) and all(mark.odds @ known.seen.odds > 0.6 for mark in again)

    def _landed(self, shot: Shot, outline: Outline, arms: Grid) -> float:
        under = [
            k
            for k in self._known
            if (k.marks or not k.seen.face_up) and outline.holds(k.seen.outline.centre, 1.1)
        ]
        start = min(max((k.last_clear for k in under), default=-math.inf), shot.t)
        height, width = shot.grey.shape
        visible = np.repeat(np.repeat(~arms, CELL, axis=0), CELL, axis=1)[:height, :width]
        return landing_time([each for each in self._lens.recent if each.t >= start], outline, visible)

    def _add(self, seen: SeenCard, t: float) -> _Known:
        self._known.append(_Known(seen, t))
        return self._known[-1]


def _with_overlooked(surveyed: list[TopCard], swept: list[Outline]) -> list[TopCard]:
    """Indices overrule the surveyor where it sees no card, or a card that lies otherwise."""

    def agree(top: TopCard, outline: Outline) -> bool:
        is_near = math.dist(top.outline.centre, outline.centre) < 0.15 * outline.length
        return is_near and abs(math.sin(top.outline.angle - outline.angle)) < 0.35

    overlooked = [outline for outline in swept if not any(agree(top, outline) for top in surveyed)]
    kept = [
        top
        for top in surveyed
        if any(agree(top, outline) for outline in swept)
        or not any(outline.holds(top.outline.centre) for outline in swept)
    ]
    return kept + [TopCard(outline, True, 1.0) for outline in overlooked]


def _same_place(seen: SeenCard, outline: Outline, held: bool) -> bool:
    # The outline of a half-hidden card is rough.
    slack = 2 if held or seen.held else 1
    near = math.dist(seen.outline.xy, outline.xy) < 0.13 * slack * outline.length
    return near and abs(math.sin(seen.outline.angle - outline.angle)) < 0.3 * slack


def _same_marks(before: list[Mark], now: list[Mark]) -> bool:
    return any(math.dist(old.centre, new.centre) < 0.45 * new.span for old in before for new in now)
