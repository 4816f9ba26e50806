"""A table's choices, for two to six players."""

import pytest

from cardref.settings import Settings, remember_settings, remembered_settings
from referee.errors import BadInput

THREE = Settings(game="snap", rules={"players": "3"})
SEATS = {"A": (0.5, 1), "B": (0, 0.2), "D": (1, 0.2)}


@pytest.mark.parametrize("count", range(2, 7))
def test_every_seat_in_play_has_a_name(count):
    settings = THREE.changed(rules={"players": count}).with_names("Ann")
    assert list(settings.names.values()) == ["Ann", *"BDEFG"][:count]


def test_nobody_has_two_seats_and_nobody_has_none():
    with pytest.raises(BadInput, match="'Ann' cannot sit in two seats"):
        THREE.with_names("Ann", "Bob", "ann")
    with pytest.raises(BadInput, match="4 names for 3 players"):
        THREE.with_names("Ann", "Bob", "Cy", "Di")


def test_seats_last_only_while_the_players_and_the_camera_do():
    seated = THREE.changed(seats=SEATS)
    assert seated.changed(game="slapjack").seats == SEATS
    assert seated.changed(rules={"players": 4}).seats == seated.with_camera("1").seats == {}
    remember_settings(seated)
    assert remembered_settings() == THREE
