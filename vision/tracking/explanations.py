"""The ways in which a story can account for a sight: by acting, or by disbelieving it."""

import math
from collections.abc import Iterator
from itertools import chain

from referee.cards import PLAYERS
from referee.events import Face
from referee.layout import Zone
from vision.table.sights import SAME_SPOT, Grip, Shown, Sight
from vision.tracking import actions
from vision.tracking.actions import LANDING_SECONDS, Taken
from vision.tracking.costs import CHANGED_IN_A_GAP, DEAREST, NEW_CARD, ODD_CIRCUMSTANCE, UNEXPLAINED
from vision.tracking.moment import ANY_OLD_CARD, BY, Moment, novelty
from vision.tracking.openings import redealt
from vision.tracking.places import zones_near
from vision.tracking.story import FACE_DOWN, PLAY_TRUST, UNCOUNTED, Act, Deed, Flight, Piece, Story, replaced
from vision.tracking.taking import takings

# No more cards than this leave one pile between two sights of it.
MOST_LIFTS = 2
# An arm is known only once it has moved. Until then, the place under it looks bare.
UNNOTICED_ARM_SECONDS = 0.5
# A landing that costs more than this is worth a search for a move that was missed before it.
SURPRISE = NEW_CARD + 2.0
MISTIMED, PERSISTENCE, HIDDEN_AT_FIRST = 1.5, 1.5, 2.8
# A finished pile is off the table within this time.
CLEARING_SECONDS = 8.0
SECOND_LOOK, REREADING = 1.0, 2.5
# A pile holds more or fewer backs than any way of dealing explains.
MISCOUNT = 5.5
# A card that is only partly covered is often reported beside the one on top.
PARTLY_COVERED = 1.0
# A false sight, like a move, must pay for being of this card rather than another.
WHICH_CARD = {"carried": ANY_OLD_CARD, "under another": math.log(3)}
# No unseen move costs less than this.
LEAST_UNSEEN = 3.0
# In card lengths: the furthest that a pile is pushed between two sights of it.
LONGEST_SLIDE = 1.6


def explanations(moment: Moment, story: Story, sight: Sight) -> Iterator[Story]:
    if story.has_in_view(sight):
        yield story.fork()  # a still picture counts once
        return
    zones, nearness = _zones(moment, story, sight)
    disbelieving = _disbelieving(moment, story, sight, [zone for zone, _ in zones], nearness)
    least, believing = disbelieving.cost, story.fork()
    yield disbelieving
    moment.pay(believing, sight.plainness, "believed")
    for number, (zone, cost) in enumerate(zones):
        there = believing.fork(cost)
        if sight.shown is not Shown.BARE:
            moment.pay(there, "offset in a row" if zone.owner else "offset in the centre", nearness)
        if there.cost > moment.limit:
            continue
        uncovered = list(_uncoverings(moment, there, zone, sight))
        ways = chain(uncovered, _found(moment, there, zone, sight))
        if sight.shown is Shown.FACE:
            ways = chain(
                ways, *(_arrivals(moment, timed, zone, sight, t) for timed, t in _times(moment, there, sight))
            )
        for way in ways:
            if way.cost <= moment.limit:
                is_foul = way.told is not story.told and way.told is not None and way.told.foul
                least = min(least, way.cost + SURPRISE * bool(is_foul))
                yield _showing(moment, way, zone, sight)
        ways = chain([_surprise(moment, there, zone, sight)] if number == 0 else [])
        if zone.has_backs and not uncovered and there.cost + SURPRISE < least:
            recounted = _recounted(moment, there, zone, sight)
            ways = chain(ways, *(_uncoverings(moment, each, zone, sight) for each in recounted))
        if sight.shown is Shown.FACE and there.cost + SURPRISE < min(least, moment.limit):
            ways = chain(ways, _arrivals_after_a_miss(moment, there, zone, sight))
        yield from (_showing(moment, way, zone, sight) for way in ways if way.cost <= moment.limit)
    yield from _slides(moment, believing, sight, [zone for zone, _ in zones])


