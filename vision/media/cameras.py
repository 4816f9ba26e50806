"""Cameras that are plugged into this computer."""

import logging
import statistics
import sys
import time
from collections.abc import Generator
from dataclasses import dataclass
from itertools import pairwise
from threading import Event

import av
import cv2
from cv2_enumerate_cameras import enumerate_cameras

from vision.media.decoded import DecodedFrame
from vision.media.frames import Image
from vision.media.macos import require_permission
from vision.media.source import SourceTrouble

# DirectShow can ask for MJPG and sees OBS's virtual camera; Windows' default backend does neither.
BACKEND = {"win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)
# Width, height and rate, best first. A driver grants the nearest that it has.
MODES = ((1920, 1080, 60), (1920, 1080, 30), (1280, 720, 60), (1280, 720, 30))
ENOUGH_WIDTH = 1280
ENOUGH_RATE = 24
# Some cameras fail their first few reads while they wake.
READS_TRIED = 10
# A mode's rate is timed over this many frames, or this long.
FRAMES_TIMED, TIMING_SECONDS = 10, 0.8
# Rates within this share of each other are the same rate, timed twice.
SAME_RATE = 0.85

PERMISSION = {
    "win32": " Settings, Privacy, Camera must let desktop apps use it.",
    "linux": " Your account must be in the video group.",
}.get(sys.platform, "")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class CameraInfo:
    number: int
    name: str


@dataclass(frozen=True)
class ModeTrial:
    """What a camera really gave when it was asked for a mode."""

    mode: tuple[int, int, int]
    width: int
    rate: float


def list_cameras() -> list[CameraInfo]:
    """Without switching any of them on."""
    found = (CameraInfo(camera.index, camera.name or "Camera") for camera in enumerate_cameras(BACKEND))
    return sorted(found, key=lambda camera: camera.number)


def find_camera(wanted: str | None) -> CameraInfo | None:
    """By its number, its name or a part of its name. With nothing wanted, the first."""
    cameras = list_cameras()
    if wanted is None:
        return next(iter(cameras), None)
    if wanted.isdecimal():
        return next((camera for camera in cameras if camera.number == int(wanted)), None)
    matching = [camera for camera in cameras if wanted.casefold() in camera.name.casefold()]
    return min(matching, key=lambda camera: len(camera.name), default=None)


class Camera:
    def __init__(self, wanted: str | None = None) -> None:
        self.name = "Camera" if wanted is None else f"Camera {wanted}" if wanted.isdecimal() else wanted
        self._wanted = wanted
        self._last: CameraInfo | None = None

    def frames(self, stop: Event) -> Generator[DecodedFrame, None, None]:
        camera = self._find()
        require_permission()
        capture = cv2.VideoCapture(camera.number, BACKEND)
        try:
            if not (capture.isOpened() and _set_best_mode(capture)):
                raise SourceTrouble(f"{camera.name} is busy or blocked. Close what is using it.{PERMISSION}")
            self._last = camera
            self.name = f"{camera.name} ({encoding})" if (encoding := _encoding(capture)) else camera.name
            last_stamp = 0.0
            while not stop.is_set():
                image = _read(capture)
                if image is None:
                    raise SourceTrouble(f"{camera.name} has stopped. Check its cable: the game is kept.")
                # Only some drivers say when the picture was taken.
                stamp = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
                yield _frame(image, stamp if stamp > last_stamp else time.perf_counter())
                last_stamp = stamp
        finally:
            capture.release()

    def _find(self) -> CameraInfo:
        cameras = list_cameras()
        if self._last is None:
            camera = find_camera(self._wanted)
        else:
            # Numbers shift when a camera is unplugged, and no other may be switched on in its place.
            namesakes = [camera for camera in cameras if camera.name == self._last.name]
            camera = self._last if self._last in namesakes else next(iter(namesakes), None)
        if camera is not None:
            return camera
        if self._last is not None:
            raise SourceTrouble(f"{self._last.name} is unplugged. Plug it back in: the game is kept.")
        if not cameras:
            raise SourceTrouble("No camera was found. Plug one in, or use a phone.")
        others = ", ".join(f"{camera.number} ({camera.name})" for camera in cameras)
        raise SourceTrouble(f"{self.name} was not found. Plug it in, or choose one of: {others}.")


def _set_best_mode(capture: cv2.VideoCapture) -> bool:
    """Whether any mode gives pictures."""
    trials = []
    for mode in MODES:
        if trial := _try_mode(capture, mode):
            log.info("Asked for %d by %d at %d, and got %d across at %.1f", *mode, trial.width, trial.rate)
            if trial.width >= ENOUGH_WIDTH and trial.rate >= SAME_RATE * ENOUGH_RATE:
                return True
            trials.append(trial)
    if not trials:
        return False
    # Dim light slows every mode alike, and a smaller picture would then gain nothing.
    enough = SAME_RATE * min(max(trial.rate for trial in trials), ENOUGH_RATE)
    best = max((trial for trial in trials if trial.rate >= enough), key=lambda trial: trial.width)
    _ask_for(capture, best.mode)
    return True


def _try_mode(capture: cv2.VideoCapture, mode: tuple[int, int, int]) -> ModeTrial | None:
    """Times real frames, since DirectShow reports whatever rate it was asked for."""
    _ask_for(capture, mode)
    times: list[float] = []
    while len(times) < 3 or (len(times) < FRAMES_TIMED and times[-1] - times[0] < TIMING_SECONDS):
        if (image := _read(capture)) is None:
            return None
        times.append(time.perf_counter())
        width = image.shape[1]
    interval = statistics.median(later - earlier for earlier, later in pairwise(times))
    return ModeTrial(mode, width, 1 / max(interval, 0.001))


def _ask_for(capture: cv2.VideoCapture, mode: tuple[int, int, int]) -> None:
    # V4L2 offers sizes by encoding. It and AVFoundation round the rate to what the present size allows.
    # DirectShow forgets the encoding whenever the size or the rate is set.
    mjpg = cv2.VideoWriter.fourcc(*"MJPG")
    width, height, rate = mode
    capture.set(cv2.CAP_PROP_FOURCC, mjpg)
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, width)
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, height)
    capture.set(cv2.CAP_PROP_FPS, rate)
    capture.set(cv2.CAP_PROP_FOURCC, mjpg)


def _read(capture: cv2.VideoCapture) -> Image | None:
    for _ in range(READS_TRIED):
        try:
            was_read, image = capture.read()
        except cv2.error:
            continue
        if was_read:
            return image
    return None


def _encoding(capture: cv2.VideoCapture) -> str | None:
    code = (int(capture.get(cv2.CAP_PROP_FOURCC)) & 0xFFFFFFFF).to_bytes(4, "little")
    return code.decode() if code.isalnum() else None


def _frame(image: Image, t: float) -> DecodedFrame:
    # As a decoder would give it: half the memory, quicker to shrink, and ready to record.
    even = image[: image.shape[0] // 2 * 2, : image.shape[1] // 2 * 2]
    planes: Image = cv2.cvtColor(even, cv2.COLOR_BGR2YUV_I420)
    return DecodedFrame(av.VideoFrame.from_numpy_buffer(planes, format="yuv420p"), t)
