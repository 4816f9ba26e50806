"""The system's own browsers, each with a pretend camera that is denied until a test grants it."""

import shutil

import pytest

from tests.browsers.firefox import Firefox
from tests.browsers.webkit import WebKit

CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
CHROMIUM_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"),
    *("--use-fake-device-for-media-stream", "--deny-permission-prompts"),
]


def _find(*names):
    return next(filter(None, map(shutil.which, names)), None)


def chromium(playwright):
    path = _find(*CHROMIUM_NAMES) or pytest.skip("no Chromium was found on PATH")
    return playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)


def firefox(playwright):
    path = _find("firefox", "firefox-esr") or pytest.fail("no Firefox was found on PATH")
    return Firefox(playwright, path)


def webkit(playwright):
    return WebKit(playwright)
