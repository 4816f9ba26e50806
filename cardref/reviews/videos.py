"""Finds a saved game's video again."""

from pathlib import Path

from cardref.saved.saved_game import SavedGame
from referee.errors import BadInput
from vision.media.video import Video
from vision.media.video_file import LENGTH_SLACK_SECONDS


class VideoMoved(BadInput):
    """A game's video is not where it was."""


def video_of(game: SavedGame) -> Video:
    info = game.info
    if info.video is None:
        raise BadInput("this game was not recorded, so it has no video")
    paths = [_found(path, game) for path in (info.video, *info.parts)]
    return matching(game, Video(paths, slowed=info.slowed))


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


def _found(path: Path, game: SavedGame) -> Path:
    # A video that the game keeps for itself moves along with the data folder.
    for place in (path, game.folder / path.name):
        if place.is_file():
            return place
    raise VideoMoved(f"{path.name} is no longer in {path.parent}")
