"""Keeps a live game's video, in a form that plays even if the program is killed."""

import queue
import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import av
from av.bitstream import BitStreamFilterContext
from av.container import OutputContainer
from av.video.frame import PictureType
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from vision.media.decoded import DecodedFrame

TICK = Fraction(1, 90_000)
# Each second is written as a fragment that needs no index.
MP4_OPTIONS = {"movflags": "frag_keyframe+empty_moov+default_base_moof", "flush_packets": "1"}
X264_OPTIONS = {
    "preset": "ultrafast",
    "tune": "zerolatency",
    "crf": "25",
    "g": "30",
    "x264-params": "force-cfr=1",
}
BT709 = 1
WAITING_FRAMES = 15
# Saving the game matters more than its video, so recording stops with this much room left.
SPARE_BYTES = 200 * 2**20
FRAMES_BETWEEN_DISK_CHECKS = 60


class Recorder:
    """Encodes on its own thread, and drops frames rather than hold anything up.

    The file's clock is the frames' own. It starts with a copy of `earlier`, the recording of a game that is
    being resumed. `on_started` is called once the file holds that, and a frame of its own.
    """

    def __init__(self, path: Path, earlier: Path | None, on_started: Callable[[], None]) -> None:
        self.path = path
        #: Why recording has stopped.
        self.trouble: str | None = None
        self._earlier = earlier
        self._on_started = on_started
        self._waiting: queue.SimpleQueue[DecodedFrame | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="recorder", daemon=True)
        self._thread.start()

    def add(self, frame: DecodedFrame) -> None:
        if self.trouble is None and self._waiting.qsize() < WAITING_FRAMES:
            self._waiting.put(frame)

    def close(self) -> None:
        self._waiting.put(None)
        self._thread.join()

    def _run(self) -> None:
        first = self._waiting.get()
        if first is None:
            return
        try:
            self._check_room(self._earlier.stat().st_size if self._earlier else 0)
            with av.open(str(self.path), "w", format="mp4", options=MP4_OPTIONS) as output:
                self._record(output, first)
        except (av.FFmpegError, OSError) as error:
            self.trouble = f"Recording has stopped: {str(error.strerror).lower()}."

    def _check_room(self, needed: int = 0) -> None:
        if shutil.disk_usage(self.path.parent).free < SPARE_BYTES + needed:
            raise OSError(0, "the disk is nearly full")

    def _record(self, output: OutputContainer, first: DecodedFrame) -> None:
        size = (self._earlier and _size_of(self._earlier)) or tuple(side // 2 * 2 for side in first.size)
        stream = output.add_stream("libx264", 30, X264_OPTIONS)
        context = stream.codec_context
        context.width, context.height, context.pix_fmt, stream.time_base = size[0], size[1], "yuv420p", TICK
        context.time_base, context.thread_count = TICK, 1
        context.colorspace = context.color_primaries = context.color_trc = BT709
        output.start_encoding()
        last = _copy(self._earlier, output, stream) if self._earlier else -1
        # Not the frame's own reformatter, which other threads may be using.
        reformatter = VideoReformatter()
        frame: DecodedFrame | None = first
        count = 0
        while frame is not None:
            # Readers count time from the first frame, so it stands in for all that went before.
            tick = 0 if last < 0 else round(frame.t / TICK)
            if tick > last:
                picture = reformatter.reformat(
                    frame.fitted((context.width, context.height)).picture,
                    context.width,
                    context.height,
                    "yuv420p",
                    dst_colorspace=Colorspace.ITU709,
                    dst_color_range=ColorRange.MPEG,
                    threads=1,
                )
                picture.pts, picture.time_base, picture.pict_type = tick, TICK, PictureType.NONE
                output.mux(stream.encode(picture))
                last, count = tick, count + 1
                if count == 1:
                    self._on_started()
                if count % FRAMES_BETWEEN_DISK_CHECKS == 0:
                    self._check_room()
            frame = self._waiting.get()
        output.mux(stream.encode())


def _size_of(path: Path) -> tuple[int, int] | None:
    with suppress(av.FFmpegError, IndexError), av.open(str(path)) as recording:
        context = recording.streams.video[0].codec_context
        return (context.width, context.height) if context and context.width else None
    return None


def _copy(path: Path, output: OutputContainer, stream: av.VideoStream) -> int:
    """Copy a recording as far as it can be read, and return the time of its last frame in ticks."""
    last = -1
    with suppress(av.InvalidDataError, av.EOFError, IndexError), av.open(str(path)) as recording:
        # The muxer takes all of a stream's packets to be framed as its encoder frames them.
        reframer = BitStreamFilterContext("h264_mp4toannexb", recording.streams.video[0])
        for stored in recording.demux(recording.streams.video[0]):
            if stored.pts is None or stored.is_corrupt:
                break
            for packet in reframer.filter(stored):
                packet.stream, packet.time_base, last = stream, TICK, packet.pts or 0
                output.mux(packet)
    return last
