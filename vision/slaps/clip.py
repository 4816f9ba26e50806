"""The races in a whole recording. It reads no card, so it needs none."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing

import numpy as np

from vision.arrays import Picture
from vision.detection.networks import Network
from vision.detection.survey import Survey
from vision.media.video import Video
from vision.slaps.hand_size import cards_across
from vision.slaps.spotter import RaceSpotter, SpottedRace
from vision.table.lens import Lens
from vision.table.plane import CARD_LENGTH, Plane
from vision.table.recent_shots import RecentShots

# The scale is taken from up to this many pictures of this size, at least this far apart.
SAMPLES, SAMPLE_SIDE, SAMPLE_SECONDS = 24, 960, 0.15
# Hands are looked for up to 20 times a second. Every frame is kept for timing them.
LOOK_SECONDS = 0.049
# The camera has been followed so far, as a share of the picture, that it is better to start afresh.
DRIFT = 0.3


def races_in(
    video: Video, surveyor: Network, spotter: RaceSpotter, report: Callable[[float], None]
) -> Iterator[SpottedRace]:
    """It is read twice. `report` is told the time of each frame, and may raise to stop."""
    across = cards_across(_samples(video, report), surveyor)
    plane = Plane.overhead(max(video.size) / across, np.divide(video.size, 2))
    lens, recent, looked_at = Lens(video.size, plane, None), RecentShots(), -math.inf
    with closing(video.frames()) as frames:
        for frame in frames:
            report(frame.t)
            if frame.t - looked_at < LOOK_SECONDS:
                recent.skip(frame)
                continue
            looked_at, shot = frame.t, lens.take(frame)
            recent.add(shot)
            survey = Survey(surveyor, *lens.size)
            survey.refresh(shot.image, (0, 0, *lens.size), 0)
            survey.drop_scraps_of_arm(CARD_LENGTH)
            yield from spotter.spot(recent.shots, survey.hands(CARD_LENGTH))
            if lens.steadier.sees_elsewhere or lens.steadier.drift > DRIFT:
                yield from spotter.finish(recent.shots)
                lens, recent = Lens(video.size, plane, None), RecentShots()
    yield from spotter.finish(recent.shots)


def _samples(video: Video, report: Callable[[float], None]) -> list[Picture]:
    scale = min(SAMPLE_SIDE / max(video.size), 1)
    width, height = (max(round(side * scale), 1) for side in video.size)
    samples: list[Picture] = []
    step = SAMPLE_SECONDS
    with closing(video.frames()) as frames:
        for frame in frames:
            report(frame.t)
            if frame.t >= len(samples) * step:
                samples.append(frame.resized(width, height))
            if len(samples) > SAMPLES:
                samples, step = samples[::2], 2 * step
    return samples
