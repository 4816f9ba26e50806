"""Egyptian Ratscrew, Slapjack and Snap."""

import pytest

import cardref
from cardref import BadRecord
from tests.referee.stories import calls, standing

RATSCREW = "game ratscrew"


def turned(*cards):
    """A second apart from t=1. Each is its player and the card: "A7H"."""
    return "\n".join(f"{t} move {card[0]} {card[1:]} hand C1" for t, card in enumerate(cards, 1))


def after(cards, *lines, head=RATSCREW):
    """What is said once the cards have been turned."""
    return calls(head, turned(*cards.split()), *lines, since=len(cards.split()) + 0.01)


@pytest.mark.parametrize("first, second", ["AB", "BA"])
def test_either_may_start_and_then_they_take_turns(first, second):
    said = calls(RATSCREW, turned(f"{first}2H", f"{second}5C", f"{second}9D"), since=0)
    assert said == [f"play {first} 2H", f"play {second} 5C", f"illegal {second} 9D out-of-turn"]


def test_a_card_out_of_turn_goes_back_or_stands():
    assert after("A2H A5C", "3 move A 5C C1 hand", "4 move B 2D hand C1", "4.5 slap A C1") == [
        *("take_back A 5C", "play B 2D", "slap A 2D", "pile_won A 27 25")
    ]
    assert after("A2H A5C", "3 move B 2D hand C1", "3.5 slap B C1")[-1] == "pile_won B 24 28"


def test_a_fair_card_stays():
    assert after("A2H", "2 move A 2H C1 hand") == ["illegal A 2H no-take-back"]


@pytest.mark.parametrize(
    "head, cards, wins",
    [
        (RATSCREW, "A7H B7C", True),
        (RATSCREW, "A7H B2C A7C", True),
        (RATSCREW, "A7H B2C A3C B7C", False),
        (RATSCREW, "AKH BQC", False),
        ("game snap", "A7H B7C", True),
        ("game snap", "A7H B2C A7C", False),
        ("game slapjack", "AJH", True),
        ("game slapjack", "A7H B7C", False),
        ("game snap\nrule slaps marriages", "AKH BQC", True),
        ("game snap\nrule slaps marriages", "AQH BKC", True),
        ("game snap\nrule slaps jacks, top bottom", "A7H B2C A3C B7C", True),
        ("game snap\nrule slaps=top-bottom", "A7H", False),
    ],
)
def test_only_the_tables_patterns_may_be_slapped(head, cards, wins):
    kinds = [call.split()[0] for call in after(cards, "9 slap B C1", head=head)]
    assert kinds == (["slap", "pile_won"] if wins else ["illegal"])


def test_an_unknown_pattern_is_refused():
    with pytest.raises(BadRecord, match=r"line 2.*choose any of doubles"):
        cardref.judge("game snap\nrule slaps doubles,nines")


def test_the_first_hand_wins_and_later_hands_and_the_take_are_ignored():
    lines = "2.4 slap B C1", "2.45 slap A C1", "4 slap A C1", "5 take B C1"
    assert after("A7H B7C", *lines) == ["slap B 7C", "pile_won B 25 27"]
    slap = cardref.judge("\n".join([RATSCREW, turned("A7H", "B7C"), *lines])).verdicts[2]
    assert (slap.reaction_ms, slap.margin_ms) == (400, 50)


@pytest.mark.parametrize(
    "mark, then, said",
    [
        ("", "", ["slap 7C"]),
        ("winner=A", "", ["slap A 7C", "pile_won A 27 25"]),
        ("", "5 take A C1", ["slap 7C", "pile_won A 27 25"]),
        ("", "5 slap A C1", ["slap 7C", "slap A 7C", "pile_won A 27 25"]),
        ("", "5 move A 2C hand C1", ["slap 7C", "pile_won A 27 25", "play A 2C"]),
    ],
)
def test_the_players_settle_hands_that_cannot_be_told_apart(mark, then, said):
    assert after("A7H B7C", f"2.4 slap B C1 +-0.02 {mark}", "2.41 slap A C1", then) == said


@pytest.mark.parametrize("burn", [0, 1, 3])
def test_a_false_slap_burns_cards_that_belong_to_the_pile_and_keeps_the_turn(burn):
    said = after(
        "A7H", "1.5 slap A C1", "2 move B 7C hand C1", "2.5 slap B C1", head=f"game snap\nrule burn {burn}"
    )
    assert said == ["illegal A false-slap", "play B 7C", "slap B 7C", f"pile_won B {25 - burn} {27 + burn}"]


