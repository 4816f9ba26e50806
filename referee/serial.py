"""Events and corrections as JSON. Each names its class in "kind", and cards are strings.

The dataclasses are their one description, and Pydantic's models are made from them. Nothing that judges a
record imports this, since Pydantic is slow to load.
"""

import secrets
from collections.abc import Callable, Iterable
from dataclasses import MISSING, fields
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar, get_args, get_type_hints

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    FiniteFloat,
    TypeAdapter,
    ValidationError,
    create_model,
)
from pydantic.alias_generators import to_snake

from referee.cards import Card, Player, card, player
from referee.corrections import Correction
from referee.errors import BadInput
from referee.events import Event, Face
from referee.games import find_rule
from referee.piles import pile_name
from referee.verdicts import Foul

T = TypeVar("T")

# No game has this many cards.
MAX_COUNT = 999

_CLASSES = {
    **{cls.__name__.lower(): cls for cls in get_args(Event)},
    **{to_snake(cls.__name__): cls for cls in get_args(Correction)},
}
_KINDS = {cls: kind for kind, cls in _CLASSES.items()}


def _text(read: Callable[[str], object], **about: Any) -> Any:
    return Annotated[str, AfterValidator(read), Field(**about)]


_Card = _text(card, examples=["7D"])
_Count = Annotated[int, Field(ge=0, le=MAX_COUNT)]
_Top = _text(lambda top: Face(top) if top in tuple(Face) else card(top), examples=["7D", *Face])
_BY_NAME = dict.fromkeys(("pile", "source", "target"), _text(pile_name, examples=["C1", "A3", "hand"]))
_BY_TYPE: dict[object, Any] = {
    Card: _Card,
    Card | None: _Card | None,
    tuple[Card | None, ...]: tuple[_Card | None, ...],  # type: ignore[valid-type]
    Card | Face | None: _Top | None,
    Player: Annotated[Player, BeforeValidator(lambda seat: player(str(seat)))],
    Foul: _text(find_rule),
    float: FiniteFloat,
    int: _Count,
    int | None: _Count | None,
}


def _model(cls: Any) -> Any:
    hints = get_type_hints(cls)
    members: dict[str, Any] = {"kind": (Literal[_KINDS[cls]], ...)}
    for field in fields(cls):
        hint = _BY_NAME.get(field.name) or _BY_TYPE.get(hints[field.name], hints[field.name])
        members[field.name] = hint, ... if field.default is MISSING else field.default
    if "id" in members:
        members["id"] = str | None, Field(default=None, description="Leave it out of a new event.")
    return create_model(cls.__name__, __doc__=cls.__doc__, __config__=ConfigDict(extra="forbid"), **members)


def _one_of(classes: Iterable[type]) -> Any:
    return Annotated[reduce(or_, map(_model, classes)), Discriminator("kind"), AfterValidator(_built)]


def _built(model: BaseModel) -> object:
    values = dict(model)
    if "id" in values:
        values["id"] = values["id"] or f"added-{secrets.token_hex(4)}"
    return _CLASSES[values.pop("kind")](**values)


if TYPE_CHECKING:
    EventJson = Event
    CorrectionJson = Correction
else:
    #: As annotations, these take JSON and give the dataclass.
    EventJson = _BY_TYPE[Event] = _one_of(get_args(Event))
    CorrectionJson = _one_of(get_args(Correction))

_EVENTS, _CORRECTIONS = TypeAdapter(EventJson), TypeAdapter(CorrectionJson)


def event_from_json(data: object) -> Event:
    return _read(_EVENTS, data)


def correction_from_json(data: object) -> Correction:
    return _read(_CORRECTIONS, data)


def to_json(item: Event | Correction) -> dict[str, Any]:
    """A field that is None by default, and is None, is left out."""
    given = (
        each.name for each in fields(item) if each.default is not None or getattr(item, each.name) is not None
    )
    return {"kind": _KINDS[type(item)], **{name: _plain(getattr(item, name)) for name in given}}


def _plain(value: object) -> object:
    if isinstance(value, Card | str):
        return str(value)
    if isinstance(value, tuple):
        return [_plain(each) for each in value]
    return to_json(value) if isinstance(value, Event) else value


def _read(adapter: TypeAdapter[T], data: object) -> T:
    try:
        return adapter.validate_python(data)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        raise BadInput(f"{place}: {problem['msg']}" if place else problem["msg"]) from None
