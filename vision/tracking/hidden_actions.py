"""What may have happened while a pile was out of sight. Each is a hypothesis, weighed like the rest."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from referee.events import Move
from referee.layout import Zone
from referee.rulebook import Land, Lying
from vision.tracking import actions
from vision.tracking.clues import A_WHILE, GLIMPSE, MOMENT, Change, Touch
from vision.tracking.features import Feature
from vision.tracking.hand_model import Doing
from vision.tracking.hypothesis import Flight, Hypothesis
from vision.tracking.players import signs_of

# However long a pile was hidden, this is time enough for a card to land on it.
TIME_ENOUGH = 0.6
# This is time enough for one turn to end and the next to begin.
TURN_SECONDS = 2.5


class Blindspot(NamedTuple):
    """A pile that could not be seen, just before something that was."""

    clue: Change | Touch
    zone: Zone
    t: float  # when a card would have landed
    seconds: float


def hidden_actions(story: Hypothesis, spot: Blindspot, thorough: bool) -> Iterator[Hypothesis]:
    """Forks with one fair action more. Only those that something points to are tried, unless `thorough`."""
    layout, zone = story.terms.layout, spot.zone
    yield from carried_cards(story, spot, thorough)
    for player in (
        layout.players if layout.centre_clears and story.piles[zone.number] and not zone.owner else ()
    ):
        after = story.fork(Feature.UNSEEN_GATHER)
        if actions.gather(after, player, zone, spot.t, f"{spot.clue.id}g", keeps=True) and not after.has_foul(
            story
        ):
            yield after
    if not thorough:
        return
    if (top := story.top(zone)) and top.landing and top.landing.disputed:
        after = story.fork(Feature.UNSEEN_LIFT)
        after.air = (*story.air, actions.lift(after, zone, spot.t))
        yield after
    yield from twins(story.fork(Feature.UNSEEN_TWIN_TOSSED), spot)
    for source in (each for each in layout.zones if each.hidden):
        yield from _laid(story.fork(Feature.UNSEEN_UNKNOWN), spot, zone, Lying(None, True), source)


def carried_cards(story: Hypothesis, spot: Blindspot, thorough: bool) -> Iterator[Hypothesis]:
    """One from the air, or from the top of a player's pile, has been laid there."""
    layout, zone = story.terms.layout, spot.zone
    for flight in story.air:
        after = story.fork(Feature.UNSEEN_FROM_AIR)
        after.air = tuple(each for each in story.air if each is not flight)
        yield from _laid(after, spot, zone, flight.card, flight.source, flight)
    for source, anchor in zip(layout.zones, story.anchors, strict=True):
        top = story.top(source)
        if not (top and source.owner and anchor) or source is zone or anchor.pile in spot.clue.unchanged:
            continue
        was_fetched = any(each.pile == anchor.pile for each in spot.clue.stopovers)
        if thorough or (top.card and was_fetched and spot.seconds > A_WHILE):
            after = story.fork(Feature.UNSEEN_FROM_TOP if top.face_up else Feature.UNSEEN_UNKNOWN)
            flight = actions.lift(after, source, spot.t)
            yield from _laid(after, spot, zone, flight.card, source, flight)


def misread_top(story: Hypothesis, zone: Zone) -> Iterator[Hypothesis]:
    """The top card is not the one that it was taken for."""
    top, anchor = story.top(zone), story.anchors[zone.number]
    if top and top.card and anchor:
        after = story.fork(Feature.MISREAD_TOP)
        after.weigh(Feature.MISREAD_WEAK_TOP, not anchor.is_sure or anchor.is_stale)
        after.restack(zone, (*story.piles[zone.number][:-1], top._replace(card=None)))
        yield after


def unseen_discards(story: Hypothesis, change: Change) -> Iterator[Hypothesis]:
    """A turn may have ended on a twin: if that pile was hidden, or in a pause with other hands about."""
    last = max((act.t for act in story.acts if isinstance(act.event, Move | None)), default=-math.inf)
    for zone, anchor in zip(story.terms.layout.zones, story.anchors, strict=True):
        was_hidden = anchor is not None and anchor.pile in change.covered
        if zone.owner and (was_hidden or (change.has_other_hands and change.t - last > TURN_SECONDS)):
            (after := story.fork()).weigh(Feature.UNSEEN_IN_THE_OPEN, not was_hidden)
            yield from twins(after, Blindspot(change, zone, change.t - MOMENT, 0))


def twins(story: Hypothesis, spot: Blindspot) -> Iterator[Hypothesis]:
    """A card that is laid squarely on its twin changes nothing in the picture."""
    layout, zone, top = story.terms.layout, spot.zone, story.top(spot.zone)
    if top and top.card and layout.decks > 1:
        for player in [zone.owner] if zone.owner else layout.players:
            hand = layout.zone(player, layout.hidden_source)
            yield from _laid(
                story.fork(Feature.UNSEEN_TWIN), spot._replace(seconds=0), zone, Lying(top.card, True), hand
            )


def _laid(
    story: Hypothesis, spot: Blindspot, zone: Zone, card: Lying, source: Zone, flight: Flight | None = None
) -> Iterator[Hypothesis]:
    player, anchor, top = source.owner, story.anchors[zone.number], story.top(zone)
    if player is None or anchor is None or source is zone:
        return
    since = top.landing.t + actions.REACTION_SECONDS if top and top.landing else -math.inf
    if isinstance(spot.clue, Change) and spot.seconds:
        since = max(since, spot.clue.after - actions.RACE_SECONDS)  # until then the pile showed its old card
    laying = [
        (each.chances[Doing.LAYING], each.t)
        for each in signs_of(story, spot.clue)[player].stopovers
        if each.pile == anchor.pile and since < each.t <= spot.t + actions.REACTION_SECONDS
    ]
    before = story.fork()
    story.weigh(Feature.UNSEEN_VISIT, bool(laying))
    story.weigh(Feature.UNSEEN_LAYING, max(laying, default=(0.0, 0.0))[0])
    story.weigh(Feature.UNSEEN_TIME, min(spot.seconds / TIME_ENOUGH, 1))
    move = Land(
        min(max(laying)[1], spot.t) if laying else spot.t, player, card._replace(face_up=True), source, zone
    )
    story.weigh(
        Feature.UNSEEN_THOUGH_SHOWN,
        isinstance(spot.clue, Change) and bool(spot.seconds) and move.t < spot.clue.after - GLIMPSE / 2,
    )
    # A card that neither left a pile nor came with a hand is only a guess.
    is_guess = card.card is None or not (flight or laying)
    if actions.land(story, move, f"{spot.clue.id}h", flight, is_guess) and not story.has_foul(before):
        yield story
