"""What hands do to cards: lift them, land them and turn them up."""

import math
from collections.abc import Iterator
from copy import copy
from itertools import islice
from typing import NamedTuple

from referee.cards import PLAYERS, Player
from referee.layout import Zone
from referee.prior import NEVER, Landing, Outlook, Step
from referee.verdicts import Rule
from vision.table.sights import Place, Shown
from vision.tracking.costs import MISSING_CARD, RIVALS_CARD, UNCONFIRMED
from vision.tracking.moment import BY, LANDING_SECONDS, ON, Moment
from vision.tracking.seating import CENTRE_WITHIN
from vision.tracking.story import FOUL_TRUST, PLAY_TRUST, Act, Deed, Flight, Piece, Story, replaced
from vision.tracking.two_hands import with_hands_counted

# Two piles' times may disagree by this much.
SLACK_SECONDS = 0.12
# How far back an unseen move is looked for.
UNSEEN_SECONDS = 3.0
# A fair move that costs more than this speaks against the game, rather than for it.
ODD_MOVE = 2.0
# A card that is still in the fingers may only be hovering, for this long.
HOVERING_SECONDS = 1.5
# Nobody lays a card, sees that it is wrong and picks it up again in less than this.
NOTICING_SECONDS = 0.7
# A card lands within this time of being picked up.
FETCHING_SECONDS = 1.0
# In card lengths: fingertips this near a heap may leave a card on it.
WITHIN_A_TOSS = 0.95
# Acts on one pile are kept in order by this much.
INSTANT = 0.002


class Taken(NamedTuple):
    """A card off its pile, and the story without it."""

    story: Story
    flight: Flight
    buried: bool = False


def last_seen(moment: Moment, story: Story, zone: Zone) -> float:
    """The pile was as the story has it until then."""
    view, changed = story.views[zone.number], story.changed_at[zone.number]
    return max(view.last_seen(moment.t), changed) if view else changed


def is_in_view(moment: Moment, story: Story, zone: Zone, t: float) -> bool:
    return last_seen(moment, story, zone) > t + SLACK_SECONDS


def lift(moment: Moment, story: Story, zone: Zone, t: float) -> Taken | None:
    """Takes a pile's face-up top card by this time, unless it was still seen to lie there."""
    top = story.top(zone)
    if top is None or not top.face_up or is_in_view(moment, story, zone, t) or story.flight_from(zone):
        return None
    flight, after = Flight(top, zone, min(last_seen(moment, story, zone), t), t), story.fork()
    if top.landing:  # a card that is only held over a pile, and then withdrawn, looks just like this
        let_go = _was_let_go(story, zone, top)
        moment.pay(after, "a played card that moves again", "was let go" if let_go else "was never let go")
        was_taken_back, stay = top.landing.source.owner is None, flight.last_seen - top.landing.t
        is_brief = t - top.landing.t < NOTICING_SECONDS or (not let_go and stay < HOVERING_SECONDS)
        if is_brief and not was_taken_back:
            doubt_its_landing(after, top, 0.5)  # it was as likely only held there
            after.puzzle = story.puzzle if zone.owner else (zone, flight.last_seen)
    rest = story.piles[zone.number][:-1]
    if rest and zone.owner is None:
        rest = (*rest[:-1], unconfirmed(rest[-1])._replace(let_go=True))
    after.restack(zone, rest, flight.last_seen)
    return Taken(after, flight)


def _was_let_go(story: Story, zone: Zone, top: Piece) -> bool:
    view = story.views[zone.number]
    return top.let_go or (view is not None and any(spell.is_let_go for spell in view.spells))


def unconfirmed(piece: Piece) -> Piece:
    """It is on top of a heap by reckoning, and has yet to be seen there."""
    return piece._replace(doubt=min(piece.doubt, UNCONFIRMED))


def doubt_its_landing(story: Story, piece: Piece, chance: float) -> None:
    """Any foul that was lately made with this card is only this likely to have been one."""
    for act in islice(story.acts(), 8):
        is_its_foul = act.foul and isinstance(act.piece, Piece) and act.piece.token == piece.token
        if is_its_foul and act.gist in story.beliefs:
            story.beliefs = {**story.beliefs, act.gist: story.beliefs[act.gist] * chance}


