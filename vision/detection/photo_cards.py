"""The cards in a photograph. Each has up to two witnesses: its indices, and its whole face."""

from dataclasses import dataclass

import cv2
import numpy as np

from referee.cards import DECK, Card
from vision.arrays import Odds, Picture, Points
from vision.detection.detector import Detector
from vision.detection.face_reader import FACES
from vision.detection.marks import Mark, pooled_odds
from vision.detection.photo import find_marks, physical_cards
from vision.detection.survey import Outline, Survey
from vision.detection.whole_cards import diagonal, outline_between

# On synthetic scenes, readings just below this are wrong more often than one time in three.
LEAST_CONFIDENCE = 0.7
# With no index to vouch for it, a face may be a heap or a picture that only looks like one.
LEAST_ALONE, LEAST_SHOWING = 0.9, 0.6
MOST_SIZE_RATIO = 1.3
# The chance that a face is flatly misread, however sure the reading, as in a deck of unusual design.
MISLEADING_FACE = 0.05
# Two witnesses whose odds overlap less than this speak of different cards.
LEAST_AGREEMENT = 0.02
# The picture's long side at each size that the surveyor looks at, and the cards that it sees best, in pixels.
SURVEY_SIDES, SURVEYED_LENGTHS = (64, 96, 144, 216, 324, 486, 729, 1094), (34, 66)
MOST_ENLARGING = 1.5
# A face is read again a little larger, smaller and to each side, in shares of its length.
NUDGES = ((1, 0, 0), (1.05, 0.02, 0), (0.96, -0.02, 0), (1, 0, 0.025), (1, 0, -0.025))


@dataclass(frozen=True)
class FoundCard:
    card: Card
    confidence: float
    box: tuple[int, int, int, int]  # x0, y0, x1, y1: round the card, or else round its indices that show


@dataclass(frozen=True, eq=False)
class ReadFace:
    outline: Outline
    odds: Odds  # for each of FACES


def find_cards(detector: Detector, image: Picture, scale: float = 1) -> list[FoundCard]:
    """Boxes are `scale` times as large as in `image`, for a photo that was shrunk as it was read."""
    cards = physical_cards(find_marks(detector.for_one_deck().indices, image))
    outlines = [outline_between(*pair) for marks in cards if (pair := diagonal(marks))]
    witnessed: list[tuple[list[Mark], ReadFace | None]] = []
    for face in _read_faces(detector, image, outlines + _surveyed(detector, image)):
        inside = [marks for marks in cards if any(face.outline.holds(mark.centre, 1.3) for mark in marks)]
        own = _corners_of(face, inside)
        if own or not any(_speaks_against(marks, face) for marks in inside):
            cards = [marks for marks in cards if marks not in own]
            witnessed.append(([mark for marks in own for mark in marks], face))
    vouched = [(marks[0], whole.outline) for marks, whole in witnessed if marks and whole]
    cards = [marks for marks in cards if not any(_is_ornament(marks[0], *each) for each in vouched)]
    found = []
    for marks, whole in [*witnessed, *((marks, None) for marks in cards)]:
        if whole and not marks and not _is_card_sized(whole.outline, [card for _, card in vouched]):
            continue
        odds = _together(marks, whole)
        if odds.max() >= (LEAST_CONFIDENCE if marks else LEAST_ALONE):
            extent = _extent(marks, whole)
            x0, y0, x1, y1 = (np.clip([extent.min(0), extent.max(0)], 0, image.shape[1::-1]) * scale).ravel()
            box = round(x0), round(y0), round(x1), round(y1)
            found.append(FoundCard(FACES[int(odds.argmax())], float(odds.max()), box))
    return sorted(found, key=lambda each: (each.box[1], each.box[0]))


def _surveyed(detector: Detector, image: Picture) -> list[Outline]:
    """Of the cards that lie on top, whatever their size."""
    outlines, level = [], image
    for side in reversed(SURVEY_SIDES):
        scale = side / max(image.shape[:2])
        if scale > MOST_ENLARGING:
            continue
        width, height = (max(round(each * scale), 1) for each in image.shape[1::-1])
        level = cv2.resize(level, (width, height), interpolation=cv2.INTER_AREA)
        survey = Survey(detector.surveyor, width, height)
        survey.refresh(level, (0, 0, width, height), 0)
        for card in survey.top_cards():
            seen = card.outline
            if card.showing > LEAST_SHOWING and SURVEYED_LENGTHS[0] < seen.size < SURVEYED_LENGTHS[1]:
                centre = (seen.centre + 0.5) / scale - 0.5
                outlines.append(Outline(centre, seen.angle, seen.length / scale, seen.width / scale))
    return outlines


