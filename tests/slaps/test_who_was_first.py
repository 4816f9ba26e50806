"""Races in a clip with no game named: by the command, by upload and on the page."""

import json
from contextlib import closing
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.race_timing import first_race
from cardref.cli import main
from cardref.reviews.who_was_first import settle_races
from cardref.saved.library import Library
from cardref.server import race_routes
from cardref.server.app import create_app
from cardref.server.listener import Listener
from datasets.games import RenderedGame, Settings
from tests.club.playing import served
from vision.media.video import Video


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("CARDREF_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def filmed(folder, after=0.9, cards=True, **settings):
    """A clip of the game's first race, and whose hands came down in it."""
    game = RenderedGame(Settings(**{"size": (640, 360), "finish": "race", "slap_margin": 0.06} | settings))
    slaps = first_race(game)
    if not cards:
        game._stage.pieces.clear()
    game.film(folder / "clip.mp4", slaps[0][0] - 0.8, slaps[0][0] + after)
    return folder / "clip.mp4", [player for _, player in slaps]


@pytest.fixture(scope="module")
def duel(tmp_path_factory):
    return filmed(tmp_path_factory.mktemp("duel"))


def test_the_command_gives_the_winner_the_margin_and_the_photo_finish(duel, capsys):
    video, players = duel
    assert main(["slap", str(video), "--json"]) == 0
    (verdict,) = map(json.loads, capsys.readouterr().out.splitlines())
    assert (verdict["kind"], verdict["player"]) == ("slap", players[0])
    assert (verdict["t"], verdict["margin_ms"]) == (pytest.approx(0.8, abs=0.05), pytest.approx(60, abs=15))
    assert verdict["sides"]["A"].startswith("bottom")
    assert cv2.imread(verdict["picture"]) is not None


def test_a_dead_heat_shows_no_winner_no_order_and_no_margin(tmp_path):
    (race,) = settle_races(Video(filmed(tmp_path, slap_margin=0.001)[0]))
    assert (race.verdict.player, race.verdict.hands, race.verdict.margin_ms) == (None, (), None)


@pytest.mark.parametrize("settings", [{"side_by_side": True}, {"after": 0.3}, {"cards": False}])
def test_a_race_is_settled_from_left_and_right_at_the_clips_end_and_with_no_cards(tmp_path, settings):
    video, players = filmed(tmp_path, **settings)
    (race,) = settle_races(Video(video))
    assert [hand.player for hand in race.verdict.hands] == players


def test_a_close_up_is_settled(duel, tmp_path):
    video, players = duel
    with av.open(str(tmp_path / "near.mp4"), "w") as near:
        stream = near.add_stream("libx264", 30, width=300, height=240)
        for frame in Video(video).frames():
            part = np.ascontiguousarray(frame.image()[60:300, 170:470])
            near.mux(stream.encode(av.VideoFrame.from_ndarray(part, format="bgr24")))
        near.mux(stream.encode())
    (race,) = settle_races(Video(tmp_path / "near.mp4"))
    assert [hand.player for hand in race.verdict.hands] == players


def test_three_players_are_named_clockwise_from_the_bottom(tmp_path):
    video, players = filmed(tmp_path, seed=2, game="ratscrew", players=3, after=1.2)
    (race,) = settle_races(Video(video))
    assert len(players) == 3
    assert [hand.player for hand in race.verdict.hands] == players


def test_two_cards_laid_together_are_no_race(tmp_path, capsys):
    game = RenderedGame(Settings(size=(640, 360), races=1, pace=1))
    late = next(verdict["t"] for verdict in game.truth if verdict["kind"] == "late")
    game.film(tmp_path / "clip.mp4", late - 1, late + 0.8)
    assert main(["slap", str(tmp_path / "clip.mp4")]) == 0
    said = capsys.readouterr()
    assert (said.out, said.err[:12]) == ("", "No two hands")


def test_the_command_names_what_is_wrong(duel, capsys):
    assert main(["slap", __file__]) == 2
    assert Path(__file__).name in capsys.readouterr().err
    assert main(["slap", str(duel[0]), "--out", __file__]) == 2
    assert "cannot write in" in capsys.readouterr().err


def test_too_long_a_clip_is_refused_and_not_kept(duel, home, monkeypatch):
    monkeypatch.setattr(race_routes, "LONGEST_SECONDS", 1)
    with closing(Library()) as library, served(library) as client:
        answer = client.post("/api/uploads/races?name=clip.mp4", content=duel[0].read_bytes())
    assert answer.status_code == 400
    assert "trim the clip" in answer.json()["detail"]
    assert not list(home.glob("drafts/*"))


@pytest.mark.browser
def test_the_library_leads_to_a_page_that_settles_a_dropped_clip(duel, page):
    video, players = duel
    with closing(Library()) as library, Listener(create_app(library), port=0) as server:
        page.goto(server.url("/library"))
        page.get_by_role("link", name="Who was first?").click()
        page.wait_for_load_state()
        page.set_input_files("#files", video)
        expect(page.locator("#races h2")).to_contain_text("was first, by", timeout=60_000)
        expect(page.locator(".contacts .seat")).to_have_text(players)
        assert not list(library.games())
        page.goto("about:blank")
