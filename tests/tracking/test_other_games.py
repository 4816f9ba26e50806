"""Games that are dealt face down, followed from simulated sightings."""

import pytest

from tests.tracking.pretend import LOOK, Pretend


@pytest.mark.parametrize("fetched_from, kind", [(("C3", "A6"), "spit"), (("A3", "B3"), "play")])
def test_two_cards_that_fit_are_spit_cards_in_speed_if_they_came_from_the_side_piles(fetched_from, kind):
    table = Pretend("speed", A3="(2C)", B3="(2D)", C3="(3C)", A6="(3D)")
    table.places["A6"] = 130, 155  # in line with the heaps
    table.wait(1).spit("4H", "9D").wait(1.5)
    table.hands = {"A": (fetched_from[0], 0), "B": (fetched_from[1], 0)}
    table.wait(0.4).hands.clear()
    table.wait(0.2).spit("5S", "8S").wait(3)
    assert table.verdicts("spit", "play")[2:] == [f"{kind} A 5S C2", f"{kind} B 8S C1"]


def slapjack():
    table = Pretend("slapjack", A3="(2C)", B3="(2D)").wait(1)
    return table.move("A", "8H", "C2").move("B", "9D", "C2").move("A", "4S", "C2")


@pytest.mark.parametrize(
    "stays, after, slap", [(True, 0.7, "slap"), (True, 0.3, "slap"), (False, 0.3, "slap A")]
)
def test_a_hand_that_stays_on_its_own_jack_leaves_the_race_to_the_players(stays, after, slap):
    table = slapjack()
    table.piles["C2"].append("JS")
    table.places["edge"], table.hands["B"] = table.places["C2"], ("edge", 0)
    table.wait(0.2)
    if not stays:
        table.hands.clear()
    table.wait(after).hands["A"] = "C2", 0.5
    landed = table.t + 2 * LOOK
    table.wait(0.7).time("A", "C2", landed)
    if stays:  # the frames show a hand that was there already, and cannot time it well
        table.time("B", "C2", landed, error=0.15)
    table.hands.clear()
    assert table.wait(9).verdicts("slap", "illegal", "unsure") == [f"{slap} JS C1"]


def test_no_slap_is_called_false_if_the_hand_before_it_may_have_brought_a_card():
    table = slapjack()
    table.hands["B"] = "C2", 0
    table.wait(LOOK).piles["C2"].append("JS")
    table.wait(0.6).hands["A"] = "C2", 0.5
    table.wait(0.6).hands.clear()
    assert "play B JS C1" in table.wait(9).verdicts()
    assert table.ever_accused == set()


def test_a_slap_on_a_card_in_plain_view_that_is_no_jack_is_false():
    assert slapjack().slap("B", "C2").verdicts("illegal") == ["illegal B false-slap"]


def test_a_pile_that_its_winner_drags_aside_is_not_played_again():
    table = slapjack().move("B", "JS", "C2").slap("A", "C2")
    table.reach("A", "C2").piles.update(C1=table.piles["C2"], C2=[])
    table.reach("A", "C1").wait(1.5).reach("A", "C1").piles["C1"] = []
    assert table.wait(3).verdicts("play", "slap", "illegal")[3:] == ["play B JS C1", "slap A JS C1"]


def test_no_winner_is_named_on_a_pile_that_an_unseen_hand_already_covered():
    table = slapjack().move("B", "JS", "C2")
    table.hidden.add("C2")
    table.wait(0.3).slap("A", "C2").hidden.clear()
    assert table.wait(3).verdicts("slap") == ["slap JS C1"]


@pytest.mark.parametrize(("pays", "accused"), [(True, {"illegal B false-slap"}), (False, set())])
def test_a_doubtful_slap_is_called_false_once_its_player_pays_for_it(pays, accused):
    table = slapjack().reach("B", "C2", 0.4, beyond=0.26).wait(0.5)
    if pays:
        table.places["hand"], table.hands["B"] = table.places["B3"], ("hand", 0)
        table.wait(0.3)
        for place in ((255, 115), table.places["C2"]):
            table.places["hand"] = place
            table.wait(LOOK)
        table.wait(0.3).hands.clear()
    assert table.wait(4).ever_accused == accused
