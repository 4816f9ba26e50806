"""The benchmarks' scoring must notice each kind of mistake."""

import pytest

from benchmarks.scoring import Outcome
from datasets.games import RenderedGame, Settings


@pytest.fixture(scope="module")
def game():
    return RenderedGame(Settings(fouls=("rank",)))


def changed(game, kind, /, **fields):
    """The truth, with the first verdict of one kind altered."""
    first = next(verdict for verdict in game.truth if verdict["kind"] == kind)
    return [verdict | fields if verdict is first else verdict for verdict in game.truth]


def test_the_truth_makes_no_mistakes(game):
    outcome = Outcome(game, game.truth)
    assert outcome.mistakes() == []
    assert outcome.tally["found rank"] == 1


def test_silence_misses_everything_but_accuses_nobody(game):
    tally = Outcome(game, []).tally
    assert tally["missed plays"] == Outcome(game, game.truth).tally["found plays"] > 20
    assert tally["extra fouls"] == 0


def test_a_play_called_illegal_is_a_miss_and_a_false_call(game):
    tally = Outcome(game, changed(game, "play", kind="illegal", rule="rank")).tally
    assert (tally["missed plays"], tally["extra fouls"]) == (1, 1)


@pytest.mark.parametrize("wrong", [{"card": "??"}, {"player": None}, {"pile": "C3"}, {"t": -1}])
def test_a_play_with_one_thing_wrong_is_a_miss_and_an_extra(game, wrong):
    tally = Outcome(game, changed(game, "play", **wrong)).tally
    assert (tally["missed plays"], tally["extra plays"]) == (1, 1)


def test_a_foul_called_twice_is_one_false_call(game):
    foul = next(verdict for verdict in game.truth if verdict["kind"] == "illegal")
    assert Outcome(game, [*game.truth, foul]).tally["extra fouls"] == 1


def test_wrong_counts_are_a_wrong_ending(game):
    assert Outcome(game, changed(game, "round_over", cards=None)).tally["missed endings"] == 1


@pytest.mark.parametrize(("margin", "is_close"), [(0.02, True), (0.05, False)])
def test_a_slap_is_right_wrong_or_unnamed(margin, is_close):
    race = RenderedGame(Settings(finish="race", start="last-cards", slap_margin=margin, fps=30))
    loser = race.slaps[1][1]
    assert list(Outcome(race, race.truth).slaps()) == [(is_close, "right")]
    assert list(Outcome(race, changed(race, "slap", player=loser)).slaps()) == [(is_close, "wrong")]
    assert list(Outcome(race, changed(race, "slap", player=None)).slaps()) == [(is_close, "unnamed")]
