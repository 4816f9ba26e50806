"""The exports that are text. docs/file-formats.md describes them."""

import csv
import io
import json
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from cardref.exports.report import report
from cardref.saved.game import SavedGame
from referee.cards import A, B
from referee.record import Record, write_record
from referee.record.labels import DRAW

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
    rows = []
    for verdict in game.judgement.verdicts:
        row = verdict.to_json(game.settings.names)
        if verdict.player:
            row["name"] = game.settings.names[verdict.player]
        if verdict.cards:
            row["cards_a"], row["cards_b"] = verdict.cards[A], verdict.cards[B]
        rows.append(row)
    return csv_text(CSV_COLUMNS, rows)


def as_json_lines(game: SavedGame) -> str:
    return "".join(json.dumps(each.to_json(game.settings.names)) + "\n" for each in game.judgement.verdicts)


def as_record(game: SavedGame, named: bool = True) -> str:
    info, settings = game.info, game.settings
    record = Record(
        settings.game,
        settings.rules,
        game.log,
        corrections=game.rulings,
        camera=True,
        timed=info.timed,
        names=settings.names if named else {},
        played=info.played.astimezone(),
        winner=(info.declared.winner or DRAW) if info.declared else None,
    )
    return write_record(record)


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
