import threading
from contextlib import closing

import pytest

from datasets.games import RenderedGame, Settings
from vision import cores
from vision.media.video import Video
from vision.view import News
from vision.watcher import TableWatcher

RACE = Settings(seed=1, finish="race", start="last-cards", slap_margin=0.05, fps=60)


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    path, game = tmp_path_factory.mktemp("race") / "race.mp4", RenderedGame(RACE)
    game.film(path, 0, game.slaps[0][0] + 1, preset="ultrafast")
    return Video(path)


def test_more_cores_change_no_view_event_or_photo_finish(video, monkeypatch):
    def followed(frames_for):
        watcher = TableWatcher("spit", RACE.rules)
        steps = [(watcher.update(frame), watcher.view) for frame in frames_for(watcher)]
        return sum((news for news, _ in steps), News()) + watcher.finish(), [view for _, view in steps]

    monkeypatch.setattr(cores, "CORES", 4)
    news, views = followed(lambda watcher: watcher.frames_of(video))
    assert news.finishes
    monkeypatch.setattr(cores, "CORES", 1)
    assert (news, views) == followed(lambda watcher: video.frames())


def test_a_review_that_stops_early_leaves_no_thread_running(video):
    before = set(threading.enumerate())
    with closing(TableWatcher(None).frames_of(video)) as frames:
        next(frames)
        started = [each for each in set(threading.enumerate()) - before if each.name.startswith("decode")]
    assert [each.is_alive() for each in started] == [False]


def test_a_spare_core_takes_work_and_the_results_stay_in_order(monkeypatch):
    monkeypatch.setattr(cores, "CORES", 2)
    both = threading.Barrier(2, timeout=30)

    def work(word):
        both.wait()
        return word.upper()

    assert list(cores.map_on_cores(work, ["ace", "king"])) == ["ACE", "KING"]
