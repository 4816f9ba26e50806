"""What each release stored opens whole. Its own code wrote the files."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

import cardref
from cardref.cli import main
from cardref.doctor.bug_report import Manifest
from cardref.saved.library import Library
from cardref.settings import remembered_settings
from tests.club.playing import served
from tests.live.hosting import hosted, live_table
from vision.detection.decks import LearnedDeck

FILES = Path(__file__).parent / "files"
FIRST, SECOND = FILES / "5d02040", FILES / "ca137bc"
SHOWN = json.loads((SECOND / "shown.json").read_bytes())
REPORTS = {FIRST: json.loads((FIRST / "reports.json").read_bytes()), SECOND: SHOWN["reports"]}


def of(*releases):
    return pytest.mark.parametrize("release", releases, ids=lambda folder: folder.name)


@pytest.fixture(autouse=True)
def home(release, tmp_path, monkeypatch):
    monkeypatch.setenv("CARDREF_HOME", str(tmp_path))
    return shutil.copytree(release, tmp_path, dirs_exist_ok=True)


@pytest.fixture
def http():
    with closing(Library()) as library, served(library) as client:
        yield client


def holds(new, old):
    """Whether `new` says all that `old` did. Fields may be added, and sentences reworded."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items() if key != "sentence")
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def table(http):
    return {row["name"]: (row["won"], row["lost"]) for row in http.get("/api/standings").json()["players"]}


@of(FIRST)
def test_the_pages_and_sockets_are_where_they_were():
    with closing(Library()) as library, live_table(library) as table, hosted(table) as host:
        for page in ("/", "/library", "/review", "/overlay", "/camera", "/standings", "/openapi.json"):
            assert host.http.get(page).status_code == 200
        with host.socket("/api/live/verdicts?views=true") as socket, host.socket("/api/live/camera"):
            assert json.loads(socket.recv(40))["type"] == "game"


@of(FIRST, SECOND)
def test_each_saved_game_opens_with_its_corrections_pictures_and_piles(release, http):
    for old in REPORTS[release]:
        path = f"/api/games/{old['info']['id']}"
        new = http.get(path).json()
        # Every foul has a picture now, even one that had none.
        verdicts = [{key: value for key, value in v.items() if value is not None} for v in old["verdicts"]]
        assert holds(new, old | {"verdicts": verdicts}), old["info"]["title"]
        for picture in filter(None, (each["evidence"] for each in new["verdicts"])):
            assert http.get(picture).content.startswith(b"\xff\xd8")
        for event in old["finishes"]:
            assert len(http.get(f"{path}/finish", params={"event": event}).json()["frames"]) == 10
        if old["info"]["live"] or old["info"]["video"]:
            assert len(http.get(f"{path}/views").json()[-1]["piles"]) >= 12
        if old["info"]["video"]:
            assert http.get(f"{path}/video").status_code == 200


@of(FIRST, SECOND)
def test_the_library_is_copied_before_it_is_upgraded(release, home):
    def dump(path):
        with closing(sqlite3.connect(path)) as sql:
            return sql.execute("PRAGMA user_version").fetchone()[0], list(sql.iterdump())

    version, rows = dump(home / "games.sqlite")
    Library().close()
    assert dump(home / f"games-version-{version}.sqlite") == (version, rows)
    assert dump(home / "games.sqlite")[0] > version


@of(FIRST)
def test_its_corrections_can_be_undone_one_by_one(http):
    for left in (3, 2, 1, 0):
        report = http.delete("/api/games/1/corrections/last").json()
        assert report["corrections"] == left
    assert [(each["kind"], each["withdrawn"]) for each in report["verdicts"][2:]] == [("illegal", False)]


@of(FIRST)
def test_impossible_corrections_and_drafts_are_dropped(home, request):
    move = {"kind": "move", "player": "A", "card": "9C", "source": "A2", "target": "C1"}
    events = [
        move | {"id": "never", "t": 1e308},
        move | {"id": "\ud800", "t": 1.7},
        {"kind": "blind", "id": "for-ever", "t": 1, "until": 1e308},
    ]
    with closing(sqlite3.connect(home / "games.sqlite")) as sql, sql:
        for position, event in enumerate(events, 4):
            correction = json.dumps({"kind": "add_event", "event": event})
            sql.execute("INSERT INTO corrections VALUES (1, ?, ?)", (position, correction))
    (home / "games" / "1").mkdir(parents=True)
    (home / "games" / "1" / "export.mp4.part").touch()
    http = request.getfixturevalue("http")
    for part in ("/events", "/summary", "/standings", "/charts", "/export/html"):
        assert http.get(f"/api/games/1{part}").status_code == 200
    report = http.get("/api/games/1").json()
    assert [each["id"] for each in report["verdicts"]] == [
        each["id"] for each in REPORTS[FIRST][0]["verdicts"]
    ]
    assert report["corrections"] == 4
    assert not list(home.rglob("*.part"))


