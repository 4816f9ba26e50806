"""The video with the referee's marks on it: all of it, a clip of one call, or stills of one moment."""

import shutil
from bisect import bisect_right
from collections.abc import Callable
from pathlib import Path

import av
import cv2
import numpy as np

from cardref.exports.encoding import encode
from cardref.formatting import clock
from cardref.reviews.corrected import corrected_views
from cardref.reviews.coverage import unjudged
from cardref.reviews.reviewing import Progress
from cardref.reviews.summary import final_verdicts
from cardref.saved.drafts import draft
from cardref.saved.saved_game import SavedGame
from referee.errors import BadInput
from referee.verdicts import Kind, Verdict
from vision.drawing import marking
from vision.drawing.marking import Caption
from vision.media.frames import Image
from vision.media.video import Video

HEADINGS = {
    Kind.ILLEGAL: ("Foul", marking.FOUL),
    Kind.STALL: ("Stall", marking.STALL),
    Kind.SLAP: ("Slap", marking.SLAP),
    Kind.ROUND_OVER: ("Round over", marking.GOOD),
    Kind.GAME_OVER: ("Game over", marking.GOOD),
    Kind.LATE: ("Too late", marking.MUTED),
    Kind.UNSURE: ("Unsure", marking.MUTED),
}
# Long enough to read a sentence. The pile is marked for less, as play soon moves on.
CAPTION_SECONDS, PILE_SECONDS = 2.5, 1.2
MOST_CAPTIONS = 3
CLIP_BEFORE_SECONDS, CLIP_AFTER_SECONDS = 3.0, 2.5
# Older phones play no faster.
MAX_RATE = 60
PLAYABLE_SIDE = 1280
STILL_OFFSETS_SECONDS = (-0.6, -0.3, -0.1, 0.0, 0.2, 0.6)
STILL_SIDE = 960


class Annotator:
    """Draws on a picture what the referee saw and said at that time."""

    def __init__(self, game: SavedGame) -> None:
        self.game, self._names = game, game.settings.names
        self._views = corrected_views(game)
        self._calls = [verdict for verdict in final_verdicts(game) if verdict.kind in HEADINGS]
        self._gaps = [gap for gap in unjudged(game) if gap.end > gap.start]

    def draw(self, image: Image, t: float) -> None:
        first, last = (
            bisect_right(self._calls, t + 1e-3 - ago, key=lambda call: call.t) for ago in (CAPTION_SECONDS, 0)
        )
        captions = [self._caption(call, t) for call in self._calls[first:last]]
        begun = bisect_right(self._gaps, t, key=lambda gap: gap.start)
        if begun and t < (gap := self._gaps[begun - 1]).end:
            captions.append(Caption("Not judged", gap.reason, marking.MUTED))
        if seen := bisect_right(self._views, t, key=lambda view: view.t):
            view = self._views[seen - 1].as_seen()
            marking.draw_table(image, view, captions)
            marking.draw_held(image, view)
        marking.draw_captions(image, captions[-MOST_CAPTIONS:])
        names = [(name, marking.PLAYER_COLOURS[player]) for player, name in self._names.items()]
        marking.draw_footer(image, [(clock(t), marking.PAPER), *names])

    def _caption(self, call: Verdict, t: float) -> Caption:
        heading, colour = HEADINGS[call.kind]
        return Caption(
            heading, call.sentence(self._names), colour, call.pile if t - call.t < PILE_SECONDS else None
        )


def write_annotated(
    annotator: Annotator, video: Video, target: Path, progress: Progress, call: Verdict | None = None
) -> None:
    """All that was judged, or only the seconds around `call`."""
    start, end = annotator.game.info.start, annotator.game.info.end
    if call:
        start, end = max(call.t - CLIP_BEFORE_SECONDS, 0), call.t + CLIP_AFTER_SECONDS

    def on_frame(image: Image, t: float) -> None:
        annotator.draw(image, t)
        progress(min((t - start) / max(end - start, 1e-3), 1))

    whole_or_nothing(
        target, lambda part: encode(video, part, on_frame, start=start, end=end, max_rate=MAX_RATE)
    )


def plays_in_browsers(video: Video) -> bool:
    """Whether every browser shows it as it was judged, and on the same clock."""
    file = video.parts[0].file
    is_plain = (file.codec, file.pixel_format) in (("h264", "yuv420p"), ("h264", "yuvj420p"))
    turn = file.orientation
    is_mirrored = turn.swap_axes ^ turn.flip_x ^ turn.flip_y
    return (
        is_plain
        and "mp4" in file.container
        and file.sound_codec in (None, "aac", "mp3")
        and video.plays_as_stored
        and not is_mirrored
    )


def write_playable(video: Video, target: Path, progress: Progress) -> None:
    """A small, unmarked copy with every frame, for the review page."""

    def on_frame(image: Image, t: float) -> None:
        progress(min(t / video.duration, 1) if video.duration else None)

    whole_or_nothing(target, lambda part: encode(video, part, on_frame, longest_side=PLAYABLE_SIDE))


def stills(game: SavedGame, video: Video, t: float) -> bytes:
    """One JPEG of the frames before, at and after `t`."""
    annotator = Annotator(game)
    scale = min(STILL_SIDE / max(video.size), 1)
    pictures = []
    for offset in STILL_OFFSETS_SECONDS:
        frame = video.frame_at(max(t + offset, 0))
        picture = frame.resized(round(video.size[0] * scale), round(video.size[1] * scale))
        annotator.draw(picture, frame.t)
        pictures.append(cv2.copyMakeBorder(picture, 2, 2, 2, 2, cv2.BORDER_CONSTANT))
    sheet = np.vstack([np.hstack(pictures[:3]), np.hstack(pictures[3:])])
    return cv2.imencode(".jpg", sheet)[1].tobytes()


def whole_or_nothing(target: Path, write: Callable[[Path], int]) -> None:
    try:
        with draft() as part:
            if not write(part):
                raise BadInput("the video has no frames at that time")
            shutil.move(part, target)
    except (OSError, av.FFmpegError) as error:
        raise BadInput(f"cannot write the video: {error.strerror}") from None
