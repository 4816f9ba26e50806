"""The backs of cards."""

import cv2
import numpy as np
from numpy.random import Generator

from datasets.art import Art
from datasets.chance import Colour, any_colour, log_uniform, near, pick
from datasets.patterns import pattern, plaid
from datasets.printed import HEIGHT, WIDTH
from datasets.sprites import filled
from datasets.tables import table_texture, write_text
from vision.media.frames import Image

INKS: list[Colour] = [(45, 40, 190), (140, 65, 30), (30, 30, 30), (60, 110, 30), (70, 60, 220), (110, 50, 50)]
WHITE = (250.0, 250.0, 250.0)


def random_back(art: Art, rng: Generator) -> Image:
    """A BGR picture of the whole card."""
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
