"""A record's bytes to words, and its words to numbers, however a person typed them."""

import codecs
import math
import re
import unicodedata

from referee.errors import BadInput, quoted
from referee.record.model import MAX_RECORD_BYTES

MAX_LINE_CHARACTERS = 500

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\ufe0e\ufe0f\x1a"))
_DECIMAL = r"(?:\d+[.,]?\d*|[.,]\d+)"
_SECONDS = re.compile(rf"(-?{_DECIMAL}(?:e[-+]?\d+)?)s?", re.ASCII)
_CLOCK = re.compile(r"(?:(\d+):(?=[0-5]?\d:))?(\d+):([0-5]?\d(?:[.,]\d+)?)", re.ASCII)
# Names that people write as two words.
_JOINED = (
    (re.compile(r"\btwo[ _-]hands\b(?!-)"), "twohands"),
    (re.compile(r"\bpay[ -]off\b"), "payoff"),
    (re.compile(r"\bface[ -]down\b"), "down"),
)


def decode(data: str | bytes) -> str:
    if len(data) > MAX_RECORD_BYTES:
        raise BadInput(f"a game record may be at most {MAX_RECORD_BYTES // 1_000_000} MB")
    if isinstance(data, str):
        return data
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8")
    if encoding == "utf-8" and b"\0" in data[:2]:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        # In an old Windows code page, only names and comments can hold anything but ASCII.
        text = data.decode("cp1252", errors="replace")
    if "\0" in text:
        raise BadInput("this is not a game record: it is not text")
    return text


def split_lines(text: str) -> list[str]:
    """Numbers lines as an editor does, which str.splitlines does not."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def split_words(line: str) -> list[str]:
    """The words of one line in lower case, without its comment."""
    line = line.partition("#")[0].strip()
    if len(line) > MAX_LINE_CHARACTERS:
        raise BadInput(f"a line may have at most {MAX_LINE_CHARACTERS} characters before its comment")
    if not line.isascii() or "\x1a" in line:
        line = unicodedata.normalize("NFKC", line.translate(_INVISIBLE))
    line = " ".join(line.lower().split())
    for pattern, word in _JOINED:
        line = pattern.sub(word, line)
    return [word for word in (word.rstrip(",;") for word in line.split()) if word]


def looks_like_time(word: str) -> bool:
    return word[0] in "0123456789.,-"


def seconds(word: str) -> float:
    """Reads "65.2", "65,2" or "1:05.2"."""
    value = math.nan
    if plain := _SECONDS.fullmatch(word):
        value = float(plain[1].replace(",", "."))
    elif clock := _CLOCK.fullmatch(word):
        hours, minutes, rest = (float(part.replace(",", ".")) for part in clock.groups("0"))
        value = round(hours * 3600 + minutes * 60 + rest, 6)
    if not abs(value) < 1e12:
        raise BadInput(f"{quoted(word)} is not a time: write seconds, as in 65.2 or 1:05.2")
    return value


def whole_number(word: str) -> int:
    if not (word.isascii() and word.isdigit() and len(word) < 4):
        raise BadInput(f"{quoted(word)} is not a whole number under 1000")
    return int(word)
