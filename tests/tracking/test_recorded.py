"""Sightings that the real networks made of composited games, replayed as live.

Each has its true record (.game), and the verdicts that the tracker last gave (.log). After a change that is
meant to alter those, run `python -m tests.tracking.test_recorded` and read the difference.
"""

from functools import cache
from pathlib import Path

import pytest

from benchmarks.watching import calls_shown, replayed
from referee.games import GAMES
from referee.judging import judge_record
from referee.record import read_record
from vision.table.recording import read_recording

RECORDED = Path(__file__).with_name("recorded")
NAMES = sorted(file.stem for file in RECORDED.glob("*.xz"))


def record_of(name):
    return read_record((RECORDED / f"{name}.game").read_text("utf-8"))


@cache
def calls_of(name):
    record = record_of(name)
    news = replayed(record.game, record.rules, read_recording(RECORDED / f"{name}.xz"), live=True)
    return calls_shown(record.game, record.rules, news, live=True)


def log_of(name):
    fields = "kind", "player", "card", "pile", "rule"
    return [
        " ".join([f"{call['t']:.1f}", *(str(call[field]) for field in fields if call.get(field))])
        for call in calls_of(name)
    ]


def is_among(verdict, others):
    names = "kind", "player", "rule", *(["card"] if "rule" not in verdict else [])
    return any(
        abs(verdict["t"] - other["t"]) < 1 and all(verdict.get(name) == other.get(name) for name in names)
        for other in others
    )


def test_every_game_is_recorded():
    assert {record_of(name).game for name in NAMES} >= {name for name, game in GAMES.items() if game.referee}


@pytest.mark.parametrize("name", NAMES)
def test_a_recorded_game_gives_its_reference_log_and_nobody_is_wrongly_accused(name):
    truth = [verdict.to_json() for verdict in judge_record(record_of(name)).verdicts]
    fouls = [call for call in calls_of(name) if call["kind"] == "illegal"]
    assert [foul for foul in fouls if "withdrawn" in foul or not is_among(foul, truth)] == []
    assert log_of(name) == (RECORDED / f"{name}.log").read_text("utf-8").splitlines()


if __name__ == "__main__":
    for each in NAMES:
        (RECORDED / f"{each}.log").write_text("\n".join([*log_of(each), ""]), "utf-8")
