"""The piles as the camera saw them, with the cards that the players put right."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from cardref.saved.saved_game import SavedGame
from cardref.shapes import OpenViewJson, PileJson
from referee.cards import Card
from referee.events import Deal, Event, Face, Move, See, Turn
from vision.view import PileState

# The tracker shows a card within this long of its landing.
SHOWN_WITHIN_SECONDS = 2.0
STATES = {Face.DOWN: PileState.FACE_DOWN, Face.EMPTY: PileState.EMPTY}


@dataclass(frozen=True)
class Mend:
    """From `start` until `end`, the pile showed something other than `top`."""

    start: float
    end: float
    pile: str
    top: Card | Face | None


def corrected_views(game: SavedGame) -> list[OpenViewJson]:
    views = game.views()
    for mend in list(mends(game, views)):
        later = bisect_right(views, mend.start, key=lambda view: view.t)
        if views[later - 1].t < mend.start:
            views.insert(later, views[later - 1].model_copy(update={"t": mend.start}))
        first, last = (bisect_left(views, t, key=lambda view: view.t) for t in (mend.start, mend.end))
        views[first:last] = [_mended(view, mend) for view in views[first:last]]
    return views


def mends(game: SavedGame, views: list[OpenViewJson]) -> Iterator[Mend]:
    """Each lasts until the camera sees that pile change."""
    log = {event.id: event for event in game.log}
    for event in game.judgement.events:
        read = log.get(event.id)
        if read == event:
            continue
        # A fix follows its card from pile to pile, so it may have changed many events.
        for position in range(len(event.cards) if isinstance(event, Deal) else 1):
            shown, misread = _shown_by(event, position), read and _shown_by(read, position)
            if shown and shown != misread:
                yield from _mend(views, event.t, *shown, misread=misread and (misread[1] or "unread"))


def _shown_by(event: Event, position: int) -> tuple[str, Card | Face | None] | None:
    match event:
        case Deal() if position < len(event.cards):
            return f"{event.player}{position + 1}", event.cards[position]
        case Move():
            return f"{event.player} {event.target}" if event.target.islower() else event.target, event.card
        case Turn():
            return f"{event.player} {event.pile}" if event.pile.islower() else event.pile, event.card
        case See():
            return event.pile, event.top
    return None


def _mend(
    views: list[OpenViewJson], t: float, name: str, top: Card | Face | None, misread: object = None
) -> Iterator[Mend]:
    def reading(view: OpenViewJson) -> str | None:
        pile = next((pile for pile in view.piles if pile.name == name), None)
        if pile is None:
            return None
        return (pile.card or "unread") if pile.state is PileState.FACE_UP else pile.state

    following = range(max(bisect_right(views, t, key=lambda view: view.t) - 1, 0), len(views))
    within = takewhile(lambda view: view.t <= t + SHOWN_WITHIN_SECONDS, (views[n] for n in following))
    soon = (view for view in within if reading(view))
    first = next((view for view in soon if misread is None or reading(view) == str(misread)), None)
    if first:
        later = (views[n] for n in following)
        changes = (view.t for view in later if view.t > first.t and reading(view) != reading(first))
        yield Mend(max(first.t, t), next(changes, float("inf")), name, top)


def _mended(view: OpenViewJson, mend: Mend) -> OpenViewJson:
    def mended(pile: PileJson) -> PileJson:
        if isinstance(mend.top, Face):
            return pile.model_copy(update={"state": STATES[mend.top], "card": None})
        return pile.model_copy(update={"state": PileState.FACE_UP, "card": mend.top and str(mend.top)})

    return view.model_copy(
        update={"piles": tuple(mended(p) if p.name == mend.pile else p for p in view.piles)}
    )
