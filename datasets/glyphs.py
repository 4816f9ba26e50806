"""Ranks and suits as ink masks (255 is full ink), from typefaces or from the project's own pen."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image as Pillow
from PIL import ImageDraw, ImageFont

from datasets.chance import pick
from vision.media.frames import Image

# Each rank has several forms seen on real cards. A form is strokes parted by "|", a stroke is x,y points
# on a 10 by 10 grid, "~" rounds a stroke's corners and "_" marks a serif.
_RING = "~5,0 10,0 10,5 10,10 5,10 0,10 0,5 0,0 5,0"
_FORMS = {
    "A": ["1,10 5,0 9,10|2.3,7 7.7,7|_-1,10 3,10|_7,10 11,10"],
    "2": ["~0,2.5 0,0 5,0 10,0 10,3.5 5,5.5 0,7.5 0,10|0,10 10,10|_10,10 10,8",
          "~0,2.5 0,0 5,0 10,0 10,4 5,7 0,10|0,10 10,10|_10,10 10,8"],
    "3": ["0,0 10,0 4,4|~4,4 10,4 10,7 10,10 5,10 0,10 0,8|_0,0 0,2",
          "~0,2 0,0 5,0 10,0 10,2.3 10,4.6 4,4.6|~4,4.6 10,4.6 10,7.3 10,10 5,10 0,10 0,8"],
    "4": ["7.5,10 7.5,0 -.5,7 11,7|_5,10 10,10"],
    "5": ["9.5,0 1,0 .3,4.6|~.3,4.6 2,3.6 5,3.6 10,3.6 10,7 10,10 5,10 0,10 0,8"],
    "6": ["~9,1 8,0 5,0 0,0 0,5 0,10 5,10 10,10 10,7 10,4 5,4 0,4 0,7",
          "~7.5,0 0,1 0,6 0,10 5,10 10,10 10,7 10,4 5,4 0,4 0,7"],
    "7": ["0,0 10,0|~10,0 4.5,5 4,10|_0,0 0,2", "0,0 10,0 3,10|_0,0 0,2"],
    "8": ["~5,4.5 .7,4.5 .7,2.2 .7,0 5,0 9.3,0 9.3,2.2 9.3,4.5 5,4.5"
          "|~5,4.5 0,4.5 0,7.2 0,10 5,10 10,10 10,7.2 10,4.5 5,4.5"],
    "9": ["~1,9 2,10 5,10 10,10 10,5 10,0 5,0 0,0 0,3 0,6 5,6 10,6 10,3",
          "~2.5,10 10,9 10,4 10,0 5,0 0,0 0,3 0,6 5,6 10,6 10,3"],
    "T": ["-1,0 -1,10|~8,0 12,0 12,5 12,10 8,10 4,10 4,5 4,0 8,0",
          "-3,1.5 -1,0 -1,10|_-3,10 1,10|~8.5,0 12.5,0 12.5,5 12.5,10 8.5,10 4.5,10 4.5,5 4.5,0 8.5,0"],
    "J": ["~7.5,0 7.5,6 7.5,10 4,10 0,10 0,7|_4,0 11,0", "~7.5,0 7.5,6 7.5,10 4,10 0,10 0,7.5|4,0 11,0"],
    "Q": [_RING + "|5,7 11,11", _RING + "|~-1,7 4,6 7,11 11.5,10.5", _RING + "|~4,10 6,12 11,11.5",
          _RING + "|~0,7.5 5,6.5 8,9 11.5,11"],
    "K": ["1,0 1,10|9,0 1,6.3|4,4 9.5,10|_-1,0 3.5,0|_-1,10 3.5,10|_6.5,0 11,0|_6.5,10 11.5,10"],
}  # fmt: skip
# The letters of other countries' decks that have a pen-drawn form. The rest are always typeset.
_FOREIGN_FORMS = {
    "B": ["1,0 1,10|~1,0 9,0 9,2.3 9,4.6 1,4.6|~1,4.6 10,4.6 10,7.3 10,10 1,10|_-1,0 2,0|_-1,10 2,10"],
    "D": ["1,0 1,10|~1,0 10,0 10,5 10,10 1,10|_-1,0 2,0|_-1,10 2,10"],
    "R": ["1,0 1,10|~1,0 9.5,0 9.5,2.6 9.5,5.2 1,5.2|5,5.2 9.5,10|_-1,0 2,0|_-1,10 3.5,10|_8,10 11.5,10"],
    "V": ["1,0 5,10 9,0|_-1,0 3,0|_7,0 11,0"],
    "H": ["1,0 1,10|9,0 9,10|1,5 9,5|_-1,0 3,0|_7,0 11,0|_-1,10 3,10|_7,10 11,10"],
    "E": ["9.5,0 1,0 1,10 9.5,10|1,5 7,5|_-1,0 2,0|_-1,10 2,10|_9.5,0 9.5,2|_9.5,10 9.5,8"],
    "1": ["5,0 5,10|_2,10 8,10|_2,0 8,0", "1.5,2 5,0 5,10|_1.5,10 8.5,10", "2,1 5,0 5,10|2,10 8,10"],
    "\N{CYRILLIC CAPITAL LETTER TE}": ["0,0 10,0|5,0 5,10|_0,0 0,2.5|_10,0 10,2.5|_2.5,10 7.5,10"],
    "\N{CYRILLIC CAPITAL LETTER DE}": ["~3,0 3,7 1,9|3,0 8.5,0 8.5,9|-.5,11 -.5,9 10.5,9 10.5,11|_1,0 10,0",
                                       "1,9 5,0 9,9|-.5,11 -.5,9 10.5,9 10.5,11"],
}  # fmt: skip


def penned_ranks(rng: Generator) -> dict[str, Image]:
    """A new single-stroke typeface, of the kind that card makers cut for themselves."""
    return _penned(rng, _FORMS)


def foreign_letters(rng: Generator, fonts: list[Path], letters: Iterable[str]) -> dict[str, Image]:
    """Any letters, in one pen or typeface as far as it has them."""
    penned, font = _penned(rng, _FOREIGN_FORMS), pick(rng, [None, *fonts])
    uses_pen = rng.random() < 0.35
    return {
        text: penned[text] if text in penned and (uses_pen or not _has(font, text)) else letter(font, text)
        for text in letters
    }


def _has(font: Path | None, text: str) -> bool:
    """A typeface draws the same box for every letter that it lacks."""
    return not np.array_equal(letter(font, text), letter(font, "\uffff"))


def _penned(rng: Generator, all_forms: dict[str, list[str]]) -> dict[str, Image]:
    unit = np.array([rng.uniform(3.2, 5.0), 7.0])
    thickness, serifs, roundness = int(rng.integers(5, 12)), rng.random() < 0.7, rng.uniform(0.55, 1)
    ranks = {}
    for rank, forms in all_forms.items():
        ink = np.zeros((120, 120), np.uint8)
        for stroke in pick(rng, forms).split("|"):
            if stroke[0] == "_" and not serifs:
                continue
            points = np.array([p.split(",") for p in stroke.lstrip("~_").split()], float) * unit + 25
            if stroke[0] == "~":
                points = _round_corners(points, roundness)
            width = thickness * 3 // 4 if stroke[0] == "_" else thickness
            cv2.polylines(ink, [(points * 8).astype(np.int32)], False, 255, width, cv2.LINE_AA, 3)
        ranks[rank] = trim(ink)
    return ranks


def _round_corners(points: Image, roundness: float) -> Image:
    """Every second point is a corner, replaced by a curve."""
    along = np.linspace(0, 1, 8)[:, None]
    path = [points[:1]]
    for before, corner, after in zip(points[::2], points[1::2], points[2::2], strict=False):
        start, end = corner + (before - corner) * roundness, corner + (after - corner) * roundness
        path += [(1 - along) ** 2 * start + 2 * along * (1 - along) * corner + along**2 * end, after[None]]
    return np.concatenate([*path, points[-1:]])


def penned_suits(rng: Generator) -> dict[str, Image]:
    turn = np.linspace(0, 2 * np.pi, 80)
    heart = np.stack(
        [
            44 * np.sign(np.sin(turn)) * np.abs(np.sin(turn)) ** rng.uniform(1.6, 3),
            -2.9 * (13 * np.cos(turn) - 5 * np.cos(2 * turn) - 2 * np.cos(3 * turn) - np.cos(4 * turn)),
        ],
        axis=1,
    )
    circle = np.stack([np.cos(turn), np.sin(turn)], axis=1)
    foot = rng.uniform(10, 22)
    stem = np.array([[-2, 0], [2, 0], [5, 36], [foot, 52], [-foot, 52], [-5, 36]])
    leaf = rng.uniform(19, 24)
    shapes = {
        "H": [heart],
        "S": [heart * [0.95, -0.9], stem],
        "D": [np.sign(circle) * np.abs(circle) ** rng.uniform(1.9, 2.7) * [40, 52]],
        "C": [stem, circle * 10, *(circle * leaf + at for at in ([0, -26], [-25, 12], [25, 12]))],
    }
    suits = {}
    for suit, polygons in shapes.items():
        ink = np.zeros((120, 120), np.uint8)
        for polygon in polygons:
            cv2.fillPoly(ink, [((polygon + 60) * 8).astype(np.int32)], 255, cv2.LINE_AA, 3)
        suits[suit] = trim(ink)
    return suits


@cache
def _font(path: Path | None) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.truetype(path, 80) if path else ImageFont.load_default(80)


def lettering(font: Path | None, text: str) -> Image:
    """Text in a typeface; None is the one that comes with Pillow."""
    sheet = Pillow.new("L", (100 * len(text) + 40, 150))
    ImageDraw.Draw(sheet).text((20, 10), text, 255, _font(font))
    return trim(np.asarray(sheet))


@cache
def letter(font: Path | None, character: str) -> Image:
    return lettering(font, character)


@cache
def typeset_ranks(font: Path | None) -> dict[str, Image]:
    ranks = {rank: lettering(font, "10" if rank == "T" else rank) for rank in _FORMS}
    # A card's ten is squeezed into nearly the width of one figure.
    return ranks | {"T": cv2.resize(ranks["T"], None, fx=0.72, fy=1, interpolation=cv2.INTER_AREA)}


def trim(ink: Image) -> Image:
    x, y, width, height = cv2.boundingRect(ink)
    return ink[y : y + height, x : x + width] if width else ink
