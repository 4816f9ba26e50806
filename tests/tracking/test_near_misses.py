"""Each foul, and the honest play that looks most like it."""

import pytest

from referee.events import Slap
from tests.tracking.pretend import Pretend, dealt


def spat(**piles):
    return dealt(**piles).spit("4H", "AD")


def going_out(**options):
    table = Pretend(A1="5H", A2="6H", A3="7C", B1="9C", B4="JS", C1="2D KD", C2="8C 4H", **options).wait(1)
    return table.move("A", "A1", "C2").move("A", "A2", "C2").move("A", "A3", "C2")


def malice():
    table = Pretend("spite-and-malice", A_payoff="(3C) (4C) QH", B_payoff="(5D) (6D) 3H").wait(1.5)
    return table.move("A", "AS", "C1").move("A", "9D", "A1").move("B", "2S", "C1").move("B", "8S", "B1")


def crowded():
    table = malice()
    for number, (ours, theirs) in enumerate([("9C", "8C"), ("TC", "7C"), ("JC", "6C")], 2):
        table.move("A", ours, f"A{number}").move("B", theirs, f"B{number}")
    return table


def carrying_two(apart):
    """A 5 and a 6 leave their piles together. Unless they land `apart`, only the 6 is seen to."""
    table = spat(A2="(2C) 6D").reach("A", "A1")
    table.piles["A1"].pop()
    table.reach("A", "A2").piles["A2"].pop()
    for cards in (["5H"], ["6D"]) if apart else (["5H", "6D"],):
        table.wait(0.3).piles["C2"] += cards
        table.reach("A", "C2")
    return table


FOULS = {
    "rank": (lambda: spat().move("A", "A2", "C2"), lambda: spat().hover("A", "A2", "C2")),
    "before-spit": (lambda: dealt().move("A", "A1", "C2"), lambda: dealt().hover("A", "A1", "C2")),
    "no-take-back": (
        lambda: spat().move("A", "A1", "C2").move("A", "C2", "A1"),
        lambda: spat().hover("A", "A1", "C2"),
    ),
    "opponents-pile": (
        lambda: spat().move("A", "B1", "C2"),
        lambda: spat().reach("A", "B1").move("B", "B1", "C2"),
    ),
    "unequal-stack": (lambda: spat().move("A", "A2", "A4"), lambda: spat().move("A", "A2", "A3")),
    "no-stacking": (
        lambda: spat(rules={"stacking": "off"}).move("A", "A2", "A3"),
        lambda: spat(rules={"stacking": "off"}).hover("A", "A2", "A3"),
    ),
    "sixth-stockpile": (
        lambda: spat().move("A", "A2", "A6").turn("A2"),
        lambda: spat().move("A", "A1", "C2").move("A", "A2", "A1").turn("A2"),
    ),
    "must-play": (
        lambda: dealt().spit("4H", "5D").wait(2).spit("TD", "TC"),
        lambda: (
            dealt(A4="(TS) (JD) (6C) 5S", B1="7C", B2="(TH) 7D", B5="(AH) (AS) (QS) (QC) QH")
            .spit("2H", "2D")
            .wait(2)
            .spit("TD", "TC")
        ),
    ),
    "early-slap": (lambda: spat().slap("A", "C1"), lambda: spat().reach("A", "C1", 1.0)),
    "not-your-choice": (
        lambda: going_out().slap("B", "C1"),
        lambda: going_out().slap("A", "C1").slap("B", "C2"),
    ),
    "out-of-turn": (lambda: malice().move("B", "B payoff", "C1"), lambda: malice().move("A", "3S", "C1")),
    "payoff-to-side": (
        lambda: malice().move("A", "A payoff", "A2").turn("A payoff"),
        lambda: malice().move("A", "QH", "A2"),
    ),
    "side-to-side": (lambda: crowded().move("A", "A1", "A2"), lambda: crowded().move("A", "9D", "A2")),
    "too-many-stacks": (lambda: crowded().move("A", "5C", "A5"), lambda: crowded().move("A", "5C", "A4")),
}


@pytest.mark.parametrize("rule", FOULS)
def test_a_foul_is_called(rule):
    fouls = FOULS[rule][0]().wait(2).verdicts("illegal")
    assert fouls and {foul.split()[-1] for foul in fouls} == {rule}


@pytest.mark.parametrize("rule", FOULS)
def test_its_honest_near_miss_is_not(rule):
    table = FOULS[rule][1]().wait(2)
    assert table.verdicts("spit", "play") or rule == "before-spit"
    assert table.ever_accused == set()


@pytest.mark.parametrize("seconds", [0.6, 1.5, 3])
def test_a_held_twin_of_a_buried_card_is_no_foul(seconds):
    table = malice().move("A", "5C", "A1").move("B", "7C", "B1").move("A", "6C", "A1")
    table.move("B", "8S", "B2", then=seconds).reach("B", "B1").reach("B", "B2").piles["B2"].pop()
    assert table.wait(3).move("B", "3S", "C1").wait(2).ever_accused == set()


def test_a_card_that_goes_back_off_one_that_was_never_seen_is_no_foul():
    table = spat(A2="(5S) 9C").move("A", "A2", "A3")
    table.piles["A2"].pop()
    table.piles["C2"].append("5S")
    table.hidden.add("C2")
    table.move("B", "B1", "C2", then=0).hidden.clear()
    assert table.wait(1.5).move("B", "C2", "B1").wait(3).ever_accused == set()


def test_a_card_shown_by_the_side_stacks_while_waiting_is_no_discard_out_of_turn():
    table = malice().move("B", "6D held", "B2", then=1.5)
    table.reach("B", "B2").piles["B2"].pop()
    assert table.wait(3).ever_accused == set()


