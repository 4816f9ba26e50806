"""What a game record holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from referee.cards import Player
from referee.corrections import Correction
from referee.events import Event

FORMAT_VERSION = 2
# An hour of Spit is about 100 kB.
MAX_RECORD_BYTES = 10_000_000
DRAW = "draw"


@dataclass(frozen=True)
class Record:
    game: str
    rules: Mapping[str, str] = field(default_factory=dict)
    events: tuple[Event, ...] = ()
    corrections: tuple[Correction, ...] = ()
    cards: tuple[int, ...] | None = None  # what each seat holds at the first deal
    camera: bool = False  # whether events may be missing or wrong
    timed: bool = True  # if not, each event's `t` is its number, from 1
    # Line numbers for errors: of each event by its id, and of each `cards` line by "cards" and its time.
    lines: Mapping[str, int] = field(default_factory=dict, compare=False, repr=False)
    names: Mapping[Player, str] = field(default_factory=dict)
    played: datetime | None = None
    winner: str | None = None  # a seat or "draw", where people gave the result
    forfeit: Literal["game", "match"] | None = None  # what the loser gave up
    cards_left: int | None = None  # the score that people gave: the cards that the loser had left
    best_of: int = 1  # the length of the match that it belongs to
    scoring: Literal["games", "cards"] = "games"  # what that match counts
    identity: str | None = None  # by which a library knows a game that it has already
