"""The moves that may have been made under a hand, with no sight of their own."""

import math
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from operator import itemgetter

from referee.cards import Player
from referee.layout import Zone
from vision.table.sights import Place
from vision.tracking.actions import (
    INSTANT,
    SLACK_SECONDS,
    UNSEEN_SECONDS,
    Taken,
    from_air,
    land,
    last_seen,
    lift,
    unconfirmed,
    unshown_sources,
)
from vision.tracking.costs import DEAREST, MISSED_HAND, NEW_CARD
from vision.tracking.moment import BY, LANDING_SECONDS, ON, Moment, Visit
from vision.tracking.story import Flight, Piece, Story

HIDDEN_VISIT = "a visit to a heap that is not seen afterwards"
LADEN_VISIT = f"{HIDDEN_VISIT}, by a hand with a card"
# A hand that lays two cards at once has picked both up within this time.
GRAB_SECONDS = 1.2
# A hand that stops this soon after its last act is likelier to be leaving than back with another card.
DRAWING_SECONDS, LEAVING = 0.8, 0.3
# Players keep like cards together, so a twin is likelier there than any other one card.
TWIN_ON_TWIN = NEW_CARD + 0.5
# A hand that stops or turns back on its own stack, to no seen effect, has mostly left such a card there.
TWIN_DISCARDED = NEW_CARD - 1.8


def land_unseen(moment: Moment, taken: Taken, target: Zone, by: float) -> Iterator[Story]:
    """The card landed before this time, under a hand, and has not shown there."""
    story, flight, _ = taken
    assert story.chapter
    place = story.places[target.number]
    if place is None or (target.spare and not story.piles[target.number]):
        return
    hidden_from = last_seen(moment, story, target) - SLACK_SECONDS
    start = max(hidden_from, flight.last_seen + SLACK_SECONDS * bool(flight.piece.token), by - UNSEEN_SECONDS)
    choice = "landing in a row" if target.owner else "landing in the centre"
    if start >= by or story.cost > moment.limit:
        return
    visits = moment.visits(story.chapter.seating, place, start, by + SLACK_SECONDS)[-3:]
    owner, flight = flight.source.owner, flight._replace(piece=unconfirmed(flight.piece))
    if owner and flight.missed < by and all(player is not owner for player, _, _ in visits):
        visits = [*visits, Visit(owner, (start + by) / 2, math.inf)]  # a hand can be missed, too
    for player, t, distance in visits:
        after = story.fork()
        if target.owner is None and (player, t, distance) in hidden_visits(moment, story, target, by):
            is_laden = flight.holder is player and flight.missed < t + SLACK_SECONDS
            moment.pay(after, LADEN_VISIT if is_laden else HIDDEN_VISIT, "brings a card")
        else:
            moment.pay(after, choice, "unseen")
            moment.pay(
                after,
                "hand at an unseen landing",
                "on" if distance < ON else "by" if distance < BY else "none",
            )
        yield from land(moment, Taken(after, flight), target, min(t, by - 10 * INSTANT), place, player)


def open_to_landings(moment: Moment, story: Story, zones: Iterable[Zone], by: float) -> list[Zone]:
    """Those that have been out of sight, with a hand at them."""
    assert story.chapter
    return [
        zone
        for zone in zones
        if (place := story.places[zone.number]) is not None
        and (start := max(last_seen(moment, story, zone) - SLACK_SECONDS, by - UNSEEN_SECONDS)) < by
        and moment.visits(story.chapter.seating, place, start, by + SLACK_SECONDS)
    ]


def was_visited_twice(moment: Moment, story: Story, zone: Zone, by: float) -> bool:
    """Whether some hand came by the hidden pile, besides the one that has now laid a card on it."""
    place, start = (
        story.places[zone.number],
        max(last_seen(moment, story, zone) - SLACK_SECONDS, by - UNSEEN_SECONDS),
    )
    assert story.chapter
    return (
        place is not None and len(moment.visits(story.chapter.seating, place, start, by + SLACK_SECONDS)) > 1
    )


def hidden_visits(moment: Moment, story: Story, zone: Zone, by: float) -> list[Visit]:
    """When fingers were on a pile that has not shown since, but for laying the last card or the next."""
    place, laid_at = story.places[zone.number], story.changed_at[zone.number]
    start = max(last_seen(moment, story, zone) - SLACK_SECONDS, by - UNSEEN_SECONDS)
    assert story.chapter
    visits = moment.visits(story.chapter.seating, place, start, by + SLACK_SECONDS) if place else []
    earliest = max(start + SLACK_SECONDS / 2, laid_at + LANDING_SECONDS)
    latest_visitor = max(visits, key=itemgetter(1))[0] if visits else None
    return [
        visit
        for visit in visits
        if visit.distance < ON
        and earliest < visit.t < by - (2 * LANDING_SECONDS if visit.player is latest_visitor else 0)
    ]


def pay_empty_visits(moment: Moment, story: Story, visits: list[Visit]) -> None:
    """These hands came to a hidden heap, and left no card there."""
    if visits:
        is_laden = any(story.holds_a_card(visit.player, visit.t + SLACK_SECONDS) for visit in visits)
        moment.pay(story, LADEN_VISIT if is_laden else HIDDEN_VISIT, "brings nothing")


