"""Doing what a call asked is never a foul, even once that call no longer holds."""

from collections.abc import Iterable, Sequence
from itertools import islice

from referee.corrections import Correction, Overrule
from referee.events import Deal, Event, Move


def once_called(event_id: str) -> Overrule:
    """The note that a move was called, and that the call was withdrawn. It overrules nothing by itself."""
    return Overrule(f"{event_id}:withdrawn")


def going_back(log: Sequence[Event], corrections: Iterable[Correction]) -> frozenset[str]:
    """The ids of the moves whose call no longer holds, and whose card went back because of it."""
    called = {each.verdict_id.rpartition(":")[0] for each in corrections if isinstance(each, Overrule)}
    return frozenset(
        event.id
        for index, event in enumerate(log if called else ())
        if event.id in called and isinstance(event, Move) and _is_undone(event, islice(log, index + 1, None))
    )


def _is_undone(move: Move, later: Iterable[Event]) -> bool:
    """Late cards may land on it meanwhile, and go back first."""
    covering = 0
    for event in later:
        if isinstance(event, Deal):
            break
        if not isinstance(event, Move):
            continue
        if event.source == move.target and not covering:
            # Whoever hands a card back may call its pile "payoff" or "A payoff".
            return event.target.split()[-1] == move.source.split()[-1]
        covering += (event.target == move.target) - (event.source == move.target)
    return False
