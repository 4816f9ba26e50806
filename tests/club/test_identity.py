"""A game counts once however it comes, and a player is one person whatever they are called."""

import shutil
import subprocess
import sys
from collections import Counter
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from cardref.cli import main
from cardref.saved.library import Library
from cardref.shapes import Declared
from referee.cards import A
from tests.club.playing import RACE, entered, played, seated, served, won_by
from tests.club.uploading import review_again, table, upload
from tests.live.hosting import live_table

DEALS = "deal A 5H 9C 9D 2S QD\ndeal B 3C JS 7H 7S KC\n"


def record(a="Ann", b="Bob", head="date 2024-03-14\n", events=DEALS):
    return f"game spit\nname A {a}\nname B {b}\nwinner A\n{head}{events}"


def imported(http, text):
    return http.post("/api/uploads/record?name=game.game", content=text.encode())


def rename(http, old, new, merge=False):
    return http.post("/api/players/rename", json={"old": old, "new": new, "merge": merge})


def undo_last(http):
    last, *_ = http.get("/api/players/renamings").json()
    return http.delete(f"/api/players/renamings/{last['id']}")


def test_a_video_counts_once_however_it_comes_again(http, videos, tmp_path, capsys):
    first = upload(http, videos[0], best_of=3)
    upload(http, videos[0], best_of=3)
    review_again(http, first)
    copy = shutil.copy(videos[0], tmp_path / "another name.mp4")
    options = ["--game", "spit", "--rule", "finish=race", "--names", "Ann", "Bob"]
    assert main(["review", str(copy), *options, "--from", "0.1"]) == 0
    assert table(http) == {"Ann": (1, 0), "Bob": (0, 1)}
    assert [each["counted_as"] for each in http.get("/api/games").json()["games"]] == [None, 4, 4, 4]
    capsys.readouterr()
    assert main(["games"]) == 0
    assert capsys.readouterr().out.count("game 4 counts in its place") == 3
    upload(http, videos[1])
    assert table(http) == {"Ann": (2, 0), "Bob": (0, 2)}


def test_one_game_cannot_win_a_best_of_three(http, videos):
    first, _ = (upload(http, videos[0], best_of=3) for _ in range(2))
    match = http.get(f"/api/games/{first}/match").json()
    assert (match["score"], match["winner"]) == ({"A": 1, "B": 0}, None)


def test_two_games_in_one_video_are_two(library, http, videos):
    for start in (0, 100):
        game = library.create(seated("Ann", "Bob"), "Evening", live=False, video=videos[0], start=start)
        game.update(end=start + 90, finished=True, declared=Declared(winner=A))
    assert table(http)["Ann"] == (2, 0)


def test_a_live_game_is_known_by_its_recording(library, http, videos):
    game = played(library, won_by(A))
    game.update(video=Path(shutil.copy(videos[0], library.game_folder(game.id) / "recording.mp4")))
    upload(http, videos[0])
    assert table(http)["Ann"] == (1, 0)


@pytest.mark.parametrize(
    ("method", "route", "body", "ann"),
    [
        ("PUT", "result", {"winner": "B"}, (0, 1)),
        ("POST", "corrections", {"kind": "settle_slap", "event_id": "slap-w", "player": "B"}, None),
        ("PUT", "settings", seated("Bob", "Ann", rules=RACE).model_dump(), (0, 1)),
    ],
    ids=["declared", "corrected", "names swapped"],
)
def test_a_later_review_never_displaces_what_people_said(http, videos, method, route, body, ann):
    first = upload(http, videos[0])
    assert http.request(method, f"/api/games/{first}/{route}", json=body).status_code == 200
    upload(http, videos[0])
    assert table(http).get("Ann") == ann


@pytest.mark.parametrize(
    "text", [record(), record(head=""), record(events=""), record(head="", events="")], ids=repr
)
def test_a_record_is_imported_once_even_after_a_rename(http, text):
    game = imported(http, text).json()["id"]
    exported = http.get(f"/api/games/{game}/export/game").text
    rename(http, "Ann", "Anna")
    resaved = "\ufeff" + text.replace("\n", "  # typed again\r\n")
    for again in (text, resaved, text.replace("Ann", "ANNA"), exported):
        assert "already" in imported(http, again).json()["detail"]
    assert table(http) == {"Anna": (1, 0), "Bob": (0, 1)}


def test_records_that_differ_in_any_way_are_different_games(http):
    others = [record(events=DEALS.replace("5H", "6H")), record(b="Cy"), record(head="date 2024-03-15\n")]
    for text in (record(), *others, record(events=""), record(events="").replace("winner A", "winner B")):
        assert imported(http, text).status_code == 201


def test_processes_that_import_one_record_at_once_save_it_once(http, tmp_path):
    (path := tmp_path / "final.game").write_text(record(head=""))
    command = [sys.executable, "-m", "cardref", "games", "import", path]
    processes = [
        subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) for _ in range(3)
    ]
    assert sorted(each.wait() for each in processes) == [0, 2, 2]
    assert table(http)["Ann"] == (1, 0)


