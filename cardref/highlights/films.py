"""Writes a highlight as an MP4 or a GIF."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
import PIL.Image

from cardref.exports.encoding import FilmFrame, encode_shots
from cardref.exports.movies import whole_or_nothing
from cardref.highlights.finish_film import slap_scenes
from cardref.highlights.footage import FRAME_RATE, Footage
from cardref.highlights.reel import moments_of
from cardref.highlights.screen import Screen, Slide
from cardref.reviews.reviewing import Progress
from cardref.saved.saved_game import SavedGame
from referee.cards import A, B
from referee.verdicts import Verdict
from vision.media.video import Video

FilmFormat = Literal["mp4", "gif"]
SHORT_SIDES: dict[FilmFormat, int] = {"mp4": 720, "gif": 360}
# A GIF counts in hundredths of a second, and every picture adds to its size.
GIF_RATE = 20
# A pixel that changes by no more than this, out of 255, shows only the camera's noise.
NOISE_LEVELS = 8
FADE_FRAMES = 6


def footage_of(game: SavedGame, video: Video | None, form: FilmFormat, upright: bool) -> Footage:
    """With no video, saved pictures serve. So they do while a recording would give hands away."""
    is_secret = game.info.is_in_play and game.settings.has_secret_hands and not game.result.is_over
    video = None if is_secret else video
    far = A if game.settings.swap_sides else B
    return Footage(game, video, Screen(game.settings.names, upright, SHORT_SIDES[form], far))


def write_highlight(
    footage: Footage, target: Path, progress: Progress, slap: Verdict | None = None, form: FilmFormat = "mp4"
) -> None:
    """The photo finish of `slap`, or else the reel of the whole game."""
    screen = footage.screen

    def scenes() -> Iterator[Slide]:
        parts = [slap_scenes(footage, slap)] if slap else [each.scenes() for each in moments_of(footage)]
        for number, part in enumerate(parts):
            for scene in _faded_in(part) if number else part:
                progress(None if slap else number / len(parts))
                yield scene

    def write(part: Path) -> int:
        if form == "gif":
            return _write_gif(_in_frames(scenes(), screen, GIF_RATE), part)
        shots = _in_frames(scenes(), screen, FRAME_RATE)
        return encode_shots(shots, screen.size, FRAME_RATE, part, footage.video)

    whole_or_nothing(target, write)


def _faded_in(scenes: Iterator[Slide]) -> Iterator[Slide]:
    """Every moment shows the same table, so a plain cut would look like cards that jump."""
    for first in islice(scenes, 1):
        if first.picture is not None:
            for step in range(FADE_FRAMES):
                dimmed = cv2.convertScaleAbs(first.picture, alpha=step / FADE_FRAMES)
                yield replace(first, picture=dimmed, seconds=1 / FRAME_RATE, heard=None)
        yield first
    yield from scenes


def _in_frames(scenes: Iterable[Slide], screen: Screen, rate: int) -> Iterator[FilmFrame]:
    """Rounding never adds up, so full speed is true."""
    seconds, frames = 0.0, 0
    for scene in scenes:
        seconds += scene.seconds
        if count := round(seconds * rate) - frames:
            frames += count
            yield FilmFrame(screen.show(scene), count, scene.heard)


def _write_gif(shots: Iterable[FilmFrame], target: Path) -> int:
    """With one palette and no noise, what stands still is stored only once."""
    pictures, counts, _ = zip(*shots, strict=True)
    samples = PIL.Image.fromarray(np.vstack([picture[::4, ::4, ::-1] for picture in pictures]))
    # One colour is kept free, to stand for a pixel that has not changed.
    palette = samples.quantize(255, PIL.Image.Quantize.FASTOCTREE)
    images, steady = [], pictures[0]
    for picture in pictures:
        has_changed = cv2.absdiff(picture, steady).max(axis=2, keepdims=True) > NOISE_LEVELS
        steady = np.where(has_changed, picture, steady)
        images.append(
            PIL.Image.fromarray(steady[:, :, ::-1]).quantize(palette=palette, dither=PIL.Image.Dither.NONE)
        )
    durations = [count * 1000 // GIF_RATE for count in counts]
    images[0].save(
        target, "GIF", save_all=True, append_images=images[1:], duration=durations, loop=0, optimize=True
    )
    return len(images)
