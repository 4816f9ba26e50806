"""A report that someone else sent, opened within limits."""

import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from referee.errors import BadInput

MIB = 2**20
MOST_BYTES = 256 * MIB
MOST_FILES = 1000
# Of the settings, the verdicts, and one look at the table.
MOST_TEXT_BYTES, LONGEST_LINE = 4 * MIB, MIB
# Sightings are compressed twice. In all, they may grow to this many times the report's size.
MOST_GROWTH, ALWAYS_ALLOWED, MOST_UNPACKED = 200, 16 * MIB, 2048 * MIB
ENCRYPTED_FLAG = 0x1
ZIP_START = b"PK\3\4"


class ReportFile:
    def __init__(self, archive: ZipFile, name: str, size: int) -> None:
        self.name, self._archive = name, archive
        self._most_unpacked = min(max(MOST_GROWTH * size, ALWAYS_ALLOWED), MOST_UNPACKED)
        self._unpacked = 0
        members = archive.infolist()
        if len(members) > MOST_FILES:
            raise BadInput(f"{name} holds more than the limit of {MOST_FILES} files")
        if any(member.flag_bits & ENCRYPTED_FLAG for member in members):
            raise BadInput(f"{name} is encrypted: zip its files again with no password")
        # Python unpacks the other methods with no bound on memory.
        if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
            raise BadInput(f"{name} is not compressed with Deflate: use the file as cardref wrote it")
        if sum(member.file_size for member in members) > MOST_BYTES:
            raise BadInput(f"{name} holds more than the limit of {MOST_BYTES // MIB} MiB")
        self.names = sorted(set(archive.namelist()))

    def text(self, name: str) -> bytes:
        if name not in self.names:
            raise BadInput(f"{self.name} is not a report: it holds no {name}")
        if self._archive.getinfo(name).file_size > MOST_TEXT_BYTES:
            raise BadInput(f"{name} in {self.name} is larger than the limit of {MOST_TEXT_BYTES // MIB} MiB")
        return self._read(name)

    def sightings(self, name: str) -> IO[bytes]:
        """Still compressed, but known to unpack within the limits, as far as it unpacks at all."""
        packed = self._read(name)
        with suppress(lzma.LZMAError, EOFError), lzma.open(BytesIO(packed)) as lines:
            unfinished = 0
            while chunk := lines.read1(LONGEST_LINE):
                self._unpacked += len(chunk)
                if unfinished + len(chunk.partition(b"\n")[0]) > LONGEST_LINE:
                    raise BadInput(f"{self.name} has a sighting larger than the limit of 1 MiB")
                if self._unpacked > self._most_unpacked:
                    limit = f"{self._most_unpacked // MIB} MiB"
                    raise BadInput(f"{self.name} unpacks to more than {limit}, the limit for its size")
                _, newline, rest = chunk.rpartition(b"\n")
                unfinished = len(rest) + (0 if newline else unfinished)
        return BytesIO(packed)

    def _read(self, name: str) -> bytes:
        # With a count, no more is unpacked than was declared, even if that is a lie.
        try:
            with self._archive.open(name) as member:
                return member.read(self._archive.getinfo(name).file_size + 1)
        except (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError):
            raise BadInput(f"{self.name} is damaged: ask for it again") from None


@contextmanager
def open_report(path: Path) -> Iterator[ReportFile]:
    try:
        with path.open("rb") as file:
            is_zip = file.read(len(ZIP_START)) == ZIP_START
        if (size := path.stat().st_size) > MOST_BYTES:
            raise BadInput(f"{path.name} is larger than the limit of {MOST_BYTES // MIB} MiB")
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    try:
        archive = ZipFile(path)
    except (BadZipFile, NotImplementedError, ValueError, OSError):
        fault = "is cut off or damaged: ask for it again" if is_zip else "is not a report"
        raise BadInput(f"{path.name} {fault}") from None
    with archive:
        yield ReportFile(archive, path.name, size)
