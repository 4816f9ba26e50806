"""Tells cards from the rugs, keyboards and lettering that the surveyor takes for them."""

import math
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from vision.arrays import Grid, Numbers, Picture
from vision.detection.edges import CARD, CLOSE_UP, Edges, find_edges
from vision.detection.marks import Mark
from vision.detection.survey import CARD_SHAPE, SPREAD, Outline, sample
from vision.table.bare_table import BareTable
from vision.table.lens import Shot
from vision.table.observation import Detection

# A lone index that reads as surely as this is no letter on a mat.
SURE_INDEX = 0.85
# The locator's score for an index that is plainly there, even if it cannot be read.
PLAIN_INDEX = 0.55
# Every card on a table is one size. Outlines are rougher under a hand.
SIZES, HELD_SIZES = (0.78, 1.28), (0.6, 1.5)
# Width over length, between the edges. The print on a back is narrower than the card, and a pile is wider.
SHAPES = 0.8 * CARD_SHAPE, 1.3 * CARD_SHAPE
# The most of a card that may have the cloth's colour. A back's pattern may hold any.
FACE_SEE_THROUGH, BACK_SEE_THROUGH = 0.12, 0.5
# Something was put there if this share of it differs from the bare table.
PUT_SHARE = 0.25
BUSY_SHARE = 0.06
# How far two backs of one deck may differ, as shares: in brightness, in two hues, and in contrast.
SAME_BACK = np.array([0.3, 0.25, 0.25, 0.35])
# Of the eight ends of a find's sides, this many do not run on by chance.
PLAINLY_A_CHECK = 7
# Just beyond the middle of each side, in the order of `Edges`.
_BEYOND = np.array([[0, -1.35], [0, 1.35], [-1.25, 0], [1.25, 0]])


@dataclass(frozen=True)
class Setting:
    """What is known of the table in one look."""

    shot: Shot
    bare: BareTable
    unlike: Grid  # where it is not bare
    busy: Grid  # where something moves, or an arm is
    like_cards: Grid  # where the surveyor sees any card
    card_length: float
    paper_level: float
    marks: Sequence[Mark] = ()


@dataclass(frozen=True)
class _Signs:
    """What speaks for a card that shows no index."""

    was_put: bool
    plain_sides: int
    hidden_sides: int  # off the picture, or against other cards
    is_card_shaped: bool
    colours: Numbers
    has_index: bool = False


_NO_CARD, _PUT_CARD = _Signs(False, 0, 0, False, np.zeros(4)), _Signs(True, 0, 4, False, np.zeros(4))


