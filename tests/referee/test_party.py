"""The slapping games round a table of up to six: one test for each sentence of their rules."""

import pytest

import cardref
from cardref import BadRecord
from referee.games import find_game
from tests.referee.stories import calls, standing
from tests.referee.test_slapping import after, turned


def table(game="snap", cards="", **rules):
    players = len(cards.split()) or 3
    lines = [f"rule {name} {value}" for name, value in ({"players": players} | rules).items()]
    return "\n".join([f"game {game}", *lines, *([f"cards {cards}"] if cards else [])])


def stands(head, cards="", *lines):
    return standing(head, turned(*cards.split()), *lines)


def held(now):
    return [counts["cards"] for counts in now.counts.values()]


def slap_of(head, cards, *lines):
    verdicts = cardref.judge("\n".join([head, turned(*cards.split()), *lines])).verdicts
    return next(verdict for verdict in verdicts if verdict.kind == "slap")


@pytest.mark.parametrize(
    "players, counts", [(2, [26] * 2), (3, [18, 17, 17]), (5, [11, 11, 10, 10, 10]), (6, [9] * 4 + [8] * 2)]
)
def test_the_deck_is_dealt_round_from_a(players, counts):
    assert held(stands(table(players=players))) == counts


@pytest.mark.parametrize("cards, won", [("5 7 8", "6 6 8"), ("36 36 36", "37 35 36")])
def test_a_deck_has_from_20_to_108_cards(cards, won):
    assert after("A5H B5C", "3 slap A C1", head=table(cards=cards))[-1] == f"pile_won A {won}"


@pytest.mark.parametrize("cards", ["5 7 7", "36 36 37", "0 20 20"])
def test_other_decks_are_refused(cards):
    with pytest.raises(BadRecord, match="line 3"):
        cardref.judge(table(cards=cards))


def test_only_a_big_deck_has_twins_but_any_may_have_two_jokers():
    assert after("A5H B5H", "3 slap D C1", head=table(cards="36 36 32"))[0] == "slap D 5H"
    assert after("AJK BJK", "3 slap D C1", head=table())[0] == "slap D JK"
    with pytest.raises(BadRecord, match="only one"):
        after("A5H B5H", head=table())


@pytest.mark.parametrize("source", ["", "source camera"])
def test_the_players_own_count_changes_the_deck_in_play(source):
    lines = "3 slap A C1", "4 take A C1", "5 cards 20 15 15", "6 move A 2C hand C1"
    now = stands(f"{table()}\n{source}", "A5H B5C", *lines)
    assert (held(now), now.piles["C1"].count) == ([19, 15, 15], 1)


def test_a_rematch_is_dealt_from_the_same_deck():
    now = stands(table(cards="19 1"), "A5H B5C", "3 slap A C1", "30 move B 2C hand C1")
    assert held(now) == [10, 9]


def test_an_empty_seat_cannot_play():
    with pytest.raises(BadRecord, match="line 3"):
        after("E5H", head=table())
    move = cardref.Move(1, cardref.Player.D, None, "spit", "C1", id="stray")
    assert cardref.judge(cardref.Record("spit", {}, (move,), camera=True)).verdicts[0].kind == "unsure"


def test_anyone_starts_and_the_turn_passes_clockwise():
    said = calls(table(players=6), turned("F2H", "G9C", "A4S", "D7S"), since=0)
    assert said == ["play F 2H", "play G 9C", "play A 4S", "illegal D 7S out-of-turn"]


def test_play_goes_on_from_a_card_that_stands_out_of_turn():
    assert stands(table(players=4), "A2H D9C").turn == "E"
    assert stands(table(players=4), "A2H D9C", "3 move D 9C C1 hand").turn == "B"


def test_a_player_with_no_cards_is_passed_over():
    assert stands(table(cards="10 1 9"), "A5H B9C D2S A7H").turn == "D"


def test_every_hand_that_raced_gets_a_time_and_the_margin_is_to_the_second():
    slap = slap_of(table(players=4), "A5H B5C", "2.4 slap E C1", "2.48 slap A C1", "2.7 slap D C1")
    assert (slap.player, slap.margin_ms) == ("E", 80)
    assert [tuple(hand.values()) for hand in slap.to_json()["hands"]] == [
        *(("E", 400, 0), ("A", 480, 80), ("D", 700, 300))
    ]


def test_hands_that_cannot_be_told_apart_have_no_order_and_win_no_cards():
    lines = "2.4 slap D C1", "2.5 slap B C1", "2.55 slap A C1 +-0.2"
    slap = slap_of(table(), "A5H B5C", *lines)
    assert (slap.player, slap.hands, slap.reaction_ms) == (None, (), None)
    assert held(stands(table(), "A5H B5C", *lines)) == [17, 16, 17]
    settled = slap_of(table(), "A5H B5C", *lines[:2], f"{lines[2]} winner=A")
    assert (settled.player, settled.settled, settled.hands) == ("A", True, ())


def test_a_dead_heat_puts_nobody_out():
    head = table("slapjack", "10 1 9")
    assert after("A5H B9C DJS", "4 slap A C1", "4 slap B C1", "5 take B C1", head=head) == [
        *("slap JS", "pile_won B 9 3 8")
    ]


def test_a_false_slap_costs_no_more_than_the_player_has_and_burned_cards_make_no_pattern():
    head = table(cards="10 2 8", burn=3)
    assert after("A5H", "2 slap B C1", "3 move D 5C hand C1", "4 slap A C1", head=head)[1:] == [
        *("play D 5C", "slap A 5C", "pile_won A 13 0 7")
    ]


