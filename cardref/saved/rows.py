"""One game's rows in the database."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from cardref.formatting import with_words_replaced
from cardref.saved.database import Damaged
from cardref.saved.history import UndoStep
from cardref.settings import Settings, player_key
from cardref.shapes import FinishJson, GameInfo, OpenViewJson, VerdictJson, ViewJson
from referee.cards import Player
from referee.corrections import Correction
from referee.errors import BadInput
from referee.events import Event
from referee.serial import correction_from_json, event_from_json, to_json

# How many rows of each make about a megabyte.
PICTURE_TABLES = {"evidence": 20, "finishes": 1}


class NotFound(BadInput):
    """No such game, or no such part of one."""


@dataclass(frozen=True)
class Rows:
    sql: sqlite3.Connection
    game: int

    def revision(self) -> int:
        """Rises with every change, so that another process's changes are noticed."""
        return int(self._game_row()[0])

    def info(self) -> GameInfo:
        text = self._game_row()[1]
        with self._parsing():
            return GameInfo.model_validate(json.loads(text) | {"id": self.game})

    def save_info(self, info: GameInfo) -> None:
        self.sql.execute(
            "UPDATE games SET info = ?, revision = revision + 1 WHERE id = ?",
            (info.model_dump_json(exclude={"id"}), self.game),
        )

    def rename_players(self, names: Mapping[Player, str]) -> None:
        """Wherever the game names those in these seats. A result that was up to date stays so."""
        info = self.info()
        old = info.settings.names
        spelt = {old[seat]: name for seat, name in names.items()}
        keyed = {player_key(was): now for was, now in spelt.items()}

        def in_settings(settings: Settings) -> Settings:
            return settings.changed(names={s: keyed.get(player_key(n), n) for s, n in settings.names.items()})

        def in_call(call: VerdictJson) -> VerdictJson:
            return call.model_copy(update={"sentence": with_words_replaced(call.sentence, spelt)})

        def in_step(step: UndoStep) -> UndoStep:
            settings, restored = step.settings and in_settings(step.settings), map(in_call, step.restored)
            return UndoStep(settings=settings, withdrew=step.withdrew, restored=tuple(restored))

        self.save_corrections(self.corrections(), [in_step(step) for step in self.steps()])
        self.save_undone(
            [in_settings(each) if isinstance(each, Settings) else each for each in self.undone()]
        )
        self.save_withdrawn(map(in_call, self.withdrawn()), ())
        self.save_info(info.with_names(old | dict(names)))
        self._select("UPDATE results SET revision = revision + 1 WHERE game = ?")

    def events(self) -> list[Event]:
        rows = self._select("SELECT json FROM events WHERE game = ? ORDER BY rowid")
        with self._parsing():
            return [event_from_json(json.loads(text)) for (text,) in rows]

    def save_events(self, events: Iterable[Event], retracted: Iterable[str]) -> None:
        self.sql.executemany(
            "DELETE FROM events WHERE game = ? AND id = ?", [(self.game, each) for each in retracted]
        )
        self.sql.executemany(
            "INSERT INTO events VALUES (?, ?, ?) ON CONFLICT (game, id) DO UPDATE SET json = excluded.json",
            [(self.game, event.id, json.dumps(to_json(event), default=float)) for event in events],
        )

    def corrections(self) -> list[Correction]:
        rows = self._select("SELECT json FROM corrections WHERE game = ? ORDER BY position")
        with self._parsing():
            return [correction_from_json(json.loads(text)) for (text,) in rows]

    def steps(self) -> list[UndoStep]:
        rows = self._select("SELECT json FROM steps WHERE game = ? ORDER BY position")
        with self._parsing():
            return [UndoStep.model_validate_json(text) for (text,) in rows]

    def save_corrections(self, corrections: Sequence[Correction], steps: Sequence[UndoStep]) -> None:
        self._select("DELETE FROM steps WHERE game = ?")
        self.sql.executemany(
            "INSERT INTO steps VALUES (?, ?, ?)",
            [(self.game, position, each.model_dump_json()) for position, each in enumerate(steps)],
        )
        self._select("DELETE FROM corrections WHERE game = ?")
        self.sql.executemany(
            "INSERT INTO corrections VALUES (?, ?, ?)",
            [(self.game, position, json.dumps(to_json(each))) for position, each in enumerate(corrections)],
        )

    def undone(self) -> list[Correction | Settings]:
        rows = self._select("SELECT json FROM undone WHERE game = ? ORDER BY position")
        with self._parsing():
            changes = [json.loads(text) for (text,) in rows]
            return [correction_from_json(c) if "kind" in c else Settings.model_validate(c) for c in changes]

    def save_undone(self, changes: Sequence[Correction | Settings]) -> None:
        texts = (c.model_dump_json() if isinstance(c, Settings) else json.dumps(to_json(c)) for c in changes)
        self._select("DELETE FROM undone WHERE game = ?")
        self.sql.executemany(
            "INSERT INTO undone VALUES (?, ?, ?)", [(self.game, *row) for row in enumerate(texts)]
        )

    def withdrawn(self) -> list[VerdictJson]:
        rows = self._select("SELECT json FROM withdrawn WHERE game = ?")
        with self._parsing():
            return [VerdictJson.model_validate_json(text) for (text,) in rows]

    def save_withdrawn(self, verdicts: Iterable[VerdictJson], restored: Iterable[str]) -> None:
        self.sql.executemany(
            "INSERT OR REPLACE INTO withdrawn VALUES (?, ?, ?)",
            [(self.game, verdict.id, verdict.model_dump_json()) for verdict in verdicts],
        )
        self.sql.executemany(
            "DELETE FROM withdrawn WHERE game = ? AND id = ?", [(self.game, each) for each in restored]
        )

    def views(self, start: float, end: float) -> Iterator[OpenViewJson]:
        rows = self.sql.execute(
            "SELECT zipped_json FROM views WHERE game = ?1 AND t <= ?3"
            " AND t >= coalesce((SELECT max(t) FROM views WHERE game = ?1 AND t <= ?2), ?2) ORDER BY t",
            (self.game, start, end),
        )
        return (self._view(data) for (data,) in rows.fetchall())

    def views_backwards(self) -> Iterator[OpenViewJson]:
        rows = self._select("SELECT zipped_json FROM views WHERE game = ? ORDER BY t DESC").fetchall()
        return (self._view(data) for (data,) in rows)

    def save_views(self, views: Iterable[ViewJson]) -> None:
        self.sql.executemany(
            "INSERT OR REPLACE INTO views VALUES (?, ?, ?)",
            [(self.game, view.t, zlib.compress(view.model_dump_json().encode())) for view in views],
        )

    def evidence_ids(self) -> set[str]:
        return {verdict for (verdict,) in self._select("SELECT verdict FROM evidence WHERE game = ?")}

    def evidence(self, verdict_id: str) -> bytes | None:
        row = self._select("SELECT jpeg FROM evidence WHERE game = ? AND verdict = ?", verdict_id).fetchone()
        return row[0] if row else None

    def save_evidence(self, verdict_id: str, jpeg: bytes) -> None:
        self.sql.execute("INSERT OR REPLACE INTO evidence VALUES (?, ?, ?)", (self.game, verdict_id, jpeg))

    def finish_ids(self) -> tuple[str, ...]:
        rows = self._select("SELECT event FROM finishes WHERE game = ? ORDER BY rowid")
        return tuple(event for (event,) in rows)

    def finish(self, event_id: str) -> FinishJson | None:
        row = self._select(
            "SELECT zipped_json FROM finishes WHERE game = ? AND event = ?", event_id
        ).fetchone()
        with self._parsing():
            return FinishJson.model_validate_json(zlib.decompress(row[0])) if row else None

    def save_finish(self, finish: FinishJson) -> None:
        # Huffman coding alone takes base 64 back to the pictures' own size, and is quick.
        zipper = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
        data = zipper.compress(finish.model_dump_json().encode()) + zipper.flush()
        self.sql.execute(
            "INSERT OR REPLACE INTO finishes VALUES (?, ?, ?)", (self.game, finish.event_id, data)
        )

    def clear_sights(self) -> None:
        for table in ("events", "views", *PICTURE_TABLES):
            self._select(f"DELETE FROM {table} WHERE game = ?")

    def delete_some_pictures(self) -> bool:
        """False once there are none left."""
        for table, most in PICTURE_TABLES.items():
            some = f"SELECT rowid FROM {table} WHERE game = ? LIMIT {most}"
            if self._select(f"DELETE FROM {table} WHERE rowid IN ({some})").rowcount:
                return True
        return False

    def stored_bytes(self) -> int:
        columns = {"events": "json", "views": "zipped_json", "evidence": "jpeg", "finishes": "zipped_json"}
        return sum(
            int(self._select(f"SELECT total(length({column})) FROM {table} WHERE game = ?").fetchone()[0])
            for table, column in columns.items()
        )

    @contextmanager
    def _parsing(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, TypeError, zlib.error) as error:
            raise Damaged(f"saved game {self.game} is damaged: delete it, or restore a backup") from error

    def _view(self, data: bytes) -> OpenViewJson:
        with self._parsing():
            return OpenViewJson.model_validate_json(zlib.decompress(data))

    def _game_row(self) -> tuple[int, str]:
        fits = 0 < self.game < 2**63
        row = self._select("SELECT revision, info FROM games WHERE id = ?").fetchone() if fits else None
        if row is None:
            raise NotFound(f"there is no saved game {self.game}")
        return row[0], row[1]

    def _select(self, query: str, *more: object) -> sqlite3.Cursor:
        return self.sql.execute(query, (self.game, *more))
