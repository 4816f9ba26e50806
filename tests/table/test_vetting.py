"""What the surveyor takes for cards and hands must bear a closer look."""

import cv2
import numpy as np
import pytest

from datasets.art import Art
from datasets.backs import any_back, random_back
from datasets.faces import DeckStyle
from datasets.sprites import blend, cast_shadow, filled, placement, rounded, warp
from datasets.tabletop import Tabletop
from datasets.wide_scenes import any_arm
from tests.table.scenes import detector
from vision.detection.inspector import Finding
from vision.detection.marks import Mark
from vision.detection.survey import Hand, Outline
from vision.media.frames import ImageFrame
from vision.table.bare_table import BareTable
from vision.table.hand_vetting import HandVetter
from vision.table.lens import Lens
from vision.table.observation import UNREAD, Detection
from vision.table.plane import Plane
from vision.table.vetting import Setting, Vetter

# Places are on the table, where a card is 48 px long. The pictures are twice that size.
CELLS = 60, 80
BLUE, PAPER, SKIN = (150, 60, 30), (215, 215, 215), (110, 140, 190)
READ_WHOLE = np.eye(53)[0]


class Guessing:
    """An inspector that gives everything the same chance of being a back, but for what is told to it."""

    def __init__(self, *chances):
        self.chances, self.looks = chances, 0

    def finding(self, close_up):
        back = self.chances[min(self.looks, len(self.chances) - 1)]
        self.looks += 1
        return Finding(0, back, 0, 1 - back, 1)


def cloth():
    return filled(640, 480, (60, 120, 50))


def rug():
    return cv2.resize(np.random.default_rng(0).integers(0, 255, (60, 80, 3), np.uint8), (640, 480))


def gingham():
    rows, columns = np.indices((480, 640))
    stripes = (rows - 192) // 96 % 2 + (columns - 288) // 66 % 2
    return np.array([PAPER, (200, 130, 120), BLUE], np.uint8)[stripes]


def back(seed=1):
    return random_back(Art(), np.random.default_rng(seed))


def ace():
    return DeckStyle.random(Art(), np.random.default_rng(0)).face("AH").image[..., :3]


def laid(picture, card, x=160, angle=0, length=48):
    patch = warp(rounded(card, 14), placement((125, 175), (2 * x, 240), angle, length / 175), (640, 480), 6)
    cast_shadow(picture, patch, (1, 1), 1, 0.3)
    blend(picture, patch)
    return picture


def printed(picture, colour, places=(160,), thickness=-1):
    for x in places:
        cv2.rectangle(picture, (2 * x - 33, 192), (2 * x + 33, 288), colour, thickness)
    return picture


def seeming(x=160, face_up=False, length=48, marks=()):
    return Detection(Outline(np.array([x, 120.0]), np.pi / 2, length, 0.69 * length), face_up, UNREAD, marks)


def shot_of(picture, t=0):
    return Lens((640, 480), Plane.overhead(96, np.array([320, 240])), None).take(ImageFrame(t, picture))


def setting(picture, before=None, held=False, t=0):
    shot, fingers = shot_of(picture, t), np.zeros(CELLS, bool)
    bare = BareTable(shot_of(picture if before is None else before).image)
    fingers[33:38, 40:46] = held
    return Setting(shot, bare, bare.unlike(shot.image, CELLS), fingers, 48, lambda *_: READ_WHOLE)


def believed(picture, *cards, inspector=None, **circumstances):
    """Where the real cards lie."""
    vetter = Vetter(inspector or detector().inspector, 0)
    return [
        card.outline.centre[0]
        for card in vetter.real(cards or [seeming()], setting(picture, **circumstances))
    ]


def test_nine_in_ten_backs_of_any_kind_are_cards_with_nothing_else_to_speak_for_them():
    backs = [any_back(Art(), np.random.default_rng(seed)) for seed in range(40)]
    assert sum(believed(laid(cloth(), each)) == [160] for each in backs) >= 36


def test_a_face_with_no_index_read_is_a_card():
    assert believed(laid(cloth(), ace()), seeming(face_up=True)) == [160]


@pytest.mark.parametrize(
    ("picture", "card"),
    [
        (rug(), seeming()),
        (gingham(), seeming()),
        (printed(cloth(), PAPER, thickness=2), seeming()),
        (cv2.circle(printed(cloth(), PAPER, thickness=2), (320, 240), 18, (40, 40, 170), -1), seeming()),
        (printed(cloth(), BLUE, (120, 160, 200)), seeming()),
        (cv2.putText(cloth(), "O", (278, 282), 0, 4, PAPER, 14), seeming(face_up=True)),
        (cv2.circle(cloth(), (320, 240), 40, BLUE, -1), seeming()),
        (laid(cloth(), back(), length=75), seeming(length=75)),
    ],
    ids=["rug", "check", "printed box", "box with an emblem", "printed panels", "letter", "chip", "book"],
)
def test_what_only_has_a_cards_outline_is_none(picture, card):
    assert believed(picture, card) == []


