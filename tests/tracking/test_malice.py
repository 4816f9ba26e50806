import pytest

from tests.tracking.pretend import LENGTH, Pretend, dealt

MALICE = "spite-and-malice"


def begun(game=MALICE):
    return Pretend(game, A_payoff="(3C) (4C) QH", B_payoff="(5D) (6D) 2H").wait(1.5)


def test_cards_from_the_hand_start_stacks_and_end_turns():
    table = begun().move("A", "AS", "C1").move("A", "9D", "A1").move("B", "B payoff", "C1").turn("B payoff")
    assert table.verdicts() == ["play A AS C1", "discard A 9D A1", "play B 2H C1"]


def test_the_twin_of_a_card_on_show_may_come_from_the_hand():
    table = begun().move("A", "AS", "C1").move("A", "9D", "A1").move("B", "2H", "C1").wait(1)
    move = max(table.log.values(), key=lambda event: event.t)
    assert (str(move.card), move.source) == ("2H", "hand")


def test_a_wrong_card_goes_back_to_the_hand():
    table = begun().move("A", "AS", "C1").move("A", "2D", "C1").move("A", "7D", "C1").wait(1).reach("A", "C1")
    table.piles["C1"].pop()
    assert table.wait(3).verdicts()[2:] == ["illegal A 7D rank", "take_back A 7D C1"]


def test_a_side_stack_shows_its_lower_card_again_without_a_verdict():
    table = begun().move("A", "9D", "A1").move("B", "8S", "B1").move("A", "AC", "A1").move("B", "8D", "B2")
    table.move("A", "A1", "C1").wait(3)
    assert table.verdicts()[4:] == ["play A AC C1"]


def test_the_wrong_game_is_named_and_nobody_is_accused():
    table = begun("spit").move("A", "AS", "C1").move("A", "9D", "A1").move("B", "B payoff", "C1").wait(2)
    assert table.move("B", "3S", "C1").wait(2).tracker.games_in_view() == (MALICE,)
    assert not table.ever_accused


def test_a_deal_of_spit_is_not_taken_for_spite_and_malice():
    table = dealt(game=MALICE).spit("4H", "AD").move("A", "A1", "C2").wait(2)
    assert table.tracker.games_in_view() == ("spit",)
    assert table.ever_accused == set()


def test_a_king_laid_exactly_where_its_twin_lies_is_no_take_back():
    table = begun().move("A", "KD", "C1").move("A", "KH", "C1").move("A", "KD", "C1").wait(2)
    assert table.move("A", "4C", "C1").wait(2).verdicts("illegal") == []


def test_pay_off_cards_that_perspective_has_skewed_do_not_turn_the_table():
    table = Pretend(MALICE, A_payoff="(3C) (4C) QH", B_payoff="(5D) (6D) 2H")
    table.places |= {"A payoff": (420, 235), "B payoff": (375, 75)}
    table.skews = {"A payoff": -0.33, "B payoff": -0.33}
    table.wait(1.5).move("A", "AS", "C1").move("A", "9D", "A1").move("B", "8S", "B4").wait(1)
    assert table.verdicts() == ["play A AS C1", "discard A 9D A1", "discard B 8S B1"]


def test_an_ace_starts_a_new_stack_in_a_game_that_was_joined_late():
    table = Pretend(MALICE, A_payoff="(3C) QH", B_payoff="(5D) 2H", A1="9D", B1="8S", C1="AS 2S 3S").wait(2)
    table.move("A", "4S", "C1").move("A", "AD", "C2").wait(1)
    assert table.verdicts() == ["play A 4S C1", "play A AD C2"]


def on_a_king():
    return begun().move("A", "AS", "C1").move("A", "2S", "C1").move("A", "KC", "C1", then=2)


def test_a_king_that_may_hide_its_twin_supports_no_foul():
    assert not on_a_king().reach("A", "C1").wait(2).move("A", "5H", "C1").wait(3).ever_accused
    tossed_on = on_a_king().move("A", "5H", "C1").wait(3)
    assert tossed_on.verdicts("illegal", "unsure") == ["unsure A 5H rank"]
    assert on_a_king().move("A", "6H", "C1").wait(3).verdicts("illegal") == ["illegal A 6H rank"]


