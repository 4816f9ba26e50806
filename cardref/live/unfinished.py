"""Which game was left in the middle, and where it goes on from."""

from pathlib import Path

from cardref.saved.database import Damaged
from cardref.saved.library import Library
from cardref.saved.saved_game import SavedGame
from cardref.shapes import GameInfo
from referee.events import Deal, Move, Turn
from vision.media.playback import Playback
from vision.media.video import Video


def played_file(library: Library, info: GameInfo) -> Path | None:
    """The file that stood in for a live game's camera, if one did."""
    return info.video if info.video and info.video.parent != library.folder_of(info.id) else None


def last_unfinished(library: Library, file: Path | None = None) -> GameInfo | None:
    """The last game that was played under a camera, or from `file`, if it was left in the middle."""
    wanted, found = file and file.absolute(), None
    for info in sorted(library.games(), key=lambda info: info.resumed or info.created, reverse=True):
        if not info.live or played_file(library, info) != wanted:
            continue
        if info.finished or info.declared:
            break
        try:
            if not is_stub(library.open(info.id)):
                return info
        except Damaged:
            continue
        found = found or info
    return found


def is_stub(game: SavedGame) -> bool:
    """Whether it lacks an opening or any move, as when cardref is restarted over a game in play."""
    log = game.judgement.events
    has_opening = any(isinstance(event, Deal) for event in log) or (bool(log) and isinstance(log[0], Turn))
    return not (has_opening and any(isinstance(event, Move) for event in log))


def rest_of(file: Path, info: GameInfo) -> Playback:
    """The file from the frame after the last that was judged."""
    return Playback(file, next((t for t in Video(file).frame_times() if t > info.end + 1e-3), info.end))
