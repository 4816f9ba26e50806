"""Games as the standings need them. Judging a thousand is slow, so this is kept until a game changes."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from pydantic import Field

from cardref.saved.state import GameState
from cardref.saved.statistics import measure
from cardref.shapes import GameInfo, Result, Shape
from referee.cards import Player
from referee.verdicts import Kind, Verdict

# Nobody sees a card and lands a hand sooner: such a slap began before the card was down.
QUICKEST_SLAP_SECONDS = 0.1


class MeasuredResult(Result):
    fastest_slap: dict[Player, float] = Field(description="Seconds from the last card to a winning slap.")
    reaction: dict[Player, float] = Field(description="The median wait before playing a card that fitted.")


class Provenance(Shape):
    """What decides whether two reviews are of one game, and which of them counts."""

    span: tuple[float, float] = (0, 0)  # of its play, by the clock of the video's file
    is_corrected: bool = False
    is_changed: bool = False  # by a correction, or in its rules or names


@dataclass(frozen=True)
class PlayedGame:
    info: GameInfo
    result: MeasuredResult
    provenance: Provenance = Provenance()  # noqa: RUF009

    @classmethod
    def of(cls, state: GameState) -> "PlayedGame":
        info, events = state.info, state.judgement.events
        start, end = (events[0].t, events[-1].t) if events else (info.start, info.end)
        end = next((each.t for each in state.judgement.verdicts if each.kind is Kind.GAME_OVER), end)
        provenance = Provenance(
            span=(start * info.slowed, end * info.slowed),
            is_corrected=bool(state.corrections),
            is_changed=bool(state.steps),
        )
        return cls(info, result_of(state), provenance)

    @property
    def outcome(self) -> str:
        return self.result.in_words(self.info.settings.names)


def result_of(state: GameState) -> MeasuredResult:
    result = state.result
    # A game in play changes every second, and the standings do not count it yet.
    is_measured = result.is_over and state.info.timed and state.log
    return MeasuredResult(
        **dict(result),
        fastest_slap=_fastest_slaps(state.judgement.verdicts) if is_measured else {},
        reaction=_reactions(state) if is_measured else {},
    )


def _fastest_slaps(verdicts: Sequence[Verdict]) -> dict[Player, float]:
    fastest: dict[Player, float] = {}
    last_card = None
    for verdict in verdicts:
        if verdict.kind is Kind.PLAY:
            last_card = verdict.t
        elif verdict.kind is Kind.SLAP and verdict.player and last_card is not None:
            seconds = round(verdict.t - last_card, 3)
            if seconds >= QUICKEST_SLAP_SECONDS:
                fastest[verdict.player] = min(seconds, fastest.get(verdict.player, seconds))
    return fastest


def _reactions(state: GameState) -> dict[Player, float]:
    settings = state.info.settings
    figures = measure(settings.game, settings.rules, state.log.values(), state.rulings).whole.players
    return {player: each.reaction_seconds for player, each in figures.items() if each.reaction_seconds}


class _Kept(Shape):
    result: MeasuredResult
    provenance: Provenance


def kept_results(sql: sqlite3.Connection) -> Iterator[tuple[int, PlayedGame | None]]:
    """Every game's id, with None if it has yet to be judged as it is now."""
    rows = sql.execute(
        "SELECT id, info, json FROM games"
        " LEFT JOIN results ON game = id AND results.revision = games.revision ORDER BY id"
    )
    for game_id, info, text in rows.fetchall():
        played = None
        with suppress(ValueError, TypeError):
            kept = _Kept.model_validate_json(text)
            known = GameInfo.model_validate(json.loads(info) | {"id": game_id})
            played = PlayedGame(known, kept.result, kept.provenance)
        yield game_id, played


def keep_results(sql: sqlite3.Connection, games: Iterable[tuple[PlayedGame, int]]) -> None:
    """Each is given with the revision that was judged."""
    sql.executemany(
        "INSERT OR REPLACE INTO results SELECT id, ?2, ?3 FROM games WHERE id = ?1",
        [(game.info.id, revision, _Kept.model_validate(game).model_dump_json()) for game, revision in games],
    )
