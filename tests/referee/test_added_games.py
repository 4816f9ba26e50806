"""A separate package can add a game, with fouls of its own."""

import pytest

import cardref
from referee import games

PACKAGE = """
from dataclasses import replace
from enum import StrEnum

from referee.games.speed import SPEED


class Manners(StrEnum):
    GLOATING = "gloating"


HASTE = replace(SPEED, name="haste", title="Haste", fouls={Manners.GLOATING: "Gloating"})
"""


@pytest.fixture
def installed(tmp_path, monkeypatch):
    (tmp_path / "haste.py").write_text(PACKAGE)
    about = tmp_path / "haste-1.dist-info"
    about.mkdir()
    (about / "METADATA").write_text("Name: haste\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[cardref.games]\nbroken = nowhere:GAME\nhaste = haste:HASTE\n")
    monkeypatch.syspath_prepend(tmp_path)
    games._installed.cache_clear()
    yield
    games._installed.cache_clear()
    games.GAMES.pop("haste", None)


def test_its_records_are_judged_and_a_broken_package_is_only_reported(installed, caplog):
    record = cardref.read_record("game haste\nwaive gloating\nmove A 7H spit C1")
    assert record.corrections[0].rule.name == "GLOATING"
    assert [verdict.kind for verdict in cardref.judge(record).verdicts] == ["spit"]
    assert "the game broken could not be loaded" in caplog.text


def test_a_game_may_be_named_by_its_title():
    assert games.find_game("Egyptian Rat Screw").name == "ratscrew"