@pytest.mark.parametrize("declared", [{"forfeit": "match"}, {"cards_left": 7}], ids=str)
def test_an_export_keeps_the_match_the_forfeit_and_the_score(library, http, tmp_path, declared):
    game = entered(library, "Ann", "Bob", game="spite-and-malice", best_of=3, scoring="cards", **declared)
    (tmp_path / "other").mkdir()
    with closing(Library(tmp_path / "other")) as other, served(other) as elsewhere:
        imported(elsewhere, http.get(f"/api/games/{game.id}/export/game").text)
        assert elsewhere.get("/api/standings").json() == http.get("/api/standings").json()
        assert other.open(1).outcome == game.outcome


def test_an_entered_game_can_be_edited_and_nonsense_is_refused(library, http):
    entry = {"settings": {"names": {"A": "Ann", "B": "Bob"}}, "result": {"winner": "A"}}
    path = f"/api/games/{http.post('/api/games', json=entry).json()['id']}/entry"
    edited = {"settings": {"game": "speed", "names": {"A": "Ann", "B": "Cy"}}, "result": {"winner": "B"}}
    info = http.put(path, json=edited | {"day": "2024-03-14"}).json()
    assert (info["title"], info["settings"]["game"], info["played"][:7]) == (
        "Ann against Cy",
        "speed",
        "2024-03",
    )
    for change, cause in [
        ({"settings": {"names": {"A": "Ann", "B": " \u200b"}}}, "name"),
        ({"settings": {"names": {"A": "Ann"}}}, "name"),
        ({"day": "2999-01-01"}, "not come yet"),
        ({"result": {"winner": "D"}}, "nobody sits"),
    ]:
        for answer in (http.post("/api/games", json=entry | change), http.put(path, json=entry | change)):
            assert (answer.status_code, cause in answer.json()["detail"]) == (400, True)
    assert "not come yet" in imported(http, record(head=f"date {date.today() + timedelta(days=3)}\n")).text
    assert table(http) == {"Cy": (1, 0), "Ann": (0, 1)}
    assert http.put(f"/api/games/{played(library, won_by(A)).id}/entry", json=entry).status_code == 400


def test_invisible_characters_make_no_second_player(library, http):
    for name in ("Ann", "A\u200bnn", "Ann\ufe0f", "\u202aAnn\u202c", "An\u00adn", "\ufeffann\u3164"):
        entered(library, name, "Bob")
    assert table(http) == {"Ann": (6, 0), "Bob": (0, 6)}


def test_a_rename_reaches_titles_calls_and_other_processes_and_is_not_written_back(library, http):
    game = played(library, won_by(A))
    game.update(title="Final: Ann v Bob")
    http.post(
        f"/api/games/{game.id}/corrections", json={"kind": "settle_slap", "event_id": "slap-w", "player": "B"}
    )
    stale = game.settings
    with closing(Library()) as elsewhere, live_table(elsewhere, settings=stale) as live:
        live.pause(True)
        rename(http, "ann", "Zoë")
        live.new_game()
        assert live.game.settings.names[A] == "Zoë"
    report = http.put(f"/api/games/{game.id}/settings", json=stale.changed(best_of=3).model_dump())
    assert "Ann" not in report.text
    assert report.json()["info"]["title"] == "Final: Zoë v Bob"
    assert "Ann" not in http.delete(f"/api/games/{game.id}/corrections/last").text
    assert undo_last(http).status_code == 204
    assert (game.info.title, game.settings.names[A]) == ("Final: Ann v Bob", "Ann")


def test_a_merge_is_undone_for_the_games_of_each_name(library, http):
    entered(library, "Anne", "Bob")
    entered(library, "Bob", "Ann")
    rename(http, "Anne", "Ann", merge=True)
    (merge,) = http.get("/api/players/renamings").json()
    assert entered(library, "Anne", "Bob").info.title == "Ann against Bob"
    assert table(http)["Ann"] == (2, 1)
    assert [http.delete(f"/api/players/renamings/{merge['id']}").status_code for _ in range(2)] == [204, 404]
    assert table(http) == {"Anne": (2, 0), "Ann": (0, 1), "Bob": (1, 2)}


def test_a_former_name_can_be_freed_for_a_newcomer(library, http):
    entered(library, "Ann", "Bob")
    rename(http, "Ann", "Ann Lee")
    entry = {"settings": {"names": {"A": "Ann", "B": "Ann Lee"}}, "result": {"winner": "A"}}
    assert "former name" in http.post("/api/games", json=entry).json()["detail"]
    assert http.get("/api/players/former?name=Ann Lee").json() == ["Ann"]
    assert http.delete("/api/players/former?name=Ann").status_code == 204
    assert http.post("/api/games", json=entry).status_code == 201
    assert table(http) == {"Ann": (1, 0), "Ann Lee": (1, 1), "Bob": (0, 1)}


