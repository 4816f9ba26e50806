"""Practised players, fans in view and tables of several, and the truth that is given about their hands."""

import math
from itertools import pairwise

import numpy as np
import pytest

from datasets.games import MALICE, SPEED, SPIT, Activity, RenderedGame, Settings
from datasets.games.slapping import play_slapping
from datasets.games.speed_script import play_speed
from datasets.games.stage import SHOULDER_TO_SHOULDER

SMALL = 320, 180


def test_about_half_of_the_seeds_are_brisk():
    assert 80 < sum(Settings.varied(seed).brisk for seed in range(200)) < 120


@pytest.mark.parametrize("game", [SPIT, SPEED])
def test_in_a_burst_cards_land_on_one_pile_a_third_of_a_second_apart(game):
    def quick_ones(brisk):
        games = [
            RenderedGame(Settings.varied(n, game=game, brisk=brisk, races=0, covering=0)) for n in range(4)
        ]
        pairs = [pair for each in games for pair in pairwise(v for v in each.truth if v["kind"] == "play")]
        return sum(a["pile"] == b["pile"] and b["t"] - a["t"] < 0.45 for a, b in pairs)

    assert quick_ones(brisk=False) == 0
    assert quick_ones(brisk=True) >= 4


def test_restless_fingers_never_keep_still():
    game = RenderedGame(Settings(restlessness=0.04, size=SMALL, noise=0, hands_back=0.5))
    assert all(game.hands(t)[0].fingertips != game.hands(t + 0.03)[0].fingertips for t in (0.1, 0.5, 0.9))
    assert not np.array_equal(game.picture(0.8), game.picture(1))


def test_a_fan_is_refilled_and_every_card_of_speed_is_pulled_out_of_it():
    stage = play_speed(Settings(game=SPEED, fans="face-up"))
    pieces = {piece.name: piece for piece in stage.pieces}
    plays = [(t, line.split()) for t, line in stage.lines if " hand C" in line]
    assert len(plays) > 12
    for t, (_, player, card, *_) in plays:
        fan = stage.named_piles[f"{player} fan"]
        poses = [pieces[card].track.at(t - ago).pose for ago in np.arange(0, 1, 0.02)]
        assert any(pose.face == 1 and pose.lift > 0.35 and pose.distance(fan.spot) < 0.5 for pose in poses)


@pytest.mark.parametrize("game", [SPEED, MALICE])
@pytest.mark.parametrize(("fans", "shows_faces"), [("face-up", True), ("tilted-away", False)])
def test_a_fan_is_in_view_and_shows_its_faces_unless_it_is_tilted_away(game, fans, shows_faces):
    plain, renamed = (RenderedGame(Settings(game=game, fans=fans, size=SMALL)) for _ in range(2))
    for piece in renamed._stage.pieces:
        pose = piece.track.at(renamed._start).pose
        piece.name = "KS" if pose.lift > 0.3 else piece.name
    assert np.array_equal(plain.picture(0), renamed.picture(0)) != shows_faces
    assert all(0 < x < SMALL[0] and 0 < y < SMALL[1] + 20 for x, y in plain.places().values())


@pytest.mark.parametrize("name", [SPIT, SPEED, "snap"])
def test_a_hand_is_at_the_pile_doing_what_the_record_says(name):
    game = RenderedGame(Settings.varied(2, game=name, brisk=True, tossing=0, between_piles=0, start="dealt"))
    doing = {"play": Activity.LAYING, "slap": Activity.SLAPPING}
    verdicts = [verdict for verdict in game.truth if verdict["kind"] in doing and verdict["player"]]
    assert len(verdicts) > 10
    for verdict in verdicts:
        t, matrix = verdict["t"], game.table_to_picture(verdict["t"])
        hand = next(hand for hand in game.hands(t) if hand.player == verdict["player"] and hand.plays)
        ends = (np.linalg.solve(matrix, (*p, 1)) for p in (hand.fingertips, game.places(t)[verdict["pile"]]))
        assert hand.activity is doing[verdict["kind"]]
        assert math.dist(*(end[:2] / end[2] for end in ends)) < 1.1


@pytest.mark.parametrize("players", [3, 6])
def test_seats_go_clockwise_from_the_bottom_and_crowded_players_touch(players):
    settings = Settings(game="snap", players=players, crowding=1)
    game = RenderedGame(settings)
    middle, seats = game.places()["C1"], game.seats()
    bearings = [(math.atan2(middle[0] - x, y - middle[1]) + 0.3) % math.tau for x, y in seats.values()]
    assert "".join(seats) == "ABDEFG"[:players]
    assert bearings == sorted(bearings)
    assert max(seats, key=lambda player: seats[player][1]) == "A"
    gaps = [b.bearing - a.bearing for a, b in pairwise(play_slapping(settings).seats)]
    assert min(gaps) == pytest.approx(SHOULDER_TO_SHOULDER)


def test_up_to_four_hands_race():
    stage = play_slapping(Settings(game="ratscrew", players=6, slap_margin=0.1))
    races = "".join(line[0] for _, line in sorted(stage.lines)).replace("m", "t").split("t")
    assert max(map(len, races)) == 4
