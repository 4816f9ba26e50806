"""Marks the moves that a foul must not rest on, because something near them may have been missed."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from referee.events import Event, Move, See
from vision.tracking.clues import TOUCHING
from vision.tracking.ledger import Ledger
from vision.tracking.piles import GLIMPSE_SECONDS, SLACK_SECONDS, Pile
from vision.tracking.table import Table

# Landings are timed to about this, which is too coarse to say that two cards came down together.
TIMING_SECONDS = 0.07
TOGETHER_SECONDS = 0.1
# Two cards that land within the first time are racing. A hand may hide the second for as long as the other.
RACE_SECONDS, UNSEEN_SECONDS = 0.5, 2.0
# Fingers are on a pile from this long before their card lands until this long after.
BEFORE_LANDING_SECONDS, AFTER_LANDING_SECONDS = 0.35, 0.6
# After this many unexplained changes in this time, the piles may not be what they are taken for.
TOO_MANY_SURPRISES, SURPRISE_SECONDS = 3, 6.0
DOUBTFUL_CONFIDENCE = 0.6


def with_doubts(
    table: Table, ledger: Ledger, earlier: Sequence[Move], surprises: Sequence[float]
) -> list[Event]:
    """`earlier` are the last moves before the ledger's own."""
    piles = {pile.key: pile for pile in table.piles}
    moves = sorted((event for event in ledger.events if isinstance(event, Move)), key=lambda move: move.t)
    doubted = {move.id for move in moves if move.doubtful}
    for flight in ledger.unaccounted:
        # The missing card may lie under the next one on any pile, or have ended a turn.
        for key in piles:
            later = next((move for move in moves if move.target == key and move.t > flight.last_seen), None)
            if later and later.t < flight.missed + SURPRISE_SECONDS:
                doubted.add(later.id)
    for before, move in zip([None, *moves], moves, strict=False):
        troubled = sum(abs(t - move.t) < SURPRISE_SECONDS for t in surprises) >= TOO_MANY_SURPRISES
        hasty = before is not None and _is_hard_on_the_heels(move, before)
        target, known = piles.get(move.target), [*earlier, *moves]
        raced = target is not None and (
            _may_cover_a_card(table, target, move)
            or _follows_a_touch(target, move, known)
            or _follows_a_stray(table, target, move, known)
            or _may_have_come_sooner(target, move, moves)
            or _may_lie_on_wild_twins(table, target, move)
        )
        if troubled or hasty or raced or _may_follow_a_twin(table, move, known):
            doubted.add(move.id)
    return [
        replace(event, doubtful=True, confidence=min(event.confidence, DOUBTFUL_CONFIDENCE))
        if event.id in doubted
        else event
        for event in ledger.events
    ]


def confirmations(table: Table, events: Sequence[Event]) -> dict[str, See]:
    """However a card came to a pile, fouls may rest on it once it has lain there in plain view.

    Each is keyed by the id of its move. With two decks, a sight does not tell how many cards have come.
    """
    moves = [event for event in events if isinstance(event, Move)]
    showings = {showing.id: showing for pile in table.piles for showing in pile.showings[-12:]}
    found = {}
    for move in moves if table.layout.decks == 1 else ():
        showing = showings.get(move.id)
        if (
            move.doubtful
            and showing
            and showing.is_plain
            and showing.card == move.card
            and not showing.astray
        ):
            t = max(move.t, showing.since) + GLIMPSE_SECONDS
            since_then = (other for other in moves if move.t < other.t < t + SLACK_SECONDS)
            undisturbed = all(move.target not in (other.source, other.target) for other in since_then)
            if undisturbed and showing.until > t + SLACK_SECONDS:
                found[move.id] = See(t, move.target, move.card, id=f"{move.id}seen")
    return found


