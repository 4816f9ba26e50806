"""Slap events from any table, with no game: a seat is only a side from which arms have raced."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from referee.cards import SEATS, A, B, Player
from referee.events import Slap
from vision.detection.networks import Network
from vision.detection.survey import Hand
from vision.slaps.finder import RaceFinder
from vision.slaps.race import Held, Race
from vision.table.lens import Shot
from vision.view import News, PhotoFinish

PILE = "C1"
# Arms from further apart than the first are different players', and from further than the second opposite.
ANOTHER_SEAT, OPPOSITE = math.radians(28), math.radians(110)
# Of two players' arms, no more than this share come from further than this off the line between them.
STRAY_SHARE, OFF_AXIS = 0.15, math.radians(45)
BOTTOM = 1j


@dataclass(frozen=True)
class SpottedRace:
    """Each has an entry for each hand, the first first. The finish's seats only number the hands."""

    slaps: tuple[tuple[float, float], ...]  # when it came down, and the error of that
    sides: tuple[complex, ...]  # unit vectors in the frame, from the spot to where the arm enters
    finish: PhotoFinish


class RaceSpotter:
    def __init__(self, surveyor: Network) -> None:
        self._finder = RaceFinder(surveyor)
        self._seats: list[complex] = []  # for each, the sum of its arms' sides
        self._most_hands = 0

    def update(self, shots: Sequence[Shot], hands: Sequence[Hand], held: Held) -> News:
        """Takes a lens's recent shots and the hands in the newest. Seats go by the races so far."""
        races = (self._note(race, held) for race in self._finder.update(shots, hands))
        return sum(map(self.news_of, races), News())

    def spot(self, shots: Sequence[Shot], hands: Sequence[Hand]) -> list[SpottedRace]:
        """For a recording, whose seats are best named once all its races are known."""
        return [self._note(race) for race in self._finder.update(shots, hands)]

    def finish(self, shots: Sequence[Shot]) -> list[SpottedRace]:
        return [self._note(race) for race in self._finder.finish(shots)]

    def news_of(self, race: SpottedRace) -> News:
        players = self._players(race.sides)
        events = tuple(
            Slap(t, player, PILE, error, id=f"race-{race.slaps[0][0]:.3f}-{player}")
            for (t, error), player in zip(race.slaps, players, strict=True)
        )
        named = dict(zip(SEATS, players, strict=False))
        frames = tuple(
            replace(frame, hands=tuple(replace(h, player=h.player and named[h.player]) for h in frame.hands))
            for frame in race.finish.frames
        )
        contacts = {named[number]: t for number, t in race.finish.contacts.items()}
        return News(events, finishes=(PhotoFinish(events[0].id, frames, contacts),))

    def _note(self, race: Race, held: Held | None = None) -> SpottedRace:
        race = replace(race, contacts=race.contacts[: len(SEATS)])
        shot = min(race.shots, key=lambda shot: abs(shot.t - race.contacts[0].t))
        ways = [complex(*shot.in_frame(each.entry) - shot.in_frame(race.centre)) for each in race.contacts]
        sides = tuple(cmath.rect(1, cmath.phase(way)) for way in ways)
        self._most_hands = max(self._most_hands, len(sides) * race.is_clear)
        for side, seat in zip(sides, self._nearest_seats(sides), strict=True):
            if seat is not None and (_angle(side, self._seats[seat]) < ANOTHER_SEAT or self._is_full):
                self._seats[seat] += side
            elif not self._is_full:
                self._seats.append(side)
        slaps = tuple((contact.t, contact.error) for contact in race.contacts)
        return SpottedRace(slaps, sides, race.photo_finish("", SEATS[: len(sides)], held))

    @property
    def _is_full(self) -> bool:
        return len(self._seats) == len(SEATS)

    @property
    def _is_duel(self) -> bool:
        """Whether nearly all arms have come from two opposite sides."""
        axis = cmath.sqrt(sum(seat**2 / abs(seat) for seat in self._seats)) or BOTTOM
        strays = sum(
            abs(seat) for seat in self._seats if min(_angle(seat, axis), _angle(seat, -axis)) > OFF_AXIS
        )
        return self._most_hands <= 2 and strays <= STRAY_SHARE * sum(map(abs, self._seats))

    def _nearest_seats(self, sides: Sequence[complex]) -> list[int | None]:
        """No two hands of a race have one seat."""
        found: list[int | None] = [None] * len(sides)
        pairs = sorted((_angle(a, b), n, m) for n, a in enumerate(sides) for m, b in enumerate(self._seats))
        for _, hand, seat in pairs:
            if found[hand] is None and seat not in found:
                found[hand] = seat
        return found

    def _players(self, sides: Sequence[complex]) -> list[Player]:
        if len(sides) == 2 and _angle(*sides) > OPPOSITE and self._is_duel:
            # Either hand of a player may slap, so only which is lower, or further left, is asked.
            apart = sides[0] - sides[1]
            is_a_first = apart.imag > 0 if abs(apart.imag) > abs(apart.real) else apart.real < 0
            return [A, B] if is_a_first else [B, A]
        lowest = min(self._seats, key=lambda seat: _angle(seat, BOTTOM))
        ring = sorted(range(len(self._seats)), key=lambda n: cmath.phase(self._seats[n] / lowest) % math.tau)
        start = ring.index(self._seats.index(lowest))
        return [SEATS[(ring.index(seat or 0) - start) % len(ring)] for seat in self._nearest_seats(sides)]


def _angle(one: complex, other: complex) -> float:
    return abs(cmath.phase(one / other))
