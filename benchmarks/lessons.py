"""The rendered games that the tracker's weights are fitted on: what was observed, and what happened."""

import json
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from datasets.art import Art
from datasets.games import CARD_FOULS, HAND_FOULS, MALICE, SLAPPING, SPEED, SPIT, RenderedGame, Settings
from referee.record import Record, read_record
from vision.detection.detector import Detector
from vision.table.observation import Observation, Place
from vision.table.recording import Entry, RecordingWriter, read_recording
from vision.watcher import TableWatcher

SECONDS = 24


@dataclass
class Lesson:
    record: Record
    entries: list[Entry]
    hands: dict[
        float, list[tuple[Place, str]]
    ]  # at each observation: the fingertips, and what they are doing

    @classmethod
    def load(cls, recording: Path) -> "Lesson":
        truth = json.loads(recording.with_suffix(".json").read_text("utf-8"))
        hands = {t: [(complex(x, y), doing) for x, y, doing in row] for t, row in truth["hands"]}
        return cls(read_record(truth["record"]), list(read_recording(recording)), hands)


def settings_of(seed: int) -> Settings:
    """Most games are honest, as most real ones are. The seed also picks which part of one is shown."""

    def fouls(game: str, count: int) -> tuple[str, ...]:
        kinds = [foul for foul in CARD_FOULS[game] if foul not in ("no-stacking", "rank")]
        return ("rank", *np.random.default_rng(seed).permutation(kinds)[:count].tolist())

    ending: dict[str, Any] = {"game": SPIT, "start": "last-cards"}
    slapping = SLAPPING[seed // 13 % len(SLAPPING)]
    kinds: list[dict[str, Any]] = [
        {"game": SPIT},
        {"game": SPEED, "start": "dealt"},
        {"game": slapping, "start": "dealt"},
        {"game": MALICE},
        ending,
        {"game": SPIT, "start": "dealt", "fouls": fouls(SPIT, 4), "fouls_stand": seed % 3 == 0},
        {"game": slapping, "start": "dealt", "fouls": CARD_FOULS[slapping]},
        {"game": MALICE, "start": "dealt", "fouls": fouls(MALICE, 3), "fouls_stand": seed % 3 == 0},
        ending | {"fouls": ("not-your-choice", "handled-pile")[seed % 2 :]},
        {"game": SPEED, "fouls": CARD_FOULS[SPEED], "fouls_stand": seed % 3 == 0},
        {"game": SPIT, "start": "dealt", "fouls": HAND_FOULS[::2]},
        ending,
        {"game": SPIT, "start": "mid-round"},
    ]
    return Settings.varied(seed, seconds=SECONDS, **kinds[seed % len(kinds)])


def record_lesson(seed: int, art: Art | None, detector: Detector, recording: Path) -> None:
    game = RenderedGame(settings_of(seed), art)
    watcher = TableWatcher(game.settings.game, game.settings.rules, detector=detector)
    hands: list[object] = []

    def note_hands(entry: Entry) -> None:
        if isinstance(entry, Observation):
            true = game.hands(entry.t)
            tips = (watcher.place_at(hand.fingertips) or 0j for hand in true)
            row = [
                [round(at.real, 2), round(at.imag, 2), h.activity] for at, h in zip(tips, true, strict=True)
            ]
            hands.append([entry.t, row])

    with closing(RecordingWriter(recording.with_suffix(".part"))) as writer:
        watcher.listeners += [writer.add, note_hands]
        for frame in game.frames():
            watcher.update(frame)
    recording.with_suffix(".json").write_text(json.dumps({"record": game.record, "hands": hands}), "utf-8")
    recording.with_suffix(".part").replace(recording)