class Vetter:
    """A card shows an index; or it is a card's size, and it has a card's edges or was put there."""

    def __init__(self, begun_at: float) -> None:
        self._begun_at = begun_at
        self._signs: dict[Detection, _Signs] = {}
        self._plain: deque[tuple[Detection, _Signs]] = deque(maxlen=40)  # those lately found to be cards
        self._first_cards: list[Outline] = []  # the bare table is not known under these
        self._backs: deque[Numbers] = deque(maxlen=12)  # the colours of those that were beyond doubt
        self._checks: deque[Numbers] = deque(maxlen=40)  # and of the cloth's checks

    def real(self, cards: Sequence[Detection], setting: Setting) -> tuple[Detection, ...]:
        in_doubt = [card for card in cards if not _shows_index(card)]
        self._signs = {card: self._signs.get(card) or self._examine(card, setting) for card in in_doubt}
        real = tuple(card for card in cards if card not in self._signs or self._is_believed(card))
        if setting.shot.t == self._begun_at:
            self._first_cards = [card.outline for card in real]
        return real

    def _is_believed(self, card: Detection) -> bool:
        signs = self._signs[card]
        is_own_back = not card.face_up and _is_like(signs.colours, self._backs, SAME_BACK)
        if signs.was_put or is_own_back:
            return signs.plain_sides + signs.hidden_sides >= 4 - 2 * signs.was_put - is_own_back
        may_hide_a_side = signs.hidden_sides > 0 and (not card.face_up or signs.has_index)
        return signs.is_card_shaped and signs.plain_sides + may_hide_a_side >= 4

    def _was_put(self, outline: Outline, setting: Setting) -> bool:
        if any(first.holds(outline.centre) for first in self._first_cards):
            return True
        in_view = outline.grid(SPREAD)[~outline.probe(setting.busy)]
        is_new = outline.share(setting.unlike) > PUT_SHARE
        return is_new and not setting.bare.has_same_print(setting.shot.image, in_view)

    def _is_a_check(self, edges: Edges, colours: Numbers, was_put: bool) -> bool:
        """A card that lies square on a fine plaid has some sides that run on by chance."""
        if not was_put and edges.overruns >= PLAINLY_A_CHECK:
            self._checks.append(colours)
        # Cards and hands hide some corners of the checks beside them, and a shadow makes one seem put.
        is_familiar = edges.overruns > 1 and _is_like(colours, self._checks, SAME_BACK / 2)
        return is_familiar or (edges.overruns >= PLAINLY_A_CHECK if was_put else edges.is_of_a_grid)

    def _examine(self, card: Detection, setting: Setting) -> _Signs:
        outline, is_busy = card.outline, card.outline.share(setting.busy, 1.12) > BUSY_SHARE
        least, most = HELD_SIZES if is_busy else SIZES
        if not least < outline.size / setting.card_length < most:
            return _NO_CARD
        if known := next((signs for old, signs in self._plain if _is_same_card(card, old)), None):
            return known
        was_put = self._was_put(outline, setting)
        if is_busy and was_put:
            return _PUT_CARD
        self._signs[card] = signs = self._measure(card, setting, was_put)
        if self._is_believed(card):
            self._plain.append((card, signs))
        return signs

    def _measure(self, card: Detection, setting: Setting, was_put: bool) -> _Signs:
        outline, shot = card.outline, setting.shot
        close_up = edge_close_up(shot, outline)
        edges = find_edges(close_up)
        colours = _colours(close_up)
        if self._is_a_check(edges, colours, was_put):
            return _NO_CARD
        plain, beyond = edges.plain(setting.paper_level), outline.grid(_BEYOND)
        hidden = (sample(setting.like_cards, beyond) > 0.5) | [not shot.shows(point) for point in beyond]
        is_shaped = is_card_shaped(outline, edges, card.face_up)
        has_index = any(mark.score > PLAIN_INDEX and outline.holds(mark.centre) for mark in setting.marks)
        signs = _Signs(was_put, plain.sum(), (hidden & ~plain).sum(), is_shaped, colours, has_index)
        if plain.all() and is_shaped and not card.face_up:
            self._backs.append(signs.colours)
        return signs


def is_card_shaped(outline: Outline, edges: Edges, face_up: bool) -> bool:
    shape = outline.width * edges.width / (outline.length * edges.length)
    is_solid = edges.see_through < (FACE_SEE_THROUGH if face_up else BACK_SEE_THROUGH)
    # One side of a pile may be ragged.
    return SHAPES[0] < shape < SHAPES[1] and is_solid and edges.sharp_sides >= 3 and not edges.is_of_a_grid


def edge_close_up(shot: Shot, outline: Outline) -> Picture:
    turn = outline.axes.T * np.divide((outline.length, outline.width), CARD)
    return shot.close_up(np.column_stack([turn, outline.centre - turn @ np.divide(CLOSE_UP, 2)]), CLOSE_UP)


def _shows_index(card: Detection) -> bool:
    return len(card.marks) > 1 or any(mark.confidence > SURE_INDEX for mark in card.marks)


def _is_same_card(card: Detection, old: Detection) -> bool:
    is_near = math.dist(card.outline.xy, old.outline.xy) < 0.1 * old.outline.length
    return (
        is_near
        and card.face_up == old.face_up
        and abs(math.sin(card.outline.angle - old.outline.angle)) < 0.2
    )


def _is_like(colours: Numbers, others: Iterable[Numbers], tolerance: Numbers) -> bool:
    return any((np.abs(colours - other) < tolerance).all() for other in others)


def _colours(close_up: Picture) -> Numbers:
    """The brightness, two hues and the contrast of a card's middle, as logarithms."""
    (x, y), (length, width) = np.floor_divide(CLOSE_UP, 2), np.floor_divide(CARD, 3)
    pixels = close_up[y - width : y + width : 2, x - length : x + length : 2].reshape(-1, 3) + 80.0
    blue, green, red = np.log(pixels.mean(axis=0))
    return np.array([green, blue - green, red - green, np.log(pixels[:, 1].std() + 10)])
