"""H.264 MP4 with AAC sound: the one form of video that every phone and browser plays."""

import math
from collections.abc import Callable, Generator, Iterable
from contextlib import closing, suppress
from fractions import Fraction
from pathlib import Path

import av
import av.filter
from av.container import OutputContainer
from av.video.reformatter import ColorRange, Colorspace

from vision.media.frames import Image
from vision.media.video import Video

TICK = Fraction(1, 90_000)
SAMPLE_RATE = 48_000
BT709 = 1
# A key frame each second or so keeps seeking, and stepping backwards, quick.
# Without force-cfr, the stream claims one frame each tick, and WebKitGTK then seeks one frame too far.
X264_OPTIONS = {"preset": "veryfast", "crf": "22", "g": "30", "x264-params": "force-cfr=1"}


def encode(
    video: Video,
    target: Path,
    on_frame: Callable[[Image, float], None],
    *,
    start: float = 0,
    end: float | None = None,
    longest_side: int = 1920,
    max_rate: float = math.inf,
    with_sound: bool = True,
) -> int:
    """Writes part of `video`, upright and timed from zero, and returns how many frames that took.

    `on_frame` gets each picture with its time in `video`, and may draw on it or raise to stop.
    """
    width, height = _even_size(video.size, longest_side)
    count = 0
    with (
        _open(target) as output,
        closing(video.frames(start, end)) as frames,
        closing(_sound(video, start)) as sound,
    ):
        rate = Fraction(min(video.frame_rate, max_rate)).limit_denominator(1001)
        pictures = _picture_track(output, (width, height), rate)
        samples = next(sound, None) if with_sound else None
        track = output.add_stream("aac", SAMPLE_RATE, layout="stereo") if samples else None

        due = 0.0
        for frame in frames:
            if count and frame.t < due:
                continue
            # The margin keeps every frame of a video whose rate wavers around the limit.
            due = frame.t + 0.75 / max_rate
            image = frame.resized(width, height)
            on_frame(image, frame.t)
            picture = _as_yuv(image)
            picture.pts, picture.time_base = round((frame.t - start) / TICK) if count else 0, TICK
            output.mux(pictures.encode(picture))
            count += 1
            while track and samples and (samples.time or 0) <= frame.t - start:
                output.mux(track.encode(samples))
                samples = next(sound, None)
        if count:
            output.mux(pictures.encode())
            output.mux(track.encode() if track else [])
    return count


def encode_pictures(
    images: Iterable[tuple[Image, int]], size: tuple[int, int], rate: int, target: Path
) -> int:
    """Writes a silent film in which each image stays for its count of frames, and returns their sum."""
    count = 0
    with _open(target) as output:
        pictures = _picture_track(output, size, Fraction(rate))
        for image, frames in images:
            picture = _as_yuv(image)
            for _ in range(frames):
                picture.pts, picture.time_base = round(count / TICK / rate), TICK
                output.mux(pictures.encode(picture))
                count += 1
        output.mux(pictures.encode())
    return count


def _open(target: Path) -> OutputContainer:
    return av.open(str(target.absolute()), "w", format="mp4", options={"movflags": "faststart"})


def _picture_track(output: OutputContainer, size: tuple[int, int], rate: Fraction) -> av.VideoStream:
    pictures = output.add_stream("libx264", rate, X264_OPTIONS)
    context = pictures.codec_context
    context.width, context.height, context.pix_fmt = *size, "yuv420p"
    context.time_base = TICK
    context.thread_type = "FRAME"
    context.colorspace = context.color_primaries = context.color_trc = BT709
    return pictures


def _as_yuv(image: Image) -> av.VideoFrame:
    return av.VideoFrame.from_ndarray(image, format="bgr24").reformat(
        format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG, threads=1
    )


def _even_size(size: tuple[int, int], longest_side: int) -> tuple[int, int]:
    scale = min(longest_side / max(size), 1)
    return max(round(size[0] * scale) // 2 * 2, 2), max(round(size[1] * scale) // 2 * 2, 2)


def _sound(video: Video, start: float) -> Generator[av.AudioFrame, None, None]:
    """Stereo sound whose zero is the video's `start`: trimmed, or padded with silence, to stay in step."""
    # Sound that cannot be decoded ends there, and the picture goes on.
    with video.open() as container, suppress(av.FFmpegError):
        stream = next((each for each in container.streams.audio if each.codec_context), None)
        if stream is None or video.slowed != 1:
            return
        zero = video.origin + start
        if start > 1:
            container.seek(int((zero - 1) * av.time_base))
        graph = av.filter.Graph()
        graph.link_nodes(
            graph.add_abuffer(template=stream),
            graph.add("aresample", f"{SAMPLE_RATE}:async=1:min_hard_comp=0.03:first_pts=0"),
            graph.add("aformat", "sample_fmts=fltp:channel_layouts=stereo"),
            graph.add("abuffersink"),
        ).configure()
        for samples in container.decode(stream):
            if samples.pts is not None and samples.time_base:
                samples.pts -= round(zero / samples.time_base)
                if samples.pts * samples.time_base + samples.samples / samples.sample_rate < 0:
                    continue
            graph.push(samples)
            with suppress(av.BlockingIOError):
                while isinstance(ready := graph.pull(), av.AudioFrame):
                    yield ready
