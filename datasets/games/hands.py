"""A player's hand, and the things that it can do with cards."""

import math
from collections.abc import Sequence

from numpy.random import Generator

from datasets.games.motion import AIR, Leg, Pose, Track, strike
from datasets.games.piles import Piece, Pile

# An idle hand floats this far above the table.
IDLE_LIFT = 0.25
# A slap covers the pile with the fingers and the front of the palm.
SLAP_OVERSHOOT = 0.6


class Hand:
    """Its track follows the fingertips. Each gesture starts when the hand is free, and ends with a retreat
    that the next gesture may break off."""

    def __init__(self, rng: Generator, player: str, left: bool, shoulder: Pose, home: Pose, pace: float):
        self.rng = rng
        self.player = player
        self.left = left
        self.shoulder = shoulder
        self.home = home._replace(lift=IDLE_LIFT)
        self.pace = pace
        self.track = Track(self.home, AIR)
        self.free_at = 0.0
        self._tempo = 1 / pace

    def travel(self, distance: float) -> float:
        """Seconds for a reach. Longer reaches are faster, as people's are."""
        return self._tempo * (0.12 + 0.13 * math.sqrt(distance))

    def reaction(self) -> float:
        """Seconds to notice a change and choose a card."""
        return (0.1 + self.rng.gamma(2, 0.07)) / math.pow(self.pace, 1.6)

    def along_arm(self, pose: Pose, length: float) -> Pose:
        """A point beyond `pose`, or short of it if `length` is negative."""
        share = length / self.shoulder.distance(pose)
        return Pose(pose.x + (pose.x - self.shoulder.x) * share, pose.y + (pose.y - self.shoulder.y) * share)

    def go(self, goal: Pose, start: float = 0, seconds: float | None = None, shape: str = "flat") -> float:
        """Moves the empty hand, and gives the time at which it arrives."""
        start = max(start, self.free_at)
        end = start + (seconds or self.travel(self.track.at(start).pose.distance(goal)))
        self.track.add(Leg(start, end, goal, AIR + end, AIR + end, 0.1, self._bow(), shape=shape))
        self.free_at = end
        return end

    def retreat(self, linger: float = 0.05) -> None:
        self.free_at += linger * self._tempo
        here = self.track.at(self.free_at)
        home = self.home.shifted(*self.rng.normal(0, 0.12, 2).tolist())
        end = self.free_at + 1.35 * self.travel(here.pose.distance(home))
        self.track.add(Leg(self.free_at, end, home, here.layer, here.layer, 0.1, self._bow()))
        self._tempo = math.exp(self.rng.normal(0, 0.1)) / self.pace

    def grasp(self, pose: Pose, start: float) -> None:
        grip = self.along_arm(pose, self.rng.uniform(-0.3, 0.08))
        self.go(grip._replace(lift=pose.lift), start, self._reaching(pose, start), "pinch")
        self.free_at += self._gripping

    def carry(self, pieces: Sequence[tuple[Piece, Pose]], seconds: float | None = None) -> float:
        """Moves cards that are in hand to their goals; the hand follows the first."""
        start, (lead, goal) = self.free_at, pieces[0]
        origin = lead.track.at(start).pose
        end = start + (seconds or self._carrying(origin, goal))
        arc = 0.3 if origin.face != goal.face else min(0.22, 0.15 * origin.distance(goal))
        bow = self._bow()
        for order, (piece, pose) in enumerate(pieces):
            in_hand = AIR + end - 1e-3 + order * 1e-5
            final = in_hand if pose.lift > IDLE_LIFT else end + order * 1e-5
            piece.track.add(Leg(start, end, pose, in_hand, final, arc, bow))
        fingertips = self.track.goal.shifted(goal.x - origin.x, goal.y - origin.y)._replace(lift=goal.lift)
        self.track.add(Leg(start, end, fingertips, AIR + end, AIR + end, arc, bow, shape="pinch"))
        self.free_at = end
        return end

    def soonest(self, source: Pile, target: Pile, start: float = 0) -> float:
        """About when a card would land, if the hand set out at `start`."""
        start = max(start, self.free_at, source.ready_at)
        reach = self._reaching(source.pose, start)
        return start + reach + self._gripping + self._carrying(source.pose, target.spot)

    def move(
        self,
        source: Pile,
        target: Pile,
        start: float = 0,
        *,
        land_at: float | None = None,
        face_up: bool = True,
        piece: Piece | None = None,
        pose: Pose | None = None,
    ) -> float:
        """Moves one card, the top one unless told, and gives the time at which it lands."""
        piece = piece or source.pieces[-1]
        start = max(start, self.free_at, source.ready_at)
        if land_at is not None:
            start += max(0.0, land_at - self.soonest(source, target, start))
        self.grasp(piece.track.goal, start)
        source.pieces.remove(piece)
        source.changed(self.free_at)
        pose = pose or target.landing(self.rng, face_up)
        seconds = None if land_at is None else max(land_at - self.free_at, 0.12)
        # Cards must land in the order in which they were planned.
        if self.free_at + (seconds or self._carrying(piece.track.goal, pose)) < target.ready_at + 0.03:
            seconds = target.ready_at + 0.03 - self.free_at
        landed = self.carry([(piece, pose)], seconds)
        target.pieces.append(piece)
        target.changed(landed)
        self.retreat()
        return landed

    def turn_up(self, pile: Pile, start: float = 0) -> float:
        return self.move(pile, pile, start)

    def move_all(self, source: Pile, target: Pile, start: float = 0, count: int | None = None) -> float:
        """Takes a whole pile, or its top cards, and lays it down face down."""
        pieces = source.pieces[-(count or len(source.pieces)) :]
        self.grasp(source.pose, max(start, source.ready_at))
        del source.pieces[-len(pieces) :]
        source.changed(self.free_at)
        goals = []
        for piece in pieces:
            goals.append((piece, target.landing(self.rng, face_up=False)))
            target.pieces.append(piece)
        self.free_at = max(self.free_at, target.ready_at)
        target.changed(self.carry(goals))
        self.retreat()
        return target.ready_at

    def hold(self, pile: Pile) -> None:
        """Slips under a pack that is off the table, and stays there."""
        goal = self.along_arm(pile.spot, 0.3)
        start = max(self.free_at, pile.ready_at - 0.6)
        self.track.add(Leg(start, start + 0.5, goal, -1, -1, shape="pinch"))
        self.free_at = start + 0.5

    def hover(self, source: Pile, target: Pile, start: float) -> None:
        """Holds a card over a pile, thinks better of it and puts it back."""
        piece, lay = source.pieces[-1], source.pose
        self.grasp(lay, max(start, source.ready_at))
        above = self.along_arm(target.spot, self.rng.uniform(-0.6, -0.1))._replace(face=1, lift=0.45)
        self.carry([(piece, above._replace(angle=lay.angle + self.rng.normal(0, 0.2)))])
        for _ in range(int(self.rng.integers(1, 4))):
            self.carry([(piece, piece.track.goal.shifted(*self.rng.normal(0, 0.05, 2).tolist()))], 0.22)
        source.ready_at = self.carry([(piece, lay.shifted(*self.rng.normal(0, 0.02, 2).tolist()))])
        self.retreat()

    def rest_beside(self, pile: Pile, start: float) -> None:
        """Lies on the table with the fingertips at the pile's edge."""
        self.go(self.along_arm(pile.spot, self.rng.uniform(-0.8, -0.35)), start, self.rng.uniform(0.7, 1.1))
        self.free_at += self.rng.uniform(0.8, 2)
        self.retreat()

    def pass_over(self, pile: Pile, start: float) -> None:
        across = math.copysign(1.2, self.rng.normal())
        for side in (-across, across):
            self.go(self.along_arm(pile.spot, 0.4).shifted(side, 0)._replace(lift=0.6), start)
        self.retreat(0)

    def straighten(self, pile: Pile, start: float) -> None:
        """Nudges a heap square, with its top card still on top."""
        begin = self.go(self.along_arm(pile.spot, -0.25), max(start, pile.ready_at), 0.6, "pinch")
        for sideways in (0.1, -0.08):
            self.go(self.track.goal.shifted(sideways, 0), seconds=0.22, shape="pinch")
        for piece in pile.pieces:
            layer = piece.track.at(begin).layer
            dx, dy, turn = self.rng.normal(0, 0.02, 3).tolist()
            square = piece.track.goal._replace(x=pile.spot.x + dx, y=pile.spot.y + dy, angle=2 * turn)
            piece.track.add(Leg(begin, self.free_at, square, layer, layer))
        pile.ready_at = self.free_at
        self.retreat()

    def leaf_through(self, pile: Pile, start: float) -> float:
        """Lifts a heap, spreads it to see how thick it is and puts it back. Gives the time of lifting."""
        self.grasp(pile.pose, max(start, pile.ready_at))
        lifted, lay = self.free_at, [(piece, piece.track.goal) for piece in pile.pieces]
        near = self.along_arm(pile.spot, -0.6)._replace(face=1, lift=0.5)
        for width in (0.1, 0.9):
            steps = [width * order / len(lay) for order in range(len(lay))]
            spread = [near.shifted(step, 0)._replace(angle=step / 2) for step in steps]
            self.carry(list(zip(pile.pieces, spread, strict=True)), 0.5)
        self.free_at += 0.5
        pile.ready_at = self.carry(lay)
        self.retreat()
        return lifted

    def slap(self, pile: Pile, contact: float, stay: float) -> None:
        """The hand must be free 0.3 s before `contact`."""
        goal = self.along_arm(pile.spot, SLAP_OVERSHOOT + self.rng.normal(0, 0.1))
        goal = goal.shifted(self.rng.normal(0, 0.08), 0)
        start, layer = contact - self.rng.uniform(0.2, 0.3), AIR + contact
        self.track.add(Leg(start, contact, goal, layer, layer, 0.45, self._bow(), strike))
        self.free_at = contact + stay
        self.retreat(0)

    @property
    def _gripping(self) -> float:
        return 0.07 * self._tempo

    def _reaching(self, pose: Pose, start: float) -> float:
        return self.travel(self.track.at(max(start, self.free_at)).pose.distance(pose))

    def _carrying(self, origin: Pose, goal: Pose) -> float:
        return max(self.travel(origin.distance(goal)), 0.24 * self._tempo)

    def _bow(self) -> float:
        return self.rng.normal(0, 0.04)
