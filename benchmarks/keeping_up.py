"""Watches a video at its own speed, and compares the plays with those of a review."""

import os
import sys
import time
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import cardref
from benchmarks.live import CALLS, watched
from cardref.live.live_table import LiveTable
from cardref.pipeline import table_watcher
from cardref.saved.library import Library
from cardref.settings import Settings
from referee.record import Record, read_record
from referee.verdicts import Verdict
from vision.cores import CORES
from vision.media.playback import Playback

POLL_SECONDS = 0.1


def plays(verdicts: Iterable[Verdict]) -> Counter[str]:
    return Counter(f"{v.player} {v.card} {v.pile}" for v in verdicts if v.kind in CALLS["A play"])


def plays_watched(video: Path, record: Record, dashboard: bool) -> Counter[str]:
    with closing(Library()) as library, ExitStack() as stack:
        if dashboard:
            table, _ = stack.enter_context(watched(library, Playback(video), record))
        else:
            settings = Settings().changed(game=record.game, rules=record.rules)
            make_watcher = partial(table_watcher, live=True)
            table = stack.enter_context(LiveTable(library, Playback(video), settings, make_watcher))
        began, worked, hurried = time.perf_counter(), time.process_time(), []
        table.start()
        while not table.ended:
            time.sleep(POLL_SECONDS)
            hurried.append(table.feed.is_late)
        load = (time.process_time() - worked) / (time.perf_counter() - began)
        print(f"It took {load:.2f} of {CORES} cores, and hurried for {fmean(hurried):.0%} of the time.")
        print(f"{table.feed.skipped} of {table.feed.received} frames were dropped.")
        return plays(table.game.judgement.verdicts)


def main() -> bool:
    parser = ArgumentParser(prog="python -m benchmarks.keeping_up", description=__doc__)
    parser.add_argument("video", type=Path, help="with its .game beside it")
    parser.add_argument("--dashboard", action="store_true", help="with the page open in Chromium")
    options = parser.parse_args()
    record = read_record(options.video.with_suffix(".game").read_bytes())
    with TemporaryDirectory() as home:
        os.environ["CARDREF_HOME"] = home
        live = plays_watched(options.video, record, options.dashboard)
        reviewed = plays(cardref.review(options.video, record.game, record.rules).verdicts)
    print(f"Plays made by both: {(live & reviewed).total()}")
    print("Only live:", *(live - reviewed).elements(), sep="\n  ")
    print("Only in the review:", *(reviewed - live).elements(), sep="\n  ")
    return live == reviewed


if __name__ == "__main__":
    sys.exit(not main())
