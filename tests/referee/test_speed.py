"""Speed."""

import pytest

import cardref
from tests.referee.stories import calls, standing

SPEED = "game speed\n"
TURNED = "1 move A 7H spit C2\n1.1 move B KD spit C1\n"
RUN = [rank + suit for rank, suit in zip("89TJQKA23456789TJQKA", "C" * 13 + "S" * 7, strict=True)]


def run(cards):
    return "\n".join(f"{t} move A {card} hand C2" for t, card in enumerate(cards, 2))


@pytest.mark.parametrize(
    "moves, said",
    [
        ("2 move A 8C hand C2\n3 move B AS hand C1", ["play A 8C", "play B AS"]),
        ("2 move A 7C hand C2\n4 move A 7C C2 hand", ["illegal A 7C rank", "take_back A 7C"]),
        ("2 move A 8C hand C2\n2.4 move B 6C hand C2", ["play A 8C", "late B 6C"]),
        ("2 move A 8C hand C2\n2.1 move A 9C hand C2", ["play A 8C", "illegal A 9C one-at-a-time"]),
        ("2 move A 8C hand C2\n4 move A 8C C2 hand", ["play A 8C", "illegal A 8C no-take-back"]),
        ("5 move A 2C spit C2\n5.1 move B 2D spit C1", ["spit A 2C", "spit B 2D"]),
        ("5 move A 2C spit C2\n6 move A 3C hand C2", ["spit A 2C", "illegal A spit-alone", "play A 3C"]),
        ("5 move A 2C spit C2\n6 move A 9C spit C2", ["spit A 2C", "illegal A spit-alone", "spit A 9C"]),
    ],
)
def test_cards_go_from_the_hand_under_spits_rules_with_no_stall_or_must_play(moves, said):
    assert calls(SPEED, TURNED, moves) == said


def test_nothing_is_played_before_both_cards_are_turned():
    assert calls(SPEED, "2 move A 8C hand C2") == ["illegal A 8C before-spit"]
    assert calls(SPEED, "1.9 move A 7H spit C2\n2.2 move A 8C hand C1") == ["illegal A 8C before-spit"]


def test_equal_ranks_may_be_allowed():
    assert calls(SPEED, "rule equal-rank on", TURNED, "2 move A 7C hand C2") == ["play A 7C"]


def test_centre_cards_come_round_again_once_the_side_piles_have_run_out():
    spits = [f"{n} move A {n}C spit C2\n{n}.1 move B {n}D spit C1" for n in range(2, 8)]
    assert calls(SPEED, *spits, "20 move A 3D spit C2", since=20) == ["spit A 3D"]
    with pytest.raises(cardref.BadRecord, match="a deck has only one"):
        calls(SPEED, *spits[:-1], "20 move A 3D spit C2")


def test_the_twentieth_card_wins():
    assert calls(SPEED, TURNED, run(RUN))[-2:] == ["play A AS", "game_over A"]
    assert standing(SPEED, TURNED, run(RUN[:-1])).counts == {"A": {"cards": 1}, "B": {"cards": 20}}


def test_a_disputed_last_card_wins_nothing_even_if_play_goes_on():
    said = calls(SPEED, TURNED, run([*RUN[:-1], "5S"]), "30 move B 6S hand C2", since=21)
    assert said == ["illegal A 5S rank", "play B 6S"]


def test_a_camera_takes_back_a_win_if_the_winner_plays_on():
    assert "game_over A" not in calls(SPEED, "source camera", TURNED, run([*RUN, "2S"]))
