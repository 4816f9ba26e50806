"""Timing hands that come down on a pile, in composited races."""

import cv2
import numpy as np
import pytest

from benchmarks.race_timing import filmed_race, settings_of, whose
from datasets.art import Art
from datasets.games import Settings
from referee.cards import A, B
from vision.detection.networks import Network, shipped_weights
from vision.slaps.stopping import fit_halt
from vision.slaps.timing import time_race

SURVEYOR = Network(shipped_weights() / "surveyor.onnx")


def timed(folder, **settings):
    filmed = filmed_race(Settings(size=(640, 360), **{"finish": "race"} | settings), Art(), folder)
    return filmed, time_race(filmed.shots, SURVEYOR, filmed.spots, filmed.around)


@pytest.mark.parametrize("speed", [6, 12, 25])
@pytest.mark.parametrize("stop", [0.205, 0.22])
def test_a_stop_between_two_frames_is_found_from_the_places_before_it(speed, stop):
    times = np.arange(4, 10) / 30
    left = np.maximum(stop - times, 0)
    assert fit_halt(times, speed * left * (1 + 4 * left), 0 * times).t == pytest.approx(stop, abs=0.005)


@pytest.mark.parametrize("habit", [{}, {"slap_seconds": 0.1, "slap_drags": True, "side_by_side": True}])
def test_both_hands_are_timed_within_their_errors(tmp_path, habit):
    filmed, race = timed(tmp_path, slap_margin=0.045, **habit)
    assert [whose(contact, filmed) for contact in race.contacts] == [0, 1]
    assert race.is_clear
    for contact, (t, _) in zip(race.contacts, filmed.slaps, strict=True):
        assert abs(contact.t - t) < contact.error < 0.02
        assert not contact.brings_card


def test_a_dead_heat_has_no_winner_but_a_photo_finish(tmp_path):
    _, race = timed(tmp_path, slap_margin=0.002)
    assert len(race.contacts) == 2
    assert not race.is_clear
    finish = race.photo_finish("slap", [A, B])
    assert finish.frames[0].t < finish.contacts[A] - 0.3 < finish.contacts[B] < finish.frames[-1].t
    assert [len(frame.hands) for frame in (finish.frames[0], finish.frames[-1])] == [0, 2]
    assert cv2.imdecode(np.frombuffer(finish.frames[0].jpeg, np.uint8), cv2.IMREAD_COLOR).shape == (
        480,
        640,
        3,
    )


def test_four_hands_are_put_in_order_and_their_arms_lead_to_their_seats(tmp_path):
    filmed, race = timed(tmp_path, seed=4, game="snap", players=6, slap_margin=0.1)
    assert [whose(contact, filmed) for contact in race.contacts] == [0, 1, 2, 3]


def test_a_hand_that_lay_on_the_pile_already_is_not_beaten(tmp_path):
    filmed, race = timed(tmp_path, seed=1, slap_margin=0.1, slap_from_last_card=True, slap_shape="fingertips")
    assert len(race.contacts) == 2
    assert not race.is_clear or whose(race.contacts[0], filmed) == 0


def test_nothing_is_timed_at_a_spot_that_no_hand_reaches_or_no_shot_shows(tmp_path):
    filmed, _ = timed(tmp_path, slap_margin=0.045)
    for spot, around in ((30, 30), filmed.around), ((-900, 0), filmed.around), (filmed.spots[0], 0):
        race = time_race(filmed.shots, SURVEYOR, [np.array(spot)], around)
        assert (race.contacts, race.is_clear) == ((), False)


@pytest.mark.parametrize("seed", [81001, 81049, 81075, 82011])
def test_a_winner_who_slides_under_a_neighbour_or_faces_a_hovering_hand_is_not_beaten(tmp_path, seed):
    filmed = filmed_race(settings_of(seed, {"size": (640, 360)}), Art(), tmp_path)
    race = time_race(filmed.shots, SURVEYOR, filmed.spots, filmed.around)
    owners = [whose(contact, filmed) for contact in race.contacts]
    assert 0 in owners
    assert owners[0] == 0 or not race.is_clear
