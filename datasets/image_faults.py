"""What light, lens, sensor and compression do to a picture."""

from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from datasets.chance import log_uniform, pick
from datasets.prints import clouds, shaded
from vision.media.frames import Image


def relight(rng: Generator, image: Image, card_height: float) -> Image:
    """Uneven light, shadows, glare, a colour cast and a wrong exposure."""
    height, width = image.shape[:2]
    light = 0.95 + clouds(rng, width, height, card_height * 2) * rng.uniform(0.01, 0.13)
    if rng.random() < 0.25:
        edge = clouds(rng, width, height, card_height * 1.5) * log_uniform(rng, 2, 20)
        light *= 1 - np.clip(edge, 0, 1) * rng.uniform(0.15, 0.55)
    image = shaded(image, light)
    if rng.random() < 0.2:
        glare = np.clip(clouds(rng, width, height, card_height * rng.uniform(0.3, 1)) - 0.4, 0, 1)
        glare *= rng.uniform(0.2, 0.7)
        image = cv2.blendLinear(np.full_like(image, 255), image, glare, 1 - glare)
    exposure = rng.uniform(0.3, 0.75) if rng.random() < 0.25 else rng.uniform(0.75, 1.22)
    warmth = rng.normal(0, 0.11)
    gains = exposure * np.exp(np.array([-warmth, 0, warmth]) + rng.normal(0, 0.03, 3))
    saturation = rng.uniform(0.5, 1.2)
    colour = gains[:, None] * (np.eye(3) * saturation + (1 - saturation) / 3)
    haze = rng.uniform(0, 0.4) if rng.random() < 0.25 else rng.uniform(-0.06, 0.06)
    image = cv2.transform(image, np.column_stack([colour * (1 - haze), gains * 230 * haze]))
    curve = (np.arange(256) / 255) ** log_uniform(rng, 0.7, 1.4) * 255
    return cv2.LUT(image, curve.astype(np.uint8))


def misjudge(rng: Generator, image: Image) -> Image:
    """A dark or strongly coloured table misleads a camera into a wrong white, or burnt-out cards."""
    gains = np.ones(3)
    if rng.random() < 0.2:
        gains *= np.exp(np.array([1, 0, -1]) * rng.normal(0, 0.25) + rng.normal(0, 0.06, 3))
    if rng.random() < 0.12 and image.mean() < 120:
        gains *= rng.uniform(1.2, 1.9)
    vividness = rng.uniform(1.1, 1.7) if rng.random() < 0.2 else 1
    return cv2.transform(image, gains[:, None] * (np.eye(3) * vividness + (1 - vividness) / 3))


def discolour(rng: Generator, image: Image, how_often: float = 1) -> Image:
    """Sometimes a camera's night mode, or a coloured lamp. Under a red one, red print fades."""
    kind = rng.random() / how_often
    if kind < 0.12:
        weights = rng.dirichlet((2, 9, 5))
        return cv2.transform(image, np.tile(weights, (3, 1)))
    if kind < 0.22:
        lamp = rng.uniform(0.05, 0.6, 3)
        strongest = pick(rng, [0, 1, 2, 2, 2])
        lamp[strongest] = 1
        purity = rng.random() ** 2  # how far every channel sees only the lamp's own colour
        return cv2.transform(
            image, lamp[:, None] * (np.eye(3) * (1 - purity) + np.eye(3)[strongest] * purity)
        )
    return image


def capture(rng: Generator, image: Image, most_blur: float) -> Image:
    """Blur (a sigma of up to `most_blur` pixels), sharpening, noise and JPEG."""
    height, width = image.shape[:2]
    blur = rng.uniform(0.2, 1) * most_blur
    if rng.random() < 0.15:
        image = smear(image, blur * 3.5, rng.uniform(0, np.pi))
    else:
        image = cv2.GaussianBlur(image, (0, 0), blur)
    if rng.random() < 0.3:
        amount = rng.uniform(0.3, 1.3)
        image = cv2.addWeighted(image, 1 + amount, cv2.GaussianBlur(image, (0, 0), 1.5), -amount, 0)
    x, y = rng.integers(0, 256, 2)
    noise = _noise(width + 256, height + 256)[y : y + height, x : x + width]
    strength = log_uniform(rng, 0.02, 0.3)
    image = cv2.addWeighted(image, 1, noise, strength, -128 * strength)
    if rng.random() < 0.5:
        _, data = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(25, 85))])
        image = np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR))
    return image


def smear(image: Image, length: float, angle: float) -> Image:
    """Motion blur."""
    reach = max(round(length / 2), 1)
    kernel = np.zeros((2 * reach + 1,) * 2, np.float32)
    dx, dy = round(reach * np.cos(angle)), round(reach * np.sin(angle))
    cv2.line(kernel, (reach - dx, reach - dy), (reach + dx, reach + dy), 1.0)
    return cv2.filter2D(image, -1, kernel / kernel.sum())


@cache
def _noise(width: int, height: int) -> Image:
    rng = np.random.default_rng(0)
    noise = rng.normal(128, 24, (height, width, 1)) + rng.normal(0, 14, (height, width, 3))
    return np.clip(noise, 0, 255).astype(np.uint8)
