"""The ways in which a story can account for a hand that stops on a centre pile."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

from referee.cards import Player
from referee.layout import Layout, Zone
from vision.table.hands import Stop
from vision.table.sights import Sight
from vision.tracking import actions, unseen
from vision.tracking.evidence import Clue
from vision.tracking.moment import Moment, Terms
from vision.tracking.stop_looks import LONG_SECONDS, PLAYING_SECONDS, is_met, likeness, looks_of, paying
from vision.tracking.story import PLAY_TRUST, Act, Deed, Story

# In card lengths: how far short of a pile's middle, beyond it and to its side a slap's fingertips may lie.
SHORT, BEYOND, ASIDE = 0.75, 1.4, 0.7
USUAL_REACH = 0.4
# A resting hand's fingertips are seldom this far beyond a pile's middle.
COVERING = 0.45
# The cost of claiming a pile by keeping the hand down on its card, as some players do.
STAYED_DOWN = 1.4
# Going out is foreseen, but a card must be taken in. For this long the hand may only be poised above it.
REACTING_SECONDS = 0.6
# A second hand that comes down within this time was racing the first.
RACE_SECONDS = 1.0
# It is rarer by a factor of e for each such time after the first has lifted, up to the second cost.
FOLLOWING_SECONDS, MOST_LATENESS = 0.12, 3.0
# A hand that stops again this soon after its slap has only slid.
SLIDING_SECONDS = 0.4
# A pile that has not shown for this long may have gone unnoticed.
LATELY_SECONDS = 1.5


def touches(moment: Moment, story: Story, stop: Stop) -> Iterator[Story]:
    """It is a slap or it is not. A slap pays for how much less like one it looks than like any other stop."""
    assert story.chapter
    player, zone = story.chapter.seating.reaching(stop.heading), pile_under(moment.terms.layout, story, stop)
    if player is None or zone is None or stop.seen_at > story.ended_at + RACE_SECONDS:
        yield story.fork()
        return
    slaps = (act.stop for act in islice(story.acts(), 3) if act.stop and act.player is player)
    if any(slap.until > stop.seen_at - SLIDING_SECONDS for slap in slaps):
        yield story.fork()
        return
    seen = looks_of(moment, story, stop, player, zone)
    passing = paying(moment, story.fork(), "stop", seen)
    usual, passing.cost = passing.cost - story.cost, story.cost
    errand = moment.terms.prior.errand(story, player, zone) if not seen.has_a_card else None
    if errand:
        expected = paying(moment, story.fork(errand.cost - usual), "errand", seen)
        expected.state = errand.state
        yield expected
    yield passing
    usual -= _likeness_passed_over(moment, story, stop, player, zone)
    if paying(moment, story.fork(-usual), "slap", seen).cost > moment.limit:
        return
    ways = _with_last_cards(moment, story, stop) if stop.seen_at < story.ended_at else [story]
    for way in (way for way in ways if way.piles[zone.number]):
        # A last card that a flat hand hid at once is no sign that the hand was only playing it.
        looks = seen if seen.is_flat else looks_of(moment, way, stop, player, zone)
        outlook = moment.terms.prior.slap(way, stop.t, player, zone)
        landed, leeway = max((t for t, _ in way.landed.values()), default=0.0), 0.0
        if looks.has_a_card and _stays_on_its_card(way, stop, player):
            # Such a hand is slapping from when it would otherwise have left.
            staying = moment.terms.prior.slap(way, landed + PLAYING_SECONDS, player, zone)
            if staying.cost < 0:
                way, looks = way.fork(STAYED_DOWN), looks._replace(has_a_card=False)
                outlook, landed = staying, landed + PLAYING_SECONDS
                leeway = 0.0 if staying.ends_play else REACTING_SECONDS
        way = paying(moment, way.fork(-usual), "slap", looks)
        # The referee has not been told of a card in the air, and would take its owner to hold it still.
        if way.cost + outlook.cost <= moment.limit and (not way.air or way.ended_at <= stop.seen_at + 1):
            cost, chance = actions.price(outlook)
            after = way.fork(cost + (_lateness(way, stop) if way.ended_at < stop.seen_at else 0))
            act = Act(Deed.SLAP, f"{moment.name}p", landed, zone, player, foul=outlook.foul, stop=stop)
            act.leeway = leeway
            which = stop if outlook.foul and outlook.value is None else outlook.value
            act.gist = Deed.SLAP, player, outlook.foul, which
            # A foul needs a hand seen to cover the pile alone; or both hand and cards to have been seen.
            is_stale = _may_have_changed(moment, way, stop, zone)
            is_plain = seen.is_flat and _hides(way, stop, zone) and not is_met(moment, stop)
            is_slight = stop.hidden or not (outlook.grounds or is_plain)
            is_obscure = (outlook.foul and is_slight) or (outlook.grounds and is_stale)
            after.tell(act, chance / 2 if is_obscure else chance)
            after.state = outlook.state
            if not outlook.foul and outlook.cost <= actions.ODD_MOVE:
                after.bear_out(2 * PLAY_TRUST)
            if outlook.ends_play:
                after.ended_at = min(after.ended_at, stop.seen_at)
            yield after


def may_be_a_slap(stop: Stop, pending: Sequence[Clue], beam: Sequence[Story], terms: Terms) -> bool:
    """A quick guess. Fingertips that stop short, just as a card lands, have only played it."""
    story = next((story for story in beam if story.chapter), None)
    landings = (clue for clue in pending if isinstance(clue, Sight) and clue.card and clue.spells[0] is clue)
    is_playing = any(
        abs(sight.since - stop.seen_at) < PLAYING_SECONDS / 2
        and abs(reach := (stop.tips - sight.place) / stop.heading) < 1
        and reach.real < 0
        for sight in landings
    )
    return not is_playing and (story is None or pile_under(terms.layout, story, stop) is not None)


def pile_under(layout: Layout, story: Story, stop: Stop) -> Zone | None:
    options = []
    for zone in layout.rows[None]:
        if (place := story.places[zone.number]) is not None and story.piles[zone.number]:
            reach = (stop.tips - place) / stop.heading
            if -SHORT < reach.real < BEYOND and abs(reach.imag) < ASIDE:
                options.append((reach.imag**2 + (reach.real - USUAL_REACH) ** 2 / 3, zone.number))
    return layout.zones[min(options)[1]] if options else None


def _likeness_passed_over(moment: Moment, story: Story, stop: Stop, player: Player, zone: Zone) -> float:
    """How like a slap this hand's earlier stops on the card were. If they were not, this hardly is."""
    assert story.chapter
    since = max(story.changed_at[zone.number], stop.seen_at - RACE_SECONDS)
    earlier = (
        looks_of(moment, story, each, player, zone)
        for each in moment.evidence.hands.stops
        if since < each.seen_at < stop.seen_at
        and story.chapter.seating.reaching(each.heading) is player
        and pile_under(moment.terms.layout, story, each) is zone
    )
    return max([0.0, *(likeness(moment, looks) for looks in earlier)])


