"""What the commands that serve the dashboard share."""

import sys
import threading
import time
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from fastapi import FastAPI

DEFAULT_HOST = "127.0.0.1"

HostOption = Annotated[
    str, typer.Option("--host", metavar="ADDRESS", help="Beyond loopback, every page needs a token.")
]
PortOption = Annotated[
    int | None, typer.Option("--port", min=0, max=65535, help="Default: 8452, or the next that is free.")
]
NoBrowserOption = Annotated[bool, typer.Option("--no-browser", help="Do not open the page.")]


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def dashboard(app: "FastAPI", host: str, port: int | None, no_browser: bool) -> Iterator[None]:
    """Serves `app`, and says where. Other computers get the overlay over HTTP, and the rest over HTTPS."""
    from cardref.server.guards import is_loopback
    from cardref.server.listener import Listener
    from cardref.server.live.certificate import certificate_for
    from cardref.server.live.phone_access import network_addresses

    with ExitStack() as stack:
        plain = stack.enter_context(Listener(app, host, port))
        say(f"The dashboard is at {plain.url()}  (Ctrl+C stops it)")
        if not no_browser:
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=(plain.url(),), daemon=True).start()
        if not is_loopback(host):
            addresses = network_addresses()
            secure = stack.enter_context(Listener(app, host, None, certificate_for(addresses)))
            app.state.plain_port = plain.port
            address = addresses[0] if addresses and host in ("0.0.0.0", "::") else None
            say(f"From another computer, it is at {secure.url(host=address)}")
        yield


def wait_for_interrupt() -> None:
    try:
        while True:
            time.sleep(3600)
    except KeyboardInterrupt:
        return
