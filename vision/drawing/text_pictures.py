"""Text as small pictures. OpenCV's own fonts have no suit symbols and few alphabets."""

import os
import unicodedata
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import PIL.Image
from PIL import ImageDraw, ImageFont

from vision.media.frames import Image

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont

# Windows, macOS and Linux each have one of these. A letter that it lacks is sought in every other font.
PREFERRED_FONTS = ("arialbd.ttf", "Arial Bold.ttf", "LiberationSans-Bold.ttf", "DejaVuSans-Bold.ttf")
FONT_FOLDERS = (
    *("$WINDIR/Fonts", "$LOCALAPPDATA/Microsoft/Windows/Fonts"),
    *("/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts"),
    *("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts"),
)
SUIT_LETTERS = str.maketrans("♣♦♥♠", "CDHS")
NO_SUCH_CHARACTER = "\U0010ffff"
PROBE_SIZE = 16


@lru_cache(maxsize=256)
def lettering(text: str, size: int) -> Image:
    """How much ink each pixel has, from 0 to 255, for one line whose letters are `size` pixels tall."""
    pieces = [
        (run, _font(path, size)) if path else (run.translate(SUIT_LETTERS), ImageFont.load_default(size))
        for run, path in _runs(text)
    ]
    ink = PIL.Image.new("L", (round(sum(font.getlength(run) for run, font in pieces)) + 1, round(size * 1.4)))
    left = 0.0
    for run, font in pieces:
        ImageDraw.Draw(ink).text((left, size * 1.05), run, fill=255, font=font, anchor="ls")
        left += font.getlength(run)
    return np.asarray(ink)


def _runs(text: str) -> list[tuple[str, Path | None]]:
    """Stretches that one font can write. Letters that join up, and their accents, stay together."""
    runs: list[tuple[str, Path | None]] = []
    for letter in text:
        last = runs[-1][1] if runs else None
        is_neutral = unicodedata.category(letter)[0] in "MZ" or letter in "\u200c\u200d"
        path = last if last and is_neutral and _can_write(last, letter) else _font_for(letter)
        if runs and path == last:
            runs[-1] = (runs[-1][0] + letter, path)
        else:
            runs.append((letter, path))
    return runs


@cache
def _system_fonts() -> list[Path]:
    folders = (Path(os.path.expandvars(folder)).expanduser() for folder in FONT_FOLDERS)
    files = (path for folder in folders for path in folder.rglob("*.[tToO][tT][fFcC]"))
    # Apple's LastResort has a placeholder for every letter.
    real = (path for path in files if not path.name.startswith("LastResort"))
    return sorted(
        real, key=lambda path: (path.name not in PREFERRED_FONTS, "Sans" not in path.name, path.name)
    )


@lru_cache(maxsize=1024)
def _font_for(letter: str) -> Path | None:
    return next((path for path in _system_fonts() if _can_write(path, letter)), None)


@lru_cache(maxsize=32)
def _font(path: Path, size: int) -> Font:
    return ImageFont.truetype(path, size)


def _can_write(path: Path, letter: str) -> bool:
    try:
        font = _font(path, PROBE_SIZE)
        if letter.isspace():
            return font.getbbox(letter) != font.getbbox(NO_SUCH_CHARACTER)
        return bytes(font.getmask(letter)) != bytes(font.getmask(NO_SUCH_CHARACTER))
    except OSError:
        # A damaged file, or a font of pictures that come in a few sizes only.
        return False
