"""Finds hands that race to one spot, in any game or none."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from vision.arrays import Points
from vision.detection.networks import Network
from vision.detection.survey import ARM, Hand, sample
from vision.slaps.area import close_shots
from vision.slaps.race import Contact, Race
from vision.slaps.timing import SAME_ENTRY, SAME_SIDE, WAIT_SECONDS, time_race
from vision.table.lens import Shot
from vision.table.plane import CARD_LENGTH

# Two hands meet when the middles of their fingers are this near, in card lengths.
FINGERS, MEETING = 0.45, 0.9
# Nearer the edge of the picture than this, a hand can land unseen.
IN_VIEW = 0.8
# A hand that comes this long after the one before it was not racing it.
RACE_SECONDS = 0.45
# Nor was one that came this long after the first had left.
GONE_SECONDS = 0.1
# Fingertips that are this far past one another belong to hands that lie one on the other.
OVERLAP = 0.4
# The time of a hand that stops dead errs by less than the first, and of one that drifts by over the second.
SHARP_ERROR_SECONDS, VAGUE_ERROR_SECONDS = 0.02, 0.055
# This long after the second slap, this share of the way from wrist to fingers, and between fingers, is arm.
TOGETHER_SECONDS, UNBROKEN, BACKS = 0.03, 0.6, (1.6, 0.25)
# A hand has just come, unless it was this near to the same place this long ago.
SAME_PLACE, JUST_SECONDS = 0.25, 0.12
# A race that began this much later than it seemed to is timed again, so that its last hands are seen.
LATE_START_SECONDS = 0.15


class _Seen(NamedTuple):
    t: float
    fingers: Points
    heading: Points
    has_just_come: bool


@dataclass(eq=False)
class _Meeting:
    began: float  # when the first of the hands was there
    spots: list[Points]


class RaceFinder:
    def __init__(self, surveyor: Network) -> None:
        self._surveyor = surveyor
        self._seen: list[_Seen] = []
        self._meetings: list[_Meeting] = []
        self._raced_until = -math.inf
        self._last_shot: Shot | None = None

    def update(self, shots: Sequence[Shot], hands: Sequence[Hand]) -> list[Race]:
        """Takes a lens's recent shots and the hands in the newest. A race is given once, when it is over."""
        if self._last_shot not in shots:  # another lens, whose plane is not the same
            self._seen, self._meetings = [], []
        self._last_shot, t = shots[-1], shots[-1].t
        now = [self._see(hand, t) for hand in hands]
        self._seen = [each for each in self._seen if each.t > t - RACE_SECONDS] + now
        for hand in now:
            if hand.has_just_come and t > self._raced_until:
                self._look_for_meeting(hand)
        return self._time(shots, t - WAIT_SECONDS)

    def finish(self, shots: Sequence[Shot]) -> list[Race]:
        """A race that the end of the video cuts short."""
        return self._time(shots, math.inf) if self._last_shot in shots else []

    def _see(self, hand: Hand, t: float) -> _Seen:
        fingers = hand.fingertips / CARD_LENGTH - FINGERS * hand.heading
        was_there = any(
            JUST_SECONDS < t - each.t < 2 * JUST_SECONDS
            and math.dist(each.fingers, fingers) < SAME_PLACE
            and each.heading @ hand.heading > SAME_SIDE
            for each in self._seen
        )
        return _Seen(t, fingers, hand.heading, not was_there)

    def _look_for_meeting(self, hand: _Seen) -> None:
        # A hand that has just been covered is no longer seen, so those of a moment ago count too.
        near = [each for each in self._seen if math.dist(each.fingers, hand.fingers) < MEETING]
        rivals = [each for each in near if each.heading @ hand.heading < SAME_SIDE]
        if not rivals:
            return
        spot = (hand.fingers + rivals[-1].fingers) / 2
        if meeting := next((m for m in self._meetings if math.dist(m.spots[-1], spot) < MEETING), None):
            meeting.spots.append(spot)
        else:
            self._meetings.append(_Meeting(next(each.t for each in near if each.has_just_come), [spot]))

    def _time(self, shots: Sequence[Shot], begun_by: float) -> list[Race]:
        races = []
        for meeting in [each for each in self._meetings if each.began <= begun_by]:
            race = self._race_at(meeting, shots)
            if race and race.contacts[0].t > max(meeting.began + LATE_START_SECONDS, begun_by):
                meeting.began = race.contacts[0].t
                continue
            self._meetings.remove(meeting)
            if (
                race
                and len(race.contacts) > 1
                and _are_slaps(*race.contacts[:2])
                and self._lie_together(race)
            ):
                self._raced_until = race.contacts[-1].t + RACE_SECONDS
                races.append(race)
        return races

    def _lie_together(self, race: Race) -> bool:
        """Whether two arms show once the second is down, with no gap from one wrist to the other."""
        first, second = race.contacts[:2]
        shot = min(race.shots, key=lambda shot: abs(shot.t - second.t - TOGETHER_SECONDS))
        (close,) = close_shots([shot], self._surveyor, [race.centre])
        ends = [
            each.fingertips - each.heading * back * CARD_LENGTH
            for each, back in product((first, second), BACKS)
        ]
        line = np.concatenate(
            [np.linspace(ends[start], ends[end], 8) for start, end in ((0, 1), (1, 3), (2, 3))]
        )
        is_one_arm = math.dist(first.entry, second.entry) < SAME_ENTRY * CARD_LENGTH
        arm = sample(close.survey.map[ARM], line - close.corner) > 0.5
        return bool(arm.reshape(3, -1).mean(axis=1).min() > UNBROKEN) and not is_one_arm

    def _race_at(self, meeting: _Meeting, shots: Sequence[Shot]) -> Race | None:
        spot = np.median(meeting.spots, axis=0) * CARD_LENGTH
        if not shots[-1].shows(spot + IN_VIEW * CARD_LENGTH * np.array([[1, 1], [-1, -1]])):
            return None
        race = time_race(shots, self._surveyor, [spot], meeting.began)
        contacts = _racing([contact for contact in race.contacts if contact.t > self._raced_until])
        return replace(race, contacts=contacts) if contacts else None


def _racing(contacts: Sequence[Contact]) -> tuple[Contact, ...]:
    """The first hands that were down together."""
    racing: list[Contact] = []
    for contact in contacts:
        if racing and contact.t > min(
            racing[-1].t + RACE_SECONDS, max(c.until for c in racing) + GONE_SECONDS
        ):
            if len(racing) > 1:
                break
            racing = []
        is_repeat = any(math.dist(each.entry, contact.entry) < SAME_ENTRY * CARD_LENGTH for each in racing)
        if not (is_repeat and racing[0].is_before(contact)):
            racing.append(contact)
    return tuple(racing)


def _are_slaps(first: Contact, second: Contact) -> bool:
    """Hands also meet as they lay cards, or hover. Slaps stop dead, bring nothing, and overlap."""
    apart = (first.fingertips - second.fingertips) / CARD_LENGTH
    signs_against = [
        min(apart @ first.heading, -apart @ second.heading) < OVERLAP,
        *(contact.brings_card for contact in (first, second)),
        *(contact.error > VAGUE_ERROR_SECONDS for contact in (first, second)),
    ]
    return min(first.error, second.error) < SHARP_ERROR_SECONDS and sum(signs_against) < 2
