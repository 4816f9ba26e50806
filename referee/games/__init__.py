"""The games that cardref knows: its own, and those that other packages add."""

import logging
from functools import cache
from importlib.metadata import entry_points

from referee.errors import expect, unknown
from referee.game import Game
from referee.games.malice import SPITE_AND_MALICE
from referee.games.slapping import RATSCREW, SLAPJACK, SNAP
from referee.games.speed import SPEED
from referee.games.spit import SPIT
from referee.house_rules import spelling
from referee.verdicts import Foul, Rule

ENTRY_POINT_GROUP = "cardref.games"

GAMES = {game.name: game for game in (SPIT, SPITE_AND_MALICE, SPEED, RATSCREW, SLAPJACK, SNAP)}


def known_games() -> dict[str, Game]:
    """`GAMES`, with those of other packages. They are loaded late, since they may import cardref."""
    for game in _installed():
        GAMES.setdefault(game.name, game)
    return GAMES


@cache
def _installed() -> list[Game]:
    games = []
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        try:
            game = entry.load()
            if not isinstance(game, Game):
                raise TypeError(f"{entry.value} is not a Game")
            games.append(game)
        except Exception as error:  # another package's fault must not stop the other games
            logging.getLogger(__name__).warning("the game %s could not be loaded: %s", entry.name, error)
    return games


def find_game(name: str) -> Game:
    """By its name, title or alias. Takes any letter case, and spaces for hyphens."""
    expect("a game", name, str, "its name")
    wanted = spelling(name)
    if wanted in GAMES:
        return GAMES[wanted]
    for game in known_games().values():
        if _letters(wanted) in map(_letters, (game.name, game.title, *game.aliases)):
            return game
    raise unknown("game", name, GAMES)


def find_rule(name: str) -> Foul:
    """A foul of any game. Takes any letter case, and spaces or nothing for hyphens."""
    fouls = dict.fromkeys([*Rule, *(foul for game in known_games().values() for foul in game.fouls)])
    for foul in fouls:
        if _letters(foul) == _letters(name):
            return foul
    raise unknown("rule", name, fouls)


def _letters(name: str) -> str:
    return name.lower().replace("-", "").replace(" ", "")
