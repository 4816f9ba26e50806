"""The rules that both games share."""

import pytest

from tests.referee.stories import A_STARTS, AFTER_SPIT, DEALT, MALICE, calls, standing

FOUL = AFTER_SPIT + "2 move A TS A5 C2\n"
LAST_CARD = "cards 1 51\n0 deal A 2S\n0 deal B QH 4C AS 4S 8D\n1 move B 7H spit C1\n2 move A 2S A1 C1\n"


def test_hidden_cards_are_followed_by_counting():
    now = standing(AFTER_SPIT, "2 move A 6D A4 C2")
    assert now.counts["A"] == {"stockpiles": 14, "spit": 10, "dealt": 26}
    assert (now.piles["A4"].top, now.piles["A4"].count) == ("down", 3)


@pytest.mark.parametrize("mover", "AB")
def test_either_player_may_move_a_disputed_card_back_and_its_owner_is_named(mover):
    assert calls(FOUL, f"3 move {mover} TS C2 A5") == ["illegal A TS rank", "take_back A TS"]


def test_the_owner_of_a_card_taken_from_the_opponent_is_the_opponent():
    assert calls(AFTER_SPIT, "2 move A QH B1 C1", "3 move A QH C1 B1")[-1] == "take_back B QH"


def test_a_card_turned_up_under_a_returned_card_stays_known():
    story = (FOUL, "3 turn A 6S A5", "4 move A TS C2 A5")
    assert str(standing(*story).piles["A5"].top) == "TS"
    assert calls(*story, "5 move A 6S A5 C2")[-1] == "illegal A 6S buried-card"
    assert str(standing(*story, "5 move A 8C A1 C2", "6 move A TS A5 A1").piles["A5"].top) == "6S"


def test_a_disputed_card_cannot_be_pulled_from_under_a_late_one():
    story = (FOUL, "2.2 move B 8D B5 C2", "3 move A TS C2 A5")
    assert calls(*story) == ["illegal A TS rank", "late B 8D", "illegal A TS buried-card"]


def test_a_foul_stands_once_a_card_lands_on_it():
    story = (FOUL, "3 turn A 9H A5", "4 move A 9H A5 C2")
    assert calls(*story) == ["illegal A TS rank", "play A 9H"]
    assert standing(*story).disputes == ()


def test_a_foul_stands_under_another_foul():
    story = (FOUL, "3 move B 4C B2 C2", "4 move B 4C C2 B2", "5 move A TS C2 A5")
    assert calls(*story)[-2:] == ["take_back B 4C", "illegal A TS no-take-back"]


def test_a_late_card_does_not_make_a_foul_stand():
    story = (FOUL, "2.2 move B 8D B5 C2", "3 move B 8D C2 B5", "4 move A TS C2 A5")
    assert calls(*story)[-2:] == ["take_back B 8D", "take_back A TS"]


def test_a_foul_stands_once_a_spit_follows():
    story = (AFTER_SPIT, "2 move A TS A5 A4", "3 move A 9H spit C2", "3.2 move B 9D spit C1")
    assert standing(*story[:2]).disputes[0].home == "A5"
    assert standing(*story).disputes == ()


def test_in_spit_a_move_elsewhere_leaves_a_card_disputed():
    assert calls(FOUL, "3 move B QH B1 C1", "4 move A TS C2 A5")[-1] == "take_back A TS"


def test_in_spite_and_malice_any_other_move_makes_a_foul_stand():
    story = (MALICE, A_STARTS, "2 move A 5H hand C1", "3 move A AH hand C2", "4 move A 5H C1 hand")
    assert calls(*story)[-1] == "illegal A 5H no-take-back"


def test_a_disputed_card_moved_on_to_where_it_fits_is_a_play():
    assert calls(AFTER_SPIT, "2 move A 8C A1 C1", "3 move A 8C C1 C2") == ["illegal A 8C rank", "play A 8C"]


def test_a_disputed_card_may_go_back_to_a_space():
    story = (AFTER_SPIT, "2 move A 8C A1 C2", "3 move A TS A5 C2", "4 move A TS C2 A1")
    assert calls(*story)[-1] == "take_back A TS"


def test_a_disputed_last_card_ends_nothing():
    assert calls(LAST_CARD) == ["illegal A 2S rank"]


@pytest.mark.parametrize("going_on", ["3 move B AS B3 C1", "3 move B 9D spit C1"])
def test_a_disputed_last_card_never_stands(going_on):
    assert not standing(LAST_CARD, going_on).round_over
    assert calls(LAST_CARD, going_on, "4 move A 2S C1 A1", since=4)[0] == "take_back A 2S"


def test_a_disputed_last_pay_off_card_never_stands():
    story = (MALICE, "rule payoff 1", A_STARTS, "2 move A JD payoff C1", "3 move A 7H hand A1")
    assert calls(*story, "4 move B JD C1 A-payoff") == ["illegal A JD rank", "discard A 7H", "take_back A JD"]


def test_an_undisputed_card_stays_in_the_centre():
    story = (AFTER_SPIT, "2 move A 8C A1 C2", "3 move A 8C C2 A1", "4 move A 8C A1 C2")
    assert calls(*story) == ["play A 8C", "illegal A 8C no-take-back", "take_back A 8C"]


@pytest.mark.parametrize("move", ["QH B1 C1", "8C A1 B5"])
def test_the_other_players_piles_are_not_yours(move):
    assert calls(AFTER_SPIT, f"2 move A {move}") == [f"illegal A {move[:2]} opponents-pile"]


def test_a_covered_card_cannot_be_played():
    assert calls(AFTER_SPIT, "2 move A 3D A2 A3", "3 move A 3H A3 C2") == ["illegal A 3H buried-card"]


@pytest.mark.parametrize(
    ("story", "rule"),
    [
        (DEALT + "2 move A QH B1 C1", "before-spit"),
        (AFTER_SPIT + "2 move A 8C A1 C2\n2.05 move A 4C B2 C1", "one-at-a-time"),
        (AFTER_SPIT + "2 move A 4C B2 A6", "opponents-pile"),
        (AFTER_SPIT + "2 move A 3D A2 A3\n3 move A 3H A3 B1", "buried-card"),
        (MALICE + A_STARTS + "2 move B 5S payoff A5", "out-of-turn"),
        (MALICE + A_STARTS + "2 move A JD payoff A5", "payoff-to-side"),
        (MALICE + A_STARTS + "2 move A JD payoff C4", "too-many-stacks"),
    ],
)
def test_a_move_gets_one_verdict_for_when_then_whence_then_whither_then_rank(story, rule):
    (foul,) = (call for call in calls(story) if call.startswith("illegal"))
    assert foul.endswith(rule)
