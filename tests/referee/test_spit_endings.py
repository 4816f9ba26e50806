"""Spit, from the last card to the winner."""

import pytest

import cardref
from tests.referee.stories import A_OUT, AFTER_SPIT, calls, going_out, standing

RACE = "rule finish race"
NEXT_DEAL = "70 deal A 8C 3D 3H 6D TS\n70 deal B QH 4C AS 4S 8D\n"
ONE_CARD = "cards 1 51\n0 deal A 8C\n0 deal B QH 4C AS 4S 9D\n1 move B 7H spit C1\n"
ONE_CARD_OUT = ONE_CARD + "2 move A 8C A1 C1\n"
# Nothing here fits a card from 2 to 8.
COURTS = "0 deal A TC TD TH TS JC\n0 deal B JD JH JS QC QD\n"
LOW_CARDS = [rank + suit for rank in "2345678" for suit in "CDHS"]


def spent(last=("7D", "7H"), deal=COURTS):
    """Both players turn all 11 spit cards, the last two at t=11."""
    cards = [*LOW_CARDS[:20], *last]
    return deal + "".join(
        f"{n + 1} move A {cards[2 * n]} spit C2\n{n + 1} move B {cards[2 * n + 1]} spit C1\n"
        for n in range(11)
    )


def after_out(*parts, rule=""):
    return calls(rule, A_OUT, *parts, since=40.001)


def test_the_player_who_went_out_chooses_a_pile_and_adds_it_to_their_cards():
    assert standing(A_OUT).awaiting_slap
    assert after_out("41 slap A C1") == ["slap A KD", "round_over 11 41"]
    assert after_out("41 slap A C2") == ["slap A 9S", "round_over 26 26"]


def test_counts_are_carried_into_the_next_round():
    now = standing(A_OUT, "41 slap A C1", NEXT_DEAL)
    assert (now.round, now.rounds_won) == (2, {"A": 1, "B": 0})
    assert [now.counts[player]["spit"] for player in "AB"] == [0, 26]


def test_a_round_does_not_end_while_an_earlier_card_is_disputed():
    story = "cards 2 50\n0 deal A 8C 3D\n0 deal B QH 4C AS 4S 9D\n1 move B 7H spit C1\n"
    story += "2 move A 3D A2 B2\n3 move A 8C A1 C1\n"
    assert calls(story) == ["illegal A 3D opponents-pile", "play A 8C"]
    assert calls(story, "4 move B 2H spit C1")[-2:] == ["round_over 0 52", "game_over A"]


def test_a_card_that_lands_before_the_slap_is_judged_and_stays():
    assert after_out("41 move B QH B1 C1", "42 slap A C1") == ["play B QH", "slap A QH", "round_over 12 40"]
    assert after_out("41 move B 4D B2 C1", "42 slap A C1")[::2] == ["illegal B 4D rank", "round_over 12 40"]


def test_a_card_that_lands_after_the_round_gets_no_verdict():
    assert after_out("41 slap A C1", "42 move B 4D B2 C1", "60 move B QH B1 C1")[2:] == []


def test_a_disputed_last_card_is_still_its_owners_when_the_opponent_goes_out():
    story = BIG_HAND_OUT.replace("39 turn", "38.9 move B 4D B1 C1\n39 turn")
    assert calls(RACE, story, "41 slap B C2")[-2:] == ["slap B 9S", "round_over 51 1"]


def test_a_deal_with_no_slap_seen_leaves_the_counts_open():
    verdict = cardref.judge(A_OUT + NEXT_DEAL).verdicts[-1]
    assert (verdict.t, verdict.kind, verdict.to_json()["cards"]) == (70, "round_over", None)
    assert "Count your cards" in verdict.sentence()
    assert standing(A_OUT, NEXT_DEAL).counts["A"]["dealt"] is None


def test_the_referee_recounts_from_who_still_spits():
    assert standing(A_OUT, NEXT_DEAL, "71 move A 7H spit C2").counts["A"]["dealt"] == 26


