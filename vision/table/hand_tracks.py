"""Follows each hand, and notes its visits to piles. Lengths are card lengths."""

import cmath
import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, islice, takewhile
from typing import NamedTuple

from vision.detection.survey import CELL, Outline
from vision.table.observation import Observation, Place, Touchdown, place_of, point_of
from vision.table.pile_tracks import PileTrack
from vision.table.plane import CARD_LENGTH
from vision.table.showings import Showing, Shown

HISTORY_SECONDS = 5.0
# A hand may be lost to sight for this long, as when another lands on it.
HIDDEN_SECONDS = 0.25
# The furthest that a hand goes between two frames, and that its heading turns.
LONGEST_STEP, SHARPEST_TURN = 1.5, 1.2
# Fingertips are placed roughly, so speed is measured over the first. A hand's approach takes the second.
SPEED_SECONDS, APPROACH_SECONDS = 0.06, 0.35
# A hand has stopped when it is slower than this in card lengths a second, or has lost most of its speed.
RESTING_SPEED, BRAKED_SHARE = 2.0, 0.35
# It has left when its fingertips are this far from where they stopped.
TREMOR = 0.4
# It is at a pile within the first of its fingers, which reach the second back from their tips.
AT_A_PILE, FINGERS = 0.7, 1.0
LONG_REACH = 2.5
# What it covers is measured for this long. A card that shows within the second came or went with it.
COVERING_SECONDS, ERRAND_SECONDS = 0.3, 0.5
# A pile lies under a hand if this share of it does.
COVERED = 0.5
# Without the frames, a hand's time is known only this well.
UNTIMED_SECONDS = 0.07
# A timed hand is a visit's if their headings in radians, and twice their times, differ by less than this.
SAME_HAND = 0.9
# Fingertips further than this from a pile did not come down on it.
HAND_LENGTH = 2.0


class HandPose(NamedTuple):
    t: float
    hand: int  # the same for as long as that hand stays in view
    tips: Place
    heading: complex  # a unit vector, from wrist to fingers
    area: float = 0.0
    carried: float = 0.0  # the share of the space round its fingertips that shows a moving card


@dataclass(eq=False)
class Visit:
    """A hand comes to rest on a pile, however briefly. The figures grow while it stays."""

    t: float
    hand: int
    tips: Place
    heading: complex
    start: Place  # where it set out from
    speed: float  # the fastest that it came
    pile: int
    place: Place  # the pile's
    shown: Shown  # what the pile showed
    outlying: float  # how far the pile is from the middle of them all
    until: float
    cover: float = 0.0  # the most of the pile that lay under arms
    area: float = 0.0  # the most of the hand that showed
    brought_at: float = -math.inf  # when a new face showed there
    took: bool = False  # something from underneath did
    error: float = UNTIMED_SECONDS
    is_timed: bool = False
    is_echo: bool = False  # the frames show that its hand was down already
    entry: Place = 0j  # where its arm enters the picture, once it has been timed
    #: From a moment before it stopped until a moment after.
    path: list[HandPose] = field(default_factory=list)
    came_from: Shown | None = None  # what the pile showed at which that hand had just been
    covered_since: float = math.inf  # when an arm came to lie over most of the pile
    age: float = 0.0  # how long it has been watched
    id: str = field(init=False)
    stopped: float = field(init=False)

    def __post_init__(self) -> None:
        self.id, self.stopped = f"{self.t:.2f}h{self.hand}", self.t

    @property
    def brought(self) -> bool:
        return self.brought_at > -math.inf

    @property
    def may_bring_a_back(self) -> bool:
        return self.came_from is Shown.BACK and not self.brought

    @property
    def has_left(self) -> bool:
        """It was seen to go, and not just lost to sight."""
        return any(pose.t > self.until and abs(pose.tips - self.tips) > TREMOR for pose in self.path)


@dataclass(eq=False)
class _HandTrack:
    path: deque[tuple[HandPose, float]]  # with the speed at each
    stopped_at: Place | None = None
    visit: Visit | None = None


