"""The cards on a rendered table, and the piles that they lie in."""

import math
from dataclasses import dataclass, field

from numpy.random import Generator

from datasets.games.motion import Leg, Pose, Track

RANKS = "A23456789TJQK"
DECK = tuple(rank + suit for suit in "SHDC" for rank in RANKS)
CARD_WIDTH = 5 / 7
# A longer fan would leave the picture, so players close it up.
LONGEST_FAN = 4


@dataclass(eq=False)
class Piece:
    """One physical card."""

    name: str
    track: Track

    @property
    def rank(self) -> int:
        """From 1 for the ace to 13 for the king."""
        return RANKS.index(self.name[0]) + 1

    @property
    def face_up(self) -> bool:
        """Once every planned move is made."""
        return self.track.goal.face > 0.5


@dataclass(eq=False)
class LaidPile:
    """`pieces` is what the pile holds once every planned move is made, which is at `ready_at`."""

    name: str  # as in the game record
    spot: Pose
    scatter: float = 0.02
    fan: Pose = Pose(0, 0)  # noqa: RUF009 (a tuple)
    pieces: list[Piece] = field(default_factory=list)
    ready_at: float = 0.0
    history: list[tuple[float, str]] = field(default_factory=list)
    former_spots: list[tuple[float, Pose]] = field(default_factory=list)  # each with when it was left

    @property
    def top(self) -> Piece | None:
        """The top card, if it is face up."""
        return self.pieces[-1] if self.pieces and self.pieces[-1].face_up else None

    @property
    def pose(self) -> Pose:
        return self.pieces[-1].track.goal if self.pieces else self.spot

    def landing(self, rng: Generator, face_up: bool) -> Pose:
        """Where the next card comes to lie."""
        steps = min(len(self.pieces), LONGEST_FAN)
        dx, dy, turn = (max(-2.0, min(2.0, error)) * self.scatter for error in rng.normal(size=3).tolist())
        return Pose(
            self.spot.x + self.fan.x * steps + dx,
            self.spot.y + self.fan.y * steps + dy,
            self.spot.angle + self.fan.angle * steps + 2.5 * turn + math.pi * int(rng.integers(2)),
            float(face_up),
            self.spot.lift,
        )

    @property
    def spots(self) -> list[Pose]:
        """Everywhere that it lies, in order."""
        return [*(spot for _, spot in self.former_spots), self.spot]

    def spot_at(self, t: float) -> Pose:
        return next((spot for left, spot in self.former_spots if t < left), self.spot)

    def slide(self, spot: Pose, start: float, end: float) -> None:
        """Moves the pile's place, and its cards with it."""
        dx, dy, turn = spot.x - self.spot.x, spot.y - self.spot.y, spot.angle - self.spot.angle
        for piece in self.pieces:
            pose, layer, _ = piece.track.at(start)
            goal = pose.shifted(dx, dy)._replace(angle=pose.angle + turn)
            piece.track.add(Leg(start, end, goal, layer, layer))
        self.former_spots.append((end, self.spot))
        self.spot, self.ready_at = spot, max(self.ready_at, end)

    def changed(self, t: float) -> None:
        self.ready_at = max(self.ready_at, t)
        self.history.append((t, self.top.name if self.top else "down" if self.pieces else "empty"))

    def showing(self, t: float) -> str:
        """A card, `down` or `empty`."""
        return next((shown for when, shown in reversed(self.history) if when <= t), "empty")
