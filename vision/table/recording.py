"""Sightings in a file, so that a game can be followed again with no pixels.

The file is JSON Lines, compressed with xz. A card or a map is written out only when it changes.
"""

import json
import lzma
from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from referee.cards import DECK
from referee.errors import BadInput
from vision.detection.marks import Mark
from vision.detection.survey import Hand, Outline
from vision.media.frames import Image
from vision.table.sighting import SeenCard, Sighting

HEADER = {"format": "cardref sightings", "version": 1}
# A cell of both maps is one letter, with this many steps for each share.
STEPS, FIRST_LETTER = 4, ord("A")
LEAST_ODDS = 1e-5


@dataclass(frozen=True)
class Timing:
    """What the frames round a slap showed, which sightings alone cannot."""

    seen_at: float  # when the hand was first seen at rest
    x: float  # and where its fingertips were
    y: float
    t: float  # when it came down
    uncertainty: float


Entry = Sighting | Timing


def write_recording(file: Path | IO[bytes], entries: Iterable[Entry]) -> None:
    numbers: dict[SeenCard, int] = {}
    maps = None
    with lzma.open(file, "wt", preset=1, encoding="utf-8") as out:
        print(json.dumps(HEADER), file=out)
        for entry in entries:
            if isinstance(entry, Timing):
                print(json.dumps({"timing": astuple(entry)}), file=out)
                continue
            line = {
                "t": entry.t,
                "length": round(entry.card_length, 2),
                "cards": [numbers[card] if card in numbers else _card_row(card) for card in entry.cards],
                "buried": [[_rounded(m.keypoints), _odds_row(m.odds), m.score] for m in entry.buried],
                "hands": [_rounded([*h.fingertips, *h.heading, *h.middle, h.area]) for h in entry.hands],
                "view": [entry.mirrored, entry.plane, entry.blind_since],
            }
            if entry.arm_map is not maps:
                maps, line["maps"] = entry.arm_map, [len(entry.arm_map), _letters(entry)]
            numbers = {card: number for number, card in enumerate(entry.cards)}
            print(json.dumps(line, separators=(",", ":")), file=out)


def read_recording(file: Path | IO[bytes]) -> Iterator[Entry]:
    try:
        with lzma.open(file, "rt", encoding="utf-8") as lines:
            if json.loads(next(lines, "{}")) != HEADER:
                raise BadInput("these sightings are in a format that this cardref cannot read")
            yield from _entries(map(json.loads, lines))
    except (lzma.LZMAError, EOFError, json.JSONDecodeError, KeyError) as error:
        raise BadInput("the file of sightings is damaged or cut off") from error


def _entries(lines: Iterable[dict[str, Any]]) -> Iterator[Entry]:
    cards: tuple[SeenCard, ...] = ()
    arms = faces = np.zeros((1, 1), np.float32)
    for line in lines:
        if "timing" in line:
            yield Timing(*line["timing"])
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
    return (arms * (STEPS + 1) + cards + FIRST_LETTER).astype(np.uint8).tobytes().decode()


def _card_row(card: SeenCard) -> list[object]:
    outline = card.outline
    place = _rounded([*outline.centre, outline.angle, outline.length, outline.width])
    flags = map(bool, (card.held, card.heaped))
    return [card.key, place, card.face_up, _odds_row(card.odds), card.corners, card.since, *flags]


def _card(key: int, place: list[float], face_up: bool, odds: list[list[Any]], *rest: Any) -> SeenCard:
    return SeenCard(key, Outline(np.array(place[:2]), *place[2:]), face_up, _odds(odds), *rest)


def _odds_row(odds: Image) -> list[tuple[int, float]]:
    return [(int(n), round(float(odds[n]), 5)) for n in np.flatnonzero(odds > LEAST_ODDS)]


def _odds(row: list[list[Any]]) -> Image:
    odds = np.zeros(len(DECK))
    for number, chance in row:
        odds[number] = chance
    return odds


def _rounded(values: object) -> Any:
    return np.round(np.asarray(values, float), 2).tolist()
