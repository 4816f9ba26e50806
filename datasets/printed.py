"""A deck of card pictures, taken apart into glyphs and artwork that can be mixed with other decks'."""

from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from PIL import Image as Pillow

from vision.media.frames import Image

RANKS, SUITS = "A23456789TJQK", "SHDC"
WIDTH, HEIGHT = 250, 350
Box = tuple[int, int, int, int]  # x, y, width, height

# Some decks draw a dark line round the card, this many pixels wide.
OUTLINE = 4


class PrintedDeck:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._faces: dict[str, Image] = {}

    def face(self, name: str) -> Image:
        """The card on pure white, without its outline."""
        if name not in self._faces:
            with Pillow.open(self.folder / f"{name}.png") as file:
                rgba = np.asarray(file.convert("RGBA"), np.float32)
            alpha = rgba[..., 3:] / 255
            paper = np.percentile(rgba[..., 2::-1].reshape(-1, 3), 90, axis=0)
            face = np.minimum(rgba[..., 2::-1] / paper, 1) * alpha + 1 - alpha
            inner = cv2.erode(
                (alpha > 0.5).astype(np.uint8), np.ones((2 * OUTLINE + 1,) * 2, np.uint8), borderValue=0
            )
            face[inner == 0] = 1
            self._faces[name] = (face * 255).astype(np.uint8)
        return self._faces[name]

    def ink(self, name: str) -> Image:
        darkness: Image = 255 - self.face(name).min(axis=2)
        return cv2.convertScaleAbs(darkness, alpha=255 / int(darkness[:110, :50].max()))

    @cached_property
    def suit_boxes(self) -> dict[str, Box]:
        """Measured on the aces, where nothing else is near the corner."""
        boxes = {suit: max(_blots(self.ink("A" + suit)[:135, :66]), key=lambda b: b[1]) for suit in "HDC"}
        return boxes | {"S": max(_blots(self.ink("2S")[:135, :66]), key=lambda b: b[1])}

    @cached_property
    def rank_boxes(self) -> dict[str, Box]:
        """By card. Where a rank touches a picture, its box is that of the same rank in a clearer suit."""
        boxes = {rank + suit: self._measure_rank(rank + suit) for rank in RANKS for suit in SUITS}
        for name, box in boxes.items():
            narrowest = min((boxes[name[0] + suit] for suit in SUITS), key=lambda b: b[2])
            if box[2] > 1.2 * narrowest[2]:
                boxes[name] = narrowest
        return boxes

    def _measure_rank(self, name: str) -> Box:
        x, bottom, width, _ = self.suit_boxes["H"]
        blots = [b for b in _blots(self.ink(name)[:bottom, :90], whole=False) if b[3] > 0.35 * bottom]
        blots.sort(key=lambda b: abs(b[0] + b[2] / 2 - x - width / 2))
        return _union([b for b in blots[: 2 if name[0] == "T" else 1] if b[0] < x + width])

    @cached_property
    def ranks(self) -> dict[str, Image]:
        return {rank: _cut(self.ink(rank + "S"), self.rank_boxes[rank + "S"]) for rank in RANKS}

    @cached_property
    def suits(self) -> dict[str, Image]:
        return {
            suit: _cut(self.ink("2" + suit if suit == "S" else "A" + suit), box)
            for suit, box in self.suit_boxes.items()
        }

    @cached_property
    def pips(self) -> dict[str, Image]:
        inks = {suit: self.ink("2" + suit)[: HEIGHT // 2, 70:180] for suit in SUITS}
        return {suit: _cut(ink, max(_blots(ink), key=lambda b: b[2] * b[3])) for suit, ink in inks.items()}

    @cached_property
    def has_four_indices(self) -> bool:
        return bool(self.ink("AH")[10:100, -50:].mean() > 10)

    def artwork(self, name: str) -> Image:
        """The card with its indices wiped off."""
        face = self.face(name).copy()
        views = [face, face[::-1, ::-1]]
        if self.has_four_indices:
            views += [face[:, ::-1], face[::-1]]
        for view in views:
            for x, y, width, height in (self.rank_boxes[name], self.suit_boxes[name[1]]):
                view[max(y - 6, 0) : y + height + 6, : x + width + 3] = 255
        return face


def _blots(ink: Image, whole: bool = True) -> list[Box]:
    """Connected marks; with `whole`, only those that the right and bottom edges do not cut."""
    _, _, stats, _ = cv2.connectedComponentsWithStats((ink > 140).astype(np.uint8))
    return [
        (x, y, width, height)
        for x, y, width, height, area in stats[1:].tolist()
        if area > 50 and not (whole and (x + width == ink.shape[1] or y + height == ink.shape[0]))
    ]


def _union(boxes: list[Box]) -> Box:
    x, y = min(b[0] for b in boxes), min(b[1] for b in boxes)
    return x, y, max(b[0] + b[2] for b in boxes) - x, max(b[1] + b[3] for b in boxes) - y


def _cut(ink: Image, box: Box) -> Image:
    x, y, width, height = box
    glyph = ink[max(y - 1, 0) : y + height + 1, max(x - 1, 0) : x + width + 1]
    return cv2.convertScaleAbs(glyph, alpha=255 / glyph.max())
