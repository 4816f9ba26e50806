"""The one place where a game's result is worked out."""

from cardref.shapes import GameInfo, Result
from referee.cards import Player
from referee.judging import Judgement
from referee.standing import Standing

PAYOFF_LEFT, CARDS_LEFT, ROUNDS_WON = "pay-off cards left", "cards left", "rounds won"


def decide(info: GameInfo, judgement: Judgement) -> Result:
    standing = judgement.standing
    score, counts = _score(standing, info.settings.players) if judgement.events else ({}, ROUNDS_WON)
    if not (declared := info.declared):
        winner = standing.winner
        return Result(
            how="played" if standing.game_over else "unfinished",
            winner=winner,
            score=score,
            score_counts=counts,
        )
    if declared.winner and declared.cards_left is not None:
        score = {
            seat: 0 if seat is declared.winner else declared.cards_left for seat in info.settings.players
        }
        counts = PAYOFF_LEFT
    return Result(
        how="forfeit" if declared.forfeit else "declared",
        winner=declared.winner,
        score=score,
        score_counts=counts,
    )


def _score(standing: Standing, players: tuple[Player, ...]) -> tuple[dict[Player, int], str]:
    for name, meaning in (("payoff", PAYOFF_LEFT), ("cards", CARDS_LEFT)):
        held = {seat: n for seat in players if (n := standing.counts.get(seat, {}).get(name)) is not None}
        # Cards as they were dealt are no score.
        if len(held) == len(players) and (len({*held.values()}) > 1 or standing.game_over):
            return held, meaning
    rounds = {seat: standing.rounds_won.get(seat, 0) for seat in players}
    return rounds if any(rounds.values()) else {}, ROUNDS_WON
