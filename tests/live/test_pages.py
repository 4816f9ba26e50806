"""The dashboard and the overlay."""

import time
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from cardref.settings import Settings, remembered_settings
from referee.cards import B, card
from referee.events import Move
from referee.record import read_record
from referee.verdicts import Rule
from tests.browsers.checking import checked_page, opacity, type_over
from tests.live.hosting import eventually, hosted, kinds, live_table, wind
from tests.live.scripted import CLOSE_SLAP, ROUND, cards
from vision.view import News

pytestmark = pytest.mark.browser

MARKUP = "<img src=x onerror=alert(1)>"
# Notes what the page would play and say, since nobody is listening.
EARS = """
window.heard = { tones: [], words: [] };
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function (at) { heard.tones.push(this.type); start.call(this, at); };
window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
SpeechSynthesis.prototype.getVoices = () => [
  { lang: "en", name: "cloud" },
  { lang: "en", name: "local", localService: true },
];
// As on iOS, nothing is spoken until `speak` has been called inside a gesture.
let maySpeak = false;
SpeechSynthesis.prototype.speak = ({ text, voice }) => {
  maySpeak ||= window.event?.type === "click";
  if (maySpeak && text) heard.words.push(`${voice.name}: ${text}`);
};
"""


@pytest.fixture
def host(library):
    with live_table(library) as table, hosted(table) as host:
        yield host


def visit(page, host):
    page.goto(host.listener.url())
    expect(page.locator("#call")).to_contain_text("Deal the cards")


def drag(page, target, start, end):
    box = target.bounding_box()
    page.mouse.move(box["x"] + box["width"] * start[0], box["y"] + box["height"] * start[1])
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * end[0], box["y"] + box["height"] * end[1])
    page.mouse.up()


def test_the_first_visit_asks_for_setup_and_the_choices_are_remembered(page, library):
    with live_table(library) as table, hosted(table, needs_setup=True) as host:
        wind(table, 0.4)
        page.goto(host.listener.url())
        expect(page.get_by_text("12 piles found")).to_be_visible()

        picture = page.locator(".framing")
        drag(page, picture, (0.42, 0.5), (0.2, 0.5))
        eventually(lambda: table.sitting.watcher.places["C1"] == pytest.approx((0.2, 0.5), abs=0.01))
        page.get_by_role("button", name="Crop to the table").click()
        drag(page, picture, (0.9, 0.95), (0.1, 0.05))
        expect(page.get_by_role("button", name="Whole picture")).to_be_visible()

        page.get_by_label("Bottom or left player").fill("Top")
        page.get_by_label("Top or right player").fill("Bottom")
        page.get_by_role("button", name="Swap sides").click()
        page.get_by_label("How does this table finish a round?").select_option("race")
        page.get_by_role("button", name="Family").click()
        page.get_by_role("button", name="Save and play").click()
        expect(page.locator("#score-A")).to_contain_text("Bottom")

    settings = remembered_settings()
    assert (settings.names, settings.rules["finish"]) == ({"A": "Bottom", "B": "Top"}, "race")
    assert set(settings.silenced) == {*Rule, "late", "not-your-pile"} - {Rule.RANK}
    assert settings.crop == pytest.approx((0.1, 0.05, 0.9, 0.95), abs=0.01)


def test_a_foul_is_shown_with_evidence_and_overruled_and_restored_by_keyboard(page, host):
    visit(page, host)
    wind(host.table, 1.6)
    expect(page.locator("#call")).to_contain_text("Foul, A")
    expect(page.locator("#call img")).to_have_js_property("complete", True)
    expect(page.locator('#stage .mark.fouled[data-pile="C2"]')).to_contain_text("2♠")
    page.keyboard.press("o")
    expect(page.locator("#call")).to_contain_text("Withdrawn")
    expect(page.locator("#verdicts s")).to_contain_text("can't go on")
    assert kinds(host.table.game) == ["spit", "spit", "play"]
    page.keyboard.press("u")
    expect(page.locator("#verdicts s")).to_have_count(0)


