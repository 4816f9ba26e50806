"""Finding the cards' size and the table's plane, and finding them again."""

import cv2
import numpy as np
import pytest

from tests.table.scenes import dealt, detector, faces, game, observed, timed, tops
from vision.table.homography import carried, stretches
from vision.table.observer import Observer
from vision.table.plane import Sample, fit_plane


def with_cards(length, size):
    """The dealt table at a size that makes its cards this long, round the middle of A's row."""
    rendered = game(size=(1920, 1080))
    middle = np.array(rendered.places()["A3"])
    now = np.hypot(
        *(carried(np.array([0, 0.5]), m := rendered.table_to_picture(0)) - carried(np.array([0, -0.5]), m))
    )
    scale = length / now
    matrix = np.column_stack([np.eye(2) * scale, np.divide(size, 2) - middle * scale])
    picture = cv2.GaussianBlur(rendered.picture(0), (0, 0), max(0.3 / scale, 0.3))
    return cv2.warpAffine(picture, matrix, size, borderValue=picture[5, 5].tolist())


def middle_card():
    return next(line.split()[5] for line in game(size=(1920, 1080)).record.splitlines() if "deal A" in line)


@pytest.mark.parametrize(("length", "size"), [(70, (1280, 720)), (600, (1600, 900))])
def test_small_and_large_cards_are_read_at_the_first_look(length, size):
    (seen,) = observed([(0, with_cards(length, size))])
    assert middle_card() in faces([seen])
    assert np.median([card.outline.size for card in seen.cards if card.marks]) == pytest.approx(48, rel=0.2)


def test_a_size_that_was_guessed_on_an_empty_table_gives_way_to_the_cards():
    cards = with_cards(400, (960, 540))
    bare = np.full_like(cards, 90)
    bare[:, :8] = 140
    observations = observed([(0, bare), (1.1, cards), (1.2, cards), (1.3, cards)])
    assert middle_card() in faces(observations)
    assert [seen.plane for seen in observations] == sorted(seen.plane for seen in observations)
    assert observations[-1].plane > observations[0].plane


def test_cards_in_a_tilted_view_are_one_size_and_are_marked_where_they_lie():
    picture, cards = dealt(tilt=40)
    observer = Observer(detector())
    (seen,) = observed([(0, picture)], observer)
    assert faces([seen]) == cards
    outlines = [card.outline for card in seen.cards if card.face_up]
    assert [outline.length for outline in outlines] == pytest.approx([48] * 10, rel=0.15)
    marked = observer.last[0].in_frame(np.array([outline.centre for outline in outlines]))
    for name in ("A1", "B1", "B5"):
        assert np.hypot(*(marked - game(tilt=40).places()[name]).T).min() < 15


@pytest.mark.parametrize("side_by_side", [False, True])
def test_from_a_laptops_lid_the_table_is_flattened_at_the_first_look(side_by_side):
    settings = {"tilt": 60, "side_by_side": side_by_side, "size": (1920, 1080)}
    observer = Observer(detector())
    observed([(0, dealt(**settings)[0])], observer)
    to_table = np.linalg.inv(observer.last[0].to_frame) @ game(**settings).table_to_picture(0)
    assert stretches(np.zeros(2), to_table) == pytest.approx([48, 48], rel=0.15)


def sample(x, y, length=150, width=104):
    sides = [[0, -length / 2], [0, length / 2]], [[-width / 2, 0], [width / 2, 0]]
    return Sample(*(np.array([*sides, [[-40, -60], [40, 60]]]) + np.array([x, y])))


def test_one_bad_outline_does_not_tilt_an_overhead_view():
    samples = [sample(x, y) for x in (300, 600, 900) for y in (150, 550)]
    plane = fit_plane([*samples, sample(1100, 600, length=230)], (1280, 720))
    assert not plane.is_tilted
    assert plane.shrink == pytest.approx(150 / 48, rel=0.02)


def test_a_knock_keeps_the_plane_and_the_cards_places():
    picture, _ = dealt()
    before, *_, after = observed(timed([picture] * 2 + [np.roll(picture, (14, -22), axis=(0, 1))] * 3))
    assert (after.plane, after.blind_since) == (before.plane, None)
    places, now = ({top.card: top.place for top in tops([each]) if top.card} for each in (before, after))
    assert len(places) == 10
    assert now == pytest.approx(places, abs=0.06)


def test_a_camera_that_is_swung_to_another_table_starts_a_new_plane_after_a_blind_stretch():
    (first, _), (second, cards) = dealt(), dealt(seed=5, roll=25)
    observations = observed(timed([first] * 2 + [second] * 10))
    assert [seen.plane for seen in observations[:3]] == [0, 0, 1]
    assert observations[2].blind_since == observations[1].t
    assert faces(observations) == cards


def test_a_slow_pan_brings_cards_into_view_that_lay_beyond_the_first_picture():
    picture, cards = dealt()
    wide = cv2.copyMakeBorder(picture, 0, 0, 600, 0, cv2.BORDER_REPLICATE)
    lefts = [*range(0, 600, 60), *[600] * 10]
    observations = observed(timed([wide[:, left : left + 1280] for left in lefts]))
    assert len(faces(observations[:1])) < 8
    assert faces(observations) == cards


def test_a_shaking_camera_that_is_swung_on_to_an_empty_table_is_not_followed_out_of_its_own_view():
    cloth = cv2.resize(np.random.default_rng(0).integers(40, 200, (45, 120, 3), np.uint8), (1920, 720))
    lefts = [*range(0, 420, 20), *[420, 426] * 3]
    observer = Observer(detector())
    observed(timed([cloth[:, left : left + 1280] for left in lefts]), observer)
    assert observer.lens.steadier.drift < 0.15


def test_two_rough_outlines_do_not_tilt_the_table_across_the_line_between_them():
    pair = [sample(1000, y, length=170, width=90) for y in (150, 550)]
    assert not fit_plane(pair, (1280, 720)).is_tilted
