"""Spit, from the deal to the stall."""

import pytest

import cardref
from cardref import Kind, Player, Rule, Verdict, card
from tests.referee.stories import AFTER_SPIT, DEALT, STALLED, calls, standing

SHORT = "cards 7 45\n0 deal A 8C 3D 3H 6D TS\n0 deal B QH 4C AS 4S 9D\n"


def sizes(story):
    piles = standing(story).piles
    return [piles[f"A{n}"].count for n in range(1, 6)]


def test_each_player_deals_fifteen_of_twenty_six_cards():
    assert sizes(DEALT) == [1, 2, 3, 4, 5]
    assert standing(DEALT).counts["B"] == {"stockpiles": 15, "spit": 11, "dealt": 26}


@pytest.mark.parametrize(
    ("held", "piles"),
    [(3, [1, 1, 1, 0, 0]), (7, [1, 2, 2, 1, 1]), (10, [1, 2, 3, 2, 2]), (14, [1, 2, 3, 4, 4])],
)
def test_a_short_deal_goes_row_by_row(held, piles):
    tops = " ".join(["8C", "3D", "3H", "6D", "TS"][:held])
    assert sizes(f"cards {held} {52 - held}\n0 deal A {tops}") == piles


def test_each_round_is_a_fresh_shuffle():
    again = "30 deal A 8C 3D 3H 6D TS\n30 deal B QH 4C AS 4S 8D\n31 move A 7H spit C2"
    assert calls(AFTER_SPIT, again)[-1] == "spit A 7H"


def test_a_spit_makes_two_centre_piles():
    assert calls(AFTER_SPIT, since=0) == ["spit A 7H", "spit B KD"]
    assert [str(standing(AFTER_SPIT).piles[name].top) for name in ("C1", "C2")] == ["KD", "7H"]


def test_a_player_without_spit_cards_turns_none():
    assert calls(SHORT, "2 move B 7H spit C1", "3 move A 8C A1 C1") == ["spit B 7H", "play A 8C"]


def test_no_card_is_played_before_the_first_spit():
    story = (DEALT, "2 move A 8C A1 C1", "3 move B 8D B5 C1")
    assert calls(*story) == ["illegal A 8C before-spit", "illegal B 8D before-spit"]


def test_stockpiles_may_be_arranged_before_the_first_spit():
    assert calls(DEALT, "2 move A 3D A2 A3") == []


def test_only_a_spit_card_starts_a_centre_pile():
    assert calls(SHORT, "1 move B 7H spit C1", "2 move A 8C A1 C2") == ["illegal A 8C rank"]
    assert calls(DEALT, "1 move B 7H spit C1", "1.9 move A 8C A1 C2", since=1.5) == [
        "illegal A 8C before-spit"
    ]


@pytest.mark.parametrize("move", ["A 8C A1 C2", "A 6D A4 C2", "B QH B1 C1", "B AS B3 C1", "B 8D B5 C2"])
def test_one_rank_up_or_down_goes_on_either_pile_in_any_suit(move):
    assert calls(AFTER_SPIT, f"2 move {move}") == [f"play {move[:4]}"]


def test_the_ace_lies_between_the_king_and_the_two():
    story = (AFTER_SPIT, "2 move B AS B3 C1", "3 turn B 2H B3", "4 move B 2H B3 C1")
    assert calls(*story) == ["play B AS", "play B 2H"]


def test_a_wrong_rank_is_explained_in_a_childs_words():
    verdict = cardref.judge(AFTER_SPIT + "2 move A TS A5 C2").verdicts[-1]
    assert verdict == Verdict(2.0, Kind.ILLEGAL, Player.A, card("TS"), "C2", Rule.RANK)
    assert verdict.sentence() == "A's 10♠ can't go on the 7♥: it needs a 6 or an 8."
    assert verdict.sentence({"A": "{B} & co"}).startswith("{B} & co's 10♠")


def test_an_equal_rank_fits_only_by_house_rule():
    story = (AFTER_SPIT, "2 move A 8C A1 C2", "3 move B 8D B5 C2")
    assert calls(*story)[-1] == "illegal B 8D rank"
    assert calls("rule equal-rank on", *story)[-1] == "play B 8D"


def test_an_uncovered_card_may_be_played_as_it_is_turned():
    assert calls(AFTER_SPIT, "2 move A 6D A4 C2", "3 move A 5S A4 C2") == ["play A 6D", "play A 5S"]


