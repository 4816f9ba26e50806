"""Decides when the frames around a slap are ready to be studied."""

import numpy as np

from vision.detection.survey import Survey
from vision.slaps.finish import AFTER_SECONDS, BEFORE_SECONDS, finish_frames, time_race
from vision.table.lens import Lens
from vision.tracking.rests import Rest
from vision.tracking.round import Round
from vision.view import PhotoFinish

# Hands that come down within this time are timed against each other in one picture.
ONE_PICTURE_SECONDS = 0.6
LONGEST_WAIT_SECONDS = 0.75


def photo_finish(now: Round, lens: Lens, survey: Survey, card_length: float) -> PhotoFinish | None:
    """Times any slaps that have just been made. The finish is named for the first one's own id."""
    t = lens.recent[-1].t
    rests = [
        rest for rest in now.slapping() if t - rest.start < 2 * LONGEST_WAIT_SECONDS and t - rest.end < 0.15
    ]
    fresh = [rest for rest in rests if not rest.timed]
    if not fresh:
        return None
    race: list[Rest] = [fresh[0]]
    race += [
        r
        for r in rests
        if r.player is not race[0].player and abs(r.start - race[0].start) < ONE_PICTURE_SECONDS
    ][-1:]
    start = min(rest.start for rest in race)
    if t < max(rest.start for rest in race) + AFTER_SECONDS:
        return None
    shots = [shot for shot in lens.recent if shot.t > start - BEFORE_SECONDS]
    if len(shots) < 3:
        fresh[0].timed = True
        return None
    offsets = time_race(race, shots, survey, card_length)
    first = min(race, key=lambda rest: rest.start)
    centre = np.mean([pile.outline.centre for pile in now.table.centre if pile.outline], axis=0)
    frames = finish_frames(shots, offsets, centre, card_length)
    return PhotoFinish(first.id, frames, {rest.player: rest.start for rest in race})
