"""Serves the application on one address, from a thread of its own."""

import asyncio
import errno
import logging
import os
import socket
import sys
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import uvicorn
from starlette.types import ASGIApp

from cardref.server.access import Role, Ticket, ticket_for
from cardref.server.guards import Guard, is_loopback
from referee.errors import BadInput, quoted

DEFAULT_PORT = 8452
# With no port asked for, this many are tried, in case another cardref is running.
PORTS_TRIED = 20
# A 4K frame from a browser's camera, as a JPEG, is under half of this.
MAX_MESSAGE_BYTES = 8 * 2**20
# Windows and macOS let one address and "all addresses" share a port, and the narrower takes the visitors.
PORTS_OVERLAP = sys.platform != "linux"


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """Requests that Ctrl+C cuts short are no fault."""
    was_cancelled = record.exc_info and record.exc_info[0] is asyncio.CancelledError
    return not was_cancelled and "graceful shutdown" not in record.getMessage()


logging.getLogger("uvicorn.error").addFilter(_is_worth_logging)


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # Over TLS a closed WebSocket lingers until its peer answers, and uvicorn raises on closing it again.
        for connection in self.server_state.connections:
            if connection.transport.is_closing():
                connection.shutdown = lambda: None  # type: ignore[method-assign]
        await super().shutdown(sockets)


class Listener:
    """Listens from the moment it is made. Beyond loopback, and over HTTPS, every route needs a token.

    `guests` may change while it listens.
    """

    def __init__(
        self,
        app: ASGIApp,
        host: str = "127.0.0.1",
        port: int | None = None,
        certificate: Path | None = None,
        guests: Sequence[Ticket] = (),
    ) -> None:
        self.host = host
        self._owner = ticket_for(Role.OWNER) if certificate or not is_loopback(host) else None
        standing = [self._owner] if self._owner else []
        if self._owner and not certificate:
            standing.append(ticket_for(Role.OVERLAY))
        self._scheme = "https" if certificate else "http"
        self._socket = _bind(host, port)
        self.port: int = self._socket.getsockname()[1]
        config = uvicorn.Config(
            Guard(app, (lambda: (*standing, *guests)) if standing else None, host),
            lifespan="off",
            log_config=None,
            log_level="error",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            ws_max_size=MAX_MESSAGE_BYTES,
            ws_per_message_deflate=False,
            ssl_certfile=certificate,
            timeout_graceful_shutdown=1,
        )
        self._server = _Server(config)
        self._thread = threading.Thread(target=self._serve, name="server", daemon=True)
        self._thread.start()
        while not self._server.started:
            if not self._thread.is_alive():
                raise BadInput(f"the dashboard could not start on port {self.port}")
            time.sleep(0.01)

    def _serve(self) -> None:
        # Windows' usual loop closes the listening socket for good when one visitor hangs up early.
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            runner.run(self._server.serve([self._socket]))

    def url(self, path: str = "/", host: str | None = None, ticket: Ticket | None = None) -> str:
        """The address of a page, with a token if one is needed: by default, the owner's."""
        ticket = ticket or self._owner
        host = host or {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        token = f"{'&' if '?' in path else '?'}token={ticket.token}" if ticket else ""
        return f"{self._scheme}://{f'[{host}]' if ':' in host else host}:{self.port}{path}{token}"

    def close(self) -> None:
        self._server.should_exit = True
        self._thread.join()
        self._socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def _require_unshared(host: str, port: int, family: socket.AddressFamily) -> None:
    """Raises `OSError` if a listener here would take another's visitors, or lose its own."""
    everywhere, loopback = ("::", "::1") if family == socket.AF_INET6 else ("0.0.0.0", "127.0.0.1")
    # It never listens, so no firewall asks about it.
    with socket.socket(family) as probe:
        # On Windows this option would mean "take the port from its holder".
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name == "posix")
        probe.bind((loopback if host == everywhere else everywhere, port))


def _bind(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for number in range(DEFAULT_PORT, DEFAULT_PORT + PORTS_TRIED) if port is None else [port]:
        try:
            if PORTS_OVERLAP:
                _require_unshared(host, number, family)
            listening = socket.create_server((host, number), family=family)
        except (OSError, TypeError) as error:
            # Windows reserves ranges of ports, and denies access to them.
            if getattr(error, "errno", None) in (errno.EADDRINUSE, errno.EACCES):
                continue
            raise BadInput(
                f"cannot listen on {quoted(host)}: it is not an address of this computer"
            ) from None
        # Connections inherit this. Without it, a verdict can wait 40 ms for the last one's acknowledgement.
        listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listening
    raise BadInput(f"port {port or DEFAULT_PORT} is in use or reserved: choose another with --port")
