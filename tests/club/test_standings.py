"""Results, players, matches and standings."""

import csv
import json
import os
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime, timedelta

import pytest

import cardref
from cardref import pipeline
from cardref.cli import main
from cardref.club.matches import matches_of
from cardref.club.renaming import known_players, rename_player
from cardref.club.spreadsheet import standings_csv
from cardref.club.standings import standings_of
from cardref.commands import running
from cardref.saved.library import Library
from cardref.settings import remember_settings, remembered_settings
from cardref.shapes import Declared
from referee.cards import A, B
from tests.club.playing import FORMULA, entered, played, seated, won_by
from tests.live.hosting import live_table
from tests.live.scripted import ScriptedWatcher, frames
from tests.media.filming import Form, film
from tests.released.test_promises import FILES
from tests.review.saving import reviewed


def outcomes(library):
    return [game.outcome for game in library.results()]


def table(library):
    return [(row.name, row.won, row.lost) for row in standings_of(library.results()).players]


def scores(library):
    return [(match.score, match.winner) for match in matches_of(library.results())]


def test_a_result_follows_corrections_and_declarations(library):
    game = played(library, won_by(A))
    assert outcomes(library) == ["Ann won (rounds won: Ann 1, Bob 0)"]
    ann = standings_of(library.results()).players[0]
    assert (ann.fastest_slap, ann.form[0].reaction) == (0.4, 0.3)
    game.correct(cardref.SettleSlap("slap-w", B))
    assert outcomes(library) == ["No result (rounds won: Ann 1, Bob 0)"]
    game.update(declared=Declared(winner=B, forfeit="game"))
    assert table(library) == [("Bob", 1, 0), ("Ann", 0, 1)]
    assert outcomes(library)[0].startswith("Bob won by forfeit")


def test_a_released_library_opens_with_its_results(home):
    home.mkdir()
    shutil.copy(FILES / "5d02040" / "games.sqlite", home)
    with closing(sqlite3.connect(home / "games.sqlite")) as sql, sql:
        # Had the players given the last slap to A, that would have won the game.
        sql.execute("""UPDATE corrections SET json = replace(json, '"B"', '"A"') WHERE game = 2""")
    with closing(Library()) as library:
        games = {game.info.title: game for game in library.results()}
    slapped = games["Slapped"]
    assert (slapped.result.how, slapped.result.winner, slapped.result.score) == ("played", A, {A: 1, B: 0})
    assert slapped.info.played == slapped.info.created
    assert games["Corrected"].outcome == "No result"


def test_a_player_is_one_in_any_case_and_unnamed_seats_are_nobody(library):
    entered(library, "Zoë", "Bob")
    entered(library, "ZOE\u0308", "bob")
    played(library, won_by(A), "Bob", "")
    assert table(library) == [("Zoë", 2, 0), ("Bob", 0, 2)]
    with pytest.raises(cardref.BadInput, match="both sides"):
        entered(library, "Bob", " BOB")


def test_players_are_renamed_and_merged_unless_they_have_met(library):
    game = played(library, won_by(A), "Anne", "Bob")
    game.change_settings(game.settings.changed(rules={"finish": "race", "hands": "2"}))
    entered(library, "Ann", "Bob")
    remember_settings(game.settings, "1")
    with pytest.raises(cardref.BadInput, match="two people"):
        rename_player(library, "Anne", "bob", merge=True)
    with pytest.raises(cardref.BadInput, match="merge"):
        rename_player(library, "Anne", "ann")
    rename_player(library, "anne", "ann", merge=True)
    game.undo()
    assert table(library) == [("Ann", 2, 0), ("Bob", 0, 2)]
    assert list(known_players(library.results()).values()) == ["Ann", "Bob"]
    assert remembered_settings("1").names[A] == "Ann"


def test_a_match_is_won_forfeited_or_lapses(library):
    entered(library, "Ann", "Bob", day=date.today() - timedelta(days=7), best_of=3)
    for winner, loser in (("Ann", "Bob"), ("Bob", "Ann"), ("ann", "Bob")):
        entered(library, winner, loser, best_of=3)
    entered(library, "Bob", "Ann", forfeit="match", best_of=3)
    assert scores(library) == [({"ann": 1}, None), ({"ann": 2, "bob": 1}, "ann"), ({"bob": 1}, "bob")]


