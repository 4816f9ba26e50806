"""Tells cards from the rugs, packets and printed boxes that the surveyor takes for them."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from vision.arrays import Grid, Numbers, Odds
from vision.detection.inspector import CLOSE_UP, Finding, Inspector, close_up_matrix
from vision.detection.survey import SPREAD, Outline, sample
from vision.table.bare_table import BareTable
from vision.table.lens import Shot
from vision.table.observation import UNREAD, Detection

# A lone index that reads as surely as this is no letter on a mat.
SURE_INDEX = 0.85
# Every card on a table is one size. Outlines are rougher under a hand, in a heap, or from low down.
USUAL_SIZES, SIZES = (0.78, 1.28), (0.6, 1.5)
# What multiplies the inspector's odds of a card. Half of its lessons were cards, but most outlines are.
OUTLINED, WAS_PUT, OWN_BACK, ODD_SIZE, CUT_OFF = 4.0, 5.0, 3.0, 0.02, 0.02
# A finding as sure as this overrules the surveyor on which side is up, and shows what this deck's back is.
SURE = 0.9
# Something was put there if this share of it differs from the bare table.
PUT_SHARE = 0.25
BUSY_SHARE = 0.06
# How far two looks at one thing, or at two backs of one deck, may differ: in brightness and in two hues.
SAME_COLOURS = np.array([0.2, 0.1, 0.1])
# Something at rest is inspected in this many frames, since noise can sway one.
LOOKS = 3


@dataclass(frozen=True)
class Setting:
    """What is known of the table in one look."""

    shot: Shot
    bare: BareTable
    unlike: Grid  # where it is not bare
    busy: Grid  # where something moves, or an arm is
    card_length: float
    read_face: Callable[[Shot, Outline], Odds]


@dataclass(eq=False)
class _Suspect:
    """Something that shows no index, for as long as it lies in one place and keeps its colours."""

    outline: Outline
    colours: Numbers
    was_put: bool
    findings: list[Finding]
    is_card: bool = False

    def chances(self) -> tuple[float, float]:
        """Of a face, and of a back."""
        count = len(self.findings)
        return sum(f.face for f in self.findings) / count, sum(f.back for f in self.findings) / count


class Vetter:
    """A card shows an index; or a hand has brought it; or the inspector takes it for one."""

    def __init__(self, inspector: Inspector, begun_at: float) -> None:
        self._inspector, self._begun_at = inspector, begun_at
        self._verdicts: dict[Detection, Detection | None] = {}
        self._suspects: deque[_Suspect] = deque(maxlen=60)  # the latest first
        self._first_cards: list[Outline] = []  # the bare table is not known under these
        self._backs: deque[Numbers] = deque(maxlen=12)  # the colours of those that were beyond doubt

    def real(self, cards: Sequence[Detection], setting: Setting) -> tuple[Detection, ...]:
        """Those that are cards. One that the surveyor had the wrong way up is replaced."""
        known = self._verdicts
        self._verdicts = {card: known[card] if card in known else self._vet(card, setting) for card in cards}
        real = tuple(filter(None, self._verdicts.values()))
        if setting.shot.t == self._begun_at:
            self._first_cards = [card.outline for card in real]
        return real

    def _vet(self, card: Detection, setting: Setting) -> Detection | None:
        if len(card.marks) > 1 or any(mark.confidence > SURE_INDEX for mark in card.marks):
            return card
        outline, size = card.outline, card.outline.size / setting.card_length
        if not SIZES[0] < size < SIZES[1]:
            return None
        here = [each for each in self._suspects if _is_same_place(outline, each.outline)]
        is_busy = outline.share(setting.busy, 1.12) > BUSY_SHARE
        # This is most outlines in a game, so they are spared the network.
        if is_busy and (here[0].is_card if here else self._was_put(outline, setting)):
            return card
        suspect = self._inspected(outline, here, setting)
        face, back = suspect.chances()
        is_own_back = back > face and any(_is_like(suspect.colours, each) for each in self._backs)
        signs = (
            (OUTLINED, True),
            (WAS_PUT, suspect.was_put),
            (OWN_BACK, is_own_back),
            (ODD_SIZE, not (is_busy or USUAL_SIZES[0] < size < USUAL_SIZES[1])),
            (CUT_OFF, not (suspect.was_put or setting.shot.shows(outline.corners(0.9)))),
        )
        suspect.is_card = (face + back) * math.prod(gain for gain, is_so in signs if is_so) > 1 - face - back
        if not suspect.is_card:
            return None
        if back > SURE and not is_own_back:
            self._backs.append(suspect.colours)
        if (back if card.face_up else face) < SURE or is_busy or card.marks or card.odds.max() > 0.5:
            return card
        return Detection(
            outline, not card.face_up, UNREAD if card.face_up else setting.read_face(setting.shot, outline)
        )

    def _inspected(self, outline: Outline, here: list[_Suspect], setting: Setting) -> _Suspect:
        colours = _colours(setting.shot, outline)
        if suspect := next((each for each in here if _is_like(colours, each.colours)), None):
            self._suspects.remove(suspect)
        else:
            suspect = _Suspect(outline, colours, self._was_put(outline, setting), [])
        self._suspects.appendleft(suspect)
        if len(suspect.findings) < LOOKS:
            suspect.findings.append(inspect(self._inspector, setting.shot, outline))
        return suspect

    def _was_put(self, outline: Outline, setting: Setting) -> bool:
        if any(first.holds(outline.centre) for first in self._first_cards):
            return True
        in_view = outline.grid(SPREAD)[~outline.probe(setting.busy)]
        is_new = outline.share(setting.unlike) > PUT_SHARE
        return is_new and not setting.bare.has_same_print(setting.shot.image, in_view)


def inspect(inspector: Inspector, shot: Shot, outline: Outline) -> Finding:
    return inspector.finding(shot.close_up(close_up_matrix(outline), CLOSE_UP))


def _is_same_place(outline: Outline, old: Outline) -> bool:
    is_near = math.dist(outline.xy, old.xy) < 0.15 * old.length
    return is_near and abs(math.sin(outline.angle - old.angle)) < 0.3


def _is_like(colours: Numbers, others: Numbers) -> bool:
    return bool((np.abs(colours - others) < SAME_COLOURS).all())


def _colours(shot: Shot, outline: Outline) -> Numbers:
    """The brightness and two hues of a card's middle, as logarithms."""
    blue, green, red = np.log(sample(shot.image, outline.grid(0.7 * SPREAD), cell=1).mean(axis=0) + 40)
    return np.array([green, blue - green, red - green])
