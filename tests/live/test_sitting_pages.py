"""Correcting, changing and resuming a game on the dashboard and in the library."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from cardref.formatting import clock
from cardref.settings import Settings
from referee.cards import card
from referee.record import read_record
from tests.browsers.checking import checked_page, type_over
from tests.live.hosting import hosted, kinds, live_table, wind
from tests.live.scripted import CLOSE_SLAP, ROUND, cards
from tests.live.test_resuming import JOINED, left_unfinished
from vision.media.source import SourceTrouble

pytestmark = pytest.mark.browser

NAMED = Settings().changed(names={"A": "Ann", "B": "Bob"}, rules={"finish": "race"})
PHONE = (390, 844)
MALICE = read_record("""game spite-and-malice
0.1 turn A JD payoff
0.1 turn B 5S payoff
0.3 move A AH hand C1
0.5 move A KS hand C1
0.8 move A 9C hand C1
1.2 move A 9C C1 hand
""").events


def click(page, name):
    page.get_by_role("button", name=name).last.click()


def apart(upper, lower):
    above, below = upper.bounding_box(), lower.bounding_box()
    return above["y"] + above["height"] <= below["y"] + 1


def test_corrections_show_at_once_and_undo_leaves_no_trace(page, library):
    with live_table(library, settings=NAMED) as table, hosted(table) as host:
        wind(table, 2.3)
        page.goto(host.listener.url())
        rows = page.locator("#verdicts li")
        expect(rows).to_have_count(4)
        before = rows.all_inner_texts()
        page.keyboard.press("o")
        expect(page.locator("#verdicts [data-kind=illegal]")).to_contain_text("Withdrawn")
        assert kinds(table.game) == ["spit", "spit", "play", "take_back"]
        click(page, "Undo")
        expect(rows).to_have_text(before, use_inner_text=True)
        expect(page.locator("#call")).to_contain_text("Last call · 0:01.4")

        click(page, "Bob's pile 2: jack of spades")
        click(page, "3 of clubs")
        expect(page.locator("#diagram [data-pile=B2]")).to_have_accessible_name("Bob's pile 2: 3 of clubs")
        expect(page.locator("#stage [data-pile=B2]")).to_contain_text("3♣")

        click(page, "Add a move")
        page.get_by_label("Time").fill("0:01")
        page.get_by_role("button", name="5 of hearts", exact=True).dblclick()
        expect(page.locator("#verdicts")).to_contain_text("Ann's 5♥ can't go on the 10♦")
        assert [each.event.t for each in table.game.corrections[1:]] == [1]
        assert not re.search(r"\b[ABC][1-5]\b", page.locator("main").inner_text())


def test_a_stall_is_overruled(page, library):
    stuck = (
        replace(ROUND[0], cards=cards("7H 7C 7D 2S QD")),
        replace(ROUND[1], cards=cards("KH KS 8H 8S KC")),
    )
    with live_table(library, (*stuck, *ROUND[2:4])) as table, hosted(table) as host:
        wind(table, 0.9)
        page.goto(host.listener.url())
        click(page, "Overrule")
        expect(page.locator("#verdicts")).to_contain_text("Withdrawn")
        expect(page.locator("#signal")).to_be_hidden()


def test_counts_start_from_the_rounds_result_and_no_notice_covers_the_photo_finish(page, library):
    with live_table(library, CLOSE_SLAP, NAMED) as table, hosted(table) as host:
        wind(table, 2.3)
        page.goto(host.listener.url())
        click(page, "Bob was first")
        expect(page.locator("#call")).to_contain_text("The players settled it")
        click(page, "Counts")
        a, b = page.get_by_role("spinbutton").all()
        expect(a).to_have_value("3")
        type_over(a, "0")
        type_over(b, "52")
        click(page, "Save the counts")
        expect(page.locator("#score-B")).to_contain_text("52cards")
        expect(page.locator("#notices")).to_contain_text("The game is over")
        assert apart(page.locator("#takeover"), page.locator("#notices"))


def test_nothing_ends_or_renames_the_game_in_play_without_asking(page, library):
    with live_table(library, settings=NAMED) as table, hosted(table) as host:
        wind(table, 1)
        first = table.game
        page.goto(host.listener.url())
        expect(page.locator("#verdicts li")).to_have_count(2)
        click(page, "More")
        click(page, "New game")
        click(page, "Cancel")
        click(page, "Setup")
        click(page, "Swap sides")
        click(page, "Save and play")
        expect(page.get_by_role("heading", name="Have the players changed sides?")).to_be_visible()
        click(page, "Cancel")
        page.locator("[name=game]").select_option("spite-and-malice")
        click(page, "Save and play")
        expect(page.get_by_role("heading", name="End this game?")).to_be_visible()
        click(page, "Cancel")
        assert (table.game, first.settings) == (first, NAMED)

        page.locator("[name=game]").select_option("spit")
        page.locator("[name=name-A]").fill("Cy")
        click(page, "Save and play")
        click(page, "Yes: start a new game")
        expect(page.locator("#score-A")).to_contain_text("Cy")
        assert (table.game is first, first.settings.names) == (False, NAMED.names)


def test_an_unfinished_game_is_resumed_after_a_card_is_played_or_from_the_library(page, library):
    older, game = left_unfinished(library, names={"A": "Old"}), left_unfinished(library, names={"A": "Ann"})
    with live_table(library, JOINED) as table, hosted(table) as host:
        wind(table, 1)
        page.goto(host.listener.url())
        expect(page.locator("#verdicts li")).to_have_count(1)
        click(page, "Resume it")
        expect(page.locator("#score-A")).to_contain_text("Ann15to play10spit")
        page.goto(host.listener.url("/library"))
        expect(page.locator(f"[data-game='{game.id}']")).to_contain_text("in progress")
        page.locator(f"[data-game='{older.id}']").get_by_role("button", name="Resume").click()
        click(page, "Resume this one")
        expect(page.locator("#score-A")).to_contain_text("Old")
        assert not game.info.finished


def test_spite_and_malice_shows_what_stacks_need_and_whose_turn_it_is_after_a_foul(page, library):
    settings = Settings(game="spite-and-malice", names={"A": "Ann"})
    with live_table(library, MALICE, settings) as table, hosted(table) as host:
        wind(table, 1)
        page.goto(host.listener.url())
        expect(page.locator("#call")).to_contain_text("Foul, Ann")
        wind(table, 0.4)
        table.sitting.watcher.tops["C1"] = card("KS")
        wind(table, 0.1)
        expect(page.locator("#call h2")).to_have_text("Ann to play")
        expect(page.locator("#diagram [data-pile=C1]")).to_contain_text("=2needs 3")
        expect(page.locator("#diagram [data-pile=C2]")).to_contain_text("needs A")

        # Both pay-off piles lie at the right of the picture, and then both at the left.
        for x, end in ((0.95, ":last-child"), (0.05, ":first-child")):
            table.sitting.watcher.places |= {"A payoff": (x, 0.8), "B payoff": (x, 0.2)}
            wind(table, 0.1)
            expect(page.locator(f"#diagram [data-pile$=payoff]{end}")).to_have_count(2)


def test_with_no_camera_a_phone_is_offered_below_the_picture_and_the_sample_says_what_it_is(browser, library):
    with (
        checked_page(browser, PHONE) as page,
        live_table(library, is_sample=True) as table,
        hosted(table) as host,
    ):
        table.feed.source.waiting.put(SourceTrouble("No camera was found."))
        page.goto(host.listener.url())
        expect(page.locator("#status")).to_contain_text("A sample game of Spit")
        expect(page.locator("#notices button")).to_have_text("Use a phone")
        assert apart(page.locator("#stage"), page.locator("#notices"))

        times = [0, 8.65, 8.25, 8.6496, 59.96, 3600.05]
        script = "async (times) => times.map((await import('/static/js/dom.js')).clock)"
        assert page.evaluate(script, times) == list(map(clock, times))
