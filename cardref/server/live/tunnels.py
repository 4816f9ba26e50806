"""The live table's WebSockets over plain requests, for browsers that refuse a self-signed socket."""

import asyncio
import secrets
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, Literal

from fastapi import APIRouter, Body, Depends, HTTPException, Request
from starlette.types import ASGIApp, Message, Scope

from cardref.server.access import SOCKET, allows
from cardref.server.guards import NOT_ALLOWED, UPLOADS
from cardref.server.listener import MAX_MESSAGE_BYTES
from cardref.shapes import Shape
from referee.errors import BadInput

# Before each message from a page: whether it is text, and its length.
HEAD = struct.Struct("<?I")
POLL_SECONDS = 5.0
# A page that has not asked for news for this long has gone.
ABANDONED_SECONDS = 15.0
MOST_TUNNELS = 32
WAITING_MESSAGES = 64

router = APIRouter(tags=["live"])


class Closing(Shape):
    code: int = 1000
    reason: str = ""


class TunnelNews(Shape):
    messages: tuple[str, ...]
    closed: Closing | None


class TunnelId(Shape):
    id: str


class Tunnel:
    """Plays the server's part to a WebSocket route, which cannot tell the difference."""

    def __init__(self, app: ASGIApp, scope: Scope) -> None:
        self.from_page: asyncio.Queue[Message] = asyncio.Queue(WAITING_MESSAGES)
        self.from_page.put_nowait({"type": "websocket.connect"})
        self._to_page: asyncio.Queue[Message] = asyncio.Queue(WAITING_MESSAGES)
        self._deadline = asyncio.timeout(ABANDONED_SECONDS)
        self.task = asyncio.create_task(self._run(app, scope))

    async def news(self) -> TunnelNews:
        """Waits a while for some."""
        self._deadline.reschedule(asyncio.get_running_loop().time() + ABANDONED_SECONDS)
        events = []
        with suppress(TimeoutError):
            async with asyncio.timeout(POLL_SECONDS):
                events.append(await self._to_page.get())
        events += [self._to_page.get_nowait() for _ in range(self._to_page.qsize())]
        closings = (Closing.model_validate(each) for each in events if each["type"] == "websocket.close")
        texts = tuple(each["text"] for each in events if each["type"] == "websocket.send")
        return TunnelNews(messages=texts, closed=next(closings, None))

    async def _run(self, app: ASGIApp, scope: Scope) -> None:
        with suppress(TimeoutError):
            async with self._deadline:
                await app(scope, self.from_page.get, self._to_page.put)
                # The page has yet to collect the last words.
                await self._to_page.put({"type": "websocket.close"})
                await asyncio.sleep(POLL_SECONDS)


async def _tunnel(request: Request, tunnel_id: str) -> Tunnel:
    tunnel: Tunnel | None = request.app.state.tunnels.get(tunnel_id)
    # Each listener has a loop of its own.
    if tunnel is None or tunnel.task.get_loop() is not asyncio.get_running_loop():
        raise HTTPException(404, "That tunnel has closed.")
    return tunnel


TheTunnel = Annotated[Tunnel, Depends(_tunnel)]


@router.post("/api/live/tunnels")
async def open_tunnel(
    request: Request, route: Annotated[Literal["verdicts", "camera"], Body(embed=True)]
) -> TunnelId:
    """Open one of the live table's WebSockets, to be used through plain requests."""
    tunnels: dict[str, Tunnel] = request.app.state.tunnels
    if len(tunnels) >= MOST_TUNNELS:
        raise HTTPException(503, "Too many pages are open.")
    path, role = f"/api/live/{route}", request.scope["role"]
    if not allows(role, SOCKET, path, None):
        raise HTTPException(403, NOT_ALLOWED)
    scope = {
        "type": "websocket",
        "path": path,
        "role": role,
        "query_string": b"views=true",
        "headers": request.scope["headers"],
    }
    tunnel_id = secrets.token_hex(16)
    tunnels[tunnel_id] = Tunnel(request.app, scope)
    tunnels[tunnel_id].task.add_done_callback(lambda _: tunnels.pop(tunnel_id))
    return TunnelId(id=tunnel_id)


@router.get("/api/live/tunnels/{tunnel_id}")
async def tunnel_news(tunnel: TheTunnel) -> TunnelNews:
    """What the socket has said since the last call. It waits up to 5 s for something."""
    return await tunnel.news()


@router.post(f"{UPLOADS}/tunnels/{{tunnel_id}}", status_code=204)
async def send_through_tunnel(request: Request, tunnel: TheTunnel) -> None:
    """Messages for the socket, each after a byte that is 1 for text and a little-endian 32-bit length."""
    batch = bytearray()
    async for part in request.stream():
        batch += part
        if len(batch) > MAX_MESSAGE_BYTES:
            raise HTTPException(413, f"A request may hold {MAX_MESSAGE_BYTES // 2**20} MiB at most.")
    for message in list(_unpacked(bytes(batch))):
        try:
            await asyncio.wait_for(tunnel.from_page.put(message), POLL_SECONDS)
        except TimeoutError:
            raise HTTPException(404, "That tunnel has closed.") from None


@router.delete("/api/live/tunnels/{tunnel_id}", status_code=204)
async def close_tunnel(tunnel: TheTunnel) -> None:
    """Hang up."""
    tunnel.task.cancel()


def _unpacked(batch: bytes) -> Iterator[Message]:
    at = 0
    while at + HEAD.size <= len(batch):
        is_text, length = HEAD.unpack_from(batch, at)
        at += HEAD.size + length
        body = batch[at - length : at]
        content = {"text": body.decode(errors="replace")} if is_text else {"bytes": body}
        yield {"type": "websocket.receive", **content}
    if at != len(batch):
        raise BadInput("The last message is cut off.")
