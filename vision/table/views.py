"""Piles and hands as the application is told of them: in the frame's own pixels."""

from functools import lru_cache

import numpy as np

from referee.cards import Player
from vision.arrays import Points
from vision.detection.survey import Hand, Outline
from vision.table.homography import carried
from vision.table.lens import Shot
from vision.table.piles import Pile
from vision.table.sighting import Sighting
from vision.view import HandView, PileState, PileView, Point

# From fingertips to wrist, in card lengths.
HAND_LENGTH = 1.7


def pile_view(pile: Pile, shot: Shot, name: str | None = None) -> PileView:
    """With no game to name it, a pile goes by its number."""
    top = pile.top
    state = PileState.FACE_UP if top.face_up else PileState.FACE_DOWN
    confidence = top.chance if top.face_up else 1.0
    outline = outline_view(top.outline, shot)
    return PileView(name or str(pile.id), outline, state, top.card, pile.covered, confidence)


def hand_view(hand: Hand, player: Player | None, shot: Shot, sighting: Sighting) -> HandView:
    wrist = hand.fingertips - hand.heading * HAND_LENGTH * sighting.card_length
    return HandView(player, *_rounded(shot.in_frame(np.array([hand.fingertips, wrist]))))


def outline_view(outline: Outline, shot: Shot) -> tuple[Point, ...]:
    return _corners(outline, shot.to_frame.tobytes())


@lru_cache(maxsize=128)
def _corners(outline: Outline, to_frame: bytes) -> tuple[Point, ...]:
    """From one look to the next, most cards and the camera have not moved."""
    return _rounded(carried(outline.corners(), np.frombuffer(to_frame).reshape(3, 3)))


def _rounded(points: Points) -> tuple[Point, ...]:
    return tuple((x, y) for x, y in points.round(1).tolist())
