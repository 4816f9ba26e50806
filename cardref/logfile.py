"""The log file, which says afterwards what went wrong. It goes into reports, so it holds nothing typed."""

import logging
import os
import re
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from enum import Enum
from pathlib import Path, PurePath

from cardref.home import data_folder
from referee.errors import BadInput

# A longer log becomes the older one, when the next command starts.
MAX_BYTES = 2**20
PACKAGES = ("cardref", "vision", "referee")
WITHHELD = "…"
TIME = "%Y-%m-%dT%H:%M:%S"
# Earlier releases logged what was typed, and began their lines in another way.
DISCREET_LINE = re.compile(r"^\d{4}-\d\d-\d\dT[\d:]{8} [A-Z]+ .*\n", re.MULTILINE)
MOST_CAUSES = 5


class DiscreetFormatter(logging.Formatter):
    """Keeps the program's own words, numbers, and where each error arose. Any other text may be a secret."""

    def format(self, record: logging.LogRecord) -> str:
        lines = _message(record).splitlines()
        error = record.exc_info[1] if record.exc_info else None
        for cause in _causes(error):
            places = _places(cause)[-2:] if isinstance(cause, BadInput) else _places(cause)
            lines += [_kind(cause), *(f"  {place}" for place in places)]
        start = f"{self.formatTime(record, TIME)} {record.levelname} {record.name}: "
        return "\n".join(start + line for line in lines)


def _message(record: logging.LogRecord) -> str:
    if record.name.partition(".")[0] in PACKAGES and isinstance(record.msg, str):
        with suppress(TypeError, ValueError):
            return record.msg % tuple(map(_discreet, record.args)) if record.args else record.msg
    # A library may have put anything into its message.
    return f"Logged at {record.filename}:{record.lineno}"


def _discreet(value: object) -> object:
    if isinstance(value, BaseException):
        return ", after ".join(" at ".join([_kind(each), *_places(each)[-1:]]) for each in _causes(value))
    return value if value is None or isinstance(value, int | float | Enum) else WITHHELD


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(MOST_CAUSES):
        if error is not None:
            yield error
            error = error.__cause__ or error.__context__


def _kind(error: BaseException) -> str:
    number = error.errno if isinstance(error, OSError) else None
    return type(error).__name__ + (
        f" ({os.strerror(number)})" if isinstance(number, int) and number > 0 else ""
    )


def _places(error: BaseException) -> list[str]:
    """Lines of source, innermost last. A whole path would hold the user's name."""
    return [
        f"{'/'.join(PurePath(frame.filename).parts[-2:])}:{frame.lineno} in {frame.name}"
        for frame in traceback.extract_tb(error.__traceback__)
    ]


def log_paths() -> tuple[Path, Path]:
    """The older log, and the present one."""
    return data_folder() / "cardref.old.log", data_folder() / "cardref.log"


def log_tail(count: int) -> str:
    """The last lines that may be passed on."""
    text = "".join(path.read_text("utf-8", "replace") for path in log_paths() if path.is_file())
    return "".join(DISCREET_LINE.findall(text)[-count:])


@contextmanager
def keeping_log() -> Iterator[None]:
    """Warnings go to the terminal too, in full. A log that cannot be written stops nothing."""
    root, log = logging.getLogger(), logging.getLogger(__name__)
    with ExitStack() as undo:
        with suppress(BadInput, OSError):
            file = undo.enter_context(closing(_open_log()))
            for handler in filter(None, (file, logging.lastResort)):
                root.addHandler(handler)
                undo.callback(root.removeHandler, handler)
        for package in PACKAGES:
            logging.getLogger(package).setLevel(logging.INFO)
        try:
            yield
        except Exception:
            # Below a warning, since Python is about to print it.
            log.info("Crashed", exc_info=True)
            raise


def _open_log() -> logging.Handler:
    older, present = log_paths()
    # On Windows, another cardref may have it open.
    with suppress(OSError):
        if present.stat().st_size > MAX_BYTES:
            present.replace(older)
    handler = logging.FileHandler(present, encoding="utf-8", errors="backslashreplace")
    handler.setFormatter(DiscreetFormatter())
    return handler
