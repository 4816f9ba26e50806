"""The library and review pages."""

import json
import re
import shutil
import time

import pytest
from playwright.sync_api import expect

from cardref import pipeline
from cardref.reviews.reviewing import review
from cardref.server.app import create_app
from cardref.server.listener import Listener
from cardref.settings import Settings
from cardref.shapes import Declared
from referee.cards import A, B
from referee.corrections import AddEvent
from referee.events import Blind, TwoHands
from referee.record import read_record
from tests.browsers.checking import checked_page, choose_file, type_over
from tests.club.playing import RACE, won_by
from tests.live.scripted import ROUND, ScriptedWatcher, felt, frames
from tests.media.filming import FAST, Form, film
from tests.review.saving import FAMILY, party, reviewed
from vision.media.video import Video

pytestmark = [pytest.mark.browser, pytest.mark.usefixtures("scripted")]

SHOWN_FRAME = """() => {
  const video = document.querySelector("video"), context = new OffscreenCanvas(8, 8).getContext("2d");
  if (video.seeking || video.readyState < 2) return null;
  context.drawImage(video, 0, 0, 8, 8);
  return Math.round(context.getImageData(4, 4, 1, 1).data[1] / 10);
}"""


@pytest.fixture
def page(browser, size, library):
    with (
        Listener(create_app(library), port=0) as server,
        checked_page(browser, size, base_url=server.url()) as page,
    ):
        yield page


def open_review(page, game):
    page.goto(f"/review?game={game.id}")
    expect(page.locator(".headline")).to_be_visible()


def click(page, name):
    page.get_by_role("button", name=name).click()


def test_a_video_is_uploaded_reviewed_renamed_and_deleted(page, video):
    page.goto("/")
    expect(page.locator("#nothing")).to_be_visible()
    choose_file(page, "#files", video)
    page.fill("[name=name-A]", "<i>Ann</i>")
    page.select_option("[name=game]", "spit")
    page.select_option("[name=finish]", "race")
    click(page, "Start the review")
    page.get_by_role("link", name="Café match").click()
    expect(page.locator("#summary")).to_contain_text(
        re.compile(r"1 foul \(<i>Ann</i> 1, B 0\).*first hand down")
    )
    expect(page.locator(".comparison thead")).to_contain_text("<i>Ann</i>")

    page.get_by_role("link", name="Saved games").click()
    expect(page.locator("#disk")).to_have_text(re.compile(r"[1-9][\d.]* KB on disk"))
    click(page, "Rename")
    page.get_by_label("Title").fill("The final")
    page.keyboard.press("Enter")
    expect(page.locator("#games h3")).to_have_text("The final")
    click(page, "Delete")
    click(page, "Delete for good")
    expect(page.locator("#nothing")).to_be_visible()


def test_a_dropped_file_that_is_no_video_says_so(page):
    page.goto("/")
    expect(page.locator("#nothing")).to_be_visible()
    page.evaluate("""() => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File(["words"], "notes.mp4"));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }""")
    click(page, "Start the review")
    expect(page.locator("#work")).to_contain_text("notes.mp4 is not a video")
    click(page, "Dismiss")
    expect(page.locator("#work li")).to_have_count(0)


@pytest.mark.parametrize(
    "form", [Form(rate=10), Form(".avi", "mjpeg", "yuvj420p", rate=10)], ids=["mp4", "avi"]
)
def test_the_timeline_and_keys_show_the_very_frame(page, library, tmp_path, form, monkeypatch):
    def shows(number):
        page.wait_for_function(f"() => ({SHOWN_FRAME})() === {number}")
        expect(page.locator("#clock")).to_contain_text(f"0:{number / 10:04.1f} /")
        expect(page.locator("#frame")).to_have_text(f"frame {number}")

    # The stream states its true rate, as a camera's does.
    monkeypatch.setitem(FAST["libx264"], "x264-params", "force-cfr=1")
    # Each frame's grey is ten times its number.
    greys = [(number / 10, felt() * 0 + number * 10) for number in range(25)]
    open_review(page, reviewed(library, film(tmp_path / "greys", greys, form)))
    shows(0)
    click(page, "Foul, Ann at 0:01.4")
    shows(14)
    expect(page.locator("#captions")).to_contain_text("Foul, Ann")
    page.keyboard.press(".")
    shows(15)
    expect(page.locator("#diagram [data-pile=C2]")).to_have_attribute("aria-label", re.compile("2 of spades"))
    expect(page.locator("#marks .fouled")).to_have_attribute("data-pile", "C2")
    for _ in range(2):
        page.keyboard.press(",")
    shows(13)
    expect(page.locator("#diagram [data-pile=C2]")).to_have_attribute("aria-label", re.compile("4 of hearts"))
    page.locator("#verdicts [data-kind=take_back] button").click()
    shows(20)

    for key in ("[", "[", "Space"):
        page.keyboard.press(key)
    assert page.evaluate("document.querySelector('video').playbackRate") == 0.25
    shows(24)
    expect(page.locator("#play")).to_have_text("Play")


