"""Where two to six players sit round a table that has no rows of piles to show it."""

import cmath
import math
from collections import deque
from collections.abc import Mapping, Sequence

from referee.cards import Player
from vision.table.observation import Place, place_of
from vision.table.pile_tracks import Shown
from vision.table.tracks import Tracks

# In card lengths: from fingertips to elbow, and how far from the middle a player is taken to sit.
FOREARM, SEAT_DISTANCE = 3.0, 4.0
# A player's pack lies between these distances from the middle, and has shown for this long.
PACK_DISTANCES, PACK_SECONDS = (1.1, 6.0), 0.3
# Two packs that are closer than this, in radians, are one player's.
PACKS_APART = 0.3
ARMS_KEPT, ARM_SECONDS = 600, 0.1
# Seats are taken to be evenly spaced until more arms than this have said otherwise.
EVEN_ARMS = 15


class SeatFinder:
    def __init__(self, players: Sequence[Player], swap_sides: bool) -> None:
        self._players, self._swap_sides = players, swap_sides
        #: The seats that the players have shown, which overrule all else.
        self.given: Mapping[Player, Place] = {}
        self.seats: Mapping[Player, Place] = {}
        self.forget()

    def forget(self) -> None:
        self._elbows: deque[Place] = deque(maxlen=ARMS_KEPT)
        self._packs: list[Place] = []
        self._middle: Place | None = None
        self._noted_at = -math.inf
        #: The mean of the arms' headings, squared, so that opposite players' arms agree.
        self.arm_axis = 0j

    def note(self, tracks: Tracks) -> None:
        seen = tracks.last
        if seen is None or seen.t - self._noted_at < ARM_SECONDS:
            return
        self._noted_at = seen.t
        for hand in seen.hands:
            heading = complex(*hand.heading.tolist())
            self._elbows.append(place_of(hand.fingertips) - FOREARM * heading)
            self.arm_axis += 0.05 * (heading**2 - self.arm_axis)

    def settle(self, tracks: Tracks) -> None:
        """Works the seats out afresh."""
        assert tracks.last
        showings = [pile.showing for pile in tracks.piles.piles if pile.showing and pile.has_cards]
        faces = [each for each in showings if each.shown is Shown.FACE and each.seconds_free]
        backs = [each for each in showings if each.shown is Shown.BACK and each.seconds_seen > PACK_SECONDS]
        middle = tracks.last.corner / 2 if self._middle is None else self._middle
        if faces:
            middle = self._middle = min((each.place for each in faces), key=lambda place: abs(place - middle))
        packs = _packs([each.place for each in sorted(backs, key=lambda each: -each.seconds_seen)], middle)
        count = len(self._players)
        if len(packs) >= count > 2 and not self._packs:
            self._packs = packs[:count]
        places = self._packs or [middle + SEAT_DISTANCE * way for way in self._ways(middle, packs)]
        self.seats = {**self._named(places, middle, tracks.last.mirrored), **self.given}

    def _ways(self, middle: Place, packs: Sequence[Place]) -> list[complex]:
        """Evenly spaced directions that fit the arms, each then drawn towards its own arms."""
        count = len(self._players)
        points = [*self._elbows, *list(packs) * (EVEN_ARMS if count > 2 else 1)]
        ways = [(point - middle) / abs(point - middle) for point in points if point != middle]
        turn = cmath.phase(sum(way**count for way in ways) + 1j**count) / count
        even = [cmath.rect(1, turn + math.tau * number / count) for number in range(count)]
        totals = [EVEN_ARMS * way for way in even]
        for way in ways:
            totals[min(range(count), key=lambda number: abs(way - even[number]))] += way
        return [total / abs(total) for total in totals]

    def _named(self, places: Sequence[Place], middle: Place, mirrored: bool) -> dict[Player, Place]:
        """A is nearest the bottom, or at the left of two. A mirror turns the order round."""
        first = max(places, key=lambda place: ((place - middle) / abs(place - middle)).imag)
        if len(places) == 2:
            across = first - places[places[0] == first]
            is_other = abs(across.real) > abs(across.imag) and (across.real > 0) != mirrored
            first = places[places[0] == first] if is_other != self._swap_sides else first

        def clockwise(place: Place) -> float:
            angle = cmath.phase((place - middle) / (first - middle))
            return 0 if place == first else (-angle if mirrored else angle) % math.tau

        return dict(zip(self._players, sorted(places, key=clockwise), strict=True))


def _packs(backs: Sequence[Place], middle: Place) -> list[Place]:
    packs: list[Place] = []
    for place in backs:
        is_near = PACK_DISTANCES[0] < abs(place - middle) < PACK_DISTANCES[1]
        if is_near and all(
            abs(cmath.phase((place - middle) / (each - middle))) > PACKS_APART for each in packs
        ):
            packs.append(place)
    return packs
