"""Writes a game's exports into a folder, never over a file that is there."""

import itertools
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from cardref.commands.options import clock
from cardref.exports.documents import DOCUMENTS
from cardref.exports.movies import stills, write_annotated
from cardref.review.reviewing import Progress
from cardref.saved.drafts import draft
from cardref.saved.game import SavedGame
from referee.errors import BadInput
from referee.verdicts import Kind, Verdict
from vision.media.video import Video

FORMATS = ("video", "clips", *DOCUMENTS)
CLIPPED = (Kind.ILLEGAL, Kind.SLAP, Kind.UNSURE)
# In the name of every video that is exported, so that reviewing its folder again passes over it.
MARKED = "refereed"
# File systems allow 255 bytes, and a letter takes up to four.
MAX_STEM_LENGTH = 48


def movie_name(stem: str, call: Verdict | None = None) -> str:
    moment = f" {call.kind} {_stamp(call.t)}" if call else ""
    return f"{stem[:MAX_STEM_LENGTH]}{moment}.{MARKED}.mp4"


def export(
    game: SavedGame, video: Video, formats: Iterable[str], folder: Path, progress: Progress
) -> Iterator[Path]:
    stem = video.path.stem[:MAX_STEM_LENGTH]
    for name in formats:
        if name in DOCUMENTS:
            with _new_file(folder, f"{stem}.{name}") as path:
                path.write_bytes(DOCUMENTS[name].text(game).encode())
            yield path
            continue
        for call in [None] if name == "video" else [v for v in game.judgement.verdicts if v.kind in CLIPPED]:
            # The name is claimed last, so that an export that is killed leaves nothing in the folder.
            with draft() as movie:
                write_annotated(game, video, movie, progress, call)
                with _new_file(folder, movie_name(stem, call)) as path:
                    shutil.move(movie, path)
            yield path


def export_stills(game: SavedGame, video: Video, t: float, folder: Path) -> Path:
    with _new_file(folder, f"{video.path.stem[:MAX_STEM_LENGTH]} {_stamp(t)}.jpg") as path:
        path.write_bytes(stills(game, video, t))
    return path


def _stamp(t: float) -> str:
    return clock(t).replace(":", "m") + "s"


@contextmanager
def _new_file(folder: Path, name: str) -> Iterator[Path]:
    """Claims a free name, even against other processes, and gives it up if the writing fails."""
    wanted = folder / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for number in itertools.count(1):
            path = wanted if number == 1 else wanted.with_stem(f"{wanted.stem} ({number})")
            try:
                path.touch(exist_ok=False)
                break
            except FileExistsError:
                continue
        try:
            yield path
        except BaseException:
            path.unlink(missing_ok=True)
            raise
    except OSError as error:
        raise BadInput(f"cannot write {wanted}: {error.strerror}") from None
