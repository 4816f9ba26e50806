"""Peak memory of `cardref review` on a video, and on the same video played ten times over."""

import os
import subprocess
import sys
import time
from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import psutil

from vision.media.video import Video

REPEATS = 10
ALLOWED_GROWTH = 0.2
POLL_SECONDS = 0.02
SAMPLE = Path(__file__).parent.parent / "cardref" / "sample" / "spit.mp4"


def repeat(video: Video, target: Path, times: int = REPEATS) -> None:
    """Copies the packets, so the long video holds the very same frames."""
    file = video.parts[0].file
    seconds = file.length
    with av.open(str(target), "w") as output:
        for turn in range(times):
            with file.open() as source:
                track = file.track(source)
                if not turn:
                    copy = output.add_stream_from_template(track)
                for packet in source.demux(track):
                    if packet.pts is not None and packet.dts is not None and packet.time_base:
                        shift = round(turn * seconds / packet.time_base)
                        packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, copy
                        output.mux(packet)


def peak_megabytes(video: Path, options: list[str], home: str) -> float:
    command = [sys.executable, "-m", "cardref", "review", str(video), *options]
    review = psutil.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | {"CARDREF_HOME": home})
    peak = 0
    while review.poll() is None:
        with suppress(psutil.NoSuchProcess):
            # On Windows, a virtual environment's Python is a launcher for the real one.
            peak = max(peak, sum(each.memory_info().rss for each in (review, *review.children())))
        time.sleep(POLL_SECONDS)
    if review.returncode:
        sys.exit(f"the review of {video} failed")
    return peak / 1e6


def main() -> None:
    parser = ArgumentParser(
        prog="python -m benchmarks.memory",
        description=__doc__,
        epilog="Other options go to `cardref review`.",
    )
    parser.add_argument("--video", type=Path, default=SAMPLE, help="an MP4 (default: the sample game)")
    args, options = parser.parse_known_args()
    with TemporaryDirectory() as folder:
        repeat(Video(args.video), Path(folder) / "long.mp4")
        once, longer = (
            peak_megabytes(each, options, folder) for each in (args.video, Path(folder) / "long.mp4")
        )
    print(f"once: {once:.0f} MB; {REPEATS} times as long: {longer:.0f} MB ({longer / once - 1:+.1%})")
    sys.exit(longer / once - 1 > ALLOWED_GROWTH)


if __name__ == "__main__":
    main()
