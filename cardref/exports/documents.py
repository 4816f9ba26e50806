"""The exports that are text. docs/file-formats.md describes them."""

import csv
import io
import json
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from cardref.exports.report import report
from cardref.reviews.coverage import unjudged
from cardref.reviews.summary import DECLARED, final_verdicts
from cardref.saved.records import record_of
from cardref.saved.saved_game import SavedGame
from referee.cards import SEATS
from referee.record import write_record

CSV_COLUMNS = (
    "t",
    "kind",
    "player",
    "name",
    "card",
    "pile",
    "rule",
    "margin_ms",
    "cards_a",
    "cards_b",
    "confidence",
    "sentence",
    *(f"cards_{seat.lower()}" for seat in SEATS[2:]),
    "reaction_ms",
    "until",
    "declared",
)
FORMULA_STARTS = ("=", "+", "-", "@")


@dataclass(frozen=True)
class Document:
    media_type: str
    text: Callable[[SavedGame], str]


def csv_text(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> str:
    # Without the byte order mark, Excel misreads suit symbols and accents.
    text = io.StringIO("\ufeff")
    text.seek(1)
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    for cells in (columns, *([row.get(name) for name in columns] for row in rows)):
        writer.writerow(_inert(cell) if isinstance(cell, str) else cell for cell in cells)
    return text.getvalue()


def as_csv(game: SavedGame) -> str:
    rows = (
        line
        | {"name": game.settings.names.get(line.get("player", ""))}
        | {f"cards_{seat.lower()}": count for seat, count in (line.get("cards") or {}).items()}
        for line in _lines(game)
    )
    return csv_text(CSV_COLUMNS, rows)


def as_json_lines(game: SavedGame) -> str:
    return "".join(json.dumps(line) + "\n" for line in _lines(game))


def _lines(game: SavedGame) -> list[dict[str, Any]]:
    """The verdicts, and the stretches that could not be judged, in time order."""
    verdicts = [
        each.to_json(game.settings.names) | ({"declared": True} if each.id == DECLARED else {})
        for each in final_verdicts(game)
    ]
    # A doubtful move is among the verdicts already.
    gaps = [
        {"t": round(gap.start, 3), "kind": "unjudged", "until": round(gap.end, 3)}
        | {"sentence": f"Not judged: {gap.reason}.", "confidence": 1.0, "id": f"unjudged-{n}", "events": []}
        for n, gap in enumerate(unjudged(game))
        if gap.end > gap.start
    ]
    lines: list[dict[str, Any]] = [*verdicts, *gaps]
    return sorted(lines, key=lambda line: line["t"])


def as_record(game: SavedGame, named: bool = True) -> str:
    return write_record(record_of(game.state, named))


DOCUMENTS = {
    "html": Document("text/html", report),
    "csv": Document("text/csv", as_csv),
    "jsonl": Document("application/jsonl", as_json_lines),
    "game": Document("text/plain", as_record),
}


def _inert(cell: str) -> str:
    """With an apostrophe before whatever a spreadsheet could run, even one that splits at semicolons."""

    def guarded(part: str) -> str:
        start = unicodedata.normalize("NFKC", part).lstrip(' "')
        return f"'{part}" if start.startswith(FORMULA_STARTS) else part

    return ";".join(map(guarded, cell.split(";")))
