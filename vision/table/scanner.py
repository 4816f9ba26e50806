"""Frames to sightings. The networks run only where the picture has changed."""

from dataclasses import replace

import cv2
import numpy as np

from vision.detection.detector import Detector
from vision.detection.survey import ARM, BACK, CELL, FACE, Box, Survey
from vision.media.frames import Image
from vision.table.faces import FaceReader
from vision.table.lens import Lens, Shot
from vision.table.sighting import Sighting
from vision.table.top_cards import Maps, Tops

# A cell has changed when its pixels differ by this many grey levels on average, for paper as bright as 200.
CHANGE_LEVELS = 9
# In card lengths: how far round a change the map is redrawn, and how much further the network looks.
REDRAWN, CONTEXT = 0.25, 0.3
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


class Scanner:
    def __init__(self, detector: Detector, lens: Lens) -> None:
        self.lens = lens
        self.survey = Survey(detector.surveyor, *lens.size)
        self._faces = FaceReader(detector.indices)
        self._tops = Tops(self._faces, lens)
        self._surveyed: Image | None = None  # the grey picture that the map describes
        self._last: tuple[Shot, Sighting] | None = None
        self._moving: Image = np.zeros(self.survey.map.shape[1:], bool)
        self._card_length = 48.0

    @property
    def mirrored(self) -> bool:
        return self._faces.mirrored

    def look(self, shot: Shot) -> Sighting:
        changed = self._refresh_map(shot)
        # What moved last time may have come to rest since, with no further change to show for it.
        active = changed | self._moving
        if self._last and not active.any() and not self._tops.wants_another_look(shot.t):
            self._tops.note_unchanged(shot.t)
            self._last = shot, replace(self._last[1], t=shot.t, buried=())
            return self._last[1]
        self._moving = self._changed_cells(shot.grey, (self._last[0] if self._last else shot).grey)
        self.survey.drop_scraps_of_arm(self._card_length)
        plane = self.survey.map
        arms = cv2.dilate((plane[ARM] > 0.4).astype(np.uint8), np.ones((3, 3), np.uint8)) > 0
        was_mirrored = self.mirrored
        self._tops.follow(shot, self.survey, Maps(changed, active, self._moving, arms))
        if self.mirrored != was_mirrored:
            self._tops, self._moving = Tops(self._faces, self.lens), np.ones_like(self._moving)
            return self.look(shot)
        cards = self._tops.on_show()
        if sizes := sorted(card.outline.size for card in cards if card.corners and not card.held):
            self._card_length = sizes[len(sizes) // 2]
        hands = tuple(self.survey.hands(self._card_length))
        arm_map, card_map = plane[ARM].copy(), plane[FACE] + plane[BACK]
        self._last = (
            shot,
            Sighting(
                shot.t, self._card_length, cards, self._tops.buried, hands, arm_map, card_map, self.mirrored
            ),
        )
        return self._last[1]

    def _refresh_map(self, shot: Shot) -> Image:
        """Surveys what has changed, and returns those cells."""
        if self._surveyed is None:
            self._surveyed = shot.grey.copy()
            self.survey.refresh(shot.image, (0, 0, *self.lens.size), 0)
            return np.ones_like(self._moving)
        changed = self._changed_cells(shot.grey, self._surveyed)
        for x0, y0, x1, y1 in _boxes(changed, reach=round(REDRAWN * self._card_length / CELL)):
            self.survey.refresh(shot.image, (x0, y0, x1, y1), margin=round(CONTEXT * self._card_length))
            self._surveyed[y0:y1, x0:x1] = shot.grey[y0:y1, x0:x1]
        return changed

    def _changed_cells(self, grey: Image, before: Image) -> Image:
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


def _boxes(cells: Image, reach: int) -> list[Box]:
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
