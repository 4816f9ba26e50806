"""Matches follow from the games: a pair's games at "best of N" belong together until one player has won."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import timedelta

from cardref.club.players import pairing
from cardref.saved.results import PAYOFF_LEFT, PlayedGame
from cardref.settings import Settings, player_key
from referee.cards import Player

# A match that was left undecided for this long has been given up, and the next game starts another.
LAPSES_AFTER = timedelta(hours=12)


@dataclass
class Series:
    """One match. Players are named by their keys, since they may change seats between games."""

    settings: Settings
    games: list[PlayedGame] = field(default_factory=list)
    score: dict[str, int] = field(default_factory=dict)
    decided_games: int = 0
    winner: str | None = None

    def score_of(self, name: str) -> int:
        return self.score.get(player_key(name), 0)

    def add(self, game: PlayedGame) -> None:
        self.games.append(game)
        if game.result.winner is None or self.winner:
            return
        names, seat = game.info.settings.names, game.result.winner
        won = player_key(names[seat])
        self.score[won] = self.score.get(won, 0) + self._points(game, seat)
        self.decided_games += 1
        if game.info.declared and game.info.declared.forfeit == "match":
            self.winner = won
        elif self.settings.scoring == "games":
            self.winner = won if self.score[won] > self.settings.best_of // 2 else None
        elif self.decided_games >= self.settings.best_of and len({*map(self.score_of, names.values())}) > 1:
            self.winner = max(self.score, key=self.score.__getitem__)

    def takes(self, game: PlayedGame) -> bool:
        if game.info.played - self.games[-1].info.played > LAPSES_AFTER:
            return False
        return self.winner is None

    def _points(self, game: PlayedGame, winner: Player) -> int:
        is_counted = self.settings.scoring == "cards" and game.result.score_counts == PAYOFF_LEFT
        return game.result.score.get(winner.opponent, 1) if is_counted else 1


def counted_once(games: Iterable[PlayedGame]) -> list[PlayedGame]:
    """In the order of play. Of a video that was judged more than once, only the latest judgement."""

    def occasion(game: PlayedGame) -> object:
        info = game.info
        return (info.video.name, info.played, info.start) if info.video else info.id

    by_worth = sorted(games, key=lambda game: (game.result.is_over, game.info.id))
    latest = {occasion(game): game for game in by_worth}
    return sorted(latest.values(), key=lambda game: (game.info.played, game.info.id))


def matches_of(games: Iterable[PlayedGame]) -> list[Series]:
    """The oldest first."""
    matches: list[Series] = []
    latest: dict[object, Series] = {}
    for game in counted_once(games):
        settings = game.info.settings
        if settings.best_of == 1:
            continue
        terms = pairing(settings), settings.game, settings.best_of, settings.scoring
        if terms not in latest or not latest[terms].takes(game):
            latest[terms] = Series(settings)
            matches.append(latest[terms])
        latest[terms].add(game)
    return matches
