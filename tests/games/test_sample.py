from itertools import pairwise
from pathlib import Path

import av

from datasets.games import RenderedGame
from datasets.games.sample import SETTINGS

SAMPLE = Path(__file__).parents[2] / "cardref" / "sample"


def test_the_shipped_sample_is_the_game_that_its_command_makes():
    game = RenderedGame(SETTINGS)
    assert (SAMPLE / "spit.game").read_text(encoding="utf-8") == game.record
    with av.open(str(SAMPLE / "spit.mp4")) as container:
        assert abs(container.duration / av.time_base - game.seconds) < 0.1
    assert (SAMPLE / "spit.mp4").stat().st_size < 5_000_000


def test_the_sample_shows_off_the_referee():
    said = {verdict["kind"] for verdict in RenderedGame(SETTINGS).truth}
    assert {"illegal", "take_back", "late", "stall", "slap", "round_over"} <= said


def test_the_sample_is_as_brisk_as_real_play():
    plays = [verdict for verdict in RenderedGame(SETTINGS).truth if verdict["kind"] == "play"]
    assert sum(a["pile"] == b["pile"] and b["t"] - a["t"] < 0.45 for a, b in pairwise(plays)) >= 5
