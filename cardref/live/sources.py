"""From what a person types to a live source."""

from pathlib import Path

from vision.media.cameras import Camera
from vision.media.playback import Playback
from vision.media.remote import RemoteCamera
from vision.media.source import Source
from vision.media.streams import Stream
from vision.media.video import SUFFIXES

BROWSER = "browser"
LONGEST_NAME = 80
DEVICE_PREFIX = "/dev/video"


def camera_source(name: str | None) -> Source:
    """Never a file or an address, so a page may choose it."""
    return RemoteCamera() if name == BROWSER else Camera(name)


def names_camera(text: str) -> bool:
    if text == BROWSER or text.isdecimal():
        return True
    is_path = "/" in text or "\\" in text or len(text) > LONGEST_NAME
    return not (is_path or Path(text).suffix.lower() in SUFFIXES or Path(text).exists())


def open_source(text: str) -> Source:
    text = text.removeprefix(DEVICE_PREFIX)
    if "://" in text:
        return Stream(text)
    return camera_source(text) if names_camera(text) else Playback(Path(text))


def table_name(camera: str | None, source: Source) -> str:
    """What tells one table from another on this computer: its camera, which by default is the first."""
    return source.name + source.path if isinstance(source, Stream) else camera or "0"
