"""Doubt, gaps and late arrivals: what a camera's log needs of the referee."""

import pytest

import cardref
from tests.referee.stories import A_OUT, A_STARTS, AFTER_SPIT, DEALT, MALICE, STALLED, calls, standing

CAMERA = "source camera"
RACE = "rule finish race"


def sights(t=0, **piles):
    return "\n".join(f"{t} see {name.replace('_', ' ')} {top}" for name, top in piles.items())


def spit_table(t=0, **changes):
    piles = {"C1": "KD", "C2": "7H", "A1": "8C", "B1": "QH", "B2": "down"}
    empty = {f"{player}{n}": "empty" for player in "AB" for n in range(1, 6)}
    return sights(t, **(piles | {name: top for name, top in empty.items() if name not in piles} | changes))


def malice_table(**changes):
    empty = dict.fromkeys(["C1", "C2", "C3", *(f"{p}{n}" for p in "AB" for n in range(1, 5))], "empty")
    return sights(**({"A_payoff": "5H", "B_payoff": "9S"} | empty | {"A1": "8D"} | changes))


def test_a_doubtful_move_is_a_play_if_legal_and_unsure_if_not():
    assert calls(AFTER_SPIT, "2 move A 8C A1 C2 ?") == ["play A 8C"]
    assert calls(AFTER_SPIT, "2 move A TS A5 C2 ?", "3 move A TS C2 A5") == [
        "unsure A TS rank",
        "take_back A TS",
    ]


def test_an_unread_card_is_named_from_the_pile_it_left_but_never_accused():
    assert calls(AFTER_SPIT, "2 move A ?? A1 C2") == ["play A 8C"]
    assert calls(AFTER_SPIT, "2 move A ?? A5 C2") == ["unsure A TS rank"]
    assert calls(AFTER_SPIT, "2 move A 6D A4 C2", "3 move A ?? A4 C2") == ["play A 6D", "unsure A"]


@pytest.mark.parametrize(
    ("story", "call"),
    [
        (AFTER_SPIT + "2 move A 8C A1 C2 ?\n3 move A TS A5 C2", "unsure A TS rank"),
        (AFTER_SPIT.replace("7H", "??") + "2 move A TS A5 C2", "unsure A TS"),
        (
            AFTER_SPIT.replace("7H spit C2", "2H spit C2 ?") + "2 move B 4C B2 C2\n2.2 move A 6D A4 C2",
            "unsure A 6D rank",
        ),
        (AFTER_SPIT + "2 move A 8C A1 C2 ?\n2.05 move A 3D A2 A3", "unsure A 3D one-at-a-time"),
        (AFTER_SPIT + "2 move A 8C A1 C2 ?\n3 move A 8C C2 A1", "take_back A 8C"),
        (AFTER_SPIT + "2 twohands A ?", "unsure A two-hands"),
        (AFTER_SPIT + "2 slap A C1 ?", "unsure A early-slap"),
        (A_OUT + "41 handle A C1 ?", "unsure A handled-pile"),
        (A_OUT + "41 slap B C1 ?", "unsure B not-your-choice"),
        (
            MALICE + A_STARTS + "2 move A AH hand C1 ?\n3 move A KH hand C1\n4 move A 9H hand C1",
            "unsure A 9H rank",
        ),
    ],
)
def test_what_rests_on_a_doubt_is_no_foul(story, call):
    assert calls(story)[-1] == call


def test_a_pass_that_rests_on_a_doubtful_card_is_no_foul():
    story = STALLED.replace("TD spit C1", "9D spit C1 ?") + "5 move A 2H spit C2"
    assert calls(story) == ["unsure A 8C must-play", "spit A 2H"]


def test_a_foul_is_called_again_once_the_card_under_it_is_seen():
    story = (AFTER_SPIT, "2 move A 8C A1 C2 ?", "3 see C2 8C", "4 move A TS A5 C2")
    assert calls(*story) == ["play A 8C", "illegal A TS rank"]


def test_nothing_is_a_foul_in_or_after_a_blind_stretch_until_the_pile_is_seen():
    blind = AFTER_SPIT + "2 blind 4\n"
    assert calls(blind, "3 twohands A") == ["unsure", "unsure A two-hands"]
    assert calls(blind, "5 move A TS A5 C2")[-1] == "unsure A TS rank"
    assert calls(blind, "4 see C2 7H", "5 move A TS A5 C2")[-1] == "illegal A TS rank"


