"""Keeps other web pages and other people away from a camera in someone's home."""

import ipaddress
import secrets
import socket
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket

# Settings and corrections are a few hundred bytes.
MAX_BODY_BYTES = 64 * 1024
# Routes under this path read their body as a stream, and apply their own, larger limit.
UPLOADS = "/api/uploads"

SAFETY_HEADERS = {
    "content-security-policy": (
        "default-src 'self'; img-src 'self' blob: data:; media-src 'self' blob:; "
        "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",
}


@dataclass(frozen=True)
class Refusal:
    status: int
    reason: str


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Guard:
    """Checks Host, Origin, token and size on every request and WebSocket of one listener.

    Without a token the listener is taken to be on loopback, and answers to no other name.
    """

    def __init__(self, app: ASGIApp, token: str | None = None, host: str = "localhost") -> None:
        self._app = app
        self._token = token
        machine = socket.gethostname().lower()
        self._names = {host.lower(), machine, f"{machine}.local"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # For routes that hand out links to this listener.
        scope["token"] = self._token
        connection = HTTPConnection(scope)
        if refusal := self._refusal(connection):
            await _refuse(refusal, scope, receive, send)
        elif scope["type"] == "websocket":
            await self._app(scope, receive, send)
        else:
            body = receive if scope["path"].startswith(UPLOADS) else _limited(receive)
            await self._app(scope, body, self._with_headers(connection, send))

    def _refusal(self, connection: HTTPConnection) -> Refusal | None:
        host = connection.headers.get("host", "")
        if not self._answers_to(host):
            return Refusal(403, "cardref does not answer to that host name. Use the address that it printed.")
        if _from_another_site(connection, host):
            return Refusal(403, "Other web pages may not use cardref.")
        if self._token and not any(map(self._is_token, _tokens_offered(connection))):
            return Refusal(401, "This needs the link with the token, which the dashboard shows.")
        return None

    def _answers_to(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        if is_loopback(name):
            return True
        # Another site can point its own name at this machine, but cannot pose as a bare address.
        return self._token is not None and (name in self._names or _is_address(name))

    def _is_token(self, offered: str) -> bool:
        return self._token is not None and secrets.compare_digest(offered.encode(), self._token.encode())

    def _with_headers(self, connection: HTTPConnection, send: Send) -> Send:
        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in SAFETY_HEADERS.items():
                    headers.setdefault(name, value)
                if self._is_token(connection.query_params.get("token", "")):
                    secure = "; Secure" if connection.scope["scheme"] == "https" else ""
                    cookie = f"{_cookie_name(connection)}={self._token}"
                    headers.append("set-cookie", f"{cookie}; Path=/; HttpOnly; SameSite=Lax{secure}")
            await send(message)

        return sending


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


def _from_another_site(connection: HTTPConnection, host: str) -> bool:
    headers = connection.headers
    if (origin := headers.get("origin")) is not None:
        scheme = "https" if connection.scope["scheme"] in ("https", "wss") else "http"
        return origin.lower() != f"{scheme}://{host.lower()}"
    # Pictures and scripts are fetched with no Origin. Following a link is harmless.
    elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site")
    return elsewhere and headers.get("sec-fetch-dest") != "document"


def _cookie_name(connection: HTTPConnection) -> str:
    # Browsers share cookies between the ports of one host.
    _, port = connection.scope.get("server") or (None, None)
    return f"cardref-{port}"


def _tokens_offered(connection: HTTPConnection) -> tuple[str, ...]:
    return (
        connection.query_params.get("token", ""),
        connection.headers.get("authorization", "").removeprefix("Bearer "),
        connection.cookies.get(_cookie_name(connection), ""),
    )


def _limited(receive: Receive) -> Receive:
    received = 0

    async def receiving() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > MAX_BODY_BYTES:
            raise HTTPException(413, f"A request may hold {MAX_BODY_BYTES // 1024} KiB at most.")
        return message

    return receiving


async def _refuse(refusal: Refusal, scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] == "websocket":
        await WebSocket(scope, receive, send).close(1008, refusal.reason)
    else:
        # Without the safety headers: the overlay's local file takes being refused to mean that cardref is up.
        await JSONResponse({"detail": refusal.reason}, refusal.status)(scope, receive, send)
