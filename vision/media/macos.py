"""What macOS asks of a program that uses cameras. On other systems these do nothing."""

import sys
import threading
from enum import IntEnum
from functools import cache
from typing import Any

from vision.media.source import SourceTrouble

_wants_permission = threading.Event()


class Permission(IntEnum):
    """AVAuthorizationStatus."""

    UNASKED, RESTRICTED, DENIED, GRANTED = range(4)


@cache
def _framework() -> Any:
    if sys.platform == "darwin":
        import AVFoundation

        return AVFoundation
    return None


def attend_to_cameras() -> None:
    """For the main thread to call often. Only its run loop hears of new cameras, and shows the prompt."""
    if framework := _framework():
        if _wants_permission.is_set():
            _ask_once(framework)
        framework.NSRunLoop.mainRunLoop().runUntilDate_(framework.NSDate.dateWithTimeIntervalSinceNow_(0))


def has_prompted() -> bool:
    return _wants_permission.is_set()


def require_permission() -> None:
    """Raises `SourceTrouble` until the user has allowed the camera. OpenCV would only fail to open it."""
    if not (framework := _framework()):
        return
    permission = framework.AVCaptureDevice.authorizationStatusForMediaType_(framework.AVMediaTypeVideo)
    if permission == Permission.UNASKED:
        _wants_permission.set()
        raise SourceTrouble("macOS is asking whether your terminal may use the camera. Choose Allow.")
    if permission != Permission.GRANTED:
        raise SourceTrouble(
            "macOS does not let your terminal use the camera. Allow it in System Settings, "
            "Privacy & Security, Camera, then start cardref again."
        )


@cache
def _ask_once(framework: Any) -> None:
    framework.AVCaptureDevice.requestAccessForMediaType_completionHandler_(
        framework.AVMediaTypeVideo, lambda granted: None
    )
