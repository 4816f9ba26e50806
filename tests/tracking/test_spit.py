import pytest

from referee.events import Blind, Move, Slap
from tests.tracking.pretend import LOOK, Pretend, dealt

CALLS = "play", "illegal", "take_back", "late", "unsure", "resync"


@pytest.mark.parametrize("turned", [False, True])
def test_the_layout_is_found_from_the_deal_however_the_players_sit(turned):
    table = dealt(turned=turned).spit("4H", "AD").move("A", "A1", "C2").move("B", "B5", "C1")
    assert table.verdicts() == ["spit A 4H C2", "spit B AD C1", "play A 5H C2", "play B KC C1"]


def test_a_wrong_card_is_called_and_seen_to_go_back():
    table = dealt().spit("4H", "AD").move("A", "A2", "C2").wait(1).move("A", "C2", "A2")
    assert table.verdicts(*CALLS) == ["illegal A 9C rank", "take_back A 9C C2"]


def test_a_card_that_only_hovers_is_not_played():
    table = dealt().spit("4H", "AD").hover("A", "A2", "C2").wait(4)
    assert table.verdicts(*CALLS) == []


def test_a_lasting_misreading_in_the_centre_is_mended_by_the_card_that_left():
    table = dealt().spit("4H", "AD")
    table.misread["C2", "5H"] = "8H", 1
    table.move("A", "A1", "C2").wait(4)
    assert table.verdicts("play", "illegal", "spit")[2:] == ["play A 5H C2"]


def test_a_misread_stockpile_accuses_nobody():
    table = Pretend(A1="5H", A2="9C", A3="9D", A4="2S", A5="QD", B1="3C", B2="JS", B3="7H", B4="7S", B5="KC")
    table.misread["A1", "5H"] = "8H", 2
    table.wait(1).spit("4H", "AD").move("A", "A1", "C2").wait(4)
    assert table.verdicts("illegal") == []
    assert len(table.verdicts("play", "unsure")) == 1


def test_a_spit_card_read_by_one_corner_supports_no_foul():
    table = dealt()
    table.misread["C2", "4H"] = "AH", 1
    table.spit("4H", "AD").move("A", "A1", "C2").wait(3)
    assert table.verdicts("illegal") == []
    assert table.verdicts("unsure") != []


def test_a_card_covered_before_it_was_seen_is_recovered():
    table = dealt(B1="6S").spit("4H", "AD")
    table.hidden.add("C2")
    table.move("A", "A1", "C2", then=0).move("B", "B1", "C2", then=0)
    table.hidden.clear()
    assert table.wait(4).verdicts(*CALLS) == ["play A 5H C2", "play B 6S C2"]


def test_a_foul_is_never_called_even_briefly_while_a_card_is_missing():
    table = dealt(B1="6S").spit("4H", "AD")
    table.hidden.add("C2")
    table.move("A", "A1", "C2", then=0).move("B", "B1", "C2", then=0)
    table.hidden.clear()
    assert [table.wait(0.1).verdicts("illegal") for _ in range(30)] == [[]] * 30


def test_a_covered_pile_keeps_its_card():
    table = dealt().spit("4H", "AD")
    table.hidden |= {"A1", "A2", "C2"}
    table.wait(5).hidden.clear()
    assert table.move("A", "A1", "C2").verdicts(*CALLS) == ["play A 5H C2"]


def test_stacking_and_filling_a_space_are_followed_without_a_word():
    table = dealt().spit("4H", "AD").move("A", "A1", "C2").move("A", "A2", "A3").turn("A2")
    table.move("A", "A5", "A1").turn("A5").move("A", "A2", "C1")
    assert table.verdicts(*CALLS) == ["play A 5H C2", "play A 2C C1"]


def test_what_changes_while_the_camera_is_away_is_believed_and_not_judged():
    table = dealt().spit("4H", "AD")
    table.piles["C2"].append(table.piles["A2"].pop())
    table.go_blind(5).wait(2)
    assert any(isinstance(event, Blind) for event in table.log.values())
    assert table.verdicts("illegal") == []
    assert table.verdicts("resync") != []


def near_the_end(**options):
    return (
        Pretend(A2="5H", B1="9C", B2="QD", B3="JC", B4="JS", C1="2D 3S KD", C2="7C 8C 4H", **options)
        .wait(1)
        .move("B", "B2", "C1")
        .move("B", "B3", "C1")
    )


