"""Each device gets what its part needs, and guests only for the evening."""

import asyncio
import json
import re
import socket
import ssl
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from cardref.commands.serving import dashboard
from cardref.server import access, listener
from cardref.server.access import Role, access_token, allows, ticket_for
from cardref.server.guards import Guard
from cardref.server.live import phone_access
from cardref.server.live.live_app import create_live_app
from cardref.settings import Settings
from tests.browsers.checking import checked_page
from tests.live.hosting import PATIENCE_SECONDS, hosted, live_table, next_message, wind

TUNNELS = {"POST /api/live/tunnels", "GET /api/live/tunnels/1", "DELETE /api/live/tunnels/1"}
TUNNELS |= {"POST /api/uploads/tunnels/1"}


@pytest.fixture
def host(library):
    with live_table(library) as table, hosted(table) as host:
        yield host


def invite(host, use):
    return httpx.URL(host.http.post("/api/live/phone", json={}).json()[use]["url"])


def guest(link):
    token = {"authorization": f"Bearer {link.params['token']}"}
    return httpx.Client(
        base_url=link.copy_with(path="/", query=None), headers=token, verify=False, trust_env=False
    )


def guests_socket(link, path, home):
    trusting = ssl.create_default_context(cafile=home / "phone.pem")
    return connect(str(link.copy_with(scheme="wss", path=path)), ssl=trusting, proxy=None)


def test_of_all_the_routes_a_camera_may_only_send_and_an_overlay_only_look(host):
    routes = [
        (method.upper(), re.sub(r"\{\w+\}", "1", path))
        for path, methods in host.http.get("/openapi.json").json()["paths"].items()
        for method in methods
    ]

    def allowed(role, game_in_play=1):
        return {" ".join(route) for route in routes if allows(role, *route, game_in_play)} - TUNNELS

    assert allowed(Role.CAMERA) == {"POST /api/live/camera"}
    assert {each.split()[0] for each in allowed(Role.OVERLAY)} == {"GET"}
    assert not [
        each for role in set(Role) - {Role.OWNER} for each in allowed(role, 2) if "/api/games" in each
    ]
    assert not re.search("video|export|settings|phone|wrong-call|views", " ".join(allowed(Role.SCREEN)))


def test_a_second_screen_corrects_the_game_in_play_and_reaches_no_other(host, library):
    other = library.create(Settings(), "Last week's", live=True)
    wind(host.table, 1.6)
    with guest(invite(host, "dashboard")) as screen:
        foul = screen.get(host.game_path).json()["verdicts"][-1]
        overrule = {"kind": "overrule", "verdict_id": foul["id"]}
        assert screen.post(f"{host.game_path}/corrections", json=overrule).is_success
        refused = [
            screen.delete(host.game_path),
            screen.get(f"/api/games/{other.id}"),
            screen.get("/api/games"),
            screen.get("/api/live/overlay-link"),
            screen.post("/api/live/game", json={"resume": other.id}),
            screen.post("/api/live/tunnels", json={"route": "camera"}),
        ]
    assert {answer.status_code for answer in refused} == {403}


@pytest.mark.browser
def test_a_second_screens_page_offers_only_what_its_link_allows(browser, host):
    wind(host.table, 1.6)
    with checked_page(browser, ignore_https_errors=True) as page:
        refused = []
        page.on("response", lambda answer: answer.status >= 400 and refused.append(answer.url))
        page.goto(str(invite(host, "dashboard")))
        expect(page.locator("#stage canvas")).to_have_attribute("width", "320")
        page.get_by_role("button", name="More").click()
        expect(page.locator(".menu > *")).to_have_count(4)
        page.keyboard.press("Escape")
        page.keyboard.press("e")
        expect(page.get_by_role("button", name="It never happened")).to_be_visible()
        expect(page.get_by_role("button", name=re.compile("Setup|This call was wrong"))).to_have_count(0)
        page.get_by_role("button", name="Overrule: it was fair").click()
        expect(page.locator("#call")).to_contain_text("Withdrawn")
        expect(page.locator("dialog")).to_have_count(0)
        page.keyboard.press("u")
        expect(page.locator(".toast")).to_be_visible()
        page.get_by_role("button", name="Redo").click()
        expect(page.get_by_role("button", name="Redo")).to_be_hidden()
        expect(page.locator("#call")).to_contain_text("Withdrawn")
    assert not refused


