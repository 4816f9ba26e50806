"""Real Chromium, for the tests of pages. CARDREF_TEST_FIREFOX names a Firefox to use instead."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.live.hosting import PATIENCE_SECONDS

NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
QUIET = ("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update")
FIREFOX_CAMERA = {"media.navigator.streams.fake": True, "media.navigator.permission.disabled": True}

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


@contextmanager
def chromium(*arguments):
    path = next(filter(None, map(shutil.which, NAMES)), None)
    firefox = os.environ.get("CARDREF_TEST_FIREFOX")
    if not (path or firefox):
        pytest.skip("no Chromium was found on PATH")
    with sync_playwright() as playwright:
        if firefox:
            options = {"channel": "moz-firefox", "firefox_user_prefs": FIREFOX_CAMERA}
            browser = playwright.firefox.launch(executable_path=firefox, **options)
        else:
            browser = playwright.chromium.launch(executable_path=path, args=[*QUIET, *arguments])
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def checked_page(browser, **options):
    """A page that fails the test if a script throws, breaks the content policy or opens an alert."""
    context = browser.new_context(**{"viewport": {"width": 1366, "height": 768}} | options)
    context.set_default_timeout(PATIENCE_SECONDS * 1000)
    page = context.new_page()
    faults = []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("dialog", lambda dialog: (faults.append(f"alert: {dialog.message}"), dialog.dismiss()))
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    try:
        yield page
    finally:
        context.close()
    assert not faults
