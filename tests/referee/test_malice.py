"""Spite and Malice."""

import pytest

import cardref
from tests.referee.stories import A_STARTS, MALICE, calls, standing

START = MALICE + A_STARTS


def turns(*moves, rules=()):
    """A game that A starts, with one move a second from t=2."""
    lines = (f"{t} {move if move.startswith('turn') else f'move {move}'}" for t, move in enumerate(moves, 2))
    return "\n".join([MALICE, *(f"rule {rule}" for rule in rules), A_STARTS, *lines])


def run(ranks):
    return [f"A {rank}H hand C1" for rank in ranks]


def test_the_deal_leaves_fifty_four_in_the_stock():
    now = standing(START)
    assert (now.stock, now.counts["B"]) == (54, {"payoff": 20, "hand": 5, "side": 0})


def test_the_same_card_can_show_twice():
    assert calls(turns("A AS hand C1", "A AS hand C2")) == ["play A AS", "play A AS"]


@pytest.mark.parametrize(("a", "b", "first"), [("QH", "JH", "A"), ("AH", "2H", "B"), ("KH", "AH", "B")])
def test_the_higher_pay_off_card_starts(a, b, first):
    assert standing(MALICE, f"0 turn A {a} payoff", f"0 turn B {b} payoff").turn == first


def test_on_a_tie_both_turn_again():
    tie = MALICE + "0 turn A 5H payoff\n0 turn B 5S payoff\n"
    assert standing(tie).turn is standing(tie, "1 turn A 4H payoff").turn is None
    now = standing(tie, "1 turn B 3S payoff", "1 turn A 4H payoff")
    assert (now.turn, now.counts["A"]["payoff"]) == ("A", 20)


def test_a_move_by_the_other_player_is_out_of_turn_and_takes_no_turn():
    story = turns("B AH hand C1", "B 7H hand B1", "A 2H hand C1")
    assert calls(story) == ["illegal B AH out-of-turn", "illegal B 7H out-of-turn", "play A 2H"]


def test_a_discard_of_any_rank_ends_the_turn_and_the_next_player_draws_up_to_five():
    story = turns("A AH hand C1", "A 9H hand A1", "B 4D hand B1", "A QH hand A1", "A 2H hand C1")
    assert calls(story)[1:] == ["discard A 9H", "discard B 4D", "discard A QH", "illegal A 2H out-of-turn"]
    assert standing(story).stock == 54 - 2 - 1


def test_there_are_three_centre_stacks_or_four_by_house_rule():
    aces = [f"A A{suit} hand C{n}" for n, suit in enumerate("CDHS", 1)]
    assert calls(turns(*aces))[-1] == "illegal A AS too-many-stacks"
    assert calls(turns(*aces, rules=["centre-stacks 4"]))[-1] == "play A AS"


def test_there_are_four_side_stacks():
    assert calls(turns("A 9H hand A4", "B 9S hand B5")) == ["discard A 9H", "illegal B 9S too-many-stacks"]


@pytest.mark.parametrize("ranks", ["2", "A3", "AA", "A2A", "AK2"])
def test_a_stack_starts_with_an_ace_and_rises_by_one(ranks):
    assert calls(turns(*run(ranks)))[-1] == f"illegal A {ranks[-1]}H rank"


def test_a_king_stands_for_what_the_stack_needs():
    *_, king, four = cardref.judge(turns(*run("K2K4"))).verdicts
    assert (king.sentence(), four.kind) == ("A plays the K♥ as a 3.", "play")


def test_a_house_rule_bars_a_king_from_starting_a_stack():
    assert calls(turns(*run("K"), rules=["king-as-ace off"])) == ["illegal A KH rank"]
    assert calls(turns(*run("AK"), rules=["king-as-ace off"]))[-1] == "play A KH"


def test_a_wrong_card_that_stands_counts_as_its_own_rank():
    assert calls(turns(*run("A78")))[1:] == ["illegal A 7H rank", "play A 8H"]


