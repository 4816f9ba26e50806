"""Sightings straight from a stage's tracks, with no pixels, and with the scanner's measured faults."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from random import Random
from typing import Any

import numpy as np

from datasets.games.simulation.exact_view import INDICES, ExactView, pace_of
from datasets.games.simulation.faults import (
    CALM,
    UNSEEN,
    Faults,
    SightHistory,
    heap_situation,
    sight_kind,
    since_kind,
)
from datasets.games.simulation.silhouettes import ArmShape, CardShape
from referee.cards import DECK
from vision.detection.marks import Mark
from vision.detection.survey import Hand, Outline
from vision.media.frames import Image
from vision.table.faces import USUAL_SPAN_SHARE
from vision.table.plane import CARD_LENGTH
from vision.table.sighting import SeenCard, Sighting

RANKS, SUITS = 13, 4
# Examples that stand in where none was measured: a card with no error of place, and likewise a hand.
PLAIN_CARD: list[Any] = [0, 0, 0, 1, 1, 0, 0, []]
PLAIN_HAND = [0, 0, 0, 1]


@dataclass
class _Phantom:
    seen: SeenCard | Hand
    ends: float
    beside: CardShape | None = None  # it goes when this card does


class Simulator:
    """Each game is given the faults of one of the measured games, so that some tables are hard."""

    def __init__(self, view: ExactView, faults: Faults, seed: int, start: float, mirrored: bool) -> None:
        self._start = start  # the stage's time at the first frame
        self._mirrored = mirrored
        self._view, self._examples, self._rng = view, faults.examples, Random(seed)
        table = self._rng.randrange(len(faults.tables))
        self._odds, self._table = faults.odds[table], faults.tables[table]
        view.back_level, view.obstacle_level = self._table["back_level"], self._table["obstacle_level"]
        self._history, self._keys = SightHistory(), count()
        self._errors: dict[int, tuple[list[Any], bool]] = {}  # each card's example, and if it was held then
        self._misread_as: dict[int, int] = {}
        self._hands: dict[object, tuple[str, ArmShape, list[Hand]]] = {}
        self._phantoms: list[_Phantom] = []
        self._buried: list[Mark] = []

    def look(self, t: float) -> Sighting:
        view, history, draw, rng = self._view, self._history, self._odds.draw, self._rng
        stage_time = self._start + t
        view.look(stage_time)
        cards, self._buried = [], []
        for card, situation, calm in view.cards:
            state = history.state(card)
            outcome = draw(f"{situation} {state} {calm}", rng)
            if outcome == UNSEEN:
                continue
            sight = history.sights.get(card.index)
            if sight and outcome == state and calm in CALM:
                sight.t = stage_time
                cards.append(sight.seen)
            else:
                cards.append(self._see(card, outcome, calm, stage_time))
                if outcome != state and card.face_up:
                    self._read_buried(card)
        history.last_look = stage_time
        hands = self._see_hands()
        for phantom in self._haunt(stage_time):
            if isinstance(phantom, SeenCard):
                cards.append(phantom)
            else:
                hands.append(phantom)
        buried, maps = tuple(self._buried), (view.arm_map, view.card_map)
        return Sighting(t, CARD_LENGTH, tuple(cards), buried, tuple(hands), *maps, mirrored=self._mirrored)

    def _see(self, card: CardShape, outcome: str, calm: str, t: float) -> SeenCard:
        history, rng = self._history, self._rng
        verdict, held = outcome.removesuffix("-held"), outcome.endswith("-held")
        face_up = card.face_up != (verdict == "flipped")
        before = history.forerunner(card, face_up, t)
        if before and self._odds.draw(history.key_situation(card, before, outcome, calm), rng) != "kept":
            before = None
        last = history.states.get((card.index, card.face_up), UNSEEN).removesuffix("-held")
        # A first sight under a hand is rough, and is made again when the hand has gone.
        if (
            before
            and before.card.index == card.index
            and last == verdict
            and held >= self._errors[card.index][1]
        ):
            seen = before.seen
            if before.card is not card or held != seen.held:
                outline = seen.outline if before.card is card else _outline(card, self._errors[card.index][0])
                seen = SeenCard(
                    seen.key, outline, face_up, seen.odds, seen.corners, seen.since, held, seen.heaped
                )
        else:
            example = self._example(sight_kind(card, outcome), PLAIN_CARD)
            self._errors[card.index] = example, held
            if before:
                key, since = before.seen.key, before.seen.since
                del history.sights[before.card.index]
            else:
                kind, origin = since_kind(card, face_up, t)
                key, since = next(self._keys), min(origin + self._example(kind, [0])[0], t) - self._start
            heap = self._view.beneath(card)
            heaped = self._odds.draw(heap_situation(len(heap), held), rng) == "heaped"
            odds = self._reading(card, heap, example[6], example[7], lasting=verdict == "wrong")
            seen = SeenCard(
                key, _outline(card, example), face_up, odds, example[5], max(since, 0), held, heaped
            )
        history.note(card, outcome, seen, t)
        return seen

    def _example(self, kind: str, plain: list[Any]) -> list[Any]:
        examples = self._examples.get(kind)
        return examples[int(self._rng.random() * len(examples))] if examples else plain

    def _reading(
        self, card: CardShape, heap: list[CardShape], rest: float, guesses: list[Any], lasting: bool = False
    ) -> Image:
        """Each guess is a chance, and how the card that it names is related to the true one."""
        odds = np.full(len(DECK), rest / len(DECK))
        named: set[int] = set()
        for relation, chance in guesses:
            number = self._relative(card.number, relation, heap)
            if lasting and not named:
                if card.number in self._misread_as and self._odds.draw("misread", self._rng) == "alike":
                    number = self._misread_as[card.number]
                self._misread_as[card.number] = number
            if number not in named:
                named.add(number)
                odds[number] += chance
        return odds

    def _relative(self, number: int, relation: str, heap: list[CardShape]) -> int:
        suit, rank = divmod(number, RANKS)
        if relation == "true":
            return number
        if relation == "under" and heap:
            depth: int = self._example("depth", [0])[0]
            return heap[min(depth, len(heap) - 1)].number
        if relation != "rank":
            suit = self._rng.choices(range(SUITS), self._confusions["suit", suit])[0]
        if relation != "suit":
            rank = self._rng.choices(range(RANKS), self._confusions["rank", rank])[0]
        return suit * RANKS + rank

    @cached_property
    def _confusions(self) -> dict[tuple[str, int], list[float]]:
        """What each rank and suit is mistaken for. A mistake that was never measured can still happen."""
        confusions = {}
        for part, size in ("rank", RANKS), ("suit", SUITS):
            seen = Counter(map(tuple, self._examples.get(f"confused {part}", [])))
            for true in range(size):
                confusions[part, true] = [(seen[true, read] + 0.3) * (read != true) for read in range(size)]
        return confusions

    def _read_buried(self, top: CardShape) -> None:
        for card, corner in self._view.buried_indices(top):
            if self._odds.draw("buried", self._rng) == "read":
                along, across = INDICES[corner]
                step = math.copysign(USUAL_SPAN_SHARE, along)
                keypoints = np.array([card.point(along + step, across), card.point(along - step, across)])
                reading = self._example("buried", [0, [["true", 1.0]]])
                self._buried.append(Mark(keypoints, self._reading(card, [], *reading)))

    def _see_hands(self) -> list[Hand]:
        before, self._hands = self._hands, {}
        for arm, situation in self._view.arms:
            state, shape, hands = before.get(arm.owner, (UNSEEN, None, []))
            outcome = self._odds.draw(f"{situation} {state} {pace_of(arm)}", self._rng)
            if outcome != state or shape is not arm:
                kinds = {"seen": [situation], "doubled": [situation, "double"]}.get(outcome, [])
                hands = [_hand(arm, *self._example(kind, PLAIN_HAND)) for kind in kinds]
            self._hands[arm.owner] = outcome, arm, hands
        return [hand for _, _, hands in self._hands.values() for hand in hands]

    def _haunt(self, t: float) -> list[SeenCard | Hand]:
        """Cards and hands that are not there."""
        phantoms = self._table["phantoms"]
        if self._rng.random() * self._table["looks"] < len(phantoms):
            self._conjure(t, *self._rng.choice(phantoms))
        if self._phantoms:
            there = {card for card, _, _ in self._view.cards}
            self._phantoms = [
                p for p in self._phantoms if t <= p.ends and (not p.beside or p.beside in there)
            ]
        return [phantom.seen for phantom in self._phantoms]

    def _conjure(self, t: float, seconds: float, where: str, x: float, y: float, *looks: Any) -> None:
        """`where` is "hand" or "table" for a place in the picture, or the situation of a card to lie by."""
        view, ends = self._view, t + seconds + 0.01
        point = x * view.projection.size[0], y * view.projection.size[1]
        if where == "hand":
            heading = np.array([math.cos(looks[0]), math.sin(looks[0])])
            hand = Hand(
                np.array(point), heading, point - heading * CARD_LENGTH / 2, looks[1] * CARD_LENGTH**2
            )
            self._phantoms.append(_Phantom(hand, ends))
            return
        anywhere = where == "table"
        cards = [card for card, situation, _ in view.cards if anywhere or situation.startswith(where)]
        if not cards or (anywhere and not view.is_clear_of_cards(point)):
            return
        card, (face_up, held, angle, length, width, corners, *reading) = self._rng.choice(cards), looks
        if not anywhere:
            point, angle = card.point(x, y), angle + card.sides[0]
        outline = Outline(np.array(point), angle, length * CARD_LENGTH, width * CARD_LENGTH)
        odds = self._reading(card, view.beneath(card), *reading)
        seen = SeenCard(next(self._keys), outline, face_up, odds, corners, t - self._start, held)
        self._phantoms.append(_Phantom(seen, ends, None if anywhere else card))


def _outline(card: CardShape, example: list[Any]) -> Outline:
    (along, across, turn, longer, wider), (angle, length, width) = example[:5], card.sides
    return Outline(np.array(card.point(along, across)), angle + turn, length * longer, width * wider)


def _hand(arm: ArmShape, ahead: float, aside: float, turn: float, larger: float) -> Hand:
    (x, y), cos, sin = arm.heading, math.cos(turn), math.sin(turn)
    tip = (
        arm.tip[0] + (ahead * x - aside * y) * CARD_LENGTH,
        arm.tip[1] + (ahead * y + aside * x) * CARD_LENGTH,
    )
    points = np.array([tip, (x * cos - y * sin, x * sin + y * cos), arm.middle])
    return Hand(points[0], points[1], points[2], arm.area * larger)
