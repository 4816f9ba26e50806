"""House rules and games, as people and programs write them."""

import pytest

import cardref
from cardref import BadInput
from referee.games import find_game


@pytest.mark.parametrize(
    "name, given, value",
    [
        ("slaps", "double", "doubles"),
        ("slaps", "Pairs", "doubles"),
        ("slaps", "sandwich and pair, tens", "doubles,sandwiches,tens"),
        ("slaps", "top & bottom + jack", "jacks,top-bottom"),
        ("slaps", ["runs", "joker"], "runs,jokers"),
        ("slaps", ("marriage",), "marriages"),
        ("players", 4, "4"),
        ("players", 4.0, "4"),
        ("players", "Four", "4"),
        ("players", "4 players", "4"),
        ("burn", "none", "0"),
        ("challenges", False, "off"),
        ("out-of-cards", "Last chance", "last-chance"),
        ("out-of-cards", "slapin", "slap-in"),
    ],
)
def test_a_value_may_be_written_in_many_ways(name, given, value):
    assert find_game("snap").rules({name: given})[name] == value


def test_a_rules_name_may_lose_its_plural_or_its_hyphens():
    rules = find_game("snap").rules({"Slap": "jacks", "outofcards": "last-chance"})
    assert (rules["slaps"], rules["out-of-cards"]) == ("jacks", "last-chance")


@pytest.mark.parametrize(
    "rules, cause",
    [
        ({"players": 7}, "choose 2 to 6"),
        ({"players": 2.5}, "choose 2 to 6"),
        ({"players": [3]}, "must be text or a number"),
        ({"players": None}, "must be text or a number"),
        ({"slaps": [1]}, "must be text"),
        ({"slaps": "doublesx"}, "choose any of doubles"),
        ({"slaps": "no doubles"}, "choose any of doubles"),
        ({"slaps": []}, "What may be slapped: choose at least one"),
        ({3: "on"}, "must be text"),
        (["players"], "must be a dictionary"),
        ([], "must be a dictionary"),
    ],
)
def test_a_wrong_value_is_refused_with_its_cause(rules, cause):
    with pytest.raises(BadInput, match=cause):
        find_game("snap").rules(rules)


@pytest.mark.parametrize("name", ["ERS", "ers", "Rat Screw", "egyptian_ratscrew"])
def test_ratscrew_has_many_names(name):
    assert find_game(name).name == "ratscrew"


@pytest.mark.parametrize("read", [cardref.card, find_game])
def test_a_name_that_is_not_text_is_refused(read):
    with pytest.raises(BadInput, match="not int"):
        read(5)