def _zones(moment: Moment, story: Story, sight: Sight) -> tuple[list[tuple[Zone, float]], str]:
    if sight.shown is not Shown.BARE:
        zones, nearness = zones_near(story, moment.terms.layout, sight.place)
        return [pair for pair in zones if sight.shown is Shown.FACE or pair[0].owner], nearness
    places = ((zone, story.top(zone), story.places[zone.number]) for zone in moment.terms.layout.zones)
    here = [
        (zone, 0.0)
        for zone, top, home in places
        if home and abs(((top and top.place) or home) - sight.place) < SAME_SPOT
    ]
    return here, "on"


def _disbelieving(moment: Moment, story: Story, sight: Sight, zones: list[Zone], nearness: str) -> Story:
    card, after = sight.card, story.fork()
    if card is None:  # the hidden cards, or clutter, may lie where a pile could
        zones = [zone for zone in zones if story.piles[zone.number]]
    cleared_at, cleared = story.cleared
    is_cleared = sight.spells[0].due < cleared_at + CLEARING_SECONDS and any(
        card and p.card is card for p in cleared
    )
    if not zones and not is_cleared:
        after.cost += moment.idle_cost(sight)
        return after
    outcome = "stray"
    under = next(
        (zone for zone in zones for piece in story.piles[zone.number] if card and piece.card is card), None
    )
    if is_cleared or (under and actions.is_in_view(moment, story, under, sight.first_seen)):
        after.cost += PARTLY_COVERED
        return after
    if sight.shown is Shown.BARE and any((top := story.top(zone)) and top.face_up for zone in zones):
        outcome = "where a face lies"  # unlike a back, a face is not taken for the table
    elif under:
        outcome = "under another"
    elif card and (
        any(flight.piece.card is card for flight in story.air)
        or any(
            pile and pile[-1].card is card and not actions.is_in_view(moment, story, zone, sight.first_seen)
            for zone, pile in zip(moment.terms.layout.zones, story.piles, strict=True)
        )
    ):
        outcome = "carried"
    # A picture that the story has already disbelieved costs only as much as it has become plainer.
    since = max((story.changed_at[zone.number] for zone in zones), default=-math.inf)
    earlier = [spell for spell in sight.spells if spell.number < sight.number and spell.due > since]
    if earlier:
        paid = max(moment.terms.costs(spell.plainness, outcome) for spell in earlier)
        after.cost += max(moment.terms.costs(sight.plainness, outcome) - paid, 0)
        after.cost += PERSISTENCE * (len(earlier) == 1 and sight.grip is Grip.ALONE and sight.looks > 2)
    else:
        moment.pay(after, sight.plainness, outcome)
        if card:
            after.cost += WHICH_CARD.get(outcome) or (
                NEW_CARD + actions.TWIN if id(card) in story.shown else novelty(sight)
            )
            moment.pay(after, "offset when disbelieved", nearness)
    if nearness in ("off", "far"):  # it may be no part of the game, as a card in a player's hand is not
        after.cost = min(after.cost, story.cost + moment.idle_cost(sight) + ODD_CIRCUMSTANCE)
    return after


def _uncoverings(moment: Moment, story: Story, zone: Zone, sight: Sight) -> Iterator[Story]:
    """The sight is of what was already there, perhaps under cards that have gone."""
    way: Story | None = story
    for lifts in range(MOST_LIFTS + 1):
        if way is None or way.cost > moment.limit:
            break
        yield from _agreeing(moment, way, zone, sight)
        if way.flight_from(zone):
            # One hand carries one card, so the last must have come down before the next goes.
            for landed in actions.flights_landed(moment, way, sight.since) if lifts < MOST_LIFTS else ():
                if not landed.flight_from(zone) and (
                    again := actions.hold(moment, landed, zone, sight.since)
                ):
                    yield from _agreeing(moment, again, zone, sight)
            break
        way = actions.hold(moment, way, zone, sight.since)
    if sight.shown is Shown.BARE:
        yield from takings(moment, story, zone, sight.since)
    if sight.shown is Shown.BARE and zone.owner is None and len(story.piles[zone.number]) > 1:
        cleared = story.fork(moment.terms.prior.clear(story, zone))
        cleared.cleared = sight.since, story.piles[zone.number]
        cleared.restack(zone, (), sight.since)
        cleared.tell(Act(Deed.SEE, f"{moment.name}s", sight.since, zone, piece=Face.EMPTY))
        yield cleared


