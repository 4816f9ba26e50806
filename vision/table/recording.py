"""Observations in a file, so that a game can be followed again with no pixels.

The file is JSON Lines, compressed with xz; several may be joined end to end. An index, a card or a map is
written out only when it changes.
"""

import json
import lzma
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import IO, Any, TypeVar

import numpy as np

from referee.cards import DECK, Player
from referee.errors import BadInput
from vision.arrays import Grid, Numbers, Odds
from vision.detection.marks import Mark
from vision.detection.survey import Hand, Outline
from vision.table.observation import NAMES, Detection, Observation, SeatPlaces, Touchdown

FORMAT, VERSION = "cardref sightings", 2
# A cell of all three maps is one letter, with this many steps for each share.
STEPS, FIRST_LETTER = 4, ord("A")
LEAST_ODDS = 1e-4
# No table comes near these, and following one that did would take hours.
MOST_THINGS, MOST_CELLS, FURTHEST = 600, 400 * 400, 1e7
# The maps are long runs of one letter, much like the last ones.
QUICKLY = [{"id": lzma.FILTER_LZMA2, "preset": 0, "mf": lzma.MF_HC4, "depth": 1, "dict_size": 2**16}]

Entry = Observation | Touchdown | SeatPlaces
Line = dict[str, Any]
Thing = TypeVar("Thing")


class RecordingWriter:
    """Writes entries as they come. The file can be read once it is closed."""

    def __init__(self, file: Path | IO[bytes]) -> None:
        self._out = lzma.open(file, "wb", filters=QUICKLY)  # noqa: SIM115
        self._last: Observation | None = None
        self._write({"format": FORMAT, "version": VERSION})

    def add(self, entry: Entry) -> None:
        if isinstance(entry, Touchdown):
            places = [
                part
                for place in (entry.tips, entry.heading, entry.entry)
                for part in (place.real, place.imag)
            ]
            self._write({"touchdown": [entry.t, entry.error, *_rounded(places)]})
        elif isinstance(entry, SeatPlaces):
            self._write({"seats": {seat: _rounded([at.real, at.imag]) for seat, at in entry.places.items()}})
        else:
            self._write(_line(entry, self._last))
            self._last = entry

    def close(self) -> None:
        self._out.close()

    def _write(self, line: Line) -> None:
        self._out.write(json.dumps(line, separators=(",", ":")).encode() + b"\n")


def write_recording(file: Path | IO[bytes], entries: Iterable[Entry]) -> None:
    with closing(RecordingWriter(file)) as writer:
        for entry in entries:
            writer.add(entry)


def read_recording(file: Path | IO[bytes]) -> Iterator[Entry]:
    try:
        with lzma.open(file, "rt", encoding="utf-8") as text:
            lines = map(json.loads, text)
            header: Any = next(lines, {})
            if header not in ({"format": FORMAT, "version": version} for version in (1, VERSION)):
                raise BadInput("these sightings are in a format that this cardref cannot read")
            rest = (line for line in lines if line != header)
            yield from _entries(rest if header["version"] == VERSION else map(_from_version_1, rest))
    except BadInput:
        raise
    except (lzma.LZMAError, EOFError, LookupError, TypeError, ValueError, AttributeError) as error:
        raise BadInput("the file of sightings is damaged or cut off") from error


def _from_version_1(line: Line) -> Line:
    """That held no indices, only the top cards at rest with their names. They become faces read whole."""
    if "timing" in line:
        _, heading, t, error = line["timing"]
        return {"touchdown": [t, error, 0, 0, *heading]}
    cards = [row if isinstance(row, int) else row[1:4] for row in line["cards"]]
    return line | {"cards": cards, "marks": []}


def _line(seen: Observation, last: Observation | None) -> Line:
    line: Line = {
        "t": seen.t,
        "marks": _rows(seen.marks, last.marks if last else (), _mark_row),
        "cards": _rows(seen.cards, last.cards if last else (), _card_row),
        "hands": [
            _rounded([*hand.fingertips, *hand.heading, *hand.middle, hand.area]) for hand in seen.hands
        ],
        "view": [seen.mirrored, seen.plane, seen.blind_since, seen.from_last_plane, seen.blind_cause],
    }
    if last is None or seen.arm_map is not last.arm_map:
        arms, cards = (
            (np.minimum(shares, 1) * STEPS + 0.5).astype(np.uint8) for shares in (seen.arm_map, seen.card_map)
        )
        cells = (seen.moving.view(np.uint8) * (STEPS + 1) + arms) * (STEPS + 1) + cards + FIRST_LETTER
        line["maps"] = [len(cells), cells.tobytes().decode("ascii")]
    return line


