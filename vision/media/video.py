"""Video files, read as upright frames with their own timestamps."""

import math
import os
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from pathlib import Path
from threading import Event
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition

from referee.errors import BadInput
from vision.media.decoded import DecodedFrame, Orientation
from vision.media.readahead import read_ahead

# Phones film at up to 7680×4320.
MAX_SIDE = 8192
# Decoded frames may wait for the tracker up to this many pixels: eight at 1080p, two at 4K.
READ_AHEAD_PIXELS = 8 * 1920 * 1080
# Declared lengths are approximate, and the sound often outlasts the picture.
LENGTH_SLACK_SECONDS = 1.0
# One core is left for whoever takes the frames.
DECODING_THREADS = min(max((os.cpu_count() or 2) - 1, 1), 8)
# A timestamp this far behind the last means that the recorder restarted its clock.
CLOCK_RESTART_SECONDS = 1.0
USUAL_FRAME_RATE = 30

# FFmpeg also opens playlists, which would let an uploaded file name other files and hosts.
CONTAINERS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,ivf,nut,dv,mxf,h264,hevc,yuv4mpegpipe,gif,wav,mp3"
SUFFIXES = frozenset(
    {".3gp", ".avi", ".flv", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".ogv"}
    | {".ts", ".webm", ".wmv"}
)
# Cameras write tags that are not UTF-8. PyAV 18, the last for Python 3.11, must be told to bear them.
_LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}


def is_folder(path: Path) -> bool:
    # Unlike Path.is_dir, this takes a name that is too long, or a folder that is closed to us, for a no.
    return os.path.isdir(path)  # noqa: PTH112


