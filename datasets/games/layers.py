"""Compositing that redraws only what changed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from datasets.sprites import warp
from vision.media.frames import Image

Box = tuple[int, int, int, int]  # left, top, right, bottom
# Anything smeared over more pixels than this has no fine detail left, so it is drawn at half size.
SMEARED_PIXELS = 4


@dataclass(frozen=True, eq=False)
class Cutout:
    """A lit sprite and its shadow. What is behind it is scaled by `keep`, then gains `colour`."""

    box: Box
    colour: Image
    keep: Image

    def shifted(self, dx: int, dy: int) -> "Cutout":
        left, top, right, bottom = self.box
        return Cutout((left + dx, top + dy, right + dx, bottom + dy), self.colour, self.keep)


@dataclass(frozen=True)
class Shadow:
    offset: tuple[float, float]
    softness: float
    depth: float


def premultiplied(sprite: Image) -> Image:
    return cv2.cvtColor(sprite, cv2.COLOR_RGBA2mRGBA)


def cut_out(
    sprite: Image, matrix: Image, light: Image, shadow: Shadow, smear: Sequence[float]
) -> Cutout | None:
    """Warps a premultiplied sprite. `smear` is how far it moves, in pixels, while the shutter is open."""
    length = math.hypot(*smear)
    step = 2 if length > SMEARED_PIXELS else 1
    margin = math.ceil((max(map(abs, shadow.offset)) + shadow.softness + length / 2) / step) + 1
    size = light.shape[1] // step, light.shape[0] // step
    shrink = np.array([[1, 0, (1 - step) / 2], [0, 1, (1 - step) / 2], [0, 0, step]])
    patch = warp(sprite, shrink @ matrix, size, margin)
    if patch is None:
        return None
    pixels = _smeared(patch.pixels, smear[0] / step, smear[1] / step)
    alpha, colour = cv2.extractChannel(pixels, 3), cv2.cvtColor(pixels, cv2.COLOR_BGRA2BGR)
    side = 2 * round(shadow.softness / step) + 1
    shade = cv2.blur(_shifted(alpha, *(round(d / step) for d in shadow.offset)), (side, side))
    lit = cv2.bitwise_not(cv2.convertScaleAbs(shade, alpha=shadow.depth))
    keep = cv2.multiply(cv2.bitwise_not(alpha), lit, scale=1 / 255)
    if step > 1:
        colour, keep = (cv2.resize(image, None, fx=step, fy=step) for image in (colour, keep))
    left, top = patch.x * step, patch.y * step
    box = left, top, left + keep.shape[1], top + keep.shape[0]
    colour = cv2.multiply(colour, _part(light, box), scale=1 / 255)
    return Cutout(box, colour, cv2.cvtColor(keep, cv2.COLOR_GRAY2BGR))


def _smeared(pixels: Image, dx: float, dy: float) -> Image:
    """Each pass doubles the number of copies along the path."""
    for _ in range(3):
        dx, dy = dx / 2, dy / 2
        x, y = round(dx), round(dy)
        if not (x or y):
            break
        ahead, behind = _shifted(pixels, x // 2, y // 2), _shifted(pixels, x // 2 - x, y // 2 - y)
        pixels = cv2.addWeighted(ahead, 0.5, behind, 0.5, 0)
    return pixels


def _shifted(image: Image, dx: int, dy: int) -> Image:
    height, width = image.shape[:2]
    if not (dx or dy) or abs(dx) >= width or abs(dy) >= height:
        return image
    kept = image[max(-dy, 0) : height - max(dy, 0), max(-dx, 0) : width - max(dx, 0)]
    return cv2.copyMakeBorder(kept, max(dy, 0), max(-dy, 0), max(dx, 0), max(-dx, 0), cv2.BORDER_REPLICATE)


def _part(image: Image, box: Box, origin: tuple[int, int] = (0, 0)) -> Image:
    x, y = origin
    return image[box[1] - y : box[3] - y, box[0] - x : box[2] - x]


def _overlap(a: Box, b: Box) -> Box | None:
    box = max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])
    return box if box[0] < box[2] and box[1] < box[3] else None


def _merged(boxes: list[Box]) -> list[Box]:
    """Boxes that cover the same ground and do not overlap."""
    apart: list[Box] = []
    for box in boxes:
        while other := next((other for other in apart if _overlap(box, other)), None):
            apart.remove(other)
            box = min(box[0], other[0]), min(box[1], other[1]), max(box[2], other[2]), max(box[3], other[3])
        apart.append(box)
    return apart


def draw(canvas: Image, cutout: Cutout, within: Box) -> None:
    if box := _overlap(cutout.box, within):
        area, origin = _part(canvas, box), cutout.box[:2]
        cv2.multiply(area, _part(cutout.keep, box, origin), area, scale=1 / 255)
        cv2.add(area, _part(cutout.colour, box, origin), area)


class Sheet:
    """Cutouts over a picture, which may itself be a sheet's."""

    def __init__(self, beneath: Image) -> None:
        self._beneath = beneath
        self.image = beneath.copy()
        self._shown: set[Cutout] = set()

    def show(self, cutouts: list[Cutout], changed_beneath: Sequence[Box] = ()) -> list[Box]:
        """Draws them, first lowest, and gives the boxes that changed."""
        now = set(cutouts)
        whole = 0, 0, self.image.shape[1], len(self.image)
        boxes = [*changed_beneath, *(cutout.box for cutout in now ^ self._shown)]
        changed = _merged([part for box in boxes if (part := _overlap(box, whole))])
        self._shown = now
        for box in changed:
            _part(self.image, box)[:] = _part(self._beneath, box)
            for cutout in cutouts:
                draw(self.image, cutout, box)
        return changed
