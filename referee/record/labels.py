"""Who played, when, and whom people named the winner. No verdict depends on these.

They are written behind `#:`, so that a reader that does not know them takes them for comments.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from referee.cards import Player, player
from referee.errors import BadInput, quoted
from referee.record.model import Record

DRAW = "draw"
_LABEL = re.compile(r"[\s\ufeff]*(#:\s*)?(name|date|winner)\b:?\s*(.*)", re.IGNORECASE)


@dataclass
class Labels:
    names: dict[Player, str] = field(default_factory=dict)
    played: datetime | None = None
    winner: str | None = None

    def read(self, line: str) -> bool:
        """Whether the line was a label."""
        label = _LABEL.fullmatch(line)
        if label is None:
            return False
        try:
            # Behind the mark, a name may hold a `#`.
            self._take(label[2].lower(), (label[3] if label[1] else label[3].partition("#")[0]).split())
        except BadInput:
            # One that cannot be read is a comment, as it always was.
            if not label[1]:
                raise
        return True

    def _take(self, keyword: str, words: list[str]) -> None:
        text = " ".join(words)
        if keyword == "winner":
            self.winner = DRAW if text.lower() == DRAW else player(text).value
        elif keyword == "date":
            try:
                self.played = datetime.fromisoformat(text.upper())
            except ValueError:
                raise BadInput(
                    f"{quoted(text)} is not a date: write 2026-03-14 or 2026-03-14 19:30"
                ) from None
        elif len(words) < 2:
            raise BadInput("a name line looks like this: name A Red")
        else:
            self.names[player(words[0].rstrip(":"))] = " ".join(words[1:])


def label_lines(record: Record) -> Iterator[str]:
    for seat, name in record.names.items():
        if name != seat:
            yield f"#: name {seat} {' '.join(name.split())}"
    if record.played:
        yield f"#: date {record.played.isoformat()}"
    if record.winner:
        yield f"#: winner {record.winner}"
