"""Which game is refereed when nobody says, or says the wrong one."""

import pytest

from cardref.choosing import GameCheck, Recogniser, chosen_or_not, game_by_play, settle_game
from cardref.settings import Settings
from referee.errors import BadInput
from referee.record import read_record

SLAPPING = ("ratscrew", "slapjack", "snap")
ANY = chosen_or_not(None, {})


def pairs_slapped(count):
    """Snap, in which A slaps each pair."""
    lines = (
        f"{4 * n + 1} move A {n + 2}H hand C1\n{4 * n + 2} move B {n + 2}C hand C1\n{4 * n + 2.4} slap A C1"
        for n in range(count)
    )
    return read_record("\n".join(["game snap", *lines])).events


def test_a_game_is_recognised_only_once_it_holds_steady():
    recogniser = Recogniser()
    seen = [(0, ("speed",)), (0.3, ("spit",)), (0.6, ("spit",)), (0.9, ("spit",))]
    assert [recogniser.see(*each) for each in seen] == [(), (), (), ("spit",)]


@pytest.mark.parametrize(
    ("games", "game", "assumed"),
    [
        (("spit",), "spit", ("finish",)),
        (("speed",), "speed", ()),
        (("spite-and-malice",), "spite-and-malice", ("payoff",)),
        (SLAPPING, "ratscrew", ("game", "players")),
        ((), "spit", ("game", "finish")),
    ],
)
def test_what_the_table_cannot_tell_is_marked_as_assumed(games, game, assumed):
    settled = settle_game(games, ANY)
    assert (settled.game, settled.assumed) == (game, assumed)


def test_what_was_played_last_fills_in_unless_it_was_itself_a_guess():
    snap = Settings(game="snap", rules={"burn": "2", "players": "3"})
    history = [None, Settings(), Settings(game="slapjack", assumed=("game",)), snap]
    settled = settle_game(SLAPPING, ANY, history)
    assert (settled.game, settled.rules, settled.assumed) == ("snap", snap.rules, ())
    assert settle_game(["spit"], ANY, [Settings(assumed=("finish",))]).assumed == ("finish",)
    assert settle_game((), ANY, [snap]).assumed == ("game",)


def test_people_outrank_the_table_and_the_table_outranks_the_last_game():
    history = [Settings(game="snap", rules={"players": "3"})]
    assert len(settle_game(SLAPPING, ANY, history, players=4).players) == 4
    assert len(settle_game(SLAPPING, ANY, history, {"players": "5"}, players=4).players) == 5
    race = settle_game((), ANY, history, {"finish": "race"})
    assert (race.game, race.rules["finish"], race.assumed) == ("spit", "race", ())
    assert settle_game(["speed"], ANY, rules={"finish": "race"}).game == "speed"


def test_three_cannot_play_a_game_for_two():
    rules = {"players": "3"}
    with pytest.raises(BadInput, match="looks like Speed, which is for 2 players"):
        settle_game(["speed"], chosen_or_not(None, rules), rules=rules)


def test_a_chosen_game_is_wrong_only_if_the_table_never_shows_it():
    check = GameCheck("spit")
    for t in range(5):
        check.see(t, ["speed"])
    assert (check.other, check.is_certain) == (("speed",), False)
    check.see(30, ["speed"])
    assert check.is_certain
    for t, games in enumerate([["spit"], SLAPPING, SLAPPING], 31):
        check.see(t, games)
    assert check.other == ()


def test_play_tells_slapping_games_apart_but_a_few_fouls_do_not():
    slapjack = Settings(game="slapjack")
    many, one = pairs_slapped(5), pairs_slapped(1)
    assert game_by_play(slapjack, many, lambda *_: many) in (("snap",), ("ratscrew",))
    assert game_by_play(slapjack, one, lambda *_: one) == ()
    assert game_by_play(Settings(game="snap"), many, lambda *_: many) == ()


def test_on_a_guessed_finish_the_tracker_hears_both_hands():
    guessed, told = (settle_game(["spit"], ANY, rules=rules) for rules in ({}, {"finish": "choice"}))
    assert (guessed.rules_to_follow["finish"], told.rules_to_follow["finish"]) == ("race", "choice")
    assert "finish" not in settle_game(SLAPPING, ANY).rules_to_follow


def test_a_count_of_packs_is_a_guess_unless_as_many_played_last():
    history = [Settings(game="snap", rules={"players": "3"})]
    assert [settle_game(SLAPPING, ANY, history, players=n).assumed for n in (3, 4)] == [(), ("players",)]
