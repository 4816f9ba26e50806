"""All the saved games in the data folder."""

import shutil
from collections import deque
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from weakref import WeakValueDictionary

from cardref.home import data_folder
from cardref.saved.database import Database
from cardref.saved.game import SavedGame
from cardref.saved.rows import Rows, info_from_row
from cardref.settings import Settings
from cardref.shapes import GameInfo

# Opening a game judges it, so the last few stay open between requests.
KEPT_OPEN = 8


class Library:
    """Any thread may use one, and any number of processes may each have their own."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or data_folder()
        self._database = Database(self.folder / "games.sqlite")
        self._open: WeakValueDictionary[int, SavedGame] = WeakValueDictionary()
        self._recent: deque[SavedGame] = deque(maxlen=KEPT_OPEN)

    def create(
        self, settings: Settings, title: str, *, live: bool, video: Path | None = None, start: float = 0
    ) -> SavedGame:
        info = GameInfo(
            id=0,
            title=title,
            created=datetime.now(UTC),
            live=live,
            finished=False,
            settings=settings,
            video=video and video.absolute(),
            start=start,
            end=start,
            warnings=(),
        )
        with self._database.writing() as sql:
            row = sql.execute("INSERT INTO games (info) VALUES (?)", (info.model_dump_json(exclude={"id"}),))
        assert row.lastrowid is not None
        return self.open(row.lastrowid)

    def open(self, game_id: int) -> SavedGame:
        """Raises `NotFound`. Everyone who opens one game gets the same object."""
        with self._database.reading():
            game = self._open.get(game_id)
            if game is None:
                game = self._open[game_id] = SavedGame(self._database, game_id)
                self._recent.append(game)
            game.refresh()
            return game

    def games(self) -> list[GameInfo]:
        """The newest first. A live table at which nothing was seen or recorded is left out."""
        with self._database.reading() as sql:
            rows = sql.execute(
                "SELECT id, info, EXISTS (SELECT 1 FROM events WHERE game = games.id)"
                " FROM games ORDER BY id DESC"
            ).fetchall()
        games = [(info_from_row(game_id, text), has_events) for game_id, text, has_events in rows]
        return [info for info, has_events in games if has_events or info.video or not info.live]

    def game_folder(self, game_id: int) -> Path:
        """For the game's own files, such as a recording. It is deleted with the game."""
        folder = self.folder_of(game_id)
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def disk_bytes(self, game_id: int) -> int:
        with self._database.reading() as sql:
            total = Rows(sql, game_id).stored_bytes()
        for path in self.folder_of(game_id).rglob("*"):
            with suppress(OSError):
                total += path.stat().st_size if path.is_file() else 0
        return total

    def delete(self, game_id: int) -> None:
        """A video outside the game's own folder is the user's, and stays."""
        with self._database.writing() as sql:
            Rows(sql, game_id).revision()
            sql.execute("DELETE FROM games WHERE id = ?", (game_id,))
        shutil.rmtree(self.folder_of(game_id), ignore_errors=True)

    def close(self) -> None:
        self._database.close()

    def folder_of(self, game_id: int) -> Path:
        """Where `game_folder` is or would be."""
        return self.folder / "games" / str(game_id)
