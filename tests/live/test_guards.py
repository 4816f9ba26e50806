import socket
import ssl

import httpx
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from cardref.server import listener as listening
from cardref.server.app import create_app
from cardref.server.listener import Listener
from referee.errors import BadInput
from tests.live.hosting import hosted, live_table, next_message

SOCKETS = ("/api/live/verdicts", "/api/live/camera")


@pytest.fixture
def host(library):
    with live_table(library) as table, hosted(table) as host:
        yield host


@pytest.fixture
def phone_url(host):
    return httpx.URL(host.http.post("/api/live/phone", json={}).json()["dashboard"]["url"])


def test_only_loopback_names_are_answered(host):
    def status(name):
        return host.http.get("/api/live", headers={"host": name}).status_code

    assert {status(name) for name in ("localhost", "127.0.0.1:80", "[::1]:8452")} == {200}
    assert {status(name) for name in ("other.invalid", "localhost.other.invalid", "[")} == {403}


@pytest.mark.parametrize("origin", ["https://other.invalid", "null", "http://127.0.0.1:1"])
def test_another_page_can_neither_watch_nor_overrule(host, origin):
    headers = {"origin": origin}
    assert host.http.get(host.game_path, headers=headers).status_code == 403
    assert host.http.patch("/api/live", json={"paused": True}, headers=headers).status_code == 403
    assert not host.table.paused
    for path in SOCKETS:
        with pytest.raises(InvalidStatus, match="403"):
            host.socket(path, origin=origin)


def test_the_dashboard_itself_is_let_in(host):
    origin = host.listener.url("")
    assert host.http.patch("/api/live", json={"paused": True}, headers={"origin": origin}).status_code == 200
    with host.socket(origin=origin) as page:
        assert next_message(page, lambda message: message["type"] == "status")["paused"]


def test_a_socket_checks_the_host_too(host):
    with (
        socket.create_connection(("127.0.0.1", host.listener.port)) as own,
        pytest.raises(InvalidStatus, match="403"),
    ):
        connect("ws://other.invalid/api/live/verdicts", sock=own)


def test_another_page_may_link_to_the_dashboard_but_not_embed_it(host):
    def fetch(path, destination):
        return host.http.get(path, headers={"sec-fetch-site": "cross-site", "sec-fetch-dest": destination})

    assert fetch("/api/live/picture", "image").status_code == 403
    assert fetch("/", "iframe").status_code == 403
    assert "frame-ancestors 'none'" in fetch("/", "document").headers["content-security-policy"]


def test_on_the_network_every_route_needs_the_token(host, phone_url):
    paths = [path.replace("{game_id}", "1") for path in host.http.get("/openapi.json").json()["paths"]]
    paths += ["/", "/overlay", "/camera", "/library", "/openapi.json", "/static/js/api.js"]
    with httpx.Client(verify=False, trust_env=False) as phone:
        for query in (None, b"token=wrong", b"token=", "token=é".encode("ascii", "backslashreplace")):
            answers = {phone.get(phone_url.copy_with(path=path, query=query)).status_code for path in paths}
            assert answers == {401}


def test_the_token_works_in_the_link_then_as_a_cookie_and_as_a_header(phone_url):
    bare = phone_url.copy_with(path="/api/live", query=None)
    with httpx.Client(verify=False, trust_env=False) as phone:
        assert "HttpOnly" in phone.get(phone_url).headers["set-cookie"]
        assert phone.get(bare).status_code == 200
        assert phone.get(bare, headers={"origin": "https://other.invalid"}).status_code == 403
        assert phone.get(bare, headers={"host": "other.invalid"}).status_code == 403
        phone.cookies.clear()
        assert phone.get(bare, headers={"authorization": f"Bearer {phone_url.params['token']}"}).is_success


def test_sockets_need_the_token_and_the_certificate_names_the_address(host, home):
    phone_url = httpx.URL(host.http.post("/api/live/phone", json={}).json()["camera"]["url"])
    trusting = ssl.create_default_context(cafile=home / "phone.pem")
    for path in SOCKETS:
        url = phone_url.copy_with(scheme="wss", path=path)
        with connect(str(url), ssl=trusting, proxy=None) as page:
            assert page.response.status_code == 101
        with pytest.raises(InvalidStatus, match="403"):
            connect(str(url.copy_with(query=None)), ssl=trusting, proxy=None)


def test_a_host_beyond_loopback_turns_the_token_on(library, monkeypatch):
    monkeypatch.setattr(listening, "_bind", lambda *_: socket.create_server(("127.0.0.1", 0)))
    with Listener(create_app(library), "0.0.0.0") as listener, httpx.Client(trust_env=False) as http:
        assert http.get(f"http://127.0.0.1:{listener.port}/api/choices").status_code == 401
        assert http.get(listener.url("/api/choices")).status_code == 200


def test_phones_are_let_in_only_on_this_computers_own_addresses(host):
    assert host.http.post("/api/live/phone", json={"address": "127.0.0.2"}).status_code == 400


def test_large_requests_are_refused_even_when_they_declare_no_length(host):
    body = iter([b'{"names": {"A": "', b"x" * 100_000, b'"}}'])
    answer = host.http.put("/api/live/settings", content=body, headers={"content-type": "application/json"})
    assert answer.status_code == 413


def test_a_large_message_closes_the_socket(host):
    with host.socket("/api/live/camera") as page, pytest.raises(ConnectionClosed) as closed:
        page.send(bytes(listening.MAX_MESSAGE_BYTES + 1))
        page.recv()
    # The connection may be cut before the reason arrives.
    assert closed.value.rcvd is None or closed.value.rcvd.code == 1009


def test_a_port_in_use_is_named(library, host):
    with pytest.raises(BadInput, match=f"port {host.listener.port} is in use"):
        Listener(create_app(library), port=host.listener.port)


def test_no_page_loads_from_another_site(host):
    assert {host.http.get(path).status_code for path in ("/docs", "/redoc")} == {404}
    assert host.http.get("/").headers["content-security-policy"].startswith("default-src 'self'")
