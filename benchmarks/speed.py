"""Times decoding alone, stock YOLO26n, `cardref review` and its stages on one video."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest.mock import patch

import av
import cv2
import numpy as np
import psutil

from benchmarks.scoring import print_table
from vision.detection.networks import Network
from vision.media.frames import ImageFrame
from vision.media.video import Video
from vision.table.lens import Lens
from vision.table.scanner import Scanner
from vision.tracking.tracker import Tracker
from vision.watcher import TableWatcher

STILL_FRAMES = 300


def decoding(video: Path) -> tuple[int, float]:
    """The number of frames, and the seconds that they take."""
    began = time.perf_counter()
    with av.open(video) as container:
        container.streams.video[0].thread_type = "AUTO"
        frames = sum(1 for _ in container.decode(video=0))
    return frames, time.perf_counter() - began


def stock_yolo(video: Video, width: int, height: int, folder: Path) -> float:
    """Seconds a frame for the network alone, on all cores. Untrained weights take as long as trained ones."""
    stock = "import models, ultralytics; ultralytics.YOLO('yolo26n.yaml')"
    export = f"{stock}.export(format='onnx', imgsz=({height}, {width}))"
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    subprocess.run(
        [sys.executable, "-c", export], cwd=folder, env=environment, check=True, capture_output=True
    )
    network = Network(folder / "yolo26n.onnx", threads=0)
    blob = cv2.dnn.blobFromImage(video.frame_at(0).resized(width, height), 1 / 255, swapRB=True)
    times = []
    for _ in range(100):
        began = time.perf_counter()
        network(blob)
        times.append(time.perf_counter() - began)
    return float(np.median(times))


def review(video: Path, game: str, rules: list[str], folder: Path) -> tuple[float, float]:
    """Seconds from start to exit, and peak megabytes."""
    command = [
        sys.executable,
        "-m",
        "cardref",
        "review",
        str(video),
        "--json",
        f"--game={game}",
        *(f"--rule={r}" for r in rules),
    ]
    began, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | {"CARDREF_HOME": str(folder)})
    while process.poll() is None:
        try:
            peak = max(peak, process.memory_info().rss)
        except psutil.NoSuchProcess:
            break
        time.sleep(0.05)
    if process.wait():
        sys.exit("cardref review failed")
    return time.perf_counter() - began, peak / 1e6


def stages(video: Video, game: str) -> Counter[str]:
    """The watcher's own processor nanoseconds, by stage, with all of them on one thread."""
    spent: Counter[str] = Counter()

    def timed(name: str, method: Callable[..., Any]) -> Callable[..., Any]:
        def run(*arguments: Any) -> Any:
            began = time.thread_time_ns()
            result = method(*arguments)
            spent[name] += time.thread_time_ns() - began
            return result

        return run

    hooks = {
        "Shrinking and steadying": (Lens, "take"),
        "Scanning, with the networks": (Scanner, "look"),
        "The networks alone": (Network, "__call__"),
        "Tracking": (Tracker, "update"),
    }
    originals = {name: getattr(*hook) for name, hook in hooks.items()}
    for name, hook in hooks.items():
        setattr(*hook, timed(name, originals[name]))
    watcher = TableWatcher(game)
    with patch("vision.cores.CORES", 1):
        for frame in video.frames():
            watcher.update(frame)
    for name, hook in hooks.items():
        setattr(*hook, originals[name])
    return spent


def still_table(video: Video) -> float:
    """The share of one core that watching takes at 30 frames a second, when only sensor noise changes."""
    picture, rng = video.frame_at(0).image(), np.random.default_rng(0)
    noisy = [np.clip(picture + rng.normal(0, 3, picture.shape), 0, 255).astype(np.uint8) for _ in range(5)]
    watcher = TableWatcher("spit")
    watcher.update(ImageFrame(0, picture))
    began = time.process_time()
    for number in range(1, STILL_FRAMES + 1):
        watcher.update(ImageFrame(number / 30, noisy[number % len(noisy)]))
    return (time.process_time() - began) / (STILL_FRAMES / 30)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("video", type=Path)
    parser.add_argument("--game", default="spit")
    parser.add_argument("--rule", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--stages", action="store_true", help="also time each stage, and a still table")
    options = parser.parse_args()
    video = Video(options.video)
    frames, decoding_seconds = decoding(options.video)
    with tempfile.TemporaryDirectory() as name:
        review_seconds, megabytes = review(options.video, options.game, options.rule, Path(name))
        stock = stock_yolo(video, 640, 384, Path(name))
    rows = {
        "Decoding alone": decoding_seconds / frames,
        "Stock YOLO26n at 640x384": stock,
        f"All of cardref review (peak {megabytes:.0f} MB)": review_seconds / frames,
    }
    print_table(
        ["Work", "A frame", "Frames a second"],
        [[work, f"{1000 * s:.1f} ms", f"{1 / s:.0f}"] for work, s in rows.items()],
    )
    print(f"A review runs at {stock * frames / review_seconds:.1f} times the stock network's speed.")
    print(f"Decoding alone takes {decoding_seconds / review_seconds:.0%} of its time.")
    if not options.stages:
        return
    print_table(
        ["Stage", "Processor time a frame"],
        [[stage, f"{ns / 1e6 / frames:.2f} ms"] for stage, ns in stages(video, options.game).items()],
    )
    print(f"A still table takes {still_table(video):.1%} of one core.")


if __name__ == "__main__":
    main()
