"""What a pile shows, and how well it has been seen."""

from dataclasses import dataclass, field
from enum import StrEnum

from referee.cards import Card
from vision.arrays import Odds
from vision.table.card_tracks import LEAVING, NAMED, PLAINLY_READ, CardTrack
from vision.table.observation import NAMES, UNREAD, Place

# A card shows anew if it has been out of sight this long, or in the fingers.
AWAY_SECONDS = 1.0
# A card's suit may be read better within this time, which is too short for another to land.
SUIT_SECONDS = 0.2


class Shown(StrEnum):
    FACE = "face"
    BACK = "back"
    BARE = "bare"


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