def test_spite_and_malice_can_be_scored_by_the_cards_left(library):
    for winner, loser, left in (("Ann", "Bob", 2), ("Ann", "Bob", 3), ("Bob", "Ann", 9)):
        entered(library, winner, loser, cards_left=left, game="spite-and-malice", best_of=3, scoring="cards")
    assert scores(library) == [({"ann": 5, "bob": 9}, "bob")]
    assert standings_of(library.results(), "spit").games == 0


def test_a_video_is_dated_by_its_file_and_counts_once(library, tmp_path):
    video = film(tmp_path / "final", [(frame.t, frame.image()) for frame in frames(2)], Form(rate=10))
    filmed = datetime(2024, 3, 14, 19, 30, tzinfo=UTC)
    os.utime(video, (filmed.timestamp(),) * 2)
    for _ in range(2):
        game = reviewed(library, video, won_by(A))
        game.update(declared=Declared(winner=A))
    assert game.info.played == filmed
    assert table(library) == [("Ann", 1, 0), ("Bob", 0, 1)]


def test_no_spreadsheet_runs_a_name(library):
    entered(library, FORMULA, "x;=1")
    head, first, _ = csv.reader(standings_csv(standings_of(library.results())).splitlines())
    assert first[:2] == ["1", f"'{FORMULA}"]
    assert (head[-1], first[-1]) == ("won against x;'=1", "1")


def test_a_record_leaves_one_library_and_enters_another_whole(library, tmp_path, monkeypatch, capsys):
    game = played(library, won_by(B), FORMULA, "Žofie")
    assert main(["games", "export", str(game.id), "game", "--out", str(tmp_path)]) == 0
    record = str(tmp_path / "Final.game")
    assert main(["games", "import", record]) == 2
    assert "already" in capsys.readouterr().err
    assert main(["games", "--json"]) == 0
    before = json.loads(capsys.readouterr().out)

    monkeypatch.setenv("CARDREF_HOME", str(tmp_path / "other"))
    assert main(["games", "import", record]) == 0
    capsys.readouterr()
    assert main(["games", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == before
    assert main(["judge", record]) == 0
    assert "Žofie" in capsys.readouterr().out
    assert main(["judge", record, "--names", "Red", "Blue"]) == 0
    assert "Blue" in capsys.readouterr().out
    assert main(["judge", record, "--names", "Red", "red"]) == 2


def test_labels_can_be_typed_and_comments_stay_comments():
    record = cardref.read_record("game spit\nName a: Mary Ann  # left\ndate 2024-03-14\n#: date unknown\n")
    assert (record.names, record.played) == ({A: "Mary Ann"}, datetime(2024, 3, 14))
    with pytest.raises(cardref.BadRecord, match=r"line 2: .* not a date"):
        cardref.read_record("game spit\ndate Tuesday")


def test_two_tables_keep_their_own_settings(library):
    for camera, names in (("0", ("Ann", "Bob")), ("1", ("Cy", "Di"))):
        with live_table(library, settings=seated("", "", camera=camera)) as live:
            live.change_settings(seated(*names, camera=camera))
    assert [remembered_settings(camera).names[A] for camera in ("0", "1", None)] == ["Ann", "Cy", "Cy"]


def test_watch_takes_up_its_cameras_table_and_the_names_that_it_is_given(monkeypatch):
    begun = []
    monkeypatch.setattr(pipeline, "table_watcher", lambda *_, **__: ScriptedWatcher())
    monkeypatch.setattr(running, "run_table", lambda table, *_, **__: begun.append(table.game.settings))
    remember_settings(seated("Ann", "Bob", camera="browser"), "browser")
    remember_settings(seated("Cy", "Di", camera="1"), "1")
    assert main(["watch", "browser"]) == 0
    assert main(["watch", "browser", "--names", "Eve", "Bob", "--best-of", "3"]) == 0
    assert [(each.names[A], each.best_of) for each in begun] == [("Ann", 1), ("Eve", 3)]
    assert main(["watch", "browser", "--best-of", "2"]) == 2
