"""A camera in a web browser, on this computer or a phone, which sends video or JPEGs."""

import queue
from collections.abc import Generator
from dataclasses import dataclass
from threading import Event
from typing import cast

import av
from av.codec.context import Flags
from av.video.codeccontext import VideoCodecContext

from vision.media.decoded import DecodedFrame
from vision.media.source import SourceTrouble
from vision.media.streams import planar

MAX_PIXELS = 4096 * 2304
MIN_SIDE = 64
# Wi-Fi delivers in bursts.
WAITING_FRAMES = 30
SILENT_SECONDS = 3.0
POLL_SECONDS = 0.1
# A frame of video starts with one of these, then K for a key frame or D. A JPEG has no label.
CODECS = {b"h264": "h264", b"vp80": "vp8"}
MICROSECONDS = 1_000_000


@dataclass(frozen=True)
class SentFrame:
    t: float
    codec: str
    is_key: bool
    data: bytes

    @classmethod
    def parse(cls, t: float, message: bytes) -> "SentFrame":
        if codec := CODECS.get(message[:4]):
            return cls(t, codec, message[4:5] == b"K", message[5:])
        return cls(t, "mjpeg", True, message)


class RemoteCamera:
    name = "Browser camera"

    def __init__(self) -> None:
        self._waiting: queue.Queue[SentFrame] = queue.Queue(WAITING_FRAMES)
        #: Whether the browser is on this computer, so that no network is to blame.
        self.is_local = False
        self._has_dropped = False
        self._decoder: VideoCodecContext | None = None

    def receive(self, t: float, message: bytes) -> None:
        """Never waits. `t` is when the picture was taken, by the browser's clock."""
        frame = SentFrame.parse(t, message)
        # What follows a dropped frame would be decoded wrongly, until the next key frame.
        if frame.is_key or not self._has_dropped:
            try:
                self._waiting.put_nowait(frame)
                self._has_dropped = False
            except queue.Full:
                self._has_dropped = True

    def frames(self, stop: Event) -> Generator[DecodedFrame, None, None]:
        silent = 0.0
        while not stop.is_set():
            try:
                frame = self._waiting.get(timeout=POLL_SECONDS)
            except queue.Empty:
                silent += POLL_SECONDS
                if silent > SILENT_SECONDS:
                    raise SourceTrouble("No browser or phone is sending its camera.") from None
                continue
            silent = 0
            for picture in self._decoded(frame):
                yield DecodedFrame(planar(picture), (picture.pts or 0) / MICROSECONDS)

    def _decoded(self, frame: SentFrame) -> list[av.VideoFrame]:
        if self._decoder is None or self._decoder.name != frame.codec:
            self._decoder = _new_decoder(frame.codec) if frame.is_key else None
        if self._decoder is None:
            return []
        packet = av.Packet(frame.data)
        packet.pts = round(frame.t * MICROSECONDS)
        try:
            pictures = self._decoder.decode(packet)
            if all(min(picture.width, picture.height) >= MIN_SIDE for picture in pictures):
                return pictures
        except av.FFmpegError:
            pass
        self._decoder = None
        raise SourceTrouble("The browser sent a picture that is damaged, too small or beyond 4K.")


def _new_decoder(codec: str) -> VideoCodecContext:
    decoder = cast(VideoCodecContext, av.CodecContext.create(codec, "r"))
    decoder.options = {"max_pixels": str(MAX_PIXELS)}
    decoder.flags |= Flags.low_delay
    return decoder
