"""The search: every story meets each clue, those that agree are merged, and the likeliest are kept."""

import cmath
import math
from collections.abc import Hashable, Iterator
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from referee.layout import Layout
from vision.table.sights import Shown, Sight
from vision.tracking import actions, unseen
from vision.tracking.costs import LOST, UNEXPLAINED
from vision.tracking.covered import slipped_under
from vision.tracking.evidence import Clue, Evidence, Gap, Relocation, Spread, Tick, Touch
from vision.tracking.explanations import explanations
from vision.tracking.first_cards import first_cards
from vision.tracking.moment import LANDING_SECONDS, Moment, Terms
from vision.tracking.openings import gathered, openings
from vision.tracking.seating import Fit, fits_of
from vision.tracking.slapping import RACE_SECONDS, touches
from vision.tracking.story import Act, Deed, Story, replaced

# The best first, and always with the story that no game is on the table.
Beam = list[Story]


class Breadth(NamedTuple):
    """How many stories are kept, and how far behind the best."""

    width: int
    margin: float


# The second is enough to look a second ahead, or to follow a game whose moves are known.
FULL, NARROW = Breadth(28, 10.0), Breadth(14, 9.0)
# A new game is looked for while the story that there is none is within this of the lead.
SEEKING_MARGIN = 7.0
# Cards lie as another game is dealt only by chance. That costs the first, and fair play must earn the second.
OTHER_DEAL, OTHER_DEAL_TRUST = 4.5, 7.0
# Acts older than this are no longer weighed against their rivals.
OPEN_SECONDS = 8.0
# At each tick that a game still leads, its having been lost costs this much more. Else odd sights add up.
STILL_PLAYING = 0.2
# A card is seldom in the air for longer than this.
USUAL_FLIGHT_SECONDS = 1.0


def advanced(beam: Beam, clue: Clue, terms: Terms, evidence: Evidence, breadth: Breadth = FULL) -> Beam:
    if _is_idle_talk(beam, clue, terms):
        return beam
    shown_at = clue.first_seen if isinstance(clue, Sight) else clue.due
    moment, (width, margin) = Moment(terms, evidence, clue.due, _name(clue), shown_at), breadth
    merged: dict[Hashable, Story] = {}
    # A slap takes cost off, so a story that is behind before it may not be after.
    floor = beam[0].cost if isinstance(clue, Touch) else -math.inf
    for story in beam:
        if story.cost > moment.limit and story.chapter:
            continue
        for way in _ways(moment, story, clue, beam[0]):
            if way.cost <= moment.limit or (way.chapter is None and way.cost < math.inf):
                moment.limit = min(moment.limit, max(way.cost, floor) + margin)
                key = way.key(terms.layout)
                merged[key] = _merged(merged[key], way) if key in merged else way
    ranked = sorted(merged.values(), key=lambda story: story.cost)
    kept = [story for story in ranked[:width] if story.cost <= ranked[0].cost + margin or not story.chapter]
    kept += [story for story in ranked[width:] if story.chapter is None]
    return kept


def share(beam: Beam, gist: Hashable) -> float:
    """How much of the beam's weight is on the stories that hold this."""
    weights = [math.exp(beam[0].cost - story.cost) for story in beam]
    return sum(w * story.beliefs.get(gist, 0.0) for w, story in zip(weights, beam, strict=True)) / sum(
        weights
    )


def _name(clue: Clue) -> str:
    """By its time, so that ids are the same in a replay, and differ between planes."""
    if isinstance(clue, Sight):
        return f"{round(clue.first_seen * 100)}.{clue.number % 100}-"
    if isinstance(clue, Touch):
        stop = clue.stop  # two hands may stop on one spot at one look
        heading = round(math.degrees(cmath.phase(stop.heading))) % 360
        return f"{round(stop.seen_at * 100)}.{round(abs(stop.tips) * 10)}.{heading}k-"
    return f"{round(clue.due * 100)}{type(clue).__name__[0].lower()}-"


def _is_idle_talk(beam: Beam, clue: Clue, terms: Terms) -> bool:
    """Whether no story could learn anything from it."""
    match clue:
        case Sight():
            is_old = clue.spells[0] is not clue and all(s.has_in_view(clue) for s in beam if s.chapter)
            return is_old or clue.is_refuted or clue.plainness.startswith("unread, held")
        case Tick():
            return not any(
                story.air or story.ended_at < math.inf or terms.prior.lapse(story, clue.due)
                for story in beam
                if story.chapter
            )
        case Touch():
            return not terms.layout.slaps
        case Spread():
            return all(story.chapter or story.cost > beam[0].cost + SEEKING_MARGIN for story in beam)
    return False


