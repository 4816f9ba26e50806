"""Simulated sightings, checked against the record and against the faults that they were given."""

import math
from collections import Counter

import numpy as np
import pytest

from datasets.games import MALICE, SPIT, RenderedGame, Settings
from datasets.games.measure import gathered, main, tallied
from datasets.games.simulation.faults import Faults
from vision.detection.survey import sample

TABLE = {"back_level": 1, "obstacle_level": 1, "looks": 1, "phantoms": []}
SURE = {"face right": [[0, 0, 0, 1, 1, 2, 0, [["true", 1]]]]}
CLEAR = {"face top clear": {"right": 1}, "back top clear": {"right": 1}, "key face same": {"kept": 1}}


def faults(counts=None, examples=None):
    """An eye that sees every uncovered card rightly, and nothing else unless told."""
    blind = {
        situation: {"unseen": 10**9} for situation in ("face top", "back top", "face", "back", "key face")
    }
    return Faults([blind | CLEAR | (counts or {})], SURE | (examples or {}), [TABLE])


def shown(sighting):
    return {str(seen.card): seen for seen in sighting.cards if seen.card}


def test_a_faultless_eye_sees_the_deal_and_then_each_play_with_its_time():
    game = RenderedGame(Settings(seed=1, pace=0.5, seconds=20))
    sightings = list(game.sightings(faults()))
    assert len(sightings) == 300
    dealt = {card for line in game.record.splitlines() if " deal " in line for card in line.split()[3:]}
    assert set(shown(sightings[10])) == dealt
    assert np.median([seen.outline.size for seen in sightings[10].cards]) == pytest.approx(48, abs=1)
    plays = [v for v in game.truth if v["kind"] in ("spit", "play") and not v.get("optional")]
    assert len(plays) > 5
    for play in plays:
        later = (shown(sighting) for sighting in sightings if sighting.t > play["t"])
        seen = next(cards[play["card"]] for cards in later if play["card"] in cards)
        assert seen.since == pytest.approx(play["t"], abs=0.002)


def test_a_card_that_lies_undisturbed_keeps_its_key():
    first, *_, last = RenderedGame(Settings(seconds=1)).sightings(faults())
    assert shown(first) == shown(last) != {}


def test_a_slapping_hand_hides_its_pile_in_the_maps():
    game = RenderedGame(Settings(seed=1, start="last-cards"))
    landed = game.slaps[0][0]
    slap = next(s for s in game.sightings(faults({"hand": {"seen": 1}})) if s.t > landed + 0.1)
    hand = min(slap.hands, key=lambda hand: math.dist(hand.fingertips, slap.middle))
    pile = hand.fingertips - 0.6 * 48 * hand.heading
    assert (hand.heading[1] < 0) == (game.slaps[0][1] == "A")
    assert (sample(slap.arm_map, pile), sample(slap.card_map, pile)) == (1, 0)
    assert all(math.dist(seen.outline.centre, pile) > 24 for seen in slap.cards)


def test_measuring_simulated_sightings_gives_back_their_faults():
    wrong = {"face wrong": [[0, 0, 0, 1, 1, 1, 0, [["suit", 0.9]]]]}
    given = faults({"face top clear": {"right": 7, "wrong": 1, "unseen": 2}}, wrong)
    game = RenderedGame(Settings(seconds=12, tilt=30))
    to_frame = game.table_to_picture(0) @ np.linalg.inv(game.exact_view().projection.matrix[:, [0, 1, 3]])
    found = gathered([tallied(game, ((s, to_frame) for s in game.sightings(given)))], "")
    counts = found.pooled["face top clear"]
    assert counts["wrong"] / counts.total() == pytest.approx(0.1, abs=0.03)
    assert counts["unseen"] / counts.total() == pytest.approx(0.2, abs=0.04)
    assert found.tables[0]["phantoms"] == []


@pytest.mark.parametrize("name", [SPIT, MALICE])
def test_the_measured_faults_give_sound_sightings_and_the_same_ones_each_time(name):
    game = RenderedGame(Settings.varied(4, game=name, seconds=25, start="swung-in", heads=6))
    first, again = (list(game.sightings()) for _ in range(2))
    assert [[c.card for c in s.cards] for s in first] == [[c.card for c in s.cards] for s in again]
    assert any(s.hands for s in first)
    assert any(shown(s) for s in first)
    for sighting in first:
        assert max(Counter(seen.key for seen in sighting.cards).values(), default=1) == 1
        assert all(seen.since <= sighting.t + 1e-9 and seen.odds.sum() < 1.001 for seen in sighting.cards)


def test_the_command_measures_the_real_scanner(tmp_path, capsys):
    file = tmp_path / "faults.json"
    main(["--games", "1", "--out", str(file), "--set", "seconds=1", "--set", "start=dealt", "--set", "fps=8"])
    assert Faults.load(file).pooled["face top clear"].most_common(1)[0][0] == "right"
    assert "| face top clear |" in capsys.readouterr().out


@pytest.mark.parametrize("mirrored", [False, True])
def test_sightings_say_whether_the_picture_is_mirrored(mirrored):
    game = RenderedGame(Settings(seconds=1, mirrored=mirrored))
    assert {sighting.mirrored for sighting in game.sightings(faults())} == {mirrored}
