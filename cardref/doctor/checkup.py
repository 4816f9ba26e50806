"""Checks a running table: its camera, its picture, and whether this machine keeps up."""

import time
from collections import deque
from dataclasses import dataclass

import psutil

from cardref.inspection.findings import Finding, finding
from cardref.inspection.glance import GLANCE_SECONDS, glance_at
from cardref.live.live_table import LiveTable
from vision.media.cameras import ENOUGH_RATE, ENOUGH_WIDTH, SAME_RATE
from vision.media.decoded import DecodedFrame
from vision.media.feed import SILENT_SECONDS, Feed
from vision.media.macos import attend_to_cameras, has_prompted
from vision.media.playback import Playback
from vision.media.remote import RemoteCamera
from vision.media.source import Source
from vision.media.streams import Stream

# Time for a camera to try its modes, or for someone to allow it.
WAKING_SECONDS = 15.0
# Finding the cards at first takes more work than following them.
WARMING_SECONDS = 1.5
POLL_SECONDS, LONGEST_WAIT_SECONDS = 0.01, 10.0
# Whole frames are kept until the glance is over, so no more than these.
KEPT_A_SECOND = 16
MOST_SKIPPED, BUSIEST = 0.1, 0.95

SMALL_CURE = "Use a camera of 1280 pixels or more across, such as a phone."
SLOW_USB_CURE = "Add light, since cameras slow down in the dark, and plug the camera in with no hub."
SLOW_BROWSER_CURE = "Add light, since cameras slow down in the dark, and keep the page in view."
SLOW_PHONE_CURE = "Move the phone nearer the router or use 5 GHz Wi-Fi, and add light."
SLOW_STREAM_CURE = "Set the camera to 30 frames a second, add light, and use a cable or 5 GHz Wi-Fi."
SLOW_FILE_CURE = "Film at 30 frames a second or more, in good light."
BEHIND_CURE = (
    "The processor is too busy. Plug the laptop in, close other programs, and crop to the table in Setup."
)
SILENT_CURE = "Check its cable or its connection, and that the game is not paused."


@dataclass(frozen=True)
class Checkup:
    findings: list[Finding]
    jpeg: bytes | None = None


@dataclass(frozen=True)
class Tally:
    """A feed's counts at one moment."""

    at: float
    t: float
    received: int
    skipped: int
    idle: float
    idle_cores: float  # seconds, summed over the whole computer

    @classmethod
    def of(cls, feed: Feed) -> "Tally":
        idle_cores = psutil.cpu_times().idle
        return cls(time.perf_counter(), feed.t, feed.received, feed.skipped, feed.idle_seconds, idle_cores)


def check_table(table: LiveTable, patience: float = WAKING_SECONDS) -> Checkup:
    """Watches for a few seconds. `patience` is how long to wait for a first picture."""
    feed = table.feed
    deadline = time.perf_counter() + patience
    with feed.tapped((frames := _Frames()).add):
        while not feed.received and _may_wake(feed) and time.perf_counter() < deadline:
            _wait()
        _wait_until(table, feed, WARMING_SECONDS)
        before = Tally.of(feed)
        _wait_until(table, feed, feed.t + GLANCE_SECONDS)
        after = Tally.of(feed)
    is_timed = after.t > before.t
    if not is_timed:
        # A short file ends while it is warming, so all of it counts.
        before = Tally(0, 0, 1, 0, 0, 0)
    kept = [frame for frame in frames.kept if frame.t >= before.t]
    glance = glance_at(kept, table.game.settings)
    if glance is None or after.t == before.t or feed.status.message:
        name, message = feed.source.name, feed.status.message
        text = f"No usable picture comes from {name}."
        trouble = finding("camera", text, False, message or SILENT_CURE, message, name)
        return Checkup([trouble], glance.jpeg if glance else None)
    speed = [_check_speed(before, after)] if is_timed else []
    is_overworked = is_timed and _is_overworked(before, after)
    rate = (after.received - before.received) / (after.t - before.t)
    camera = _check_camera(feed.source, kept[-1].size, rate, is_overworked)
    return Checkup([*camera, *glance.findings, *speed], glance.jpeg)


class _Frames:
    """Straight from the source, so that a referee that is behind does not starve the checkup of them."""

    def __init__(self) -> None:
        self.kept: deque[DecodedFrame] = deque(maxlen=round(GLANCE_SECONDS * KEPT_A_SECOND))

    def add(self, frame: DecodedFrame) -> None:
        if not self.kept or frame.t - self.kept[-1].t >= 1 / KEPT_A_SECOND:
            self.kept.append(frame)


def _may_wake(feed: Feed) -> bool:
    return not feed.is_spent and (not feed.status.message or feed.received > 0 or has_prompted())


def _wait() -> None:
    attend_to_cameras()
    time.sleep(POLL_SECONDS)


def _wait_until(table: LiveTable, feed: Feed, t: float) -> None:
    """Until the feed's clock reaches `t`, or stands still."""
    began = moved_at = time.perf_counter()
    reached = feed.t
    while feed.received and reached < t and table.feed is feed and not table.ended:
        _wait()
        if feed.t > reached:
            reached, moved_at = feed.t, time.perf_counter()
        if time.perf_counter() > min(moved_at + SILENT_SECONDS, began + LONGEST_WAIT_SECONDS):
            return


def _check_camera(source: Source, size: tuple[int, int], rate: float, is_overworked: bool) -> list[Finding]:
    text = f"{source.name} gives {size[0]}×{size[1]} pixels."
    slow_cure = _slow_cure(source, is_overworked)
    return [
        finding("camera", text, max(size) >= ENOUGH_WIDTH, SMALL_CURE, source.name),
        finding("rate", f"It gives {rate:.0f} frames a second.", rate >= SAME_RATE * ENOUGH_RATE, slow_cure),
    ]


def _slow_cure(source: Source, is_overworked: bool) -> str:
    match source:
        case Playback():
            return SLOW_FILE_CURE
        case _ if is_overworked:
            return BEHIND_CURE
        case RemoteCamera():
            return SLOW_BROWSER_CURE if source.is_local else SLOW_PHONE_CURE
        case Stream():
            return SLOW_STREAM_CURE
    return SLOW_USB_CURE


def _is_overworked(before: Tally, after: Tally) -> bool:
    """Whether no core had time to spare, so that frames may have been lost before they were counted."""
    return after.idle_cores - before.idle_cores < (1 - BUSIEST) * (after.at - before.at)


def _check_speed(before: Tally, after: Tally) -> Finding:
    skipped = min((after.skipped - before.skipped) / (after.received - before.received), 1)
    busy = max(1 - (after.idle - before.idle) / (after.at - before.at), 0)
    text = f"The referee was busy for {busy:.0%} of the time, and skipped {skipped:.0%} of the frames."
    return finding("speed", text, skipped <= MOST_SKIPPED and busy <= BUSIEST, BEHIND_CURE)
