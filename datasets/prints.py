"""Drawn patterns, for tablecloths, sleeves and the backs of cards."""

import cv2
import numpy as np
from numpy.random import Generator

from datasets.chance import Colour, log_uniform, pick
from datasets.glyphs import penned_suits
from datasets.sprites import filled, stamp
from vision.media.frames import Image


def clouds(rng: Generator, width: int, height: int, across: float, down: float | None = None) -> Image:
    """Smooth noise of about unit strength, with features this many pixels across and down."""
    seeds = rng.standard_normal((int(height / (down or across)) + 2, int(width / across) + 2), np.float32)
    return cv2.resize(seeds, (width, height), interpolation=cv2.INTER_CUBIC)


def mix(first: Colour, second: Colour, share: Image) -> Image:
    """Two colours mixed by a map from 0 (all first) to 1."""
    ramp = np.linspace(first, second, 256).astype(np.uint8)[:, None]
    return cv2.applyColorMap((np.clip(share, 0, 1) * 255).astype(np.uint8), ramp)


def pattern(rng: Generator, width: int, height: int, ground: Colour, ink: Colour, period: float) -> Image:
    """Stripes, checks, lattices, rosettes, scrolls or scattered suits."""
    y, x = np.ogrid[-height // 2 : height // 2, -width // 2 : width // 2]
    u, v = (x * 2 * np.pi / period).astype(np.float32), (y * 2 * np.pi / period).astype(np.float32)
    if rng.random() < 0.5:
        u, v = (u + v * 0.7) * 0.7, (u - v * 0.7) * 0.7
    match int(rng.integers(7)):
        case 0:
            wave = np.sin(u) + 0 * v
        case 1:
            wave = (np.sign(np.sin(u)) + np.sign(np.sin(v))) / 6
        case 2:
            wave = np.maximum(np.sin(u), np.sin(v)) - rng.uniform(0.4, 0.9)
        case 3:
            wave = np.sin(u) * np.sin(v) - rng.uniform(0, 0.5)
        case 4:
            wave = np.sin(np.hypot(u, v) + 2 * np.sin(np.arctan2(u, v) * 2 * rng.integers(2, 9)))
        case 5:
            wave = np.sin(clouds(rng, width, height, period * 2) * 3) - 0.2
        case _:
            return _scattered_suits(rng, filled(width, height, ground), ink, max(period * 2, 24))
    return mix(ground, ink, wave * 1.5 + 0.5)


def _scattered_suits(rng: Generator, canvas: Image, ink: Colour, spacing: float) -> Image:
    suits, side = list(penned_suits(rng).values()), round(spacing * 2)
    tile = np.ascontiguousarray(cv2.resize(canvas[:1, :1], (side, side)))
    for x, y in ((1, 1), (1, 3), (3, 1), (3, 3)):
        stamp(tile, pick(rng, suits), (x * side / 4, y * side / 4), (spacing * 0.6, spacing * 0.7), ink)
    return tiled(tile, canvas.shape[1], canvas.shape[0])


def plaid(rng: Generator, width: int, height: int, colours: list[Colour], period: float) -> Image:
    """The same run of coloured threads woven both ways."""
    bands = [[pick(rng, colours)] * max(round(period * log_uniform(rng, 0.015, 0.3)), 1) for _ in range(7)]
    threads = np.concatenate(bands + bands[::-1]).astype(np.uint8) // 2
    return tiled(threads[:, None] + threads[None], width, height)


def tiled(tile: Image, width: int, height: int) -> Image:
    grown = cv2.copyMakeBorder(
        tile, 0, max(height - tile.shape[0], 0), 0, max(width - tile.shape[1], 0), cv2.BORDER_WRAP
    )
    return np.ascontiguousarray(grown[:height, :width])


def shaded(image: Image, light: Image) -> Image:
    """A picture under a map of light, where 1 changes nothing."""
    gain = cv2.convertScaleAbs(np.maximum(light, 0), alpha=128)
    return cv2.multiply(image, cv2.cvtColor(gain, cv2.COLOR_GRAY2BGR), scale=1 / 128)