class HandTracker:
    def __init__(self) -> None:
        self.poses: deque[HandPose] = deque()
        self.visits: deque[Visit] = deque()
        self._tracks: list[_HandTrack] = []
        self._ids, self._piles = count(), list[PileTrack]()
        self._gap = -math.inf, -math.inf
        self._showings: deque[Showing] = deque(maxlen=20)
        self._lately: deque[Observation] = deque(maxlen=20)

    def update(
        self, seen: Observation, piles: Sequence[PileTrack], showings: Sequence[Showing]
    ) -> list[Visit]:
        """Returns the visits that have just begun."""
        hands = [(place_of(hand.fingertips), complex(*hand.heading.tolist())) for hand in seen.hands]
        self._gap = (seen.blind_since, seen.t) if seen.blind_since is not None else self._gap
        self._piles = [pile for pile in piles if pile.is_on_table and pile.at_rest is Shown.FACE]
        self._lately.append(seen)
        matched, begun = dict(self._matches(hands)), []
        for number, (tips, heading) in enumerate(hands):
            track = matched.get(number)
            pose = HandPose(
                seen.t,
                track.path[-1][0].hand if track else next(self._ids),
                tips,
                heading,
                seen.hands[number].area / CARD_LENGTH**2,
                _carried(seen, tips),
            )
            self.poses.append(pose)
            if track is None:
                # A hand that was not in view a moment ago came fast.
                self._tracks.append(_HandTrack(deque([(pose, 2 * RESTING_SPEED)], maxlen=20)))
            elif (stop := _follow(track, pose)) and (visit := _visit(track, stop, piles)):
                track.visit = visit
                self._look_back(visit)
                if visit.t - self._gap[1] < 2 * SPEED_SECONDS:  # it came down unseen
                    visit.error, visit.is_timed, visit.speed = visit.t - self._gap[0], True, math.inf
                    visit.start = visit.tips - 2 * visit.heading
                begun.append(visit)
        self._tracks = [track for track in self._tracks if track.path[-1][0].t > seen.t - HIDDEN_SECONDS]
        self.visits += begun
        self._showings += showings
        for visit in self.visits:
            self._measure(visit, seen)
        for history in (self.poses, self.visits):
            while history and history[0].t < seen.t - HISTORY_SECONDS:
                history.popleft()
        return begun

    def reaches_out(self, seen: Observation) -> bool:
        """Whether a hand has reached across the table to the picture's far edge."""
        for track in self._tracks:
            now = track.path[-1][0]
            beyond = now.tips + FINGERS * now.heading
            is_out = not (0 < beyond.real < seen.corner.real and 0 < beyond.imag < seen.corner.imag)
            if is_out and any(
                ((now.tips - pose.tips) / now.heading).real > LONG_REACH for pose, _ in track.path
            ):
                return True
        return False

    def note_touchdown(self, touchdown: Touchdown) -> Visit | None:
        """Times the visit that this was. Returns a new one if that hand was missed, as under another."""

        def unlikeness(visit: Visit) -> float:
            return abs(cmath.phase(visit.heading / touchdown.heading)) + 2 * abs(visit.t - touchdown.t)

        near = [each for each in self.visits if abs(each.t - touchdown.t) < 1 and each.shown is Shown.FACE]
        near = [each for each in near if abs(each.place - (touchdown.tips or each.place)) < HAND_LENGTH]
        if any(each.is_timed and unlikeness(each) < SAME_HAND / 4 for each in near):
            return None
        own = min((each for each in near if not each.is_timed), key=unlikeness, default=None)
        for each in near:
            each.is_echo |= not each.is_timed and each is not own and unlikeness(each) < SAME_HAND
        if own and unlikeness(own) < SAME_HAND:
            own.t, own.error, own.is_timed, own.is_echo = touchdown.t, touchdown.error, True, False
            own.until, own.entry = max(own.until, own.t), touchdown.entry
            return None
        if not near:
            return None
        tips = touchdown.tips or near[-1].place
        rival = min(near, key=lambda each: abs(each.place - tips) + abs(each.t - touchdown.t))
        spots = [(rival.pile, rival.place), *((pile.id, pile.place) for pile in self._piles)]
        pile, place = min(spots, key=lambda spot: abs(spot[1] - tips + touchdown.heading * FINGERS / 4))
        visit = Visit(
            touchdown.t, next(self._ids), tips, touchdown.heading, tips - 2 * touchdown.heading, rival.speed,
            pile, place, rival.shown, rival.outlying, touchdown.t + rival.until - rival.t,
            rival.cover, rival.area, error=touchdown.error, is_timed=True, entry=touchdown.entry,
            covered_since=rival.covered_since,
        )  # fmt: skip
        self.visits.append(visit)
        return visit

    def _matches(self, hands: list[tuple[Place, complex]]) -> Iterator[tuple[int, _HandTrack]]:
        """Each hand goes to the nearest track that points its way."""
        pairs = [
            (abs(tips - last.tips) + abs(heading - last.heading), number, place)
            for number, (tips, heading) in enumerate(hands)
            for place, last in enumerate(track.path[-1][0] for track in self._tracks)
            if abs(tips - last.tips) < LONGEST_STEP and abs(heading - last.heading) < SHARPEST_TURN
        ]
        taken_hands, taken_tracks = set(), set()
        for _, number, place in sorted(pairs):
            if number not in taken_hands and place not in taken_tracks:
                taken_hands.add(number)
                taken_tracks.add(place)
                yield number, self._tracks[place]

    def _look_back(self, visit: Visit) -> None:
        lately = [each for each in self.visits if visit.t - each.until < 2 * ERRAND_SECONDS]
        own = (each for each in reversed(lately) if each.hand == visit.hand and each.pile != visit.pile)
        visit.came_from = next((each.shown for each in own), None)
        covered = takewhile(lambda seen: _cover(visit, seen) > COVERED, reversed(self._lately))
        visit.covered_since = min((seen.t for seen in covered), default=math.inf)
        # A hand that is first found on the pile may have lain under the others since they came.
        others = [
            each.t for each in lately if each.pile == visit.pile and visit.t - each.until < HIDDEN_SECONDS
        ]
        if others and abs(visit.start - visit.tips) < TREMOR:
            visit.error = max(visit.t - min(others), visit.error)

    def _measure(self, visit: Visit, seen: Observation) -> None:
        if seen.t - visit.t <= COVERING_SECONDS:
            visit.cover = max(visit.cover, _cover(visit, seen))
        if seen.t - visit.t <= 2 * ERRAND_SECONDS:
            visit.age = seen.t - visit.t
            latest = islice(reversed(self.poses), len(seen.hands))
            if visit.path and seen.t > visit.path[-1].t:
                visit.path += (pose for pose in latest if pose.hand == visit.hand)
            for showing in self._showings:
                if -ERRAND_SECONDS / 2 < showing.noticed - visit.t < ERRAND_SECONDS:
                    is_new_face, is_here = (
                        showing.shown is Shown.FACE and not showing.is_again,
                        showing.pile == visit.pile,
                    )
                    # A hand may lie across one pile as it lays a card on the next.
                    if is_new_face and (is_here or abs(showing.place - visit.tips) < AT_A_PILE):
                        visit.brought_at = showing.noticed
                    visit.took |= is_here and not is_new_face


