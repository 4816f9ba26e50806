"""What the commands that serve the dashboard share."""

import sys
import threading
import time
import webbrowser
from typing import Annotated

import typer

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


def announce(url: str, no_browser: bool) -> None:
    say(f"The dashboard is at {url}  (Ctrl+C stops it)")
    if not no_browser:
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()


def wait_for_interrupt() -> None:
    try:
        while True:
            time.sleep(3600)
    except KeyboardInterrupt:
        return
