"""Tells a card that was played from one that hovered, strayed into view or was misread for a moment."""

import math
from collections.abc import Iterator

from referee.events import Face
from vision.piles import FLIGHT_SECONDS, GLIMPSE_SECONDS, SLACK_SECONDS, Showing
from vision.table import STRAY_SECONDS, Table

# A card that rests on a pile for this long is not merely passing over it.
LAID_SECONDS = 0.3
# A hovering card is held for no longer than this, and lands elsewhere within this time of leaving.
HOVER_SECONDS = 1.1


def really_lay_there(showing: Showing, table: Table, now: float) -> bool:
    pile, before, after = showing.pile, showing.preceding, showing.following
    if showing.face:
        # A back in shadow can pass for bare table, until it is seen again or turned up.
        blink = showing.face is Face.EMPTY and showing.seconds < LAID_SECONDS and table.layout.dealt
        return not (
            blink and pile.owner and after and after.face is not Face.EMPTY and not _came_from(after, table)
        )
    if showing.is_plain:
        return True
    came_from = _came_from(showing, table)
    if before and before.face is Face.DOWN and not came_from:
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
