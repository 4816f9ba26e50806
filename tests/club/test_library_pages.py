"""The library and the standings, in a browser."""

import pytest
from playwright.sync_api import expect

from referee.cards import A, B
from referee.corrections import SettleSlap
from tests.club.playing import entered, played, won_by
from tests.live.scripted import ScriptedWatcher

pytestmark = pytest.mark.browser

LONG = "W" * 40


def visit(page, http, path):
    page.goto(str(http.base_url.join(path)))


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def overflowing(page):
    return page.evaluate("""[...document.querySelectorAll("html, section, dialog")]
        .filter((node) => node.scrollWidth > node.clientWidth).map((node) => node.id || node.tagName)""")


def test_an_upload_needs_no_choices_and_what_was_assumed_is_asked_once(
    page, library, http, videos, monkeypatch
):
    monkeypatch.setattr(ScriptedWatcher, "games_in_view", ("spit",))
    visit(page, http, "/library")
    expect(page.locator("#nothing")).to_be_visible()
    page.set_input_files("#files", videos[0])
    expect(page.locator("[name=game]")).to_have_value("")
    press(page, "Start the review")
    page.select_option("dialog [name=finish]", "race")
    press(page, "That is right")
    expect(page.locator("#games .outcome")).to_contain_text("A won")

    page.set_input_files("#files", videos[1])
    page.select_option("[name=slowed]", "2")
    press(page, "Start the review")
    expect(page.locator("#games li")).to_have_count(2)
    second = library.games()[0]
    assert (second.slowed, second.settings.rules["finish"], second.settings.assumed) == (2, "race", ())
    expect(page.locator("dialog")).to_have_count(0)
    page.goto("about:blank")


def test_a_video_that_comes_while_the_page_loads_or_asks_something_waits_its_turn(page, http, videos):
    held_up = []
    page.route("**/api/choices", lambda route: held_up.append(route))
    with page.expect_request("**/api/choices"):
        visit(page, http, "/library")
    for video in videos:
        page.set_input_files("#files", video)
    held_up[0].continue_()
    for video in videos:
        expect(page.locator("dialog[open]")).to_contain_text(video.name)
        press(page, "Close")


def test_the_form_remembers_the_last_match_and_an_entered_game_is_edited(page, library, http):
    entered(library, "Ann", "Bob", game="speed", best_of=3)
    visit(page, http, "/standings")
    expect(page.locator("#ranking")).to_be_visible()
    page.click("#enter")
    press(page, "Save the result")
    expect(page.locator("#matches tbody td")).to_contain_text(["Speed, best of 3", "Ann 2–0 Bob"])
    visit(page, http, "/library")
    press(page, "Edit")
    page.fill("[name=name-B]", "Cy")
    page.select_option("[name=outcome]", label="Cy won")
    press(page, "Save the result")
    expect(page.locator("#games li").first).to_contain_text("Ann against CyCy won, as declared")
    page.goto("about:blank")


def test_a_double_click_undoes_one_change_of_name(page, library, http):
    entered(library, "Ann", "Bob")
    for old, new in (("Ann", "Anna"), ("Bob", "Rob")):
        http.post("/api/players/rename", json={"old": old, "new": new})
    visit(page, http, "/standings")
    page.get_by_role("button", name="Undo").dblclick(delay=150)
    expect(page.locator("#renaming")).to_contain_text("Ann was renamed Anna.")
    expect(page.locator("#ranking tbody th")).to_have_text(["Anna", "Bob"])
    page.goto("about:blank")


def test_a_double_click_undoes_one_correction_and_says_which(page, library, http):
    game = played(library, won_by(A))
    game.correct(SettleSlap("slap-w", B))
    game.change_settings(game.settings.changed(best_of=3))
    visit(page, http, f"/review?game={game.id}")
    undo = page.get_by_role("button", name="Undo")
    undo.hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(page.locator(".toast")).to_have_text("Undone: the change of match.")
    page.keyboard.press("r")
    expect(page.locator(".toast")).to_have_text("Redone: the change of match.")
    assert (len(game.corrections), game.settings.best_of) == (1, 3)
    page.goto("about:blank")


@pytest.mark.parametrize("size", [(390, 844)])
def test_nothing_overflows_a_phone(page, library, http):
    played(library, won_by(A), LONG, "Bob", best_of=3).update(title=LONG * 3)
    for rival in ("Cy", "Di", "Eve", "Flo"):
        entered(library, rival, LONG, best_of=3)
    visit(page, http, "/standings")
    expect(page.locator("#matches")).to_be_visible()
    assert overflowing(page) == []
    visit(page, http, "/library")
    page.get_by_role("button", name="Delete").last.click()
    assert overflowing(page) == []
    page.goto("about:blank")
