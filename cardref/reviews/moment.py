"""Settles one moment of a game: legal, illegal or not visible."""

import math
import re
from dataclasses import dataclass
from enum import StrEnum

from cardref.formatting import clock
from cardref.reviews.coverage import NO_GAME, unjudged
from cardref.saved.saved_game import SavedGame
from referee.errors import BadInput, quoted
from referee.verdicts import Kind, Verdict

# A person's time is taken to mean the nearest move, if one is this close.
REACH_SECONDS = 1.0
MOVES = (Kind.SPIT, Kind.PLAY, Kind.DISCARD, Kind.LATE, Kind.TAKE_BACK, Kind.ILLEGAL, Kind.SLAP, Kind.UNSURE)

_CLOCK = re.compile(r"(?:(?:(\d{1,3}):(?=[0-5]?\d:))?(\d{1,5}):(?=[0-5]?\d(?!\d)))?(\d{1,7}(?:[.,]\d+)?)s?")


class Legality(StrEnum):
    LEGAL = "legal"
    ILLEGAL = "illegal"
    NOT_VISIBLE = "not visible"


@dataclass(frozen=True)
class MomentRuling:
    t: float  # of the move that was ruled on
    finding: Legality
    reason: str
    nearby: tuple[Verdict, ...]


def read_time(text: str) -> float:
    """Seconds, from "462", "7:42", "7:42.5" or "1:07:42"."""
    parts = _CLOCK.fullmatch(text.strip())
    if parts is None:
        raise BadInput(f"{quoted(text)} is not a time: write seconds, or minutes and seconds as in 7:42.5")
    return int(parts[1] or 0) * 3600 + int(parts[2] or 0) * 60 + float(parts[3].replace(",", "."))


def settle(game: SavedGame, t: float) -> MomentRuling:
    """A whole number of seconds means all of that second, as a video player's clock does."""
    if t > game.info.end + REACH_SECONDS:
        raise BadInput(f"there is nothing at {clock(t)}: the video ends at {clock(game.info.end)}")
    until = t + 1 if t == math.floor(t) else t

    def distance(start: float, end: float) -> float:
        return max(t - end, start - until, 0)

    def told(verdicts: list[Verdict]) -> str:
        return " ".join(verdict.sentence(game.settings.names) for verdict in verdicts)

    nearby = tuple(each for each in game.judgement.verdicts if distance(each.t, each.t) <= REACH_SECONDS)
    moves = [verdict for verdict in nearby if verdict.kind in MOVES]
    gaps = [gap for gap in unjudged(game) if distance(gap.start, gap.end) <= REACH_SECONDS]
    nearest = min(
        [*(distance(each.t, each.t) for each in moves), *(distance(gap.start, gap.end) for gap in gaps)],
        default=0,
    )
    moves = [verdict for verdict in moves if distance(verdict.t, verdict.t) == nearest]
    if fouls := [verdict for verdict in moves if verdict.kind is Kind.ILLEGAL]:
        return MomentRuling(fouls[0].t, Legality.ILLEGAL, told(fouls), nearby)
    # A game was in view at any move, even if it had not been a moment before.
    gaps = [gap for gap in gaps if not (moves and gap.reason == NO_GAME)]
    if gap := next((gap for gap in gaps if distance(gap.start, gap.end) == nearest), None):
        return MomentRuling(min(max(t, gap.start), gap.end), Legality.NOT_VISIBLE, f"{gap}.", nearby)
    if moves:
        return MomentRuling(moves[0].t, Legality.LEGAL, told(moves), nearby)
    return MomentRuling(t, Legality.LEGAL, "The table was in view, and no card went to the centre.", nearby)
