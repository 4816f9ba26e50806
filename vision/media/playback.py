"""A video file, played at its own speed as if it were a camera."""

from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from threading import Event

from vision.media.decoded import DecodedFrame
from vision.media.source import paced
from vision.media.video import Video


class Playback:
    def __init__(self, path: Path, start: float = 0) -> None:
        self.start = start  # the time of the first frame to play
        self.video = Video(path)
        self.name = self.video.name

    def frames(self, stop: Event) -> Generator[DecodedFrame, None, None]:
        with closing(self.video.frames(max(self.start - 1e-3, 0))) as frames:
            yield from paced(frames, stop)
