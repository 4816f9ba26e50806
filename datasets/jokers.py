"""Jokers: any figure on a white card, mostly with the word or a star in its corners."""

import cv2
import numpy as np
from numpy.random import Generator

from datasets.art import Art
from datasets.backs import WHITE
from datasets.chance import paint, pick, vivid_colour
from datasets.faces import JOKER, DeckStyle
from datasets.glyphs import letter, lettering
from datasets.printed import HEIGHT, WIDTH
from datasets.sprites import blend, filled, placement, stamp, warp
from datasets.tables import line_of_text
from vision.media.frames import Image


def any_joker(art: Art, rng: Generator, style: DeckStyle) -> Image:
    """As a BGR picture of the whole card."""
    kind = rng.random()
    if art.jokers and kind < 0.15:
        return cv2.resize(pick(rng, art.jokers), (WIDTH, HEIGHT))
    if not art.things or kind > 0.85:
        return cv2.cvtColor(style.face(JOKER).image, cv2.COLOR_BGRA2BGR)
    return _with_corners(rng, _figure(art, rng), style)


def lookalike(art: Art, rng: Generator) -> Image:
    """A greeting card, a ticket or a label: white and of a card's shape, with nothing in its corners."""
    if art.things and rng.random() < 0.55:
        return _figure(art, rng, may_be_jester=False)
    paper = filled(WIDTH, HEIGHT, WHITE) if rng.random() < 0.5 else filled(HEIGHT, WIDTH, WHITE)
    height, width = paper.shape[:2]
    for y in rng.uniform(30, height - 30, rng.integers(7)):
        bars = (rng.random((1, 40)) < 0.55).astype(np.uint8) * 255
        ink = bars if rng.random() < 0.15 else line_of_text(art, rng, 14)
        size = width * rng.uniform(0.3, 0.85), rng.uniform(12, 55)
        stamp(paper, ink, (width * rng.uniform(0.4, 0.6), y), size, pick(rng, [(25, 25, 25), paint(rng)]))
    return paper if height == HEIGHT else cv2.rotate(paper, cv2.ROTATE_90_CLOCKWISE)


def _figure(art: Art, rng: Generator, may_be_jester: bool = True) -> Image:
    face, figure = filled(WIDTH, HEIGHT, WHITE), pick(rng, art.things)
    if may_be_jester and art.jokers and rng.random() < 0.4:
        scan = cv2.resize(pick(rng, art.jokers), (WIDTH // 2, HEIGHT // 2))[12:-12, 20:-20]
        figure = cv2.cvtColor(cv2.flip(scan, int(rng.integers(2))), cv2.COLOR_BGR2BGRA)
    figure = cv2.resize(figure, (int(rng.uniform(120, 180)), int(rng.uniform(190, 300))))
    middle = figure.shape[1] / 2, figure.shape[0] / 2
    if patch := warp(figure, placement(middle, (WIDTH / 2, HEIGHT / 2), 0, 1), (WIDTH, HEIGHT)):
        blend(face, patch)
    if rng.random() < 0.4:
        face = cv2.transform(face, np.full((3, 3), 1 / 3))
    if rng.random() < 0.2:
        cv2.rectangle(face, (38, 30), (WIDTH - 38, HEIGHT - 30), paint(rng), 2)
    return face


def _with_corners(rng: Generator, face: Image, style: DeckStyle) -> Image:
    ink = pick(rng, [style.inks["S"], style.inks["S"], style.inks["H"], vivid_colour(rng)])
    font, height = style.lettering_font, rng.uniform(16, 32)
    corner = pick(rng, ["down"] * 5 + ["across", "star", "star"])
    for _ in range(2):
        if corner == "across":
            stamp(face, lettering(font, "JOKER"), (12 + 2 * height, 26), (4 * height, height), ink)
        elif corner == "star":
            stamp(face, _star(), (28, 34), (height + 12, height + 12), ink)
        else:
            for row, character in enumerate("JOKER"):
                at = 21, 12 + (row + 0.5) * height * 1.15
                stamp(face, letter(font, character), at, (height * 0.75, height), ink)
        face = cv2.flip(face, -1)
    return face


def _star() -> Image:
    turns = np.arange(10) * np.pi / 5
    points = 32 + np.tile([31, 12], 5)[:, None] * np.column_stack([np.sin(turns), -np.cos(turns)])
    return cv2.fillPoly(np.zeros((64, 64), np.uint8), [points.astype(np.int32)], 255)