def hold(moment: Moment, story: Story, zone: Zone, t: float) -> Story | None:
    """The top card has gone from its pile, and has not been seen to land."""
    if not (taken := lift(moment, story, zone, t)):
        return None
    after, flight, _ = taken
    assert after.chapter
    place = flight.piece.place or story.places[zone.number] or 0j
    reach = moment.reach(
        after.chapter.seating, place, flight.last_seen - LANDING_SECONDS, t + LANDING_SECONDS
    )
    moment.pay(after, "hand at lift", "seen" if min(reach.values()) < BY else "none")
    near, landing = [player for player in PLAYERS if reach[player] < BY], flight.piece.landing
    is_due_back = landing is not None and landing.disputed
    owner = zone.owner or (landing.player if landing and is_due_back else None)
    # Else a story could put off paying for a card out of the centre, by leaving it in the air.
    deposit = 0.0 if zone.owner or is_due_back else moment.terms.costs("lifted card", "put back")
    after.air += (flight._replace(holder=near[0] if len(near) == 1 else owner, deposit=deposit),)
    after.cost += deposit
    return after


def from_air(story: Story, flight: Flight) -> Taken:
    after = story.fork(-flight.deposit)
    after.air = tuple(each for each in story.air if each is not flight)
    return Taken(after, flight)


def unshown_sources(moment: Moment, story: Story, t: float) -> Iterator[Taken]:
    """Each place from which a card may come whose face was not seen there."""
    for zone in moment.terms.layout.zones:
        if zone.hidden:
            yield Taken(story.fork(), Flight(Piece(), zone, t - UNSEEN_SECONDS, t))
            continue
        top = story.top(zone)
        if top is None or top.face_up or not zone.owner or story.flight_from(zone):
            continue
        after = story.fork()
        moment.pay(after, "turn", "unseen")
        after.cost -= _paid_for_its_absence(moment, story, zone, t)
        if after.cost < moment.limit:
            since = min(max(story.changed_at[zone.number], t - UNSEEN_SECONDS / 2), t)
            after.restack(zone, story.piles[zone.number][: None if top.uncounted else -1], since)
            yield Taken(after, Flight(Piece(), zone, since, t))


def _paid_for_its_absence(moment: Moment, story: Story, zone: Zone, t: float) -> float:
    """The story has had to disbelieve that this pile's last card had just gone, if its place showed bare."""
    place, since = story.places[zone.number], max(story.changed_at[zone.number], t - FETCHING_SECONDS)
    if sum(not piece.uncounted for piece in story.piles[zone.number]) > 1 or place is None:
        return 0.0
    bare = (
        each
        for each in moment.evidence.sights.at(place, since)
        if each.shown is Shown.BARE and each.spells[0] is each
    )
    paid = (moment.terms.costs(each.plainness, "stray") for each in bare if since < each.due < moment.t)
    return max(paid, default=0.0)