def test_a_correction_changes_the_verdicts_and_can_be_undone(page, library, video):
    open_review(page, reviewed(library, video, ROUND[:5]))
    page.keyboard.press("n")
    page.keyboard.press("e")
    page.wait_for_function("() => document.querySelector('img.evidence')?.naturalWidth > 0")
    click(page, "It was another card")
    click(page, "3 of spades")
    expect(page.locator(".headline")).to_contain_text("No fouls")
    expect(page.locator("#timeline [data-kind=illegal]")).to_have_count(0)
    click(page, "Next frame")
    expect(page.locator("#diagram [data-pile=C2]")).to_have_attribute("aria-label", re.compile("3 of spades"))
    click(page, "Undo")
    expect(page.locator(".headline")).to_contain_text("1 foul")
    page.keyboard.press("r")
    expect(page.locator(".headline")).to_contain_text("No fouls")


def test_a_rule_change_is_judged_at_once_without_the_video(page, library, video):
    game = reviewed(library, video, (*ROUND, TwoHands(4, A, id="both")))
    video.unlink()
    open_review(page, game)
    expect(page.locator("[data-figure=fouls] [data-player=A]")).to_have_text("2")
    click(page, "Rules and names")
    page.select_option("[name=hands]", "2")
    expect(page.locator("[data-figure=fouls] [data-player=A]")).to_have_text("1")
    expect(page.locator("#timeline [data-kind=illegal]")).to_have_count(1)


def test_every_export_downloads(page, library, video, tmp_path):
    def download(control):
        with page.expect_download() as downloading:
            control.click()
        return shutil.copy(downloading.value.path(), tmp_path / downloading.value.suggested_filename)

    def text(name):
        return download(page.get_by_role("link", name=name)).read_text(encoding="utf-8-sig")

    open_review(page, reviewed(library, video, title="Final"))
    page.keyboard.press("n")
    clip = download(page.locator("#clip"))
    assert (clip.name, Video(clip).duration) == (
        "Final illegal 0m01.4s.refereed.mp4",
        pytest.approx(4, abs=0.15),
    )
    click(page, "Export")
    assert "1 foul (Ann 1, Bob 0)" in text("Report")
    assert '1.4,"illegal","A","Ann","2S"' in text("Spreadsheet")
    assert json.loads(text("JSON Lines").splitlines()[2])["rule"] == "rank"
    assert "move A 2S A4 C2" in text("Game record")
    whole = Video(download(page.get_by_role("button", name="Annotated video")))
    assert (whole.sound_codec, whole.duration) == ("aac", pytest.approx(5.1, abs=0.15))


def test_a_party_has_a_line_a_lane_and_a_column_each(page, library, video):
    open_review(page, party(library, video, 6))
    page.keyboard.press("n")
    expect(page.locator(".held b")).to_have_text(list(FAMILY.values()))
    expect(page.locator(".comparison thead th")).to_have_text(list(FAMILY.values()))
    first, second = (tick.bounding_box()["y"] for tick in page.locator(".lanes i").all())
    assert first > second