def _may_cover_a_card(table: Table, pile: Pile, move: Move) -> bool:
    """The other player was at this pile since it was last seen, and a pile of theirs is still hidden."""
    earlier = [showing.until for showing in pile.showings[-6:] if showing.until < move.t + 0.05]
    if pile.owner or not earlier or move.player.opponent not in pile.visitors(earlier[-1] - 0.1, move.t):
        return False
    return any(
        each.owner is move.player.opponent and not each.top.face and each.top.until < move.t
        for each in table.piles
    )


def _follows_a_touch(pile: Pile, move: Move, moves: Sequence[Move]) -> bool:
    """The other player's fingers were on the pile just before, and no card of theirs is known to be why."""
    other = move.player.opponent
    seen = [s.until for s in pile.showings[-8:] if s.released and s.since < move.t and s.id != move.id]
    if pile.owner or not seen:
        return False
    # A doubtful card that is thought to have come later may have come first.
    landings = [
        each.t
        for each in moves
        if each.player is other and pile.key in (each.source, each.target)
        if each.t < move.t or not each.doubtful
    ]
    return any(
        all(not -BEFORE_LANDING_SECONDS < visit.t - t < AFTER_LANDING_SECONDS for t in landings)
        for visit in pile.visits
        if visit.player is other
        and visit.distance < TOUCHING
        and min(seen[-1], move.t) - 0.3 < visit.t < move.t
    )


def _follows_a_stray(table: Table, pile: Pile, move: Move, moves: Sequence[Move]) -> bool:
    """A card that landed between two heaps may be the top of either, until each is played on."""
    last = max((each.t for each in moves if each.target == pile.key and each.t < move.t), default=-math.inf)
    return not (pile.owner or table.layout.centre_clears) and any(
        showing.astray and last - SLACK_SECONDS < showing.since < move.t
        for heap in table.centre
        for showing in heap.showings[-12:]
    )


def _may_have_come_sooner(pile: Pile, move: Move, moves: Sequence[Move]) -> bool:
    """The player's fingers were on the pile as the other's card came, so this may be that race's loser."""
    last = max(
        (m for m in moves if m.target == move.target and m.t < move.t), key=lambda m: m.t, default=None
    )
    if pile.owner or last is None or last.player is move.player or move.t - last.t > UNSEEN_SECONDS:
        return False
    return any(
        visit.player is move.player
        and visit.distance < TOUCHING
        and last.t - 0.1 < visit.t < min(last.t + RACE_SECONDS, move.t - 0.3)
        for visit in pile.visits
    )


def _is_hard_on_the_heels(move: Move, before: Move) -> bool:
    """Two of one player's cards landed at about the time that parts one after another from together."""
    gap = move.t - before.t
    plainly_together = gap < TOGETHER_SECONDS - TIMING_SECONDS / 2 and not before.doubtful
    return before.player is move.player and gap < TOGETHER_SECONDS + TIMING_SECONDS and not plainly_together


def _may_follow_a_twin(table: Table, move: Move, moves: Sequence[Move]) -> bool:
    """A card laid squarely on its twin changes nothing that can be seen, but for the hand that laid it."""
    if table.layout.decks == 1:
        return False
    other = move.player.opponent
    since = max((each.t + 0.6 for each in moves if each.t < move.t), default=move.t - SURPRISE_SECONDS)
    return any(
        visit.player is other
        and since < visit.t < move.t - 0.5
        and visit.distance < TOUCHING
        and not pile.top.face
        for pile in table.row(other)
        for visit in pile.visits
    )


def _may_lie_on_wild_twins(table: Table, pile: Pile, move: Move) -> bool:
    """Fingers came back to the wild card underneath, and may have laid its twin squarely on it."""
    before = [showing for showing in pile.showings[-12:] if showing.since < move.t and showing.id != move.id]
    card = before[-1].card if before and not pile.owner else None
    if card is None or card.rank not in table.layout.wild:
        return False
    alike = takewhile(lambda showing: showing.card == card, reversed(before))
    return any(showing.touched_again < move.t - 2 * BEFORE_LANDING_SECONDS for showing in alike)
