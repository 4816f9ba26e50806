"""The examples in the manual run, and its tables are complete."""

import pytest

import cardref
from benchmarks.judging import long_game
from referee.games import GAMES
from referee.record.examples import KEYWORDS
from tests.referee.manual import blocks, page
from tests.referee.stories import calls


@pytest.mark.parametrize("name", ["README.md", "docs/python.md"])
def test_the_python_examples_run(name):
    examples = blocks(name, "python")
    assert examples
    exec(compile("\n".join(examples), name, "exec"), {})


def test_the_example_record_is_judged_as_its_comments_say():
    assert calls(*blocks("docs/records.md", "game")) == ["illegal A 2S rank", "take_back A 2S"]


def test_every_foul_house_rule_and_word_is_described():
    names = [
        *cardref.Rule,
        *(foul for game in GAMES.values() for foul in game.fouls),
        *(rule.name for game in GAMES.values() for rule in game.house_rules),
    ]
    assert [name for name in names if f"`{name}`" not in page("docs/rules.md")] == []
    assert [word for word in (*KEYWORDS, *cardref.Kind) if f"`{word}" not in page("docs/records.md")] == []


def test_the_benchmark_times_rounds_that_are_really_played_out():
    results = [v.cards for v in cardref.judge(long_game(3)).verdicts if v.kind == "round_over"]
    assert results == [{"A": 26, "B": 26}] * 3
