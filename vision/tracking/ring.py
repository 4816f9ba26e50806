"""Where two to six players sit round a table that has no rows of piles to show it."""

import cmath
import math
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from referee.cards import Player
from vision.arrays import Numbers
from vision.table.observation import Place, place_of
from vision.table.showings import Shown
from vision.table.tracks import Tracks

# In card lengths: from fingertips to elbow, and how far from the middle a player is taken to sit.
FOREARM, SEAT_DISTANCE = 3.0, 4.0
# A player's pack lies between these distances from the middle. Packs that have shown this long are alike.
PACK_DISTANCES, PACK_SECONDS = (1.1, 6.0), 5.0
ARMS_KEPT, ARM_SECONDS, CENTRES_KEPT = 600, 0.1, 60
# Bearings from the middle are in steps of 5 degrees.
STEPS = 72
BEARINGS = np.arange(STEPS)
# In steps: an elbow is about the first to one side of its seat, give or take the second. A pack lies in
# front of it, give or take the third.
ELBOW_OFFSET, ELBOW_SPREAD, PACK_SPREAD = 3.5, 2.6, 1.8
RIGHT_HANDED = 0.7
# How much an arm that has long been in one place counts, and a pack; and the share that are nobody's.
ARM_WEIGHT, PACK_WEIGHT, STRAYS = 1.2, 2.0, 0.04
# A pack that no hand has been at counts for this share. One that is used counts in full after this long.
UNTOUCHED, USED_SECONDS = 0.6, 0.3
# How strongly seats are taken to be evenly spaced. Two players nearly always face each other.
EVENNESS, FACING = 1.5, 20.0
# In steps: no two players sit closer than the first. Another seat must be nearer the bottom by the
# second to become A.
SHOULDERS, CLEARLY_NEARER = 5, 2


