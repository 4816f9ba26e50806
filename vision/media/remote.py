"""A camera in a web browser, on this computer or a phone, which sends its frames as JPEGs."""

import queue
from collections.abc import Generator
from contextlib import suppress
from threading import Event

import av

from vision.media.decoded import DecodedFrame
from vision.media.source import SourceTrouble
from vision.media.streams import planar

MAX_PIXELS = 4096 * 2304
MIN_SIDE = 64
WAITING_FRAMES = 8
SILENT_SECONDS = 3.0
POLL_SECONDS = 0.1


class RemoteCamera:
    name = "Browser camera"

    def __init__(self) -> None:
        self._waiting: queue.Queue[tuple[float, bytes]] = queue.Queue(WAITING_FRAMES)

    def receive(self, t: float, jpeg: bytes) -> None:
        """Never waits. `t` is when the picture was taken, by the browser's clock."""
        with suppress(queue.Full):
            self._waiting.put_nowait((t, jpeg))

    def frames(self, stop: Event) -> Generator[DecodedFrame, None, None]:
        decoder = av.CodecContext.create("mjpeg", "r")
        decoder.options = {"max_pixels": str(MAX_PIXELS)}
        silent = 0.0
        while not stop.is_set():
            try:
                t, jpeg = self._waiting.get(timeout=POLL_SECONDS)
            except queue.Empty:
                silent += POLL_SECONDS
                if silent > SILENT_SECONDS:
                    raise SourceTrouble("No browser or phone is sending its camera.") from None
                continue
            silent = 0
            try:
                pictures = decoder.decode(av.Packet(jpeg))
            except av.FFmpegError:
                pictures = []
            if not pictures or min(pictures[0].width, pictures[0].height) < MIN_SIDE:
                raise SourceTrouble("The browser sent a picture that is damaged, too small or beyond 4K.")
            yield DecodedFrame(planar(pictures[0]), t)
