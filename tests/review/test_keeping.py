"""The library through stops, kills, a full disk and damage."""

import os
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from types import SimpleNamespace

import httpx
import pytest

from cardref import pipeline
from cardref.cli import main
from cardref.reviews.call_pictures import picture_of
from cardref.saved import database
from cardref.saved.library import Library
from cardref.server.listener import Listener
from cardref.server.live.live_app import create_library_app, shut_down
from referee.cards import card
from referee.corrections import FixCard, Overrule
from tests.live.hosting import eventually, kinds
from tests.live.scripted import ROUND, ScriptedWatcher
from tests.review.saving import reviewed
from tests.review.test_server import ended, kept_files, upload

pytestmark = pytest.mark.usefixtures("scripted")

# It dies with a draft half written, as an upload or an export does under kill -9.
KILLED = """
import os
from cardref.saved.drafts import draft
with draft() as path:
    path.write_bytes(b"half a video")
    os._exit(9)
"""


@contextmanager
def serving():
    with closing(Library()) as library:
        app = create_library_app(library)
        with (
            Listener(app, port=0) as server,
            httpx.Client(base_url=server.url("/api"), trust_env=False) as http,
        ):
            try:
                yield http
            finally:
                shut_down(app)


def test_reviews_that_ran_or_waited_go_on_at_the_next_start(library, video, monkeypatch):
    class Slow(ScriptedWatcher):
        def update(self, frame):
            if frame.t > 1:
                begun.set()
                threading.Event().wait(0.2)
            return super().update(frame)

    begun = threading.Event()
    with monkeypatch.context() as patch, serving() as http:
        patch.setattr(pipeline, "table_watcher", lambda *_: Slow())
        jobs = [upload(http, video.read_bytes()).json() for _ in range(2)]
        assert begun.wait(60)
        with serving() as second:
            assert second.get("/games").json()["reviews"] == []
            assert second.delete(f"/games/{jobs[0]['game']}").status_code == 409
    assert not any(info.finished for info in library.games())
    with serving():
        eventually(lambda: not library.queued())
    assert [library.open(job["game"]).log for job in jobs] == [ROUND, ROUND]


def test_what_a_killed_process_was_writing_is_cleared_away_and_nothing_else(library, home):
    subprocess.run([sys.executable, "-c", KILLED], env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)})
    assert len(kept_files(home)) == 1
    (ours := home / "drafts" / f"{os.getpid()}-0.part").touch()
    with serving():
        assert kept_files(home) == [ours]


def test_a_video_that_was_refused_is_reviewed_as_another_game_without_a_second_upload(
    video, home, monkeypatch
):
    monkeypatch.setattr(
        pipeline, "table_watcher", lambda s, *_: ScriptedWatcher(ROUND if s.game == "spit" else ())
    )
    with serving() as http:
        refused = ended(http, upload(http, video.read_bytes(), game="spite-and-malice"))
        again = ended(http, http.post(f"/games/{refused['game']}/review", json={"game": "spit"}))
        listing = http.get("/games").json()
    assert (refused["state"], again["state"], listing["reviews"]) == ("failed", "done", [])
    assert [entry["info"]["id"] for entry in listing["games"]] == [again["game"]]
    assert [path.read_bytes() for path in kept_files(home)] == [video.read_bytes()]


def test_reviewing_again_keeps_the_corrected_game_and_each_has_the_video(library, video):
    with serving() as http:
        first = library.open(ended(http, upload(http, video.read_bytes()))["game"])
        first.correct(Overrule("foul:rank-A"))
        second = library.open(ended(http, http.post(f"/games/{first.id}/review", json={}))["game"])
        assert ("illegal" in kinds(first), "illegal" in kinds(second)) == (False, True)
        assert http.delete(f"/games/{first.id}").status_code == 204
        assert http.get(f"/games/{second.id}/playback").json()["state"] == "ready"


def test_a_foul_that_a_correction_caused_is_pictured_from_the_video(library, video):
    game = reviewed(library, video)
    game.correct(FixCard("spit-b", card("5D")))
    filmed = picture_of(game, "jack:rank-B")
    video.unlink()
    assert None is not filmed != picture_of(game, "jack:rank-B") is not None


def test_on_a_full_disk_the_reserve_is_given_up_the_cause_is_named_and_games_can_go(
    library, video, home, monkeypatch
):
    game = reviewed(library, video)
    assert (home / "reserve").stat().st_size == database.RESERVE_BYTES
    monkeypatch.setattr(database.shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    with serving() as http:
        assert not (home / "reserve").exists()
        assert http.get("/games").json()["disk_full"]
        assert "no room" in upload(http, video.read_bytes()).json()["detail"]
        assert http.delete(f"/games/{game.id}").status_code == 204
    assert library.games() == []


@pytest.mark.parametrize(
    "damage",
    [
        "games SET info = '{' WHERE id",
        "games SET info = CAST(x'ff' AS TEXT) WHERE id",
        "events SET json = '[]' WHERE game",
    ],
)
def test_one_bad_row_hides_no_other_game_and_its_own_can_be_deleted(library, video, home, damage):
    bad, good = reviewed(library, video), reviewed(library, video)
    with closing(sqlite3.connect(home / "games.sqlite")) as sql, sql:
        sql.execute(f"UPDATE {damage} = {bad.id}")
    with serving() as http:
        listing = http.get("/games").json()
        assert [entry["info"]["id"] for entry in listing["games"]] + listing["damaged"] == [good.id, bad.id]
        assert f"game {bad.id} is damaged" in http.get(f"/games/{bad.id}").json()["detail"]
        assert http.delete(f"/games/{bad.id}").status_code == 204


def test_a_damaged_page_gives_one_line_with_advice(video, home, capsys):
    with closing(Library()) as library:
        game = reviewed(library, video).id
    with closing(sqlite3.connect(home / "games.sqlite")) as sql:
        [(page, size)] = sql.execute(
            "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = 'events'"
        )
    with (home / "games.sqlite").open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    with serving() as http:
        assert len(http.get("/games").json()["games"]) == 1
        assert "restore it from a backup" in http.get(f"/games/{game}").json()["detail"]
    assert main(["review", str(video)]) == 2
    assert "games.sqlite is damaged" in capsys.readouterr().err


def test_ctrl_c_says_that_it_cancelled(video, monkeypatch, capsys):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(ScriptedWatcher, "update", interrupted)
    assert main(["review", str(video)]) == 130
    assert capsys.readouterr().err.endswith("cardref: cancelled\n")
