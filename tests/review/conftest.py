import shutil
from contextlib import closing

import pytest

from cardref import pipeline
from cardref.saved.library import Library
from tests.live.scripted import frames
from tests.media.filming import Form, film
from tests.review.saving import Showing


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("CARDREF_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


@pytest.fixture
def library(home):
    with closing(Library()) as library:
        yield library


@pytest.fixture
def scripted(monkeypatch):
    """Every review sees tests.live.scripted.ROUND, whatever its video shows."""
    monkeypatch.setattr(pipeline, "table_watcher", lambda *_: Showing())


@pytest.fixture(scope="session")
def _felt_video(tmp_path_factory):
    shots = [(frame.t, frame.image()) for frame in frames(5)]
    return film(tmp_path_factory.mktemp("felt") / "felt", shots, Form(sound=True, rate=10))


@pytest.fixture
def video(_felt_video, tmp_path):
    """Five seconds of bare felt, with sound."""
    return shutil.copy(_felt_video, tmp_path / "Café match.mp4")
