"""Pictures of the moments at which calls were made."""

from collections import deque
from collections.abc import Sequence

import cv2
import numpy as np

from cardref.saved.saved_game import ROUTINE
from referee.verdicts import Kind, Verdict
from vision.drawing.veil import veiled
from vision.media.frames import Frame
from vision.view import PileView, TableView

# The tracker reports within a couple of seconds. Frames are large, so only some are kept.
KEPT_SECONDS = 2.5
KEPT_EVERY_SECONDS = 0.12
KEPT_PIXELS = 24 * 1920 * 1080
# A sliding card blurs for about this long after it lands.
SETTLE_SECONDS = 0.08
# A later frame could show a later card.
LATEST_SECONDS = 1.5
# A held card is found a little late, and lost now and then for up to this long.
VEILED_SECONDS = 0.7
MAX_SIDE = 960
# Every fair move may be kept too, so those are smaller.
ROUTINE_SIDE = 560
MARGIN_IN_CARDS = 0.45
RING_COLOUR = (107, 223, 255)


class RecentFrames:
    """The last few seconds, from which to picture a call that the tracker reports a little late.

    With `veil`, the cards that players hold are blurred, since the picture may be shown while they play.
    """

    def __init__(self, veil: bool = False) -> None:
        self._veil = veil
        self._kept: deque[tuple[Frame, TableView]] = deque()
        self._newest: list[tuple[Frame, TableView]] = []

    def add(self, frame: Frame, view: TableView) -> None:
        self._newest = [(frame, view)]
        if not self._kept or frame.t - self._kept[-1][0].t >= KEPT_EVERY_SECONDS:
            self._kept.append((frame, view))
        most = max(KEPT_PIXELS // (frame.size[0] * frame.size[1]), 1)
        while len(self._kept) > most or frame.t - self._kept[0][0].t > KEPT_SECONDS:
            self._kept.popleft()

    def photograph(self, verdict: Verdict) -> bytes | None:
        """A JPEG of the table with the verdict's pile ringed, or None if that moment has gone."""
        if not self._kept or verdict.t < self._kept[0][0].t - LATEST_SECONDS:
            return None
        shows_card = verdict.kind is not Kind.SLAP
        soon_after = [
            (frame, view)
            for frame, view in (*self._kept, *self._newest)
            if 0 <= frame.t - verdict.t + 1e-3 <= LATEST_SECONDS
        ]
        if not soon_after:
            return None
        if not shows_card:
            return self._picture(*soon_after[0], verdict)
        clear = (
            (frame, view)
            for frame, view in soon_after
            if frame.t - verdict.t >= SETTLE_SECONDS and _shows(view, verdict)
        )
        return self._picture(*next(clear, soon_after[-1]), verdict)

    def _picture(self, frame: Frame, view: TableView, verdict: Verdict) -> bytes:
        nearby = [
            seen for each, seen in (*self._kept, *self._newest) if abs(each.t - frame.t) <= VEILED_SECONDS
        ]
        return ringed_picture(frame, view, verdict, nearby if self._veil else None)


def _pile(view: TableView, verdict: Verdict) -> PileView | None:
    names = (verdict.pile, f"{verdict.player} {verdict.pile}")
    return next((pile for pile in view.piles if pile.name in names), None)


def _shows(view: TableView, verdict: Verdict) -> bool:
    pile = _pile(view, verdict)
    return pile is None or (not pile.covered and verdict.card in (None, pile.card))


def called_piles(view: TableView, verdict: Verdict) -> list[PileView]:
    """Where the card landed; failing that where it lies, or all of the player's piles."""
    if pile := _pile(view, verdict):
        return [pile]
    own = [pile for pile in view.piles if pile.name[0] == verdict.player]
    return [pile for pile in own if verdict.card and pile.card == verdict.card] or own


def ringed_picture(
    frame: Frame, view: TableView, verdict: Verdict, veiling: Sequence[TableView] | None = None
) -> bytes:
    """`veiling` are the views whose held cards are blurred."""
    scale = min((ROUTINE_SIDE if verdict.kind in ROUTINE else MAX_SIDE) / max(frame.size), 1)
    image = frame.resized(round(frame.size[0] * scale), round(frame.size[1] * scale)).copy()
    if veiling is not None:
        image = veiled(image, view, veiling)
    if view.piles:
        corners = np.array([point for pile in view.piles for point in pile.outline]) * scale
        card_size = np.ptp(np.array(view.piles[0].outline), axis=0).max() * scale
        for pile in called_piles(view, verdict):
            outline = np.array(pile.outline) * scale
            # Wider than the card, so that the ring hides none of it.
            ring = (outline + (outline - outline.mean(axis=0)) * 0.25).round().astype(np.int32)
            cv2.polylines(image, [ring], True, RING_COLOUR, 3, cv2.LINE_AA)
        x0, y0 = np.maximum(corners.min(axis=0) - card_size * MARGIN_IN_CARDS, 0).astype(int)
        x1, y1 = np.maximum(corners.max(axis=0) + card_size * MARGIN_IN_CARDS, 0).astype(int)
        if (table := image[y0:y1, x0:x1]).size:
            image = table
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()
