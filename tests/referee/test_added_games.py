"""A separate package can add a whole game: the Crazy Eights of docs/adding-a-game.md."""

import json
import re
from dataclasses import replace
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import cardref
from cardref.cli import main
from referee import games
from referee.cards import DECK
from tests.referee.installing import crazy_eights, installed  # noqa: F401
from tests.referee.manual import page

pytestmark = pytest.mark.usefixtures("crazy_eights")
STARTED = "game crazy-eights\n{}\nturn B 9C\n"


def calls(lines, headings=""):
    verdicts = cardref.judge(STARTED.format(headings) + lines.replace("; ", "\n")).verdicts
    return "; ".join(" ".join(filter(None, (v.kind, v.player, v.rule))) for v in verdicts[1:])


def test_the_page_ends_as_it_says(request, capsys):
    exec(request.getfixturevalue("crazy_eights"), {})
    assert main(["judge", "eights.game", "--json"]) == 0
    sentences = [json.loads(line)["sentence"] for line in capsys.readouterr().out.splitlines()]
    assert sentences[4:8] == [
        "Red says diamonds.",
        "Blue's K♠ is a foul: wrong rank or suit.",
        "Blue's K♠ goes back.",
        "Blue draws a card.",
    ]


@pytest.mark.parametrize(
    ("headings", "lines", "expected"),
    [
        ("", "draw A; draw A; move A 2C", "draw A; draw A; play A"),
        ("", "draw A; move B 2C", "draw A; illegal B out-of-turn"),
        ("rule draw once", "draw A; move B 2C", "draw A; play B"),
        ("rule draw once\nwaive overdraw", "draw A; draw A", "draw A; draw A"),
        ("players 3", "move B 2C; move A 3C", "play B; illegal A out-of-turn"),
        ("players 3\nassume players", "move B 2C; move A 3C", "play B; unsure A out-of-turn"),
        ("", "move A 8S; move B 2H", "play A; play B"),
        ("", "move A 8S; declare A clubs ?; move B 2H", "play A; declare A; play B"),
        ("", "move A 2H; move B 3H", "illegal A rank; play B"),
        ("", "move A 2H ?; move B 3S", "unsure A rank; unsure B rank"),
        ("", "move A ??; move B 3S", "unsure A; unsure B"),
        ("", "move A 2C; move A 2C to hand", "play A; illegal A no-take-back"),
        ("", "move A 2C; blind; move A 3C", "play A; unsure; play A"),
        ("", "move A 2C; see 5C; move A 3C", "play A; resync; play A"),
        (
            "cards 1 5",
            "move A 2H; move A 2H to hand; move A 2C",
            "illegal A rank; take_back A; play A; game_over A",
        ),
        ("cards 1 5", "move A 2H; move B 3H", "illegal A rank; play B"),
        ("cards 1 5", "draw A ?; move A 2C; move B 3C; move A 4C", "draw A; play A; play B; play A"),
        ("cards 1 5", "blind; cards 1 5; move A 2C", "unsure; play A; game_over A"),
        ("cards 1 5", "move A 2C; cards 2 5; move B 3C", "play A; play B"),
        ("cards 1 5", "move A 2C ?", "play A"),
        ("cards 1 5", "move A 2H overrule=rank-A", "play A; game_over A"),
        ("cards 1 5", "move A ?? stock hand; move A 2C", "draw A; play A"),
        ("cards 1 5\nsource camera", "move A 2C; move B 3C", "play A; play B"),
        ("cards 1 5", "move A 2C; turn A 2C; move B 3C", "play A; game_over A; play A; play B"),
        ("cards 25 26", "move A 2C; draw B; move B 9C", "play A; draw B; play B"),
    ],
)
def test_it_is_refereed_by_its_rulebook_and_with_doubt(headings, lines, expected):
    assert calls(lines, headings) == expected


def test_a_card_that_goes_back_leaves_the_turn_and_the_suit_as_they_were():
    lines = "move A 8S; declare A hearts; move B 2S; move B 2S to hand; "
    assert calls(lines + "move A 3H").endswith("illegal A out-of-turn")
    assert calls(lines + "move B 3S").endswith("take_back B; illegal B rank")


