"""What a faultless eye would see of a stage, and the situation that each card and hand is in.

A situation is a few words, the weightiest first. Faults are counted by them, and drawn by them.
"""

import math
from heapq import heappop, heappush

import cv2
import numpy as np

from datasets.games.hands import Hand
from datasets.games.motion import AIR
from datasets.games.obstacles import Obstacle
from datasets.games.simulation.silhouettes import PLACES, ArmShape, CardShape, Point, Projection
from datasets.games.stage import Stage
from referee.cards import DECK
from vision.detection.survey import CARD_SHAPE, CELL, STRIDE
from vision.media.frames import Image
from vision.table.plane import CARD_LENGTH

NUMBERS = {str(card): number for number, card in enumerate(DECK)}
# Points on a card, in half sides along and across: over its face, just outside its edge, and at its indices.
_FACE = [(u, v) for u in (-0.8, -0.4, 0, 0.4, 0.8) for v in (-0.72, -0.24, 0.24, 0.72)]
_RIM = [(u, v) for u in (-1.05, -0.35, 0.35, 1.05) for v in (-1.05, 1.05)] + [(-1.05, 0), (1.05, 0)]
INDICES = (-0.78, -0.76), (0.78, 0.76)
_PROBES = np.array([(u, v, 1) for u, v in (*_FACE, *_RIM, *INDICES)]) / CELL
_ON_FACE, _AROUND = len(_FACE), len(_FACE) + len(_RIM)
# A hidden point of the face counts for more than all of the rim, so one sum tells both.
_WEIGHTS = np.array([16] * len(_FACE) + [1] * len(_RIM) + [0] * len(INDICES), np.float32)
_COVER = ["clear"] + ["touched"] * 15
_COVER += [f"hidden{20 * min(n // 16 * 5 // _ON_FACE + 1, 5)}" for n in range(16, 16 * _ON_FACE + 16)]
_OVERLAP = ["top"] + ["clipped"] * 4 + ["overlapped"] * 7  # by how many points lie under other cards
_CALM = [
    "stirred",
    "settling",
    "settling",
    "settled",
    "settled",
    "settled",
    "quiet",
]  # by looks since a change
# Pixels a look. A faster card is a blur.
CREEPING, FASTEST = 3.0, 14.0


