"""Teaching a deck from the setup page: it is learned, shown, and only then kept."""

import secrets
from dataclasses import dataclass

import cv2
from fastapi import APIRouter, HTTPException, Request, Response
from starlette.concurrency import run_in_threadpool

from cardref.deck_folder import delete_deck, new_deck_path
from cardref.saved.database import CannotSave
from cardref.server.guards import UPLOADS
from cardref.server.live.routes import TheLive, adjust_settings
from cardref.server.requests import upload_chunks
from referee.errors import BadInput, quoted
from vision.detection.decks import LearnedDeck
from vision.detection.teaching import learn_deck
from vision.media.frames import Image

MAX_PHOTO_BYTES = 100 * 2**20
PHOTO_BODY = {"requestBody": {"content": {"image/*": {"schema": {"type": "string", "format": "binary"}}}}}

router = APIRouter(tags=["decks"])


@dataclass(frozen=True)
class DeckLesson:
    """A deck that has been learned and not yet kept. The server holds only the latest."""

    lesson: str


@router.post("/api/live/deck")
def learn_from_camera(request: Request, live: TheLive) -> DeckLesson:
    """Learn the deck that lies under the camera: one suit to a row, from ace to king."""
    frame, _ = live.table.shown
    if frame is None:
        raise BadInput("the camera has no picture yet")
    return _learn(request, "the camera's picture", frame.crop(0, 0, *frame.size))


@router.post(f"{UPLOADS}/deck", openapi_extra=PHOTO_BODY)
async def learn_from_photo(request: Request) -> DeckLesson:
    """Learn a deck from one photo of it: one suit to a row, from ace to king."""
    from vision.media.photos import read_photo

    photo = b"".join([chunk async for chunk in upload_chunks(request, MAX_PHOTO_BYTES)])
    return await run_in_threadpool(lambda: _learn(request, "the photo", read_photo(photo)))


@router.get("/api/live/deck/{lesson}.png", response_class=Response)
def show_lesson(request: Request, lesson: str) -> Response:
    """Each card's index, over the name that it will be given."""
    sheet = _learned(request, lesson).sheet()
    return Response(cv2.imencode(".png", sheet)[1].tobytes(), media_type="image/png")


@router.put("/api/live/decks/{name}", status_code=204)
def keep_deck(request: Request, live: TheLive, name: str, lesson: str, replace: bool = False) -> None:
    """Keep what was learned, and read the table with it from now on."""
    path, deck = new_deck_path(name), _learned(request, lesson)
    if path.exists() and not replace:
        raise HTTPException(409, f"there is already a deck called {quoted(name)}")
    try:
        deck.save(path)
    except OSError as error:
        raise CannotSave(f"cannot save the deck: {error.strerror}") from None
    _stop_using(live, name)  # a table loads its deck only when the name changes
    adjust_settings(live, {"deck": name})


@router.delete("/api/live/decks/{name}", status_code=204)
def remove_deck(live: TheLive, name: str) -> None:
    """Delete a deck. A table that was using it goes on with an ordinary deck."""
    delete_deck(name)
    _stop_using(live, name)


def _stop_using(live: TheLive, name: str) -> None:
    if live.table.game.settings.deck == name:
        adjust_settings(live, {"deck": None})


def _learn(request: Request, called: str, image: Image) -> DeckLesson:
    lesson = secrets.token_hex(8)
    request.app.state.deck_lessons = {lesson: learn_deck([(called, image)])}
    return DeckLesson(lesson)


def _learned(request: Request, lesson: str) -> LearnedDeck:
    lessons: dict[str, LearnedDeck] = getattr(request.app.state, "deck_lessons", {})
    if lesson not in lessons:
        raise HTTPException(404, "that deck is no longer held: learn it again")
    return lessons[lesson]
