"""The web application with a live table."""

from collections.abc import Callable

from fastapi import FastAPI

from cardref.live.table import LiveTable
from cardref.server.app import add_page, create_app
from cardref.server.live import decks, routes, tunnels
from cardref.server.live.audience import Audience
from cardref.server.live.phone import PhoneDoor, network_addresses


def create_live_app(
    table: LiveTable, needs_setup: bool = False, addresses: Callable[[], list[str]] = network_addresses
) -> tuple[FastAPI, routes.Live]:
    """`addresses` are those on which phones may be let in."""
    app = create_app(table.library, home="dashboard.html")
    app.state.live = routes.Live(table, Audience(table, needs_setup), PhoneDoor(app, addresses))
    app.include_router(routes.router)
    app.include_router(decks.router)
    app.state.tunnels = {}
    app.include_router(tunnels.router)
    add_page(app, "/camera", "camera.html")
    return app, app.state.live