def _cover(visit: Visit, seen: Observation) -> float:
    side = 0.8 * CARD_LENGTH
    return Outline(point_of(visit.place), cmath.phase(visit.heading), side, side).share(seen.arm_map)


def _carried(seen: Observation, tips: Place) -> float:
    x, y, reach = (round(each * CARD_LENGTH / CELL) for each in (tips.real, tips.imag, AT_A_PILE))
    cells = slice(max(y - reach, 0), max(y + reach, 0)), slice(max(x - reach, 0), max(x + reach, 0))
    return float((seen.card_map[cells] * seen.moving[cells]).sum()) / (2 * reach) ** 2


def _follow(track: _HandTrack, now: HandPose) -> HandPose | None:
    """Returns where the hand was as it stopped, if it just has."""
    earlier = [pose for pose, _ in track.path if pose.t <= now.t - SPEED_SECONDS]
    before = earlier[-1] if earlier else track.path[0][0]
    speed = abs(now.tips - before.tips) / max(now.t - before.t, 1e-3)
    approach = _top_speed(track, now.t)
    track.path.append((now, speed))
    if track.stopped_at is not None and abs(now.tips - track.stopped_at) < TREMOR:
        if track.visit:
            track.visit.until = now.t
            track.visit.area = max(track.visit.area, now.area)
        return None
    track.stopped_at = track.visit = None
    if approach > RESTING_SPEED and speed < min(
        max(RESTING_SPEED, BRAKED_SHARE * approach), 2 * RESTING_SPEED
    ):
        track.stopped_at = now.tips
        return now._replace(t=before.t)
    return None


def _top_speed(track: _HandTrack, t: float) -> float:
    return max((speed for pose, speed in track.path if pose.t > t - APPROACH_SECONDS), default=0.0)


def _visit(track: _HandTrack, stop: HandPose, piles: Sequence[PileTrack]) -> Visit | None:
    def distance(pile: PileTrack) -> float:
        step = (pile.place - stop.tips) / stop.heading
        return (
            math.hypot(max(step.real, -FINGERS - step.real, 0), step.imag) + abs(step.real + FINGERS / 4) / 4
        )

    piles = [pile for pile in piles if pile.at_rest]
    pile = min(piles, key=lambda pile: distance(pile) + (not pile.is_on_table) / 4, default=None)
    if pile is None or pile.at_rest is None or distance(pile) > AT_A_PILE:
        return None
    start = max((pose.tips for pose, _ in track.path), key=lambda tips: abs(tips - stop.tips))
    speed, shown = _top_speed(track, stop.t), pile.at_rest
    places = [each.place for each in piles if each.is_on_table] or [pile.place]
    outlying = abs(pile.place - sum(places) / len(places))
    return Visit(
        stop.t,
        stop.hand,
        stop.tips,
        stop.heading,
        start,
        speed,
        pile.id,
        pile.place,
        shown,
        outlying,
        stop.t,
        area=stop.area,
        path=[pose for pose, _ in track.path],
    )
