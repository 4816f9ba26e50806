import pytest

from tests.live.hosting import decoded
from tests.media.test_video import chart, error
from vision.media.recorder import Recorder
from vision.media.video import Video


@pytest.mark.parametrize("is_resumed", [False, True], ids=["in play", "before a resume"])
def test_a_phone_that_is_turned_is_not_stretched(tmp_path, is_resumed):
    def record(name, earlier, frames):
        recorder = Recorder(tmp_path / name, earlier, lambda: None)
        for frame in frames:
            recorder.add(frame)
        recorder.close()
        assert recorder.trouble is None
        return recorder.path

    wide = [decoded(n / 30, chart(128, 96)) for n in range(3)]
    tall = [decoded(n / 30, chart(96, 128)) for n in range(3, 6)]
    earlier = record("earlier.mp4", None, wide) if is_resumed else None
    frames = list(Video(record("game.mp4", earlier, tall if is_resumed else wide + tall)).frames())
    assert [frame.t for frame in frames] == pytest.approx([n / 30 for n in range(6)], abs=0.001)
    assert error(frames[0].image(), chart()) <= 8
    assert error(frames[-1].crop(28, 0, 100, 96), chart(72, 96)) <= 8
    assert frames[-1].crop(0, 0, 24, 96).max() <= 8
