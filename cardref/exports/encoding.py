"""H.264 MP4 with AAC sound: the one form of video that every phone and browser plays."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av
from av.container import OutputContainer
from av.video.reformatter import ColorRange, Colorspace

from cardref.exports.sound import SoundTrack, has_sound
from vision.media.frames import Image
from vision.media.video import Video

TICK = Fraction(1, 90_000)
BT709 = 1
# A key frame each second or so keeps seeking, and stepping backwards, quick.
# Without force-cfr, the stream claims one frame each tick, and WebKitGTK then seeks one frame too far.
X264_OPTIONS = {"preset": "veryfast", "crf": "22", "g": "30", "x264-params": "force-cfr=1"}
# Sound that is further than this from its picture is cut afresh.
IN_STEP_SECONDS = 0.05


class FilmFrame(NamedTuple):
    image: Image
    frames: int  # how long it stays
    heard: float | None = None  # the time in the video whose sound goes with it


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
    rate = Fraction(min(video.frame_rate, max_rate)).limit_denominator(1001)
    with (
        _film(target, (width, height), rate, video if with_sound else None) as (write, sound),
        closing(video.frames(start, end)) as frames,
    ):
        if sound:
            sound.play(start)
        due = 0.0
        for frame in frames:
            if count and frame.t < due:
                continue
            # The margin keeps every frame of a video whose rate wavers around the limit.
            due = frame.t + 0.75 / max_rate
            image = frame.resized(width, height)
            on_frame(image, frame.t)
            write(_as_yuv(image), frame.t - start if count else 0)
            count += 1
            if sound:
                sound.fill(frame.t - start + 1 / rate)
    return count


def encode_shots(
    shots: Iterable[FilmFrame], size: tuple[int, int], rate: int, target: Path, video: Video | None
) -> int:
    """Writes a film whose sound, if any, is cut from `video`. Returns how many frames that took."""
    count = 0
    playing: float | None = None
    with _film(target, size, Fraction(rate), video) as (write, sound):
        for image, frames, heard in shots:
            if sound and (heard is None or playing is None or abs(heard - playing) > IN_STEP_SECONDS):
                sound.play(playing := heard)
            picture = _as_yuv(image)
            for _ in range(frames):
                write(picture, count / rate)
                count += 1
            if sound:
                sound.fill(count / rate)
            playing = None if playing is None else playing + frames / rate
    return count


@contextmanager
def _film(
    target: Path, size: tuple[int, int], rate: Fraction, video: Video | None
) -> Iterator[tuple[Callable[[av.VideoFrame, float], None], SoundTrack | None]]:
    """A way to write a picture at a time, and a sound track if `video` has sound."""

    def write(picture: av.VideoFrame, t: float) -> None:
        picture.pts, picture.time_base = round(t / TICK), TICK
        output.mux(pictures.encode(picture))

    with av.open(str(target.absolute()), "w", format="mp4", options={"movflags": "faststart"}) as output:
        pictures = _picture_track(output, size, rate)
        sound = SoundTrack(output, video) if video and has_sound(video) else None
        try:
            yield write, sound
            if pictures.codec_context.is_open:
                output.mux(pictures.encode())
                if sound:
                    sound.finish()
        finally:
            if sound:
                sound.close()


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
