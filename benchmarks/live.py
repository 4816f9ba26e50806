"""How soon a live table's verdicts reach the page, and whether its memory grows."""

import os
import shutil
import statistics
import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

import numpy as np
import psutil
from playwright.sync_api import Page, sync_playwright

from cardref.commands.watch import SAMPLE
from cardref.live.table import LiveTable
from cardref.pipeline import table_watcher
from cardref.saved.game import SavedGame
from cardref.saved.library import Library
from cardref.server.listener import Listener
from cardref.server.live.app import create_live_app
from cardref.settings import Settings
from referee.judging import judge_record
from referee.record import Record, read_record
from referee.verdicts import Kind, Verdict
from vision.detection.detector import Detector
from vision.media.decoded import DecodedFrame
from vision.media.playback import Playback
from vision.media.source import Source, retimed
from vision.media.video import Video

TARGET_MS = 300
ALLOWED_GROWTH = 0.1
# Memory is compared with its level once the networks and buffers have settled.
WARM_UP_SHARE = 0.2
CARD_CALLS = (Kind.SPIT, Kind.PLAY, Kind.LATE, Kind.ILLEGAL)
SAME_MOMENT_SECONDS = 1.0
READABLE = 0.75

# When each verdict first stood in the dashboard's list.
WATCH_THE_LIST = """() => {
  window.shownAt = {};
  const list = document.getElementById("verdicts");
  new MutationObserver(() => {
    for (const row of list.children) shownAt[row.dataset.id] ??= Date.now() / 1000;
  }).observe(list, { childList: true });
}"""


class TimedPlayback(Playback):
    """Notes when the video's clock stood at zero, by the clock that the browser shares."""

    zero = 0.0

    def frames(self, stop: Event) -> Generator[DecodedFrame, None, None]:
        for frame in super().frames(stop):
            self.zero = self.zero or time.time() - frame.t
            yield frame


class Loop:
    """A camera that shows one video over and over, as fast as the referee takes it."""

    name = "Loop"

    def __init__(self, video: Video, seconds: float) -> None:
        self.is_behind: Callable[[], bool] = lambda: False
        self._video, self._seconds = video, seconds

    def frames(self, stop: Event) -> Generator[DecodedFrame, None, None]:
        t = 0.0
        while t < self._seconds and not stop.is_set():
            start = t + 1 / self._video.frame_rate
            for frame in self._video.frames():
                while self.is_behind() and not stop.wait(0.005):
                    pass
                t = start + frame.t
                yield retimed(frame, t)


@contextmanager
def watched(library: Library, source: Source, record: Record) -> Iterator[tuple[LiveTable, Page]]:
    """A table that has yet to start, with its dashboard open in Chromium."""
    settings = Settings().changed(game=record.game, rules=record.rules)
    with (
        LiveTable(library, source, settings, table_watcher) as table,
        Listener(create_live_app(table)[0], port=0) as listener,
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=_chromium())) as browser,
    ):
        page = browser.new_page()
        page.goto(listener.url())
        page.get_by_text("Deal the cards").wait_for()
        yield table, page


def _chromium() -> str:
    paths = map(shutil.which, ("chromium", "chromium-browser", "google-chrome", "chrome"))
    return next(filter(None, paths), None) or sys.exit("this benchmark needs Chromium on PATH")


def visible_at(video: Video, game: SavedGame, detector: Detector, call: Verdict) -> float:
    """The first frame after a card lands in which the detector alone can read it on its pile."""
    pile = next(pile for pile in game.views(call.t + 1, call.t + 1)[0].piles if pile.name == call.pile)
    corners = np.array(pile.outline)
    margin = np.ptp(corners, axis=0).max() * 0.2
    x0, y0 = np.maximum(corners.min(axis=0) - margin, 0).astype(int)
    x1, y1 = np.minimum(corners.max(axis=0) + margin, video.size).astype(int)
    with closing(video.frames(call.t, call.t + 2)) as frames:
        for frame in frames:
            marks = detector.indices.marks(frame.crop(x0, y0, x1, y1))
            if any(mark.card == call.card and mark.confidence > READABLE for mark in marks):
                return frame.t
    return call.t


def latency(library: Library, path: Path, record: Record) -> bool:
    source = TimedPlayback(path)
    with watched(library, source, record) as (table, page):
        page.evaluate(WATCH_THE_LIST)
        table.start()
        while not table.ended:
            time.sleep(1)
        shown_at: dict[str, float] = page.evaluate("shownAt")

    truth = judge_record(record).verdicts
    calls = [call for call in truth if call.kind in CARD_CALLS and call.card and str(call.pile)[0] == "C"]
    detector, since_landing, since_visible = Detector.load(), [], []
    for call in calls:
        for made in table.game.judgement.verdicts:
            is_same = (made.kind, made.card) == (call.kind, call.card)
            if is_same and abs(made.t - call.t) < SAME_MOMENT_SECONDS and made.id in shown_at:
                shown = shown_at[made.id] - source.zero
                since_landing.append(1000 * (shown - call.t))
                since_visible.append(1000 * (shown - visible_at(source.video, table.game, detector, call)))
                break
    print(f"{len(since_visible)} of {len(calls)} cards called; ", end="")
    print(f"{table.feed.skipped} of {table.feed.received} frames skipped")
    if not since_visible:
        return False
    for since, delays in {"the card can be read": since_visible, "it lands": since_landing}.items():
        median, slow, slowest = np.percentile(delays, [50, 95, 100])
        print(f"after {since}: median {median:.0f} ms, 95th percentile {slow:.0f}, slowest {slowest:.0f}")
    # A card that was never called is the slowest of all.
    return sum(delay <= TARGET_MS for delay in since_visible) >= 0.95 * len(calls)


def memory(library: Library, path: Path, record: Record, minutes: float) -> bool:
    source = Loop(Video(path), minutes * 60)
    megabytes: dict[int, list[float]] = {}
    with watched(library, source, record) as (table, _):
        source.is_behind = lambda: table.feed.is_behind
        table.start()
        while not table.ended:
            time.sleep(0.5)
            tenth = min(int(10 * table.game.info.end / (minutes * 60)), 9)
            megabytes.setdefault(tenth, []).append(psutil.Process().memory_info().rss / 1e6)
    levels = {tenth: statistics.median(samples) for tenth, samples in megabytes.items()}
    print("MB in each tenth of the video:", *(f"{level:.0f}" for level in levels.values()))
    warm = next(level for tenth, level in levels.items() if tenth >= 10 * WARM_UP_SHARE)
    growth = levels[max(levels)] / warm - 1
    print(f"{table.game.info.end / 60:.0f} minutes, {len(table.game.log)} events: {growth:+.1%} once warm")
    return growth <= ALLOWED_GROWTH


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.live", description=__doc__)
    parser.add_argument("measure", choices=["latency", "memory"])
    parser.add_argument(
        "--video", type=Path, default=SAMPLE, help="with its .game beside it (default: the sample)"
    )
    parser.add_argument("--minutes", type=float, default=60, help="of video, for memory")
    args = parser.parse_args()
    record = read_record(args.video.with_suffix(".game").read_bytes())
    with TemporaryDirectory() as home:
        os.environ["CARDREF_HOME"] = home
        with closing(Library()) as library:
            if args.measure == "latency":
                is_met = latency(library, args.video, record)
            else:
                is_met = memory(library, args.video, record, args.minutes)
    sys.exit(not is_met)


if __name__ == "__main__":
    main()
