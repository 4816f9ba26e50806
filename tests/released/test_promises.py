"""What was written against version 0.1.0 keeps working, and what it stored opens whole."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import httpx
import numpy as np
import pytest

import cardref
from cardref.saved.library import Library
from cardref.server.app import create_app
from cardref.server.listener import Listener
from cardref.settings import remembered_settings
from tests.live.hosting import hosted, live_table
from vision.detection.decks import LearnedDeck

FILES = Path(__file__).parent / "files"
REPORTS = json.loads((FILES / "reports.json").read_bytes())


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("CARDREF_HOME", str(tmp_path))
    for name in ("games.sqlite", "settings.json"):
        shutil.copy(FILES / name, tmp_path)
    return tmp_path


@pytest.fixture
def http():
    with (
        closing(Library()) as library,
        Listener(create_app(library), port=0) as server,
        httpx.Client(base_url=server.url(""), trust_env=False) as client,
    ):
        yield client


def holds(new, old):
    """Whether `new` says all that `old` did. Fields may be added, and sentences reworded."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items() if key != "sentence")
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_the_pages_and_sockets_are_where_they_were():
    with closing(Library()) as library, live_table(library) as table, hosted(table) as host:
        for page in ("/", "/library", "/review", "/overlay", "/camera", "/openapi.json"):
            assert host.http.get(page).status_code == 200
        with host.socket("/api/live/verdicts?views=true") as socket, host.socket("/api/live/camera"):
            assert json.loads(socket.recv(40))["type"] == "game"


@pytest.mark.parametrize("old", REPORTS, ids=lambda report: report["info"]["title"])
def test_a_saved_game_opens_with_its_corrections_pictures_and_piles(http, old):
    path = f"/api/games/{old['info']['id']}"
    new = http.get(path).json()
    # Every foul has a picture now, even one that had none.
    verdicts = [{key: value for key, value in each.items() if value is not None} for each in old["verdicts"]]
    assert holds(new, old | {"verdicts": verdicts})
    for picture in filter(None, (each["evidence"] for each in new["verdicts"])):
        assert http.get(picture).content.startswith(b"\xff\xd8")
    for event in old["finishes"]:
        assert len(http.get(f"{path}/finish", params={"event": event}).json()["frames"]) == 10
    assert len(http.get(f"{path}/views").json()[-1]["piles"]) == 12


def test_its_corrections_can_be_undone_one_by_one(http):
    for left in (3, 2, 1, 0):
        report = http.delete("/api/games/1/corrections/last").json()
        assert report["corrections"] == left
    assert [(each["kind"], each["withdrawn"]) for each in report["verdicts"][2:]] == [("illegal", False)]


def test_impossible_corrections_that_it_stored_are_passed_over(home, request):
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
    http = request.getfixturevalue("http")
    for part in ("/events", "/summary", "/standings", "/charts", "/export/html"):
        assert http.get(f"/api/games/1{part}").status_code == 200
    report = http.get("/api/games/1").json()
    assert [each["id"] for each in report["verdicts"]] == [each["id"] for each in REPORTS[0]["verdicts"]]
    assert report["corrections"] == 4


def test_the_stub_of_a_killed_upload_is_cleared_away(http):
    assert [each["info"]["title"] for each in http.get("/api/games").json()["games"]] == [
        "Slapped",
        "Corrected",
    ]


def test_settings_are_remembered():
    old = json.loads((FILES / "settings.json").read_bytes())["settings"]
    assert holds(remembered_settings().model_dump(mode="json"), old)


def test_a_record_gives_the_verdicts_that_it_gave():
    def gist(verdict):
        return [verdict.get(field) for field in ("t", "kind", "player", "card", "pile", "rule")]

    old = [gist(each) for each in REPORTS[0]["verdicts"] if not each["withdrawn"]]
    assert [gist(each.to_json()) for each in cardref.judge(FILES / "corrected.game").verdicts] == old


def test_a_learned_deck_opens_whole():
    deck = LearnedDeck.load(FILES / "nordic.deck")
    with np.load(FILES / "nordic.deck") as stored:
        assert np.array_equal(deck.tiles, stored["tiles"])
    assert len(set(zip(deck.ranks.tolist(), deck.suits.tolist(), strict=True))) == 52
