"""Where the players' fingertips have lately been."""

import math
from collections import deque
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from referee.cards import Player
from vision.media.frames import Image
from vision.tracking.piles import Visit
from vision.tracking.seating import Seating

# Enough for four hands, for as long as the books stay open.
ENTRIES = 900
# In card lengths. A blurred hand can be found twice, but not this far apart.
APART = 0.35
FETCHING = 0.5


class HandLog:
    def __init__(self, seating: Seating) -> None:
        self._seating = seating
        self._entries: deque[tuple[float, Player, Image]] = deque(maxlen=ENTRIES)

    def note(self, t: float, player: Player, fingertips: Image) -> None:
        self._entries.append((t, player, fingertips))

    def visits(
        self, point: Image, reach: float, start: float = -math.inf, end: float = math.inf
    ) -> list[Visit]:
        """When fingers were within `reach` card lengths of a point."""
        visits = (
            Visit(player, t, self._lengths(fingertips, point))
            for t, player, fingertips in self._entries
            if start < t < end
        )
        return [visit for visit in visits if visit.distance < reach]

    def looks_with_both(self, player: Player, start: float, end: float) -> int:
        """How often two of the player's hands were seen apart, both well inside the table."""
        return sum(
            self._is_inside(one) and self._is_inside(other) and self._lengths(one, other) > APART
            for one, other in self._pairs(player, start, end)
        )

    def looks_fetching(self, player: Player, point: Image, start: float, end: float) -> int:
        """How often one hand was at this point while the other was well inside the table."""
        return sum(
            self._lengths(one, point) < FETCHING
            and self._lengths(one, other) > APART
            and self._is_inside(other)
            for pair in self._pairs(player, start, end)
            for one, other in (pair, pair[::-1])
        )

    def _pairs(self, player: Player, start: float, end: float) -> Iterator[tuple[Image, Image]]:
        """For each look that shows several of the player's hands, the two nearest the centre."""
        own = (entry for entry in self._entries if entry[1] is player and start <= entry[0] <= end)
        for _, look in groupby(own, key=itemgetter(0)):
            hands = sorted((tips for _, _, tips in look), key=lambda tips: abs(self._seating.locate(tips)[1]))
            if len(hands) > 1:
                yield hands[0], hands[1]

    def _is_inside(self, fingertips: Image) -> bool:
        across, depth = self._seating.locate(fingertips).tolist()
        return bool(abs(depth) < 0.65 * self._seating.row_distance and abs(across) < 2)

    def _lengths(self, one: Image, other: Image) -> float:
        return math.dist(one, other) / self._seating.card_length
