"""What one frame shows. Points are table coordinates: pixels of the small, steadied picture."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from referee.cards import DECK, JOKER, Player
from vision.arrays import Grid, Odds, Points
from vision.detection.marks import Mark
from vision.detection.survey import CELL, Hand, Outline
from vision.detection.whole_cards import diagonal
from vision.table.homography import carried
from vision.table.plane import CARD_LENGTH

#: What odds are given for, from here on.
NAMES = (*DECK, JOKER)
UNREAD: Odds = np.zeros(len(NAMES))
# A hand touches a card if this share of the card, with a little margin, is under it.
TOUCHED_SHARE, TOUCH_MARGIN = 0.03, 1.15

#: A point on the table, in card lengths.
Place = complex


@dataclass(frozen=True, eq=False)
class Detection:
    """A card that the surveyor has outlined, with no other card on it."""

    outline: Outline
    face_up: bool
    odds: Odds  # from its whole face. What is left of 1 is the chance that it cannot be told.
    marks: tuple[Mark, ...] = ()  # the indices that lie in its corners and agree


@dataclass(frozen=True, eq=False)
class Observation:
    """A mark or a detection whose pixels have not changed is the same object as in the last observation."""

    t: float
    marks: tuple[Mark, ...]  # every index in view: on a pile, in the air or in a fan
    cards: tuple[Detection, ...]
    hands: tuple[Hand, ...]
    arm_map: Grid  # for each cell, the share under an arm, or a head
    card_map: Grid  # the share that shows any card
    moving: Grid  # and whether it has changed since the last frame
    mirrored: bool = False
    # Points can be compared only between observations of one plane. It changes when the camera is swung.
    plane: int = 0
    # Nothing could be seen from then until now. A short freeze is known only once it ends, so the
    # observations given since that time may have been of a frozen picture.
    blind_since: float | None = None
    # If only the plane has just changed, and not the view: the homography from the last one, row by row.
    from_last_plane: Sequence[float] | None = None
    blind_cause: str = ""

    @property
    def corner(self) -> Place:
        """The far corner of the picture."""
        return complex(*self.arm_map.shape[::-1]) * CELL / CARD_LENGTH

    @cached_property
    def hidden(self) -> Grid:
        """Where a card may lie and not show."""
        return np.asarray((self.arm_map > 0.25) | self.moving)

    def from_before(self, place: Place) -> Place:
        """Where a place of the last observation is in this one, if the view is the same."""
        return place_of(carried(point_of(place), np.reshape(self.from_last_plane or np.eye(3), (3, 3))))

    def hides(self, place: Place) -> bool:
        """Whether an index here might not show."""
        x, y = round(place.real * CARD_LENGTH / CELL), round(place.imag * CARD_LENGTH / CELL)
        cells = self.hidden[max(y - 1, 0) : max(y + 2, 0), max(x - 1, 0) : max(x + 2, 0)]
        return cells.size < 9 or bool(cells.any())

    def touches(self, outline: Outline) -> bool:
        return outline.share(self.arm_map, TOUCH_MARGIN) > TOUCHED_SHARE

    def whole_cards(self) -> list[Detection]:
        """Those that lie in the open, and show two opposite corners."""
        return [card for card in self.cards if diagonal(card.marks) and not self.touches(card.outline)]


@dataclass(frozen=True)
class Touchdown:
    """When a hand came down on a pile, give or take `error`. Timing it takes a while, so it comes late."""

    t: float
    error: float
    tips: Place  # 0 if it is not known
    heading: complex  # a unit vector, from wrist to fingers
    entry: Place = 0j  # where its arm enters the picture


@dataclass(frozen=True)
class SeatPlaces:
    """Where the players have said that they sit."""

    places: Mapping[Player, Place]


def place_of(point: Points) -> Place:
    return complex(*point.tolist()) / CARD_LENGTH


def point_of(place: Place) -> Points:
    return np.array([place.real * CARD_LENGTH, place.imag * CARD_LENGTH])