def test_a_recording_may_start_in_the_middle_of_a_round():
    assert near_the_end().move("B", "B1", "C2").wait(2).verdicts("illegal") == ["illegal B 9C rank"]


def test_the_player_who_goes_out_slaps():
    table = near_the_end().move("A", "A2", "C2").slap("A", "C1")
    assert table.verdicts("slap", "illegal") == ["slap A JC C1"]


def test_the_other_player_may_not_choose():
    table = near_the_end().move("A", "A2", "C2").slap("B", "C1")
    assert table.verdicts("slap", "illegal") == ["illegal B not-your-choice"]


def test_fingers_that_straighten_a_pile_are_no_slap():
    table = dealt().spit("4H", "AD").reach("A", "C1", 1.0).wait(1)
    assert table.verdicts("slap", "illegal", "unsure") == []


def test_a_slap_in_the_middle_of_play_is_early():
    table = dealt().spit("4H", "AD").slap("A", "C1")
    assert table.verdicts("illegal") == ["illegal A early-slap"]


def test_lifting_a_heap_before_choosing_is_called():
    table = near_the_end().move("A", "A2", "C2").reach("A", "C1")
    heap, table.piles["C1"] = table.piles["C1"], []
    table.wait(1.5).piles["C1"] = heap
    assert table.reach("A", "C1").wait(2).verdicts("illegal") == ["illegal A handled-pile"]


def test_gathering_gives_no_verdicts_and_the_next_deal_is_found():
    table = near_the_end().move("A", "A2", "C2").slap("A", "C1")
    before = table.verdicts()
    for pile in ("C1", "C2", "B1", "B4"):
        table.reach("B", pile).piles[pile].clear()
    table.wait(8)
    assert table.verdicts() == before
    for name, pile in dealt().piles.items():
        table.wait(0.5).piles[name] = pile
    table.wait(1).spit("4H", "AD").move("A", "A1", "C2")
    assert table.verdicts("spit", "play", "illegal")[-3:] == ["spit A 4H C2", "spit B AD C1", "play A 5H C2"]


def test_a_row_dealt_from_the_right_is_counted_from_there():
    table = dealt(A1="(KD) (KH) (4C) (4D) 5H", A2="(TS) (JD) (6C) 9C", A4="(2C) 2S", A5="QD").spit("4H", "AD")
    table.move("A", "A1", "C2").turn("A1").move("A", "A1", "C2").turn("A1").wait(1)
    assert table.verdicts(*CALLS) == ["play A 5H C2", "play A 4D C2"]


def test_old_events_stand_once_their_books_are_closed():
    table = dealt().spit("4H", "AD").move("A", "A1", "C2").wait(30).move("B", "B5", "C1").wait(30)
    assert table.verdicts(*CALLS) == ["play A 5H C2", "play B KC C1"]


def test_a_card_turned_and_played_without_being_let_go_came_from_its_pile():
    table = dealt(A2="(6C) 5C").spit("4H", "AD")
    table.reach("A", "A2").piles["A2"].pop()
    table.hidden.add("A2")
    table.piles["C2"].append("5C")
    table.reach("A", "C2").wait(0.6).piles["A2"] = ["6C held"]
    table.hidden.clear()
    table.wait(0.4).piles["A2"].clear()
    table.wait(0.2).piles["C2"].append("6C")
    assert table.reach("A", "C2").wait(1).verdicts(*CALLS) == ["play A 5C C2", "play A 6C C2"]


def test_a_heap_held_over_the_row_is_handled_not_taken_back():
    table = near_the_end().move("A", "A2", "C2").reach("A", "C2")
    heap, table.piles["C2"] = table.piles["C2"], []
    table.piles["A4"] = [f"{heap[-1]} held"]
    table.wait(1.5).piles.update(C2=heap, A4=[])
    assert table.reach("A", "C2").wait(2).verdicts("illegal", "take_back") == ["illegal A handled-pile"]


def test_a_pile_that_a_hand_hid_until_the_spit_belongs_to_the_deal():
    table = Pretend(**{name: " ".join(pile) for name, pile in dealt().piles.items()})
    table.hidden.add("A5")
    table.wait(1).spit("4H", "KS").hidden.clear()
    table.wait(1).move("A", "A5", "C1")
    assert table.verdicts() == ["spit A 4H C2", "spit B KS C1", "play A QD C1"]


