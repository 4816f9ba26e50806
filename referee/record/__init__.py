"""The game record: a `.game` file, which docs/records.md describes."""

from referee.record.model import DRAW, MAX_RECORD_BYTES, Record
from referee.record.record_reader import read_record
from referee.record.writing import write_record

__all__ = ["DRAW", "MAX_RECORD_BYTES", "Record", "read_record", "write_record"]
