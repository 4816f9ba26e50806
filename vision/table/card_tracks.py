"""Follows each card from frame to frame, by its indices and its outline. Lengths are card lengths."""

import cmath
import math
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from referee.cards import Card, Rank
from vision.arrays import Numbers, Odds
from vision.detection.marks import Mark
from vision.detection.survey import CARD_SHAPE, Outline
from vision.table.observation import NAMES, UNREAD, Detection, Observation, Place, place_of, point_of
from vision.table.plane import CARD_LENGTH

# From an index to the middle of a usual card: along it, and across. Whole cards then show the deck's own.
TO_MIDDLE = 0.345 + 0.28j
# How far off a card's middle may seem to be, and its angle in radians, and still be the same card there.
PLACE_SPREAD, ANGLE_SPREAD = 0.13, 0.3
# The odds that a reading in just the right place is of the card that lay there, before its name is compared.
SAME_PLACE_ODDS = 20.0
# Any reading may be flatly wrong, however sure it is.
WRONG_READING = 0.02
# Each plain reading takes the place of this share of the earlier ones, since frames repeat their mistakes.
FORGETTING = 0.25
# However often it is repeated, a faint reading counts for no more than this many times its own chance.
MOST_GAIN = 2.5
# A whole face counts for no more than its chance to this power. A blurred court can pass for a joker.
FACE_POWERS = np.array([2] * (len(NAMES) - 1) + [5])
# A reading may start a track if it is as sure as the first, and counts for a name if it gives it the second.
LEGIBLE, SUPPORTING = 0.3, 0.1
# Below this chance a card has no name.
NAMED, PLAINLY_READ = 0.5, 0.9
# A card has moved if an index is further than the first from where it lay, or its outline than the second.
INDEX_TREMOR, OUTLINE_TREMOR = 0.035, 0.12
# A card that moves less than this is settling, or has been nudged.
NUDGE = 0.3
# One has left its pile when it is this far from where it landed. Cards of one fan are closer than that.
LEAVING = 0.6
# One that is in the air goes no further than this between readings.
LONGEST_STEP = 1.2
# A card that moves again within this time had not arrived.
SETTLING_SECONDS = 0.05
# An index that reads this surely is whole.
WHOLE_INDEX = 0.85
# Beside a face that reads as surely as the first, the indices' evidence of a suit counts for the second.
SURE_FACE, INDEX_SUIT = 0.8, 0.35
TRAIL_LENGTH = 30
FORGET_SECONDS, FORGET_UNREAD_SECONDS = 10.0, 0.3
_RANKS = np.array([card.rank for card in NAMES])


class Corner(NamedTuple):
    """One index, in card lengths."""

    place: Place
    down: complex  # a unit vector, from the rank to the suit
    odds: Odds
    chance: float


def outline_at(place: Place, axis: complex) -> Outline:
    return Outline(point_of(place), cmath.phase(axis), CARD_LENGTH, CARD_SHAPE * CARD_LENGTH)


