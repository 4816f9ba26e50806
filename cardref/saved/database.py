"""The SQLite file of saved games: its schema, migrations and transactions."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from referee.errors import BadInput

# Several reviews may be saving at once.
BUSY_SECONDS = 30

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
]


class CannotSave(BadInput):
    """The disk is full, or the file cannot be written. What was saved before is unharmed."""


class Database:
    """One connection, which threads take turns to use."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.RLock()
        try:
            self._connection = sqlite3.connect(
                path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            self._configure()
        except sqlite3.Error as error:
            raise BadInput(f"cannot open the saved games in {path}: {error}") from error
        self._migrate()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            yield self._connection

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All that is written inside is saved, or none of it."""
        with self._lock:
            try:
                self._connection.execute("BEGIN IMMEDIATE")
                yield self._connection
                self._connection.execute("COMMIT")
            except sqlite3.OperationalError as error:
                raise CannotSave(f"cannot save the game in {self.path.parent}: {error}") from error
            finally:
                if self._connection.in_transaction:
                    self._connection.execute("ROLLBACK")

    def close(self) -> None:
        with self._lock:
            self._connection.close()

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