def test_a_card_put_to_its_neighbours_pile_for_a_moment_has_not_moved():
    table = dealt().spit("4H", "AD").reach("A", "A3")
    table.piles["A3"].append("9C")
    table.wait(0.4).piles["A3"].pop()
    assert table.wait(3).verdicts() == ["spit A 4H C2", "spit B AD C1"]


def test_fingers_that_seem_to_stop_short_under_the_other_hand_are_slapping_too():
    table = near_the_end().move("A", "A2", "C2")
    table.hands.update(A=("C1", -0.25), B=("C1", 0.6))
    slaps = [event for event in table.wait(2).log.values() if isinstance(event, Slap)]
    assert sorted(slap.player for slap in slaps) == ["A", "B"]


def test_a_covered_card_is_put_under_the_first_card_that_raced_it():
    table = dealt(A1="5H", B1="6S", B3="(5C) (6D) 7H").spit("4H", "AD")
    table.hidden.add("C2")
    table.reach("A", "A1").piles["A1"].pop()
    table.reach("A", "C2", beyond=0.3).piles["C2"].append("5H")
    table.move("B", "B1", "C2", then=0).hidden.clear()
    table.wait(0.3).reach("A", "C2").move("B", "B3", "C2")
    assert table.wait(4).verdicts(*CALLS) == ["play A 5H C2", "play B 6S C2", "play B 7H C2"]


def test_players_who_spit_rather_than_fill_a_space_are_called_stalled_thereafter():
    table = Pretend(A1="5S", A2="3H", B1="3C", B2="6D", B3="JD", C1="2C", C2="TC").wait(2)
    table.move("B", "B1", "C1").move("B", "B3", "C2").move("A", "A2", "A3").wait(2).spit("TH", "KD")
    assert len(table.wait(2).verdicts("stall")) == 1


def test_a_card_misread_as_it_slides_in_is_played_once():
    table = dealt().spit("4H", "AD").reach("A", "A1")
    table.piles["A1"].pop()
    table.misread["C2", "5H"] = "8H", 1
    table.piles["C2"].append("5H held")
    table.wait(0.07).misread.clear()
    table.piles["C2"][-1] = "5H"
    assert table.wait(4).verdicts()[2:] == ["play A 5H C2"]


def test_piles_that_vanish_accuse_nobody_and_play_goes_on():
    table = dealt().spit("4H", "AD").move("A", "A1", "C2")
    for name in ("A2", "A3", "A4", "B2", "B3", "B4"):
        table.piles[name].clear()
    table.wait(8).move("B", "B5", "C1").move("A", "A5", "C1").wait(1)
    assert table.verdicts("play", "illegal")[1:] == ["play B KC C1", "play A QD C1"]


def test_a_card_that_is_carried_over_a_pile_is_no_foul():
    table = dealt().spit("4H", "AD").reach("A", "A2")
    table.piles["C2"].append(table.piles["A2"].pop())
    table.wait(0.07).piles["C2"].pop()
    assert table.wait(4).verdicts("illegal") == []


def test_a_last_card_that_is_slapped_before_it_is_seen_ends_the_round():
    table = Pretend(A1="5H", B1="3C", B2="9D", C1="7S 2C", C2="8S 4D").wait(2).move("B", "B1", "C1")
    table.reach("A", "A1").piles["A1"].pop()
    table.hidden.add("C2")
    table.wait(0.3).reach("A", "C2").piles["C2"].append("5H")
    table.wait(0.4).reach("A", "C2", 1.2, beyond=0.4).piles["C2"].clear()
    table.hidden.clear()
    assert table.wait(2).verdicts("play", "slap", "illegal", "unsure")[1:] == ["play A 5H C2", "slap A 5H C2"]


def test_a_game_is_joined_though_a_card_lies_between_the_heaps():
    table = Pretend(A1="5H", A2="9C", B1="3C", C1="7S 2C", C2="8S 4D", C3="KD")
    table.places["C3"] = 235, 155
    table.wait(2).move("A", "A1", "C2").move("B", "B1", "C1").wait(1)
    assert table.verdicts("play", "illegal") == ["play A 5H C2", "play B 3C C1"]


