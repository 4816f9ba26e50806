"""`cardref doctor`, "Check my table" and the reports of wrong calls."""

import io
import json
import logging
from contextlib import suppress
from itertools import count, islice
from pathlib import Path
from threading import Event
from types import SimpleNamespace
from zipfile import ZipFile

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from cardref.cli import main
from cardref.commands.watch import SAMPLE
from cardref.doctor import checkup, installation
from cardref.doctor.checkup import Tally
from cardref.inspection.glance import glance_at
from cardref.logfile import keeping_log
from cardref.server.access import access_token
from cardref.settings import Settings
from tests.browsers.checking import checked_page
from tests.live.hosting import decoded, hosted, kinds, live_table, wind
from tests.live.scripted import ScriptedWatcher, felt
from tests.live.test_commands import write_video
from vision.media import cameras, feed
from vision.media.decoded import DecodedFrame
from vision.media.frames import ImageFrame
from vision.media.playback import Playback
from vision.media.remote import RemoteCamera
from vision.media.source import paced
from vision.media.streams import Stream
from vision.media.video import Video


@pytest.fixture(scope="module")
def dealt():
    return Video(SAMPLE).frame_at(2.2).image()


@pytest.fixture(autouse=True)
def short_checkups(monkeypatch):
    monkeypatch.setattr(checkup, "WARMING_SECONDS", 0.1)
    monkeypatch.setattr(checkup, "GLANCE_SECONDS", 0.6)


def findings(pictures):
    frames = (ImageFrame(n / 10, picture) for n, picture in enumerate(pictures))
    return {finding.topic: finding for finding in glance_at(frames, Settings()).findings}


def faults(pictures):
    return {topic for topic, finding in findings(pictures).items() if finding.cure}


