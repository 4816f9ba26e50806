"""The ways in which a pile may come to show something with no card landing on it."""

from collections.abc import Iterator

from referee.layout import Zone
from referee.rulebook import Land, Lying
from vision.table.showings import Shown
from vision.tracking import actions
from vision.tracking.clues import Change
from vision.tracking.features import Feature
from vision.tracking.hypothesis import FACE_DOWN, UNCOUNTED, Hypothesis
from vision.tracking.landings import UNLIKE, newly_named, was_visited, weigh_name
from vision.tracking.players import signs_of

MOST_LIFTED, MOST_IN_THE_AIR = 2, 4


def uncoverings(story: Hypothesis, change: Change, zone: Zone) -> Iterator[Hypothesis]:
    """It shows what it did, or what lay under one or two cards that have been lifted."""
    anchor, story = story.anchors[zone.number], story.fork()
    assert anchor
    for lifted in range(MOST_LIFTED + 1):
        for after in _showing(story, change, zone, lifted):
            actions.slide(after, zone, change)
            if anchor.is_stale and not lifted and after.piles == story.piles:
                actions.see(after, zone, change.t, change.id)
            else:
                actions.tell_top(after, zone, story.piles[zone.number], change.t, change.id)
            yield after
            if lifted == 1:
                yield from _back_in_hand(after, change)
        top = story.top(zone)
        if top is None or len(story.air) >= MOST_IN_THE_AIR:
            return
        story = story.fork(Feature.LIFTED_TWO if lifted else Feature.LIFTED)
        story.weigh(Feature.LIFTED_BACK, not top.face_up)
        story.weigh(Feature.LIFTED_UNTOUCHED, not (change.arms or was_visited(anchor, change)))
        story.air = (*story.air, actions.lift(story, zone, change.t)._replace(noticed=change))


def gatherings(story: Hypothesis, change: Change, zone: Zone) -> Iterator[Hypothesis]:
    """The whole pile has been picked up."""
    for player in story.terms.layout.players if story.piles[zone.number] else ():
        for keeps in (True, False) if zone.owner is None else (False,) * (len(story.piles[zone.number]) > 1):
            after = story.fork()
            after.weigh(Feature.RAISED, not keeps)
            after.weigh(Feature.RAISED_OFF_BACKS, zone.has_backs)
            after.weigh_all(signs_of(story, change)[player].hands)
            if actions.gather(after, player, zone, change.after, change.id, keeps):
                yield after


def resyncs(story: Hypothesis, change: Change, zone: Zone) -> Iterator[Hypothesis]:
    """The table is believed, though nothing explains it."""
    anchor = story.anchors[zone.number]
    story = story.fork(Feature.RESYNC_AFTER_GAP if anchor and anchor.is_stale else Feature.RESYNC)
    top = Lying(change.names[0] if change.names else None, change.shown is Shown.FACE)
    weigh_name(story, change, top.card)
    story.restack(zone, () if change.shown is Shown.BARE else (UNCOUNTED, top))
    story.air = tuple(
        each for each in story.air if each.card.card is not top.card and each.source is not zone
    )
    story.state = story.terms.rulebook.begin(story.piles, joined=True)
    actions.slide(story, zone, change)
    actions.see(story, zone, change.t, change.id)
    yield story


def _showing(story: Hypothesis, change: Change, zone: Zone, lifted: int) -> Iterator[Hypothesis]:
    """Forks in which the pile, as it stands, shows this."""
    pile, top, anchor = story.piles[zone.number], story.top(zone), story.anchors[zone.number]
    if change.shown is Shown.BARE:
        if top is None:
            after = story.fork()
            after.restack(zone, ())
            yield after
    elif change.shown is Shown.BACK:
        if top and not top.face_up:
            yield story.fork()
        elif top is None and zone.has_backs:
            after = story.fork()
            if not pile or (change.is_first and anchor and anchor.pile == change.pile):
                actions.refill(after, zone)
            after.restack(zone, (UNCOUNTED, FACE_DOWN))
            yield after
    elif top and top.card:
        if change.chance(top.card, not lifted and bool(anchor and anchor.is_sure)) > UNLIKE:
            after = story.fork()
            after.weigh(Feature.SAME_AGAIN, change.lying * (not lifted and not change.is_brief))
            weigh_name(after, change, top.card)
            yield after
    elif top and top.face_up:
        for after, card in newly_named(story.fork(Feature.NAMED_LATE), change):
            after.restack(zone, (*pile[:-1], top._replace(card=card)))
            yield after
    elif pile or zone.has_backs:
        for after, card in newly_named(story.fork(Feature.TURNED), change):
            after.weigh(Feature.TURNED_AT_ONCE, lifted)
            if not pile:
                actions.refill(after, zone)
            actions.turn(after, zone, card)
            yield after


def _back_in_hand(story: Hypothesis, change: Change) -> Iterator[Hypothesis]:
    """The card that was lifted has gone where it cannot be seen."""
    flight, layout = story.air[-1], story.terms.layout
    landing = flight.card.landing
    for player in layout.players if landing and landing.source.hidden else ():
        assert landing
        after = story.fork(Feature.TO_HIDDEN)
        after.weigh(Feature.TO_HIDDEN_UNBIDDEN, not landing.disputed)
        after.air = story.air[:-1]
        after.weigh_all(signs_of(story, change)[player].hands)
        if actions.land(
            after, Land(change.t, player, flight.card, flight.source, landing.source), change.id, flight
        ):
            yield after
