"""Records as people type them, and records that cannot be true."""

import re

import pytest

import cardref
from cardref import BadInput, BadRecord, read_record, write_record
from referee.games import GAMES
from referee.record import MAX_RECORD_BYTES
from tests.referee.stories import A_STARTS, AFTER_SPIT, DEALT, MALICE, calls

PLAIN = f"game spit\nrule equal-rank on{AFTER_SPIT}65.2 move A TS A5 C2 ?\n66 twohands B\n67 see C1 down\n"


@pytest.mark.parametrize(
    "typed",
    [
        PLAIN.lower(),
        PLAIN.upper(),
        PLAIN.replace("TS", "10s"),
        PLAIN.replace("TS", "10♠\ufe0f").replace("QH", "Q♡"),
        PLAIN.replace(" ", "\t"),
        PLAIN.replace(" ", " \u00a0"),
        PLAIN.replace("\n", "  # a remark\n\n   \n"),
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace(".", ","),
        PLAIN.replace("65.2", "1:05.2"),
        PLAIN.replace("65.2", "0:01:05,2"),
        PLAIN.replace("65.2", "65.2s"),
        PLAIN.replace("equal-rank on", "Equal_Rank=yes"),
        PLAIN.replace("equal-rank on", "equal rank: on"),
        PLAIN.replace("twohands", "two hands").replace("down", "face down"),
        PLAIN.replace("8C 3D 3H", "8C, 3D, 3H,"),
        PLAIN.replace("A5 C2 ?", "from A5 to C2?"),
        PLAIN.replace("0 deal", "deal"),
        PLAIN.replace("game spit", ""),
        "\ufeff" + PLAIN,
        *(PLAIN.encode(code) for code in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        PLAIN.replace("A5 C2", "from A5 to the center pile 2"),
        PLAIN.replace("spit C1", "spit centre 1"),
    ],
    ids=lambda typed: "typed",
)
def test_a_record_reads_the_same_however_it_is_typed(typed):
    assert read_record(typed) == read_record(PLAIN)


def test_names_may_have_spaces_and_american_spelling():
    record = read_record("Game Spite and Malice\nrule center-stacks 4\nturn a 9h pay-off\nsee b pay off 2c")
    assert (record.game, record.rules) == ("spite-and-malice", {"centre-stacks": "4"})
    assert [event.pile for event in record.events] == ["payoff", "B payoff"]


def test_without_times_no_timing_rule_applies():
    story = AFTER_SPIT + "2 move B 8D B5 C2\n2 move A 6D A4 C2\n2 move A 6D C2 A4\n2 move B AS B3 C1\n"
    untimed = re.sub(r"(?m)^[\d.]+ ", "", story)
    assert calls(untimed, since=5) == ["play B 8D", "illegal A 6D rank", "take_back A 6D", "play B AS"]
    assert read_record(write_record(read_record(untimed))) == read_record(untimed)


@pytest.mark.parametrize(
    ("start", "line", "cause"),
    [
        (AFTER_SPIT, "2 mvoe A 8C A1 C2", "unknown word 'mvoe': did you mean move"),
        (AFTER_SPIT, "1.1 move A 8C A1 C2", "time runs backwards"),
        (AFTER_SPIT, "2 blind 1", "time runs backwards"),
        (AFTER_SPIT, "2 move A 8H A1 C2", "8♥ is not in A1"),
        (AFTER_SPIT, "2 move A 8C A5 C2", "8♣ is not in A5"),
        (AFTER_SPIT, "2 move A 8H A6 C2", "A6 is empty"),
        (AFTER_SPIT, "2 move A QH spit C2", "Q♥ is already in B1"),
        (AFTER_SPIT + "2 move A 6D A4 C2\n", "3 turn A 7H A4", "7♥ is already in C2"),
        (AFTER_SPIT, "2 turn A 2H A1", "where the 8♣ lay face up"),
        (AFTER_SPIT, "2 turn A 2H C1", "no card is turned up on C1"),
        (AFTER_SPIT, "2 move A 8C hand C2", "no pile called 'hand'"),
        (AFTER_SPIT, "2 move A 8C A1 C3", "only two centre piles"),
        (AFTER_SPIT, "2 move A 8C A1 A1", "cannot move from A1 to A1"),
        (AFTER_SPIT, "2 move A 2H spit A1", "only to the centre"),
        (AFTER_SPIT, "2 move A JK spit C1", "without jokers"),
        (AFTER_SPIT, "2 slap A A1", "only the centre piles"),
        (AFTER_SPIT, "2 move A 1C A1 C2", "'1c' is not a card"),
        (AFTER_SPIT, "2 move C 8C A1 C2", "not a player"),
        (AFTER_SPIT, "2 move A 8C A1 X2", "not a pile: write a name such as C1, C2, A1, spit"),
        (AFTER_SPIT, "2 move A 8C A1", "looks like this: move"),
        (AFTER_SPIT, "2", "nothing follows the time"),
        (AFTER_SPIT, "1:75 slap A C1", "not a time"),
        (AFTER_SPIT, "1e999 slap A C1", "not a time"),
        (AFTER_SPIT, "move A 8C A1 C2", "has no time"),
        (AFTER_SPIT, "2 slap A C1 confidence=2", "from 0 to 1"),
        (AFTER_SPIT, "rule hands 2", "before the first event"),
        (AFTER_SPIT, "2 cards 26 27", "share 52 cards"),
        (AFTER_SPIT, "2 " + "x" * 600, "at most 500 characters"),
        (AFTER_SPIT, "2 slap A", "say which centre pile: C1 or C2"),
        (AFTER_SPIT, "2 move A 8C A1 centre", "say which centre pile"),
        (AFTER_SPIT, "2 slap Ann C1", "write A or B, or say who sits where"),
        (AFTER_SPIT, '2 slap A "C1"', "looks like this"),
        ("game speed\n", "move A 5H C1", "looks like this: move A 2S hand C1"),
        ("game snap\nplayers Ann, ann\n", "slap Ann", "two players are called"),
        ("game snap\n", "move D 5H", "nobody sits at D"),
        ("game snap\n", "winner D", "nobody sits at D"),
        ("game spit\n", "name D Cy", "nobody sits at D"),
        ("game snap\n", "players A B C D E F G", "two to six names"),
        ("game snap\nplayers 3\n", "cards 26 26", "looks like this: cards 18 17 17"),
        ("game snap\n", "rule", "looks like this: rule (players|slaps)"),
        ("game snap\n", "forfeit match", "needs a winner"),
        ("game snap\nwinner draw\n", "cards-left 3", "needs a winner"),
        ("game snap\n", "best of 4", "odd number"),
        ("twohands A\n", "2 twohands B", "earlier moves have none"),
        ("cards 15 37" + DEALT, "2 move A 2H spit C1", "A has no spit cards left"),
        ("", "0 deal A 8C 8C 3H 6D TS", "8♣ is already in A1"),
        ("", "0 deal A 8C 3D", "holds 26 cards"),
        ("", "cards 0 52", "share 52 cards"),
        ("", "game whist", "unknown game 'whist'"),
        ("", "format 3", "newer cardref"),
        ("game spit\n", "rule payoff 5", "unknown house rule 'payoff'"),
        ("game spit\n", "rule finish fast", "choice or race"),
        ("game spit\nrule hands 1\n", "rule hands 2", "already 1"),
        (MALICE, "rule payoff 48", "1 to 47"),
        (MALICE, "0 deal A 8C", "no deal line"),
        (MALICE + A_STARTS, "1 turn A 2H payoff", "lay face up"),
        (MALICE + A_STARTS, "1 move A 2H hand payoff", "cannot go"),
    ],
    ids=lambda text: text[-12:],
)
def test_an_impossible_line_is_refused_with_its_number_and_cause(start, line, cause):
    with pytest.raises(BadRecord, match=cause) as refusal:
        cardref.judge(start + line)
    assert refusal.value.line == start.count("\n") + 1


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no game line"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not text"),
        ("game spit\nname A Анна".encode("cp1251"), "set Encoding to UTF-8"),
        (b"#" * (MAX_RECORD_BYTES + 1), "at most 10 MB"),
    ],
    ids=["empty", "picture", "code page", "huge"],
)
def test_what_is_no_record_is_refused(data, cause):
    with pytest.raises(BadInput, match=cause):
        read_record(data)


