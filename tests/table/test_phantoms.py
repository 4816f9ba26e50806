"""What the surveyor takes for cards and arms must look and behave like them too."""

import cv2
import numpy as np
import pytest

from vision.detection.marks import Mark
from vision.detection.survey import Hand, Outline
from vision.media.frames import ImageFrame
from vision.table.arms import Arms, one_to_an_arm, stirred
from vision.table.bare_table import BareTable
from vision.table.lens import Lens
from vision.table.observation import UNREAD, Detection
from vision.table.plane import Plane
from vision.table.vetting import Setting, Vetter

CELLS = 60, 80
BLUE, PAPER = (150, 60, 30), (215, 215, 215)


def cloth():
    return np.full((240, 320, 3), (60, 120, 50), np.uint8)


def laid(picture, x, colour, size=(33, 48), thickness=-1):
    corner = np.array([x - size[0] // 2, 120 - size[1] // 2])
    return cv2.rectangle(picture, corner.tolist(), (corner + size).tolist(), colour, thickness)


def seeming(x, face_up=False, length=48, marks=(), y=120):
    return Detection(
        Outline(np.array([x, y], float), np.pi / 2, length, 0.69 * length), face_up, UNREAD, tuple(marks)
    )


def believed(picture, *cards, before=None, held=False):
    """Where the real cards lie."""
    shot = Lens((320, 240), Plane.overhead(48, np.array([160, 120])), None).take(ImageFrame(0, picture))
    bare, nothing, fingers = BareTable(picture if before is None else before), *np.zeros((2, *CELLS), bool)
    fingers[33:38, 40:46] = held
    setting = Setting(shot, bare, bare.unlike(picture, CELLS), fingers, nothing, 48, 200)
    return [card.outline.centre[0] for card in Vetter(0).real(cards, setting)]


def rug():
    return cv2.resize(np.random.default_rng(0).integers(0, 255, (60, 80, 3), np.uint8), (320, 240))


@pytest.mark.parametrize(("colour", "face_up"), [(BLUE, False), (PAPER, True)], ids=["back", "unread face"])
def test_something_with_a_cards_size_and_edges_is_a_card(colour, face_up):
    assert believed(laid(cloth(), 160, colour), seeming(160, face_up)) == [160]


@pytest.mark.parametrize(
    ("picture", "card"),
    [
        (rug(), seeming(160)),
        (laid(cloth(), 160, PAPER, thickness=1), seeming(160)),
        (laid(cloth(), 160, PAPER, size=(24, 40), thickness=8), seeming(160, face_up=True)),
        (cv2.circle(cloth(), (160, 120), 20, BLUE, -1), seeming(160)),
        (laid(cloth(), 160, BLUE, size=(48, 70)), seeming(160, length=70)),
    ],
    ids=["rug", "box printed on a mat", "letter", "chip", "book"],
)
def test_what_was_always_there_and_is_not_shaped_like_a_card_is_none(picture, card):
    assert believed(picture, card) == []


def test_a_rug_beside_a_hand_is_no_card():
    assert believed(rug(), seeming(160), held=True) == []


def gingham():
    rows, columns = np.indices((240, 320))
    stripes = (rows - 96) // 48 % 2 + (columns - 144) // 33 % 2
    return np.array([PAPER, (200, 130, 120), BLUE], np.uint8)[stripes]


def test_a_check_of_the_cloth_is_no_card_since_its_sides_run_on():
    assert believed(gingham(), seeming(160), seeming(193, y=168)) == []
    assert believed(laid(gingham(), 172, (30, 30, 160)), seeming(172)) == [172]


def test_a_back_that_is_laid_square_on_a_plaid_is_a_card_though_some_of_its_sides_run_on():
    plaid = cloth()
    plaid[96:144] += 40
    plaid[:120, 144:177] += 40
    assert believed(laid(plaid.copy(), 160, BLUE), seeming(160)) == []
    assert believed(laid(plaid.copy(), 160, BLUE), seeming(160), before=plaid) == [160]


def test_a_back_with_print_is_a_card_even_where_it_covers_a_check_exactly():
    picture = gingham()
    picture[100:140:4, 148:173] = picture[101:140:4, 148:173] = 30
    assert believed(picture, seeming(160)) == [160]


def test_backs_in_a_tidy_row_are_no_checks():
    picture = laid(laid(laid(cloth(), 120, BLUE), 160, BLUE), 200, BLUE)
    assert believed(picture, seeming(160)) == [160]


def test_two_indices_make_a_card_though_they_disagree_on_its_suit():
    marks = index(147, 101, 0), index(174, 139, 13, -1)
    ace = seeming(160, face_up=True, marks=marks)
    assert believed(np.full((240, 320, 3), PAPER, np.uint8), ace) == [160]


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


def test_a_card_under_fingers_needs_only_to_have_been_put_there():
    picture = cv2.circle(laid(cloth(), 160, PAPER), (170, 140), 26, (110, 140, 190), -1)
    assert believed(picture, seeming(160, face_up=True), before=cloth(), held=True) == [160]


def test_the_shadow_of_a_hand_does_not_turn_a_rug_into_a_card():
    shaded = rug()
    shaded[84:156, 130:190] //= 2
    assert believed(shaded, seeming(160), before=rug(), held=True) == []


def test_a_back_that_runs_into_its_fan_is_known_by_the_decks_other_backs():
    picture = laid(cloth(), 160, BLUE)
    picture[96:145, 170:200] = BLUE
    assert believed(picture, seeming(160)) == []
    assert believed(laid(picture, 60, BLUE), seeming(160), seeming(60)) == [160, 60]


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


def index(x, y, card, down=1):
    """`card` is a place in the deck, or None for an index that cannot be read."""
    odds = np.zeros(52) if card is None else np.eye(52)[card]
    return Mark(np.array([[x, y], [x, y + 5.5 * down]]), odds, 0.8)