@pytest.mark.parametrize(
    "picture",
    [
        laid(gingham(), back()),
        laid(printed(cloth(), PAPER, (120, 160, 200), 2), back()),
        laid(laid(laid(cloth(), back(), 120), back(), 200), back()),
        laid(laid(laid(cloth(), back(), 174, 0.5), back(), 167, 0.25), back()),
    ],
    ids=["square on a check", "in a printed box", "in a tidy row", "on its fan"],
)
def test_a_back_is_a_card_wherever_it_lies(picture):
    assert believed(picture) == [160]


def test_an_ace_that_was_taken_for_a_back_is_turned_up_and_read():
    (card,) = Vetter(detector().inspector, 0).real([seeming()], setting(laid(cloth(), ace())))
    assert card.face_up and card.odds is READ_WHOLE


def test_two_indices_make_a_card_though_they_disagree_on_its_suit():
    marks = tuple(
        Mark(np.array([[x, y], [x, y + down]]), np.eye(52)[card] / 2, 0.8)
        for x, y, down, card in ((147, 101, 5.5, 0), (174, 139, -5.5, 13))
    )
    assert believed(filled(640, 480, PAPER), seeming(face_up=True, marks=marks)) == [160]


def test_a_card_under_fingers_needs_only_to_have_been_put_there():
    picture = cv2.circle(laid(cloth(), ace()), (340, 280), 52, SKIN, -1)
    assert believed(picture, inspector=Guessing(0), before=cloth(), held=True) == [160]


def test_neither_a_hand_nor_its_shadow_turns_a_rug_into_a_card():
    shaded = rug()
    shaded[168:312, 260:380] //= 2
    assert believed(rug(), held=True) == []
    assert believed(shaded, before=rug(), held=True) == []


def test_a_printed_box_is_no_card_under_a_hand_nor_once_its_card_has_gone():
    mat, vetter = printed(cloth(), PAPER, thickness=2), Vetter(detector().inspector, 0)
    reached_for = cv2.circle(mat.copy(), (350, 290), 40, SKIN, -1)
    story = [(mat, False), (reached_for, True), (laid(mat.copy(), back()), False), (mat, False)]
    looks = [setting(picture, mat, held, t) for t, (picture, held) in enumerate(story)]
    assert [len(vetter.real([seeming()], look)) for look in looks] == [0, 0, 1, 0]


def test_a_doubtful_back_is_a_card_if_it_was_put_there_or_is_like_the_decks_others():
    picture = laid(laid(laid(cloth(), back(), 60), back()), filled(250, 350, (30, 220, 220)), 260)
    assert believed(picture, inspector=Guessing(0.1)) == []
    assert believed(picture, inspector=Guessing(0.1), before=cloth()) == [160]
    assert believed(picture, *map(seeming, (60, 160, 260)), inspector=Guessing(0.99, 0.1)) == [60, 160]


@pytest.mark.parametrize("card", [seeming(x=5), seeming(length=66)], ids=["cut off", "too large"])
def test_more_is_asked_of_what_is_cut_off_or_an_odd_size(card):
    assert not believed(cloth(), card, inspector=Guessing(0.9))
    assert believed(cloth(), card, inspector=Guessing(0.99))


def test_what_lies_still_is_inspected_only_a_few_times():
    vetter = Vetter(inspector := Guessing(0.99), 0)
    assert all(vetter.real([seeming()], setting(laid(cloth(), back()), t=t)) for t in range(8))
    assert inspector.looks == 3


def hands_over_time(picture, places):
    vetter = HandVetter(detector().inspector)
    hands = [Hand(np.array([x, 80.0]), np.array([0.0, -1]), np.array([x, 120.0]), 1) for x in places]
    return [len(vetter.real([hand], shot_of(picture, n / 8), 48)) for n, hand in enumerate(hands)]


def test_a_wooden_rail_is_no_hand_once_it_has_stayed_in_one_place():
    rail = cv2.rectangle(cloth() // 3, (285, 0), (355, 480), SKIN, -1)
    assert hands_over_time(rail, [160] * 5) == [1, 1, 0, 0, 0]
    assert hands_over_time(rail, range(40, 280, 60)) == [1, 1, 1, 1]


def test_a_hand_that_rests_is_still_a_hand():
    stage = Tabletop(rng := np.random.default_rng(0), cloth(), 96, 0)
    stage.lay_arm(any_arm(Art(), rng), (0, -0.8), 0, 1)
    assert hands_over_time(stage.image, [160] * 5) == [1] * 5
