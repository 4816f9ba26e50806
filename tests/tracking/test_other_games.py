"""Games that are dealt face down, followed from simulated sightings."""

from dataclasses import replace

import pytest

from benchmarks.watching import calls_shown, referee, replayed
from datasets.games import CARD_FOULS, RenderedGame, Settings
from referee.cards import Player, card
from referee.games import find_game
from tests.tracking.pretend import LOOK, Pretend
from vision.tracking.story import Piece, Story
from vision.tracking.tracker import Tracker


@pytest.mark.parametrize(
    "game, seed, kinds",
    [("ratscrew", 8, {"play", "slap", "pile_won", "illegal"}), ("speed", 3, {"spit", "play", "illegal"})],
)
def test_play_is_followed_from_the_first_card(game, seed, kinds):
    outcome = referee(RenderedGame(Settings(seed, game, fouls=CARD_FOULS[game], seconds=22)), simulated=True)
    assert {truth["kind"] for truth, _ in outcome.found} >= kinds
    assert [call for call in outcome.missed + outcome.extra if call["kind"] != "take_back"] == []


@pytest.mark.parametrize("played, chosen", [("snap", "speed"), ("speed", "ratscrew"), ("slapjack", "spit")])
def test_a_table_that_does_not_fit_the_chosen_game_gets_no_call(played, chosen):
    sightings = RenderedGame(Settings(3, played, seconds=20)).sightings()
    calls = calls_shown(chosen, {}, replayed(chosen, {}, sightings, live=True), live=True)
    assert [call for call in calls if call["kind"] in ("illegal", "slap", "round_over", "game_over")] == []


@pytest.mark.parametrize("telling", [0, 1])
def test_the_first_card_counts_though_it_or_the_next_shows_the_picture_to_be_mirrored(telling):
    game = RenderedGame(Settings(8, "ratscrew", mirrored=True, seconds=7))
    plays = [truth for truth in game.truth if truth["kind"] == "play"]
    sightings = (replace(each, mirrored=each.t > plays[telling]["t"]) for each in game.sightings())
    calls = calls_shown("ratscrew", {}, replayed("ratscrew", {}, sightings, live=True), live=True)
    assert [call["card"] for call in calls if call["kind"] == "play"][:2] == [p["card"] for p in plays[:2]]


@pytest.mark.parametrize("fetched_from, kind", [(("C3", "A6"), "spit"), (("A3", "B3"), "play")])
def test_two_cards_that_fit_are_spit_cards_in_speed_if_they_came_from_the_side_piles(fetched_from, kind):
    table = Pretend("speed", A3="(2C)", B3="(2D)", C3="(3C)", A6="(3D)")
    table.places["A6"] = 130, 155  # in line with the heaps
    table.wait(1).spit("4H", "9D").wait(1.5)
    table.hands = {"A": (fetched_from[0], 0), "B": (fetched_from[1], 0)}
    table.wait(0.4).hands.clear()
    table.wait(0.2).spit("5S", "8S").wait(3)
    assert table.verdicts("spit", "play")[2:] == [f"{kind} A 5S C2", f"{kind} B 8S C1"]


def test_the_pile_goes_to_the_hand_that_landed_first_though_it_was_noticed_second():
    terms = Tracker.of(find_game("slapjack")).terms
    prior, (pile,) = terms.prior, terms.layout.rows[None]
    story = Story(state=prior.begin((), joined=False))
    story.piles = tuple((Piece(card("JS"), True),) * (zone is pile) for zone in terms.layout.zones)
    for t, player in ((2.05, Player.A), (2.0, Player.B)):
        story.state = prior.slap(story, t, player, pile).state
    assert prior.take(story, Player.B, pile).cost < prior.take(story, Player.A, pile).cost


def slapjack():
    table = Pretend("slapjack", A3="(2C)", B3="(2D)").wait(1)
    return table.move("A", "8H", "C2").move("B", "9D", "C2").move("A", "4S", "C2")


@pytest.mark.parametrize(
    "stays, after, slap", [(True, 0.7, "slap B"), (True, 0.3, "slap"), (False, 0.3, "slap A")]
)
def test_a_hand_that_stays_on_its_own_jack_wins_unless_it_may_still_have_been_poised(stays, after, slap):
    table = slapjack()
    table.piles["C2"].append("JS")
    table.places["edge"], table.hands["B"] = table.places["C2"], ("edge", 0)
    table.wait(0.2)
    if not stays:
        table.hands.clear()
    table.wait(after).hands["A"] = "C2", 0.5
    table.wait(0.6).hands.clear()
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
