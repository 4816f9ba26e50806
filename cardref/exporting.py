"""Writes a game's exports into a folder, never over a file that is there."""

import itertools
import re
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from cardref.exports.documents import DOCUMENTS
from cardref.exports.movies import stills, write_annotated
from cardref.highlights.films import FilmFormat, write_highlight
from cardref.reviews.reviewing import Progress, video_of
from cardref.saved.drafts import draft
from cardref.saved.game import SavedGame
from cardref.saved.library import Library
from cardref.wording import clock
from referee.errors import BadInput, unknown
from referee.verdicts import Kind, Verdict
from vision.media.video import Video

OF_THE_VIDEO = ("video", "clips")
HIGHLIGHTS: dict[str, FilmFormat] = {"highlights": "mp4", "slaps": "mp4", "gifs": "gif"}
FORMATS = (*OF_THE_VIDEO, *HIGHLIGHTS, *DOCUMENTS)
CLIPPED = (Kind.ILLEGAL, Kind.SLAP, Kind.UNSURE)
# In the name of every video that is exported, so that reviewing its folder again passes over it.
MARKED = "refereed"
# File systems allow 255 bytes, and a letter takes up to four.
MAX_STEM_LENGTH = 48


def movie_name(stem: str, call: Verdict | None = None) -> str:
    moment = f" {call.kind} {_stamp(call.t)}" if call else ""
    return f"{stem[:MAX_STEM_LENGTH]}{moment}.{MARKED}.mp4"


def highlight_name(stem: str, slap: Verdict | None, form: FilmFormat, upright: bool) -> str:
    what = f"photo finish {_stamp(slap.t)}" if slap else "highlights"
    return f"{stem[:MAX_STEM_LENGTH]} {what}{' upright' * upright}.{MARKED}.{form}"


def stem_of(game: SavedGame) -> str:
    """Its title, as a name that every system allows a file."""
    return re.sub(r'[\\/:*?"<>|]', "-", game.info.title)[:MAX_STEM_LENGTH].strip(" .") or "game"


def formats_named(chosen: Iterable[str]) -> tuple[str, ...]:
    names = [name.strip(" .").lower() for each in chosen for name in each.split(",")]
    for name in names:
        if name not in FORMATS:
            raise unknown("export", name, FORMATS)
    return tuple(dict.fromkeys(names))


def footage_for(library: Library, game: SavedGame, formats: Collection[str] = ()) -> Video | None:
    """The game's video. That it has none is an error only if one of `formats` cannot do without."""
    try:
        return video_of(library, game)
    except BadInput:
        if {*formats} & {*OF_THE_VIDEO}:
            raise
        return None


def export(
    game: SavedGame,
    video: Video | None,
    formats: Iterable[str],
    folder: Path,
    progress: Progress,
    *,
    upright: bool = False,
) -> Iterator[Path]:
    stem, verdicts = stem_of(game), game.judgement.verdicts
    for name in formats:
        if name in DOCUMENTS:
            with _new_file(folder, f"{stem}.{name}") as path:
                path.write_bytes(DOCUMENTS[name].text(game).encode())
            yield path
        elif name in HIGHLIGHTS:
            form = HIGHLIGHTS[name]
            for slap in [None] if name == "highlights" else [v for v in verdicts if v.kind is Kind.SLAP]:
                film = partial(
                    write_highlight, game, video, progress=progress, slap=slap, form=form, upright=upright
                )
                yield _new_film(folder, highlight_name(stem, slap, form, upright), film)
        elif video:
            for call in [None] if name == "video" else [v for v in verdicts if v.kind in CLIPPED]:
                clip = partial(write_annotated, game, video, progress=progress, call=call)
                yield _new_film(folder, movie_name(stem, call), clip)


def _new_film(folder: Path, name: str, write: Callable[[Path], None]) -> Path:
    # The name is claimed last, so that an export that is killed leaves nothing in the folder.
    with draft() as film:
        write(film)
        with _new_file(folder, name) as path:
            shutil.move(film, path)
    return path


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
