"""What routes ask for: the library, a game, a body of limited size."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import Depends, HTTPException, Request

from cardref.saved.library import Library
from cardref.saved.saved_game import SavedGame


def _library(request: Request) -> Library:
    library: Library = request.app.state.library
    return library


TheLibrary = Annotated[Library, Depends(_library)]


def _game(library: TheLibrary, game_id: int) -> SavedGame:
    return library.open(game_id)


TheGame = Annotated[SavedGame, Depends(_game)]


async def upload_chunks(request: Request, limit_bytes: int) -> AsyncIterator[bytes]:
    """The body of a request under `guards.UPLOADS`, refused as soon as it is known to be too large."""
    too_large = HTTPException(413, f"The limit for this upload is {limit_bytes // 2**20:,} MiB.")
    declared = request.headers.get("content-length", "")
    if declared.isdigit() and int(declared) > limit_bytes:
        raise too_large
    received = 0
    async for chunk in request.stream():
        received += len(chunk)
        if received > limit_bytes:
            raise too_large
        yield chunk
