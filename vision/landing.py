"""Looks back through recent frames for the moment when a card came to rest."""

from collections.abc import Sequence

import cv2
import numpy as np

from vision.frames import Image
from vision.lens import Shot
from vision.survey import Outline

# The hand that lays a card hides much of it, so this share of its print in place is enough.
IN_PLACE = 0.27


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
    # Print that was already there, on the card underneath, tells nothing.
    new = shown * (np.abs(now - before) > 0.7 * np.abs(now))
    if float((new * now).sum()) <= 0.12 * float((shown * now).sum()):
        return shots[0].t
    strength = float((new * now).sum())
    shares = [float((new * _detail(shot.grey[window])).sum()) / strength for shot in shots]
    # A card that slides past may match for one frame; one that has landed keeps matching.
    first = next(n for n in range(len(shots)) if min(shares[n : n + 2]) >= IN_PLACE)
    return (shots[first].t + shots[max(first - 1, 0)].t) / 2


def _detail(grey: Image) -> Image:
    smooth = cv2.blur(grey, (5, 5))
    return np.asarray(cv2.subtract(grey, smooth, dtype=cv2.CV_32F))