def test_a_sheet_of_paper_beside_a_row_does_not_keep_a_player_in():
    table = Pretend(A2="5H", A6="2S", B1="9C", B4="JS", C1="2D 3S KD", C2="7C 8C 4H")
    table.misread["A6", "2S"] = None, 0
    table.wait(2).move("A", "A2", "C2").slap("A", "C1")
    assert table.verdicts("slap", "illegal", "unsure") == ["slap A KD C1"]


def test_a_card_taken_back_off_one_that_was_never_seen_is_no_foul():
    table = Pretend(A1="5S 5H", A2="9C", B1="5C", B2="9D", C1="7S AC", C2="8S 4D").wait(2)
    table.move("B", "B2", "B3").move("A", "A2", "A3").hidden |= {"B1", "C2"}
    table.piles["C2"].append(table.piles["B1"].pop())
    table.move("A", "A1", "C2", then=0).hidden.remove("C2")
    table.wait(1.5).move("A", "C2", "A1").hidden.clear()
    assert table.wait(3).verdicts("illegal") == []


def test_a_swung_camera_finds_the_same_piles_again():
    table = dealt().spit("4H", "AD").move("A", "A1", "C2")
    table.places = {name: (x + 30, y + 40) for name, (x, y) in table.places.items()}
    table.plane += 1
    table.go_blind(0.6).wait(1.5).move("B", "B5", "C1")
    assert table.verdicts("play", "illegal", "resync") == ["play A 5H C2", "play B KC C1"]


def test_a_slap_that_came_down_in_a_gap_is_left_to_the_players():
    table = near_the_end(rules={"finish": "race"}).move("A", "A2", "C2").go_blind(0.5).slap("B", "C1")
    assert table.wait(1).verdicts("slap", "illegal") == ["slap JC C1"]


def test_a_card_that_is_held_over_a_heap_by_its_corner_is_not_played():
    table = dealt().spit("4H", "AD").reach("A", "A2")
    held, (x, y) = table.piles["A2"].pop(), table.places["C2"]
    table.places["corner"] = x + 18, y + 27
    table.wait(0.2).piles["C2"].append(held)
    table.reach("A", "corner", 0.8).piles["C2"].pop()
    table.wait(0.2).piles["A2"].append(held)
    assert not table.reach("A", "A2").wait(3).ever_accused


def test_a_hand_that_lingers_on_its_last_card_and_lifts_has_yet_to_slap():
    table = near_the_end(rules={"finish": "race"}).reach("A", "A2")
    table.piles["C2"].append(table.piles["A2"].pop())
    table.wait(0.2).places["edge"] = table.places["C2"]
    table.reach("A", "edge", 0.6, beyond=0.2).wait(0.3).hands["B"] = "C1", 0.5
    table.wait(2 * LOOK).hands["A"] = "C2", 0.5
    table.wait(0.6).hands.clear()
    assert table.wait(3).verdicts("slap") == ["slap B JC C1"]


def test_a_hand_that_slaps_and_comes_down_again_is_timed_by_its_first_landing():
    table = near_the_end(rules={"finish": "race"}).move("A", "A2", "C2")
    table.reach("A", "C1", 5 * LOOK, beyond=0.5).wait(3 * LOOK).hands["B"] = "C1", 0.5
    table.wait(2 * LOOK).hands["A"] = "C1", 0.5
    landed = table.t - 10 * LOOK
    table.wait(0.6).time("A", "C1", landed + LOOK).time("B", "C1", landed + 9 * LOOK).hands.clear()
    assert table.wait(3).verdicts("slap") == ["slap A JC C1"]


def test_a_wrong_card_that_is_only_seen_in_the_fingers_is_not_called_until_the_rival_has_played_on_it():
    table = dealt().spit("4H", "AD").reach("B", "B2")
    table.piles["C2"].append(table.piles["B2"].pop() + " held")
    assert table.wait(0.4).move("A", "A5", "C2", then=0).ever_accused == set()
    assert table.wait(4).verdicts()[2:] == ["illegal B JS rank", "play A QD C2"]
    assert table.ever_accused == {"illegal B JS rank"}


