"""A player gathers a centre pile, and play goes on."""

from collections.abc import Iterator

from referee.cards import PLAYERS
from referee.layout import Zone
from vision.tracking import actions
from vision.tracking.moment import Moment
from vision.tracking.story import Act, Deed, Story

# A pile is gone from its place within this time of being grasped.
GATHERING_SECONDS = 0.6


def takings(moment: Moment, story: Story, zone: Zone, by: float, *, seen: bool = True) -> Iterator[Story]:
    """The pile went before this time. Its place was `seen` bare then, or else a new card lands there."""
    pile, place = story.piles[zone.number], story.places[zone.number]
    if zone.owner or not pile or place is None or not story.chapter or story.flight_from(zone):
        return
    lying_until = min(actions.last_seen(moment, story, zone), by)
    if not seen and by - lying_until < GATHERING_SECONDS:
        return
    # It is timed late, so that it follows any slap which drags the pile away.
    t = max(by - GATHERING_SECONDS * (not seen), story.changed_at[zone.number] + actions.INSTANT)
    for player in PLAYERS:
        outlook = moment.terms.prior.take(story, player, zone)
        cost, chance = actions.price(outlook)
        if story.cost + cost > moment.limit:
            continue
        after = story.fork(cost)
        moment.pay_fetching(after, player, zone, place, (max(lying_until, t - 2 * GATHERING_SECONDS), by))
        if not seen:
            moment.pay(after, "landing in the centre", "unseen")
        after.state, after.cleared = outlook.state, (by, pile)
        after.shown -= {id(piece.card) for piece in pile}
        after.restack(zone, (), t)
        act = Act(Deed.TAKE, f"{moment.name}g", t, zone, player, foul=outlook.foul)
        act.gist = Deed.TAKE, player, outlook.foul, id(pile[-1].card)
        after.tell(act, chance)
        yield after
