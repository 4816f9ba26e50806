"""A match, from the table to the standings."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from cardref.saved.library import Library
from cardref.server.app import create_app
from cardref.server.listener import Listener
from referee.cards import A, B
from tests.browsers.checking import checked_page
from tests.club.playing import MARKUP, RACE, seated, won_by
from tests.live.hosting import eventually, hosted, live_table, wind
from tests.live.scripted import ScriptedWatcher

pytestmark = pytest.mark.browser


def new_game(page, table):
    last = table.game
    page.get_by_role("button", name="New game").click()
    eventually(lambda: table.game is not last)


def play_best_of_three(page, library):
    scripts = iter([won_by(A), won_by(B), ()])
    with (
        live_table(
            library,
            settings=seated(MARKUP, "Bob", rules=RACE, best_of=3),
            make_watcher=lambda _: ScriptedWatcher(next(scripts)),
        ) as table,
        hosted(table) as host,
    ):
        page.goto(host.listener.url("/overlay"))
        expect(page.locator("#match")).to_have_text(f"{MARKUP}0–0Bobbest of 3")
        wind(table, 1.7)
        expect(page.locator("#replay .contacts")).to_contain_text(f"{MARKUP}first")
        expect(page.locator("#match b")).to_have_text("1–0")

        page.goto(host.listener.url("/"))
        expect(page.locator("#match b")).to_have_text("1–0")
        new_game(page, table)
        wind(table, 1.7)
        expect(page.locator("#match b")).to_have_text("1–1")
        new_game(page, table)
        page.wait_for_selector("#verdicts li", state="detached")
        page.click("#more")
        page.get_by_role("button", name="Declare a winner").click()
        page.select_option("[name=outcome]", label="Bob forfeits the game")
        page.get_by_role("button", name="Save the result").click()
        expect(page.locator("#match")).to_contain_text(f"2–1Bob★ {MARKUP} wins the match")
        page.goto("about:blank")


def test_a_best_of_three_is_in_the_standings_after_a_restart(browser):
    with checked_page(browser) as page:
        with closing(Library()) as library:
            play_best_of_three(page, library)
        with closing(Library()) as library, Listener(create_app(library), port=0) as server:
            page.goto(server.url("/standings"))
            expect(page.locator("#matches tbody")).to_contain_text(f"best of 3{MARKUP} 2–1 Bob")
            expect(page.locator("#meetings tbody tr")).to_have_text([f"{MARKUP}·2–1", "Bob1–2·"])

            page.click("#enter")
            page.fill("[name=name-A]", "Cy")
            page.fill("[name=name-B]", "BOB")
            page.get_by_role("button", name="Save the result").click()
            expect(page.locator("#ranking tbody th")).to_have_text(["Cy", MARKUP, "Bob"])
