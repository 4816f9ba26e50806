"""Judging a game record, wherever it is kept."""

from os import PathLike
from pathlib import Path

from referee.errors import BadInput
from referee.judging import Judgement, judge_record
from referee.record import MAX_RECORD_BYTES, Record, read_record


def judge(record: Record | str | bytes | PathLike[str]) -> Judgement:
    """Referees a record: a Record, its text or bytes, or the Path of a `.game` file. Raises BadInput."""
    if isinstance(record, PathLike):
        record = record_bytes(Path(record))
    return judge_record(record if isinstance(record, Record) else read_record(record))


def record_bytes(path: Path) -> bytes:
    """Reads no more than it takes to tell that a file is too long."""
    try:
        with path.open("rb") as stream:
            return stream.read(MAX_RECORD_BYTES + 1)
    except OSError as error:
        cause = "it is a folder" if path.is_dir() else error.strerror
        raise BadInput(f"cannot read {path}: {cause}") from None
