"""Measures the cards, and says when the table is better followed on another plane."""

from collections.abc import Callable, Iterator

import numpy as np

from vision.arrays import Points
from vision.detection.detector import Detector
from vision.detection.marks import Mark
from vision.detection.survey import Outline, Survey
from vision.detection.whole_cards import diagonal, sweep, whole_cards
from vision.media.frames import Frame
from vision.table.lens import Crop, Lens, Shot
from vision.table.observation import Detection
from vision.table.plane import CARD_LENGTH, Plane, Sample, fit_plane
from vision.table.vetting import SURE, inspect

# With no card to go by, the frame is taken to be this many cards long.
USUAL_CARDS_ACROSS = 10
# The frame's long side is swept at these sizes in turn, until indices are found. Each sees a fourfold range.
SWEEP_SIDES = 640, 1280, 2560
# Indices this small may have smaller ones beside them, further off, that were missed.
SMALL_SPAN = 11
# For cards with no index, the surveyor is shown the frame as if it were this many cards long.
CARDS_ACROSS = 3.5, 5, 7, 10, 14, 20
FEWEST_SMALL = 3
# How badly a plane may fit, as the factor by which it stretches a card. Leaving one costs nothing while it
# is new or holds one card, and costs the tracker the hands' paths later.
NEW_MISFIT, SETTLED_MISFIT, NEW_SECONDS = 1.16, 1.3, 0.5
FRESH_MISFIT = 1.08  # of a tilted plane that was begun in this very look
# Once this many cards agree, the plane is checked only now and then.
PLENTY, CHECK_SECONDS = 6, 3.0


class Gauge:
    def __init__(self, detector: Detector, crop: Crop | None) -> None:
        self._detector, self._crop = detector, crop
        self._support = 0  # the most cards that the plane has been checked against
        self._measured_since = np.inf
        self._checked_at = -np.inf

    @property
    def has_measured(self) -> bool:
        return self._support > 0

    def guess(self, frame: Frame) -> Plane:
        return Plane.overhead(max(frame.size) / USUAL_CARDS_ACROSS, np.divide(frame.size, 2))

    def indices(self, frame: Frame, mirrored: bool, thorough: bool) -> list[Mark]:
        """YOLO's finds in the whole frame, whatever size the cards are. `thorough` takes in the smallest."""
        marks: list[Mark] = []
        for side in SWEEP_SIDES if thorough else SWEEP_SIDES[:-1]:
            shrink = max(max(frame.size) / side, 0.6)
            marks += filter(self._watches(frame), sweep(self._detector.indices, frame, shrink, mirrored))
            spans = [card.marks[0].span / shrink for card in whole_cards(marks)]
            if shrink <= 1 or (spans and (side > SWEEP_SIDES[0] or min(spans) > SMALL_SPAN)):
                break
        return marks

    def plane_of_indices(self, marks: list[Mark]) -> Plane | None:
        outlines = [card.outline for card in whole_cards(marks)]
        if not outlines:
            return None
        middle = np.mean([outline.centre for outline in outlines], axis=0)
        return Plane.overhead(float(np.median([outline.length for outline in outlines])), middle)

    def plane_of_shapes(self, frame: Frame, thorough: bool) -> Plane | None:
        """For backs, or faces with no usual index: the size of most of what looks like cards."""
        tried = CARDS_ACROSS if thorough else CARDS_ACROSS[:-1]
        found = [each for across in tried for each in self._shapes(frame, across)]
        if not found:
            return None
        sizes = np.log([size for size, _ in found])
        alike = np.abs(sizes - sizes[:, None]) < 0.12
        agreeing = alike[(alike @ np.exp(2 * sizes)).argmax()]
        size = float(np.exp(np.median(sizes[agreeing])))
        # Many small things are oblong, and hands are lost on a plane that is too large.
        if size * USUAL_CARDS_ACROSS < max(frame.size) and len(found) < FEWEST_SMALL:
            return None
        middle = np.mean([centre for _, centre in found], axis=0)
        return Plane.overhead(size, middle)

    def better_plane(self, shot: Shot, cards: list[Detection], frame_size: tuple[int, int]) -> Plane | None:
        """A plane on which these whole cards are much more nearly one size, and the right one."""
        has_more = len(cards) > self._support and self._support < PLENTY
        # One card is no better a measure than the one before it, and some games never show two.
        is_new = (has_more and self._support < 2) or shot.t < self._measured_since + NEW_SECONDS
        is_due = shot.t > self._checked_at + CHECK_SECONDS and len(cards) >= min(self._support, 3)
        is_again = shot.t == self._checked_at
        if not cards or not (has_more or is_due or is_again):
            return None
        self._support, self._checked_at = max(self._support, len(cards)), shot.t
        self._measured_since = min(self._measured_since, shot.t)
        if not (is_new or is_again) and all(_is_usual(card.outline) for card in cards):
            return None
        samples = [_sample(card, shot) for card in cards]
        plane = fit_plane(samples, frame_size)
        misfit = plane.misfit(np.linalg.inv(shot.to_frame), samples)
        limit = FRESH_MISFIT if is_again and plane.is_tilted else NEW_MISFIT if is_new else SETTLED_MISFIT
        return plane if misfit > limit else None

    def doubt(self) -> None:
        """The next cards that are seen are measured afresh."""
        self._support, self._measured_since = 0, np.inf

    def _watches(self, frame: Frame) -> Callable[[Mark], bool]:
        least, most = np.reshape(self._crop or (0, 0, 1, 1), (2, 2)) * frame.size
        return lambda mark: bool((least <= mark.centre).all() and (mark.centre <= most).all())

    def _shapes(self, frame: Frame, cards_across: float) -> Iterator[tuple[float, Points]]:
        """The length and the centre, in pixels, of each thing that is surely a card."""
        plane = Plane.overhead(max(frame.size) / cards_across, np.divide(frame.size, 2))
        lens = Lens(frame.size, plane, self._crop)
        shot, survey = lens.take(frame), Survey(self._detector.surveyor, *lens.size)
        survey.refresh(shot.image, (0, 0, *lens.size), 0)
        for top in (top for top in survey.top_cards() if _is_usual(top.outline)):
            if not shot.shows(top.outline.corners(1.1)):
                continue
            if (finding := inspect(self._detector.inspector, shot, top.outline)).card > SURE:
                size = top.outline.size * finding.scale
                yield size * shot.to_frame[0, 0], shot.in_frame(top.outline.centre)


def _is_usual(outline: Outline) -> bool:
    return 0.77 < outline.size / CARD_LENGTH < 1.3


def _sample(card: Detection, shot: Shot) -> Sample:
    pair = diagonal(card.marks)
    lines = shot.in_frame(card.outline.grid(np.array([[[-1, 0], [1, 0]], [[0, -1], [0, 1]]])))
    return Sample(lines[0], lines[1], *(shot.in_frame(_cross(*pair)) if pair else [None]))


def _cross(first: Mark, second: Mark) -> Points:
    """The diagonal and the upright of the card that has these opposite indices."""
    middle = (first.centre + second.centre) / 2
    return np.array([[first.keypoints[0], second.keypoints[0]], [middle, middle + first.down - second.down]])
