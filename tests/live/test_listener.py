"""Listening and stopping, with stand-ins for what Windows and macOS do otherwise than Linux."""

import asyncio
import errno
import socket
import ssl
from unittest.mock import MagicMock

import httpx
import pytest
from starlette.responses import PlainTextResponse
from websockets.client import ClientProtocol
from websockets.uri import parse_uri

from cardref.server import listener
from cardref.server.listener import DEFAULT_PORT, Listener
from cardref.server.live.certificate import certificate_for


@pytest.mark.parametrize(
    ("held", "wanted"), [("0.0.0.0", "192.168.1.20"), ("0.0.0.0", "127.0.0.1"), ("127.0.0.1", "0.0.0.0")]
)
def test_a_port_is_not_shared_where_the_system_would_allow_it(monkeypatch, held, wanted):
    """No real socket is made. These refuse only the very same address."""

    def bound(address, **options):
        if address == (held, DEFAULT_PORT):
            raise OSError(errno.EADDRINUSE, "in use")
        return MagicMock(address=address)

    sockets = MagicMock(AF_INET=socket.AF_INET, AF_INET6=socket.AF_INET6, create_server=bound)
    sockets.socket().__enter__().bind = bound
    sockets.socket().__exit__.return_value = False
    monkeypatch.setattr(listener, "socket", sockets)
    monkeypatch.setattr(listener, "PORTS_OVERLAP", True)
    assert listener._bind(wanted, None).address == (wanted, DEFAULT_PORT + 1)


def test_the_server_does_not_run_on_the_systems_own_choice_of_loop(monkeypatch):
    loops = []

    async def app(scope, receive, send):
        loops.append(type(asyncio.get_running_loop()))
        await PlainTextResponse("up")(scope, receive, send)

    # On Windows, these two choose the proactor loop.
    monkeypatch.setattr("asyncio.events.new_event_loop", None)
    monkeypatch.setattr("uvicorn.Server.run", None)
    with Listener(app, port=0) as server:
        assert httpx.get(server.url(), trust_env=False).text == "up"
    assert loops == [asyncio.SelectorEventLoop]


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_the_server_stops_cleanly_while_a_phone_is_halfway_through_hanging_up():
    async def app(scope, receive, send):
        await receive()
        await send({"type": "websocket.accept"})
        await receive()

    certificate = certificate_for(["127.0.0.1"])
    trusting = ssl.create_default_context()
    trusting.check_hostname, trusting.verify_mode = False, ssl.CERT_NONE
    with (
        trusting.wrap_socket(socket.socket()) as wire,
        Listener(app, port=0, certificate=certificate) as server,
    ):
        wire.connect(("127.0.0.1", server.port))
        phone = ClientProtocol(parse_uri(server.url().replace("https", "wss")))
        for say in (lambda: phone.send_request(phone.connect()), phone.send_close):
            say()
            wire.sendall(b"".join(phone.data_to_send()))
            phone.receive_data(wire.recv(4096))
        assert phone.close_rcvd
