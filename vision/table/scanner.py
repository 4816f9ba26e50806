"""Frames to observations, on one plane. The networks run only where the picture has changed."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from vision.arrays import Grid, Odds, Picture, Points
from vision.detection.detector import Detector
from vision.detection.marks import Mark
from vision.detection.survey import ARM, BACK, CELL, FACE, SPREAD, Outline, Survey, TopCard
from vision.detection.whole_cards import diagonal
from vision.table.arms import Arms, one_to_an_arm, stirred
from vision.table.bare_table import BareTable
from vision.table.changes import as_map, boxes_round, by_cell, changed_cells, grown
from vision.table.hand_vetting import HandVetter
from vision.table.indices import SURE_READING, IndexScanner
from vision.table.lens import Shot
from vision.table.observation import UNREAD, Detection, Observation
from vision.table.plane import CARD_LENGTH
from vision.table.vetting import Setting, Vetter

# A cell has changed when its pixels differ on average by this share of the paper's brightness.
CHANGE = 0.045
# In cells and in pixels: how far round a change the map is redrawn, and how much further the network looks.
REDRAWN, CONTEXT = 3, 14
# Blur, focus and a codec take about this long to settle, so what has changed is read once more then.
SETTLE_SECONDS = 0.1
LEAST_LAID = 8  # cells: the smallest card, on a plane that was guessed for the usual one
# As shares of the paper's brightness: a face has some paper this bright, and print this much darker.
DULLEST_PAPER, FAINTEST_PRINT = 0.6, 0.2
LIKE_A_FACE, LEGIBLE = 0.2, 0.25
# A whole face is read at this length, if no more than this share of it is moving or by an arm. It repeats
# what the indices say, and errs alike in every frame, so it is trusted only so far.
FACE_PIXELS, MOST_HIDDEN, FACE_TRUST = 100, 0.45, 0.9
SAME_PLACE = 2.0  # pixels
GLANCE_CELLS = round(CARD_LENGTH / CELL)


class Scanner:
    def __init__(self, detector: Detector, indices: IndexScanner, first: Shot, bare: BareTable) -> None:
        self.lens, self.bare = first.lens, bare
        self.survey = Survey(detector.surveyor, *self.lens.size)
        self.laid_at = -np.inf  # when something that is no arm was last seen at rest on the bare table
        self._detector, self._indices = detector, indices
        indices.forget()
        self._shape = self.survey.map.shape[1:]
        self._vetter = Vetter(detector.inspector, first.t)
        self._hand_vetter = HandVetter(detector.inspector)
        self._arms = Arms(self._shape, self.lens.size)
        self._like_arms: Grid = self.survey.map[ARM].copy()  # as the surveyor gave them
        self._surveyed: Picture | None = None  # the grey picture that the map describes
        self._changed_at = np.full(self._shape, np.inf)  # of the cells that are yet to be read at rest
        self._outlined: list[Detection] = []
        self._last: tuple[Shot, Observation] | None = None
        self._paper_level, self._card_length = 200.0, float(CARD_LENGTH)

    def look(self, shot: Shot) -> Observation:
        changed = self._refresh_map(shot)
        settled = (self._changed_at <= shot.t - SETTLE_SECONDS) & ~changed
        self._changed_at[settled], self._changed_at[changed] = np.inf, shot.t
        due = changed | settled
        if self._last and not (due.any() or self._has_news(shot.t)):
            self._last = shot, replace(self._last[1], t=shot.t)
            return self._last[1]
        moving = self._changes(shot.grey, (self._last[0] if self._last else shot).grey)
        unlike = self.bare.unlike(shot.image, self._shape)
        busy = moving | self._find_arms(shot.t, unlike, moving)
        if np.count_nonzero(unlike & ~busy) > LEAST_LAID:
            self.laid_at = shot.t
        self._read_indices(shot, due)
        self._outline_cards(shot, due, busy)
        cards, card_map = self._real_cards(shot, unlike, busy)
        relit, foreign = self.bare.relit(shot.image, self._shape)
        arms = self.survey.map[ARM]
        unknown = card_map + arms < 0.5
        bodies = self._arms.bodies(shot.t, foreign & unknown, self._card_length) & unknown
        self.bare.renew(shot.image, ~grown((card_map > 0.1) | (self._like_arms > 0.1) | moving | bodies, 2))
        hands = one_to_an_arm(
            self.survey.hands(self._card_length, stirred(arms, unlike & relit)), self._card_length
        )
        hands = self._hand_vetter.real(hands, shot, self._card_length)
        marks, mirrored = self._indices.believed(cards), self._indices.mirrored
        self._last = (
            shot,
            Observation(shot.t, marks, cards, hands, np.maximum(arms, bodies), card_map, moving, mirrored),
        )
        return self._last[1]

    def glance(self, shot: Shot, spots: Sequence[Points]) -> Observation:
        """A look with no surveyor. What has changed is unknown, but for the indices round these spots."""
        assert self._last
        before, seen = self._last
        moving, near = self._changes(shot.grey, before.grey), np.zeros(self._shape, np.uint8)
        for spot in spots:
            cv2.circle(near, (spot / CELL).astype(int).tolist(), GLANCE_CELLS, 1, -1)
        self._changed_at[moving] = shot.t
        paper = self._printed(shot) | (self.survey.map[FACE] > LIKE_A_FACE)
        self._indices.scan(shot, moving, paper & near.view(bool))
        cards = tuple(card for card in seen.cards if not card.outline.probe(moving, 1.1).any())
        self._last = (
            shot,
            replace(seen, t=shot.t, marks=self._indices.believed(cards), cards=cards, moving=moving),
        )
        return self._last[1]

    def _has_news(self, t: float) -> bool:
        """With no change in the picture: things have come to rest, or a still hand may be none."""
        assert self._last
        return bool(self._last[1].moving.any() or (self._last[1].hands and self._arms.is_stale(t)))

    def _changes(self, grey: Picture, before: Picture) -> Grid:
        return changed_cells(grey, before, CHANGE * self._paper_level, self._shape, self.lens.is_shaking)

    def _refresh_map(self, shot: Shot) -> Grid:
        """Surveys what has changed, and returns those cells."""
        if self._surveyed is None:
            self._surveyed, changed = shot.grey.copy(), np.ones(self._shape, bool)
        else:
            changed = self._changes(shot.grey, self._surveyed)
        boxes = boxes_round(changed, REDRAWN)
        self.survey.refresh_all(shot.image, boxes, CONTEXT)
        for x0, y0, x1, y1 in boxes:
            cells = np.s_[y0 // CELL : y1 // CELL, x0 // CELL : x1 // CELL]
            self._like_arms[cells] = self.survey.map[ARM][cells]
            self._surveyed[y0:y1, x0:x1] = shot.grey[y0:y1, x0:x1]
        return changed

    def _find_arms(self, t: float, unlike: Grid, moving: Grid) -> Grid:
        """Leaves only real arms on the map, and returns the cells that are by one."""
        self.survey.map[ARM] = self._arms.believed(t, self._like_arms, unlike, moving)
        self.survey.drop_scraps_of_arm(self._card_length)
        return grown(self.survey.map[ARM] > 0.4, 1)

    def _read_indices(self, shot: Shot, due: Grid) -> None:
        was_mirrored, paper = self._indices.mirrored, self._paper(shot)
        self._indices.scan(shot, due, paper)
        if self._indices.mirrored != was_mirrored:
            self._indices.scan(shot, np.ones_like(due), paper)
            self._outlined = []

    def _paper(self, shot: Shot) -> Grid:
        """Where an index may be: on a face, or on anything else that is pale and printed."""
        is_other = grown(self._like_arms + self.survey.map[BACK] > 0.25, 2)
        return np.asarray((self.survey.map[FACE] > LIKE_A_FACE) | (self._printed(shot) & ~is_other))

    def _printed(self, shot: Shot) -> Grid:
        square = np.ones((3, 3), np.uint8)
        light, dark = by_cell(cv2.dilate(shot.grey, square)), by_cell(cv2.erode(shot.grey, square))
        is_pale = light > DULLEST_PAPER * self._paper_level
        return as_map(is_pale & (light - dark > FAINTEST_PRINT * self._paper_level), self._shape)

    def _outline_cards(self, shot: Shot, due: Grid, busy: Grid) -> None:
        kept = [card for card in self._outlined if not card.outline.probe(due, 1.1).any()]
        tops = self.survey.top_cards(ignoring=[card.outline for card in kept])
        self._outlined = kept + [self._detection(shot, top, busy) for top in tops]

    def _detection(self, shot: Shot, top: TopCard, busy: Grid) -> Detection:
        marks = _corner_marks(top.outline, self._indices.near(top.outline.xy, 0.7 * top.outline.length))
        is_whole = bool(diagonal(marks)) and min(mark.confidence for mark in marks) > SURE_READING
        if is_whole:
            paper = np.sort(top.outline.probe(shot.grey, cell=1))[len(SPREAD) * 4 // 5]
            self._paper_level += 0.05 * (max(float(paper), 70) - self._paper_level)
            # A richly printed court card can pass for a back.
            top = replace(top, face_up=True)
        if not top.face_up:
            return Detection(top.outline, False, UNREAD)
        if top.outline.share(busy) >= MOST_HIDDEN:
            return Detection(top.outline, True, UNREAD, marks)
        known = self._odds_as_before(top.outline, marks[0]) if is_whole else None
        return Detection(
            top.outline, True, self._face_odds(shot, top.outline) if known is None else known, marks
        )

    def _odds_as_before(self, outline: Outline, mark: Mark) -> Odds | None:
        """A passing shadow does not change a face that was read surely, while its corners agree."""
        near = (card for card in self._outlined if math.dist(card.outline.xy, outline.xy) < SAME_PLACE)
        return next(
            (card.odds for card in near if card.odds[mark.odds.argmax()] > FACE_TRUST * SURE_READING), None
        )

    def _face_odds(self, shot: Shot, outline: Outline) -> Odds:
        step = outline.length / FACE_PIXELS
        corner = outline.centre - step * FACE_PIXELS * 0.7
        close_up = shot.close_up(np.column_stack([np.eye(2) * step, corner]), (round(FACE_PIXELS * 1.4),) * 2)
        corners = (outline.corners() - corner) / step
        return np.asarray(
            FACE_TRUST * self._detector.faces.odds(close_up, corners[None], self._indices.mirrored)[0]
        )

    def _real_cards(self, shot: Shot, unlike: Grid, busy: Grid) -> tuple[tuple[Detection, ...], Grid]:
        """The outlines that are really cards, and the map of all real cards."""
        card_map = self.survey.map[FACE] + self.survey.map[BACK]
        if sizes := [card.outline.size for card in self._outlined if len(card.marks) > 1]:
            self._card_length += 0.3 * (statistics.median_high(sizes) - self._card_length)
        setting = Setting(shot, self.bare, unlike, busy, self._card_length, self._face_odds)
        cards = self._vetter.real(self._outlined, setting)
        for card in self._outlined:
            if not any(card.outline is real.outline for real in cards):
                cv2.fillConvexPoly(card_map, card.outline.cells, 0.0)
        return cards, card_map


def _corner_marks(outline: Outline, marks: list[Mark]) -> tuple[Mark, ...]:
    """Of the legible indices that point into this outline from its ends, those of the commonest card."""
    near = [
        mark
        for mark in marks
        if mark.confidence > LEGIBLE
        and (outline.centre - mark.centre) @ mark.down > 0.15 * outline.length
        and outline.holds(mark.centre, 1.25)
    ]
    best = int(np.argmax(sum(mark.odds for mark in near)))
    return tuple(mark for mark in near if mark.odds[best] > 0.2)
