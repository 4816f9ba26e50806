"""A table under a camera, which remembers what was put on it and how much of each thing still shows."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from datasets.faces import Index, PrintedFace, Rectangle
from datasets.hand_pictures import ArmPicture
from datasets.image_faults import smear
from datasets.printed import HEIGHT, WIDTH
from datasets.sprites import Patch, blend, cast_shadow, placement, project, warp
from vision.media.frames import Image

Point = tuple[float, float]
MOST_THINGS = 250  # `owners` holds a byte for each pixel


@dataclass(frozen=True)
class LaidCard:
    number: int
    name: str | None  # None when face down
    matrix: Image
    indices: tuple[Index, ...]
    area: int

    @property
    def corners(self) -> Image:
        return project(self.matrix, [(0, 0), (WIDTH, 0), (WIDTH, HEIGHT), (0, HEIGHT)])


@dataclass(frozen=True)
class LaidArm:
    number: int
    matrix: Image
    fingertips: Image
    wrist: Image


class Tabletop:
    """Positions on the table are in card heights from the middle of the picture."""

    def __init__(
        self, rng: Generator, table: Image, card_height: float, tilt: float, near: bool = False
    ) -> None:
        """A `near` camera has a wide lens, which skews a card as well as shortening it."""
        self.rng, self.image, self.card_height = rng, table, card_height
        self.size = table.shape[1], table.shape[0]
        self.owners = np.zeros(table.shape[:2], np.uint8)  # the number of the thing that each pixel shows
        self.card_owners = self.owners.copy()  # the same, if there were no arms
        self.cards: list[LaidCard] = []
        self.arms: list[LaidArm] = []
        self.letters: dict[str, str] = {}  # the deck's, as in DeckStyle
        self._count = 0
        self._light = rng.normal(0, 1, 2)
        self._edge_depth = rng.uniform(0.08, 0.55)
        distance = max(rng.uniform(7, 14), 2.5 * self.size[0] / card_height)
        lean = np.array([[1, 0, 0], [0, np.cos(tilt), 0], [0, np.sin(tilt) / distance, 1]])
        if near:
            lean[0, 1], lean[2, 1] = np.sin(tilt) * rng.normal(0, 0.3), lean[2, 1] * rng.uniform(1, 1.6)
        middle = self.size[0] / 2, self.size[1] / 2
        self._view = placement((0, 0), middle, rng.uniform(0, 2 * np.pi), card_height) @ lean

    def lay_card(self, face: PrintedFace, name: str | None, at: Point, angle: float, blur: float = 0) -> None:
        # Real cards differ in width, and bow a little.
        bend = np.array([[self.rng.uniform(0.9, 1.03), self.rng.normal(0, 0.015), 0], [0, 1, 0], [0, 0, 1]])
        matrix = self._view @ placement((WIDTH / 2, HEIGHT / 2), at, angle, 1 / HEIGHT) @ bend
        fitted = matrix @ _enlarging(WIDTH / face.image.shape[1])
        if patch := self._put(face.image, fitted, 0.06 if blur else 0.006, self._edge_depth, blur):
            solid = patch.alpha > 127
            self.card_owners[patch.region][solid] = self._count
            self.cards.append(
                LaidCard(self._count, name, matrix, () if blur else face.indices, int(solid.sum()))
            )

    def lay_arm(self, arm: ArmPicture, fingertips: Point, angle: float, size: float, blur: float = 0) -> None:
        matrix = self._view @ placement(arm.fingertips, fingertips, angle, size / arm.card_height)
        if self._put(arm.image, matrix, self.rng.uniform(0.02, 0.12), self.rng.uniform(0.1, 0.5), blur):
            self.arms.append(LaidArm(self._count, matrix, *project(matrix, [arm.fingertips, arm.wrist])))

    def lay_over(self, part: Image, arm: LaidArm) -> None:
        """Puts part of an arm's sprite back on top of what has covered it."""
        if patch := warp(part, arm.matrix, self.size, margin=8):
            cast_shadow(self.image, patch, tuple(self._light), 2, 0.3)
            blend(self.image, patch)
            self.owners[patch.region][patch.alpha > 127] = arm.number

    def lay_thing(self, sprite: Image, at: Point, angle: float) -> None:
        if patch := self._put(sprite, self._centred(sprite, at, angle, 1 / HEIGHT), 0.03, 0.35, 0):
            self.card_owners[patch.region][patch.alpha > 127] = self._count

    def decorate(self, sprite: Image, at: Point, angle: float, length: float, lift: float = 0) -> None:
        """Adds something that changes no label: a card with a coin on it is still the top card."""
        matrix = self._centred(sprite, at, angle, length / max(sprite.shape[:2]))
        reach = lift * self.card_height
        if patch := warp(sprite, matrix, self.size, margin=int(3 * reach + 3)):
            if lift:
                depth = self.rng.uniform(0.15, 0.6)
                cast_shadow(self.image, patch, tuple(self._light * reach), max(reach, 1), depth)
            blend(self.image, patch)

    def shade(self, sprite: Image, at: Point, angle: float, length: float) -> None:
        """The shadow of something that is out of the picture."""
        matrix = self._centred(sprite, at, angle, length / max(sprite.shape[:2]))
        softness = self.rng.uniform(0.02, 0.2) * self.card_height
        if patch := warp(sprite, matrix, self.size, margin=int(softness + 3)):
            cast_shadow(self.image, patch, (0, 0), softness, self.rng.uniform(0.15, 0.6))

    def _centred(self, sprite: Image, at: Point, angle: float, scale: float) -> Image:
        middle = sprite.shape[1] / 2, sprite.shape[0] / 2
        return np.asarray(self._view @ placement(middle, at, angle, scale))

    def _put(self, sprite: Image, matrix: Image, lift: float, depth: float, blur: float) -> Patch | None:
        reach = lift * self.card_height
        patch = warp(sprite, matrix, self.size, margin=int(3 * reach + blur + 3))
        if patch is None or self._count == MOST_THINGS:
            return None
        if blur:
            patch = _smeared(patch, blur, self.rng.uniform(0, np.pi))
        cast_shadow(self.image, patch, tuple(self._light * reach), max(reach, 1), depth)
        # No two things catch the light quite alike.
        lit = cv2.convertScaleAbs(patch.pixels, alpha=self.rng.uniform(0.9, 0.97))
        lit[..., 3] = patch.alpha
        blend(self.image, Patch(lit, patch.x, patch.y))
        self._count += 1
        self.owners[patch.region][patch.alpha > 127] = self._count
        return patch

    def corners_at_middle(self) -> Image:
        """Of a card that lies there unturned."""
        return project(self._view, np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * (WIDTH / HEIGHT, 1) / 2)

    def showing(self, card: LaidCard, mark: Rectangle) -> float:
        """The share of a printed mark that is in the picture and not covered."""
        x, y = np.round(project(card.matrix, mark[:2] + _SAMPLES * mark[2:])).astype(int).T
        inside = (x >= 0) & (y >= 0) & (x < self.size[0]) & (y < self.size[1])
        return float((self.owners[y[inside], x[inside]] == card.number).sum() / len(_SAMPLES))


_SAMPLES = np.array([(x, y) for x in np.linspace(-0.42, 0.42, 6) for y in np.linspace(-0.42, 0.42, 6)])


def _enlarging(times: float) -> Image:
    return placement((-0.5, -0.5), (-0.5, -0.5), 0, times)


def _smeared(patch: Patch, length: float, angle: float) -> Patch:
    weighted = smear(cv2.cvtColor(patch.pixels, cv2.COLOR_RGBA2mRGBA), length, angle)
    return Patch(cv2.cvtColor(weighted, cv2.COLOR_mRGBA2RGBA), patch.x, patch.y)
