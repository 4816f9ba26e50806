import cv2
import numpy as np
import pytest

from tests.reading.photos import names_in, photo, shipped, style
from vision.detection.lettering import LETTER_SETS

HAND = ["AS", "JH", "QC", "KD", "8H", "TS"]
FINNISH = "1 11 12 13"  # which still needs teaching, as the model card says


def ribbon(letters, names=HAND):
    """Spread so that only the indices show, with a back on top."""
    deck = style().translated(np.random.default_rng(2), letters)
    laid = [(name, 110 + 50 * n, 140, 0) for n, name in enumerate([*names, "back"])]
    return photo(deck, laid, (540, 280))


@pytest.mark.parametrize("letters", [letters for letters in LETTER_SETS if letters != FINNISH])
def test_each_countrys_letters_are_read_untaught(letters):
    assert names_in(ribbon(letters)) == sorted(HAND)


def test_a_letter_that_no_deck_has_is_not_read():
    assert names_in(ribbon("X F P U")) == ["8H", "TS"]


def test_a_lone_v_is_not_named():
    assert names_in(ribbon("A B V H", ["QC"])) == []


@pytest.mark.parametrize(("letters", "card"), [("1 V D R", "JC"), ("A B V H", "QC")])
def test_a_v_is_settled_by_the_cards_that_were_seen_before(letters, card):
    indices = shipped().for_one_deck().indices
    for _ in range(3):
        indices.marks(ribbon(letters, ["KD", "KS"]))
    (mark,) = [mark for mark in indices.marks(ribbon(letters, [card])) if mark.confidence > 0.9]
    assert str(mark.card) == card


@pytest.mark.parametrize(
    "colours", [np.full((3, 3), 1 / 3), np.diag([0.3, 0.3, 1])], ids=["no colour", "red lamp"]
)
def test_indices_are_read_in_any_light(colours):
    names = ["2D", "3S", "4H", "5C", "9D", "KH"]
    assert names_in(cv2.transform(ribbon("A J Q K", names), colours)) == names
