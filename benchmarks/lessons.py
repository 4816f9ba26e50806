"""The rendered games that the tracker's weights are fitted on: what was observed, and what happened."""

import json
from bisect import bisect
from contextlib import closing
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from datasets.art import Art
from datasets.chance import log_uniform, pick
from datasets.games import CARD_FOULS, HAND_FOULS, MALICE, SLAPPING, SPEED, SPIT, RenderedGame, Settings
from datasets.games.rendered_game import Point
from referee.record import Record, read_record
from vision.detection.detector import Detector
from vision.table.observation import Observation, Place
from vision.table.recording import Entry, RecordingWriter, read_recording
from vision.watcher import TableWatcher

SECONDS = 24
# Slaps are rare in whole games, so these lessons are short, and all about them.
GAME_SEEDS, SLAP_SEEDS = range(71000, 71285), range(72000, 72180)
# In card lengths: a true card is this near what shows it.
SAME_PLACE = 0.5


class Truth(NamedTuple):
    """How things really stood at one observation."""

    t: float
    hands: list[tuple[Place, str]]  # the fingertips, and what they are doing
    tops: list[tuple[Place, str | None]]  # of the piles on the table. A back has no name.


@dataclass
class Lesson:
    record: Record
    entries: list[Entry]
    truths: list[Truth]

    @classmethod
    def load(cls, recording: Path) -> "Lesson":
        saved = json.loads(recording.with_suffix(".json").read_text("utf-8"))
        truths = [
            Truth(t, *([(complex(x, y), what) for x, y, what in row] for row in rows))
            for t, *rows in saved["truths"]
        ]
        return cls(read_record(saved["record"]), list(read_recording(recording)), truths)

    def between(self, start: float, end: float) -> list[Truth]:
        """At least one."""
        first, last = (bisect(self.truths, t, key=attrgetter("t")) for t in (start, end))
        first = max(first - 1, 0)
        return self.truths[first : max(last, first + 1)]


def settings_of(seed: int) -> Settings:
    """Most games are honest, as most real ones are. The seed also picks which part of one is shown."""
    rng = np.random.default_rng(seed)

    def fouling(game: str, count: int) -> dict[str, Any]:
        kinds = [foul for foul in CARD_FOULS[game] if foul != "no-stacking"]
        fouls = tuple(rng.permutation(kinds)[:count].tolist())
        return {"game": game, "start": "dealt", "fouls": fouls, "fouls_stand": bool(rng.random() < 0.4)}

    ending: dict[str, Any] = {"game": SPIT, "start": "last-cards"}
    party = fouling(pick(rng, SLAPPING), 1)
    kinds: list[dict[str, Any]] = [
        {"game": SPIT},
        {"game": SPIT, "start": "mid-round"},
        fouling(SPIT, 6),
        fouling(SPIT, 6),
        {"game": SPIT, "start": "dealt", "fouls": HAND_FOULS[::2]},
        ending,
        ending | {"finish": "race"},
        ending | {"finish": "race", "slap_margin": rng.uniform(0.01, 0.1)},
        ending | {"fouls": pick(rng, (HAND_FOULS[1::2], ("handled-pile",)))},
        {"game": SPEED, "start": "dealt"},
        fouling(SPEED, 1) | {"start": "dealing"},
        {"game": MALICE},
        {"game": MALICE, "start": "dealt", "seconds": 2 * SECONDS},
        {"game": MALICE, "start": "mid-round"},
        fouling(MALICE, 5) | {"seconds": 1.5 * SECONDS},
        party | {"players": 2},
        party,
        party | {"players": int(rng.integers(3, 7))},
        party | {"players": int(rng.integers(3, 7))},
    ]
    if seed in SLAP_SEEDS:
        race = ending | {"finish": "race", "slap_margin": log_uniform(rng, 0.01, 0.3)}
        early = {"game": SPIT, "start": "dealt", "fouls": ("early-slap",), "seconds": SECONDS / 2}
        kinds = [race, race, race, race, ending | {"fouls": ("not-your-choice",)}, early]
    forced: dict[str, Any] = {"seconds": SECONDS} | kinds[seed % len(kinds)]
    return Settings.varied(seed, **forced)


def record_lesson(seed: int, art: Art | None, detector: Detector, recording: Path) -> None:
    game = RenderedGame(settings_of(seed), art)
    watcher = TableWatcher(game.settings.game, game.settings.rules, detector=detector)
    truths: list[object] = []

    def placed(point: Point, what: str | None) -> tuple[float, float, str | None]:
        at = watcher.place_at(point) or 0j
        return round(at.real, 2), round(at.imag, 2), what

    def note_truth(entry: Entry) -> None:
        if isinstance(entry, Observation):
            hands = [placed(hand.fingertips, hand.activity) for hand in game.hands(entry.t)]
            truths.append([entry.t, hands, [placed(top.middle, top.name) for top in game.tops(entry.t)]])

    with closing(RecordingWriter(recording.with_suffix(".part"))) as writer:
        watcher.listeners += [writer.add, note_truth]
        for frame in game.frames():
            watcher.update(frame)
    recording.with_suffix(".json").write_text(json.dumps({"record": game.record, "truths": truths}), "utf-8")
    recording.with_suffix(".part").replace(recording)
