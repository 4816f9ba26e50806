"""What may have happened while a pile was out of sight. Each is a hypothesis, weighed like the rest."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from referee.cards import Player
from referee.events import Move
from referee.layout import Zone
from referee.rulebook import ActionKind, Land, Lying
from referee.slap_races import UNTIMED_SECONDS
from vision.tracking import actions
from vision.tracking.clues import A_WHILE, Change, Touch
from vision.tracking.features import Feature
from vision.tracking.hand_model import Doing
from vision.tracking.hypothesis import INSTANT, Flight, Hypothesis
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
    for flight in story.air:
        after = story.fork(Feature.UNSEEN_FROM_AIR)
        after.air = tuple(each for each in story.air if each is not flight)
        yield from _laid(after, spot, zone, flight.card, flight.source, flight)
    for player in (
        layout.players if layout.centre_clears and story.piles[zone.number] and not zone.owner else ()
    ):
        after = story.fork(Feature.UNSEEN_GATHER)
        if actions.gather(after, player, zone, spot.t, f"{spot.clue.id}g", keeps=True) and not after.has_foul(
            story
        ):
            yield after
    for source, anchor in zip(layout.zones, story.anchors, strict=True):
        top = story.top(source)
        if not (top and source.owner and anchor) or source is zone or anchor.pile in spot.clue.unchanged:
            continue
        was_fetched = any(each.pile == anchor.pile for each in spot.clue.stopovers)
        if thorough or (top.card and was_fetched and spot.seconds > A_WHILE):
            after = story.fork(Feature.UNSEEN_FROM_TOP if top.face_up else Feature.UNSEEN_UNKNOWN)
            flight = actions.lift(after, source, spot.t)
            yield from _laid(after, spot, zone, flight.card, source, flight)
    if not thorough:
        return
    if (top := story.top(zone)) and top.landing and top.landing.disputed:
        after = story.fork(Feature.UNSEEN_LIFT)
        after.air = (*story.air, actions.lift(after, zone, spot.t))
        yield after
    yield from twins(story.fork(Feature.UNSEEN_TWIN_TOSSED), spot)
    for source in (each for each in layout.zones if each.hidden):
        yield from _laid(story.fork(Feature.UNSEEN_UNKNOWN), spot, zone, Lying(None, True), source)


def misread_top(story: Hypothesis, zone: Zone) -> Iterator[Hypothesis]:
    """The top card is not the one that it was taken for."""
    top, anchor = story.top(zone), story.anchors[zone.number]
    if top and top.card and anchor:
        after = story.fork(Feature.MISREAD_TOP)
        after.weigh(Feature.MISREAD_WEAK_TOP, not anchor.is_sure or anchor.is_stale)
        after.restack(zone, (*story.piles[zone.number][:-1], top._replace(card=None)))
        yield after


def mistaken_turn(story: Hypothesis, change: Change) -> Iterator[Hypothesis]:
    """While other hands are about, a discard can be missed on its twin, and a held card can pass for one."""
    layout = story.terms.layout
    last = next((act.event for act in reversed(story.acts) if isinstance(act.event, Move)), None)
    # Old acts are closed, so a round that shows neither a move nor its opening has long been still.
    has_paused = change.t - last.t > TURN_SECONDS if last else all(act.event for act in story.acts)
    was_discard = last is not None and layout.zones[int(last.target)].owner is not None
    if layout.discards and change.has_other_hands and (has_paused or was_discard):
        after = story.fork(Feature.MISTAKEN_TURN)
        after.state = story.terms.rulebook.begin(story.piles, joined=True)
        yield after


def unseen_slap(story: Hypothesis, player: Player, zone: Zone, touch: Touch) -> Iterator[Hypothesis]:
    """The hand that has just laid a row's last card may have pressed down where it was."""
    top = story.top(zone)
    landing = top.landing if top and story.terms.layout.player_piles else None
    if not (landing and landing.player is not player and 0 < touch.t - landing.t < actions.RACE_SECONDS):
        return
    t = touch.t - INSTANT
    pressed, after = (
        replace(touch, id=f"{touch.id}u", t=t, error=UNTIMED_SECONDS),
        story.fork(Feature.UNSEEN_SLAP),
    )
    is_race = (ActionKind.SLAP, None) in story.terms.rulebook.due(story)
    if is_race and actions.slap(after, landing.player, zone, pressed):
        yield after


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
    if actions.land(story, move, f"{spot.clue.id}h", flight, card.card is None) and not story.has_foul(
        before
    ):
        yield story
