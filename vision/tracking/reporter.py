"""Tells the referee the likeliest hypothesis. A play is told at once, and a call when it will stand."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from itertools import takewhile

from referee.events import Blind, Deal, Event, Face, Handle, Move, See, Slap, Take, Turn
from referee.layout import Layout
from referee.rulebook import ActionKind
from referee.slap_races import UNTIMED_SECONDS
from vision.tracking.actions import shown_by
from vision.tracking.hypothesis import Act, Hypothesis, Round, Terms, covers
from vision.tracking.search import Search, chances
from vision.tracking.vouching import Voucher
from vision.view import News

# A foul is called when it has the first chance, and the call is withdrawn when it has less than the second.
# One that is less sure is told as doubtful, and can accuse nobody.
TO_ACCUSE, TO_WITHDRAW = 0.9, 0.1
# A call waits this long, for the hands to clear and show what they did.
DEADLINE_SECONDS = 0.42
# Smaller changes of confidence are not worth amending an event for.
CONFIDENCE_STEP = 0.05

Names = tuple[str, ...]


class Reporter:
    def __init__(self, terms: Terms, name_zones: Callable[[Round], Names]) -> None:
        self._layout, self._name_zones, self._voucher = terms.layout, name_zones, Voucher(terms)
        #: Whether any round has surely been in play.
        self.found_game = False
        self._rounds: dict[int, tuple[Round, Names]] = {}  # each as it last stood
        self._closed: list[Act] = []  # of the latest round, whose piles may yet be renamed
        self._open: dict[Hashable, Act] = {}  # as they were last told
        self._announced: set[Hashable] = set()
        self._called: list[Act] = []  # the closed ones
        self._held: dict[str, Event] = {}
        self._told: dict[str, Event] = {}  # as the voucher passed them
        self._open_ids: set[str] = set()

    def names(self, start: Round) -> Names:
        old, names = self._rounds.get(start.number, (None, ()))
        return (
            names
            if old and (old.homes, old.seating) == (start.homes, start.seating)
            else self._name_zones(start)
        )

    def tell(self, search: Search, now: float, may_accuse: bool = True) -> News:
        chance = chances(search.beam)
        self._announced = {gist for gist in self._announced if chance.get(gist, 0) >= TO_WITHDRAW}
        holding = (story for story in search.beam if self._announced <= {act.gist for act in story.acts})
        leader = next(holding, search.beam[0])
        closing, search.closed = [self._as_told(act) for act in search.closed], []
        is_renamed = self._note_rounds(search.settled[0].round, leader.round)
        ready = list(takewhile(lambda act: _is_ready(act, leader, now), leader.acts))
        self._open = {act.gist: self._weighed(act, chance.get(act.gist, 0), may_accuse) for act in ready}
        self.found_game |= bool(closing) or any(
            chance.get(a.gist, 0) >= TO_ACCUSE and self._shows_game(a) for a in ready
        )
        self._closed += closing
        self._called += filter(_is_called, closing)
        news = self._news(self._closed if is_renamed else closing)
        self._closed = [act for act in self._closed if act.round == self._closed[-1].round]
        return news

    def _note_rounds(self, *starts: Round | None) -> bool:
        before = {number: (start.founders, names) for number, (start, names) in self._rounds.items()}
        self._rounds |= {start.number: (start, self.names(start)) for start in starts if start}
        return any(
            before.get(number) != (start.founders, names) for number, (start, names) in self._rounds.items()
        )

    def _shows_game(self, act: Act) -> bool:
        return isinstance(act.event, Move) or (act.event is None and any(self._rounds[act.round][0].founders))

    def _as_told(self, act: Act) -> Act:
        told = self._open.get(act.gist)
        if not (act.event and told and told.event):
            # It has never led, so it has not been weighed against the threshold.
            return act._replace(event=replace(act.event, doubtful=True)) if act.event and act.is_call else act
        return act._replace(
            event=replace(act.event, doubtful=told.event.doubtful, confidence=told.event.confidence)
        )

    def _weighed(self, act: Act, chance: float, may_accuse: bool) -> Act:
        if act.event is None:
            return act
        if act.is_call and chance >= TO_ACCUSE and may_accuse:
            self._announced.add(act.gist)
        # A call's chance already allows for any doubt about the plays that led to it.
        doubtful = act.event.doubtful or not (act.gist in self._announced if act.is_call else chance >= 1 / 2)
        old = self._open[act.gist].event if act.gist in self._open else None
        is_alike = old and old.doubtful == doubtful and abs(old.confidence - chance) < CONFIDENCE_STEP
        confidence = old.confidence if old and is_alike else round(chance, 3)
        return act._replace(event=replace(act.event, doubtful=doubtful, confidence=confidence))

    def _news(self, closed: Iterable[Act]) -> News:
        still_open = {event.id: event for act in self._open.values() for event in self._events(act)}
        latest = {event.id: event for act in closed for event in self._events(act)} | still_open
        retracted = tuple(sorted(self._open_ids - latest.keys()))
        self._open_ids = set(still_open)
        if not retracted and all(self._held.get(name) == event for name, event in latest.items()):
            return News()
        self._held = {name: event for name, event in self._held.items() if name not in retracted} | latest
        before, called = self._told, [*self._called, *filter(_is_called, self._open.values())]
        self._told = self._voucher.vouched(self._held, called)
        self._held |= {name: self._told[name] for name in latest.keys() - self._open_ids}
        changed = (e for name, e in self._told.items() if before.get(name) is not e and before.get(name) != e)
        return News(tuple(changed), retracted)

    def _events(self, act: Act) -> Iterable[Event]:
        start, names = self._rounds[act.round]
        event = act.event
        if isinstance(event, Slap) and event.doubtful and ActionKind.SLAP in act.gist[1:]:
            event = replace(event, uncertainty=UNTIMED_SECONDS)  # so that it names no winner
        return [_named(self._layout, event, names)] if event else _opening(self._layout, start, names)


def _is_called(act: Act) -> bool:
    return act.is_foul and act.event is not None and not act.event.doubtful


def _is_ready(act: Act, story: Hypothesis, now: float) -> bool:
    if act.is_call and not (act.is_ready and now - act.t >= DEADLINE_SECONDS):
        return False
    return not any(covers(act, flight) for flight in story.air)


def _named(layout: Layout, event: Event, names: tuple[str, ...]) -> Event:
    def name(number: str) -> str:
        zone = layout.zones[int(number)]
        return (
            zone.title if zone.title and zone.owner is getattr(event, "player", None) else names[zone.number]
        )

    if isinstance(event, Move):
        return replace(event, source=name(event.source), target=name(event.target))
    if isinstance(event, Turn | Handle | Slap | Take | See):
        return replace(event, pile=name(event.pile))
    return event


def _opening(layout: Layout, start: Round, names: tuple[str, ...]) -> Iterator[Event]:
    t, name = start.start, f"r{start.number}"
    zones = sorted(
        (z for z in layout.zones if not (z.hidden or z.spare)), key=lambda zone: names[zone.number]
    )
    tops = {zone: shown_by(start.founders[zone.number]) for zone in zones}
    if start.is_joined:
        if start.lost_at is not None and start.lost_at < t:
            yield Blind(start.lost_at, t, "the game could not be followed", id=f"{name}-lost")
        yield from (See(t, names[zone.number], top, id=f"{name}-{zone.number}") for zone, top in tops.items())
        return
    for player in layout.players:
        own = {zone: top for zone, top in tops.items() if zone.owner is player and not isinstance(top, Face)}
        if layout.dealt:
            yield Deal(
                t, player, tuple(card for zone, card in own.items() if not zone.title), id=f"{name}-{player}"
            )
        for zone, card in own.items():
            if zone.title:
                yield Turn(t, player, card, zone.title, id=f"{name}-{zone.number}")
