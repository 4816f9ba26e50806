"""Which of two hands that stop together can be said to have been first."""

import pytest

from vision.table.hands import Hands, Stop


@pytest.mark.parametrize(("near_at", "is_open"), [(0.8, True), (1.05, False)], ids=["slid", "came later"])
def test_a_hand_that_arrived_first_and_settled_last_leaves_the_race_open(near_at, is_open):
    hands = Hands(48)
    hands.stops += Stop(1.0, 1.4, 0j, 1j, 12), Stop(1.07, 1.4, 0j, -1j, 12, near_at=near_at)
    hands.note_timing(1.0, 1j, 0.99, 0.01)
    hands.note_timing(1.07, -1j, 1.1, 0.01)
    first, second = hands.stops
    assert (second.t - first.t <= first.uncertainty + second.uncertainty) is is_open
