"""Follows the stories through clues that are still coming in, without weighing them all again each time."""

import math
from collections.abc import Sequence
from itertools import takewhile

from vision.table.sights import Sight
from vision.tracking.beam import FULL, NARROW, Beam, Breadth, advanced
from vision.tracking.evidence import Clue, Evidence, Touch
from vision.tracking.moment import Terms
from vision.tracking.narrator import PATIENCE_SECONDS
from vision.tracking.stop_looks import stay_of

# What has since been learned of an earlier clue is taken in this often.
REFRESH_SECONDS = 1.2


class Lookahead:
    def __init__(self, terms: Terms, evidence: Evidence) -> None:
        self._terms, self._evidence = terms, evidence
        self._steps: dict[Clue, tuple[object, Beam]] = {}  # how each clue then looked, and the beam after it
        self._refreshed_at = -math.inf
        self._accuses = False

    def beam(self, settled: Beam, clues: Sequence[Clue], t: float) -> Beam:
        """A quick weighing will do for a play. Nobody is accused but by a fresh and full one."""
        if not self._accuses:
            if t - self._refreshed_at >= REFRESH_SECONDS:
                self._steps, self._refreshed_at = {}, t
            beam = self._weighed(settled, clues, NARROW)
            if not _accuses(beam, t):
                return beam
        self._steps, self._refreshed_at = {}, t
        beam = self._weighed(settled, clues, FULL)
        self._accuses = _accuses(beam, t)
        return beam

    def _weighed(self, beam: Beam, clues: Sequence[Clue], breadth: Breadth) -> Beam:
        known, self._steps = self._steps, {}
        for clue in clues:
            if clue in known and _still_holds(clue, *known[clue]):
                beam = known[clue][1]
            elif (after := advanced(beam, clue, self._terms, self._evidence, breadth)) is not beam:
                beam, known = after, {}
            self._steps[clue] = _look(clue), beam
        return beam


def _accuses(beam: Beam, t: float) -> bool:
    return any(act.foul for act in takewhile(lambda act: act.seen_at > t - PATIENCE_SECONDS, beam[0].acts()))


def _still_holds(clue: Clue, look: object, beam: Beam) -> bool:
    # A sight that is already believed gains nothing by growing plainer.
    return look == _look(clue) or clue in beam[0].views


def _look(clue: Clue) -> object:
    if isinstance(clue, Touch):
        return stay_of(clue.stop)
    # Backs and bare places only bear out what faces have shown, and can wait.
    return clue.plainness if isinstance(clue, Sight) and clue.card else None