def test_every_kind_of_line_is_written_as_it_was_read():
    text = """format 2
game spit
rule finish race
source camera
id Ab-12
name A "Ann #1, ""the Flash"" Lee"
name B Björn O'Neil
date 2026-03-14T19:30:00+01:00
best-of 5
scoring cards
winner B
forfeit match
cards-left 7
assume game finish
cards 20 32
0.000 deal A 8C ?? 3H 6D TS ?
1.000 move A 7H spit C2 confidence=0.75 overrule=must-play-A
1.0166666666666666 turn B ?? B2
2.000 twohands B
3.000 handle A C1
4.000 slap A C1 +-0.008 winner=B
5.000 see A payoff down
6.000 blind 7.500
7.000 blind 7.500 "C1 was out of view # for a moment" overrule=unsure
7.600 draw A ?? stock
7.700 draw B 4D C1
7.800 declare B hearts
7.900 declare A "last card?"
8.000 cards 21 31
"""
    assert write_record(read_record(text)) == text


PARTY = """game ratscrew
rule players 3
name A Mary Ann
name B Bob
name D Mary
move A 5H hand C1
move B 5S hand C1
slap D C1 winner=D
take D C1
move A 2C hand C1
move A 2C C1 hand
see C1 empty
winner D
"""


@pytest.mark.parametrize(
    "typed",
    [
        PARTY.replace("ratscrew", "ERS"),
        PARTY.replace("rule players 3", "rule player three"),
        PARTY.replace("rule players", "players"),
        PARTY.replace("rule players 3\n", ""),
        "game ratscrew\nPlayers: Mary Ann, Bob and Mary\n" + PARTY.partition("D Mary\n")[2],
        PARTY.replace("move A", "move mary  ann").replace("slap D", "slap Mary:").replace("=D", "=Mary"),
        PARTY.replace("winner D", "Winner: Mary"),
        PARTY.replace(" hand C1", "").replace("D C1", "D").replace("see C1", "see"),
        PARTY.replace("hand C1", "C1").replace("C1 hand", "to hand"),
        PARTY.replace("hand C1", "hand").replace("C1 hand", "from C1"),
        PARTY.replace("C1", "centre"),
        PARTY.replace("C1", "the Center"),
        PARTY.replace("hand C1", "to the pile from hand"),
        PARTY.replace("move B 5S hand C1", "turn Bob 5S"),
    ],
    ids=lambda typed: "typed",
)
def test_names_stand_for_seats_and_the_only_pile_may_be_left_out(typed):
    assert read_record(typed) == read_record(PARTY)


