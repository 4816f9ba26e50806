"""Marks cards, piles and calls on pictures, in the dashboard's colours."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vision.arrays import Picture, Points
from vision.drawing.text_pictures import lettering
from vision.media.frames import fitted_box
from vision.view import PileState, Point, TableView

# Blue, green, red.
Colour = tuple[int, int, int]
INK: Colour = (28, 32, 21)
PAPER: Colour = (236, 247, 251)
RED_SUIT: Colour = (43, 34, 196)
BRASS: Colour = (117, 194, 229)
MUTED: Colour = (179, 189, 169)
FOUL: Colour = (112, 122, 255)
STALL: Colour = (107, 223, 255)
SLAP: Colour = (255, 178, 205)
GOOD: Colour = (168, 224, 127)
# Any two stay apart under each kind of colour blindness.
PLAYER_COLOURS: Mapping[str, Colour] = {
    "A": (255, 207, 124),
    "B": (120, 180, 255),
    "D": (255, 102, 170),
    "E": (51, 238, 238),
    "F": (136, 34, 255),
    "G": (255, 255, 221),
}

# Letters are this share of the picture's shorter side, to be read on a phone.
TEXT_SHARE = 1 / 30


@dataclass(frozen=True)
class Caption:
    """A call, as shown on the picture. `pile` is outlined in its colour."""

    heading: str
    sentence: str
    colour: Colour
    pile: str | None = None


def mark_cards(image: Picture, cards: Iterable[tuple[str, Sequence[float]]]) -> Picture:
    """A copy of `image` with each (label, (x0, y0, x1, y1)) boxed and named."""
    marked = image.copy()
    size = _text_size(image)
    cards = list(cards)
    for _, (x0, y0, x1, y1) in cards:
        _outline(marked, ((x0, y0), (x1, y0), (x1, y1), (x0, y1)), BRASS, size / 10)
    for label, (x0, y0, x1, y1) in cards:
        fitting = round(min(max(min(x1 - x0, y1 - y0) / 4, size / 2), size * 1.5))
        _card_label(marked, label, ((x0 + x1) / 2, (y0 + y1) / 2), fitting)
    return marked


def draw_table(image: Picture, view: TableView, captions: Sequence[Caption] = ()) -> None:
    """Outlines and names the piles on `image`, which may be the view's frame at another size."""
    size = _text_size(image)
    called = {caption.pile: caption.colour for caption in captions}
    for pile in view.piles:
        corners = _placed(pile.outline, view, image)
        if pile.name in called:
            _outline(image, corners, called[pile.name], size / 4)
        elif not pile.covered:
            colour = MUTED if pile.state is PileState.EMPTY else PLAYER_COLOURS.get(pile.name[0], BRASS)
            _outline(image, corners, colour, size / 14)
        if pile.state is PileState.FACE_UP and not pile.covered:
            below = (corners[:, 0].mean(), corners[:, 1].max() + size * 0.3)
            _card_label(image, pile.card.pretty if pile.card else "?", below, round(size * 0.8))


def draw_held(image: Picture, view: TableView) -> None:
    """Names the faces that players hold. Only for a game that is over: it shows each the other's hand."""
    size = _text_size(image)
    for held in view.held:
        if held.face_up and held.card:
            corners = _placed(held.outline, view, image)
            _outline(image, corners, PLAYER_COLOURS.get(held.player or "", MUTED), size / 20)
            above = (corners[:, 0].mean(), corners[:, 1].min() - size * 0.4)
            _card_label(image, held.card.pretty, above, round(size * 0.6))


def draw_captions(image: Picture, captions: Sequence[Caption]) -> None:
    """Stacks the calls in the top left corner, the newest first."""
    size = _text_size(image)
    left, top = size // 2, size // 2
    for caption in reversed(captions):
        width = _tag(image, caption.heading.upper(), left, top, size, INK, caption.colour)
        letters_per_line = max(round((image.shape[1] - width - size * 2) / (size * 0.58)), 10)
        for line in textwrap.wrap(caption.sentence, letters_per_line) or [""]:
            _tag(image, line, left + width, top, size, PAPER, INK)
            top += lettering(line, size).shape[0]
        top += size // 4


def draw_footer(image: Picture, parts: Sequence[tuple[str, Colour]]) -> None:
    """Tags from the bottom left corner, such as the time and the players' names. Rows stack upwards."""
    size = round(_text_size(image) * 0.8)
    left, top = size // 2, image.shape[0] - 2 * size
    for text, colour in parts:
        height, width = lettering(text, size).shape
        if left > size and left + width + size > image.shape[1]:
            left, top = size // 2, top - height
        left += _tag(image, text, left, top, size, colour, INK)


def _text_size(image: Picture) -> int:
    return max(round(min(image.shape[0], image.shape[1]) * TEXT_SHARE), 11)


def _placed(outline: Sequence[Point], view: TableView, image: Picture) -> Points:
    """A phone that was turned while it recorded fills only the middle of the picture."""
    left, top, width, height = fitted_box(view.size, (image.shape[1], image.shape[0]))
    return np.asarray(np.multiply(outline, np.divide((width, height), view.size)) + np.array((left, top)))


def _outline(image: Picture, corners: Sequence[Point] | Points, colour: Colour, thickness: float) -> None:
    points = [np.round(np.asarray(corners)).astype(np.int32)]
    cv2.polylines(image, points, True, colour, max(round(thickness), 1), cv2.LINE_AA)


def _card_label(image: Picture, label: str, centre: Point, size: int) -> None:
    height, width = lettering(label, size).shape
    width += 2 * (size // 3)
    left = min(max(round(centre[0] - width / 2), 0), max(image.shape[1] - width, 0))
    top = min(max(round(centre[1] - height / 2), 0), max(image.shape[0] - height, 0))
    _tag(image, label, left, top, size, RED_SUIT if "♥" in label or "♦" in label else INK, PAPER)


def _tag(image: Picture, text: str, left: int, top: int, size: int, ink: Colour, paper: Colour) -> int:
    """Writes on a plain ground, cut off at the picture's edge. Returns the width."""
    cover = np.pad(lettering(text, size), ((0, 0), (size // 3, size // 3)))
    area = image[max(top, 0) : top + cover.shape[0], left : left + cover.shape[1]]
    shades = np.linspace(paper, ink, 256).astype(np.uint8)
    area[:] = shades[cover[: area.shape[0], : area.shape[1]]]
    return int(cover.shape[1])