def _read_faces(detector: Detector, image: Picture, outlines: list[Outline]) -> list[ReadFace]:
    """The surest first. Of several outlines of one card, only the one that reads best is kept."""
    faces = []
    for outline in outlines:
        nudged = [outline.corners(grow) + np.multiply(shift, outline.length) for grow, *shift in NUDGES]
        faces.append(ReadFace(outline, detector.faces.odds(image, np.array(nudged)).mean(axis=0)))
    kept: list[ReadFace] = []
    for face in sorted(faces, key=lambda face: -face.odds.max()):
        ours = face.outline
        if face.odds.max() > 0.3 and not any(
            k.outline.holds(ours.centre) or ours.holds(k.outline.centre) for k in kept
        ):
            kept.append(face)
    return kept


def _is_ornament(mark: Mark, index: Mark, card: Outline) -> bool:
    """A detail of a court's robe can look like an index, though a much smaller one than the card's own."""
    return card.holds(mark.centre) and mark.span < index.span / 2


def _is_card_sized(outline: Outline, cards: list[Outline]) -> bool:
    """Beside the nearest of these, since a tilted camera makes far cards smaller."""
    nearest = min(cards, key=lambda card: np.hypot(*(card.centre - outline.centre)), default=outline)
    return 1 / MOST_SIZE_RATIO < outline.size / nearest.size < MOST_SIZE_RATIO


def _corners_of(face: ReadFace, cards: list[list[Mark]]) -> list[list[Mark]]:
    """An outline on a fan holds several cards' indices, and only those that read alike can be its own."""
    fitting = [
        marks
        for marks in cards
        if _are_corners(marks, face) and _agreement(marks, face.odds) > LEAST_AGREEMENT
    ]
    if not fitting:
        return []
    best = max(fitting, key=lambda marks: _agreement(marks, face.odds))
    return [
        marks for marks in fitting if marks is best or _agreement(marks, pooled_odds(best)) > LEAST_AGREEMENT
    ]


def _are_corners(marks: list[Mark], face: ReadFace) -> bool:
    """Whether these indices lie at the face's ends and point into it."""
    outline = face.outline
    alongs = [(mark.centre - outline.centre) @ outline.axes[0] / (outline.length / 2) for mark in marks]
    return all(
        outline.holds(mark.centre, 1.3)
        and abs(along) > 0.35
        and mark.down @ outline.axes[0] * np.sign(along) < -0.7
        for mark, along in zip(marks, alongs, strict=True)
    )


def _agreement(marks: list[Mark], odds: Odds) -> float:
    return float(pooled_odds(marks) @ odds[: len(DECK)])


def _speaks_against(marks: list[Mark], face: ReadFace) -> bool:
    """An index on a face that is not its own means a wrong outline, or a card that is listed already."""
    is_on_it = any(face.outline.holds(mark.centre) for mark in marks)
    is_sure = _together(marks, None).max() >= LEAST_CONFIDENCE
    return _agreement(marks, face.odds) > LEAST_AGREEMENT or bool(is_on_it and is_sure)


def _together(marks: list[Mark], face: ReadFace | None) -> Odds:
    """The chance of each of FACES. A witness that cannot tell does not count against the other."""
    if face and not marks:
        return face.odds
    # The locator must believe in at least one of the indices, too.
    by_indices = np.append(pooled_odds(marks) * min(1.0, 0.5 + sum(mark.score for mark in marks)), 0)
    if not face:
        return by_indices
    witnesses = np.array([by_indices, face.odds * (1 - MISLEADING_FACE)])
    doubts = np.clip(1 - witnesses.sum(axis=1, keepdims=True), 0, 1)
    both = np.prod(witnesses + doubts / len(FACES), axis=0)
    return np.asarray(both / both.sum())


def _extent(marks: list[Mark], face: ReadFace | None) -> Points:
    if pair := diagonal(marks):
        return outline_between(*pair).corners()
    if face:
        return face.outline.corners()
    points, margin = np.concatenate([mark.keypoints for mark in marks]), 0.8 * marks[0].span
    return np.concatenate([points - margin, points + margin])
