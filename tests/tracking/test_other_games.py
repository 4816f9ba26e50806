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
