"""Photos, as phones and editors really save them."""

import io
import math
import warnings
from pathlib import Path

import cv2
import numpy as np
import PIL.ExifTags
import PIL.Image
import PIL.ImageOps
import pillow_heif

from referee.errors import BadInput
from vision.arrays import Picture

# Phones take up to 200 megapixels.
MAX_MEGAPIXELS = 250
# A photo is shrunk by the largest whole number that leaves it this long. No card needs more.
AMPLE_SIDE = 4000
# Rows that are converted at once, so that a huge photo is in memory only as it was decoded.
STRIP_ROWS = 32
FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF", "BMP", "GIF")
# Shown through transparent parts. Against white or black, a card's edge or its ink would vanish.
BACKDROP = (128, 128, 128, 255)

# Damaged metadata is no news to someone who asked about cards.
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")
pillow_heif.register_heif_opener()
PIL.Image.MAX_IMAGE_PIXELS = MAX_MEGAPIXELS * 1_000_000


def read_photo(source: Path | bytes, name: str | None = None) -> Picture:
    """A photo from a file or from its bytes: upright, 8-bit and without alpha. Errors call it `name`."""
    return read_scaled_photo(source, name)[0]


def read_scaled_photo(source: Path | bytes, name: str | None = None) -> tuple[Picture, float]:
    """The same, and how many of the file's pixels make one of its own. Only huge photos are shrunk."""
    name = name or ("the photo" if isinstance(source, bytes) else source.name or str(source))
    try:
        if isinstance(source, Path) and source.is_dir():
            raise BadInput(f"{name} cannot be read: it is a folder")
        if not (len(source) if isinstance(source, bytes) else source.stat().st_size):
            raise BadInput(f"{name} is empty")
        with _open(io.BytesIO(source) if isinstance(source, bytes) else source) as photo:
            longest = max(photo.size)
            picture = _to_bgr(_upright(photo if longest < 2 * AMPLE_SIDE else _reduced(photo)))
            return picture, longest / max(picture.shape[:2])
    except BadInput:
        raise
    except FileNotFoundError:
        raise BadInput(f"{name} does not exist") from None
    except (PIL.Image.DecompressionBombError, PIL.Image.DecompressionBombWarning):
        raise BadInput(f"{name} is larger than the limit of {MAX_MEGAPIXELS} megapixels") from None
    except PIL.UnidentifiedImageError:
        raise BadInput(f"{name} is not a photo (JPEG, PNG, WebP, HEIC, AVIF, TIFF, BMP or GIF)") from None
    # Pillow's decoders report damage with any of these.
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        if isinstance(error, OSError) and error.strerror:
            raise BadInput(f"{name} cannot be read: {error.strerror}") from None
        raise BadInput(f"{name} is damaged or cut off") from None


def _open(file: Path | io.BytesIO) -> PIL.Image.Image:
    """Reads only the header, so an oversized photo is refused before any pixel is decoded."""
    PIL.Image.init()
    with warnings.catch_warnings(action="error", category=PIL.Image.DecompressionBombWarning):
        return PIL.Image.open(file, formats=[name for name in FORMATS if name in PIL.Image.OPEN])


def _upright(photo: PIL.Image.Image) -> PIL.Image.Image:
    PIL.ImageOps.exif_transpose(photo, in_place=True)
    return photo


def _reduced(photo: PIL.Image.Image) -> PIL.Image.Image:
    factor = max(photo.size) // AMPLE_SIDE
    # A JPEG can be decoded small.
    photo.draft(None, (max(photo.width // factor, 1), max(photo.height // factor, 1)))
    photo.load()
    factor = max(max(photo.size) // AMPLE_SIDE, 1)
    small = PIL.Image.new("RGB", (math.ceil(photo.width / factor), math.ceil(photo.height / factor)))
    for top in range(0, photo.height, STRIP_ROWS * factor):
        strip = photo.crop((0, top, photo.width, min(top + STRIP_ROWS * factor, photo.height)))
        rgb = cv2.cvtColor(_to_bgr(strip), cv2.COLOR_BGR2RGB)
        small.paste(PIL.Image.fromarray(rgb).reduce(factor), (0, top // factor))
    orientation = PIL.ExifTags.Base.Orientation
    small.getexif()[orientation] = photo.getexif().get(orientation, 1)
    photo.close()
    return small


def _to_bgr(photo: PIL.Image.Image) -> Picture:
    if photo.mode.startswith("I"):
        # Pillow would clip 16-bit grey to white rather than scale it.
        grey: Picture = (np.asarray(photo) >> 8).astype(np.uint8)
        return cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)
    if photo.has_transparency_data:
        photo = PIL.Image.alpha_composite(PIL.Image.new("RGBA", photo.size, BACKDROP), photo.convert("RGBA"))
    return cv2.cvtColor(np.asarray(photo if photo.mode == "RGB" else photo.convert("RGB")), cv2.COLOR_RGB2BGR)
