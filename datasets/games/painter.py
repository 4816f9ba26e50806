"""Pictures of a stage."""

import math
from collections.abc import Hashable
from typing import NamedTuple

import cv2
import numpy as np

from datasets.games.camera import PinholeCamera
from datasets.games.hands import ScriptedHand
from datasets.games.laid_cards import CARD_WIDTH, Piece
from datasets.games.layers import Cutout, Shadow, Sheet, cut_out, draw, premultiplied
from datasets.games.looks import OBSTACLE_PIXELS, Looks
from datasets.games.motion import AIR, Moment, Pose
from datasets.games.obstacles import Obstacle
from datasets.games.stage import Stage
from datasets.games.variations import SEATS
from datasets.sprites import project
from vision.media.frames import Image

TABLE_PIXELS, THING_PIXELS = 100, 350  # to a card's height
# The back of a hand is this far above what its fingers touch, and the arm rises from there to the elbow.
HAND_HEIGHT, ARM_SLOPE = 0.06, 0.1
NOISE_MARGIN = 64
# A wobble only shifts what was painted before, by up to this share of the picture's height. The canvas is
# that much larger all round, so that no cut edge comes into view.
BLEED = 0.03
Thing = Piece | ScriptedHand | Obstacle


class _Drawn(NamedTuple):
    layer: float
    cutout: Cutout | None
    since: float  # it holds good between these times
    until: float


