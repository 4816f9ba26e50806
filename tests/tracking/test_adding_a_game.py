"""The example in docs/adding-a-game.md is followed by the tracker, which has never heard of it."""

import re
from pathlib import Path

import pytest

from benchmarks.watching import calls_shown
from datasets.games import RenderedGame, Settings
from referee.games import GAMES
from referee.judging import judge_log
from referee.record import read_record
from tests.tracking.pretend import Pretend
from vision.watcher import TableWatcher

PAGE = Path(__file__).parents[2] / "docs" / "adding-a-game.md"


@pytest.fixture
def higher(monkeypatch):
    names = {}
    exec(re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.S)[0], names)
    monkeypatch.setitem(GAMES, "higher", names["HIGHER"])
    return Pretend("higher", A_payoff="(2C)").wait(2)  # the rest of the pack, which shows how big a card is


def test_a_game_with_one_pile_and_no_deal_is_followed_to_its_end(higher):
    higher.move("A", "4H", "C1", then=1.5).move("B", "7S", "C1", then=1.5).move("A", "KD", "C1").wait(2)
    assert higher.verdicts("play", "illegal", "game_over") == [
        "play A 4H C1",
        "play B 7S C1",
        "play A KD C1",
        "game_over A",
    ]


def test_its_fouls_are_called_though_it_has_no_prior(higher):
    for player, card in ("A", "4H"), ("B", "7S"), ("A", "9D"), ("B", "3S"):
        higher.move(player, card, "C1", then=1.5)
    assert higher.wait(2).verdicts("illegal") == ["illegal B 3S rank"]


def test_it_is_followed_through_pixels_from_its_first_card(higher):
    game = RenderedGame(Settings(seed=8, game="snap", seconds=10, fps=15))
    watcher = TableWatcher("higher", live=True)
    calls = calls_shown("higher", {}, [*map(watcher.update, game.frames()), watcher.finish()], live=True)
    truth = judge_log("higher", {}, read_record(game.record).events).verdicts
    assert {verdict.kind for verdict in truth} == {"play", "illegal"}
    assert [(call["kind"], call["player"], call["card"]) for call in calls] == [
        (verdict.kind, verdict.player, str(verdict.card)) for verdict in truth
    ]
