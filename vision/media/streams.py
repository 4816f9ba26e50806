"""Network cameras, and phone apps that act as one."""

import time
from collections.abc import Generator, Iterator, Mapping
from contextlib import ExitStack, suppress
from threading import Event
from urllib.parse import urlsplit

import av
from av.container import InputContainer

from referee.errors import BadInput, quoted
from vision.media.decoded import PLANAR_YUV, DecodedFrame
from vision.media.source import SourceTrouble, paced
from vision.media.tls_relay import LOOPBACK, TlsRelay, UntrustedCertificate
from vision.media.video_file import LENIENT_TAGS, MAX_SIDE, USUAL_FRAME_RATE

SCHEMES = ("http", "https", "rtsp", "rtsps", "rtmp", "rtmps", "srt", "tcp", "udp")
# The schemes that are encrypted, with their usual ports.
TLS_PORTS = {"https": 443, "rtsps": 322, "rtmps": 443}
OPEN_SECONDS = 8.0
SILENT_SECONDS = 4.0
OPTIONS = {
    # A playlist must not name files on this computer, nor lead to a certificate that nothing checks.
    "protocol_whitelist": "http,rtsp,rtmp,srt,tcp,udp,rtp,srtp,crypto",
    "analyzeduration": "500000",
}
# With sound beside it, FFmpeg would reset the picture's clock at each of the camera's RTCP reports.
PICTURE_ONLY = {"allowed_media_types": "video"}
SCHEME_OPTIONS = {
    # UDP loses parts of pictures, but some cameras offer nothing else.
    "rtsp": PICTURE_ONLY | {"rtsp_flags": "prefer_tcp"},
    "rtsps": PICTURE_ONLY | {"rtsp_transport": "tcp"},
    # The way to the relay is not encrypted, so no proxy from the environment may be on it.
    "https": {"http_proxy": "none"},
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
LONGEST_INTERVAL = 0.2


class Stream:
    """`accepted` has the fingerprints of the certificates that people vouch for, by `endpoint`."""

    def __init__(self, url: str, accepted: Mapping[str, str] | None = None) -> None:
        try:
            parts = urlsplit(url)
            host, port = parts.hostname, parts.port
        except ValueError:
            host = None
        if not host or not _is_spellable(host):
            raise BadInput("that stream's address has no valid host and port")
        if parts.scheme not in SCHEMES:
            raise BadInput(f"a stream cannot start with {quoted(parts.scheme)}: use {', '.join(SCHEMES)}")
        bracketed = f"[{host}]" if ":" in host else host
        self._netloc = f"{bracketed}:{port}" if port else bracketed
        self.name = f"{parts.scheme}://{self._netloc}"
        self.url, self.path = url, parts.path
        self._parts, self._camera = parts, (host, port or TLS_PORTS.get(parts.scheme, 0))
        #: The host and port whose certificate is checked, or None if the stream is not encrypted.
        self.endpoint = f"{bracketed}:{self._camera[1]}" if parts.scheme in TLS_PORTS else None
        self._accepted = accepted.get(self.endpoint) if accepted and self.endpoint else None
        self._has_opened = False

    def frames(self, stop: Event) -> Generator[DecodedFrame, None, None]:
        with ExitStack() as opened:
            relay = opened.enter_context(TlsRelay(*self._camera, self._accepted)) if self.endpoint else None
            container = opened.enter_context(self._open(relay))
            if not container.streams.video or container.streams.video[0].codec_context is None:
                raise SourceTrouble(f"{self.name} has no video that can be decoded.")
            is_recording = container.format.name not in UNTIMED and bool(container.duration)
            try:
                yield from paced(_decoded(container), stop, 1 if is_recording else CATCH_UP_SPEED)
            except (av.FFmpegError, OSError) as error:
                raise SourceTrouble(f"{self.name} dropped: {_cause(error)}. Reconnecting.") from None
        if not is_recording and not stop.is_set():
            raise SourceTrouble(f"{self.name} dropped. Reconnecting.")

    def _open(self, relay: TlsRelay | None) -> InputContainer:
        url, options = self._through(relay) if relay else (self.url, {})
        options |= OPTIONS | SCHEME_OPTIONS.get(self._parts.scheme, {})
        try:
            container: InputContainer = av.open(
                url, container_options=options, timeout=(OPEN_SECONDS, SILENT_SECONDS), **LENIENT_TAGS
            )
        except (av.FFmpegError, OSError) as error:
            raise self._failure((relay and relay.failure) or error) from None
        self._has_opened = True
        return container

    def _through(self, relay: TlsRelay) -> tuple[str, dict[str, str]]:
        """The relay's address, and the options that still call the camera by its own name."""
        parts = self._parts
        login, at, _ = parts.netloc.rpartition("@")
        url = parts._replace(scheme=parts.scheme[:-1], netloc=f"{login}{at}{LOOPBACK}:{relay.port}").geturl()
        naming = {
            "https": {"headers": f"Host: {self._netloc}\r\n"},
            "rtmps": {"rtmp_tcurl": self.name + parts.path.rpartition("/")[0]},
        }
        return url, naming.get(parts.scheme, {})

    def _failure(self, error: av.FFmpegError | OSError) -> Exception:
        if isinstance(error, UntrustedCertificate):
            fault = (
                "another certificate than the one accepted" if self._accepted else "an untrusted certificate"
            )
            message = (
                f"{self.name} has {fault} ({_cause(error)}), so nothing was sent to it. If it is your "
                f"camera's own, run: cardref cameras --accept {self.name} {error.fingerprint}"
            )
            return SourceTrouble(message) if self._has_opened else BadInput(message)
        if not self._has_opened and (cause := HOPELESS.get(type(error))):
            return BadInput(f"{self.name} {cause}")
        # FFmpeg says no more than this of a protocol that is not on its list.
        hint = " If it leads on to an https address, give that one." * isinstance(error, av.ArgumentError)
        return SourceTrouble(f"{self.name} cannot be opened: {_cause(error)}.{hint} Trying again.")


class StreamClock:
    """A time for each frame that always rises, whatever the camera's own clock does."""

    def __init__(self) -> None:
        self._t = self._arrived = 0.0
        self._stamp: float | None = None
        self._interval = 1 / USUAL_FRAME_RATE
        self._has_started = False

    def time_of(self, stamp: float | None, arrived: float) -> float:
        if self._has_started:
            self._t += self._step(stamp, arrived - self._arrived)
        self._stamp, self._arrived, self._has_started = stamp, arrived, True
        return self._t

    def _step(self, stamp: float | None, waited: float) -> float:
        if stamp is not None and self._stamp is not None:
            if abs(step := stamp - self._stamp) > BREAK_SECONDS:
                return BREAK_SECONDS
            if step > 0:
                self._interval = min(step, LONGEST_INTERVAL)
                return step
        # The clock was adjusted, or a frame has no stamp. Pictures were lost only if none came for a while.
        return min(waited, BREAK_SECONDS) if waited > LONGEST_INTERVAL else self._interval


def _is_spellable(host: str) -> bool:
    try:
        return bool(host.encode("idna"))
    except UnicodeError:
        return False


def _cause(error: av.FFmpegError | OSError) -> str:
    if isinstance(error, av.ExitError | TimeoutError):
        return "it does not answer"
    # The error's full text holds the URL, and so perhaps a password.
    return str(error.strerror or "the connection failed").lower().rstrip(".")


def _decoded(container: InputContainer) -> Iterator[DecodedFrame]:
    stream = container.streams.video[0]
    stream.codec_context.options = {"max_pixels": str(MAX_SIDE**2)}
    is_timed, clock = container.format.name not in UNTIMED, StreamClock()
    for packet in container.demux(stream):
        # A stream that is joined midway starts with pictures that cannot be decoded.
        with suppress(av.InvalidDataError):
            for picture in stream.decode(packet):
                if not picture.is_corrupt:
                    now = time.perf_counter()
                    stamp = now if not is_timed else None if picture.pts is None else picture.time
                    yield DecodedFrame(planar(picture), clock.time_of(stamp, now))


def planar(picture: av.VideoFrame) -> av.VideoFrame:
    """Several threads read a live frame, which is safe only while none has to convert it."""
    return picture if PLANAR_YUV.fullmatch(picture.format.name) else picture.reformat(format="yuv420p")
