"""The library: list, rename and delete saved games, and review an uploaded video."""

import secrets
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Body, Query, Request
from pydantic import BaseModel, Field, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from cardref.choosing import chosen_or_not, with_seats
from cardref.club.counting import counted_as
from cardref.club.entering import is_entered
from cardref.home import write_through
from cardref.reviews.reviewing import MAX_TITLE_LENGTH, check_slowed, title_of
from cardref.saved.database import CannotSave, Damaged
from cardref.saved.drafts import draft
from cardref.saved.library import InUse
from cardref.saved.results import MeasuredResult
from cardref.saved.rows import NotFound
from cardref.server.guards import UPLOADS
from cardref.server.jobs import JobJson, TheJobs
from cardref.server.requests import TheGame, TheLibrary, upload_chunks
from cardref.server.reviews import queue_review
from cardref.settings import Settings, first_problem, one_line
from cardref.shapes import GameInfo, Shape
from referee.cards import Player
from referee.errors import BadInput
from vision.media.video import SUFFIXES, Video

# Over an hour of a phone's 4K at 60 frames a second.
MAX_UPLOAD_BYTES = 32 * 2**30
# An upload never takes the room that saving a game needs.
SPARE_BYTES = 200 * 2**20

router = APIRouter(tags=["library"])
FileName = Annotated[str, Query(max_length=1000, description="What the file is called.")]


class Entry(Shape):
    info: GameInfo
    disk_bytes: int
    keeps_video: bool = Field(description="Whether the video is in the data folder, and goes with the game.")
    entered: bool = Field(description="Whether it is only a result, which can be edited.")
    in_use: bool = Field(description="Whether it is being played or reviewed now.")
    result: MeasuredResult | None = Field(description="Null if the game is too damaged to judge.")
    outcome: str = Field(description="The result in words.")
    counted_as: int | None = Field(description="Another review of the same game, which counts in its place.")


class Listing(Shape):
    games: tuple[Entry, ...]
    reviews: tuple[JobJson, ...] = Field(description="Those that wait, run or have failed.")
    disk_bytes: int
    max_upload_bytes: int
    damaged: tuple[int, ...] = Field(description="The ids of games that cannot be read.")
    disk_full: bool


@router.get("/api/games")
def list_games(library: TheLibrary, jobs: TheJobs) -> Listing:
    """Every saved game, the newest first."""
    reviews = [
        JobJson.model_validate(job) for job in jobs.all() if job.kind == "review" and job.state != "done"
    ]
    library.sweep()
    games, damaged = library.survey()
    results = {game.info.id: game for game in library.results()}
    counted = counted_as(results.values())
    entries = []
    for info in games:
        # It may have been deleted meanwhile.
        with suppress(NotFound):
            keeps_video = info.video is not None and info.video.is_relative_to(library.folder_of(info.id))
            in_use = not info.finished and library.is_held(info.id)
            size = library.disk_bytes(info.id)
            played = results.get(info.id)
            entries.append(
                Entry(
                    info=info,
                    disk_bytes=size,
                    keeps_video=keeps_video,
                    entered=is_entered(info),
                    in_use=in_use,
                    result=played.result if played else None,
                    outcome=played.outcome if played else "No result",
                    counted_as=counted.get(info.id),
                )
            )
    return Listing(
        games=tuple(entries),
        reviews=tuple(reviews),
        disk_bytes=sum(entry.disk_bytes for entry in entries),
        max_upload_bytes=MAX_UPLOAD_BYTES,
        damaged=tuple(damaged),
        disk_full=library.is_disk_full,
    )


@router.patch("/api/games/{game_id}")
def rename(game: TheGame, title: Annotated[str, Body(embed=True, max_length=MAX_TITLE_LENGTH)]) -> GameInfo:
    """Give a game another title."""
    if not one_line(title):
        raise BadInput("a game needs a title")
    game.update(title=one_line(title))
    return game.info


@router.delete("/api/games/{game_id}", status_code=204)
def delete(library: TheLibrary, jobs: TheJobs, game_id: int) -> None:
    """Delete a game with its evidence and any video that it keeps. The user's own file stays."""
    # A damaged game cannot be opened, and can still be deleted.
    with suppress(Damaged):
        info = library.open(game_id).info
        if info.live and not info.finished and library.is_held(game_id):
            raise InUse("This game is being played. Start a new one on its dashboard first.")
    jobs.remove_all(game_id)
    # Cancelling its review has deleted it already.
    with suppress(NotFound):
        library.delete(game_id)


@router.post(f"{UPLOADS}/video", status_code=202)
async def upload(
    request: Request,
    library: TheLibrary,
    jobs: TheJobs,
    name: FileName,
    settings: Annotated[str, Query(description="As JSON. With no `game`, the table tells.")] = "{}",
    slowed: Annotated[float | None, Query(description="Of slow motion. Else the file's tag says.")] = None,
) -> JobJson:
    """Review the video that is the body of this request."""
    chosen = _settings(settings)
    check_slowed(slowed)
    with draft() as path:
        await receive_video(request, path)
        await run_in_threadpool(Video, path, one_line(name))
        return await run_in_threadpool(
            queue_review, library, jobs, chosen, title_of(name), path, kept_name(name), slowed
        )


def kept_name(name: str) -> str:
    """What an uploaded video is called in its game's folder. No part of it comes from the sender."""
    suffix = next((each for each in SUFFIXES if name.lower().endswith(each)), "")
    return f"video-{secrets.token_hex(4)}{suffix}"


async def receive_video(request: Request, path: Path) -> None:
    declared = request.headers.get("content-length", "")
    room = shutil.disk_usage(path.parent).free - SPARE_BYTES
    if declared.isdigit() and room < int(declared) <= MAX_UPLOAD_BYTES:
        raise CannotSave("the disk has no room for a copy: run `cardref review` on the file where it is")
    try:
        with path.open("wb") as file:
            async for chunk in upload_chunks(request, MAX_UPLOAD_BYTES):
                await run_in_threadpool(file.write, chunk)
        await run_in_threadpool(write_through, path)
    except ClientDisconnect:
        raise BadInput("the upload was cancelled") from None
    except OSError as error:
        raise CannotSave(f"cannot keep the video: {error.strerror}") from None


class _Wanted(BaseModel, extra="allow"):
    game: str | None = None
    rules: dict[str, str] = {}
    names: dict[Player, str] = {}


def _settings(text: str) -> Settings:
    try:
        wanted = _Wanted.model_validate_json(text)
    except ValidationError as error:
        raise BadInput(first_problem(error.errors())) from None
    rules = with_seats(wanted.rules, wanted.names)
    return chosen_or_not(wanted.game, rules, wanted.names).changed(**wanted.model_extra or {})
