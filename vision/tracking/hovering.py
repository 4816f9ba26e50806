"""Tells a card that was played from one that hovered, strayed into view or was misread for a moment."""

import math
from collections.abc import Iterator

from referee.cards import Card
from referee.events import Face
from vision.tracking.piles import (
    FLIGHT_SECONDS,
    GLIMPSE_SECONDS,
    SLACK_SECONDS,
    SURE_CHANCE,
    Pile,
    Showing,
)
from vision.tracking.table import STRAY_SECONDS, Table

# A card that rests on a pile for this long is not merely passing over it.
LAID_SECONDS = 0.3
# A hovering card is held for no longer than this, and lands elsewhere within this time of leaving.
HOVER_SECONDS = 1.1
# A player who leans forward shows the cards in hand for no longer than this.
SHOWN_SECONDS = 4.0
# A card that is seen this often with no hand near has been put down.
LOOKS_ALONE = 4


def really_lay_there(showing: Showing, table: Table, now: float) -> bool:
    pile, after = showing.pile, showing.following
    if showing.face is Face.DOWN and not pile.special and (table.layout.discards or not pile.owner):
        return showing.seconds > STRAY_SECONDS  # no back belongs here, and a court card can pass for one
    if showing.face:
        # A back in shadow can pass for bare table, until it is seen again or turned up.
        blink = showing.face is Face.EMPTY and showing.seconds < LAID_SECONDS and table.layout.dealt
        return not (
            blink and pile.owner and after and after.face is not Face.EMPTY and not _came_from(after, table)
        )
    if table.layout.discards and _is_part_of_a_hand(showing, table):
        return False
    if _lay_elsewhere(showing, table):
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
    flicker = showing.seconds < LAID_SECONDS if showing.released else _blurs_into(showing, after)
    return covered and not _went_on(showing, table) and (came_from or not (pile.owner or flicker))


def may_be_a_move(passed_over: Showing, table: Table) -> bool:
    """Whether a showing that is not believed could still be the only trace of a move."""
    if not passed_over.released or _lay_elsewhere(passed_over, table):
        return False
    still_there = passed_over.is_plain and not passed_over.face and not passed_over.following
    return not passed_over.pile.owner or still_there


def _blurs_into(showing: Showing, after: Showing) -> bool:
    """A card that is still sliding may be misread by its rank or its suit, and read rightly at once."""
    first, then = showing.card, after.card
    alike = first is not None and then is not None and (first.rank is then.rank or first.suit is then.suit)
    return alike and not showing.is_sure and after.since - showing.since < SLACK_SECONDS


def _lay_elsewhere(showing: Showing, table: Table) -> bool:
    """The card was on another pile both before and after, so it hovered here or was put to the wrong pile."""
    return showing.seconds < STRAY_SECONDS and any(
        other.released
        and other.since < showing.since
        and other.until > max(showing.until - SLACK_SECONDS, showing.since + SLACK_SECONDS)
        and (table.layout.decks == 1 or other.lies_like(showing))
        for other in _elsewhere(showing, table)
    )


def _was_turned_up(showing: Showing, table: Table) -> bool:
    """Its pile was face down, or was hidden from when its last card left until this new one showed."""
    before = showing.preceding
    if before is None or before.face:
        # A back can pass for bare table.
        lasted = (
            table.layout.dealt and showing.pile.owner and showing.is_sure and showing.seconds > LAID_SECONDS
        )
        return before is not None and (before.face is Face.DOWN or bool(lasted))
    is_read = showing.is_sure or (showing.chance > SURE_CHANCE and showing.seconds > LAID_SECONDS)
    is_new = is_read and not _was_on_pile(showing, showing)
    last_has_left = any(before.since < other.since < showing.since for other in _elsewhere(before, table))
    last_has_left |= showing.following is not None and showing.following.face is not None
    return bool(table.layout.dealt and showing.pile.owner) and is_new and last_has_left


def _is_part_of_a_hand(showing: Showing, table: Table) -> bool:
    """The front card of a fan shows whole, but the fingers stay by it, or other new cards show behind it."""
    pile, spell = showing.pile, _spell(showing)
    first = spell[0]
    if not pile.owner or pile.special or not first.preceding or spell[-1].until - first.since > SHOWN_SECONDS:
        return False
    was_laid = (other for other in _elsewhere(first, table) if other.looks_alone >= LOOKS_ALONE)
    moved_here = any(-SLACK_SECONDS < first.since - other.until < FLIGHT_SECONDS for other in was_laid)
    if moved_here or _was_on_pile(first, first):
        return False
    attended = max(each.looks_alone for each in spell) < LOOKS_ALONE
    return attended or any(_new_behind(each, table.row(pile.owner)) for each in spell)


def _spell(showing: Showing) -> list[Showing]:
    """The showings round this one in which its card only shifted."""
    spell = [showing]
    while (earlier := spell[0].preceding) and earlier.card == showing.card and _follows(earlier, spell[0]):
        spell.insert(0, earlier)
    while (later := spell[-1].following) and later.card == showing.card and _follows(spell[-1], later):
        spell.append(later)
    return spell


def _follows(earlier: Showing, later: Showing) -> bool:
    return not earlier.face and not later.face and later.since - earlier.until < FLIGHT_SECONDS


def _new_behind(showing: Showing, row: list[Pile]) -> set[Card]:
    """Cards whose indices came into view in this row with the showing, and that never lay there."""
    glimpses = [glimpse for pile in row for glimpse in pile.buried]
    known = {s.card for pile in row for s in pile.showings[-30:] if s.since < showing.since - FLIGHT_SECONDS}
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
