"""A saved game's video: playing it, converting it for browsers, and finding it after a move."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Body, HTTPException, Request
from fastapi.responses import FileResponse
from pydantic import Field
from starlette.concurrency import run_in_threadpool

from cardref.exports.movies import plays_in_browsers, write_playable
from cardref.reviews.videos import matching, video_of
from cardref.saved.drafts import draft
from cardref.saved.library import Library
from cardref.saved.saved_game import SavedGame
from cardref.server.guards import UPLOADS, is_loopback
from cardref.server.jobs import Job, JobJson, TheJobs
from cardref.server.library_routes import FileName, kept_name, receive_video
from cardref.server.requests import TheGame, TheLibrary
from cardref.settings import one_line
from cardref.shapes import Shape
from referee.errors import BadInput
from vision.media.video import Video
from vision.media.video_file import is_folder

router = APIRouter(tags=["video"])


class VideoStatus(Shape):
    state: Literal["ready", "needs_copy", "missing", "none"]
    problem: str | None = None
    frame_times: tuple[float, ...] = Field(default=(), description="When each frame is shown.")


@router.get("/api/games/{game_id}/playback")
def playback(library: TheLibrary, game: TheGame) -> VideoStatus:
    """Whether the game's video can be played."""
    if game.info.video is None:
        return VideoStatus(state="none")
    try:
        video = _to_play(library, game)
    except BadInput as error:
        return VideoStatus(state="missing", problem=str(error))
    if not plays_in_browsers(video):
        return VideoStatus(state="needs_copy")
    return VideoStatus(state="ready", frame_times=tuple(video.frame_times()))


@router.get("/api/games/{game_id}/video", response_class=FileResponse)
def video(library: TheLibrary, game: TheGame) -> FileResponse:
    """The video, or its playable copy once there is one."""
    return FileResponse(_to_play(library, game).path, media_type="video/mp4")


@router.post("/api/games/{game_id}/playable", status_code=202)
def make_playable(library: TheLibrary, jobs: TheJobs, game: TheGame) -> JobJson:
    """Make a copy that every browser plays, unless one is on its way."""
    source = video_of(game)

    def work(job: Job) -> None:
        write_playable(source, _playable(library, game, source), job.report)

    begun = (
        job for job in jobs.all() if (job.kind, job.game) == ("playable", game.id) and not job.ended.is_set()
    )
    return JobJson.model_validate(next(begun, None) or jobs.start("playable", game.id, game.info.title, work))


@router.put("/api/games/{game_id}/video", status_code=204)
def locate(
    request: Request, game: TheGame, path: Annotated[str, Body(embed=True, pattern=r"^[^\x00]+$")]
) -> None:
    """Say where a video went: its path, or the folder that now holds it. Only on this computer."""
    if request.client is None or not is_loopback(request.client.host):
        raise HTTPException(
            403, "A path can be given only on the computer that runs cardref. Choose the file."
        )
    # Windows' "Copy as path" adds quotation marks.
    place = Path(path.strip().strip("\"'"))
    with suppress(RuntimeError):
        place = place.expanduser()
    if game.info.video and is_folder(place):
        place /= game.info.video.name
    # The later parts of a recording are sought beside the first.
    first, *parts = (each.absolute() for each in (place, *(place.parent / p.name for p in game.info.parts)))
    matching(game, Video([first, *parts], slowed=game.info.slowed))
    game.update(video=first, parts=parts)


@router.put(f"{UPLOADS}/games/{{game_id}}/video", status_code=204)
async def upload_again(request: Request, library: TheLibrary, game: TheGame, name: FileName) -> None:
    """Give a game a copy of its video, which is the body of this request."""
    with draft() as path:
        await receive_video(request, path)
        await run_in_threadpool(lambda: matching(game, Video(path, one_line(name), game.info.slowed)))
        kept = path.replace(library.game_folder(game.id) / kept_name(name))
    await run_in_threadpool(game.update, video=kept, parts=())


def _playable(library: Library, game: SavedGame, original: Video) -> Path:
    # A resumed game's recording grows, and then needs a new copy.
    return library.game_folder(game.id) / f"playable-{original.path.stat().st_size}.mp4"


def _to_play(library: Library, game: SavedGame) -> Video:
    # Even with a copy to play, exports need the original, so a moved one is asked for.
    original = video_of(game)
    copy = _playable(library, game, original)
    return Video(copy, slowed=1) if copy.is_file() else original
