"""The opening of the sample game, as every kind of camera would have filmed it, through the real tracker."""

import json
from contextlib import redirect_stderr, redirect_stdout
from importlib import resources
from io import StringIO

import cv2
import numpy as np
import pytest

from cardref.cli import main
from referee.judging import judge_record
from referee.record import read_record
from tests.media.filming import Form, film
from vision.media.video import Video

SAMPLE = resources.files("cardref") / "sample"
# The forms end before a race, whose first card shows too briefly to survive a dropped frame.
START, END, AFTER_THE_RACE = 2.2, 3.35, 4.3
FRAME_SECONDS = 1 / 30
EMPTY_SECONDS = 120


def each(change):
    return lambda shots: ((t, change(picture)) for t, picture in shots)


def wavering(shots):
    """Every picture keeps its true time, but some are dropped and others come twice."""
    for number, (t, picture) in enumerate(shots):
        yield from (
            [] if number % 13 == 12 else [(t + 0.011 * n, picture) for n in range(1 + (number % 4 == 0))]
        )


def four_times_as_often(shots):
    return ((t + n / 120, picture) for t, picture in shots for n in range(4))


def after_an_empty_table(shots):
    bare = np.full_like(shots[0][1], np.median(shots[0][1], axis=(0, 1)))
    yield from ((t, bare) for t in [*range(0, EMPTY_SECONDS, 20), EMPTY_SECONDS - FRAME_SECONDS])
    yield from ((EMPTY_SECONDS + t, picture) for t, picture in shots)


CAMERAS = {
    "hevc hdr mov on its side": (Form(".mov", "libx265", "yuv420p10le", 90, hdr="hlg", sound=True), iter),
    "vp9 webm at a variable rate": (Form(".webm", "libvpx-vp9"), wavering),
    "mjpeg avi in portrait": (
        Form(".avi", "mjpeg", "yuvj420p"),
        each(lambda picture: cv2.rotate(picture, cv2.ROTATE_90_CLOCKWISE)),
    ),
    "mkv of an odd size with a late clock": (
        Form(".mkv", pixels="yuv444p", origin=3600),
        each(lambda picture: picture[:-1, :-3]),
    ),
    "4k": (Form(), each(lambda picture: cv2.resize(picture, (3840, 2160)))),
    "120 fps": (Form(rate=120), four_times_as_often),
    "minutes of empty table": (Form(), after_an_empty_table),
}


@pytest.fixture(scope="module")
def shots():
    return [(frame.t - START, frame.image()) for frame in Video(SAMPLE / "spit.mp4").frames(START, END)]


@pytest.fixture(scope="module")
def plain(shots, tmp_path_factory):
    return film(tmp_path_factory.mktemp("plain") / "plain", shots, Form(muxer={"movflags": "faststart"}))


@pytest.fixture(scope="module")
def longer(tmp_path_factory):
    shots = ((f.t - START, f.image()) for f in Video(SAMPLE / "spit.mp4").frames(START, AFTER_THE_RACE))
    return film(tmp_path_factory.mktemp("longer") / "longer", shots, Form(muxer={"movflags": "faststart"}))


@pytest.fixture(scope="module")
def expected(plain):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CARDREF_HOME", str(plain.parent))
        return review(plain)[0]


def review(*arguments, status=0):
    """The verdicts, and what was said on standard error."""
    with redirect_stdout(StringIO()) as out, redirect_stderr(StringIO()) as err:
        assert main(["review", *map(str, arguments), "--game", "spit", "--json"]) == status
    return [json.loads(line) for line in out.getvalue().splitlines()], err.getvalue()


def calls(verdicts):
    return [[verdict.get(name) for name in ("kind", "player", "card", "pile")] for verdict in verdicts]


def times(verdicts, late_by=0):
    return [verdict["t"] - late_by for verdict in verdicts]


def test_the_plain_video_gives_the_verdicts_of_its_record(expected, longer):
    verdicts = judge_record(read_record((SAMPLE / "spit.game").read_bytes())).verdicts
    truth = [verdict.to_json() for verdict in verdicts if START <= verdict.t <= AFTER_THE_RACE]
    assert calls(review(longer)[0]) == calls(truth)
    assert calls(expected) == calls(truth)[:2] != []


@pytest.mark.parametrize(("form", "change"), CAMERAS.values(), ids=CAMERAS)
def test_every_form_gives_the_same_verdicts_within_a_frame(expected, shots, tmp_path, form, change):
    verdicts, _ = review(film(tmp_path / "Partie à trois 試合", change(shots), form))
    late_by = EMPTY_SECONDS if change is after_an_empty_table else 0
    assert calls(verdicts) == calls(expected)
    # Verdicts' times are rounded to a millisecond.
    assert times(verdicts, late_by) == pytest.approx(times(expected), abs=FRAME_SECONDS + 0.001)


def test_several_at_once_give_the_same_even_beside_bad_and_cut_off_files(expected, longer, shots, tmp_path):
    (tmp_path / "cut.mp4").write_bytes(longer.read_bytes()[: longer.stat().st_size * 3 // 4])
    film(tmp_path / "bare", [(t, np.zeros((90, 160, 3), np.uint8)) for t, _ in shots[:3]])
    verdicts, said = review(tmp_path, "--jobs", 2, status=2)
    assert calls(verdicts)[:2] == calls(expected)[:2]
    assert times(verdicts)[:2] == pytest.approx(times(expected)[:2], abs=FRAME_SECONDS + 0.001)
    assert "cut off" in said and "no game of Spit was found" in said
