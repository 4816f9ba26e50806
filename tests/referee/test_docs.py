"""The examples in the manual run, and its tables are complete."""

import ast

import pytest

import cardref
from benchmarks.judging import long_game
from referee.games import GAMES
from referee.record.examples import KEYWORDS
from tests.referee.manual import NEW_GAME, ROOT, blocks, page
from tests.referee.stories import calls


@pytest.mark.parametrize("name", ["README.md", "docs/python.md"])
def test_the_python_examples_run(name):
    examples = blocks(name, "python")
    assert examples
    exec(compile("\n".join(examples), name, "exec"), {})


def test_every_python_example_is_run_and_uses_only_public_names():
    pages = ["README.md", *(f"docs/{path.name}" for path in (ROOT / "docs").glob("*.md"))]
    examples = {name: "\n".join(found) for name in pages if (found := blocks(name, "python"))}
    # The last three run in tests/live/test_python_api.py and test_added_games.py.
    assert examples.keys() == {"README.md", "docs/python.md", "docs/python-video.md", "docs/api.md", NEW_GAME}
    for node in ast.walk(ast.parse("\n".join(examples.values()))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [each.name for each in node.names]
            if getattr(node, "module", None) == "cardref":
                assert set(names) <= set(cardref.__all__)
            for module in [node.module] if isinstance(node, ast.ImportFrom) else names:
                assert module == "cardref" or not (ROOT / module.partition(".")[0]).exists()
        elif isinstance(node, ast.Attribute):
            assert not node.attr.startswith("_") or node.attr == "_replace"  # a named tuple's
            assert getattr(node.value, "id", None) != "cardref" or node.attr in cardref.__all__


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
