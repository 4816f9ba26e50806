"""Cameras, against stand-ins that behave as the source of OpenCV's backends says."""

import threading
import time
from threading import Event
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from cardref.cli import main
from cardref.commands.commentary import Commentary
from cardref.commands.running import run_table
from cardref.live.live_table import LiveTable
from cardref.live.sources import open_source
from cardref.settings import Settings
from tests.live.hosting import PATIENCE_SECONDS
from tests.live.scripted import ScriptedWatcher, felt
from vision.media import cameras, feed, macos
from vision.media.macos import Permission
from vision.media.source import SourceTrouble

MJPG, YUY2 = (cv2.VideoWriter.fourcc(*name) for name in ("MJPG", "YUY2"))
SIZES = {1920: (1920, 1080), 1280: (1280, 720), 640: (640, 480)}
# The highest rate for each encoding and width.
SLOW_AT_FULL_SIZE = {MJPG: {1920: 5, 1280: 30, 640: 30}, YUY2: {1920: 5, 1280: 10, 640: 30}}
FAST_AT_FULL_SIZE = {MJPG: {1920: 60, 1280: 60, 640: 30}, YUY2: {1920: 5, 1280: 10, 640: 30}}
IN_DIM_LIGHT = {MJPG: {1920: 15, 1280: 15, 640: 15}, YUY2: {1920: 5, 1280: 10, 640: 15}}


class Webcam:
    """As under V4L2 and AVFoundation, a rate is rounded to what the present size allows."""

    def __init__(self):
        self.plugged_in = {0: "Built-in", 2: "Overhead C920"}
        self.busy = False
        self.opened = []
        self.rates = SLOW_AT_FULL_SIZE
        self.encoding, self.width, self.rate = YUY2, 640, 30
        self.now = 0.0

    def __call__(self, number, backend):
        self.opened.append(number)
        return self

    @property
    def real_rate(self):
        return min(self.rate, self.rates[self.encoding][self.width])

    def isOpened(self):
        return not self.busy

    def set(self, name, value):
        settings = {
            cv2.CAP_PROP_FOURCC: "encoding",
            cv2.CAP_PROP_FRAME_WIDTH: "width",
            cv2.CAP_PROP_FPS: "rate",
        }
        if name in settings:
            setattr(self, settings[name], value)
            self.settle(name)

    def settle(self, name):
        self.rate = self.real_rate

    def get(self, name):
        return {cv2.CAP_PROP_FPS: self.rate, cv2.CAP_PROP_FOURCC: self.encoding}.get(name, 0)

    def read(self):
        self.now += 1 / self.real_rate
        return (True, PICTURES[self.width]) if self.opened[-1] in self.plugged_in else (False, None)

    def release(self):
        pass


class DirectShowWebcam(Webcam):
    """It reports the rate that was asked for, and forgets the encoding at any other change."""

    def settle(self, name):
        if name != cv2.CAP_PROP_FOURCC:
            self.encoding = YUY2


PICTURES = {width: felt(size) for width, size in SIZES.items()}


@pytest.fixture
def webcam(monkeypatch, request):
    webcam = getattr(request, "param", Webcam)()
    monkeypatch.setattr(cv2, "VideoCapture", webcam)
    monkeypatch.setattr(cameras, "time", SimpleNamespace(perf_counter=lambda: webcam.now))
    monkeypatch.setattr(macos, "_framework", lambda: None)
    monkeypatch.setattr(
        cameras,
        "enumerate_cameras",
        lambda _: [SimpleNamespace(index=number, name=name) for number, name in webcam.plugged_in.items()],
    )
    return webcam


@pytest.mark.parametrize("webcam", [Webcam, DirectShowWebcam], indirect=True)
@pytest.mark.parametrize(
    ("rates", "width", "rate"),
    [(SLOW_AT_FULL_SIZE, 1280, 30), (FAST_AT_FULL_SIZE, 1920, 60), (IN_DIM_LIGHT, 1920, 15)],
)
def test_a_camera_is_left_in_the_largest_mode_that_is_really_fast(webcam, rates, width, rate):
    webcam.rates = rates
    frame = next(open_source("0").frames(Event()))
    assert (frame.size[0], webcam.real_rate) == (width, rate)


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


class AVFoundation:
    """Cameras that are plugged in are listed only once the main thread has run its loop."""

    AVMediaTypeVideo = "vide"

    def __init__(self, webcam):
        self.AVCaptureDevice = self.NSRunLoop = self.NSDate = self
        self.webcam = webcam
        self.permission = Permission.GRANTED
        self.unnoticed = {}
        self.prompts = []

    def authorizationStatusForMediaType_(self, kind):
        return int(self.permission)

    def requestAccessForMediaType_completionHandler_(self, kind, handler):
        self.prompts.append(threading.current_thread())

    def mainRunLoop(self):
        return self

    def dateWithTimeIntervalSinceNow_(self, seconds):
        return seconds

    def runUntilDate_(self, date):
        if threading.current_thread() is threading.main_thread():
            self.webcam.plugged_in |= self.unnoticed


@pytest.fixture
def mac(webcam, monkeypatch):
    framework = AVFoundation(webcam)
    monkeypatch.setattr(macos, "_framework", lambda: framework)
    monkeypatch.setattr(macos, "_wants_permission", Event())
    return framework


def test_a_mac_asks_once_for_the_camera_and_a_refusal_is_called_that(mac, webcam):
    macos.attend_to_cameras()
    assert mac.prompts == []
    mac.permission = Permission.UNASKED
    for _ in range(2):
        with pytest.raises(SourceTrouble, match="Choose Allow"):
            next(open_source("0").frames(Event()))
        macos.attend_to_cameras()
    assert mac.prompts == [threading.main_thread()]
    mac.permission = Permission.DENIED
    with pytest.raises(SourceTrouble, match="does not let your terminal"):
        next(open_source("0").frames(Event()))
    assert webcam.opened == []


def test_watching_on_a_mac_finds_a_camera_that_is_plugged_in_later(mac, webcam, library, monkeypatch):
    monkeypatch.setattr(feed, "RETRY_SECONDS", 0.02)
    webcam.plugged_in, mac.unnoticed = {}, {0: "Overhead C920"}
    deadline = time.monotonic() + PATIENCE_SECONDS

    def interrupt_once_opened(self, timeout):
        time.sleep(0.01)
        if webcam.opened or time.monotonic() > deadline:
            raise KeyboardInterrupt

    monkeypatch.setattr(Commentary, "catch_up", interrupt_once_opened)
    with LiveTable(library, open_source("c920"), Settings(), lambda _: ScriptedWatcher([])) as table:
        run_table(table, "127.0.0.1", 0, no_browser=True, as_json=False)
    assert webcam.opened == [0]
