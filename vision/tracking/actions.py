"""What hands do to cards: lift them, land them and turn them up, seen or unseen."""

import math
from collections.abc import Iterable, Iterator
from copy import copy
from itertools import islice
from typing import NamedTuple

from referee.cards import PLAYERS, Card, Player
from referee.layout import Zone
from referee.prior import NEVER, Landing, Outlook, Step
from vision.table.sights import Place, Sight
from vision.tracking.costs import DEAREST, NEW_CARD
from vision.tracking.moment import BY, ON, Moment, novelty
from vision.tracking.story import PLAY_TRUST, Act, Deed, Flight, Piece, Story, replaced
from vision.tracking.two_hands import with_hands_counted

# Two piles' times may disagree by this much.
SLACK_SECONDS = 0.12
# A hand is at a card within this time of its landing.
LANDING_SECONDS = 0.22
# How far back an unseen move is looked for.
UNSEEN_SECONDS = 3.0
# With two decks, a card that has shown once is this much less likely than others to come again.
TWIN = math.log(4)
# Most visits to a pile bring a card, so a story that has one bring nothing is this much the less likely.
EXPLAINED_VISIT = 1.4
# A fair move that costs more than this speaks against the game, rather than for it.
ODD_MOVE = 2.0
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
        view = story.views[zone.number]
        let_go = top.let_go or (view is not None and any(spell.grip for spell in view.spells))
        moment.pay(after, "a played card that moves again", "was let go" if let_go else "was never let go")
    after.restack(zone, story.piles[zone.number][:-1], flight.last_seen)
    return Taken(after, flight)


def hold(moment: Moment, story: Story, zone: Zone, t: float) -> Story | None:
    """The top card has gone from its pile, and has not been seen to land."""
    if not (taken := lift(moment, story, zone, t)):
        return None
    after, flight, _ = taken
    assert after.chapter
    after.air = (*after.air, flight)
    place = flight.piece.place or story.places[zone.number] or 0j
    reach = moment.reach(
        after.chapter.seating, place, flight.last_seen - LANDING_SECONDS, t + LANDING_SECONDS
    )
    moment.pay(after, "hand at lift", "seen" if min(reach.values()) < BY else "none")
    return after


def from_air(story: Story, flight: Flight) -> Taken:
    after = story.fork()
    after.air = tuple(each for each in story.air if each is not flight)
    return Taken(after, flight)


def new_piece(moment: Moment, story: Story, card: Card | None, sight: Sight | None, token: str) -> Piece:
    """A card shows its face for the first time. The story pays for which card it is."""
    if card:
        story.cost += (
            novelty(sight) if sight and card is sight.card and id(card) not in story.shown else NEW_CARD
        )
        if moment.terms.layout.decks == 1:
            moment.pay(story, "new card", "already shown" if id(card) in story.shown else "not yet shown")
            story.cost += 2 * TWIN * any(pile and pile[-1].card is card for pile in story.piles)
        elif id(card) in story.shown:
            story.cost += TWIN
        story.shown |= {id(card)}
    elif sight:
        moment.pay(story, "new face", "unread")
    if card and sight:
        moment.pay(story, "new face", "read")
        moment.pay_reading(story, sight, card)
    return Piece(card, True, False, None, token, sight, None, moment.doubt(sight) if sight else 0.0)


def unshown_sources(moment: Moment, story: Story, t: float) -> Iterator[Taken]:
    """Each place from which a card may come whose face was not seen there."""
    for zone in moment.terms.layout.zones:
        if zone.hidden:
            yield Taken(story.fork(), Flight(Piece(), zone, t, t))
            continue
        top = story.top(zone)
        if top is None or top.face_up or not zone.owner or story.flight_from(zone):
            continue
        after = story.fork()
        moment.pay(after, "turn", "unseen")
        if after.cost < moment.limit:
            since = min(max(story.changed_at[zone.number], t - UNSEEN_SECONDS / 2), t)
            after.restack(zone, story.piles[zone.number][: None if top.uncounted else -1], since)
            yield Taken(after, Flight(Piece(), zone, since, t))


