import asyncio
import struct
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cv2
import numpy as np
import pytest
from websockets.exceptions import ConnectionClosed

from cardref.server.live.audience import MAILBOX_SIZE, Audience
from cardref.settings import Settings, remembered_settings
from tests.live.hosting import eventually, hosted, kinds, live_table, next_message, wind
from tests.live.scripted import ROUND, felt
from vision.media.remote import RemoteCamera
from vision.view import News


@pytest.fixture
def host(library):
    with live_table(library) as table, hosted(table) as host:
        yield host


def of_type(kind):
    return lambda message: message["type"] == kind


def test_the_socket_sends_the_game_so_far_and_then_each_verdict(host):
    wind(host.table, 1)
    with host.socket() as page:
        assert [v["kind"] for v in next_message(page, of_type("game"))["verdicts"]] == ["spit", "spit"]
        wind(host.table, 0.7)
        (foul,) = next_message(page, of_type("changes"))["verdicts"]
    assert (foul["kind"], foul["player"], foul["card"], foul["rule"]) == ("illegal", "A", "2S", "rank")
    assert host.http.get(foul["evidence"]).headers["content-type"] == "image/jpeg"


def test_a_page_that_stops_reading_holds_nothing_up_and_is_then_sent_the_whole_game(library):
    class StuckPage:
        def __init__(self):
            self.reading, self.sent = asyncio.Event(), asyncio.Queue()

        async def accept(self):
            pass

        async def receive(self):
            await asyncio.Event().wait()

        async def send_text(self, text):
            await self.sent.put(text)
            await self.reading.wait()

    async def scene(table):
        page = StuckPage()
        serving = asyncio.create_task(Audience(table).serve(page, views=False))
        await page.sent.get()
        for n in range(MAILBOX_SIZE * 2):
            await asyncio.to_thread(table.game.record, News((*ROUND[:3], replace(ROUND[3], t=1 + n / 1000))))
        page.reading.set()
        told = await page.sent.get()
        serving.cancel()
        return told

    # Playwright may be keeping this thread's event loop.
    with live_table(library) as table, ThreadPoolExecutor(1) as thread:
        assert thread.submit(asyncio.run, scene(table)).result() == table.game.report().model_dump_json()
        assert not table.game.listeners


def test_a_page_that_vanishes_is_forgotten(host):
    with host.socket() as page:
        next_message(page, of_type("status"))
        page.close_socket()
    wind(host.table, 1)
    assert eventually(lambda: not host.table.game.listeners)


def test_only_one_page_makes_sound_and_another_takes_over_when_it_goes(host):
    def speaks(wanted):
        return lambda message: message["type"] == "status" and message["speaker"] is wanted

    with host.socket() as first:
        first.send("can-speak")
        next_message(first, speaks(True))
        with host.socket() as second:
            second.send("speak-here")
            next_message(second, speaks(True))
            next_message(first, speaks(False))
        assert next_message(first, speaks(True))


def test_a_missed_move_can_be_added_and_undone(host):
    wind(host.table, 1)
    move = {"kind": "move", "t": 1, "player": "A", "card": "5h", "source": "A1", "target": "C2"}
    report = host.http.post(f"{host.game_path}/corrections", json={"kind": "add_event", "event": move}).json()
    assert (report["verdicts"][-1]["kind"], report["verdicts"][-1]["card"]) == ("play", "5H")
    assert len(host.http.delete(f"{host.game_path}/corrections/last").json()["verdicts"]) == 2