@pytest.mark.parametrize("sight", ["C2 7H", "C2 ??", "A1 8C"])
def test_a_sight_that_agrees_gives_no_verdict(sight):
    assert calls(AFTER_SPIT, f"2 see {sight}") == []


@pytest.mark.parametrize("order", [1, -1])
def test_sights_repair_a_missed_move_and_keep_the_counts(order):
    story = (CAMERA, AFTER_SPIT, *["2 see C2 6D", "2 see A4 down"][::order], "3 move A 5S A4 C2")
    assert calls(*story)[-1] == "play A 5S"
    assert standing(*story).counts["A"]["stockpiles"] == 13


def test_a_sight_repairs_a_missed_take_back():
    story = (CAMERA, AFTER_SPIT, "2 move A TS A5 C2", "3 see C2 7H", "3 see A5 TS")
    assert calls(*story) == ["illegal A TS rank", "resync"]
    assert (standing(*story).disputes, standing(*story).piles["A5"].count) == ((), 5)


@pytest.mark.parametrize(
    ("move", "heard"),
    [
        ("2H A5 C2", ["resync", "unsure A 2H rank"]),
        ("8H A5 C2", ["resync", "play A 8H"]),
        ("8H A9 C9", ["unsure"]),
    ],
)
def test_a_camera_that_contradicts_the_referee_is_believed_but_accuses_nobody(move, heard):
    assert calls(CAMERA, AFTER_SPIT, f"2 move A {move}") == heard


def test_a_card_whose_turning_was_missed_accuses_nobody():
    assert calls(CAMERA, AFTER_SPIT, "2 move A 6D A4 C2", "3 move A 2H A4 C2")[-1] == "unsure A 2H rank"


def test_a_camera_gives_a_nearly_late_card_the_benefit_of_the_doubt():
    assert calls(CAMERA, AFTER_SPIT, "2 move B 8D B5 C2", "2.6 move A 6D A4 C2")[-1] == "unsure A 6D rank"


def test_a_missed_spit_card_makes_nobody_a_passer():
    story = (
        CAMERA,
        DEALT,
        "1 move A 7H spit C2",
        "2 move A 8C A1 C2",
        "9 move B 9H spit C2",
        "9.1 move A 2H spit C1",
    )
    assert not any(call.startswith("illegal") for call in calls(*story))


def test_joining_late_judges_all_that_needs_no_counts():
    assert calls(spit_table(), since=0) == []
    assert calls(spit_table(), "2 move A 8C A1 C1") == ["illegal A 8C rank"]
    assert standing(spit_table()).counts["B"] == {"stockpiles": None, "spit": None, "dealt": None}


def test_joining_between_the_two_cards_of_a_spit_makes_nobody_a_passer():
    assert calls(spit_table(2), "2.2 move A 2H spit C1") == ["unsure A 8C must-play", "spit A 2H"]
    assert calls(spit_table(), "2.2 move A 2H spit C1")[0] == "illegal A 8C must-play"


def test_a_played_pile_is_unknown_until_it_is_seen():
    story = (spit_table(), "2 move A 8C A1 C2")
    assert (standing(*story).piles["A1"].top, standing(*story).went_out) == (None, None)
    assert standing(*story, "2.5 see A1 empty").went_out == "A"
    assert calls(*story, "2.5 see A1 down", "3 turn A 2H A1") == ["play A 8C"]


@pytest.mark.parametrize("doubt", ["", "?"])
@pytest.mark.parametrize("seen_at", [2.5, 3.8])
def test_a_slap_is_judged_after_joining_late_even_if_the_empty_pile_is_seen_afterwards(seen_at, doubt):
    lines = [f"{seen_at} see A1 empty", f"3.0 slap B C1 {doubt}", f"3.04 slap A C1 {doubt}"]
    story = "\n".join([CAMERA, RACE, spit_table(), "2 move A 8C A1 C2", *sorted(lines)])
    assert calls(story) == ["play A 8C", "slap B KD", "round_over"]
    assert cardref.judge(story).verdicts[-2].margin_ms == 40


def test_a_doubtful_slap_decides_nothing_while_the_round_may_not_be_over():
    assert calls(CAMERA, spit_table(), "2 move A 8C A1 C2", "3 slap A C1 ?")[-1] == "unsure A early-slap"


@pytest.mark.parametrize(("doubt", "heard"), [("", "illegal B early-slap"), ("?", "unsure B early-slap")])
def test_a_last_card_that_only_may_have_been_late_makes_no_slap_early(doubt, heard):
    table = [f"1 see {pile} empty" for pile in ("A2", "A3", "A4", "A5", "B3", "B4", "B5")]
    table += ["1 see A1 8C", "1 see B1 8D", "1 see B2 QS", "1 see C1 KD", "1 see C2 7H"]
    story = (CAMERA, "game spit", *table, "2 move B 8D B1 C2", f"2.1 move A 8C A1 C2 {doubt}", "3 slap B C1")
    assert calls(*story)[-2:] == ["late A 8C", heard]


