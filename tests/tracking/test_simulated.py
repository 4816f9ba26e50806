"""Honest simulated games in which a slip of the camera's looks like a foul."""

import pytest

from benchmarks.games import honest
from benchmarks.watching import referee
from datasets.games import RenderedGame, Settings

SLIPS = {
    "a card slides out from under a heap": (40041, 22),
    "an uncovered card passes for a discard": (40040, 28),
    "a late card is taken off one that lies aside": (40021, 28),
    "a card lands unseen between the heaps": (40144, 35),
}


@pytest.mark.parametrize(("seed", "seconds"), SLIPS.values(), ids=SLIPS)
def test_nobody_is_accused(seed, seconds):
    game = RenderedGame(Settings.varied(seed, **honest(seed), seconds=seconds))
    tally = referee(game, simulated=True).tally
    assert tally["found plays"] >= 2
    assert tally["extra fouls"] == 0
