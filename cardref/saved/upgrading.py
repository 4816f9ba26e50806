"""Brings what earlier releases stored up to version 3. It works on their JSON, never on today's models."""

import json
import sqlite3
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from cardref.saved.identity import digest, footage_of, fresh_identity, play_digest, record_identity
from cardref.saved.roster import Roster
from cardref.settings import player_key
from referee.cards import Player

Json = dict[str, Any]

SLAPPING_GAMES = ("ratscrew", "slapjack", "snap")
RULES_THEN = {"players": "2", "penalty": "burn", "out-of-cards": "slap-in"}
# A correction that is dated this long after its game's end cannot be about it.
LONG_AFTER_SECONDS = 24 * 3600
# A record with no date was dated as it was imported.
UNDATED_SECONDS = 60


def upgrade_rows(sql: sqlite3.Connection, version: int, folder: Path) -> None:
    if version != 3:
        return
    for game, text in sql.execute("SELECT id, info FROM games ORDER BY id").fetchall():
        # A damaged game stays as it is, and the library lists it as damaged.
        with suppress(ValueError, TypeError, LookupError, AttributeError):
            _upgrade_game(sql, game, json.loads(text), folder / "games" / str(game))


def _upgrade_game(sql: sqlite3.Connection, game: int, info: Json, folder: Path) -> None:
    info.setdefault("played", info["created"])
    _write_rules_in(info["settings"])
    video = info["video"] and Path(info["video"])
    if video:
        # A video that the game keeps for itself moves along with the data folder.
        footage = footage_of(video) or footage_of(folder / video.name)
        info["footage"] = footage if info["finished"] or not info["live"] else None
    info["identity"] = fresh_identity()
    with suppress(ValueError, TypeError, LookupError):
        info["identity"] = _identity(info, _column(sql, "events", game)) or info["identity"]
    sql.execute("UPDATE games SET info = ?, revision = revision + 1 WHERE id = ?", (json.dumps(info), game))
    Roster(sql).seat(game, {Player(seat): name for seat, name in info["settings"]["names"].items()})
    _tidy(folder, info)
    _upgrade_steps(sql, game, info)


def _write_rules_in(settings: Json) -> None:
    if settings["game"] in SLAPPING_GAMES:
        settings["rules"] |= RULES_THEN


def _identity(info: Json, events: list[Json]) -> str | None:
    if info["video"]:
        # Version 2 knew a second review by these, which holds even if the video has gone.
        return digest(Path(info["video"]).name, info["played"], info["start"])
    if info["live"] or not events:
        return None
    played, created = map(datetime.fromisoformat, (info["played"], info["created"]))
    is_dated = not (played.microsecond and abs(created - played).total_seconds() < UNDATED_SECONDS)
    play = play_digest(info["settings"]["game"], events, info.get("declared"))
    keys = map(player_key, info["settings"]["names"].values())
    return record_identity(play, played if is_dated else None, keys)


def _upgrade_steps(sql: sqlite3.Connection, game: int, info: Json) -> None:
    corrections, steps = [], []
    stored = iter(_column(sql, "corrections", game))
    for step in _column(sql, "steps", game):
        if before := step.get("settings"):
            _write_rules_in(before)
            # Undo left the match alone then.
            before |= {name: info["settings"][name] for name in ("best_of", "scoring")}
        elif (correction := next(stored, None)) and _is_possible(correction, info["end"]):
            corrections.append(correction)
        else:
            continue
        steps.append(step)
    for table, rows in (("corrections", corrections), ("steps", steps)):
        sql.execute(f"DELETE FROM {table} WHERE game = ?", (game,))
        values = [(game, position, json.dumps(row)) for position, row in enumerate(rows)]
        sql.executemany(f"INSERT INTO {table} VALUES (?, ?, ?)", values)


def _is_possible(correction: Json, end: float) -> bool:
    """Version 1 stored any time and any id, even those that no page can show."""
    timed = correction.get("event", correction)
    last: float = max(timed.get("t", 0), timed.get("until", 0))
    return last <= end + LONG_AFTER_SECONDS and timed.get("id", "").isprintable()


def _tidy(folder: Path, info: Json) -> None:
    """Deletes version 1's drafts, and saves the videos of an earlier library whose folder this game took."""
    created, own = datetime.fromisoformat(info["created"]).timestamp(), Path(info["video"] or "").name
    with suppress(OSError):
        for draft in folder.glob("*.mp4.part"):
            draft.unlink()
        for video in (*folder.glob("recording-*"), *folder.glob("video-*")):
            if video.name != own and video.stat().st_mtime < created:
                (recovered := folder.parent.with_name("recovered")).mkdir(exist_ok=True)
                video.rename(recovered / f"{folder.name}-{video.name}")


def _column(sql: sqlite3.Connection, table: str, game: int) -> list[Json]:
    order = "rowid" if table == "events" else "position"
    rows = sql.execute(f"SELECT json FROM {table} WHERE game = ? ORDER BY {order}", (game,))
    return [json.loads(text) for (text,) in rows]
