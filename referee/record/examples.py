"""How each kind of line looks in a given game, for error messages."""

from referee.game import Game
from referee.layout import Layout
from referee.record.model import FORMAT_VERSION
from referee.record.vocabulary import Vocabulary

HEADINGS = ("game", "format", "source", "rule", "players", "waive", "assume", "cards", "best-of", "scoring")
# These may come after the events, where people think of them.
RESULTS = ("winner", "forfeit", "cards-left")
EVENTS = ("deal", "move", "turn", "twohands", "handle", "slap", "take", "draw", "declare", "see", "blind")
KEYWORDS = (*HEADINGS, "id", "name", "date", *RESULTS, *EVENTS)


def example(keyword: str, game: Game, layout: Layout) -> str:
    piles, seats = Vocabulary(layout, ()), len(layout.players)
    rules = [f"{rule.name} {rule.default}" for rule in game.house_rules]
    # Where piles are won by slapping, the players hold the whole deck. Elsewhere a stock keeps the rest.
    counts = [52 // seats + (n < 52 % seats) if layout.slaps else 40 // seats for n in range(seats)]
    words = {
        "game": game.name,
        "format": FORMAT_VERSION,
        "source": "camera",
        "rule": next(iter(rules), "NAME VALUE"),
        "players": seats,
        "waive": next(iter(game.fouls), "rank"),
        "assume": "game",
        "cards": " ".join(map(str, counts)),
        "best-of": 3,
        "scoring": "cards",
        "winner": "A",
        "forfeit": "game",
        "cards-left": 7,
        "deal": "A 5H 9C 9D 2S QD",
        "move": f"A 2S {piles.sources[0]} C1",
        "turn": f"A 6C {next(iter(piles.turned), '')}",
        "twohands": "B",
        "handle": f"A {next(iter(layout.face_up_piles), 'C1')}",
        "slap": "A C1",
        "take": "A C1",
        "draw": "A",
        "declare": "A hearts",
        "see": "C1 8D",
        "blind": 17.5,
    }
    return f"{keyword} {words[keyword]}".strip()
