"""Carries FFmpeg's connections to a camera over TLS, once the camera has proved who it is.

FFmpeg uses another TLS library on each system. None can pin a certificate, and a playlist's parts are never
checked. So FFmpeg speaks the plain protocol to a port on loopback, and Python does the encrypting.
"""

import asyncio
import hashlib
import ssl
import threading
from concurrent.futures import Future
from contextlib import closing, suppress
from types import TracebackType
from typing import Self

LOOPBACK = "127.0.0.1"
CHUNK_BYTES = 2**16

Connection = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class UntrustedCertificate(OSError):
    def __init__(self, fingerprint: str, reason: str) -> None:
        super().__init__(0, reason)
        self.fingerprint = fingerprint


class TlsRelay:
    """Passes a certificate that an authority signed for this host, or one with the `accepted` fingerprint."""

    def __init__(self, host: str, port: int, accepted: str | None) -> None:
        self._camera, self._accepted = (host, port), accepted
        #: Why the last connection could not be made.
        self.failure: OSError | None = None
        self._started: Future[tuple[asyncio.AbstractEventLoop, int]] = Future()
        self._stop = asyncio.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), name="tls", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        self._loop, self.port = self._started.result()
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()

    async def _serve(self) -> None:
        try:
            server = await asyncio.start_server(self._carry, LOOPBACK, 0)
        except OSError as error:
            self._started.set_exception(error)
            return
        with closing(server):
            self._started.set_result((asyncio.get_running_loop(), server.sockets[0].getsockname()[1]))
            await self._stop.wait()

    async def _carry(self, from_ffmpeg: asyncio.StreamReader, to_ffmpeg: asyncio.StreamWriter) -> None:
        with closing(to_ffmpeg), suppress(asyncio.CancelledError):
            try:
                from_camera, to_camera = await self._connect()
            except OSError as error:
                self.failure = error
                return
            try:
                await asyncio.gather(_copy(from_ffmpeg, to_camera), _copy(from_camera, to_ffmpeg))
            finally:
                to_camera.transport.abort()

    async def _connect(self) -> Connection:
        """Nothing is sent until the certificate has passed."""
        if self._accepted:
            reader, writer = await self._connect_unchecked()
            if _fingerprint(writer) == self._accepted:
                return reader, writer
            writer.transport.abort()
        try:
            return await asyncio.open_connection(*self._camera, ssl=ssl.create_default_context())
        except ssl.SSLError as error:
            _, writer = await self._connect_unchecked()
            fingerprint = _fingerprint(writer)
            writer.transport.abort()
            raise UntrustedCertificate(
                fingerprint, getattr(error, "verify_message", "old encryption")
            ) from None

    async def _connect_unchecked(self) -> Connection:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        # Cameras are seldom updated, and many have none of the few ciphers that Python offers.
        context.set_ciphers("DEFAULT")
        return await asyncio.open_connection(*self._camera, ssl=context)


def _fingerprint(writer: asyncio.StreamWriter) -> str:
    certificate = writer.get_extra_info("ssl_object").getpeercert(binary_form=True)
    return hashlib.sha256(certificate).hexdigest()


async def _copy(source: asyncio.StreamReader, target: asyncio.StreamWriter) -> None:
    with closing(target), suppress(OSError):
        while chunk := await source.read(CHUNK_BYTES):
            target.write(chunk)
            await target.drain()
