"""Which of a game's zones a pile on the table may be. Lengths are card lengths."""

from collections.abc import Iterator

from referee.cards import A, B, Player
from referee.layout import Zone
from vision.table.observation import Place
from vision.table.showings import Shown
from vision.tracking.clues import Change
from vision.tracking.features import Feature
from vision.tracking.hypothesis import Hypothesis
from vision.tracking.players import Evidence

# A card this near a zone may lie on it, even if it has a pile track of its own. Rows are closer set.
ZONE_REACH, ROW_REACH = 0.95, 0.65
# A card lands this far from the middle of its pile, as often as not.
UNTIDY = 0.3
# The centre reaches the first of these from the middle line, and a row begins at the second.
CENTRE_TO, ROW_FROM = 1.1, 0.5
# Piles are seldom further than the first from another, and any beyond the second are equally far.
USUAL_GAP, FURTHEST = 1.5, 3.0
# The stock lies beside the centre, and a player's own cards further off.
STOCK_REACH = 1.6


def zones_at(story: Hypothesis, place: Place, pile: int | None) -> list[tuple[Zone, Evidence]]:
    """The zones that lie here, the likeliest first."""
    found: list[tuple[float, Zone, Evidence]] = []
    for zone, anchor in zip(story.terms.layout.zones, story.anchors, strict=False):
        if anchor and anchor.pile == pile:
            found.append((-1.0, zone, []))
        elif anchor and (distance := abs(anchor.place - place)) < (ROW_REACH if zone.owner else ZONE_REACH):
            is_other = anchor.pile is not None and bool(story.piles[zone.number])
            found.append((distance, zone, [(Feature.OFF_PLACE, distance**2), (Feature.OTHER_PILE, is_other)]))
    return [(zone, evidence) for _, zone, evidence in sorted(found, key=lambda each: each[0])]


def is_stock(story: Hypothesis, place: Place) -> bool:
    """Whether backs that lie here are the stock. Until a card is on the centre, what leaves it is dealt."""
    layout = story.terms.layout
    centre = (story.anchors[zone.number] for zone in layout.rows[None] if story.piles[zone.number])
    return layout.stock and any(at and abs(at.place - place) < STOCK_REACH for at in centre)


def targets(story: Hypothesis, change: Change) -> list[tuple[Zone, Evidence]]:
    """Those zones; and if none is plainly here, a free one of each row that could be."""
    near = zones_at(story, change.place, change.pile)
    # Two zones that were in one place, one after the other, are not both there.
    near = [each for each in near if story.piles[each[0].number] or each is near[0]]
    distances = [abs(at.place - change.place) for zone, _ in near if (at := story.anchors[zone.number])]
    is_tracked = bool(near) and not near[0][1]
    near = [
        (zone, [*evidence, (Feature.OFF_PLACE, max(distance - UNTIDY, 0) ** 2 * (not evidence))])
        for (zone, evidence), distance in zip(near, distances, strict=True)
        if distance < distances[0] + UNTIDY
    ]
    if is_tracked:
        return near
    for owner, evidence in rows_at(story, change):
        free = [zone for zone in story.terms.layout.rows[owner] if story.top(zone) is None]
        if free and not any(zone in free for zone, _ in near):
            near.append((min(free, key=lambda zone: _claim(story, zone, change.place)), evidence))
    return near


def rows_at(story: Hypothesis, change: Change) -> Iterator[tuple[Player | None, Evidence]]:
    """Whose a new pile here could be, and how well it would lie."""
    assert story.round
    others = [abs(anchor.place - change.place) for anchor in story.anchors if anchor]
    gap = min(others, default=0.0)

    def evidence(owner: Player | None) -> Evidence:
        is_first = owner and not any(story.anchors[zone.number] for zone in story.terms.layout.rows[owner])
        usual = FURTHEST if is_first else USUAL_GAP
        return [(Feature.NEW_PLACE, 1), (Feature.FAR_OUT, min(max(gap - usual, 0), FURTHEST))]

    if (seating := story.round.seating) is None:
        off_centre = 0 if others else min(max(abs(change.place - change.middle) - USUAL_GAP, 0), FURTHEST)
        yield None, [*evidence(None), (Feature.OFF_CENTRE, off_centre)]
        return
    depth = seating.depth(change.place)
    if abs(depth) < CENTRE_TO and change.shown is Shown.FACE:
        yield None, [*evidence(None), (Feature.OFF_LINE, abs(depth))]
    if abs(depth) > ROW_FROM:
        owner, off_row = A if depth > 0 else B, min(abs(abs(depth) - seating.row_distance), FURTHEST)
        yield owner, [*evidence(owner), (Feature.OFF_LINE, off_row)]


def _claim(story: Hypothesis, zone: Zone, place: Place) -> tuple[bool, float]:
    """A spare zone is used last. One that has lain near here is used first."""
    anchor = story.anchors[zone.number]
    return zone.spare, abs(anchor.place - place) if anchor else ZONE_REACH
