"""The surveyor's map of a small copy of the frame, and the cards and hands that it shows."""

import cmath
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import cv2
import numpy as np

from vision.cores import map_on_cores
from vision.detection.networks import Network
from vision.media.frames import Image

CELL = 4  # pixels to a cell of the map
STRIDE = 32  # the network takes pictures whose sides are multiples of this

# The map's channels. First the shares of the cell that show a face, a back and an arm; whether its card has
# no other card on it; and whether its arm is the hand.
FACE, BACK, ARM, TOP, HAND = range(5)
KINDS = slice(0, 5)
# Then pairs. For a card: the way to its centre, the cosine and sine of twice its long side's angle, and its
# two sides less 2 units. For an arm: the unit vector towards the fingers, and the way to the tips.
TO_CENTRE, AXIS, SIDES, HEADING, TO_FINGERTIPS = (slice(start, start + 2) for start in range(5, 15, 2))
CHANNELS = 15
CARD_UNIT, ARM_UNIT = 16.0, 32.0

# A card is reported when this share of it shows and has no other card on it.
LEAST_SHOWING = 0.2
VOTE_REACH = 9  # pixels
LEAST_ARM = 0.4  # square card lengths

CARD_SHAPE = 0.69  # width over length
# Points spread over a card, in its own coordinates.
SPREAD = np.array([(u, v) for u in np.linspace(-0.88, 0.88, 9) for v in np.linspace(-0.84, 0.84, 7)])
_SPREAD_ROWS = np.column_stack([SPREAD, np.ones(len(SPREAD))]).astype(complex)
_CORNERS = np.array([[-1.0, -1], [-1, 1], [1, 1], [1, -1]])

Box = tuple[int, int, int, int]  # x0, y0, x1, y1