def test_a_wrong_queen_completes_its_stack_only_once_it_stands():
    assert standing(turns(*run("AQ"))).stock == 54
    assert calls(turns(*run("AQA")))[-1] == "play A AH"
    assert standing(turns(*run("AQA"))).stock == 56


def test_cards_come_from_the_hand_the_pay_off_pile_or_a_side_stack():
    moves = ["A 9H hand A1", "B AD hand B1", *run("A2345678"), "A 9H A1 C1", "A TH hand C1", "A JD payoff C1"]
    story = turns(*moves, "turn A 3C payoff")
    assert all(call.startswith("play") for call in calls(story)[2:])
    assert (standing(story).counts["A"]["payoff"], str(standing(story).piles["A payoff"].top)) == (19, "3C")


def test_only_the_top_of_a_side_stack_is_played():
    story = turns("A AH hand A1", "B 4D hand B1", "A 9H hand A1", "B 4C hand B1", "A AH A1 C1")
    assert calls(story)[-1] == "illegal A AH buried-card"


def test_a_pay_off_card_never_goes_to_a_side_stack():
    assert calls(turns("A JD payoff A1")) == ["illegal A JD payoff-to-side"]


def test_no_card_moves_between_side_stacks():
    assert calls(turns("A 9H hand A1", "B 4D hand B1", "A 9H A1 A2"))[-1] == "illegal A 9H side-to-side"


@pytest.mark.parametrize("move", ["A 9H hand B1", "A 5S B-payoff C1"])
def test_the_opponents_stacks_are_not_yours(move):
    assert calls(turns(move)) == [f"illegal {move[:4]} opponents-pile"]


@pytest.mark.parametrize("foul", ["A JD payoff A1", "A 5H hand C1"])
def test_an_illegal_move_ends_the_turn_only_if_the_opponent_moves_next(foul):
    assert calls(turns(foul, "A 4D hand A2"))[-1] == "discard A 4D"
    assert calls(turns(foul, "B 4D hand B1"))[-1] == "discard B 4D"


def test_a_foul_that_went_back_ends_no_turn():
    story = turns("A 5H hand C1", "B 5H C1 A-hand", "B 4D hand B1")
    assert calls(story)[1:] == ["take_back A 5H", "illegal B 4D out-of-turn"]
    assert standing(story).counts["A"]["hand"] == 5


def test_the_opponent_may_hand_a_card_back():
    assert calls(turns("A 5H hand C1", "B 5H C1 hand"))[1:] == ["take_back A 5H"]
    assert calls(turns("A JD payoff C1", "B JD C1 payoff"))[1:] == ["take_back A JD"]


def test_five_cards_played_are_replaced_at_once():
    now = standing(turns(*run("A2345")))
    assert (now.turn, now.counts["A"]["hand"], now.stock) == ("A", 5, 49)


def test_a_disputed_fifth_card_is_replaced_only_once_it_stands():
    assert standing(turns(*run("A2349"))).stock == 54
    assert standing(turns(*run("A2349T"))).stock == 49


@pytest.mark.parametrize("last", "QK")
def test_a_complete_stack_joins_the_stock_and_frees_its_place(last):
    now = standing(turns(*run("A23456789TJ" + last)))
    assert (now.stock, now.piles["C1"].top, now.piles["C1"].needs) == (54 - 10 + 12, "empty", (1, 13))


def test_the_card_that_completed_a_stack_cannot_be_taken_back():
    assert calls(turns(*run("A23456789TJQ"), "A QH C1 hand"))[-1] == "illegal A QH no-take-back"


def test_the_last_pay_off_card_wins_and_later_cards_get_no_verdict():
    story = turns(*run("A23456789T"), "A JD payoff C1", "B 4D hand B1", rules=["payoff 1"])
    assert calls(story)[-2:] == ["play A JD", "game_over A"]


