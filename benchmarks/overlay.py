"""How many frames a second the overlay shows, and whether any of them gives a held card away."""

import os
import sys
import time
from argparse import ArgumentParser
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import cardref
from benchmarks.live import watched
from cardref.commands.watch import SAMPLE
from cardref.live.broadcast import Broadcast
from cardref.pipeline import table_watcher
from cardref.saved.library import Library
from cardref.settings import Settings
from referee.events import Move
from referee.record import Record, read_record
from vision.media.photos import read_photo
from vision.media.playback import Playback
from vision.media.video import Video

TARGET_RATE = 28
# A card that lands within this time is already out of its fan, and no secret.
LANDING_SECONDS = 0.3

NOTE_EACH_FRAME = """
window.drawnAt = [];
const draw = CanvasRenderingContext2D.prototype.drawImage;
CanvasRenderingContext2D.prototype.drawImage = function (...given) {
  drawnAt.push(performance.now() / 1000);
  draw.apply(this, given);
};
"""


def rate(path: Path, record: Record, seconds: float) -> bool:
    with TemporaryDirectory() as home:
        os.environ["CARDREF_HOME"] = home
        with closing(Library()) as library, watched(library, Playback(path), record) as (table, page):
            width, height = Video(path).size
            page.set_viewport_size({"width": width, "height": height})
            page.add_init_script(NOTE_EACH_FRAME)
            page.goto(f"{page.url}overlay?picture=1")
            table.start()
            while not table.ended and table.feed.t < seconds:
                time.sleep(0.5)
            drawn, filmed = np.array(page.evaluate("drawnAt")), table.feed.received / table.feed.t
    shown = (len(drawn) - 1) / np.ptp(drawn)
    gap = 1000 * np.percentile(np.diff(drawn), 99)
    print(f"{width}x{height} at {filmed:.1f} frames a second: the overlay showed {shown:.1f}.")
    print(f"99% of the gaps between frames were under {gap:.0f} ms.")
    return bool(shown >= TARGET_RATE)


def secrecy(path: Path, record: Record, seconds: float, every: int) -> bool:
    """For a game of Speed, in which a card that has yet to be played can only be in a hand."""
    played = {each.card: each.t for each in reversed(record.events) if isinstance(each, Move)}
    watcher = table_watcher(Settings().changed(game=record.game, rules=record.rules), live=True)
    now = 0.0
    broadcast = Broadcast(clock=lambda: now)
    number, checked, secrets = 0, 0, {"camera's": 0, "served": 0}
    for frame in Video(path).frames(0, seconds):
        now = frame.t
        broadcast.receive(frame)
        watcher.update(frame)
        broadcast.see(frame.t, watcher.view, watcher)
        while still := broadcast.after(number):
            number = still.number
            if number % every:
                continue
            checked += 1
            for name in secrets:
                found = cardref.detect(read_photo(still.jpeg(reveal=name != "served")))
                held = [e.card for e in found if played.get(e.card, np.inf) > still.frame.t + LANDING_SECONDS]
                secrets[name] += len(held)
                if held and name == "served":
                    print(f"{still.frame.t:6.2f} s:", *held)
    for name, count in secrets.items():
        print(f"Held cards read in {checked} of the {name} frames: {count}")
    return secrets["served"] == 0 < secrets["camera's"]


def main(arguments: list[str] | None = None) -> bool:
    parser = ArgumentParser(prog="python -m benchmarks.overlay", description=__doc__)
    parser.add_argument("measure", choices=["rate", "secrecy"])
    parser.add_argument(
        "--video", type=Path, default=SAMPLE, help="with its .game beside it (default: the sample)"
    )
    parser.add_argument("--seconds", type=float, default=30, help="of the video")
    parser.add_argument("--every", type=int, default=1, help="for secrecy, read one frame in this many")
    args = parser.parse_args(arguments)
    record = read_record(args.video.with_suffix(".game").read_bytes())
    if args.measure == "rate":
        return rate(args.video, record, args.seconds)
    return secrecy(args.video, record, args.seconds, args.every)


if __name__ == "__main__":
    sys.exit(not main())
