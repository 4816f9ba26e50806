"""What the tracker tells the application. Points are (x, y) pixels of the frame as the source gave it."""

from dataclasses import dataclass, field
from enum import StrEnum

from referee.cards import Card, Player
from referee.events import Event

Point = tuple[float, float]


class PileState(StrEnum):
    FACE_UP = "face_up"
    FACE_DOWN = "face_down"
    EMPTY = "empty"


@dataclass(frozen=True)
class PileView:
    name: str  # "C1", "A3", "A payoff"
    outline: tuple[Point, ...]  # the four corners of the top card, or of the empty place
    state: PileState
    card: Card | None  # None too when a face-up card cannot be read
    covered: bool  # under a hand, so `state` and `card` are the last seen
    confidence: float


@dataclass(frozen=True)
class HeldView:
    """A card in somebody's hand, which is no pile."""

    outline: tuple[Point, ...]
    card: Card | None  # None for a back, or a face that cannot be read
    face_up: bool = True
    player: Player | None = None


@dataclass(frozen=True)
class HandView:
    player: Player | None
    fingertips: Point
    wrist: Point


@dataclass(frozen=True)
class Advice:
    """Something that the players can put right, such as cards that are too small to read."""

    # "frozen", "small", "dark", "glare", "unread", "blur", "slow", "cropped", "no-table" or "other-game"
    topic: str
    message: str


@dataclass(frozen=True)
class TableView:
    """The table at one moment. It has no piles until a layout is found."""

    t: float
    size: tuple[int, int]
    piles: tuple[PileView, ...] = ()
    hands: tuple[HandView, ...] = ()
    advice: tuple[Advice, ...] = ()
    mirrored: bool = False
    held: tuple[HeldView, ...] = ()
    seats: dict[Player, Point] = field(default_factory=dict)  # where each player is taken to sit


@dataclass(frozen=True)
class FinishFrame:
    """One frame near a slap, cropped to the centre piles. Its hands are in the crop's pixels."""

    t: float
    jpeg: bytes
    hands: tuple[HandView, ...]
    held: tuple[tuple[Point, ...], ...] = ()  # the outlines of faces that are in a hand


@dataclass(frozen=True)
class PhotoFinish:
    """Every frame around the first slap of a race, and when each player's hand came down."""

    event_id: str
    frames: tuple[FinishFrame, ...]
    contacts: dict[Player, float]


@dataclass(frozen=True)
class News:
    """Changes to the event log. An event whose id is already there replaces it; times may run back."""

    events: tuple[Event, ...] = ()
    retracted: tuple[str, ...] = ()
    finishes: tuple[PhotoFinish, ...] = ()

    def __add__(self, later: "News") -> "News":
        events = tuple(event for event in self.events if event.id not in later.retracted) + later.events
        return News(events, self.retracted + later.retracted, self.finishes + later.finishes)

    def __bool__(self) -> bool:
        return bool(self.events or self.retracted or self.finishes)
