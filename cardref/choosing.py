"""Which game is being played, when nobody said, and whether the table bears out one that was chosen."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from cardref.settings import Settings
from referee.cards import SEATS, Player
from referee.corrections import Assume
from referee.errors import BadInput
from referee.events import Event
from referee.game import Game
from referee.games import find_game, known_games
from referee.house_rules import spelling
from referee.judging import judge_log
from referee.verdicts import Kind

GAME, PLAYERS_RULE = "game", "players"
# Tables differ on these, and no picture shows them. Other house rules seldom leave their defaults.
UNSEEN_RULES = ("finish", "payoff", PLAYERS_RULE)
# Halfway through a deal, one game can look like another.
STEADY_SECONDS = 0.5
# A table that has shown only other games for this long is not being set for the chosen one.
WRONG_SECONDS = 20.0
# Real players foul too, so play tells two games apart only by this many fouls.
TELLING_FOULS = 3


class Recogniser:
    """Follows a watcher's `games_in_view`."""

    def __init__(self) -> None:
        self._games: tuple[str, ...] = ()
        self._since = 0.0

    def see(self, t: float, games: Sequence[str]) -> tuple[str, ...]:
        """The games, once they have held steady, and else none."""
        if tuple(games) != self._games:
            self._games, self._since = tuple(games), t
        return self._games if t - self._since >= STEADY_SECONDS else ()


class GameCheck:
    """Whether the table shows the game that was chosen."""

    def __init__(self, game: str) -> None:
        #: The games that the table has shown instead. None, once it has shown the chosen one.
        self.other: tuple[str, ...] = ()
        #: Whether that has lasted too long to be a deal in the making.
        self.is_certain = False
        self._game, self._recogniser = game, Recogniser()
        self._was_shown = False
        self._since: float | None = None

    def see(self, t: float, games: Sequence[str]) -> None:
        self._was_shown |= self._game in games
        if self._was_shown:
            self.other, self.is_certain = (), False
        elif steady := self._recogniser.see(t, games):
            self._since = t if self._since is None else self._since
            self.other, self.is_certain = steady, t - self._since >= WRONG_SECONDS

    def see_at_last(self, games: Sequence[str]) -> None:
        """When a video has ended, there is no waiting for the games to hold steady."""
        if games and not self._was_shown:
            self.other = () if self._game in games else tuple(games)


def with_seats(rules: Mapping[str, str], names: Mapping[Player, str]) -> dict[str, str]:
    """Naming more than two players also says how many there are."""
    count = max((SEATS.index(seat) + 1 for seat in names), default=0)
    return ({PLAYERS_RULE: str(count)} if count > 2 else {}) | dict(rules)


def chosen_or_not(
    game: str | None, rules: Mapping[str, str], names: Mapping[Player, str] | None = None
) -> Settings:
    """With no `game`, settings that leave it to the table. Raises BadInput if no game has these rules."""
    likely = max(known_games().values(), key=lambda each: len(_own(each, rules)))
    settings = Settings().changed(
        game=likely.name if game is None else game, rules=dict(rules), assumed=(GAME,) * (game is None)
    )
    given = names or {}
    return settings.with_names(*(given.get(seat) for seat in SEATS if seat <= max(given, default="")))


def settle_game(
    games: Sequence[str],
    wanted: Settings,
    history: Iterable[Settings | None] = (),
    rules: Mapping[str, str] | None = None,
    players: int = 0,
) -> Settings:
    """`wanted`, as one of the `games` in view, with `assumed` naming what had to be guessed.

    What the table cannot tell comes from the house `rules` that people gave, then from the games that
    it has played, the newest first. `players` is how many the table shows, if it shows that.
    """
    rules = dict(rules or {})
    shown = [find_game(name) for name in games] or list(known_games().values())
    most = max(len(_own(game, rules)) for game in shown)
    candidates = {game.name: game for game in shown if len(_own(game, rules)) == most}
    last = next((s for s in history if s and s.game in candidates and GAME not in s.assumed), None)
    game = candidates[last.game] if last else next(iter(candidates.values()))

    known = {name: value for name, value in last.rules.items() if name not in last.assumed} if last else {}
    # Some hold their packs, and a pile that was won can pass for one, so a count of them is only a guess.
    counted = _own(game, {PLAYERS_RULE: str(players)} if players else {})
    if counted.items() - known.items():
        known.pop(PLAYERS_RULE, None)
    known |= _own(game, rules)
    # What was played last says little of a table on which no game can be made out.
    is_guess = len(candidates) > 1 and not (last and games)
    guessed = [name for name in UNSEEN_RULES if name in game.rules() and name not in known]
    settled = wanted.changed(game=game.name, rules=counted | known, assumed=(*[GAME] * is_guess, *guessed))
    if PLAYERS_RULE in rules and len(settled.players) < len(wanted.players):
        raise BadInput(f"this looks like {game.title}, which is for {len(settled.players)} players")
    return settled


def with_more_players(settings: Settings, players: int) -> Settings:
    """If the table shows more than were seated."""
    if players <= len(settings.players):
        return settings
    rules = settings.rules | {PLAYERS_RULE: str(players)}
    return settings.changed(rules=rules, assumed=(*settings.assumed, PLAYERS_RULE))


def also_assuming(guesses: Sequence[str], settings: Settings) -> Settings:
    own = (name for name in guesses if name == GAME or name in settings.rules)
    return settings.changed(assumed=tuple(dict.fromkeys((*settings.assumed, *own))))


def calls_made(settings: Settings, log: Sequence[Event]) -> set[str]:
    """The ids of the fouls and the win, of which none hangs on what is assumed."""
    verdicts = judge_log(settings.game, settings.rules, log, [Assume(settings.assumed)]).verdicts
    return {each.id for each in verdicts if each.kind in (Kind.ILLEGAL, Kind.GAME_OVER)}


def game_by_play(
    settings: Settings, log: Sequence[Event], follow: Callable[[str, Mapping[str, str]], Iterable[Event]]
) -> tuple[str, ...]:
    """Any other game with the same table, such as Snap for Slapjack, under which this play is far fairer.

    Rules shape what a tracker makes of a table, so `follow` gives the log that it would have kept of each.
    """
    chosen = find_game(settings.game)
    fouls, slaps = _fouls_and_slaps(chosen.name, settings.rules, log)
    alike = [game for game in known_games().values() if game.family == chosen.family and game is not chosen]
    if not (chosen.family and alike) or fouls < TELLING_FOULS:
        return ()
    seated = {name: value for name, value in settings.rules.items() if name == PLAYERS_RULE}

    def misfit(game: Game) -> int:
        rules = _own(game, seated)
        fouls, slaps = _fouls_and_slaps(game.name, rules, follow(game.name, rules))
        return fouls - slaps

    own, (least, name) = fouls - slaps, min((misfit(game), game.name) for game in alike)
    return (name,) if own - least >= TELLING_FOULS and least <= own / 2 else ()


def _fouls_and_slaps(game: str, rules: Mapping[str, str], log: Iterable[Event]) -> tuple[int, int]:
    """Fouls count even if they are too doubtful to call, and slaps only if they were fair."""
    verdicts = judge_log(game, rules, log).verdicts
    return sum(each.rule is not None for each in verdicts), sum(each.kind is Kind.SLAP for each in verdicts)


def _own(game: Game, rules: Mapping[str, str]) -> dict[str, str]:
    names = {rule.name for rule in game.house_rules}
    return {spelling(name): value for name, value in rules.items() if spelling(name) in names}
