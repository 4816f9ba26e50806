"""Finds a story's piles again, after the camera has moved or the program was stopped."""

import cmath
from collections.abc import Callable
from dataclasses import replace
from itertools import combinations

from referee.cards import DECK, A, B, Card
from referee.events import Face
from referee.layout import Zone
from referee.prior import Landing
from referee.standing import PileStanding, Standing
from vision.table.sights import Place, Sight
from vision.tracking.moment import Terms
from vision.tracking.seating import Scene, Seating
from vision.tracking.story import FACE_DOWN, MOST_TRUST, UNCOUNTED, Chapter, Piece, Stack, Story
from vision.view import PileView, TableView

# In card lengths: how far a pile may lie from where the others put it.
TOLERANCE = 0.7
# A card that the referee has held since before the break is taken to be well read.
KNOWN_CARD = 6.0


def reseated(story: Story, scene: Scene) -> Story | None:
    """The story, moved to where enough of its top cards now lie."""
    chapter = story.chapter
    assert chapter
    tops = [
        (pile[-1].card, place)
        for pile, place in zip(story.piles, story.places, strict=True)
        if pile and place
    ]
    pairs = [(place, sight.place) for card, place in tops for sight in scene.faces if sight.card is card]
    moves = [
        _similarity(list(two)) for two in combinations(pairs, 2) if abs(two[0][0] - two[1][0]) > TOLERANCE
    ]
    agreeing = max(
        (
            [(a, b) for a, b in pairs if abs(turn * a + shift - b) < TOLERANCE]
            for turn, shift in moves
            if 0.5 < abs(turn) < 2
        ),
        key=len,
        default=[],
    )
    homes = [place for place in story.places if place]
    if len(homes) == len(scene.faces) == 1:
        # A game's only pile is the only face on the table, whatever it now shows.
        turn, shift = 1 + 0j, scene.faces[0].place - homes[0]
    elif len(agreeing) < max(2, 0.4 * sum(card is not None for card, _ in tops)):
        return None
    else:
        turn, shift = _similarity(agreeing)
    found = dict(agreeing)

    def settled(place: Place | None) -> Place | None:
        if place is None or place in found:
            return place and found[place]
        near: list[Sight] = [s for s in scene.backs if abs(s.place - turn * place - shift) < TOLERANCE / 2]
        return near[0].place if near else turn * place + shift

    after = relocated(story, lambda place: turn * place + shift)
    after.places = tuple(map(settled, story.places))
    return after


def relocated(story: Story, moved: Callable[[Place], Place]) -> Story:
    """The story on another plane, where none of its piles has yet been seen."""
    chapter = story.chapter
    assert chapter
    after, seating = story.fork(-story.cost), chapter.seating
    after.places = tuple(place and moved(place) for place in story.places)
    after.views = (None,) * len(story.views)
    after.piles = tuple(tuple(piece._replace(place=None) for piece in pile) for pile in story.piles)
    after.air = tuple(flight._replace(piece=flight.piece._replace(place=None)) for flight in story.air)
    # The line between the players stays straight, though what was square to it may not be.
    origin, along = moved(seating.origin), 1j * seating.towards_a
    towards_a = (moved(seating.origin + along) - origin) / 1j
    seating = replace(seating, origin=origin, towards_a=towards_a / abs(towards_a))
    after.chapter = chapter._replace(
        seating=seating, homes=tuple(home and moved(home) for home in chapter.homes)
    )
    return after


def _similarity(pairs: list[tuple[Place, Place]]) -> tuple[complex, complex]:
    """The turn, with its scale, and the shift that best take each first place to its second."""
    before, after = (sum(places) / len(pairs) for places in zip(*pairs, strict=True))
    spread = sum(abs(a - before) ** 2 for a, _ in pairs)
    turn = sum((b - after) * (a - before).conjugate() for a, b in pairs) / spread
    return turn, after - turn * before


def story_so_far(terms: Terms, view: TableView, standing: Standing) -> Story | None:
    """What a saved game knows, in the pixels of its last view."""
    layout, views = terms.layout, {pile.name: pile for pile in view.piles}
    if standing.round_over or not views:
        return None
    names = tuple(_name(terms, zone) for zone in layout.zones)
    sides = [_long_side(pile) for pile in view.piles]
    unit = sum(map(abs, sides)) / len(sides)
    places = tuple(_middle(views[name]) / unit if name in views else None for name in names)
    levels = {
        player: [
            place for zone, place in zip(layout.zones, places, strict=True) if place and zone.owner is player
        ]
        for player in (A, B)
    }
    middles = {player: sum(row) / len(row) for player, row in levels.items() if row}
    origin = sum(place for place in places if place) / sum(place is not None for place in places)
    towards_a = cmath.rect(1, cmath.phase(sum(side**2 for side in sides)) / 2)
    if ((middles.get(A, origin) - middles.get(B, origin)) / towards_a).real < 0:
        towards_a = -towards_a
    seating = Seating(origin, towards_a, view.mirrored)
    if len(middles) == 2:
        distance = ((middles[A] - middles[B]) / towards_a).real / 2
        seating = Seating((middles[A] + middles[B]) / 2, towards_a, view.mirrored, distance)
    piles = [_stack(zone, standing.piles.get(name)) for zone, name in zip(layout.zones, names, strict=True)]
    for dispute in standing.disputes:
        if dispute.home in names and piles[number := names.index(dispute.pile)]:
            landing = Landing(dispute.owner, 0.0, layout.zones[names.index(dispute.home)], True, None)
            piles[number] = (*piles[number][:-1], piles[number][-1]._replace(landing=landing))
    has_begun = any(pile for zone, pile in zip(layout.zones, piles, strict=True) if not zone.has_backs)
    nothing = (None,) * len(names)
    return Story(
        chapter=Chapter(0, 0.0, seating, True, nothing, places, names=names),
        piles=tuple(piles),
        places=places,
        views=nothing,
        changed_at=(0.0,) * len(names),
        trust=MOST_TRUST,
        state=terms.prior.begin(piles, has_begun),
        shown=frozenset(id(pile[-1].card) for pile in piles if pile),
    )


def _name(terms: Terms, zone: Zone) -> str:
    if zone.title:
        return f"{zone.owner} {zone.title}"
    return f"{zone.owner or 'C'}{terms.layout.rows[zone.owner].index(zone) + 1}"


def _stack(zone: Zone, pile: PileStanding | None) -> Stack:
    if pile is None or pile.top is Face.EMPTY:
        return ()
    top = FACE_DOWN
    if pile.top is not Face.DOWN:
        card = DECK[DECK.index(pile.top)] if isinstance(pile.top, Card) and pile.top in DECK else None
        top = Piece(card, True, token=f"f{zone.number}", doubt=KNOWN_CARD)
    if pile.count and (zone.has_backs or pile.count == 1):
        return (*[FACE_DOWN] * (pile.count - 1), top)
    return UNCOUNTED, top


def _middle(pile: PileView) -> Place:
    return sum(complex(*corner) for corner in pile.outline) / len(pile.outline)


def _long_side(pile: PileView) -> complex:
    first, second, third = (complex(*corner) for corner in pile.outline[:3])
    return max(second - first, third - second, key=abs)
