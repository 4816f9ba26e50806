"""How far a hypothesis is from what really happened. The fitter teaches the search to prefer the nearest."""

from collections.abc import Sequence
from functools import cache

from referee.cards import Card
from referee.events import Deal, Event, Handle, Move, See, Slap, Take, Turn, TwoHands
from referee.judging import judge_record
from referee.layout import Layout
from referee.record import Record
from referee.rulebook import Lying
from referee.verdicts import Kind
from vision.tracking.features import Feature
from vision.tracking.hypothesis import Act, Round

SLACK_SECONDS = {Move: 0.5, Turn: 1.5, Slap: 0.3, Handle: 1.0, TwoHands: 0.6}
# An act that is a foul, and has no more than this loss, was a real foul.
FOUND_FOUL = -0.3
# Giving up is a mistake too, though it tells the referee nothing false.
SURRENDERS: dict[str, float] = {Feature.RESYNC: 0.6, Feature.ABANDONED: 0.5}


class Marker:
    def __init__(self, record: Record, layout: Layout) -> None:
        self._layout, self.events = layout, record.events
        verdicts = judge_record(record).verdicts
        self._fouls = [each.t for each in verdicts if each.kind is Kind.ILLEGAL]
        self._doubts = [each.t for each in verdicts if each.kind is Kind.UNSURE]
        self._is_joined = any(isinstance(event, See) for event in self.events)
        self._founders = {
            (owner, card)
            for event in self.events
            for owner, card in _shown_at_start(event, min(each.t for each in self.events))
        }
        self.opening_loss = cache(self._opening_loss)

    def loss(self, act: Act, start: Round, used: frozenset[str]) -> tuple[float, str]:
        """Of one act, and the id of the true event that it is, if any. `used` are those already found."""
        event = act.event
        if event is None:
            return 0.1 + (start.number > 1) + (start.is_joined != self._is_joined), ""
        if isinstance(event, Take):
            won = (
                each for each in self.events if isinstance(each, Slap | Take) and -1.5 < event.t - each.t < 4
            )
            return -0.3 if not act.is_foul and any(each.player is event.player for each in won) else 1.0, ""
        if type(event) not in SLACK_SECONDS:
            return 0.0, ""
        near = (each for each in self.events if type(each) is type(event) and each.id not in used)
        options = [
            (self._unlikeness(act, each), each.id)
            for each in near
            if abs(each.t - act.t) < SLACK_SECONDS[type(event)]
        ]
        loss, found = min(options, default=(1.0, ""))
        return loss * (0.5 if isinstance(event, Turn) else 1), found if loss < 0 else ""

    def _unlikeness(self, act: Act, true: Event) -> float:
        event = act.event
        card, true_card = getattr(event, "card", None), getattr(true, "card", None)
        if getattr(event, "player", None) is not getattr(true, "player", None) or card not in (
            None,
            true_card,
        ):
            return 1.0
        loss = -1.0 + 0.6 * (card is not true_card)
        is_foul, is_doubt = (
            any(abs(t - true.t) < 0.01 for t in times) for times in (self._fouls, self._doubts)
        )
        if not isinstance(true, Turn) and act.is_foul != is_foul and not is_doubt:
            loss += 0.9 if act.is_foul else 0.3
        if isinstance(event, Move) and isinstance(true, Move):
            pairs = (event.source, true.source), (event.target, true.target)
            loss += 0.3 * sum(self._kind_of(number) != _kind(name) for number, name in pairs)
        return min(loss, -0.01)

    def _kind_of(self, number: str) -> str:
        zone = self._layout.zones[int(number)]
        return zone.title or zone.owner or "C"

    def _opening_loss(self, founders: Sequence[Lying | None]) -> float:
        tops = [
            (zone.owner or "C", top.card)
            for zone, top in zip(self._layout.zones, founders, strict=True)
            if top
        ]
        return sum(-0.25 if (owner, card) in self._founders else 0.25 for owner, card in tops if card)


def _kind(pile: str) -> str:
    return pile[0] if pile[-1].isdecimal() else pile.split()[-1]


def _shown_at_start(event: Event, start: float) -> list[tuple[str, Card | None]]:
    if isinstance(event, Deal):
        return [(event.player, card) for card in event.cards]
    if isinstance(event, See) and isinstance(event.top, Card):
        return [(event.pile[0], event.top)]
    return [(event.player, event.card)] if isinstance(event, Turn) and event.t < start + 3 else []