class CardTrack:
    def __init__(self, t: float, place: Place, axis: complex, face_up: bool) -> None:
        self.place, self.axis, self.face_up = place, axis, face_up
        self.odds: Odds = UNREAD
        self.likeliest, self.chance = 0, 0.0
        #: What shows of it in the latest frame.
        self.corners: list[Corner] = []
        self.detection: Detection | None = None
        self.face_chance = 0.0  # the most that its whole face has given its name
        self.most_corners = 0  # that were ever read at once
        self.seen_at = self.moved_at = self.arrived_at = t
        #: Where it has been, from where it was first seen or last lay.
        self.trail: deque[tuple[float, Place]] = deque([(t, place)], TRAIL_LENGTH)
        self.is_double = False  # it has turned out to be half of another track
        #: These are kept by the piles.
        self.pile: int | None = None
        self.is_buried = self.is_let_go = self.is_in_fan = False
        self.touched_at = -math.inf
        self.swayed_at = (-math.inf,) * 2  # the last two times that it moved along with a card beside it
        self._evidence: Numbers = np.zeros(len(NAMES))
        self._best: Odds = UNREAD
        self._face: Odds = UNREAD  # as it was last read whole
        self._known = 0.0
        self._anchors: list[Place] = []
        self._outline: tuple[Place, Outline] | None = None

    @property
    def card(self) -> Card | None:
        return NAMES[self.likeliest] if self.chance >= NAMED else None

    @property
    def is_at_rest(self) -> bool:
        return self.seen_at > self.moved_at

    @property
    def has_one_name(self) -> bool:
        """It has never been plainly read as another card, so its name can be trusted to find it again."""
        return bool(np.partition(self._best, -2)[-2] < PLAINLY_READ)

    @property
    def outline(self) -> Outline:
        if self._outline is None or self._outline[0] != self.place:
            self._outline = self.place, outline_at(self.place, self.axis)
        return self._outline[1]

    def nearness(self, place: Place, axis: complex) -> float:
        """From 1, for a card that lies just as this one does, to 0."""
        turn = (axis / self.axis).imag
        return math.exp(-((abs(place - self.place) / PLACE_SPREAD) ** 2) - (turn / ANGLE_SPREAD) ** 2)

    def likeness(self, odds: Odds) -> float:
        """How much likelier this reading is of this card than of any."""
        return float((len(NAMES) * self.odds - self._known) @ odds) + 1 + WRONG_READING

    def read(self, odds: Odds, t: float, is_index: bool = True) -> None:
        if self.is_buried and not (is_index and odds.max() > WHOLE_INDEX):
            return  # little of a buried card shows, and part of an index can pass for another
        before = self.card
        if not is_index:
            self._face = odds
        # An index that lies still is read only once, and would be outvoted by a face that errs.
        if is_index or not any(each.chance > WHOLE_INDEX for each in self.corners):
            legibility = float(odds.sum())
            self._evidence *= 1 - FORGETTING * legibility
            self._evidence += np.log1p(odds * (len(NAMES) / (max(1 - legibility, 0) + WRONG_READING)))
            self._best = np.maximum(self._best, odds if is_index else odds**FACE_POWERS / MOST_GAIN)
        shares = np.exp(self._evidence - self._evidence.max())
        self.odds = _suited(
            np.minimum(shares / shares.sum(), MOST_GAIN * self._best), self._evidence, self._face
        )
        self.likeliest, self._known = int(self.odds.argmax()), float(self.odds.sum())
        self.chance = float(self.odds[self.likeliest])
        if not is_index:
            self.face_chance = max(self.face_chance, float(odds[self.likeliest]))
        if self.card not in (None, before) and (
            self.is_buried or (before and _RANKS[self.likeliest] != before.rank)
        ):
            self.arrived_at = t  # another card has landed squarely on it

    def follow(self, t: float, place: Place, axis: complex) -> None:
        """It is seen here, by its corners if any show."""
        self.seen_at = t
        points, tremor = [each.place for each in self.corners], INDEX_TREMOR
        if not points:
            points, tremor = [place], OUTLINE_TREMOR * (2 if self.most_corners else 1)
        steps = [min((abs(point - anchor) for anchor in self._anchors), default=1.0) for point in points]
        # A corner that has not been seen before says only roughly where the card is.
        is_still = min(steps) < tremor or (min(steps) > NUDGE and abs(place - self.place) < OUTLINE_TREMOR)
        if is_still:
            self._anchors += [point for point, step in zip(points, steps, strict=True) if step > NUDGE]
        else:
            self._anchors, self.moved_at = points, t
            if t - self.arrived_at < SETTLING_SECONDS:
                self.arrived_at = t
        if not is_still or len(self.corners) > self.most_corners or abs(place - self.place) > NUDGE / 2:
            self.place, self.axis = place, axis
        self.most_corners = max(self.most_corners, len(self.corners))
        if abs(self.place - self.trail[-1][1]) > NUDGE:
            self.trail.append((t, self.place))
            self.arrived_at = t


def _suited(odds: Odds, evidence: Numbers, face: Odds) -> Odds:
    """A number card's pips are large, and show its suit better than an index does."""
    rank = _RANKS[odds.argmax()]
    if rank > Rank.TEN or face.max() < SURE_FACE or _RANKS[face.argmax()] != rank:
        return odds
    suits, odds = rank == _RANKS, odds.copy()
    shares = np.exp(INDEX_SUIT * (evidence[suits] - evidence.max())) * (face[suits] + WRONG_READING)
    odds[suits] = odds[suits].sum() * shares / shares.sum()
    return odds


def _wholeness(track: CardTrack) -> int:
    return len(track.corners) + 2 * (track.detection is not None)


def _may_have_come(track: CardTrack, place: Place, t: float) -> bool:
    return track.has_one_name or (
        t - track.seen_at < FORGET_UNREAD_SECONDS and abs(track.place - place) < LONGEST_STEP
    )


