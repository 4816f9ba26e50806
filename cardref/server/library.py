"""The library: list, rename and delete saved games, and review an uploaded video."""

import secrets
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Body, HTTPException, Query, Request
from pydantic import Field, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from cardref import pipeline
from cardref.review.reviewing import MAX_TITLE_LENGTH, review, title_of
from cardref.saved.database import CannotSave
from cardref.saved.rows import NotFound
from cardref.server.guards import UPLOADS
from cardref.server.jobs import Job, JobJson, TheJobs
from cardref.server.requests import TheGame, TheLibrary, upload_chunks
from cardref.settings import Settings, first_problem, one_line
from cardref.shapes import GameInfo, Shape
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


class Listing(Shape):
    games: tuple[Entry, ...]
    reviews: tuple[JobJson, ...] = Field(description="Those that wait, run or have failed.")
    disk_bytes: int
    max_upload_bytes: int


@router.get("/api/games")
def list_games(library: TheLibrary, jobs: TheJobs) -> Listing:
    """Every saved game, the newest first."""
    reviews = [
        JobJson.model_validate(job) for job in jobs.all() if job.kind == "review" and job.state != "done"
    ]
    entries = []
    for info in library.games():
        # It may have been deleted meanwhile.
        with suppress(NotFound):
            keeps_video = info.video is not None and info.video.is_relative_to(library.folder_of(info.id))
            entries.append(Entry(info=info, disk_bytes=library.disk_bytes(info.id), keeps_video=keeps_video))
    return Listing(
        games=tuple(entries),
        reviews=tuple(reviews),
        disk_bytes=sum(entry.disk_bytes for entry in entries),
        max_upload_bytes=MAX_UPLOAD_BYTES,
    )


@router.patch("/api/games/{game_id}")
def rename(game: TheGame, title: Annotated[str, Body(embed=True, max_length=MAX_TITLE_LENGTH)]) -> GameInfo:
    if not one_line(title):
        raise BadInput("a game needs a title")
    game.update(title=one_line(title))
    return game.info


@router.delete("/api/games/{game_id}", status_code=204)
def delete(library: TheLibrary, jobs: TheJobs, game: TheGame) -> None:
    """Delete a game with its evidence and any video that it keeps. The user's own file stays."""
    if game.listeners and not game.info.finished:
        raise HTTPException(409, "This game is being played. Start a new one on the dashboard first.")
    for job in jobs.all():
        if job.game == game.id:
            jobs.remove(job)
    # Cancelling its review has deleted it already.
    with suppress(NotFound):
        library.delete(game.id)


@router.post(f"{UPLOADS}/video", status_code=202)
async def upload(
    request: Request,
    library: TheLibrary,
    jobs: TheJobs,
    name: FileName,
    settings: Annotated[str, Query(description="Game, rules and names, as JSON.")] = "{}",
) -> JobJson:
    """Review the video that is the body of this request."""
    chosen = _settings(settings)
    game = await run_in_threadpool(library.create, chosen, title_of(name), live=False)

    def discard() -> None:
        with suppress(NotFound):
            library.delete(game.id)

    def work(job: Job) -> None:
        review(game, video, pipeline.table_watcher(chosen), job.report)

    try:
        path = await receive_video(request, library.game_folder(game.id), name)
        video = await run_in_threadpool(Video, path, one_line(name))
        await run_in_threadpool(game.update, video=path)
    except BaseException:
        discard()
        raise
    return JobJson.model_validate(jobs.start("review", game.id, game.info.title, work, undo=discard))


async def receive_video(request: Request, folder: Path, name: str) -> Path:
    """Streams the body to a new file in `folder`. No part of its path comes from the sender."""
    suffix = next((each for each in SUFFIXES if name.lower().endswith(each)), "")
    path = folder / f"video-{secrets.token_hex(4)}{suffix}"
    declared = request.headers.get("content-length", "")
    if (
        declared.isdigit()
        and shutil.disk_usage(folder).free - SPARE_BYTES < int(declared) <= MAX_UPLOAD_BYTES
    ):
        raise CannotSave("the disk has no room for a copy: run `cardref review` on the file where it is")
    try:
        with path.open("wb") as file:
            async for chunk in upload_chunks(request, MAX_UPLOAD_BYTES):
                await run_in_threadpool(file.write, chunk)
    except BaseException as error:
        path.unlink(missing_ok=True)
        if isinstance(error, ClientDisconnect):
            raise BadInput("the upload was cancelled") from None
        if isinstance(error, OSError):
            raise CannotSave(f"cannot keep the video: {error.strerror}") from None
        raise
    return path


def _settings(text: str) -> Settings:
    try:
        return Settings.model_validate_json(text)
    except ValidationError as error:
        raise BadInput(first_problem(error.errors())) from None
