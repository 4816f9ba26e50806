"""Whose action it was, by the hands that were there and by where the card came from."""

import cmath
import math
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from referee.cards import A, B, Player
from vision.table.observation import Place
from vision.tracking.clues import Arm, Change, Stopover, Touch
from vision.tracking.features import Feature
from vision.tracking.hypothesis import Hypothesis
from vision.tracking.ring import RIGHT_HANDED
from vision.tracking.seating import Seating

# In radians: how far an arm, or a hand's path, usually points from its player's seat.
ANGLE_SPREAD = 0.5
# In a ring, an arm points the first to one side, give or take the second.
SHOULDER, SHOULDER_SPREAD = 0.38, 0.35
# In card lengths: fingertips are about the first from the middle of a card that they hold, give or take the
# second. A hand that set out from nearer than the third shows no direction by it.
GRIP, GRIP_SPREAD, SHORTEST_REACH = 0.5, 0.45, 0.9
# Any hand may have been missed.
UNSEEN_HAND = 0.012
# How well a path fits any seat: a hand may have come by way of another pile, or a card been misread.
DETOURS = 0.06
# In a game with rows, a player sits this far behind the middle.
SEAT_DISTANCE = 4.0

Evidence = list[tuple[str, float]]
Seats = Mapping[Player, Place]


class Signs(NamedTuple):
    """What speaks for one player."""

    hands: Evidence
    trail: Evidence
    stopovers: list[Stopover]  # of that player's hands
    lifting: Evidence  # by the hands that were on the card, whether or not they had just come


def signs_of(story: Hypothesis, clue: Change | Touch) -> Mapping[Player, Signs]:
    return _signs(clue, story.round and story.round.seating)


def seats_of(seating: Seating | None, ring: Seats) -> Seats:
    if seating is None:
        return ring
    return {seat: seating.origin + seating.towards_a * SEAT_DISTANCE * way for seat, way in ((A, 1), (B, -1))}


def seat_behind(seats: Seats, place: Place, way: complex) -> Player:
    """Who sits most nearly that way from this place."""
    chances = _chances(seats, place, way)
    return max(chances, key=chances.__getitem__)


@lru_cache(maxsize=64)
def _signs(clue: Change | Touch, seating: Seating | None) -> dict[Player, Signs]:
    seats = seats_of(seating, clue.seats)
    place, arms = (
        (clue.place, clue.arms) if isinstance(clue, Change) else (clue.stopover.place, [clue.stopover.arm])
    )

    def by_heading(arm: Arm) -> Mapping[Player, float]:
        return by_arm(seats, place, arm)

    def by_path(arm: Arm) -> Mapping[Player, float]:
        return (
            _chances(seats, place, arm.start - place, detours=DETOURS)
            if abs(arm.start - place) > SHORTEST_REACH
            else by_heading(arm)
        )

    grips, arrivals = list(map(_grip, arms)), list(map(arrival, arms))
    hands = {
        Feature.PATH_SEAT: mixed(seats, arms, grips, by_path),
        Feature.ARRIVING_SEAT: mixed(seats, arms, arrivals, by_heading),
    }
    gripping, trail = {Feature.LIFT_SEAT: mixed(seats, arms, grips, by_heading)}, {}
    if isinstance(clue, Change) and clue.flown_from:
        trail[Feature.FLIGHT_SEAT] = _chances(seats, place, clue.flown_from - place)
    if isinstance(clue, Change) and clue.held_at:
        trail[Feature.FAN_SEAT] = _chances(seats, place, clue.held_at - place, detours=DETOURS)
    is_lone = len(arms) == 1 and arrivals[0] > 1 / 2
    shares = (by_arm(seats, each.place, each.arm) for each in clue.stopovers)
    owners = [max(each, key=each.__getitem__) for each in shares]
    return {
        seat: Signs(
            [
                *_log_shares(hands, seat),
                (Feature.NO_HAND, 1 - max(grips, default=0)),
                (Feature.ANOTHERS_HAND, is_lone and by_heading(arms[0])[seat] < UNSEEN_HAND),
            ],
            _log_shares(trail, seat),
            [each for each, owner in zip(clue.stopovers, owners, strict=True) if owner is seat],
            _log_shares(gripping, seat),
        )
        for seat in seats
    }


def _grip(arm: Arm) -> float:
    return math.exp(-((max(arm.distance - GRIP, 0) / GRIP_SPREAD) ** 2))


def arrival(arm: Arm) -> float:
    return _grip(arm) * min(arm.approach, 1)


def by_arm(seats: Seats, place: Place, arm: Arm) -> dict[Player, float]:
    """An arm comes from a shoulder. Between neighbours, it matters which."""
    if len(seats) == 2:
        return _chances(seats, place, -arm.heading)
    first, second, third, *_ = seats.values()
    clockwise = math.copysign(1, ((third - first) / (second - first)).imag)
    right, left = (
        _chances(seats, place, -arm.heading * cmath.rect(1, side * clockwise * SHOULDER), SHOULDER_SPREAD)
        for side in (1, -1)
    )
    return {seat: RIGHT_HANDED * right[seat] + (1 - RIGHT_HANDED) * left[seat] for seat in seats}


def _chances(
    seats: Seats, place: Place, way: complex, spread: float = ANGLE_SPREAD, detours: float = 0
) -> dict[Player, float]:
    angles = {seat: cmath.phase(way * (at - place).conjugate()) for seat, at in seats.items()}
    fits = {seat: (1 + (angle / spread) ** 2 / 3) ** -3 + detours for seat, angle in angles.items()}
    return {seat: fit / sum(fits.values()) for seat, fit in fits.items()}


def mixed(
    seats: Seats,
    arms: Sequence[Arm],
    weights: Sequence[float],
    whose: Callable[[Arm], Mapping[Player, float]],
) -> dict[Player, float]:
    totals = dict.fromkeys(seats, UNSEEN_HAND)
    for arm, weight in zip(arms, weights, strict=True):
        for seat, chance in whose(arm).items():
            totals[seat] += weight * chance
    return totals


def _log_shares(chances: Mapping[Feature, Mapping[Player, float]], seat: Player) -> Evidence:
    """0 for the likeliest seat, and less for the others."""
    shares = {name: each[seat] / max(each.values()) for name, each in chances.items()}
    return [(name, math.log(max(share, UNSEEN_HAND))) for name, share in shares.items()]
