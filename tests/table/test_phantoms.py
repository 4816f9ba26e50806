"""What the surveyor takes for arms must behave like them too."""

import cv2
import numpy as np

from vision.detection.survey import Hand
from vision.table.arms import Arms, one_to_an_arm, stirred
from vision.table.bare_table import BareTable

CELLS = 60, 80


def cloth():
    return np.full((240, 320, 3), (60, 120, 50), np.uint8)


def rug():
    return cv2.resize(np.random.default_rng(0).integers(0, 255, (60, 80, 3), np.uint8), (320, 240))


def test_a_head_that_leans_in_hides_the_table_and_neither_a_shadow_nor_a_box_does():
    def hides(picture, t=0):
        arms, nothing = Arms(CELLS, (320, 240)), np.zeros(CELLS, bool)
        arms.believed(0, nothing, nothing, ~nothing)
        return arms.bodies(t, BareTable(cloth()).relit(picture, CELLS)[1], 48)[42, 40]

    def leaning(colour, y=195):
        return cv2.ellipse(cloth(), (160, y), (45, 55), 0, 0, 360, colour, -1)

    assert hides(leaning((20, 25, 40)))
    assert not hides(leaning((45, 90, 37)))
    assert not hides(leaning((20, 25, 40), y=150))
    assert not hides(leaning((20, 25, 40)), t=10)


def test_an_arm_has_moved_and_reaches_the_edge_or_still_stirs():
    like_arms, moved, still = np.zeros(CELLS, "f4"), np.zeros(CELLS, bool), np.zeros(CELLS, bool)
    wood, arm, walnut = np.s_[:20, :10], np.s_[:20, 30:40], np.s_[30:40, 55:65]
    like_arms[wood] = like_arms[arm] = like_arms[walnut] = moved[arm] = moved[walnut] = 1
    arms = Arms(CELLS, (320, 240))
    at_first, later = arms.believed(0, like_arms, moved, moved), arms.believed(5, like_arms, moved, still)
    assert [at_first[place].any() for place in (wood, arm, walnut)] == [False, True, True]
    assert [later[place].any() for place in (wood, arm, walnut)] == [False, True, False]


def test_cloth_that_passes_for_skin_has_no_hand_though_an_arm_lies_across_it():
    like_arms, unlike = np.zeros(CELLS, "f4"), np.zeros(CELLS, bool)
    like_arms[:30, 10:70] = 1
    unlike[:30, 20:31:2] = True  # a hand of the cloth's own colour differs only in its creases
    may_be_a_hand = stirred(like_arms, unlike)
    assert may_be_a_hand[:28, 20:31].all() and not may_be_a_hand[:, 35:].any()


def test_the_cloth_beside_a_dark_arm_has_not_changed_though_the_exposure_has():
    picture = cv2.convertScaleAbs(cloth(), alpha=1.2)
    picture[:160, 120:160] = 20
    bare = BareTable(cloth())
    changed = bare.unlike(picture, CELLS) & bare.relit(picture, CELLS)[0]
    assert changed[:40, 30:40].all() and not changed[:, 40:].any()


def test_two_hands_in_a_line_on_one_arm_are_one():
    front, behind, beside = (
        Hand(np.array(tips), np.array([0, 1]), np.zeros(2), 1) for tips in ([90, 150], [95, 90], [150, 90])
    )
    assert one_to_an_arm([behind, front, beside], 48) == (front, beside)


def test_a_change_of_exposure_leaves_the_table_bare():
    assert not BareTable(rug() // 2 + 60).unlike((rug() * 0.6 + 72).astype(np.uint8), CELLS).any()
