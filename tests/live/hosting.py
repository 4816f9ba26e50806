"""A live table on loopback, whose camera is wound by hand so that tests need not wait for a clock."""

import json
import queue
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass

import av
import httpx
from websockets.sync.client import connect

from cardref.live.live_table import LiveTable
from cardref.server.listener import Listener
from cardref.server.live.live_app import create_live_app
from cardref.settings import Settings
from tests.live.scripted import ROUND, ScriptedWatcher, felt
from vision.media.decoded import DecodedFrame

# Only a failing test waits this long, so it can allow for a very busy machine.
PATIENCE_SECONDS = 120


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return result


def decoded(t, image=None):
    picture = av.VideoFrame.from_ndarray(felt() if image is None else image, format="bgr24")
    return DecodedFrame(picture.reformat(format="yuv420p"), t)


class WoundCamera:
    name = "Test camera"

    def __init__(self):
        self.waiting = queue.SimpleQueue()
        self.count = 0

    def frames(self, stop):
        while not stop.is_set():
            try:
                item = self.waiting.get(timeout=0.01)
            except queue.Empty:
                continue
            if isinstance(item, Exception):
                raise item
            yield item


def wind(table, seconds, image=None):
    """Show the table `seconds` more of video, ten frames a second, and wait until each is judged."""
    camera = table.feed.source
    for _ in range(round(seconds * 10)):
        before = table.shown[0]
        camera.waiting.put(decoded(camera.count / 10, image))
        camera.count += 1
        eventually(lambda before=before: table.shown[0] is not before)


@contextmanager
def live_table(library, events=ROUND, settings=None, source=None, make_watcher=None, **options):
    make_watcher = make_watcher or (lambda _: ScriptedWatcher(events))
    with LiveTable(
        library, source or WoundCamera(), settings or Settings(), make_watcher, **options
    ) as table:
        table.start()
        yield table


@dataclass
class Host:
    table: LiveTable
    listener: Listener
    http: httpx.Client

    @property
    def game_path(self):
        return f"/api/games/{self.table.game.id}"

    def socket(self, path="/api/live/verdicts", **options):
        return connect(self.listener.url(path).replace("http", "ws", 1), proxy=None, **options)


@contextmanager
def hosted(table, port=0, needs_setup=False):
    # Phones too are let in on loopback only.
    app, live = create_live_app(table, needs_setup, addresses=lambda: ["127.0.0.1"])
    with (
        Listener(app, port=port) as listener,
        closing(live.phones),
        httpx.Client(
            base_url=listener.url(""), trust_env=False, verify=False, timeout=PATIENCE_SECONDS
        ) as http,
    ):
        yield Host(table, listener, http)


def next_message(socket, wanted):
    while not wanted(message := json.loads(socket.recv(PATIENCE_SECONDS))):
        pass
    return message


def kinds(game):
    return [verdict.kind.value for verdict in game.judgement.verdicts]