def test_the_referee_recounts_from_a_short_deal():
    now = standing(AFTER_SPIT, "70 deal A 8C 3D 3H\n70 deal B QH 4C AS 4S 8D")
    assert [now.counts[player]["dealt"] for player in "AB"] == [3, 49]


def test_the_players_may_give_the_counts():
    assert after_out("50 cards 11 41") == []
    assert standing(A_OUT, "50 cards 11 41", NEXT_DEAL).counts["A"]["dealt"] == 11
    assert standing(A_OUT, NEXT_DEAL, "71 cards 11 41").piles["A5"].count == 2


def test_under_choice_the_other_player_may_not_slap():
    assert after_out("41 slap B C1", "42 slap A C1")[:2] == ["illegal B not-your-choice", "slap A KD"]


def test_the_chooser_may_not_handle_a_pile_first():
    assert after_out("41 handle A C1") == ["illegal A handled-pile"]
    assert after_out("41 slap A C1", "42 handle A C1")[2:] == []
    assert after_out("41 handle B C1") == after_out("41 handle A C1", rule=RACE) == []


def test_under_race_the_first_hand_takes_the_pile():
    assert after_out("41 slap B C1", rule=RACE) == ["slap B KD", "round_over 26 26"]


@pytest.mark.parametrize("rule", ["", RACE])
def test_a_slap_before_the_end_is_early(rule):
    assert calls(rule, AFTER_SPIT, "2 slap A C1") == ["illegal A early-slap"]


@pytest.mark.parametrize("rule", ["", RACE])
@pytest.mark.parametrize(("t", "margin"), [(41.017, 17), (45, None)])
def test_a_slap_after_the_deciding_one_only_gives_the_margin(rule, t, margin):
    *_, slap, result = cardref.judge(f"{rule}\n{A_OUT}41 slap A C1\n{t} slap B C1").verdicts
    assert (slap.player, slap.margin_ms, result.cards) == ("A", margin, {"A": 11, "B": 41})


@pytest.mark.parametrize(
    "hands", ["41 slap A C1\n41 slap B C1", "41 slap A C1 ±0.01\n41.02 slap B C1 +-0.01"]
)
def test_hands_that_cannot_be_told_apart_are_too_close_to_call(hands):
    assert after_out(hands, rule=RACE) == ["slap KD"]
    assert cardref.judge(f"{RACE}\n{A_OUT}{hands}").verdicts[-1].to_json()["player"] is None


def test_the_players_decide_a_tie():
    tie = "41 slap A C1\n41 slap B C1"
    assert after_out(tie + " winner=B", rule=RACE) == ["slap B KD", "round_over 26 26"]
    assert after_out(tie, "50 slap A C1", rule=RACE) == ["slap KD", "slap A KD", "round_over 11 41"]
    assert after_out(tie, NEXT_DEAL, rule=RACE) == ["slap KD", "round_over"]


def test_in_a_tie_on_different_piles_each_takes_theirs():
    assert after_out("41 slap B C2", "41 slap A C1", rule=RACE)[-1] == "round_over 11 41"


def test_a_tied_stall_without_spit_cards_is_a_race():
    assert calls(spent(), "12 slap B C1", since=11)[2:] == ["stall", "slap B 7H", "round_over 26 26"]


FEWER = (spent(last=("7D", "KH")), "12 move B QC B4 C1", "13 turn B QH B4", "14 move B JD B1 C1")
FEWER += ("15 move B QD B5 C1", "16 turn B 9C B5", "17 move B JH B2 C1", "18 turn B 9D B2")
FEWER += ("19 move B QH B4 C1", "20 turn B 9H B4", "21 move B JS B3 C1", "22 turn B 9S B3")
FEWER += ("23 move A TC A1 C1", "24 move B 9C B5 C1", "25 turn B AC B5", "26 move A TD A2 C1")
FEWER += ("27 turn A AD A2", "28 move B 9D B2 C1", "29 move A TH A3 C1", "30 turn A AH A3")
FEWER += ("31 move B 9H B4 C1", "32 turn B AS B4", "33 move A TS A4 C1", "34 turn A KS A4")
FEWER += ("35 move A JC A5 C1", "36 turn A KD A5")


