"""Finds by their indices the cards that the surveyor overlooks, as it may on a pale or patterned cloth."""

import math
from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from vision.arrays import Grid, Points
from vision.detection.marks import Mark
from vision.detection.survey import CARD_SHAPE, CELL, Outline
from vision.detection.whole_cards import whole_cards
from vision.table.faces import FaceReader
from vision.table.fans import SURE_INDEX
from vision.table.lens import Shot
from vision.table.plane import CARD_LENGTH
from vision.table.sighting import SeenCard

# A plane that rests on a card or two can be this far out elsewhere.
SIZES = 0.5, 2.0
# Of a card's area. On a cloth as pale as the paper, only the print is new.
LEAST_PUT = 0.08
# In card lengths: places this close together are one.
SAME_PLACE = 0.4
# A place is clear when no more than this share of it is moving or by an arm.
BUSY_SHARE = 0.05
SEARCHES_A_LOOK = 2
# As shares of the paper's level: a face has some paper this bright, and some print this much darker.
DULLEST_PAPER, FAINTEST_PRINT = 0.65, 0.25


class Lookout:
    """Keeps the places where a card may lie, and searches each once it is clear and none is listed there."""

    def __init__(self, faces: FaceReader) -> None:
        self._faces = faces
        self._places: list[Outline] = []
        self.has_more_to_search = False

    def note_indices(self, marks: Iterable[Mark]) -> None:
        for mark in (mark for mark in marks if mark.score > SURE_INDEX):
            self._note(mark.centre + mark.down * CARD_LENGTH / 3)

    def note_put(self, cells: Grid) -> None:
        """These cells show something new, which is neither a card nor an arm to the surveyor."""
        least = LEAST_PUT * CARD_SHAPE * (CARD_LENGTH / CELL) ** 2
        if np.count_nonzero(cells) > least:
            joined = cv2.morphologyEx(cells.view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
            _, _, facts, centres = cv2.connectedComponentsWithStats(joined)
            for centre in centres[1:][facts[1:, cv2.CC_STAT_AREA] > least]:
                self._note(centre * CELL)

    def overlooked(self, shot: Shot, listed: Sequence[SeenCard], busy: Grid, paper: float) -> list[Outline]:
        """The uncovered cards that are not listed. The place of one that is will be searched if it goes."""
        vacant = [place for place in self._places if not any(_overlap(place, c.outline) for c in listed)]
        clear = [place for place in vacant if place.share(busy) <= BUSY_SHARE]
        likely = [place for place in clear if _may_be_a_face(place, shot, paper)]
        due, later = likely[:SEARCHES_A_LOOK], likely[SEARCHES_A_LOOK:]
        self.has_more_to_search = bool(later)
        unread = [card.outline for card in listed if card.face_up and not card.corners]
        self._places = [place for place in self._places if any(_overlap(place, each) for each in unread)]
        self._places += [card.outline for card in listed if card.corners]
        self._places += [place for place in vacant if place not in clear] + later
        marks = [mark for place in due for mark in self._faces.search(shot, place.centre)]
        found = [new for new in uncovered_cards(marks) if not any(_overlap(new, c.outline) for c in listed)]
        self._places += found
        return found

    def _note(self, centre: Points) -> None:
        if all(math.dist(centre, place.xy) > SAME_PLACE * CARD_LENGTH for place in self._places):
            self._places.append(Outline(centre, 0.0, CARD_LENGTH, CARD_LENGTH))


def uncovered_cards(marks: Iterable[Mark]) -> list[Outline]:
    """The cards that show opposite corners, and have no other card's index on them."""
    sure = [mark for mark in marks if mark.confidence > 0.5]
    return [
        card.outline
        for card in whole_cards(sure)
        if SIZES[0] < card.outline.length / CARD_LENGTH < SIZES[1]
        and not any(m.card is not card.marks[0].card and card.outline.holds(m.centre, 0.85) for m in sure)
    ]


def _may_be_a_face(place: Outline, shot: Shot, paper: float) -> bool:
    x, y, reach = *map(round, place.xy), CARD_LENGTH // 3
    levels = shot.grey[max(y - reach, 0) : y + reach, max(x - reach, 0) : x + reach]
    dark, light = np.percentile(levels, (1, 80)) if levels.size else (0, 0)
    return bool(light > DULLEST_PAPER * paper and light - dark > FAINTEST_PRINT * paper)


def _overlap(place: Outline, card: Outline) -> bool:
    return card.holds(place.centre, 1.2)