class ExactView:
    """Times must rise from look to look. `matrix` is the camera's, for a picture of the settings' size."""

    def __init__(self, stage: Stage, matrix: Image) -> None:
        self._stage = stage
        whole, piles = Projection(matrix, stage.settings.size), [pile for s in stage.seats for pile in s.row]
        areas = []
        for pile in piles or stage.centre:
            shape = whole.card(0, 0, stage.pieces[0].track.at(0)._replace(pose=pile.spot), 0)
            areas.append(shape.sides[1] * shape.sides[2])
        scale = CARD_LENGTH / math.sqrt(float(np.median(areas)) / CARD_SHAPE)
        width, height = (round(side * scale) for side in stage.settings.size)
        self.projection = Projection(np.diag([scale, scale, 1]) @ matrix, (width, height))
        self._cells = width // CELL, height // CELL
        self._shape = (height + -height % STRIDE) // CELL, (width + -width % STRIDE) // CELL
        # Each map has one cell more, which stands for everything outside the picture.
        self._outside = self._shape[0] * self._shape[1]
        self._labels = np.zeros(self._outside + 1, np.uint8)  # one more than the index of the card that shows
        self._hidden = np.ones(self._outside + 1, np.float32)
        self._probes = np.full((len(stage.pieces), len(_PROBES)), self._outside)
        self._own_labels = np.arange(1, len(stage.pieces) + 1, dtype=np.uint8)[:, None]
        self._waking = [(-math.inf, index) for index in range(len(stage.pieces))]
        self._resting: dict[int, CardShape] = {}
        self._moving: dict[int, CardShape] = {}
        self._tops: list[tuple[CardShape, str]] = []
        self._top_probes = self._probes[:0]
        self._covers: list[int] = []
        self._changes: dict[int, tuple[int, str, int]] = {}  # each card's cover, overlap, and when they began
        self._limbs: dict[Hand | Obstacle, tuple[ArmShape, float]] = {}  # and until when each is still
        self._looks = 0
        self._passing: list[tuple[CardShape, str]] = []
        #: What is drawn in the maps for the back of a card and for an obstacle.
        self.back_level = self.obstacle_level = 1.0
        blank: Image = np.zeros(self._shape, np.float32)
        self._lying_map = self._bare = self.arm_map = self.card_map = blank
        self.cards: list[tuple[CardShape, str, str]] = []  # each with its situation, and how calm it is
        self.arms: list[tuple[ArmShape, str]] = []
        self.changed = True

    def look(self, t: float) -> None:
        self._looks += 1
        had_moving = bool(self._moving)
        restacked = self._move_cards(t)
        if restacked:
            self._stack()
        self.changed = self._move_arms(t) or restacked or had_moving or bool(self._moving)
        if self.changed:
            self._draw()
        self.cards, changes, now = [], self._changes, self._looks
        for (card, overlap), cover in zip(self._tops, self._covers, strict=True):
            last = changes.get(card.index)
            if last is None or last[0] != cover or last[1] != overlap:
                last = changes[card.index] = cover, overlap, now
            self.cards.append((card, overlap + _COVER[cover], _CALM[min(now - last[2], 6)]))
        for card, situation in self._passing:
            self.cards.append((card, situation, "creeping" if card.step < CREEPING else "moving"))

    def beneath(self, card: CardShape) -> list[CardShape]:
        """The face-up cards of its heap, the highest first."""
        heap = [
            other
            for other in self._resting.values()
            if other.face_up
            and other.layer < card.layer
            and math.dist(other.centre, card.centre) < 0.6 * CARD_LENGTH
        ]
        return sorted(heap, key=lambda other: -other.layer)

    def buried_indices(self, card: CardShape) -> list[tuple[CardShape, int]]:
        """The indices that show round a card, as the cards that they are on and which of INDICES."""
        labels, hidden = self._labels, self._hidden
        return [
            (other, corner)
            for other in self.beneath(card)
            for corner, cell in enumerate(self._probes[other.index, _AROUND:].tolist())
            if labels[cell] == other.index + 1 and not hidden[cell]
        ]

    def is_clear_of_cards(self, point: Point) -> bool:
        return all(math.dist(point, card.centre) > CARD_LENGTH for card, _, _ in self.cards)

    def _move_cards(self, t: float) -> bool:
        """Says whether any has come to rest, or left it."""
        before, self._moving, restacked = self._moving, {}, False
        due = list(before)
        while self._waking and self._waking[0][0] <= t:
            due.append(heappop(self._waking)[1])
        for index in due:
            piece = self._stage.pieces[index]
            since, until = piece.track.rest(t)
            card = self.projection.card(index, NUMBERS[piece.name], piece.track.at(t), since)
            lay = self._resting.pop(index, None)
            restacked = restacked or lay is not None or since <= t
            self._changes.pop(index, None)
            if since <= t:
                self._resting[index], self._probes[index] = card, self._probes_of(card)
                heappush(self._waking, (until, index))
            else:
                card.step = math.dist(card.centre, (lay or before.get(index, card)).centre)
                self._moving[index] = card
        return restacked

    def _probes_of(self, card: CardShape) -> Image:
        cells = np.floor(_PROBES @ (card.along, card.across, card.centre)).astype(np.intp)
        inside = (cells.view(np.uintp) < self._cells).all(axis=1)  # a negative number becomes a huge one
        return np.where(inside, cells[:, 1] * self._shape[1] + cells[:, 0], self._outside)

    def _stack(self) -> None:
        self._labels[:] = 0
        labels, levels = self._labels[:-1].reshape(self._shape), np.zeros(256, np.float32)
        for card in sorted(self._resting.values(), key=lambda card: card.layer):
            cv2.fillConvexPoly(labels, card.polygon, card.index + 1, cv2.LINE_8, PLACES)
            levels[card.index + 1] = 1 if card.face_up else self.back_level
        self._lying_map, self._bare = cv2.LUT(labels, levels), (labels == 0).astype(np.float32)
        face = self._probes[:, :_ON_FACE]
        inside = face != self._outside
        under = ((self._labels[face] != self._own_labels) & inside).sum(axis=1).tolist()
        shown = inside.sum(axis=1).tolist()
        self._tops = [
            (card, f"{'face' if card.face_up else 'back'} {_OVERLAP[under[index]]} ")
            for index, card in self._resting.items()
            if under[index] < len(_OVERLAP) and shown[index] - under[index] > _ON_FACE / 5
        ]
        indices = [card.index for card, _ in self._tops]
        self._changes = {index: self._changes[index] for index in indices if index in self._changes}
        self._top_probes = self._probes[indices]

    def _move_arms(self, t: float) -> bool:
        before, self._limbs = self._limbs, {}
        changed = False
        owners: list[Hand | Obstacle] = [*self._stage.hands]
        for owner in owners + [obstacle for obstacle in self._stage.obstacles if obstacle.is_there(t)]:
            last, until = before.get(owner, (None, t))
            if last is None or t >= until:
                moment, (since, until) = owner.track.at(t), owner.track.rest(t)
                is_hand = isinstance(owner, Hand)
                arm = (
                    self.projection.arm(owner, moment)
                    if isinstance(owner, Hand)
                    else self.projection.obstacle(owner, moment)
                )
                arm.step = math.dist(arm.tip, last.tip) if last else 0
                changed = changed or not is_hand or last is None or arm.showing + last.showing > 0
                last, until = arm, until if since <= t else t
            else:
                last.step = 0
            self._limbs[owner] = last, until
        arms = [arm for arm, _ in self._limbs.values() if arm.showing]
        self.arms = [(arm, _arm_situation(arm, arms)) for arm in arms]
        return changed or len(before) != len(self._limbs)

    def _draw(self) -> None:
        """Maps are made afresh, since sightings keep them."""
        hidden, cards = self._hidden[:-1].reshape(self._shape), self._lying_map.copy()
        hidden[:] = 0
        arms = sorted((arm for arm, _ in self.arms), key=lambda arm: arm.layer)
        for arm in arms:
            for polygon in arm.polygons:
                cv2.fillConvexPoly(hidden, polygon, 1.0, cv2.LINE_8, PLACES)
            if arm.layer < 0:  # it holds a pack from below
                hidden *= self._bare
        self.arm_map = hidden.copy()
        for arm in arms:
            for polygon in arm.polygons if arm.layer > 1.5 * AIR else ():
                cv2.fillConvexPoly(self.arm_map, polygon, self.obstacle_level, cv2.LINE_8, PLACES)
        flying: list[CardShape] = []
        self._passing = []
        for card in sorted(self._moving.values(), key=lambda card: -card.layer):
            nearest = min((math.dist(card.centre, other.centre) for other in flying), default=math.inf)
            if nearest > CELL:
                flying.append(card)
                cv2.fillConvexPoly(cards, card.polygon, 1 if card.face_up else self.back_level, 8, PLACES)
            if nearest > 0.6 * CARD_LENGTH and card.step < FASTEST:
                cover = _COVER[int(self._hidden[self._probes_of(card)] @ _WEIGHTS)]
                self._passing.append((card, f"{'face' if card.face_up else 'back'} loose {cover}"))
        self.card_map = cv2.threshold(cards - hidden, 0, 0, cv2.THRESH_TOZERO)[1]
        for card in flying:
            cv2.fillConvexPoly(hidden, card.polygon, 1.0, cv2.LINE_8, PLACES)
        self._covers = (self._hidden[self._top_probes] @ _WEIGHTS).astype(np.intp).tolist()


def _arm_situation(arm: ArmShape, arms: list[ArmShape]) -> str:
    kind = arm.owner.kind if isinstance(arm.owner, Obstacle) else "hand"
    showing = "whole" if arm.showing > 0.6 else "part" if arm.showing > 0.25 else "tips"
    near = [other.layer for other in arms if math.dist(other.middle, arm.middle) < 1.1 * CARD_LENGTH]
    company = "alone" if len(near) == 1 else "under" if max(near) > arm.layer else "over"
    return f"{kind} {showing} {company}"


def pace_of(arm: ArmShape) -> str:
    return "quiet" if not arm.step else "slow" if arm.step < FASTEST else "fast"