class CardTracker:
    def __init__(self) -> None:
        self.tracks: list[CardTrack] = []
        #: Every index in the latest frame, readable or not.
        self.corners: list[Corner] = []
        self._to_middle, self._has_four_indices = TO_MIDDLE, False
        self._mirrored = False
        self._corners: dict[Mark, tuple[Corner, CardTrack | None]] = {}
        self._detections: dict[Detection, CardTrack] = {}

    def index_places(self, track: CardTrack) -> tuple[Place, Place]:
        """Where its two usual indices should be."""
        step = self._step(track.axis)
        return track.place - step, track.place + step

    def is_on_face(self, track: CardTrack, place: Place) -> bool:
        """Whether an index here lies on this card, and not just beside it."""
        step = (place - track.place) / track.axis
        return abs(step.real) < self._to_middle.real + 0.04 and abs(step.imag) < self._to_middle.imag + 0.02

    def forget(self, track: CardTrack) -> None:
        self.tracks.remove(track)
        self._corners = {mark: pair for mark, pair in self._corners.items() if pair[1] is not track}
        self._detections = {card: each for card, each in self._detections.items() if each is not track}

    def update(self, seen: Observation) -> None:
        self._mirrored = seen.mirrored
        for track in self.tracks:
            track.corners, track.detection = [], None
        self._take_indices(seen)
        self._take_outlines(seen)
        self._join_halves()
        for track in [track for track in self.tracks if track.pile is None]:
            if track.is_double or seen.t - track.seen_at > (
                FORGET_SECONDS if track.card else FORGET_UNREAD_SECONDS
            ):
                self.forget(track)

    def _take_indices(self, seen: Observation) -> None:
        known, self._corners = self._corners, {}
        strays: list[tuple[Mark, Corner]] = []
        for mark in seen.marks:
            if mark in known:
                self._give(mark, *known[mark])
                continue
            corner = Corner(
                place_of(mark.centre), complex(*mark.down), np.hstack([mark.odds, [0.0]]), mark.confidence
            )
            if track := self._lying_at(corner):
                track.read(corner.odds, seen.t)
                self._give(mark, corner, track)
            else:
                strays.append((mark, corner))
        for mark, corner in sorted(strays, key=lambda stray: -stray[1].chance):
            track = self._lying_at(corner)
            if track is None and corner.chance > LEGIBLE:
                place = self._middle(corner, [other for _, other in strays], seen)
                track = self._namesake(corner.odds, place, seen.t) or self._add(
                    seen.t, place, corner.down, True
                )
                track.corners = [corner]
                track.follow(seen.t, place, corner.down)
                track.corners, track.moved_at = [], seen.t
            if track:
                track.read(corner.odds, seen.t)
            self._give(mark, corner, track)
        self.corners = [corner for corner, _ in self._corners.values()]
        fresh = {track for mark, (_, track) in self._corners.items() if mark not in known}
        for track in self.tracks:
            if track.corners and track in fresh:
                track.follow(seen.t, *self._pose(track))
            elif track.corners:
                track.seen_at = seen.t

    def _join_halves(self) -> None:
        """An index may be at the left or the right of its card, so one card can be followed as two."""
        read = sorted((each for each in self.tracks if each.corners), key=_wholeness)
        whole = {track.likeliest: track for track in read}
        for mark, (corner, track) in self._corners.items():
            other = whole.get(track.likeliest) if track else None
            if not (track and other) or _wholeness(other) <= _wholeness(track):
                continue
            if max(other.nearness(middle, corner.down) for middle in self._middles(corner)) > 1 / 5:
                track.corners = [each for each in track.corners if each is not corner]
                self._give(mark, corner, other)
                track.is_double = not (track.corners or track.detection)

    def trail_of(self, track: CardTrack) -> tuple[tuple[float, Place], ...]:
        """With those of its name that are not at rest: a card in flight is often lost and found anew."""
        parts = (
            each.trail
            for each in self.tracks
            if each is not track and track.card and each.card is track.card and not each.is_let_go
        )
        # One that has been read as two cards may have been found by the wrong name.
        own = [
            at for at in track.trail if track.has_one_name or at[0] > track.arrived_at - FORGET_UNREAD_SECONDS
        ]
        return tuple(sorted(chain(own, *parts), key=itemgetter(0)))

    def _give(self, mark: Mark, corner: Corner, track: CardTrack | None) -> None:
        self._corners[mark] = corner, track
        if track and corner.odds[track.likeliest] > SUPPORTING:
            track.corners.append(corner)

    def _take_outlines(self, seen: Observation) -> None:
        known, self._detections = self._detections, {}
        for card in seen.cards:
            place, axis = complex(*card.outline.xy) / CARD_LENGTH, cmath.rect(1, card.outline.angle)
            if (track := known.get(card)) is None:
                track = self._outlined_by(card, place, axis) or self._namesake(card.odds, place, seen.t)
                track = track or self._add(seen.t, place, axis, card.face_up)
                if card.odds.any():
                    track.read(card.odds, seen.t, is_index=False)
            self._detections[card], track.detection = track, card
            if not track.corners and (track.card is None or card.odds[track.likeliest] > SUPPORTING):
                track.follow(seen.t, place, axis)

    def _lying_at(self, corner: Corner) -> CardTrack | None:
        """The card that has this index in its corner, and has not moved much."""
        best, most = None, 1.0
        left, right = self._middles(corner)
        for track in self.tracks:
            if track.face_up and abs(track.place - corner.place) < 0.9:
                odds = SAME_PLACE_ODDS * max(
                    track.nearness(left, corner.down), track.nearness(right, corner.down) / 2
                )
                if odds * len(NAMES) > most and (odds := odds * track.likeness(corner.odds)) > most:
                    best, most = track, odds
        return best

    def _outlined_by(self, card: Detection, place: Place, axis: complex) -> CardTrack | None:
        def odds(track: CardTrack) -> float:
            # A half-hidden card's outline is rough, and above all its angle.
            nearness = math.sqrt(track.nearness(place, axis) + track.nearness(place, track.axis) / 100)
            likeness = max(track.likeness(card.odds), len(track.corners))
            return SAME_PLACE_ODDS * nearness * likeness / (1 + track.is_buried)

        near = [
            each for each in self.tracks if each.face_up == card.face_up and abs(each.place - place) < 0.5
        ]
        best = max(near, key=odds, default=None)
        return best if best and odds(best) > 1 else None

    def _namesake(self, odds: Odds, place: Place, t: float) -> CardTrack | None:
        """The card of this name that has come here. One that is in view elsewhere, or buried, is its twin."""
        name = int(odds.argmax())
        free = (
            track
            for track in self.tracks
            if track.likeliest == name and odds[name] > LEGIBLE and track.chance > LEGIBLE
            if not track.corners and track.seen_at < t
            if abs(track.place - place) < 2 * NUDGE
            or (not track.is_buried and _may_have_come(track, place, t))
        )
        return min(free, key=lambda track: abs(track.place - place), default=None)

    def _add(self, t: float, place: Place, axis: complex, face_up: bool) -> CardTrack:
        self.tracks.append(CardTrack(t, place, axis, face_up))
        return self.tracks[-1]

    def _step(self, down: complex, is_left: bool = True) -> complex:
        return down * (self._to_middle.conjugate() if is_left != self._mirrored else self._to_middle)

    def _middles(self, corner: Corner) -> tuple[Place, Place]:
        """Of its card: if the index is at the top left, as most are, and if it is at the top right."""
        return corner.place + self._step(corner.down), corner.place + self._step(corner.down, is_left=False)

    def _middle(self, corner: Corner, others: Sequence[Corner], seen: Observation) -> Place:
        def signs(place: Place) -> Iterator[float]:
            for other in others:
                if other is not corner and other.odds @ corner.odds > SUPPORTING:
                    yield min(abs(middle - place) for middle in self._middles(other)) < NUDGE / 2
            if self._has_four_indices:
                yield any(abs(place_of(card.outline.centre) - place) < NUDGE for card in seen.cards)
                yield outline_at(place, corner.down).share(seen.card_map)

        return max(self._middles(corner), key=lambda place: sum(signs(place)))

    def _pose(self, track: CardTrack) -> tuple[Place, complex]:
        """Opposite corners also show where this deck has its indices."""
        first, *others = track.corners
        for other in others:
            along = (other.place - first.place) / first.down
            self._has_four_indices |= (other.down / first.down).real > 0.9 and abs(along.imag) > NUDGE
            if along.real > 0 and abs(along.imag) > NUDGE and (other.down / first.down).real < -0.9:
                axis = (first.down - other.down) / abs(first.down - other.down)
                half = (other.place - first.place) / axis / 2
                if not track.is_at_rest or track.most_corners < 2:
                    self._to_middle += 0.1 * (complex(half.real, abs(half.imag)) - self._to_middle)
                return (first.place + other.place) / 2, axis
        return min(self._middles(first), key=lambda middle: abs(middle - track.place)), first.down
