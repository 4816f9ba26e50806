"""The one function from what happened to what the referee says."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from referee.corrections import Correction
from referee.events import Event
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
    """Judges a log, which may be in any order. Only an unknown game or house rule raises BadInput."""
    raise NotImplementedError("the rules are not written yet")
