"""How soon a live table's verdicts reach the page, and whether its memory grows."""

import math
import os
import shutil
import statistics
import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

import numpy as np
import psutil
from playwright.sync_api import Page, sync_playwright

from benchmarks.memory import repeat
from benchmarks.scoring import print_table
from cardref.announcements import Announcer
from cardref.commands.watch import SAMPLE
from cardref.live.live_table import LiveTable
from cardref.pipeline import table_watcher
from cardref.saved.library import Library
from cardref.server.listener import Listener
from cardref.server.live.live_app import create_live_app
from cardref.settings import Settings
from cardref.shapes import Report
from referee.judging import judge_record
from referee.record import Record, read_record
from referee.verdicts import Kind, Verdict
from vision.media.decoded import DecodedFrame
from vision.media.playback import Playback
from vision.media.source import Source
from vision.media.video import Video

TARGET_SECONDS = 0.1
ALLOWED_GROWTH = 0.1
# Memory is compared with its level once the networks and buffers have settled.
WARM_UP_SHARE = 0.2
CALLS = {"A play": (Kind.SPIT, Kind.PLAY, Kind.DISCARD), "A foul": (Kind.ILLEGAL,), "A slap": (Kind.SLAP,)}
SAME_MOMENT_SECONDS = 1.0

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
        self._video, self._times = video, math.ceil(seconds / video.frame_times()[-1])

    def frames(self, stop: Event) -> Generator[DecodedFrame, None, None]:
        with TemporaryDirectory() as folder:
            # A camera is one stream. A new decoder for each turn would fragment the heap.
            repeat(self._video, looped := Path(folder) / "looped.mp4", self._times)
            with closing(Video(looped).frames()) as frames:
                for frame in takewhile(lambda _: not stop.is_set(), frames):
                    while self.is_behind() and not stop.wait(0.005):
                        pass
                    yield frame


@contextmanager
def watched(library: Library, source: Source, record: Record) -> Iterator[tuple[LiveTable, Page]]:
    """A table that has yet to start, with its dashboard open in Chromium."""
    settings = Settings().changed(game=record.game, rules=record.rules)
    with (
        LiveTable(library, source, settings, partial(table_watcher, live=True)) as table,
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


def latency(library: Library, path: Path, record: Record) -> bool:
    source, announcer, brought_at = TimedPlayback(path), Announcer(), dict[str, float]()

    def note(report: Report) -> None:
        for announcement in announcer.announcements(report):
            brought_at.setdefault(str(announcement.to_json()["id"]), announcement.shown)

    with watched(library, source, record) as (table, page):
        page.evaluate(WATCH_THE_LIST)
        table.game.listeners.append(note)
        table.start()
        while not table.ended:
            time.sleep(1)
        shown_at = {name: t - source.zero for name, t in page.evaluate("shownAt").items()}

    made = [verdict for verdict in table.game.judgement.verdicts if verdict.id in shown_at]
    truth, rows = judge_record(record).verdicts, []
    for title, kinds in CALLS.items():
        due = [verdict for verdict in truth if verdict.kind in kinds]
        pairs = [(true, call) for true in due for call in made if _is_same(true, call)]
        delays = [shown_at[call.id] - true.t for true, call in pairs]
        rows.append([f"{title}, from the table", f"{len(pairs)} of {len(due)}", *_percentiles(delays)])
    delays = [shown_at[call.id] - brought_at[call.id] for call in made]
    rows.append(["Any verdict, from the frame that brought it", str(len(made)), *_percentiles(delays)])
    print_table(["Until the page shows it", "Called", "Median", "95th percentile"], rows)
    print(f"{table.feed.skipped} of {table.feed.received} frames were dropped.")
    return bool(delays and np.percentile(delays, 95) <= TARGET_SECONDS)


def _is_same(true: Verdict, call: Verdict) -> bool:
    gists = ((each.kind, each.player, each.card, each.rule) for each in (true, call))
    return len(set(gists)) == 1 and abs(call.t - true.t) < SAME_MOMENT_SECONDS


def _percentiles(seconds: list[float]) -> list[str]:
    return [f"{1000 * each:.0f} ms" for each in np.percentile(seconds, [50, 95])] if seconds else ["-"] * 2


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


def main(arguments: list[str] | None = None) -> bool:
    parser = ArgumentParser(prog="python -m benchmarks.live", description=__doc__)
    parser.add_argument("measure", choices=["latency", "memory"])
    parser.add_argument(
        "--video", type=Path, default=SAMPLE, help="with its .game beside it (default: the sample)"
    )
    parser.add_argument("--minutes", type=float, default=60, help="of video, for memory")
    args = parser.parse_args(arguments)
    record = read_record(args.video.with_suffix(".game").read_bytes())
    with TemporaryDirectory() as home:
        os.environ["CARDREF_HOME"] = home
        with closing(Library()) as library:
            if args.measure == "latency":
                return latency(library, args.video, record)
            return memory(library, args.video, record, args.minutes)


if __name__ == "__main__":
    sys.exit(not main())
