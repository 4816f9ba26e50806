"""Getting along with whatever console and system the command runs on."""

import codecs
import io
import re
import sys

_PLAIN = {"♣": "C", "♦": "D", "♥": "H", "♠": "S", "’": "'", "–": "-", "—": "-", "…": "...", "×": "x"}
_MISSING_SO = re.compile(r"(lib[\w+.-]+?)\.so[\d.]*: cannot open shared object file")
_OPENCV_NEEDS = ("libGL", "libglib", "libgthread", "libxcb", "libX11")


def _plain_text(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    return "".join(_PLAIN.get(each, "?") for each in error.object[error.start : error.end]), error.end


def forgive_encodings() -> None:
    """Makes a console that has no ♠ print S instead of failing."""
    codecs.register_error("cardref-plain", _plain_text)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="cardref-plain")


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
