"""Nothing is called that hangs on a game or a house rule which nobody chose; and lost counts say why."""

from dataclasses import replace

import pytest

import cardref
from cardref import BadInput, SetCounts, SettleSlap
from referee.corrections import Assume
from tests.referee.stories import A_OUT, A_STARTS, AFTER_SPIT, MALICE, brief, standing
from tests.referee.test_slapping import turned


def judged(story, names="", *corrections):
    record = cardref.read_record(story)
    return cardref.judge(replace(record, corrections=(Assume(tuple(names.split())), *corrections)))


def said(story, names, *corrections, since=2):
    return [brief(v) for v in judged(story, names, *corrections).verdicts if v.t >= since]


def test_a_game_that_was_only_assumed_has_no_fouls_and_no_result():
    assert said(AFTER_SPIT + "2 move A TS A5 C2", "game") == ["unsure A TS rank"]
    story = A_OUT + "41 slap A C1"
    assert said(story, "game", since=41) == []
    now = judged(story, "game").standing
    assert (now.round_over, now.rounds_won, now.winner) == (False, {}, None)


@pytest.mark.parametrize("finish", ["choice", "race"])
def test_an_assumed_finish_matters_only_if_the_other_player_slaps_first(finish):
    story = f"rule finish {finish}\n" + A_OUT
    assert said(story + "41 slap A C1", "finish", since=41) == ["slap A KD", "round_over 11 41"]
    assert said(story + "41 handle A C1", "finish", since=41) == []
    story += "41 slap B C1\n41.5 slap A C2"
    assert said(story, "finish", since=41) == ["slap KD"]
    first = cardref.read_record(story).events[-2]
    assert said(story, "finish", SettleSlap(first.id, cardref.Player.A), since=41)[-1] == "round_over 26 26"


def test_other_fouls_are_called_whatever_the_finish():
    assert said(AFTER_SPIT + "2 move A TS A5 C2\n3 slap B C1", "finish") == [
        *("illegal A TS rank", "illegal B early-slap")
    ]


def test_an_assumed_payoff_pile_is_won_only_when_it_is_seen_empty_or_counted():
    story = MALICE + "rule payoff 1\n0 turn A AS payoff\n0 turn B KS payoff\n2 move A AS payoff C1\n"
    assert said(story, "") == ["play A AS", "game_over A"]
    assert said(story, "payoff") == ["play A AS"]
    assert "pay-off pile starts with" in judged(story, "payoff").standing.why_uncounted
    assert said(story + "3 see A-payoff empty", "payoff") == ["play A AS", "game_over A"]
    assert said(story, "payoff", SetCounts(3, 0, 1)) == ["play A AS", "game_over A"]
    assert said(story + "3 move A 5S hand C1", "payoff")[-1] == "illegal A 5S rank"


@pytest.mark.parametrize(
    "game, cards, then, call",
    [
        ("snap", "A7H B2C A9C", "slap B C1", "illegal B false-slap"),
        ("snap", "A7H B2C A7C", "slap B C1", "unsure B false-slap"),
        ("ratscrew", "A7H B2C AJC", "slap B C1", "unsure B false-slap"),
        ("snap", "A7H B2C", "move B 5C hand C1", "illegal B 5C out-of-turn"),
        ("snap", "AKH B2C", "move B 5C hand C1", "unsure B 5C out-of-turn"),
        ("ratscrew", "AKH B2C", "move A 5C hand C1", "unsure A 5C out-of-turn"),
        ("snap", "AJH B2C", "take A C1", "unsure A not-your-pile"),
    ],
)
def test_an_assumed_slapping_game_calls_only_what_is_a_foul_in_all_three(game, cards, then, call):
    assert said(f"game {game}\n{turned(*cards.split())}\n9 {then}", "game", since=9) == [call]


def test_a_false_slap_loses_the_counts_since_the_games_differ_on_its_price():
    result = judged(f"game snap\n{turned('A7H')}\n9 slap B C1", "game")
    assert result.verdicts[-1].sentence() == "B slapped with nothing to slap."
    assert "which game" in result.standing.why_uncounted


def test_a_slap_wins_an_assumed_game_only_once_the_pile_is_taken():
    story = f"game snap\ncards 51 1\n{turned('A7H', 'B7C')}\n3 slap A C1\n"
    assert not judged(story, "game").standing.game_over
    assert judged(story + "4 take A C1", "game").standing.winner == "A"
    assert judged(story + "4 move A 2C hand C1", "game").standing.counts["A"] == {"cards": None}


def test_an_assumed_number_of_players_gives_no_counts_and_no_turns():
    story = f"game snap\n{turned('A7H', 'A7C')}\n3 slap A C1"
    assert said(story, "players") == ["unsure A 7C out-of-turn", "slap A 7C", "pile_won A"]
    assert "how many are playing" in judged(story, "players").standing.why_uncounted


@pytest.mark.parametrize(
    "story",
    [AFTER_SPIT, MALICE + A_STARTS, "game speed\n1 move A 7H spit C1\n", "game snap\n1 move A 7H hand C1\n"],
)
def test_lost_counts_say_why_in_every_game(story):
    assert standing(story).why_uncounted == ""
    why = standing(story, '5 blind 9 "the piles were out of view"').why_uncounted
    assert why == "Some play could not be followed: the piles were out of view."


def test_the_reason_goes_once_the_players_give_their_counts():
    assert standing("game snap\n0 see C1 5H").why_uncounted == "The deal was not seen."
    assert standing("game snap\n0 see C1 5H\n1 cards 20 25").why_uncounted == ""


@pytest.mark.parametrize("moves", ["", "1 move A 5C hand A1\n"])
def test_a_payoff_count_that_is_set_to_nothing_wins(moves):
    result = judged(MALICE + A_STARTS + moves, "", SetCounts(2, 7, 0))
    assert (brief(result.verdicts[-1]), result.standing.winner) == ("game_over B", "B")


def test_a_count_gives_the_game_to_the_other_player():
    story = MALICE + "rule payoff 1\n0 turn A AS payoff\n0 turn B KS payoff\n2 move A AS payoff C1\n"
    assert said(story, "", SetCounts(3, 1, 0)) == ["play A AS", "game_over B"]
    with pytest.raises(BadInput, match="only the winner"):
        judged(story, "", SetCounts(3, 0, 0))
