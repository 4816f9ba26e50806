"""Placing pictures with transparency on a canvas."""

from dataclasses import dataclass

import cv2
import numpy as np

from datasets.chance import Colour
from vision.media.frames import Image


@dataclass(frozen=True)
class Patch:
    """A sprite after warping: its pixels (BGRA) and where they go."""

    pixels: Image
    x: int
    y: int

    @property
    def region(self) -> tuple[slice, slice]:
        return slice(self.y, self.y + self.pixels.shape[0]), slice(self.x, self.x + self.pixels.shape[1])

    @property
    def alpha(self) -> Image:
        return self.pixels[..., 3]


def placement(anchor: tuple[float, float], at: tuple[float, float], angle: float, scale: float) -> Image:
    """The 3 by 3 matrix that puts a sprite's `anchor` on `at`, turned clockwise by `angle` radians."""
    cos, sin = np.cos(angle) * scale, np.sin(angle) * scale
    matrix = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
    matrix[:2, 2] = np.array(at) - matrix[:2, :2] @ np.array(anchor)
    return matrix


def project(matrix: Image, points: object) -> Image:
    flat = np.asarray(points, np.float64).reshape(-1, 2)
    moved = flat @ matrix[:, :2].T + matrix[:, 2]
    return np.asarray(moved[:, :2] / moved[:, 2:])


def warp(sprite: Image, matrix: Image, size: tuple[int, int], margin: int = 2) -> Patch | None:
    """The part of a warped sprite that falls on a canvas of this width and height, if any."""
    height, width = sprite.shape[:2]
    corners = project(matrix, [(0, 0), (width, 0), (width, height), (0, height)])
    x0, y0 = np.maximum(corners.min(axis=0) - margin, 0).astype(int)
    x1, y1 = np.minimum(corners.max(axis=0) + margin + 1, size).astype(int)
    if x1 <= x0 or y1 <= y0:
        return None
    # Halve first, or thin lines alias.
    scale = np.sqrt(cv2.contourArea(corners.astype(np.float32)) / (width * height))
    while scale < 0.6 and min(width, height) > 8:  # a card seen edge on has no area
        sprite = cv2.resize(sprite[: height // 2 * 2, : width // 2 * 2], None, None, 0.5, 0.5, cv2.INTER_AREA)
        height, width = sprite.shape[:2]
        matrix, scale = matrix @ np.array([[2, 0, 0.5], [0, 2, 0.5], [0, 0, 1]]), scale * 2
    shifted = np.array([[1, 0, -x0], [0, 1, -y0], [0, 0, 1]]) @ matrix
    return Patch(cv2.warpPerspective(sprite, shifted, (x1 - x0, y1 - y0)), int(x0), int(y0))


def blend(canvas: Image, patch: Patch) -> None:
    area = canvas[patch.region]
    weight = patch.alpha.astype(np.float32) / 255
    area[:] = cv2.blendLinear(cv2.cvtColor(patch.pixels, cv2.COLOR_BGRA2BGR), area, weight, 1 - weight)


def cast_shadow(
    canvas: Image, patch: Patch, offset: tuple[float, float], softness: float, depth: float
) -> None:
    """Darkens the canvas under a patch. Warp with a margin that leaves the shadow room."""
    area = canvas[patch.region]
    shift = np.array([[1, 0, offset[0]], [0, 1, offset[1]]], np.float32)
    side = 2 * round(softness) + 1
    shadow = cv2.blur(cv2.warpAffine(patch.alpha, shift, patch.alpha.shape[::-1]), (side, side))
    light = cv2.cvtColor(255 - cv2.convertScaleAbs(shadow, alpha=depth), cv2.COLOR_GRAY2BGR)
    area[:] = cv2.multiply(area, light, scale=1 / 255)


def stamp(
    canvas: Image, ink: Image, centre: tuple[float, float], size: tuple[float, float], colour: Colour
) -> None:
    """Prints an ink mask on a BGR canvas, stretched to this width and height."""
    width, height = max(round(size[0]), 1), max(round(size[1]), 1)
    x, y = round(centre[0] - width / 2), round(centre[1] - height / 2)
    area = canvas[max(y, 0) : max(y + height, 0), max(x, 0) : max(x + width, 0)]
    if area.size:
        ink = cv2.resize(ink, (width, height), interpolation=cv2.INTER_AREA)[max(-y, 0) :, max(-x, 0) :]
        weight = ink[: area.shape[0], : area.shape[1]].astype(np.float32) / 255
        area[:] = cv2.blendLinear(filled(area.shape[1], area.shape[0], colour), area, weight, 1 - weight)


def filled(width: int, height: int, colour: Colour) -> Image:
    return cv2.rectangle(np.empty((height, width, 3), np.uint8), (0, 0), (width, height), colour, -1)


def rounded(image: Image, radius: int) -> Image:
    """A BGR picture as a sprite with round corners."""
    height, width = image.shape[:2]
    alpha = np.zeros((height, width), np.uint8)
    inner = (radius + 1, radius + 1), (width - radius - 2, height - radius - 2)
    cv2.rectangle(alpha, *inner, 255, -1)
    cv2.rectangle(alpha, *inner, 255, 2 * radius, cv2.LINE_AA)
    return cut_out(image, alpha)


def cut_out(image: Image, alpha: Image) -> Image:
    sprite = cv2.cvtColor(image, cv2.COLOR_BGR2BGRA)
    sprite[..., 3] = alpha
    return sprite


def inked(ink: Image, colour: Colour) -> Image:
    """An ink mask as a sprite of one colour."""
    return cut_out(filled(ink.shape[1], ink.shape[0], colour), ink)
