"""Where each hand has lately been, and where it stopped. It knows no game."""

import cmath
import math
from bisect import bisect_left
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count, pairwise
from operator import attrgetter
from statistics import median
from typing import NamedTuple

import numpy as np

from vision.arrays import Grid
from vision.detection.survey import Outline
from vision.table.sighting import Sighting
from vision.table.sights import Place

HISTORY_SECONDS = 12.0
# A hand may be lost to sight for this long, as when another lands on it.
HIDDEN_SECONDS = 0.25
# In card lengths: the furthest that a hand goes between two looks, and that a resting one seems to.
LONGEST_STEP, TREMOR = 1.7, 0.3
# Two headings of one arm are closer than this.
ONE_ARM = 1.2
# In card lengths a second. A hand that came fast has stopped when it loses most of its speed.
RESTING_SPEED, BRAKED_SHARE, SLOWEST_APPROACH = 1.7, 0.3, 2.0
APPROACH_SECONDS = 0.35
# Fingertips that lie under or over another hand's are placed this many times more roughly.
MINGLED = 2.0
# The slowest slap covers a tremor's length in this time.
BRAKING_SECONDS = 0.1
# What a hand covers is measured for this long after it stops, over a square of this side in card lengths.
COVERING_SECONDS, PILE_SIDE = 0.3, 0.85


class Glance(NamedTuple):
    """One hand, at one look."""

    t: float
    hand: int  # the same for as long as that hand stays in view
    tips: Place
    heading: complex  # a unit vector, from wrist to fingers
    velocity: complex = 0j


@dataclass(eq=False)
class Stop:
    """A hand comes to rest, however briefly."""

    seen_at: float
    until: float
    tips: Place
    heading: complex
    approach: float  # its top speed just before
    hidden: bool = False  # it went out of sight under another hand, and so is taken to have stopped
    unseen_since: float | None = None  # it was already down when the picture came back
    t: float = field(init=False)
    uncertainty: float = 0.04  # of `t`, until the frames round it have been studied
    timed: bool = False
    near_at: float = math.inf  # when its fingertips first came this close to where they stopped
    arm_maps: list[Grid] = field(default_factory=list)  # of its first looks

    def __post_init__(self) -> None:
        self.t = self.seen_at


@dataclass(eq=False)
class _Track:
    last: Glance
    speeds: deque[tuple[float, float]]
    stop: Stop | None = None


