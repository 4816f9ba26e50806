"""The ways in which a card that shows on a pile may have been brought there."""

import math
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from referee.cards import JOKER, Card, Player
from referee.events import Move
from referee.layout import Zone
from referee.rulebook import Land, Lying
from vision.table.showings import Shown
from vision.tracking import actions
from vision.tracking.clues import Change, Stopover
from vision.tracking.features import Feature
from vision.tracking.habits import habit_shares, note_habit
from vision.tracking.hand_model import Doing
from vision.tracking.hypothesis import INSTANT, Anchor, Flight, Hypothesis
from vision.tracking.places import ROW_REACH, rows_at, targets
from vision.tracking.players import Evidence, signs_of

# A reading that gives a known card less than this chance is not of that card.
UNLIKE = 0.002
# In card lengths: no pile is pushed further than the first, and backs within the second of the line
# through the centre piles are in line with them.
FURTHEST_SLIDE, IN_LINE = 2.5, 0.85
# Two cards that one player lays within this time were on their way together.
TOGETHER_SECONDS = 0.4
# A card is laid within this time of being fetched.
FETCHED_SECONDS = 1.5


class Origin(NamedTuple):
    """A card that has been taken from somewhere, in a fork of the hypothesis."""

    story: Hypothesis
    card: Lying
    zone: Zone
    flight: Flight | None = None
    is_buried: bool = False


def landings(
    story: Hypothesis, change: Change, t: float, floor: float, doubtful: bool = False
) -> Iterator[Hypothesis]:
    """Those that would score below `floor`, before the rules are asked, are left out."""
    places, story = targets(story, change), story.fork()
    story.weigh(Feature.LEFTOVER, actions.is_leftover(story, change, [zone for zone, _ in places[:1]]))
    for source in _sources(story, change):
        if source.story.score < floor:
            continue
        if source.flight and not source.is_buried:
            yield from _put_back(source, change, dict(places).get(source.zone))
        for target, evidence in places if change.shown is Shown.FACE else ():
            for player in [source.zone.owner] if source.zone.hidden else story.terms.layout.players:
                if target is source.zone or player is None:
                    continue
                after = source.story.fork()
                after.weigh_all([*evidence, (Feature.LANDS_AGAIN, change.is_again)])
                after.weigh_all(_signs_of(after, player, source, change))
                if len(story.terms.layout.players) > 2:
                    after.weigh(Feature.HABIT_SEAT, habit_shares(story, player, change.arms, change.seats)[0])
                    note_habit(after, player, change)
                after.weigh(Feature.ROW_UNSEEN, _unseen_piles(story, target, change) if target.spare else 0)
                move = Land(t, player, source.card, source.zone, target, source.is_buried)
                if after.score >= floor:
                    actions.slide(after, target, change)
                    if actions.land(after, move, change.id, source.flight, doubtful, change):
                        yield after
                        yield from _with_both_hands(story, after, move, change)


def weigh_name(story: Hypothesis, change: Change, card: Card | None) -> None:
    if card:
        story.weigh(Feature.NAME, math.log(change.chance(card) + UNLIKE / 2))
    elif change.shown is Shown.FACE:
        story.weigh(Feature.UNNAMED)
        story.weigh(Feature.UNNAMED_THOUGH_READ, float(change.odds.max()))
        story.weigh(Feature.UNNAMED_THOUGH_SURE, change.is_sure)


def newly_named(story: Hypothesis, change: Change) -> Iterator[tuple[Hypothesis, Card | None]]:
    """A fork for each name that a card may have, if it has not been on show before."""
    is_single = story.terms.layout.decks == 1
    for card in (*(name for name in change.names if name is not JOKER or story.terms.layout.jokers), None):
        after = story.fork()
        weigh_name(after, change, card)
        if card and any(flight.card.card is card for flight in story.air):
            after.weigh(Feature.DUPLICATE if is_single else Feature.TWIN)
        elif card and is_single:
            after.weigh(Feature.DUPLICATE, any(each.card is card for pile in story.piles for each in pile))
        elif card:
            tops = zip(story.piles, story.anchors, strict=True)
            hidden = (pile[-1].card for pile, at in tops if pile and at and at.pile not in change.unchanged)
            after.weigh(Feature.TWIN, card in hidden)
        yield after, card


def was_visited(anchor: Anchor | None, change: Change) -> bool:
    return anchor is not None and any(each.pile == anchor.pile for each in change.stopovers)


