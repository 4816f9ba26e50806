"""The sound track of a film, cut from a video's own."""

import math
from collections.abc import Generator
from contextlib import closing, suppress
from fractions import Fraction

import av
import av.filter
import numpy as np
from av.container import OutputContainer
from numpy.typing import NDArray

from vision.media.video import Video
from vision.media.video_file import VideoFile

SAMPLE_RATE = 48_000

Samples = NDArray[np.float32]  # a row for each of two channels


def has_sound(video: Video | None) -> bool:
    """Slow motion's is of no use at life's speed."""
    return video is not None and video.slowed == 1 and any(part.file.sound_codec for part in video.parts)


class SoundTrack:
    """AAC in stereo. It is silent until told what to play."""

    def __init__(self, output: OutputContainer, video: Video) -> None:
        self._output, self._video = output, video
        self._stream = output.add_stream("aac", SAMPLE_RATE, layout="stereo")
        self._source = _silence()
        self._waiting: Samples = np.zeros((2, 0), np.float32)
        self._written = 0

    def play(self, start: float | None) -> None:
        """Goes on with the video's sound from this time, or with silence."""
        self.close()
        self._source = _silence() if start is None else _recorded(self._video, start)
        self._waiting = self._waiting[:, :0]

    def fill(self, until: float) -> None:
        """Writes as far as this time in the film."""
        while (wanted := round(until * SAMPLE_RATE) - self._written) > 0:
            if not self._waiting.size:
                self._waiting = next(self._source)
                continue
            samples, self._waiting = self._waiting[:, :wanted], self._waiting[:, wanted:]
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples), "fltp", "stereo")
            frame.sample_rate, frame.time_base = SAMPLE_RATE, Fraction(1, SAMPLE_RATE)
            frame.pts = self._written
            self._written += frame.samples
            self._output.mux(self._stream.encode(frame))

    def finish(self) -> None:
        self._output.mux(self._stream.encode())

    def close(self) -> None:
        self._source.close()


def _silence() -> Generator[Samples, None, None]:
    while True:
        yield np.zeros((2, SAMPLE_RATE), np.float32)


def _recorded(video: Video, start: float) -> Generator[Samples, None, None]:
    """Without end. Each part's sound is trimmed or padded to its pictures, so the next starts in step."""
    ends = [*(part.start for part in video.parts[1:]), math.inf]
    for part, end in zip(video.parts, ends, strict=True):
        begin = max(start, part.start)
        left = (end - begin) * SAMPLE_RATE
        with closing(_decoded(part.file, begin - part.start)) as sound, closing(_silence()) as silence:
            while left >= 1:
                samples = next(sound, None)
                samples = next(silence) if samples is None else samples
                yield samples[:, : round(min(left, samples.shape[1]))]
                left -= samples.shape[1]


def _decoded(file: VideoFile, start: float) -> Generator[Samples, None, None]:
    """From `start` seconds after the file's first picture, with silence wherever the file has no sound."""
    # Sound that cannot be decoded ends there, and the picture goes on.
    with file.open() as container, suppress(av.FFmpegError):
        stream = next((each for each in container.streams.audio if each.codec_context), None)
        if stream is None:
            return
        zero = file.origin + start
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
                    yield np.asarray(ready.to_ndarray(), np.float32)
