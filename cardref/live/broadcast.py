"""The camera's picture as others may see it: a moment late, and with the players' hands kept secret."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

import cv2

from vision.arrays import Picture
from vision.drawing.veil import blur_all, veiled
from vision.media.frames import Frame
from vision.view import TableView

# A frame waits this long, so that a card which is found a little late is hidden from when it first showed.
# The wait also evens out the referee's bursts of work.
AHEAD_SECONDS = 0.3
# A card that is lost from sight stays hidden for this long.
BEHIND_SECONDS = 0.7
# A watcher that has just begun to look takes this long to find the cards in people's hands.
WARM_UP_SECONDS = 1.5
VIEWS_KEPT_SECONDS = 8.0
# A page that is further behind than this many frames skips them.
BACKLOG = 4
# No frame is shown until the referee reaches it, so they pile up if it is stuck.
MOST_FRAMES = 72
QUALITY = 80


@dataclass
class Still:
    """One frame and what was seen in it. Each JPEG of it is made when first asked for, and shared."""

    number: int
    frame: Frame
    view: TableView | None
    nearby: list[TableView]
    _jpegs: dict[tuple[int, int, bool], bytes] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def jpeg(self, longest_side: int | None = None, reveal: bool = False) -> bytes:
        width, height = self.frame.size
        # Halving is several times quicker than any other scale.
        while longest_side and max(width, height) > longest_side:
            width, height = width // 2, height // 2
        with self._lock:
            if (key := (width, height, reveal)) not in self._jpegs:
                is_whole = (width, height) == self.frame.size
                image = self.frame.image() if is_whole else self.frame.resized(width, height)
                if not reveal:
                    image = veiled(image, self.view, self.nearby) if self.view else blur_all(image)
                self._jpegs[key] = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, QUALITY])[
                    1
                ].tobytes()
            return self._jpegs[key]


class Broadcast:
    """Has every frame of a feed, even those that the referee skips. Any thread may call."""

    def __init__(self, clock: Callable[[], float] = time.perf_counter) -> None:
        self._clock = clock
        self._waiting: deque[tuple[float, Frame]] = deque(maxlen=MOST_FRAMES)
        self._views: deque[tuple[float, TableView | None]] = deque()
        self._ready: deque[Still] = deque(maxlen=BACKLOG)
        self._count = 0
        self._watcher: object = None
        self._warm_at = -math.inf
        self._were_holding = False
        self._lock = threading.Lock()

    def receive(self, frame: Frame) -> None:
        with self._lock:
            self._waiting.append((self._clock() + AHEAD_SECONDS, frame))
            self._release()

    def see(self, t: float, view: TableView | None, watcher: object = None) -> None:
        """What `watcher` saw in the frame at `t`, or None if it could not be looked at."""
        with self._lock:
            if watcher is not self._watcher:
                self._watcher, self._warm_at = watcher, t + WARM_UP_SECONDS
                recent = (each for then, each in self._views if each and then > t - 2 * WARM_UP_SECONDS)
                self._were_holding = any(card.face_up for each in recent for card in each.held)
            if view and t < self._warm_at and not view.held and (self._were_holding or not view.piles):
                view = None
            self._views.append((t, view if view and all(view.size) else None))
            while t - self._views[0][0] > VIEWS_KEPT_SECONDS:
                self._views.popleft()

    def start_over(self) -> None:
        """The next frame has another clock."""
        with self._lock:
            self._waiting.clear()
            self._views.clear()

    def after(self, number: int) -> Still | None:
        with self._lock:
            self._release()
            return next((still for still in self._ready if still.number > number), None)

    def newest(self) -> Still | None:
        with self._lock:
            self._release()
            return self._ready[-1] if self._ready else None

    def conceal(self, image: Picture) -> Picture:
        """For a picture of any moment of the last few seconds."""
        with self._lock:
            views = [view for _, view in self._views if view]
        return veiled(image, views[-1], views) if views else blur_all(image)

    def _release(self) -> None:
        now = self._clock()
        while self._waiting and self._views:
            due, frame = self._waiting[0]
            if due > now or frame.t > self._views[-1][0]:
                return
            self._waiting.popleft()
            _, view = min(self._views, key=lambda seen: abs(seen[0] - frame.t))
            nearby = [each for t, each in self._views if each and t >= frame.t - BEHIND_SECONDS]
            self._count += 1
            self._ready.append(Still(self._count, frame, view, nearby))
