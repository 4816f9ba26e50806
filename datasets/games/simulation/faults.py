"""How often the scanner errs, and examples of each error, as measured through pixels."""

import json
import math
from bisect import bisect
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import Any

from datasets.games.simulation.silhouettes import CardShape
from vision.table.plane import CARD_LENGTH
from vision.table.sighting import SeenCard

FAULTS_FILE = Path(__file__).with_name("faults.json")
# A measured game's own counts are filled out with this many observations' worth of all the games'.
BORROWED = 10
UNSEEN = "unseen"
# A card that is this calm, and is seen as it was at the last look, keeps its sight unchanged.
CALM = "settling", "settled", "quiet"
Counts = dict[str, dict[str, int]]  # by situation, then by outcome


@dataclass
class Faults:
    counts: list[Counts]  # for each measured game
    examples: dict[str, list[list[Any]]]  # of all the games, by kind
    tables: list[dict[str, Any]]  # for each game: its phantoms, and its maps' levels
    made_by: str = ""

    @classmethod
    @cache
    def load(cls, file: Path = FAULTS_FILE) -> "Faults":
        return cls(**json.loads(file.read_text(encoding="utf-8")))

    def save(self, file: Path) -> None:
        fields = {name: getattr(self, name) for name in ("made_by", "counts", "examples", "tables")}
        file.write_text(json.dumps(fields, separators=(",", ":")) + "\n", encoding="utf-8", newline="\n")

    @cached_property
    def pooled(self) -> dict[str, Counter[str]]:
        """All the games' counts, for each situation and for each shorter one that it begins with."""
        pooled: dict[str, Counter[str]] = defaultdict(Counter)
        for counts in self.counts:
            for situation, outcomes in counts.items():
                words = situation.split()
                for length in range(1, len(words) + 1):
                    pooled[" ".join(words[:length])].update(outcomes)
        return dict(pooled)

    @cached_property
    def odds(self) -> list["TableChances"]:
        return [TableChances(own, self.pooled) for own in self.counts]


class TableChances(dict[str, tuple[list[str], list[float]]]):
    """The outcomes of each situation at one measured table, with their running totals of chance."""

    def __init__(self, own: Counts, pooled: dict[str, Counter[str]]) -> None:
        self._own, self._pooled = own, pooled

    def __missing__(self, situation: str) -> tuple[list[str], list[float]]:
        known = situation
        while known and known not in self._pooled:
            known = known.rpartition(" ")[0]
        pooled, own = self._pooled.get(known, Counter([UNSEEN])), self._own.get(situation, {})
        weights = [own.get(name, 0) + BORROWED * count / pooled.total() for name, count in pooled.items()]
        self[situation] = list(pooled), [total / sum(weights) for total in accumulate(weights[:-1])]
        return self[situation]

    def draw(self, situation: str, rng: Random) -> str:
        outcomes, totals = self[situation]
        return outcomes[bisect(totals, rng.random())]


@dataclass
class Sight:
    card: CardShape
    seen: SeenCard
    t: float


@dataclass
class SightHistory:
    """How each card has been seen so far. Faults last, so the last outcome is part of each situation."""

    states: dict[tuple[int, bool], str] = field(default_factory=dict)
    sights: dict[int, Sight] = field(default_factory=dict)  # each card's latest
    last_look: float = -math.inf

    def state(self, card: CardShape) -> str:
        """Its outcome at the last look; if it was unseen then, how it was seen before."""
        outcome = self.states.get((card.index, card.face_up))
        sight = self.sights.get(card.index)
        if outcome is None:
            return UNSEEN
        return outcome if sight and sight.t == self.last_look else "was-" + outcome.removesuffix("-held")

    def note(self, card: CardShape, outcome: str, seen: SeenCard, t: float) -> None:
        self.states[card.index, card.face_up] = outcome
        self.sights[card.index] = Sight(card, seen, t)

    def forerunner(self, card: CardShape, face_up: bool, t: float) -> Sight | None:
        """What was last seen in this card's place, if its key could pass to this card."""
        latest = self.sights.get(card.index)
        if not (latest and latest.card is card and latest.t == self.last_look):
            near = (
                s for s in self.sights.values() if math.dist(s.card.centre, card.centre) < 0.25 * CARD_LENGTH
            )
            latest = max((s for s in near if s.t < t), key=lambda sight: sight.t, default=None)
        return latest if latest and latest.seen.face_up == face_up else None

    def key_situation(self, card: CardShape, before: Sight, outcome: str, calm: str) -> str:
        own = before.card.index == card.index
        last = self.states.get((card.index, card.face_up), UNSEEN)
        verdict = outcome.removesuffix("-held")
        whose = ("same" if last.removesuffix("-held") == verdict else "changed") if own else "other"
        unbroken = "unbroken" if before.t == self.last_look else "broken"
        return f"key {'face' if before.seen.face_up else 'back'} {whose} {verdict} {unbroken} {calm}"


def sight_kind(card: CardShape, outcome: str) -> str:
    return f"{'face' if card.face_up else 'back'} {outcome}"


def since_kind(card: CardShape, face_up: bool, t: float) -> tuple[str, float]:
    """Which examples give the error in a new sight's `since`, and the time that they count from."""
    if face_up and card.landed > t - 1.5:
        return "since landing", min(card.landed, t)
    return "since face" if face_up else "since back", t


def heap_situation(depth: int, held: bool) -> str:
    return f"heap {min(depth, 4)} {'held' if held else 'free'}"
