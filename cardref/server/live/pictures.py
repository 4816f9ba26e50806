"""The live picture for pages: made on demand, shared, and never at the referee's cost."""

import asyncio
import struct
import time
from collections import deque
from contextlib import suppress
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response, WebSocket, WebSocketDisconnect, WebSocketException
from starlette.concurrency import run_in_threadpool

from cardref.live.broadcast import Still
from cardref.live.live_table import LiveTable
from cardref.server.guards import POLICY_VIOLATION
from cardref.server.live.routes import TheLive
from cardref.shapes import OpenViewJson, ViewJson

WAIT_SECONDS = 0.5
POLL_SECONDS = 0.008
LONGEST_SIDES = {"small": 1280, "large": 1920}
# The dashboard needs no more. Nor does a stream get more while the referee cannot keep up.
MODEST_GAP_SECONDS = 1 / 16
# While frames are waiting for the referee, the dashboard gets fewer.
BUSY_GAP_SECONDS = 1 / 2
SHORTEST_REVEAL_MS, LONGEST_DELAY_MS = 10_000, 120_000
# A delayed stream that would need more memory than this gets fewer frames.
MOST_DELAYED_BYTES = 256 * 2**20
# Before each picture: the length of the JSON that comes first.
LENGTH = struct.Struct("<I")

router = APIRouter(prefix="/api/live", tags=["live"])


@router.get("/picture", response_class=Response, responses={200: {"content": {"image/jpeg": {}}}, 204: {}})
async def picture(live: TheLive, seen: int = 0, size: Literal["small", "large"] = "small") -> Response:
    """The camera's picture, with held cards blurred.

    Pass its `picture-number` header back as `seen` to wait for the next.
    """
    table = live.table
    for _ in range(round(WAIT_SECONDS / POLL_SECONDS)):
        gap = BUSY_GAP_SECONDS if table.feed.is_behind else MODEST_GAP_SECONDS
        newest = table.broadcast.newest()
        if newest is not live.still and (not seen or time.perf_counter() - live.still_at >= gap):
            live.still, live.still_at = newest, time.perf_counter()
        if (still := live.still) and still.number != seen:
            jpeg = await run_in_threadpool(still.jpeg, LONGEST_SIDES[size])
            headers = {"picture-number": str(still.number), "cache-control": "no-store"}
            return Response(jpeg, media_type="image/jpeg", headers=headers)
        await asyncio.sleep(POLL_SECONDS)
    return Response(status_code=204)


@router.websocket("/pictures")
async def pictures(
    live: TheLive,
    page: WebSocket,
    delay: Annotated[int, Query(ge=0, le=LONGEST_DELAY_MS)] = 0,
    held: bool = False,
) -> None:
    """Each frame with its view. The delay is kept here, so that no page has a held card before its time."""
    if held and delay < SHORTEST_REVEAL_MS:
        raise WebSocketException(POLICY_VIOLATION, f"Held cards need a delay of {SHORTEST_REVEAL_MS} ms.")
    await page.accept()
    hanging_up = asyncio.create_task(_until_closed(page))
    stream = DelayedStream(live.table, delay / 1000, held)
    try:
        # Sending to a page that has just gone raises one or the other.
        with suppress(WebSocketDisconnect, RuntimeError):
            while not hanging_up.done():
                has_taken = await stream.take()
                for message in stream.due():
                    await page.send_bytes(message)
                await asyncio.sleep(0 if has_taken else POLL_SECONDS)
    finally:
        hanging_up.cancel()


async def _until_closed(page: WebSocket) -> None:
    while (await page.receive())["type"] != "websocket.disconnect":
        pass


class DelayedStream:
    """One page's messages, from when they are made until they may be sent."""

    def __init__(self, table: LiveTable, delay: float, reveal: bool) -> None:
        self._table, self._delay, self._reveal = table, delay, reveal
        self._messages: deque[tuple[float, bytes]] = deque()
        newest = table.broadcast.newest()
        self._number = newest.number - 1 if newest else 0
        self._resting_until = 0.0

    async def take(self) -> bool:
        """Whether there was a new frame."""
        if (still := self._table.broadcast.after(self._number)) is None:
            return False
        self._number, now = still.number, time.perf_counter()
        if now >= self._resting_until:
            message = await run_in_threadpool(self._packed, still)
            self._messages.append((now + self._delay, message))
            for_memory = self._delay * len(message) / MOST_DELAYED_BYTES
            self._resting_until = now + max(for_memory, MODEST_GAP_SECONDS * self._table.feed.is_struggling)
        return True

    def due(self) -> list[bytes]:
        messages = []
        while self._messages and self._messages[0][0] <= time.perf_counter():
            messages.append(self._messages.popleft()[1])
        return messages

    def _packed(self, still: Still) -> bytes:
        shape = OpenViewJson if self._reveal else ViewJson
        view = shape.model_validate(still.view).model_dump_json().encode() if still.view else b"null"
        return LENGTH.pack(len(view)) + view + still.jpeg(reveal=self._reveal)
