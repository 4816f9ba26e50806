"""Which game this was, who played and when. These lines keep their letter case."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from referee.cards import PLAYERS, SEATS, Player, player
from referee.errors import BadInput, quoted
from referee.record.model import DRAW
from referee.record.words import split_quoted

_LABEL = re.compile(r"[\s\ufeff]*(name|date|players|names|id)\b:?\s*(.*)", re.IGNORECASE)
# Format 1 kept these behind a mark, where a name may hold a `#` and whatever cannot be read is a comment.
_MARKED = re.compile(r"[\s\ufeff]*#:\s*(name|date|winner)\b:?\s*(.*)", re.IGNORECASE)
_IDENTITY = re.compile(r"[A-Za-z0-9-]{1,64}")
_BETWEEN_NAMES = re.compile(r"[,;](?:\s*and\s)?|\s(?:and|&|vs\.?)\s")


@dataclass
class Labels:
    names: dict[Player, str] = field(default_factory=dict)
    played: datetime | None = None
    winner: str | None = None
    identity: str | None = None
    lines: dict[Player, int] = field(default_factory=dict)  # where each name was given

    def read(self, number: int, line: str) -> bool:
        """Whether the line was a label."""
        if marked := _MARKED.fullmatch(line):
            with suppress(BadInput):
                self._read_marked(number, marked[1].lower(), " ".join(marked[2].split()))
            return True
        label = _LABEL.fullmatch(line)
        if label is None:
            return False
        keyword, text = label[1].lower(), " ".join(label[2].partition("#")[0].split())
        if keyword == "date":
            self.played = _date(text)
        elif keyword == "id":
            if not _IDENTITY.fullmatch(text):
                raise BadInput("an id is up to 64 letters, digits and hyphens")
            self.identity = text
        elif keyword == "name":
            rest, in_quotes = split_quoted(label[2])
            words = rest.partition("#")[0].split()
            self._name(number, f"{words[0]} {in_quotes}" if in_quotes and len(words) == 1 else text, SEATS)
        elif text.isdigit():
            return False  # how many play is a house rule
        else:
            self._name_all(number, text)
        return True

    def _read_marked(self, number: int, keyword: str, text: str) -> None:
        if keyword == "name":
            self._name(number, text, PLAYERS)
        elif keyword == "date":
            self.played = _date(text)
        else:
            self.winner = DRAW if text.lower() == DRAW else player(text, PLAYERS).value

    def _name(self, number: int, text: str, seats: tuple[Player, ...]) -> None:
        letter, _, name = text.partition(" ")
        if not name:
            raise BadInput("a name line looks like this: name A Red")
        seat = player(letter.rstrip(":"), seats)
        self.names[seat], self.lines[seat] = name, number

    def _name_all(self, number: int, text: str) -> None:
        parts = _BETWEEN_NAMES.split(text)
        names = [name.strip() for name in (parts if len(parts) > 1 else text.split()) if name.strip()]
        if not len(PLAYERS) <= len(names) <= len(SEATS):
            raise BadInput("a players line has two to six names, clockwise from A: players Red, Blue")
        for seat, name in zip(SEATS, names, strict=False):
            self.names[seat], self.lines[seat] = name, number


def _date(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text.upper())
    except ValueError:
        raise BadInput(f"{quoted(text)} is not a date: write 2026-03-14 or 2026-03-14 19:30") from None
