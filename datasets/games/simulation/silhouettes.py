"""Where cards, arms and obstacles fall in the table's small picture, as plain polygons."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from datasets.games.hands import Hand
from datasets.games.motion import Moment, Pose
from datasets.games.obstacles import OVALS, Obstacle
from datasets.games.painter import ARM_SLOPE, HAND_HEIGHT
from datasets.games.piles import CARD_WIDTH
from vision.detection.survey import CELL
from vision.media.frames import Image

Point = tuple[float, float]
# Polygons are given in cells of the map, with this many binary places.
PLACES = 4
# In card heights: from the fingertips to the wrist, by the hand's shape, and to the shoulder.
HAND_LENGTHS, ARM_LENGTH = {"flat": 1.95, "spread": 1.95, "pinch": 1.5}, 7.5
# Nothing is drawn closer to the lens than this.
NEAREST = 1.5
_OVAL = [(math.cos(math.tau * n / 10), math.sin(math.tau * n / 10)) for n in range(10)]


@dataclass(eq=False)
class CardShape:
    index: int  # among the stage's pieces
    number: int  # in the referee's deck
    face_up: bool
    layer: float
    landed: float  # when it came, or will come, to rest
    centre: Point
    along: Point  # half of the long side
    across: Point  # half of the short side
    step: float = 0.0  # pixels moved since the last look
    polygon: Image = field(init=False)

    def __post_init__(self) -> None:
        # A filled polygon includes every cell that its edge crosses.
        (x, y), (ax, ay), (bx, by) = self.centre, self.along, self.across
        ax, ay, bx, by = 0.94 * ax, 0.94 * ay, 0.92 * bx, 0.92 * by
        signs = (1, 1), (1, -1), (-1, -1), (-1, 1)
        self.polygon = _polygon([(x + u * ax + v * bx, y + u * ay + v * by) for u, v in signs])

    @cached_property
    def sides(self) -> tuple[float, float, float]:
        """The angle, length and width of the rectangle that is most like it."""
        (ax, ay), (bx, by) = self.along, self.across
        half = math.hypot(ax, ay)
        return math.atan2(ay, ax), 2 * half, max(2 * abs(ax * by - ay * bx) / half, 1.0)

    def point(self, along: float, across: float) -> Point:
        (x, y), (ax, ay), (bx, by) = self.centre, self.along, self.across
        return x + along * ax + across * bx, y + along * ay + across * by


@dataclass(eq=False)
class ArmShape:
    """An arm, or an obstacle that might pass for one."""

    owner: Hand | Obstacle
    layer: float
    polygons: list[Image]
    tip: Point
    heading: Point
    middle: Point  # of the part of the hand that is in the picture
    area: float  # of that part
    showing: float  # the share that it is of the whole hand
    step: float = 0.0


class Projection:
    """`matrix` takes x, y, height and 1 to homogeneous pixels."""

    def __init__(self, matrix: Image, size: tuple[int, int]) -> None:
        self.matrix, self.size = matrix, size
        self._rows: list[float] = matrix.ravel().tolist()

    def point(self, x: float, y: float, height: float) -> Point:
        a, b, c, d, e, f, g, h, i, j, k, m = self._rows
        depth = max(i * x + j * y + k * height + m, NEAREST)
        return (a * x + b * y + c * height + d) / depth, (e * x + f * y + g * height + h) / depth

    def card(self, index: int, number: int, moment: Moment, landed: float) -> CardShape:
        x, y, angle, face, lift = moment.pose
        cos, sin, half = math.cos(angle), math.sin(angle), abs(math.cos(math.pi * face)) * CARD_WIDTH / 2
        top, bottom = self.point(x + sin / 2, y - cos / 2, lift), self.point(x - sin / 2, y + cos / 2, lift)
        side = self.point(x + cos * half, y + sin * half, lift)
        cx, cy = (top[0] + bottom[0]) / 2, (top[1] + bottom[1]) / 2
        along, across = (bottom[0] - cx, bottom[1] - cy), (side[0] - cx, side[1] - cy)
        return CardShape(index, number, face > 0.5, moment.layer, landed, (cx, cy), along, across)

    def arm(self, hand: Hand, moment: Moment) -> ArmShape:
        x, y, _, _, lift = moment.pose
        reach, lift = hand.shoulder.distance(moment.pose), lift + HAND_HEIGHT
        dx, dy = (hand.shoulder.x - x) / reach, (hand.shoulder.y - y) / reach
        length = HAND_LENGTHS[moment.shape]
        i, j, k, m = self._rows[8:]
        nearing = -(i * dx + j * dy + k * ARM_SLOPE)
        end = min(ARM_LENGTH, (i * x + j * y + k * lift + m - NEAREST) / max(nearing, 1e-6))
        left, right = [], []
        for back, half in (0.06, 0.15), (0.4 * length, 0.36), (end, 0.35):
            px, py, height = x + dx * back, y + dy * back, lift + ARM_SLOPE * back
            left.append(self.point(px + dy * half, py - dx * half, height))
            right.append(self.point(px - dy * half, py + dx * half, height))
        tip = self.point(x, y, lift)
        wrist = self.point(x + dx * length, y + dy * length, lift + ARM_SLOPE * length)
        polygons = [_polygon(left + right[::-1])]
        return self._limb(hand, moment.layer, polygons, tip, wrist, math.dist(left[1], right[1]))

    def obstacle(self, obstacle: Obstacle, moment: Moment) -> ArmShape:
        pose: Pose = moment.pose
        cos, sin = math.cos(pose.angle), math.sin(pose.angle)

        def point(across: float, back: float) -> Point:
            return self.point(
                pose.x + across * cos - back * sin, pose.y + across * sin + back * cos, pose.lift
            )

        polygons = [
            _polygon([point(across * u, middle + along * v) for u, v in _OVAL])
            for middle, across, along in OVALS[obstacle.kind]
        ]
        width = math.dist(point(-0.5, 1), point(0.5, 1))
        return self._limb(obstacle, moment.layer, polygons, point(0, 0), point(0, 2), width)

    def _limb(
        self,
        owner: Hand | Obstacle,
        layer: float,
        polygons: list[Image],
        tip: Point,
        wrist: Point,
        width: float,
    ) -> ArmShape:
        dx, dy = wrist[0] - tip[0], wrist[1] - tip[1]
        first, last = 0.0, 1.0  # the stretch from tip to wrist that is in the picture
        for start, change, side in (tip[0], dx or 1e-9, self.size[0]), (tip[1], dy or 1e-9, self.size[1]):
            enters, leaves = sorted((-start / change, (side - start) / change))
            first, last = max(first, enters), min(last, leaves)
        showing, half, length = max(last - first, 0), (first + last) / 2, max(math.hypot(dx, dy), 1e-6)
        middle, heading = (tip[0] + dx * half, tip[1] + dy * half), (-dx / length, -dy / length)
        return ArmShape(owner, layer, polygons, tip, heading, middle, showing * length * width, showing)


def _polygon(points: list[Point]) -> Image:
    scale, shift = 2**PLACES / CELL, 2**PLACES / 2
    return np.array([(x * scale - shift, y * scale - shift) for x, y in points], np.int32)
