"""What each place on the table has shown, and from when to when. It knows no game."""

import cmath
import math
from bisect import bisect_right
from collections import Counter, deque
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from functools import cached_property

import numpy as np

from referee.cards import Card
from vision.arrays import Grid, Points
from vision.detection.survey import CARD_SHAPE, CELL, Outline
from vision.table.sighting import SeenCard, Sighting

#: A point of the table, in card lengths. Complex numbers make the search's geometry quick and short.
Place = complex

# A sight is watched for this long before it is weighed. What it shows later is a sight of its own.
STUDY_SECONDS = 0.7
# A card may drop out of a look or two without having been hidden.
BLINK_SECONDS = 0.14
# A card that is seen long after it landed is weighed no earlier than this before it was seen.
BACKDATING_SECONDS = 0.5
# In card lengths: fingertips that may have a card by its edge; a card that has not moved; one spot.
PINCH, UNMOVED, SAME_SPOT = 0.6, 0.1, 0.35
# No hand holds a card whose middle is this far from every fingertip.
OUT_OF_REACH, EDGE_REACH = 1.05, 0.45
# Fingertips that are found this far outside a card may still have it by the edge, or by a corner.
RIM = 0.17
LASTING_SECONDS, BARE_SECONDS = 0.9, 2.0
# A card that shows again after longer than this is news, even if it lies as it did.
MEMORY_SECONDS = 12.0
SPELLS_KEPT, SIGHTS_KEPT = 6, 120
# Where backs can be seen, a face that goes leaves one at least this often for each time that it leaves none.
BACKS_SHARE = 0.2
# How long a sight lasted, and the looks that it takes to be each but the first.
SPELLS, SPELL_LOOKS = ("glimpsed", "briefly", "a while", "long"), (2, 5, 8)
PLAIN_LOOKS = SPELL_LOOKS[1]


class Grip(IntEnum):
    HELD = 0  # a hand is on it
    BESIDE = 1  # fingers are close enough to have it by the edge
    ALONE = 2


class Shown(StrEnum):
    FACE = "face"
    BACK = "back"
    BARE = "bare"


@dataclass(eq=False)
class Sight:
    """One unbroken spell in which a place showed the same thing."""

    number: int
    shown: Shown
    place: Place
    since: float  # when the card landed or, for one that shows again, when it was uncovered
    first_seen: float
    until: float
    seen: SeenCard | None = None  # the best reading
    # The latest spells of the same still picture, this one among them. They all share the one list.
    spells: list["Sight"] = field(default_factory=list)
    before: "tuple[Place, float] | None" = None  # where its card last showed, and until when
    bare_at: float = -math.inf  # when this place last showed the table
    backs_show: bool = False  # on this table a back does not pass for the cloth
    is_refuted: bool = False  # the place looked bare, but its card has proved to lie as it did
    grip: Grip = Grip.HELD  # the loosest in which it was seen
    looks: int = 0  # in that grip
    untouched_looks: int = 0  # with no fingertip at its rim
    card: Card | None = field(init=False)
    plainness: str = field(init=False, default="")

    def __post_init__(self) -> None:
        self.card = self.seen.card if self.seen else None

    @cached_property
    def due(self) -> float:
        """Its place in the order of evidence."""
        return max(self.since, self.first_seen - BACKDATING_SECONDS)

    def last_seen(self, by: float) -> float:
        """Until when this picture showed, in the spells that had begun by then."""
        for spell in reversed(self.spells):
            if spell.due <= by:
                return spell.until
        return self.until

    @property
    def legibility(self) -> str:
        if self.seen is None or self.card is None:
            return "unread"
        corners = "two corners" if self.seen.corners > 1 else "one corner"
        return corners if self.seen.chance >= 0.95 else f"{corners}, faint"

    @property
    def is_let_go(self) -> bool:
        """Fingers that have a card by its edge may seem, for a look or two, to be only beside it."""
        return self.grip is Grip.ALONE or (self.grip is Grip.BESIDE and self.untouched_looks > SPELL_LOOKS[0])

    def note(self, t: float, seen: SeenCard | None, grip: Grip) -> None:
        self.until = t
        if t - self.first_seen > STUDY_SECONDS:
            return
        if grip < self.grip:
            return
        self.looks, self.grip = 1 + self.looks * (grip is self.grip), grip
        self.seen = seen
        spell = SPELLS[bisect_right(SPELL_LOOKS, self.looks)]
        what = self.legibility if self.shown is Shown.FACE else self.shown
        what = "bare among backs" if self.shown is Shown.BARE and self.backs_show else what
        self.plainness = f"{what}, {grip.name.lower()} {spell}"


