"""The ways in which a story can account for a sight: by acting, or by disbelieving it."""

import math
from collections.abc import Iterator
from itertools import chain, takewhile

from referee.events import Face
from referee.layout import Zone
from vision.table.sights import SAME_SPOT, STUDY_SECONDS, Place, Shown, Sight
from vision.tracking import actions
from vision.tracking.arrivals import arrivals, arrivals_after_a_miss, landing_times
from vision.tracking.costs import CHANGED_IN_A_GAP, NEW_CARD, UNEXPLAINED
from vision.tracking.covered import revealed
from vision.tracking.disbelief import disbelieved, shown_past_a_card_aside
from vision.tracking.identities import new_piece
from vision.tracking.moment import Moment
from vision.tracking.places import zones_near
from vision.tracking.story import FACE_DOWN, PLAY_TRUST, UNCOUNTED, Act, Deed, Piece, Story, replaced
from vision.tracking.uncoverings import recounts, tell_sight, uncoverings

# An arm is known only once it has moved. Until then, the place under it looks bare.
UNNOTICED_ARM_SECONDS = 0.5
# A landing that costs more than this is worth a search for a move that was missed before it.
SURPRISE = NEW_CARD + 2.0
# So is a foul that is within this of the likeliest fair story.
SUSPECT = 2.0
HIDDEN_AT_FIRST = 2.8
# In card lengths: the furthest that a pile is pushed between two sights of it.
LONGEST_SLIDE = 1.6


def explanations(moment: Moment, story: Story, sight: Sight) -> Iterator[Story]:
    if story.has_in_view(sight):
        yield story.fork()  # a still picture counts once
        return
    zones, nearness = _zones(moment, story, sight)
    disbelieving = disbelieved(moment, story, sight, dict(zones), nearness)
    least, guilty, believing = disbelieving.cost, math.inf, story.fork()
    # Leaving out an old picture can be free, and would count a story that agrees with it twice.
    if sight.spells[0] is sight or not (zones and nearness == "on" and _agrees(story, zones[0][0], sight)):
        yield disbelieving
    moment.pay(believing, sight.plainness, "believed")
    for number, (zone, cost) in enumerate(zones):
        there = believing.fork(cost)
        if sight.shown is not Shown.BARE:
            moment.pay(there, "offset in a row" if zone.owner else "offset in the centre", nearness)
        if there.cost > moment.limit:
            continue
        uncovered = list(uncoverings(moment, there, zone, sight))
        timings = list(landing_times(moment, there, zone, sight)) if sight.shown is Shown.FACE else []
        landings = (arrivals(moment, timed, zone, sight, t) for timed, t in timings)
        for way in chain(uncovered, _found(moment, there, zone, sight), *landings):
            if way.cost <= moment.limit:
                if any(act.foul for act in takewhile(lambda act: act is not story.told, way.acts())):
                    guilty = min(guilty, way.cost)
                else:
                    least = min(least, way.cost)
                yield _showing(moment, way, zone, sight)
        ways = chain([_surprise(moment, there, zone, sight)] if number == 0 else [])
        is_plainly_bare = sight.shown is Shown.BARE and sight.backs_show
        if zone.has_backs and not uncovered and (is_plainly_bare or there.cost + SURPRISE < least):
            recounted = recounts(moment, there, zone, sight)
            ways = chain(ways, *(uncoverings(moment, each, zone, sight) for each in recounted))
        # Nobody is accused without a search for what would clear them.
        is_suspect = guilty < least + SUSPECT
        if timings and (is_suspect or there.cost + SURPRISE < min(least, moment.limit)):
            timings = timings if is_suspect else [(there, sight.since)]
            landings = (arrivals_after_a_miss(moment, timed, zone, sight, t) for timed, t in timings)
            ways = chain(ways, *landings, revealed(moment, there, zone, sight))
        yield from (_showing(moment, way, zone, sight) for way in ways if way.cost <= moment.limit)
    yield from shown_past_a_card_aside(moment, believing, sight, [zone for zone, _ in zones])
    yield from _slides(moment, believing, sight, [zone for zone, _ in zones])


def _agrees(story: Story, zone: Zone, sight: Sight) -> bool:
    if (top := story.top(zone)) is None:
        return sight.shown is Shown.BARE
    return (
        top.card is sight.card
        and not top.uncounted
        and sight.shown is (Shown.FACE if top.face_up else Shown.BACK)
    )


def _zones(moment: Moment, story: Story, sight: Sight) -> tuple[list[tuple[Zone, float]], str]:
    if sight.shown is not Shown.BARE:
        zones, nearness = zones_near(story, moment.terms.layout, sight.place)
        if story.ended_at < sight.first_seen:  # only a last card, from under a slap, can still matter
            zones = [pair for pair in zones if not pair[0].owner]
        return [
            pair for pair in zones if sight.shown is Shown.FACE or _may_show_a_back(story, pair[0])
        ], nearness
    places = ((zone, story.top(zone), story.places[zone.number]) for zone in moment.terms.layout.zones)
    here = [
        (zone, 0.0)
        for zone, top, home in places
        if home and abs(((top and top.place) or home) - sight.place) < SAME_SPOT
    ]
    return here, "on"