def test_a_slap_counts_as_the_stall_if_only_a_space_delays_it():
    assert calls(*FEWER, since=36) == []
    assert calls(*FEWER, "37 slap B C2", since=36) == ["stall", "slap B 7D", "round_over 35 17"]


def test_after_a_stall_the_player_with_fewer_stockpile_cards_chooses():
    assert calls(*FEWER, "37 slap A C2", since=36) == ["stall", "illegal A not-your-choice"]


def test_an_ending_by_counting_is_withdrawn_if_a_spit_follows():
    assert standing(spent()).awaiting_slap
    assert calls(spent(), "12 move A 8C spit C2", since=12)[:2] == ["resync", "spit A 8C"]
    assert not standing(spent(), "12 move A 9C spit C2").awaiting_slap


def test_a_win_by_counting_is_withdrawn_if_the_winner_turns_up_a_card():
    assert calls(ONE_CARD_OUT, "3 turn A 7C A1") == ["play A 8C", "resync"]


def test_a_house_rule_turns_the_centre_piles_over():
    story = ("rule no-spit-cards turn-over", spent(), "12 move A 2C spit C2", "12.2 move B 2D spit C1")
    assert calls(*story, since=12) == ["spit A 2C", "spit B 2D", "stall"]
    now = standing(*story)
    assert (now.counts["A"]["spit"], now.piles["C2"].count, now.awaiting_slap) == (10, 1, False)


def test_turning_over_stops_when_it_changes_nothing():
    again = "".join(
        f"{n // 2 + 20} move {'AB'[n % 2]} {c} spit C{2 - n % 2}\n" for n, c in enumerate(LOW_CARDS[:22])
    )
    assert standing("rule no-spit-cards turn-over", spent(), again).awaiting_slap


@pytest.mark.parametrize(("held", "spit_cards"), [(15, 0), (16, 1)])
def test_fifteen_cards_leave_no_spit_cards(held, spit_cards):
    assert standing(f"cards {held} {52 - held}", COURTS).counts["A"]["spit"] == spit_cards


def test_in_the_end_game_under_choice_nobody_slaps():
    assert calls(ONE_CARD_OUT, "3 slap B C1") == ["play A 8C", "round_over 0 52", "game_over A"]


BIG_HAND_OUT = "cards 51 1\n" + going_out("4D").replace("1.2 move B KD spit C1\n", "")


def test_going_out_with_spit_cards_left_does_not_win():
    assert calls(BIG_HAND_OUT, since=40) == ["play A 9S", "round_over 35 17"]


def test_in_the_end_game_under_race_the_first_hand_avoids_the_pile():
    assert calls(RACE, ONE_CARD_OUT, "3 slap A C1")[1:] == ["slap A 8C", "round_over 0 52", "game_over A"]
    assert calls(RACE, ONE_CARD_OUT, "3 slap B C1")[1:] == ["slap B 8C", "round_over 2 50"]


def test_in_the_end_game_a_tied_stall_is_slapped_for():
    story = (
        "cards 15 37\n"
        + COURTS
        + "".join(f"{n + 1} move B {c} spit C1\n" for n, c in enumerate(LOW_CARDS[:22]))
    )
    assert calls(story, "30 slap B C1", since=22)[1:] == ["stall", "slap B 7D", "round_over 37 15"]


@pytest.mark.parametrize("finish", ["", RACE])
def test_first_out_gives_the_game_even_to_the_player_with_spit_cards(finish):
    assert calls("rule endgame first-out", finish, BIG_HAND_OUT, since=40) == ["play A 9S", "game_over A"]


def test_first_out_does_not_apply_to_a_round_with_two_piles():
    assert after_out("41 slap A C1", rule="rule endgame first-out")[-1] == "round_over 11 41"


def test_a_full_deal_after_the_game_starts_a_rematch():
    now = standing(ONE_CARD_OUT, NEXT_DEAL)
    assert (now.round, now.game_over, now.counts["A"]["dealt"]) == (1, False, 26)
    assert calls(ONE_CARD_OUT, NEXT_DEAL)[-1] == "game_over A"
