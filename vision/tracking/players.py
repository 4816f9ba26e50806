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
from vision.tracking.seating import Seating

# In radians: how far an arm, or a hand's path, usually points from its player's seat.
ANGLE_SPREAD = 0.5
# In card lengths: fingertips are about the first from the middle of a card that they hold, give or take the
# second. A hand that set out from nearer than the third shows no direction by it.
GRIP, GRIP_SPREAD, SHORTEST_REACH = 0.5, 0.45, 0.9
# Any hand may have been missed.
UNSEEN_HAND = 0.012
# In a game with rows, a player sits this far behind the middle.
SEAT_DISTANCE = 4.0

Evidence = list[tuple[str, float]]
Seats = Mapping[Player, Place]


class Signs(NamedTuple):
    """What speaks for one player."""

    hands: Evidence
    trail: Evidence
    stopovers: list[Stopover]  # of that player's hands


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
        return _chances(seats, place, -arm.heading)

    def by_path(arm: Arm) -> Mapping[Player, float]:
        return (
            _chances(seats, place, arm.start - place)
            if abs(arm.start - place) > SHORTEST_REACH
            else by_heading(arm)
        )

    grips = [math.exp(-((max(arm.distance - GRIP, 0) / GRIP_SPREAD) ** 2)) for arm in arms]
    arrivals = [grip * min(arm.approach, 1) for grip, arm in zip(grips, arms, strict=True)]
    hands = {
        Feature.ARM_SEAT: _mixed(seats, arms, grips, by_heading),
        Feature.PATH_SEAT: _mixed(seats, arms, grips, by_path),
        Feature.ARRIVING_SEAT: _mixed(seats, arms, arrivals, by_heading),
    }
    origins = (
        {Feature.FLIGHT_SEAT: clue.flown_from, Feature.FAN_SEAT: clue.held_at}
        if isinstance(clue, Change)
        else {}
    )
    trail = {feature: _chances(seats, place, at - place) for feature, at in origins.items() if at is not None}
    owners = [seat_behind(seats, each.place, -each.arm.heading) for each in clue.stopovers]
    return {
        seat: Signs(
            [*_log_shares(hands, seat), (Feature.NO_HAND, 1 - max(grips, default=0))],
            _log_shares(trail, seat),
            [each for each, owner in zip(clue.stopovers, owners, strict=True) if owner is seat],
        )
        for seat in seats
    }


def _chances(seats: Seats, place: Place, way: complex) -> dict[Player, float]:
    angles = {seat: cmath.phase(way * (at - place).conjugate()) for seat, at in seats.items()}
    fits = {seat: (1 + (angle / ANGLE_SPREAD) ** 2 / 3) ** -3 for seat, angle in angles.items()}
    return {seat: fit / sum(fits.values()) for seat, fit in fits.items()}


def _mixed(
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
    return [
        (name, math.log(max(each[seat] / max(each.values()), UNSEEN_HAND))) for name, each in chances.items()
    ]