def test_a_camera_is_told_nothing_of_the_game_and_cannot_pause_it(host, home):
    link = invite(host, "camera")
    wind(host.table, 1)
    with guests_socket(link, "/api/live/verdicts", home) as page:
        assert json.loads(page.recv(PATIENCE_SECONDS))["type"] == "status"
        page.send("hold")
        wind(host.table, 0.6)
        host.http.patch("/api/live", json={"muted": True})
        status = json.loads(page.recv(PATIENCE_SECONDS))
    assert (status["type"], status["paused"]) == ("status", False)
    with pytest.raises(InvalidStatus, match="403"):
        guests_socket(link, "/api/live/pictures", home)


@pytest.mark.parametrize("how", ["the hours pass", "the owner says so"])
def test_a_guests_link_and_open_socket_end_with_the_evening(host, home, monkeypatch, how):
    link = invite(host, "dashboard")
    assert invite(host, "dashboard") == link
    with guests_socket(link, "/api/live/verdicts", home) as page, guest(link) as screen:
        next_message(page, lambda message: message["type"] == "status")
        if how == "the hours pass":
            tomorrow = time.time() + access.EVENING_SECONDS + 1
            monkeypatch.setattr(access, "time", SimpleNamespace(time=lambda: tomorrow))
        else:
            host.http.delete("/api/live/phone")
        host.http.patch("/api/live", json={"muted": True})
        with pytest.raises(ConnectionClosed, match="1008"):
            page.recv(PATIENCE_SECONDS)
        assert invite(host, "dashboard") != link
        assert screen.get("/api/live").status_code == 401


def test_the_token_that_guests_were_once_given_is_retired(home, library):
    (home / "token").write_text("ab" * 16)
    assert access_token() == access_token() != "ab" * 16


def test_over_plain_http_another_computer_gets_the_overlay_and_no_more(library):
    owner, overlay = ticket_for(Role.OWNER), ticket_for(Role.OVERLAY)

    async def answer(app, ticket, path):
        # No socket is made: the transport only says where the request came from.
        transport = httpx.ASGITransport(Guard(app, lambda: (owner, overlay)), client=("192.0.2.7", 5000))
        async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1:8452") as http:
            return (await http.get(path, params={"token": ticket.token})).status_code

    # Playwright may be keeping this thread's event loop.
    with live_table(library) as table, ThreadPoolExecutor(1) as thread:
        app, _ = create_live_app(table)
        asked = [(overlay, "/overlay"), (overlay, "/api/games"), (owner, "/api/games")]
        answers = [thread.submit(asyncio.run, answer(app, *each)).result() for each in asked]
    assert answers == [200, 403, 403]


def test_with_a_host_the_owner_gets_https_and_obs_a_token_of_its_own(library, monkeypatch, capsys):
    monkeypatch.setattr(listener, "_bind", lambda *_: socket.create_server(("127.0.0.1", 0)))
    monkeypatch.setattr(phone_access, "network_addresses", lambda: ["127.0.0.1"])
    with live_table(library) as table, dashboard(create_live_app(table)[0], "0.0.0.0", 0, no_browser=True):
        plain, secure = map(httpx.URL, re.findall(r"https?://\S+", capsys.readouterr().err))
        with guest(secure) as owner:
            link = httpx.URL(owner.get("/api/live/overlay-link").json()["url"])
        assert (secure.scheme, link.scheme, link.port) == ("https", "http", plain.port)
        with guest(link) as obs:
            assert [obs.get(path).status_code for path in ("/overlay", "/library")] == [200, 403]
