"""The pages in WebKitGTK, which Playwright cannot drive. It is run only by name:

apt-get install webkit2gtk-driver xvfb xauth
xvfb-run pytest tests/live/webkit_tour.py
"""

import socket
import subprocess
from contextlib import suppress

import httpx
import pytest

from cardref.settings import Settings
from tests.live.hosting import eventually, hosted, kinds, live_table, wind
from vision.media.remote import RemoteCamera

SETTINGS = ["--automation", "--enable-media-stream=true", "--enable-mock-capture-devices=true"]


class WebKit:
    def __init__(self, driver):
        self._driver = driver
        wanted = {"acceptInsecureCerts": True, "webkitgtk:browserOptions": {"args": SETTINGS}}
        self.session = "/session"
        self.session += "/" + self.ask("", capabilities={"alwaysMatch": wanted})["sessionId"]

    def ask(self, path, **body):
        answer = self._driver.post(self.session + path, json=body)
        assert answer.is_success, answer.text
        return answer.json()["value"]

    def run(self, script, *args):
        return self.ask("/execute/sync", script=script, args=args)

    def sees(self, selector, text=""):
        script = "return document.querySelector(arguments[0])?.textContent.includes(arguments[1])"
        eventually(lambda: self.run(script, selector, text))

    def click(self, label):
        where = {"using": "xpath", "value": f"//button[contains(., '{label}') and not(@disabled)]"}
        (element,) = eventually(lambda: self.ask("/elements", **where))[-1].values()
        self.ask(f"/element/{element}/click")


@pytest.fixture(scope="module")
def webkit():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with (
        subprocess.Popen(["WebKitWebDriver", f"--port={port}"]) as process,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=120) as driver,
    ):

        def is_up():
            with suppress(httpx.ConnectError):
                return driver.get("/status").is_success

        try:
            eventually(is_up)
            yield (browser := WebKit(driver))
            driver.delete(browser.session)
        finally:
            process.terminate()


def test_a_game_is_set_up_followed_overruled_and_reviewed(webkit, library):
    with live_table(library) as table, hosted(table, needs_setup=True) as host:
        webkit.ask("/url", url=host.listener.url())
        webkit.click("Save and play")
        eventually(lambda: webkit.run("return !document.querySelector('dialog')"))
        wind(table, 1.6)
        webkit.sees("#call", "Foul")
        webkit.ask("/url", url=host.listener.url("/overlay"))
        webkit.sees(".mark")
        webkit.ask("/url", url=host.listener.url())
        webkit.click("Overrule")
        eventually(lambda: "illegal" not in kinds(table.game))
        webkit.ask("/url", url=host.listener.url("/library"))
        webkit.sees("main", table.game.info.title)
        webkit.ask("/url", url=host.listener.url(f"/review?game={table.game.id}"))
        webkit.sees("#review:not([hidden]) .headline")


def test_its_camera_is_sent_over_https(webkit, library):
    with (
        live_table(library, source=RemoteCamera(), settings=Settings(camera="browser")) as table,
        hosted(table) as host,
    ):
        webkit.ask("/url", url=host.http.post("/api/live/phone", json={}).json()["camera"]["url"])
        webkit.click("Start the camera")
        eventually(lambda: table.feed.received >= 10)
