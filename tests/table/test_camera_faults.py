"""What ordinary cameras do: they flicker, freeze, drop frames and get covered."""

import cv2
import numpy as np
import pytest

from tests.table.scenes import RATE, dealt, detector, faces, grainy, observed, spit, timed, tops
from vision.table.advice import COLOURED_LIGHT
from vision.table.flicker import Deflicker
from vision.table.observer import Observer


def blind_stretches(observations):
    return [(seen.blind_since, seen.t) for seen in observations if seen.blind_since is not None]


@pytest.fixture(scope="module")
def clean():
    return observed(spit())


@pytest.mark.parametrize(("mains", "axis"), [(50, 0), (59.2, 0), (50, 1)], ids=["50 Hz", "60 Hz", "turned"])
def test_rolling_bands_of_light_change_nothing(clean, mains, axis):
    def lit(t, picture):
        bands = 0.92 + 0.08 * np.sin(np.arange(picture.shape[axis]) / 30 + t * 4 * np.pi * mains)
        return t, (picture * np.expand_dims(bands.astype("f4"), (1 - axis, 2))).astype(np.uint8)

    def landings(observations):
        return {top.card: top.since for top in tops(observations) if top.since > 0.5 and top.card}

    banded = observed(lit(*shot) for shot in spit())
    assert faces(banded) == faces(clean)
    assert len(landings(clean)) >= 2
    assert landings(banded) == pytest.approx(landings(clean), abs=0.15)


@pytest.mark.parametrize("exposure", [1, 1.02], ids=["steady", "as the exposure drifts"])
def test_an_arm_along_the_picture_is_no_band_of_light(exposure):
    deflicker = Deflicker()
    for n in range(10):
        picture = np.full((270, 480, 3), 150 * exposure**n, np.uint8)
        picture[60:, 20 * n : 20 * n + 40] //= 2
        evened = deflicker.follow(picture)
    assert np.ptp(evened[:60]) <= 1


def test_a_clean_video_is_never_blind(clean):
    assert len(clean) == len(spit())
    assert blind_stretches(clean) == []


def test_missing_frames_are_a_blind_stretch():
    assert blind_stretches(observed(spit()[:10] + spit()[17:20])) == [(9 / RATE, 17 / RATE)]


def test_a_slow_camera_is_not_a_broken_one():
    assert blind_stretches(observed(spit()[::6])) == []


def test_a_short_freeze_is_owned_up_to_when_it_ends():
    pictures = [picture for _, picture in spit()]
    observations = observed(timed(pictures[6:13] + pictures[12:13] * 7 + pictures[20:22]))
    assert blind_stretches(observations) == [(6 / RATE, 14 / RATE)]


@pytest.mark.parametrize("in_play", [True, False], ids=["with hands in view", "on a still table"])
def test_a_long_freeze_is_told_while_it_lasts(in_play):
    before = [picture for _, picture in spit()[8:14]] if in_play else grainy(dealt()[0], 20)
    shots, observer = timed(before + before[-1:] * 25 + before[:1]), Observer(detector())
    observations = observed(shots[:-1], observer)
    assert observer.advice[0].topic == "frozen"
    assert observations[-1].t < shots[-5][0]
    ((since, _),) = blind_stretches(observed(shots[-1:], observer))
    assert since == pytest.approx(shots[len(before) - 1][0], abs=0.1)
    assert "frozen" not in [advice.topic for advice in observer.advice]


def test_a_still_table_that_was_compressed_to_one_picture_is_not_frozen():
    observer = Observer(detector())
    shots = timed([dealt(size=(960, 540))[0]] * 40 + [game_picture for _, game_picture in spit()[:3]])
    observations = observed(shots, observer)
    assert len(observations) == len(shots)
    assert blind_stretches(observations) == []


def test_a_covered_lens_is_a_blind_stretch_after_which_the_table_is_where_it_was():
    picture, cards = dealt()
    observations = observed(timed([picture] * 2 + [np.full_like(picture, 8)] * 12 + [picture] * 2))
    assert blind_stretches(observations) == [(1 / RATE, 14 / RATE)]
    assert (observations[-1].plane, faces(observations)) == (0, cards)


@pytest.mark.parametrize(
    "colours", [np.full((3, 3), 1 / 3), np.diag([0.3, 0.3, 1])], ids=["no colour", "red lamp"]
)
def test_with_no_colour_or_a_coloured_lamp_no_card_is_misnamed(clean, colours):
    discoloured = observed((t, cv2.transform(picture, colours)) for t, picture in spit())
    assert set(faces(discoloured)) - {"None"} <= set(faces(clean))
    assert len(faces(discoloured)) >= len(faces(clean)) - 1
    assert blind_stretches(discoloured) == []


def test_a_lamp_that_hides_the_print_is_a_blind_stretch_with_the_light_as_its_cause():
    picture, cards = dealt()
    red = cv2.transform(picture, np.diag([0.08, 0.08, 1]))
    observations = observed(timed([picture] * 2 + grainy(red, 10) + [picture] * 2))
    assert blind_stretches(observations) == [(1 / RATE, 12 / RATE)]
    assert [seen.blind_cause for seen in observations] == ["", "", COLOURED_LIGHT, ""]
    assert faces(observations) == cards


def test_where_indices_are_a_blur_cards_are_named_by_their_pips():
    picture, cards = dealt()
    small = cv2.GaussianBlur(cv2.resize(picture, (768, 432), interpolation=cv2.INTER_AREA), (0, 0), 1.1)
    sent = cv2.imdecode(cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 20])[1], cv2.IMREAD_COLOR)
    named = faces(observed(timed([sent] * 3)))
    assert [name for name in named if name[0] not in "JQKN"] == [
        name for name in cards if name[0] not in "JQK"
    ]