@of(FIRST)
def test_the_stub_of_a_killed_upload_is_cleared_away(http):
    assert [each["info"]["title"] for each in http.get("/api/games").json()["games"]] == [
        "Slapped",
        "Corrected",
    ]


@of(SECOND)
def test_a_damaged_game_does_not_stop_the_upgrade(home, request):
    with closing(sqlite3.connect(home / "games.sqlite")) as sql, sql:
        sql.execute("UPDATE games SET info = '{\"tit' WHERE id = 1")
        sql.execute("UPDATE corrections SET json = '[' WHERE game = 8")
    listing = request.getfixturevalue("http").get("/api/games").json()
    assert (listing["damaged"], [each["result"] is None for each in listing["games"]]) == (
        [1],
        [True] + [False] * 6,
    )


@of(SECOND)
def test_what_it_counted_twice_counts_once_and_is_known_when_it_comes_again(home, http):
    assert [(row["won"], row["lost"]) for row in SHOWN["standings"]["players"] if row["name"] == "Ann"] == [
        (2, 2)
    ]
    assert table(http) == {"Ann": (1, 1), "Bob": (0, 3), "Cy": (1, 0), "Di": (1, 0), "Zoë": (1, 0)}
    assert http.post("/api/players/rename", json={"old": "bob", "new": "Robert"}).status_code == 204
    assert http.get("/api/games/4").json()["info"]["title"] == "Zoë against Robert"
    for record in ("typed", "uploaded", "slapjack"):
        answer = http.post("/api/uploads/record?name=x", content=(home / f"{record}.game").read_bytes())
        assert "already" in answer.json()["detail"]


@of(SECOND)
def test_an_old_game_of_slapjack_keeps_its_rules_through_undo(http):
    settings = http.delete("/api/games/8/corrections/last").json()["info"]["settings"]
    assert [settings["rules"][rule] for rule in ("burn", "penalty", "out-of-cards")] == [
        "1",
        "burn",
        "slap-in",
    ]
    assert settings["best_of"] == 5


@of(SECOND)
def test_the_recording_of_an_earlier_library_is_taken_out_of_a_later_games_folder(home):
    stray = home / "games" / "2" / "recording-abc.mp4"
    stray.write_bytes(b"an old game")
    os.utime(stray, (1e9, 1e9))
    assert main(["games", "delete", "2"]) == 0
    assert (home / "recovered" / "2-recording-abc.mp4").read_bytes() == b"an old game"


@of(FIRST, SECOND)
def test_settings_are_remembered(release):
    old = json.loads((release / "settings.json").read_bytes())["settings"]
    assert holds(remembered_settings().model_dump(mode="json"), old)


@of(SECOND)
def test_a_cameras_own_table_is_remembered(home):
    (home / "settings.json").unlink()
    assert remembered_settings("1").crop == (0.1, 0, 0.9, 1)


@pytest.mark.parametrize(
    ("release", "record", "title"),
    [(FIRST, "corrected", "Corrected"), (SECOND, "uploaded", "Uploaded"), (SECOND, "slapjack", "Slapjack")],
)
def test_a_record_gives_the_verdicts_that_it_gave(release, record, title):
    def gist(verdict):
        return [verdict.get(field) for field in ("t", "kind", "player", "card", "pile", "rule", "cards")]

    report = next(each for each in REPORTS[release] if each["info"]["title"] == title)
    old = [gist(each) for each in report["verdicts"] if not each["withdrawn"]]
    assert [gist(each.to_json()) for each in cardref.judge(release / f"{record}.game").verdicts] == old


@of(SECOND)
def test_a_report_replays(release, capsys):
    assert main(["replay", str(release / "report.zip"), "--json"]) == 0
    replayed = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    with ZipFile(release / "report.zip") as archive:
        reported = [json.loads(line) for line in archive.read("verdicts.jsonl").splitlines()]
    plays = [[each["card"] for each in calls if each["kind"] == "play"] for calls in (replayed, reported)]
    assert plays[0] == plays[1] != []


@of(SECOND)
def test_a_report_on_slapjack_keeps_the_rules_that_it_was_played_under(release):
    with ZipFile(release / "slapjack.zip") as archive:
        rules = Manifest.model_validate_json(archive.read("report.json")).settings.rules
    assert (rules["penalty"], rules["out-of-cards"]) == ("burn", "slap-in")


@of(FIRST, SECOND)
def test_a_learned_deck_opens_whole(release):
    deck = LearnedDeck.load(release / "nordic.deck")
    with np.load(release / "nordic.deck") as stored:
        assert np.array_equal(deck.tiles, stored["tiles"])
    assert len(set(zip(deck.ranks.tolist(), deck.suits.tolist(), strict=True))) == 52
