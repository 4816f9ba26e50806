"""Tells a card that was played from one that hovered, strayed into view or was misread for a moment."""

import math
from collections.abc import Iterator
from itertools import pairwise

from referee.cards import Card
from referee.events import Face
from vision.piles import FLIGHT_SECONDS, GLIMPSE_SECONDS, SLACK_SECONDS, Pile, Showing
from vision.table import STRAY_SECONDS, Table

# A card that rests on a pile for this long is not merely passing over it.
LAID_SECONDS = 0.3
# A hovering card is held for no longer than this, and lands elsewhere within this time of leaving.
HOVER_SECONDS = 1.1
# A player who leans forward shows the cards in hand for no longer than this.
SHOWN_SECONDS = 4.0


def really_lay_there(showing: Showing, table: Table, now: float) -> bool:
    pile, before, after = showing.pile, showing.preceding, showing.following
    if showing.face:
        # A back in shadow can pass for bare table, until it is seen again or turned up.
        blink = showing.face is Face.EMPTY and showing.seconds < LAID_SECONDS and table.layout.dealt
        return not (
            blink and pile.owner and after and after.face is not Face.EMPTY and not _came_from(after, table)
        )
    if table.layout.discards and _is_part_of_a_hand(showing, table):
        return False
    if showing.is_plain:
        return True
    came_from = _came_from(showing, table)
    if not came_from and _was_turned_up(showing, table):
        return True  # it has just been turned up, and may be played without the hand ever leaving it
    if _was_on_pile(showing, showing) and not (came_from and pile.owner):
        return showing.released  # an old card, which may only be showing at the edge of a heap
    if after is None:
        enough = LAID_SECONDS if came_from else STRAY_SECONDS if pile.owner else GLIMPSE_SECONDS
        under_a_slap = not pile.owner and pile.covered and now - showing.until > GLIMPSE_SECONDS
        return (showing.released and showing.seconds > enough) or under_a_slap or now == math.inf
    if showing.released and showing.seconds > (HOVER_SECONDS if came_from else STRAY_SECONDS):
        return True
    if came_from and showing.seconds > (LAID_SECONDS if pile.owner else STRAY_SECONDS):
        return True  # it was put down and picked up again
    covered = not after.face and not _was_on_pile(after, showing)
    flicker = showing.released and showing.seconds < LAID_SECONDS
    return covered and not _went_on(showing, table) and (came_from or not (pile.owner or flicker))


def _was_turned_up(showing: Showing, table: Table) -> bool:
    """Its pile was face down, or was hidden from when its last card left until this new one showed."""
    before = showing.preceding
    if before is None or before.face:
        return before is not None and before.face is Face.DOWN
    is_new = showing.is_sure and not _was_on_pile(showing, showing)
    last_has_left = any(before.since < other.since < showing.since for other in _elsewhere(before, table))
    return bool(table.layout.dealt and showing.pile.owner) and is_new and last_has_left


def _is_part_of_a_hand(showing: Showing, table: Table) -> bool:
    """The front card of a fan shows whole, but the fingers stay by it, or other new cards show behind it."""
    pile, before = showing.pile, showing.preceding
    if not pile.owner or pile.special or not before or showing.seconds > SHOWN_SECONDS:
        return False
    stays = [v.t for v in pile.visits if v.player is pile.owner and showing.since < v.t < showing.until]
    attended = all(b - a < LAID_SECONDS for a, b in pairwise([showing.since, *stays, showing.until]))
    is_new = not _was_on_pile(showing, showing) and not _came_from(showing, table)
    return is_new and (attended or bool(_new_behind(showing, table.row(pile.owner))))


def _new_behind(showing: Showing, row: list[Pile]) -> set[Card]:
    """Cards whose indices came into view in this row with the showing, and that never lay there."""
    glimpses = [glimpse for pile in row for glimpse in pile.buried]
    known = {s.card for pile in row for s in pile.showings[-30:] if s.until < showing.since - FLIGHT_SECONDS}
    known |= {mark.card for t, mark in glimpses if t < showing.since - FLIGHT_SECONDS}
    return (
        {mark.card for t, mark in glimpses if showing.since - 1 < t <= showing.until} - known - {showing.card}
    )


def _was_on_pile(showing: Showing, before: Showing) -> bool:
    """Whether this card has lain on its pile at some time before that showing."""
    earlier = (s for s in showing.pile.showings[-30:] if s.number < before.number)
    return any(s.card == showing.card and s.released for s in earlier)


def _elsewhere(showing: Showing, table: Table) -> Iterator[Showing]:
    for pile in table.piles:
        if pile is not showing.pile and showing.card:
            yield from (other for other in pile.showings[-12:] if other.card == showing.card)


def _came_from(showing: Showing, table: Table) -> bool:
    """Whether the card was on another pile just before."""
    return any(
        other.since < showing.since and other.until > showing.since - FLIGHT_SECONDS
        for other in _elsewhere(showing, table)
    )


def _went_on(showing: Showing, table: Table) -> bool:
    """Whether the card is on another pile just after."""
    return any(
        other.since < showing.until + HOVER_SECONDS and other.until > showing.until + SLACK_SECONDS
        for other in _elsewhere(showing, table)
    )
