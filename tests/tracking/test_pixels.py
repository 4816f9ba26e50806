"""From pixels to verdicts, through the shipped networks, on composited video."""

from itertools import pairwise

import cv2
import numpy as np
import pytest

from benchmarks.watching import calls_shown, referee
from datasets.games import RenderedGame, Settings
from vision.detection.survey import ARM, Survey
from vision.media.frames import ImageFrame
from vision.table.observation import Observation
from vision.table.stabiliser import Steadier
from vision.watcher import TableWatcher


@pytest.mark.parametrize(
    "settings",
    [
        {"fouls": ("before-spit",), "knocks": 1},
        {"side_by_side": True, "mirrored": True},
        {"game": "spite-and-malice", "tilt": 30},
    ],
    ids=["knocked", "mirrored from the side", "spite and malice"],
)
def test_the_opening_of_a_game_is_followed_without_a_mistake(settings):
    outcome = referee(RenderedGame(Settings(seed=2, seconds=12, fps=15, pace=0.9, **settings)))
    assert outcome.tally["found plays"] >= 3
    assert (outcome.missed, outcome.extra) == ([], [])


def test_a_slap_race_gets_its_winner_and_margin():
    game = RenderedGame(Settings(seed=1, finish="race", start="last-cards", slap_margin=0.05))
    (call,) = [call for call in referee(game).calls if call["kind"] == "slap"]
    assert call["player"] == game.slaps[0][1]
    assert call["margin_ms"] == pytest.approx(50, abs=20)


def test_a_hurried_watcher_surveys_less_often_and_times_a_slap_as_well():
    game = RenderedGame(Settings(seed=1, finish="race", start="last-cards", slap_margin=0.05))
    watcher, entries = TableWatcher("spit", game.settings.rules, live=True), []
    watcher.hurried = True
    watcher.listeners.append(entries.append)
    news = [*map(watcher.update, game.frames()), watcher.finish()]
    (call,) = [each for each in calls_shown("spit", game.settings.rules, news, True) if "margin_ms" in each]
    assert len({id(entry.arm_map) for entry in entries if isinstance(entry, Observation)}) < 11 * game.seconds
    assert (call["player"], call["margin_ms"]) == (game.slaps[0][1], pytest.approx(50, abs=20))


def test_a_hurried_watcher_reads_the_centre_in_frames_that_it_does_not_survey():
    game = RenderedGame(Settings(seed=2, seconds=5, pace=0.9))
    watcher, entries = TableWatcher("spit", game.settings.rules, live=True), []
    watcher.hurried = True
    watcher.listeners.append(entries.append)
    for frame in game.frames():
        watcher.update(frame)
    looks = pairwise(entry for entry in entries if isinstance(entry, Observation))
    fresh = [mark for a, b in looks if a.arm_map is b.arm_map for mark in set(b.marks) - set(a.marks)]
    spat = {call["card"] for call in game.truth if call["kind"] == "spit"}
    assert len(spat) == 2
    assert spat <= {str(mark.card) for mark in fresh if mark.confidence > 0.9}


def test_a_light_that_dims_just_after_the_slap_does_not_move_its_time():
    class Dimming(RenderedGame):
        def frames(self):
            for frame in super().frames():
                dimmed = frame.t > self.slaps[0][0] + 0.13
                yield ImageFrame(frame.t, frame.image() // 2) if dimmed else frame

    game = Dimming(Settings(seed=1, finish="race", start="last-cards", slap_margin=0.05))
    (call,) = [call for call in referee(game).calls if call["kind"] == "slap"]
    assert (call["t"], call["player"]) == (pytest.approx(game.slaps[0][0], abs=0.02), game.slaps[0][1])


def test_a_scrap_of_table_is_no_arm_but_fingertips_at_the_edge_are():
    survey = Survey(None, 480, 270)
    arms = survey.map[ARM]
    arms[30:34, 60:64] = arms[:3, 10:14] = arms[25:45, 20:30] = 1
    survey.drop_scraps_of_arm(48)
    assert (arms[31, 61], arms[1, 11], arms[30, 25]) == (0, 1, 1)


def test_a_knock_is_undone():
    picture = cv2.resize(RenderedGame(Settings(seed=2)).picture(0), (480, 270), interpolation=cv2.INTER_AREA)
    steadier = Steadier(np.eye(3), (480, 270))
    steadier.steadied(picture)
    steadier.steadied(np.roll(picture, (7, -11), axis=(0, 1)))
    assert steadier.to_picture[:2, 2] == pytest.approx([-11, 7], abs=0.5)


def test_small_cards_are_complained_of_before_play():
    picture = cv2.resize(RenderedGame(Settings(seed=2)).picture(0), (640, 360), interpolation=cv2.INTER_AREA)
    watcher = TableWatcher("spit")
    watcher.update(ImageFrame(0, picture))
    assert "small" in [advice.topic for advice in watcher.view.advice]


def test_an_empty_table_is_no_game():
    watcher = TableWatcher("spit")
    for t in range(5):
        assert not watcher.update(ImageFrame(t, np.full((360, 640, 3), 90, np.uint8)))
    assert not watcher.found_game
    assert "no-table" in [advice.topic for advice in watcher.view.advice]
