"""Short games with results."""

from contextlib import contextmanager

import httpx

from cardref.club.entering import enter_result
from cardref.pipeline import Pipeline
from cardref.server.app import create_app
from cardref.server.listener import Listener
from cardref.settings import Settings
from cardref.shapes import Declared
from referee.cards import A, B, card
from referee.events import Deal, Move, Slap
from tests.live.scripted import ScriptedWatcher, cards, frames

MARKUP, FORMULA = "<img src=x onerror=alert(1)>", "=SUM(A1) #1"
RACE = {"finish": "race"}


def won_by(winner):
    """The winner plays their last three cards, and is 67 ms ahead to the pile."""
    loser = winner.opponent
    return (
        Deal(0.1, winner, cards("5H 6C 7D"), id="deal-w"),
        Deal(0.1, loser, cards("KH JS 9H 9S KC"), id="deal-l"),
        Move(0.2, loser, card("4H"), "spit", "C1", id="spit"),
        Move(0.4, winner, card("5H"), f"{winner}1", "C1", id="five"),
        Move(0.7, winner, card("6C"), f"{winner}2", "C1", id="six"),
        Move(1.0, winner, card("7D"), f"{winner}3", "C1", id="seven"),
        Slap(1.4, winner, "C1", 0.005, id="slap-w"),
        Slap(1.467, loser, "C1", 0.005, id="slap-l"),
    )


def seated(a, b, **choices):
    return Settings(names={A: a, B: b}, **choices)


def played(library, events, a="Ann", b="Bob", seconds=2, **choices):
    """A live game that was not recorded."""
    game = library.create(seated(a, b, rules=RACE, **choices), "Final", live=True)
    Pipeline(game, ScriptedWatcher(events)).run(frames(seconds))
    return game


def entered(library, winner, loser, day=None, forfeit=None, cards_left=None, **choices):
    declared = Declared(winner=A, forfeit=forfeit, cards_left=cards_left)
    return enter_result(library, seated(winner, loser, **choices), declared, day)


@contextmanager
def served(library):
    """A client of the library's routes."""
    app = create_app(library)
    with Listener(app, port=0) as server, httpx.Client(base_url=server.url(""), trust_env=False) as client:
        yield client
    app.state.jobs.close()
