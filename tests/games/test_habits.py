"""Each habit shows in where the cards and hands go, and leaves the record true."""

import math

import numpy as np
import pytest

from datasets.games import RenderedGame, Settings
from datasets.games.motion import AIR
from datasets.games.spit import play_spit

SMALL = 320, 180


def plays(stage):
    """When each card reached the centre, with the card and the hand that brought it."""
    pieces = {piece.name: piece for piece in stage.pieces}
    for t, line in sorted(stage.lines):
        kind, player, *words = line.split()
        if kind == "move" and words[-1].startswith("C"):
            yield t, pieces[words[0]], stage.seats[player == "B"].hand


def test_a_waiting_hand_hangs_over_its_own_row():
    def furthest_back(share):
        stage = play_spit(Settings(waiting_over_row=share))
        times = np.arange(stage.dealt_at + 2, stage.free_at, 0.2)
        return max(stage.seats[0].hand.track.at(t).pose.y for t in times) - stage.row_distance

    assert furthest_back(1) < 1 < furthest_back(0)


def test_a_tossed_card_slides_on_the_table_until_the_recorded_time():
    for t, piece, _ in plays(play_spit(Settings(tossing=1))):
        before, landed, after = (piece.track.at(t + dt) for dt in (-0.05, 0, 0.02))
        assert before.layer < AIR
        assert before.pose != landed.pose == after.pose


@pytest.mark.parametrize("habit", [{"nudging": 1}, {"pushing_aside": 0.3}])
def test_a_stockpile_wanders_with_its_cards_and_keeps_clear_of_its_neighbours(habit):
    stage = play_spit(Settings(seed=1, **habit))
    row = stage.seats[0].row + stage.seats[1].row
    assert max(pile.spot.distance(pile.spots[0]) for pile in row) > 0.1
    assert all(piece.track.goal.distance(pile.spot) < 0.15 for pile in row for piece in pile.pieces)
    assert min(a.spot.distance(b.spot) for a in row for b in row if a is not b) > 5 / 7


def test_a_card_can_be_turned_and_played_in_one_movement():
    stage = play_spit(Settings(turn_and_play=1))
    turned = {line.split()[2]: t for t, line in stage.lines if line.startswith("turn")}
    in_the_air = [
        t - turned[piece.name]
        for t, piece, _ in plays(stage)
        if piece.name in turned and piece.track.at(turned[piece.name]).layer > AIR
    ]
    assert in_the_air
    assert all(0 < gap < 0.5 for gap in in_the_air)


def test_a_brief_slap_drags_its_pile_away():
    stage = play_spit(Settings(slap_seconds=0.1, slap_drags=True))
    t, line = max(stage.lines)
    pile = next(pile for pile in stage.centre if line.endswith(pile.name))
    distances = [pile.pieces[-1].track.at(t + dt).pose.distance(pile.spot) for dt in (0.1, 0.8)]
    assert distances[0] < 0.3 < 1 < distances[1]


@pytest.mark.parametrize("finish", ["choice", "race"])
def test_a_slap_can_come_straight_from_the_last_card(finish):
    stage = play_spit(Settings(seed=1, finish=finish, slap_from_last_card=True, slap_margin=0.1))
    slapped, line = min(line for line in stage.lines if line[1].startswith("slap"))
    laid, piece, hand = [play for play in plays(stage) if play[2].player == line.split()[1]][-1]
    poses = [hand.track.at(t).pose for t in np.linspace(laid, slapped, 20)]
    assert all(pose.lift < 0.01 and pose.distance(piece.track.goal) < 1 for pose in poses)


def test_the_camera_is_swung_on_to_the_table_before_the_deal():
    game = RenderedGame(Settings(start="swung-in"))
    first, settled, later = (game.places(t)["C1"] for t in (0, 2, 10))
    assert math.dist(first, settled) > 200
    assert settled == later
    assert game.events[0].t > 5


def test_a_camera_beside_the_table_sees_its_near_end_larger():
    places = RenderedGame(Settings(side_tilt=35)).places()
    assert math.dist(places["A5"], places["B1"]) > 1.2 * math.dist(places["A1"], places["B5"])


@pytest.mark.parametrize("setting", [{"heads": 20}, {"elbows": 20}, {"auto_exposure": 0.3}])
def test_what_comes_before_the_lens_changes_the_picture_and_not_the_game(setting):
    plain, game = (RenderedGame(Settings(size=SMALL, **extra)) for extra in ({}, setting))
    assert game.record == plain.record
    assert max(np.abs(game.picture(t).astype(int) - plain.picture(t)).mean() for t in range(2, 10)) > 2