def test_a_last_card_that_leaves_its_place_bare_and_lands_face_up_was_turned_and_played():
    table = dealt(A2="(3S) 9C", A1="7H", B1="9S").spit("4H", "AD").move("A", "A2", "A3").wait(2)
    table.move("A", "A4", "C1").turn("A4").wait(1)
    table.reach("A", "A2", LOOK).piles["A2"].pop()
    table.wait(0.6).move("A", "3S", "C2").wait(1)
    moves = [event for event in table.log.values() if isinstance(event, Move)]
    assert max(moves, key=lambda move: move.t).source == "A2"


def test_a_pass_is_called_though_the_first_spit_card_happens_to_fit():
    table = dealt().spit("4H", "5D").wait(2).spit("3S", "TC").wait(4)
    assert "illegal A 5H must-play" in table.verdicts("illegal")


def test_two_cards_laid_as_one_are_not_called_for_rank_while_an_arm_hides_a_pile():
    table = dealt(A2="(2C) 6D").spit("4H", "AD")
    table.hidden.add("A1")
    table.reach("A", "A1").piles["A1"].pop()
    table.move("A", "A2", "C2", then=1).hidden.clear()
    assert "illegal A 6D rank" not in table.wait(4).ever_accused


def test_a_card_in_the_air_excuses_a_wrong_card_only_if_it_would_have_fitted_itself():
    table = dealt(B1="8C").spit("4H", "AD").reach("B", "B1")
    held = table.piles["B1"].pop()
    table.wait(0.1).move("A", "A2", "C2", then=0).piles["B1"].append(held)
    assert table.reach("B", "B1").wait(4).verdicts("illegal") == ["illegal A 9C rank"]


def test_backs_that_look_like_the_table_come_to_light_when_they_are_turned():
    table = dealt(A3="(8D) (TD) 9D")
    table.backs_show = False
    table.spit("8H", "AD").move("A", "A3", "C2").turn("A3").move("A", "A3", "C2").wait(4).turn("A3")
    assert table.verdicts(*CALLS) == ["play A 9D C2", "play A TD C2"]


def test_a_hand_that_stays_down_on_its_last_card_beats_one_that_comes_later():
    table = near_the_end(rules={"finish": "race"}).reach("A", "A2")
    table.piles["C2"].append(table.piles["A2"].pop())
    table.wait(0.2).places["edge"] = table.places["C2"]
    table.hands["A"] = "edge", -0.25
    table.wait(0.4).hands["B"] = "C1", 0.5
    landed = table.t
    table.wait(0.7).time("A", "C2", landed - 0.4).time("B", "C1", landed + 0.1).hands.clear()
    assert table.wait(9).verdicts("slap") == ["slap A 5H C2"]


def test_a_card_that_is_taken_back_is_called_though_the_hand_never_leaves_it():
    table = dealt().spit("4H", "AD").move("A", "A1", "C2").wait(1).reach("A", "C2")
    table.piles["C2"].pop()
    table.wait(0.2).piles["A1"].append("5H pressed")
    table.wait(1.2).reach("A", "A1").piles["A1"].pop()
    table.wait(0.2).move("A", "5H", "C2").wait(4)
    assert table.verdicts("illegal") == ["illegal A 5H no-take-back"]


def test_a_slow_deal_in_view_is_not_taken_for_a_round_in_play():
    piles, table = {name: pile for name, pile in dealt().piles.items() if pile}, Pretend().wait(1)
    for layer in range(5):
        for name in sorted((name for name in piles if len(piles[name]) > layer), key=lambda name: name[1]):
            table.piles[name].append(piles[name][layer])
            table.reach(name[0], name).wait(0.3)
    table.wait(1).spit("4H", "AD").move("A", "A1", "C2").wait(2)
    assert table.verdicts() == ["spit A 4H C2", "spit B AD C1", "play A 5H C2"]


def test_a_lone_slap_just_after_the_rivals_last_card_is_left_to_the_players():
    table = near_the_end(rules={"finish": "race"}).move("A", "A2", "C2", then=0.1)
    table.reach("B", "C2", 0.6, beyond=0.5).time("B", "C2", table.landed + 0.4)
    assert table.wait(4).verdicts("slap") == ["slap 5H C2"]


def test_a_wrong_card_is_called_soon_after_the_camera_comes_back():
    table = dealt().spit("4H", "AD").go_blind(5).wait(1).move("A", "A2", "C2", then=0.4)
    assert table.verdicts("illegal") == ["illegal A 9C rank"]
