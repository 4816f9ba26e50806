"""Counts where the scanner's sightings of one game differ from the exact view of it."""

import math
from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from datasets.games.obstacles import Obstacle
from datasets.games.simulation.exact_view import ExactView, pace_of
from datasets.games.simulation.faults import (
    CALM,
    UNSEEN,
    SightHistory,
    heap_situation,
    sight_kind,
    since_kind,
)
from datasets.games.simulation.silhouettes import ArmShape, CardShape
from datasets.sprites import project
from vision.detection.survey import Hand, Outline, sample
from vision.media.frames import Image
from vision.table.plane import CARD_LENGTH
from vision.table.sighting import SeenCard, Sighting

RANKS = 13
# In card lengths: how far a sight may lie from the card or the hand that it is a sight of.
CARD_REACH, HAND_REACH = 0.45, 1.3


class FaultTally:
    def __init__(self, view: ExactView) -> None:
        self._view, self._history = view, SightHistory()
        self.counts: dict[str, Counter[str]] = defaultdict(Counter)
        self.examples: dict[str, list[list[Any]]] = defaultdict(list)
        self._looks = 0
        self._levels: dict[str, list[float]] = {"back_level": [], "obstacle_level": []}
        self._phantoms: list[list[Any]] = []
        self._haunting: dict[object, tuple[float, list[Any]]] = {}  # when each phantom began, and its row
        self._rough: dict[int, bool] = {}
        self._misread_as: dict[int, int] = {}
        self._hands: dict[object, str] = {}

    @property
    def table(self) -> dict[str, Any]:
        levels = {name: round(float(np.mean(seen or [1])), 2) for name, seen in self._levels.items()}
        return levels | {"looks": self._looks, "phantoms": self._phantoms}

    def add(self, sighting: Sighting, t: float, to_view: Image) -> None:
        """`t` is the stage's time, and `to_view` takes the sighting's points to the exact view's."""
        self._view.look(t)
        self._looks += 1
        delay = t - sighting.t
        cards = [
            replace(c, outline=_moved(c.outline, to_view), since=c.since + delay) for c in sighting.cards
        ]
        marks = [mark.moved(project(to_view, mark.keypoints)) for mark in sighting.buried]
        before, self._haunting = self._haunting, {}
        matches, strays = self._matched(cards)
        for card, situation, calm in self._view.cards:
            seen, state = matches.get(card), self._history.state(card)
            outcome = self._outcome(card, seen)
            self.counts[f"{situation} {state} {calm}"][outcome] += 1
            if seen:
                self._note(card, seen, outcome, calm, t)
            if seen and outcome != state and card.face_up:
                for buried, _ in self._view.buried_indices(card):
                    mark = min(marks, key=lambda mark: -mark.odds[buried.number], default=None)
                    self.counts["buried"]["read" if mark and mark.odds[buried.number] > 0.5 else UNSEEN] += 1
        self._history.last_look = t
        for mark in marks:
            near = [
                card for card, _, _ in self._view.cards if math.dist(card.centre, mark.centre) < CARD_LENGTH
            ]
            if near := [other for card in near for other in (card, *self._view.beneath(card))]:
                likeliest = max(near, key=lambda card: mark.odds[card.number])
                self.examples["buried"].append(self._reading(likeliest, mark.odds, []))
        for seen in strays:
            self._haunt(seen.key, before, t, self._phantom_card(seen))
        for number, hand in enumerate(self._stray_hands([_moved_hand(h, to_view) for h in sighting.hands])):
            place = hand.fingertips / self._view.projection.size
            row = [*place, math.atan2(*hand.heading[::-1]), hand.area / CARD_LENGTH**2]
            self._haunt(("hand", number), before, t, ["hand", *_rounded(row)])
        self._note_levels(sighting, np.linalg.inv(to_view))

    def _matched(self, sights: list[SeenCard]) -> tuple[dict[CardShape, SeenCard], list[SeenCard]]:
        pairs = []
        for card, situation, _ in self._view.cards:
            for seen in sights:
                distance = math.dist(card.centre, seen.outline.centre) / CARD_LENGTH
                if distance < CARD_REACH:
                    unlike = (seen.face_up != card.face_up) + ("hidden100" in situation)
                    pairs.append((distance + 0.3 * (unlike - seen.odds[card.number]), card, seen))
        matches: dict[CardShape, SeenCard] = {}
        for _, card, seen in sorted(pairs, key=lambda pair: pair[0]):
            if card not in matches and seen not in matches.values():
                matches[card] = seen
        return matches, [seen for seen in sights if seen not in matches.values()]

    def _outcome(self, card: CardShape, seen: SeenCard | None) -> str:
        if seen is None:
            return UNSEEN
        read = int(seen.odds.argmax())
        if seen.face_up != card.face_up:
            verdict = "flipped"
        elif seen.face_up and seen.card is None:
            verdict = "unread"
        elif not seen.face_up or read == card.number:
            verdict = "right"
        else:
            verdict = "under" if any(other.number == read for other in self._view.beneath(card)) else "wrong"
        return verdict + "-held" * seen.held

    def _note(self, card: CardShape, seen: SeenCard, outcome: str, calm: str, t: float) -> None:
        """Examples are kept only of the sights that the simulator would make afresh."""
        history, verdict = self._history, outcome.removesuffix("-held")
        before = history.forerunner(card, seen.face_up, t)
        kept = before is not None and before.seen.key == seen.key
        if before and not (calm in CALM and outcome == history.state(card)):
            self.counts[history.key_situation(card, before, outcome, calm)]["kept" if kept else "new"] += 1
        last = history.states.get((card.index, card.face_up), UNSEEN).removesuffix("-held")
        own = kept and before is not None and before.card.index == card.index
        history.note(card, outcome, seen, t)
        if own and last == verdict and seen.held >= self._rough[card.index]:
            return
        self._rough[card.index], heap, outline = seen.held, self._view.beneath(card), seen.outline
        angle, length, width = card.sides
        turn = math.remainder(outline.angle - angle, math.pi)
        place = _rounded([*_offset(card, outline), turn, outline.length / length, outline.width / width])
        reading = self._reading(card, seen.odds, heap)
        self.examples[sight_kind(card, outcome)].append([*place, seen.corners, *reading])
        self.counts[heap_situation(len(heap), seen.held)]["heaped" if seen.heaped else "flat"] += 1
        if not kept:
            kind, origin = since_kind(card, seen.face_up, t)
            self.examples[kind].append(_rounded([seen.since - origin]))
        if verdict == "wrong":
            read = int(seen.odds.argmax())
            if card.number in self._misread_as:
                self.counts["misread"]["alike" if self._misread_as[card.number] == read else "otherwise"] += 1
            self._misread_as[card.number] = read

    def _reading(self, card: CardShape, odds: Image, heap: list[CardShape]) -> list[Any]:
        """The chance that is spread thinly, then the best guesses, by their relation to the true card."""
        guesses, under = [], [other.number for other in heap]
        best = [number for number in np.argsort(-odds)[:3].tolist() if odds[number] >= 0.001]
        for number in best:
            (suit, rank), (true_suit, true_rank) = divmod(number, RANKS), divmod(card.number, RANKS)
            relation = "suit" if rank == true_rank else "rank" if suit == true_suit else "other"
            relation = "true" if number == card.number else "under" if number in under else relation
            guesses.append([relation, math.floor(odds[number] * 1000) / 1000])
            if card.face_up and odds[number] > 0.02:
                if relation == "under":
                    self.examples["depth"].append([under.index(number)])
                elif relation in ("rank", "suit"):
                    pair = [true_rank, rank] if relation == "rank" else [true_suit, suit]
                    self.examples[f"confused {relation}"].append(pair)
        return [max(round(float(odds.sum() - odds[best].sum()), 4), 0), guesses]

    def _phantom_card(self, seen: SeenCard) -> list[Any]:
        outline, view = seen.outline, self._view
        where, place, angle = "table", outline.centre / view.projection.size, outline.angle
        reading = [0, [["other", seen.chance]] * (seen.chance > 0)]
        if not view.is_clear_of_cards((outline.centre[0], outline.centre[1])):
            card, where, _ = min(view.cards, key=lambda row: math.dist(row[0].centre, outline.centre))
            place, angle = _offset(card, outline), angle - card.sides[0]
            reading = self._reading(card, seen.odds, view.beneath(card))
        sides = _rounded([angle, outline.length / CARD_LENGTH, outline.width / CARD_LENGTH])
        return [where, *_rounded(place), bool(seen.face_up), bool(seen.held), *sides, seen.corners, *reading]

    def _haunt(
        self, key: object, before: dict[object, tuple[float, list[Any]]], t: float, row: list[Any]
    ) -> None:
        if key not in before:
            before[key] = t, [0, *row]
            self._phantoms.append(before[key][1])
        began, phantom = self._haunting[key] = before[key]
        phantom[0] = round(t - began, 2)

    def _stray_hands(self, hands: list[Hand]) -> list[Hand]:
        def gap(arm: ArmShape, hand: Hand) -> float:
            return (
                math.dist(arm.tip, hand.fingertips) / CARD_LENGTH + float(1 - hand.heading @ arm.heading) / 2
            )

        found: dict[ArmShape, list[Hand]] = {arm: [] for arm, _ in self._view.arms}
        pairs = sorted(((gap(arm, h), arm, h) for arm in found for h in hands), key=lambda pair: pair[0])
        for most in 1, 2:
            for distance, arm, hand in pairs:
                if distance < HAND_REACH and hand in hands and len(found[arm]) < most:
                    found[arm].append(hand)
                    hands.remove(hand)
        before, self._hands = self._hands, {}
        for arm, situation in self._view.arms:
            outcome = self._hands[arm.owner] = (UNSEEN, "seen", "doubled")[len(found[arm])]
            self.counts[f"{situation} {before.get(arm.owner, UNSEEN)} {pace_of(arm)}"][outcome] += 1
            axes = np.array([arm.heading, (-arm.heading[1], arm.heading[0])])
            for kind, hand in zip((situation, "double"), found[arm] if arm.step else (), strict=False):
                offset, heading = axes @ (hand.fingertips - arm.tip) / CARD_LENGTH, axes @ hand.heading
                larger = min(hand.area / arm.area, 3)
                self.examples[kind].append(_rounded([*offset, math.atan2(heading[1], heading[0]), larger]))
        return hands

    def _note_levels(self, sighting: Sighting, from_view: Image) -> None:
        backs = [card.centre for card, situation, _ in self._view.cards if situation == "back top clear"]
        obstacles = [arm.middle for arm, _ in self._view.arms if isinstance(arm.owner, Obstacle)]
        self._levels["back_level"] += sample(sighting.card_map, project(from_view, backs)).tolist()
        self._levels["obstacle_level"] += sample(sighting.arm_map, project(from_view, obstacles)).tolist()


def _moved(outline: Outline, matrix: Image) -> Outline:
    centre, end, side = project(matrix, outline.grid(np.array([(0, 0), (1, 0), (0, 1)])))
    angle = math.atan2(*(end - centre)[::-1])
    return Outline(centre, angle, 2 * math.dist(centre, end), 2 * math.dist(centre, side))


def _moved_hand(hand: Hand, matrix: Image) -> Hand:
    tip, ahead, middle = project(matrix, [hand.fingertips, hand.fingertips + hand.heading, hand.middle])
    scale = max(math.dist(tip, ahead), 1e-6)
    return Hand(tip, (ahead - tip) / scale, middle, hand.area * scale**2)


def _offset(card: CardShape, outline: Outline) -> Image:
    """In half sides of the card, and no further than one that is seen edge on could make believable."""
    axes = np.array([card.along, card.across]).T
    return np.asarray(np.linalg.lstsq(axes, outline.centre - card.centre)[0].clip(-3, 3))


def _rounded(values: Any) -> list[float]:
    return [round(float(value), 2) for value in values]
