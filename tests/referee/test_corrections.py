"""What people put right, and that a record keeps it."""

from dataclasses import replace

import pytest

import cardref
from cardref import AddEvent, FixCard, Move, Overrule, Player, RemoveEvent, SetCounts, SettleSlap, card
from referee.judging import judge_log
from tests.referee.stories import A_OUT, A_STARTS, AFTER_SPIT, MALICE, brief

FOUL = AFTER_SPIT + "2 move A TS A5 C2\n"


def corrected(story, *corrections, since=2):
    record = replace(cardref.read_record(story), corrections=corrections, camera=True)
    verdicts = judge_log(record.game, record.rules, record.events, corrections).verdicts
    assert cardref.judge(cardref.write_record(record)).verdicts == verdicts
    return [brief(verdict) for verdict in verdicts if verdict.t >= since]


def last_call(story):
    return cardref.judge(story).verdicts[-1].id


@pytest.mark.parametrize(
    ("story", "heard"),
    [
        (FOUL, ["play A TS"]),
        (FOUL.strip() + " ?", ["play A TS"]),
        (AFTER_SPIT + "2 move B 8D B5 C2\n2.2 move A 6D A4 C2", ["play B 8D", "play A 6D"]),
        (AFTER_SPIT + "2 twohands B", []),
        (AFTER_SPIT + "2 see C1 2H", []),
        (MALICE + A_STARTS + "2 move B 4H hand B1", ["discard B 4H"]),
    ],
)
def test_what_is_overruled_counts_as_fair(story, heard):
    assert corrected(story, Overrule(last_call(story))) == heard


def test_an_overruled_slap_chooses_the_pile():
    story = A_OUT + "41 slap B C1"
    assert corrected(story, Overrule(last_call(story)), since=41) == ["slap B KD", "round_over 26 26"]


def test_a_fixed_card_changes_the_calls_that_rest_on_it():
    assert corrected(FOUL, FixCard("e3", card("9H"))) == ["play A TS"]


def test_a_card_fixed_in_a_move_is_fixed_where_it_was_first_misread():
    assert corrected(FOUL, FixCard("e5", card("8S"))) == ["play A 8S"]


def test_a_card_of_a_deal_is_fixed_by_its_position():
    story = AFTER_SPIT + "2 move A 8S A5 C2"
    assert corrected(story, FixCard("e1", card("8S"), position=4)) == ["play A 8S"]


def test_a_missed_move_is_added_in_its_place():
    missed = Move(1.5, Player.B, card("8D"), "B5", "C2", id="mine")
    assert corrected(AFTER_SPIT.replace("TS", "9S") + "3 move A 9S A5 C2", AddEvent(missed)) == ["play A 9S"]


def test_a_removed_event_never_happened():
    assert corrected(FOUL, RemoveEvent("e5"), RemoveEvent("no such event")) == []


@pytest.mark.parametrize("slap", ["e30", "e31"])
def test_the_players_settle_a_slap_by_naming_either_hand(slap):
    story = f"rule finish race\n{A_OUT}41 slap A C1\n41 slap B C1"
    assert corrected(story, since=41) == ["slap KD"]
    assert corrected(story, SettleSlap(slap, Player.B), since=41) == ["slap B KD", "round_over 26 26"]


def test_counts_given_during_a_round_apply_from_its_deal():
    assert corrected(A_OUT + "41 slap A C1", SetCounts(20, 30, 22))[-1] == "round_over 15 37"


def test_counts_given_after_a_round_replace_its_result():
    assert corrected(A_OUT + "41 slap A C1", SetCounts(50, 12, 40), since=41) == [
        "slap A KD",
        "round_over 12 40",
    ]


def test_counts_set_the_pay_off_piles():
    story = MALICE + "0 turn A AS payoff\n0 turn B KS payoff\n2 move A AS payoff C1"
    assert corrected(story, SetCounts(1, 1, 9)) == ["play A AS", "game_over A"]


def test_ids_stay_the_same_as_the_log_grows_in_any_order():
    events = cardref.read_record(A_OUT).events
    early, late = (judge_log("spit", {}, log).verdicts for log in (events[:9], events[:1:-1] + events[:2]))
    assert [verdict.id for verdict in early] == [verdict.id for verdict in late[: len(early)]]


def test_a_verdict_names_its_events_and_is_as_sure_as_the_weakest():
    verdict = cardref.judge(FOUL.replace("spit C2", "spit C2 confidence=0.8")).verdicts[-1]
    assert (verdict.events, verdict.confidence) == (("e5", "e3"), 0.8)


@pytest.mark.parametrize(
    ("story", "rule", "heard"),
    [
        (AFTER_SPIT + "2 twohands A", "two-hands", []),
        (AFTER_SPIT + "2 move A QH B1 C1", "opponents-pile", ["play A QH"]),
        (AFTER_SPIT + "2 move A QH B1 C2", "opponents-pile", ["illegal A QH rank"]),
        (
            AFTER_SPIT + "2 move A 6D A4 C2\n3 move A 6D C2 A4",
            "no-take-back",
            ["play A 6D", "take_back A 6D"],
        ),
        (
            MALICE + A_STARTS + "2 move B AH hand C1\n3 move B 4H hand B1",
            "out-of-turn",
            ["play B AH", "discard B 4H"],
        ),
        (
            MALICE + A_STARTS + "2 move A AH hand C1\n3 move A AH C1 hand",
            "no-take-back",
            ["play A AH", "take_back A AH"],
        ),
    ],
)
def test_a_waived_rule_is_never_called_but_the_others_are(story, rule, heard):
    assert corrected(story, cardref.Waive(cardref.Rule(rule))) == heard


def test_a_fix_follows_a_misread_card_forwards_too():
    assert corrected(FOUL + "3 see C2 TS", FixCard("e1", card("8S"), position=4)) == ["play A 8S"]
