"""The referee's events and corrections as the API types them."""

import secrets
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from referee.cards import Player
from referee.corrections import Correction
from referee.serial import correction_from_json

Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class EventJson(_Body):
    """Something that happened on the table. Each kind has the fields of its line in a game record."""

    kind: Literal["deal", "move", "turn", "twohands", "handle", "slap", "take", "see", "blind"]
    t: Seconds
    id: str | None = Field(default=None, description="Leave it out of a new event.")
    player: Player | None = None
    card: str | None = None
    cards: list[str | None] | None = None
    source: str | None = None
    target: str | None = None
    pile: str | None = None
    top: str | None = Field(default=None, description='A card, "down" or "empty".')
    until: Seconds | None = None
    uncertainty: Seconds = 0
    doubtful: bool = False
    confidence: float = 1


class Overrule(_Body):
    """An `illegal` or `late` call was wrong, or a `stall`, `unsure` or `resync` is to be dropped."""

    kind: Literal["overrule"]
    verdict_id: str


class FixCard(_Body):
    """A card was misread. In a deal, `position` counts from 0 at the player's left."""

    kind: Literal["fix_card"]
    event_id: str
    card: str
    position: int = 0


class AddEvent(_Body):
    """The camera missed something."""

    kind: Literal["add_event"]
    event: EventJson


class RemoveEvent(_Body):
    """The camera saw something that did not happen."""

    kind: Literal["remove_event"]
    event_id: str


class SettleSlap(_Body):
    """The players decide whose hand was first."""

    kind: Literal["settle_slap"]
    event_id: str
    player: Player


class SetCounts(_Body):
    """In Spit, what each player was dealt for the round at `t`. In Spite and Malice, their pay-off piles."""

    kind: Literal["set_counts"]
    t: Seconds
    a: int
    b: int


CorrectionJson = Annotated[
    Overrule | FixCard | AddEvent | RemoveEvent | SettleSlap | SetCounts, Field(discriminator="kind")
]


def read_correction(body: CorrectionJson) -> Correction:
    data = body.model_dump(mode="json", exclude_unset=True)
    if isinstance(body, AddEvent):
        data["event"]["id"] = body.event.id or f"added-{secrets.token_hex(4)}"
    return correction_from_json(data)