def test_a_card_a_move_and_the_counts_can_be_put_right(page, host):
    visit(page, host)
    wind(host.table, 1.6)
    page.get_by_role("button", name="centre pile 2: 2 of spades").click()
    page.get_by_role("button", name="3 of spades").click()
    expect(page.locator("#verdicts")).to_contain_text("A plays the 3♠")

    page.get_by_role("button", name="Add a move").click()
    page.locator("[name=player]").select_option("B")
    page.locator("[name=source]").select_option("B2")
    page.get_by_role("button", name="jack of spades", exact=True).click()
    expect(page.locator("#verdicts")).to_contain_text("B plays the J♠")

    page.get_by_role("button", name="Counts").click()
    type_over(page.get_by_role("spinbutton").first, "30")
    type_over(page.get_by_role("spinbutton").last, "22")
    page.keyboard.press("Enter")
    expect(page.locator("#score-A")).to_contain_text("14spit")


def test_a_slapping_game_shows_chances_burns_and_slaps_without_stopping_play(page, library):
    lines = (
        "0.1 move A KH hand C1\n0.3 move B 2C hand C1\n0.6 slap B C1\n0.9 move B 2D hand C1\n1.3 slap A C1"
    )
    events = read_record(f"game ratscrew\n{lines}").events
    settings = Settings(game="ratscrew")
    with live_table(library, events[:3], settings) as table, hosted(table) as host:
        visit(page, host)
        table.sitting.watcher.places = {"C1": (0.5, 0.5)}
        wind(table, 0.8)
        expect(page.locator("#score-B")).to_contain_text("Burn 1 card · 2 chances left")
        table.sitting.watcher.waiting += events[3:]
        wind(table, 0.8)
        expect(page.locator("#call")).to_contain_text("A slaps a double in 0.40 s. Cards now: A 29, B 23.")
        expect(page.locator("#takeover")).to_be_hidden()
        page.keyboard.press("s")
        page.get_by_label("Any jack").check()
        expect(page.get_by_label("Count down")).to_be_hidden()
        page.get_by_role("button", name="Save and play").click()
        eventually(lambda: table.game.settings.rules["slaps"] == "doubles,sandwiches,jacks")


def test_a_false_slap_marks_no_later_card_and_soon_gives_way_to_the_turn(page, library):
    lines = "0.1 move A 5H hand C1\n0.4 slap B C1\n0.9 move B 2C hand C1\n1.2 move A 9D hand C1"
    events = read_record(f"game ratscrew\nrule burn 0\n{lines}").events
    settings = Settings().changed(game="ratscrew", rules={"burn": "0"})
    with live_table(library, events[:2], settings) as table, hosted(table) as host:
        visit(page, host)
        table.sitting.watcher.places = {"C1": (0.5, 0.5)}
        wind(table, 0.8)
        expect(page.locator("#stage .mark.fouled")).to_have_count(1)
        table.sitting.watcher.waiting += events[2:]
        wind(table, 0.8)
        expect(page.locator("#stage .mark:not(.fouled)")).to_contain_text("9♦")
        expect(page.locator("#call")).to_contain_text("Foul, B")
        wind(table, 2)
        expect(page.locator("#call")).to_contain_text("B to play")


def test_a_close_slap_gets_a_photo_finish_and_is_settled_with_one_tap(page, library):
    settings = Settings().changed(rules={"finish": "race"})
    with live_table(library, CLOSE_SLAP, settings) as table, hosted(table) as host:
        visit(page, host)
        wind(table, 2.3)
        expect(page.locator("#call")).to_contain_text("Too close to call")
        expect(page.locator(".contacts li")).to_have_text(["AA", "BB"])
        expect(page.locator(".strip button")).to_have_count(5)
        expect(page.locator(".strip .hand")).to_have_count(10)
        expect(page.locator(".finish .hand.down, .strip .seat")).to_have_count(0)
        expect(page.locator("#call")).not_to_contain_text("Cards now")
        page.get_by_role("button", name="B was first").click()
        expect(page.locator("#call")).to_contain_text("Settled: B's slap")
        expect(page.locator(".contacts li")).to_have_text(["BBfirst", "The players settled it."])


