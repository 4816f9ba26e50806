"""A hand of cards, fanned and held where the camera sees it."""

import math

from numpy.random import Generator

from datasets.games.hands import Activity, ScriptedHand
from datasets.games.laid_cards import LaidPile, Piece
from datasets.games.motion import AIR, Leg, Pose, Wobble

HAND_SIZE = 5
# From where the cards are pinched together to the middle of each.
RADIUS = 0.42
CLOSING_SECONDS = 0.2
# Degrees from lying face up. Past 90 the faces look down, and a camera overhead sees backs.
LEANS = {"face-up": (5, 45), "tilted-away": (105, 150)}


class Fan(LaidPile):
    """Its spot is where the cards are pinched. Each lies on the one to its left, and leaves it its index."""

    def __init__(self, rng: Generator, holder: ScriptedHand, spot: Pose, facing: int) -> None:
        super().__init__("hand", spot._replace(lift=rng.uniform(0.35, 0.6)))
        self._facing = facing
        self._lean = math.radians(rng.uniform(*LEANS[holder.settings.fans]))
        self._step = rng.uniform(0.2, 0.36)
        self._turn = rng.uniform(-0.15, 0.45) * (1 if holder.left else -1)
        self._wobble = Wobble(rng, 0.03 + 2 * holder.settings.restlessness, (0.25, 0.7, 1.9))
        self._wobbling: set[Piece] = set()
        # Flat hands cannot be on both sides of the cards, so either the thumb shows or the fingers do.
        layer, reach = (1.5 * AIR, 0.12) if rng.random() < 0.5 else (AIR - 1, 0.4)
        grip = holder.along_arm(self.spot, reach)._replace(lift=self.spot.lift)
        holder.track.add(Leg(0, 0.5, grip, layer, layer, shape="pinch"))
        holder.track.start_wobbling(self._wobble, 0)
        holder.begin(Activity.HOLDING, 0)

    def landing(self, rng: Generator, face_up: bool) -> Pose:
        return self._slot(len(self.pieces))

    def changed(self, t: float) -> None:
        """The cards close up over a gap."""
        super().changed(t)
        for piece in self._wobbling - set(self.pieces):
            piece.track.stop_wobbling(t)
        for number, piece in enumerate(self.pieces):
            if piece not in self._wobbling:
                piece.track.start_wobbling(self._wobble, t - 0.1)
            elif piece.track.goal != (slot := self._slot(number)):
                layer = piece.track.at(t).layer
                piece.track.add(Leg(t, t + CLOSING_SECONDS, slot, layer, layer))
        self._wobbling = set(self.pieces)

    @property
    def spots(self) -> list[Pose]:
        return [self._slot(number) for number in (0, HAND_SIZE // 2, HAND_SIZE - 1)]

    def _slot(self, number: int) -> Pose:
        angle = self._turn + (number - HAND_SIZE // 2) * self._step
        right, up = RADIUS * math.sin(angle), RADIUS * math.cos(angle)
        x, y = self.spot.x + self._facing * right, self.spot.y - self._facing * up * math.cos(self._lean)
        lift = self.spot.lift + up * math.sin(self._lean)
        if self._lean < math.pi / 2:
            return Pose(x, y, angle, 1, lift, self._facing * self._lean)
        # The same card, told as one that is face down, so that it is drawn without showing its face.
        return Pose(x, y, -angle, 0, lift, self._facing * (self._lean - math.pi))
