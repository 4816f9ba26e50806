"""The log file, which says afterwards what went wrong."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from cardref.home import data_folder
from referee.errors import BadInput

# A longer log becomes the older one, when the next command starts.
MAX_BYTES = 2**20
LINE = "%(asctime)s %(levelname)s %(name)s: %(message)s"


def log_paths() -> tuple[Path, Path]:
    """The older log, and the present one."""
    return data_folder() / "cardref.old.log", data_folder() / "cardref.log"


@contextmanager
def keeping_log() -> Iterator[None]:
    """Warnings go to the terminal too. A log that cannot be written stops nothing."""
    root = logging.getLogger()
    with ExitStack() as undo:
        with suppress(BadInput, OSError):
            file = undo.enter_context(closing(_open_log()))
            for handler in filter(None, (file, logging.lastResort)):
                root.addHandler(handler)
                undo.callback(root.removeHandler, handler)
        for package in ("cardref", "vision"):
            logging.getLogger(package).setLevel(logging.INFO)
        try:
            yield
        except Exception:
            # Below a warning, since Python is about to print it.
            logging.getLogger(__name__).info("Crashed", exc_info=True)
            raise


def _open_log() -> logging.Handler:
    older, present = log_paths()
    # On Windows, another cardref may have it open.
    with suppress(OSError):
        if present.stat().st_size > MAX_BYTES:
            present.replace(older)
    handler = logging.FileHandler(present, encoding="utf-8", errors="backslashreplace")
    handler.setFormatter(logging.Formatter(LINE))
    return handler
