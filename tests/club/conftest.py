from tests.live.conftest import home, library, patient_feed

__all__ = ["home", "library", "patient_feed"]
