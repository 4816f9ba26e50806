"""Refuses a correction that cannot be true of its game, before it is stored."""

from dataclasses import replace

from cardref.saved.state import GameState
from referee.cards import JOKER, Card, Player
from referee.corrections import (
    AddEvent,
    Assume,
    Correction,
    FixCard,
    Overrule,
    RemoveEvent,
    SetCounts,
    SettleSlap,
)
from referee.errors import BadInput, quoted
from referee.events import Blind, Deal, Event, Handle, Move, See, Slap, Take, Turn
from referee.game import Layout
from referee.games import find_game
from referee.judging import Hearing, in_order
from referee.record import Record
from referee.returns import going_back
from referee.verdicts import Kind

OVERRULABLE = (Kind.ILLEGAL, Kind.LATE, Kind.STALL, Kind.UNSURE, Kind.RESYNC)
# People may tell of what happened just after the camera stopped.
AFTER_END_SECONDS = 60.0
# No hand takes this long to come down.
MAX_UNCERTAINTY_SECONDS = 2.0
MAX_ID_LENGTH = 100
# The same move told twice within this time is one move, and a second click.
REPEAT_SECONDS = 0.05


def check_correction(correction: Correction, state: GameState) -> None:
    match correction:
        case Overrule(verdict_id=verdict_id):
            if not any(v.id == verdict_id and v.kind in OVERRULABLE for v in state.judgement.verdicts):
                raise BadInput(f"there is no call {quoted(verdict_id)} to overrule")
        case FixCard():
            _check_fix(correction, _event(correction.event_id, state), _layout(state))
        case RemoveEvent():
            _event(correction.event_id, state)
        case SettleSlap():
            _check_seat(correction.player, state)
            if not isinstance(_event(correction.event_id, state), Slap):
                raise BadInput(f"the event {quoted(correction.event_id)} is not a slap")
        case SetCounts():
            _check_time(correction.t, state)
            _check_counts(correction, state)
        case Assume():
            raise BadInput("what was assumed is one of the game's settings, and no correction")
        case AddEvent(event=event):
            if not isinstance(event, See | Blind):
                _check_seat(event.player, state)
            _check_novelty(event, state)
            _check_numbers(event, state)
            _check_cards(event, _layout(state))
            _check_piles(event, _layout(state))


def _layout(state: GameState) -> Layout:
    return find_game(state.info.settings.game).layout(state.info.settings.rules)


def _event(event_id: str, state: GameState) -> Event:
    for event in state.judgement.events:
        if event.id == event_id:
            return event
    raise BadInput(f"there is no event {quoted(event_id)} in this game")


def _check_fix(fix: FixCard, event: Event, layout: Layout) -> None:
    cards = len(event.cards) if isinstance(event, Deal) else int(isinstance(event, Move | Turn | See))
    if not 0 <= fix.position < cards:
        raise BadInput(f"the event {quoted(event.id)} has no card at position {fix.position}")
    _check_card(fix.card, layout)


def _check_seat(seat: Player, state: GameState) -> None:
    if seat not in state.info.settings.players:
        raise BadInput(f"nobody sits at {seat} in this game")


def _check_time(t: float, state: GameState) -> None:
    if not 0 <= t <= state.info.end + AFTER_END_SECONDS:
        raise BadInput(f"nothing happened at {t:g} s: this game lasts {state.info.end:.1f} s")


def _check_counts(counts: SetCounts, state: GameState) -> None:
    settings, log = state.info.settings, list(state.judgement.events)
    record = Record(settings.game, settings.rules, corrections=state.rulings, camera=True)
    hearing = Hearing(record, going_back(log, record.corrections))
    hearing.hear(step for step in in_order(record, log) if step.t <= counts.t)
    hearing.set_counts(counts)


def _check_novelty(event: Event, state: GameState) -> None:
    if not (event.id.isprintable() and 0 < len(event.id) <= MAX_ID_LENGTH):
        raise BadInput(f"an event's id must be 1 to {MAX_ID_LENGTH} printable characters")
    added = (each.event.id for each in state.corrections if isinstance(each, AddEvent))
    if event.id in state.log or event.id in added:
        raise BadInput(f"there is already an event {quoted(event.id)}")
    near = (each for each in state.judgement.events if abs(each.t - event.t) < REPEAT_SECONDS)
    if isinstance(event, Move) and any(replace(each, id=event.id, t=event.t) == event for each in near):
        raise BadInput("that move is in the game already")


def _check_numbers(event: Event, state: GameState) -> None:
    _check_time(event.t, state)
    if not 0 <= event.confidence <= 1:
        raise BadInput("confidence must be from 0 to 1")
    if isinstance(event, Slap) and not 0 <= event.uncertainty <= MAX_UNCERTAINTY_SECONDS:
        raise BadInput(f"a slap's uncertainty must be from 0 to {MAX_UNCERTAINTY_SECONDS:g} s")
    if isinstance(event, Blind):
        _check_time(event.until, state)
        if event.until < event.t:
            raise BadInput("`until` cannot come before `t`")


def _check_cards(event: Event, layout: Layout) -> None:
    if isinstance(event, Deal):
        if not layout.dealt:
            raise BadInput("this game has no deal")
        if not 0 < len(event.cards) <= layout.player_piles:
            raise BadInput(f"a deal shows 1 to {layout.player_piles} cards, not {len(event.cards)}")
        for card in event.cards:
            _check_card(card, layout)
    elif isinstance(event, Move | Turn):
        _check_card(event.card, layout)
    elif isinstance(event, See) and isinstance(event.top, Card):
        _check_card(event.top, layout)


def _check_card(card: Card | None, layout: Layout) -> None:
    if card == JOKER and not layout.jokers:
        raise BadInput("this game is played without jokers")


def _check_piles(event: Event, layout: Layout) -> None:
    if isinstance(event, Slap) and not layout.slaps:
        raise BadInput("this game has no slaps")
    if isinstance(event, Move) and event.source == event.target:
        raise BadInput("a card cannot move to the pile that it came from")
    named = (layout.hidden_source, *layout.other_sources, *layout.face_up_piles)
    names = (event.source, event.target) if isinstance(event, Move) else ()
    for name in (event.pile,) if isinstance(event, Turn | See | Slap | Handle | Take) else names:
        # One numbered pile too many is a foul, and so can happen.
        if not name[-1].isdigit() and name.split()[-1] not in named:
            raise BadInput(f"this game has no pile called {quoted(name)}")
