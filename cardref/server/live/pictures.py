"""The live picture for pages: made on demand, shared, and never at the referee's cost."""

import threading
import time

import cv2

from cardref.live.table import LiveTable
from vision.media.frames import Frame

SHORTEST_GAP_SECONDS = 1 / 15
# While frames are waiting for the referee, pages get fewer.
BUSY_GAP_SECONDS = 1 / 2
QUALITY = 75


class Pictures:
    def __init__(self, table: LiveTable, longest_side: int) -> None:
        self._table = table
        self._longest_side = longest_side
        self._lock = threading.Lock()
        self._frame: Frame | None = None
        self._jpeg = b""
        self._number = 0
        self._made_at = 0.0

    def is_due(self, seen: int) -> bool:
        """Whether `newest` would give another picture than number `seen`."""
        return self._is_stale() or self._number not in (0, seen)

    def newest(self) -> tuple[int, bytes]:
        """The picture and its number."""
        with self._lock:
            frame, _ = self._table.shown
            if frame and self._is_stale():
                self._frame, self._made_at = frame, time.perf_counter()
                self._jpeg, self._number = _encoded(frame, self._longest_side), self._number + 1
            return self._number, self._jpeg

    def _is_stale(self) -> bool:
        gap = BUSY_GAP_SECONDS if self._table.feed.is_behind else SHORTEST_GAP_SECONDS
        return self._table.shown[0] not in (None, self._frame) and time.perf_counter() - self._made_at >= gap


def _encoded(frame: Frame, longest_side: int) -> bytes:
    width, height = frame.size
    # Halving is several times quicker than any other scale.
    while max(width, height) > longest_side:
        width, height = width // 2, height // 2
    image = frame.resized(width, height)
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, QUALITY])[1].tobytes()
