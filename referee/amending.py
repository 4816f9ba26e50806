"""Makes the corrections that change the log."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from operator import attrgetter

from referee.cards import Card
from referee.corrections import AddEvent, Correction, FixCard, RemoveEvent
from referee.events import Deal, Event, Face, Move, See, Turn


def corrected(events: Iterable[Event], corrections: Sequence[Correction]) -> list[Event]:
    """The log in time order, with events added, removed and fixed. Unknown ids are passed over."""
    added = [each.event for each in corrections if isinstance(each, AddEvent)]
    removed = {each.event_id for each in corrections if isinstance(each, RemoveEvent)}
    log = sorted((event for event in (*events, *added) if event.id not in removed), key=attrgetter("t"))
    fixes = [each for each in corrections if isinstance(each, FixCard)]
    places = {event.id: index for index, event in enumerate(log)} if fixes else {}
    for fix in fixes:
        if fix.event_id in places:
            _fix(log, places[fix.event_id], fix)
    return log


def _fix(log: list[Event], index: int, fix: FixCard) -> None:
    """A misread card is usually misread wherever it goes, so the fix follows it both ways through the log."""
    event = log[index]
    if isinstance(event, Deal):
        before = after = f"{event.player}{fix.position + 1}"
    elif isinstance(event, Move):
        before, after = _full_name(event, event.source), _full_name(event, event.target)
    elif isinstance(event, Turn | See):
        before = after = _full_name(event, event.pile)
    else:
        return
    misread = _shown(event, after)
    log[index] = _showing(event, after, fix.card)
    if isinstance(misread, Card):
        _follow(log, range(index + 1, len(log)), after, misread, fix.card)
        if isinstance(event, Move | See):
            _follow(log, range(index - 1, -1, -1), before, misread, fix.card)


def _follow(log: list[Event], indices: range, pile: str, misread: Card, card: Card) -> None:
    """Fixes each next event at the card's pile, until one of them tells of another card."""
    forwards = indices.step > 0
    for index in indices:
        event = log[index]
        if pile not in _piles(event):
            continue
        if _shown(event, pile) != misread or (forwards and isinstance(event, Deal)):
            return
        if isinstance(event, Move):
            here, there = _piles(event)[:: indices.step]
            if here != pile:
                return
            log[index], pile = _showing(event, pile, card), there
            continue
        log[index] = _showing(event, pile, card)
        if not forwards and isinstance(event, Deal | Turn):
            return


def _full_name(event: Move | Turn | See, pile: str) -> str:
    return f"{event.player} {pile}" if pile.islower() and not isinstance(event, See) else pile


def _piles(event: Event) -> list[str]:
    if isinstance(event, Move):
        return [_full_name(event, event.source), _full_name(event, event.target)]
    if isinstance(event, Turn | See):
        return [_full_name(event, event.pile)]
    return [f"{event.player}{n + 1}" for n in range(len(event.cards))] if isinstance(event, Deal) else []


def _shown(event: Event, pile: str) -> Card | Face | None:
    if isinstance(event, Deal):
        return dict(zip(_piles(event), event.cards, strict=True)).get(pile)
    if isinstance(event, See):
        return event.top
    return event.card if isinstance(event, Move | Turn) else None


def _showing(event: Event, pile: str, card: Card) -> Event:
    """Only the card is settled: a move that was doubtful may still not have happened."""
    if isinstance(event, Deal):
        cards = zip(_piles(event), event.cards, strict=True)
        return replace(event, cards=tuple(card if name == pile else old for name, old in cards))
    if isinstance(event, See):
        return replace(event, top=card)
    return replace(event, card=card) if isinstance(event, Move | Turn) else event
