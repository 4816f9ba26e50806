"""The SQLite file of saved games: its schema, migrations and transactions."""

import random
import shutil
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from referee.errors import BadInput

# Several reviews may be saving at once.
BUSY_SECONDS = 30
# SQLite needs room even to open a file or to delete from it, so this much is kept in reserve.
RESERVE_BYTES = 6 * 2**20
# With less than this free, the disk counts as full.
FULL_BYTES = 32 * 2**20

# Entry n takes a file from version n to n + 1. Once released, an entry never changes: add another.
MIGRATIONS = [
    """
    CREATE TABLE games (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        revision INTEGER NOT NULL DEFAULT 0,
        info TEXT NOT NULL
    );
    CREATE TABLE events (
        game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
        id TEXT NOT NULL,
        json TEXT NOT NULL,
        PRIMARY KEY (game, id)
    );
    CREATE TABLE corrections (
        game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
        position INTEGER NOT NULL,
        json TEXT NOT NULL,
        PRIMARY KEY (game, position)
    );
    CREATE TABLE withdrawn (
        game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
        id TEXT NOT NULL,
        json TEXT NOT NULL,
        PRIMARY KEY (game, id)
    );
    CREATE TABLE views (
        game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
        t REAL NOT NULL,
        zipped_json BLOB NOT NULL,
        PRIMARY KEY (game, t)
    );
    CREATE TABLE evidence (
        game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
        verdict TEXT NOT NULL,
        jpeg BLOB NOT NULL,
        PRIMARY KEY (game, verdict)
    );
    CREATE TABLE finishes (
        game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
        event TEXT NOT NULL,
        zipped_json BLOB NOT NULL,
        PRIMARY KEY (game, event)
    )
    """,
    """
    CREATE TABLE steps (
        game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
        position INTEGER NOT NULL,
        json TEXT NOT NULL,
        PRIMARY KEY (game, position)
    );
    INSERT INTO steps SELECT game, position, '{}' FROM corrections;
    CREATE TABLE results (
        game INTEGER PRIMARY KEY REFERENCES games ON DELETE CASCADE,
        revision INTEGER NOT NULL,
        json TEXT NOT NULL
    );
    CREATE TABLE queue (game INTEGER PRIMARY KEY REFERENCES games ON DELETE CASCADE);
    INSERT INTO queue SELECT id FROM games WHERE CASE WHEN json_valid(info) THEN
        NOT json_extract(info, '$.live') AND NOT json_extract(info, '$.finished')
        AND coalesce(json_extract(info, '$.video') GLOB '*games?' || id || '?video-*', 1)
    END
    """,
]


class CannotSave(BadInput):
    """The disk is full, or the file cannot be written. What was saved before is unharmed."""


class Damaged(BadInput):
    """Part of the file cannot be read. The rest may be sound."""


class Database:
    """One connection, which threads take turns to use."""

    def __init__(self, path: Path) -> None:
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
        self._migrate()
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
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All that is written inside is saved, or none of it."""
        with self.reading():
            try:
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
                # Deleting gives space back. A commit survives a crash without waiting for the disk.
                self._connection.executescript(
                    "PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL;"
                    "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON"
                )
                return
            except sqlite3.OperationalError as error:
                # SQLite does not wait its turn when two processes make the file at once.
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.05)

    def _migrate(self) -> None:
        if self._version() == len(MIGRATIONS):
            return
        with self.writing() as sql:
            version = self._version()
            if version > len(MIGRATIONS):
                raise BadInput(f"{self.path} was saved by a newer cardref: upgrade to open it")
            for migration in MIGRATIONS[version:]:
                for statement in migration.split(";"):
                    sql.execute(statement)
            sql.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def _version(self) -> int:
        return int(self._connection.execute("PRAGMA user_version").fetchone()[0])
