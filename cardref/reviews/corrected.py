"""The piles as the camera saw them, with the cards that the players put right."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from cardref.saved.game import SavedGame
from cardref.shapes import PileJson, ViewJson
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


def corrected_views(game: SavedGame) -> list[ViewJson]:
    views = game.views()
    for mend in mends(game, views):
        later = bisect_right(views, mend.start, key=lambda view: view.t)
        if views[later - 1].t < mend.start:
            views.insert(later, views[later - 1].model_copy(update={"t": mend.start}))
        views = [_mended(view, mend) if mend.start <= view.t < mend.end else view for view in views]
    return views


def mends(game: SavedGame, views: list[ViewJson]) -> Iterator[Mend]:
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
    views: list[ViewJson], t: float, name: str, top: Card | Face | None, misread: object = None
) -> Iterator[Mend]:
    def reading(view: ViewJson) -> str | None:
        pile = next((pile for pile in view.piles if pile.name == name), None)
        if pile is None:
            return None
        return (pile.card or "unread") if pile.state is PileState.FACE_UP else pile.state

    following = views[max(bisect_right(views, t, key=lambda view: view.t) - 1, 0) :]
    soon = (view for view in following if view.t <= t + SHOWN_WITHIN_SECONDS and reading(view))
    first = next((view for view in soon if misread is None or reading(view) == str(misread)), None)
    if first:
        changes = (view.t for view in following if view.t > first.t and reading(view) != reading(first))
        yield Mend(max(first.t, t), next(changes, float("inf")), name, top)


def _mended(view: ViewJson, mend: Mend) -> ViewJson:
    def mended(pile: PileJson) -> PileJson:
        if isinstance(mend.top, Face):
            return pile.model_copy(update={"state": STATES[mend.top], "card": None})
        return pile.model_copy(update={"state": PileState.FACE_UP, "card": mend.top and str(mend.top)})

    return view.model_copy(
        update={"piles": tuple(mended(p) if p.name == mend.pile else p for p in view.piles)}
    )