class Hands:
    """`unit` is a card's length in table coordinates."""

    def __init__(self, unit: float) -> None:
        self._unit = unit
        self._tracks: list[_Track] = []
        self._ids = count()
        self._glances: list[Glance] = []
        self.stops: deque[Stop] = deque(maxlen=40)
        #: The mean of the arms' headings, squared, so that opposite players' arms agree.
        self.arm_axis = 0j

    def between(self, start: float, end: float) -> list[Glance]:
        first = bisect_left(self._glances, start, key=attrgetter("t"))
        return self._glances[first : bisect_left(self._glances, end, first, key=attrgetter("t"))]

    def covering(self, stop: Stop, place: Place) -> float:
        """The share of a pile here that lay under arms, as this hand came to rest."""
        return _covering(stop, len(stop.arm_maps), place, self._unit)

    def note_timing(self, seen_at: float, heading: complex, t: float, uncertainty: float) -> None:
        for stop in self.stops:
            if stop.seen_at == seen_at and abs(stop.heading - heading) < 0.1:
                stop.t, stop.uncertainty, stop.timed = t, uncertainty, True
        # A hand that was there well before it lay still may have landed first, and slid.
        timed = sorted((stop for stop in self.stops if stop.timed), key=attrgetter("t"))
        for first, second in pairwise(timed):
            if min(second.near_at + BRAKING_SECONDS, second.seen_at + BRAKING_SECONDS / 3) < first.t:
                second.uncertainty = max(second.uncertainty, second.t - first.t)

    def update(self, sighting: Sighting) -> list[Stop]:
        """Returns the stops that have just begun."""
        t = sighting.t
        seen = [
            (complex(*h.fingertips.tolist()) / self._unit, complex(*h.heading.tolist()))
            for h in sighting.hands
        ]
        if sighting.blind_since is not None:
            self._tracks = []
        stops, found = [], dict(self._matches(seen))
        for number, (tips, heading) in enumerate(seen):
            track = found.get(number)
            velocity = (tips - track.last.tips) / (t - track.last.t) if track else 0j
            glance = Glance(t, track.last.hand if track else next(self._ids), tips, heading, velocity)
            self._glances.append(glance)
            self.arm_axis += 0.05 * (heading**2 - self.arm_axis)
            if track is None:
                # A hand that was not in view a moment ago came fast.
                self._tracks.append(track := _Track(glance, deque([(t, math.inf)], maxlen=12)))
                if sighting.blind_since is not None:
                    track.stop = Stop(t, t, tips, heading, math.inf, unseen_since=sighting.blind_since)
                    stops.append(track.stop)
            elif stop := self._follow(track, glance, MINGLED if _is_mingled(glance, seen) else 1.0):
                own = (each for each in self.between(t - APPROACH_SECONDS, t) if each.hand == glance.hand)
                stop.near_at = min((each.t for each in own if abs(each.tips - tips) < TREMOR), default=t)
                stops.append(stop)
        stops += self._gone_under(t)
        for stop in (track.stop for track in self._tracks):
            if stop and stop.until == t and (t - stop.seen_at <= COVERING_SECONDS or not stop.arm_maps):
                stop.arm_maps.append(sighting.arm_map)
        self._tracks = [track for track in self._tracks if track.last.t > t - HIDDEN_SECONDS]
        if self._glances and self._glances[0].t < t - 2 * HISTORY_SECONDS:
            self._glances = self.between(t - HISTORY_SECONDS, math.inf)
        for mistaken in [old for old in self.stops if any(_shows_again(old, new) for new in stops)]:
            self.stops.remove(mistaken)
        self.stops += stops
        return stops

    def _matches(self, seen: list[tuple[Place, complex]]) -> Iterator[tuple[int, _Track]]:
        """Each hand goes to the nearest track that points its way."""
        pairs = [
            (abs(tips - track.last.tips) + abs(heading - track.last.heading), number, place)
            for number, (tips, heading) in enumerate(seen)
            for place, track in enumerate(self._tracks)
            if abs(tips - track.last.tips) < LONGEST_STEP and abs(heading - track.last.heading) < ONE_ARM
        ]
        hands, tracks = set(), set()
        for _, number, place in sorted(pairs):
            if number not in hands and place not in tracks:
                hands.add(number)
                tracks.add(place)
                yield number, self._tracks[place]

    @staticmethod
    def _follow(track: _Track, now: Glance, roughness: float) -> Stop | None:
        before, track.last = track.last, now
        speed = abs(now.velocity)
        approach = max((each for t, each in track.speeds if t > before.t - APPROACH_SECONDS), default=0)
        track.speeds.append((now.t, speed))
        if track.stop and abs(now.tips - track.stop.tips) < roughness * TREMOR:
            track.stop.until = now.t
            return None
        track.stop = None
        is_braked = speed < max(RESTING_SPEED, min(BRAKED_SHARE * approach, 2 * roughness * RESTING_SPEED))
        if is_braked and approach > SLOWEST_APPROACH:
            track.stop = Stop(before.t, now.t, now.tips, now.heading, approach)
        return track.stop

    def _gone_under(self, t: float) -> Iterator[Stop]:
        """A hand that vanishes just where an opposite one stops is underneath it."""
        resting = [track.stop for track in self._tracks if track.stop and track.last.t == t]
        for track in [track for track in self._tracks if track.last.t < t]:
            last = track.last
            for upper in resting:
                if abs(upper.tips - last.tips) < 1.3 and abs(upper.heading - last.heading) > 1.4:
                    if track.stop:
                        track.stop.until = t
                    elif abs(upper.seen_at - last.t) < HIDDEN_SECONDS:
                        start = min(last.t, upper.seen_at - 0.02)
                        track.stop = Stop(start, t, last.tips, last.heading, math.inf, hidden=True)
                        yield track.stop


def _is_mingled(hand: Glance, seen: list[tuple[Place, complex]]) -> bool:
    """An opposite hand's fingers reach past its own."""
    steps = ((hand.tips - tips) / hand.heading for tips, way in seen if abs(way - hand.heading) > 1.4)
    return any(0 < step.real < LONGEST_STEP and abs(step.imag) < PILE_SIDE / 2 for step in steps)


def _shows_again(old: Stop, new: Stop) -> bool:
    """Whether a hand that was taken to have stopped under another was only lost to sight on its way."""
    is_alike = abs(new.tips - old.tips) < LONGEST_STEP and abs(new.heading - old.heading) < ONE_ARM
    return old.hidden and not new.hidden and is_alike and 0 < new.seen_at - old.seen_at < HIDDEN_SECONDS


@lru_cache(maxsize=16)
def _covering(stop: Stop, looks: int, place: Place, unit: float) -> float:
    centre = np.array([place.real, place.imag]) * unit
    pile = Outline(centre, cmath.phase(stop.heading), PILE_SIDE * unit, PILE_SIDE * unit)
    return median(map(pile.share, stop.arm_maps[:looks])) if looks else 0.0