def _may_have_changed(moment: Moment, story: Story, stop: Stop, zone: Zone) -> bool:
    """The pile has not shown for long, or not since an earlier hand came down on it, perhaps with a card."""
    shown = actions.last_seen(moment, story, zone)
    return shown <= stop.seen_at - LATELY_SECONDS or any(
        shown - actions.SLACK_SECONDS < each.seen_at < stop.seen_at - PLAYING_SECONDS
        and each.seen_at > story.changed_at[zone.number] + PLAYING_SECONDS
        and pile_under(moment.terms.layout, story, each) is zone
        for each in moment.evidence.hands.stops
    )


def _lateness(story: Story, stop: Stop) -> float:
    """A rival mostly comes down while the first hand is still there."""
    lifted = max((act.stop.until for act in islice(story.acts(), 3) if act.stop), default=stop.seen_at)
    return min(max(stop.seen_at - lifted, 0) / FOLLOWING_SECONDS, MOST_LATENESS)


def _stays_on_its_card(story: Story, stop: Stop, player: Player) -> bool:
    laid_at, _ = story.landed.get(player, (stop.seen_at, 0j))
    return stop.until - max(laid_at, stop.seen_at) >= LONG_SECONDS


def _hides(story: Story, stop: Stop, zone: Zone) -> bool:
    """The fingertips are well past the pile's middle, and its card is not still on show beneath them."""
    view, pile = story.views[zone.number], story.places[zone.number] or 0j
    spells = view.spells if view else ()
    shows = any(each.first_seen < stop.seen_at < each.until - SLIDING_SECONDS for each in spells)
    return ((stop.tips - pile) / stop.heading).real >= COVERING and not shows


def _with_last_cards(moment: Moment, story: Story, stop: Stop) -> Iterator[Story]:
    """A last card may lie under the slapping hand, and its pile under the arm."""
    by, centre = stop.seen_at + actions.SLACK_SECONDS, list(moment.terms.layout.rows[None])
    yield story
    for way in chain(
        unseen.flights_landed(moment, story, by),
        unseen.tops_moved(moment, story, centre, by),
        unseen.strangers_landed(moment, story, centre, by),
    ):
        yield way
        yield from unseen.flights_landed(moment, way, by)
