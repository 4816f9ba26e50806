"""Pictures of a stretch of a game: its video where it has one, and else the stills that were saved."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np

from cardref.highlights.screen import Billing, Screen, Slide
from cardref.reviews.call_pictures import CallPictures
from cardref.reviews.corrected import corrected_views
from cardref.saved.saved_game import SavedGame
from referee.verdicts import Verdict
from vision.arrays import Picture
from vision.drawing import marking
from vision.drawing.marking import BRASS, Colour
from vision.media.video import Video
from vision.view import TableView

FRAME_RATE = 30
# What is kept in view round the piles, as a share of their spread.
MARGIN = 0.15


class Footage:
    def __init__(self, game: SavedGame, video: Video | None, screen: Screen) -> None:
        self.game, self.video, self.screen = game, video, screen
        self._views = corrected_views(game) if video else []
        self._pictures = CallPictures(game)

    def filmed(
        self, start: float, end: float, speed: float = 1, call: Verdict | None = None, colour: Colour = BRASS
    ) -> Iterator[tuple[float, Picture]]:
        """A picture for each frame of the film, with its time in the game. Nothing, if there is no video.

        The pile of `call` is outlined once it is made.
        """
        if self.video is None:
            return
        (size, window), due = self._framing(self.video.size, start, end), None
        with closing(self.video.frames(max(start, 0), end)) as frames:
            for frame in frames:
                due = frame.t if due is None else due
                if frame.t < due - 1e-3:
                    continue
                picture = frame.resized(*size).copy()
                for view in self._seen(frame.t, frame.t) if call and frame.t >= call.t else ():
                    pile = tuple(pile for pile in view.piles if call and pile.name == call.pile)
                    captions = [marking.Caption("", "", colour, each.name) for each in pile]
                    marking.draw_table(picture, replace(view, piles=pile), captions)
                while frame.t >= due - 1e-3:
                    yield due, picture[window]
                    due += speed / FRAME_RATE

    def of_call(self, call: Verdict, before: float, after: float, billing: Billing) -> Iterator[Slide]:
        """The seconds round a call."""
        is_filmed = False
        for t, picture in self.filmed(call.t - before, call.t + after, call=call, colour=billing.colour):
            is_filmed = True
            yield Slide(picture, billing, 1 / FRAME_RATE, t)
        if not is_filmed:
            yield Slide(self.still([call]), billing, before + after)

    def still(self, verdicts: Sequence[Verdict]) -> Picture | None:
        """Of the last of these that has one."""
        for verdict in reversed(verdicts):
            if jpeg := self.game.snapshot(verdict.events[0]) or self._pictures.of(verdict.id):
                return from_jpeg(jpeg)
        return None

    def _seen(self, start: float, end: float) -> list[TableView]:
        """The table as it was at `start`, and after each change until `end`."""
        first, last = (bisect_right(self._views, t, key=lambda view: view.t) for t in (start, end))
        return [view.as_seen() for view in self._views[max(first - 1, 0) : last]]

    def _framing(
        self, whole: tuple[int, int], start: float, end: float
    ) -> tuple[tuple[int, int], tuple[slice, slice]]:
        """A size for the frames, and the part of them that best fills the screen with no pile lost."""
        room, views = np.array(self.screen.room), self._seen(start, end)
        corners = [np.divide(pile.outline, view.size) * whole for view in views for pile in view.piles]
        spread = np.vstack(corners or [(0, 0), whole])
        low, high = spread.min(axis=0), spread.max(axis=0)
        filling = room * (whole / room).min()
        part = np.clip((high - low) * (1 + 2 * MARGIN), filling, whole)
        corner = np.clip((low + high - part) / 2, 0, whole - part)
        scaled = np.array([whole, corner, corner + part]) * (room / part).min()
        (width, height), (left, top), (right, bottom) = scaled.round().astype(int).tolist()
        return (width, height), (slice(top, bottom), slice(left, right))


def from_jpeg(jpeg: bytes) -> Picture | None:
    return cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
