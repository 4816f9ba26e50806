"""A live table plays the game that it shows, and makes nothing up about another."""

import pytest
from playwright.sync_api import expect

from cardref.commands.commentary import Commentary
from cardref.settings import Settings, remember_settings
from referee.record import read_record
from tests.live.hosting import hosted, kinds, live_table, wind
from tests.live.scripted import ROUND, ScriptedWatcher
from vision.view import News

SLAPPING = ("ratscrew", "slapjack", "snap")
UNCHOSEN = Settings(assumed=("game",))
SNAP = read_record("game snap\n0.9 move A 5H hand C1\n1.2 move B 5C hand C1\n1.6 slap A C1").events


def showing(games, players=0, **scripts):
    """Makes watchers of a table that shows `games`. Each follows the script for its own game."""

    def make(settings):
        watcher = ScriptedWatcher(scripts.get(settings.game, ()))
        watcher.games_in_view, watcher.players_in_view, watcher.scripts = games, players, scripts
        return watcher

    return make


def test_the_game_that_is_shown_is_played_and_its_fouls_are_called(library):
    with live_table(library, settings=UNCHOSEN, make_watcher=showing(("spit",), spit=ROUND)) as table:
        first = table.game
        wind(table, 1.6)
        assert table.game is first
        assert (kinds(first), first.settings.assumed) == (["spit", "spit", "illegal"], ("finish",))


def test_which_slapping_game_and_who_plays_it_are_what_the_table_played_last(library, capsys):
    party = Settings(game="snap", rules={"players": "3"}).with_names("Ann", "Bob", "Cy")
    library.create(party, "Last night's", live=True).record(News(SNAP))
    remember_settings(Settings(), "0")
    make = showing(SLAPPING, spit=ROUND, snap=SNAP)
    with live_table(library, settings=UNCHOSEN, make_watcher=make) as table:
        commentary = Commentary(table, as_json=False)
        wind(table, 2.6)
        commentary.catch_up(0)
        assert table.game.settings == party
        assert kinds(table.game) == ["play", "play", "slap", "pile_won"]
    assert [info.settings.game for info in library.games()] == ["snap", "snap"]
    assert "Refereeing Snap.\n" in capsys.readouterr().err


def test_a_camera_keeps_the_plays_that_came_before_the_game_was_recognised(library):
    with live_table(library, settings=UNCHOSEN, make_watcher=showing((), spit=ROUND, snap=SNAP)) as table:
        remember_settings(Settings(game="snap"), "0")
        first = table.game
        wind(table, 1.6)
        assert "spit" in kinds(first)
        table.sitting.watcher.games_in_view = SLAPPING
        wind(table, 1)
        assert (table.game, first.settings.game, first.info.title[:4]) == (first, "snap", "Snap")
        assert [verdict.kind for verdict in first.report().verdicts] == ["play", "play", "slap", "pile_won"]


def test_the_players_are_counted_by_their_packs(library):
    with live_table(library, settings=UNCHOSEN, make_watcher=showing(SLAPPING, 4, ratscrew=SNAP)) as table:
        wind(table, 1)
        assert (len(table.game.settings.players), table.game.settings.assumed) == (4, ("game", "players"))


def test_nothing_is_kept_of_a_wrong_game_that_is_only_plain_as_cardref_stops(library):
    with live_table(library, make_watcher=showing((), spit=ROUND)) as table:
        wind(table, 1.6)
        assert "illegal" in kinds(table.game)
        table.sitting.watcher.games_in_view = ("speed",)
    assert library.games() == []


def test_a_chosen_game_that_the_table_does_not_show_saves_nothing(library):
    with live_table(library, make_watcher=showing(("speed",), spit=ROUND)) as table:
        wind(table, 2)
        assert (table.game.settings.game, table.game.log) == ("spit", ())
    assert library.games() == []


def test_a_deal_that_looked_like_another_game_at_first_loses_nothing(library):
    with live_table(library, make_watcher=showing(SLAPPING, spit=ROUND)) as table:
        wind(table, 0.9)
        assert not table.game.log
        table.sitting.watcher.games_in_view = ("spit",)
        wind(table, 0.8)
        assert kinds(table.game) == ["spit", "spit", "illegal"]
        table.sitting.watcher.games_in_view = SLAPPING
        wind(table, 1.1)
        assert kinds(table.game)[-1] == "play"


@pytest.mark.browser
def test_the_page_offers_the_game_that_is_shown_and_asks_once_what_it_cannot_tell(page, library):
    with live_table(library, make_watcher=showing(SLAPPING, ratscrew=SNAP)) as table, hosted(table) as host:
        wind(table, 0.7)
        page.goto(host.listener.url())
        expect(page.locator("#notices")).to_contain_text("This looks like a slapping game, not Spit")
        page.get_by_role("button", name="Referee a slapping game").click()
        expect(page.locator("#notices")).not_to_contain_text("looks like")
        wind(table, 1.1)
        expect(page.locator("#notices")).to_contain_text("Is this Egyptian Ratscrew (2 players)?")
        page.get_by_role("button", name="Yes").click()
        expect(page.locator("#notices")).not_to_contain_text("Is this")
        host.http.post("/api/live/game", json={})
        wind(table, 1.1)
        assert (table.game.settings.game, table.game.settings.assumed) == ("ratscrew", ())
        page.keyboard.press("s")
        expect(page.locator("[name=game] :checked")).to_have_text("Recognise it from the table")
