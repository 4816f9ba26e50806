"""A page that is watched for faults, and what tests do with it alike in every engine."""

import io
from contextlib import closing, contextmanager

import numpy as np
import PIL.Image
from playwright.sync_api import expect

from tests.live.hosting import PATIENCE_SECONDS

# The hash of the empty style that Playwright puts in before a screenshot.
PLAYWRIGHTS_STYLE = "sha256-YjaKGiklmzC6wjXA513HAMmzus8VE61XCOT+SmwNZWA="

# A busy machine delivers answers late and out of order. This does so at will.
LAGGING = """{
  const lag = () => new Promise((resolve) => setTimeout(resolve, Math.random() * %d));
  const { fetch, setTimeout } = window;
  window.fetch = (...request) => lag().then(() => fetch(...request)).finally(lag);
}"""

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


@contextmanager
def checked_page(browser, size=(1366, 768), **options):
    """A page that fails the test if a script throws, breaks the content policy or opens an alert."""
    with closing(browser.new_context(viewport={"width": size[0], "height": size[1]}, **options)) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        if browser.lag:
            page.add_init_script(LAGGING % browser.lag)
        faults = []
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: (faults.append(f"alert: {dialog.message}"), dialog.dismiss()))
        page.on("console", lambda line: is_refusal(line.text) and faults.append(line.text))
        yield page
    faults = [fault for fault in faults if PLAYWRIGHTS_STYLE not in fault]
    assert not faults, faults


def is_refusal(message):
    return "Content Security Policy" in message.replace("-", " ")


def opacity(page):
    """Of each pixel, out of 255. Only Chromium can take a clear screenshot, so two backdrops are compared."""
    backdrop = "(colour) => (document.documentElement.style.background = colour)"
    expect(page.locator("html")).to_have_css("background-color", "rgba(0, 0, 0, 0)")
    expect(page.locator("html")).to_have_css("background-image", "none")
    shots = []
    for colour in ("white", "black"):
        page.evaluate(backdrop, colour)
        shots.append(
            np.asarray(PIL.Image.open(io.BytesIO(page.screenshot(caret="initial"))).convert("L"), int)
        )
    page.evaluate(backdrop, "")
    return 255 - (shots[0] - shots[1])


def type_over(field, text):
    """In Firefox, Playwright's `fill` leaves a number as it was."""
    field.select_text()
    field.press_sequentially(text)


def choose_file(page, selector, path):
    page.set_input_files(selector, {"name": path.name, "mimeType": "video/mp4", "buffer": path.read_bytes()})
