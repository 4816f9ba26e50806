"""Videos on their way in or out. They wait in one folder, so a killed process litters no other."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from cardref.home import data_folder


@contextmanager
def draft() -> Iterator[Path]:
    """A path to write to, and to move into place once the file is whole."""
    sweep_drafts()
    path = data_folder("drafts") / f"{os.getpid()}-{secrets.token_hex(4)}.part"
    try:
        yield path
    finally:
        with suppress(OSError):
            path.unlink()


def sweep_drafts() -> None:
    """Deletes what was left by processes that have gone."""
    for path in data_folder().glob("drafts/*-*.part"):
        writer = path.name.partition("-")[0]
        if writer.isdecimal() and not psutil.pid_exists(int(writer)):
            with suppress(OSError):
                path.unlink()
