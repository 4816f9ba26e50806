"""Games that are dealt face down, followed from simulated sightings."""

import pytest

from benchmarks.watching import calls_shown, referee, replayed
from datasets.games import CARD_FOULS, RenderedGame, Settings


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
