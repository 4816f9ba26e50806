"""Whose hand a card came from."""

import numpy as np
import pytest

from referee.cards import A, B
from vision.detection.survey import Hand
from vision.table.hands import Hands
from vision.table.sighting import Sighting
from vision.tracking.grasping import grasps, is_a_dab, last_stop
from vision.tracking.moment import IN_GRASP, LEAD
from vision.tracking.seating import Seating

LOOK = 1 / 15
SEATING = Seating(0j, 1j)
HEADINGS = {A: -1j, B: 1j}


def following(paths):
    """Each path gives a player's fingertips at every look from 0 s, in card lengths, or None if hidden."""
    hands, nothing = Hands(1), np.zeros((4, 4), np.float32)
    for number, places in enumerate(zip(*paths.values(), strict=True)):
        seen = []
        for player, place in zip(paths, places, strict=True):
            if place is not None:
                tips, heading = (np.array([z.real, z.imag]) for z in (place, HEADINGS[player]))
                seen.append(Hand(tips, heading, tips, 3000))
        hands.update(Sighting(number * LOOK, 1, (), (), tuple(seen), nothing, nothing, False, 0, None))
    return hands


def test_a_card_that_flies_on_from_a_hand_that_stops_short_is_in_its_grasp():
    hands = following({A: [-3 + 2j, -2.4 + 1.6j, -1.8 + 1.2j, -1.2 + 0.8j, -1.2 + 0.8j, -1.2 + 0.8j]})
    assert grasps(hands, SEATING, 0j, 5 * LOOK)[A] < IN_GRASP


@pytest.mark.parametrize(
    ("way", "has_dabbed"),
    [
        ([2j, 1j, 0j, 1j, 2j], True),
        ([None, 0j, 0.4j, None], True),
        ([2j, 1j, 0j, -1j, -2j], False),
        ([0j] * 20, False),
    ],
    ids=["turns back", "from outside the picture", "passes", "rests"],
)
def test_a_hand_that_leaves_without_stopping_may_have_dropped_a_card(way, has_dabbed):
    hands = following({A: way})
    assert any(is_a_dab(hands, glance) for glance in hands.between(0, 2) if glance.tips == 0) is has_dabbed


def test_a_hand_that_sweeps_on_past_a_place_has_not_left_its_card_there():
    tossing = [-3 + 2j, -2.4 + 1.6j, -1.8 + 1.2j, -1.2 + 0.8j, -1.2 + 0.8j, -1.2 + 0.8j]
    sweeping = [complex(x, -0.1) for x in (2.4, 1.6, 0.8, 0, -0.8, -1.6)]
    nearness = grasps(following({A: tossing, B: sweeping}), SEATING, 0j, 5 * LOOK)
    assert nearness[A] + LEAD < nearness[B]


def test_two_cards_tossed_across_each_other_come_from_the_hands_that_were_going_their_way():
    rightwards = [-3.4 + 2.2j, -2.7 + 1.7j, -1.9 + 1.3j, -1.2 + 0.6j, *[-0.5 + 0.8j] * 2, *[-0.6 + 0.9j] * 3]
    leftwards = [3.1 - 2.3j, 3.2 - 2.4j, 2.7 - 2.2j, 2.1 - 1.7j, 1.3 - 1.2j, 0.3 - 0.6j, -0.7j, -1j, -1j]
    hands = following({A: rightwards, B: leftwards})
    for player, place in (A, 0.8 + 0.1j), (B, -0.7 + 0j):
        nearness = grasps(hands, SEATING, place, 7.5 * LOOK)
        assert nearness[player] < nearness[player.opponent]


def test_a_hand_has_come_from_where_it_was_last_still_and_not_from_what_it_passed_over():
    hands = following({A: [2 + 3j, 2.02 + 3j, 1.5 + 2.2j, 1 + 1.5j, 0.5 + 0.7j, 0j, 0.02j, 0.02j]})
    assert last_stop(hands, SEATING, A, 0j, 5 * LOOK) == 2.02 + 3j
    assert last_stop(hands, SEATING, B, 0j, 5 * LOOK) is None
