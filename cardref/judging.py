"""Judging a game record, wherever it is kept."""

from dataclasses import replace
from os import PathLike
from pathlib import Path

from referee import record as records
from referee.amending import corrected
from referee.errors import BadInput
from referee.judging import Judgement, judge_record
from referee.record import MAX_RECORD_BYTES, Record, read_record
from referee.returns import going_back, once_called
from referee.verdicts import Kind


def judge(record: Record | str | bytes | PathLike[str]) -> Judgement:
    """Referees a record: a Record, its text or bytes, or the Path of a `.game` file. Raises BadInput."""
    if isinstance(record, PathLike):
        record = record_bytes(Path(record))
    return judge_record(_remembering_calls(record) if isinstance(record, Record) else read_record(record))


def write_record(record: Record) -> str:
    """The record as text, with its corrections made, so that reading it back gives the same verdicts."""
    return records.write_record(_remembering_calls(record))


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
