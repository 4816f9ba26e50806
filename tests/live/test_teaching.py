"""Teaching a deck from the setup page. How well it is learned is tested in tests/reading."""

import numpy as np
import pytest
from playwright.sync_api import expect

from cardref.deck_folder import deck_names, deck_path
from tests.live.hosting import eventually, hosted, live_table, wind
from tests.live.scripted import ROUND, ScriptedWatcher
from vision.detection.decks import LearnedDeck


@pytest.fixture
def decks_loaded():
    return []


@pytest.fixture
def host(library, decks_loaded):
    def make_watcher(settings):
        decks_loaded.append(settings.deck)
        return ScriptedWatcher(ROUND)

    with live_table(library, make_watcher=make_watcher) as table, hosted(table) as host:
        wind(table, 0.1)
        yield host


def lay_out_a_deck(monkeypatch, shade=200):
    suits, ranks = np.divmod(np.arange(52), 13)
    deck = LearnedDeck(np.full((52, 160, 160, 3), shade, np.uint8), ranks, suits)
    monkeypatch.setattr("cardref.server.live.deck_routes.learn_deck", lambda _: deck)


def test_a_deck_is_replaced_only_when_asked_and_is_then_used_at_once(host, decks_loaded, monkeypatch):
    def teach(shade, **asked):
        lay_out_a_deck(monkeypatch, shade)
        lesson = host.http.post("/api/live/deck").json()
        status = host.http.put("/api/live/decks/Holiday", params=lesson | asked).status_code
        return status, LearnedDeck.load(deck_path("Holiday")).tiles.max()

    assert teach(100) == (204, 100)
    assert teach(200) == (409, 100)
    assert decks_loaded.count("Holiday") == 1
    assert teach(200, replace=True) == (204, 200)
    assert (decks_loaded.count("Holiday"), decks_loaded[-1]) == (2, "Holiday")


def test_only_the_lesson_that_was_shown_can_be_kept(host, monkeypatch):
    lay_out_a_deck(monkeypatch)
    earlier = host.http.post("/api/live/deck").json()
    host.http.post("/api/live/deck")
    assert host.http.put("/api/live/decks/Holiday", params=earlier).status_code == 404
    assert deck_names() == []


@pytest.mark.browser
def test_a_deck_is_shown_then_kept_and_can_be_deleted(page, host, monkeypatch):
    page.goto(host.listener.url())
    expect(page.locator("#call")).to_contain_text("Deal the cards")
    page.get_by_role("button", name="Setup").click()
    page.get_by_role("button", name="Teach it a deck").click()
    page.get_by_label("The deck's name").fill("Holiday")
    page.get_by_role("button", name="Learn from the camera").click()
    expect(page.get_by_role("alert").last).to_contain_text("camera's picture shows no row")
    assert host.table.paused

    lay_out_a_deck(monkeypatch)
    page.get_by_role("button", name="Learn from the camera").click()
    expect(page.get_by_alt_text("The 52 corners")).to_have_js_property("naturalHeight", 464)
    assert deck_names() == []
    page.get_by_role("button", name="Keep this deck").click()
    expect(page.locator("select[name=deck]")).to_have_value("Holiday")
    assert (deck_names(), host.table.game.settings.deck) == (["Holiday"], "Holiday")
    eventually(lambda: not host.table.paused)

    page.get_by_role("button", name="Delete this deck").click()
    page.get_by_role("button", name="Delete it").click()
    expect(page.locator("select[name=deck]")).to_have_value("")
    assert (deck_names(), host.table.game.settings.deck) == ([], None)