def test_a_card_box_on_the_table_does_not_hide_the_opening():
    table = Pretend(MALICE, A_payoff="(3C) (4C) QH", B_payoff="(5D) (6D) 2H", C3="2S")
    table.places["C3"], table.misread["C3", "2S"] = (50, 155), (None, 0)
    assert table.wait(1.5).move("A", "AS", "C1").verdicts() == ["play A AS C1"]


def test_a_king_from_an_earlier_turn_may_hide_its_twin():
    table = begun().move("A", "AS", "C1").move("A", "2S", "C1").move("A", "KC", "C1").move("A", "9D", "A1")
    table.reach("B", "C1").wait(1).move("B", "8S", "B1", then=3).move("A", "5H", "C1")
    assert table.wait(3).ever_accused == set()


def test_cards_dealt_in_turn_for_another_game_are_not_taken_for_discards():
    table = begun()
    for number, (ours, theirs) in enumerate([("9D", "8S"), ("4H", "JC"), ("7C", "TD"), ("2S", "9H")], 1):
        table.move("A", ours, f"A{number}", then=0.1).move("B", theirs, f"B{number}", then=0.1)
    assert not table.wait(2).move("A", "7H", "C1").wait(4).ever_accused


def test_a_game_that_is_joined_when_it_looks_like_a_deal_of_spit_is_followed_once_its_plays_show_otherwise():
    ours = {"A1": "JH", "A2": "QH", "A3": "9H", "A4": "QD", "A_payoff": "(3C) TC"}
    table = Pretend(MALICE, **ours, B1="JC", B2="JD", B3="9C", B4="QS", B_payoff="(5D) 8H").wait(1.5)
    for rank in "A23456789TJ":
        table.move("A", f"{rank}S", "C1")
    for rank in "A234":
        table.move("A", f"{rank}H", "C2")
    assert table.wait(2).verdicts("play")[-1] == "play A 4H C2"


def test_a_fan_that_shows_one_card_after_another_does_not_lose_the_game():
    table = begun().move("A", "AS", "C1")
    for name in ("9D", "4S", "JH", "7C", "8C"):
        table.piles["A2"] = [f"{name} held"]
        table.wait(1)
    table.piles["A2"] = []
    assert table.wait(3).verdicts() == ["play A AS C1"]


def test_a_fan_that_hides_the_fingers_and_drifts_over_the_side_stacks_accuses_nobody():
    table = begun().move("A", "AS", "C1")
    x, y = table.places["A2"]
    for drift in (0, 8):
        table.places["A2"], table.piles["A2"] = (x + drift, y), ["7H"]
        table.wait(0.4).piles["A2"] = []
        table.hidden.add("A2")
        table.wait(0.5).hidden.clear()
    table.wait(3).move("A", "2D", "C1").move("A", "7H", "A2").wait(3)
    assert table.verdicts("play", "discard") == ["play A AS C1", "play A 2D C1", "discard A 7H A1"]
    assert not table.ever_accused


def test_a_card_from_the_hand_that_is_covered_before_it_shows_makes_the_next_no_sure_foul():
    table = begun().move("A", "AS", "C1").move("A", "2S", "C1", then=1)
    table.faint.add("3S")
    assert not table.move("A", "3S", "C1").move("A", "4H", "C1").wait(4).ever_accused


def test_players_who_take_back_foul_after_foul_are_still_playing_the_game():
    table = begun().move("A", "AS", "C1")
    for wrong, right in zip(("8D", "9D", "TD", "JD", "9C", "TC"), "234567", strict=True):
        table.move("A", wrong, "C1").wait(1).reach("A", "C1").piles["C1"].pop()
        table.wait(3).move("A", f"{right}S", "C1")
    assert len(table.verdicts("illegal")) == 6


def test_a_first_side_stack_may_lie_well_out_of_line_with_the_pay_off_pile():
    table = begun()
    table.places["A1"] = 200, 350
    table.move("A", "AS", "C1").move("A", "9D", "A1", then=2).move("B", "2S", "C1").wait(3)
    assert table.verdicts() == ["play A AS C1", "discard A 9D A1", "play B 2S C1"]


