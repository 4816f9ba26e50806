from contextlib import closing
from threading import Event
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from cardref.cli import main
from cardref.live.sources import open_source
from referee.errors import BadInput
from tests.live.hosting import WoundCamera, decoded, eventually, kinds, live_table, wind
from tests.live.scripted import ROUND, ScriptedWatcher, felt
from tests.live.streaming import mjpeg_camera
from vision.media import cameras, feed
from vision.media.feed import MAX_LAG_SECONDS, Feed, State
from vision.media.source import SourceTrouble
from vision.media.streams import Stream


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(feed, "RETRY_SECONDS", 0.02)


def taken(*items):
    """The times of the frames that a referee gets if it looks only once all of these have come."""
    camera = WoundCamera()
    with closing(Feed(camera)) as frames:
        frames.start()
        for item in items:
            camera.waiting.put(item if isinstance(item, Exception) else decoded(item))
        eventually(lambda: frames.received == sum(not isinstance(item, Exception) for item in items))
        return [frame.t for frame in iter(lambda: frames.take(0), None)]


def test_a_referee_that_is_briefly_busy_misses_no_frame():
    times = [round(n / 30, 6) for n in range(7)]
    assert taken(*times) == times


def test_a_referee_that_falls_behind_skips_to_the_present():
    times = taken(*(n / 30 for n in range(151)))
    assert times[-1] == 5
    assert times[0] >= 5 - MAX_LAG_SECONDS


@pytest.mark.parametrize("break_in_clock", [(SourceTrouble("gone"), 0), (3,), (9_000,)])
def test_time_runs_on_when_a_sources_clock_breaks(break_in_clock):
    times = taken(70, 70.03, *break_in_clock, break_in_clock[-1] + 0.03)
    assert times == sorted(set(times))
    assert times[-1] - times[-2] == pytest.approx(0.03, abs=1e-5)
    assert times[-1] < 60


def test_a_blank_picture_is_reported_until_the_lens_is_uncovered(library):
    with live_table(library) as table:
        wind(table, 0.1, np.zeros((180, 320, 3), np.uint8))
        assert "blank" in table.feed.status.message
        wind(table, 1.2)
        assert table.feed.status.state is State.LIVE


def test_a_camera_that_freezes_is_reported(library, monkeypatch):
    with live_table(library) as table:
        wind(table, 0.1)
        monkeypatch.setattr(feed, "SILENT_SECONDS", 0)
        assert "stopped sending" in table.feed.status.message


def test_a_stream_that_drops_and_returns_loses_no_game(library):
    watcher = ScriptedWatcher(ROUND[:4])
    first_connection = mjpeg_camera()
    port = first_connection.__enter__()
    source = Stream(f"http://someone:secret@127.0.0.1:{port}/video")
    with live_table(library, source=source, make_watcher=lambda _: watcher) as table:
        eventually(lambda: kinds(table.game) == ["spit", "spit"])
        first_connection.__exit__(None, None, None)
        message = eventually(lambda: table.feed.status.message)
        assert f"127.0.0.1:{port}" in message
        assert "secret" not in message
        watcher.waiting += ROUND[4:5]
        with mjpeg_camera(port):
            eventually(lambda: kinds(table.game) == ["spit", "spit", "illegal"])
            eventually(lambda: table.feed.status.state is State.LIVE)
    assert watcher.seen == sorted(set(watcher.seen))


class Webcam:
    """Stands in for OpenCV's capture. Like many a real one, it is slow at its largest size."""

    def __init__(self):
        self.plugged_in = {0: "Built-in", 2: "Overhead C920"}
        self.busy = False
        self.opened = []
        self.asked = {}

    def __call__(self, number, backend):
        self.opened.append(number)
        return self

    def isOpened(self):
        return not self.busy

    def set(self, name, value):
        self.asked[name] = value

    def get(self, name):
        if name == cv2.CAP_PROP_FPS:
            return 5 if self.asked[cv2.CAP_PROP_FRAME_WIDTH] > 1280 else 30
        return self.asked.get(name, 0)

    def read(self):
        size = self.asked[cv2.CAP_PROP_FRAME_WIDTH], self.asked[cv2.CAP_PROP_FRAME_HEIGHT]
        return (True, felt(size)) if self.opened[-1] in self.plugged_in else (False, None)

    def release(self):
        pass


@pytest.fixture
def webcam(monkeypatch):
    webcam = Webcam()
    monkeypatch.setattr(cv2, "VideoCapture", webcam)
    monkeypatch.setattr(
        cameras,
        "enumerate_cameras",
        lambda _: [SimpleNamespace(index=number, name=name) for number, name in webcam.plugged_in.items()],
    )
    return webcam


@pytest.mark.parametrize("typed", ["2", "c920", "Overhead C920", "/dev/video2"])
def test_a_camera_is_found_by_number_or_name_and_asked_for_its_best_fast_mode(webcam, typed):
    camera = open_source(typed)
    frame = next(camera.frames(Event()))
    assert (webcam.opened, frame.size, camera.name) == ([2], (1280, 720), "Overhead C920 (MJPG)")
    assert np.abs(frame.crop(600, 600, 602, 602)[0, 0] - np.array([60, 100, 40])).max() <= 3


def test_a_missing_or_busy_camera_gets_a_plain_message(webcam):
    with pytest.raises(SourceTrouble, match=r"Camera 7 was not found.*2 \(Overhead C920\)"):
        next(open_source("7").frames(Event()))
    webcam.busy = True
    with pytest.raises(SourceTrouble, match="Built-in is busy"):
        next(open_source("0").frames(Event()))


def test_an_unplugged_camera_is_waited_for_and_no_other_is_switched_on(webcam):
    webcam.plugged_in = {0: "Overhead C920", 1: "Built-in"}
    camera = open_source("0")
    next(camera.frames(Event()))
    webcam.plugged_in = {0: "Built-in"}
    with pytest.raises(SourceTrouble, match="unplugged"):
        next(camera.frames(Event()))
    webcam.plugged_in[1] = "Overhead C920"
    next(camera.frames(Event()))
    assert webcam.opened == [0, 1]


def test_cameras_are_listed(webcam, capsys):
    assert main(["cameras"]) == 0
    assert capsys.readouterr().out.splitlines() == [" 0  Built-in", " 2  Overhead C920"]


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("game.mp4", "does not exist"),
        ("ftp://127.0.0.1/x", "ftp"),
        ("http://", "host"),
        ("rtsp://a:b", "port"),
    ],
)
def test_a_source_that_can_never_work_is_refused_at_once(typed, cause):
    with pytest.raises(BadInput, match=cause):
        open_source(typed)
