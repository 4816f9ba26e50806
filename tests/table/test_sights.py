"""What each place has shown, from sightings of one card."""

from dataclasses import replace

import numpy as np

from referee.cards import DECK
from vision.detection.survey import Outline
from vision.table.sighting import SeenCard, Sighting
from vision.table.sights import Shown, Sights

LENGTH = 48


def sighting(t, *cards):
    nothing = np.zeros((80, 80), np.float32)
    return Sighting(t, LENGTH, cards, (), (), nothing, nothing, False)


def outline(x):
    return Outline(np.array([x, 150.0]), 0.0, LENGTH, 0.7 * LENGTH)


def test_a_card_that_slid_to_rest_leaves_one_bare_place_where_it_lay():
    sights = Sights(LENGTH)
    sliding = SeenCard(0, outline(120), True, np.eye(len(DECK))[0], 2, 0.0, False)
    sights.update(sighting(0.0, sliding))
    sights.update(sighting(0.1, replace(sliding, outline=outline(150))))
    begun = [sight for look in range(2, 60) for sight in sights.update(sighting(look / 10))]
    pictures = [(sight.shown, sight.place.real * LENGTH) for sight in begun if sight.spells[0] is sight]
    assert pictures == [(Shown.BARE, 150)]
