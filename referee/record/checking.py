"""Checks the types in a record that a program built, so that a mistake is named and never misjudged."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from numbers import Integral, Real
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from referee.cards import Card, Player, player
from referee.errors import BadInput, expect, quoted
from referee.verdicts import Foul

# What else will do: NumPy's numbers, a foul's name, and anything that is true or false.
_ACCEPTED: dict[object, type] = {float: Real, int: Integral, Foul: str, bool: object}


def check_fields(item: Any) -> None:
    """Raises BadInput unless each field of this dataclass, however deep, is as its annotation says."""
    for name, hint in _hints(item.__class__):
        value = getattr(item, name)
        if not _fits(value, hint):
            raise BadInput(f"{type(item).__name__}.{name} must be {_named(hint)}, not {quoted(str(value))}")


def checked_names(names: Mapping[Player, str] | Mapping[str, str] | None) -> dict[Player, str]:
    expect("names", names, Mapping | None, "a dict from seats to names")
    for name in names.values() if names else ():
        expect("a name", name, str, "a string")
    return {player(str(seat)): name for seat, name in (names or {}).items()}


@cache
def _hints(cls: Any) -> list[tuple[str, Any]]:
    hints = get_type_hints(cls)
    return [(field.name, hints[field.name]) for field in fields(cls)]


def _fits(value: object, hint: Any) -> bool:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return any(_fits(value, each) for each in arguments)
    if origin is Literal:
        return value in arguments
    if origin is tuple:
        return isinstance(value, tuple | list) and all(_fits(each, arguments[0]) for each in value)
    if origin is Mapping:
        return isinstance(value, Mapping)
    if not isinstance(value, _ACCEPTED.get(hint, hint)):
        return False
    if is_dataclass(value) and not isinstance(value, Card):
        check_fields(value)
    return True


def _named(hint: Any) -> str:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is tuple:
        return f"a tuple of {_named(arguments[0])}"
    if origin in (Union, UnionType, Literal):
        return " or ".join(map(_named, arguments))
    return str(getattr(origin or hint, "__name__", hint)).replace("NoneType", "None")
