"""Everything that stories must account for, in the order in which it happened."""

import math
from dataclasses import dataclass
from operator import attrgetter

from vision.table.hands import Hands, Stop
from vision.table.piles import Piles
from vision.table.sighting import Sighting
from vision.table.sights import PLAIN_LOOKS, Place, Shown, Sight, Sights
from vision.tracking.seating import Scene

TICK_SECONDS = 0.5
SPREAD_SECONDS = 0.3
# No more is lost in a shorter gap than under a passing hand.
SHORTEST_GAP_SECONDS = 0.3
# A stop is weighed after any card that the same movement laid.
STOP_DELAY_SECONDS = 0.3
# A hand that stops further than this from every face-up card is slapping nothing. In card lengths.
STOP_REACH = 1.4


@dataclass(frozen=True, eq=False)
class Touch:
    due: float
    stop: Stop


@dataclass(frozen=True, eq=False)
class Spread:
    """All the piles at once, from which a game can be found."""

    due: float
    scene: Scene
    after_other_deal: bool  # the last deal to be seen was another game's


@dataclass(frozen=True)
class Tick:
    """Time passes."""

    due: float


@dataclass(frozen=True)
class Gap:
    due: float
    until: float


@dataclass(frozen=True)
class Relocation:
    """The players say where a pile is."""

    due: float
    zone: int
    place: Place


Clue = Sight | Touch | Spread | Tick | Gap | Relocation


class Evidence:
    """Of one plane, in which a card is `unit` long."""

    def __init__(self, unit: float) -> None:
        self.sights, self.hands = Sights(unit), Hands(unit)
        self._piles = Piles()
        self.pending: list[Clue] = []
        self.scene: Scene | None = None
        self.after_other_deal = False
        self._spread: object = None
        self._ticked_at = self._spread_at = -math.inf

    def add(self, sighting: Sighting) -> None:
        t = sighting.t
        clues: list[Clue] = [*self.sights.update(sighting)]
        if stops := self.hands.update(sighting):
            clues += [Touch(stop.seen_at + STOP_DELAY_SECONDS, stop) for stop in stops]
            # A new stop can show that an earlier one was mistaken.
            self.pending = [c for c in self.pending if not isinstance(c, Touch) or c.stop in self.hands.stops]
        if sighting.blind_since is not None and t - sighting.blind_since > SHORTEST_GAP_SECONDS:
            clues.append(Gap(sighting.blind_since, t))
        if t - self._ticked_at >= TICK_SECONDS:
            self._ticked_at = t
            clues.append(Tick(t))
        if t - self._spread_at >= SPREAD_SECONDS and (scene := self._new_scene(sighting)):
            self.scene = scene
            clues.append(Spread(t, scene, self.after_other_deal))
        self.note(*clues)

    def note(self, *clues: Clue) -> None:
        if clues:
            self.pending = sorted([*self.pending, *clues], key=attrgetter("due"))

    def take(self, until: float) -> list[Clue]:
        taken = [clue for clue in self.pending if clue.due <= until]
        self.pending = self.pending[len(taken) :]
        return taken

    def _new_scene(self, sighting: Sighting) -> Scene | None:
        self._spread_at = sighting.t
        tops = (self.sights.of(pile.top) for pile in self._piles.update(sighting))
        lying = [
            sight
            for sight in tops
            if sight and any(each.grip or each.looks >= PLAIN_LOOKS for each in sight.spells)
        ]
        spread = {(sight.card, round(sight.place.real), round(sight.place.imag)) for sight in lying}
        if spread == self._spread:
            return None
        self._spread = spread
        faces = [sight for sight in lying if sight.card]
        backs = [sight for sight in lying if sight.shown is Shown.BACK]
        return Scene(faces, backs, self.sights.place(sighting.middle), self.hands.arm_axis, sighting.mirrored)