@pytest.mark.parametrize("slapper, counts, payee", [("D", [18, 17, 16], "A"), ("A", [16, 18, 17], "B")])
def test_a_false_slap_pays_whoever_turned_the_top_card_or_else_the_next_player(slapper, counts, payee):
    story = "\n".join([table("slapjack"), turned("A5H"), f"2 slap {slapper} C1"])
    judged = cardref.judge(story)
    assert (held(judged.standing), judged.standing.turn) == (counts, "B")
    assert judged.verdicts[-1].sentence().endswith(f"give {payee} 1 card.")


def test_a_payment_passes_over_a_player_who_is_out():
    lines = "4 slap A C1", "5 move A 2H hand C1", "6 slap A C1"
    assert held(stands(table("slapjack", "10 1 9"), "A5H B9C DJS", *lines)) == [10, 0, 9]


def test_the_turn_stays_where_it_was_unless_its_player_now_has_no_cards():
    assert stands(table("slapjack", "10 1 9"), "A5H B9C D2S A7H", "5 slap A C1").turn == "D"
    assert stands(table("slapjack", "10 1 9"), "A5H", "5 slap B C1").turn == "D"


def test_a_court_card_in_an_answer_challenges_the_player_after():
    assert after("AKH B2C BJS D5S", "5 take B C1", head=table("ratscrew")) == ["pile_won B 17 19 16"]


def test_chances_that_are_left_go_to_the_next_player_with_cards():
    now = stands(table("ratscrew", "10 1 9"), "AKH B2C")
    assert (now.turn, now.prompts) == ("D", {"D": "2 chances left"})


def test_the_challenger_never_answers_and_wins_when_nobody_is_left():
    head = table("ratscrew", "18 1 1", **{"out-of-cards": "last-chance"})
    assert after("AAH B2C D5S", "4 take A C1", head=head) == ["pile_won A 20 0 0", "game_over A"]


def test_a_camera_too_counts_a_slapped_pile_as_its_takers_once_they_lead():
    lines = "3 slap A C1", "4 take D C1", "5 move D 9C hand C1"
    assert held(stands(f"{table()}\nsource camera", "A5H B5C", *lines)) == [17, 16, 18]


def test_whoever_takes_a_pile_wrongly_and_leads_keeps_it():
    lines = "4 take D C1", "5 move D 9C hand C1"
    assert held(stands(table("ratscrew"), "AJH B5C", *lines)) == [17, 16, 18]
    assert held(stands(table(), "A5H B5C", "3 slap A C1", *lines)) == [17, 16, 18]


def test_under_slap_in_nobody_is_ever_out():
    lines = "4 slap A C1", "5 move A 2H hand C1", "6 move D 2C hand C1", "7 slap B C1"
    assert after("A5H B9C D9S", *lines, head=table(cards="10 1 9"))[-1] == "pile_won B 11 2 7"


def test_under_slap_in_the_last_to_turn_wins_when_nobody_else_can():
    assert stands(table(cards="18 1 1"), "A5H B9C D2S A7H").prompts == {"A": "Take the pile"}


def test_a_last_chance_ends_when_another_player_wins_a_pile():
    lines = "4 slap A C1", "5 move A 2H hand C1", "6 slap B C1", "7 move D JH hand C1", "8 slap B C1"
    head = table("slapjack", "10 1 9")
    assert after("A5H B9C DJS", *lines, head=head)[2:] == ["play A 2H", "play D JH"]
    assert stands(head, "A5H B9C DJS", *lines).prompts == {"B": "Out"}


def test_in_slapjack_one_player_goes_on_alone_and_the_other_may_slap_back_in():
    said = after("A5H B9C B2S BJD", "5 slap A C1", head=table("slapjack", "1 51"))
    assert said == ["slap A JD", "pile_won A 4 48"]


def test_whoever_turned_last_wins_when_all_run_out():
    cards = " ".join(["A2H", "B2C", *(f"A{rank}{suit}" for rank in "345678" for suit in "CDH")])
    assert after(cards, "30 take A C1", head=table("slapjack", "19 1"))[-1] == "game_over A"


def test_each_game_has_its_own_defaults():
    rules = [find_game(name).rules() for name in ("ratscrew", "slapjack", "snap")]
    assert [(each["players"], each["penalty"], each["out-of-cards"]) for each in rules] == [
        *(("2", "burn", "slap-in"), ("2", "pay", "last-chance"), ("2", "burn", "slap-in"))
    ]


@pytest.mark.parametrize(
    "slaps, cards, wins",
    [
        ("jokers", "A5H BJK", True),
        ("jokers", "A5H BJH", False),
        ("tens", "AAH B9C", True),
        ("tens", "A5H B5C", True),
        ("tens", "A4H B2C D6S", False),
        ("tens", "A2H BTC", False),
        ("runs", "AAH B2C D3S", True),
        ("runs", "AAH BKC DQS", True),
        ("runs", "A9H BTC DJS", True),
        ("runs", "AKH BAC D2S", False),
        ("runs", "A3H B5C D4S", False),
        ("runs", "AQH BKC DJK", False),
    ],
)
def test_tens_runs_and_jokers(slaps, cards, wins):
    assert after(cards, "9 slap B C1", head=table(slaps=slaps))[0].startswith("slap" if wins else "illegal")


def test_a_camera_that_has_lost_count_learns_who_has_no_cards():
    said = calls(table(), "source camera\n0 see C1 KS", turned("A5H", "D9C", "A2S", "D7H"), since=0)
    assert said == ["play A 5H", "unsure D 9C out-of-turn", "play A 2S", "play D 7H"]


def test_a_camera_whose_count_is_wrong_does_not_accuse_a_player_every_lap():
    said = calls(table(), "source camera", turned("A5H", "D9C", "A2S", "D7H", "A3S", "D8H"), since=3)
    assert said == ["play A 2S", "play D 7H", "play A 3S", "play D 8H"]
