"""Events and corrections as JSON objects. Each names its class in "kind", and cards are strings."""

import math
from collections.abc import Callable, Mapping
from dataclasses import MISSING, fields
from typing import Any, TypeVar

from referee.cards import Card, card, player
from referee.corrections import (
    AddEvent,
    Correction,
    FixCard,
    Overrule,
    RemoveEvent,
    SetCounts,
    SettleSlap,
    Waive,
)
from referee.errors import BadInput, quoted, unknown
from referee.events import Blind, Deal, Event, Face, Handle, Move, See, Slap, Take, Turn, TwoHands
from referee.games import find_rule
from referee.piles import pile_name

T = TypeVar("T")

EVENTS: dict[str, type[Event]] = {
    "deal": Deal,
    "move": Move,
    "turn": Turn,
    "twohands": TwoHands,
    "handle": Handle,
    "slap": Slap,
    "take": Take,
    "see": See,
    "blind": Blind,
}
CORRECTIONS: dict[str, type[Correction]] = {
    "overrule": Overrule,
    "fix_card": FixCard,
    "add_event": AddEvent,
    "remove_event": RemoveEvent,
    "settle_slap": SettleSlap,
    "set_counts": SetCounts,
    "waive": Waive,
}
KINDS = {cls: kind for classes in (EVENTS, CORRECTIONS) for kind, cls in classes.items()}
# No game has this many cards.
MAX_COUNT = 999


def to_json(item: Event | Correction) -> dict[str, Any]:
    return {"kind": KINDS[type(item)], **{f.name: _plain(getattr(item, f.name)) for f in fields(item)}}


def event_from_json(data: object) -> Event:
    return _build("event", EVENTS, data)


def correction_from_json(data: object) -> Correction:
    correction = _build("correction", CORRECTIONS, data)
    if isinstance(correction, FixCard) and not correction.card:
        raise BadInput("fix_card needs a card")
    return correction


def _plain(value: object) -> object:
    if isinstance(value, Card | str):
        return str(value)
    if isinstance(value, tuple):
        return [_plain(each) for each in value]
    return to_json(value) if isinstance(value, Event) else value


def _build(what: str, classes: Mapping[str, type[T]], data: object) -> T:
    if not isinstance(data, Mapping):
        raise BadInput(f"the {what} must be a JSON object")
    kind = str(data.get("kind"))
    if kind not in classes:
        raise unknown(f"kind of {what}", kind, classes)
    cls: Any = classes[kind]
    values = {}
    for field in fields(cls):
        if field.name in data:
            try:
                values[field.name] = _READERS[field.name](data[field.name])
            except (TypeError, OverflowError):
                raise BadInput(f"{field.name} cannot be {quoted(str(data[field.name]))}") from None
        elif field.default is MISSING:
            raise BadInput(f"{kind} needs {quoted(field.name)}")
    built: T = cls(**values)
    return built


def _only(cls: type[T], value: object) -> T:
    if not isinstance(value, cls):
        raise TypeError
    return value


def _number(value: object) -> float:
    if not isinstance(value, int | float) or not math.isfinite(value):
        raise TypeError
    return float(value)


def _count(value: object) -> int:
    if not isinstance(value, int) or not 0 <= value <= MAX_COUNT:
        raise TypeError
    return value


def _card(value: object) -> Card | None:
    return None if value is None else card(_only(str, value))


_READERS: dict[str, Callable[[Any], object]] = {
    **dict.fromkeys(("t", "until", "confidence", "uncertainty"), _number),
    **dict.fromkeys(("id", "event_id", "verdict_id"), lambda value: _only(str, value)),
    **dict.fromkeys(("pile", "source", "target"), lambda value: pile_name(_only(str, value))),
    **dict.fromkeys(("a", "b", "position"), _count),
    "doubtful": lambda value: _only(bool, value),
    "player": lambda value: player(_only(str, value)),
    "rule": lambda value: find_rule(_only(str, value)),
    "card": _card,
    "cards": lambda values: tuple(_card(value) for value in _only(list, values)),
    "top": lambda value: Face(value) if value in tuple(Face) else _card(value),
    "event": event_from_json,
}
