"""Looks back through recent frames for the moment when a card came to rest."""

from collections.abc import Sequence

import cv2
import numpy as np

from vision.arrays import Picture
from vision.detection.survey import Outline
from vision.table.lens import Shot

# The hand that lays a card hides much of it, so this share of its print in place is enough.
IN_PLACE = 0.27
# A card that has landed may be wholly hidden for this long, by a passing arm.
HIDDEN_SECONDS = 0.25


def landing_time(shots: Sequence[Shot], outline: Outline, visible: Picture) -> float:
    """`shots` run from before the card came until now; `visible` marks the pixels that no arm hides now."""
    x, y, width, height = cv2.boundingRect(outline.corners().astype(np.float32))
    window = slice(max(y, 0), y + height), slice(max(x, 0), x + width)
    if not shots[-1].grey[window].size:
        return shots[-1].t
    inside = np.zeros_like(shots[-1].grey)
    cv2.fillConvexPoly(inside, outline.corners(0.92).round().astype(np.int32), 1)
    looked_at = [shot for shot in shots if shot.is_developed]
    now, before = _detail(looked_at[-1].grey[window]), _detail(looked_at[0].grey[window])
    shown = now * (inside[window] & visible[window])
    # Print that was already there, on the card underneath, tells nothing; unless that is all there is.
    new = shown * (np.abs(now - before) > 0.7 * np.abs(now))
    is_as_before = np.vdot(new, now) <= 0.12 * np.vdot(shown, now)
    telling = shown if is_as_before else new

    def is_in_place(shot: Shot) -> bool:
        return bool(np.vdot(telling, _detail(shot.grey[window])) >= IN_PLACE * np.vdot(telling, now))

    first, in_place = looked_at[-1], True
    for shot in reversed(looked_at[:-1]):
        # A card that slides past may match for one frame; one that has landed keeps matching.
        was_in_place, in_place = in_place, is_in_place(shot)
        if in_place and was_in_place:
            first = shot
        elif first.t - shot.t > (HIDDEN_SECONDS if is_as_before else 3 * HIDDEN_SECONDS):
            break
    number = shots.index(first)
    while number and not shots[number - 1].is_developed and is_in_place(shots[number - 1]):
        number -= 1
    return (shots[number].t + shots[max(number - 1, 0)].t) / 2


def _detail(grey: Picture) -> Picture:
    return np.asarray(cv2.subtract(grey, cv2.blur(grey, (5, 5)), dtype=cv2.CV_32F))
