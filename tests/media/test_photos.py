import struct
import zlib

import cv2
import numpy as np
import PIL.Image
import pytest

from referee.errors import BadInput
from tests.media.test_video import chart, error
from vision.media.photos import read_photo, read_scaled_photo

ORIENTATION = 0x0112


def pillow(image):
    return PIL.Image.fromarray(np.ascontiguousarray(image[:, :, ::-1]))


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".heic"])
def test_a_photo_stored_on_its_side_comes_upright(tmp_path, suffix):
    exif = PIL.Image.Exif()
    exif[ORIENTATION] = 6
    path = tmp_path / f"Mesa de María{suffix}"
    pillow(np.rot90(chart())).save(path, exif=exif.tobytes(), quality=95)
    assert error(read_photo(path), chart()) <= 4
    assert np.array_equal(read_photo(path.read_bytes()), read_photo(path))


@pytest.mark.parametrize("grey", [False, True])
def test_sixteen_bits_are_scaled_not_clipped(grey):
    picture = cv2.cvtColor(chart(), cv2.COLOR_BGR2GRAY) if grey else chart()
    photo = read_photo(cv2.imencode(".png", picture.astype(np.uint16) * 257)[1].tobytes())
    assert np.array_equal(photo[:, :, 0] if grey else photo, picture)


def test_transparent_parts_turn_grey():
    picture = cv2.cvtColor(chart(), cv2.COLOR_BGR2BGRA)
    picture[:10, :, 3] = 0
    photo = read_photo(cv2.imencode(".png", picture)[1].tobytes())
    assert (photo[:10] == 128).all()
    assert np.array_equal(photo[10:], chart()[10:])


@pytest.mark.parametrize(("width", "shape"), [(7998, (600, 7998, 3)), (8000, (300, 4000, 3))])
def test_a_photo_is_read_in_full_below_eight_thousand_pixels_a_side(width, shape):
    assert read_photo(cv2.imencode(".jpg", chart(width, 600))[1].tobytes()).shape == shape


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
def test_a_huge_photo_is_shrunk_as_it_is_read_and_still_comes_upright(tmp_path, suffix):
    exif = PIL.Image.Exif()
    exif[ORIENTATION] = 6
    pillow(np.rot90(chart(16_320, 400))).save(tmp_path / f"huge{suffix}", exif=exif.tobytes())
    photo, scale = read_scaled_photo(tmp_path / f"huge{suffix}")
    assert scale == 4
    assert error(photo, chart(4080, 100)) <= 4


@pytest.mark.parametrize("side", [16_000, 60_000])
def test_an_oversized_photo_is_refused_from_its_header(side):
    png = bytearray(cv2.imencode(".png", chart())[1].tobytes())
    png[16:24] = struct.pack(">II", side, side)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    with pytest.raises(BadInput, match="limit of 250 megapixels"):
        read_photo(bytes(png))


def test_bad_photos_are_refused_by_cause(tmp_path):
    jpeg = cv2.imencode(".jpg", chart(640, 480))[1].tobytes()
    for source, cause in [
        (tmp_path / "lost.jpg", "lost.jpg does not exist"),
        (tmp_path, "it is a folder"),
        (tmp_path / ("x" * 5000), "cannot be read|does not exist"),
        (b"", "is empty"),
        (b"just words", "is not a photo"),
        (jpeg[: len(jpeg) // 2], "is damaged or cut off"),
    ]:
        with pytest.raises(BadInput, match=cause):
            read_photo(source)