def land(
    moment: Moment, taken: Taken, target: Zone, t: float, place: Place, by: Player | None = None
) -> Iterator[Story]:
    """The card lands, by either player's hand; or `by` one whose hand has been paid for."""
    story, flight, buried = taken
    assert story.chapter
    source = flight.source
    if story.cost > moment.limit or story.flight_from(target):
        return
    if source is target:
        yield from _put_back(moment, story, flight, t)
        return
    t = max(t, story.changed_at[target.number] + INSTANT, story.changed_at[source.number] + 2 * INSTANT)
    for player in (by,) if by else PLAYERS:
        if source.hidden and player is not source.owner:
            continue
        via_centre = source.hidden and player in _at_the_centres_backs(moment, story, t)
        step = Step(t, player, flight.piece, source, target, buried, via_centre)
        outlook = moment.terms.prior.move(story, step)
        if outlook.disputed and outlook.grounds and not target.owner:
            outlook = outlook._replace(excuse=min(outlook.excuse, _card_beneath(moment, story, step)))
        cost, chance = price(outlook)
        if story.cost + cost > moment.limit:
            continue
        after = story.fork(cost)
        if not by:
            moment.pay_laying(after, player, place, t)
        if not source.hidden:
            start = max(flight.last_seen - LANDING_SECONDS, t - 2 * UNSEEN_SECONDS)
            if player in story.landed and outlook.foul is not Rule.ONE_AT_A_TIME:
                start = max(start, min(story.landed[player][0], flight.missed) - LANDING_SECONDS / 2)
            origin = flight.piece.place or story.places[source.number] or place
            moment.pay_fetching(after, player, source, origin, (start, min(t, flight.missed) + SLACK_SECONDS))
        elif not by:
            moment.pay_drawing(after, player, place, t)
        is_busy = story.holds_a_card(player, t)
        moment.pay(after, "a second card in hand", "yes" if is_busy else "no")
        # A missing card, or a stray one, may have come down unseen and made this move fair.
        puzzle = story.puzzle[0] if abs(t - story.puzzle[1]) < UNSEEN_SECONDS / 2 else None
        if outlook.foul and (puzzle is source or (outlook.grounds and (is_busy or puzzle is target))):
            chance /= 2
        if outlook.foul is Rule.OUT_OF_TURN and _may_have_discarded(story, player.opponent):
            chance /= 2
        if after.cost <= moment.limit:
            for each in with_hands_counted(moment, after, player, flight, t, place, outlook.foul):
                _lay(moment, each, step, flight, outlook, chance)
                each.landed = {**each.landed, player: (t, place)}
                yield each


def _may_have_discarded(story: Story, player: Player) -> bool:
    """Since the last move, a card that the story leaves out has been seen to lie in this player's row."""
    zone, seen_at = story.puzzle
    return zone is not None and zone.owner is player and all(t < seen_at for t, _ in story.landed.values())


def _at_the_centres_backs(moment: Moment, story: Story, t: float) -> set[Player]:
    """Whose fingers have just been on face-down cards that lie in line with the heaps."""
    assert story.chapter
    seating, heaps = story.chapter.seating, [story.places[z.number] for z in moment.terms.layout.rows[None]]
    return {
        player
        for back in moment.backs
        if abs(seating.depth(back)) < CENTRE_WITHIN and all(abs(back - heap) > ON for heap in heaps if heap)
        for player, reach in moment.reach(seating, back, t - FETCHING_SECONDS, t - LANDING_SECONDS).items()
        if reach < ON
    }


def _card_beneath(moment: Moment, story: Story, step: Step) -> float:
    """The cost of a card having landed unseen on this heap, just before, and made the move fair."""
    assert story.chapter
    heap, place = step.target, story.places[step.target.number]
    for flight in story.air:
        linked = story.fork()
        linked.restack(heap, (*story.piles[heap.number], flight.piece), step.t)
        if flight.last_seen < step.t and not moment.terms.prior.move(linked, step).foul:
            first = Step(flight.missed, flight.holder or step.player, flight.piece, flight.source, heap)
            if moment.terms.prior.move(story, first).foul is not Rule.RANK:
                return MISSING_CARD
    start = max(last_seen(moment, story, heap), story.changed_at[heap.number] + LANDING_SECONDS)
    visits = moment.visits(story.chapter.seating, place, start, moment.shown_at) if place else []
    has_rival_come = any(each.player is not step.player and each.distance < WITHIN_A_TOSS for each in visits)
    return RIVALS_CARD if has_rival_come else NEVER


def price(outlook: Outlook) -> tuple[float, float]:
    """What an action costs, and the chance that its foul is real rather than a misreading."""
    if outlook.foul is None or outlook.cost == NEVER:
        return outlook.cost, 1.0
    doubts = [each.doubt for each in outlook.grounds if isinstance(each, Piece)]
    # A misread card would have fitted about as often as not: players choose cards that do.
    guilty, innocent = (
        math.exp(-outlook.cost),
        sum(math.exp(-c - 1) for c in doubts) + math.exp(-outlook.excuse),
    )
    return max(-math.log(guilty + innocent) - outlook.paid, 0), guilty / (guilty + innocent)


