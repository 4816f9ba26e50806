"""Whether two cards that land close together were moved by two hands at once."""

import math
from collections.abc import Iterator

from referee.cards import Player
from referee.verdicts import Foul, Rule
from vision.table.hands import Glance
from vision.table.sights import Place
from vision.tracking.moment import BY, Moment
from vision.tracking.story import Act, Deed, Flight, Story

# Cards that land further apart than this were not moved at once.
TOGETHER_SECONDS = 0.5
NEAR_SECONDS = 0.12
# In card lengths. A blurred hand can be found twice, but not this far apart.
APART = 0.4


def with_hands_counted(
    moment: Moment, story: Story, player: Player, flight: Flight, t: float, place: Place, foul: Foul | None
) -> Iterator[Story]:
    """The story with both hands at work, if they seem to have been, and with one."""
    last, looks = story.landed.get(player, (-math.inf, 0j)), ""
    if 0 <= t - last[0] < TOGETHER_SECONDS:
        looks = _looks_with_both(moment, story, player, flight, last, (t, place))
        outlook = moment.terms.prior.two_hands(story, t, player)
        if (looks or not outlook.foul) and story.cost + outlook.cost <= moment.limit:
            both = story.fork(outlook.cost)
            moment.pay(both, "hands seen when both move", looks or "one")
            act = Act(Deed.TWO_HANDS, f"{moment.name}h", last[0] - 0.05, None, player, foul=outlook.foul)
            act.gist = player, outlook.foul
            if outlook.foul:
                both.tell(act)
            yield both
    moment.pay(story, "hands seen when one moves", looks or "one")
    if foul is not Rule.ONE_AT_A_TIME:
        moment.pay(story, "pause between cards", "under 0.3 s" if abs(t - last[0]) < 0.3 else "longer")
    yield story


def _looks_with_both(
    moment: Moment,
    story: Story,
    player: Player,
    flight: Flight,
    first: tuple[float, Place],
    second: tuple[float, Place],
) -> str:
    """How plainly one hand laid the first card while another was already carrying the second."""
    assert story.chapter
    origin = flight.piece.place
    if origin is None or flight.last_seen > first[0]:
        return ""
    seating = story.chapter.seating
    window = moment.evidence.hands.between(min(flight.last_seen, first[0] - 0.4), second[0] + NEAR_SECONDS)
    own = [glance for glance in window if seating.reaching(glance.heading) is player]
    laying = _nearest([each for each in own if abs(each.t - first[0]) < NEAR_SECONDS], first[1])
    others = [each for each in own if laying and each.hand != laying.hand]
    carriers = {
        each.hand for each in others if each.t < first[0] + NEAR_SECONDS and abs(each.tips - origin) < BY
    }
    carrying = [each for each in others if each.hand in carriers]
    # A hand that only rests on the pile is still there as the card lands.
    arrived = _nearest([each for each in carrying if each.t > first[0] - NEAR_SECONDS], second[1])
    if laying is None or arrived is None or abs(arrived.tips - origin) < APART:
        return ""
    tips = {each.t: each.tips for each in own if each.hand == laying.hand}
    looks = sum(
        abs(each.tips - tips.get(each.t, each.tips)) > APART for each in carrying if each.hand == arrived.hand
    )
    return "" if looks < 2 else "two, briefly" if looks < 4 else "two"


def _nearest(glances: list[Glance], place: Place) -> Glance | None:
    near = (glance for glance in glances if abs(glance.tips - place) < BY)
    return min(near, key=lambda glance: abs(glance.tips - place), default=None)
