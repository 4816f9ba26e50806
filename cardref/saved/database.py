"""The SQLite file of saved games: opening it, and its transactions."""

import random
import shutil
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from cardref.saved.schema import MIGRATIONS
from referee.errors import BadInput

# Several reviews may be saving at once.
BUSY_SECONDS = 30
# SQLite needs room even to open a file or to delete from it, so this much is kept in reserve.
RESERVE_BYTES = 6 * 2**20
# With less than this free, the disk counts as full.
FULL_BYTES = 32 * 2**20

#: Is given the version that the tables have just reached, and the data folder.
RowUpgrade = Callable[[sqlite3.Connection, int, Path], None]


class CannotSave(BadInput):
    """The disk is full, or the file cannot be written. What was saved before is unharmed."""


class Damaged(BadInput):
    """Part of the file cannot be read. The rest may be sound."""


class Database:
    """One connection, which threads take turns to use."""

    def __init__(self, path: Path, upgrade_rows: RowUpgrade) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._reserve = path.with_name("reserve")
        if self._free_bytes() < RESERVE_BYTES:
            self.free_reserve()
        try:
            with self._naming_damage():
                self._connection = sqlite3.connect(
                    path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
                )
                self._connection.text_factory = lambda text: text.decode(errors="replace")
                self._configure()
        except sqlite3.Error as error:
            cause = "the disk is full, so free a few megabytes" if self.is_disk_full else error
            raise BadInput(f"cannot open the saved games in {path}: {cause}") from error
        self._migrate(upgrade_rows)
        self.keep_reserve()

    @property
    def is_disk_full(self) -> bool:
        return self._free_bytes() < FULL_BYTES

    def free_reserve(self) -> None:
        with suppress(OSError):
            self._reserve.unlink()

    def keep_reserve(self) -> None:
        if not self._reserve.exists() and self._free_bytes() > 2 * RESERVE_BYTES:
            with suppress(OSError):
                # Zeros would take no room on a disk that compresses.
                self._reserve.write_bytes(random.randbytes(2**20) * (RESERVE_BYTES // 2**20))

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._naming_damage():
            yield self._connection

    @contextmanager
    def writing(self, *, wait_for_disk: bool = True) -> Iterator[sqlite3.Connection]:
        """All that is written inside is saved, or none of it.

        It survives a crash. It survives a power cut once this write, or a later one, has waited for the disk.
        """
        with self.reading():
            try:
                self._connection.execute(f"PRAGMA synchronous = {'FULL' if wait_for_disk else 'NORMAL'}")
                self._connection.execute("BEGIN IMMEDIATE")
                yield self._connection
                self._connection.execute("COMMIT")
            except sqlite3.OperationalError as error:
                raise CannotSave(f"cannot save the game in {self.path.parent}: {error}") from error
            finally:
                if self._connection.in_transaction:
                    self._connection.execute("ROLLBACK")

    def shrink(self) -> None:
        """Hands the room of what was deleted back to the disk."""
        with self.reading() as sql, suppress(sqlite3.OperationalError):
            sql.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _free_bytes(self) -> int:
        return shutil.disk_usage(self.path.parent).free

    @contextmanager
    def _naming_damage(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if not getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                raise
            advice = "restore it from a backup, or move it away to start a new library"
            raise Damaged(f"{self.path} is damaged: {advice}") from error

    def _configure(self) -> None:
        deadline = time.monotonic() + BUSY_SECONDS
        while True:
            try:
                # Deleting gives space back. Without `fullfsync`, macOS only pretends to wait for the disk.
                self._connection.executescript(
                    "PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL;"
                    "PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON"
                )
                return
            except sqlite3.OperationalError as error:
                # SQLite does not wait its turn when two processes make the file at once.
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.05)

    def _migrate(self, upgrade_rows: RowUpgrade) -> None:
        if self._version() == len(MIGRATIONS):
            return
        with self.writing() as sql:
            version = self._version()
            if version > len(MIGRATIONS):
                raise BadInput(f"{self.path} was saved by a newer cardref: upgrade to open it")
            if 0 < version < len(MIGRATIONS):
                self._keep_copy(version)
            for reached, migration in enumerate(MIGRATIONS[version:], version + 1):
                for statement in migration.split(";"):
                    sql.execute(statement)
                upgrade_rows(sql, reached, self.path.parent)
            sql.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def _keep_copy(self, version: int) -> None:
        """Read through a second connection, while the first keeps other writers out."""
        copy = self.path.with_stem(f"{self.path.stem}-version-{version}")
        draft = copy.with_suffix(".part")
        try:
            draft.unlink(missing_ok=True)
            with closing(sqlite3.connect(self.path)) as source, closing(sqlite3.connect(draft)) as target:
                source.backup(target)
            draft.replace(copy)
        except (sqlite3.OperationalError, OSError) as error:
            draft.unlink(missing_ok=True)
            size = self.path.stat().st_size // 2**20 + 1
            raise CannotSave(
                f"cannot copy {self.path} before upgrading it ({error}): free {size} MB"
            ) from None

    def _version(self) -> int:
        return int(self._connection.execute("PRAGMA user_version").fetchone()[0])