def _recounted(moment: Moment, story: Story, zone: Zone, sight: Sight) -> Iterator[Story]:
    assert zone.owner
    yield from redealt(moment, story, zone.owner)
    after, pile = story.fork(MISCOUNT), story.piles[zone.number]
    after.piles = replaced(story.piles, zone, (UNCOUNTED, *(piece for piece in pile if piece.face_up)))
    yield after


def _agreeing(moment: Moment, story: Story, zone: Zone, sight: Sight) -> Iterator[Story]:
    top, pile, t = story.top(zone), story.piles[zone.number], sight.since
    if top is None:
        if sight.shown is Shown.BARE:
            yield story.fork()
    elif top.uncounted and sight.shown is not Shown.FACE:
        if sight.shown is Shown.BARE or zone.has_backs:
            after, is_bare = story.fork(math.log(2)), sight.shown is Shown.BARE
            after.restack(zone, () if is_bare else (*pile, FACE_DOWN), t)
            _tell_sight(moment, after, zone, Face.EMPTY if is_bare else Face.DOWN, t)
            yield after
    elif sight.shown is Shown.BACK:
        if not top.face_up:
            yield story.fork()
    elif sight.shown is Shown.FACE and top.face_up:
        yield from _same_card(moment, story, zone, top, sight)
    elif sight.shown is Shown.FACE:
        assert story.chapter
        for card in moment.readings(sight):
            after = story.fork(math.log(2) * top.uncounted)
            piece = actions.new_piece(moment, after, card, sight, moment.name)
            moment.pay(after, "turn", "seen")
            reach = moment.reach(story.chapter.seating, sight.place, t - 1, t + LANDING_SECONDS)
            moment.pay(after, "hand at turn", "seen" if min(reach.values()) < BY else "none")
            actions.turn_up(moment, after, zone, piece, t)
            yield after


def _same_card(moment: Moment, story: Story, zone: Zone, top: Piece, sight: Sight) -> Iterator[Story]:
    for after, piece in _recognised(moment, story, top, sight):
        # A card that has not moved is seldom read one way and then another.
        after.cost += REREADING * bool(top.card and sight.card and top.card is not sight.card)
        if top.place is not None:
            shift = abs(top.place - sight.place)
            shifted = "still" if shift < 0.12 else "nudged" if shift < 0.4 else "pushed"
            moment.pay(after, "a card that stays", shifted)
        after.piles = replaced(after.piles, zone, (*after.piles[zone.number][:-1], piece))
        view = story.views[zone.number]
        was_lifted = (
            view and sight.bare_at > view.last_seen(sight.due - 1e-3) and len(story.piles[zone.number]) > 1
        )
        if view and was_lifted and zone.owner is None and abs(view.place - sight.place) < SAME_SPOT:
            yield from _handlings(moment, after, zone, view.last_seen(sight.due - 1e-3), sight)
            after = after.fork(MISCOUNT)
        yield after


def _handlings(moment: Moment, story: Story, zone: Zone, lifted: float, sight: Sight) -> Iterator[Story]:
    """The heap was off its place, and is back."""
    assert story.chapter
    for player in PLAYERS:
        outlook = moment.terms.prior.handle(story, player, zone)
        after = story.fork(outlook.cost)
        for t in (lifted, sight.since):
            hand = moment.presence(story.chapter.seating, player, sight.place, t - 0.5, t + 0.5)
            moment.pay(after, "hand at source", hand)
        act = Act(Deed.HANDLE, f"{moment.name}h", lifted + LANDING_SECONDS, zone, player, foul=outlook.foul)
        act.gist = player, outlook.foul
        after.tell(act)
        yield after