def land(
    moment: Moment, taken: Taken, target: Zone, t: float, place: Place, by: Player | None = None
) -> Iterator[Story]:
    """The card lands, by either player's hand; or `by` one whose hand has been paid for."""
    story, flight, buried = taken
    assert story.chapter
    seating, source = story.chapter.seating, flight.source
    if story.cost > moment.limit or story.flight_from(target):
        return
    if source is target:
        yield from _put_back(moment, story, flight, t)
        return
    t = max(t, story.changed_at[target.number] + INSTANT, story.changed_at[source.number] + 2 * INSTANT)
    for player in (by,) if by else PLAYERS:
        if source.hidden and player is not source.owner:
            continue
        outlook = moment.terms.prior.move(story, Step(t, player, flight.piece, source, target, buried))
        cost, chance = price(outlook)
        if story.cost + cost > moment.limit:
            continue
        after = story.fork(cost)
        if not by:
            hand = moment.presence(seating, player, place, t - LANDING_SECONDS, t + LANDING_SECONDS)
            moment.pay(after, "hand at landing", hand)
        if not source.hidden:
            start = max(flight.last_seen - LANDING_SECONDS, t - 2 * UNSEEN_SECONDS)
            origin = flight.piece.place or story.places[source.number] or place
            hand = moment.presence(seating, player, origin, start, min(t, flight.missed) + SLACK_SECONDS)
            moment.pay(after, "hand at source", hand)
        is_busy = any(each.source.owner is player and each.missed < t for each in story.air)
        moment.pay(after, "a second card in hand", "yes" if is_busy else "no")
        if after.cost <= moment.limit:
            for each in with_hands_counted(moment, after, player, flight, t, place, outlook.foul):
                _lay(moment, each, Step(t, player, flight.piece, source, target), flight, outlook, chance)
                each.landed = {**each.landed, player: (t, place)}
                yield each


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
    return -math.log(guilty + innocent), guilty / (guilty + innocent)


def _lay(moment: Moment, story: Story, step: Step, flight: Flight, outlook: Outlook, chance: float) -> None:
    t, player, _, source, target, _ = step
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
    gist = player, id(piece.card), target.owner, outlook.foul
    move = Act(Deed.MOVE, _act_id(moment, story), t, target, player, piece, source, outlook.foul)
    move.gist = gist
    story.tell(move, chance)
    # Where the cards are dealt face up, one from a hidden place may be any card, and shows nothing.
    if not (outlook.foul or target.owner or (source.hidden and moment.terms.layout.dealt)):
        story.bear_out(PLAY_TRUST)
    if not outlook.foul and outlook.cost > ODD_MOVE:
        story.bear_out(-PLAY_TRUST)
    _tell_deferred(story, flight, t)
    story.state = outlook.state
    story.changed_at = replaced(story.changed_at, source, t + INSTANT * bool(flight.then))
    if target.hidden:
        return
    landed = piece._replace(
        landing=Landing(player, t, home, outlook.disputed, outlook.value), place=None, let_go=False
    )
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


def land_unseen(moment: Moment, taken: Taken, target: Zone, by: float) -> Iterator[Story]:
    """The card landed before this time, under a hand, and has not shown there."""
    story, flight, _ = taken
    assert story.chapter
    place = story.places[target.number]
    if place is None or (target.spare and not story.piles[target.number]):
        return
    hidden_from = last_seen(moment, story, target) - SLACK_SECONDS
    start = max(hidden_from, flight.last_seen + SLACK_SECONDS * bool(flight.piece.token), by - UNSEEN_SECONDS)
    choice = "landing in a row" if target.owner else "landing in the centre"
    if start >= by or story.cost + moment.terms.costs(choice, "unseen") - EXPLAINED_VISIT > moment.limit:
        return
    visits = moment.visits(story.chapter.seating, place, start, by + SLACK_SECONDS)[-3:]
    owner = flight.source.owner
    if owner and flight.missed < by and all(player is not owner for player, _, _ in visits):
        visits = [*visits, (owner, (start + by) / 2, math.inf)]  # a hand can be missed, too
    for player, t, distance in visits:
        after = story.fork(-EXPLAINED_VISIT * (distance < ON))
        moment.pay(after, choice, "unseen")
        moment.pay(
            after, "hand at an unseen landing", "on" if distance < ON else "by" if distance < BY else "none"
        )
        yield from land(moment, Taken(after, flight), target, min(t, by - 10 * INSTANT), place, player)


def open_to_landings(moment: Moment, story: Story, zones: Iterable[Zone], by: float) -> list[Zone]:
    """Those that have been out of sight, with a hand at them."""
    assert story.chapter
    return [
        zone
        for zone in zones
        if (place := story.places[zone.number]) is not None
        and (start := max(last_seen(moment, story, zone) - SLACK_SECONDS, by - UNSEEN_SECONDS)) < by
        and moment.visits(story.chapter.seating, place, start, by + SLACK_SECONDS)
    ]


def was_visited_twice(moment: Moment, story: Story, zone: Zone, by: float) -> bool:
    """Whether some hand came by the hidden pile, besides the one that has now laid a card on it."""
    place, start = (
        story.places[zone.number],
        max(last_seen(moment, story, zone) - SLACK_SECONDS, by - UNSEEN_SECONDS),
    )
    assert story.chapter
    return (
        place is not None and len(moment.visits(story.chapter.seating, place, start, by + SLACK_SECONDS)) > 1
    )


