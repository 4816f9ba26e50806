"""Finds hands that race to one spot, in any game or none."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from vision.arrays import Points
from vision.detection.networks import Network
from vision.detection.survey import Hand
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
# Hands that lay cards on one pile are together there for less than this.
LAYING_SECONDS = 0.3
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
            if race and len(race.contacts) > 1 and not _are_laying(race.contacts):
                self._raced_until = race.contacts[-1].t + RACE_SECONDS
                races.append(race)
        return races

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


def _are_laying(contacts: Sequence[Contact]) -> bool:
    first, second = contacts[:2]
    is_brief = min(first.until, second.until) - second.t < LAYING_SECONDS
    return (first.brings_card + second.brings_card) + is_brief > 1
