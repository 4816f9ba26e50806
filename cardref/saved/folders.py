"""Each game's own folder, `games/ID`, which holds its recording or its copy of an upload."""

import shutil
import sqlite3
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from cardref.saved.database import CannotSave, Damaged, Database

# A folder with a longer number for its name is not cardref's.
MAX_ID_DIGITS = 12


class GameFolders:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._root = database.path.with_name("games")

    def of(self, game_id: int) -> Path:
        return self._root / str(game_id)

    def next_id(self, sql: sqlite3.Connection) -> int:
        """Never that of a folder which is there. A library that was moved away or restored leaves some."""
        (last,) = sql.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = 'games'").fetchone()
        return int(max(last or 0, self._highest)) + 1

    def sweep(self) -> None:
        """Removes the folders of deleted games. Windows refuses while a video is open, so some must wait."""
        with suppress(CannotSave, Damaged):
            with self._database.reading() as sql:
                waiting = [game_id for (game_id,) in sql.execute("SELECT game FROM deleted")]
            for game_id in waiting:
                shutil.rmtree(self.of(game_id), ignore_errors=True)
                if not self.of(game_id).exists():
                    with self._database.writing() as sql:
                        sql.execute("DELETE FROM deleted WHERE game = ?", (game_id,))

    @cached_property
    def _highest(self) -> int:
        names = (path.name for path in self._root.glob("*"))
        return max(
            (int(name) for name in names if name.isdecimal() and len(name) <= MAX_ID_DIGITS), default=0
        )
