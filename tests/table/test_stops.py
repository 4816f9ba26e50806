"""Which of two hands that stop together can be said to have been first."""

import pytest

from referee.cards import Player
from tests.tracking.test_grasping import following
from vision.table.hands import Hands, Stop

A, B = Player


@pytest.mark.parametrize(("near_at", "is_open"), [(0.8, True), (1.05, False)], ids=["slid", "came later"])
def test_a_hand_that_arrived_first_and_settled_last_leaves_the_race_open(near_at, is_open):
    hands = Hands(48)
    hands.stops += Stop(1.0, 1.4, 0j, 1j, 12), Stop(1.07, 1.4, 0j, -1j, 12, near_at=near_at)
    hands.note_timing(1.0, 1j, 0.99, 0.01)
    hands.note_timing(1.07, -1j, 1.1, 0.01)
    first, second = hands.stops
    assert (second.t - first.t <= first.uncertainty + second.uncertainty) is is_open


def test_a_hand_that_shows_again_further_on_had_not_stopped_under_the_other():
    hands = following({B: [-2j, -1j, 0j, 0j, 0j], A: [3j, 2j, 1j, None, None]})
    assert [stop.hidden for stop in hands.stops] == [False, True]
    hands = following({B: [-2j, -1j, 0j, 0j, 0j, 0j, 0j], A: [3j, 2j, 1j, None, -0.3j, -0.3j, -0.3j]})
    assert [(stop.tips, stop.hidden) for stop in hands.stops] == [(0j, False), (-0.3j, False)]


def test_fingers_that_lie_among_a_rivals_have_stopped_though_they_seem_to_shift():
    ways = {B: [-2.6j, -1.6j, -0.6j, 0.3j, 0.3j, 0.3j, 0.3j], A: [3j, 2j, 1j, 0j, -0.3j, 0j, -0.3j]}
    assert sorted(round(stop.heading.imag) for stop in following(ways).stops) == [-1, 1]
