"""Telling the game from recorded sightings, with none chosen."""

import pytest

from referee.games import GAMES
from tests.tracking.test_recorded import RECORDED, record_of
from vision.table.observation import Observation
from vision.table.recording import read_recording
from vision.tracking.tracker import Tracker


def recognised(name, start=0, end=15):
    tracker = Tracker.of(None)
    for entry in read_recording(RECORDED / f"{name}.xz"):
        if tracker.games_in_view() or (isinstance(entry, Observation) and entry.t > end):
            break
        if isinstance(entry, Observation) and entry.t >= start:
            tracker.update(entry)
    return tracker


@pytest.mark.parametrize(
    "name", ["spit-fouls", "speed-70071", "malice-fouls", "ratscrew-70085", "slapjack-70063", "snap-70072"]
)
def test_each_game_is_recognised_from_its_first_plays(name):
    game = GAMES[record_of(name).game]
    alike = {
        each.name for each in GAMES.values() if each is game or (each.family and each.family == game.family)
    }
    assert set(recognised(name).games_in_view()) == alike


def test_spit_that_is_joined_in_play_is_not_taken_for_spite_and_malice():
    assert recognised("spit-fouls", 11, 25).games_in_view() == ("spit",)


def test_the_players_of_a_slapping_game_are_counted():
    assert recognised("slapjack-70063", 7).players_in_view() == 3