@dataclass(frozen=True, eq=False)
class Outline:
    centre: Image
    angle: float  # of the long side, in radians
    length: float
    width: float
    _probes: dict[tuple[object, ...], Image] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def xy(self) -> list[float]:
        """The centre in plain numbers, with which `math` is ten times as fast."""
        return list(self.centre.tolist())

    @cached_property
    def size(self) -> float:
        """The length that the card would have if it were seen squarely."""
        return math.sqrt(self.length * self.width / CARD_SHAPE)

    def probe(self, plane: Image, grow: float = 1.0, cell: int = CELL) -> Image:
        """A map's values at points spread over the card."""
        key = grow, cell, plane.shape
        if (places := self._probes.get(key)) is None:
            (x, y), (along, across) = self.xy, self._halves
            steps = _SPREAD_ROWS @ np.array([along * grow, across * grow, complex(x, y)])
            columns, rows = (steps.view(float) / cell).astype(np.intp).reshape(-1, 2).T
            places = self._probes[key] = np.ravel_multi_index((rows, columns), plane.shape, mode="clip")
        return plane.take(places)

    def share(self, plane: Image, grow: float = 1.0) -> float:
        """A map's mean over the card."""
        return float(np.add.reduce(self.probe(plane, grow))) / len(SPREAD)

    def holds(self, point: Image, grow: float = 1.0) -> bool:
        (x, y), cos, sin = (point - self.centre).tolist(), math.cos(self.angle), math.sin(self.angle)
        return bool(
            2 * abs(x * cos + y * sin) < grow * self.length and 2 * abs(y * cos - x * sin) < grow * self.width
        )

    @cached_property
    def axes(self) -> Image:
        """Unit vectors along the card, then across it."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return np.array([[cos, sin], [-sin, cos]])

    @cached_property
    def _halves(self) -> tuple[complex, complex]:
        """From the centre to an end, and to a side."""
        turn = cmath.rect(0.5, self.angle)
        return turn * self.length, turn * 1j * self.width

    @cached_property
    def cells(self) -> Image:
        """The corners, on the map."""
        return (self.corners(1.05) / CELL).round().astype(np.int32)

    def corners(self, grow: float = 1.0) -> Image:
        return self.grid(_CORNERS * grow)

    def grid(self, steps: Image) -> Image:
        """The points at these local positions."""
        return np.asarray(self.centre + steps @ np.array(self._halves).view(float).reshape(2, 2))


@dataclass(frozen=True)
class TopCard:
    outline: Outline
    face_up: bool
    showing: float


@dataclass(frozen=True, eq=False)
class Hand:
    fingertips: Image
    heading: Image  # a unit vector, from wrist to fingers
    middle: Image  # of the part that shows
    area: float


class Survey:
    def __init__(self, network: Network, width: int, height: int) -> None:
        self._network = network
        self.size = width + -width % STRIDE, height + -height % STRIDE
        self._seen = width // CELL, height // CELL  # the rest of the map is padding
        self.map = np.zeros((CHANNELS, self.size[1] // CELL, self.size[0] // CELL), np.float32)

    def refresh(self, image: Image, box: Box, margin: int) -> None:
        self.refresh_all(image, [box], margin)

    def refresh_all(self, image: Image, boxes: Sequence[Box], margin: int) -> None:
        """Maps the boxes again, looking `margin` pixels beyond them for context."""
        for cells, mapped in map_on_cores(lambda box: self._mapped(image, box, margin), boxes):
            self.map[:, *cells] = mapped

    def _mapped(self, image: Image, box: Box, margin: int) -> tuple[tuple[slice, slice], Image]:
        x0, y0, x1, y1 = box
        (left, right), (top, bottom) = (
            _widened(x0, x1, margin, self.size[0]),
            _widened(y0, y1, margin, self.size[1]),
        )
        part = image[top:bottom, left:right]
        if part.shape[:2] != (bottom - top, right - left):
            part = cv2.copyMakeBorder(
                part, 0, bottom - top - part.shape[0], 0, right - left - part.shape[1], cv2.BORDER_REPLICATE
            )
        mapped = self._network.of_picture(part)
        rows, columns = slice(y0 // CELL, -(-y1 // CELL)), slice(x0 // CELL, -(-x1 // CELL))
        return (rows, columns), mapped[
            :,
            rows.start - top // CELL : rows.stop - top // CELL,
            columns.start - left // CELL : columns.stop - left // CELL,
        ]

    def drop_scraps_of_arm(self, card_length: float) -> None:
        """Wood grain and patterned cloth pass for skin in patches. A real hand is larger than a card."""
        plane = self.map[ARM]
        is_arm = plane > 0.1
        count, patches = cv2.connectedComponents(is_arm.view(np.uint8))
        is_scrap = np.bincount(patches[is_arm], minlength=count) < LEAST_ARM * (card_length / CELL) ** 2
        is_scrap[0] = False
        # Fingertips at the edge of the picture belong to an arm beyond it.
        width, height = self._seen
        is_scrap[np.concatenate([patches[0], patches[height - 1], patches[:, 0], patches[:, width - 1]])] = (
            False
        )
        if is_scrap[1:].any():
            plane[is_scrap.take(patches)] = 0

    def top_cards(self, ignoring: Iterable[Outline] = ()) -> list[TopCard]:
        """Every cell of an uncovered card votes for that card's centre."""
        strength = np.minimum(self.map[FACE] + self.map[BACK], 1) * self.map[TOP]
        for outline in ignoring:
            cv2.fillConvexPoly(strength, outline.cells, 0.0)
        cells, weights, points = self._cells_over(strength, 0.25)
        if not len(cells):
            return []
        votes = points + cells[:, TO_CENTRE] * CARD_UNIT
        peaks = _peaks(votes, weights, strength.shape)
        if not len(peaks):
            return []
        distances = (peaks**2).sum(axis=1)[:, None] - 2 * peaks @ votes.T + (votes**2).sum(axis=1)
        members = weights * (distances <= np.minimum(distances.min(axis=0), VOTE_REACH**2))
        totals = members.sum(axis=1) + 1e-6
        cards = []
        for total, centre, mean in zip(
            totals, members @ votes / totals[:, None], members @ cells / totals[:, None], strict=True
        ):
            length, width = np.maximum((mean[SIDES] + 2) * CARD_UNIT, 4).tolist()
            showing = float(total) * CELL**2 / (length * width)
            if showing >= LEAST_SHOWING:
                cos, sin = mean[AXIS].tolist()
                outline = Outline(centre, math.atan2(sin, cos) / 2, length, width)
                cards.append(TopCard(outline, bool(mean[FACE] > mean[BACK]), showing))
        return cards

    def hands(self, card_length: float, where: Image | bool = True) -> list[Hand]:
        """Cells vote for their fingertips and heading together, which parts hands that lie on one another."""
        cells, weights, points = self._cells_over(self.map[ARM] * self.map[HAND] * where, 0.4)
        tips = points + cells[:, TO_FINGERTIPS] * ARM_UNIT
        votes = np.column_stack([tips, cells[:, HEADING] * card_length * 0.7])
        hands = []
        for members in _clusters(votes, weights, 0.6 * card_length, least=0.15 * (card_length / CELL) ** 2):
            area = float(weights[members].sum()) * CELL**2
            if area > 0.15 * card_length**2:
                heading = weights[members] @ cells[members, HEADING]
                # Cells near the tips know best where they are.
                trust = weights[members] / (0.3 + np.linalg.norm(cells[members, TO_FINGERTIPS], axis=1)) ** 2
                middle = np.average(points[members], axis=0, weights=weights[members])
                heading /= max(float(np.hypot(*heading)), 1e-6)
                hands.append(Hand(trust @ tips[members] / trust.sum(), heading, middle, area))
        return hands

    def _cells_over(self, strength: Image, least: float) -> tuple[Image, Image, Image]:
        """The channels, the strength and the pixel of each cell that is stronger than this."""
        places = np.flatnonzero(strength > least)
        cells = self.map.reshape(CHANNELS, -1).take(places, axis=1).T
        return cells, strength.take(places), _pixels(places, strength.shape)