def test_hidden_piles_keep_their_places_when_the_same_view_is_measured_afresh():
    table = begun().wait(3).move("A", "AS", "C1").move("A", "9D", "A1").move("B", "8S", "B1")
    table.hidden |= {"C1", "A1", "B1"}
    table.replane([[1, 0.3, -60], [0, 1, 0], [0, 0, 1]]).wait(1)
    anchors = dict(zip(table.tracker.names(), table.tracker.leader.anchors, strict=True))
    assert anchors["A1"].place * LENGTH == pytest.approx(complex(*table.places["A1"]), abs=2)


def test_a_discard_that_the_opponent_has_played_after_cannot_be_played_out_of_turn():
    table = begun().move("A", "AS", "C1").move("A", "3D", "A1").move("B", "2S", "C1")
    assert table.move("A", "A1", "C1").wait(3).verdicts("illegal") == ["illegal A 3D out-of-turn"]


def test_a_side_stack_may_be_begun_far_from_the_payoff_piles_if_it_is_by_the_centre():
    table = Pretend(MALICE, A_payoff="(3C) (4C) QH", B_payoff="(5D) (6D) 2H")
    table.places |= {"A payoff": (420, 235), "B payoff": (420, 75), "A1": (60, 235), "A2": (300, 235)}
    table.wait(1.5).move("A", "AS", "C1").move("A", "9D", "A2").move("B", "8S", "B1")
    table.move("A", "5D", "A1").move("B", "2S", "C1").wait(3)
    assert table.verdicts()[3:] == ["discard A 5D A1", "play B 2S C1"]


def test_a_glimpse_of_a_foul_is_weighed_against_the_discard_that_would_clear_it():
    table = begun().move("A", "AS", "C1").move("A", "9D", "A1").move("B", "2S", "C1").move("B", "4S", "B1")
    table.move("A", "3S", "C1", then=1.6).places["at rest"] = 145, 300
    table.reach("A", "at rest", 0.2).reach("A", "A1", 0.5).wait(2).reach("B", "B1").piles["B1"].pop()
    table.wait(0.2).reach("B", "C1").piles["C1"].append("4S held")
    table.wait(0.2).faint.add("4S held")
    assert table.wait(1.5).verdicts()[5:] == ["discard A 9D A1", "play B 4S C1"]


@pytest.mark.parametrize(("was_covered", "accused"), [(True, set()), (False, {"illegal B 3S out-of-turn"})])
def test_a_twin_may_have_been_discarded_by_a_hand_that_was_missed(was_covered, accused):
    table = begun().move("A", "AS", "C1").move("A", "9D", "A1").move("B", "8S", "B1")
    table.move("A", "2S", "C1", then=1.6)
    table.hidden |= {"A1"} if was_covered else set()
    table.wait(0.3).hidden.clear()
    assert table.wait(2).move("B", "3S", "C1").wait(4).ever_accused == accused


def test_what_would_clear_a_player_is_sought_at_every_time_when_the_card_may_have_landed():
    table = begun().move("A", "9D", "A1").move("B", "8S", "B1").move("A", "AS", "C1", then=1.6)
    table.reach("A", "A2", 0.2).reach("A", "A1", 0.5).wait(2)
    table.reach("B", "B payoff").piles["B payoff"].pop()
    table.wait(0.8).move("B", "2H", "C1").wait(4)
    assert table.verdicts()[3:] == ["discard A 9D A1", "play B 2H C1"]


def test_a_card_that_lies_too_far_off_for_a_discard_may_yet_have_been_one():
    table = Pretend(MALICE, A_payoff="(3C) (4C) QH", B_payoff="(5D) (6D) AH")
    table.places |= {"B payoff": (380, 75), "A1": (25, 235), "C1": (100, 155)}
    table.wait(1.5).move("A", "6C", "A1", then=1).move("B", "B payoff", "C1").turn("B payoff")
    assert table.wait(2).ever_accused == set()


def test_a_move_after_a_pause_is_not_surely_out_of_turn_if_the_opponents_hand_is_about():
    table = begun().move("A", "AS", "C1").move("A", "9D", "A1").move("B", "8S", "B1")
    table.move("A", "2S", "C1").hands["A"] = "A5", 0
    table.wait(3).move("B", "3S", "C1").wait(4)
    assert table.verdicts("illegal", "unsure") == ["unsure B 3S out-of-turn"]
    assert table.ever_accused == set()
