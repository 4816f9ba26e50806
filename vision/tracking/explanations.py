"""Every way in which one hypothesis can account for one clue."""

import math
from collections.abc import Iterator

from referee.events import Blind, Move
from referee.layout import Zone
from referee.rulebook import ActionKind
from vision.table.showings import Shown
from vision.tracking import actions
from vision.tracking.clues import MOMENT, Change, Clue, Gap, Tick, Touch
from vision.tracking.features import Feature
from vision.tracking.hidden_actions import (
    TIME_ENOUGH,
    Blindspot,
    carried_cards,
    hidden_actions,
    misread_top,
    unseen_discards,
)
from vision.tracking.hypothesis import INSTANT, Hypothesis
from vision.tracking.landings import landings
from vision.tracking.openings import found_late, openings
from vision.tracking.places import targets, zones_at
from vision.tracking.touches import touches
from vision.tracking.uncovering import gatherings, resyncs, uncoverings

# After a round, rival hands may still come down for the first. The cards are gathered within the second.
AFTERMATH_SECONDS, GATHERING_SECONDS = 1.5, 10.0
# A card is seldom in the air for longer than the first, and after the second may have landed unseen.
FLIGHT_SECONDS, LOST_SECONDS = 1.0, 3.0
# A spit card is mostly answered within this time.
PROMPT_SECONDS = 0.35
# How far a landing that was seen may still be mistimed.
MISTIMING = 0.12
# No card comes and goes in a gap this short.
BLINK_SECONDS = 0.45
# A foul that is this near the best landing sets off a search for whatever would clear its player.
LIKELY_FOUL = 4.0
# A round may be given up as its score falls, by up to the first. So much of a fall is forgotten at each tick.
MOST_STRAIN, FORGIVING = 25.0, 0.1


def explanations(story: Hypothesis, clue: Clue, floor: float) -> Iterator[Hypothesis]:
    """Any that would score far below `floor` may be left out."""
    match clue:
        case Change():
            return _of_change(story, clue, floor)
        case Touch():
            return touches(story, clue)
        case Tick():
            return _of_tick(story, clue, floor)
        case Gap():
            return _of_gap(story, clue)


def _of_change(story: Hypothesis, change: Change, floor: float) -> Iterator[Hypothesis]:
    if story.round and change.t - GATHERING_SECONDS < (story.round.ended_at or -math.inf):
        _weigh_aftermath(story := story.fork(), change)
        yield story
        return
    if not story.is_playing:
        _weigh_idle(story := story.fork(), change)
        yield story
        return
    near = zones_at(story, change.place, change.pile)
    actions.hover(ignored := story.fork(), change, [zone for zone, _ in near])
    yield ignored
    (story := story.fork()).weigh(Feature.BELIEVED, change.doubt)
    for zone, evidence in near:
        if change.shown is Shown.BARE and evidence:
            continue
        there = story.fork()
        there.weigh_all(evidence)
        yield from uncoverings(there, change, zone)
        if zone is near[0][0]:
            yield from resyncs(there, change, zone)
        if change.shown is Shown.BARE:
            yield from gatherings(there, change, zone)
    if change.shown is not Shown.BARE:
        yield from (landed := list(landings(story, change, change.t, floor)))
        if not any(story.top(zone) for zone, _ in near):
            yield from found_late(story, change)
        if change.shown is Shown.FACE:
            best = max((each.score for each in landed), default=-math.inf)
            least = max(best, ignored.score, floor + LIKELY_FOUL) - LIKELY_FOUL
            thorough = any(each.has_foul(story) and each.score > least for each in landed)
            yield from _after_hidden_action(story, change, floor, thorough)


def _weigh_idle(story: Hypothesis, change: Change) -> None:
    layout = story.terms.layout
    is_dealing = layout.dealt and change.faces < len(layout.players) * layout.player_piles
    may_be_dealt = is_dealing and not change.covers_a_face
    news = change.lying * (not change.is_found)
    story.weigh(Feature.IDLE_CHANGE, news * (change.shown is not Shown.BACK))
    story.weigh(Feature.IDLE_CARD, news * (change.is_sure and not may_be_dealt))


def _weigh_aftermath(story: Hypothesis, change: Change) -> None:
    zones = [zone for zone, _ in zones_at(story, change.place, change.pile)]
    if any((top := story.top(zone)) and top.card in change.names for zone in zones):
        story.weigh(Feature.SAME_AGAIN, change.lying * (not change.is_brief))
        return
    story.weigh(Feature.GATHERING, change.lying * (bool(zones) or change.shown is Shown.FACE))
    if change.is_sure and any(not zone.owner for zone in zones):
        laid = [each.card for zone in story.terms.layout.rows[None] for each in story.piles[zone.number]]
        card, gone = change.names[0], story.gone.cards
        story.weigh(Feature.GATHERED_IS_BACK, change.conviction * (card in gone[-1:]))
        story.weigh(Feature.PLAY_GOES_ON, change.conviction * (card not in (*laid, *gone)))


