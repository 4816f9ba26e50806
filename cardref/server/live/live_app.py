"""The web application with a live table, or with room for one."""

import threading
from collections.abc import Callable
from functools import partial

from fastapi import APIRouter, FastAPI, Request

from cardref import pipeline
from cardref.live.live_table import LiveTable, how_to_resume
from cardref.saved.library import Library
from cardref.server.app import add_page, create_app
from cardref.server.live import deck_routes, pictures, routes, table_check, tunnels
from cardref.server.live.audience import Audience
from cardref.server.live.phone_access import DASHBOARD, PhoneDoor, network_addresses
from cardref.server.requests import TheLibrary
from cardref.shapes import Shape

router = APIRouter(tags=["library"])
_resuming = threading.Lock()


class Resumed(Shape):
    page: str


def create_live_app(
    table: LiveTable, needs_setup: bool = False, addresses: Callable[[], list[str]] = network_addresses
) -> tuple[FastAPI, routes.Live]:
    """`addresses` are those on which phones may be let in."""
    app = create_app(table.library, home="dashboard.html")
    app.include_router(router)
    return app, _add_table(app, table, needs_setup, addresses)


def create_library_app(library: Library) -> FastAPI:
    """It has no table until a game is resumed."""
    app = create_app(library)
    app.include_router(router)
    return app


def shut_down(app: FastAPI) -> None:
    """Stops all that a library's pages have started."""
    app.state.jobs.close()
    if live := getattr(app.state, "live", None):
        live.phones.close()
        live.table.close()


@router.post("/api/games/{game_id}/resume")
def resume(request: Request, library: TheLibrary, game_id: int) -> Resumed:
    """Carry on with a live game, under its camera or from its file. The answer names its dashboard."""
    with _resuming:
        if live := getattr(request.app.state, "live", None):
            if live.table.game.id != game_id:
                live.table.resume(game_id)
        else:
            settings, source = how_to_resume(library, game_id)
            table = LiveTable(
                library, source, settings, partial(pipeline.table_watcher, live=True), resume=game_id
            )
            table.start()
            _add_table(request.app, table, False, network_addresses)
    return Resumed(page=DASHBOARD)


def _add_table(
    app: FastAPI, table: LiveTable, needs_setup: bool, addresses: Callable[[], list[str]]
) -> routes.Live:
    live = app.state.live = routes.Live(table, Audience(table, needs_setup), PhoneDoor(app, addresses))
    app.include_router(routes.router)
    app.include_router(pictures.router)
    app.include_router(deck_routes.router)
    app.include_router(table_check.router)
    app.state.tunnels = {}
    app.include_router(tunnels.router)
    add_page(app, "/camera", "camera.html")
    add_page(app, "/stream", "stream.html")
    add_page(app, DASHBOARD, "dashboard.html")
    app.openapi_schema = None
    return live
