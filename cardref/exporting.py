"""Writes a game's exports into a folder, never over a file that is there."""

import itertools
import re
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from cardref.exports.documents import DOCUMENTS
from cardref.exports.movies import Annotator, stills, write_annotated
from cardref.formatting import clock
from cardref.highlights.films import FilmFormat, footage_of, write_highlight
from cardref.reviews.reviewing import Progress
from cardref.reviews.videos import video_of
from cardref.saved.drafts import draft
from cardref.saved.saved_game import SavedGame
from referee.errors import BadInput, unknown
from referee.verdicts import Kind, Verdict
from vision.media.video import Video
from vision.media.video_file import is_folder

OF_THE_VIDEO = ("video", "clips")
HIGHLIGHTS: dict[str, FilmFormat] = {"highlights": "mp4", "slaps": "mp4", "gifs": "gif"}
OF_EACH_CALL = ("clips", "slaps", "gifs")
FORMATS = (*OF_THE_VIDEO, *HIGHLIGHTS, *DOCUMENTS)
CLIPPED = (Kind.ILLEGAL, Kind.SLAP, Kind.UNSURE)
# In the name of every video that is exported, so that reviewing its folder again passes over it.
MARKED = "refereed"
# File systems allow 255 bytes, and a letter takes up to four.
MAX_STEM_LENGTH = 48

Writer = Callable[[Path], object]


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


def video_for(game: SavedGame, formats: Collection[str] = ()) -> Video | None:
    """The game's video. That it has none is an error only if one of `formats` cannot do without."""
    try:
        return video_of(game)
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
    for form in formats:
        for name, write in _files(game, video, form, progress, upright):
            # The name is claimed last, so that an export that is killed leaves nothing in the folder.
            with _written(write, folder / name) as whole, _new_file(folder, name) as path:
                shutil.move(whole, path)
            yield path


def export_to(game: SavedGame, form: str, target: Path, *, upright: bool = False) -> list[Path]:
    """Writes over `target`. That is a folder for the formats that make a file of each call."""
    form, *more = formats = formats_named([form])
    video = video_for(game, formats)
    if more or form in OF_EACH_CALL or is_folder(target):
        return list(export(game, video, formats, target, lambda share: None, upright=upright))
    for _, write in _files(game, video, form, lambda share: None, upright):
        with _written(write, target) as whole:
            shutil.move(whole, target)
    return [target]


def _files(
    game: SavedGame, video: Video | None, form: str, progress: Progress, upright: bool
) -> Iterator[tuple[str, Writer]]:
    """Each file's name, and a way to write it."""
    stem, verdicts = stem_of(game), game.judgement.verdicts
    if form in DOCUMENTS:
        yield f"{stem}.{form}", lambda path: path.write_bytes(DOCUMENTS[form].text(game).encode())
    elif form in HIGHLIGHTS:
        kind = HIGHLIGHTS[form]
        footage = footage_of(game, video, kind, upright)
        for slap in [v for v in verdicts if v.kind is Kind.SLAP] if form in OF_EACH_CALL else [None]:
            film = partial(write_highlight, footage, progress=progress, slap=slap, form=kind)
            yield highlight_name(stem, slap, kind, upright), film
    elif video:
        annotator = Annotator(game)
        for call in [v for v in verdicts if v.kind in CLIPPED] if form in OF_EACH_CALL else [None]:
            yield (
                movie_name(stem, call),
                partial(write_annotated, annotator, video, progress=progress, call=call),
            )


@contextmanager
def _written(write: Writer, wanted: Path) -> Iterator[Path]:
    try:
        with draft() as path:
            write(path)
            yield path
    except OSError as error:
        raise BadInput(f"cannot write {wanted}: {error.strerror}") from None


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
