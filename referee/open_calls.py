"""For a rulebook's state: the cards that should go back, and have neither done so nor stood."""

from typing import NamedTuple

from referee.cards import Card
from referee.layout import Zone
from referee.rulebook import ActionKind, Due, Land


class OpenCall(NamedTuple):
    pile: Zone  # where the card lies
    home: Zone
    late: bool = False
    last: bool = False  # a player's last card, which never stands
    card: Card | None = None  # kept only where the pile is hidden


OpenCalls = tuple[OpenCall, ...]


def opened(calls: OpenCalls, land: Land, *, late: bool = False, last: bool = False) -> OpenCalls:
    card = land.card.card if land.target.hidden else None
    return (*calls, OpenCall(land.target, land.source, late, last, card))


def picked_up(calls: OpenCalls, land: Land) -> tuple[Land, OpenCalls, bool]:
    """The move as it counts, the calls that stay open, and whether a disputed card is going home.

    One that is moved on from the centre counts as coming from its home.
    """
    landing = land.card.landing
    for call in reversed(calls):
        is_same = call.card == land.card.card if land.source.hidden else landing and landing.disputed
        if call.pile is not land.source or not is_same:
            continue
        others = list(calls)
        others.remove(call)
        if land.target is call.home:
            owner = call.home.owner
            return land, tuple(c._replace(last=False) if c.home.owner is owner else c for c in others), True
        from_home = call.last or land.source.owner is None
        return land._replace(source=call.home) if from_home else land, tuple(others), False
    return land, calls, False


def played_on(calls: OpenCalls, pile: Zone | None = None) -> OpenCalls:
    """Those that stay open when play goes on, on one pile or everywhere."""
    return tuple(call for call in calls if call.last or (pile is not None and call.pile is not pile))


def take_backs(calls: OpenCalls) -> list[Due]:
    return [(ActionKind.TAKE_BACK, call.home.owner or call.pile.owner) for call in calls]
