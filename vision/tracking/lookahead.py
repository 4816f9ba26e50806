"""Follows the stories through clues that are still coming in, without weighing them all again each time."""

import math
from collections.abc import Sequence

from vision.table.sights import Sight
from vision.tracking.beam import NARROW, Beam, advanced
from vision.tracking.evidence import Clue, Evidence, Touch
from vision.tracking.moment import Terms

# What has since been learned of an earlier clue is taken in this often.
REFRESH_SECONDS = 0.7


class Lookahead:
    def __init__(self) -> None:
        self._steps: dict[Clue, tuple[object, Beam]] = {}  # how each clue then looked, and the beam after it
        self._refreshed_at = -math.inf

    def beam(self, settled: Beam, clues: Sequence[Clue], terms: Terms, evidence: Evidence, t: float) -> Beam:
        known, self._steps, beam = self._steps, {}, settled
        if t - self._refreshed_at >= REFRESH_SECONDS:
            known, self._refreshed_at = {}, t
        for clue in clues:
            if clue in known and known[clue][0] == _look(clue):
                beam = known[clue][1]
            elif (after := advanced(beam, clue, terms, evidence, NARROW)) is not beam:
                beam, known = after, {}
            self._steps[clue] = _look(clue), beam
        return beam


def _look(clue: Clue) -> object:
    if isinstance(clue, Touch):
        return clue.stop.until
    # Backs and bare places only bear out what faces have shown, and can wait.
    return clue.plainness if isinstance(clue, Sight) and clue.card else None
