"""Hands that have come to rest on a centre pile. Whether that was a slap is decided elsewhere."""

from collections import deque
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from referee.cards import PLAYERS, Player
from vision.detection.survey import Hand
from vision.media.frames import Image
from vision.table.sighting import Sighting
from vision.tracking.piles import Pile
from vision.tracking.table import Table

# In card lengths, and card lengths a second.
PALM_BEHIND_TIPS, PALM_REACH = 0.45, 0.62
RESTING_SPEED = 1.6
# A hand that goes this much further has begun another movement.
MOVED_ON = 0.38
# A hand may be lost to sight for this long, as when another lands on it.
HIDDEN_SECONDS = 0.2
BOTH_SEEN_SECONDS = 0.05
APPROACH_SECONDS = 0.35


@dataclass(eq=False)
class Rest:
    number: int
    player: Player
    pile: Pile
    start: float
    end: float
    hand: Hand
    overshoot: float  # how far the fingertips lie beyond the pile's centre
    approach: float  # the top speed just before
    uncertainty: float = 0.08  # of `start`, until the frames around it have been studied
    timed: bool = False
    hidden: bool = False  # it lies wholly under the other hand

    @property
    def id(self) -> str:
        return f"slap{self.number}"

    @property
    def seconds(self) -> float:
        return self.end - self.start


class Rests:
    def __init__(self, table: Table) -> None:
        self._table = table
        self.all: deque[Rest] = deque(maxlen=60)
        self._current: dict[Player, Rest] = {}
        self._tracks: dict[Player, deque[tuple[float, Image]]] = {p: deque(maxlen=12) for p in PLAYERS}
        self._last_hand: dict[Player, Hand] = {}
        self._count = 0

    def update(self, sighting: Sighting) -> None:
        seating = self._table.seating
        for player in PLAYERS:
            hands = [hand for hand in sighting.hands if seating.reaching(hand.heading) is player]
            if hands:
                # The largest of the hands near the centre: a blurred one can be found twice.
                hand = max(
                    hands,
                    key=lambda hand: hand.area / (1 + max(abs(seating.locate(hand.fingertips)[1]), 1) ** 4),
                )
                self._tracks[player].append((sighting.t, hand.fingertips))
                self._follow(player, hand, sighting)
                self._last_hand[player] = hand
        for player in PLAYERS:
            if self._tracks[player] and self._tracks[player][-1][0] < sighting.t:
                self._follow_hidden(player, sighting)

    def _follow(self, player: Player, hand: Hand, sighting: Sighting) -> None:
        t, length = sighting.t, sighting.card_length
        pile = self._pile_under(hand, sighting) or self._pile_shared(player, hand, sighting)
        rest = self._current.get(player)
        if rest and pile is rest.pile and t - rest.end < HIDDEN_SECONDS:
            moved = (hand.fingertips - rest.hand.fingertips) / length
            if np.hypot(*moved) < MOVED_ON or (
                np.hypot(*moved) < 2 * MOVED_ON and moved @ hand.heading < 0 and self._is_shared(rest)
            ):
                rest.end = t
                return
        self._current.pop(player, None)
        track = [(when, tips) for when, tips in self._tracks[player] if when > t - APPROACH_SECONDS - 0.1]
        speeds = [np.hypot(*(b[1] - a[1])) / (b[0] - a[0]) / length for a, b in pairwise(track)]
        if pile and pile.outline and speeds and speeds[-1] < RESTING_SPEED:
            self._count += 1
            overshoot = float((hand.fingertips - pile.outline.centre) @ hand.heading) / length
            # A hand that was not in view a moment ago came fast.
            approach = float(max(speeds)) if track[0][0] < t - APPROACH_SECONDS else np.inf
            self._current[player] = Rest(
                self._count, player, pile, track[-2][0], t, hand, overshoot, approach
            )
            self.all.append(self._current[player])

    def _follow_hidden(self, player: Player, sighting: Sighting) -> None:
        """A hand that vanishes at a pile just as the other lands there is underneath it."""
        upper, rest = self._current.get(player.opponent), self._current.get(player)
        if upper is None or upper.end < sighting.t or upper.pile.outline is None:
            return
        seen_at, hand = self._tracks[player][-1][0], self._last_hand[player]
        if rest and rest.pile is upper.pile and sighting.t - rest.end < 2 * HIDDEN_SECONDS:
            # One that showed beside the other at rest has only been lost, as when the light changes.
            rest.hidden |= seen_at < max(rest.start, upper.start) + BOTH_SEEN_SECONDS
            rest.end = sighting.t
        elif (
            abs(seen_at - upper.start) < HIDDEN_SECONDS
            and np.hypot(*(hand.fingertips - upper.pile.outline.centre)) < sighting.card_length
        ):
            self._count += 1
            start = min(seen_at, upper.start - 0.02)
            self._current[player] = Rest(
                self._count, player, upper.pile, start, sighting.t, hand, upper.overshoot, np.inf, hidden=True
            )
            self.all.append(self._current[player])

    def _is_shared(self, rest: Rest) -> bool:
        """The other player's hand is there too, and may hide this one's fingers."""
        return rest.player.opponent in rest.pile.visitors(rest.end - HIDDEN_SECONDS, np.inf)

    def _pile_shared(self, player: Player, hand: Hand, sighting: Sighting) -> Pile | None:
        """Fingers that lie under the other hand seem to stop short of its pile."""
        upper = self._current.get(player.opponent)
        if upper is None or upper.end < sighting.t - HIDDEN_SECONDS or upper.pile.outline is None:
            return None
        distance = np.hypot(*(hand.fingertips - upper.pile.outline.centre)) / sighting.card_length
        return upper.pile if distance < PALM_REACH else None

    def _pile_under(self, hand: Hand, sighting: Sighting) -> Pile | None:
        palm = hand.fingertips - hand.heading * PALM_BEHIND_TIPS * sighting.card_length
        options = [
            (float(np.hypot(*(palm - pile.outline.centre))), pile)
            for pile in self._table.centre
            if pile.outline and sighting.covered(pile.outline) > 0.3
        ]
        distance, pile = min(options, key=lambda option: option[0], default=(np.inf, None))
        return pile if distance < PALM_REACH * sighting.card_length else None
