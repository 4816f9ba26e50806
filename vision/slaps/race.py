"""What is known of one race: each hand's contact, and the frames that show it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from referee.cards import Player
from vision.arrays import Points
from vision.detection.survey import Outline
from vision.table.lens import Shot
from vision.table.plane import CARD_LENGTH
from vision.view import FinishFrame, HandView, PhotoFinish

# The photo finish runs from this long before the first contact until this long after the last.
LEAD_IN_SECONDS, LEAD_OUT_SECONDS = 0.4, 0.25
PICTURE_SIZE = 640, 480
# In card lengths: how much of the table a picture shows across, and from fingertips to wrist.
PICTURE_SPAN, HAND_SPAN = 4.8, 1.7

#: The cards that were in a hand, by time.
Held = Mapping[float, Sequence[Outline]]


@dataclass(frozen=True, eq=False)
class Contact:
    """One hand coming down. Its points are pixels of the table's plane."""

    t: float
    error: float  # seconds either way
    spot: int
    fingertips: Points
    heading: Points  # a unit vector, from wrist to fingers
    entry: Points  # where the arm enters the picture
    until: float  # when it left, or the shots end
    brings_card: bool  # which a slap does not
    path: dict[float, Points]  # the fingertips on the way, by the shots' times

    def is_before(self, other: "Contact") -> bool:
        """Plainly so: by more than their errors together."""
        return other.t - self.t > self.error + other.error


@dataclass(frozen=True, eq=False)
class Race:
    contacts: tuple[Contact, ...]  # the first comes first
    shots: Sequence[Shot]
    centre: Points

    @property
    def is_clear(self) -> bool:
        """Whether the first hand can be told from all the others."""
        return bool(self.contacts) and all(map(self.contacts[0].is_before, self.contacts[1:]))

    def photo_finish(
        self, event_id: str, players: Sequence[Player | None], held: Held | None = None
    ) -> PhotoFinish:
        """`players` has an entry for each contact. Those that are None are left unmarked."""
        named = [(player, contact) for player, contact in zip(players, self.contacts, strict=True) if player]
        start, end = self.contacts[0].t - LEAD_IN_SECONDS, self.contacts[-1].t + LEAD_OUT_SECONDS
        frames = tuple(self._frame(shot, named, held or {}) for shot in self.shots if start < shot.t < end)
        return PhotoFinish(event_id, frames, {player: contact.t for player, contact in reversed(named)})

    def _frame(self, shot: Shot, named: list[tuple[Player, Contact]], held: Held) -> FinishFrame:
        step = PICTURE_SPAN * CARD_LENGTH / PICTURE_SIZE[0]
        corner = self.centre - np.array(PICTURE_SIZE) / 2 * step
        picture = shot.close_up(np.column_stack([np.eye(2) * step, corner]), PICTURE_SIZE)
        hands = []
        for player, contact in named:
            tips = contact.fingertips if contact.t <= shot.t <= contact.until else contact.path.get(shot.t)
            if tips is not None:
                ends = (np.array([tips, tips - contact.heading * HAND_SPAN * CARD_LENGTH]) - corner) / step
                hands.append(HandView(player, *((x, y) for x, y in ends.round(1).tolist())))
        jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 82])[1].tobytes()
        cards = held[min(held, key=lambda t: abs(t - shot.t))] if held else ()
        outlines = (((card.corners() - corner) / step).round(1).tolist() for card in cards)
        return FinishFrame(
            shot.t, jpeg, tuple(hands), tuple(tuple((x, y) for x, y in each) for each in outlines)
        )
