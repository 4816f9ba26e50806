"""A floor on accuracy: sightings that the real networks made of composited games, replayed as live."""

from pathlib import Path

import pytest

from benchmarks.watching import calls_shown, replayed
from referee.judging import judge_record
from referee.record import read_record
from vision.table.recording import read_recording

RECORDED = Path(__file__).with_name("recorded")


def is_among(verdict, others):
    names = "kind", "player", "rule", *(["card"] if "rule" not in verdict else [])
    return any(
        abs(verdict["t"] - other["t"]) < 1 and all(verdict.get(name) == other.get(name) for name in names)
        for other in others
    )


@pytest.mark.parametrize(
    ("name", "least_plays", "least_fouls"),
    [
        ("spit-honest", 0.95, 0),
        ("spit-hovering", 0.95, 0),
        ("spit-covered", 0.9, 0),
        ("spit-fouls", 0.99, 4),
        ("malice-fouls", 0.99, 2),
    ],
)
def test_a_recorded_game_is_followed_and_nobody_is_wrongly_accused(name, least_plays, least_fouls):
    record = read_record((RECORDED / f"{name}.game").read_text("utf-8"))
    truth = [verdict.to_json() for verdict in judge_record(record).verdicts]
    news = replayed(record.game, record.rules, read_recording(RECORDED / f"{name}.xz"), live=True)
    calls = calls_shown(record.game, record.rules, news, live=True)
    plays = [verdict for verdict in truth if verdict["kind"] in ("play", "spit", "discard")]
    fouls = [call for call in calls if call["kind"] == "illegal"]
    assert sum(is_among(play, calls) for play in plays) >= least_plays * len(plays) > 0
    assert [foul for foul in fouls if "withdrawn" in foul or not is_among(foul, truth)] == []
    assert len(fouls) >= least_fouls
