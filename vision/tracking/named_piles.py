"""The piles as they look now, under the names that the likeliest hypothesis gives them."""

from collections.abc import Iterator

from vision.table.card_tracks import outline_at
from vision.table.lens import Shot
from vision.table.observation import Observation
from vision.table.views import is_covered, outline_view, pile_view
from vision.tracking.places import ZONE_REACH
from vision.tracking.tracker import Tracker
from vision.view import PileState, PileView


def named_piles(tracker: Tracker, shot: Shot, seen: Observation) -> Iterator[PileView]:
    story = tracker.leader
    if story is None or story.round is None:
        return
    piles = {pile.id: pile for pile in tracker.feed.tracks.piles.piles}
    for zone, name, anchor in zip(story.terms.layout.zones, tracker.names(), story.anchors, strict=True):
        top = story.top(zone)
        if anchor is None or (zone.spare and top is None):
            continue
        near = (
            pile
            for pile in piles.values()
            if pile.has_cards and abs(pile.place - anchor.place) < ZONE_REACH / 2
        )
        pile = piles.get(anchor.pile or 0) or next(near, None)
        if pile and pile.has_cards:
            yield pile_view(pile, shot, seen, name)
            continue
        outline = outline_at(anchor.place, story.round.seating.towards_a if story.round.seating else 1j)
        state, card = PileState.EMPTY, None
        if top and (pile is None or pile.is_lost):
            state, card = PileState.FACE_UP if top.face_up else PileState.FACE_DOWN, top.card
        yield PileView(name, outline_view(outline, shot), state, card, is_covered(outline, seen), 1.0)
