"""Packs as a wide scene shows them: too small to read, so decks with odd indices or none join in."""

from functools import cache, lru_cache

import cv2
import numpy as np
from numpy.random import Generator

from datasets.art import Art
from datasets.backs import WHITE, any_back
from datasets.chance import pick
from datasets.faces import DeckStyle, PrintedFace
from datasets.jokers import any_joker
from datasets.printed import HEIGHT, RANKS, SUITS, WIDTH
from datasets.sprites import filled, rounded, stamp
from vision.media.frames import Image

# Drawing faces is most of a scene's cost, so scenes share this many decks, and this many faces of each.
DECKS, FACES = 700, 12
CORNER = 7  # pixels of a half-size card


class Pack:
    def __init__(self, art: Art, rng: Generator, back: int | None = None) -> None:
        """A back that has a number is drawn only once."""
        self._art, self._rng, self._deck = art, rng, int(rng.integers(DECKS))
        self.back = half_size(any_back(art, rng)) if back is None else _numbered_back(art, back)
        self.edge = half_size(filled(WIDTH, HEIGHT, (rng.uniform(150, 250),) * 3))

    def face(self) -> PrintedFace:
        return _numbered_face(self._art, self._deck, int(self._rng.integers(FACES)))


@cache
def _numbered_back(art: Art, number: int) -> PrintedFace:
    return half_size(any_back(art, np.random.default_rng([number, 2])))


@lru_cache(maxsize=DECKS * FACES)
def _numbered_face(art: Art, deck: int, number: int) -> PrintedFace:
    design, rng = np.random.default_rng(deck), np.random.default_rng([deck, number, 1])
    style, kind = DeckStyle.random(art, design), design.random()
    name = pick(rng, RANKS + "A") + pick(rng, SUITS)
    if art.scanned_decks and kind < 0.2:
        return half_size(bleached(design, pick(design, art.scanned_decks)[name]))
    if kind > 0.9:
        return half_size(giant_face(design, style, name))
    face = any_joker(art, rng, style) if rng.random() < 0.02 else style.face(name).image[..., :3]
    return half_size(_on_black(face) if kind > 0.88 else face)


def bleached(rng: Generator, scan: Image) -> Image:
    """An old card with its paper nearly white again."""
    paper = np.percentile(scan[::4, ::4].reshape(-1, 3), 85, axis=0)
    return cv2.transform(scan, np.diag((250 / np.maximum(paper, 100)) ** rng.uniform(0.5, 1)))


def giant_face(design: Generator, style: DeckStyle, name: str) -> Image:
    """Decks for television and for poor sight: a huge rank and suit in place of pips and pictures."""
    face, ink = filled(WIDTH, HEIGHT, WHITE), style.inks[name[1]]
    height = design.uniform(85, 135)
    rank_at, suit_at, halves = pick(
        design, [((68, 80), (182, 80), 2), ((125, 100), (125, 250), 1), ((62, 72), (62, 200), 2)]
    )
    for _ in range(halves):
        stamp(face, style.ranks[name[0]], rank_at, (height * 0.72, height), ink)
        stamp(face, style.pips[name[1]], suit_at, (height * 0.75, height * 0.85), ink)
        face = cv2.flip(face, -1)
    if design.random() < 0.4:  # a bar code
        bars = (design.random((1, 24)) < 0.55).astype(np.uint8) * 255
        stamp(face, bars, (WIDTH / 2, HEIGHT / 2), tuple(design.uniform(35, 90, 2)), (20, 20, 20))
    return face


def _on_black(face: Image) -> Image:
    """Swaps black and white, and leaves colours as they are."""
    shift = 255.0 - face.max(axis=2, keepdims=True) - face.min(axis=2, keepdims=True)
    return np.asarray((face + shift) * 0.85 + 20, np.uint8)


def half_size(card: Image) -> PrintedFace:
    return PrintedFace(
        rounded(cv2.resize(card, (WIDTH // 2, HEIGHT // 2), interpolation=cv2.INTER_AREA), CORNER), ()
    )
