"""Nothing is lost by accident, and what is deleted goes."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from cardref import pipeline
from cardref.cli import main
from cardref.commands.watch import SAMPLE
from cardref.saved.library import Library
from referee.cards import A
from tests.club.playing import entered, played, seated, served, won_by
from tests.club.uploading import upload
from tests.live.scripted import ScriptedWatcher
from vision.view import News

KILLED_WHILE_SAVING = """
import os, sys
from cardref.cli import main
from cardref.saved.rows import Rows
Rows.save_corrections = lambda *_: os._exit(9)
main(sys.argv[1:])
"""


@pytest.mark.parametrize("mishap", ["moved away", "restored from a backup"])
def test_a_new_game_never_takes_the_folder_of_an_old_one(home, videos, monkeypatch, mishap):
    Library().close()
    backup = (home / "games.sqlite").read_bytes()
    with closing(Library()) as library, served(library) as http:
        recording = library.open(upload(http, videos[0])).info.video
    (home / "games.sqlite").unlink()
    if mishap == "restored from a backup":
        (home / "games.sqlite").write_bytes(backup)
    monkeypatch.setattr(pipeline, "table_watcher", lambda *_, **__: ScriptedWatcher(()))
    assert main(["review", str(videos[1]), "--game", "spit"]) == 2
    assert recording.read_bytes() == videos[0].read_bytes()


def test_an_import_that_is_killed_leaves_nothing(library):
    command = ["games", "import", str(SAMPLE.with_suffix(".game"))]
    assert subprocess.run([sys.executable, "-c", KILLED_WHILE_SAVING, *command]).returncode == 9
    assert library.results() == []
    assert main(command) == 0


def test_whatever_is_shown_has_waited_for_the_disk(monkeypatch):
    statements, connect = [], sqlite3.connect

    def traced(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(statements.append)
        return connection

    def note(report):
        waits.append([each for each in statements if "synchronous" in each][-1].split()[-1])

    monkeypatch.setattr(sqlite3, "connect", traced)
    with closing(Library()) as library:
        game, waits = library.create(seated("Ann", "Bob"), "Final", live=True), []
        game.listeners.append(note)
        game.record(News(won_by(A)), until=2)
        game.change_settings(game.settings.changed(best_of=3))
        game.undo()
        game.update(finished=True)
    assert waits == ["FULL"] * 4


def test_a_video_that_cannot_be_deleted_yet_goes_as_soon_as_it_can(library, http, videos, monkeypatch):
    game = upload(http, videos[0])
    with monkeypatch.context() as windows:
        windows.setattr(shutil, "rmtree", lambda *_, **__: None)
        assert http.delete(f"/api/games/{game}").status_code == 204
    assert library.folder_of(game).exists()
    assert http.get("/api/games").json()["games"] == []
    assert not library.folder_of(game).exists()


def test_games_delete_takes_all_that_are_named_or_none(library, http, videos, capsys):
    filmed, kept, live = upload(http, videos[0]), entered(library, "Ann", "Bob"), played(library, won_by(A))
    library.hold(live.id)
    for other, cause in ((99, "no saved game 99"), (live.id, "being played")):
        assert main(["games", "delete", str(filmed), str(other)]) == 2
        assert cause in capsys.readouterr().err
    assert len(library.games()) == 3
    library.release(live.id)
    assert main(["games", "delete", str(filmed), str(live.id), str(filmed)]) == 0
    assert [info.id for info in library.games()] == [kept.id]
    assert not library.folder_of(filmed).exists()
