"""Routes on the live table. Its game's verdicts and corrections are under /api/games, like any other's."""

import math
import struct
from collections import Counter
from typing import Annotated, Any

from fastapi import (
    APIRouter,
    Depends,
    HTTPException,
    Query,
    Request,
    Response,
    WebSocket,
    WebSocketDisconnect,
)
from pydantic import BaseModel, ConfigDict, Field
from starlette.requests import HTTPConnection

from cardref.live.broadcast import Still
from cardref.live.live_table import LiveTable
from cardref.live.sources import BROWSER
from cardref.server.access import Role, ticket_for
from cardref.server.guards import is_loopback
from cardref.server.live.audience import Audience
from cardref.server.live.launcher import launcher_page
from cardref.server.live.phone_access import PhoneDoor, PhoneLinks
from cardref.server.live.status import Status
from cardref.settings import Settings
from cardref.shapes import FinishJson, Shape
from referee.errors import BadInput
from vision.media.cameras import list_cameras
from vision.media.remote import RemoteCamera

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
        #: The picture that dashboards are being given, and since when.
        self.still: Still | None = None
        self.still_at = 0.0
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


@router.patch("/settings")
def adjust_settings(live: TheLive, changes: dict[str, Any]) -> Status:
    """Change only the settings that are given. A table that has yet to be set up still needs to be."""
    live.table.adjust(changes)
    if not live.audience.needs_setup:
        live.table.remember()
    return live.audience.status()


@router.post("/recognise")
def recognise(live: TheLive) -> Status:
    """From now on, play whichever game the table shows."""
    live.table.recognise()
    return live.audience.status()


@router.post("/camera", status_code=204)
def use_browser(live: TheLive) -> None:
    """Take the picture from a browser's camera."""
    if live.table.is_playback:
        raise BadInput("cardref is playing a file. Run `cardref watch browser` to use this camera.")
    adjust_settings(live, {"camera": BROWSER})


@router.post("/game")
def next_game(request: Request, live: TheLive, wanted: NextGame) -> Status:
    """Leave this game for a new one, or for one that was left unfinished."""
    if wanted.resume is None:
        live.table.new_game()
    elif request.scope["role"] is not Role.OWNER:
        raise HTTPException(403, "Only the table's own dashboard may resume a saved game.")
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


@router.get("/race")
def last_race(live: TheLive) -> FinishJson:
    """With no game, the photo finish of the last race of hands."""
    if race := live.table.sitting.race:
        return FinishJson.of(race[1])
    raise HTTPException(404, "No hands have raced yet.")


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


@router.post("/phone")
def let_phones_in(live: TheLive, wanted: PhoneRequest) -> PhoneLinks:
    """Start listening on the local network, with HTTPS, and give links that last for 12 hours."""
    return live.phones.open(wanted.address)


@router.delete("/phone", status_code=204)
def shut_phones_out(live: TheLive) -> None:
    """End every link that was given for a phone."""
    live.phones.end_evening()


OverlayOptions = Annotated[str, Query(pattern=r"^[a-z0-9=&.]*$", description="The overlay's query string.")]


@router.get("/overlay-link")
def overlay_link(request: Request, options: OverlayOptions = "") -> OverlayLink:
    """The overlay's address, with its own token if this listener needs one."""
    token = ticket_for(Role.OVERLAY).token if request.scope["needs_token"] else None
    url = request.url.replace(
        path="/overlay", query="&".join(filter(None, (options, token and f"token={token}")))
    )
    # OBS refuses a self-signed certificate.
    if port := getattr(request.app.state, "plain_port", None):
        url = url.replace(scheme="http", port=port)
    return OverlayLink(url=str(url), has_token=bool(token))


@router.get("/overlay-file", response_class=Response, responses={200: {"content": {"text/html": {}}}})
def overlay_file(request: Request, options: OverlayOptions = "") -> Response:
    """A local file for OBS, which waits until cardref is running and then shows the overlay."""
    headers = {"content-disposition": 'attachment; filename="cardref-overlay.html"'}
    return Response(
        launcher_page(overlay_link(request, options).url), media_type="text/html", headers=headers
    )


@router.websocket("/verdicts")
async def verdicts(live: TheLive, page: WebSocket, views: bool = False) -> None:
    await live.audience.serve(page, views, page.scope["role"])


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
        source.is_local = bool(page.client and is_loopback(page.client.host))
        source.receive(t, data[STAMP.size :])
        try:
            await page.send_text("next")
        except WebSocketDisconnect:
            break
    return None
