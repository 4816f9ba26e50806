"""The one function from what happened to what the referee says."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from heapq import merge
from operator import attrgetter

from referee.amending import corrected
from referee.calls import Calls
from referee.corrections import Correction, SetCounts
from referee.errors import BadInput, BadRecord, Impossible
from referee.events import Blind, Event
from referee.game import Referee, Setup
from referee.games import find_game
from referee.record import Record
from referee.standing import Standing
from referee.verdicts import Verdict


@dataclass(frozen=True)
class Judgement:
    verdicts: tuple[Verdict, ...]  # in time order
    standing: Standing
    events: tuple[Event, ...]  # the log as it was judged: corrected, and in time order


def judge_log(
    game: str,
    rules: Mapping[str, str | int] | None,
    events: Iterable[Event],
    corrections: Iterable[Correction] = (),
) -> Judgement:
    """Judges what a camera saw, in any order. Only an unknown game or house rule raises BadInput."""
    chosen = find_game(game).rules(rules)
    return judge_record(Record(game, chosen, tuple(events), tuple(corrections), camera=True))


def judge_record(record: Record) -> Judgement:
    """Unless the record came from a camera, an event that cannot have happened raises BadInput."""
    game = find_game(record.game)
    rules = game.rules(record.rules)
    calls = Calls(record.corrections)
    referee = game.referee(Setup(rules, game.lay_out(rules), record.camera, record.timed), calls)
    events = corrected(record.events, record.corrections)
    counts = [SetCounts(-math.inf, *record.cards)] if record.cards else []
    counts += sorted(
        (each for each in record.corrections if isinstance(each, SetCounts)), key=attrgetter("t")
    )
    steps: Iterable[Event | SetCounts] = merge(events, counts, key=attrgetter("t"))
    try:
        for step in steps:
            if isinstance(step, SetCounts):
                _set_counts(referee, step, record)
                continue
            if isinstance(step, Blind):
                calls.go_blind(step)
            referee.hear(step)
        standing = referee.conclude()
    except Impossible as error:
        raise _located(error, record.lines.get(error.event_id)) from None
    return Judgement(calls.verdicts(), standing, tuple(events))


def _set_counts(referee: Referee, counts: SetCounts, record: Record) -> None:
    try:
        referee.set_counts(counts)
    except BadInput as error:
        if not record.camera:
            raise _located(error, record.lines.get(f"cards {counts.t}")) from None


def _located(error: BadInput, line: int | None) -> BadInput:
    return BadRecord(line, str(error)) if line else error
