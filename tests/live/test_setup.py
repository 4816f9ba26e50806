"""Setting a table up, and what it keeps from run to run."""

import re
from contextlib import closing

import httpx
import pytest
from playwright.sync_api import expect

from cardref.cli import main
from cardref.club.renaming import rename_player
from cardref.commands import running
from cardref.live.live_table import LiveTable
from cardref.saved.library import Library
from cardref.settings import Settings, remember_settings, remembered_settings
from tests.live.hosting import decoded, eventually, hosted, live_table, next_message, wind
from tests.live.scripted import ScriptedWatcher
from tests.live.test_commands import write_video
from vision.media.playback import Playback
from vision.view import Advice, News, TableView


@pytest.fixture
def started(monkeypatch):
    """The table that `cardref watch` would run."""
    tables = []
    monkeypatch.setattr("cardref.pipeline.table_watcher", lambda *_, **__: ScriptedWatcher())
    monkeypatch.setattr(running, "run_table", lambda table, *_, **__: tables.append(table))

    def start(*options):
        assert main(["watch", "browser", *options]) == 0
        return tables[-1]

    return start


def test_swapped_sides_are_kept_until_they_are_swapped_back(started):
    remember_settings(Settings(swap_sides=True))
    assert started().game.settings.swap_sides
    assert not started("--no-swap-sides").game.settings.swap_sides


def test_watch_leaves_the_game_to_the_table_unless_one_is_named(started):
    remember_settings(Settings(game="snap"))
    assert (started().recognises, started("--game", "snap").recognises) == (True, False)
    assert started("--rule", "finish=race").game.settings.game == "spit"
    assert started("--players", "Ann,Bob,Cy").game.settings.names == {"A": "Ann", "B": "Bob", "D": "Cy"}


def test_choosing_a_camera_or_a_crop_does_not_end_the_first_run(library):
    with live_table(library) as table, hosted(table, needs_setup=True) as host:
        host.http.patch("/api/live/settings", json={"crop": [0, 0, 0.5, 0.5]})
        host.http.post("/api/live/camera")
        assert (table.game.settings.camera, table.game.settings.crop) == ("browser", None)
        assert host.http.get("/api/live").json()["needs_setup"]
        assert remembered_settings() is None
        assert "colour" in host.http.patch("/api/live/settings", json={"colour": 1}).json()["detail"]


def test_a_page_that_holds_the_table_lets_go_when_it_is_reloaded(library):
    with live_table(library) as table, hosted(table) as host:
        with host.socket() as page:
            page.send("hold")
            next_message(page, lambda message: message.get("paused"))
        eventually(lambda: not table.paused)


def test_a_file_that_is_played_again_stays_in_no_game(library, tmp_path):
    write_video(video := tmp_path / "felt.mp4", [decoded(0)] * 3)
    with live_table(library, source=Playback(video)) as table:
        table.set_game_aside(True)
        table.new_game()
        assert table.sitting.no_game


def test_a_file_that_has_ended_is_served_on_for_whoever_went_to_review_it(tmp_path, monkeypatch, capsys):
    def tick():
        if not ticks:
            url = re.search(r"http://\S+", capsys.readouterr().err)[0]
            httpx.get(f"{url}review", trust_env=False).raise_for_status()
        ticks.append(table.ended)
        if sum(ticks) > 3:
            raise KeyboardInterrupt

    ticks = []
    monkeypatch.setattr(running, "LINGER_SECONDS", 0)
    monkeypatch.setattr(running, "attend_to_cameras", tick)
    write_video(video := tmp_path / "felt.mp4", [decoded(0)] * 3)
    with (
        closing(Library()) as library,
        LiveTable(library, Playback(video), Settings(), lambda _: ScriptedWatcher()) as table,
    ):
        running.run_table(table, "127.0.0.1", 0, no_browser=True, as_json=False)
    assert sum(ticks) == 4


def test_a_new_game_never_brings_back_a_name_that_was_changed_elsewhere(library):
    with live_table(library, settings=Settings().with_names("Ann", "Bob")) as table, hosted(table) as host:
        wind(table, 1)
        with closing(Library()) as elsewhere:
            rename_player(elsewhere, "Ann", "Anna")
        host.http.post("/api/live/game", json={})
        assert table.game.settings.names == {"A": "Anna", "B": "Bob"}
        host.http.patch("/api/live/settings", json={"hints": True})
        assert remembered_settings().names["A"] == "Anna"


@pytest.mark.browser
def test_setup_speaks_the_forms_own_words_and_save_and_play_leaves_no_game(page, library):
    class Advises(ScriptedWatcher):
        def update(self, frame):
            self.view = TableView(
                frame.t, frame.size, advice=(Advice("unread", "Run `cardref deck learn`."),)
            )
            return News()

    class Watcher(ScriptedWatcher):
        def without_game(self):
            return Advises()

    with live_table(library, make_watcher=lambda _: Watcher()) as table, hosted(table) as host:
        table.set_game_aside(True)
        wind(table, 0.1)
        page.goto(host.listener.url())
        expect(page.locator("#notices")).to_contain_text("Run “cardref deck learn”.")
        page.keyboard.press("s")
        expect(page.locator(".findings")).to_contain_text("Run “cardref deck learn”.")
        page.get_by_text("Choose each call").click()
        expect(page.get_by_label("Stalls")).to_be_visible()
        page.locator("[name=game]").select_option("speed")
        expect(page.get_by_label("Stalls")).to_be_hidden()
        expect(page.get_by_label("Slaps", exact=True)).to_be_hidden()

        page.locator("[name=game]").select_option("slapjack")
        page.get_by_label("Any jack").uncheck()
        page.get_by_role("button", name="Save and play").click()
        expect(page.locator("dialog .error")).to_contain_text("What may be slapped")
        page.locator("[name=game]").select_option("spit")
        page.get_by_role("button", name="Save and play").click()
        eventually(lambda: not table.sitting.no_game)
