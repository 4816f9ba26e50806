import pytest

from cardref.saved.library import Library
from vision.media import feed


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("CARDREF_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def patient_feed(monkeypatch):
    """A camera that is wound by hand rests between turns, and is none the worse."""
    monkeypatch.setattr(feed, "SILENT_SECONDS", 600)


@pytest.fixture
def library(home):
    library = Library()
    yield library
    library.close()
