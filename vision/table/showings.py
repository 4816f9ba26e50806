"""What a pile shows, and how well it has been seen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from referee.cards import Card
from vision.arrays import Odds
from vision.table.card_tracks import LEAVING, NAMED, PLAINLY_READ, CardTrack, Corner
from vision.table.observation import NAMES, UNREAD, Observation, Place

# A card shows anew if it has been out of sight this long, or in the fingers.
AWAY_SECONDS = 1.0
# A card's suit may be read better within this time, which is too short for another to land.
SUIT_SECONDS = 0.2
# A card was seen on its way if it was elsewhere within this time.
FLOWN_SECONDS = 0.25
# A card is beside an arm if one covers the first share of an outline that is the second times its size.
ATTENDED, SURROUNDINGS = 0.02, 2.0
# In card lengths: the indices of one fan or heap are within the first of its top card. Two of one card that
# are further apart than the second are in opposite corners.
HEAP_REACH, DIAGONAL = 0.9, 0.8
# A pile's past fades over this long.
MEMORY_SECONDS = 8.0


class Shown(StrEnum):
    FACE = "face"
    BACK = "back"
    BARE = "bare"


class Sums(NamedTuple):
    """What has been seen of a pile's top card, each summed over the seconds for which it was so."""

    seconds: float = 0.0
    outlined: float = 0.0
    face: float = 0.0  # the chance that its whole face gives its name
    covered: float = 0.0  # the share of it under arms
    attended: float = 0.0  # an arm is beside it
    indices: float = 0.0  # how many of other cards show round it
    moves: float = 0.0  # a plain count

    def plus(self, other: "Sums", kept: float = 1.0) -> "Sums":
        return Sums(*(kept * old + new for old, new in zip(self, other, strict=True)))


@dataclass(eq=False)
class Showing:
    """What a pile shows, from when that is noticed until it changes. The figures grow meanwhile."""

    pile: int
    shown: Shown
    place: Place
    axis: complex
    noticed: float
    since: float  # when it was first seen there
    after: float  # when what was there before was last seen
    until: float
    odds: Odds = field(default_factory=lambda: UNREAD)
    corners: int = 0  # the most indices that were read at once
    seconds_seen: float = 0.0
    seconds_free: float = 0.0  # with no hand on it
    seconds_clear: float = 0.0  # with no fingertips even near it
    seconds_still: float = 0.0  # the longest that it has lain quite still
    is_again: bool = False  # this card has been on this pile for some time
    is_first: bool = False  # nothing lay here before
    covers_a_face: bool = False
    is_heaped: bool = False
    is_over: bool = False
    is_withdrawn: bool = False  # what shows next is no new face
    trail: tuple[tuple[float, Place], ...] = ()  # where the card was seen on its way here
    offset: float = 0.0  # from where the pile lay
    span: float = 0.0  # between its opposite indices
    span_before: float = 0.0  # of the last card that lay here in the open
    margin: float = 0.0  # to the edge of the picture
    sums: Sums = field(default_factory=Sums)
    past: Sums = field(default_factory=Sums)  # of the whole pile, including this showing
    summed_at: float = -math.inf

    @property
    def growth(self) -> float:
        """A card that is held up looks larger than the one before it."""
        return self.span / self.span_before - 1 if self.span and self.span_before else 0

    @property
    def was_flown(self) -> bool:
        return len(self.trail) > 1 and self.since - self.trail[-2][0] < FLOWN_SECONDS

    @property
    def chance(self) -> float:
        return float(self.odds.max())

    @property
    def card(self) -> Card | None:
        return NAMES[int(self.odds.argmax())] if self.chance >= NAMED else None

    def goes_on(self, top: CardTrack, t: float, is_free: bool) -> bool:
        """Whether there is nothing new in this card's being on top."""
        if self.shown is not (Shown.FACE if top.face_up else Shown.BACK):
            return False
        if self.card is None or top.card is None:
            return top.arrived_at <= self.noticed or self.card is top.card
        is_let_go_at_last = is_free and not self.seconds_free and t > self.noticed + AWAY_SECONDS
        if is_let_go_at_last or t > self.until + AWAY_SECONDS:
            return False
        # A suit that is hard to make out flickers.
        is_unsettled = top.chance < PLAINLY_READ or t < self.noticed + SUIT_SECONDS
        is_same = self.card is top.card or (self.card.rank is top.card.rank and is_unsettled)
        return is_same and abs(self.place - top.place) < LEAVING / 2

    def see(self, top: CardTrack, t: float, step: float, is_free: bool, is_clear: bool) -> None:
        """It shows in one more frame, `step` seconds after the last."""
        is_unsettled = self.chance < PLAINLY_READ or t < self.noticed + SUIT_SECONDS
        if is_unsettled or top.card in (None, self.card):
            self.odds = top.odds
        self.until, self.place, self.corners = t, top.place, max(self.corners, len(top.corners))
        self.seconds_seen += step
        self.seconds_free += step * is_free
        self.seconds_clear += step * (is_free and is_clear)
        self.seconds_still = max(self.seconds_still, t - max(top.moved_at, self.noticed))

    def look_round(self, top: CardTrack, seen: Observation, corners: Sequence[Corner]) -> None:
        """Sums up its surroundings. That is done less often as it ages."""
        seconds = seen.t - self.summed_at
        if seconds < min((seen.t - self.noticed) / 4, AWAY_SECONDS / 2):
            return
        seconds, face = min(seconds, seen.t - self.noticed + 0.03, AWAY_SECONDS / 2), top.detection
        near = sum(abs(each.place - top.place) < HEAP_REACH and each.chance > NAMED for each in corners)
        sums = Sums(
            seconds,
            seconds * (face is not None),
            seconds * (float(face.odds[top.likeliest]) if face else 0),
            seconds * top.outline.share(seen.arm_map),
            seconds * (top.outline.share(seen.arm_map, SURROUNDINGS) > ATTENDED),
            seconds * max(near - len(top.corners), 0),
            top.moved_at > max(self.summed_at, self.noticed),
        )
        self.sums, self.past = self.sums.plus(sums), self.past.plus(sums, 1 - seconds / MEMORY_SECONDS)
        to_corner = seen.corner - top.place
        self.margin = min(top.place.real, top.place.imag, to_corner.real, to_corner.imag)
        self.summed_at = seen.t
        if len(top.corners) > 1:
            span = max(abs(a.place - b.place) for a in top.corners for b in top.corners)
            self.span = span if span > DIAGONAL else self.span
