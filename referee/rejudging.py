"""Judges a log at many moments without starting from the top each time."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import deepcopy
from operator import attrgetter

from referee.amending import corrected
from referee.corrections import Correction, SetCounts
from referee.events import Event
from referee.games import find_game
from referee.house_rules import ChosenRules
from referee.judging import Hearing, Judgement, in_order, judge_record
from referee.record import Record
from referee.returns import going_back
from referee.standing import Standing
from referee.verdicts import Verdict

# The tracker amends only its recent events. An older change is still judged rightly, but from the top.
SETTLED_SECONDS = 30.0


class Rejudge:
    """Gives what `judge_log` gives, but keeps a referee who has heard the log's settled part."""

    def __init__(self) -> None:
        self._terms: tuple[Record, frozenset[str]] | None = None
        self._settled: list[Event | SetCounts] = []
        self._hearing: Hearing | None = None

    def __call__(
        self,
        game: str,
        rules: ChosenRules | None,
        events: Iterable[Event],
        corrections: Iterable[Correction] = (),
    ) -> Judgement:
        record = Record(game, find_game(game).rules(rules), corrections=tuple(corrections), camera=True)
        log = corrected(events, record.corrections)
        steps, terms = in_order(record, log), (record, going_back(log, record.corrections))
        if not self._hearing or terms != self._terms or steps[: len(self._settled)] != self._settled:
            self._terms, self._settled, self._hearing = terms, [], Hearing(*terms)
        settled = bisect_left(steps, steps[-1].t - SETTLED_SECONDS, key=attrgetter("t")) if steps else 0
        newly_settled = steps[len(self._settled) : settled]
        self._hearing.hear(newly_settled)
        self._settled += newly_settled

        hearing = deepcopy(self._hearing)
        hearing.hear(steps[len(self._settled) :])
        return hearing.conclude(log)


def replay(
    game: str,
    rules: ChosenRules | None,
    events: Iterable[Event],
    corrections: Iterable[Correction] = (),
) -> Iterator[tuple[Event, tuple[Verdict, ...], Standing]]:
    """Each event of the corrected log, with its final verdicts and how the game stood just after it."""
    record = Record(game, find_game(game).rules(rules), tuple(events), tuple(corrections), camera=True)
    judgement = judge_record(record)
    verdicts = defaultdict(list)
    for verdict in judgement.verdicts:
        verdicts[verdict.events[0]].append(verdict)
    for step, hearing in step_through(record):
        if not isinstance(step, SetCounts):
            yield step, tuple(verdicts[step.id]), hearing.standing()


def step_through(record: Record) -> Iterator[tuple[Event | SetCounts, Hearing]]:
    """Each event or count of the corrected record, with the one hearing as it is just after it."""
    log = corrected(record.events, record.corrections)
    hearing = Hearing(record, going_back(log, record.corrections))
    for step in in_order(record, log):
        hearing.hear([step])
        yield step, hearing
