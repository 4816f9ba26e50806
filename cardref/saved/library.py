"""All the saved games in the data folder."""

import shutil
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from weakref import WeakValueDictionary

from filelock import FileLock, Timeout
from pydantic_core import to_jsonable_python

from cardref.home import data_folder
from cardref.saved.database import CannotSave, Damaged, Database
from cardref.saved.folders import GameFolders
from cardref.saved.history import UndoStep
from cardref.saved.identity import fresh_identity
from cardref.saved.results import PlayedGame, keep_results, kept_results
from cardref.saved.roster import Member, Roster
from cardref.saved.rows import NotFound, Rows
from cardref.saved.saved_game import SavedGame
from cardref.saved.settling import settled
from cardref.saved.upgrading import upgrade_rows
from cardref.settings import Settings
from cardref.shapes import GameInfo
from referee.corrections import Correction
from referee.errors import BadInput
from referee.events import Event

# Opening a game judges it, so the last few stay open between requests.
KEPT_OPEN = 8
# Another process may have taken a game's lock only to see whether it is free.
LOCK_SECONDS = 0.2


class InUse(BadInput):
    """The game is being played or reviewed."""


def new_info(settings: Settings, title: str, **known: object) -> GameInfo:
    """For `Library.add`, which gives it its id."""
    now = datetime.now(UTC)
    blank = {"id": 0, "live": False, "finished": False, "video": None, "start": 0, "end": 0, "warnings": ()}
    new = {"title": title, "settings": settings, "created": now, "played": now, "identity": fresh_identity()}
    return GameInfo.model_validate(blank | new | known)


class Library:
    """Any thread may use one, and any number of processes may each have their own."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or data_folder()
        self._database = Database(self.folder / "games.sqlite", upgrade_rows)
        self._folders = GameFolders(self._database)
        self._open: WeakValueDictionary[int, SavedGame] = WeakValueDictionary()
        self._recent: deque[SavedGame] = deque(maxlen=KEPT_OPEN)
        self._held: dict[int, FileLock] = {}
        self.sweep()

    @property
    def is_disk_full(self) -> bool:
        return self._database.is_disk_full

    def create(
        self,
        settings: Settings,
        title: str,
        *,
        live: bool,
        video: Path | None = None,
        start: float = 0,
        review_of: GameInfo | None = None,
    ) -> SavedGame:
        """A game that has yet to be refereed."""
        info = new_info(settings, title, live=live, video=video and video.absolute(), start=start, end=start)
        if review_of:
            info = info.model_copy(update={"review_of": review_of.id, "identity": review_of.identity})
        return self.add(info)

    def add(
        self,
        info: GameInfo,
        events: Sequence[Event] = (),
        corrections: Sequence[Correction] = (),
        check: Callable[[Roster], None] = lambda roster: None,
    ) -> SavedGame:
        """Saves all of a game or none of it. `check` may refuse it, and no process can write meanwhile."""
        with self._database.writing() as sql:
            check(Roster(sql))
            rows = Rows(sql, self._folders.next_id(sql))
            sql.execute("INSERT INTO games (id, info) VALUES (?, '')", (rows.game,))
            rows.save_info(settled(rows, info, None, self.folder_of(rows.game)))
            rows.save_events(events, ())
            rows.save_corrections(corrections, [UndoStep()] * len(corrections))
        return self.open(rows.game)

    def find(self, *, identities: Iterable[str] = (), played: datetime | None = None) -> list[GameInfo]:
        """The games that have one of these identities, or that were played at that very moment."""
        keys = [("identity", each) for each in identities]
        keys += [("played", to_jsonable_python(played.astimezone(UTC)))] if played else []
        found = []
        with self._database.reading() as sql:
            for column, key in keys:
                for (game_id,) in sql.execute(f"SELECT id FROM games WHERE {column} = ?", (key,)).fetchall():
                    with suppress(Damaged):
                        found.append(Rows(sql, game_id).info())
        return found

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
        games, damaged, blank = [], [], self.blank_tables()
        with self._database.reading() as sql:
            ids = [game_id for (game_id,) in sql.execute("SELECT id FROM games ORDER BY id DESC")]
        for game_id in (each for each in ids if each not in blank):
            try:
                with self._database.reading() as sql, suppress(NotFound):
                    games.append(Rows(sql, game_id).info())
            except Damaged:
                damaged.append(game_id)
        return games, damaged

    def blank_tables(self) -> set[int]:
        """The live games at which nothing was seen, recorded or declared."""
        with suppress(Damaged), self._database.reading() as sql:
            rows = sql.execute(
                "SELECT id FROM games WHERE CASE WHEN json_valid(info) THEN json_extract(info, '$.live')"
                " AND json_extract(info, '$.video') IS NULL AND json_extract(info, '$.declared') IS NULL"
                " AND NOT EXISTS (SELECT 1 FROM events WHERE game = games.id) END"
            )
            return {game_id for (game_id,) in rows}
        return set()

    def title_of(self, game_id: int) -> str:
        """Raises `NotFound`. A damaged game has one too, so that it can be deleted."""
        with suppress(Damaged), self._database.reading() as sql:
            return Rows(sql, game_id).info().title
        return "A damaged game"

    def results(self) -> list[PlayedGame]:
        """Every game that can be read, with how it ended. Only those that have changed are judged."""
        with self._database.reading() as sql:
            games = dict(kept_results(sql))
        judged = []
        for game_id in [game_id for game_id, game in games.items() if game is None]:
            with suppress(Damaged, NotFound):
                state = self.open(game_id).state
                games[game_id] = played = PlayedGame.of(state)
                judged.append((played, state.revision))
        if judged:
            with suppress(CannotSave), self._database.writing(wait_for_disk=False) as sql:
                keep_results(sql, judged)
        return [game for game in games.values() if game]

    @contextmanager
    def roster(self) -> Iterator[Roster]:
        """To read."""
        with self._database.reading() as sql:
            yield Roster(sql)

    def change_roster(self, change: Callable[[Roster], Member]) -> None:
        """The games of the player that `change` returns take their name, all of them or none."""
        with self._database.writing() as sql:
            roster = Roster(sql)
            member = change(roster)
            for game_id in roster.games_of(member):
                seats = (seat for seat, each in roster.seated(game_id).items() if each == member)
                with suppress(Damaged):
                    Rows(sql, game_id).rename_players(dict.fromkeys(seats, member.name))
        for game in list(self._open.values()):
            with suppress(NotFound, Damaged):
                game.refresh()

    def free_name(self, name: str) -> None:
        with self._database.writing() as sql:
            Roster(sql).free(name)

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
                sql.execute("INSERT OR IGNORE INTO deleted VALUES (?)", (game_id,))
            self.sweep()
        finally:
            self.release(game_id)
        with suppress(OSError):
            Path(self._lock(game_id).lock_file).unlink()
        if is_cramped:
            self._database.shrink()
            self._database.keep_reserve()

    def sweep(self) -> None:
        """Removes what is left of deleted games."""
        self._folders.sweep()

    def close(self) -> None:
        self._database.close()
        for game_id in list(self._held):
            self.release(game_id)

    def folder_of(self, game_id: int) -> Path:
        """Where `game_folder` is or would be."""
        return self._folders.of(game_id)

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
