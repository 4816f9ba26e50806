"""Where the players' fingertips have lately been."""

import math
from collections import deque

import numpy as np

from referee.cards import Player
from vision.frames import Image
from vision.piles import Visit
from vision.seating import Seating

# Enough for four hands, for as long as the books stay open.
ENTRIES = 900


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
            Visit(player, t, math.dist(fingertips, point) / self._seating.card_length)
            for t, player, fingertips in self._entries
            if start < t < end
        )
        return [visit for visit in visits if visit.distance < reach]

    def looks_with_both(self, player: Player, start: float, end: float) -> int:
        """How often two of the player's hands were seen apart, both well inside the table."""
        by_time: dict[float, list[float]] = {}
        for t, owner, fingertips in self._entries:
            if owner is player and start <= t <= end:
                across, depth = self._seating.locate(fingertips)
                if abs(depth) < 0.65 * self._seating.row_distance and abs(across) < 2:
                    by_time.setdefault(t, []).append(across)
        return sum(bool(np.ptp(places) > 0.3) for places in by_time.values())