@pytest.mark.parametrize("players", range(2, 7))
def test_every_seat_has_a_count_and_can_be_overruled(players):
    seats = "ABDEFG"[:players]
    counts = " ".join(["10"] * players)
    record = read_record(
        f"game snap\ncards {counts}\n1 move A 5H\n2 slap {seats[-1]} overrule=false-slap-{seats[-1]}"
        f"\n3 cards {counts}"
    )
    judgement = cardref.judge(record)
    assert [verdict for verdict in judgement.verdicts if verdict.kind == "illegal"] == []
    assert judgement.standing.counts == {seat: {"cards": 10} for seat in seats}
    assert read_record(write_record(record)) == record


def test_text_from_a_record_cannot_rewrite_a_terminal():
    record = read_record('game snap\nname A \x1b[2JAnn\x07\n1 blind 2 "\x9b2Jdark"\n\x1a')
    assert (record.names["A"], record.events[0].cause) == ("[2JAnn", "2Jdark")


def test_a_seat_is_never_taken_for_a_name():
    assert read_record("game snap\nname A B\nname B A\nmove A 5H").events[0].player == "A"


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_the_example_in_an_error_is_a_line_of_that_game(game):
    keywords = ["rule", "waive", "cards", "move", "see"] + ["slap"] * game.layout().slaps
    for keyword in keywords:
        with pytest.raises(BadRecord, match="looks like this") as refusal:
            read_record(f"game {game.name}\n{keyword}")
        cardref.judge(f"game {game.name}\n" + refusal.value.cause.partition(": ")[2])


def test_format_1_keeps_its_marked_headings_and_the_rules_of_its_time():
    old = "format 1\ngame slapjack\n#: name A Ann #1\n#: date 2026-03-14\n#: winner B\n#: date of birth\n"
    record = read_record(old)
    assert (record.names, record.played.day, record.winner) == ({"A": "Ann #1"}, 14, "B")
    assert record.rules == {"penalty": "burn", "out-of-cards": "slap-in"}
    assert "#:" not in write_record(record)
    assert read_record(write_record(record)) == record
    assert read_record(old.replace("format 1", "")).rules == {}