def test_each_fault_of_a_picture_is_named(dealt):
    rows = np.arange(len(dealt))[:, None, None]
    banded = [(dealt * (0.9 + 0.05 * np.sin(rows / 40 + 2 * n))).astype(np.uint8) for n in range(8)]
    assert faults([dealt] * 8) == set()
    assert faults(banded) == {"flicker"}
    assert "light" in faults([dealt // 5] * 5)
    assert "cards" in faults([felt()] * 5)


def test_distant_cards_on_dark_felt_are_small_and_not_dark(dealt):
    far = np.full_like(dealt, (20, 32, 12), shape=(1080, 1920, 3))
    cards = cv2.resize(dealt[380:, 340:1000], None, fx=0.3, fy=0.3, interpolation=cv2.INTER_AREA)
    np.copyto(far[400 : 400 + len(cards), 800 : 800 + cards.shape[1]], cards, where=cards[..., 2:] > 60)
    said = findings([far] * 8)
    assert said["light"].cure is None
    assert "closer" in said["card-size"].cure


def test_cards_get_a_tick_only_when_all_are_read(dealt):
    mostly_smeared = np.hstack([cv2.medianBlur(dealt, 19)[:, :850], dealt[:, 850:]])
    assert findings([mostly_smeared] * 8)["cards"].cure
    assert "closer" not in findings([dealt])["cards"].cure


def tally(at, skipped=0, idle=0.0, idle_cores=0.0):
    return Tally(at, at, 30 * at, skipped, idle, idle_cores)


def test_a_referee_that_skips_frames_is_not_keeping_up():
    assert checkup._check_speed(tally(1), tally(4, idle=1.5)).line() == (
        "ok  The referee was busy for 50% of the time, and skipped 0% of the frames."
    )
    assert "close other programs" in checkup._check_speed(tally(1), tally(4, skipped=40)).cure
    assert checkup._check_speed(tally(1), tally(4)).cure


def test_the_cure_for_few_frames_fits_the_source():
    def cure(source, idle_cores=3):
        is_overworked = checkup._is_overworked(tally(1), tally(4, idle_cores=idle_cores))
        return checkup._check_camera(source, (1280, 720), 9, is_overworked)[1].cure

    browser = RemoteCamera()
    assert "router" in cure(browser)
    browser.is_local = True
    assert cure(browser).startswith("Add light")
    assert "processor" in cure(browser, idle_cores=0.1)
    assert "hub" in cure(cameras.Camera())
    assert "Set the camera" in cure(Stream("rtsp://127.0.0.1/table"))
    assert "Film at" in cure(Playback(SAMPLE), idle_cores=0)


def test_a_referee_that_is_stuck_is_blamed_and_the_camera_is_not(library, dealt):
    class Stuck(ScriptedWatcher):
        def update(self, frame):
            checked.wait()
            return super().update(frame)

    class Steady:
        name = "Steady camera"

        def frames(self, stop):
            picture = decoded(0, dealt).picture
            yield from paced((DecodedFrame(picture, n / 30) for n in count()), stop)

    checked = Event()
    with live_table(library, source=Steady(), make_watcher=lambda _: Stuck([])) as table:
        try:
            found = checkup.check_table(table).findings
        finally:
            checked.set()
    assert {each.topic: each.cure for each in found if each.cure} == {"speed": checkup.BEHIND_CURE}


def test_the_doctor_measures_a_source_and_saves_no_game(tmp_path, home, library, capsys, monkeypatch):
    for limit in ("THIN_AFTER_SECONDS", "MAX_LAG_SECONDS"):
        monkeypatch.setattr(feed, limit, 1000)
    video = write_video(tmp_path / "table.mp4", islice(Video(SAMPLE).frames(2), 30))
    assert main(["doctor", video, "--json", "--report", str(tmp_path / "report.zip")]) == 0
    printed = capsys.readouterr()
    said = {each["topic"]: each["text"] for each in map(json.loads, printed.out.splitlines())}
    assert (said["camera"], said["rate"]) == (
        "table.mp4 gives 1280×720 pixels.",
        "It gives 30 frames a second.",
    )
    assert str(home / "seen" / "table.jpg") in printed.err
    assert cv2.imread(str(home / "seen" / "table.jpg")).shape == (720, 1280, 3)
    assert not [name for name in ZipFile(tmp_path / "report.zip").namelist() if name.endswith(("jpg", "mp4"))]
    assert library.games() == []


def test_a_missing_camera_is_a_finding_and_a_broken_install_is_named(capsys, monkeypatch):
    monkeypatch.setattr(cameras, "enumerate_cameras", lambda _: [])
    assert main(["doctor"]) == 0
    assert "No camera was found" in capsys.readouterr().out.splitlines()[-1]
    monkeypatch.setattr(installation, "LIBRARIES", ["not_installed"])
    assert main(["doctor"]) == 2
    assert "No module named 'not_installed'" in capsys.readouterr().out


def test_the_log_holds_no_text_but_the_programs_own(home):
    typed = "".join(reversed("2retnuh"))
    with suppress(KeyError), keeping_log():
        log = logging.getLogger("cardref.live")
        log.info("%s and %s of %d", typed, [typed], 52)
        log.info(ValueError(typed))
        logging.getLogger("a.library").error(f"could not open {typed}")
        try:
            (home / typed).read_bytes()
        except OSError as error:
            log.warning("Met %s", error)
            raise KeyError(typed) from error
    text = (home / "cardref.log").read_text("utf-8")
    assert typed not in text
    assert str(Path(__file__).parent) not in text
    for kept in (
        "… and … of 52",
        "Met FileNotFoundError (No such",
        "KeyError",
        "test_doctor.py:",
    ):
        assert kept in text


def test_nothing_that_was_typed_reaches_a_report(tmp_path, home, monkeypatch):
    monkeypatch.setattr(
        cameras, "enumerate_cameras", lambda _: [SimpleNamespace(index=0, name="Zoe's phone")]
    )
    home.mkdir(exist_ok=True)
    earlier = "2026-05-01 19:00:00,123 INFO cardref.cli: Refused: 'Zoe' cannot sit on both sides\n"
    (home / "cardref.old.log").write_text(earlier, "utf-8")
    for refused in (
        ["review", "Zoe at home.mp4"],
        ["review", str(SAMPLE), "--names", "Zoe", "zoe"],
        ["doctor", "rtsp:/admin:Zoe@127.0.0.1"],
        ["doctor", "--rule", "Zoe=1"],
        ["doctor", "--Zoe"],
    ):
        assert main(refused) == 2
    assert main(["doctor", "Zoe's camera", "--report", str(tmp_path / "report.zip")]) == 0
    with ZipFile(tmp_path / "report.zip") as report:
        text = "".join(report.read(name).decode() for name in report.namelist())
    assert (
        "cardref 0." in text
        and "BadInput" in text
        and "Refused" in text
        and "SourceTrouble" in text
        and "No usable picture" in text
    )
    assert "zoe" not in (text + (home / "cardref.log").read_text("utf-8")).lower()
    assert str(tmp_path) not in text and str(home) not in text


def test_a_report_holds_no_secret_and_no_picture_unless_allowed(library):
    secrets = (access_token(), "hunter2", "Wilhelmina", str(Path.home() / "films"))
    with keeping_log():
        logging.getLogger("cardref").info("%s rtsp://me:%s@127.0.0.1/ %s", *secrets[:2], secrets[3])
    settings = Settings(names={"A": "Wilhelmina"}, camera="Wilhelmina's phone")
    with live_table(library, settings=settings, record=True) as table, hosted(table) as host:
        wind(table, 2)
        foul = table.game.judgement.verdicts[kinds(table.game).index("illegal")]
        table.new_game()
        path = f"/api/games/{table.game.id - 1}/wrong-call"
        plain, filmed = (
            ZipFile(
                io.BytesIO(host.http.post(path, json={"verdict_id": foul.id, "with_video": agreed}).content)
            )
            for agreed in (False, True)
        )
        assert host.http.post(path, json={"verdict_id": "none"}).status_code == 400
    assert set(plain.namelist()) == {"report.json", "cardref.log", "record.game", "verdicts.jsonl"}
    assert set(filmed.namelist()) - set(plain.namelist()) == {"evidence.jpg", "video-from-0.00s.mp4"}
    text = "".join(plain.read(name).decode() for name in plain.namelist())
    assert "rtsp://me:…@127.0.0.1" in text
    assert not [secret for secret in secrets if secret in text]
    assert json.loads(plain.read("report.json"))["wrong_call"]["id"] == foul.id


@pytest.mark.browser
def test_the_dashboard_saves_a_report_and_checks_the_table(browser, library, monkeypatch):
    monkeypatch.setattr(checkup, "_is_overworked", lambda *_: False)
    with (
        live_table(library) as table,
        hosted(table) as host,
        checked_page(browser) as page,
    ):
        page.goto(host.listener.url())
        wind(table, 1.6)
        expect(page.locator("#call")).to_contain_text("Foul")
        page.keyboard.press("e")
        page.get_by_role("button", name="This call was wrong").click()
        page.get_by_label("What really happened?").fill("It was a three")
        with page.expect_download() as download:
            page.get_by_role("button", name="Save the report").click()
        assert json.loads(ZipFile(download.value.path()).read("report.json"))["note"] == "It was a three"

        page.reload()
        expect(page.locator("#verdicts")).to_contain_text("spits")
        page.locator("#setup").click()
        with page.expect_request("**/check"):
            page.get_by_role("button", name="Check my table").click()
        while not page.locator(".checkup li").count():
            wind(table, 0.1)
        expect(page.locator(".checkup")).to_contain_text("It gives 10 frames a second. Add light")
        expect(page.locator(".checkup img")).to_be_visible()
