"""Whose hand a card came from."""

import numpy as np

from referee.cards import A, B
from vision.detection.survey import Hand
from vision.table.hands import Hands
from vision.table.sighting import Sighting
from vision.tracking.grasping import grasps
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


def test_a_hand_that_sweeps_on_past_a_place_has_not_left_its_card_there():
    tossing = [-3 + 2j, -2.4 + 1.6j, -1.8 + 1.2j, -1.2 + 0.8j, -1.2 + 0.8j, -1.2 + 0.8j]
    sweeping = [complex(x, -0.1) for x in (2.4, 1.6, 0.8, 0, -0.8, -1.6)]
    nearness = grasps(following({A: tossing, B: sweeping}), SEATING, 0j, 5 * LOOK)
    assert nearness[A] + LEAD < nearness[B]
