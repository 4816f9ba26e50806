"""Checks a running table: its camera, its picture, and whether this machine keeps up."""

import time
from dataclasses import dataclass

from cardref.inspection.findings import Finding, finding
from cardref.inspection.glance import GLANCE_SECONDS, glance_at
from cardref.live.table import LiveTable
from vision.media.cameras import ENOUGH_RATE, ENOUGH_WIDTH, SAME_RATE
from vision.media.decoded import DecodedFrame
from vision.media.feed import Feed
from vision.media.macos import attend_to_cameras, has_prompted
from vision.media.remote import RemoteCamera
from vision.table.sighting import LOOK_SECONDS

# Time for a camera to try its modes, or for someone to allow it.
WAKING_SECONDS = 15.0
# Finding the cards at first takes more work than following them.
WARMING_SECONDS = 1.5
POLL_SECONDS = 0.01
MOST_SKIPPED, BUSIEST = 0.1, 0.95

SMALL_CURE = "Use a camera of 1280 pixels or more across, such as a phone."
SLOW_CURE = "Add light, since cameras slow down in the dark, and plug the camera in with no hub."
SLOW_PHONE_CURE = "Move the phone nearer the router or use 5 GHz Wi-Fi, and add light."
BEHIND_CURE = "Plug the laptop in, close other programs, and crop to the table in Setup."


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

    @classmethod
    def of(cls, feed: Feed) -> "Tally":
        return cls(time.perf_counter(), feed.t, feed.received, feed.skipped, feed.idle_seconds)


def check_table(table: LiveTable, patience: float = WAKING_SECONDS) -> Checkup:
    """Watches for a few seconds. `patience` is how long to wait for a first picture."""
    feed = table.feed
    deadline = time.perf_counter() + patience
    while table.shown[0] is None and _may_wake(feed) and time.perf_counter() < deadline:
        _wait()
    early = _frames_until(table, WARMING_SECONDS) if table.shown[0] else []
    before = Tally.of(feed)
    frames = _frames_until(table, feed.t + GLANCE_SECONDS) if early else []
    after = Tally.of(feed)
    if after.t == before.t:
        # A short file ends while it is warming, so all of it counts.
        frames, before = early, Tally(0, 0, 1, 0, 0)
    glance = glance_at(frames, table.game.settings)
    if glance is None or after.t == before.t or feed.status.message:
        cure = feed.status.message or "Check its cable or its connection, and that the game is not paused."
        trouble = Finding(topic="camera", text=f"No usable picture comes from {feed.source.name}.", cure=cure)
        return Checkup([trouble], glance.jpeg if glance else None)
    camera = _check_camera(feed, frames[-1].size, (after.received - before.received) / (after.t - before.t))
    speed = [_check_speed(before, after)] if before.at else []
    return Checkup([*camera, *glance.findings, *speed], glance.jpeg)


def _may_wake(feed: Feed) -> bool:
    return not feed.is_spent and (not feed.status.message or feed.received > 0 or has_prompted())


def _wait() -> None:
    attend_to_cameras()
    time.sleep(POLL_SECONDS)


def _frames_until(table: LiveTable, t: float) -> list[DecodedFrame]:
    """As many as the detector will look at, until the feed's clock reaches `t` or stands still."""
    feed, frames = table.feed, [frame for frame in table.shown[:1] if frame]
    deadline = time.perf_counter() + 2 * GLANCE_SECONDS
    while frames and frames[-1].t < t and not table.ended and time.perf_counter() < deadline:
        if table.feed is not feed:
            return []
        if (frame := table.shown[0]) and frame.t - frames[-1].t >= LOOK_SECONDS:
            frames.append(frame)
        _wait()
    return frames


def _check_camera(feed: Feed, size: tuple[int, int], rate: float) -> list[Finding]:
    slow_cure = SLOW_PHONE_CURE if isinstance(feed.source, RemoteCamera) else SLOW_CURE
    text = f"{feed.source.name} gives {size[0]}×{size[1]} pixels."
    return [
        finding("camera", text, max(size) >= ENOUGH_WIDTH, SMALL_CURE),
        finding("rate", f"It gives {rate:.0f} frames a second.", rate >= SAME_RATE * ENOUGH_RATE, slow_cure),
    ]


def _check_speed(before: Tally, after: Tally) -> Finding:
    skipped = min((after.skipped - before.skipped) / (after.received - before.received), 1)
    busy = max(1 - (after.idle - before.idle) / (after.at - before.at), 0)
    text = f"The referee was busy for {busy:.0%} of the time, and skipped {skipped:.0%} of the frames."
    return finding("speed", text, skipped <= MOST_SKIPPED and busy <= BUSIEST, BEHIND_CURE)
