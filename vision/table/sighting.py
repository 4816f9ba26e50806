"""What one look at the table shows. Points are table coordinates: pixels of the steadied, small picture."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from referee.cards import DECK, Card
from vision.arrays import Grid, Odds, Points
from vision.detection.marks import Mark
from vision.detection.survey import CELL, Hand, Outline
from vision.detection.whole_cards import diagonal

# The table is looked at this often. Frames in between are kept, for timing what is found.
LOOK_SECONDS = 0.06
# Below this chance a reading names no card.
LEAST_READING = 0.5


@dataclass(frozen=True, eq=False)
class SeenCard:
    """A card at rest with no other card on it."""

    key: int  # stays the same for as long as this card lies undisturbed
    outline: Outline
    face_up: bool
    odds: Odds
    corners: int  # how many of its indices have been read
    since: float  # when it came to rest
    held: bool = False  # a hand or an arm touches it
    heaped: bool = False  # other cards stick out from under it
    marks: tuple[Mark, ...] = ()  # its own indices

    @cached_property
    def is_whole(self) -> bool:
        """Two opposite corners show."""
        return diagonal(self.marks) is not None

    @cached_property
    def chance(self) -> float:
        return round(float(self.odds.max()), 3)

    @cached_property
    def card(self) -> Card | None:
        return DECK[int(self.odds.argmax())] if self.chance >= LEAST_READING else None


@dataclass(frozen=True, eq=False)
class Sighting:
    t: float
    card_length: float
    cards: tuple[SeenCard, ...]
    buried: tuple[Mark, ...]  # indices just read on cards that are not on top
    hands: tuple[Hand, ...]
    arm_map: Grid  # for each cell, the share under an arm, or a head
    card_map: Grid  # and the share that shows any card
    mirrored: bool = False
    # Points can be compared only between sightings of one plane. It changes when the camera is swung.
    plane: int = 0
    # Nothing could be seen from then until now. A short freeze is known only once it ends, so the
    # sightings given since that time may have been of a frozen picture.
    blind_since: float | None = None
    # If only the plane has just changed, and not the view: the homography from the last one, row by row.
    from_last_plane: Sequence[float] | None = None

    @property
    def middle(self) -> Points:
        return np.array([side * CELL / 2 for side in self.arm_map.shape[::-1]])

    def covered(self, outline: Outline) -> float:
        return outline.share(self.arm_map)

    def is_near_fingers(self, card: SeenCard, lengths: float) -> bool:
        reach = lengths * self.card_length
        return card.held or any(
            math.dist(hand.fingertips, card.outline.centre) < reach for hand in self.hands
        )

    def is_half_bare(self, outline: Outline) -> bool:
        return outline.share(self.card_map, 0.8) + outline.share(self.arm_map, 0.8) < 0.55

    def is_bare(self, outline: Outline) -> bool:
        """Enough of this place shows to be sure that no card lies there."""
        return outline.share(self.card_map, 0.8) < 0.12 and outline.share(self.arm_map, 0.8) < 0.3