def _lay(moment: Moment, story: Story, step: Step, flight: Flight, outlook: Outlook, chance: float) -> None:
    t, player, _, source, target = step[:5]
    piece, last = flight.piece, flight.piece.landing
    # A disputed card that is moved on still belongs where it first came from.
    home = last.source if last and last.disputed and not source.owner else source
    if (
        flight.then is None
        and not source.hidden
        and not piece.landing
        and piece.token.startswith(moment.name)
    ):
        story.tell(Act(Deed.TURN, f"{piece.token}t", t - INSTANT, source, source.owner, piece))
    move = Act(Deed.MOVE, _act_id(moment, story), t, target, player, piece, source, outlook.foul)
    # A foul that rests on other cards is the same call, whichever move brings it to light.
    is_about_others = outlook.grounds and piece not in outlook.grounds
    move.gist = outlook.foul if is_about_others else (player, id(piece.card), target.owner, outlook.foul)
    story.bear_out(-FOUL_TRUST * bool(outlook.paid))  # it counts against the game only once
    story.tell(move, chance)
    # Where the cards are dealt face up, one from a hidden place may be any card, and shows nothing.
    if not (outlook.foul or target.owner or (source.hidden and moment.terms.layout.dealt)):
        story.bear_out(PLAY_TRUST)
    if not outlook.foul and outlook.cost > ODD_MOVE:
        story.bear_out(-PLAY_TRUST)
    if last and last.disputed and target is last.source:  # the players agree that it was wrong
        story.bear_out(-FOUL_TRUST)
    _tell_deferred(story, flight, t)
    story.state = outlook.state
    story.changed_at = replaced(story.changed_at, source, t + INSTANT * bool(flight.then))
    if target.hidden:
        return
    under = story.top(target)
    is_rivals = under and under.landing and under.landing.player is not player
    if under and is_rivals and not _was_let_go(story, target, under):
        doubt_its_landing(story, under, 0.5)  # it may only have been held there, with this slid beneath
    landing = Landing(player, t, home, outlook.disputed, outlook.value, moment.shown_at - SLACK_SECONDS)
    landed = piece._replace(landing=landing, place=None, let_go=False)
    pile = (*story.piles[target.number], landed)
    story.restack(target, () if outlook.clears else pile, t)
    if outlook.clears:
        story.cleared = t, pile


def _act_id(moment: Moment, story: Story) -> str:
    earlier = sum(act.deed is Deed.MOVE and act.id.startswith(moment.name) for act in islice(story.acts(), 8))
    return f"{moment.name}m{earlier or ''}"


def _tell_deferred(story: Story, flight: Flight, t: float) -> None:
    if flight.then:
        turn = copy(flight.then)
        turn.t = max(turn.t, t + INSTANT)
        story.tell(turn)


def _put_back(moment: Moment, story: Story, flight: Flight, t: float) -> Iterator[Story]:
    if flight.then is None and flight.piece.token and not flight.piece.token.startswith(moment.name):
        after = story.fork()
        moment.pay(after, "lifted card", "put back")
        after.restack(flight.source, (*story.piles[flight.source.number], flight.piece), t)
        yield after


def turn_up(moment: Moment, story: Story, zone: Zone, piece: Piece, t: float) -> None:
    """The top card, or whatever was not counted there, is this one."""
    pile, flight = story.piles[zone.number], story.flight_from(zone)
    t = max(t, story.changed_at[zone.number] + INSTANT)
    story.restack(zone, (*pile[: None if pile[-1].uncounted else -1], piece), t)
    turn = Act(Deed.TURN if zone.owner else Deed.SEE, f"{piece.token}t", t, zone, zone.owner, piece)
    if flight:
        story.air = tuple(each._replace(then=turn) if each is flight else each for each in story.air)
    else:
        story.tell(turn)
