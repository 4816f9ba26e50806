"""When a hand stopped, to a fraction of a frame, from how far short it was in the shots before."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vision.arrays import Numbers, Points
from vision.slaps.alignment import HandPixels, Shift
from vision.slaps.area import CloseShot
from vision.slaps.reaches import BACKWARDS, Arrival
from vision.table.plane import CARD_LENGTH

# Lengths are card lengths, and speeds are card lengths a second.
# A hand is followed back this long or this far, and on until it has been still for a moment.
BEFORE_SECONDS, FURTHEST = 0.2, 1.3
AFTER_SECONDS, STILL_SECONDS, STILL = 0.25, 0.06, 0.08
SHORTEST_JOURNEY, LAST_STRETCH, LAST_SHARE = 0.25, 0.5, 0.6
# A slapping hand's speed as it lands, and the factor by which that usually varies.
USUAL_SPEED, SPEED_SPREAD = 11.0, 2.0
SPEEDS = np.geomspace(1.5, 45, 36)
# It has been slowing: over this long it went twice as fast, on average.
SLOWING_SECONDS = 0.25
# How well a place is measured, and how well one on the way follows that simple law.
PLACE_ERROR, PLACE_ERROR_SHARE = 0.02, 0.08


@dataclass(frozen=True)
class Halt:
    t: float
    spread: float  # how loosely the places fix the time, in seconds
    misfit: float  # how far they lie from those of a hand that comes fast and stops dead
    journey: float


def follow(arrival: Arrival, shots: Sequence[CloseShot]) -> dict[int, Shift]:
    """For the shots round an arrival, by number, how far the hand is from there. None if too little shows."""
    number, hand = arrival.glimpse.number, arrival.glimpse.hand
    pixels = HandPixels(shots[number], hand)
    if not pixels.shows:
        return {}
    rough = {each.number: each.hand.fingertips - hand.fingertips for each in arrival.path}
    shifts = {number: Shift(np.zeros(2), 0)}

    def find(index: int, step: int) -> Points:
        last = shifts[index - step].pixels
        pace = last - shifts.get(index - 2 * step, shifts[index - step]).pixels
        shifts[index] = pixels.find(shots[index], rough.get(index, last + pace * (1 if step < 0 else 0.5)))
        return shifts[index].pixels

    for index in range(number - 1, -1, -1):
        is_far = np.hypot(*find(index, -1)) > FURTHEST * CARD_LENGTH
        if (is_far and index < number - 1) or shots[index].t < shots[number].t - BEFORE_SECONDS:
            break
    furthest, still_since = 0.0, shots[number].t
    for index in range(number + 1, len(shots)):
        ahead, t = find(index, 1) @ arrival.way / CARD_LENGTH, shots[index].t
        if ahead < furthest - 2 * STILL:  # it is leaving, or its fingers are covered and it seems to be
            del shifts[index]
            break
        if ahead > furthest + STILL:
            furthest, still_since = ahead, t
        if t - still_since > STILL_SECONDS or t - shots[number].t > AFTER_SECONDS:
            break
    return dict(sorted(shifts.items()))


def halt(times: Numbers, shifts: Sequence[Shift], heading: Points) -> Halt | None:
    """None if the hand hardly moved, or was on its way back."""
    places = np.array([shift.pixels for shift in shifts]) / CARD_LENGTH
    doubts = np.array([shift.doubt for shift in shifts]) / CARD_LENGTH
    places -= min(places[-3:], key=lambda place: np.hypot(*(places[-3:] - place).T).sum())
    distances = np.hypot(*places.T)
    # A brief slap is already leaving in the last shots.
    end = np.flatnonzero(distances < STILL)[-1] + 1
    journey = distances[:end].max()
    if journey < SHORTEST_JOURNEY:
        return None
    # Early in its journey a hand is still gathering speed, which says nothing of when it will stop.
    start = np.flatnonzero(distances[:end] >= min(LAST_SHARE * journey, FURTHEST))[-1]
    # A path bends, so it is measured along its last stretch.
    back = places[np.flatnonzero(distances[:end] >= min(LAST_SHARE * journey, LAST_STRETCH))[-1]]
    back = back / np.hypot(*back)
    if -back @ heading < BACKWARDS:
        return None
    return replace(fit_halt(times[start:end], places[start:end] @ back, doubts[start:end]), journey=journey)


def fit_halt(times: Numbers, distances: Numbers, doubts: Numbers) -> Halt:
    """Weighs every moment and speed at which a hand could have stopped, given how far short it was."""
    stops = np.arange(times[0], times[-1], 0.001)
    left = np.maximum(stops[:, None, None] - times, 0)
    weights = 1 / np.hypot(PLACE_ERROR + PLACE_ERROR_SHARE * np.abs(distances), doubts / 2)
    misses = distances - SPEEDS[:, None] * left * (1 + left / SLOWING_SECONDS)
    misses -= (misses @ weights**2 / (weights**2).sum())[..., None]
    # Student's distribution, so that one stray place does not move the time.
    costs = 2.5 * np.log1p((misses * weights) ** 2 / 4).sum(axis=-1)
    misfit = float(costs.min() / len(times))
    costs += np.log(SPEEDS / USUAL_SPEED) ** 2 / (2 * np.log(SPEED_SPREAD) ** 2)
    chances = np.exp(costs.min() - costs)
    chances /= chances.sum()
    t = float(chances.sum(axis=1) @ stops)
    spread = float(np.sqrt(chances.sum(axis=1) @ (stops - t) ** 2))
    return Halt(t, spread, misfit, float(distances[0]))