def sample(plane: Image, points: Image, cell: int = CELL) -> Image:
    """A map's values at these pixels; those outside it take the nearest edge's."""
    cells = _cells(points, plane.shape, cell)
    return np.asarray(plane[cells[..., 1], cells[..., 0]])


def _cells(points: Image, shape: tuple[int, ...], cell: int) -> Image:
    return np.asarray(np.minimum(np.maximum(points / cell, 0), (shape[1] - 1, shape[0] - 1))).astype(np.intp)


def _pixels(places: Image, shape: tuple[int, ...]) -> Image:
    """Where these cells of a flattened map lie."""
    return _all_pixels(shape).take(places, axis=0)


@lru_cache(maxsize=4)
def _all_pixels(shape: tuple[int, ...]) -> Image:
    return (np.indices(shape)[::-1].reshape(2, -1).T * CELL + 0.5).astype(np.float32, order="C")


def _widened(start: int, end: int, margin: int, limit: int) -> tuple[int, int]:
    """A stretch that holds this one and its margins, and that the network can take."""
    length = min(-(-(end - start + 2 * margin + CELL) // STRIDE) * STRIDE, limit)
    first = min(max((start + end - length) // 2 // CELL * CELL, 0), limit - length)
    return first, first + length


def _peaks(votes: Image, weights: Image, shape: tuple[int, ...]) -> Image:
    """The pixels where votes crowd most."""
    tally = np.bincount(_cells(votes + CELL / 2, shape, CELL) @ (1, shape[1]), weights, shape[0] * shape[1])
    crowding = cv2.GaussianBlur(tally.reshape(shape).astype(np.float32), (5, 5), 1)
    is_peak = (crowding > 0.5) & (crowding == cv2.dilate(crowding, np.ones((7, 7), np.uint8)))
    return _pixels(np.flatnonzero(is_peak), shape)


def _clusters(votes: Image, weights: Image, radius: float, least: float) -> list[Image]:
    """The rows of the votes that crowd together, starting from the busiest square of a coarse grid."""
    squares = (votes // radius).astype(np.int64) @ (1024 ** np.arange(votes.shape[1]))
    _, square_of = np.unique(squares, return_inverse=True)
    lengths, free, clusters = np.einsum("ij,ij->i", votes, votes), weights.copy(), []
    while free.sum() > least:
        members = np.flatnonzero((square_of == np.bincount(square_of, free).argmax()) & (free > 0))
        if len(members) < least / 4:
            break
        for _ in range(2):
            middle = votes[members].sum(axis=0) / len(members)
            near = np.flatnonzero((lengths - 2 * votes @ middle < radius**2 - middle @ middle) & (free > 0))
            members = near if len(near) else members
        if free[members].sum() > least:
            clusters.append(members)
        free[members] = 0
    return clusters
