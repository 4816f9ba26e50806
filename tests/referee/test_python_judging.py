"""`cardref.judge`, as programs call it."""

from dataclasses import replace

import numpy as np
import pytest

import cardref
from cardref import BadInput, Move, Player, Record, card
from tests.referee.stories import AFTER_SPIT

BOTH_HANDS = f"game spit\nrule hands 1{AFTER_SPIT}2 twohands A\n"
MOVE = Move(1.0, Player.A, card("5H"), "hand", "C1", id="m")


def last_call(*arguments, **options):
    return cardref.judge(*arguments, **options).verdicts[-1].kind


def test_a_record_may_be_given_in_any_form_and_under_other_rules(tmp_path):
    path = tmp_path / "Friday #2.GAME"
    path.write_text(BOTH_HANDS, encoding="utf-8")
    for form in (BOTH_HANDS, BOTH_HANDS.encode(), path, str(path), cardref.read_record(BOTH_HANDS)):
        assert (last_call(form), last_call(form, rules={"Hands": 2})) == ("illegal", "spit")


def test_a_rules_value_may_be_a_list_or_a_number():
    text = "game snap\nmove A 5H\nmove B 5S\nmove D JS\nslap A"
    assert last_call(text, rules={"players": 3, "slaps": ["doubles", "jacks"]}) == "pile_won"


def test_a_missing_file_is_named():
    with pytest.raises(BadInput, match=r"cannot read nowhere\.game"):
        cardref.judge("nowhere.game")


def test_text_from_a_stranger_reads_no_other_kind_of_file(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("secret", encoding="utf-8")
    with pytest.raises(BadInput) as refusal:
        cardref.judge(str(path))
    assert "secret" not in str(refusal.value)


def test_numpy_numbers_lists_and_a_fouls_name_will_do():
    record = Record("snap", events=[replace(MOVE, t=np.float32(1))], corrections=[cardref.Waive("rank")])
    assert last_call(record) == "play"


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: cardref.judge(None), "not NoneType"),
        (lambda: cardref.judge(["game spit"]), "not list"),
        (lambda: cardref.judge(BOTH_HANDS, rules="hands=2"), "a dict of house rules"),
        (lambda: cardref.judge(Record("spit"), rules=["hands"]), "a dict of house rules"),
        (lambda: cardref.judge(Record(7)), "Record.game must be str"),
        (lambda: cardref.judge(Record("snap", events=("move A 5H",))), "Record.events must be a tuple of"),
        (lambda: cardref.judge(Record("snap", events=(replace(MOVE, card="5H"),))), "Move.card must be Card"),
        (lambda: cardref.judge(Record("snap", events=(replace(MOVE, player="A"),))), "must be Player"),
        (lambda: cardref.judge(Record("snap", corrections=(cardref.AddEvent(None),))), "AddEvent.event"),
        (lambda: cardref.read_record(7), "its text or its bytes"),
        (lambda: cardref.read_record(BOTH_HANDS, game=7), "a game's name"),
        (lambda: cardref.read_record(BOTH_HANDS, names={"A": 7}), "a name must be a string"),
        (lambda: cardref.write_record(BOTH_HANDS), "must be a Record"),
    ],
)
def test_a_wrong_type_is_bad_input(call, cause):
    with pytest.raises(BadInput, match=cause):
        call()
