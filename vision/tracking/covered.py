"""A card landed on a heap just before another, which hid it. That comes to light only later."""

from collections.abc import Iterator
from itertools import takewhile

from referee.layout import Zone
from referee.prior import Step
from vision.table.sights import Sight
from vision.tracking.actions import UNSEEN_SECONDS, Taken, from_air, hold, land, lift, unconfirmed
from vision.tracking.costs import UNEXPLAINED
from vision.tracking.identities import new_piece
from vision.tracking.moment import LANDING_SECONDS, ON, Moment
from vision.tracking.story import FACE_DOWN, Deed, Flight, Piece, Story, replaced
from vision.tracking.uncoverings import tell_sight
from vision.tracking.unseen import LADEN_VISIT

# A card that lost a race is taken back within this time.
RETURNING_SECONDS = 6.0


def slipped_under(moment: Moment, taken: Taken) -> Iterator[Story]:
    """A card that went missing is under some heap's top card."""
    for heap in moment.terms.layout.rows[None] if taken.flight.source.owner else ():
        yield from _under_the_top(moment, taken, heap)


def revealed(moment: Moment, story: Story, heap: Zone, sight: Sight) -> Iterator[Story]:
    """The top card has been taken back, and this one was under it."""
    top = story.top(heap)
    if heap.owner or not (sight.card and top and top.landing) or top.landing.t < moment.t - RETURNING_SECONDS:
        return
    for taken in _sources(moment, story, sight, top.landing.t):
        for after in _under_the_top(moment, taken, heap):
            if held := hold(moment, after, heap, sight.first_seen):
                yield held
    if top.landing.disputed and (held := hold(moment, story, heap, sight.first_seen)):
        held.cost += UNEXPLAINED  # nothing says where it came from, or when
        piece = unconfirmed(new_piece(moment, held, sight.card, sight, moment.name))
        held.restack(heap, (*held.piles[heap.number], piece), sight.first_seen)
        tell_sight(moment, held, heap, piece, sight.first_seen)
        yield held


def _sources(moment: Moment, story: Story, sight: Sight, t: float) -> Iterator[Taken]:
    """Where in the players' rows this card may have been, just before that time."""
    yield from (from_air(story, each) for each in story.air if each.piece.card is sight.card)
    for zone, pile in zip(moment.terms.layout.zones, story.piles, strict=True):
        if not (zone.owner and pile):
            continue
        if pile[-1].card is sight.card:
            yield from filter(None, [lift(moment, story, zone, t)])
        elif FACE_DOWN in pile and _was_face_down(story, zone, t):
            after, depth = story.fork(), pile.index(FACE_DOWN)
            moment.pay(after, "turn", "unseen")
            after.piles = replaced(story.piles, zone, pile[:depth] + pile[depth + 1 :])
            piece = new_piece(moment, after, sight.card, sight, moment.name)
            yield Taken(after, Flight(piece, zone, t - UNSEEN_SECONDS / 2, t))


def _was_face_down(story: Story, zone: Zone, t: float) -> bool:
    recent = takewhile(lambda act: act.t > t - RETURNING_SECONDS, story.acts())
    since = [
        act for act in recent if act.t > t and act.deed is not Deed.SEE and zone in (act.zone, act.source)
    ]
    if since:
        return since[-1].deed is Deed.TURN
    return not isinstance(story.shows(zone), Piece) and not story.flight_from(zone)


def _under_the_top(moment: Moment, taken: Taken, heap: Zone) -> Iterator[Story]:
    """The top card's landing is then weighed again."""
    story, flight, _ = taken
    top, pile, owner = story.top(heap), story.piles[heap.number], flight.source.owner
    if top is None or top.landing is None or owner is None or story.flight_from(heap):
        return
    player, t, source = top.landing[:3]
    if not flight.last_seen < t < flight.missed + UNSEEN_SECONDS / 2:
        return
    assert story.chapter
    before, place = story.fork(), story.places[heap.number] or 0j
    if moment.reach(story.chapter.seating, place, flight.last_seen, t)[owner] < ON:
        moment.pay(before, LADEN_VISIT, "brings a card")
    else:
        moment.pay(before, "landing in the centre", "unseen")
    before.piles = replaced(story.piles, heap, pile[:-1])
    before.changed_at = replaced(replaced(story.changed_at, heap, 0.0), flight.source, 0.0)
    when = max(t - LANDING_SECONDS, (flight.last_seen + t) / 2)
    for after in land(moment, Taken(before, flight), heap, when, place, owner):
        outlook = moment.terms.prior.move(after, Step(t, player, top._replace(landing=None), source, heap))
        after.cost += outlook.cost
        covering = top._replace(landing=top.landing._replace(disputed=outlook.disputed, value=outlook.value))
        after.piles = replaced(after.piles, heap, (*after.piles[heap.number], covering))
        after.views, after.changed_at, after.landed = story.views, story.changed_at, story.landed
        yield after
