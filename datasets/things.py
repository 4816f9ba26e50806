"""Things that lie on real tables and are neither cards nor hands."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.random import Generator

from datasets.art import Art
from datasets.chance import log_uniform, near, paint, pick
from datasets.printed import HEIGHT
from datasets.prints import clouds, shaded
from datasets.sprites import blend, cut_out, filled, inked, placement, rounded, stamp, warp
from datasets.tables import any_picture, clutter, line_of_text
from vision.media.frames import Image

Thing = tuple[Image, float]  # a BGRA sprite, and its length in card heights
DRAWN_THINGS = 1500
METALS = [(170, 172, 175), (70, 140, 175), (60, 95, 160)]


def any_thing(art: Art, rng: Generator) -> Thing:
    if art.things and rng.random() < 0.4:
        return pick(rng, art.things), log_uniform(rng, 0.4, 2.8)
    return _numbered_thing(art, int(rng.integers(DRAWN_THINGS)))


def small_thing(art: Art, rng: Generator) -> Thing:
    """Small enough to lie on a card and leave it plain to see."""
    if art.things and rng.random() < 0.5:
        return pick(rng, art.things), rng.uniform(0.2, 0.55)
    return _chip(art, rng)


@lru_cache(maxsize=DRAWN_THINGS)
def _numbered_thing(art: Art, number: int) -> Thing:
    rng = np.random.default_rng(number)
    common = [_keyboard, pot, _note, packet]
    return pick(rng, [_chip, _crockery, _cable, _book, _gadget, *common, *common])(art, rng)


def _chip(art: Art, rng: Generator) -> Thing:
    """Or a coin."""
    is_coin = rng.random() < 0.35
    colour = near(rng, pick(rng, METALS), 12) if is_coin else paint(rng)
    trim = near(rng, colour, 25) if is_coin else pick(rng, [(240, 240, 240), paint(rng)])
    body = filled(64, 64, colour)
    for start in range(0, 360, pick(rng, [45, 60, 90])):
        cv2.ellipse(body, (32, 32), (29, 29), 0, start, start + 18, trim, 8)
    cv2.circle(body, (32, 32), 18, trim, pick(rng, [-1, 1, 2]), cv2.LINE_AA)
    stamp(body, line_of_text(art, rng, 3), (32, 32), (24, 16), (40, 40, 40))
    disc = cv2.circle(np.zeros((64, 64), np.uint8), (32, 32), 30, 255, -1, cv2.LINE_AA)
    return cut_out(body, disc), rng.uniform(0.2, 0.32) if is_coin else rng.uniform(0.4, 0.5)


def _keyboard(art: Art, rng: Generator) -> Thing:
    """Or a calculator or a remote control."""
    (columns, rows), pitch = pick(rng, [(20, 6), (15, 6), (15, 5), (4, 6), (3, 9)]), 22
    case = pick(rng, [paint(rng), (25, 25, 25), (180, 180, 180)])
    keys, legend = pick(rng, [near(rng, case, 12), (30, 30, 30), (235, 235, 235)]), paint(rng)
    body = filled((columns + 1) * pitch, (rows + 1) * pitch, case)
    gap = pick(rng, [legend, (5, 5, 5), case])
    for y in range(pitch // 2, rows * pitch, pitch):
        for x in range(pitch // 2 + int(rng.integers(8)) * (columns > 4), columns * pitch, pitch):
            cv2.rectangle(body, (x, y), (x + pitch, y + pitch), gap, -1)
            cv2.rectangle(body, (x + 2, y + 2), (x + pitch - 2, y + pitch - 2), keys, -1)
            stamp(body, line_of_text(art, rng, 1), (x + 9, y + 9), (7, 8), legend)
    return rounded(body, 8), max(columns, rows, 9) * rng.uniform(0.19, 0.27)


def _crockery(art: Art, rng: Generator) -> Thing:
    """A mug, a plate or a pot from above, round or square, with something in it."""
    body = filled(160, 160, pick(rng, [(235, 238, 240), paint(rng)]))
    radius = pick(rng, [78, 78, 78, 30])
    inside = rounded(pick(rng, [any_picture(art, rng, 160, 160), filled(160, 160, paint(rng))]), radius)
    inside = cv2.resize(inside, None, fx=(share := rng.uniform(0.55, 0.9)), fy=share)
    margin = (160 - len(inside)) // 2
    cv2.copyTo(inside[..., :3], inside[..., 3], body[margin:, margin:][: len(inside), : len(inside)])
    return rounded(shaded(body, 1 + clouds(rng, 160, 160, 60) * 0.1), radius), log_uniform(rng, 0.8, 2.6)


def pot(art: Art, rng: Generator) -> Thing:
    """A pot, a dish or a tray of about a card's size, whose contents spill over its rim."""
    width = int(rng.uniform(85, 110))
    rim = filled(width, 110, pick(rng, [(rng.uniform(190, 250),) * 3] * 2 + [paint(rng)]))
    rim = shaded(rim, 0.92 + clouds(rng, width, 110, 45) * 0.1)
    radius = int(rng.uniform(14, width / 2 - 2))
    body, alpha = np.zeros((160, 160, 3), np.uint8), np.zeros((160, 160), np.uint8)
    layers = [(rounded(rim, radius), np.zeros(2), 0.0, 110.0)]
    if rng.random() < 0.6:
        layers.append((rounded(rim // 6, radius), rng.normal(0, 5, 2), 0.0, rng.uniform(70, 95)))
    content, middle = small_thing(art, rng)[0], rng.normal(0, 10, 2)
    content = cut_out(cv2.convertScaleAbs(content[..., :3], alpha=rng.uniform(0.3, 1)), content[..., 3])
    pieces = pick(rng, [1, 3, 6, 12])
    for _ in range(pieces):
        offset = middle + rng.normal(0, 6 if pieces == 1 else 18, 2)
        layers.append((content, offset, rng.uniform(0, 7), rng.uniform(80, 130) / pieces**0.3))
    for sprite, offset, angle, length in layers:
        height, width = sprite.shape[:2]
        matrix = placement(
            (width / 2, height / 2), (80 + offset[0], 80 + offset[1]), angle, length / max(width, height)
        )
        if patch := warp(sprite, matrix, (160, 160)):
            blend(body, patch)
            alpha[patch.region] = np.maximum(alpha[patch.region], patch.alpha)
    return cut_out(body, alpha), log_uniform(rng, 0.8, 2.2)


def _cable(art: Art, rng: Generator) -> Thing:
    """Or, when it is straight, a pen or a knife."""
    ink, along = np.zeros((120, 400), np.uint8), np.linspace(10, 390, 40)
    bend = pick(rng, [0, 45]) * np.sin(along / rng.uniform(30, 120) + rng.uniform(0, 7))
    path = np.column_stack([along, 60 + bend]).astype(np.int32)
    cv2.polylines(ink, [path], False, 255, int(rng.integers(4, 24)), cv2.LINE_AA)
    return inked(ink, paint(rng)), rng.uniform(1.6, 5)


def _book(art: Art, rng: Generator) -> Thing:
    """Or a box, a screen or a banknote: plainly larger or longer than a card."""
    width = int(rng.uniform(80, 200))
    body = any_picture(art, rng, width, 200) if rng.random() < 0.6 else filled(width, 200, paint(rng))
    stamp(body, line_of_text(art, rng), (width / 2, rng.uniform(30, 170)), (width * 0.8, 25), paint(rng))
    if rng.random() < 0.4:
        cv2.rectangle(body, (0, 0), (width, 200), paint(rng), int(rng.integers(6, 24)))
    return rounded(body, int(rng.integers(1, 12))), rng.uniform(2, 3.8)


def packet(art: Art, rng: Generator) -> Thing:
    """A box of about a card's size, but with sharp corners, small print, and a side that shows."""
    width, ground = int(pick(rng, [rng.uniform(45, 85), rng.uniform(90, 160)])), paint(rng)
    body = filled(width, 160, ground)
    top, height = int(rng.uniform(0, 80)), int(rng.uniform(30, 80))
    body[top : top + height] = any_picture(art, rng, width, height) if rng.random() < 0.6 else paint(rng)
    for y in rng.uniform(10, 150, rng.integers(3, 9)):
        size = width * rng.uniform(0.4, 0.9), log_uniform(rng, 5, 24)
        stamp(body, line_of_text(art, rng, 14), (width / 2 + rng.normal(0, 4), y), size, paint(rng))
    side = body[: int(rng.uniform(8, 50))]
    side[:] = cv2.convertScaleAbs(side, alpha=rng.uniform(0.4, 0.8))
    return rounded(shaded(body, 0.95 + clouds(rng, width, 160, 25) * 0.08), 1), rng.uniform(0.8, 1.8)


def _gadget(art: Art, rng: Generator) -> Thing:
    """A mouse, a case or a shoe: smooth plastic with a few details."""
    width = int(rng.uniform(70, 130))
    body = filled(width, 160, pick(rng, [(235, 235, 235), paint(rng)]))
    for _ in range(rng.integers(4)):
        detail = tuple(rng.uniform(15, (width - 15, 145))), tuple(rng.uniform(4, 45, 2)), 0
        cv2.ellipse(body, detail, paint(rng), -1, cv2.LINE_AA)
    body = shaded(body, 0.9 + clouds(rng, width, 160, 70) * 0.12)
    return rounded(body, int(width * rng.uniform(0.33, 0.48))), log_uniform(rng, 0.9, 3.2)


def _note(art: Art, rng: Generator) -> Thing:
    sprite = clutter(art, rng)
    return cv2.resize(sprite, None, None, 0.5, 0.5, cv2.INTER_AREA), max(sprite.shape[:2]) / HEIGHT
