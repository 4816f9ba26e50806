"""Whose hand can have laid or tossed a card. Lengths are in card lengths."""

import math

from referee.cards import PLAYERS, Player
from vision.table.hands import RESTING_SPEED, Glance, Hands
from vision.table.sights import BLINK_SECONDS, Place
from vision.tracking.seating import Seating

# A hand lets a card go at most the first before it lands, and is looked for until the second after.
FLIGHT_SECONDS, LEAVING_SECONDS = 0.38, 0.44
# A card is laid up to this far ahead of the fingers. They stay for the second, and leave at the third speed.
AHEAD, LAYING_SECONDS, HAND_SPEED = 0.45, 0.15, 3.0
# A hand that moves this fast may throw a card this far, the way that it is going.
THROWING_SPEED, THROW = 3.5, 1.6
# Blurred fingertips jump about, so a hand's way is taken over this long.
SWING_SECONDS = 0.15
# A throw counts as this much further than a laying. Its aim widens by the second for each length thrown.
THROWN, SCATTER = 0.15, 0.35
# A card is carried from its pile in less than this.
CARRYING_SECONDS = 0.8
# Fingers that bring a card go no further past its middle than this.
FOLLOW_THROUGH = 0.3
# A hand that drops a card without stopping comes and goes at least this far, each within this time.
DAB, DAB_SECONDS = 0.5, 0.4


def grasps(hands: Hands, seating: Seating, place: Place, t: float) -> dict[Player, float]:
    """How far a card that landed then was from each player's grasp."""
    glances = hands.between(t - FLIGHT_SECONDS, t + LEAVING_SECONDS)
    at_landing = {each.hand: each.tips for each in glances if each.t < t + LAYING_SECONDS / 3}
    nearest = dict.fromkeys(PLAYERS, math.inf)
    for glance in glances:
        distance = _laid(glance, place, t)
        if glance.t < t and abs(velocity := _swing(hands, glance)) > THROWING_SPEED:
            way = velocity / abs(velocity)
            if glance.t < t - LAYING_SECONDS / 2:
                distance = min(distance, _thrown(place - glance.tips, way))
            # A hand that sweeps on past the place is taking its card elsewhere.
            distance += max(((at_landing[glance.hand] - place) / way).real - FOLLOW_THROUGH, 0)
        owner = seating.reaching(glance.heading)
        for player in (owner,) if owner else PLAYERS:
            nearest[player] = min(nearest[player], distance)
    return nearest


def last_stop(hands: Hands, seating: Seating, player: Player, place: Place, t: float) -> Place | None:
    """Where the hand that laid a card here had just been still."""
    own = [
        g
        for g in hands.between(t - CARRYING_SECONDS, t + LAYING_SECONDS)
        if seating.reaching(g.heading) is player
    ]
    late = [glance for glance in own if glance.t > t - LAYING_SECONDS]
    hand = min(late, key=lambda glance: abs(glance.tips - place)).hand if late else None
    still = (
        glance.tips
        for glance in reversed(own)
        if glance.hand == hand
        and glance.t < t - LAYING_SECONDS
        and 0 < abs(glance.velocity) < RESTING_SPEED
        and abs(glance.tips - place) > 2 * AHEAD
    )
    return next(still, None)


def is_a_dab(hands: Hands, glance: Glance) -> bool:
    """The hand has reached out, from behind or from out of sight, and is about to go back."""
    own = [g for g in hands.between(glance.t - DAB_SECONDS, glance.t + DAB_SECONDS) if g.hand == glance.hand]
    reach = [((each.tips - glance.tips) / glance.heading).real for each in own]
    return max(reach) < FOLLOW_THROUGH and all(
        reach[n] < -DAB or abs(own[n].t - glance.t) < DAB_SECONDS - BLINK_SECONDS for n in (0, -1)
    )


def _swing(hands: Hands, glance: Glance) -> complex:
    earlier = (each for each in hands.between(glance.t - SWING_SECONDS, glance.t) if each.hand == glance.hand)
    first = next(earlier, None)
    return (glance.tips - first.tips) / (glance.t - first.t) if first else glance.velocity


def _laid(glance: Glance, place: Place, t: float) -> float:
    lateness = max(abs(glance.t - t - LAYING_SECONDS / 3) - LAYING_SECONDS / 2, 0)
    return _off_line(place - glance.tips, glance.heading, AHEAD) + HAND_SPEED * lateness


def _thrown(step: complex, way: complex) -> float:
    return THROWN + _off_line(step, way, THROW) / (1 + SCATTER * abs(step))


def _off_line(step: complex, way: complex, length: float) -> float:
    along = step / way
    return abs(along - min(max(along.real, 0), length))