def test_the_first_card_is_the_starter_and_comes_from_no_hand():
    standing = cardref.judge("game crazy-eights\nmove A 9C hand C1").standing
    assert (standing.counts[cardref.Player.A], standing.stock) == ({"cards": 5}, 41)


def test_nobody_is_counted_out_of_a_game_whose_deal_was_not_seen():
    plays = "".join(f"move {'AB'[n % 2]} {rank}C\n" for n, rank in enumerate("234567TJQK"))
    standing = cardref.judge(f"game crazy-eights\nsee C1 9C\n{plays}").standing
    assert (standing.winner, standing.why_uncounted) == (None, "The deal was not seen.")


@pytest.mark.parametrize(
    "line", ["declare A hearts", "slap A", "move A 2C stock C1", "move A 9C", "cards 30 30"]
)
def test_what_cannot_have_happened_is_refused(line):
    with pytest.raises(cardref.BadRecord, match="line 4"):
        calls(line)


@settings(max_examples=25, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.permutations(DECK), st.integers(2, 6))
def test_honest_players_are_never_accused_and_the_first_with_no_cards_wins(stock, players):
    hands = {seat: [stock.pop() for _ in range(5)] for seat in cardref.SEATS[:players]}
    pile, turn = [stock.pop()], 0
    lines, suit = [f"game crazy-eights\nplayers {players}\nturn A {pile[0]}"], pile[0].suit
    while all(hands.values()) and len(lines) < 300:
        seat = cardref.SEATS[turn % players]
        fitting = [each for each in hands[seat] if each.suit is suit or each.rank in (8, pile[-1].rank)]
        if fitting:
            hands[seat].remove(card := fitting[0])
            pile, turn, suit = [*pile, card], turn + 1, card.suit
            lines.append(f"move {seat} {card}")
            if card.rank == 8 and hands[seat]:
                suit = hands[seat][0].suit
                lines.append(f"declare {seat} {suit.name}")
        else:
            stock, pile = (stock, pile) if stock else (pile[:-1], pile[-1:])
            hands[seat].append(stock.pop())
            lines.append(f"draw {seat}")
    record = cardref.read_record("\n".join(lines))
    judgement = cardref.judge(record)
    assert {verdict.kind for verdict in judgement.verdicts} <= {"play", "draw", "declare", "game_over"}
    assert judgement.standing.counts == {seat: {"cards": len(hand)} for seat, hand in hands.items()}
    assert judgement.standing.stock == len(stock)
    assert judgement.standing.winner == next((seat for seat, hand in hands.items() if not hand), None)
    assert cardref.read_record(cardref.write_record(record)) == record

    # A camera's log may hold anything, in any order.
    times = [event.t for event in record.events]
    backwards = [replace(event, t=t) for event, t in zip(record.events, reversed(times), strict=True)]
    assert cardref.judge(replace(record, events=backwards, camera=True)).verdicts


def test_a_broken_package_is_only_reported(tmp_path, caplog):
    (folder := tmp_path / "other").mkdir()
    (folder / "pyproject.toml").write_text(
        '[project]\nname = "broken"\nversion = "1"\nentry-points."cardref.games".broken = "nowhere:GAME"'
    )
    with installed(folder):
        assert games.find_game("Crazy Eights").name == "crazy-eights"
    assert "the game broken could not be loaded" in caplog.text


@pytest.mark.parametrize("imports", ["as released", "public"])
def test_a_game_with_a_referee_of_its_own_is_judged(imports):
    """The example of the released manual, which asserts its own verdicts."""
    program = page("tests/released/files/higher.txt")
    if imports == "public":
        program = re.sub(r"from referee\S* import (?!GAMES)", "from cardref import ", program)
        program = program.replace("import Table", "import KnownTable as Table").replace(
            "from cardref import the, who, whose",
            "from cardref import phrases\nthe, who, whose = phrases.the, phrases.who, phrases.whose",
        )
    with patch.dict(games.GAMES):
        exec(program, {})


def test_a_game_may_be_named_by_its_title():
    assert games.find_game("Egyptian Rat Screw").name == "ratscrew"
