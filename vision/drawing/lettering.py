"""Text as small pictures. OpenCV's own fonts have no suit symbols and few alphabets."""

from functools import lru_cache

import numpy as np
import PIL.Image
from PIL import ImageDraw, ImageFont

from vision.media.frames import Image

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont

# Windows, macOS and Linux; then each one's font for other scripts.
SYSTEM_FONTS = (
    *("arialbd.ttf", "Arial Bold.ttf", "LiberationSans-Bold.ttf", "DejaVuSans-Bold.ttf"),
    *("msyhbd.ttc", "malgunbd.ttf", "Arial Unicode.ttf", "NotoSansCJK-Bold.ttc"),
)
SUIT_LETTERS = str.maketrans("♣♦♥♠", "CDHS")
NO_SUCH_CHARACTER = "\U0010ffff"


@lru_cache(maxsize=256)
def lettering(text: str, size: int) -> Image:
    """How much ink each pixel has, from 0 to 255, for one line whose letters are `size` pixels tall."""
    fonts = (_system_font(name, size) for name in SYSTEM_FONTS)
    font: Font | None = next((font for font in fonts if font and _can_write(font, text)), None)
    if font is None:
        font, text = ImageFont.load_default(size), text.translate(SUIT_LETTERS)
    ink = PIL.Image.new("L", (round(font.getlength(text)) + 1, round(size * 1.4)))
    ImageDraw.Draw(ink).text((0, ink.height / 2), text, fill=255, font=font, anchor="lm")
    return np.asarray(ink)


@lru_cache(maxsize=64)
def _system_font(name: str, size: int) -> Font | None:
    try:
        return ImageFont.truetype(name, size)
    except OSError:
        return None


def _can_write(font: Font, text: str) -> bool:
    def shape(character: str) -> bytes:
        return bytes(font.getmask(character))

    return all(each.isascii() or shape(each) != shape(NO_SUCH_CHARACTER) for each in set(text))
