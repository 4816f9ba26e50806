"""The games that cardref knows."""

from referee.errors import unknown
from referee.game import Game
from referee.games.malice import SPITE_AND_MALICE
from referee.games.spit import SPIT
from referee.house_rules import spelling

GAMES = {game.name: game for game in (SPIT, SPITE_AND_MALICE)}


def find_game(name: str) -> Game:
    """Takes any letter case, and spaces for hyphens."""
    game = GAMES.get(spelling(name))
    if game is None:
        raise unknown("game", name, GAMES)
    return game
