"""Takes the manual's pictures from the sample game: `python -m tests.browsers.illustrating [FOLDER]`.

The camera is wound by hand, so they come out the same on a slow computer.
"""

import io
import os
import sys
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

import PIL.Image
from playwright.sync_api import expect, sync_playwright

from cardref.commands.watch import SAMPLE
from cardref.highlights.films import footage_of, write_highlight
from cardref.live import broadcast
from cardref.pipeline import table_watcher
from cardref.saved.library import Library
from cardref.settings import Settings
from tests.browsers import engines
from tests.browsers.checking import checked_page
from tests.live.hosting import eventually, hosted, live_table
from vision.media import feed
from vision.media.video import Video

SETTINGS = Settings(rules={"finish": "race"}).with_names("South", "North")
# The sample's foul is filmed between these times, a picture every so often.
FOUL_SECONDS, STEP_SECONDS = (7.2, 10.4), 0.1
GIF_WIDTH = 900


class Reel:
    """Shows a table the sample's frames."""

    def __init__(self, table):
        self._table, self._frames = table, Video(SAMPLE).frames()
        table.feed.source.name = "Sample video"

    def wind_to(self, t):
        table = self._table
        for frame in self._frames:
            before = table.shown[0]
            table.feed.source.waiting.put(frame)
            eventually(lambda before=before: table.shown[0] is not before)
            if frame.t >= t:
                return


def shot(page, settling_ms=400, **options):
    page.wait_for_timeout(settling_ms)
    return PIL.Image.open(io.BytesIO(page.screenshot(**options))).convert("RGB")


def save_gif(pictures, path):
    small = [each.resize((GIF_WIDTH, each.height * GIF_WIDTH // each.width)) for each in pictures]
    sheet = PIL.Image.new("RGB", (GIF_WIDTH, 3 * small[0].height))
    for row, each in enumerate((small[0], small[len(small) // 2], small[-1])):
        sheet.paste(each, (0, row * each.height))
    palette = sheet.quantize(96, PIL.Image.Quantize.MAXCOVERAGE, kmeans=2)
    first, *rest = (each.quantize(palette=palette, dither=PIL.Image.Dither.NONE) for each in small)
    durations = [round(STEP_SECONDS * 1000)] * len(rest) + [2000]
    first.save(path, save_all=True, append_images=rest, duration=durations, loop=0, optimize=True)


def illustrate_live(browser, host, folder):
    reel = Reel(host.table)
    with checked_page(browser, (1280, 720)) as overlay, checked_page(browser) as page:
        page.goto(host.listener.url())
        reel.wind_to(2)
        page.get_by_role("button", name="Setup").click()
        expect(page.locator(".findings")).to_contain_text("piles found")
        reel.wind_to(2.1)
        shot(page).save(folder / "setup.jpg", quality=85)
        page.keyboard.press("Escape")
        page.evaluate("document.activeElement.blur()")

        pictures, (t, end) = [], FOUL_SECONDS
        reel.wind_to(t)
        overlay.goto(host.listener.url("/overlay?picture=1"))
        expect(overlay.locator("#score-A")).to_be_visible()
        while t < end:
            reel.wind_to(t := t + STEP_SECONDS)
            pictures.append(shot(page))
            if "Foul" in page.inner_text("#call") and not overlay.is_closed():
                pictures[-1].save(folder / "dashboard.jpg", quality=85)
                shot(overlay).save(folder / "overlay.jpg", quality=85)
                overlay.close()
        save_gif(pictures, folder / "foul.gif")

        reel.wind_to(float("inf"))
        page.locator("#takeover .strip button").nth(1).click()
        shot(page).save(folder / "photo-finish.jpg", quality=85)


def illustrate_review(browser, host, folder):
    game = host.table.game
    game.update(video=SAMPLE, finished=True, title="The sample game")
    with checked_page(browser) as page:
        page.goto(host.listener.url(f"/review?game={game.id}"))
        page.locator("#timeline [data-kind=illegal]").click()
        for _ in range(8):
            page.keyboard.press(".")
        shot(page, 1500).save(folder / "review.jpg", quality=85)
        page.locator("section.charts").screenshot(path=folder / "statistics.png")
    slap = next(verdict for verdict in game.judgement.verdicts if verdict.kind == "slap")
    footage = footage_of(game, Video(SAMPLE), "gif", upright=False)
    write_highlight(footage, folder / "photo-finish.gif", lambda share: None, slap, "gif")


def main(folder):
    broadcast.AHEAD_SECONDS, feed.SILENT_SECONDS = 0, 600
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        os.environ["CARDREF_HOME"] = home
        browser = engines.chromium(playwright)
        browser.lag = 0
        with (
            closing(Library()) as library,
            live_table(library, settings=SETTINGS, make_watcher=partial(table_watcher, live=True)) as table,
            hosted(table) as host,
        ):
            illustrate_live(browser, host, folder)
            illustrate_review(browser, host, folder)


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "docs/images"))