@pytest.mark.parametrize(
    ("method", "path", "body", "cause"),
    [
        ("POST", "{game}/corrections", {"kind": "shrug"}, "shrug"),
        (
            "POST",
            "{game}/corrections",
            {"kind": "fix_card", "event_id": "spit-a", "card": "1X"},
            "not a card",
        ),
        ("POST", "{game}/corrections", {"kind": "add_event", "event": {"kind": "move", "t": 1}}, "player"),
        ("POST", "{game}/corrections", {"kind": "set_counts", "t": 1, "a": 30, "b": 30}, "52"),
        ("DELETE", "{game}/corrections/last", None, "no correction"),
        ("PUT", "{game}/settings", {"game": "spite-and-malice"}, "cannot change"),
        ("PUT", "/api/live/settings", {"rules": {"finish": "never"}}, "choice or race"),
        ("PUT", "/api/live/settings", {"names": {"A": "x" * 41}}, "40 characters"),
        ("PUT", "/api/live/settings", {"crop": [0.5, 0.5, 0.5, 0.5]}, "crop"),
        ("PUT", "/api/live/settings", {"colour": "red"}, "colour"),
        ("POST", "/api/live/piles", {"pile": "Z9", "x": 1, "y": 1}, "Z9"),
        ("POST", "/api/live/game", {"resume": 99}, "no saved game 99"),
        ("PUT", "/api/live/decks/a:b?lesson=1", None, "cannot name a deck"),
        ("POST", "/api/uploads/deck?name=mine", {}, "not a photo"),
        ("GET", "/api/games/99999999999999999999", None, "no saved game"),
    ],
)
def test_a_bad_request_gets_one_line_that_names_the_cause(host, method, path, body, cause):
    wind(host.table, 0.4)
    answer = host.http.request(method, path.format(game=host.game_path), json=body)
    assert answer.status_code in (400, 404)
    assert cause in answer.json()["detail"]
    assert not host.table.game.corrections


def test_nothing_is_judged_while_paused(host):
    wind(host.table, 0.4)
    host.http.patch("/api/live", json={"paused": True})
    wind(host.table, 0.4)
    host.http.patch("/api/live", json={"paused": False})
    wind(host.table, 0.1)
    assert host.table.sitting.watcher.seen == [0, 0.1, 0.2, 0.3, 0.8]


def test_house_rules_apply_to_the_game_in_play_and_are_remembered(host):
    wind(host.table, 1)
    game = host.table.game
    host.http.put("/api/live/settings", json={"rules": {"finish": "race"}})
    assert host.table.game is game
    assert game.settings.rules["finish"] == remembered_settings().rules["finish"] == "race"


def test_choosing_another_game_keeps_the_last_and_tells_the_pages(host, library):
    wind(host.table, 1)
    last = host.table.game
    with host.socket() as page:
        next_message(page, of_type("game"))
        host.http.put("/api/live/settings", json={"game": "spite-and-malice"})
        assert next_message(page, of_type("game"))["info"]["settings"]["game"] == "spite-and-malice"
    assert kinds(library.open(last.id)) == ["spit", "spit"]
    assert last.info.finished


def test_a_new_crop_starts_a_new_watcher_that_knows_the_table(host):
    wind(host.table, 1)
    watcher = host.table.sitting.watcher
    host.http.put("/api/live/settings", json={"crop": [0.1, 0.1, 0.9, 0.9]})
    wind(host.table, 0.1)
    assert host.table.sitting.watcher is not watcher
    assert len(host.table.sitting.watcher.resumed[0].piles) == 12


def test_the_picture_is_sent_once_for_each_frame(host):
    assert host.http.get("/api/live/picture").status_code == 204
    wind(host.table, 0.1)
    answer = host.http.get("/api/live/picture")
    assert cv2.imdecode(np.frombuffer(answer.content, np.uint8), cv2.IMREAD_COLOR).shape == (180, 320, 3)
    assert (
        host.http.get("/api/live/picture", params={"seen": answer.headers["picture-number"]}).status_code
        == 204
    )


def test_a_browsers_frames_keep_their_capture_times_and_the_newest_page_is_the_camera(library):
    jpeg = cv2.imencode(".jpg", felt())[1].tobytes()
    settings = Settings(camera="browser")
    with live_table(library, source=RemoteCamera(), settings=settings) as table, hosted(table) as host:
        with host.socket("/api/live/camera") as phone:
            for t in (500, 500.02, 500.07):
                phone.send(struct.pack("<d", t) + jpeg)
                phone.recv()
            eventually(lambda: len(table.sitting.watcher.seen) == 3)
            with host.socket("/api/live/camera") as other:
                other.send(struct.pack("<d", 1) + b"no picture")
                other.recv()
                with pytest.raises(ConnectionClosed, match="Another page"):
                    phone.send(struct.pack("<d", 501) + jpeg)
                    phone.recv()
        assert table.sitting.watcher.seen == [0, 0.02, 0.07]
        assert eventually(lambda: "damaged" in table.feed.status.message)