def _ways(moment: Moment, story: Story, clue: Clue, leader: Story) -> Iterator[Story]:
    if story.chapter is None:
        yield story.fork(moment.idle_cost(clue) if isinstance(clue, Sight) else 0.0)
        for fit in _fits(clue, moment.terms.layout) if isinstance(clue, Spread) else ():
            is_unlikely = isinstance(clue, Spread) and clue.after_other_deal and not fit.is_opening
            doubting = story.fork(OTHER_DEAL * is_unlikely)
            doubting.trust -= OTHER_DEAL_TRUST * is_unlikely
            yield from openings(moment, doubting.fork(), fit)
            yield from first_cards(moment, doubting, fit)
        return
    match clue:
        case Sight() if story.ended_at < clue.since:
            yield story.fork(moment.idle_cost(clue))
        case Sight():
            yield from explanations(moment, story, clue)
            if story.ended_at < clue.first_seen:
                yield story.fork(moment.idle_cost(clue))
            if clue.spells[0] is clue:
                # Gathering begins with a pile that goes, or is turned over.
                cost = LOST if clue.shown is Shown.FACE else moment.terms.prior.gather(story)
                if cost < LOST or story is leader:
                    lost_at = math.inf if cost < LOST else clue.since
                    yield gathered(story, min(cost, LOST) + moment.idle_cost(clue), lost_at)
        case Touch():
            yield from touches(moment, story, clue.stop)
        case Tick() if clue.due > story.ended_at + 2 * RACE_SECONDS:
            yield gathered(story, 0.0)
        case Tick() if lapse := moment.terms.prior.lapse(story, clue.due):
            lapsed = story.fork(lapse.cost)
            lapsed.state = lapse.state
            yield lapsed
        case Tick() if story.air and clue.due < story.ended_at:
            yield from _waiting(moment, story, clue.due)
        case Gap():
            yield after_gap(story, clue)
        case Relocation():
            moved = story.fork()
            moved.places = replaced(story.places, moment.terms.layout.zones[clue.zone], clue.place)
            yield moved
        case _:
            yield story.fork()


@lru_cache(maxsize=16)
def _fits(spread: Spread, layout: Layout) -> list[Fit]:
    return fits_of(spread.scene, layout)


def _waiting(moment: Moment, story: Story, t: float) -> Iterator[Story]:
    """A card that stays out of sight is still held, or came down unseen, or went back to the hand."""
    flight = story.air[0]
    if t - flight.missed < USUAL_FLIGHT_SECONDS:
        yield story.fork()
        return
    taken = actions.from_air(story, flight)
    waiting = story.fork()
    wait = "card in the air" if t - flight.missed < 3 * USUAL_FLIGHT_SECONDS else "card long in the air"
    moment.pay(waiting, wait, "stays")
    yield waiting
    lost = taken.story.fork(UNEXPLAINED)
    lost.tell(Act(Deed.SEE, f"{moment.name}s", t, flight.source, piece=lost.shows(flight.source)))
    yield lost
    ending = story.fork()
    moment.pay(ending, wait, "is gone")
    yield from unseen.flights_landed(moment, ending, t - LANDING_SECONDS)
    yield from slipped_under(moment, actions.from_air(ending, flight))
    for zone in moment.terms.layout.zones:
        if zone.hidden and zone.owner and flight.piece.landing and flight.piece.landing.source is zone:
            place = flight.piece.place or 0j
            yield from actions.land(
                moment, actions.from_air(ending, flight), zone, flight.missed + 0.2, place, zone.owner
            )


def after_gap(story: Story, gap: Gap) -> Story:
    after = story.fork()
    after.views = (None,) * len(story.views)
    after.stale = frozenset(range(len(story.views)))
    after.tell(Act(Deed.BLIND, _name(gap), gap.due, until=gap.until))
    return after


def _merged(one: Story, other: Story) -> Story:
    """The likelier one's past, with the weight and the beliefs of both."""
    best, rest = (one, other) if one.cost <= other.cost else (other, one)
    weight = math.exp(best.cost - rest.cost)
    merged = best.fork(-math.log1p(weight))
    if best.beliefs is not rest.beliefs:
        merged.beliefs = {
            gist: (best.beliefs.get(gist, 0.0) + weight * rest.beliefs.get(gist, 0.0)) / (1 + weight)
            for gist in {*best.beliefs, *rest.beliefs}
        }
    return merged


def close_beliefs(beam: Beam, before: float) -> None:
    """Gives each act before this time its final chance, so that a long game costs no more to follow."""
    open_gists: set[Hashable] = {
        (Deed.OPEN, s.told.chapter.number) for s in beam if s.told and s.told.chapter
    }
    for story in beam:
        is_old = False
        for act in takewhile(lambda act: act.chance is None, story.acts()):
            if is_old := is_old or act.seen_at < before:
                act.close(share(beam, act.gist) if act.gist else 1.0)
            else:
                open_gists.add(act.gist)
    for story in beam:
        story.beliefs = {gist: chance for gist, chance in story.beliefs.items() if gist in open_gists}
        if story.chapter is None and story.told and story.ended_at < before:
            _lose_no_sooner(story, beam[0])
        if story.chapter is None and story.ended_at < math.inf and story.cost > beam[0].cost:
            story.cost += STILL_PLAYING * (story.cost < beam[0].cost + LOST)


def _lose_no_sooner(lost: Story, leader: Story) -> None:
    """The piles may yet prove to be lost, but that cannot undo the leader's closed acts."""
    closed = next((act for act in leader.acts() if act.chance is not None), None)
    if leader.chapter and closed and closed.seen_at > lost.ended_at:
        lost.told, lost.ended_at = closed, closed.seen_at + actions.INSTANT
