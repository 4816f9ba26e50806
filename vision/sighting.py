"""What one look at the table shows. Points are table coordinates: pixels of the steadied, small picture."""

from dataclasses import dataclass

import numpy as np

from referee.cards import DECK, Card
from vision.frames import Image
from vision.marks import Mark
from vision.survey import CELL, Hand, Outline, sample

# Points spread over a card, in its own coordinates.
SPREAD = np.array([(u, v) for u in np.linspace(-0.88, 0.88, 9) for v in np.linspace(-0.84, 0.84, 7)])
# Below this chance a reading names no card.
LEAST_READING = 0.5


@dataclass(frozen=True, eq=False)
class SeenCard:
    """A card at rest with no other card on it."""

    key: int  # stays the same for as long as this card lies undisturbed
    outline: Outline
    face_up: bool
    odds: Image  # the chance of each card in DECK
    corners: int  # how many of its indices have been read
    since: float  # when it came to rest
    held: bool = False  # a hand or an arm touches it
    heaped: bool = False  # other cards stick out from under it

    @property
    def card(self) -> Card | None:
        return likeliest(self.odds)


@dataclass(frozen=True, eq=False)
class Sighting:
    t: float
    card_length: float
    cards: tuple[SeenCard, ...]
    buried: tuple[Mark, ...]  # indices just read on cards that are not on top
    hands: tuple[Hand, ...]
    arm_map: Image  # for each cell, the share under an arm
    card_map: Image  # and the share that shows any card
    cell: int = CELL  # how many pixels a cell is across

    def covered(self, outline: Outline) -> float:
        return float(sample(self.arm_map, outline.grid(SPREAD), self.cell).mean())

    def is_bare(self, outline: Outline) -> bool:
        """Enough of this place shows to be sure that no card lies there."""
        points = outline.grid(SPREAD * 0.8)
        return bool(
            sample(self.arm_map, points, self.cell).mean() < 0.4
            and sample(self.card_map, points, self.cell).mean() < 0.12
        )


def likeliest(odds: Image) -> Card | None:
    return DECK[int(odds.argmax())] if odds.max() >= LEAST_READING else None