def flights_landed(moment: Moment, story: Story, by: float) -> Iterator[Story]:
    """Each way in which one of the cards in the air may have come down unseen."""
    zones = moment.terms.layout.zones if story.air else ()
    targets = [z for z in zones if not z.owner or open_to_landings(moment, story, [z], by)]
    for flight in story.air:
        taken = from_air(story, flight)
        for target in targets:
            yield from land_unseen(moment, taken, target, by)
        landing = flight.piece.landing
        if landing and landing.disputed and landing.source.hidden and flight.missed < by - LANDING_SECONDS:
            yield from land(
                moment, taken, landing.source, by - LANDING_SECONDS, flight.piece.place or 0j, landing.player
            )


def slipped_under(moment: Moment, taken: Taken) -> Iterator[Story]:
    """A card that went missing landed just before another, which hid it. That one is then weighed again."""
    story, flight, _ = taken
    for zone in moment.terms.layout.rows[None] if flight.source.owner else ():
        top, pile = story.top(zone), story.piles[zone.number]
        if top is None or top.landing is None or story.flight_from(zone):
            continue
        player, t, source = top.landing[:3]
        if not flight.last_seen < t < flight.missed + UNSEEN_SECONDS / 2:
            continue
        before = story.fork()
        moment.pay(before, "landing in the centre", "unseen")
        before.piles = replaced(story.piles, zone, pile[:-1])
        before.changed_at = replaced(replaced(story.changed_at, zone, 0.0), flight.source, 0.0)
        when, place = max(t - LANDING_SECONDS, (flight.last_seen + t) / 2), story.places[zone.number] or 0j
        for after in land(moment, Taken(before, flight), zone, when, place, flight.source.owner):
            outlook = moment.terms.prior.move(
                after, Step(t, player, top._replace(landing=None), source, zone)
            )
            after.cost += outlook.cost
            covering = top._replace(
                landing=top.landing._replace(disputed=outlook.disputed, value=outlook.value)
            )
            after.piles = replaced(after.piles, zone, (*after.piles[zone.number], covering))
            after.views, after.changed_at, after.landed = story.views, story.changed_at, story.landed
            yield after


def tops_moved(moment: Moment, story: Story, targets: list[Zone], by: float) -> Iterator[Story]:
    """Each way in which a card may have gone from one hidden pile to another."""
    targets = open_to_landings(moment, story, targets, by)
    for source in moment.terms.layout.zones if targets else ():
        if taken := lift(moment, story, source, by - 2 * SLACK_SECONDS):
            for target in targets:
                if target is not source:
                    yield from land_unseen(moment, taken, target, by)


def strangers_landed(moment: Moment, story: Story, targets: list[Zone], by: float) -> Iterator[Story]:
    """Each way in which a card may have landed that never showed, or only as an index under the next."""
    token = f"{moment.name}u"
    targets = open_to_landings(moment, story, targets, by)
    for taken in unshown_sources(moment, story, by) if targets else ():
        for target in targets:
            place = story.places[target.number]
            glimpsed = [
                card
                for card, (t, where) in moment.evidence.sights.buried.items()
                if place and t > by and abs(where - place) < 1 and id(card) not in story.shown
            ]
            for card in [*glimpsed[:2], None]:
                after = taken.story.fork()
                moment.pay(after, "card never on show", "glimpsed" if card else "unknown")
                after.shown |= {id(card)}
                piece = Piece(card, True, token=token, doubt=DEAREST / 2 if card else 0.0)
                yield from land_unseen(moment, Taken(after, taken.flight._replace(piece=piece)), target, by)


def twins_landed(moment: Moment, story: Story, by: float) -> Iterator[Story]:
    """With two decks, a card laid squarely on its twin changes nothing that can be seen."""
    assert story.chapter
    layout = moment.terms.layout
    for target in layout.zones if layout.decks > 1 else ():
        top, place = story.top(target), story.places[target.number]
        if top is None or top.card is None or place is None or target.title:
            continue
        start = story.changed_at[target.number] + 2 * LANDING_SECONDS
        for player, t, _ in moment.visits(story.chapter.seating, place, start, by - LANDING_SECONDS)[-2:]:
            after = story.fork(NEW_CARD + TWIN)
            twin = top._replace(landing=None, token=f"{moment.name}w")
            flight = Flight(twin, layout.zone(player, layout.hidden_source), t, t)
            yield from land(moment, Taken(after, flight), target, t, place, player)