def test_a_card_shown_by_the_side_stacks_may_then_be_played():
    table = malice().move("A", "3D held", "A2", then=1.5)
    table.piles["A2"].pop()
    table.move("A", "3D", "C1")
    assert table.wait(3).ever_accused == set()


def test_a_card_whose_twin_lies_buried_in_the_next_stack_is_believed():
    table = malice()
    table.places["C2"] = 195 + 46, 155
    table.move("A", "3S", "C1").move("A", "AH", "C2").move("A", "2S", "C2")
    assert table.wait(3).verdicts("play")[-1] == "play A 2S C2"


def test_a_card_that_lands_on_one_that_the_rival_turned_and_played_unseen_is_no_foul():
    table = spat(A1="6H", B1="(5S) 2H").move("B", "B1", "C1")
    table.hidden |= {"B1", "C2"}
    table.piles["B1"].pop()
    table.reach("A", "A1").piles["A1"].pop()
    table.reach("B", "C2").piles["C2"] += ["5S", "6H"]
    table.reach("A", "C2").hidden.remove("C2")
    assert not table.wait(4).ever_accused


def test_a_card_that_fits_one_that_has_just_gone_missing_is_no_sure_foul():
    table = spat(A1="6H", B1="5S")
    table.reach("B", "B1").piles["B1"].pop()
    table.reach("A", "A1").piles["A1"].pop()
    table.wait(0.3).piles["C2"] += ["5S", "6H"]
    assert not table.wait(4).ever_accused


def test_a_hand_that_comes_for_its_own_wrong_card_is_not_slapping():
    table = spat().move("A", "A2", "C2", then=1.5).slap("A", "C2").wait(2)
    assert table.ever_accused == {"illegal A 9C rank"}


def test_a_call_stands_when_its_card_is_taken_back():
    table = spat().move("A", "A2", "C2", then=1).move("A", "C2", "A2").wait(3)
    assert table.verdicts("illegal", "take_back") == ["illegal A 9C rank", "take_back A 9C C2"]


def test_a_flat_hand_that_does_not_cover_the_pile_may_only_be_resting():
    assert not spat().reach("A", "C1", 0.8, beyond=0.4).wait(4).ever_accused


def test_a_hand_that_meets_its_rival_over_a_pile_is_not_called_for_slapping():
    table = spat()
    table.hands["B"] = "C1", 0
    table.reach("A", "C1", 0.6, beyond=0.5).hands.clear()
    assert not table.wait(4).ever_accused


def test_a_hand_that_only_pauses_as_it_passes_over_the_pile_has_not_slapped_it():
    assert not spat().reach("A", "C1", 0.15, beyond=0.5).wait(4).ever_accused


def test_a_card_moved_off_a_pile_that_stays_has_not_slid_there_with_its_pile():
    table = spat().move("A", "A5", "A6").wait(3)
    assert table.verdicts("illegal") == ["illegal A QD sixth-stockpile"]


def test_a_pile_that_is_pushed_aside_is_no_sixth_stockpile():
    table = spat().reach("A", "A5", 0.4)
    table.piles["A5"], table.piles["A6"] = [], table.piles["A5"]
    assert table.reach("A", "A6").wait(4).verdicts("illegal", "unsure") == []


def test_two_hands_that_stop_on_one_spot_at_one_look_are_both_told():
    table = going_out(rules={"finish": "race"})
    table.hands["B"] = "C1", 0.5
    table.reach("A", "C1", 0.6, beyond=0.5).hands.clear()
    assert sorted(each.player for each in table.wait(9).log.values() if isinstance(each, Slap)) == ["A", "B"]


def test_a_card_discarded_on_its_twin_ends_the_turn():
    table = crowded().wait(1).reach("A", "A1", 0.3).wait(1).move("B", "5D", "B1").wait(4)
    assert table.verdicts("discard", "unsure", "illegal")[-2:] == ["discard A 9D A1", "discard B 5D B1"]


def test_a_card_turned_and_played_unseen_accuses_nobody_when_the_late_one_is_taken_back():
    table = spat(A1="7C", A3="(8D) (6S) 5H", B1="6H").move("A", "A3", "C2").wait(1)
    table.hidden |= {"A3", "C2"}
    table.reach("A", "A3").wait(0.3).piles["A3"].pop()
    table.reach("A", "C2").piles["C2"].append("6S")
    table.move("B", "B1", "C2", then=0).hidden.clear()
    table.wait(1.5).move("B", "C2", "B1").wait(4)
    assert not table.ever_accused


def test_a_hand_that_leaves_the_pile_on_show_has_not_slapped_it():
    table = spat()
    table.places["C3"] = 275, 105  # fingertips here lie a card's length beyond the second heap
    assert not table.reach("A", "C3", 1).wait(4).ever_accused


def test_a_hand_that_lays_the_last_card_flat_is_not_announced_before_the_real_slaps():
    table = Pretend(
        rules={"finish": "race"}, A1="5H", A2="6H", A3="7C", B1="9C", C1="2D KD", C2="8C 4H"
    ).wait(1)
    table.move("A", "A1", "C2").move("A", "A2", "C2").reach("A", "A3").piles["A3"].pop()
    table.wait(0.2).piles["C2"].append("7C")
    table.reach("A", "C2", 0.3, beyond=0.5).wait(1.2)
    assert table.verdicts("slap") == []


def test_two_cards_that_land_as_one_are_suspected_and_two_that_land_apart_are_not():
    assert carrying_two(apart=False).wait(2).verdicts()[2:] == ["play A 5H C2", "unsure A 6D one-at-a-time"]
    assert carrying_two(apart=True).wait(2).verdicts()[2:] == ["play A 5H C2", "play A 6D C2"]