class Video:
    """A video file, which is only ever read. `name` is what errors call it.

    Slow motion is saved `slowed` times longer than it took. All times here are then real seconds.
    """

    def __init__(self, path: Path, name: str | None = None, slowed: float = 1) -> None:
        self.path, self.slowed = path, slowed
        self.name = name or path.name or str(path)
        #: What was wrong with the file, once `frames` has come to it.
        self.warnings: list[str] = []
        with self.open() as container:
            stream = self.track(container)
            self._check_size(stream.codec_context.width, stream.codec_context.height)
            first = next(_pictures(container, stream, Event()), None)
            if first is None:
                raise BadInput(f"{self.name} has no picture that can be decoded")
            self._check_size(first.width, first.height)
            self.codec: str = stream.codec_context.codec.canonical_name
            self.container: str = container.format.name
            self.pixel_format: str = first.format.name
            self.sound_codec: str | None = next(
                (s.codec_context.codec.canonical_name for s in container.streams.audio if s.codec_context),
                None,
            )
            self.frame_rate = float(stream.average_rate or stream.guessed_rate or USUAL_FRAME_RATE) * slowed
            #: The first frame's time on the file's own clock.
            self.origin: float = first.time or 0.0
            #: Seconds, as the file declares; None if it does not say.
            declared = _declared_duration(container, stream, self.origin)
            self.duration = declared and declared / slowed
            self.orientation = Orientation.of(first)
            self._stored_size = round(first.width * (stream.sample_aspect_ratio or 1)), first.height
            self._check_size(*self._stored_size)
            self.size = self.orientation.size(*self._stored_size)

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
        """When each frame is shown, from the file's index and without decoding."""
        times = []
        with self.open() as container, suppress(av.FFmpegError):
            for packet in container.demux(self.track(container)):
                if packet.pts is not None and packet.time_base:
                    times.append(float(packet.pts * packet.time_base) - self.origin)
        return sorted(round(max(t, 0) / self.slowed, 4) for t in times if t > -5e-5)

    def open(self) -> InputContainer:
        try:
            with self.path.open("rb") as file:
                head = file.read(12)
        except FileNotFoundError:
            raise BadInput(f"{self.name} does not exist") from None
        except OSError as error:
            cause = "it is a folder" if is_folder(self.path) else error.strerror
            raise BadInput(f"{self.name} cannot be read: {cause}") from None
        if not head:
            raise BadInput(f"{self.name} is empty")
        try:
            container: InputContainer = av.open(
                str(self.path.absolute()),
                container_options={"format_whitelist": CONTAINERS, "protocol_whitelist": "file"},
                options={"max_pixels": str(MAX_SIDE**2)},
                **_LENIENT_TAGS,
            )
            return container
        except av.FFmpegError:
            if head[4:8] == b"ftyp":
                raise BadInput(
                    f"{self.name} is cut off before its index: copy it from the camera again"
                ) from None
            raise BadInput(f"{self.name} is not a video") from None

    def track(self, container: InputContainer) -> av.VideoStream:
        tracks = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
        if not tracks:
            raise BadInput(f"{self.name} has no video track")
        # A still may be stored as a track of its own, ahead of the film.
        film = max(tracks, key=lambda track: (track.frames != 1, Disposition.default in track.disposition))
        if film.codec_context is None:
            raise BadInput(f"{self.name} uses a video codec that cannot be decoded")
        return film

    def _check_size(self, width: int, height: int) -> None:
        if max(width, height) > MAX_SIDE:
            raise BadInput(f"{self.name} is {width}x{height} pixels; the limit is {MAX_SIDE} a side")

    def _decode(self, start: float, end: float) -> Generator[DecodedFrame, None, None]:
        damaged = Event()
        t = None
        with closing(self._timed_pictures(start * self.slowed, damaged)) as pictures:
            for stored_t, picture in pictures:
                t = round(stored_t / self.slowed, 6)
                if t > end:
                    break
                if t < start - 1e-4:
                    continue
                if (picture.width, picture.height) != self._stored_size:
                    # Browsers' recordings change size midway, and camcorders' pixels are not square.
                    picture = picture.reformat(*self._stored_size)
                yield DecodedFrame(picture, t, self.orientation)
            else:
                if t is not None and self.duration and t < self.duration - LENGTH_SLACK_SECONDS:
                    self._warn(f"is cut off: only {t:.1f} s of its {self.duration:.1f} s can be read")
                    return
        if damaged.is_set():
            self._warn("is damaged or cut off: the frames that could not be decoded were left out")

    def _timed_pictures(
        self, start: float, damaged: Event
    ) -> Generator[tuple[float, av.VideoFrame], None, None]:
        """Pictures from `start` or before, at times that always rise. Both are as the file is played."""
        # Files without an index seek roughly, and may land too late.
        for seek_to in (start, start - 10, 0):
            with self.open() as container:
                stream = self.track(container)
                stream.codec_context.thread_type = "AUTO"
                stream.codec_context.thread_count = DECODING_THREADS
                if seek_to > 0:
                    with suppress(av.FFmpegError):
                        container.seek(int((self.origin + seek_to) * av.time_base))
                origin, last = self.origin, None
                for picture in _pictures(container, stream, damaged):
                    if (
                        last is None
                        and seek_to > 0
                        and (picture.pts is None or picture.time - origin > start)
                    ):
                        break
                    following = 0.0 if last is None else last + self.slowed / self.frame_rate
                    t = following if picture.pts is None else picture.time - origin
                    if last is not None and t < last - CLOCK_RESTART_SECONDS:
                        origin, t = picture.time - following, following
                    if last is None or t > last:
                        last = t
                        yield t, picture
                if last is not None or seek_to <= 0:
                    return

    def _warn(self, problem: str) -> None:
        if (warning := f"{self.name} {problem}") not in self.warnings:
            self.warnings.append(warning)


def _pictures(container: InputContainer, stream: av.VideoStream, damaged: Event) -> Iterator[av.VideoFrame]:
    """Every picture that decodes cleanly: a patched-up one could show a card that was never there."""

    def decode(packet: "av.Packet[av.VideoStream] | None") -> list[av.VideoFrame]:
        try:
            pictures = stream.decode(packet)
        except av.FFmpegError:
            damaged.set()
            return []
        if any(picture.is_corrupt for picture in pictures):
            damaged.set()
        for picture in pictures:
            picture.time_base = stream.time_base
            if container.format.name == "avi":
                # AVI has no presentation times, and FFmpeg's guesses are out of order among B-frames.
                picture.pts = picture.dts
        return [picture for picture in pictures if not picture.is_corrupt]

    try:
        for packet in container.demux(stream):
            if packet.is_corrupt:
                damaged.set()
            if packet.size:
                yield from decode(packet)
    except av.FFmpegError:
        damaged.set()
    yield from decode(None)


def _declared_duration(container: InputContainer, stream: av.VideoStream, origin: float) -> float | None:
    if container.format.name == "avi" and stream.frames and stream.time_base:
        # FFmpeg scales a short AVI's duration to fit, but the header still counts every frame.
        return float(stream.frames * stream.time_base)
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    # Matroska gives the time at which a track ends, not its length.
    with suppress(KeyError, ValueError):
        hours, minutes, seconds = map(float, stream.metadata["DURATION"].split(":"))
        return hours * 3600 + minutes * 60 + seconds - origin
    return container.duration / av.time_base if container.duration else None
