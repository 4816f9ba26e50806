"""Reads the face of one card whose outline is known."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from referee.cards import DECK
from vision.arrays import Matrix, Numbers, Picture, Points
from vision.detection.detector import IndexModel
from vision.detection.locator import STRIDE
from vision.detection.marks import Mark, distinct, pooled_odds
from vision.detection.survey import CARD_SHAPE, Outline
from vision.detection.whole_cards import diagonal, whole_cards
from vision.table.lens import Shot
from vision.table.plane import CARD_LENGTH

# Close-ups are scaled so that an index's rank and suit are this many pixels apart.
SPAN = 16.0
USUAL_SPAN_SHARE = 0.115  # of a card's length
# How much more a close-up shows than the outline, which may be a little off.
SURROUND, WIDE_SURROUND = (1.3, 1.6), 1.5
# In card lengths: the side of the square that is searched round a place where no outline is known.
SEARCHED = 1.8
# Cards that are overlooked are mostly far off, and smaller than the plane expects.
SEARCH_ZOOM = 1.3
# A card that reads badly is tried at these sizes in turn.
ZOOMS = 1.5, 1.0, 1.9
# Readings are tried both ways round until one way leads by this many indices.
MIRROR_LEAD = 8.0
LEAST_FIT, LEGIBLE = 0.22, 0.25
MARKS_KEPT = 200
# How readily an index is taken for the top card's.
NEW, LATEST, OLDER = 1.0, 0.75, 0.45
# A card with the first share of the winner's votes is given the second of the odds.
CLOSE_VOTE, RIVAL_SHARE = 0.6, 0.4


@dataclass(frozen=True)
class Reading:
    """Marks are in table coordinates."""

    own: list[Mark]
    buried: list[Mark]
    others: list[Mark]  # every index near it that is not its own, readable or not
    rival: Sequence[Mark] = ()  # those of a new card that may be the top one instead

    @property
    def odds(self) -> Numbers:
        odds = pooled_odds(self.own) if self.own else np.zeros(len(DECK))
        return (1 - RIVAL_SHARE) * odds + RIVAL_SHARE * pooled_odds(list(self.rival)) if self.rival else odds


@dataclass
class _Past:
    mark: Mark
    on_top_at: float
    middle: Points | None = None  # of its card, if opposite corners showed
    under: Sequence[Mark] = ()  # those of the card that was seen to cover it


class FaceReader:
    def __init__(self, model: IndexModel) -> None:
        self._model = model
        self._span_share = USUAL_SPAN_SHARE
        self._mirror_lead = 0.0
        self._tries = 0
        self.mirrored = False
        self._history: deque[_Past] = deque(maxlen=MARKS_KEPT)

    def forget_places(self) -> None:
        self._history.clear()

    def read(self, shot: Shot, outline: Outline, whole: bool, covered: Sequence[Mark] = ()) -> Reading:
        """`whole` says that no hand hides the card, so that two corners should be found.

        The `covered` marks are known to be those of a card that is no longer on top.
        """

        def own_among(marks: list[Mark], covered: Sequence[Mark] = covered) -> list[Mark]:
            free = [
                mark
                for mark in marks
                if not (_is_among(mark, covered) or self._is_known_apart(mark, outline, marks))
            ]
            return _own_marks(free, outline, self._priors(free))

        located = self._marks(shot, outline, *SURROUND, zoom=1.0)
        marks = _legible(located)
        own = own_among(marks)
        if whole and len(own) < 2:
            # The outline may be turned the wrong way, or the indices be easier at another size.
            self._tries += 1
            square = replace(outline, width=outline.length)
            again = self._marks(shot, square, WIDE_SURROUND, WIDE_SURROUND, ZOOMS[self._tries % len(ZOOMS)])
            marks = distinct(marks + _legible(again))
            own = own_among(marks) or self._newcomer(marks, outline)
            # No card lies on this one without showing an index, so only the light has changed its look.
            if not own and covered and diagonal(old := own_among(marks, ())):
                own = old
        rival = self._rival(own, marks, outline)
        self._remember([mark for mark in marks if mark not in rival], own, covered, shot.t)
        for mark in own:
            self._span_share += 0.1 * (min(max(mark.span / outline.size, 0.07), 0.17) - self._span_share)
        others = [mark for mark in marks if mark not in own]
        buried = [mark for mark in others if mark.confidence > 0.7]
        illegible = [mark for mark in located if mark.confidence <= LEGIBLE]
        return Reading(own, buried, others + illegible, rival)

    def search(self, shot: Shot, place: Points) -> list[Mark]:
        """Every index of any card that lies on this place, whichever way it is turned."""
        card = Outline(place, 0.0, CARD_LENGTH, CARD_SHAPE * CARD_LENGTH)
        return self._marks(shot, card, SEARCHED, SEARCHED / CARD_SHAPE, SEARCH_ZOOM)

    def _rival(self, own: list[Mark], marks: list[Mark], outline: Outline) -> list[Mark]:
        """Two corners of a card that is new here, if they lie nearly as well as the chosen ones."""
        new = [mark for mark in marks if own and mark.card is not own[0].card and not self._past(mark)]
        rival = _own_marks(new, outline, [NEW] * len(new))
        if len(rival) < 2:
            return []
        own_vote = sum(_fit(m, outline, marks) * p for m, p in zip(own, self._priors(own), strict=True))
        return rival if sum(_fit(mark, outline, marks) for mark in rival) > CLOSE_VOTE * own_vote else []

    def _newcomer(self, marks: list[Mark], outline: Outline) -> list[Mark]:
        """The corners of a card that has not been seen before, when the outline is of no one card."""
        for card in whole_cards(mark for mark in marks if self._last_on_top(mark) is None):
            if outline.holds(card.outline.centre) and 0.75 < card.outline.length / outline.size < 1.33:
                return card.marks
        return []

    def _marks(self, shot: Shot, outline: Outline, longer: float, wider: float, zoom: float) -> list[Mark]:
        close_up, to_table = self._close_up(shot, outline, (longer, wider), zoom)
        marks = self._model.marks(close_up, self.mirrored)
        if marks and abs(self._mirror_lead) < MIRROR_LEAD:
            marks = self._weigh_mirror(close_up, marks)
        return [mark.moved(mark.keypoints @ to_table[:, :2].T + to_table[:, 2]) for mark in marks]

    def reread(self, shot: Shot, outline: Outline, marks: list[Mark]) -> list[Mark]:
        """What now lies exactly where these marks did."""
        close_up, to_table = self._close_up(shot, outline, SURROUND, 1.0)
        keypoints = (np.array([m.keypoints for m in marks]) - to_table[:, 2]) @ np.linalg.inv(
            to_table[:, :2]
        ).T
        odds = self._model.reread(close_up, keypoints, self.mirrored)
        return [Mark(mark.keypoints, new, mark.score) for mark, new in zip(marks, odds, strict=True)]

    def _priors(self, marks: list[Mark]) -> list[float]:
        """Old indices stay in view round a heap. A new one is likeliest on top, then the latest."""
        last_on_top = [self._last_on_top(mark) for mark in marks]
        latest = max((t for t in last_on_top if t is not None), default=-np.inf)
        newest = {mark.card for mark, t in zip(marks, last_on_top, strict=True) if t == latest > -np.inf}
        return [
            NEW if t is None else LATEST if m.card in newest else OLDER
            for m, t in zip(marks, last_on_top, strict=True)
        ]

    def _past(self, mark: Mark) -> _Past | None:
        return next((past for past in reversed(self._history) if _is_same_mark(mark, past.mark)), None)

    def _last_on_top(self, mark: Mark) -> float | None:
        past = self._past(mark)
        return past.on_top_at if past else None

    def _is_known_apart(self, mark: Mark, outline: Outline, marks: list[Mark]) -> bool:
        """Whether its card lies beside this outline, or under a card that still shows."""
        if (past := self._past(mark)) is None:
            return False
        # Where cards have an index in every corner, it does not show on which side its card lies.
        is_beside = past.middle is not None and not outline.holds(past.middle, 1.1)
        return is_beside or any(_is_among(upper, marks) for upper in past.under)

    def _remember(self, marks: list[Mark], own: list[Mark], covered: Sequence[Mark], t: float) -> None:
        for mark in covered if own and not _is_among(own[0], covered) else ():
            if past := self._past(mark):
                past.under = own
        pair = diagonal(own)
        for mark in own:
            if (past := self._past(mark)) is None:
                self._history.append(past := _Past(mark, t))
            past.mark, past.on_top_at, past.under = mark, t, ()
            past.middle = (pair[0].centre + pair[1].centre) / 2 if pair else past.middle
        # A mark counts as buried only under a card that was plainly read.
        if len(own) > 1:
            self._history.extend([_Past(mark, -np.inf) for mark in marks if not self._past(mark)])

    def _close_up(
        self, shot: Shot, outline: Outline, surround: tuple[float, float], zoom: float
    ) -> tuple[Picture, Matrix]:
        step = self._span_share * outline.size / SPAN / zoom
        sides = np.multiply((outline.length, outline.width), surround)
        width, height = (max(round(side / step / STRIDE), 1) * STRIDE for side in sides)
        turn = outline.axes.T * step
        to_table = np.column_stack([turn, outline.centre - turn @ [width / 2, height / 2]])
        return shot.close_up(to_table, (width, height)), to_table

    def _weigh_mirror(self, close_up: Picture, marks: list[Mark]) -> list[Mark]:
        odds = self._model.reread(close_up, np.array([mark.keypoints for mark in marks]), not self.mirrored)
        other = [Mark(mark.keypoints, new, mark.score) for mark, new in zip(marks, odds, strict=True)]
        gain = sum(
            (new.confidence - old.confidence) * old.score for old, new in zip(marks, other, strict=True)
        )
        self._mirror_lead += -gain if self.mirrored else gain
        was_mirrored, self.mirrored = self.mirrored, self._mirror_lead > 0.8
        return marks if self.mirrored == was_mirrored else other


def _is_same_mark(mark: Mark, old: Mark) -> bool:
    return old.card is mark.card and math.dist(old.centre, mark.centre) < 0.5 * mark.span


def _is_among(mark: Mark, others: Sequence[Mark]) -> bool:
    return any(_is_same_mark(mark, other) for other in others)


def _legible(marks: list[Mark]) -> list[Mark]:
    return [mark for mark in marks if mark.confidence > LEGIBLE]


def _own_marks(marks: list[Mark], outline: Outline, priors: list[float]) -> list[Mark]:
    """The marks of whichever card lies most as the outline does."""
    fits = {mark: _fit(mark, outline, marks) for mark in marks}
    votes = [mark.odds * fits[mark] * prior for mark, prior in zip(marks, priors, strict=True)]
    best = int(np.argmax(np.sum(votes, axis=0))) if marks else 0
    agreeing = [mark for mark in marks if mark.odds[best] > 0.2 and fits[mark] > LEAST_FIT / 3]
    if sum(fits[mark] for mark in agreeing) < LEAST_FIT:
        return []
    # The opposite corner casts doubt if it reads otherwise, unless it lay there before.
    lone = agreeing[0] if len(agreeing) == 1 else None
    new = (mark for mark, prior in zip(marks, priors, strict=True) if prior == NEW)
    return agreeing + [mark for mark in new if lone and _opposite(mark, lone, outline)]


def _fit(mark: Mark, outline: Outline, others: list[Mark]) -> float:
    """How well a mark lies as a corner of the top card, from 0 to 1."""
    x, y = mark.down
    to_centre = outline.centre - mark.centre
    across = np.array([y, -x]) * (1 if to_centre @ (y, -x) > 0 else -1)
    centre = (
        mark.centre
        + mark.down * (0.46 * outline.length - mark.span)
        + across * (0.46 * outline.width - 0.4 * mark.span)
    )
    off = math.dist(centre, outline.centre) / (0.27 * outline.length)
    # A tilted camera can make a card look square, and then its outline's angle means little.
    oblong = min(max((0.88 - outline.width / outline.length) / 0.15, 0), 1)
    squareness = 1 - oblong * (1 - float(mark.down @ outline.axes[0]) ** 2)
    # A card cannot be on top if another's index shows where it would lie.
    card = Outline(centre, math.atan2(y, x), outline.length, outline.width)
    on_it = sum(o.card is not mark.card and o.confidence > 0.7 and card.holds(o.centre, 0.86) for o in others)
    return (
        math.exp(-(off**2)) * (0.25 + 0.75 * squareness**2) * min(1, 0.4 + mark.score) * 0.3 ** min(on_it, 2)
    )


def _opposite(first: Mark, second: Mark, outline: Outline) -> bool:
    middle = (first.centre + second.centre) / 2
    return bool(
        first.down @ second.down < -0.985 and np.hypot(*(middle - outline.centre)) < 0.04 * outline.length
    )


def trued(outline: Outline, marks: list[Mark]) -> Outline:
    """Indices are placed far more exactly than the surveyor's outline."""
    if not marks:
        return outline
    downs = np.array([mark.down for mark in marks])
    facing = np.sign(downs @ downs[0])
    x, y = facing @ downs
    centres = np.array([mark.centre for mark in marks])
    centre = centres.mean(axis=0)
    if pair := diagonal(marks):
        centre = (pair[0].centre + pair[1].centre) / 2
    elif facing.sum() or np.hypot(*(centre - outline.centre)) > 0.2 * outline.length:
        centre = outline.centre
    return replace(outline, centre=centre, angle=float(np.arctan2(y, x)))
