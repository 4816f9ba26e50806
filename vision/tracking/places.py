"""Which piles a card may belong to, going by where it lies."""

import math

from referee.cards import A
from referee.layout import Layout, Zone
from vision.table.sights import Place
from vision.tracking.seating import ROW_FROM
from vision.tracking.story import Story

# Offsets are scaled so that 0.5 is about as far as a card lies from its pile. Heaps are loose, and a row's
# piles are close together but may be fanned towards their player.
HEAP_SCALE, ACROSS_SCALE, ALONG_SCALE = 0.75, 1.2, 0.8
# A new pile anywhere in line with its row is as likely as a card this far from an old one.
ROAMING = 0.42
# In card lengths: a new pile leaves this much room, and lies this near a heap or the table's middle.
ROOM, TABLE_REACH = 0.62, 4.0
# How much less a pile says of where its row runs, for each card length further along it.
SPLAY = 0.15
FARTHEST = 0.95
# The cost of each squared unit of offset, beyond that to the nearest pile.
STEEPNESS, MOST_COST = 11.0, 8.0


def zones_near(story: Story, layout: Layout, place: Place) -> tuple[list[tuple[Zone, float]], str]:
    """Each zone that a card here may be in, with a cost; and how near the nearest is."""
    assert story.chapter
    towards_a = story.chapter.seating.towards_a
    offsets: dict[Zone, float] = {}
    is_crowded = False
    for zone, home, pile in zip(layout.zones, story.places, story.piles, strict=True):
        if home is None or abs(step := (place - home) / towards_a) > 2 or (zone.spare and not pile):
            continue
        is_crowded |= bool(pile) and abs(step) < ROOM
        if zone.owner:
            offsets[zone] = math.hypot(step.real * ALONG_SCALE, step.imag * ACROSS_SCALE)
        else:
            top = pile[-1].place if pile else None
            offsets[zone] = HEAP_SCALE * min(abs(step), abs(place - top) + 0.15 if top else math.inf)
    for row in () if is_crowded else layout.rows.values():
        vacant = [zone for zone in row if not story.piles[zone.number]]
        if vacant and all(offsets.get(zone, math.inf) > ROAMING for zone in vacant):
            zone = min(vacant, key=lambda zone: _remoteness(story, zone, place))
            offsets[zone] = min(_roaming_offset(story, layout, zone, place), offsets.get(zone, math.inf))
    nearest = min(offsets.values(), default=math.inf)
    if nearest > FARTHEST:
        return [], "far"
    costs = ((zone, STEEPNESS * (offset**2 - nearest**2)) for zone, offset in offsets.items())
    nearness = "on" if nearest < 0.3 else "beside" if nearest < 0.55 else "off" if nearest < 0.75 else "far"
    if not story.piles[min(offsets, key=offsets.__getitem__).number] and nearness == "beside":
        nearness = "on"  # a new pile may go anywhere
    return sorted((pair for pair in costs if pair[1] < MOST_COST), key=lambda pair: pair[1]), nearness


def _remoteness(story: Story, zone: Zone, place: Place) -> tuple[bool, float]:
    """An empty place nearby is used again; else one that never was; and a spare one last."""
    home = story.places[zone.number]
    return zone.spare, 1.0 if home is None else abs(place - home)


def _roaming_offset(story: Story, layout: Layout, zone: Zone, place: Place) -> float:
    assert story.chapter
    seating = story.chapter.seating
    neighbours = [
        home for each in layout.zones if each.owner is zone.owner and (home := story.places[each.number])
    ]
    side = 0 if zone.owner is None else 1 if zone.owner is A else -1
    anchor = seating.origin + side * seating.row_distance * seating.towards_a
    step = (place - min(neighbours or [anchor], key=lambda home: abs(place - home))) / seating.towards_a
    # The first two piles, from which the middle is guessed, may both lie at one end.
    middles = [seating.origin, *filter(None, (story.places[heap.number] for heap in layout.rows[None]))]
    beyond = max(min(abs(seating.across(place) - seating.across(each)) for each in middles) - TABLE_REACH, 0)
    offset = math.hypot(ROAMING, step.real * ALONG_SCALE / (1 + SPLAY * abs(step.imag)), beyond / 2)
    # Until a row has a pile, nothing says where on its player's side it runs.
    is_unfounded = not any(story.places[each.number] for each in layout.rows[zone.owner])
    return min(offset, FARTHEST) if is_unfounded and side * seating.depth(place) > ROW_FROM else offset