def test_a_top_card_may_fill_a_space_but_not_start_a_sixth_pile():
    assert calls(AFTER_SPIT, "2 move A 8C A1 C2", "3 move A TS A5 A1") == ["play A 8C"]
    assert calls(AFTER_SPIT, "2 move A TS A5 A6") == ["illegal A TS sixth-stockpile"]


def test_only_equal_ranks_stack():
    assert calls(AFTER_SPIT, "2 move A 3D A2 A3") == []
    assert calls(AFTER_SPIT, "2 move A 3D A2 A4") == ["illegal A 3D unequal-stack"]
    assert calls(AFTER_SPIT, "2 move A 3D A2 A3", "3 move A TS A5 A2") == ["illegal A TS unequal-stack"]


@pytest.mark.parametrize("target", ["A3", "A4"])
def test_a_house_rule_forbids_any_stacking(target):
    assert calls("rule stacking off", AFTER_SPIT, f"2 move A 3D A2 {target}") == ["illegal A 3D no-stacking"]


def test_stacked_cards_are_played_one_by_one():
    story = (AFTER_SPIT.replace("KD", "2D"), "2 move A 3D A2 A3", "3 move A 3D A3 C1", "4 move B 4C B2 C1")
    assert calls(*story, "5 move A 3H A3 C1") == ["play A 3D", "play B 4C", "play A 3H"]


@pytest.mark.parametrize(("t", "call"), [(2.2, "illegal B AS one-at-a-time"), (2.21, "play B AS")])
def test_a_tenth_of_a_second_separates_a_players_cards(t, call):
    assert calls(AFTER_SPIT, "2.1 move B 8D B5 C2", f"{t} move B AS B3 C1")[-1] == call


def test_the_two_players_cards_may_land_together():
    assert calls(AFTER_SPIT, "2 move A 8C A1 C2", "2 move B AS B3 C1") == ["play A 8C", "play B AS"]


def test_two_hands_are_a_foul_unless_the_house_allows_them():
    assert calls(AFTER_SPIT, "2 twohands A") == ["illegal A two-hands"]
    assert calls("rule hands 2", AFTER_SPIT, "2 twohands A") == []


@pytest.mark.parametrize(("t", "call"), [(2.6, "late A 6D"), (2.61, "illegal A 6D rank")])
def test_a_card_beaten_by_half_a_second_is_late(t, call):
    assert calls(AFTER_SPIT, "2.1 move B 8D B5 C2", f"{t} move A 6D A4 C2")[-1] == call


@pytest.mark.parametrize("rival", ["4C B2", "2H spit"])
def test_a_card_is_late_after_an_illegal_card_or_a_spit_too(rival):
    assert calls(AFTER_SPIT, f"2 move B {rival} C2", "2.3 move A 6D A4 C2")[-1] == "late A 6D"


def test_a_card_is_not_late_after_ones_own_or_if_it_never_fitted():
    assert calls(AFTER_SPIT, "2 move A 8C A1 C2", "2.3 move A 6D A4 C2")[-1] == "illegal A 6D rank"
    assert calls(AFTER_SPIT, "2 move B 8D B5 C2", "2.3 move A 3D A2 C2")[-1] == "illegal A 3D rank"


def test_a_card_spoilt_by_a_late_one_is_no_foul():
    story = (
        AFTER_SPIT.replace("TS", "9S"),
        "2 move A 8C A1 C2",
        "2.2 move B 8D B5 C2",
        "2.4 move A 9S A5 C2",
    )
    assert calls(*story) == ["play A 8C", "late B 8D", "play A 9S"]
    assert calls(story[0].replace("8D", "6H"), story[1], "2.2 move B 6H B5 C2", story[3])[-1] == "late A 9S"


def test_a_stall_is_called_when_the_spit_is_complete():
    verdicts = cardref.judge(STALLED).verdicts
    assert [(verdict.t, verdict.kind) for verdict in verdicts] == [(1, "spit"), (1.2, "spit"), (1.2, "stall")]
    assert standing(STALLED).stalled


def test_equal_ranks_do_not_delay_a_stall_but_a_card_that_fits_does():
    assert any(move.target == "A3" for move in standing(STALLED).legal_moves)
    assert "stall" not in calls(STALLED.replace("8D", "9D"), since=0)


def test_a_stall_waits_for_a_card_to_be_turned_up_and_is_then_given_again():
    assert calls(STALLED, "2 move A 3D A2 A3") == []
    assert calls(STALLED, "2 move A 3D A2 A3", "3 turn A 5H A2") == ["stall"]