def _recognised(moment: Moment, story: Story, piece: Piece, sight: Sight) -> Iterator[tuple[Story, Piece]]:
    """This card gives the sight. If they disagree, either reading may be the wrong one."""
    read = sight.card
    if piece.card and story.cost + moment.misreading(sight, piece.card)[0] <= moment.limit:
        after = story.fork()
        moment.pay_reading(after, sight, piece.card)
        doubt = moment.doubt(sight) if read is piece.card else 0.0
        if doubt:  # a second look in another place is worth a little, as its faults are much the same
            plainer = sight if doubt > piece.doubt else piece.sight
            piece = piece._replace(sight=plainer, doubt=min(max(doubt, piece.doubt + SECOND_LOOK), DEAREST))
        yield after, piece
    elif piece.card is None and read is None:
        yield story.fork(), piece
    # A card that has been judged in the centre keeps its name, or its verdicts would no longer hold.
    if read and read is not piece.card and (piece.card is None or (piece.sight and not piece.landing)):
        cost = moment.misreading(piece.sight, read)[0] if piece.card and piece.sight else NEW_CARD
        if story.cost + cost <= moment.limit and story.chapter:
            after = story.fork(cost)
            if moment.terms.layout.decks == 1:
                moment.pay(after, "new card", "already shown" if id(read) in story.shown else "not yet shown")
            after.shown = after.shown - {id(piece.card)} | {id(read)}
            after.chapter = story.chapter._replace(renamed=(*story.chapter.renamed, (piece.token, read)))
            yield after, piece._replace(card=read, sight=sight, doubt=moment.doubt(sight))


def _times(moment: Moment, story: Story, sight: Sight) -> Iterator[tuple[Story, float]]:
    """When a card may have landed. Frames suggest too early a time if the card before looked like it."""
    if sight.since < story.cleared[0] < sight.first_seen and not any(story.piles):
        # It lay here before, in a pile that has gone.
        yield story, sight.first_seen - actions.SLACK_SECONDS
        return
    yield story, sight.since
    if sight.first_seen - sight.since > 2 * actions.SLACK_SECONDS:
        yield story.fork(MISTIMED), sight.first_seen - actions.SLACK_SECONDS


def _arrivals(moment: Moment, story: Story, zone: Zone, sight: Sight, t: float) -> Iterator[Story]:
    """The card has landed here, perhaps on one that came down unseen."""
    yield from _landings(moment, story, zone, sight, t)
    if story.cost + LEAST_UNSEEN < moment.limit:
        hidden = actions.tops_moved(moment, story, [] if zone.owner else [zone], t)
        if not zone.owner and actions.was_visited_twice(moment, story, zone, t):
            hidden = chain(hidden, actions.strangers_landed(moment, story, [zone], t))
        hidden = chain(hidden, takings(moment, story, zone, t, seen=False))
        for way in chain(actions.flights_landed(moment, story, t), hidden):
            yield from _landings(moment, way, zone, sight, t)


def _arrivals_after_a_miss(moment: Moment, story: Story, zone: Zone, sight: Sight) -> Iterator[Story]:
    """Some other move, of which nothing at all was seen, made way for this one."""
    t, layout = sight.since, moment.terms.layout
    zones = [each for each in layout.zones if not each.hidden]
    for way in chain(
        actions.tops_moved(moment, story, [each for each in zones if each.owner or each is not zone], t),
        actions.strangers_landed(
            moment, story, [each for each in zones if layout.discards or not each.owner], t
        ),
        actions.twins_landed(moment, story, t),
    ):
        yield from _landings(moment, way, zone, sight, t)
        if way.cost + LEAST_UNSEEN < moment.limit:
            for again in actions.flights_landed(moment, way, t):
                yield from _landings(moment, again, zone, sight, t)


def _landings(moment: Moment, story: Story, zone: Zone, sight: Sight, t: float) -> Iterator[Story]:
    story = story.fork()
    moment.pay(story, "landing in a row" if zone.owner else "landing in the centre", "seen")
    if story.cost > moment.limit or (story.flight_from(zone) and sight.card is None):
        return
    for taken in _shown_sources(moment, story, zone, sight, t):
        for after, piece in _recognised(moment, taken.story, taken.flight.piece, sight):
            if taken.flight.source is not zone:
                moment.pay(after, "lifted card", "moved")
            flight = taken.flight._replace(piece=piece)
            yield from actions.land(moment, Taken(after, flight, taken.buried), zone, t, sight.place)
    for taken in actions.unshown_sources(moment, story, t) if story.cost + NEW_CARD < moment.limit else ():
        for card in moment.readings(sight) if taken.flight.source is not zone else ():
            after = taken.story.fork()
            flight = taken.flight._replace(piece=actions.new_piece(moment, after, card, sight, moment.name))
            yield from actions.land(moment, Taken(after, flight), zone, t, sight.place)


