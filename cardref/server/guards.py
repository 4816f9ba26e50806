"""Keeps other web pages and other people away from a camera in someone's home."""

import ipaddress
import socket
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

from cardref.server.access import SOCKET, Role, Ticket, allows

# Settings and corrections are a few hundred bytes.
MAX_BODY_BYTES = 64 * 1024
# Routes under this path read their body as a stream, and apply their own, larger limit.
UPLOADS = "/api/uploads"

NOT_ALLOWED = "This link does not allow that. Use the dashboard on the table's own computer."
POLICY_VIOLATION = 1008

POLICY = (
    "default-src 'self'; img-src 'self' blob: data:; media-src 'self' blob:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors {framers}"
)
# The one page that another of cardref's shows in a frame.
PREVIEWED = "/overlay"
SAFETY_HEADERS = {
    "content-security-policy": POLICY.format(framers="'none'"),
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

    Without `tickets` the listener is taken to be on loopback, and answers to no other name.
    """

    def __init__(
        self, app: ASGIApp, tickets: Callable[[], Sequence[Ticket]] | None = None, host: str = "localhost"
    ) -> None:
        self._app = app
        self._tickets = tickets
        machine = socket.gethostname().lower()
        self._names = {host.lower(), machine, f"{machine}.local"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        connection = HTTPConnection(scope)
        role = self._refusal(connection) or self._role(connection)
        if isinstance(role, Refusal):
            await _refuse(role, scope, receive, send)
            return
        scope["role"], scope["needs_token"] = role, self._tickets is not None
        if scope["type"] == "websocket":
            await self._app(scope, receive, self._while_allowed(connection, send))
        else:
            body = receive if scope["path"].startswith(UPLOADS) else _limited(receive)
            await self._app(scope, body, self._with_headers(connection, send))

    def _refusal(self, connection: HTTPConnection) -> Refusal | None:
        host = connection.headers.get("host", "")
        if not self._answers_to(host):
            return Refusal(403, "cardref does not answer to that host name. Use the address that it printed.")
        if _from_another_site(connection, host):
            return Refusal(403, "Other web pages may not use cardref.")
        return None

    def _role(self, connection: HTTPConnection) -> Role | Refusal:
        """The widest that the visitor has a token for, if it allows this request."""
        if self._tickets is None:
            return Role.OWNER
        held = {ticket.role for ticket in self._matching(_tokens_offered(connection))}
        if not held:
            return Refusal(
                401, "This needs a link with a token, from the dashboard. A phone's lasts for 12 hours."
            )
        if held == {Role.OWNER} and _can_be_overheard(connection):
            return Refusal(403, "From another computer, use the HTTPS address that cardref printed.")
        held -= {Role.OWNER} if _can_be_overheard(connection) else set()
        method, path = connection.scope.get("method", SOCKET), connection.scope["path"]
        allowed = (role for role in Role if role in held and allows(role, method, path, self._game_in_play()))
        return next(allowed, Refusal(403, NOT_ALLOWED))

    def _game_in_play(self) -> int | None:
        live = getattr(self._app.state, "live", None) if isinstance(self._app, Starlette) else None
        return live.table.game.id if live else None

    def _matching(self, tokens: Sequence[str]) -> list[Ticket]:
        tickets = self._tickets() if self._tickets else ()
        return [ticket for ticket in tickets if any(map(ticket.matches, tokens))]

    def _answers_to(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        if is_loopback(name):
            return True
        # Another site can point its own name at this machine, but cannot pose as a bare address.
        return self._tickets is not None and (name in self._names or _is_address(name))

    def _while_allowed(self, connection: HTTPConnection, send: Send) -> Send:
        """A socket would otherwise outlast its token."""

        async def sending(message: Message) -> None:
            if message["type"] == "websocket.send" and isinstance(refusal := self._role(connection), Refusal):
                await send({"type": "websocket.close", "code": POLICY_VIOLATION, "reason": refusal.reason})
                raise WebSocketDisconnect(POLICY_VIOLATION)
            await send(message)

        return sending

    def _with_headers(self, connection: HTTPConnection, send: Send) -> Send:
        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in SAFETY_HEADERS.items():
                    headers.setdefault(name, value)
                if connection.scope["path"] == PREVIEWED:
                    headers["content-security-policy"] = POLICY.format(framers="'self'")
                for ticket in self._matching([connection.query_params.get("token", "")]):
                    secure = "; Secure" if connection.scope["scheme"] == "https" else ""
                    cookie = f"{_cookie_name(connection, ticket.role)}={ticket.token}"
                    headers.append("set-cookie", f"{cookie}; Path=/; HttpOnly; SameSite=Lax{secure}")
            await send(message)

        return sending


def _can_be_overheard(connection: HTTPConnection) -> bool:
    """Whether it came over the network unencrypted."""
    (visitor, _), (own, _) = connection.scope["client"], connection.scope["server"]
    return connection.scope["scheme"] in ("http", "ws") and visitor != own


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


def _cookie_name(connection: HTTPConnection, role: Role) -> str:
    # Browsers share cookies between the ports of one host.
    _, port = connection.scope.get("server") or (None, None)
    return f"cardref-{port}-{role}"


def _tokens_offered(connection: HTTPConnection) -> tuple[str, ...]:
    return (
        connection.query_params.get("token", ""),
        connection.headers.get("authorization", "").removeprefix("Bearer "),
        *(connection.cookies.get(_cookie_name(connection, role), "") for role in Role),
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
        await WebSocket(scope, receive, send).close(POLICY_VIOLATION, refusal.reason)
    else:
        # Without the safety headers: the overlay's local file takes being refused to mean that cardref is up.
        await JSONResponse({"detail": refusal.reason}, refusal.status)(scope, receive, send)
