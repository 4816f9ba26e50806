"""What it costs a story to leave a sight out: as a card in a hand, one beneath another, or a phantom."""

import math
from collections.abc import Iterator

from referee.layout import Zone
from vision.table.sights import PLAIN_LOOKS, SPELL_LOOKS, Grip, Shown, Sight
from vision.tracking import actions
from vision.tracking.costs import NEW_CARD, ODD_CIRCUMSTANCE
from vision.tracking.identities import TWIN
from vision.tracking.moment import ANY_OLD_CARD, MOVED, Moment, novelty
from vision.tracking.story import FOUL_TRUST, Piece, Story

PERSISTENCE = 1.5
# A finished pile is off the table within this time.
CLEARING_SECONDS = 8.0
# A card that is only partly covered is often reported beside the one on top.
PARTLY_COVERED = 1.0
# The cards of a fan show within this time of each other, and this many card lengths.
FAN_SECONDS, FAN_WIDTH = 2.0, 0.8
# A played card may be lifted to be squared, but to carry it over a player's row is all but to take it back.
CARRIED_OFF = 5.0
# A false sight, like a move, must pay for being of this card rather than another.
WHICH_CARD = {"carried": ANY_OLD_CARD, "under another": math.log(3)}


def disbelieved(moment: Moment, story: Story, sight: Sight, near: dict[Zone, float], nearness: str) -> Story:
    """`near` gives the zones that a card here may be in, and what its offset from each costs."""
    card, after, zones = sight.card, story.fork(), list(near)
    if card is None:  # the hidden cards, or clutter, may lie where a pile could
        zones = [zone for zone in zones if story.piles[zone.number]]
    cleared_at, cleared = story.cleared
    heaps = zones
    if moment.terms.layout.decks > 1 and zones and sight.is_let_go:  # else a twin would never be believed
        heaps, cleared = zones[:1], () if zones[0].owner else cleared[-2:]
    is_cleared = sight.spells[0].due < cleared_at + CLEARING_SECONDS and any(
        card and p.card is card for p in cleared
    )
    if not zones and not is_cleared:
        after.cost += moment.idle_cost(sight)
        # A card that is laid where this game has no pile speaks for another game.
        if card and sight.spells[0] is sight and sight.grip is Grip.ALONE and sight.looks >= PLAIN_LOOKS:
            after.bear_out(FOUL_TRUST * (story.chapter is not None and sight.since > story.chapter.start))
        return after
    # Players hold their cards over their own piles, and seldom over the centre.
    is_on_a_heap = sight.shown is Shown.FACE and zones[:1] and not zones[0].owner
    outcome = "stray in the centre" if is_on_a_heap else "stray"
    under = next(
        (zone for zone in heaps for piece in story.piles[zone.number][:-1] if card and piece.card is card),
        None,
    )
    if under and not any(piece.card is card and piece.place for piece in story.piles[under.number]):
        after.cost += near[under]  # it landed unseen, so only now does it show how far off it lies
    if under and _has_its_top_aside(story, under, sight):
        return after  # it would show just the same if that card were on the next heap
    since = max((story.changed_at[zone.number] for zone in zones), default=-math.inf)
    earlier = [spell for spell in sight.spells if spell.number < sight.number and spell.due > since]
    if is_cleared or (under and actions.last_seen(moment, story, under) > sight.first_seen):
        after.cost += 0 if earlier else PARTLY_COVERED
        return after
    if sight.shown is Shown.BARE and any(_has_a_face(story, zone) for zone in zones):
        outcome = "where a face lies"  # unlike a back, a face is not taken for the table
    elif (
        sight.shown is Shown.BACK
        and sight.grip is Grip.ALONE
        and nearness == "on"
        and _has_a_face(story, zones[0])
    ):
        outcome = "where a face lies"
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
    may_be_a_discard = moment.terms.layout.discards and outcome == "stray" and card and sight.is_let_go
    if outcome == "stray in the centre" or may_be_a_discard:
        after.puzzle = zones[0], sight.first_seen
    # A picture that the story has already disbelieved costs only as much as it has become plainer.
    if earlier:
        paid = max(moment.terms.costs(spell.plainness, outcome) for spell in earlier)
        after.cost += max(moment.terms.costs(sight.plainness, outcome) - paid, 0)
        after.cost += PERSISTENCE * (len(earlier) == 1 and sight.grip is Grip.ALONE and sight.looks > 2)
    else:
        moment.pay(after, sight.plainness, outcome)
        if card:
            after.cost += WHICH_CARD.get(outcome) or (
                NEW_CARD + TWIN if id(card) in story.shown else novelty(sight)
            )
            moment.pay(after, "offset when disbelieved", nearness)
            after.cost += CARRIED_OFF * (not is_on_a_heap and _is_off_its_heap(story, sight))
    if nearness in ("off", "far"):  # it may be no part of the game, as a card in a player's hand is not
        after.cost = min(after.cost, story.cost + moment.idle_cost(sight) + ODD_CIRCUMSTANCE)
    if outcome == "stray" and moment.terms.layout.discards and _is_in_a_fan(moment, story, sight):
        after.cost = min(after.cost, story.cost + moment.idle_cost(sight))
    return after


def shown_past_a_card_aside(moment: Moment, story: Story, sight: Sight, zones: list[Zone]) -> Iterator[Story]:
    """A heap's top card has gone, and the next lies so far aside that the third shows in its place."""
    for zone in zones:
        pile = story.piles[zone.number]
        is_third = zone.owner is None and len(pile) > 2 and sight.card and pile[-3].card is sight.card
        if is_third and _lies_aside(pile[-2], sight):
            yield from filter(None, [actions.hold(moment, story, zone, sight.since)])


def _is_in_a_fan(moment: Moment, story: Story, sight: Sight) -> bool:
    """A card of no pile has just shown here, or shows under this one. A fan can hide the fingers."""
    if sight.grip is Grip.ALONE and sight.looks >= SPELL_LOOKS[-1]:
        return False
    sights, since = moment.evidence.sights, sight.first_seen - FAN_SECONDS
    shown = [each.card for each in sights.at(sight.place, since, FAN_WIDTH) if each.number < sight.number]
    shown += [
        card
        for card, (t, place) in sights.buried.items()
        if since < t < sight.until + FAN_SECONDS and abs(place - sight.place) < FAN_WIDTH
    ]
    laid = {id(piece.card) for pile in story.piles for piece in pile}
    return any(card and id(card) not in laid for card in shown)


def _is_off_its_heap(story: Story, sight: Sight) -> bool:
    """The card had been fairly played and let go, and is now in a hand."""
    played = (each.piece for each in story.air if each.source.owner is None and each.piece.card is sight.card)
    return any(each.let_go and each.landing and not each.landing.disputed for each in played)


def _has_its_top_aside(story: Story, zone: Zone, sight: Sight) -> bool:
    top = story.piles[zone.number][-1]
    return top.let_go and _lies_aside(top, sight)


def _lies_aside(piece: Piece, sight: Sight) -> bool:
    return piece.place is not None and abs(piece.place - sight.place) > MOVED


def _has_a_face(story: Story, zone: Zone) -> bool:
    top = story.top(zone)
    return top is not None and top.face_up
