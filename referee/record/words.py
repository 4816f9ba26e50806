"""A record's bytes to words, and its words to numbers, however a person typed them."""

import json
import math
import re
import unicodedata

from referee.errors import BadInput, quoted, unknown
from referee.record.model import MAX_RECORD_BYTES

MAX_LINE_CHARACTERS = 500

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\ufe0e\ufe0f"))
# A name or a cause is printed, and these could rewrite a terminal.
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x1f\x7f-\x9f]")
_DECIMAL = r"(?:\d+[.,]?\d*|[.,]\d+)"
_SECONDS = re.compile(rf"(-?{_DECIMAL}(?:e[-+]?\d+)?)s?", re.ASCII)
_CLOCK = re.compile(r"(?:(\d+):(?=[0-5]?\d:))?(\d+):([0-5]?\d(?:[.,]\d+)?)", re.ASCII)
# Names that people write as two words.
_JOINED = (
    (re.compile(r"\btwo[ _-]hands\b(?!-)"), "twohands"),
    (re.compile(r"\bpay[ -]off\b"), "payoff"),
    (re.compile(r"\bface[ -]down\b"), "down"),
    (re.compile(r"\bbest[ _]?of\b"), "best-of"),
    (re.compile(r"\bcards[ _]left\b"), "cards-left"),
    (re.compile(r"\bthe (?=(?:cent(?:re|er)|middle|pile|stock)\b)"), ""),
    (re.compile(r"\bcent(?:re|er)(?:[ -]pile)?[ -]?([1-9])\b"), r"c\1"),
    (re.compile(r"\bcent(?:re|er)[ -]pile\b"), "centre"),
)
# Text between quotes, in which a quote is doubled. Phones and word processors curl the outer ones.
_QUOTED = re.compile(r"""([^#"“]*)(?:"((?:[^"]|"")*)"|“([^”]*)”)(.*)""")


def decode(data: str | bytes) -> str:
    if len(data) > MAX_RECORD_BYTES:
        raise BadInput(f"a game record may be at most {MAX_RECORD_BYTES // 1_000_000} MB")
    if isinstance(data, str):
        return data
    try:
        # UTF-8, UTF-16 or UTF-32: the standard library keeps this among its JSON tools.
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        raise BadInput(
            "this file is not text in UTF-8: open it in an editor, choose Save As, and set Encoding to UTF-8"
        ) from None


def split_lines(text: str) -> list[str]:
    """Numbers lines as an editor does, which str.splitlines does not."""
    return _CONTROL.sub(" ", text).replace("\r\n", "\n").replace("\r", "\n").split("\n")


def split_quoted(line: str) -> tuple[str, str | None]:
    """The line without its text in quotes, and that text just as it was typed."""
    found = _QUOTED.fullmatch(line[:MAX_LINE_CHARACTERS])
    if found is None:
        return line, None
    text = found[3] if found[2] is None else found[2].replace('""', '"')
    return f"{found[1]} {found[4]}{line[MAX_LINE_CHARACTERS:]}", " ".join(text.split())


def in_quotes(text: str) -> str:
    return '"{}"'.format(" ".join(text.split()).replace('"', '""'))


def split_words(line: str) -> list[str]:
    """The words of one line in lower case, without its comment."""
    line = line.partition("#")[0].strip()
    if len(line) > MAX_LINE_CHARACTERS:
        raise BadInput(f"a line may have at most {MAX_LINE_CHARACTERS} characters before its comment")
    if not line.isascii():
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


def one_of(what: str, word: str, choices: tuple[str, ...]) -> str:
    if word not in choices:
        raise unknown(what, word, choices)
    return word


def whole_number(word: str) -> int:
    if not (word.isascii() and word.isdigit() and len(word) < 4):
        raise BadInput(f"{quoted(word)} is not a whole number under 1000")
    return int(word)
