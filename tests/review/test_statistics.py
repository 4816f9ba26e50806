from dataclasses import replace

from cardref.reviews.charts import charts
from cardref.reviews.markup import html
from cardref.saved.statistics import measure
from referee.cards import A, B
from referee.record import read_record

DEALT = """
game spit
0.0 deal A 5H 6C 9D 2S QD
0.0 deal B 3C 9S 9H 9C KC
1.0 move A 4H spit C2
1.0 move B JD spit C1
"""
SPIT = """
1.5 move A 5H A1 C2
1.7 move B 3C B1 C2   # late
2.0 move B 3C C2 B1
3.0 move A 6C A2 C2
3.2 turn A 8D A2
5.5 move A QD A5 C1
5.7 turn A 8S A5
6.4 move B KC B5 C1
6.6 turn B 4S B5
7.0 move B 9S B2 C1   # a foul
"""
MALICE = """
game spite-and-malice
0.0 turn A 2H payoff
0.0 turn B AC payoff
1.0 move A AS hand C1
3.0 move A 2H payoff C1
3.5 turn A 3D payoff
4.0 move A 9C hand A1   # the 3 would have gone
5.0 move B AC payoff C2
5.5 turn B 9H payoff
7.0 move B 8C hand B1
"""


def measured(text):
    record = read_record(text)
    return measure(record.game, dict(record.rules), record.events)


def test_a_round_of_spit_is_counted_for_each_player():
    a, b = measured(DEALT + SPIT).whole.players.values()
    assert (a.plays, a.plays_per_minute, a.longest_run, a.races_won, a.fouls) == (3, 30, 3, 1, 0)
    assert (b.plays, b.plays_per_minute, b.longest_run, b.races_won, b.fouls) == (1, 10, 1, 0, 1)
    # A waits 0.5 s after the spit, 1 s after the late card has gone back, and 2.5 s after that play.
    assert (a.reaction_seconds, b.reaction_seconds) == (1.0, 0.9)
    assert a.cards_left == ((1.0, 15), (1.5, 14), (3.0, 13), (5.5, 12))
    assert a.payoff_missed is None


def test_a_card_is_overlooked_only_after_two_seconds_in_view():
    def overlooked(lines):
        return measured(DEALT + lines).whole.players[B].overlooked

    assert overlooked("3.5 move A 5H A1 C2") == 1
    assert overlooked("2.5 move A 5H A1 C2") == 0
    assert overlooked("1.2 blind 3.4\n3.5 move A 5H A1 C2") == 0


def test_spite_and_malice_counts_pay_off_plays_made_and_missed():
    a, b = measured(MALICE).whole.players.values()
    assert (a.payoff_played, a.payoff_missed, a.longest_run, a.reaction_seconds) == (1, 1, 2, 2.0)
    assert (b.payoff_played, b.payoff_missed, b.overlooked, b.slaps_won) == (1, 0, None, None)
    assert [count for _, count in a.cards_left] == [20, 19]


def test_each_round_has_its_own_figures_and_the_pause_between_is_not_playing_time():
    statistics = measured("""
        game spit
        rule finish race
        cards 2 50
        0 deal A 5H 6C
        0 deal B 9S 9H 9C 9D KC
        1 move B 4H spit C1
        2 move A 5H A1 C1
        4 move A 6C A2 C1
        5 slap B C1
        60 deal A 2H 2C 2D
        60 deal B 9S 9H 9C 9D KC
        61 move B TH spit C1
        64 move B 9S B1 C1
    """)
    first, second = statistics.rounds
    assert [each.players[A].plays for each in (first, second)] == [2, 0]
    assert [each.players[B].slaps_won for each in (first, second)] == [1, 0]
    assert statistics.whole.players[A].plays_per_minute == 20
    assert "Round 2" in html(charts(statistics, (), {A: "Ann", B: "Bob"}))


def test_the_line_of_cards_left_breaks_while_the_count_is_not_known():
    statistics = measured(DEALT + SPIT)
    players = statistics.whole.players
    players[A] = replace(players[A], cards_left=((1, 15), (2, None), (4, 12)))
    line = charts(statistics, (), {A: "Ann", B: "Bob"}).find(".//figure/svg/path[@data-player='A']").get("d")
    assert [letter for letter in line if letter.isalpha()] == ["M", "H", "M", "H"]


def test_a_game_with_no_play_has_no_charts():
    assert "No card was played" in html(charts(measured("game spit"), (), {A: "Ann", B: "Bob"}))


def test_a_slapping_game_counts_reactions_slaps_and_piles():
    text = "game snap\n1 move A 7H hand C1\n2 move B 7C hand C1\n2.4 slap A C1\n4 move A 2C hand C1"
    a, b = measured(text).whole.players.values()
    assert (a.reaction_seconds, a.slaps_won, a.piles_won, b.piles_won, a.races_won) == (0.4, 1, 1, 0, None)
    assert a.cards_left == ((1, 25), (2.4, 27), (4, 26))
