"""Recordings, read as upright frames of one size with their own timestamps."""

import math
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from threading import Event

from referee.errors import BadInput
from vision.media.decoded import DecodedFrame
from vision.media.readahead import read_ahead
from vision.media.video_file import LENGTH_SLACK_SECONDS, VideoFile

# Decoded frames may wait up to this many pixels: six at 1080p.
READ_AHEAD_PIXELS = 6 * 1920 * 1080
SUFFIXES = frozenset(
    {".3gp", ".avi", ".flv", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".ogv"}
    | {".ts", ".webm", ".wmv"}
)


@dataclass(frozen=True)
class VideoPart:
    file: VideoFile
    start: float  # of its first frame, on the video's clock


class Video:
    """A recording, in one file or in several that follow one another. `name` is what errors call it.

    Slow motion is saved `slowed` times longer than it took; by default, as the file's own tag says.
    All times here are then real seconds.
    """

    def __init__(
        self, path: Path | Sequence[Path], name: str | None = None, slowed: float | None = None
    ) -> None:
        self.paths = (path,) if isinstance(path, Path) else tuple(path)
        names = [each.name or str(each) for each in self.paths]
        self.name = name or names[0]
        files = list(map(VideoFile, self.paths, names if len(names) > 1 else [self.name]))
        first = files[0]
        self.slowed = slowed or first.slowed
        starts = accumulate((file.length / self.slowed for file in files[:-1]), initial=0.0)
        self.parts = tuple(map(VideoPart, files, starts))
        self.frame_rate = first.frame_rate * self.slowed
        self.path, self.size = first.path, first.size
        self.codec, self.sound_codec = first.codec, first.sound_codec
        #: What was wrong with the files, once `frames` has come to it.
        self.warnings: list[str] = []

    @property
    def duration(self) -> float | None:
        """None if the file does not say."""
        last = self.parts[-1]
        return last.file.duration and last.start + last.file.duration / self.slowed

    @property
    def plays_as_stored(self) -> bool:
        """Whether a player that is given `path` shows each frame at the time that it has here."""
        first = self.parts[0].file
        return len(self.parts) == 1 and self.slowed == 1 and abs(first.origin) < 1e-3 and first.is_orderly

    def frames(
        self,
        start: float = 0,
        end: float | None = None,
        prepare: Callable[[DecodedFrame], None] = lambda frame: None,
    ) -> Generator[DecodedFrame, None, None]:
        """The frames from `start` to `end` seconds, decoded and prepared while the caller works on others."""

        def prepared() -> Generator[DecodedFrame, None, None]:
            with closing(self._decode(start, math.inf if end is None else end)) as frames:
                for frame in frames:
                    prepare(frame)
                    yield frame

        return read_ahead(prepared(), min(max(READ_AHEAD_PIXELS // math.prod(self.size), 2), 16))

    def frame_at(self, t: float) -> DecodedFrame:
        """The first frame at or after `t`, or else the last one."""
        for start in (t, t - 2, 0):
            found = None
            with closing(self._decode(start, math.inf)) as frames:
                for found in frames:
                    if found.t >= t - 1e-4:
                        break
            if found:
                return found
        raise BadInput(f"{self.name} has no picture that can be decoded")

    def frame_times(self) -> list[float]:
        """When each frame is shown."""
        return [
            round(part.start + t / self.slowed, 4) for part in self.parts for t in part.file.frame_times()
        ]

    def _decode(self, start: float, end: float) -> Generator[DecodedFrame, None, None]:
        ends = [*(part.start for part in self.parts[1:]), math.inf]
        for part, part_end in zip(self.parts, ends, strict=True):
            if start < part_end and part.start <= end + 1e-6:
                yield from self._decode_part(part, start, end)

    def _decode_part(self, part: VideoPart, start: float, end: float) -> Generator[DecodedFrame, None, None]:
        file, damaged, reached = part.file, Event(), None
        with closing(file.frames((start - part.start) * self.slowed, damaged)) as frames:
            for frame in frames:
                reached = frame.t
                frame.t = round(part.start + frame.t / self.slowed, 6)
                if frame.t > end:
                    break
                if frame.t >= start - 1e-4:
                    # Browsers' recordings change size midway, and a phone's changes shape when it is turned.
                    yield frame.fitted(self.size)
            else:
                if reached is not None and file.duration and reached < file.duration - LENGTH_SLACK_SECONDS:
                    read, whole = reached / self.slowed, file.duration / self.slowed
                    self._warn(f"{file.name} is cut off: only {read:.1f} s of its {whole:.1f} s can be read")
                    return
        if damaged.is_set():
            self._warn(
                f"{file.name} is damaged or cut off: the frames that could not be decoded were left out"
            )

    def _warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)