def carried_beneath(
    moment: Moment, story: Story, target: Zone, t: float, place: Place
) -> Iterator[tuple[Player, Story]]:
    """The hand that lays a card has another under it, which never shows. The game puts the price on it."""
    lifted = (lift(moment, story, zone, t) for zone in moment.terms.layout.zones if zone.owner)
    for taken in chain((from_air(story, flight) for flight in story.air), filter(None, lifted)):
        lower = taken.flight
        if player := lower.holder or lower.source.owner:
            air = taken.story.air
            upper = [f for f in air if f.holder is player and abs(f.missed - lower.missed) < GRAB_SECONDS]
            taken.story.air = tuple(flight for flight in air if flight not in upper)
            for after in land(moment, taken, target, t - 10 * INSTANT, place, player):
                after.air = air
                yield player, after


def flights_landed(moment: Moment, story: Story, by: float) -> Iterator[Story]:
    """Each way in which one of the cards in the air may have come down unseen."""
    zones = moment.terms.layout.zones if story.air and story.cost < moment.limit else ()
    targets = [z for z in zones if not z.owner or open_to_landings(moment, story, [z], by)]
    for flight in story.air:
        taken = from_air(story, flight)
        for target in targets:
            yield from land_unseen(moment, taken, target, by)
        landing = flight.piece.landing
        if landing and landing.disputed and landing.source.hidden and flight.missed < by - LANDING_SECONDS:
            yield from land(
                moment, taken, landing.source, by - LANDING_SECONDS, flight.piece.place or 0j, landing.player
            )


def tops_moved(moment: Moment, story: Story, targets: list[Zone], by: float) -> Iterator[Story]:
    """Each way in which a card may have gone from one hidden pile to another."""
    targets = open_to_landings(moment, story, targets, by)
    for source in moment.terms.layout.zones if targets else ():
        if taken := lift(moment, story, source, by - 2 * SLACK_SECONDS):
            for target in targets:
                if target is not source:
                    yield from land_unseen(moment, taken, target, by)


def strangers_landed(moment: Moment, story: Story, targets: list[Zone], by: float) -> Iterator[Story]:
    """Each way in which a card may have landed that never showed, or only as an index under the next."""
    token = f"{moment.name}u"
    targets = open_to_landings(moment, story, targets, by)
    for taken in unshown_sources(moment, story, by) if targets else ():
        for target in targets:
            place = story.places[target.number]
            glimpsed = [
                card
                for card, (t, where) in moment.evidence.sights.buried.items()
                if place and t > by and abs(where - place) < 1 and id(card) not in story.shown
            ]
            for card in [*glimpsed[:2], None]:
                after = taken.story.fork()
                moment.pay(after, "card never on show", "glimpsed" if card else "unknown")
                after.shown |= {id(card)}
                piece = Piece(card, True, token=token, doubt=DEAREST / 2 if card else 0.0)
                yield from land_unseen(moment, Taken(after, taken.flight._replace(piece=piece)), target, by)


def twins_landed(moment: Moment, story: Story, by: float) -> Iterator[Story]:
    """With two decks, a card laid squarely on its twin changes nothing that can be seen."""
    assert story.chapter
    layout = moment.terms.layout
    for target in layout.zones if layout.decks > 1 else ():
        top, place = story.top(target), story.places[target.number]
        if top is None or top.card is None or place is None or target.title:
            continue
        start = story.changed_at[target.number] + 2 * LANDING_SECONDS
        end, seating = by - LANDING_SECONDS, story.chapter.seating
        if target.owner:  # arms pass over these all the time
            start = max([start, *(t for t, _ in story.landed.values())])  # a discard ends the turn
            stops = (s for s in moment.evidence.hands.stops if abs(s.tips - place) < ON)
            came = [(s.seen_at, s.heading) for s in stops if start < s.seen_at < end]
            came = came or [(g.t, g.heading) for g in moment.dabs(place) if start < g.t < end][-1:]
            visits = [(player, t) for t, heading in came if (player := seating.reaching(heading))]
        else:
            visits = [visit[:2] for visit in moment.visits(seating, place, start, end)[-2:]]
        ways = [
            (player, t, TWIN_DISCARDED if target.owner is player else TWIN_ON_TWIN) for player, t in visits
        ]
        if target.owner and not ways and (t := _hidden_by_no_hand(moment, story, target, start, end)):
            ways = [(target.owner, t, TWIN_DISCARDED + MISSED_HAND)]
        for player, t, cost in ways:
            after = story.fork(cost)
            after.cost += LEAVING * (story.told is not None and abs(t - story.told.t) < DRAWING_SECONDS)
            twin = top._replace(landing=None, token=f"{moment.name}w")
            flight = Flight(twin, layout.zone(player, layout.hidden_source), t, t)
            yield from land(moment, Taken(after, flight), target, t, place, player)


def _hidden_by_no_hand(moment: Moment, story: Story, zone: Zone, start: float, end: float) -> float | None:
    """When something last covered this pile for a moment, if no fingers were seen there."""
    view, place = story.views[zone.number], story.places[zone.number]
    assert story.chapter and place is not None
    for before, after in reversed(list(pairwise(view.spells if view else ()))):
        went, came = before.until, after.first_seen
        if start < went < came - LANDING_SECONDS < end:
            visits = moment.visits(story.chapter.seating, place, went - SLACK_SECONDS, came)
            if not visits:
                return min((went + came) / 2, end)
    return None
