"""The piles as they look now, under the names that the leading story gives them."""

import cmath
from collections.abc import Iterator, Sequence

import numpy as np

from vision.detection.survey import CARD_SHAPE, Outline
from vision.table.lens import Shot
from vision.table.piles import COVERED_SHARE, Pile
from vision.table.sighting import Sighting
from vision.table.views import outline_view, pile_view
from vision.tracking.tracker import Tracker
from vision.view import PileState, PileView

# In card lengths: a pile this near a zone's place is that zone's.
REACH = 0.65


def named_piles(
    tracker: Tracker, piles: Sequence[Pile], shot: Shot, sighting: Sighting
) -> Iterator[PileView]:
    story, evidence = tracker.story, tracker.evidence
    if story is None or story.chapter is None or evidence is None:
        return
    sights, angle = evidence.sights, cmath.phase(story.chapter.seating.towards_a)
    lying = {pile: sights.place(pile.top.outline.centre) for pile in piles}
    for zone, name, place in zip(tracker.terms.layout.zones, tracker.names(), story.places, strict=True):
        top = story.top(zone)
        if place is None or (zone.spare and top is None):
            continue
        near = [pile for pile, where in lying.items() if abs(where - place) < REACH]
        if near:
            # Of two cards that both seem to top one heap, the later is the one.
            pile = max(near, key=lambda pile: (pile.top.card is not None, pile.top.since))
            yield pile_view(pile, shot, name)
            continue
        centre = np.array([place.real, place.imag]) * sights.unit
        outline = Outline(centre, angle, sights.unit, CARD_SHAPE * sights.unit)
        state, card = PileState.EMPTY, None
        if top and not top.uncounted and not sighting.is_bare(outline):
            state, card = PileState.FACE_UP if top.face_up else PileState.FACE_DOWN, top.card
        yield PileView(
            name, outline_view(outline, shot), state, card, sighting.covered(outline) > COVERED_SHARE, 1.0
        )
