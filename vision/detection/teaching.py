"""Learns a deck from photographs of it, laid out in order. One that is out of order is refused."""

from collections.abc import Sequence

import cv2
import numpy as np

from referee.errors import BadInput
from vision.detection.deck_order import misplaced
from vision.detection.decks import TILE_KEYPOINTS, TILE_SIDE, LearnedDeck
from vision.detection.detector import shipped_model
from vision.detection.lettering import RANKS
from vision.detection.marks import Mark
from vision.detection.photo import find_marks
from vision.detection.reader import SUITS
from vision.media.frames import Image

LAYOUT = "Lay one suit to a row (spades, hearts, diamonds, clubs), each from ace to king, all the same way up"
MOST_ASKEW = 0.25  # spans


def learn_deck(photos: Sequence[tuple[str, Image]]) -> LearnedDeck:
    """From named pictures that between them show the four rows in order, once or several times over."""
    model, names, rows = shipped_model(), [], []
    for name, photo in photos:
        marks = [mark for mark in find_marks(model, photo) if mark.score > 0.4]
        for number, row in enumerate(_rows(name, marks), 1):
            names.append(f"row {number} of {name}")
            rows.append([_tile(photo, mark) for mark in _squared(row)])
    if not rows or len(rows) % len(SUITS):
        raise BadInput(f"the pictures show {len(rows)} rows of cards, not 4. {LAYOUT}")
    row_of = np.repeat(range(len(rows)), [len(row) for row in rows])
    ranks = np.concatenate([np.repeat(range(len(RANKS)), len(row) // len(RANKS)) for row in rows])
    deck = LearnedDeck(np.concatenate(rows), ranks, row_of % len(SUITS))
    if fault := misplaced(deck, model.reader):
        tile, what = fault
        raise BadInput(f"in {names[row_of[tile]]}, {what}. {LAYOUT}")
    return deck


def _rows(name: str, marks: list[Mark]) -> list[list[Mark]]:
    """The upright indices, row by row from the left."""
    upright = [mark for mark in marks if mark.down[1] > 0.7]
    if len(upright) < len(RANKS):
        raise BadInput(f"{name} shows no row of 13 cards. {LAYOUT}, and take the picture from their foot")
    span = float(np.median([mark.span for mark in upright]))
    down = np.median([mark.down for mark in upright], axis=0)
    rows: list[list[Mark]] = []
    for mark in sorted(upright, key=lambda mark: mark.centre @ [down[1], -down[0]]):
        if 0.6 < mark.span / span < 1.6:
            # Each row is followed card by card, so it may slope or curve.
            level = [row for row in rows if abs((mark.centre - row[-1].centre) @ down) < 1.6 * span]
            if level:
                level[0].append(mark)
            else:
                rows.append([mark])
    rows = sorted((row for row in rows if len(row) > len(RANKS) // 2), key=lambda row: row[0].centre @ down)
    rows = [_without_false_finds(row) for row in rows]
    for number, row in enumerate(rows, 1):
        if len(row) not in (len(RANKS), 2 * len(RANKS)):
            raise BadInput(
                f"row {number} of {name} shows {len(row)} corners, not 13. {LAYOUT}, in even light"
            )
    return rows


def _without_false_finds(row: list[Mark]) -> list[Mark]:
    """A pip can pass for a rank's suit, or for an index. Such a find is fainter, or unlike the others."""
    steps = np.array([mark.keypoints[1] - mark.keypoints[0] for mark in row])
    usual_step = np.median(steps, axis=0)
    span = np.hypot(*usual_step)
    oddities = np.hypot(*(steps - usual_step).T) / span
    merit = {mark: mark.score * np.exp(-3 * oddity**2) for mark, oddity in zip(row, oddities, strict=True)}
    kept: list[Mark] = []
    for mark in sorted(row, key=merit.__getitem__, reverse=True):
        if all(np.hypot(*(mark.keypoints[0] - better.keypoints[0])) > 0.6 * span for better in kept):
            kept.append(mark)
    wanted = 2 * len(RANKS) if len(kept) >= 2 * len(RANKS) else len(RANKS)
    usual = np.median([merit[mark] for mark in kept])
    kept[wanted:] = [mark for mark in kept[wanted:] if merit[mark] > 0.8 * usual]
    return [mark for mark in row if mark in kept]


def _squared(row: list[Mark]) -> list[Mark]:
    """A strange letter may be paired with the court's pip. Its suit lies as its neighbours' do."""
    usual = np.median([mark.keypoints[1] - mark.keypoints[0] for mark in row], axis=0)
    squared = []
    for mark in row:
        rank, suit = mark.keypoints
        is_askew = np.hypot(*(suit - rank - usual)) > MOST_ASKEW * np.hypot(*usual)
        squared.append(mark.moved(np.array([rank, rank + usual])) if is_askew else mark)
    return squared


def _tile(photo: Image, mark: Mark) -> Image:
    shrink = min(1.0, 32 / mark.span)
    x0, y0 = np.maximum(mark.centre - 4 * mark.span, 0).astype(int)
    x1, y1 = (mark.centre + 4 * mark.span).astype(int)
    part = cv2.resize(photo[y0:y1, x0:x1], None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    matrix, _ = cv2.estimateAffinePartial2D((mark.keypoints - [x0, y0] + 0.5) * shrink - 0.5, TILE_KEYPOINTS)
    return cv2.warpAffine(
        part, matrix, (TILE_SIDE, TILE_SIDE), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
