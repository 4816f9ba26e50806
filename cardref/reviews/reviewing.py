"""Referees a video into a saved game, and finds that video again later."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from cardref.pipeline import Pipeline, Watcher
from cardref.reviews.dating import filmed_at
from cardref.saved.game import SavedGame
from cardref.saved.library import Library
from cardref.settings import Settings, one_line
from cardref.wording import clock
from referee.errors import BadInput
from referee.games import find_game
from vision.media.video import LENGTH_SLACK_SECONDS, Video

MAX_TITLE_LENGTH = 120

#: Is given the share that is done, or None if the length is unknown. It may raise to stop the work.
Progress = Callable[[float | None], None]


class VideoMoved(BadInput):
    """A game's video is not where it was."""


def title_of(file_name: str) -> str:
    return one_line(Path(file_name).stem)[:MAX_TITLE_LENGTH] or "Untitled game"


def review(
    game: SavedGame,
    video: Video,
    watcher: Watcher,
    progress: Progress = lambda share: None,
    end: float | None = None,
) -> None:
    """Referees from the game's start until `end`. Raises BadInput if that part holds no game."""
    start = game.info.start
    last = min((t for t in (end, video.duration) if t is not None), default=None)
    game.update(slowed=video.slowed, played=filmed_at(video))
    pipeline = Pipeline(game, watcher)
    frame = None
    with closing(video.frames(start, end, watcher.prepare)) as frames:
        for frame in frames:
            pipeline.step(frame)
            progress(min((frame.t - start) / (last - start), 1) if last and last > start else None)
    if frame is None:
        length = f": it lasts {clock(video.duration)}" if video.duration else ""
        raise BadInput(f"{video.name} has no frames from {clock(start)}{length}")
    pipeline.finish()
    if not watcher.found_game:
        advice = "".join(f". {each.message.rstrip('.')}" for each in watcher.view.advice[:1])
        title = find_game(game.settings.game).title
        seen = _picture_hint(video, (start + frame.t) / 2, game.settings)
        raise BadInput(f"no game of {title} was found in {video.name}{advice}{seen}")
    stopped_early = end is not None and end < (video.duration or float("inf")) and not video.warnings
    rest = [f"The video after {clock(frame.t)} was not reviewed"] if stopped_early else []
    game.update(warnings=(*video.warnings, *rest))


def _picture_hint(video: Video, t: float, settings: Settings) -> str:
    from cardref.inspection.glance import picture_of_video

    path = picture_of_video(video, t, settings)
    return f". What it saw at {clock(t)} is marked in {path}" if path else ""


def video_of(library: Library, game: SavedGame) -> Video:
    path = game.info.video
    if path is None:
        raise BadInput("this game was not recorded, so it has no video")
    # A video that the game keeps for itself moves along with the data folder.
    for place in (path, library.folder_of(game.id) / path.name):
        if place.is_file():
            return matching(game, Video(place, slowed=game.info.slowed))
    raise VideoMoved(f"{path.name} is no longer in {path.parent}")


def matching(game: SavedGame, video: Video) -> Video:
    """Refuses a video that cannot be the one that was judged, as its calls would be shown on it."""
    if game.info.live:
        return video
    views = game.views(end=game.info.start + LENGTH_SLACK_SECONDS)
    if views and views[-1].size != video.size:
        raise VideoMoved(f"{video.name} is not this game's video: its picture is another size")
    if video.duration and video.duration < game.info.end - LENGTH_SLACK_SECONDS:
        raise VideoMoved(f"{video.name} is not this game's video: it is too short")
    return video
