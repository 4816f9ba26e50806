"""Matches follow from the games: those at "best of N" belong together until one of their players has won."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import timedelta

from cardref.club.counting import counted_once
from cardref.saved.deciding import PAYOFF_LEFT
from cardref.saved.results import PlayedGame
from cardref.settings import Settings, player_key

# A match that was left undecided for this long has been given up, and the next game starts another.
LAPSES_AFTER = timedelta(hours=12)


@dataclass
class Series:
    """One match. Players are named by their keys, since they may change seats between games."""

    settings: Settings
    games: list[PlayedGame] = field(default_factory=list)
    score: Counter[str] = field(default_factory=Counter)
    decided_games: int = 0
    winner: str | None = None

    def score_of(self, name: str) -> int:
        return self.score[player_key(name)]

    def add(self, game: PlayedGame) -> None:
        self.games.append(game)
        if game.result.winner is None or self.winner:
            return
        won = player_key(game.info.settings.names[game.result.winner])
        self.score[won] += self._points(game)
        self.decided_games += 1
        if game.info.declared and game.info.declared.forfeit == "match":
            self.winner = won
            return
        (leader, most), (_, second) = [*self.score.most_common(2), ("", 0)][:2]
        to_play = max(self.settings.best_of - self.decided_games, 0)
        if most - second > to_play and (self.settings.scoring == "games" or not to_play):
            self.winner = leader

    def takes(self, game: PlayedGame) -> bool:
        return self.winner is None and game.info.played - self.games[-1].info.played <= LAPSES_AFTER

    def _points(self, game: PlayedGame) -> int:
        result = game.result
        if self.settings.scoring == "cards" and result.score_counts == PAYOFF_LEFT:
            return sum(left for seat, left in result.score.items() if seat is not result.winner)
        return 1


def matches_of(games: Iterable[PlayedGame]) -> list[Series]:
    """The oldest first."""
    matches: list[Series] = []
    latest: dict[object, Series] = {}
    for game in counted_once(games):
        settings = game.info.settings
        if settings.best_of == 1:
            continue
        players = frozenset(map(player_key, settings.names.values()))
        terms = players, settings.game, settings.best_of, settings.scoring
        if terms not in latest or not latest[terms].takes(game):
            latest[terms] = Series(settings)
            matches.append(latest[terms])
        latest[terms].add(game)
    return matches
