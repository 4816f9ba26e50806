"""Table tops, and the things that people leave on them."""

import string

import cv2
import numpy as np
from numpy.random import Generator

from datasets.art import Art
from datasets.chance import Colour, any_colour, log_uniform, near, pick
from datasets.glyphs import letter
from datasets.prints import clouds, mix, pattern, plaid, shaded, tiled
from datasets.sprites import filled, stamp
from vision.media.frames import Image

WOODS: list[Colour] = [(40, 75, 130), (150, 190, 220), (30, 45, 75), (90, 140, 190), (195, 215, 230)]
PLAINS: list[Colour] = [(50, 100, 30), (235, 235, 235), (25, 25, 25), (110, 60, 25), (35, 30, 120)]


def table_texture(art: Art, rng: Generator, width: int, height: int) -> Image:
    kind = rng.random()
    if art.backgrounds and kind < 0.55:
        return _photographed(art, rng, width, height)
    kind = rng.random()
    if kind < 0.25:
        wood = np.array(near(rng, pick(rng, WOODS), 7))
        grain = clouds(rng, width, height, 300, rng.uniform(8, 40)) + clouds(rng, width, height, 60, 2) / 2
        return mix(tuple(wood * rng.uniform(0.6, 0.9)), tuple(wood), grain / 4 + 0.5)
    if kind < 0.65:
        colour = near(rng, pick(rng, PLAINS), 10) if rng.random() < 0.7 else any_colour(rng)
        nap = clouds(rng, width, height, log_uniform(rng, 1.5, 9)) * log_uniform(rng, 0.005, 0.3)
        return shaded(filled(width, height, colour), 1 + nap)
    if kind < 0.82:
        colours = [any_colour(rng) for _ in range(3)] + [pick(rng, PLAINS)] * 3
        return plaid(rng, width, height, colours, log_uniform(rng, 25, 200))
    return pattern(rng, width, height, any_colour(rng), any_colour(rng), log_uniform(rng, 10, 120))


def _photographed(art: Art, rng: Generator, width: int, height: int) -> Image:
    photo = pick(rng, list(art.backgrounds.values()))
    turn = cv2.getRotationMatrix2D(
        tuple(rng.uniform(0, 300, 2)), rng.uniform(0, 360), log_uniform(rng, 0.6, 2.5)
    )
    texture = cv2.warpAffine(photo, turn, (width, height), borderMode=cv2.BORDER_REFLECT)
    if rng.random() < 0.2:
        texture = cv2.transform(texture, np.eye(3)[rng.permutation(3)])
    return cv2.convertScaleAbs(texture, alpha=log_uniform(rng, 0.6, 1.4))


def any_picture(art: Art, rng: Generator, width: int, height: int) -> Image:
    """Part of a photograph of anything."""
    if not art.pictures:
        return pattern(rng, width, height, any_colour(rng), any_colour(rng), log_uniform(rng, 10, 120))
    photo = pick(rng, art.pictures)
    room = np.array(photo.shape[1::-1])
    size = np.array([width, height]) * min(room / (width, height)) * rng.uniform(0.45, 1)
    (x, y), (across, down) = rng.uniform(0, room - size).astype(int), np.ceil(size).astype(int)
    return cv2.resize(photo[y : y + down, x : x + across], (width, height))


def ornament(art: Art, rng: Generator, width: int, height: int, ground: Colour, ink: Colour) -> Image:
    """A design that is mirrored both ways, as engraved backs, damask and rugs are."""
    quarter = cv2.cvtColor(any_picture(art, rng, -(-width // 2), -(-height // 2)), cv2.COLOR_BGR2GRAY)
    levels = cv2.equalizeHist(cv2.GaussianBlur(quarter, (0, 0), rng.uniform(1, 3))).astype(np.float32)
    design = mix(ground, ink, np.sin(levels / rng.uniform(6, 30)) * 2 + rng.uniform(-1, 0.5))
    return cv2.copyMakeBorder(design, 0, height // 2, 0, width // 2, cv2.BORDER_REFLECT)


def line_of_text(art: Art, rng: Generator, most_letters: int = 10) -> Image:
    """An ink mask."""
    font = pick(rng, [None, *art.fonts])
    alphabet = pick(
        rng, [string.ascii_letters, string.ascii_uppercase, string.ascii_uppercase + string.digits]
    )
    letters = [letter(font, pick(rng, alphabet)) for _ in range(rng.integers(1, most_letters + 1))]
    height = max(len(ink) for ink in letters) + 4
    line = np.hstack([np.pad(ink, ((height - len(ink) - 2, 2), (4, 4))) for ink in letters])
    return cv2.dilate(line, np.ones((int(rng.integers(1, 5)),) * 2, np.uint8))


def write_text(art: Art, rng: Generator, canvas: Image, size: float, colour: Colour) -> None:
    """Fills a canvas with lines of letters and figures, which an index must not be confused with."""
    font = pick(rng, [None, *art.fonts])
    alphabet = pick(rng, [string.ascii_letters, string.ascii_uppercase + string.digits, "AKQJ1023456789"])
    for y in np.arange(size, canvas.shape[0], size * rng.uniform(1.25, 2.5))[:5]:
        x = size * rng.uniform(0.5, 2)
        for _ in range(int(rng.integers(1, 12))):
            ink = letter(font, pick(rng, alphabet))
            height, width = np.array(ink.shape) * size / 58
            stamp(canvas, ink, (x + width / 2, y), (width, height), colour)
            x += width + size * (0.12 if rng.random() < 0.8 else 0.6)


def clutter(art: Art, rng: Generator) -> Image:
    """A BGRA sprite on the scale of the cards: a mug, a chip, a phone, a note or a mat."""
    kind = int(rng.integers(5))
    if kind < 2:
        side = int(rng.uniform(280, 420) if kind else rng.uniform(100, 180))
        body, alpha = filled(side, side, any_colour(rng)), np.zeros((side, side), np.uint8)
        centre = (side // 2, side // 2)
        cv2.circle(alpha, centre, side // 2 - 2, 255, -1, cv2.LINE_AA)
        for share in np.sort(rng.uniform(0.15, 0.48, 3))[::-1]:
            cv2.circle(body, centre, int(side * share), any_colour(rng), -1, cv2.LINE_AA)
        if not kind:
            write_text(art, rng, body[side // 4 :, side // 4 :], side / 5, any_colour(rng))
        return np.dstack([body, alpha])
    if kind == 2:
        body = filled(280, 590, near(rng, (25, 25, 25), 10))
        cv2.rectangle(body, (14, 25), (266, 565), any_colour(rng) if rng.random() < 0.3 else (12, 10, 10), -1)
    else:
        width, height = int(rng.uniform(420, 700)), int(rng.uniform(200, 700))
        body = filled(width, height, near(rng, (235, 238, 240), 8) if kind == 3 else any_colour(rng))
        if kind == 4 and rng.random() < 0.5:
            body = tiled(table_texture(art, rng, 256, 256), width, height)
        ink = pick(rng, [(20, 20, 20), (30, 30, 200), any_colour(rng)])
        write_text(art, rng, body, log_uniform(rng, 18, 70), ink)
    return cv2.cvtColor(body, cv2.COLOR_BGR2BGRA)
