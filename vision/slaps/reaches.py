"""Follows each hand from shot to shot, roughly, and finds where it stopped on a pile."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from vision.arrays import Points
from vision.detection.survey import Hand
from vision.slaps.area import CloseShot
from vision.table.plane import CARD_LENGTH

# Lengths are card lengths, and speeds are card lengths a second.
FASTEST = 40.0
# The surveyor's fingertips wander this far on a hand that lies still.
WANDER = 0.2
LOST_SECONDS = 0.15
# A hand is on a pile whose middle is this far behind its fingertips, and this near the line of its arm.
BEHIND_FINGERTIPS, BESIDE_ARM = (-0.4, 1.7), 0.75
# A hand that comes down has come at least this far, in this time.
RUN_UP, RUN_UP_SECONDS = 0.45, 0.2
# It may come sideways, from the next pile. This is the cosine, to its heading, of a way that is going back.
BACKWARDS = -0.5
STILL_SECONDS = 0.05
# A hand that slides under another may go this much further, unseen.
HIDDEN_REACH = 1.0


@dataclass(frozen=True)
class Glimpse:
    """A hand in one shot."""

    number: int
    t: float
    hand: Hand


@dataclass(frozen=True)
class Arrival:
    """A hand that came quickly to a spot. It stopped there, or was lost to sight under another."""

    glimpse: Glimpse
    path: list[Glimpse]
    spot: int
    way: Points  # a unit vector: the direction in which it was going


def arrivals(paths: list[list[Glimpse]], spots: Sequence[Points], end: float) -> list[Arrival]:
    return [arrival for path in paths for arrival in _arrivals_of(path, spots, end)]


def hand_paths(shots: Sequence[CloseShot]) -> list[list[Glimpse]]:
    paths: list[list[Glimpse]] = []
    for number, shot in enumerate(shots):
        glimpses = [Glimpse(number, shot.t, hand) for hand in shot.hands]
        alive = [path for path in paths if shot.t - path[-1].t < LOST_SECONDS]
        for cost, path, glimpse in sorted(
            ((_unlikeness(path, glimpse), path, glimpse) for path, glimpse in product(alive, glimpses)),
            key=lambda pairing: pairing[0],
        ):
            if cost < 1 and path[-1].number < number and glimpse in glimpses:
                path.append(glimpse)
                glimpses.remove(glimpse)
        paths += [[glimpse] for glimpse in glimpses]
    return paths


def _unlikeness(path: list[Glimpse], glimpse: Glimpse) -> float:
    """Under 1 if this can be the same hand. A hand keeps its heading, and moves mostly along its arm."""
    last = path[-1]
    along, across = in_hand_axes(glimpse.hand.fingertips, last.hand)
    reach = 3 * WANDER + FASTEST * (glimpse.t - last.t)
    turn = np.arccos(np.clip(last.hand.heading @ glimpse.hand.heading, -1, 1))
    missed = 0.05 * (glimpse.number - last.number - 1)
    return float(np.linalg.norm([along / reach, 1.5 * across / reach, turn / 0.6]) + min(missed, 0.2))


def in_hand_axes(points: Points, hand: Hand) -> Points:
    """How far points are ahead of the fingertips, and then how far to one side."""
    (dx, dy), offsets = hand.heading, (points - hand.fingertips) / CARD_LENGTH
    return np.asarray([[dx, dy], [-dy, dx]] @ offsets.T)


def spot_under(hand: Hand, spots: Sequence[Points], ahead: float = 0) -> int | None:
    """Which spot the hand is on, or would be if it went on this much further."""
    places = [in_hand_axes(spot, hand) for spot in spots]
    misses = {
        number: abs(across) + abs(along + 0.5) / 2
        for number, (along, across) in enumerate(places)
        if BEHIND_FINGERTIPS[0] - ahead < -along < BEHIND_FINGERTIPS[1] and abs(across) < BESIDE_ARM
    }
    return min(misses, key=misses.__getitem__, default=None)


def _arrivals_of(path: list[Glimpse], spots: Sequence[Points], end: float) -> Iterator[Arrival]:
    times = np.array([each.t for each in path])
    tips = np.array([each.hand.fingertips for each in path]) / CARD_LENGTH
    since = -np.inf
    for index, here in enumerate(path):
        start = max(here.t - RUN_UP_SECONDS, since)
        way = _run_up(tips[index] - tips[(start < times) & (times <= here.t)], here.hand.heading)
        has_appeared = path[0].number > 0 and path[0].t > start
        if way is None and not has_appeared:
            continue
        following = tips[index + 1 : max(int(np.searchsorted(times, here.t + STILL_SECONDS)), index + 2)]
        is_lost = way is not None and not len(following) and end - here.t > LOST_SECONDS
        way = here.hand.heading if way is None else way
        is_still = len(following) > 0 and ((following - tips[index]) @ way).max() < WANDER / 2
        spot = spot_under(here.hand, spots, HIDDEN_REACH * is_lost)
        if spot is not None and (is_still or is_lost):
            since = here.t
            yield Arrival(here, path, spot, way)


def _run_up(journeys: Points, heading: Points) -> Points | None:
    """The direction of the longest of these journeys, if it is long enough and not backwards."""
    lengths = np.hypot(*journeys.T)
    lengths[journeys @ heading < BACKWARDS * lengths] = 0
    return journeys[lengths.argmax()] / lengths.max() if lengths.max() >= RUN_UP else None
