import pytest

from cardref.saved.library import Library


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("CARDREF_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def library(home):
    library = Library()
    yield library
    library.close()
