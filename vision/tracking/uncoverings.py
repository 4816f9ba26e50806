"""A sight is of what was already on its pile, perhaps under cards that have gone."""

import math
from collections.abc import Iterator

from referee.cards import PLAYERS
from referee.events import Face
from referee.layout import Zone
from vision.table.sights import SAME_SPOT, Shown, Sight
from vision.tracking import actions, unseen
from vision.tracking.identities import new_piece, recognised
from vision.tracking.moment import BY, LANDING_SECONDS, Moment
from vision.tracking.openings import redealt
from vision.tracking.story import FACE_DOWN, UNCOUNTED, Act, Deed, Piece, Story, replaced
from vision.tracking.taking import takings

# No more cards than this leave one pile between two sights of it.
MOST_LIFTS = 2
REREADING = 2.5
# A pile holds more or fewer backs than any way of dealing explains.
MISCOUNT = 5.5
# Every story paid to disbelieve that a heap's place was bare. One in which it was lifted gets this back.
TRULY_BARE = 2.5


def uncoverings(moment: Moment, story: Story, zone: Zone, sight: Sight) -> Iterator[Story]:
    way: Story | None = story
    # A card that lay beneath can seem to have been there all along, though the one above it showed since.
    was_covered = story.top(zone) and actions.is_in_view(moment, story, zone, sight.since)
    gone_by = sight.first_seen if was_covered else sight.since
    for lifts in range(MOST_LIFTS + 1):
        if way is None or way.cost > moment.limit:
            break
        yield from _agreeing(moment, way, zone, sight)
        if way.flight_from(zone):
            # One hand carries one card, so the last must have come down before the next goes.
            for landed in unseen.flights_landed(moment, way, gone_by) if lifts < MOST_LIFTS else ():
                if not landed.flight_from(zone) and (again := actions.hold(moment, landed, zone, gone_by)):
                    yield from _agreeing(moment, again, zone, sight)
            break
        way = actions.hold(moment, way, zone, gone_by)
    if sight.shown is Shown.BARE:
        yield from takings(moment, story, zone, sight.since)
    if sight.shown is Shown.BARE and zone.owner is None and len(story.piles[zone.number]) > 1:
        cleared = story.fork(moment.terms.prior.clear(story, zone))
        cleared.cleared = sight.since, story.piles[zone.number]
        cleared.restack(zone, (), sight.since)
        cleared.tell(Act(Deed.SEE, f"{moment.name}s", sight.since, zone, piece=Face.EMPTY))
        yield cleared


def recounts(moment: Moment, story: Story, zone: Zone, sight: Sight) -> Iterator[Story]:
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
            tell_sight(moment, after, zone, Face.EMPTY if is_bare else Face.DOWN, t)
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
            piece = new_piece(moment, after, card, sight, moment.name)
            moment.pay(after, "turn", "seen")
            reach = moment.reach(story.chapter.seating, sight.place, t - 1, sight.due + LANDING_SECONDS)
            moment.pay(after, "hand at turn", "seen" if min(reach.values()) < BY else "none")
            actions.turn_up(moment, after, zone, piece, t)
            yield after


def _same_card(moment: Moment, story: Story, zone: Zone, top: Piece, sight: Sight) -> Iterator[Story]:
    for after, piece in recognised(moment, story, top, sight):
        # A card that has not moved is seldom read one way and then another.
        after.cost += REREADING * bool(top.card and sight.card and top.card is not sight.card)
        if top.place is not None:
            shift = abs(top.place - sight.place)
            shifted = "still" if shift < 0.12 else "nudged" if shift < 0.4 else "pushed"
            moment.pay(after, "a card that stays", shifted)
        kept = _contradicted(moment, after, piece, sight) if piece.landing else piece
        after.piles = replaced(after.piles, zone, (*after.piles[zone.number][:-1], kept))
        view = story.views[zone.number]
        was_lifted = (
            view and sight.bare_at > view.last_seen(sight.due - 1e-3) and len(story.piles[zone.number]) > 1
        )
        if view and was_lifted and zone.owner is None and abs(view.place - sight.place) < SAME_SPOT:
            lifted = view.last_seen(sight.due - 1e-3)
            yield from _handlings(moment, after.fork(-TRULY_BARE), zone, lifted, sight)
            after = after.fork(MISCOUNT - TRULY_BARE)
        yield after


def _contradicted(moment: Moment, story: Story, piece: Piece, sight: Sight) -> Piece:
    """A played card keeps the name that it was judged by, though either reading may be the wrong one."""
    if not (piece.sight and piece.card and sight.card) or piece.card.rank is sight.card.rank:
        return piece
    lead = moment.misreading(piece.sight, sight.card)[0] - moment.misreading(sight, piece.card)[0]
    actions.doubt_its_landing(story, piece, 1 / (1 + math.exp(-lead)))
    return piece._replace(doubt=min(piece.doubt, max(lead, 0.0)))


def _handlings(moment: Moment, story: Story, zone: Zone, lifted: float, sight: Sight) -> Iterator[Story]:
    """The heap was off its place, and is back."""
    assert story.chapter
    for player in PLAYERS:
        outlook = moment.terms.prior.handle(story, player, zone)
        after = story.fork(outlook.cost)
        for t in (lifted, sight.since):
            moment.pay_fetching(after, player, zone, sight.place, (t - 0.5, t + 0.5))
        act = Act(Deed.HANDLE, f"{moment.name}h", lifted + LANDING_SECONDS, zone, player, foul=outlook.foul)
        act.gist = player, outlook.foul
        after.tell(act)
        yield after


def tell_sight(moment: Moment, story: Story, zone: Zone, shown: Piece | Face, t: float) -> None:
    act = Act(Deed.SEE, f"{moment.name}s", max(t, story.changed_at[zone.number]), zone, piece=shown)
    if flight := story.flight_from(zone):
        story.air = tuple(each._replace(then=act) if each is flight else each for each in story.air)
    else:
        story.tell(act)
