"""All the saved games in the data folder."""

import shutil
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from weakref import WeakValueDictionary

from filelock import FileLock, Timeout

from cardref.home import data_folder
from cardref.saved.database import CannotSave, Damaged, Database
from cardref.saved.game import SavedGame
from cardref.saved.results import PlayedGame, keep_results, kept_results, result_of
from cardref.saved.rows import NotFound, Rows
from cardref.settings import Settings
from cardref.shapes import GameInfo
from referee.errors import BadInput

# Opening a game judges it, so the last few stay open between requests.
KEPT_OPEN = 8
# Another process may have taken a game's lock only to see whether it is free.
LOCK_SECONDS = 0.2


class InUse(BadInput):
    """The game is being played or reviewed."""


class Library:
    """Any thread may use one, and any number of processes may each have their own."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or data_folder()
        self._database = Database(self.folder / "games.sqlite")
        self._open: WeakValueDictionary[int, SavedGame] = WeakValueDictionary()
        self._recent: deque[SavedGame] = deque(maxlen=KEPT_OPEN)
        self._held: dict[int, FileLock] = {}

    @property
    def is_disk_full(self) -> bool:
        return self._database.is_disk_full

    def create(
        self, settings: Settings, title: str, *, live: bool, video: Path | None = None, start: float = 0
    ) -> SavedGame:
        now = datetime.now(UTC)
        info = GameInfo(
            id=0,
            title=title,
            created=now,
            played=now,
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
                game = self._open[game_id] = SavedGame(self._database, game_id, self.folder_of(game_id))
                self._recent.append(game)
            game.refresh()
            return game

    def games(self) -> list[GameInfo]:
        """The newest first. A live table at which nothing was seen or recorded is left out."""
        return self.survey()[0]

    def survey(self) -> tuple[list[GameInfo], list[int]]:
        """The games, and the ids of those that are too damaged to be listed."""
        games, damaged = [], []
        with self._database.reading() as sql:
            ids = [game_id for (game_id,) in sql.execute("SELECT id FROM games ORDER BY id DESC")]
        for game_id in ids:
            try:
                with self._database.reading() as sql, suppress(NotFound):
                    rows = Rows(sql, game_id)
                    if (info := rows.info()).video or not info.live or info.declared or rows.has_events():
                        games.append(info)
            except Damaged:
                damaged.append(game_id)
        return games, damaged

    def results(self) -> list[PlayedGame]:
        """Every game that can be read, with how it ended. Only those that have changed are judged."""
        with self._database.reading() as sql:
            games = dict(kept_results(sql))
        judged = []
        for game_id in [game_id for game_id, game in games.items() if game is None]:
            with suppress(Damaged, NotFound):
                state = self.open(game_id).state
                result = result_of(state)
                games[game_id] = PlayedGame(state.info, result)
                judged.append((game_id, state.revision, result))
        if judged:
            with suppress(CannotSave), self._database.writing() as sql:
                keep_results(sql, judged)
        return [game for game in games.values() if game]

    def rewrite_settings(self, game_ids: Iterable[int], change: Callable[[Settings], Settings]) -> None:
        """In all these games or in none, and beyond the reach of undo. It must not change their results."""
        with self._database.writing() as sql:
            for game_id in game_ids:
                Rows(sql, game_id).rewrite_settings(change)
        for game in list(self._open.values()):
            with suppress(NotFound):
                game.refresh()

    def hold(self, game_id: int) -> None:
        """Keeps every other user from resuming or deleting the game, until `release` or the process ends."""
        lock = self._lock(game_id)
        try:
            lock.acquire(LOCK_SECONDS)
        except Timeout:
            raise InUse("this game is being played or reviewed: stop that first") from None
        except OSError as error:
            raise CannotSave(f"cannot save the game in {self.folder}: {error.strerror}") from None
        self._held[game_id] = lock

    def release(self, game_id: int) -> None:
        if lock := self._held.pop(game_id, None):
            lock.release()

    def is_held(self, game_id: int) -> bool:
        """By this process or by another."""
        try:
            with self._lock(game_id).acquire(blocking=False):
                return False
        except OSError as error:
            return isinstance(error, Timeout)

    def queued(self) -> list[int]:
        """The games whose videos a server has yet to finish reviewing, the oldest first."""
        with self._database.reading() as sql:
            return [game_id for (game_id,) in sql.execute("SELECT game FROM queue ORDER BY game")]

    def set_queued(self, game_id: int, queued: bool) -> None:
        change = "INSERT OR IGNORE INTO queue VALUES (?)" if queued else "DELETE FROM queue WHERE game = ?"
        with self._database.writing() as sql:
            sql.execute(change, (game_id,))

    def game_folder(self, game_id: int) -> Path:
        """For the game's own files, such as a recording. It is deleted with the game."""
        folder = self.folder_of(game_id)
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def disk_bytes(self, game_id: int) -> int:
        total = 0
        with suppress(Damaged), self._database.reading() as sql:
            total = Rows(sql, game_id).stored_bytes()
        for path in self.folder_of(game_id).rglob("*"):
            with suppress(OSError):
                total += path.stat().st_size if path.is_file() else 0
        return total

    def delete(self, game_id: int) -> None:
        """A video outside the game's own folder is the user's, and stays. Another's game raises `InUse`."""
        with self._database.reading() as sql:
            Rows(sql, game_id).revision()
        is_cramped = self.is_disk_full
        if is_cramped:
            self._database.free_reserve()
        if game_id not in self._held:
            self.hold(game_id)
        try:
            if is_cramped:
                self._make_room(game_id)
            with self._database.writing() as sql:
                sql.execute("DELETE FROM games WHERE id = ?", (game_id,))
            shutil.rmtree(self.folder_of(game_id), ignore_errors=True)
        finally:
            self.release(game_id)
        with suppress(OSError):
            Path(self._lock(game_id).lock_file).unlink()
        if is_cramped:
            self._database.shrink()
            self._database.keep_reserve()

    def close(self) -> None:
        self._database.close()
        for game_id in list(self._held):
            self.release(game_id)

    def folder_of(self, game_id: int) -> Path:
        """Where `game_folder` is or would be."""
        return self.folder / "games" / str(game_id)

    def _lock(self, game_id: int) -> FileLock:
        return FileLock(self.folder / "locks" / f"{game_id}.lock", thread_local=False)

    def _make_room(self, game_id: int) -> None:
        """A transaction needs as much room as it frees, so on a full disk the pictures go a few at a time."""
        shutil.rmtree(self.folder_of(game_id), ignore_errors=True)
        while True:
            self._database.shrink()
            with self._database.writing() as sql:
                if not Rows(sql, game_id).delete_some_pictures():
                    return