def test_a_slap_just_after_the_card_that_spoiled_a_pattern_is_ignored():
    assert after("A7H B7C A2C", "3.3 slap B C1") == []
    assert after("A7H B7C A2C", "3.31 slap B C1") == ["illegal B false-slap"]
    assert after("A7H B8C A2C", "3.2 slap B C1") == ["illegal B false-slap"]


@pytest.mark.parametrize("chances, rank", list(enumerate("JQKA", 1)))
def test_a_challenge_gives_so_many_chances(chances, rank):
    cards = [f"A{rank}H", *(f"B{n + 2}C" for n in range(chances))]
    assert after(" ".join(cards), "9 take A C1") == [f"pile_won A {26 + chances} {26 - chances}"]
    assert after(" ".join(cards[:-1]), "9 take A C1") == ["illegal A not-your-pile"]
    assert after(" ".join(cards), "9 move B 9C hand C1") == ["illegal B 9C out-of-turn"]


def test_a_court_card_turns_the_challenge_round():
    assert after("AKH B2C BJC A3C", "9 take B C1") == ["pile_won B 24 28"]


def test_snap_has_no_challenges():
    assert after("AKH B2C", "9 move A 3C hand C1", head="game snap") == ["play A 3C"]


def test_a_pattern_may_be_slapped_before_the_challenger_takes_the_pile():
    assert after("AQH B2C B2D", "3.5 slap B C1") == ["slap B 2D", "pile_won B 25 27"]


def test_the_challengers_slap_takes_the_pile_and_the_opponents_is_false():
    assert after("AJH B2C", "3 slap A C1") == ["pile_won A 27 25"]
    assert after("AJH B2C", "3 slap B C1") == ["illegal B false-slap"]


def test_a_player_with_no_card_to_turn_loses_the_pile_and_the_game():
    said = after("A2H B5C", "9 take B C1", head=f"{RATSCREW}\ncards 1 51")
    assert said == ["pile_won B 0 52", "game_over B"]


def test_a_player_with_no_cards_may_slap_back_in():
    assert after("A2H B2C", "2.5 slap A C1", head=f"{RATSCREW}\ncards 1 51")[-1] == "pile_won A 2 50"


def test_a_pile_that_was_wrongly_taken_is_still_its_winners():
    assert after("AJH B2C", "3 take B C1", "5 take A C1") == ["illegal B not-your-pile", "pile_won A 27 25"]
    assert after("A7H B7C", "2.4 slap B C1", "4 take A C1")[-1] == "illegal A not-your-pile"


def test_whoever_wins_a_pile_turns_the_next_card():
    assert after("A7H B7C", "2.4 slap B C1", "4 move A 2C hand C1")[-1] == "illegal A 2C out-of-turn"
    assert after("A7H B7C", "2.4 slap B C1", "4 move B 7H hand C1")[-1] == "play B 7H"


def test_a_slap_on_an_unread_card_is_no_foul_and_may_win():
    assert after("A7H B??", "2.5 slap B C1", "4 take B C1") == ["unsure B false-slap", "pile_won B 25 27"]


def test_the_standing_tells_each_player_what_to_do():
    now = standing(RATSCREW, turned("AKH", "B2C"), "2.5 slap B C1")
    assert (now.turn, now.prompts) == ("B", {"B": "Burn 1 card · 2 chances left"})
    assert (now.counts["B"], now.piles["C1"].count) == ({"cards": 24}, 3)
    assert standing(RATSCREW, turned("AJH", "B2C")).prompts == {"A": "Take the pile"}


def test_an_overruled_or_waived_false_slap_costs_nothing():
    for head, mark in ((RATSCREW, "overrule=false-slap-A"), (f"{RATSCREW}\nwaive false slap", "")):
        assert after("A7H", f"1.5 slap A C1 {mark}", head=head) == []
        assert standing(head, turned("A7H"), f"1.5 slap A C1 {mark}").counts["A"] == {"cards": 25}


def test_a_blink_of_the_camera_loses_no_count_but_a_longer_gap_does():
    head = f"{RATSCREW}\nsource camera"
    assert after("AJH B2C", "2.5 blind 2.7", "4 take A C1", head=head)[-1] == "pile_won A 27 25"
    assert after("AJH B2C", "2.5 blind 3.5", "4 take A C1", head=head)[-1] == "pile_won A"


def test_after_a_break_a_camera_lets_either_player_lead():
    head = f"{RATSCREW}\nsource camera"
    assert after("AJH B2C", "4 take A C1", "30 move B 5C hand C1", head=head)[-1] == "play B 5C"


def test_a_camera_that_is_unsure_of_a_slap_leaves_it_to_the_players():
    said = after("A7H B7C", "2.4 slap B C1 ?", "4 take A C1", head=f"{RATSCREW}\nsource camera")
    assert said == ["slap 7C", "pile_won A 27 25"]