def _may_show_a_back(story: Story, zone: Zone) -> bool:
    """Where piles are built face up, a back by itself is the stock or a hand that has been put down."""
    return zone.has_backs or bool(zone.owner and story.piles[zone.number])


def _slides(moment: Moment, story: Story, sight: Sight, tried: list[Zone]) -> Iterator[Story]:
    """A whole pile has been pushed to another place."""
    is_taken = any(story.piles[zone.number] for zone in tried)
    for zone in moment.terms.layout.zones if sight.card and not is_taken else ():
        top, home = story.top(zone), story.places[zone.number]
        if zone in tried or top is None or top.card is not sight.card or home is None:
            continue
        if any(each.owner is not zone.owner for each in tried):
            continue
        if abs(home - sight.place) < LONGEST_SLIDE and not actions.is_in_view(
            moment, story, zone, sight.since
        ):
            after = story.fork()
            moment.pay(after, "a card that stays", "slid away")
            after.cost += _left_behind(moment, home, sight)
            after.places = replaced(after.places, zone, sight.place)
            yield _showing(moment, after, zone, sight)


def _left_behind(moment: Moment, home: Place, sight: Sight) -> float:
    """A pile that slides leaves its place bare, so any card that shows there next has to be disbelieved."""
    shown = [
        each
        for each in moment.evidence.sights.at(home, sight.first_seen)
        if sight.since - STUDY_SECONDS < each.first_seen < sight.first_seen + STUDY_SECONDS
        and abs(each.place - sight.place) > SAME_SPOT
    ]
    is_bare = not shown or shown[0].shown is Shown.BARE
    return 0.0 if is_bare else moment.terms.costs(shown[0].plainness, "stray")


def _found(moment: Moment, story: Story, zone: Zone, sight: Sight) -> Iterator[Story]:
    """A pile that has been under a hand ever since the table was found is one of its first."""
    chapter = story.chapter
    assert chapter
    was_bare = sight.bare_at > chapter.start + UNNOTICED_ARM_SECONDS
    is_unknown = story.places[zone.number] is None and not was_bare and not zone.spare
    may_be_there = chapter.joined or zone.has_backs
    if is_unknown and may_be_there and (sight.card or (sight.shown is Shown.BACK and zone.has_backs)):
        after = story.fork(HIDDEN_AT_FIRST)
        piece = new_piece(moment, after, sight.card, sight, moment.name) if sight.card else FACE_DOWN
        after.restack(zone, (UNCOUNTED, piece), chapter.start)
        after.chapter = chapter._replace(founders=replaced(chapter.founders, zone, piece.for_keeps()))
        yield after


def _surprise(moment: Moment, story: Story, zone: Zone, sight: Sight) -> Story:
    """The pile is as it is seen to be, and the story cannot say why."""
    after = story.fork(CHANGED_IN_A_GAP if zone.number in story.stale else UNEXPLAINED)
    if after.cost > moment.limit:
        return after
    pile, t = story.piles[zone.number], max(sight.since, story.changed_at[zone.number] + actions.INSTANT)
    shown: Piece | Face = Face.EMPTY
    if sight.shown is Shown.BACK:
        shown, pile = Face.DOWN, (UNCOUNTED, FACE_DOWN)
    elif sight.shown is Shown.FACE:
        if moment.terms.layout.decks == 1:  # wherever the story had this card, it was wrong
            after.shown -= {id(sight.card)}
        shown = new_piece(moment, after, sight.card, sight, moment.name)
        if zone.number not in story.stale:  # it may only have slid out from under the top card
            shown = actions.unconfirmed(shown)
        pile = (*((UNCOUNTED,) if zone.owner else pile), shown)
    after.restack(zone, () if shown is Face.EMPTY else pile, t)
    after.air = tuple(f for f in story.air if f.source is not zone and f.piece.card is not sight.card)
    after.stale -= {zone.number}
    after.bear_out(-PLAY_TRUST)
    after.tell(Act(Deed.SEE, f"{moment.name}s", t, zone, piece=shown))
    return after


def _showing(moment: Moment, story: Story, zone: Zone, sight: Sight) -> Story:
    """Notes that the pile is now as this sight shows it, and where."""
    assert story.chapter
    story.views = replaced(story.views, zone, sight)
    top, home = story.top(zone), story.places[zone.number]
    if zone.number in story.stale and sight.first_seen >= story.changed_at[zone.number]:
        story.stale -= {zone.number}
        if not (story.told and story.told.zone is zone and story.told.id.startswith(moment.name)):
            tell_sight(moment, story, zone, story.shows(zone), sight.first_seen)
    if sight.shown is Shown.BARE:
        return story
    if top:
        story.piles = replaced(
            story.piles,
            zone,
            (
                *story.piles[zone.number][:-1],
                top._replace(place=sight.place, let_go=top.let_go or sight.is_let_go),
            ),
        )
    # A heap's top card may lie well off its middle.
    is_heap = home is not None and zone.owner is None and len(story.piles[zone.number]) > 1
    story.places = replaced(
        story.places, zone, (2 * home + sight.place) / 3 if home and is_heap else sight.place
    )
    if story.chapter.homes[zone.number] is None:
        story.chapter = story.chapter._replace(homes=replaced(story.chapter.homes, zone, sight.place))
    return story
