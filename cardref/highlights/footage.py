"""Pictures of a stretch of a game: its video where it has one, and else the stills that were saved."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import closing

import cv2
import numpy as np

from cardref.highlights.screen import Billing, Scene, Screen
from cardref.reviews.call_pictures import picture_of
from cardref.reviews.corrected import corrected_views
from cardref.saved.game import SavedGame
from referee.verdicts import Verdict
from vision.arrays import Picture
from vision.drawing import marking
from vision.media.video import Video

FRAME_RATE = 30


class Footage:
    def __init__(self, game: SavedGame, video: Video | None, screen: Screen) -> None:
        self.game, self.video, self.screen = game, video, screen
        self._views = corrected_views(game) if video else []

    def filmed(self, start: float, end: float, speed: float = 1) -> Iterator[tuple[float, Picture]]:
        """A picture for each frame of the film, with its time in the game. Nothing, if there is no video."""
        if self.video is None:
            return
        size, due = self.screen.fitting(self.video.size), None
        with closing(self.video.frames(max(start, 0), end)) as frames:
            for frame in frames:
                due = frame.t if due is None else due
                picture = frame.resized(*size) if frame.t >= due - 1e-3 else None
                while picture is not None and frame.t >= due - 1e-3:
                    yield frame.t, picture.copy()
                    due += speed / FRAME_RATE

    def of_call(self, call: Verdict, before: float, after: float, billing: Billing) -> Iterator[Scene]:
        """The seconds round a call, with its pile outlined once it is made."""
        is_filmed = False
        for t, picture in self.filmed(call.t - before, call.t + after):
            is_filmed = True
            if t >= call.t and (seen := bisect_right(self._views, t, key=lambda view: view.t)):
                caption = marking.Caption("", "", billing.colour, call.pile)
                marking.draw_table(picture, self._views[seen - 1].as_seen(), [caption])
            yield Scene(picture, billing, 1 / FRAME_RATE)
        if not is_filmed:
            yield Scene(self.still([call]), billing, before + after)

    def still(self, verdicts: Sequence[Verdict]) -> Picture | None:
        """Of the last of these that has one."""
        for verdict in reversed(verdicts):
            if jpeg := self.game.snapshot(verdict.events[0]) or picture_of(self.game, verdict.id):
                return from_jpeg(jpeg)
        return None


def from_jpeg(jpeg: bytes) -> Picture | None:
    return cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