def _after_hidden_action(
    story: Hypothesis, change: Change, floor: float, thorough: bool
) -> Iterator[Hypothesis]:
    """Where a foul is likely, everything is tried that would make the card fair."""

    def fair(before: Hypothesis, t: float, doubtful: bool = False) -> Iterator[Hypothesis]:
        return (each for each in landings(before, change, t, floor, doubtful) if not each.has_foul(story))

    unseen_for = max(change.since - change.after, INSTANT)
    zones = [zone for zone, _ in zones_at(story, change.place, change.pile)[:1]]
    for zone in zones or story.terms.layout.rows[None]:
        t = min(change.t, change.since - MOMENT)
        spot = Blindspot(change, zone, t, unseen_for)
        for after in hidden_actions(story, spot, thorough or (bool(zones) and unseen_for > TIME_ENOUGH)):
            if after.score >= floor and (zones or not after.piles[zone.number] or thorough):
                yield from fair(after, change.since)
    for zone in (zone for zone in zones if thorough and not zone.owner):
        yield from _together(story, change, zone, floor)
    if thorough:
        for after in unseen_discards(story, change):
            yield from fair(after, change.t)
        for zone, _ in targets(story, change)[:1]:
            for after in misread_top(story, zone):
                yield from fair(after, change.t, doubtful=True)
        for t in (change.after - MISTIMING, max(change.since + MISTIMING, change.noticed)):
            after = story.fork(Feature.RETIMED)
            after.weigh(Feature.RETIMED_THOUGH_SEEN, unseen_for < MOMENT and t != change.noticed)
            yield from fair(after, t) if abs(t - change.t) > MISTIMING / 2 else ()


def _together(story: Hypothesis, change: Change, zone: Zone, floor: float) -> Iterator[Hypothesis]:
    """One player has laid two of their own cards as one, and only the upper shows."""
    spot, zones = Blindspot(change, zone, change.t - 10 * INSTANT, 0), story.terms.layout.zones
    for after in carried_cards(story.fork(Feature.UNSEEN_TOGETHER), spot, thorough=True):
        for each in landings(after, change, change.t, floor):
            moves = [act.event for act in each.acts[len(story.acts) :] if isinstance(act.event, Move)]
            players = {who for move in moves for who in (move.player, zones[int(move.source)].owner)}
            if len(players) == 1 and each.has_foul(story):
                yield each


def _of_tick(story: Hypothesis, tick: Tick, floor: float) -> Iterator[Hypothesis]:
    story = story.fork()
    if not (story.is_playing and story.round):
        yield story
        yield from openings(story, tick, deals_only=story.score < floor)
        return
    if story.round.ended_at is not None:
        story.is_playing = tick.t < story.round.ended_at + AFTERMATH_SECONDS
        yield story
        return
    waited = tick.t - story.acts[-1].t if story.acts else math.inf
    is_due = any(kind is ActionKind.ANSWER for kind, _ in story.terms.rulebook.due(story))
    story.weigh(Feature.AWAITING_ANSWER, is_due and waited > PROMPT_SECONDS)
    story.weigh(Feature.ALOFT, sum(tick.t - flight.t > FLIGHT_SECONDS for flight in story.air))
    story.peak = max(story.score, story.peak - FORGIVING)
    yield story
    (given_up := story.fork(Feature.ABANDONED)).weigh(
        Feature.STRAINED, min((story.peak - story.score) / MOST_STRAIN, 1)
    )
    yield given_up.abandoned(tick.t)
    if story.air and tick.t - story.air[0].t > LOST_SECONDS:
        lost, after = story.air[0], story.fork(Feature.LOST_CARD)
        after.air = story.air[1:]
        actions.see(after, lost.source, tick.t, f"{tick.t:.2f}l")
        yield after


def _of_gap(story: Hypothesis, gap: Gap) -> Iterator[Hypothesis]:
    story = story.fork()
    if story.is_playing and story.round and story.round.ended_at is None:
        story.tell(Blind(gap.t, gap.until, gap.cause, id=f"{gap.t:.2f}b"), ("blind", gap.t))
        story.anchors = tuple(each and each._replace(pile=None, is_stale=True) for each in story.anchors)
        if gap.until - gap.t > BLINK_SECONDS:
            story.state = story.terms.rulebook.begin(story.piles, joined=True)
    yield story.abandoned(gap.until) if gap.is_elsewhere and story.is_playing else story