def test_a_draw_is_called_at_the_move_that_makes_it_due():
    story = turns("A 9H hand A1", "B 4D hand B1", rules=["payoff 47"])
    assert calls(story) == ["discard A 9H", "discard B 4D", "game_over"]
    assert cardref.judge(story).verdicts[-1].to_json()["player"] is None
    assert calls(turns(*run("A2345"), rules=["payoff 45"]))[-2:] == ["play A 5H", "game_over"]


def test_a_stock_that_is_just_enough_is_no_draw():
    assert not standing(turns("A AH hand C1", "A 9H hand A1", "B 4D hand B1", rules=["payoff 46"])).game_over


def test_a_draw_is_withdrawn_if_play_goes_on():
    story = turns("A 9H hand A1", "B 4D hand B1", "A AH hand C1", rules=["payoff 47"])
    assert calls(story) == ["discard A 9H", "discard B 4D", "play A AH"]


def test_a_win_is_withdrawn_if_the_winner_turns_up_another_pay_off_card():
    story = turns(*run("A23456789T"), "A JD payoff C1", "turn A 4C payoff", rules=["payoff 1"])
    assert (calls(story)[-1], standing(story).game_over) == ("play A JD", False)
    assert calls(story, "20 move A 9S hand A1")[-3:] == ["play A JD", "resync", "discard A 9S"]


def test_two_fresh_pay_off_cards_start_a_rematch():
    won = [*run("A23456789T"), "A JD payoff C1"]
    story = turns(*won, "turn A 4C payoff", "turn B 9C payoff", "B AH hand C1", rules=["payoff 1"])
    assert calls(story)[-2:] == ["game_over A", "play B AH"]


@pytest.mark.parametrize(("size", "stock"), [(1, 92), (47, 0)])
def test_the_pay_off_pile_may_be_any_size_from_one_to_forty_seven(size, stock):
    assert standing(turns(rules=[f"payoff {size}"])).stock == stock


def test_jokers_are_wild_by_house_rule():
    story = turns("A AH hand C1", "A joker hand C1", "A 3H hand C1", rules=["jokers wild"])
    assert (calls(story), standing(story).stock) == (["play A AH", "play A JK", "play A 3H"], 58)


def test_completed_stacks_may_wait_aside_until_the_stock_runs_out():
    rules = ["empty-stock reshuffle", "payoff 41"]
    assert standing(turns(*run("A23456789TJQ"), rules=rules)).stock == 2
    now = standing(turns(*run("A23456789TJQA23"), rules=rules))
    assert (now.stock, now.game_over) == (2 + 12 - 5, False)


def test_the_standing_lists_the_face_up_cards_that_fit():
    (move,) = standing(turns(*run("A23456789T"))).legal_moves
    assert (str(move.card), move.source, move.target) == ("JD", "payoff", "C1")


def test_nobody_looks_through_a_payoff_pile_except_to_shuffle_after_a_tie():
    assert calls(MALICE, A_STARTS, "2 handle A payoff") == ["illegal A handled-pile"]
    assert calls(MALICE, A_STARTS, "2 handle B A-payoff") == ["illegal B handled-pile"]
    tie = "0 turn A 5D payoff\n0 turn B 5S payoff\n2 handle A payoff\n3 turn A 9D payoff\n4 handle B payoff"
    assert calls(MALICE, tie) == []


def test_anyone_may_be_allowed_to_start():
    moves = "2 move B AS hand C1\n3 move A 2S hand C1"
    assert calls(MALICE, "rule first anyone", A_STARTS, moves) == ["play B AS", "illegal A 2S out-of-turn"]


def test_stacks_may_be_built_to_the_king_which_is_then_not_wild():
    head = MALICE, "rule build-to king", A_STARTS
    assert calls(*head, "2 move A AS hand C1\n3 move A KS hand C1")[-1] == "illegal A KS rank"
    run = [f"{t} move A {rank}S hand C1" for t, rank in enumerate("A23456789TJQK", 2)]
    assert standing(*head, *run[:-1]).piles["C1"].needs == (13,)
    assert standing(*head, *run).piles["C1"].count == 0
