"""Cameras that are plugged into this computer."""

import sys
import time
from collections.abc import Generator
from dataclasses import dataclass
from threading import Event

import av
import cv2
from cv2_enumerate_cameras import enumerate_cameras

from vision.media.decoded import DecodedFrame
from vision.media.frames import Image
from vision.media.source import SourceTrouble

# DirectShow can ask for MJPG and sees OBS's virtual camera; Windows' default backend does neither.
BACKEND = {"win32": cv2.CAP_DSHOW, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)
# Width, height and rate, best first. A driver grants the nearest that it has.
MODES = ((1920, 1080, 60), (1920, 1080, 30), (1280, 720, 60), (1280, 720, 30))
ENOUGH_WIDTH = 1280
ENOUGH_RATE = 24
# Some cameras fail their first few reads while they wake.
READS_TRIED = 10

PERMISSION = {
    "win32": "Settings, Privacy, Camera must let desktop apps use it.",
    "darwin": "System Settings, Privacy & Security, Camera must allow your terminal.",
}.get(sys.platform, "Your account must be in the video group.")


@dataclass(frozen=True)
class CameraInfo:
    number: int
    name: str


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
        capture = cv2.VideoCapture(camera.number, BACKEND)
        try:
            image = _best_mode(capture) if capture.isOpened() else None
            if image is None:
                raise SourceTrouble(f"{camera.name} is busy or blocked. Close what is using it. {PERMISSION}")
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


def _best_mode(capture: cv2.VideoCapture) -> Image | None:
    """Set the best mode that the camera has, and return a first picture."""
    mjpg = cv2.VideoWriter.fourcc(*"MJPG")
    image = None
    for width, height, rate in MODES:
        # V4L2 needs the encoding before the size, and DirectShow after it.
        capture.set(cv2.CAP_PROP_FOURCC, mjpg)
        capture.set(cv2.CAP_PROP_FPS, rate)
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, width)
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, height)
        capture.set(cv2.CAP_PROP_FOURCC, mjpg)
        image = _read(capture)
        is_slow = 0 < capture.get(cv2.CAP_PROP_FPS) < ENOUGH_RATE
        if image is not None and image.shape[1] >= ENOUGH_WIDTH and not is_slow:
            break
    return image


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
