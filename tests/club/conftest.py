import pytest

from tests.club.playing import served
from tests.live.conftest import home, library, patient_feed

__all__ = ["home", "library", "patient_feed"]


@pytest.fixture
def http(library):
    with served(library) as client:
        yield client
