"""Frames to sightings. The networks run only where the picture has changed."""

from dataclasses import replace

import cv2
import numpy as np

from vision.arrays import Grid, Picture
from vision.detection.marks import Mark
from vision.detection.networks import Network
from vision.detection.survey import ARM, BACK, CELL, FACE, Box, Survey
from vision.table.arms import Arms, one_to_an_arm, stirred
from vision.table.bare_table import BareTable
from vision.table.faces import FaceReader
from vision.table.fans import without_buried
from vision.table.lens import Lens, Shot
from vision.table.lookout import Lookout, uncovered_cards
from vision.table.sighting import SeenCard, Sighting
from vision.table.top_cards import Maps, Tops
from vision.table.vetting import Setting, Vetter

# A cell has changed when its pixels differ by this many grey levels on average, for paper as bright as 200.
CHANGE_LEVELS = 9
# In card lengths: how far round a change the map is redrawn, and how much further the network looks.
REDRAWN, CONTEXT = 0.25, 0.3
LEAST_LAID = 8  # cells: the smallest card, on a plane that was guessed for the usual one
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


class Scanner:
    """Follows the table on one plane."""

    def __init__(self, surveyor: Network, faces: FaceReader, lens: Lens, bare: BareTable) -> None:
        self.lens, self.bare = lens, bare
        self.survey = Survey(surveyor, *lens.size)
        self.begun_at = lens.recent[-1].t
        self.laid_at = -np.inf  # when something that is no arm was last seen at rest on the bare table
        self._faces = faces
        faces.forget_places()
        self._tops = Tops(faces, lens)
        self._lookout = Lookout(faces)
        self._vetter = Vetter(self.begun_at)
        self._surveyed: Picture | None = None  # the grey picture that the map describes
        self._last: tuple[Shot, Sighting] | None = None
        self._moving: Grid = np.zeros(self.survey.map.shape[1:], bool)
        self._arms = Arms(self._moving.shape, lens.size)
        self._like_arms: Grid = self.survey.map[ARM].copy()  # as the surveyor gave them

    def look(self, shot: Shot, indices: list[Mark]) -> Sighting:
        """`indices` are those that a sweep of this frame has found, in its own pixels."""
        changed = self._refresh_map(shot)
        # What moved last time may have come to rest since, with no further change to show for it.
        active = changed | self._moving
        if self._last and not (active.any() or indices or self._wants_another_look(shot.t)):
            self._tops.note_unchanged(shot.t)
            self._last = shot, replace(self._last[1], t=shot.t, buried=())
            return self._last[1]
        self._moving = self._changed_cells(shot.grey, (self._last[0] if self._last else shot).grey)
        unlike = self.bare.unlike(shot.image, changed.shape)
        maps = Maps(changed, active, self._moving, self._find_arms(shot.t, unlike))
        if np.count_nonzero(unlike & ~(maps.moving | maps.arms)) > LEAST_LAID:
            self.laid_at = shot.t
        was_mirrored = self._faces.mirrored
        swept = [mark.moved(shot.on_table(mark.keypoints)) for mark in indices]
        self._tops.follow(shot, self.survey, maps, uncovered_cards(swept))
        cards, card_map = self._find_cards(shot, unlike, maps.arms)
        busy = maps.moving | maps.arms
        self._lookout.note_indices(swept)
        self._lookout.note_put(unlike & active & ~busy & (card_map + self._like_arms < 0.5))
        if overlooked := self._lookout.overlooked(shot, cards, busy, self._tops.paper_level):
            self._tops.take_overlooked(shot, self.survey, maps, overlooked)
            cards, card_map = self._find_cards(shot, unlike, maps.arms)
        if self._faces.mirrored != was_mirrored:
            self._tops, self._moving = Tops(self._faces, self.lens), np.ones_like(self._moving)
            return self.look(shot, indices)
        length, (relit, foreign) = self._tops.card_length, self.bare.relit(shot.image, unlike.shape)
        may_be_a_hand = stirred(self.survey.map[ARM], unlike & relit)
        unknown = card_map + self.survey.map[ARM] < 0.5
        bodies = self._arms.bodies(shot.t, foreign & unknown, length) & unknown
        taken = ((card_map > 0.1) | (self._like_arms > 0.1) | self._moving | bodies).astype(np.uint8)
        self.bare.renew(shot.image, cv2.dilate(taken, np.ones((5, 5), np.uint8)) == 0)
        arm_map = np.maximum(self.survey.map[ARM], bodies)
        hands = one_to_an_arm(self.survey.hands(length, may_be_a_hand), length)
        sighting = Sighting(shot.t, length, cards, self._tops.buried, hands, arm_map, card_map)
        self._last = shot, replace(sighting, mirrored=was_mirrored)
        return self._last[1]

    def _wants_another_look(self, t: float) -> bool:
        assert self._last
        # A hand that has not stirred may turn out to be none.
        doubts_a_hand = bool(self._last[1].hands) and self._arms.is_stale(t)
        return doubts_a_hand or self._tops.wants_another_look(t) or self._lookout.has_more_to_search

    def _find_arms(self, t: float, unlike: Grid) -> Grid:
        """Leaves only real arms on the map, and returns the cells that are by one."""
        self.survey.map[ARM] = self._arms.believed(t, self._like_arms, unlike, self._moving)
        self.survey.drop_scraps_of_arm(self._tops.card_length)
        return cv2.dilate((self.survey.map[ARM] > 0.4).astype(np.uint8), np.ones((3, 3), np.uint8)) > 0

    def _find_cards(self, shot: Shot, unlike: Grid, arms: Grid) -> tuple[tuple[SeenCard, ...], Grid]:
        """The real top cards, and the map of all real cards."""
        seeming = self._tops.uncovered()
        card_map = self.survey.map[FACE] + self.survey.map[BACK]
        cards = self._vetter.real(
            seeming,
            Setting(
                shot,
                self.bare,
                unlike,
                arms,
                card_map,
                self._tops.card_length,
                self._tops.paper_level,
                self._tops.indexed(),
            ),
        )
        for outline in (card.outline for card in seeming if card not in cards):
            cv2.fillConvexPoly(card_map, outline.cells, 0.0)
        for card in cards:
            if not card.held and card.outline.share(card_map) < 0.6:
                cv2.fillConvexPoly(card_map, card.outline.cells, 1.0)
        return without_buried(cards, self.survey.map[FACE], unlike), card_map

    def _refresh_map(self, shot: Shot) -> Grid:
        """Surveys what has changed, and returns those cells."""
        if self._surveyed is None:
            self._surveyed = shot.grey.copy()
            self._survey(shot, (0, 0, *self.lens.size), 0)
            return np.ones_like(self._moving)
        changed = self._changed_cells(shot.grey, self._surveyed)
        for x0, y0, x1, y1 in _boxes(changed, reach=round(REDRAWN * self._tops.card_length / CELL)):
            self._survey(shot, (x0, y0, x1, y1), margin=round(CONTEXT * self._tops.card_length))
            self._surveyed[y0:y1, x0:x1] = shot.grey[y0:y1, x0:x1]
        return changed

    def _survey(self, shot: Shot, box: Box, margin: int) -> None:
        self.survey.refresh(shot.image, box, margin)
        cells = slice(box[1] // CELL, -(-box[3] // CELL)), slice(box[0] // CELL, -(-box[2] // CELL))
        self._like_arms[cells] = self.survey.map[ARM][cells]

    def _changed_cells(self, grey: Picture, before: Picture) -> Grid:
        if self.lens.is_shaking:
            # A steadied picture still trembles by a fraction of a pixel.
            brighter, darker = (
                cv2.subtract(grey, cv2.dilate(before, _CROSS)),
                cv2.subtract(cv2.erode(before, _CROSS), grey),
            )
            difference = cv2.convertScaleAbs(cv2.add(brighter, darker), alpha=1.5)
        else:
            difference = cv2.absdiff(grey, before)
        for _ in range(2):
            difference = cv2.resize(difference, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        changed = np.zeros_like(self._moving)
        changed[: difference.shape[0], : difference.shape[1]] = (
            difference > CHANGE_LEVELS * self._tops.paper_level / 200
        )
        return changed


def _boxes(cells: Grid, reach: int) -> list[Box]:
    """Pixel boxes round the clumps of these cells, grown by `reach` cells."""
    if not cells.any():
        return []
    grown = cv2.dilate(cells.astype(np.uint8), np.ones((2 * reach + 1,) * 2, np.uint8))
    boxes: list[Box] = []
    for contour in cv2.findContours(grown, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = (CELL * value for value in cv2.boundingRect(contour))
        box = x, y, x + width, y + height
        for other in [
            b for b in boxes if box[0] < b[2] and b[0] < box[2] and box[1] < b[3] and b[1] < box[3]
        ]:
            boxes.remove(other)
            box = min(box[0], other[0]), min(box[1], other[1]), max(box[2], other[2]), max(box[3], other[3])
        boxes.append(box)
    return boxes
