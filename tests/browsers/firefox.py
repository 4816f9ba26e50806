"""The system's Firefox, which Playwright drives over WebDriver BiDi."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.browsers.downloads import expect_download

PREFERENCES = {
    "media.navigator.streams.fake": True,
    "media.navigator.permission.disabled": True,
    # A pretend loudspeaker: with none, a page's sound never starts.
    "media.cubeb.force_mock_context": True,
}
# BiDi cannot grant a camera, so Firefox always shares it, and this refuses in its place.
# Its picture is one colour but for a few marks, and looks blank unless it is small.
CAMERA = """
const share = MediaDevices.prototype.getUserMedia;
MediaDevices.prototype.getUserMedia = function () {
  if (window.isGranted) return share.call(this, { video: { width: 320, height: 180 } });
  return Promise.reject(new DOMException("", "NotAllowedError"));
};
"""
GRANTING = "window.isGranted = true"


class Firefox:
    def __init__(self, playwright, path):
        self._downloads = TemporaryDirectory()
        self._browser = playwright.firefox.launch(
            executable_path=path,
            channel="moz-firefox",
            firefox_user_prefs=PREFERENCES,
            downloads_path=self._downloads.name,
        )

    def new_context(self, **options):
        """It has one page."""
        context = self._browser.new_context(**options)
        page = context.new_page()
        add_script = page.add_init_script
        # Scripts run on the first, blank page too, which has no camera.
        page.add_init_script = lambda script: add_script(f"if (navigator.mediaDevices) {{ {script} }}")
        page.add_init_script(CAMERA)
        page.expect_download = partial(expect_download, page, Path(self._downloads.name))
        context.grant_permissions = lambda _: (page.add_init_script(GRANTING), page.evaluate(GRANTING))
        context.new_page = lambda: page
        return context

    def close(self):
        self._browser.close()
        self._downloads.cleanup()
