import cv2
import numpy as np
import pytest

from tests.reading.photos import names_in, photo, shipped, style
from vision.detection.face_reader import FACES
from vision.detection.survey import Outline

NUMBERS = ["AH", "2S", "3D", "4C", "5H", "6S", "7D", "8C", "9H", "TS"]


def row_of(names, height):
    """A picture of the cards, and their corners as a rough outline gives them."""
    laid = [(name, (0.7 + 1.3 * n) * height, 0.7 * height, 37 * n) for n, name in enumerate(names)]
    image = photo(style(), laid, (round(1.3 * height * (len(names) + 0.2)), round(1.4 * height)), height)
    outlines = [
        Outline(np.array([x, y]) + 0.02 * height, np.radians(degrees + 93), 1.04 * height, 0.7 * height)
        for _, x, y, degrees in laid
    ]
    return image, np.array([outline.corners() for outline in outlines])


def best(odds):
    return [str(FACES[number]) for number in odds.argmax(axis=1)]


@pytest.mark.parametrize("height", [44, 400])
def test_pips_are_counted_on_small_and_large_cards(height):
    image, corners = row_of(NUMBERS, height)
    assert best(shipped().faces.odds(cv2.GaussianBlur(image, (0, 0), 0.6), corners)) == NUMBERS


@pytest.mark.parametrize(
    "colours", [np.full((3, 3), 1 / 3), np.diag([0.3, 0.3, 1])], ids=["no colour", "red lamp"]
)
def test_suits_are_told_by_their_shape(colours):
    image, corners = row_of(NUMBERS, 90)
    assert best(shipped().faces.odds(cv2.transform(image, colours), corners)) == NUMBERS


def test_a_back_and_the_bare_table_are_no_faces():
    image, corners = row_of(["back"], 90)
    assert shipped().faces.odds(image, corners).sum() < 0.1
    assert shipped().faces.odds(np.full_like(image, 90), corners).sum() < 0.1


def test_a_face_too_blurred_to_read_is_not_named():
    image, corners = row_of(["9S", "KD", "TC"], 60)
    assert shipped().faces.odds(cv2.GaussianBlur(image, (0, 0), 6), corners).max() < 0.7


def test_a_photo_whose_indices_are_a_blur_is_read_by_the_pips():
    image, _ = row_of(["3D", "5H", "6S"], 70)
    assert names_in(cv2.GaussianBlur(image, (0, 0), 1.2)) == ["3D", "5H", "6S"]