def test_a_stall_waits_for_a_space_to_be_filled():
    story = (STALLED.replace("8C", "3C"), "2 move A 3C A1 A2")
    assert calls(*story) == []
    assert calls(*story, "3 move A AD A5 A1", "4 turn A 5H A5") == ["stall"]


def test_a_space_does_not_delay_a_stall_when_nothing_is_face_down():
    assert calls("cards 2 50\n0 deal A 3D 3H\n0 deal B QH 4C AS 4S 8D\n2 move B TD spit C1")[-1] == "stall"


def test_a_stall_is_given_again_after_a_spit_that_changes_nothing():
    story = (STALLED, "2 move B TC spit C1", "9 move A TS spit C2")
    assert calls(*story) == ["spit B TC", "spit A TS", "stall"]


def test_no_stall_is_called_while_a_card_is_disputed():
    story = (STALLED.replace("AD", "9D"), "2 move A 9D A5 C1", "3 move B 8D B5 C1", "4 turn B 6H B5")
    story += ("5 move B 4C B2 A2", "6 turn B 2H B2", "7 turn A 2D A5")
    assert "stall" not in calls(*story)
    assert calls(*story, "8 move B 4C A2 B2", since=8) == ["take_back B 4C", "stall"]


def test_a_disputed_card_that_goes_back_does_not_renew_a_stall():
    assert calls(STALLED, "2 move A 6D A4 C1", "3 move A 6D C1 A4") == ["illegal A 6D rank", "take_back A 6D"]


def test_a_stall_is_renewed_by_what_else_happened_during_a_dispute():
    story = (STALLED, "2 move B QH B1 C1", "3 move A 3D A2 A3", "4 turn A 5H A2", "5 move B QH C1 B1")
    assert calls(*story)[-1] == "stall"


def test_each_passer_is_called_for_the_leftmost_card_just_ahead_of_their_own_spit():
    assert calls(AFTER_SPIT, "2 move B 2H spit C1", "2.2 move A 5D spit C2") == [
        "illegal B QH must-play",
        "spit B 2H",
        "illegal A 8C must-play",
        "spit A 5D",
    ]


def test_a_card_that_fits_only_the_first_card_of_a_spit_is_no_pass():
    assert calls(STALLED, "2 move B 7H spit C1", "2.2 move A TS spit C2") == ["spit B 7H", "spit A TS"]


def test_a_passer_without_spit_cards_is_called_ahead_of_the_opponents_spit():
    assert calls(SHORT, "1 move B 7H spit C1", "2 move B 2H spit C1") == [
        "illegal A 8C must-play",
        "spit B 2H",
    ]


def test_the_standing_tells_what_each_pile_needs_and_what_may_be_played():
    now = standing(AFTER_SPIT)
    assert (now.piles["C1"].needs, now.piles["C2"].needs, now.turn) == ((12, 1), (6, 8), None)
    plays = [f"{move.card} {move.target}" for move in now.legal_moves]
    assert plays == ["8C C2", "6D C2", "QH C1", "AS C1", "8D C2", "3D A3", "3H A2", "4C B4", "4S B2"]


LONE_SPIT = DEALT + "1 move A 7H spit C2\n"


def test_a_second_spit_card_or_a_play_a_second_later_shows_the_first_to_be_alone():
    assert calls(LONE_SPIT, "2 move A 8C A1 C2") == ["illegal A spit-alone", "play A 8C"]
    assert calls(LONE_SPIT, "2 move B 8D B5 C2") == ["illegal A spit-alone", "play B 8D"]
    assert calls(LONE_SPIT, "1.9 move A 8C A1 C2", since=1.5) == ["play A 8C"]
    assert calls(STALLED, "3 move A TC spit C2\n4 move A TS spit C2")[1:] == [
        "illegal A spit-alone",
        "spit A TS",
    ]


def test_a_lone_spit_card_is_called_once_and_may_still_be_answered():
    said = calls(LONE_SPIT, "2 move A 6D A4 C2\n3 move B KD spit C1\n5 move B QH B1 C1")
    assert said == ["illegal A spit-alone", "play A 6D", "spit B KD", "play B QH"]


def test_a_player_with_no_spit_cards_need_not_answer():
    assert calls("cards 40 12", LONE_SPIT, "3 move A 6D A4 C2") == ["play A 6D"]
