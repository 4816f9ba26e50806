"""Doing what a call asked is never a foul, whatever becomes of the call."""

from dataclasses import replace
from pathlib import Path

import pytest

import cardref
from cardref import AddEvent, FixCard, Move, Overrule, Player, RemoveEvent, SetCounts, SettleSlap, Waive, card
from tests.referee.stories import A_OUT, A_STARTS, AFTER_SPIT, MALICE, STALLED, brief

SAMPLE = Path(cardref.__file__).parent / "sample" / "spit.game"
PUT_BACK = AFTER_SPIT + "2 move A TS A5 C2\n3 move A TS C2 A5\n"


def judged(story, *corrections):
    record = replace(cardref.read_record(story), corrections=corrections, camera=True)
    judgement = cardref.judge(record)
    assert cardref.judge(cardref.write_record(record)).verdicts == judgement.verdicts
    return judgement


def heard(story, *corrections):
    return [brief(verdict) for verdict in judged(story, *corrections).verdicts if verdict.t >= 2]


def overruling(story, *kinds):
    return Overrule(
        next(v.id for v in cardref.judge(story).verdicts if v.kind in (kinds or ("illegal", "late")))
    )


def test_overruling_the_samples_foul_clears_the_player_and_changes_nothing_else():
    story = SAMPLE.read_text(encoding="utf-8")
    before = heard(story)
    after = heard(story, overruling(story, "illegal"))
    assert after == [each.replace("illegal A 2C rank", "play A 2C") for each in before] != before


@pytest.mark.parametrize(
    ("correction", "played"),
    [
        (overruling(PUT_BACK), "TS"),
        (FixCard("e5", card("8S")), "8S"),
        (FixCard("e3", card("9H")), "TS"),
        (Waive(cardref.Rule.RANK), "TS"),
    ],
)
def test_a_return_stays_a_take_back(correction, played):
    assert heard(PUT_BACK, correction) == [f"play A {played}", f"take_back A {played}"]


def test_a_return_is_no_foul_when_a_move_is_added_or_removed():
    story = PUT_BACK.replace("TS", "9S")
    missed = Move(1.7, Player.B, card("8D"), "B5", "C2", id="mine")
    assert heard(story, AddEvent(missed)) == ["play A 9S", "take_back A 9S"]
    assert not any(each.startswith("illegal") for each in heard(story, RemoveEvent("e5")))


def test_a_card_that_nobody_asked_for_still_may_not_go_back():
    story = AFTER_SPIT + "2 move A 8C A1 C2\n3 move A 8C C2 A1"
    assert heard(story, FixCard("e5", card("8S"))) == ["play A 8S", "illegal A 8S no-take-back"]


def test_a_card_stacked_wrongly_goes_back_as_well():
    story = AFTER_SPIT + "2 move A TS A5 A4\n3 move A TS A4 A5"
    assert heard(story, overruling(story)) == ["take_back A TS"]


@pytest.mark.parametrize(
    "moves",
    [
        "2 move B 4H hand B1\n3 move B 4H B1 hand",
        "2 move A JD payoff A1\n3 move A JD A1 payoff",
        "2 move A QH hand C1\n3 move A QH C1 hand",
    ],
)
def test_the_turn_and_the_hands_are_as_they_were_once_an_overruled_card_is_back(moves):
    story = f"{MALICE}{A_STARTS}{moves}\n4 move A AH hand C1"
    assert heard(story, overruling(story))[-2:] == heard(story)[-2:]
    assert judged(story, overruling(story)).standing == judged(story).standing


def test_an_overruled_stall_no_longer_stops_play():
    assert judged(STALLED).standing.stalled
    assert not judged(STALLED, overruling(STALLED, "stall")).standing.stalled


def test_a_slap_that_the_players_settled_says_so():
    story = f"rule finish race\n{A_OUT}41 slap A C1\n41.05 slap B C1"
    slap = judged(story, SettleSlap("e30", Player.B)).verdicts[-2]
    assert slap.sentence({"B": "Bob"}).startswith("The players settled it: Bob was first")


@pytest.mark.parametrize("story", [A_OUT + "41 slap A C1", AFTER_SPIT], ids=["ended", "end missed"])
def test_counts_of_52_and_0_win_the_game(story):
    assert judged(story, SetCounts(50, 0, 52)).standing.winner is Player.A


@pytest.mark.parametrize(
    ("story", "words"),
    [
        (AFTER_SPIT + "2 see B1 empty", "Bob's pile 1 is empty"),
        (AFTER_SPIT + "2 see C1 2H", "centre pile 1 shows the 2♥"),
        (MALICE + A_STARTS + "2 see A payoff empty", "Ann's pay-off pile is empty"),
        ("cards 26 26\n0 deal A 5H 6H", "Ann holds 26 cards"),
    ],
)
def test_sentences_name_players_and_piles_in_plain_words(story, words):
    verdicts = judged(story).verdicts
    assert any(words in verdict.sentence({"A": "Ann", "B": "Bob"}) for verdict in verdicts)
