"""Crashes and full disks."""

import json
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from cardref.live.unfinished import last_unfinished
from cardref.saved.library import Library
from referee.errors import BadInput
from tests.live.hosting import eventually, kinds, live_table, wind
from tests.live.scripted import ROUND, ScriptedWatcher
from tests.live.streaming import mjpeg_camera
from vision.media import recorder
from vision.media.video import Video

# The real command, but for the watcher, which follows a part of the script from when it starts.
WATCH = """
import dataclasses, sys
import cardref.cli, cardref.pipeline
from tests.live.scripted import ROUND, ScriptedWatcher

class Watcher(ScriptedWatcher):
    def update(self, frame):
        if not self.seen:
            self.waiting = [dataclasses.replace(e, t=frame.t + e.t / 2) for e in self.waiting]
        return super().update(frame)

cardref.pipeline.table_watcher = lambda settings, **_: Watcher(ROUND[{first}:{last}])
sys.exit(cardref.cli.main(sys.argv[1:]))
"""


@contextmanager
def watching(port, first, last, *options):
    """Yields the verdicts as they are printed, and kills the command outright afterwards."""
    command = [
        sys.executable,
        "-c",
        WATCH.format(first=first, last=last),
        "watch",
        f"http://127.0.0.1:{port}",
    ]
    command += ["--record", "--json", "--no-browser", "--port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=Path(__file__).parents[2]) as process:
        try:
            yield map(json.loads, process.stdout)
        finally:
            process.kill()


def recorded_times(library):
    video = library.games()[0].video
    try:
        return [frame.t for frame in Video(video).frames()] if video else []
    except BadInput:
        # Its first fragment is yet to come, or it has just been replaced.
        return []


def test_after_kill_9_all_that_was_shown_is_there_and_the_game_resumes(library):
    with mjpeg_camera() as port:
        with watching(port, 0, 6, "--game", "spit") as printed:
            shown = [next(printed) for _ in range(4)]
            eventually(lambda: recorded_times(library))
        game = library.open(last_unfinished(library).id)
        assert [verdict.id for verdict in game.judgement.verdicts] == [verdict["id"] for verdict in shown]
        assert game.evidence(shown[2]["id"])
        before = recorded_times(library)

        with watching(port, 6, 7, "--resume") as printed:
            assert next(printed)["kind"] == "play"
            eventually(lambda: len(recorded_times(library)) > len(before))

    game.refresh()
    assert kinds(game) == ["spit", "spit", "illegal", "take_back", "play"]
    assert len(library.games()) == 1
    after = recorded_times(library)
    assert after[: len(before)] == before
    # The recording keeps the game's clock across the break.
    assert abs(after[len(before)] - (game.log[-1].t - ROUND[6].t / 2)) < 0.2
    assert list(library.folder_of(game.id).iterdir()) == [game.info.video]


def test_a_full_disk_shows_no_call_that_it_cannot_keep_and_catches_up_afterwards(library):
    with live_table(library) as table:
        wind(table, 1)
        with library._database.reading() as sql:
            sql.execute(f"PRAGMA max_page_count = {sql.execute('PRAGMA page_count').fetchone()[0]}")
        # The foul's picture is too large for the room that is left.
        wind(table, 3, np.random.default_rng(0).integers(0, 255, (180, 320, 3), np.uint8))
        assert "disk is full" in table.sitting.trouble
        shown = kinds(table.game)
        with closing(Library()) as other:
            assert kinds(other.open(table.game.id)) == shown

        with library._database.reading() as sql:
            sql.execute("PRAGMA max_page_count = 100000")
        wind(table, 0.1)
        assert table.sitting.trouble is None
        assert shown == ["spit", "spit"]
        assert kinds(table.game)[:6] == ["spit", "spit", "illegal", "take_back", "play", "play"]


def test_recording_gives_way_before_the_disk_is_full(library, monkeypatch):
    monkeypatch.setattr(recorder.shutil, "disk_usage", lambda _: SimpleNamespace(free=2**20))
    with live_table(library, record=True) as table:
        wind(table, 1)
        assert "nearly full" in eventually(lambda: table.sitting.recorder_trouble)
        assert kinds(table.game) == ["spit", "spit"]


def test_a_tracker_that_fails_is_replaced_and_the_game_goes_on(library, caplog):
    watchers = [ScriptedWatcher(()), ScriptedWatcher(ROUND[:4])]
    with live_table(library, make_watcher=lambda _: watchers.pop()) as table:
        wind(table, 1)
        table.sitting.watcher.waiting = None
        wind(table, 0.1)
        assert "starting again" in table.sitting.trouble
        wind(table, 2.2)
        assert table.sitting.trouble is None
        assert kinds(table.game) == ["spit", "spit"]
        assert table.sitting.watcher.resumed
    assert "TypeError" in caplog.text


def test_a_game_left_with_ctrl_c_is_offered_again_and_an_empty_one_is_not_kept(library):
    with live_table(library) as first:
        wind(first, 1)
    with live_table(library, events=()) as second:
        assert second.resumable.id == first.game.id
        second.resume(first.game.id)
        wind(second, 0.1)
        assert kinds(second.game) == ["spit", "spit"]
    assert [info.id for info in library.games()] == [first.game.id]
