"""The overlay's options, and the page on which they are chosen."""

import pytest
from playwright.sync_api import expect

from cardref.live import broadcast
from tests.live.hosting import eventually, hosted, live_table, wind
from tests.live.test_pages import EARS

pytestmark = pytest.mark.browser


@pytest.fixture
def host(library):
    with live_table(library) as table, hosted(table) as host:
        yield host


def test_place_size_colour_and_sound_are_chosen_with_a_preview(page, host):
    wind(host.table, 1)
    page.goto(host.listener.url("/stream"))
    preview = page.frame_locator("#preview")
    score = preview.locator("#score-A")
    expect(preview.locator("#call")).to_contain_text("A call will look like this")
    before = score.bounding_box()
    page.get_by_label("Scores").select_option("right")
    page.get_by_label("Size").fill("150")
    page.get_by_label("Sound the calls").check()
    page.get_by_label("Colour").fill("#ffeecc")
    expect(score).to_have_css("background-color", "rgba(255, 238, 204, 0.9)")
    expect(score).to_have_css("color", "rgb(21, 32, 28)")
    after = eventually(score.bounding_box)
    assert after["x"] > before["x"] + 400
    assert after["width"] == pytest.approx(1.5 * before["width"], rel=0.05)
    address = host.listener.url("/overlay?place=right&size=150&colour=ffeecc&picture=1&sound=1")
    expect(page.locator("#address")).to_have_value(address)

    page.get_by_label("Show the players' hands").check()
    expect(page.locator("#address")).to_have_value(f"{address}&held=1&delay=30000")
    assert "held" not in page.locator("#preview").get_attribute("src")

    page.add_init_script(EARS)
    page.goto(address)
    page.locator("#score-A").click()
    wind(host.table, 0.6)
    eventually(lambda: page.evaluate("heard.words") == ["local: Foul, A, 2 of spades."])


@pytest.mark.parametrize("size", [(640, 360)])
def test_marks_stay_with_the_frame_that_they_were_seen_in(page, host, monkeypatch):
    page.goto(host.listener.url("/overlay?picture=1"))
    wind(host.table, 0.4)
    mark = page.locator('[data-pile="C1"] polygon')
    expect(mark).to_be_visible()
    before = mark.get_attribute("points")
    # The referee goes on, but no newer picture is let out.
    monkeypatch.setattr(broadcast, "AHEAD_SECONDS", 600)
    host.table.sitting.watcher.places["C1"] = (0.1, 0.5)
    wind(host.table, 1.2)
    expect(page.locator("#call")).to_contain_text("Foul, A")
    assert mark.get_attribute("points") == before
