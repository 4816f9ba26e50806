"""Routes on the live table. Its game's verdicts and corrections are under /api/games, like any other's."""

import asyncio
import math
import struct
from collections import Counter
from contextlib import suppress
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Request, Response, WebSocket, WebSocketDisconnect
from pydantic import BaseModel, ConfigDict, Field
from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection

from cardref.live.table import LiveTable
from cardref.server.live.audience import Audience
from cardref.server.live.launcher import launcher_page
from cardref.server.live.phone import PhoneDoor, PhoneLinks
from cardref.server.live.pictures import Pictures
from cardref.server.live.status import Status
from cardref.settings import Settings
from cardref.shapes import Shape
from vision.media.cameras import list_cameras
from vision.media.remote import RemoteCamera

PICTURE_WAIT_SECONDS = 0.5
PICTURE_POLL_SECONDS = 0.02
# The first bytes of a camera's message: when the picture was taken, in seconds.
STAMP = struct.Struct("<d")
MALFORMED, REPLACED = 1003, 4000

router = APIRouter(prefix="/api/live", tags=["live"])


class Live:
    """What the routes of one live table share."""

    def __init__(self, table: LiveTable, audience: Audience, phones: PhoneDoor) -> None:
        self.table = table
        self.audience = audience
        self.phones = phones
        self.pictures = {"small": Pictures(table, 1280), "large": Pictures(table, 1920)}
        #: The one page whose camera is used: the last to offer it.
        self.camera_page: WebSocket | None = None


def _live(connection: HTTPConnection) -> Live:
    live: Live = connection.app.state.live
    return live


TheLive = Annotated[Live, Depends(_live)]


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Switches(_Body):
    paused: bool | None = None
    muted: bool | None = None
    no_game: bool | None = Field(default=None, description="Just show the cards, and referee nothing.")


class NextGame(_Body):
    resume: int | None = Field(default=None, description="A saved game to carry on with. Else a new one.")


class PilePlace(_Body):
    pile: str
    x: float = Field(ge=0, le=10_000)
    y: float = Field(ge=0, le=10_000)


class PhoneRequest(_Body):
    address: str | None = None


class CameraChoice(Shape):
    camera: str = Field(description="For the `camera` setting.")
    name: str


class OverlayLink(Shape):
    url: str
    has_token: bool


@router.get("")
def status(live: TheLive) -> Status:
    """The source, and the id of the game being played."""
    return live.audience.status()


@router.patch("")
def switch(live: TheLive, switches: Switches) -> Status:
    """Pause, mute, or set the game aside."""
    if switches.no_game is not None:
        live.table.set_game_aside(switches.no_game)
    if switches.paused is not None:
        live.table.pause(switches.paused)
    if switches.muted is not None:
        live.audience.muted = switches.muted
    return live.audience.status()


@router.put("/settings")
def change_settings(live: TheLive, settings: Settings, new_game: bool = False) -> Status:
    """Set the table up, and remember it. `new_game`, another game or another seating starts a new game."""
    live.table.change_settings(settings, new_game)
    live.audience.needs_setup = False
    return live.audience.status()


@router.post("/game")
def next_game(live: TheLive, wanted: NextGame) -> Status:
    """Leave this game for a new one, or for one that was left unfinished."""
    if wanted.resume is None:
        live.table.new_game()
    else:
        live.table.resume(wanted.resume)
    return live.audience.status()


@router.delete("/resumable")
def decline_resuming(live: TheLive) -> Status:
    """Say that the game which was left unfinished is over."""
    live.table.decline_resuming()
    return live.audience.status()


@router.post("/piles", status_code=204)
def move_pile(live: TheLive, place: PilePlace) -> None:
    """Say where a pile really lies, in pixels of the frame."""
    live.table.move_pile(place.pile, (place.x, place.y))


@router.get("/cameras")
def cameras() -> list[CameraChoice]:
    """The cameras that are plugged in."""
    found = list_cameras()
    namesakes = Counter(camera.name for camera in found)
    # Names outlast numbers, which change with the order of plugging in.
    return [
        CameraChoice(camera=each.name if namesakes[each.name] == 1 else str(each.number), name=each.name)
        for each in found
    ]


@router.get("/picture", response_class=Response, responses={200: {"content": {"image/jpeg": {}}}, 204: {}})
async def picture(live: TheLive, seen: int = 0, size: Literal["small", "large"] = "small") -> Response:
    """The camera's picture. Pass its `picture-number` header back as `seen` to wait for the next."""
    pictures = live.pictures[size]
    for _ in range(round(PICTURE_WAIT_SECONDS / PICTURE_POLL_SECONDS)):
        if pictures.is_due(seen):
            number, jpeg = await run_in_threadpool(pictures.newest)
            headers = {"picture-number": str(number), "cache-control": "no-store"}
            return Response(jpeg, media_type="image/jpeg", headers=headers)
        await asyncio.sleep(PICTURE_POLL_SECONDS)
    return Response(status_code=204)


@router.post("/phone")
def let_phones_in(live: TheLive, wanted: PhoneRequest) -> PhoneLinks:
    """Start listening on the local network, with HTTPS and a token, and give the links for a phone."""
    return live.phones.open(wanted.address)


OverlayOptions = Annotated[str, Query(pattern=r"^[a-z0-9=&.]*$", description="The overlay's query string.")]


@router.get("/overlay-link")
def overlay_link(request: Request, options: OverlayOptions = "") -> OverlayLink:
    """The overlay's address, with the token if this listener needs one."""
    token = request.scope.get("token")
    query = "&".join(filter(None, (options, token and f"token={token}")))
    return OverlayLink(url=str(request.url.replace(path="/overlay", query=query)), has_token=bool(token))


@router.get("/overlay-file", response_class=Response, responses={200: {"content": {"text/html": {}}}})
def overlay_file(request: Request, options: OverlayOptions = "") -> Response:
    """A local file for OBS, which waits until cardref is running and then shows the overlay."""
    headers = {"content-disposition": 'attachment; filename="cardref-overlay.html"'}
    return Response(
        launcher_page(overlay_link(request, options).url), media_type="text/html", headers=headers
    )


@router.websocket("/verdicts")
async def verdicts(live: TheLive, page: WebSocket, views: bool = False) -> None:
    await live.audience.serve(page, views)


@router.websocket("/camera")
async def camera(live: TheLive, page: WebSocket) -> None:
    """Takes a timestamp and a frame in each message, and answers each, so that the page sends no backlog."""
    await page.accept()
    live.camera_page = page
    while (message := await page.receive())["type"] != "websocket.disconnect":
        data, source = message.get("bytes") or b"", live.table.feed.source
        if live.camera_page is not page:
            return await page.close(REPLACED, "Another page is the camera now.")
        if not isinstance(source, RemoteCamera):
            return await page.close(REPLACED, "cardref is using another camera. Change it in Setup.")
        if len(data) <= STAMP.size or not math.isfinite(t := STAMP.unpack_from(data)[0]) or abs(t) > 1e10:
            return await page.close(MALFORMED, "Send a timestamp and a frame.")
        source.receive(t, data[STAMP.size :])
        with suppress(WebSocketDisconnect):
            await page.send_text("next")
    return None