def _sources(story: Hypothesis, change: Change) -> Iterator[Origin]:
    for flight in story.air:
        after = story.fork(Feature.FROM_AIR)
        after.air = tuple(each for each in story.air if each is not flight)
        yield from _named(after, change, flight, may_be_renamed=True)
    for zone, pile, anchor in zip(story.terms.layout.zones, story.piles, story.anchors, strict=True):
        if zone.hidden and zone.owner and change.shown is Shown.FACE:
            for after, card in newly_named(story, change):
                yield Origin(after, Lying(card, True), zone)
        elif pile and anchor:
            yield from _from_pile(story, change, zone, anchor)


def _from_pile(story: Hypothesis, change: Change, zone: Zone, anchor: Anchor) -> Iterator[Origin]:
    """A card that was not seen to leave."""
    pile, is_visited = story.piles[zone.number], was_visited(anchor, change)
    top, still_shows = pile[-1], anchor.pile in change.unchanged
    may_be_renamed = is_visited and not still_shows
    fetching = (
        each.chances[Doing.FETCHING]
        for each in change.stopovers
        if each.pile == anchor.pile and change.t - each.t < FETCHED_SECONDS
    )
    visited = (Feature.SOURCE_UNTOUCHED, not is_visited), (Feature.SOURCE_FETCHED, max(fetching, default=0))
    may_be_it = may_be_renamed or _fits(top, change) if top.face_up else zone.has_backs
    if may_be_it and anchor.pile != change.pile:
        is_turned = not top.face_up and change.shown is Shown.FACE
        after = story.fork(Feature.FROM_BACK if is_turned else Feature.FROM_TOP)
        after.weigh(Feature.FROM_CENTRE, zone.owner is None)
        after.weigh(Feature.SOURCE_STILL_SHOWS, still_shows and not is_turned)
        after.weigh_all(visited)
        yield from _named(after, change, actions.lift(after, zone, change.t), may_be_renamed)
    for depth in (1, 2) if zone.owner and change.names else ():
        if len(pile) > depth and pile[-1 - depth].card is change.names[0]:
            after = story.fork(Feature.FROM_BURIED)
            after.weigh_all(visited)
            seen_at = change.held_at or change.flown_from
            after.weigh(Feature.BURIED_SEEN_THERE, bool(seen_at and abs(seen_at - anchor.place) < ROW_REACH))
            flight = actions.lift(after, zone, change.t, depth)
            yield Origin(after, flight.card, zone, flight, is_buried=True)


def _unseen_piles(story: Hypothesis, spare: Zone, change: Change) -> int:
    anchors = (story.anchors[zone.number] for zone in story.terms.layout.rows[spare.owner] if not zone.spare)
    return sum(not (at and at.pile in change.unchanged) for at in anchors)


def _fits(lying: Lying, change: Change) -> bool:
    return change.shown is Shown.FACE and (lying.card is None or change.chance(lying.card) > UNLIKE)


def _named(story: Hypothesis, change: Change, flight: Flight, may_be_renamed: bool) -> Iterator[Origin]:
    lying = flight.card
    if change.shown is not Shown.FACE:
        if not lying.face_up:
            yield Origin(story, lying, flight.source, flight)
    elif lying.card is None:
        for after, card in newly_named(story, change):
            yield Origin(after, lying._replace(card=card, face_up=True), flight.source, flight)
    else:
        if may_be_renamed and change.names and change.names[0] is not lying.card:
            after = story.fork(Feature.RENAMED)
            weigh_name(after, change, change.names[0])
            yield Origin(after, lying._replace(card=change.names[0]), flight.source, flight)
        after = story.fork()
        weigh_name(after, change, lying.card)
        yield Origin(after, lying, flight.source, flight)


