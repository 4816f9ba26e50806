"""Which cards are in somebody's fingers, and which have been let go. Lengths are card lengths."""

import math
from collections.abc import Sequence

from vision.detection.survey import CARD_SHAPE
from vision.table.card_tracks import LEAVING, CardTrack
from vision.table.observation import Observation, Place, place_of
from vision.table.top_card import TOGETHER_SECONDS

# Fingertips that are this near a card's edge may be holding it.
GRASP = 0.3
# A card is on the table once it has lain this long untouched; or, in the fingers, this long quite still.
LET_GO_SECONDS, STILL_SECONDS = 0.06, 0.7
# Cards by a hand are held in it if they have twice moved together: within the first, and the second apart.
SWAYING_SECONDS, SWAY_SECONDS = 3.0, 0.4


def note_touches(in_view: Sequence[CardTrack], seen: Observation) -> None:
    # Of a pile at rest, only the top card matters.
    touched = [
        track
        for track in in_view
        if not (track.is_buried and track.is_let_go) and seen.touches(track.outline)
    ]
    # Fingers hold a fan by one end, and may hide behind it.
    fans = [track.place for track in touched if track.is_in_fan]
    _note_swaying(in_view, seen.t)
    for track in in_view:
        is_swaying = seen.t - track.swayed_at[0] < SWAYING_SECONDS and is_by_a_hand(track, seen)
        is_in_touched_fan = track.is_in_fan and any(abs(track.place - each) < LEAVING for each in fans)
        if is_swaying or is_in_touched_fan or track in touched:
            track.touched_at = seen.t
        is_free = seen.t - max(track.touched_at, track.moved_at) >= LET_GO_SECONDS
        if is_free or (seen.t - track.moved_at > STILL_SECONDS and not (track.is_in_fan or is_swaying)):
            track.is_let_go, track.is_in_fan = True, False
        elif track.moved_at == seen.t:
            track.is_let_go = False


def is_by_a_hand(track: CardTrack, seen: Observation) -> bool:
    return any(_gap(track, place_of(hand.fingertips)) < GRASP for hand in seen.hands)


def _note_swaying(in_view: Sequence[CardTrack], t: float) -> None:
    moved = [each for each in in_view if each.card and t - each.moved_at < TOGETHER_SECONDS]
    for track in (each for each in moved if t - each.swayed_at[1] > SWAY_SECONDS):
        if any(abs(each.place - track.place) < LEAVING and each.card is not track.card for each in moved):
            track.swayed_at = track.swayed_at[1], t


def _gap(track: CardTrack, place: Place) -> float:
    step = (place - track.place) / track.axis
    return math.hypot(max(abs(step.real) - 1 / 2, 0), max(abs(step.imag) - CARD_SHAPE / 2, 0))