def test_the_page_follows_a_declared_result_and_says_what_was_not_judged(page, library, video):
    events = (*won_by(A), Blind(1.8, 3, "the lamp went out", id="dark"))
    game = reviewed(library, video, events, rules=RACE, assumed=("finish",))
    open_review(page, game)
    expect(page.locator("#assumed")).to_contain_text("finish=race")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#captions")).to_contain_text("the lamp went out")
    click(page, "That's right")
    expect(page.locator("#assumed")).to_be_hidden()
    game.update(declared=Declared(winner=B))
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator("#summary")).to_contain_text("Bob won, as declared")
    expect(page.locator("#verdicts [data-kind=game_over]")).to_contain_text(["Bob won, as declared"])
    expect(page.locator("#review")).not_to_contain_text("Ann wins")


def test_a_moved_video_is_asked_for(page, library, video, tmp_path):
    game = reviewed(library, video)
    moved = video.rename(tmp_path / "elsewhere.mp4")
    open_review(page, game)
    expect(page.locator("#notice")).to_contain_text("Where did the video go?")
    page.get_by_label("Its new path or folder").fill(str(moved))
    click(page, "Look there")
    page.wait_for_function("() => document.querySelector('video').videoWidth === 320")
    expect(page.locator("#notice")).to_be_hidden()


def test_a_live_game_that_was_not_recorded_replays_from_its_piles(page, library):
    game = library.create(Settings(), "Live", live=True)
    pipeline.Pipeline(game, ScriptedWatcher()).run(frames(2))
    open_review(page, game)
    expect(page.locator("#notice")).to_contain_text("not recorded")
    click(page, "Play")
    expect(page.locator("#captions")).to_contain_text("Foul, A")
    expect(page.locator("#marks .mark")).to_have_count(12)


def test_counts_are_those_of_the_moment_and_what_is_saved_shows(page, library, video):
    story = "game spite-and-malice\n0.1 turn A AS payoff\n0.1 turn B KS payoff\n3 move A AS payoff C1"
    game = library.create(Settings(game="spite-and-malice"), "Malice", live=False, video=video)
    review(game, Video(video), ScriptedWatcher(read_record(story).events))
    open_review(page, game)
    page.keyboard.press("ArrowRight")
    page.locator("#counts").focus()
    page.keyboard.press("Space")
    expect(page.get_by_role("spinbutton").first).to_have_value("20")
    type_over(page.get_by_role("spinbutton").first, "7")
    click(page, "Save the counts")
    expect(page.locator("#held-A")).to_contain_text("7 pay-off")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#held-A")).to_contain_text("6 pay-off")
    expect(page.locator(".comparison")).to_contain_text("Whoever plays them all wins")


@pytest.mark.parametrize("size", [(390, 844)])
def test_a_foul_with_no_pile_is_marked_and_on_a_phone_its_caption_leaves_the_video_clear(
    page, library, video
):
    game = reviewed(library, video, ROUND[:4])
    game.correct(AddEvent(TwoHands(2, A, id="both")))
    open_review(page, game)
    page.keyboard.press("n")
    expect(page.locator("#marks .fouled")).to_have_count(5)
    stage, caption = (page.locator(part).bounding_box() for part in (".stage", "#captions p"))
    assert caption["y"] >= stage["y"] + stage["height"]
    page.keyboard.press("e")
    page.wait_for_function("() => document.querySelector('img.evidence')?.naturalWidth > 0")


def test_a_refusal_offers_the_other_game_and_cancelling_says_so(page, video, monkeypatch):
    class Endless(ScriptedWatcher):
        def update(self, frame):
            time.sleep(1)
            return super().update(frame)

    monkeypatch.setattr(
        pipeline, "table_watcher", lambda s, *_: ScriptedWatcher(()) if s.game == "spit" else Endless()
    )
    page.goto("/")
    expect(page.locator("#nothing")).to_be_visible()
    choose_file(page, "#files", video)
    click(page, "Start the review")
    click(page, "Review as another game")
    expect(page.locator("[name=game]")).not_to_have_value("spit")
    page.select_option("[name=game]", "speed")
    click(page, "Start the review")
    expect(page.locator("#work li")).to_have_text(re.compile("Refereeing"))
    click(page, "Cancel")
    expect(page.locator(".toast")).to_contain_text("was cancelled")
