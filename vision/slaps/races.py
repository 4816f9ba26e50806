"""Decides when the frames around a slap are ready to be studied."""

import numpy as np

from vision.detection.networks import Network
from vision.slaps.finish import AFTER_SECONDS, BEFORE_SECONDS, Racer, finish_frames, time_race
from vision.table.lens import Lens
from vision.table.recording import Timing
from vision.tracking.tracker import Tracker
from vision.view import PhotoFinish

# Hands that come down within this time are timed against each other in one picture.
ONE_PICTURE_SECONDS = 0.6
# The first hand waits this long for the stories to take in a second.
RIVAL_SECONDS = 0.5


def photo_finish(tracker: Tracker, lens: Lens, surveyor: Network) -> tuple[list[Timing], PhotoFinish] | None:
    """Times any slaps that have just been made. The finish is named for the first one's event."""
    slappers, story = tracker.slappers(), tracker.story
    fresh = next((each for each in slappers if not each.stop.timed), None)
    if fresh is None or story is None or tracker.evidence is None:
        return None
    rivals = [
        each
        for each in slappers
        if each.player is not fresh.player
        and abs(each.stop.seen_at - fresh.stop.seen_at) < ONE_PICTURE_SECONDS
    ]
    race, unit = (
        sorted([fresh, *rivals[:1]], key=lambda each: each.stop.seen_at),
        tracker.evidence.sights.unit,
    )
    first, last = race[0].stop.seen_at, race[-1].stop.seen_at
    if lens.recent[-1].t < max(first + RIVAL_SECONDS, last + AFTER_SECONDS):
        return None
    shots = [shot for shot in lens.recent if first - BEFORE_SECONDS < shot.t < last + 2 * AFTER_SECONDS]
    racers = [Racer.of(each.player, each.stop, unit) for each in race]
    offsets = (
        time_race(racers, shots, surveyor, unit, race[0].zone is race[-1].zone) if len(shots) > 2 else {}
    )
    places = [place for zone in tracker.terms.layout.rows[None] if (place := story.places[zone.number])]
    centre = sum(places) / len(places) * unit if places else race[0].stop.tips * unit
    frames = finish_frames(shots, offsets, np.array([centre.real, centre.imag]), unit)
    winner = race[min(range(len(race)), key=lambda n: racers[n].start)]
    timings = [
        Timing(
            racer.stop.seen_at,
            (racer.stop.heading.real, racer.stop.heading.imag),
            racer.start,
            racer.uncertainty,
        )
        for racer in racers
    ]
    return timings, PhotoFinish(winner.event_id, frames, {racer.player: racer.start for racer in racers})
