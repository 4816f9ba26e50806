import pytest

from cardref import pipeline
from referee.cards import A
from tests.club.playing import served, won_by
from tests.live.conftest import home, library, patient_feed
from tests.live.scripted import ScriptedWatcher, frames
from tests.media.filming import Form, film

__all__ = ["home", "library", "patient_feed"]


@pytest.fixture
def http(library):
    with served(library) as client:
        yield client


@pytest.fixture
def videos(tmp_path, monkeypatch):
    """Two different files, in each of which a review sees A win."""
    monkeypatch.setattr(pipeline, "table_watcher", lambda *_, **__: ScriptedWatcher(won_by(A)))
    takes = [[(frame.t, frame.image()) for frame in frames(seconds)] for seconds in (1.8, 2)]
    return [film(tmp_path / f"game-{number}", take, Form(rate=10)) for number, take in enumerate(takes)]
