"""The backs of cards."""

import cv2
import numpy as np
from numpy.random import Generator

from datasets.art import Art
from datasets.chance import Colour, any_colour, log_uniform, near, paint, pick, vivid_colour
from datasets.printed import HEIGHT, WIDTH
from datasets.prints import pattern, plaid
from datasets.sprites import blend, filled, inked, placement, warp
from datasets.tables import any_picture, line_of_text, ornament, table_texture, write_text
from vision.media.frames import Image

INKS: list[Colour] = [(45, 40, 190), (140, 65, 30), (30, 30, 30), (60, 110, 30), (70, 60, 220), (110, 50, 50)]
WHITE = (250.0, 250.0, 250.0)


def any_back(art: Art, rng: Generator) -> Image:
    """Classic backs, and those of sleeves, souvenirs, advertisements and casinos."""
    ink, second = paint(rng) if rng.random() < 0.85 else near(rng, INKS[2], 8), paint(rng)
    match pick(
        rng,
        ["classic"] * 12
        + ["scanned"] * 4
        + ["plain", "logo", "fine", "fine", "tartan"] * 3
        + ["picture", "ornate", "ornate"] * 2,
    ):
        case "classic":
            back = random_back(art, rng)
            return _recoloured(rng, back) if rng.random() < 0.3 else back
        case "scanned" if art.scanned_backs:
            back = cv2.resize(pick(rng, art.scanned_backs), (WIDTH, HEIGHT))
            back = _recoloured(rng, back) if rng.random() < 0.5 else back
        case "plain":
            back = filled(WIDTH, HEIGHT, vivid_colour(rng) if min(ink) > 190 else ink)
        case "logo":
            back = _with_logo(art, rng, filled(WIDTH, HEIGHT, ink), second)
        case "tartan":
            back = _tartan(rng)
        case "picture":
            back = any_picture(art, rng, WIDTH, HEIGHT)
        case "ornate":
            back = ornament(art, rng, WIDTH, HEIGHT, pick(rng, [ink, *INKS]), pick(rng, [second, WHITE]))
        case _:
            ink = pick(rng, [vivid_colour(rng), near(rng, pick(rng, INKS), 14)])
            back = pattern(rng, WIDTH, HEIGHT, ink, pick(rng, [second, WHITE]), log_uniform(rng, 3, 16))
            back = _with_logo(art, rng, back, second) if rng.random() < 0.3 else back
    if rng.random() < 0.4:
        border = pick(rng, [WHITE, WHITE, WHITE, second])
        cv2.rectangle(back, (0, 0), (WIDTH - 1, HEIGHT - 1), border, int(rng.uniform(14, 46)))
    return back


def _recoloured(rng: Generator, back: Image) -> Image:
    grey = rng.random() if rng.random() < 0.4 else 0
    return cv2.transform(back, np.eye(3)[rng.permutation(3)] * (1 - grey) + grey / 3)


def _tartan(rng: Generator) -> Image:
    """Lines of one or two inks that cross on white, inside a white border."""
    inks = [near(rng, pick(rng, INKS), 14) for _ in range(2)]
    weave = plaid(rng, 2 * HEIGHT, 2 * HEIGHT, [*inks, WHITE, WHITE], log_uniform(rng, 20, 90))
    slant = np.array([[1, 1], [-1, 1]]) * [[rng.uniform(0.45, 0.75)], [0.75]]
    matrix = np.column_stack([slant, (WIDTH / 2, HEIGHT / 2) - slant @ (HEIGHT, HEIGHT)])
    back = cv2.warpAffine(weave, matrix, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REFLECT)
    return cv2.rectangle(back, (0, 0), (WIDTH - 1, HEIGHT - 1), WHITE, int(rng.uniform(10, 36)))


def _with_logo(art: Art, rng: Generator, back: Image, ink: Colour) -> Image:
    """In the middle, or once each way up."""
    twice, turned = rng.random() < 0.4, rng.random() < 0.3
    logo = (
        pick(rng, art.things) if art.things and rng.random() < 0.5 else inked(line_of_text(art, rng, 8), ink)
    )
    scale = rng.uniform(90, 150 if twice else 220) / max(logo.shape[:2])
    for y, angle in [(0.27, 0.0), (0.73, np.pi)] if twice else [(0.5, turned * np.pi / 2)]:
        matrix = placement((logo.shape[1] / 2, logo.shape[0] / 2), (WIDTH / 2, HEIGHT * y), angle, scale)
        if patch := warp(logo, matrix, (WIDTH, HEIGHT)):
            blend(back, patch)
    if rng.random() < 0.4:
        cv2.rectangle(back, (20, 20), (WIDTH - 20, HEIGHT - 20), ink, int(rng.integers(2, 7)))
    return back


def random_back(art: Art, rng: Generator) -> Image:
    """A classic back, as a BGR picture of the whole card."""
    if art.backs and rng.random() < 0.2:
        back = pick(rng, art.backs)
        return np.ascontiguousarray(np.where(back[..., 3:] > 200, back[..., :3], 245), np.uint8)
    ink = near(rng, pick(rng, INKS), 14) if rng.random() < 0.8 else any_colour(rng)
    second = WHITE if rng.random() < 0.75 else any_colour(rng)
    kind = rng.random()
    if kind < 0.65:
        back = pattern(rng, WIDTH, HEIGHT, ink, second, log_uniform(rng, 4, 28))
    elif kind < 0.85:
        back = plaid(rng, WIDTH * 2, HEIGHT * 2, [ink, second, pick(rng, INKS)], log_uniform(rng, 12, 50))
        slant = np.array([[0.6, 0.6, -150], [0.9, -0.9, 170]]) if rng.random() < 0.7 else np.eye(2, 3)
        back = cv2.warpAffine(back, slant, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REFLECT)
    else:
        back = filled(WIDTH, HEIGHT, ink) if kind < 0.93 else table_texture(art, rng, WIDTH, HEIGHT)
        write_text(art, rng, back[120:230, 30:], rng.uniform(20, 45), second)
    if rng.random() < 0.35:
        radius = int(rng.uniform(20, 60))
        for y in pick(rng, [[HEIGHT // 2], [HEIGHT // 4 + 10, HEIGHT * 3 // 4 - 10]]):
            cv2.circle(back, (WIDTH // 2, y), radius, pick(rng, [ink, second]), -1, cv2.LINE_AA)
            cv2.circle(back, (WIDTH // 2, y), radius * 2 // 3, pick(rng, [ink, second]), 6, cv2.LINE_AA)
    if kind >= 0.85 or rng.random() < 0.88:
        border = int(rng.uniform(8, 22))
        cv2.rectangle(back, (border, border), (WIDTH - border, HEIGHT - border), ink, int(rng.integers(1, 9)))
        cv2.rectangle(back, (0, 0), (WIDTH - 1, HEIGHT - 1), WHITE, 2 * border)
    return back
