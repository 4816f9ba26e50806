"""A sight is of a card that has just landed: when, from where, and after what else."""

from collections.abc import Iterator
from itertools import chain

from referee.layout import Zone
from vision.table.sights import SAME_SPOT, Place, Sight
from vision.tracking import actions, unseen
from vision.tracking.actions import Taken
from vision.tracking.costs import NEW_CARD
from vision.tracking.disbelief import PARTLY_COVERED
from vision.tracking.identities import mismatch, new_piece, recognised
from vision.tracking.moment import LANDING_SECONDS, ON, Moment
from vision.tracking.story import Flight, Story, replaced
from vision.tracking.taking import takings

MISTIMED = 1.5
# No unseen move costs less than this.
LEAST_UNSEEN = 3.0


def landing_times(moment: Moment, story: Story, zone: Zone, sight: Sight) -> Iterator[tuple[Story, float]]:
    """When a card may have landed. Frames suggest too early a time if the card before looked like it."""
    if sight.since < story.cleared[0] < sight.first_seen and not any(story.piles):
        # It lay here before, in a pile that has gone.
        yield story, sight.first_seen - actions.SLACK_SECONDS
        return
    if sight.before and _may_have_stayed(sight, *sight.before):
        yield story.fork(MISTIMED + PARTLY_COVERED), sight.before[1] - LANDING_SECONDS
    if (laid_at := _hand_came_at(moment, story, zone, sight)) is not None:
        yield story, laid_at
        story = story.fork(MISTIMED / 2)
    if sight.first_seen - sight.since <= 2 * actions.SLACK_SECONDS:
        yield story, sight.since
        return
    view = story.views[zone.number]
    was_uncovered = view is not None and sight.since + 2 * LANDING_SECONDS < view.last_seen(moment.t)
    yield story.fork(MISTIMED * was_uncovered), sight.since
    yield story.fork(MISTIMED * (not was_uncovered)), sight.first_seen - actions.SLACK_SECONDS


def _may_have_stayed(sight: Sight, place: Place, until: float) -> bool:
    """The card showed here a moment ago, so what showed since may only have stuck out from under it."""
    is_lately = sight.since - actions.UNSEEN_SECONDS / 2 < until < sight.since - LANDING_SECONDS
    return is_lately and abs(place - sight.place) < SAME_SPOT and sight.bare_at < until


def _hand_came_at(moment: Moment, story: Story, zone: Zone, sight: Sight) -> float | None:
    """When a hand came down here that then lay on the pile, hiding it, until this card showed."""
    earliest = max(actions.last_seen(moment, story, zone), sight.since - actions.UNSEEN_SECONDS / 2)
    for stop in reversed(moment.evidence.hands.stops):
        has_stayed = stop.seen_at < sight.since - 2 * LANDING_SECONDS < stop.until
        if has_stayed and stop.seen_at > earliest and abs(stop.tips - sight.place) < ON:
            return stop.seen_at + actions.SLACK_SECONDS / 2
    return None


def arrivals(moment: Moment, story: Story, zone: Zone, sight: Sight, t: float) -> Iterator[Story]:
    """The card has landed here, perhaps on one that came down unseen."""
    yield from _landings(moment, story, zone, sight, t)
    if story.cost + LEAST_UNSEEN < moment.limit:
        hidden = unseen.tops_moved(moment, story, [] if zone.owner else [zone], t)
        if not zone.owner and unseen.was_visited_twice(moment, story, zone, t):
            hidden = chain(hidden, unseen.strangers_landed(moment, story, [zone], t))
        hidden = chain(hidden, takings(moment, story, zone, t, seen=False))
        for way in chain(unseen.flights_landed(moment, story, t), hidden):
            yield from _landings(moment, way, zone, sight, t)


def arrivals_after_a_miss(
    moment: Moment, story: Story, zone: Zone, sight: Sight, t: float
) -> Iterator[Story]:
    """Some other move, of which nothing at all was seen, made way for this one."""
    layout = moment.terms.layout
    for player, way in () if zone.owner else unseen.carried_beneath(moment, story, zone, t, sight.place):
        laid = _landings(moment, way, zone, sight, t)
        yield from (both for both in laid if both.landed[player] != way.landed[player])
    zones = [each for each in layout.zones if not each.hidden]
    for way in chain(
        unseen.tops_moved(moment, story, [each for each in zones if each.owner or each is not zone], t),
        unseen.strangers_landed(
            moment, story, [each for each in zones if layout.discards or not each.owner], t
        ),
        unseen.twins_landed(moment, story, t),
    ):
        yield from _landings(moment, way, zone, sight, t)
        if way.cost + LEAST_UNSEEN < moment.limit:
            for again in unseen.flights_landed(moment, way, t):
                yield from _landings(moment, again, zone, sight, t)


def _landings(moment: Moment, story: Story, zone: Zone, sight: Sight, t: float) -> Iterator[Story]:
    story = story.fork()
    moment.pay(story, "landing in a row" if zone.owner else "landing in the centre", "seen")
    if story.cost > moment.limit or (story.flight_from(zone) and sight.card is None):
        return
    is_heap = zone.owner is None and story.piles[zone.number]
    visits = unseen.hidden_visits(moment, story, zone, t) if is_heap else []
    for taken in _shown_sources(moment, story, zone, sight, t):
        unseen.pay_empty_visits(moment, taken.story, visits)
        for after, piece in recognised(moment, taken.story, taken.flight.piece, sight):
            if taken.flight.source is not zone:
                moment.pay(after, "lifted card", "moved")
            flight = taken.flight._replace(piece=piece if sight.card else actions.unconfirmed(piece))
            yield from actions.land(moment, Taken(after, flight, taken.buried), zone, t, sight.place)
    unseen.pay_empty_visits(moment, story, visits)
    for taken in actions.unshown_sources(moment, story, t) if story.cost + NEW_CARD < moment.limit else ():
        for card in moment.readings(sight) if taken.flight.source is not zone else ():
            after = taken.story.fork()
            flight = taken.flight._replace(piece=new_piece(moment, after, card, sight, moment.name))
            yield from actions.land(moment, Taken(after, flight), zone, t, sight.place)


def _shown_sources(moment: Moment, story: Story, target: Zone, sight: Sight, t: float) -> Iterator[Taken]:
    yield from (actions.from_air(story, flight) for flight in story.air)
    for zone, pile in zip(moment.terms.layout.zones, story.piles, strict=True):
        if zone is target or not pile:
            continue
        is_near_miss = story.cost + mismatch(moment, pile[-1], sight) < moment.limit
        if pile[-1].face_up and is_near_miss and (taken := actions.lift(moment, story, zone, t)):
            yield taken
        buried = enumerate(pile[:-1] if zone.owner and sight.card else ())
        depth = next((n for n, piece in buried if piece.card is sight.card), None)
        if depth is not None and not story.flight_from(zone):
            after = story.fork()
            after.piles = replaced(story.piles, zone, pile[:depth] + pile[depth + 1 :])
            since = max(story.changed_at[zone.number], t - actions.UNSEEN_SECONDS / 2)
            yield Taken(after, Flight(pile[depth], zone, since, t), buried=True)
