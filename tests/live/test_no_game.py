"""The dashboard and the overlay with no game."""

import pytest
from playwright.sync_api import expect

from referee.cards import A, B, Player
from referee.events import Slap
from tests.browsers.checking import checked_page
from tests.live.hosting import hosted, live_table, wind
from tests.live.scripted import ScriptedWatcher
from vision.view import News, PileState, PileView, TableView

pytestmark = pytest.mark.browser


class SeesAnUnreadCard:
    def update(self, frame):
        outline = (10, 10), (40, 10), (40, 55), (10, 55)
        self.view = TableView(
            frame.t, frame.size, (PileView("1", outline, PileState.FACE_UP, None, False, 0),)
        )
        return News()


class Watcher(ScriptedWatcher):
    def without_game(self):
        return SeesAnUnreadCard()


def test_with_no_game_the_cards_are_shown_and_nothing_is_judged_until_refereeing_resumes(browser, library):
    with (
        live_table(library, make_watcher=lambda _: Watcher()) as table,
        hosted(table) as host,
        checked_page(browser) as page,
    ):
        page.goto(host.listener.url())
        expect(page.locator("#call")).to_contain_text("Deal the cards")
        page.get_by_role("button", name="More").click()
        page.get_by_role("button", name="No game: just show the cards").click()
        expect(page.locator("#call")).to_be_hidden()
        wind(table, 2)
        expect(page.locator("#seen")).to_contain_text("1 pile and 0 hands in view")
        expect(page.locator("#seen").get_by_label("unread card")).to_be_visible()
        assert not table.game.log

        page.goto(host.listener.url("/overlay"))
        wind(table, 0.2)
        expect(page.locator("#marks .tag")).to_have_text("?")
        expect(page.locator("#score-A")).to_be_hidden()

        assert not host.http.patch("/api/live", json={"no_game": False}).json()["no_game"]
        wind(table, 0.2)
        expect(page.locator("#score-A")).to_be_visible()
        assert table.game.log


def test_with_no_game_the_dashboard_settles_who_was_first(page, library):
    three = [
        Slap(0.2, B, "C1", 0.01, id="b"),
        Slap(0.26, Player.D, "C1", 0.01, id="d"),
        Slap(0.3, A, "C1", 0.01, id="a"),
    ]
    tie = [Slap(1, B, "C1", 0.01, id="b2"), Slap(1.01, A, "C1", 0.01, id="a2")]

    class SeesRaces(ScriptedWatcher):
        def without_game(self):
            return ScriptedWatcher(three + tie)

    with live_table(library, make_watcher=lambda _: SeesRaces()) as table, hosted(table) as host:
        table.set_game_aside(True)
        page.goto(host.listener.url())
        wind(table, 0.5)
        expect(page.locator("#first")).to_have_text("B was first, by 60 ms.")
        expect(page.locator("#race .contacts li")).to_have_text(
            ["BHand Bfirst", "DHand D+60 ms", "AHand A+100 ms"]
        )
        page.get_by_role("button", name="Back to the table").click()
        expect(page.locator("#race")).to_be_hidden()
        wind(table, 0.8)
        expect(page.locator("#first")).to_have_text("Too close to call.")
        expect(page.locator("#race .contacts li")).to_have_text(["AHand A", "BHand B"])
        assert not table.game.log
