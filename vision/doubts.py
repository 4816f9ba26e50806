"""Marks the moves that a foul must not rest on, because something near them may have been missed."""

from collections.abc import Sequence
from dataclasses import replace

from referee.events import Event, Move
from vision.ledger import Ledger
from vision.piles import Pile
from vision.table import Table

# Landings are timed to about this, which is too coarse to say that two cards came down together.
TIMING_SECONDS = 0.07
ONE_AFTER_ANOTHER_SECONDS = 0.1 + TIMING_SECONDS
# After this many unexplained changes in this time, the piles may not be what they are taken for.
TOO_MANY_SURPRISES, SURPRISE_SECONDS = 3, 6.0
DOUBTFUL_CONFIDENCE = 0.6


def with_doubts(table: Table, ledger: Ledger, surprises: Sequence[float]) -> list[Event]:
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
        if sum(abs(t - move.t) < SURPRISE_SECONDS for t in surprises) >= TOO_MANY_SURPRISES:
            doubted.add(move.id)
        if before and before.player is move.player and move.t - before.t < ONE_AFTER_ANOTHER_SECONDS:
            if move.t - before.t > 0.1 - TIMING_SECONDS / 2 or before.id in doubted:
                doubted.add(move.id)
        if move.target in piles and _may_cover_a_card(table, piles[move.target], move):
            doubted.add(move.id)
    return [
        replace(event, doubtful=True, confidence=min(event.confidence, DOUBTFUL_CONFIDENCE))
        if event.id in doubted
        else event
        for event in ledger.events
    ]


def _may_cover_a_card(table: Table, pile: Pile, move: Move) -> bool:
    """The other player was at this pile since it was last seen, and a pile of theirs is still hidden."""
    earlier = [showing.until for showing in pile.showings[-6:] if showing.until < move.t + 0.05]
    if pile.owner or not earlier or move.player.opponent not in pile.visitors(earlier[-1] - 0.1, move.t):
        return False
    return any(
        each.owner is move.player.opponent and not each.top.face and each.top.until < move.t
        for each in table.piles
    )
