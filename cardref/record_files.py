"""Judging a game record, wherever it is kept."""

import re
from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path

from referee import record as records
from referee.amending import corrected
from referee.errors import BadInput, expect
from referee.games import find_game
from referee.house_rules import ChosenRules
from referee.judging import Judgement, judge_record
from referee.record import MAX_RECORD_BYTES, Record, read_record
from referee.record.checking import check_fields
from referee.returns import going_back, once_called
from referee.verdicts import Kind

# Only this ending makes a string a path, so that text from a stranger cannot name any file it likes.
_FILE_NAME = re.compile(r"[^\r\n\0]*\.game", re.IGNORECASE)


def judge(record: Record | str | bytes | PathLike[str], *, rules: ChosenRules | None = None) -> Judgement:
    """Referees a Record, a record's text or bytes, or a `.game` file. Raises BadInput.

    `rules` win over the record's own.
    """
    expect("a record", record, Record | str | bytes | bytearray | PathLike, "a Record, text, bytes or a path")
    if isinstance(record, Record):
        return judge_record(_remembering_calls(_under(rules, _checked(record))))
    if isinstance(record, PathLike) or (isinstance(record, str) and _FILE_NAME.fullmatch(record)):
        record = record_bytes(Path(record))
    return judge_record(read_record(record, rules=rules))


def write_record(record: Record) -> str:
    """The record as text, with its corrections made, so that reading it back gives the same verdicts."""
    return records.write_record(_remembering_calls(_checked(record)))


def _checked(record: Record) -> Record:
    expect("a record", record, Record, "a Record")
    check_fields(record)
    return record


def _under(rules: ChosenRules | None, record: Record) -> Record:
    expect("rules", rules, Mapping | None, "a dict of house rules")
    return replace(record, rules=find_game(record.game).rules({**record.rules, **rules})) if rules else record


def _remembering_calls(record: Record) -> Record:
    """Notes each card that went back after a call which the record's corrections have undone."""
    if not record.corrections:
        return record

    def called(each: Record) -> set[str]:
        verdicts = judge_record(replace(each, camera=True)).verdicts
        return {verdict.events[0] for verdict in verdicts if verdict.kind in (Kind.ILLEGAL, Kind.LATE)}

    log = corrected(record.events, record.corrections)
    undone = called(replace(record, corrections=())) - called(record)
    returned = going_back(log, map(once_called, undone)) - going_back(log, record.corrections)
    return replace(record, corrections=(*record.corrections, *map(once_called, sorted(returned))))


def record_bytes(path: Path) -> bytes:
    """Reads no more than it takes to tell that a file is too long."""
    try:
        with path.open("rb") as stream:
            return stream.read(MAX_RECORD_BYTES + 1)
    except OSError as error:
        cause = "it is a folder" if path.is_dir() else error.strerror
        raise BadInput(f"cannot read {path}: {cause}") from None
