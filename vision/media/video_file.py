"""One video file: what it says of itself, and its pictures at the times at which they are played."""

import os
from collections.abc import Generator, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from threading import Event
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition

from referee.errors import BadInput
from vision.cores import CORES
from vision.media import timestamps
from vision.media.decoded import DecodedFrame, Orientation

# Phones film at up to 7680×4320.
MAX_SIDE = 8192
# Declared lengths are approximate, and the sound often outlasts the picture.
LENGTH_SLACK_SECONDS = 1.0
# One core is left for whoever takes the frames.
DECODING_THREADS = min(max(CORES - 1, 1), 8)
USUAL_FRAME_RATE = 30
# Some writers give their clock's rate as the frames'.
CLOCK_RATE = 1000
CAPTURE_RATE_TAG = "com.android.capture.fps"
# Phones film faster than this only for slow motion.
FASTEST_ORDINARY_RATE = 60
LEAST_SLOWING, MOST_SLOWING = 1.9, 32
FRAMES_TIMED = 90

# FFmpeg also opens playlists, which would let an uploaded file name other files and hosts.
CONTAINERS = "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,ivf,nut,dv,mxf,h264,hevc,yuv4mpegpipe,gif,wav,mp3"
# Cameras write tags that are not UTF-8. PyAV 18, the last for Python 3.11, must be told to bear them.
LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}


def is_folder(path: Path) -> bool:
    # Unlike Path.is_dir, this takes a name that is too long, or a folder that is closed to us, for a no.
    return os.path.isdir(path)  # noqa: PTH112


class VideoFile:
    """It is only ever read. Times are seconds from its first frame, and `name` is what errors call it."""

    def __init__(self, path: Path, name: str) -> None:
        self.path, self.name = path, name
        with self.open() as container:
            stream = self.track(container)
            self._check_size(stream.codec_context.width, stream.codec_context.height)
            #: The first frame's time on the file's own clock.
            self.origin = 0.0
            self.frame_rate = float(stream.average_rate or stream.guessed_rate or USUAL_FRAME_RATE)
            if self.frame_rate >= CLOCK_RATE:
                self.frame_rate = 1 / (self._usual_step() or 1 / USUAL_FRAME_RATE)
            self.origin, first = next(self._stamped(container, stream, Event()), (0.0, None))
            if first is None:
                raise BadInput(f"{name} has no picture that can be decoded")
            self._check_size(first.width, first.height)
            self.codec: str = stream.codec_context.codec.canonical_name
            self.container: str = container.format.name
            self.pixel_format: str = first.format.name
            self.sound_codec: str | None = next(
                (s.codec_context.codec.canonical_name for s in container.streams.audio if s.codec_context),
                None,
            )
            self.tags: dict[str, str] = {key.lower(): value for key, value in container.metadata.items()}
            self.orientation = Orientation.of(first)
            self._declared = _declared_duration(container, stream, self.origin)
            self._pixel_shape = stream.sample_aspect_ratio or 1
            self._check_size(*self._squared(first))
            self.size = self.orientation.size(*self._squared(first))

    @cached_property
    def duration(self) -> float | None:
        """What the file declares, unless a wild timestamp misled its writer. None if it does not say."""
        if (declared := self._declared) is None:
            return None
        tail = self._packet_times(declared)
        if tail and timestamps.are_orderly(tail) and abs(max(tail) - declared) < LENGTH_SLACK_SECONDS:
            return declared
        return declared if self.is_orderly else timestamps.rough_span(self._all_times)

    @property
    def length(self) -> float:
        """Where the next part of a recording starts."""
        if self.duration is None or not self.is_orderly:
            return self.frame_times()[-1] + 1 / self.frame_rate
        return max(self.duration, max(self._all_times, default=0) + 0.5 / self.frame_rate)

    @cached_property
    def is_orderly(self) -> bool:
        """Whether no timestamp needs mending. It reads the whole file, but decodes nothing."""
        return timestamps.are_orderly(self._all_times)

    @cached_property
    def slowed(self) -> float:
        """How many times slower than life it plays, by Android's tag."""
        try:
            captured = float(self.tags[CAPTURE_RATE_TAG])
        except (KeyError, ValueError):
            return 1
        slowed = round(captured * self._usual_step(), 2)
        # Ordinary film bears the tag too, and falls short of it in dim light. But it has sound.
        is_plausible = captured > FASTEST_ORDINARY_RATE or self.sound_codec is None
        return slowed if is_plausible and LEAST_SLOWING <= slowed <= MOST_SLOWING else 1

    def frames(self, start: float, damaged: Event) -> Generator[DecodedFrame, None, None]:
        """Frames from `start` or before, at times that always rise. `damaged` is set if any is left out."""
        # Files without an index seek roughly, and may land too late.
        for seek_to in (start, start - 10, 0):
            with self.open() as container:
                stream = self.track(container)
                stream.codec_context.thread_type = "AUTO"
                stream.codec_context.thread_count = DECODING_THREADS
                self._seek(container, seek_to)
                has_landed = seek_to <= 0
                for stamp, picture in self._stamped(container, stream, damaged):
                    t = stamp - self.origin
                    if not has_landed and (picture.pts is None or not -LENGTH_SLACK_SECONDS < t <= start):
                        break
                    has_landed = True
                    if self._pixel_shape != 1:
                        picture = picture.reformat(*self._squared(picture))
                    yield DecodedFrame(picture, t, self.orientation)
                if has_landed:
                    return

    def frame_times(self) -> list[float]:
        """When each frame is shown. Unless its timestamps need mending, nothing is decoded."""
        if self.is_orderly and self._all_times:
            return sorted(max(t, 0) for t in self._all_times if t > -5e-5)
        return [frame.t for frame in self.frames(0, Event())]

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
                **LENIENT_TAGS,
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

    def _squared(self, picture: av.VideoFrame) -> tuple[int, int]:
        """Camcorders' pixels are not square."""
        return round(picture.width * self._pixel_shape), picture.height

    def _seek(self, container: InputContainer, t: float) -> None:
        if t > 0:
            with suppress(av.FFmpegError, OverflowError):
                container.seek(int((self.origin + t) * av.time_base))

    def _stamped(
        self, container: InputContainer, stream: av.VideoStream, damaged: Event
    ) -> Iterator[tuple[float, av.VideoFrame]]:
        pictures = _pictures(container, stream, damaged)
        stamped = ((None if picture.pts is None else picture.time, picture) for picture in pictures)
        return timestamps.mended(stamped, 1 / self.frame_rate)

    @cached_property
    def _all_times(self) -> list[float]:
        return self._packet_times()

    def _usual_step(self) -> float:
        return timestamps.usual_step(self._packet_times(most=FRAMES_TIMED))

    def _packet_times(self, start: float = 0, most: int | None = None) -> list[float]:
        """In the order in which they are stored."""
        times = []
        with self.open() as container, suppress(av.FFmpegError):
            self._seek(container, start)
            for packet in islice(container.demux(self.track(container)), most):
                if packet.pts is not None and packet.time_base and not packet.is_discard:
                    times.append(float(packet.pts * packet.time_base) - self.origin)
        return times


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