def test_a_plain_slap_replaces_a_doubtful_one():
    assert calls(CAMERA, RACE, A_OUT, "41 slap B C2 ?", "43 slap A C1", since=41) == [
        "slap A KD",
        "round_over 11 41",
    ]


def test_a_slap_that_ended_the_round_unseen_is_no_foul():
    story = (CAMERA, AFTER_SPIT, "5 slap A C1")
    assert calls(*story) == ["illegal A early-slap"]
    assert calls(*story, DEALT.replace("0 deal", "40 deal")) == ["unsure A early-slap", "round_over"]


def test_a_hand_that_may_have_come_second_is_not_out_of_turn():
    story = (CAMERA, A_OUT, "41 slap B C1 +-0.01", "41.01 slap A C1 +-0.01")
    assert calls(*story, since=41) == ["slap A KD", "round_over 11 41"]


def test_joining_an_end_game_late_still_finds_the_winner():
    story = (spit_table(C1="2D", C2="empty"), "3 move B 7H spit C1", "4 move A 8C A1 C1", "5 see A1 empty")
    assert calls(*story)[-2:] == ["round_over 0 52", "game_over A"]


@pytest.mark.parametrize("slap", ["41 slap A C1", ""])
def test_a_round_whose_deal_was_not_seen_is_followed(slap):
    story = (
        CAMERA,
        A_OUT,
        slap,
        spit_table(70, C1="empty", C2="empty"),
        "71 move B 7H spit C1",
        "73 move A 8C A1 C1",
    )
    assert calls(*story)[-3:] == ["resync", "spit B 7H", "play A 8C"]
    assert standing(*story).round == 2


def test_gathering_the_cards_between_rounds_gives_no_verdicts():
    story = (
        CAMERA,
        A_OUT,
        "41 slap A C1",
        "43 see C1 empty",
        "44 move B 4D B2 C2",
        "45 twohands B",
        "55 see A1 2H",
    )
    story += ("60 move B 4S B4 B3", DEALT.replace("0 deal", "70 deal"))
    assert calls(*story, since=42) == []
    assert standing(*story).counts["A"]["dealt"] == 11


def test_joining_spite_and_malice_takes_the_first_mover_for_the_player_in_turn():
    story = (
        MALICE,
        malice_table(C1="4S"),
        "2 move B 5D hand C1",
        "3 move B 2D hand B1",
        "4 move B 6D hand C1",
    )
    assert calls(*story) == ["play B 5D", "discard B 2D", "illegal B 6D out-of-turn"]
    assert standing(*story).stock is None


def test_a_king_already_on_a_stack_is_fixed_by_the_next_card():
    story = (
        MALICE,
        malice_table(C1="KS"),
        "2 move A KH hand C1",
        "3 move A 7D hand C1",
        "4 move A 9D hand C1",
    )
    assert standing(*story[:3]).piles["C1"].needs is None
    assert calls(*story) == ["play A KH", "play A 7D", "illegal A 9D rank"]


def test_an_empty_pay_off_pile_wins_when_its_size_was_unknown():
    story = (MALICE, malice_table(C1="4S"), "2 move A 5H payoff C1", "3 see A payoff empty")
    assert calls(*story) == ["play A 5H", "game_over A"]


def test_a_complete_stack_may_lie_there_a_while():
    story = (MALICE, malice_table(C1="JS"), "2 move A QH hand C1", "3 see C1 QH", "4 see C1 empty")
    assert calls(*story) == ["play A QH"]


def test_a_missed_discard_is_not_held_against_the_next_player():
    story = (MALICE, CAMERA, A_STARTS, "2 move B AH hand C1", "3 move B 2H hand C1")
    assert calls(*story) == ["unsure B AH out-of-turn", "play B 2H"]
    assert calls(*story[:3], "2 see A1 9H", story[-1].replace("2H", "AH")) == [
        "resync",
        "resync",
        "play B AH",
    ]


def test_a_card_that_is_only_counted_does_not_make_a_slap_early():
    skipped = A_OUT.replace("39 turn A 9S A5\n40 move A 9S A5 C2", "39 twohands B ?")
    assert calls(skipped, "41 slap A C1")[-1] == "unsure A early-slap"
