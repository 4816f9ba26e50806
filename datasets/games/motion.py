"""Where a card or a hand is, as a pure function of time.

Lengths are card heights, from the middle of the table: x runs to A's right and y towards A.
"""

import math
from bisect import bisect_right
from collections.abc import Callable
from typing import NamedTuple

from numpy.random import Generator

# Things are drawn in the order of their layers. On the table that is the time at which each was put down;
# in the air it is AIR plus the time at which each arrives, so that the later hand lies on top.
AIR = 1e6
# A wobble takes this long to begin and to die away.
FADE_SECONDS = 0.12


class Pose(NamedTuple):
    x: float
    y: float
    angle: float = 0.0  # radians clockwise
    face: float = 0.0  # a card is face down at 0, on edge at 0.5 and face up at 1
    lift: float = 0.0
    lean: float = 0.0  # radians by which a card's face is tipped towards A

    def shifted(self, dx: float, dy: float) -> "Pose":
        return self._replace(x=self.x + dx, y=self.y + dy)

    def distance(self, other: "Pose") -> float:
        return math.hypot(other.x - self.x, other.y - self.y)


def seen_from(bearing: float, right: float, back: float) -> Pose:
    """A place, as seen by a player who sits this far clockwise from the bottom of the picture."""
    cos, sin = round(math.cos(bearing), 12), round(math.sin(bearing), 12)
    return Pose(right * cos - back * sin, right * sin + back * cos, math.remainder(bearing, math.pi))


def smooth(share: float) -> float:
    """The minimum-jerk curve, which a person's reach follows."""
    return share**3 * (10 - 15 * share + 6 * share**2)


def strike(share: float) -> float:
    """Still at speed when the table stops it."""
    return share**2 * (2 - share)


def glide(share: float) -> float:
    """Slowed evenly by friction."""
    return share * (2 - share)


class Wobble:
    """A small wandering that never stops, as the sum of a few waves."""

    def __init__(self, rng: Generator, reach: float, hertz: tuple[float, ...]) -> None:
        # The quicker waves are the smaller.
        sizes = [reach / (order + 1) for order in range(len(hertz))]
        self._waves = [
            [
                (size, math.tau * rate * rng.uniform(0.8, 1.25), rng.uniform(0, math.tau))
                for size, rate in axis
            ]
            for axis in [list(zip(sizes, hertz, strict=True))] * 2
        ]

    def at(self, t: float) -> tuple[float, float]:
        dx, dy = (
            sum(size * math.sin(rate * t + phase) for size, rate, phase in axis) for axis in self._waves
        )
        return dx, dy


class Leg(NamedTuple):
    start: float
    end: float
    goal: Pose
    layer: float  # on the way
    final_layer: float
    arc: float = 0.0  # how high it rises on the way
    bow: float = 0.0  # how far it swings sideways, as a share of the distance
    ease: Callable[[float], float] = smooth
    shape: str = "flat"  # of a hand


class Moment(NamedTuple):
    pose: Pose
    layer: float
    shape: str


class Track:
    def __init__(self, pose: Pose, layer: float) -> None:
        self._starts = [-math.inf]
        self._legs = [(pose, Leg(-math.inf, -math.inf, pose, layer, layer))]
        self._wobbles: list[tuple[float, float, Wobble]] = []

    @property
    def goal(self) -> Pose:
        return self._legs[-1][1].goal

    @property
    def end(self) -> float:
        return self._legs[-1][1].end

    def add(self, leg: Leg) -> None:
        """A new leg breaks off whatever was planned from its start on."""
        kept = bisect_right(self._starts, leg.start)
        origin = self.at(leg.start).pose
        self._starts[kept:] = [leg.start]
        self._legs[kept:] = [(origin, leg)]

    def start_wobbling(self, wobble: Wobble, t: float) -> None:
        self._wobbles.append((t, math.inf, wobble))

    def stop_wobbling(self, t: float) -> None:
        start, _, wobble = self._wobbles[-1]
        self._wobbles[-1] = start, t + FADE_SECONDS, wobble

    def wobble(self, t: float) -> tuple[float, float]:
        """How far it has wandered from the pose that `at` gives."""
        for start, end, wobble in reversed(self._wobbles):
            if start < t < end:
                share, (dx, dy) = min(t - start, end - t, FADE_SECONDS) / FADE_SECONDS, wobble.at(t)
                return dx * share, dy * share
        return 0, 0

    def sink(self, layer: float) -> None:
        """Makes the last leg end underneath other cards."""
        origin, leg = self._legs[-1]
        self._legs[-1] = origin, leg._replace(final_layer=layer)

    def turned_up_at(self) -> float:
        """When a card's face first showed, the last time that it was turned up."""
        leg = next(leg for origin, leg in reversed(self._legs) if origin.face < 0.5 < leg.goal.face)
        times = (leg.start + (leg.end - leg.start) * step / 10 for step in range(11))
        return next(t for t in times if self.at(t).pose.face > 0.5)

    def rest(self, t: float) -> tuple[float, float]:
        """From when until when it is still, round this time. The first is after `t` if it is moving."""
        following = bisect_right(self._starts, t)
        until = self._starts[following] if following < len(self._starts) else math.inf
        return self._legs[following - 1][1].end, until

    def at(self, t: float) -> Moment:
        origin, leg = self._legs[bisect_right(self._starts, t) - 1]
        if t >= leg.end:
            return Moment(leg.goal, leg.final_layer, leg.shape)
        share = leg.ease((t - leg.start) / (leg.end - leg.start))
        hump = 4 * share * (1 - share)
        dx, dy = leg.goal.x - origin.x, leg.goal.y - origin.y
        # A card looks the same after half a turn, so it never needs more than a quarter.
        turn = math.remainder(leg.goal.angle - origin.angle, math.pi)
        pose = Pose(
            origin.x + dx * share - dy * leg.bow * hump,
            origin.y + dy * share + dx * leg.bow * hump,
            leg.goal.angle - turn * (1 - share),
            origin.face + (leg.goal.face - origin.face) * min(1.0, share * 1.4),
            origin.lift + (leg.goal.lift - origin.lift) * share + leg.arc * hump,
            origin.lean + (leg.goal.lean - origin.lean) * share,
        )
        return Moment(pose, leg.layer, leg.shape)
