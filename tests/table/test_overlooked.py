"""Cards that the surveyor does not see are found by their indices."""

import numpy as np
import pytest

from tests.table.scenes import dealt, detector, faces, game, observed, timed
from vision.detection.detector import Detector
from vision.detection.survey import BACK, FACE
from vision.table.observer import Observer


class BlindToCards:
    def of_picture(self, picture):
        mapped = detector().surveyor.of_picture(picture)
        mapped[[FACE, BACK]] = 0
        return mapped


@pytest.fixture
def observer():
    return Observer(Detector(detector().indices, BlindToCards()))


def round_pile(name):
    x, y = map(round, game().places()[name])
    return np.s_[y - 75 : y + 75, x - 60 : x + 60]


def with_a_card_in_the_centre():
    picture, cards = dealt()
    played = picture.copy()
    played[round_pile("C1")] = picture[round_pile("A1")]
    return picture, played, cards


def test_a_card_that_is_laid_among_others_is_listed_until_it_is_taken_away(observer):
    picture, played, cards = with_a_card_in_the_centre()
    observations = observed(timed([picture] * 2 + [played] * 3 + [picture] * 3), observer)
    assert faces(observations[:2]) == faces(observations) == cards
    assert len(faces(observations[:5])) == len(cards) + 1


def test_a_card_is_listed_again_after_a_shadow_has_passed(observer):
    picture, cards = dealt()
    shaded = picture.copy()
    shaded[round_pile("A3")] //= 2
    assert faces(observed(timed([picture] * 2 + [shaded] + [picture] * 4), observer)) == cards
