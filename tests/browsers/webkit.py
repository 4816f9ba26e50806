"""WebKitGTK, which Playwright drives through its inspector as it does an iPhone's Safari.

The inspector cannot open a window or a file, grant a camera or save a download: `webkit_window.py` does.
"""

import json
import os
import re
import socket
import subprocess
import threading
from contextlib import ExitStack, contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urljoin

import httpx

from tests.browsers.downloads import expect_download

# Only the system's Python has GTK's bindings.
WINDOW = ("/usr/bin/python3", "-I", Path(__file__).with_name("webkit_window.py"))
# A pretend loudspeaker, and no accessibility bus.
QUIET = {"GST_PLUGIN_FEATURE_RANK": "fakeaudiosink:MAX", "NO_AT_BRIDGE": "1"}


class WebKit:
    def __init__(self, playwright):
        self._playwright = playwright

    def new_context(self, **options):
        return WebKitContext(self._playwright, **options)

    def close(self):
        pass


class WebKitContext:
    """One page, in a process of its own."""

    def __init__(self, playwright, viewport, base_url="", ignore_https_errors=False):
        with ExitStack() as stack:
            self._folder = Path(stack.enter_context(TemporaryDirectory()))
            with socket.create_server(("127.0.0.1", 0)) as free:
                inspector = f"127.0.0.1:{free.getsockname()[1]}"
            window = subprocess.Popen(
                [*WINDOW, json.dumps(viewport | {"trusting": ignore_https_errors}), self._folder],
                env=os.environ | QUIET | {"WEBKIT_INSPECTOR_HTTP_SERVER": inspector},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
            stack.enter_context(window)
            stack.callback(window.terminate)
            assert window.stdout.readline() == "ready\n", "WebKitGTK did not start: see CONTRIBUTING.md"
            with _listing(inspector) as address:
                connection = playwright.webkit.connect_over_cdp(address)
            stack.callback(connection.close)
            self._stack = stack.pop_all()
        self._page = page = connection.contexts[0].pages[0]
        navigate = page.goto

        def goto(url):
            if url.startswith("file:"):
                print(url, file=window.stdin, flush=True)
                page.wait_for_url(url)
            else:
                navigate(urljoin(base_url, url))

        page.goto = goto
        # The inspector's own pointer cannot be captured, as a drag needs.
        page.mouse.move = lambda x, y: _xdotool("mousemove", round(x), round(y))
        page.mouse.down, page.mouse.up = partial(_xdotool, "mousedown", 1), partial(_xdotool, "mouseup", 1)
        # Nor does its space bar press a button.
        press = page.keyboard.press
        page.keyboard.press = lambda key: (
            _xdotool("mousemove", 1, 1, "key", "space") if key == "Space" else press(key)
        )
        page.expect_download = partial(expect_download, page, self._folder / "saved")
        page.context.grant_permissions = lambda names: [(self._folder / name).touch() for name in names]

    def new_page(self):
        return self._page

    def close(self):
        self._stack.close()


def _xdotool(*words):
    """Works the real pointer and keys. With no window manager, the page lies in the screen's corner."""
    subprocess.run(["xdotool", *map(str, words)], check=True)


@contextmanager
def _listing(inspector):
    """Names the inspector's page where Playwright looks for it."""
    path = re.search(r"/socket/[\w/]+", httpx.get(f"http://{inspector}", trust_env=False).text)[0]

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps([{"webSocketDebuggerUrl": f"ws://{inspector}{path}"}]).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