def test_a_foul_is_heard_on_one_page_only_and_not_when_muted(page, browser, host):
    with checked_page(browser) as other:
        for each in (other, page):
            each.add_init_script(EARS)
            visit(each, host)
            each.locator("#call").click()
        page.get_by_role("button", name="Sound here").click()
        expect(page.locator("#sound")).to_contain_text("Mute")
        expect(other.locator("#sound")).to_contain_text("Sound here")
        wind(host.table, 1.6)
        eventually(lambda: page.evaluate("heard.words") == ["local: Foul, A, 2 of spades."])
        assert set(page.evaluate("heard.tones")) == {"sawtooth"}
        assert other.evaluate("heard") == {"tones": [], "words": []}
    page.get_by_role("button", name="Mute").click()
    expect(page.locator("#sound")).to_contain_text("Unmute")
    host.table.sitting.watcher.waiting = [Move(1.8, B, card("KH"), "B1", "C1", id="second-foul")]
    tones = page.evaluate("heard.tones")
    wind(host.table, 0.4)
    expect(page.locator("#call")).to_contain_text("Foul, B")
    assert page.evaluate("heard.tones") == tones


def test_a_stall_is_signalled_and_counted_down_until_a_pause(page, library):
    stuck = (
        replace(ROUND[0], cards=cards("7H 7C 7D 2S QD")),
        replace(ROUND[1], cards=cards("KH KS 8H 8S KC")),
        *ROUND[2:4],
    )
    with live_table(library, stuck, Settings(countdown=True)) as table, hosted(table) as host:
        page.add_init_script(EARS)
        page.clock.install()
        visit(page, host)
        page.locator("#call").click()
        expect(page.locator("#sound")).to_contain_text("Mute")
        page.clock.pause_at(time.time() + 60)
        wind(table, 0.9)
        expect(page.locator("#signal")).to_have_text("Stall")
        page.clock.run_for(2500)
        expect(page.locator("#signal")).to_have_text("Spit!")
        assert page.evaluate("heard.words") == ["local: Stall.", "local: Ready", "local: Spit!"]

        page.keyboard.press("r")
        page.clock.run_for(100)
        expect(page.locator("#signal")).to_have_text("Ready")
        page.keyboard.press("p")
        expect(page.locator("#signal")).to_have_text("Paused")
        page.clock.run_for(2500)
        assert page.evaluate("heard.words")[3:] == ["local: Ready"]


def test_a_name_that_is_markup_stays_text_everywhere(page, library):
    settings = Settings().changed(names={"A": MARKUP}, stop_on_foul=True)
    with live_table(library, settings=settings) as table, hosted(table) as host:
        visit(page, host)
        wind(table, 1.6)
        for place in ("#call", "#score-A", "#verdicts"):
            expect(page.locator(place)).to_contain_text(MARKUP)
        expect(page.locator("#takeover")).to_contain_text(f"back to {MARKUP}'s pile 4")
        page.keyboard.press("p")
        # A trial click fails if something covers the sign.
        page.locator("#signal").click(trial=True)
        page.keyboard.press("e")
        expect(page.locator("dialog h2")).to_contain_text(MARKUP)
        expect(page.locator('img[src="x"]')).to_have_count(0)
        page.goto(host.listener.url("/overlay"))
        expect(page.locator("#score-A")).to_contain_text(MARKUP)
        expect(page.locator('img[src="x"]')).to_have_count(0)


def test_the_token_and_its_qr_code_are_hidden_until_asked_for(page, host, home):
    visit(page, host)
    page.get_by_role("button", name="More").click()
    page.get_by_role("button", name="Join with a phone").click()
    expect(page.get_by_role("button", name="Show the QR code")).to_be_visible()
    assert "token=" not in page.content()
    page.get_by_role("button", name="Show the QR code").click()
    expect(page.get_by_alt_text("QR code")).to_be_visible()
    assert "token=" in page.content()
    assert (home / "token").read_text() not in page.content()


