"""What a browser's camera delivers through a slow link: `python -m benchmarks.phone --megabits 10`.

Chromium's fake camera plays the composited sample game with sensor noise, over HTTPS through a throttled
loopback. No referee runs, so this measures the link alone.
"""

import argparse
import asyncio
import os
import shutil
import tempfile
import threading
import time
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlsplit

import cv2
import numpy as np
from playwright.sync_api import sync_playwright

from cardref.commands.watch import SAMPLE
from cardref.live.live_table import LiveTable
from cardref.pipeline import table_watcher
from cardref.saved.library import Library
from cardref.server.live.live_app import create_live_app
from cardref.settings import Settings
from vision.media.decoded import DecodedFrame
from vision.media.feed import Feed
from vision.media.remote import RemoteCamera
from vision.media.video import Video

NOISE_LEVELS = 3
SETTLING_SECONDS = 10
# What each kind of browser lacks.
LACKS = {
    "nothing": "",
    "sockets": "window.WebSocket = class { close() {} };",
    "encoders": "delete window.VideoEncoder;",
}


class SlowLink:
    """Carries every connection to one loopback port, all sharing the rate towards it."""

    def __init__(self, port: int, megabits: float) -> None:
        self.carried = 0
        self._target, self._byte_seconds, self._free_at = port, 8 / megabits / 1e6, 0.0
        loop = asyncio.new_event_loop()
        threading.Thread(target=loop.run_forever, daemon=True).start()
        starting = asyncio.start_server(self._join, "127.0.0.1", 0)
        self._server = asyncio.run_coroutine_threadsafe(starting, loop).result()
        self.port: int = self._server.sockets[0].getsockname()[1]

    async def _join(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        answers, onward = await asyncio.open_connection("127.0.0.1", self._target)
        await asyncio.gather(self._carry(reader, onward, True), self._carry(answers, writer, False))

    async def _carry(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, slowly: bool) -> None:
        with closing(writer), suppress(OSError):
            while data := await reader.read(16_384):
                if slowly:
                    self._free_at = max(self._free_at, time.monotonic()) + len(data) * self._byte_seconds
                    await asyncio.sleep(self._free_at - time.monotonic())
                    self.carried += len(data)
                writer.write(data)


def write_camera_file(path: Path, width: int, height: int) -> None:
    """Three seconds of play, which Chromium repeats."""
    chance = np.random.default_rng(0)
    with path.open("wb") as file:
        file.write(f"YUV4MPEG2 W{width} H{height} F30:1 Ip A1:1 C420jpeg\n".encode())
        for frame in Video(SAMPLE).frames(6, 9):
            planes = cv2.cvtColor(cv2.resize(frame.image(), (width, height)), cv2.COLOR_BGR2YUV_I420)
            noisy = planes + NOISE_LEVELS * chance.standard_normal(planes.shape, np.float32)
            file.write(b"FRAME\n" + noisy.clip(0, 255).astype(np.uint8).tobytes())


def measure(camera_file: Path, megabits: float, lacks: str, seconds: float) -> str:
    arrivals: list[tuple[float, float, tuple[int, int]]] = []

    def note(frame: DecodedFrame) -> None:
        arrivals.append((time.monotonic(), frame.t, frame.size))

    with (
        closing(Library()) as library,
        LiveTable(library, RemoteCamera(), Settings(camera="browser"), table_watcher) as table,
        sync_playwright() as playwright,
    ):
        table.feed = Feed(table.feed.source, note)
        table.feed.start()
        _, live = create_live_app(table, addresses=lambda: ["127.0.0.1"])
        address = urlsplit(live.phones.open().camera.url)
        link = SlowLink(address.port or 0, megabits)
        flags = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream", "--disable-gpu"]
        flags += ["--disable-background-networking", f"--use-file-for-fake-video-capture={camera_file}"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        with closing(live.phones), closing(browser):
            page = browser.new_page(ignore_https_errors=True, viewport={"width": 320, "height": 240})
            page.add_init_script(LACKS[lacks])
            page.goto(address._replace(netloc=f"127.0.0.1:{link.port}").geturl())
            page.get_by_role("button", name="Start the camera").click()
            time.sleep(SETTLING_SECONDS)
            first, carried = len(arrivals), link.carried
            time.sleep(seconds)
            timed, carried = arrivals[first:], link.carried - carried
    arrived, taken, sizes = zip(*timed, strict=True)
    lateness = np.subtract(arrived, taken)
    return (
        f"lacking {lacks}: {len(timed) / seconds:.1f} frames a second at {min(sizes)}, "
        f"{carried * 8 / seconds / 1e6:.1f} Mbit/s; longest gap {np.diff(taken).max():.2f} s; "
        f"95% came within {np.percentile(lateness - lateness.min(), 95):.2f} s of the quickest"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabits", type=float, default=10)
    parser.add_argument("--height", type=int, default=720, choices=(720, 1080))
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--lacking", nargs="+", default=list(LACKS), choices=LACKS)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CARDREF_HOME"] = folder
        camera_file = Path(folder) / "camera.y4m"
        write_camera_file(camera_file, options.height * 16 // 9, options.height)
        for lacks in options.lacking:
            print(measure(camera_file, options.megabits, lacks, options.seconds), flush=True)


if __name__ == "__main__":
    main()
