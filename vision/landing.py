"""Looks back through recent frames for the moment when a card came to rest."""

from collections.abc import Sequence

import cv2
import numpy as np

from vision.frames import Image
from vision.lens import Shot
from vision.survey import Outline

# The hand that lays a card hides much of it, so this share of its print in place is enough.
IN_PLACE = 0.27
# A card that has landed may be wholly hidden for this long, by a passing arm.
HIDDEN_SECONDS = 0.25


def landing_time(shots: Sequence[Shot], outline: Outline, visible: Image) -> float:
    """`shots` run from before the card came until now; `visible` marks the pixels that no arm hides now."""
    x, y, width, height = cv2.boundingRect(outline.corners().astype(np.float32))
    window = slice(max(y, 0), y + height), slice(max(x, 0), x + width)
    if not shots[-1].grey[window].size:
        return shots[-1].t
    inside = np.zeros_like(shots[-1].grey)
    cv2.fillConvexPoly(inside, outline.corners(0.92).round().astype(np.int32), 1)
    now, before = _detail(shots[-1].grey[window]), _detail(shots[0].grey[window])
    shown = now * (inside[window] & visible[window])
    # Print that was already there, on the card underneath, tells nothing; unless that is all there is.
    new = shown * (np.abs(now - before) > 0.7 * np.abs(now))
    is_as_before = np.vdot(new, now) <= 0.12 * np.vdot(shown, now)
    telling = shown if is_as_before else new
    enough = IN_PLACE * np.vdot(telling, now)
    first, in_place = len(shots) - 1, True
    for n in reversed(range(len(shots) - 1)):
        # A card that slides past may match for one frame; one that has landed keeps matching.
        was_in_place, in_place = in_place, bool(np.vdot(telling, _detail(shots[n].grey[window])) >= enough)
        if in_place and was_in_place:
            first = n
        elif shots[first].t - shots[n].t > (HIDDEN_SECONDS if is_as_before else 3 * HIDDEN_SECONDS):
            break
    return (shots[first].t + shots[max(first - 1, 0)].t) / 2


def _detail(grey: Image) -> Image:
    return np.asarray(cv2.subtract(grey, cv2.blur(grey, (5, 5)), dtype=cv2.CV_32F))
