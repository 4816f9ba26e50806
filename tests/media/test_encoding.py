import av
import numpy as np
import pytest

from cardref.exports.encoding import encode
from tests.media.filming import Form, film
from tests.media.test_video import chart, error, shots
from vision.media.video import Video


def leave_alone(image, t):
    pass


def first_loud_moment(path):
    with av.open(str(path)) as container:
        for samples in container.decode(audio=0):
            loud = np.flatnonzero(np.abs(samples.to_ndarray()[0]) > 0.1)
            if loud.size:
                return samples.time + loud[0] / samples.sample_rate
    return None


@pytest.mark.parametrize(
    "form",
    [
        Form(sound=True),
        Form(".webm", "libvpx-vp9", sound=True),
        Form(".mkv", origin=7, rotation=90, sound=True),
    ],
    ids=["mp4", "webm", "late and turned"],
)
@pytest.mark.parametrize("start", [0, 0.6])
def test_the_copy_is_plain_h264_with_its_sound_in_step(tmp_path, form, start):
    encode(Video(film(tmp_path / "in", shots(), form)), tmp_path / "out.mp4", leave_alone, start=start)
    copy = Video(tmp_path / "out.mp4")
    file = copy.parts[0].file
    assert (file.codec, file.pixel_format, file.sound_codec, file.origin) == ("h264", "yuv420p", "aac", 0)
    assert copy.frame_times() == pytest.approx([t - start for t, _ in shots() if t > start - 0.01], abs=0.002)
    assert error(copy.frame_at(0).image(), chart()) <= 6
    assert first_loud_moment(copy.path) == pytest.approx(1 - start, abs=0.035)
    content = copy.path.read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")


def test_odd_sizes_and_high_rates_are_brought_within_what_phones_play(tmp_path):
    source = film(
        tmp_path / "in", [(n / 120, chart(127, 95)) for n in range(24)], Form(".mkv", "ffv1", rate=120)
    )
    assert encode(Video(source), tmp_path / "out.mp4", leave_alone, max_rate=60) == 12
    copy = Video(tmp_path / "out.mp4")
    assert (copy.size, copy.sound_codec) == ((126, 94), None)
