"""Teaching a deck from the setup page."""

from pathlib import Path

from fastapi import APIRouter, Request
from starlette.concurrency import run_in_threadpool

from cardref.decks import new_deck_path
from cardref.saved.database import CannotSave
from cardref.server.guards import UPLOADS
from cardref.server.live.routes import TheLive
from cardref.server.requests import upload_chunks
from referee.errors import BadInput
from vision.media.frames import Image

MAX_PHOTO_BYTES = 100 * 2**20
PHOTO_BODY = {"requestBody": {"content": {"image/*": {"schema": {"type": "string", "format": "binary"}}}}}

router = APIRouter(tags=["decks"])


@router.post("/api/live/deck", status_code=204)
def learn_from_camera(live: TheLive, name: str) -> None:
    """Learn the deck that lies under the camera: one suit to a row, from ace to king."""
    frame, _ = live.table.shown
    if frame is None:
        raise BadInput("the camera has no picture yet")
    _learn(new_deck_path(name), "the camera's picture", frame.crop(0, 0, *frame.size))


@router.post(f"{UPLOADS}/deck", status_code=204, openapi_extra=PHOTO_BODY)
async def learn_from_photo(request: Request, name: str) -> None:
    """Learn a deck from one photo of it: one suit to a row, from ace to king."""
    from vision.media.photos import read_photo

    path = new_deck_path(name)
    photo = b"".join([chunk async for chunk in upload_chunks(request, MAX_PHOTO_BYTES)])
    await run_in_threadpool(lambda: _learn(path, "the photo", read_photo(photo)))


def _learn(path: Path, called: str, image: Image) -> None:
    from vision.detection.decks import LearnedDeck

    try:
        LearnedDeck.from_photos([(called, image)]).save(path)
    except OSError as error:
        raise CannotSave(f"cannot save the deck: {error.strerror}") from None
