"""A live source, read on its own thread: it reconnects, keeps one clock, and never builds up lag."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from enum import StrEnum

from referee.errors import BadInput
from vision.media.decoded import DecodedFrame
from vision.media.source import Source, SourceTrouble, retimed

# The tracker works in bursts. Only when it is this far behind should it hurry.
THIN_AFTER_SECONDS = 0.25
# A frame that is not looked at costs nothing and may time a slap, so none is dropped until this.
MAX_LAG_SECONDS = 0.6
# The machine is too slow if half of this many frames were taken late.
FRAMES_JUDGED = 150
MAX_WAITING = 72
RETRY_SECONDS = 1.0
SILENT_SECONDS = 3.0
# A source's clock that leaps this far ahead of ours has been reset.
LEAP_SECONDS = 10.0
# A capped lens or a shut privacy slider varies less than this, in grey levels.
BLANK_SPREAD = 2.0

log = logging.getLogger(__name__)


class State(StrEnum):
    STARTING = "starting"
    LIVE = "live"
    TROUBLE = "trouble"
    ENDED = "ended"


@dataclass(frozen=True)
class FeedStatus:
    state: State = State.STARTING
    message: str = ""
    size: tuple[int, int] | None = None
    rate: int | None = None  # frames a second, as counted


class Feed:
    """`tap` gets every frame on the source's thread, even those that `take` skips, and must not block."""

    def __init__(self, source: Source, tap: Callable[[DecodedFrame], None] = lambda frame: None) -> None:
        self.source = source
        self.received = 0
        self.skipped = 0
        #: How long `take` has waited for frames, and so had nothing to do.
        self.idle_seconds = 0.0
        self._taps: tuple[Callable[[DecodedFrame], None], ...] = (tap,)
        self._were_late = deque([False] * FRAMES_JUDGED, maxlen=FRAMES_JUDGED)
        self._status = FeedStatus()
        self._waiting: deque[DecodedFrame] = deque()
        self._arrived = threading.Condition()
        self._stop = threading.Event()
        self._flowing = threading.Event()
        self._flowing.set()
        self._t = 0.0
        self._heard_at: float | None = None
        self._thread = threading.Thread(target=self._run, name="source", daemon=True)

    @property
    def status(self) -> FeedStatus:
        is_silent = self._heard_at is not None and time.perf_counter() - self._heard_at > SILENT_SECONDS
        if self._status.state is State.LIVE and is_silent and self._flowing.is_set():
            return FeedStatus(State.TROUBLE, f"{self.source.name} has stopped sending pictures.")
        return self._status

    @property
    def t(self) -> float:
        """The time of the newest frame."""
        return self._t

    @property
    def is_behind(self) -> bool:
        return len(self._waiting) > 2

    @property
    def is_late(self) -> bool:
        """Whether the frame that was last taken should be judged in a hurry."""
        return self._were_late[-1]

    @property
    def is_struggling(self) -> bool:
        return self._were_late.count(True) > FRAMES_JUDGED / 2

    @property
    def is_spent(self) -> bool:
        return self._status.state is State.ENDED and not self._waiting

    def start(self) -> None:
        self._thread.start()

    def hold(self, held: bool) -> None:
        """Stop reading for now. Only a file can wait."""
        if held:
            self._flowing.clear()
        else:
            self._heard_at = self._heard_at and time.perf_counter()
            self._flowing.set()

    @contextmanager
    def tapped(self, tap: Callable[[DecodedFrame], None]) -> Iterator[None]:
        """One more tap, for a while."""
        with self._arrived:
            self._taps += (tap,)
        try:
            yield
        finally:
            with self._arrived:
                self._taps = tuple(each for each in self._taps if each is not tap)

    def take(self, timeout: float) -> DecodedFrame | None:
        """The next frame, or None if none comes in time."""
        with self._arrived:
            since = time.perf_counter()
            self._arrived.wait_for(lambda: self._waiting, timeout)
            self.idle_seconds += time.perf_counter() - since
            if not self._waiting:
                return None
            self._were_late.append(self._lag() > THIN_AFTER_SECONDS and len(self._waiting) > 2)
            return self._waiting.popleft()

    def close(self) -> None:
        self._stop.set()
        self._flowing.set()
        # A driver or a socket may be stuck, and is not worth waiting for.
        if self._thread.is_alive():
            self._thread.join(timeout=2)

    def _lag(self) -> float:
        return self._waiting[-1].t - self._waiting[0].t

    def _run(self) -> None:
        ending = "The source failed. See the terminal."
        try:
            while not self._stop.is_set():
                try:
                    self._read()
                    break
                except SourceTrouble as trouble:
                    if str(trouble) != self._status.message:
                        log.info("%s", trouble)
                    self._status = FeedStatus(State.TROUBLE, str(trouble))
                    self._stop.wait(RETRY_SECONDS)
            ending = ""
        except BadInput as error:
            ending = str(error)
        finally:
            self._status = FeedStatus(State.ENDED, ending)

    def _read(self) -> None:
        offset = None
        second: list[float] = []
        with closing(self.source.frames(self._stop)) as frames:
            for frame in frames:
                now = time.perf_counter()
                waited = 0 if self._heard_at is None else max(now - self._heard_at, 0.001)
                if offset is None or not 0 < frame.t + offset - self._t < waited + LEAP_SECONDS:
                    offset = self._t + waited - frame.t
                self._t, self._heard_at = frame.t + offset, now
                second.append(self._t)
                if self._status.state is not State.LIVE and self._status.size is None:
                    log.info("The source gives %d by %d pixels", *frame.size)
                    self._status = self._examine(frame, None)
                elif self._t - second[0] >= 1:
                    self._status = self._examine(frame, round((len(second) - 1) / (self._t - second[0])))
                    second = [self._t]
                self._put(retimed(frame, self._t))
                self._flowing.wait()

    def _examine(self, frame: DecodedFrame, rate: int | None) -> FeedStatus:
        if frame.resized(32, 18).std(axis=(0, 1)).max() < BLANK_SPREAD:
            message = f"{self.source.name} shows a blank picture. Is its lens covered, or the light off?"
            return FeedStatus(State.TROUBLE, message, frame.size, rate)
        return FeedStatus(State.LIVE, "", frame.size, rate)

    def _put(self, frame: DecodedFrame) -> None:
        for tap in self._taps:
            tap(frame)
        with self._arrived:
            self.received += 1
            self._waiting.append(frame)
            while self._lag() > MAX_LAG_SECONDS or len(self._waiting) > MAX_WAITING:
                self._waiting.popleft()
                self.skipped += 1
            self._arrived.notify()
