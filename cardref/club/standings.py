"""Who has won what, over all the games that named players finished."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime

from openskill.models import PlackettLuce, PlackettLuceRating
from pydantic import Field

from cardref.club.counting import counted_once
from cardref.club.matches import Series, matches_of
from cardref.club.renaming import known_players
from cardref.saved.results import PlayedGame
from cardref.saved.roster import named_seats
from cardref.settings import player_key
from cardref.shapes import Shape
from referee.cards import Player

# OpenSkill starts a player at 25, which this makes 1000.
RATING_SCALE = 40


class Meetings(Shape):
    opponent: str
    won: int
    drawn: int
    lost: int


class Form(Shape):
    """One player in one game. Times are in seconds."""

    game: int
    played: datetime
    rating: int
    fastest_slap: float | None
    reaction: float | None


class PlayerRow(Shape):
    name: str
    rating: int
    rating_doubt: int = Field(description="One standard deviation.")
    won: int
    drawn: int
    lost: int
    matches_won: int
    matches_lost: int
    fastest_slap: float | None
    head_to_head: tuple[Meetings, ...]
    form: tuple[Form, ...] = Field(description="The oldest first.")


class MatchRow(Shape):
    played: datetime
    game: str
    best_of: int
    scoring: str
    names: dict[Player, str]
    score: dict[Player, int]
    winner: Player | None = Field(description="Null while it is undecided.")
    games: tuple[int, ...]

    @classmethod
    def of(cls, match: Series, names: dict[Player, str]) -> "MatchRow":
        """With the players seated as in `names`."""
        return cls(
            played=match.games[0].info.played,
            game=match.settings.game,
            best_of=match.settings.best_of,
            scoring=match.settings.scoring,
            names=names,
            score={seat: match.score_of(name) for seat, name in names.items()},
            winner=next((seat for seat, name in names.items() if player_key(name) == match.winner), None),
            games=tuple(game.info.id for game in match.games),
        )


class Standings(Shape):
    players: tuple[PlayerRow, ...] = Field(description="The highest rating first.")
    matches: tuple[MatchRow, ...] = Field(description="The newest first.")
    games: int = Field(description="How many count.")


class _Career:
    def __init__(self, rating: PlackettLuceRating) -> None:
        self.rating = rating
        self.meetings: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.games: Counter[str] = Counter()
        self.matches: Counter[str] = Counter()
        self.form: list[Form] = []

    def add(
        self, game: PlayedGame, seat: Player, keys: dict[Player, str], rating: PlackettLuceRating
    ) -> None:
        info, result = game.info, game.result
        outcome = {seat: "won", None: "drawn"}.get(result.winner, "lost")
        self.games[outcome] += 1
        for other, key in keys.items():
            # Of two who both lost, neither beat the other.
            if other is not seat and result.winner in (seat, other, None):
                self.meetings[key][outcome] += 1
        self.rating = rating
        self.form.append(
            Form(
                game=info.id,
                played=info.played,
                rating=round(rating.mu * RATING_SCALE),
                fastest_slap=result.fastest_slap.get(seat),
                reaction=result.reaction.get(seat),
            )
        )

    def row(self, key: str, names: dict[str, str]) -> PlayerRow:
        return PlayerRow(
            name=names[key],
            rating=self.form[-1].rating,
            rating_doubt=round(self.rating.sigma * RATING_SCALE),
            won=self.games["won"],
            drawn=self.games["drawn"],
            lost=self.games["lost"],
            matches_won=self.matches["won"],
            matches_lost=self.matches["lost"],
            fastest_slap=min((each.fastest_slap for each in self.form if each.fastest_slap), default=None),
            head_to_head=tuple(
                Meetings(opponent=names[other], won=met["won"], drawn=met["drawn"], lost=met["lost"])
                for other, met in self.meetings.items()
            ),
            form=tuple(self.form),
        )


def standings_of(played: Sequence[PlayedGame], game: str | None = None) -> Standings:
    """Of one game, by its name, or of all together."""
    names = known_players(played)
    model = PlackettLuce()
    careers: defaultdict[str, _Career] = defaultdict(lambda: _Career(model.rating()))
    games = []
    for each in counted_once(played):
        keys = named_seats(each.info.settings.names)
        if each.result.is_over and game in (None, each.info.settings.game) and len({*keys.values()}) > 1:
            games.append(each)
            ranks = [float(seat is not each.result.winner) for seat in keys]
            rated = model.rate([[careers[key].rating] for key in keys.values()], ranks=ranks)
            for (seat, key), (rating,) in zip(keys.items(), rated, strict=True):
                careers[key].add(each, seat, keys, rating)

    def spelt(match: Series) -> dict[Player, str]:
        return {seat: names.get(player_key(name), name) for seat, name in match.settings.names.items()}

    matches = matches_of(games)
    for match in matches:
        for key in named_seats(match.settings.names).values() if match.winner else ():
            careers[key].matches["won" if key == match.winner else "lost"] += 1
    rows = (career.row(key, names) for key, career in careers.items() if career.form)
    return Standings(
        players=tuple(sorted(rows, key=lambda row: (-row.rating, row.name))),
        matches=tuple(MatchRow.of(match, spelt(match)) for match in reversed(matches)),
        games=len(games),
    )
