"""Getting along with whatever console and system the command runs on."""

import glob
import io
import re
import sys
from pathlib import Path

_MISSING_SO = re.compile(r"(lib[\w+.-]+?)\.so[\d.]*: cannot open shared object file")
_OPENCV_NEEDS = ("libGL", "libglib", "libgthread", "libxcb", "libX11")


def write_utf8() -> None:
    """Windows would otherwise write redirected output in an old code page, which has no ♠."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def command_line() -> list[str]:
    """The arguments as typed. Windows' shells leave `~` and `*.mp4` to the program, so they are expanded.

    Typer would expand `$NAME` and `%NAME%` too, even in the password of a camera's address.
    """
    if sys.platform != "win32":
        return sys.argv[1:]
    return [path for argument in sys.argv[1:] for path in _paths(argument)]


def _paths(argument: str) -> list[str]:
    if "://" in argument:
        return [argument]
    path = str(Path(argument).expanduser()) if argument.startswith(("~/", "~\\")) else argument
    # Brackets are ordinary characters in a Windows pattern, and `Path.glob` takes no absolute one.
    return sorted(glob.glob(path.replace("[", "[[]"), recursive=True)) or [path]  # noqa: PTH207


def missing_library(error: Exception) -> str | None:
    """What to install, if this error comes from a system library that is not there."""
    if "DLL load failed" in str(error):
        return (
            f"{error}. Install the Microsoft Visual C++ Redistributable "
            "(and, on an N edition of Windows, the Media Feature Pack)"
        )
    missing = _MISSING_SO.search(str(error))
    if missing is None:
        return None
    if missing[1].startswith(_OPENCV_NEEDS):
        return (
            f"OpenCV needs the system library {missing[1]}: run `sudo apt install libgl1 libglib2.0-0` "
            "(Fedora: `sudo dnf install mesa-libGL glib2`)"
        )
    return f"the system library {missing[1]} is missing: install the package that provides it"
