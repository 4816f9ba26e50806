"""Telling a camera that moves from things that move in front of it."""

import cv2
import numpy as np
import pytest

from vision.table.stabiliser import Steadier

SIZE = 480, 270


def table(grain):
    noise = cv2.GaussianBlur(np.random.default_rng(0).normal(size=SIZE[::-1]), (0, 0), 2)
    return cv2.cvtColor((70 + grain * noise / noise.std()).astype(np.uint8), cv2.COLOR_GRAY2BGR)


def with_things(picture, places):
    """Bright things, whose corners are the only landmarks."""
    picture = picture.copy()
    for x, y in places:
        picture[y : y + 30, x : x + 22] = 250
    return picture


PILES, HANDS = [(60, 30), (380, 200)], [(120, 200), (220, 100), (330, 40)]


@pytest.mark.parametrize(
    ("grain", "before", "after"),
    [
        (0, PILES + HANDS, PILES),
        (4, HANDS + PILES, []),
        (0, HANDS + PILES, []),
        (4, HANDS + PILES, [(x + 5, y + 3) for x, y in HANDS + PILES]),
    ],
    ids=["some leave a plain table", "all leave a grained one", "or a plain one", "all slide together"],
)
def test_things_that_move_on_a_bare_table_are_no_knock(grain, before, after):
    steadier = Steadier(np.eye(3), SIZE)
    for places in [before] + [after] * 8:
        steadier.steadied(with_things(table(grain), places))
        assert not (steadier.lost or steadier.moved or steadier.sees_elsewhere)


@pytest.mark.parametrize(("exposure", "width"), [(1, 85), (0.92, 85), (1, 125)])
def test_two_arms_that_hide_every_pile_of_a_close_view_are_no_knock(exposure, width):
    steadier = Steadier(np.eye(3), SIZE)
    steadier.steadied(with_things(table(0), [(40, 150), (140, 130), (230, 110), (400, 70)]))
    slapping = cv2.line(table(0), (0, 170), (480, 70), (150, 150, 150), width)
    for _ in range(8):
        steadier.steadied(cv2.convertScaleAbs(slapping, alpha=exposure))
        assert not (steadier.lost or steadier.sees_elsewhere)


@pytest.mark.parametrize("grain", [0, 4])
def test_a_knock_over_a_bare_table_is_followed(grain):
    picture, steadier = with_things(table(grain), PILES + HANDS), Steadier(np.eye(3), SIZE)
    steadier.steadied(picture)
    steadier.steadied(np.roll(picture, (3, 5), axis=(0, 1)))
    assert steadier.to_picture[:2, 2] == pytest.approx([5, 3], abs=0.5)


def test_a_knock_is_followed_by_the_grain_when_the_landmarks_go_with_it():
    steadier = Steadier(np.eye(3), SIZE)
    steadier.steadied(with_things(table(4), PILES + HANDS))
    steadier.steadied(np.roll(table(4), (2, 3), axis=(0, 1)))
    assert not steadier.lost
    assert steadier.to_picture[:2, 2] == pytest.approx([3, 2], abs=0.5)


def test_a_tremor_is_followed_over_fine_checks():
    def cloth(shift):
        y, x = np.mgrid[: SIZE[1], : SIZE[0]]
        along, across = 0.93 * (x - shift) + 0.37 * y, 0.93 * y - 0.37 * (x - shift)
        levels = 120 + 30 * np.sin(along * 2 * np.pi / 5) + 30 * np.sin(across * 2 * np.pi / 5)
        return cv2.cvtColor(levels.astype(np.uint8), cv2.COLOR_GRAY2BGR)

    steadier = Steadier(np.eye(3), SIZE)
    steadier.steadied(cloth(0))
    steadier.steadied(cloth(0.6))
    assert steadier.to_picture[:2, 2] == pytest.approx([0.6, 0], abs=0.2)