def _put_back(source: Origin, change: Change, evidence: Evidence | None) -> Iterator[Hypothesis]:
    """On its own pile; or, if that is not here, the whole pile has slid here."""
    story, zone, flight, anchor = source.story.fork(), source.zone, source.flight, None
    assert flight
    if evidence is not None:
        story.weigh_all(evidence)
        story.weigh(Feature.SURPRISE_BACK, change.shown is Shown.BACK and change.is_first)
    elif (anchor := story.anchors[zone.number]) and (
        distance := abs(anchor.place - change.place)
    ) < FURTHEST_SLIDE:
        rows = dict(rows_at(story, change))
        if zone.owner not in rows and zone.owner is not None:
            return
        story.weigh(Feature.SLID)
        story.weigh(Feature.SLID_FAR, distance)
        story.weigh(Feature.SLID_OFF_A_BACK, flight.t < change.t and story.top(zone) is not None)
        story.weigh(Feature.SLID_ON_A_PILE, any(story.top(each) for each, _ in targets(story, change)))
    else:
        return
    story.restack(zone, (*flight.under, source.card))
    actions.slide(story, zone, change)
    if source.card != flight.card:
        actions.tell_top(story, zone, (), change.t, change.id)
    yield story


def _signs_of(story: Hypothesis, player: Player, source: Origin, change: Change) -> Evidence:
    signs, layout = signs_of(story, change)[player], story.terms.layout
    if source.flight and source.flight.noticed:
        return [*signs.hands, *signs_of(story, source.flight.noticed)[player].lifting]
    if not source.zone.hidden:
        return signs.hands
    evidence = [*signs.hands, *signs.trail, (Feature.FROM_NOWHERE, not (change.arms or signs.trail))]
    last = next(
        (each for each in reversed(signs.stopovers) if each.pile != change.pile and each.t < change.t), None
    )
    if last and any(
        at and zone.owner and at.pile == last.pile
        for zone, at in zip(layout.zones, story.anchors, strict=True)
    ):
        evidence.append((Feature.HIDDEN_AFTER_FETCHING, _fetching(last)))
    if layout.other_sources:
        is_other = source.zone.title in layout.other_sources
        lately = (each for each in signs.stopovers if 0 < change.since - each.t < FETCHED_SECONDS)
        via_centre = max(
            (_fetching(each) for each in lately if _is_by_centre(story, each, change)), default=0
        )
        evidence.append((Feature.SPIT_VIA_CENTRE if is_other else Feature.PLAY_VIA_CENTRE, via_centre))
        is_later = all(story.piles[zone.number] for zone in layout.rows[None])
        evidence.append((Feature.SPIT_FROM_NOWHERE, is_other and is_later and not via_centre))
        evidence.append((Feature.SPIT_FROM_FAN, is_other and change.held_at is not None))
    return evidence


def _fetching(stopover: Stopover) -> float:
    return 1 - stopover.chances[Doing.IDLE]


def _is_by_centre(story: Hypothesis, stopover: Stopover, change: Change) -> bool:
    centre = [at.place for zone in story.terms.layout.rows[None] if (at := story.anchors[zone.number])]
    if stopover.shown is not Shown.BACK or len(centre) < 2 or centre[0] == centre[1]:
        return False
    return (
        abs(((stopover.place - centre[0]) * abs(centre[1] - centre[0]) / (centre[1] - centre[0])).imag)
        < IN_LINE
    )


def _with_both_hands(
    before: Hypothesis, after: Hypothesis, move: Land, change: Change
) -> Iterator[Hypothesis]:
    """The player's last card has only just landed, so another hand may have brought this one."""
    last = [
        act for act in before.acts[-4:] if isinstance(act.event, Move) and act.event.player is move.player
    ]
    if last and 0 <= move.t - last[-1].t < TOGETHER_SECONDS:
        stopovers = signs_of(after, change)[move.player].stopovers
        story = after.fork()
        story.weigh(Feature.TWO_HANDS, _second_hand(stopovers, Doing.LAYING, move.t - 2 * TOGETHER_SECONDS))
        story.weigh(
            Feature.TWO_HANDS_FETCHED, _second_hand(stopovers, Doing.FETCHING, move.t - FETCHED_SECONDS)
        )
        story.weigh(Feature.TWO_HANDS_AT_ONCE, 1 - (move.t - last[-1].t) / TOGETHER_SECONDS)
        if actions.use_both_hands(story, move.player, last[-1].t - INSTANT, f"{change.id}b"):
            yield story


def _second_hand(stopovers: list[Stopover], doing: Doing, since: float) -> float:
    """The chance that two hands have done this at once."""
    pairs = combinations((each for each in stopovers if each.t > since), 2)
    apart = ((a, b) for a, b in pairs if a.arm.hand != b.arm.hand and abs(a.t - b.t) < TOGETHER_SECONDS)
    return max((a.chances[doing] * b.chances[doing] for a, b in apart), default=0)
