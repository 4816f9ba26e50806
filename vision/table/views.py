"""Piles, held cards and hands as the application is told of them: in the frame's own pixels."""

from functools import lru_cache

import numpy as np

from referee.cards import Player
from vision.arrays import Points
from vision.detection.survey import Hand, Outline
from vision.table.card_tracks import CardTrack
from vision.table.homography import carried
from vision.table.lens import Shot
from vision.table.observation import Observation, Place, point_of
from vision.table.pile_tracks import PileTrack
from vision.table.plane import CARD_LENGTH
from vision.table.showings import Shown
from vision.view import HandView, HeldView, PileState, PileView, Point

# From fingertips to wrist, in card lengths.
HAND_LENGTH = 1.7
# This share of a pile under an arm hides it.
COVERED_SHARE = 0.08


def pile_view(pile: PileTrack, shot: Shot, seen: Observation, name: str | None = None) -> PileView:
    """With no game to name it, a pile goes by its number."""
    showing = pile.showing
    assert showing and pile.outline
    state = PileState.FACE_UP if showing.shown is Shown.FACE else PileState.FACE_DOWN
    confidence = round(showing.chance, 3) if showing.shown is Shown.FACE else 1.0
    corners, covered = outline_view(pile.outline, shot), is_covered(pile.outline, seen)
    return PileView(name or str(pile.id), corners, state, showing.card, covered, confidence)


def held_view(track: CardTrack, player: Player | None, shot: Shot) -> HeldView:
    return HeldView(outline_view(track.outline, shot), track.card, track.face_up, player)


def hand_view(hand: Hand, player: Player | None, shot: Shot) -> HandView:
    wrist = hand.fingertips - hand.heading * HAND_LENGTH * CARD_LENGTH
    return HandView(player, *_rounded(shot.in_frame(np.array([hand.fingertips, wrist]))))


def point_view(place: Place, shot: Shot) -> Point:
    return _rounded(shot.in_frame(point_of(place)[None]))[0]


def outline_view(outline: Outline, shot: Shot) -> tuple[Point, ...]:
    return _corners(outline, shot.to_frame.tobytes())


def is_covered(outline: Outline, seen: Observation) -> bool:
    return outline.share(seen.arm_map) > COVERED_SHARE


@lru_cache(maxsize=128)
def _corners(outline: Outline, to_frame: bytes) -> tuple[Point, ...]:
    """From one frame to the next, most cards and the camera have not moved."""
    return _rounded(carried(outline.corners(), np.frombuffer(to_frame).reshape(3, 3)))


def _rounded(points: Points) -> tuple[Point, ...]:
    return tuple((x, y) for x, y in points.round(1).tolist())
