"""What every hypothesis must account for. A clue is a snapshot of the tracks, and never changes."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from referee.cards import Card, Player, Suit
from vision.arrays import Odds
from vision.table.hand_tracks import HandPose, Visit
from vision.table.observation import NAMES, Place
from vision.table.showings import Showing, Shown
from vision.table.tracks import Tracks
from vision.tracking import hand_model
from vision.tracking.hand_model import Doing
from vision.tracking.seating import Scene
from vision.tracking.showing_model import chance_lying

# A showing's age, in seconds seen: a few frames, a moment, and long enough for anyone to notice.
GLIMPSE, MOMENT, A_WHILE = 0.1, 0.25, 0.45
# A name is tried if its reading gives it the first chance, and is plain if it gives the second.
LEAST_CHANCE, SURE = 0.03, 0.95
# The surprise of disbelieving a plain sight.
CONVINCING = 5.0
# Hands count for a card if they come within this many card lengths of it.
ARMS_REACH = 2.0
# What hands did over this long before a card showed may be how it came.
FETCHING_SECONDS = 2.5
# A turn may begin with drawing cards, which takes up to this long.
DRAWING_SECONDS = 6.0
# A card that was elsewhere within this time was on its way, and before that was being held.
FLIGHT_SECONDS = 0.35
# In card lengths: a card that was nearer than this to where it landed shows no direction by it.
AWAY = 0.5
# A slapping hand hides the pile for no longer than this before it lands.
COVERING_SECONDS = 0.13
# The cosine of the most that an arm turns on its way.
SAME_ARM = 0.7
_NUMBERS = {card: number for number, card in enumerate(NAMES)}
# The chance that a suit is misread, however sure the reading is; and for each card, the one that it is then.
WRONG_SUIT = 0.02
_SAME_COLOUR = dict(zip(Suit, reversed(Suit), strict=True))
_LOOKALIKES = [_NUMBERS.get(Card(card.rank, _SAME_COLOUR[card.suit]), _NUMBERS[card]) for card in NAMES]


class Arm(NamedTuple):
    """A hand, as it came nearest to a pile."""

    hand: int
    distance: float
    heading: complex
    start: Place  # where it had set out from
    approach: float = 1.0  # how far it had just come


class Stopover(NamedTuple):
    """A visit, and the chance of each thing that its hand may have been doing."""

    t: float
    pile: int
    place: Place
    shown: Shown
    arm: Arm
    chances: list[float]


@dataclass(frozen=True, eq=False)
class Change:
    """A pile shows something new."""

    id: str
    t: float  # when that most likely came about
    noticed: float
    after: float  # the pile still showed the old thing then
    since: float  # and the new thing from then on
    pile: int
    shown: Shown
    place: Place
    odds: Odds
    names: tuple[Card, ...]  # the likeliest first
    lying: float  # the chance that this really lies there, and is not held, passing over or misread
    is_again: bool  # that card has been on the pile for some time
    is_first: bool  # nothing lay there before
    is_found: bool  # it was there as the camera began, or began afresh
    covers_a_face: bool
    is_brief: bool
    in_fingers: float  # 1 if they have never left it, and 0 once they plainly have
    corners: int  # how many of its indices were read at once
    arms: tuple[Arm, ...]
    stopovers: tuple[Stopover, ...]
    unchanged: frozenset[int]  # the piles that have since been seen to show what they did before
    covered: frozenset[int]  # those that a hand may lately have been at, though none was found
    flown_from: Place | None  # where the card was seen just before
    held_at: Place | None  # or else where it was last seen
    seats: Mapping[Player, Place]
    has_other_hands: bool  # some were in view as it came, away from the pile
    middle: Place  # of the picture
    faces: int  # how many other piles showed one already, or had been bared

    @property
    def key(self) -> Hashable:
        chance = round(float(self.odds.max()), 1)
        seats = [(round(at.real), round(at.imag)) for at in self.seats.values()]
        lying = round(2 * math.log(self.lying / (1 - self.lying)))
        return (
            self.t,
            self.names,
            chance,
            lying,
            round(2 * self.in_fingers),
            self.is_brief,
            self.corners > 1,
            self.unchanged,
            *seats,
        )

    @property
    def doubt(self) -> float:
        """The surprise, if it does lie there."""
        return -math.log(self.lying)

    @property
    def conviction(self) -> float:
        """The surprise, if it does not."""
        return -math.log(1 - self.lying)

    @property
    def faintness(self) -> float:
        """0 if it plainly lies there, and nearly 1 if it may as well not."""
        return max(1 - self.conviction / CONVINCING, 0)

    @property
    def plainness(self) -> float:
        """1 if it has lain in the open for all to see. The classifier is never that sure."""
        is_legible = self.shown is not Shown.FACE or self.is_sure
        return self.lying * (1 - self.in_fingers) * (is_legible and not self.is_brief)

    @property
    def is_sure(self) -> bool:
        return bool(self.names) and self.chance(self.names[0]) > SURE and self.corners > 1

    def chance(self, card: Card, is_read_alike: bool = False) -> float:
        """A card that has been read in this very place `is_read_alike` again, right or wrong."""
        lookalike = 0 if is_read_alike else WRONG_SUIT * self._chances[_LOOKALIKES[_NUMBERS[card]]]
        return self._chances[_NUMBERS[card]] + lookalike

    @cached_property
    def _chances(self) -> list[float]:
        """What could not be read may be any card."""
        unread = max(1 - self.odds.sum(), 0) / len(NAMES)
        return list((self.odds + unread).tolist())


@dataclass(frozen=True, eq=False)
class Touch:
    """A hand comes to rest on a pile."""

    id: str
    t: float
    error: float
    is_timed: bool  # as well as it ever will be
    has_halted: bool  # the frames show it to stop
    was_covered: bool  # another arm was on the pile while this hand was still on its way
    brought: bool  # a new card showed there, as it came or soon after
    changed_nothing: bool
    may_bring_a_back: bool
    is_crowded: bool  # another hand was on the pile
    stays: bool  # it has been down for a while
    stopover: Stopover
    stopovers: tuple[Stopover, ...]  # those before it
    unchanged: frozenset[int]
    seats: Mapping[Player, Place]

    @property
    def key(self) -> Hashable:
        return (
            self.t,
            self.is_timed,
            self.brought,
            self.changed_nothing,
            self.may_bring_a_back,
            self.is_crowded,
            self.stays,
            tuple(round(math.log(chance)) for chance in self.stopover.chances),
        )


@dataclass(frozen=True, eq=False)
class Tick:
    """Time passes."""

    t: float
    scene: Scene
    key: None = None


@dataclass(frozen=True, eq=False)
class Gap:
    """The table could not be seen."""

    t: float
    until: float
    cause: str
    is_elsewhere: bool = False  # nothing is where it was
    key: None = None


Clue = Change | Touch | Tick | Gap


def change_of(showing: Showing, tracks: Tracks, seats: Mapping[Player, Place], old: Change | None) -> Change:
    # A card that hovered while the old one still showed had not landed yet.
    earliest = max(showing.noticed - FETCHING_SECONDS, showing.after - 2 * GLIMPSE)
    since = showing.noticed if showing.is_again else max(showing.since, earliest)
    after = min(max(showing.after, since - FETCHING_SECONDS), since)
    visits = [each for each in tracks.hands.visits if since - FETCHING_SECONDS < each.t < since + GLIMPSE]
    # A card that was not seen to come down came with one of the hands that hid the pile.
    was_flown = len(showing.trail) > 1 and since - showing.trail[-2][0] < MOMENT
    stopovers = tuple(_stopover(visit) for visit in visits)
    hiding = [each for each in stopovers if each.pile == showing.pile and after - GLIMPSE < each.t < since]
    likeliest = sorted(hiding, key=lambda each: each.chances[Doing.LAYING])
    latest = [each for each in hiding if each.t > since - 2 * A_WHILE]
    laying = next(reversed(latest if showing.is_again else likeliest), None)
    t = since if was_flown or laying is None else max(laying.t, after)
    best = np.argsort(-showing.odds)[:2].tolist()
    away = [(when, place) for when, place in showing.trail if abs(place - showing.place) > AWAY]
    flight = [place for when, place in away if since - when < FLIGHT_SECONDS]
    return Change(
        id=f"{showing.noticed:.2f}p{showing.pile}",
        t=t,
        noticed=showing.noticed,
        after=after,
        since=since,
        pile=showing.pile,
        shown=showing.shown,
        place=showing.place,
        odds=showing.odds,
        names=tuple(NAMES[number] for number in best if showing.odds[number] > LEAST_CHANCE),
        lying=chance_lying(showing),
        is_again=showing.is_again,
        is_first=showing.is_first,
        is_found=showing.noticed < tracks.begun_at + A_WHILE,
        covers_a_face=showing.covers_a_face,
        in_fingers=max(1 - (showing.seconds_free + showing.seconds_clear) / MOMENT, 0),
        is_brief=showing.seconds_seen < MOMENT,
        corners=showing.corners,
        arms=_arms(tracks, showing.place, t if showing.shown is Shown.FACE else after - MOMENT, since),
        stopovers=stopovers,
        unchanged=_unchanged(tracks, t) | (old.unchanged if old and old.t == t else frozenset()),
        covered=frozenset(
            each.id
            for each in tracks.piles.piles
            if each.covered_at > t - FETCHING_SECONDS or each.stirred_at > t - DRAWING_SECONDS
        ),
        flown_from=flight[0] if flight else None,
        held_at=away[-1][1] if away and not flight else None,
        faces=old.faces if old else _other_faces(tracks, showing),
        seats=seats,
        has_other_hands=any(
            abs(pose.t - t) < GLIMPSE and abs(pose.tips - showing.place) > ARMS_REACH
            for pose in tracks.hands.poses
        ),
        middle=tracks.last.corner / 2 if tracks.last else showing.place,
    )


def touch_of(visit: Visit, tracks: Tracks, seats: Mapping[Player, Place], is_timed: bool) -> Touch:
    earlier = tuple(
        _stopover(each) for each in tracks.hands.visits if 0 <= visit.t - each.t < FETCHING_SECONDS
    )
    unchanged = _unchanged(tracks, visit.t)
    others = [each for each in tracks.hands.visits if each.pile == visit.pile and each.hand != visit.hand]
    before = (
        each for each in others if each.t < visit.t - GLIMPSE < each.until + MOMENT * (not each.has_left)
    )
    was_held = any((each.heading / visit.heading).real < SAME_ARM for each in before)
    was_covered = visit.is_timed and visit.covered_since < visit.t - max(COVERING_SECONDS, 4 * visit.error)
    return Touch(
        visit.id,
        visit.t,
        visit.error,
        is_timed,
        visit.is_timed,
        was_held or was_covered,
        visit.brought_at > visit.t - GLIMPSE,
        not (visit.brought or visit.took),
        visit.may_bring_a_back and visit.age > A_WHILE,
        any(each.t < visit.until and visit.t < each.until for each in others),
        visit.until - visit.t > A_WHILE,
        _stopover(visit),
        earlier,
        unchanged,
        seats,
    )


def _arms(tracks: Tracks, place: Place, start: float, end: float) -> tuple[Arm, ...]:
    paths: dict[int, list[HandPose]] = {}
    for pose in tracks.hands.poses:
        if start - 2 * MOMENT < pose.t < end + GLIMPSE:
            paths.setdefault(pose.hand, []).append(pose)
    arms = []
    for hand, path in paths.items():
        there = (pose for pose in path if pose.t > start - GLIMPSE / 2)
        nearest = min(there, key=lambda pose: abs(pose.tips - place), default=None)
        if nearest and (distance := abs(nearest.tips - place)) < ARMS_REACH:
            # Where two hands meet, a track can pass from one to the other.
            before = [p for p in path if p.t <= nearest.t and (p.heading / nearest.heading).real > SAME_ARM]
            furthest = max((pose.tips for pose in before), key=lambda tips: abs(tips - place))
            lately = [abs(pose.tips - nearest.tips) for pose in before if pose.t > start - MOMENT]
            # A hand that has only just been found came fast.
            arms.append(
                Arm(
                    hand,
                    distance,
                    nearest.heading,
                    furthest,
                    max(lately, default=0) if path[0].t < start - MOMENT else 1,
                )
            )
    return tuple(arms)


def _stopover(visit: Visit) -> Stopover:
    arm = Arm(visit.hand, 0.0, visit.heading, visit.entry or visit.start)
    return Stopover(visit.t, visit.pile, visit.place, visit.shown, arm, hand_model.chances(visit))


def _other_faces(tracks: Tracks, showing: Showing) -> int:
    others = (pile for pile in tracks.piles.piles if pile.id != showing.pile and pile.is_known)
    return sum(bool(pile.showing and pile.showing.shown is not Shown.BACK) for pile in others)


def _unchanged(tracks: Tracks, t: float) -> frozenset[int]:
    showings = (pile.showing for pile in tracks.piles.piles)
    return frozenset(each.pile for each in showings if each and each.noticed < t < each.until - GLIMPSE / 2)
