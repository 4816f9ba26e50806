"""One clue, and the means to put a price on explaining it."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from referee.cards import DECK, PLAYERS, Card, Player, Suit
from referee.game import Game
from referee.layout import Layout, Zone
from referee.prior import Prior
from vision.table.hands import HISTORY_SECONDS, Glance
from vision.table.sights import Place, Sight
from vision.tracking.costs import NEW_CARD, UNREADABLE, WRONG_ARM, Costs
from vision.tracking.evidence import Evidence
from vision.tracking.grasping import grasps, is_a_dab, last_stop
from vision.tracking.seating import SQUARELY, Seating
from vision.tracking.story import Payment, Story

# In card lengths, from a card's middle: fingertips that are on it, and that may have it by the edge.
ON, BY = 0.7, 1.15
# A card that is laid or tossed is seldom further than the first from the hand's grasp. A hand that is nearer
# than another by the second is plainly so.
IN_GRASP, LEAD = 0.5, 0.12
# A hand is at a card within this time of its landing.
LANDING_SECONDS = 0.22
# A card this far from where it last showed has been moved, not just nudged.
MOVED = 0.5
# With no game, a card may be any of a dozen on the table, and may go anywhere.
ANY_OLD_CARD, ANYWHERE, ANY_BLANK = math.log(12), 2.8, 0.7
RECENT_SECONDS, VISITS_SECONDS = 10.0, 6.0
_NUMBER = {id(card): number for number, card in enumerate(DECK)}
_RED = Suit.HEARTS, Suit.DIAMONDS
# How a reading can be wrong, and how many cards are wrong in that way.
MISREADINGS = {"suit": 1, "colour": 2, "rank": 12, "rank and suit": 36}

Span = tuple[float, float]


class Visit(NamedTuple):
    """Whose fingertips came by a place, when they were nearest, and how near."""

    player: Player
    t: float
    distance: float


@dataclass(frozen=True)
class Terms:
    """What stays the same through a game."""

    game: Game
    rules: Mapping[str, str]
    costs: Costs
    swap_sides: bool = False
    fitting: bool = False  # stories keep a list of what they paid for

    @cached_property
    def layout(self) -> Layout:
        return self.game.lay_out(self.rules)

    @cached_property
    def prior(self) -> Prior:
        return self.game.prior(self.layout, self.rules)


@dataclass
class Moment:
    terms: Terms
    evidence: Evidence
    t: float
    name: str  # the clue's, from which its acts get their ids
    shown_at: float  # a card may show well after the time at which it is weighed
    limit: float = math.inf  # a story that costs more will be dropped
    _reaches: dict[object, dict[Player, float]] = field(default_factory=dict)
    _grasps: dict[object, dict[Player, float]] = field(default_factory=dict)
    _origins: dict[object, Place | None] = field(default_factory=dict)
    _misreadings: dict[tuple[Sight, int], tuple[float, str]] = field(default_factory=dict)
    _doubts: dict[Sight, float] = field(default_factory=dict)
    _visits: dict[object, list[Visit]] = field(default_factory=dict)
    _passed: dict[object, list[list[Visit]]] = field(default_factory=dict)
    _dabs: dict[Place, list[Glance]] = field(default_factory=dict)
    _readings: dict[Sight, list[Card | None]] = field(default_factory=dict)

    @cached_property
    def backs(self) -> list[Place]:
        return self.evidence.sights.backs()

    @cached_property
    def _trail(self) -> tuple[list[Glance], NDArray[np.complex128], list[int]]:
        """The latest glances, their fingertips, and how many looks each one's hand had had before it."""
        glances = list(self.evidence.hands.between(self.t - VISITS_SECONDS, self.t + 1))
        looks: defaultdict[int, Iterator[int]] = defaultdict(count)
        tips = np.array([glance.tips for glance in glances], np.complex128)
        return glances, tips, [next(looks[glance.hand]) for glance in glances]

    def pay(self, story: Story, choice: str, outcome: str) -> None:
        story.cost += self.terms.costs(choice, outcome)
        if self.terms.fitting:
            story.paid = Payment((choice, outcome), story.paid)

    def reach(self, seating: Seating, place: Place, start: float, end: float) -> dict[Player, float]:
        """How near each player's fingertips came."""
        key = seating, place, start, end
        if key not in self._reaches:
            nearest = dict.fromkeys(PLAYERS, math.inf)
            for glance in self.evidence.hands.between(start, end):
                if (distance := abs(glance.tips - place)) < BY:
                    owner = seating.reaching(glance.heading)
                    for player in (owner,) if owner else PLAYERS:
                        nearest[player] = min(nearest[player], distance)
            self._reaches[key] = nearest
        return self._reaches[key]

    def pay_fetching(self, story: Story, player: Player, zone: Zone, place: Place, span: Span) -> None:
        """For where both players' hands were, if this one took a card from there."""
        assert story.chapter
        reach = self.reach(story.chapter.seating, place, *span)
        self.pay(story, "hand at source", _nearness(reach[player], ON, BY))
        whose = (
            "the centre" if zone.owner is None else "its own" if zone.owner is not player else "the mover's"
        )
        self.pay(story, f"other hand at a source in {whose}", "on" if reach[player.opponent] < ON else "away")

    def pay_drawing(self, story: Story, player: Player, place: Place, t: float) -> None:
        """For where the hand had last stopped, if it laid a hidden card here. It needs no pile for that."""
        assert story.chapter
        key = story.chapter.seating, player, place, t
        if key not in self._origins:
            self._origins[key] = last_stop(self.evidence.hands, *key)
        origin = self._origins[key]
        is_on_a_pile = origin is not None and any(
            zone.owner is player and pile and home and abs(home - origin) < IN_GRASP
            for zone, pile, home in zip(self.terms.layout.zones, story.piles, story.places, strict=True)
        )
        self.pay(story, "last stop before a hidden card", "on a pile" if is_on_a_pile else "elsewhere")

    def pay_laying(self, story: Story, player: Player, place: Place, t: float) -> None:
        """For where both players' hands were, if this one laid a card here."""
        assert story.chapter
        key = story.chapter.seating, place, t
        if key not in self._grasps:
            self._grasps[key] = grasps(self.evidence.hands, *key)
        own, other = self._grasps[key][player], self._grasps[key][player.opponent]
        self.pay(story, "hand at landing", _nearness(own, IN_GRASP, BY))
        if own >= BY and other < IN_GRASP and self._is_plainly_reaching(key[0], player.opponent, place, t):
            story.cost += WRONG_ARM
        elif other < BY:
            lead = other - own
            self.pay(story, "nearer hand", "own" if lead > LEAD else "other" if lead < -LEAD else "neither")
        elif own >= BY and min(own, other) < 2 * BY:
            self.pay(story, "nearer hand, from afar", "own" if own < other else "other")

    def _is_plainly_reaching(self, seating: Seating, player: Player, place: Place, t: float) -> bool:
        """An arm that comes in from the side may be either player's."""
        glances = self.evidence.hands.between(t - LANDING_SECONDS, t + LANDING_SECONDS)
        near = [glance.heading for glance in glances if abs(glance.tips - place) < BY]
        return len(near) > 1 and all(seating.reaching(heading, SQUARELY) is player for heading in near)

    def dabs(self, place: Place) -> list[Glance]:
        if place not in self._dabs:
            hands = self.evidence.hands
            on = (
                g for g in hands.between(self.t - HISTORY_SECONDS, self.t) if abs(g.tips - place) < IN_GRASP
            )
            self._dabs[place] = [glance for glance in on if is_a_dab(hands, glance)]
        return self._dabs[place]

    def visits(self, seating: Seating, place: Place, start: float, end: float) -> list[Visit]:
        key = seating, place, start, end
        if key not in self._visits:
            visits = []
            for passage in self._passages(seating, place):
                if passage[0].t < end and passage[-1].t >= start:
                    nearest = None
                    for step in passage:
                        if start <= step.t < end and (not nearest or step.distance < nearest.distance - 0.08):
                            nearest = step
                    visits += [nearest] if nearest else []
            self._visits[key] = visits
        return self._visits[key]

    def _passages(self, seating: Seating, place: Place) -> list[list[Visit]]:
        """Each unbroken run of looks in which a hand was by this place."""
        if (seating, place) not in self._passed:
            passages: list[list[Visit]] = []
            under_way: dict[
                tuple[int, int], list[Visit]
            ] = {}  # by hand, and the look that would go on with it
            glances, tips, looks = self._trail
            for number in np.flatnonzero(abs(tips - place) <= BY).tolist():
                glance, look = glances[number], looks[number]
                if player := seating.reaching(glance.heading):
                    if not (passage := under_way.pop((glance.hand, look), [])):
                        passages.append(passage)
                    passage.append(Visit(player, glance.t, abs(glance.tips - place)))
                    under_way[glance.hand, look + 1] = passage
            self._passed[seating, place] = passages
        return self._passed[seating, place]

    def misreading(self, sight: Sight, card: Card) -> tuple[float, str]:
        """The cost of this card having given that sight, and how the reading was then wrong."""
        key = sight, id(card)
        if key not in self._misreadings:
            self._misreadings[key] = self._misreading(sight, card)
        return self._misreadings[key]

    def _misreading(self, sight: Sight, card: Card) -> tuple[float, str]:
        seen, read = sight.seen, sight.card
        if seen is None or card is read:
            return 0.0, "right"
        if read is None:
            return UNREADABLE, "unread"
        if card.rank is read.rank:
            fault = "suit" if (card.suit in _RED) == (read.suit in _RED) else "colour"
        else:
            fault = "rank" if card.suit is read.suit else "rank and suit"
        confusion = self.terms.costs(f"reading: {sight.legibility}", fault) + math.log(MISREADINGS[fault])
        odds = seen.odds[_NUMBER[id(card)]] if id(card) in _NUMBER else 0.0
        return -math.log(math.exp(-confusion) + odds / seen.chance), fault

    def pay_reading(self, story: Story, sight: Sight, card: Card) -> None:
        cost, fault = self.misreading(sight, card)
        story.cost += cost
        if self.terms.fitting and sight.card:
            story.paid = Payment((f"reading: {sight.legibility}", fault), story.paid)

    def doubt(self, sight: Sight) -> float:
        """The cost of the sight's rank being wrong, going by the plainest spell of its picture."""
        if sight not in self._doubts:
            alike = (spell for spell in (sight, *sight.spells) if spell.card is sight.card)
            self._doubts[sight] = max(map(self._doubt, alike))
        return self._doubts[sight]

    def _doubt(self, sight: Sight) -> float:
        if sight.seen is None or sight.card is None:
            return 0.0
        choice, odds = f"reading: {sight.legibility}", sight.seen.odds.reshape(len(Suit), -1).sum(axis=0)
        confusion = sum(math.exp(-self.terms.costs(choice, fault)) for fault in ("rank", "rank and suit"))
        return -math.log(confusion + float(odds.sum() - odds.max()))

    def readings(self, sight: Sight) -> list[Card | None]:
        """The cards that a new face may be, the likeliest first."""
        if sight not in self._readings:
            self._readings[sight] = [sight.card]
            if sight.seen and sight.card:
                odds, least = sight.seen.odds, 0.02 * sight.seen.chance
                self._readings[sight] += [DECK[n] for n in odds.argsort()[-2:-4:-1] if odds[n] > least]
        return self._readings[sight]

    def idle_cost(self, sight: Sight) -> float:
        """What a sight costs a story that has no place for it."""
        if len(sight.spells) > 1 and sight.spells[0] is not sight:
            return 0.0
        stray = self.terms.costs(sight.plainness, "stray")
        if sight.card is None:
            return min(stray, ANY_BLANK)
        before = sight.before
        is_still_there = before and abs(before[0] - sight.place) < MOVED and sight.bare_at < before[1]
        which = novelty(sight) if is_still_there else max(novelty(sight), ANY_OLD_CARD)
        return which + min(stray + 1, ANY_BLANK if is_still_there else ANYWHERE)


def _nearness(distance: float, on: float, by: float) -> str:
    return "on" if distance < on else "by" if distance < by else "none"


def novelty(sight: Sight) -> float:
    """The cost of a sight being of this card, to a story that does not hold the card."""
    if sight.before is None or sight.before[1] < sight.since - RECENT_SECONDS:
        return NEW_CARD
    return ANY_BLANK if abs(sight.before[0] - sight.place) < MOVED else ANY_OLD_CARD
