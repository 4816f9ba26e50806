"""What people at the table put right. The log itself is never changed, so each can be undone."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import reduce
from operator import attrgetter

from referee.cards import Card, Player
from referee.events import Deal, Event, Move, See, Turn


@dataclass(frozen=True, slots=True)
class Overrule:
    """An `illegal` or `late` call was wrong: what was done counts as fair."""

    verdict_id: str


@dataclass(frozen=True, slots=True)
class FixCard:
    """The card of a move, turn or `see` was misread. In a deal, `position` counts from 0 at the left."""

    event_id: str
    card: Card
    position: int = 0


@dataclass(frozen=True, slots=True)
class AddEvent:
    """The camera missed something. The event needs an id of its own."""

    event: Event


@dataclass(frozen=True, slots=True)
class RemoveEvent:
    """The camera saw something that did not happen."""

    event_id: str


@dataclass(frozen=True, slots=True)
class SettleSlap:
    """The players decide whose hand was first. `event_id` is either slap of the race."""

    event_id: str
    player: Player


@dataclass(frozen=True, slots=True)
class SetCounts:
    """What A and B hold, counted by the players at time `t`.

    In Spit that is all their cards, as dealt in the round in play (or, once that round has ended, for the
    next one). In Spite and Malice it is their pay-off piles.
    """

    t: float
    a: int
    b: int


Correction = Overrule | FixCard | AddEvent | RemoveEvent | SettleSlap | SetCounts


def corrected(events: Iterable[Event], corrections: Iterable[Correction]) -> list[Event]:
    """The log in time order, with events added, removed and fixed. Unknown ids are passed over."""
    log = list(events)
    fixes: dict[str, list[FixCard]] = {}
    removed = set()
    for correction in corrections:
        if isinstance(correction, AddEvent):
            log.append(correction.event)
        elif isinstance(correction, RemoveEvent):
            removed.add(correction.event_id)
        elif isinstance(correction, FixCard):
            fixes.setdefault(correction.event_id, []).append(correction)
    if fixes or removed:
        log = [reduce(_fixed, fixes.get(event.id, ()), event) for event in log if event.id not in removed]
    return sorted(log, key=attrgetter("t"))


def _fixed(event: Event, fix: FixCard) -> Event:
    """Only the card is settled: a move that was doubtful may still not have happened."""
    if isinstance(event, Move | Turn):
        return replace(event, card=fix.card)
    if isinstance(event, See):
        return replace(event, top=fix.card)
    if isinstance(event, Deal):
        return replace(
            event, cards=tuple(fix.card if n == fix.position else c for n, c in enumerate(event.cards))
        )
    return event
