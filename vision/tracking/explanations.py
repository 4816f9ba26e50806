"""Every way in which one hypothesis can account for one clue."""

import math
from collections.abc import Iterator

from referee.events import Blind
from referee.rulebook import ActionKind
from vision.table.showings import Shown
from vision.tracking import actions
from vision.tracking.clues import MOMENT, Change, Clue, Gap, Tick, Touch
from vision.tracking.features import Feature, Look
from vision.tracking.habits import habit_share
from vision.tracking.hand_model import Doing
from vision.tracking.hidden_actions import (
    Blindspot,
    hidden_actions,
    misread_top,
    mistaken_turn,
    twins,
    unseen_slap,
)
from vision.tracking.hypothesis import INSTANT, Hypothesis
from vision.tracking.landings import landings
from vision.tracking.openings import found_late, openings
from vision.tracking.places import is_stock, targets, zones_at
from vision.tracking.players import signs_of
from vision.tracking.uncovering import gatherings, resyncs, uncoverings

# After a round, rival hands may still come down for the first. The cards are gathered within the second.
AFTERMATH_SECONDS, GATHERING_SECONDS = 1.5, 10.0
# A card is seldom in the air for longer than the first, and after the second may have landed unseen.
FLIGHT_SECONDS, LOST_SECONDS = 1.0, 3.0
# What is due mostly comes within the first. After the second, only a spit card is still awaited.
PROMPT_SECONDS, PATIENCE_SECONDS = 0.35, 2.0
# How far a landing that was seen may still be mistimed.
MISTIMING = 0.12
# No card comes and goes in a gap this short.
BLINK_SECONDS = 0.45
# A foul that is this near the best landing sets off a search for whatever would clear its player.
LIKELY_FOUL = 4.0
AWAITED = {
    ActionKind.ANSWER: Feature.AWAITING_ANSWER,
    ActionKind.SLAP: Feature.AWAITING_SLAP,
    ActionKind.TAKE_BACK: Feature.AWAITING_TAKE_BACK,
    ActionKind.TAKE: Feature.AWAITING_TAKE,
}


def explanations(story: Hypothesis, clue: Clue, floor: float) -> Iterator[Hypothesis]:
    """Any that would score far below `floor` may be left out."""
    match clue:
        case Change():
            return _of_change(story, clue, floor)
        case Touch():
            return _of_touch(story, clue)
        case Tick():
            return _of_tick(story, clue, floor)
        case Gap():
            return _of_gap(story, clue)


def _of_change(story: Hypothesis, change: Change, floor: float) -> Iterator[Hypothesis]:
    if story.round and change.t - GATHERING_SECONDS < (story.round.ended_at or -math.inf):
        _weigh_aftermath(story := story.fork(), change)
        yield story
        return
    near = zones_at(story, change.place, change.pile) if story.is_playing else []
    actions.hover(ignored := story.fork(), change, [zone for zone, _ in near])
    yield ignored
    if not story.is_playing:
        return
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


def _weigh_aftermath(story: Hypothesis, change: Change) -> None:
    zones = [zone for zone, _ in zones_at(story, change.place, change.pile)]
    if not zones and Look.CLEAR not in change.looks and change.shown is Shown.FACE:
        actions.hover(story, change, zones)  # a fan is held after the end, as it was before
        return
    story.weigh(Feature.GATHERING, bool(zones) or change.shown is Shown.FACE)
    is_in_centre = any(not zone.owner for zone in zones)
    if is_in_centre and Look.PLAIN in change.looks:
        laid = [each.card for zone in story.terms.layout.rows[None] for each in story.piles[zone.number]]
        story.weigh(Feature.GATHERED_IS_BACK, change.names[:1] == story.gone[-1:])
        story.weigh(Feature.PLAY_GOES_ON, change.names[0] not in (*laid, *story.gone))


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
        for after in hidden_actions(story, spot, thorough or (bool(zones) and unseen_for > FLIGHT_SECONDS)):
            if after.score >= floor and (zones or not after.piles[zone.number] or thorough):
                yield from fair(after, change.since)
    if thorough:
        for zone, anchor in zip(story.terms.layout.zones, story.anchors, strict=True):
            if zone.owner and anchor and anchor.pile in change.covered:
                for after in twins(story, Blindspot(change, zone, change.t - MOMENT, 0)):
                    yield from fair(after, change.t)
        for after in mistaken_turn(story, change):
            yield from fair(after, change.t)
        for zone, _ in targets(story, change)[:1]:
            for after in misread_top(story, zone):
                yield from fair(after, change.t, doubtful=True)
        for t in (change.after - MISTIMING, change.since + MISTIMING):
            after = story.fork(Feature.RETIMED)
            after.weigh(Feature.RETIMED_THOUGH_SEEN, unseen_for < MOMENT)
            yield from fair(after, t)


def _of_touch(story: Hypothesis, touch: Touch) -> Iterator[Hypothesis]:
    yield story.fork()
    if not story.is_playing:
        return
    layout, visit = story.terms.layout, touch.stopover
    zone = next((zone for zone, _ in zones_at(story, visit.place, visit.pile)), None)
    if zone and touch.changed_nothing:
        yield from twins(story, Blindspot(touch, zone, touch.t, 0))
    for player in layout.players if layout.slaps or layout.stock else ():
        by_player = story.fork()
        by_player.weigh_all(signs_of(story, touch)[player].hands)
        if story.habits:
            by_player.weigh(Feature.SLAP_HABIT_SEAT, habit_share(story, player, [visit.arm], touch.seats))
        if zone is None and visit.shown is Shown.BACK and is_stock(story, visit.place):
            by_player.weigh(Feature.HAND_LOOK, _log_odds(visit.chances[Doing.FETCHING]))
            yield from [by_player] if actions.draw(by_player, player, touch.t, touch.id) else ()
        if zone is None or zone.owner or not layout.slaps:
            continue
        by_player.weigh(Feature.HAND_LOOK, look := _log_odds(visit.chances[Doing.SLAPPING]))
        if not actions.slap(slapped := by_player.fork(), player, zone, touch):
            continue
        is_foul = slapped.has_foul(story)
        slapped.weigh(Feature.GENTLE_SLAP, max(-look, 0) * (not is_foul and not touch.brought))
        yield slapped
        if not is_foul:
            yield from (
                each
                for each in unseen_slap(by_player, player, zone, touch)
                if actions.slap(each, player, zone, touch)
            )
        else:
            t = touch.t - INSTANT
            unseen = [
                (each, False) for each in hidden_actions(by_player, Blindspot(touch, zone, t, MOMENT), True)
            ]
            for after, doubtful in [*unseen, *((each, True) for each in misread_top(by_player, zone))]:
                if actions.slap(after, player, zone, touch, doubtful) and not after.has_foul(story):
                    yield after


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
    for kind in {kind for kind, _ in story.terms.rulebook.due(story)} & AWAITED.keys():
        patience = math.inf if kind is ActionKind.ANSWER else PATIENCE_SECONDS
        story.weigh(AWAITED[kind], PROMPT_SECONDS < waited < patience)
    story.weigh(Feature.ALOFT, sum(tick.t - flight.t > FLIGHT_SECONDS for flight in story.air))
    yield story
    yield story.fork(Feature.ABANDONED).abandoned(tick.t)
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


def _log_odds(chance: float) -> float:
    """No look is surer than about 150 to 1."""
    return math.log((chance + 0.007) / (1.007 - chance))
