"""The scripted players, checked by the referee and by where their cards really lie."""

from itertools import pairwise

import pytest

from datasets.games import CARD_FOULS, HAND_FOULS, MALICE, SPIT, RenderedGame, Settings
from datasets.games.malice import play_malice
from datasets.games.motion import AIR
from datasets.games.spit import play_spit
from referee.errors import BadInput

FOULS = [(game, foul) for game, fouls in CARD_FOULS.items() for foul in fouls]


def kinds(game):
    return [verdict["kind"] for verdict in game.truth]


def test_a_seed_always_gives_the_same_game():
    first, again, other = (RenderedGame(Settings.varied(seed)).record for seed in (1, 1, 2))
    assert first == again != other


def test_forcing_one_setting_leaves_the_rest():
    assert Settings.varied(5, tilt=70).pace == Settings.varied(5).pace


@pytest.mark.parametrize("game", [SPIT, MALICE])
@pytest.mark.parametrize("seed", range(15))
def test_honest_players_are_never_called(game, seed):
    said = kinds(RenderedGame(Settings.varied(seed, game=game, rounds=2)))
    assert not {"illegal", "unsure", "resync"} & set(said)
    assert said[-1] in ("round_over", "game_over")


@pytest.mark.parametrize("stand", [False, True])
@pytest.mark.parametrize(("game", "foul"), FOULS + [(SPIT, foul) for foul in HAND_FOULS])
def test_each_foul_can_be_forced(game, foul, stand):
    called = []
    for seed in range(4):
        settings = Settings(seed, game, payoff=8, fouls=(foul,), fouls_stand=stand)
        called += [verdict["rule"] for verdict in RenderedGame(settings).truth if "rule" in verdict]
    assert set(called) == {foul}


def test_a_foul_is_taken_back_or_left_to_stand():
    assert "take_back" in kinds(RenderedGame(Settings(fouls=("rank",))))
    assert "take_back" not in kinds(RenderedGame(Settings(fouls=("rank",), fouls_stand=True)))


def test_a_card_that_loses_a_race_is_late_and_goes_back():
    said = [kind for seed in range(4) for kind in kinds(RenderedGame(Settings(seed, races=1)))]
    assert said.count("late") == said.count("take_back") > 0


@pytest.mark.parametrize("finish", ["choice", "race"])
def test_a_whole_game_is_played_to_a_winner(finish):
    said = kinds(RenderedGame(Settings(rounds=80, handicap=0.5, finish=finish)))
    assert said.count("round_over") > 1
    assert said.count("game_over") == 1
    assert said[-1] == "game_over"


def test_a_slap_race_has_the_chosen_margin():
    game = RenderedGame(Settings(finish="race", slap_margin=0.035, start="last-cards"))
    slap = next(verdict for verdict in game.truth if verdict["kind"] == "slap")
    assert (slap["player"], slap["margin_ms"]) == (game.slaps[0][1], pytest.approx(35, abs=1))


def test_the_later_hand_lies_on_top():
    stage = play_spit(Settings(finish="race", slap_margin=0.01))
    (_, first), (t, second) = sorted(stage.lines)[-2:]
    layers = {seat.player: seat.hand.track.at(t + 0.1).layer for seat in stage.seats}
    assert layers[second.split()[1]] > layers[first.split()[1]]


def test_a_recording_that_starts_mid_round_opens_with_what_is_on_the_table():
    game = RenderedGame(Settings(start="mid-round"))
    assert "deal" not in game.record
    assert game.record.count("0.000 see") == 12
    assert all("cards" not in verdict for verdict in game.truth)


@pytest.mark.parametrize("game", [SPIT, MALICE])
@pytest.mark.parametrize("seed", range(8))
def test_each_recorded_card_lands_face_up_on_top_when_the_record_says(game, seed):
    settings = Settings.varied(seed, game=game, fouls=CARD_FOULS[game], fouls_stand=seed % 2 == 1)
    stage = (play_spit if game == SPIT else play_malice)(settings)
    for t, line in stage.lines:
        if line.startswith(("move", "turn")) and not line.endswith(" hand"):
            moments = [(piece.name, piece.track.at(t + 0.021)) for piece in stage.pieces]
            latest = [(name, m) for name, m in moments if t - 0.001 < m.layer < t + 0.021 < AIR]
            landed = any(name == line.split()[2] and m.pose.face == 1 for name, m in latest)
            flying = [name for name, m in moments if m.layer > AIR and m.pose.face > 0.5]
            turned_on_its_way = (
                settings.turn_and_play and line.startswith("turn") and line.split()[2] in flying
            )
            assert landed or turned_on_its_way, line


@pytest.mark.parametrize("seed", range(4))
def test_hands_move_at_human_speeds(seed):
    stage = play_spit(Settings.varied(seed, brisk=False, pace=1, handicap=1))
    times = [stage.dealt_at + step / 30 for step in range(int(30 * (stage.free_at - stage.dealt_at)))]
    for seat in stage.seats:
        poses = [seat.hand.track.at(t).pose for t in times]
        metres_a_second = max(a.distance(b) for a, b in pairwise(poses)) * 30 * 0.089
        assert 1 < metres_a_second < 4.5


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"game": "whist"}, "no game is called whist"),
        ({"fouls": ("out-of-turn",)}, "spit has no foul called out-of-turn"),
        ({"fouls": ("handled-pile",), "finish": "race"}, "need finish=choice"),
        ({"cards": (20, 20)}, "make 52"),
        ({"players": 3}, "up to 6 in a slapping game"),
        ({"game": "snap", "players": 3, "cards": (26, 26)}, "a count for each player"),
        ({"fps": 0}, "above 0"),
    ],
)
def test_settings_that_cannot_be_played_are_refused(wrong, cause):
    with pytest.raises(BadInput, match=cause):
        Settings(**wrong)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("game", ["speed", "ratscrew", "slapjack", "snap"])
def test_honest_players_of_the_other_games_are_never_called(game, seed):
    players = 2 if game == "speed" else 2 + seed
    played = RenderedGame(Settings.varied(seed + 10, game=game, feints=0.2, players=players, size=(320, 180)))
    said = set(kinds(played))
    assert not {"illegal", "unsure", "resync"} & said
    assert said >= ({"spit", "play"} if game == "speed" else {"play", "slap", "pile_won"})
    assert played.picture(5).shape == (180, 320, 3)
