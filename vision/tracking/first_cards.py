"""A game that is dealt wholly face down is found only by its first cards, which have already been played."""

import math
from collections.abc import Iterator
from dataclasses import replace
from operator import attrgetter

from referee.cards import A, B
from vision.tracking.explanations import explanations
from vision.tracking.moment import Moment
from vision.tracking.openings import askew, opened
from vision.tracking.seating import Fit, opening_size
from vision.tracking.story import Story

# A card that has lain for longer than this did not bring the game to notice.
FRESH_SECONDS = 2.0
# The table is taken to have stood ready for this long.
READY_SECONDS = 0.5
STORIES_KEPT = 4


def first_cards(moment: Moment, idle: Story, fit: Fit) -> Iterator[Story]:
    centre = fit.rows[None]
    spells = sorted(
        (spell for sight in centre for spell in sight.spells if spell.due <= moment.t), key=attrgetter("due")
    )
    if opening_size(moment.terms.layout) or not spells or idle.ended_at < math.inf:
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