def test_the_dashboard_fits_a_phone(browser, host):
    with checked_page(browser, (360, 740)) as phone:
        visit(phone, host)
        wind(host.table, 1.6)
        expect(phone.locator("#call h2")).to_be_in_viewport(ratio=1)
        assert phone.locator("html").evaluate("(all) => all.scrollWidth - all.clientWidth") == 0


@pytest.mark.parametrize("size", [(640, 360)])
def test_the_overlay_is_transparent_lines_up_with_the_picture_and_reconnects(page, library):
    with live_table(library) as table:
        with hosted(table) as host:
            page.goto(host.listener.url("/overlay"))
            wind(table, 1)
            mark = page.locator('[data-pile="C1"] polygon')
            expect(mark).to_be_visible()
            box = eventually(mark.bounding_box)
            assert box["x"] + box["width"] / 2 == pytest.approx(0.42 * 640, abs=2)
            assert 0.01 < (opacity(page) > 0).mean() < 0.2
        expect(mark).to_be_hidden()
        assert opacity(page).max() == 0
        with hosted(table, port=host.listener.port):
            expect(page.locator("#score-A")).to_be_visible()
            wind(table, 0.6)
            expect(page.locator("#call")).to_contain_text("Foul, A")


@pytest.mark.parametrize("size", [(640, 360)])
def test_the_overlay_can_flip_show_the_picture_or_show_only_calls(page, host):
    page.goto(host.listener.url("/overlay?flip=1&picture=1&delay=50"))
    wind(host.table, 1)
    expect(page.locator("#picture")).to_have_attribute("width", "320")
    box = eventually(page.locator('[data-pile="C1"] polygon').bounding_box)
    assert box["x"] + box["width"] / 2 == pytest.approx(0.58 * 640, abs=2)
    assert opacity(page).min() == 255

    page.goto(host.listener.url("/overlay?calls=1"))
    expect(page.locator("#graphics")).not_to_have_attribute("hidden", "")
    assert opacity(page).max() == 0
    wind(host.table, 0.6)
    expect(page.locator("#call")).to_contain_text("Foul, A")


def test_the_overlays_file_waits_when_obs_starts_first(page, library, tmp_path):
    file = tmp_path / "overlay.html"
    with live_table(library) as table:
        with hosted(table) as host:
            file.write_bytes(host.http.get("/api/live/overlay-file", params={"options": "flip=1"}).content)
        page.goto(file.as_uri())
        assert opacity(page).max() == 0
        with hosted(table, port=host.listener.port):
            expect(page.locator("#score-A")).to_be_visible()
            assert page.url == host.listener.url("/overlay?flip=1")


def test_a_call_that_replaces_a_withdrawn_one_is_the_one_shown_large(page, host):
    visit(page, host)
    wind(host.table, 1.6)
    host.table.game.record(News((Move(1.3, B, card("KH"), "B1", "C1", id="really"),), retracted=("foul",)))
    expect(page.locator("#verdicts s")).to_contain_text("A's 2♠")
    expect(page.locator("#call h2")).to_contain_text("Foul, B")


def test_a_phone_joins_over_https_is_told_of_a_denied_camera_and_then_becomes_the_camera(browser, host):
    link = host.http.post("/api/live/phone", json={}).json()["camera"]["url"]
    with checked_page(browser, ignore_https_errors=True) as phone:
        # As on an iPhone.
        phone.add_init_script("delete window.MediaStreamTrackProcessor")
        phone.goto(link)
        phone.get_by_role("button", name="Start the camera").click()
        expect(phone.locator("#message")).to_contain_text("The camera was denied")
        assert "token" not in phone.url
        phone.context.grant_permissions(["camera"])
        phone.get_by_role("button", name="Start the camera").click()
        expect(phone.locator("#message")).to_contain_text("Sending")
        expect(phone.locator(".mark")).to_have_count(12)
        assert host.table.feed.source.name == "Browser camera"