def test_games_and_matches_of_four_count(http):
    names = dict(zip("ABDE", ("Ann", "Bob", "Cy", "Di"), strict=True))
    party = {"game": "snap", "rules": {"players": "4"}, "names": names, "best_of": 3}
    for winner in "ABDD":
        assert not any(match["winner"] for match in http.get("/api/standings").json()["matches"])
        info = http.post("/api/games", json={"settings": party, "result": {"winner": winner}}).json()
    standings = http.get("/api/standings").json()
    assert info["title"] == "Ann, Bob, Cy and Di"
    assert table(http) == {"Cy": (2, 2), "Ann": (1, 3), "Bob": (1, 3), "Di": (0, 4)}
    assert [(m["score"], m["winner"]) for m in standings["matches"]] == [
        ({"A": 1, "B": 1, "D": 2, "E": 0}, "D")
    ]
    cy, *_, di = standings["players"]
    assert (cy["name"], cy["matches_won"], di["name"], di["matches_lost"]) == ("Cy", 1, "Di", 1)
    assert {met["opponent"]: met["lost"] for met in di["head_to_head"]} == {"Ann": 1, "Bob": 1, "Cy": 2}
    forfeit = {"settings": party, "result": {"winner": "A", "forfeit": "game"}}
    assert http.post("/api/games", json=forfeit).status_code == 400


# Who won and who lost. The first two are filmed. Anne never meets Ann, so the two can be merged.
GAMES = [("Ann", "Bob"), ("Anne", "Cy"), ("Bob", "Ann"), ("Cy", "Anne"), ("Ann", "Bob"), ("Bob", "Cy")]
PEOPLE = ("Ann", "Anne", "Bob", "Cy")
STEPS = st.one_of(
    st.tuples(st.just("add"), st.integers(0, len(GAMES) - 1)),
    st.tuples(st.sampled_from(("export", "again")), st.integers(0, 9)),
    st.tuples(st.just("rename"), st.sampled_from(PEOPLE)),
    st.tuples(st.just("merge"), st.tuples(st.sampled_from(PEOPLE), st.sampled_from(PEOPLE))),
    st.tuples(st.just("undo"), st.none()),
)


class PlainCount:
    """Does each step through the routes, and keeps the count by hand."""

    def __init__(self, http, videos):
        self.http, self.videos = http, videos
        self.distinct, self.saved = set(), []
        self.called = [{person: person for person in PEOPLE}]

    def add(self, number):
        self.distinct.add(number)
        winner, loser = GAMES[number]
        if number < len(self.videos):
            self.saved.append(upload(self.http, self.videos[number], winner, loser))
            return
        events = DEALS.replace("5H", f"{number}D") if number % 2 else ""
        answer = imported(self.http, record(winner, loser, "date 2024-03-14\n" * (number > 3), events))
        self.saved += [answer.json()["id"]] if answer.is_success else []

    def export(self, index):
        for game in self.saved[index:][:1]:
            assert (
                imported(self.http, self.http.get(f"/api/games/{game}/export/game").text).status_code == 400
            )

    def again(self, index):
        for game in self.saved[index:][:1]:
            if self.http.get(f"/api/games/{game}").json()["info"]["video"]:
                review_again(self.http, game)

    def rename(self, person):
        self._change(self.called[-1][person], f"{person} {len(self.called)}")

    def merge(self, people):
        old, new = (self.called[-1][person] for person in people)
        pairs = [{self.called[-1][person] for person in game} for game in GAMES]
        if old != new and {old, new} not in pairs and new in self.count():
            self._change(old, new)

    def undo(self, _):
        if len(self.called) > 1:
            self.called.pop()
            assert undo_last(self.http).status_code == 204

    def count(self):
        won, lost = (Counter(self.called[-1][GAMES[n][side]] for n in self.distinct) for side in (0, 1))
        return {name: (won[name], lost[name]) for name in won | lost}

    def _change(self, old, new):
        if old in self.count():
            assert rename(self.http, old, new, merge=True).status_code == 204
            self.called.append(
                {person: new if name == old else name for person, name in self.called[-1].items()}
            )


@settings(max_examples=8, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(STEPS, min_size=12, max_size=24))
@example([("add", 1), ("merge", ("Anne", "Ann")), ("again", 2), ("undo", None)])
def test_whatever_is_done_the_standings_are_a_plain_count_of_the_distinct_games(videos, steps):
    with TemporaryDirectory() as folder, closing(Library(Path(folder))) as library, served(library) as http:
        plain = PlainCount(http, videos)
        for step, argument in [("add", 2), ("add", 3), *steps]:
            getattr(plain, step)(argument)
            assert table(http) == plain.count()