def _rows(things: Sequence[Thing], before: Sequence[Thing], row: Callable[[Thing], object]) -> list[object]:
    """One that was in the last line is written as its place there."""
    numbers = {id(thing): number for number, thing in enumerate(before)}
    return [numbers[id(thing)] if id(thing) in numbers else row(thing) for thing in things]


def _mark_row(mark: Mark) -> list[object]:
    return [_rounded(mark.keypoints.ravel()), _odds_row(mark.odds), round(mark.score, 2)]


def _card_row(card: Detection) -> list[object]:
    outline = card.outline
    place = _rounded([*outline.centre, outline.angle, outline.length, outline.width])
    return [place, card.face_up, _odds_row(card.odds)]


def _odds_row(odds: Odds) -> list[tuple[int, float]]:
    numbers = np.flatnonzero(odds > LEAST_ODDS)
    return list(zip(numbers.tolist(), odds[numbers].astype(float).round(4).tolist(), strict=True))


def _rounded(values: object) -> Any:
    return np.round(np.asarray(values, float), 2).tolist()


def _entries(lines: Iterable[Line]) -> Iterator[Entry]:
    marks: tuple[Mark, ...] = ()
    cards: tuple[Detection, ...] = ()
    maps, t = _maps(1, "A"), -math.inf
    for line in lines:
        if "touchdown" in line:
            when, error, *parts = _numbers(line["touchdown"]).tolist()
            yield Touchdown(when, error, *map(complex, parts[::2], parts[1::2]))
            continue
        if "seats" in line:
            yield SeatPlaces({Player(seat): complex(*_numbers(at)) for seat, at in line["seats"].items()})
            continue
        if (
            not t <= line["t"] < FURTHEST
            or max(len(line[name]) for name in ("marks", "cards", "hands")) > MOST_THINGS
        ):
            raise ValueError("no table shows this")
        t, maps = float(line["t"]), _maps(*line["maps"]) if "maps" in line else maps
        marks = tuple(marks[row] if isinstance(row, int) else _mark(*row) for row in line["marks"])
        cards = tuple(cards[row] if isinstance(row, int) else _card(*row) for row in line["cards"])
        hands = tuple(Hand(row[:2], row[2:4], row[4:6], row[6]) for row in map(_numbers, line["hands"]))
        arms, faces, moving = maps
        yield Observation(t, marks, cards, hands, arms, faces, moving, *_view(*line["view"]))


def _view(
    mirrored: bool, plane: int, blind_since: float | None, matrix: list[float] | None = None, cause: str = ""
) -> tuple[bool, int, float | None, list[float] | None, str]:
    blind_since = blind_since and float(_numbers(blind_since))
    return (
        bool(mirrored),
        int(plane),
        blind_since,
        matrix and _numbers(matrix).reshape(9).tolist(),
        str(cause),
    )


def _maps(rows: int, letters: str) -> tuple[Grid, Grid, Grid]:
    if not 0 < len(letters) <= MOST_CELLS:
        raise ValueError("no table is this size")
    cells = np.frombuffer(letters.encode(), np.uint8).reshape(rows, -1) - FIRST_LETTER
    rest, cards = np.divmod(cells, STEPS + 1)
    moving, arms = np.divmod(rest, STEPS + 1)
    return arms / np.float32(STEPS), cards / np.float32(STEPS), moving > 0


def _mark(keypoints: list[float], odds: list[list[Any]], score: float) -> Mark:
    return Mark(_numbers(keypoints).reshape(2, 2), _odds(odds, len(DECK)), float(score))


def _card(place: list[float], face_up: bool, odds: list[list[Any]]) -> Detection:
    x, y, angle, length, width = _numbers(place).tolist()
    return Detection(Outline(np.array([x, y]), angle, length, width), bool(face_up), _odds(odds, len(NAMES)))


def _odds(row: list[list[Any]], size: int) -> Odds:
    odds = np.zeros(size)
    for number, chance in row:
        if not 0 <= chance <= 1.001:
            raise ValueError("that is no chance")
        odds[number] = chance
    return odds


def _numbers(values: object) -> Numbers:
    numbers = np.array(values, float)
    if not np.abs(numbers).max() < FURTHEST:
        raise ValueError("that is no number")
    return numbers
