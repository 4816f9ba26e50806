"""How each game ended. Judging a thousand games is slow, so a result is kept until its game changes."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from cardref.saved.state import GameState
from cardref.saved.statistics import measure
from cardref.shapes import GameInfo, Shape
from referee.cards import PLAYERS, A, B, Player
from referee.standing import Standing
from referee.verdicts import Kind, Verdict

PAYOFF_LEFT, CARDS_LEFT, ROUNDS_WON = "pay-off cards left", "cards left", "rounds won"
# Nobody sees a card and lands a hand sooner: such a slap began before the card was down.
QUICKEST_SLAP_SECONDS = 0.1

Ending = Literal["unfinished", "played", "declared", "forfeit"]


class Result(Shape):
    how: Ending
    winner: Player | None = Field(description="Null for a draw, and while it is unfinished.")
    score: dict[Player, int] = Field(description="Empty if it is not known.")
    score_counts: str = Field(examples=[ROUNDS_WON, PAYOFF_LEFT])
    fastest_slap: dict[Player, float] = Field(description="Seconds from the last card to a winning slap.")
    reaction: dict[Player, float] = Field(description="The median wait before playing a card that fitted.")

    @property
    def is_over(self) -> bool:
        return self.how != "unfinished"

    def score_lines(self) -> dict[Player, str]:
        return {player: f"{self.score_counts.capitalize()}: {count}" for player, count in self.score.items()}


@dataclass(frozen=True)
class PlayedGame:
    info: GameInfo
    result: Result

    @property
    def outcome(self) -> str:
        """As in "Ann won (rounds won: Ann 3, Bob 1)"."""
        result, names = self.result, self.info.settings.names
        words = "Drawn" if result.is_over else "No result"
        if result.winner:
            words = f"{names[result.winner]} won{' by forfeit' if result.how == 'forfeit' else ''}"
        score = ", ".join(f"{names[player]} {count}" for player, count in result.score.items())
        return f"{words} ({result.score_counts}: {score})" if score else words


def result_of(state: GameState) -> Result:
    declared, standing = state.info.declared, state.judgement.standing
    how: Ending = "played" if standing.game_over else "unfinished"
    winner, (score, score_counts) = standing.winner, _score(standing)
    if declared:
        how, winner = "forfeit" if declared.forfeit else "declared", declared.winner
        if winner and declared.cards_left is not None:
            score, score_counts = {winner: 0, winner.opponent: declared.cards_left}, PAYOFF_LEFT
    # A game in play changes every second, and the standings do not count it yet.
    is_measured = how != "unfinished" and state.info.timed
    return Result(
        how=how,
        winner=winner,
        score=dict(sorted(score.items())),
        score_counts=score_counts,
        fastest_slap=_fastest_slaps(state.judgement.verdicts) if is_measured else {},
        reaction=_reactions(state) if is_measured else {},
    )


def _score(standing: Standing) -> tuple[dict[Player, int], str]:
    for count, meaning in (("payoff", PAYOFF_LEFT), ("cards", CARDS_LEFT)):
        a, b = (standing.counts.get(player, {}).get(count) for player in PLAYERS)
        if a is not None and b is not None and (a != b or standing.game_over):
            return {A: a, B: b}, meaning
    rounds = {player: standing.rounds_won.get(player, 0) for player in PLAYERS}
    return rounds if any(rounds.values()) else {}, ROUNDS_WON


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


def kept_results(sql: sqlite3.Connection) -> Iterator[tuple[int, PlayedGame | None]]:
    """Every game's id, with None if it has yet to be judged as it is now."""
    rows = sql.execute(
        "SELECT id, info, json FROM games"
        " LEFT JOIN results ON game = id AND results.revision = games.revision"
    )
    for game_id, info, result in rows.fetchall():
        played = None
        with suppress(ValueError, TypeError):
            played = result and PlayedGame(
                GameInfo.model_validate(json.loads(info) | {"id": game_id}),
                Result.model_validate_json(result),
            )
        yield game_id, played


def keep_results(sql: sqlite3.Connection, results: Iterable[tuple[int, int, Result]]) -> None:
    """Each is given with its game's id, and the revision that was judged."""
    sql.executemany(
        "INSERT OR REPLACE INTO results SELECT id, ?2, ?3 FROM games WHERE id = ?1",
        [(game_id, revision, result.model_dump_json()) for game_id, revision, result in results],
    )