@dataclass(eq=False)
class _Spot:
    first_outline: Outline
    last: Sight

    @property
    def outline(self) -> Outline:
        """A card that was first seen in a hand may have been laid some way off."""
        return self.last.seen.outline if self.last.seen else self.first_outline


class Sights:
    """`unit` is a card's length in table coordinates."""

    def __init__(self, unit: float) -> None:
        self.unit, self.count = unit, 0
        self._by_key: dict[int, Sight] = {}
        self._by_card: dict[Card, Sight] = {}
        #: When and where each card's index was last read under another card.
        self.buried: dict[Card, tuple[float, Place]] = {}
        self._spots: list[_Spot] = []
        self._latest: deque[Sight] = deque(maxlen=SIGHTS_KEPT)
        self._after_faces = Counter[Shown]()  # what places have shown next
        self._bare_at: Grid = np.zeros((0, 0), np.float32)
        self._mapped: object = None
        self._t = self._t_before = -math.inf

    def place(self, point: Points) -> Place:
        return complex(*point.tolist()) / self.unit

    def of(self, seen: SeenCard) -> Sight | None:
        return self._by_key.get(seen.key)

    def at(self, place: Place, since: float, reach: float = SAME_SPOT) -> list[Sight]:
        """What this place has shown after that time, the earliest first."""
        return [each for each in self._latest if each.until > since and abs(each.place - place) < reach]

    def backs(self) -> list[Place]:
        """The places that last showed a face-down card."""
        return [spot.last.place for spot in self._spots if spot.last.seen and spot.last.shown is Shown.BACK]

    def watch(self, place: Place, along: complex) -> None:
        """Looks out for this place being bare, though no card has been seen there."""
        if all(abs(spot.last.place - place) > SAME_SPOT for spot in self._spots):
            centre = np.array([place.real, place.imag]) * self.unit
            outline = Outline(centre, cmath.phase(along), self.unit, CARD_SHAPE * self.unit)
            self._spots.append(_Spot(outline, Sight(-1, Shown.BACK, place, 0.0, 0.0, -math.inf)))

    def update(self, sighting: Sighting) -> list[Sight]:
        """Returns the sights that have just begun. Those that go on are brought up to date."""
        count, self._t_before, self._t = self.count, self._t, sighting.t
        if sighting.blind_since is not None:
            self._t_before = math.inf
        self.buried |= {mark.card: (sighting.t, self.place(mark.centre)) for mark in sighting.buried}
        tips = [self.place(hand.fingertips) for hand in sighting.hands]
        current = [self._card(seen, sighting, tips) for seen in sighting.cards]
        current += self._bare_spots(sighting)
        if sighting.card_map is not self._mapped:
            if self._bare_at.shape != sighting.card_map.shape:
                self._bare_at = np.full(sighting.card_map.shape, -np.inf, np.float32)
            self._mapped = sighting.card_map
            self._bare_at[sighting.card_map + sighting.arm_map < 0.2] = sighting.t
        return [sight for sight in current if sight.number >= count]

    def _card(self, seen: SeenCard, sighting: Sighting, tips: list[Place]) -> Sight:
        t, sight = sighting.t, self._by_key.get(seen.key)
        place = sight.place if sight and sight.seen is seen else self.place(seen.outline.centre)
        # The fingers that hold a card at the picture's edge may be outside it.
        x, y, (rows, columns) = place.real, place.imag, sighting.arm_map.shape
        margin = min(x, y, columns * CELL / self.unit - x, rows * CELL / self.unit - y)
        reach = 0 if seen.held else min([abs(tip - place) for tip in tips] + [margin + EDGE_REACH])
        grip = Grip.HELD if reach < PINCH else Grip.BESIDE if reach < OUT_OF_REACH else Grip.ALONE
        if sight is None or (sight.seen is not seen and sight.card is not seen.card):
            sight = self._same_picture(seen, place)
        if sight is None or not self._goes_on(sight, grip):
            if sight and self._last_bare(seen.outline) > sight.until:
                sight = None  # it has been away
            sight = self._begin(Shown.FACE if seen.face_up else Shown.BACK, seen.outline, seen, sight)
            if len(self._by_key) > 400:
                self._by_key = {key: each for key, each in self._by_key.items() if each.until > t - 60}
        if t - sight.first_seen <= STUDY_SECONDS and grip >= sight.grip:
            sight.place = place
        sight.note(t, seen, grip)
        if grip is Grip.BESIDE and not any(_is_at_rim(seen.outline, tip - place) for tip in tips):
            sight.untouched_looks += 1
        self._by_key[seen.key] = sight
        return sight

    def _goes_on(self, sight: Sight, grip: Grip) -> bool:
        is_plainer = grip > sight.grip or (
            grip is Grip.ALONE and sight.looks < min(SPELL_LOOKS[-1], self._looks_in_a_study)
        )
        is_let_go_late = is_plainer and self._t - sight.first_seen > STUDY_SECONDS
        # One that lasts is weighed once more, since what fools the camera seldom stays.
        is_let_go_late |= (
            sight.spells[0] is sight and self._t - sight.first_seen > LASTING_SECONDS and grip is Grip.ALONE
        )
        is_unbroken = self._t_before < self._t and sight.until >= min(self._t_before, self._t - BLINK_SECONDS)
        return sight.until == self._t or (is_unbroken and not is_let_go_late)

    @property
    def _looks_in_a_study(self) -> float:
        return STUDY_SECONDS / max(self._t - self._t_before, 0.01) - 1

    def _same_picture(self, seen: SeenCard, place: Place) -> Sight | None:
        same_card = self._by_card.get(seen.card) if seen.card else None
        for last in [same_card] if same_card else [spot.last for spot in self._spots]:
            old = last.seen
            if (
                old
                and last.until > self._t - MEMORY_SECONDS
                and (old.face_up, old.card) == (seen.face_up, seen.card)
            ):
                slack = UNMOVED * (2 if old.held or seen.held or not seen.face_up else 1)
                turn = abs(math.sin(old.outline.angle - seen.outline.angle))
                if abs(last.place - place) < slack and turn < 2 * slack:
                    return last
        return None

    def _begin(self, shown: Shown, outline: Outline, seen: SeenCard | None, earlier: Sight | None) -> Sight:
        t, place = self._t, self.place(outline.centre)
        since = min(seen.since, t) if seen and not earlier else t
        sight = Sight(self.count, shown, place, since, t, t, seen, earlier.spells if earlier else [])
        sight.spells[:] = *sight.spells[1 - SPELLS_KEPT :], sight
        if seen and seen.card:
            last = self._by_card.get(seen.card)
            if last and last.until < t - BLINK_SECONDS:  # it may be back in an old place, but has been away
                sight.since = max(since, last.until)
            sight.before, self._by_card[seen.card] = (last.place, last.until) if last else None, sight
        sight.bare_at = self._last_bare(outline)
        self.count += 1
        self._latest.append(sight)
        here = [spot for spot in self._spots if abs(spot.last.place - place) <= SAME_SPOT]
        for bare in (spot.last for spot in here if spot.last.shown is Shown.BARE):
            bare.is_refuted = shown is Shown.BACK and seen is not None and seen.since < bare.first_seen
        self._after_faces[shown] += any(spot.last.shown is Shown.FACE for spot in here)
        sight.backs_show = self._after_faces[Shown.BACK] > 1 + BACKS_SHARE * self._after_faces[Shown.BARE]
        self._spots = [spot for spot in self._spots if spot not in here]
        self._spots.append(_Spot(outline, sight))
        return sight

    def _last_bare(self, outline: Outline) -> float:
        return float(np.median(outline.probe(self._bare_at, 0.6))) if self._bare_at.size else -math.inf

    def _bare_spots(self, sighting: Sighting) -> list[Sight]:
        bare = []
        for spot in [spot for spot in self._spots if spot.last.until < sighting.t]:
            sight = spot.last
            if sight.shown is Shown.BARE and sighting.t - sight.first_seen > BARE_SECONDS:
                self._spots = [each for each in self._spots if each is not spot]
            elif sighting.is_bare(spot.outline):
                if sight.shown is not Shown.BARE or not self._goes_on(sight, Grip.ALONE):
                    earlier = sight if sight.shown is Shown.BARE else None
                    sight = self._begin(Shown.BARE, spot.outline, None, earlier)
                sight.note(sighting.t, None, Grip.ALONE)
                bare.append(sight)
        return bare


def _is_at_rim(card: Outline, from_middle: Place) -> bool:
    step = from_middle * cmath.rect(1, -card.angle)
    return math.hypot(max(abs(step.real) - 0.5, 0), max(abs(step.imag) - CARD_SHAPE / 2, 0)) < RIM
