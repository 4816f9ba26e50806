"""Network cameras, and phone apps that act as one."""

import time
from collections.abc import Generator, Iterator
from contextlib import suppress
from threading import Event
from urllib.parse import urlsplit

import av
from av.container import InputContainer

from referee.errors import BadInput, quoted
from vision.media.decoded import PLANAR_YUV, DecodedFrame
from vision.media.source import SourceTrouble, paced
from vision.media.video_file import MAX_SIDE

SCHEMES = ("http", "https", "rtsp", "rtsps", "rtmp", "rtmps", "srt", "tcp", "udp")
OPEN_SECONDS = 8.0
SILENT_SECONDS = 4.0
OPTIONS = {
    # Not "file": a playlist must not name files on this computer.
    "protocol_whitelist": ",".join((*SCHEMES, "tls", "rtp", "srtp", "crypto")),
    "analyzeduration": "500000",
}
# UDP loses parts of pictures, but some cameras offer nothing else.
RTSP_OPTIONS = {"rtsp_flags": "prefer_tcp"}
# Cameras sign their own certificates, which FFmpeg refuses from version 9 on.
TLS_OPTIONS = {"tls_verify": "0"}
SCHEME_OPTIONS = {
    "https": TLS_OPTIONS,
    "rtmps": TLS_OPTIONS,
    "rtsp": RTSP_OPTIONS,
    "rtsps": RTSP_OPTIONS | TLS_OPTIONS,
}
# Trying again cannot help, and some cameras lock out whoever keeps guessing.
WRONG_PASSWORD = "refuses the name or password: put them before the host, as NAME:PASSWORD@HOST"
HOPELESS: dict[type[Exception], str] = {
    av.ProtocolNotFoundError: "needs a protocol that PyAV was built without: set the camera to RTSP or HTTP",
    av.HTTPUnauthorizedError: WRONG_PASSWORD,
    av.HTTPForbiddenError: WRONG_PASSWORD,
}
# These carry no timestamps, and FFmpeg would make up 25 a second.
UNTIMED = ("mpjpeg", "mjpeg", "jpeg_pipe", "h264", "hevc")
# Frames that arrive in a burst are let through at this speed, so that the tracker sees them all.
CATCH_UP_SPEED = 2
# A longer gap between timestamps is a break in the stream's clock.
BREAK_SECONDS = 2.0


class Stream:
    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url)
            host, port = parts.hostname, parts.port
        except ValueError:
            host = None
        if not host:
            raise BadInput("that stream's address has no valid host and port")
        if parts.scheme not in SCHEMES:
            raise BadInput(f"a stream cannot start with {quoted(parts.scheme)}: use {', '.join(SCHEMES)}")
        self.name = f"{parts.scheme}://{host}{f':{port}' if port else ''}"
        self.path = parts.path
        self.url = url
        self._options = OPTIONS | SCHEME_OPTIONS.get(parts.scheme, {})
        self._has_opened = False

    def frames(self, stop: Event) -> Generator[DecodedFrame, None, None]:
        container = self._open()
        with container:
            if not container.streams.video or container.streams.video[0].codec_context is None:
                raise SourceTrouble(f"{self.name} has no video that can be decoded.")
            is_recording = container.format.name not in UNTIMED and bool(container.duration)
            try:
                yield from paced(_decoded(container), stop, 1 if is_recording else CATCH_UP_SPEED)
            except (av.FFmpegError, OSError) as error:
                raise SourceTrouble(f"{self.name} dropped: {_cause(error)}. Reconnecting.") from None
        if not is_recording and not stop.is_set():
            raise SourceTrouble(f"{self.name} dropped. Reconnecting.")

    def _open(self) -> InputContainer:
        try:
            container = av.open(
                self.url, container_options=self._options, timeout=(OPEN_SECONDS, SILENT_SECONDS)
            )
        except (av.FFmpegError, OSError) as error:
            if not self._has_opened and (cause := HOPELESS.get(type(error))):
                raise BadInput(f"{self.name} {cause}") from None
            raise SourceTrouble(f"{self.name} cannot be opened: {_cause(error)}. Trying again.") from None
        self._has_opened = True
        return container


def _cause(error: av.FFmpegError | OSError) -> str:
    # The error's full text holds the URL, and so perhaps a password.
    return "it does not answer" if isinstance(error, av.ExitError) else str(error.strerror).lower()


def _decoded(container: InputContainer) -> Iterator[DecodedFrame]:
    stream = container.streams.video[0]
    stream.codec_context.options = {"max_pixels": str(MAX_SIDE**2)}
    is_timed = container.format.name not in UNTIMED
    t, last_stamp = 0.0, None
    for packet in container.demux(stream):
        # A stream that is joined midway starts with pictures that cannot be decoded.
        with suppress(av.InvalidDataError):
            for picture in stream.decode(packet):
                if picture.is_corrupt:
                    continue
                stamp = picture.time if is_timed and picture.pts is not None else time.perf_counter()
                step = 0 if last_stamp is None else stamp - last_stamp
                t, last_stamp = t + (step if 0 <= step <= BREAK_SECONDS else BREAK_SECONDS), stamp
                yield DecodedFrame(planar(picture), t)


def planar(picture: av.VideoFrame) -> av.VideoFrame:
    """Several threads read a live frame, which is safe only while none has to convert it."""
    return picture if PLANAR_YUV.fullmatch(picture.format.name) else picture.reformat(format="yuv420p")