class Painter:
    """Any moment can be painted, but the next one costs least."""

    def __init__(self, stage: Stage, camera: PinholeCamera, looks: Looks) -> None:
        self._stage, self._camera, self._looks = stage, camera, looks
        self._settings = settings = stage.settings
        wobbles = settings.restlessness or settings.fans != "hidden"
        self._bleed = bleed = round(BLEED * min(settings.size)) if wobbles else 0
        self._to_canvas = np.array([[1, 0, bleed], [0, 1, bleed], [0, 0, 1]])
        light = looks.light(settings)
        self._light = cv2.copyMakeBorder(light, bleed, bleed, bleed, bleed, cv2.BORDER_REPLICATE)
        self._size = self._light.shape[1], len(self._light)
        middle, beside = project(camera.matrix(0)[:, [0, 1, 3]], [(0, 0), (1, 0)])
        across = project(camera.matrix(0)[:, [0, 1, 3]], [(0, 1)])[0]
        self._card_pixels = float(max(math.dist(middle, beside), math.dist(middle, across)))
        self._sprites: dict[Hashable, Image] = {}
        self._arms: dict[Hashable, tuple[Image, tuple[float, float]]] = {}  # each with its fingertips
        self._moved: tuple[float, ...] | None = None
        self._cutouts: dict[Thing, _Drawn] = {}
        width, height = settings.size
        grain = np.random.default_rng([settings.seed, 4]).standard_normal(
            (height + NOISE_MARGIN, width + NOISE_MARGIN), np.float32
        )
        # Adding bytes cannot darken, so the noise sits on a slightly raised black.
        noise = np.clip((grain + 2.5) * settings.noise + 0.5, 0, 255).astype(np.uint8)
        self._noise = cv2.cvtColor(noise, cv2.COLOR_GRAY2BGR)

    def paint(self, t: float) -> Image:
        if (moved := self._camera.moved(t)) != self._moved:
            self._moved, self._view = moved, self._to_canvas @ self._camera.matrix(t)
            middle, *steps = project(self._view[:, [0, 1, 3]], [(0, 0), (1, 0), (0, 1)])
            self._axes = (np.array(steps) - middle).T.tolist()  # pixels to a step across and along the table
            self._table = Sheet(self._bare_table())
            self._air = Sheet(self._table.image)
            self._cutouts.clear()
        things: list[Thing] = [*self._stage.pieces, *self._stage.hands]
        things += [obstacle for obstacle in self._stage.obstacles if obstacle.is_there(t)]
        lying: list[Cutout] = []
        raised: list[Cutout] = []
        drawn = [(thing, self._drawn(thing, t)) for thing in things]
        for thing, (layer, cutout, _, _) in sorted(drawn, key=lambda pair: pair[1].layer):
            if cutout and layer >= AIR / 2:
                raised.append(self._wobbled(cutout, *thing.track.wobble(t)))
            elif cutout:
                lying.append(cutout)
        self._air.show(raised, self._table.show(lying))
        (width, height), bleed = self._settings.size, self._bleed
        return self._develop(self._air.image[bleed : bleed + height, bleed : bleed + width], t)

    def _wobbled(self, cutout: Cutout, dx: float, dy: float) -> Cutout:
        if not (dx or dy):
            return cutout
        x, y = (min(max(round(a * dx + b * dy), -self._bleed), self._bleed) for a, b in self._axes)
        return cutout.shifted(x, y)

    def _develop(self, image: Image, t: float) -> Image:
        settings = self._settings
        width, height = settings.size
        if settings.shake:
            image = cv2.warpAffine(image, self._camera.shake(t), settings.size, borderMode=cv2.BORDER_REFLECT)
        if settings.light_changes or settings.auto_exposure:
            image = cv2.convertScaleAbs(image, alpha=self._camera.exposure(t))
        y, x = divmod(round(t * 1000) * 2654435761 % 4093, NOISE_MARGIN)
        return cv2.add(image, self._noise[y : y + height, x : x + width])

    def _drawn(self, thing: Thing, t: float) -> _Drawn:
        drawn = self._cutouts.get(thing)
        if drawn and drawn.since <= t < drawn.until:
            return drawn
        shutter = self._settings.shutter
        moment, earlier = thing.track.at(t), thing.track.at(t - shutter).pose
        now, before = (self._view @ (p.x, p.y, p.lift, 1) for p in (moment.pose, earlier))
        smear = [min(max(d, -80.0), 80.0) for d in (now[:2] / now[2] - before[:2] / before[2]).tolist()]
        if isinstance(thing, Piece):
            cutout = self._card(thing, moment.pose, smear)
        elif isinstance(thing, Obstacle):
            cutout = self._obstacle(thing, moment.pose, smear)
        else:
            cutout = self._arm(thing, moment, smear)
        since, until = thing.track.rest(t)
        since += shutter
        self._cutouts[thing] = _Drawn(moment.layer, cutout, since, until if since <= t else since)
        return self._cutouts[thing]

    def _card(self, piece: Piece, pose: Pose, smear: list[float]) -> Cutout | None:
        # A card is turned over about its long axis.
        face_up = pose.face > 0.5
        roll, cos, sin = math.pi * (pose.face - face_up), math.cos(pose.angle), math.sin(pose.angle)
        across = np.array([cos * math.cos(roll), sin * math.cos(roll), math.sin(roll), 0])
        down = np.array([-sin, cos, 0, 0])
        if pose.lean:
            cos, sin = math.cos(pose.lean), math.sin(pose.lean)
            leaning = np.array([[1, 0, 0, 0], [0, cos, sin, 0], [0, -sin, cos, 0], [0, 0, 0, 1]])
            across, down = leaning @ across, leaning @ down
            seen = self._view @ np.column_stack([across, down, (pose.x, pose.y, pose.lift, 1)])
            if (np.linalg.det(seen) < 0) != self._settings.mirrored:  # the camera is on its other side
                face_up, across = not face_up, -across
        sprite = self._side(piece.name if face_up else None)
        middle = sprite.shape[1] / 2, len(sprite) / 2
        matrix = self._placed(across / len(sprite), down / len(sprite), pose, middle)
        if matrix is None:
            return None
        return cut_out(sprite, matrix, self._light, self._shadow(pose.lift, 0.3), smear)

    def _side(self, name: str | None) -> Image:
        """A card's face, or with no name its back."""
        if name not in self._sprites:
            deck = self._looks.deck
            # A little larger than it will be drawn, so that warping neither blurs nor aliases it.
            height = min(round(1.3 * self._card_pixels), THING_PIXELS)
            sprite = premultiplied(deck.face(name).image if name else deck.back)
            size = round(height * CARD_WIDTH), height
            self._sprites[name] = cv2.resize(sprite, size, interpolation=cv2.INTER_AREA)
        return self._sprites[name]

    def _arm(self, hand: ScriptedHand, moment: Moment, smear: list[float]) -> Cutout | None:
        arm, pose = self._looks.arms[SEATS.index(hand.player)][moment.shape], moment.pose
        key = hand.player, moment.shape
        if key not in self._arms:
            left, _, width, _ = cv2.boundingRect(cv2.extractChannel(arm.image, 3))
            trimmed = premultiplied(arm.image[:, max(left - 3, 0) : left + width + 3])
            self._arms[key] = trimmed, (arm.fingertips[0] - max(left - 3, 0), arm.fingertips[1])
        sprite, fingertips = self._arms[key]
        reach = hand.shoulder.distance(pose)
        dx, dy = (hand.shoulder.x - pose.x) / reach, (hand.shoulder.y - pose.y) / reach
        down = np.array([dx, dy, ARM_SLOPE, 0]) / arm.card_height
        across = np.array([dy, -dx, 0, 0]) / arm.card_height * (-1 if hand.left else 1)
        matrix = self._placed(across, down, pose._replace(lift=pose.lift + HAND_HEIGHT), fingertips)
        if matrix is None:
            return None
        # Most of the arm is out of the picture, and may even be behind the camera.
        rows = np.arange(20, len(sprite) + 20, 20)
        axis = np.column_stack([np.full(len(rows), fingertips[0]), rows, np.ones(len(rows))]) @ matrix.T
        half = np.array(self._size) / 2
        outside = (np.abs(axis[:, :2] / axis[:, 2:] - half) - half).max(axis=1)
        seen = rows[(axis[:, 2] > 1.5) & (outside < 0.9 * self._card_pixels)]
        if not len(seen):
            return None
        return cut_out(
            sprite[: seen[-1] + 20], matrix, self._light, self._shadow(pose.lift + 0.2, 0.35), smear
        )

    def _obstacle(self, obstacle: Obstacle, pose: Pose, smear: list[float]) -> Cutout | None:
        key = obstacle.player, obstacle.kind
        if key not in self._sprites:
            self._sprites[key] = premultiplied(self._looks.obstacle(obstacle, self._settings.seed))
        sprite, cos, sin = self._sprites[key], math.cos(pose.angle), math.sin(pose.angle)
        across, down = np.array([[cos, sin, 0, 0], [-sin, cos, 0, 0]]) / OBSTACLE_PIXELS
        matrix = self._placed(across, down, pose, (sprite.shape[1] / 2, 0))
        if matrix is None:
            return None
        return cut_out(sprite, matrix, self._light, self._shadow(pose.lift, 0.35), smear)

    def _placed(self, across: Image, down: Image, pose: Pose, anchor: tuple[float, float]) -> Image | None:
        """From a sprite's pixels to the picture's, unless it is almost at the lens."""
        origin = np.array([pose.x, pose.y, pose.lift, 1]) - across * anchor[0] - down * anchor[1]
        matrix: Image = self._view @ np.column_stack([across, down, origin])
        return matrix if matrix[2, 2] > 2 else None

    def _shadow(self, height: float, depth: float) -> Shadow:
        pixels = self._card_pixels * (height + 0.02)
        dx, dy = (min(max(pixels * slant, -24), 24) for slant in self._looks.shadow)
        return Shadow((dx, dy), min(1 + pixels * 0.16, 12), depth)

    def _bare_table(self) -> Image:
        texture, (width, height) = self._looks.table, self._size
        across, down = np.eye(4)[:2] / TABLE_PIXELS
        origin = np.array([-texture.shape[1] / 2, -len(texture) / 2, 0, TABLE_PIXELS]) / TABLE_PIXELS
        matrix = self._view @ np.column_stack([across, down, origin])
        table = cv2.warpPerspective(texture, matrix, (width, height), borderMode=cv2.BORDER_REFLECT)
        if self._settings.tilt > 45:
            self._add_room(table)
        table = cv2.multiply(table, self._light, scale=1 / 255)
        for thing, spot in zip(self._looks.things, self._free_spots(), strict=False):
            scale = min(1 / THING_PIXELS, 1.7 / max(thing.shape))
            across, down = np.array([[1, spot.angle, 0, 0], [-spot.angle, 1, 0, 0]]) * scale
            placed = self._placed(across, down, spot, (thing.shape[1] / 2, len(thing) / 2))
            if placed is not None and (
                cutout := cut_out(premultiplied(thing), placed, self._light, self._shadow(0.15, 0.4), (0, 0))
            ):
                draw(table, cutout, (0, 0, width, height))
        return table

    def _add_room(self, table: Image) -> None:
        """A low camera sees past the table's far edge."""
        plane = self._view[:, [0, 1, 3]]
        heading = plane[2, :2] / np.linalg.norm(plane[2, :2])
        edge = np.linalg.inv(plane).T @ (*-heading, 6.5)
        ys, xs = np.ogrid[: len(table), : table.shape[1]]
        table[edge[0] * xs + edge[1] * ys + edge[2] < 0] = np.array(cv2.mean(table)[:3]) / 4 + 50

    def _free_spots(self) -> list[Pose]:
        """Places that are clear of the cards, the nearest first."""
        rng, cards = np.random.default_rng([self._settings.seed, 5]), self._stage.in_view()
        spots = [Pose(*rng.uniform((-5.5, -2.2, -0.3), (5.5, 2.2, 0.3)).tolist()) for _ in range(80)]
        free: list[Pose] = []
        for spot in sorted(spots, key=lambda spot: math.hypot(spot.x, spot.y)):
            if all(spot.distance(other) > 1.7 for other in cards + free):
                free.append(spot)
        return free
