"""How a game is shown to people. The pages know nothing else about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Presentation:
    summary: str = ""
    #: The deal from A's seat, row by row: a rank, "#" for backs, "_" for an empty place, "." for a gap.
    picture: tuple[str, ...] = ()
    #: Which of `Standing.counts` to show, with their labels. The first is the one that decides the game.
    counts: Mapping[str, str] = field(default_factory=dict)
    count_title: str = "Cards left"  # of that first count's chart
    recounted: str = ""  # the count that `SetCounts` gives
    recount_question: str = "How many cards does each player hold?"
    rounds: bool = False
    stock: bool = False
    builds: bool = False  # a centre pile needs one rank next, which is shown under it
    #: The statistics that mean something, besides plays, runs, reactions and fouls.
    figures: tuple[str, ...] = ()
    #: Which of "stall", "slap" and "late" the game can call, so that people may silence them.
    announces: tuple[str, ...] = ()
