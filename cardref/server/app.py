"""The web application. It is only ever served behind a `Guard`."""

import mimetypes
from collections.abc import Callable
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from cardref.saved.database import CannotSave
from cardref.saved.library import InUse, Library
from cardref.saved.rows import NotFound
from cardref.saved.saved_game import Overtaken
from cardref.server import (
    analysis,
    club,
    game_routes,
    highlights,
    jobs,
    library_routes,
    race_routes,
    reviews,
    video_routes,
    wrong_calls,
)
from cardref.settings import first_problem
from referee.errors import BadInput

API_VERSION = "1"
STATIC = Path(__file__).parent.parent / "static"
LIBRARY_PAGES = {
    "/library": "library.html",
    "/review": "review.html",
    "/standings": "standings.html",
    "/who-was-first": "who-was-first.html",
}


def create_app(library: Library, home: str = "library.html") -> FastAPI:
    """Saved games and their pages. `home` is the page at `/`."""
    # FastAPI's own documentation pages load from another site.
    app = FastAPI(title="cardref", version=API_VERSION, docs_url=None, redoc_url=None)
    app.state.library = library
    app.state.was_library_opened = False
    app.state.jobs = jobs.Jobs()
    reviews.take_up_reviews(library, app.state.jobs)
    for routes in (
        game_routes,
        library_routes,
        race_routes,
        reviews,
        analysis,
        video_routes,
        jobs,
        wrong_calls,
        club,
        highlights,
    ):
        app.include_router(routes.router)

    for path, file in {"/": home, "/overlay": "overlay.html", **LIBRARY_PAGES}.items():
        add_page(app, path, file)
    # Windows takes these from its registry, where they are often wrong, and browsers then refuse the files.
    for suffix, kind in {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}.items():
        mimetypes.add_type(kind, suffix)
    app.mount("/static", StaticFiles(directory=STATIC))

    for error, status in {BadInput: 400, NotFound: 404, InUse: 409, Overtaken: 409, CannotSave: 507}.items():
        app.add_exception_handler(error, _answer_with(status))

    @app.exception_handler(RequestValidationError)
    def malformed(request: Request, error: RequestValidationError) -> JSONResponse:
        return JSONResponse({"detail": first_problem(error.errors())}, 400)

    return app


def add_page(app: FastAPI, path: str, file: str) -> None:
    @app.get(path, include_in_schema=False)
    def page() -> FileResponse:
        app.state.was_library_opened |= path in LIBRARY_PAGES
        return FileResponse(STATIC / file, media_type="text/html")


def _answer_with(status: int) -> Callable[[Request, Exception], JSONResponse]:
    return lambda request, error: JSONResponse({"detail": str(error)}, status)
