"""Sightings in a file, so that a game can be followed again with no pixels.

The file is JSON Lines, compressed with xz; several may be joined end to end.
 A card or a map is written out only when it changes.
"""

import json
import lzma
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from referee.cards import DECK
from referee.errors import BadInput
from vision.arrays import Grid, Odds
from vision.detection.marks import Mark
from vision.detection.survey import Hand, Outline
from vision.table.sighting import SeenCard, Sighting

HEADER = {"format": "cardref sightings", "version": 1}
# A cell of both maps is one letter, with this many steps for each share.
STEPS, FIRST_LETTER = 4, ord("A")
LEAST_ODDS = 1e-5


@dataclass(frozen=True)
class Timing:
    """What the frames round a slap showed, which sightings alone cannot."""

    seen_at: float  # when the hand was first seen at rest
    heading: tuple[float, float]  # and which way it pointed
    t: float  # when it came down
    uncertainty: float


Entry = Sighting | Timing


class RecordingWriter:
    """Writes entries as they come. The file can be read once it is closed."""

    def __init__(self, file: Path | IO[bytes]) -> None:
        self._out = lzma.open(file, "wb", preset=0)  # noqa: SIM115
        self._numbers: dict[SeenCard, int] = {}
        self._maps: object = None
        self._write(HEADER)

    def add(self, entry: Entry) -> None:
        self._write({"timing": astuple(entry)} if isinstance(entry, Timing) else self._line(entry))

    def _write(self, line: object) -> None:
        self._out.write(json.dumps(line, separators=(",", ":")).encode() + b"\n")

    def close(self) -> None:
        self._out.close()

    def _line(self, sighting: Sighting) -> dict[str, object]:
        line: dict[str, object] = {
            "t": sighting.t,
            "length": round(sighting.card_length, 2),
            "cards": [self._numbers[c] if c in self._numbers else _card_row(c) for c in sighting.cards],
            "buried": [[_rounded(m.keypoints), _odds_row(m.odds), m.score] for m in sighting.buried],
            "hands": [_rounded([*h.fingertips, *h.heading, *h.middle, h.area]) for h in sighting.hands],
            "view": [sighting.mirrored, sighting.plane, sighting.blind_since, sighting.from_last_plane],
        }
        if sighting.arm_map is not self._maps:
            self._maps, line["maps"] = sighting.arm_map, [len(sighting.arm_map), _letters(sighting)]
        self._numbers = {card: number for number, card in enumerate(sighting.cards)}
        return line


def write_recording(file: Path | IO[bytes], entries: Iterable[Entry]) -> None:
    with closing(RecordingWriter(file)) as writer:
        for entry in entries:
            writer.add(entry)


def read_recording(file: Path | IO[bytes]) -> Iterator[Entry]:
    try:
        with lzma.open(file, "rt", encoding="utf-8") as lines:
            if json.loads(next(lines, "{}")) != HEADER:
                raise BadInput("these sightings are in a format that this cardref cannot read")
            yield from _entries(line for line in map(json.loads, lines) if line != HEADER)
    except (lzma.LZMAError, EOFError, json.JSONDecodeError, KeyError) as error:
        raise BadInput("the file of sightings is damaged or cut off") from error


def _entries(lines: Iterable[dict[str, Any]]) -> Iterator[Entry]:
    cards: tuple[SeenCard, ...] = ()
    arms: Grid = np.zeros((1, 1))
    faces = arms
    for line in lines:
        if "timing" in line:
            seen_at, heading, t, uncertainty = line["timing"]
            yield Timing(seen_at, tuple(heading), t, uncertainty)
            continue
        if "maps" in line:
            rows, letters = line["maps"]
            cells = np.frombuffer(letters.encode(), np.uint8).reshape(rows, -1) - FIRST_LETTER
            arms, faces = (steps / np.float32(STEPS) for steps in np.divmod(cells, STEPS + 1))
        cards = tuple(cards[row] if isinstance(row, int) else _card(*row) for row in line["cards"])
        buried = tuple(Mark(np.array(points), _odds(odds), score) for points, odds, score in line["buried"])
        hands = tuple(Hand(row[:2], row[2:4], row[4:6], row[6]) for row in np.array(line["hands"]))
        yield Sighting(line["t"], line["length"], cards, buried, hands, arms, faces, *line["view"])


def _letters(sighting: Sighting) -> str:
    arms, cards = (
        (np.minimum(shares, 1) * STEPS + 0.5).astype(np.uint8)
        for shares in (sighting.arm_map, sighting.card_map)
    )
    return str((arms * (STEPS + 1) + cards + FIRST_LETTER).astype(np.uint8).tobytes(), "ascii")


def _card_row(card: SeenCard) -> list[object]:
    outline = card.outline
    place = _rounded([*outline.centre, outline.angle, outline.length, outline.width])
    flags = map(bool, (card.held, card.heaped))
    return [card.key, place, card.face_up, _odds_row(card.odds), card.corners, card.since, *flags]


def _card(key: int, place: list[float], face_up: bool, odds: list[list[Any]], *rest: Any) -> SeenCard:
    return SeenCard(key, Outline(np.array(place[:2]), *place[2:]), face_up, _odds(odds), *rest)


def _odds_row(odds: Odds) -> list[tuple[int, float]]:
    return [(int(n), round(float(odds[n]), 5)) for n in np.flatnonzero(odds > LEAST_ODDS)]


def _odds(row: list[list[Any]]) -> Odds:
    odds = np.zeros(len(DECK))
    for number, chance in row:
        odds[number] = chance
    return odds


def _rounded(values: object) -> Any:
    return np.round(np.asarray(values, float), 2).tolist()
