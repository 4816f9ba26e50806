"""A game that is dealt wholly face down is found only by its first cards, which have already been played."""

import math
from collections.abc import Iterator
from dataclasses import replace
from operator import attrgetter

from referee.cards import A, B
from vision.table.sights import Sight
from vision.tracking.explanations import explanations
from vision.tracking.moment import Moment
from vision.tracking.openings import askew, opened
from vision.tracking.seating import Fit, opening_size
from vision.tracking.story import Story

# A card that has lain for longer than this did not bring the game to notice.
FRESH_SECONDS = 3.0
# The table is taken to have stood ready for this long.
READY_SECONDS = 0.5
# In card lengths: a card this near a heap's top card is in that heap.
HEAP_REACH = 0.55
STORIES_KEPT = 4


def first_cards(moment: Moment, idle: Story, fit: Fit) -> Iterator[Story]:
    if opening_size(moment.terms.layout) or idle.ended_at < math.inf or not (spells := _faces(moment, fit)):
        return
    landed = spells[0].due
    arms = moment.evidence.hands.between(landed - FRESH_SECONDS, landed)
    if landed < max(moment.t - FRESH_SECONDS, READY_SECONDS) or not arms:
        return
    fit = fit.swapped() if moment.terms.swap_sides else fit
    cost = fit.misfit + askew(moment, fit)
    # The story that there is no game has paid for these sights, which this one explains afresh.
    cost -= sum(map(moment.idle_cost, spells))
    bare = replace(fit, rows={A: [], B: [], None: []})
    stories = [opened(moment, idle.fork(cost), bare, {}, {}, landed - READY_SECONDS)]
    for spell in spells:
        ways = (way for story in stories for way in explanations(moment, story, spell))
        stories = sorted(ways, key=attrgetter("cost"))[:STORIES_KEPT]
    yield from (story for story in stories if any(story.piles))


def _faces(moment: Moment, fit: Fit) -> list[Sight]:
    """Every sight of the centre's cards so far, with those of the cards that they have lately covered."""
    sights, since = moment.evidence.sights, moment.t - FRESH_SECONDS
    heaped = (each for top in fit.rows[None] for each in (top, *sights.at(top.place, since, HEAP_REACH)))
    spells = {spell for each in heaped if each.card for spell in each.spells if spell.due <= moment.t}
    return sorted(spells, key=attrgetter("due", "number"))
