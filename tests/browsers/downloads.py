"""Playwright's `expect_download`, for browsers that save a file without telling it."""

from contextlib import contextmanager
from types import SimpleNamespace

from tests.live.hosting import eventually


@contextmanager
def expect_download(page, folder):
    def saved():
        page.wait_for_timeout(20)
        new = set(folder.iterdir()) - earlier
        return all(path.suffix != ".part" and path.stat().st_size for path in new) and new

    downloading, earlier = SimpleNamespace(), set(folder.iterdir())
    yield downloading
    (path,) = eventually(saved)
    downloading.value = SimpleNamespace(suggested_filename=path.name, path=lambda: path)
