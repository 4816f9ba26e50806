"""From what a person types to a live source."""

import os
import re
from pathlib import Path

from cardref.live.certificates import accepted_certificates
from cardref.shapes import GameInfo
from referee.errors import BadInput
from vision.media.cameras import Camera
from vision.media.playback import Playback
from vision.media.remote import RemoteCamera
from vision.media.source import Source
from vision.media.streams import Stream
from vision.media.video import SUFFIXES

BROWSER = "browser"
LONGEST_NAME = 80
DEVICE_PREFIX = "/dev/video"
# Cameras also take their passwords in the path, as `/user=admin&password=1234`, or as one long key.
PLAIN_PATH = re.compile(r"(?:[/._-][A-Za-z0-9]{0,11})*")
WITHHELD = "/…"
LOGIN = re.compile(r"[^:]{2}:\S*@\S")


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
        return Stream(text, accepted_certificates())
    # As a camera's name, it would be shown on the pages and saved with the game.
    if LOGIN.search(text) and not os.path.exists(text):  # noqa: PTH110
        raise BadInput("a stream's address starts with its kind, as in rtsp://NAME:PASSWORD@HOST/PATH")
    return camera_source(text) if names_camera(text) else Playback(Path(text))


def storable_address(source: Source) -> str | None:
    """A stream's address. Of one that might hold a password, only the host."""
    if not isinstance(source, Stream):
        return None
    is_plain = PLAIN_PATH.fullmatch(source.path) and not re.search("[@?#]", source.url)
    return source.url if is_plain else source.name + WITHHELD


def camera_of(info: GameInfo) -> Source:
    """The camera or the stream under which a game was being played."""
    if info.stream and info.stream.endswith(WITHHELD):
        raise BadInput(
            f"this game was watched through {info.stream}, and an address that may hold a password is not "
            "saved: run `cardref watch ADDRESS` and resume it there"
        )
    return open_source(info.stream) if info.stream else camera_source(info.settings.camera)


def table_name(camera: str | None, source: Source) -> str:
    """What tells one table from another on this computer: its camera, which by default is the first."""
    return source.name + source.path if isinstance(source, Stream) else camera or "0"