def _shown_sources(moment: Moment, story: Story, target: Zone, sight: Sight, t: float) -> Iterator[Taken]:
    yield from (actions.from_air(story, flight) for flight in story.air)
    for zone, pile in zip(moment.terms.layout.zones, story.piles, strict=True):
        if zone is target or not pile:
            continue
        is_near_miss = story.cost + _mismatch(moment, pile[-1], sight) < moment.limit
        if pile[-1].face_up and is_near_miss and (taken := actions.lift(moment, story, zone, t)):
            yield taken
        buried = enumerate(pile[:-1] if zone.owner and sight.card else ())
        depth = next((n for n, piece in buried if piece.card is sight.card), None)
        if depth is not None and not story.flight_from(zone):
            after = story.fork()
            after.piles = replaced(story.piles, zone, pile[:depth] + pile[depth + 1 :])
            since = max(story.changed_at[zone.number], t - actions.UNSEEN_SECONDS / 2)
            yield Taken(after, Flight(pile[depth], zone, since, t), buried=True)


def _mismatch(moment: Moment, piece: Piece, sight: Sight) -> float:
    """The least that it can cost for this to be that card."""
    if piece.card is None or sight.card is None:
        return 0.0
    renaming = moment.misreading(piece.sight, sight.card)[0] if piece.sight else math.inf
    return min(moment.misreading(sight, piece.card)[0], renaming)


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
            after.places = replaced(after.places, zone, sight.place)
            yield _showing(moment, after, zone, sight)


def _found(moment: Moment, story: Story, zone: Zone, sight: Sight) -> Iterator[Story]:
    """A pile that has been under a hand ever since the table was found is one of its first."""
    chapter = story.chapter
    assert chapter
    was_bare = sight.bare_at > chapter.start + UNNOTICED_ARM_SECONDS
    is_unknown = story.places[zone.number] is None and not was_bare and not zone.spare
    may_be_there = chapter.joined or zone.has_backs
    if is_unknown and may_be_there and (sight.card or (sight.shown is Shown.BACK and zone.has_backs)):
        after = story.fork(HIDDEN_AT_FIRST)
        piece = actions.new_piece(moment, after, sight.card, sight, moment.name) if sight.card else FACE_DOWN
        after.restack(zone, (UNCOUNTED, piece), chapter.start)
        after.chapter = chapter._replace(founders=replaced(chapter.founders, zone, piece))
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
        after.shown -= {id(sight.card)}
        shown = actions.new_piece(moment, after, sight.card, sight, moment.name)
        pile = (*((UNCOUNTED,) if zone.owner else pile), shown)
    after.restack(zone, () if shown is Face.EMPTY else pile, t)
    after.air = tuple(f for f in story.air if f.source is not zone and f.piece.card is not sight.card)
    after.stale -= {zone.number}
    after.bear_out(-PLAY_TRUST)
    after.tell(Act(Deed.SEE, f"{moment.name}s", t, zone, piece=shown))
    return after


def _tell_sight(moment: Moment, story: Story, zone: Zone, shown: Piece | Face, t: float) -> None:
    act = Act(Deed.SEE, f"{moment.name}s", max(t, story.changed_at[zone.number]), zone, piece=shown)
    if flight := story.flight_from(zone):
        story.air = tuple(each._replace(then=act) if each is flight else each for each in story.air)
    else:
        story.tell(act)


def _showing(moment: Moment, story: Story, zone: Zone, sight: Sight) -> Story:
    """Notes that the pile is now as this sight shows it, and where."""
    assert story.chapter
    story.views = replaced(story.views, zone, sight)
    top, home = story.top(zone), story.places[zone.number]
    if zone.number in story.stale and sight.first_seen >= story.changed_at[zone.number]:
        story.stale -= {zone.number}
        if not (story.told and story.told.zone is zone and story.told.id.startswith(moment.name)):
            _tell_sight(moment, story, zone, story.shows(zone), sight.first_seen)
    if sight.shown is Shown.BARE:
        return story
    if top:
        story.piles = replaced(
            story.piles,
            zone,
            (
                *story.piles[zone.number][:-1],
                top._replace(place=sight.place, let_go=top.let_go or sight.grip > Grip.HELD),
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
