"""Tells hands from the furniture that passes for them once a moving camera has made it seem to stir."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from vision.detection.inspector import HAND_SIZE, Inspector
from vision.detection.survey import CARD_SHAPE, Hand, Outline
from vision.table.lens import Shot
from vision.table.vetting import SURE, inspect

SAME_PLACE = 0.5  # card lengths
# A hand that passes sooner is never doubted: a slap is a blur, and must not be lost.
STAYING_SECONDS = 0.2
# How long a verdict holds: for a hand, and for something else, in whose place a hand may come.
BELIEVED_SECONDS, DOUBTED_SECONDS = 1.0, 0.1
FORGET_SECONDS = 0.5


@dataclass
class _Stay:
    middle: list[float]
    seen_at: float
    due_at: float
    is_hand: bool = True


class HandVetter:
    def __init__(self, inspector: Inspector) -> None:
        self._inspector = inspector
        self._stays: list[_Stay] = []

    def real(self, hands: Sequence[Hand], shot: Shot, card_length: float) -> tuple[Hand, ...]:
        self._stays = [
            each for each in self._stays if shot.t - each.seen_at < FORGET_SECONDS or not each.is_hand
        ]
        return tuple(hand for hand in hands if self._is_real(hand, shot, card_length))

    def _is_real(self, hand: Hand, shot: Shot, card_length: float) -> bool:
        middle, reach = hand.middle.tolist(), SAME_PLACE * card_length
        stay = next((each for each in self._stays if math.dist(each.middle, middle) < reach), None)
        if stay is None:
            self._stays.append(stay := _Stay(middle, shot.t, shot.t + STAYING_SECONDS))
        if shot.t >= stay.due_at:
            (x, y), length = hand.heading, HAND_SIZE * card_length
            outline = Outline(hand.middle, math.atan2(y, x), length, CARD_SHAPE * length)
            stay.is_hand = inspect(self._inspector, shot, outline).other < SURE
            stay.due_at = shot.t + (BELIEVED_SECONDS if stay.is_hand else DOUBTED_SECONDS)
        stay.seen_at = shot.t
        return stay.is_hand