class SeatFinder:
    def __init__(self, players: Sequence[Player], swap_sides: bool) -> None:
        self._players, self._swap_sides = players, swap_sides
        #: The seats that the players have shown, which overrule all else.
        self.given: Mapping[Player, Place] = {}
        self.seats: Mapping[Player, Place] = {}
        self.forget()

    def forget(self) -> None:
        self._elbows: deque[Place] = deque(maxlen=ARMS_KEPT)
        self._backs: dict[int, tuple[Place, float]] = {}
        self._visited: set[int] = set()
        self._bearings: list[int] = []
        self._centres: deque[Place] = deque(maxlen=CENTRES_KEPT)
        self._middle: Place | None = None
        self._noted_at = -math.inf
        #: The mean of the arms' headings, squared, so that opposite players' arms agree.
        self.arm_axis = 0j

    def carry(self, move: Callable[[Place], Place]) -> None:
        """The same view has been measured afresh."""
        self._elbows = deque(map(move, self._elbows), ARMS_KEPT)
        self._centres = deque(map(move, self._centres), CENTRES_KEPT)
        self._backs = {pile: (move(at), s) for pile, (at, s) in self._backs.items() if pile in self._visited}
        self._middle = self._middle and move(self._middle)

    def note(self, tracks: Tracks) -> None:
        seen = tracks.last
        if seen is None or seen.t - self._noted_at < ARM_SECONDS:
            return
        self._noted_at = seen.t
        self._visited |= {visit.pile for visit in tracks.hands.visits}
        for hand in seen.hands:
            heading = complex(*hand.heading.tolist())
            self._elbows.append(place_of(hand.fingertips) - FOREARM * heading)
            self.arm_axis += 0.05 * (heading**2 - self.arm_axis)

    def settle(self, tracks: Tracks) -> None:
        """Works the seats out afresh."""
        assert tracks.last
        showings = [pile.showing for pile in tracks.piles.piles if pile.showing and pile.has_cards]
        faces = [each for each in showings if each.shown is Shown.FACE]
        faces = [each for each in faces if each.seconds_free or (len(self._players) > 2 and each.card)]
        for each in showings if len(self._players) > 2 else ():
            if each.shown is Shown.BACK and each.seconds_seen > self._backs.get(each.pile, (0, 0))[1]:
                self._backs[each.pile] = each.place, min(each.seconds_seen, PACK_SECONDS)
        middle = tracks.last.corner / 2 if self._middle is None else self._middle
        if faces:
            self._centres.append(min((each.place for each in faces), key=lambda place: abs(place - middle)))
            # A heap that is being gathered lies elsewhere for a while.
            middle = self._middle = complex(*np.median([(at.real, at.imag) for at in self._centres], axis=0))
        self._bearings = self._fitted(middle, tracks.last.mirrored)
        places = [middle + cmath.rect(SEAT_DISTANCE, math.tau * step / STEPS) for step in self._bearings]
        self.seats = {**self._named(places, middle, tracks.last.mirrored), **self.given}

    def _fitted(self, middle: Place, mirrored: bool) -> list[int]:
        """The bearings that best account for the arms and the packs."""
        count, packs = len(self._players), np.zeros(STEPS)
        arms = np.bincount(_steps(np.array(self._elbows) - middle), minlength=STEPS)
        longest = max([ARM_SECONDS, *(seconds for _, seconds in self._backs.values())])
        for pile, (place, seconds) in self._backs.items():
            if PACK_DISTANCES[0] < abs(place - middle) < PACK_DISTANCES[1]:
                is_used, step = pile in self._visited, _steps(np.array([place - middle]))
                packs[step] = np.maximum(
                    packs[step], max(seconds / longest * UNTOUCHED, is_used * min(seconds / USED_SECONDS, 1))
                )
        sights = [
            (ARM_WEIGHT * np.sqrt(np.minimum(arms / 30, 1)), _ELBOWS.T if mirrored else _ELBOWS),
            (PACK_WEIGHT * packs, _PACKS),
        ]
        even = [
            [(first + STEPS * n // count) % STEPS for n in range(count)] for first in (18, 18 + 36 // count)
        ]
        bunched = [[(18 + way * 8 * n) % STEPS for n in range(count)] for way in (1, -1) if count > 2]
        starts = filter(None, [self._bearings, *even, *bunched])
        return max((_climbed(start, sights) for start in starts), key=itemgetter(0))[1]

    def _named(self, places: Sequence[Place], middle: Place, mirrored: bool) -> dict[Player, Place]:
        """A is nearest the bottom, or at the left of two. A mirror turns the order round."""
        was_first = self.seats.get(self._players[0]) if len(places) > 2 else None
        kept = min(places, key=lambda place: abs(place - was_first)) if was_first else None
        lead = math.tau * CLEARLY_NEARER / STEPS
        first = min(
            places, key=lambda place: abs(cmath.phase((place - middle) / 1j)) - lead * (place == kept)
        )
        if len(places) == 2:
            across = first - places[places[0] == first]
            is_other = abs(across.real) > abs(across.imag) and (across.real > 0) != mirrored
            first = places[places[0] == first] if is_other != self._swap_sides else first

        def clockwise(place: Place) -> float:
            angle = cmath.phase((place - middle) / (first - middle))
            return 0 if place == first else (-angle if mirrored else angle) % math.tau

        return dict(zip(self._players, sorted(places, key=clockwise), strict=True))


def _steps(ways: NDArray[np.complex128]) -> NDArray[np.int64]:
    return np.round(np.angle(ways) * STEPS / math.tau).astype(np.int64) % STEPS


def _bell(offset: float, spread: float) -> Numbers:
    """For a seat at each bearing, how likely a sight is at each, as against anywhere."""
    apart = (BEARINGS - BEARINGS[:, None] - offset + STEPS / 2) % STEPS - STEPS / 2
    bell = np.exp(-((apart / spread) ** 2) / 2)
    return np.asarray(bell / bell.mean())


_ELBOWS = RIGHT_HANDED * _bell(-ELBOW_OFFSET, ELBOW_SPREAD) + (1 - RIGHT_HANDED) * _bell(
    ELBOW_OFFSET, ELBOW_SPREAD
)
_PACKS = _bell(0, PACK_SPREAD)


def _climbed(start: list[int], sights: list[tuple[Numbers, Numbers]]) -> tuple[float, list[int]]:
    """Moves each seat in turn to its best bearing, twice round. Gives the score too."""
    seats, count, scores = list(start), len(start), np.zeros(STEPS)
    for number in (*range(count), *range(count)):
        others = seats[:number] + seats[number + 1 :]
        gaps = np.sort((np.array(others) - BEARINGS[:, None]) % STEPS, axis=1)
        gaps = np.diff(gaps, prepend=0, append=STEPS)
        scores = (EVENNESS if count > 2 else FACING) * np.log(np.maximum(gaps - SHOULDERS + 1, 1e-9)).sum(
            axis=1
        )
        scores -= np.not_equal(BEARINGS, seats[number]) / 1e3
        for weights, bells in sights:
            seen = np.flatnonzero(weights)
            near = bells[:, seen]
            scores += np.log(STRAYS + (near + near[others].sum(axis=0)) / count) @ weights[seen]
        seats[number] = int(scores.argmax())
    return float(scores.max()), seats
