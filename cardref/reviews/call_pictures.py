"""A picture for every foul, even one that a correction caused long after its moment."""

from contextlib import suppress

import numpy as np

from cardref.evidence import LATEST_SECONDS, called_piles, ringed_picture
from cardref.reviews.corrected import corrected_views
from cardref.saved.game import SavedGame
from referee.cards import card
from referee.errors import BadInput
from referee.verdicts import Kind, Verdict
from vision.drawing import marking
from vision.media.frames import Frame, ImageFrame
from vision.media.video import Video
from vision.view import TableView

# The hand that laid a card has usually left it by then.
UNCOVERED_SECONDS = 0.3
FELT, DRAWING_SIZE = (44, 64, 24), (960, 540)


def picture_of(game: SavedGame, verdict_id: str) -> bytes | None:
    """The one taken at the time; else a frame of the video; else a drawing of the piles."""
    if taken := game.evidence(verdict_id):
        return taken
    foul = _foul(game, verdict_id)
    if foul is None:
        return None
    if snapshot := game.snapshot(foul.events[0]):
        return snapshot
    t, view = _clearest(game, foul)
    return ringed_picture(_filmed(game, t) or _drawn(view), view, foul)


def _foul(game: SavedGame, verdict_id: str) -> Verdict | None:
    """It may have been withdrawn since."""
    for each in game.report().verdicts:
        if each.kind is Kind.ILLEGAL and verdict_id in (each.id, each.id.rsplit("~", 2)[0]):
            shown = card(each.card) if each.card else None
            return Verdict(each.t, each.kind, each.player, shown, each.pile, events=each.events)
    return None


def _clearest(game: SavedGame, foul: Verdict) -> tuple[float, TableView]:
    start = foul.t + UNCOVERED_SECONDS
    views = [view.as_seen() for view in corrected_views(game) if view.t <= foul.t + LATEST_SECONDS]
    since = [view for view in views if view.t <= start][-1:] + [view for view in views if view.t > start]
    clear = [view for view in since if not any(pile.covered for pile in called_piles(view, foul))]
    view = next(iter(clear or since), TableView(start, DRAWING_SIZE))
    return max(view.t, start), view


def _filmed(game: SavedGame, t: float) -> Frame | None:
    with suppress(BadInput):
        return Video(game.info.video, slowed=game.info.slowed).frame_at(t) if game.info.video else None
    return None


def _drawn(view: TableView) -> Frame:
    width, height = view.size if all(view.size) else DRAWING_SIZE
    image = np.full((height, width, 3), FELT, np.uint8)
    marking.draw_table(image, view)
    return ImageFrame(view.t, image)
