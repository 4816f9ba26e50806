"""Reviews that the server runs. They are queued in the library, so they outlast the server."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from fastapi import APIRouter

from cardref.reviews.reviewing import Reading, check_slowed, played_before, review_video
from cardref.reviews.videos import video_of
from cardref.saved.database import CannotSave
from cardref.saved.drafts import sweep_drafts
from cardref.saved.library import InUse, Library
from cardref.saved.rows import NotFound
from cardref.saved.saved_game import SavedGame
from cardref.server.jobs import Job, JobJson, Jobs, TheJobs
from cardref.server.requests import TheGame, TheLibrary
from cardref.settings import Settings
from cardref.shapes import GameInfo
from referee.errors import BadInput
from referee.games import find_game
from vision.media.video import Video

router = APIRouter(tags=["library"])


def queue_review(
    library: Library,
    jobs: Jobs,
    settings: Settings,
    title: str,
    video: Path,
    kept_as: str | None,
    slowed: float | None = None,
    again: GameInfo | None = None,
) -> JobJson:
    """A new game of `video`. With `kept_as`, the game has the video in its own folder under that name.

    With no `slowed`, the file's own tag says. `again` is the game that this one reviews afresh.
    """
    check_slowed(slowed)
    slowed = slowed or Video(video, title).slowed
    game = library.create(settings, title, live=False, start=again.start if again else 0, review_of=again)
    try:
        library.hold(game.id)
        library.set_queued(game.id, True)
        game.update(video=_linked(video, library, game, kept_as) if kept_as else video, slowed=slowed)
        if again:
            game.update(parts=again.parts)
    except BaseException:
        _discard(library, game.id)
        raise
    return JobJson.model_validate(_start(library, jobs, game))


def take_up_reviews(library: Library, jobs: Jobs) -> None:
    """Starts again what a server left waiting or running when it stopped, and clears up after it."""
    sweep_drafts()
    # The library still opens if it is damaged or full, or another server is at work in it.
    with suppress(BadInput):
        for game_id in library.queued():
            with suppress(BadInput):
                game = library.open(game_id)
                library.hold(game_id)
                if game.info.video:
                    _start(library, jobs, game)
                else:
                    _discard(library, game_id)


@router.post("/api/games/{game_id}/review", status_code=202)
def review_again(library: TheLibrary, jobs: TheJobs, game: TheGame, settings: Settings) -> JobJson:
    """Review a game's video afresh, into a new game. The old one stays, unless its own review never ended."""
    info, video = game.info, video_of(game).path
    if not info.finished and library.is_held(game.id):
        raise InUse("this game is being played or reviewed: wait until it is over")
    kept_as = video.name if video.parent == library.folder_of(game.id) else None
    job = queue_review(library, jobs, settings, info.title, video, kept_as, info.slowed, info)
    if not (
        info.live or info.declared or game.state.steps or (info.finished and game.id not in library.queued())
    ):
        jobs.remove_all(game.id)
        _discard(library, game.id)
    return job


def _start(library: Library, jobs: Jobs, game: SavedGame) -> Job:
    def work(job: Job) -> None:
        try:
            game.start_over()
            video = video_of(game)
            video.name = game.info.title
            # Settings give every rule a value, and only those that differ from the default were chosen.
            defaults = find_game(game.settings.game).rules()
            given = {name: value for name, value in game.settings.rules.items() if value != defaults[name]}
            review_video(game, video, Reading(rules=given), job.report, played_before(library))
            library.set_queued(game.id, False)
        finally:
            library.release(game.id)

    return jobs.start("review", game.id, game.info.title, work, undo=lambda: _discard(library, game.id))


def _linked(video: Path, library: Library, game: SavedGame, name: str) -> Path:
    """Each game can then be deleted without the other, and where the disk has links, no room is taken."""
    try:
        own = library.game_folder(game.id) / name
        try:
            os.link(video, own)
        except OSError:
            shutil.copyfile(video, own)
    except OSError as error:
        raise CannotSave(f"cannot keep the video: {error.strerror}") from None
    return own


def _discard(library: Library, game_id: int) -> None:
    with suppress(NotFound):
        library.delete(game_id)
