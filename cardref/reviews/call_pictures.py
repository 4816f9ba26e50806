"""A picture for every foul, even one that a correction caused long after its moment."""

from bisect import bisect_right
from contextlib import suppress
from functools import cached_property

import numpy as np

from cardref.evidence import LATEST_SECONDS, called_piles, ringed_picture
from cardref.reviews.corrected import corrected_views
from cardref.reviews.videos import video_of
from cardref.saved.saved_game import SavedGame
from cardref.shapes import OpenViewJson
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
    return CallPictures(game).of(verdict_id)


class CallPictures:
    """For many calls of one game, which is then read only once."""

    def __init__(self, game: SavedGame) -> None:
        self._game = game

    def of(self, verdict_id: str) -> bytes | None:
        """The one taken at the time; else a frame of the video; else a drawing of the piles."""
        if taken := self._game.evidence(verdict_id):
            return taken
        foul = self._fouls.get(verdict_id)
        if foul is None:
            return None
        if snapshot := self._game.snapshot(foul.events[0]):
            return snapshot
        t, view = self._clearest(foul)
        return ringed_picture(self._filmed(t) or _drawn(view), view, foul)

    @cached_property
    def _fouls(self) -> dict[str, Verdict]:
        """Those that were withdrawn too, by their old ids as well."""
        fouls: dict[str, Verdict] = {}
        for each in self._game.report().verdicts:
            if each.kind is Kind.ILLEGAL:
                shown = card(each.card) if each.card else None
                foul = Verdict(each.t, each.kind, each.player, shown, each.pile, events=each.events)
                fouls[each.id] = foul
                fouls.setdefault(each.id.rsplit("~", 2)[0], foul)
        return fouls

    @cached_property
    def _views(self) -> list[OpenViewJson]:
        return corrected_views(self._game)

    @cached_property
    def _video(self) -> Video | None:
        # The recording of a game in play shows each player the other's hand.
        if self._game.info.is_in_play:
            return None
        with suppress(BadInput):
            return video_of(self._game)
        return None

    def _clearest(self, foul: Verdict) -> tuple[float, TableView]:
        start, end = foul.t + UNCOVERED_SECONDS, foul.t + LATEST_SECONDS
        first, last = (bisect_right(self._views, t, key=lambda view: view.t) for t in (start, end))
        since = [view.as_seen() for view in self._views[max(first - 1, 0) : last]]
        clear = [view for view in since if not any(pile.covered for pile in called_piles(view, foul))]
        view = next(iter(clear or since), TableView(start, DRAWING_SIZE))
        return max(view.t, start), view

    def _filmed(self, t: float) -> Frame | None:
        with suppress(BadInput):
            return self._video.frame_at(t) if self._video else None
        return None


def _drawn(view: TableView) -> Frame:
    width, height = view.size if all(view.size) else DRAWING_SIZE
    image = np.full((height, width, 3), FELT, np.uint8)
    marking.draw_table(image, view)
    return ImageFrame(view.t, image)
