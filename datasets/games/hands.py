"""A player's hand, and the things that it can do with cards."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from enum import StrEnum
from operator import itemgetter

from numpy.random import Generator

from datasets.games.laid_cards import LaidPile, Piece
from datasets.games.motion import AIR, Leg, Moment, Pose, Track, glide, strike
from datasets.games.variations import Settings

# An idle hand floats this far above the table.
IDLE_LIFT = 0.25
# For each kind of slap, the hand's shape and how far its fingertips go past the middle of the pile.
SLAPS = {"palm": ("flat", 0.6), "spread": ("spread", 0.6), "fingertips": ("flat", 0.0)}
# A hand that is nearer than this to the middle of the table is in the centre.
CENTRE_RADIUS = 1.4


class Activity(StrEnum):
    IDLE = "idle"  # waiting, going back or fidgeting
    FETCHING = "fetching"  # reaching for a card and gripping it
    LAYING = "laying"  # carrying a card to a pile or a fan, until the fingers leave it
    HOLDING = "holding"  # a fan or a pack, or a card that it does not put down
    SLAPPING = "slapping"  # from setting out until it leaves the pile
    GATHERING = "gathering"  # reaching for a whole pile and carrying it off


class ScriptedHand:
    """Its track follows the fingertips. Each gesture starts when the hand is free, and ends with a retreat
    that the next gesture may break off."""

    def __init__(
        self, rng: Generator, settings: Settings, player: str, left: bool, shoulder: Pose, home: Pose
    ) -> None:
        self.rng = rng
        self.settings = settings
        self.player = player
        self.left = left
        self.shoulder = shoulder
        self.home = home._replace(lift=IDLE_LIFT)
        self.pace = settings.pace * (settings.handicap if player == "B" else 1)
        self.row: Pose | None = None  # the middle of the row that it may wait over
        self.track = Track(self.home, AIR)
        self.free_at = 0.0
        self._tempo = 1 / self.pace
        self._activities = [(-math.inf, Activity.IDLE)]

    def begin(self, activity: Activity, t: float) -> None:
        self._activities[bisect_right(self._activities, t, key=itemgetter(0)) :] = [(t, activity)]

    def activity(self, t: float) -> Activity:
        return self._activities[bisect_right(self._activities, t, key=itemgetter(0)) - 1][1]

    def tends(self, share: float) -> bool:
        """A habit that is off draws no number, and so leaves the rest of the game as it was."""
        return share > 0 and bool(self.rng.random() < share)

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
        self.begin(Activity.IDLE, self.free_at)
        here, start = self.track.at(self.free_at), self.free_at
        in_centre = math.hypot(here.pose.x, here.pose.y) < CENTRE_RADIUS
        if linger and in_centre and self.tends(self.settings.staying_in_centre):
            start = self._stay(here)
        home = self.home.shifted(*self.rng.normal(0, 0.12, 2).tolist())
        row = self.row if self.tends(self.settings.waiting_over_row) else None
        if row:
            across = min(max(here.pose.x / 2 + self.rng.normal(0, 0.6), -2), 2)
            home = row.shifted(across, self.rng.uniform(-0.5, 0.5))._replace(lift=0.35)
        end = start + 1.35 * self.travel(here.pose.distance(home))
        self.track.add(Leg(start, end, home, here.layer, here.layer, 0.1, self._bow()))
        for _ in range(3 if row else 0):
            start = end + self.rng.uniform(0, 0.8)
            end = start + self.rng.uniform(0.6, 1.4)
            goal = home.shifted(*self.rng.normal(0, (0.4, 0.15)).tolist())
            self.track.add(Leg(start, end, goal, here.layer, here.layer))
        self._tempo = math.exp(self.rng.normal(0, 0.1)) / self.pace

    def _stay(self, here: Moment) -> float:
        """Hangs about over the pile's near edge, and gives the time at which it leaves."""
        t = self.free_at
        for _ in range(int(self.rng.integers(1, 4))):
            goal = self.along_arm(here.pose, -self.rng.uniform(0.05, 0.8))
            goal = goal.shifted(*self.rng.normal(0, 0.15, 2).tolist())._replace(lift=self.rng.uniform(0, 0.3))
            start, t = t, t + self.rng.uniform(0.25, 0.6)
            self.track.add(Leg(start, t, goal, here.layer, here.layer, shape=here.shape))
        return t

    def grasp(self, pose: Pose, start: float, activity: Activity = Activity.FETCHING) -> None:
        self.begin(activity, max(start, self.free_at))
        grip = self.along_arm(pose, self.rng.uniform(-0.3, 0.08))
        if self.tends(self.settings.edge_grip):
            grip = self.along_arm(pose, self.rng.uniform(-0.44, -0.3)).shifted(self.rng.uniform(-0.3, 0.3), 0)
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

    def toss(self, piece: Piece, goal: Pose, seconds: float) -> float:
        """Lets a card go while it is still moving, and gives the time at which it comes to rest."""
        start, origin = self.free_at, piece.track.at(self.free_at).pose
        short = self.rng.uniform(0.15, 0.35)
        # The card leaves the fingers at the speed that they had.
        let_go, end = start + seconds * (1 - short) / (1 + short), start + seconds
        dx, dy = (goal.x - origin.x) * (1 - short), (goal.y - origin.y) * (1 - short)
        loose = goal._replace(x=origin.x + dx, y=origin.y + dy, angle=goal.angle + self.rng.normal(0, 0.2))
        piece.track.add(Leg(start, let_go, loose, AIR + end - 1e-3, end, 0.2, ease=strike))
        piece.track.add(Leg(let_go, end, goal, end, end, ease=glide))
        fingertips = self.track.goal.shifted(dx, dy)._replace(lift=0)
        self.track.add(Leg(start, let_go, fingertips, AIR + end, AIR + end, 0.2, 0, strike, "pinch"))
        self.track.add(
            Leg(let_go, end, self.along_arm(fingertips, -0.15)._replace(lift=0.2), AIR + end, AIR + end)
        )
        self.free_at = end
        return end

    def soonest(self, source: LaidPile, target: LaidPile, start: float = 0) -> float:
        """About when a card would land, if the hand set out at `start`."""
        start = max(start, self.free_at, source.ready_at)
        reach = self._reaching(source.pose, start)
        return start + reach + self._gripping + self._carrying(source.pose, target.spot)

    def move(
        self,
        source: LaidPile,
        target: LaidPile,
        start: float = 0,
        *,
        land_at: float | None = None,
        face_up: bool = True,
        piece: Piece | None = None,
        pose: Pose | None = None,
        tossed: bool = False,
    ) -> float:
        """Moves one card, the top one unless told, and gives the time at which it lands."""
        piece = piece or source.pieces[-1]
        start = max(start, self.free_at, source.ready_at)
        if land_at is not None:
            start += max(0.0, land_at - self.soonest(source, target, start))
        self.grasp(piece.track.goal, start)
        source.pieces.remove(piece)
        source.changed(self.free_at)
        self.begin(Activity.LAYING, self.free_at)
        pose = pose or target.landing(self.rng, face_up)
        seconds = None if land_at is None else max(land_at - self.free_at, 0.12)
        # Cards must land in the order in which they were planned.
        if self.free_at + (seconds or self._carrying(piece.track.goal, pose)) < target.ready_at + 0.03:
            seconds = target.ready_at + 0.03 - self.free_at
        # A card cannot start to slide before the one under it has landed.
        if tossed and self.free_at + 0.05 >= target.ready_at:
            landed = self.toss(piece, pose, seconds or 1.25 * self._carrying(piece.track.goal, pose))
        else:
            landed = self.carry([(piece, pose)], seconds)
            if self.settings.lingering and math.hypot(pose.x, pose.y) < CENTRE_RADIUS:
                self._press(self.settings.lingering * self.rng.uniform(0.4, 1.2))
        target.pieces.append(piece)
        target.changed(landed)
        self.retreat()
        return landed

    def _press(self, seconds: float) -> None:
        """The fingers stay on the card that they have laid, and slide over it."""
        pose, layer, shape = self.track.at(self.free_at)
        goal = self.along_arm(pose, self.rng.uniform(-0.1, 0.25)).shifted(self.rng.normal(0, 0.08), 0)
        self.track.add(Leg(self.free_at, self.free_at + seconds, goal, layer, layer, shape=shape))
        self.free_at += seconds

    def turn_up(self, pile: LaidPile, start: float = 0) -> float:
        return self.move(pile, pile, start)

    def move_all(
        self, source: LaidPile, target: LaidPile, start: float = 0, count: int | None = None
    ) -> float:
        """Takes a whole pile, or its top cards, and lays it down face down."""
        pieces = source.pieces[-(count or len(source.pieces)) :]
        self.grasp(source.pose, max(start, source.ready_at), Activity.GATHERING)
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

    def hold(self, pile: LaidPile, by_edge: bool = False) -> None:
        """Slips under a pack that is off the table, or pinches its near edge, and stays there."""
        goal, layer = self.along_arm(pile.spot, 0.3), -1.0
        if by_edge:
            goal, layer = self.along_arm(pile.spot, -0.25)._replace(lift=pile.spot.lift), AIR
        start = max(self.free_at, pile.ready_at - 0.6)
        self.begin(Activity.HOLDING, start)
        self.track.add(Leg(start, start + 0.5, goal, layer, layer, shape="pinch"))
        self.free_at = start + 0.5

    def hover(self, source: LaidPile, target: LaidPile, start: float) -> None:
        """Holds a card over a pile, thinks better of it and puts it back."""
        piece, lay = source.pieces[-1], source.pose
        self.grasp(lay, max(start, source.ready_at))
        self.begin(Activity.HOLDING, self.free_at)
        above = self.along_arm(target.spot, self.rng.uniform(-0.6, -0.1))._replace(face=1, lift=0.45)
        self.carry([(piece, above._replace(angle=lay.angle + self.rng.normal(0, 0.2)))])
        for _ in range(int(self.rng.integers(1, 4))):
            self.carry([(piece, piece.track.goal.shifted(*self.rng.normal(0, 0.05, 2).tolist()))], 0.22)
        source.ready_at = self.carry([(piece, lay.shifted(*self.rng.normal(0, 0.02, 2).tolist()))])
        self.retreat()

    def feint(self, source: LaidPile, target: LaidPile, start: float) -> None:
        """Jabs a card at a pile, almost touching it, and whips it back."""
        piece, lay = source.pieces[-1], source.pose
        self.grasp(lay, max(start, source.ready_at))
        self.begin(Activity.HOLDING, self.free_at)
        above = self.along_arm(target.spot, self.rng.uniform(-0.5, 0))._replace(face=1, lift=0.26)
        self.carry([(piece, above._replace(angle=lay.angle + self.rng.normal(0, 0.2)))])
        self.free_at += self.rng.uniform(0, 0.15)
        source.ready_at = self.carry([(piece, lay.shifted(*self.rng.normal(0, 0.03, 2).tolist()))])
        self.retreat()

    def push(self, pile: LaidPile, spot: Pose, start: float) -> None:
        self.grasp(pile.pose, max(start, pile.ready_at), Activity.IDLE)
        self.shift(pile, spot, self.free_at, self.rng.uniform(0.3, 0.6))
        self.free_at = pile.ready_at
        self.retreat()

    def shift(self, pile: LaidPile, spot: Pose, start: float, seconds: float) -> None:
        """Moves a pile that it already has hold of."""
        pose, layer, shape = self.track.at(start)
        goal = pose.shifted(spot.x - pile.spot.x, spot.y - pile.spot.y)
        self.track.add(Leg(start, start + seconds, goal, layer, layer, shape=shape))
        pile.slide(spot, start, start + seconds)

    def rest_beside(self, pile: LaidPile, start: float) -> None:
        """Lies on the table with the fingertips at the pile's edge."""
        self.go(self.along_arm(pile.spot, self.rng.uniform(-0.8, -0.35)), start, self.rng.uniform(0.7, 1.1))
        self.free_at += self.rng.uniform(0.8, 2)
        self.retreat()

    def pass_over(self, pile: LaidPile, start: float) -> None:
        across = math.copysign(1.2, self.rng.normal())
        for side in (-across, across):
            self.go(self.along_arm(pile.spot, 0.4).shifted(side, 0)._replace(lift=0.6), start)
        self.retreat(0)

    def straighten(self, pile: LaidPile, start: float) -> None:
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

    def leaf_through(self, pile: LaidPile, start: float) -> float:
        """Lifts a heap, spreads it to see how thick it is and puts it back. Gives the time of lifting."""
        self.grasp(pile.pose, max(start, pile.ready_at), Activity.GATHERING)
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

    def slap(
        self,
        pile: LaidPile,
        contact: float,
        stay: float,
        *,
        drags: bool = False,
        laid_at: float | None = None,
    ) -> None:
        """The hand must be free 0.3 s before `contact`, unless it stays on a card that it `laid_at`."""
        shape, overshoot = SLAPS[self.settings.slap_shape]
        goal = self.along_arm(pile.spot, overshoot + self.rng.normal(0, 0.1))
        goal = goal.shifted(self.rng.normal(0, 0.08), 0)
        start, layer = contact - self.rng.uniform(0.2, 0.3), AIR + contact
        if laid_at is not None:
            here = self.track.at(laid_at)
            start = max(laid_at, contact - 0.15)
            self.track.add(Leg(laid_at, contact, here.pose, here.layer, here.layer, shape=here.shape))
        self.begin(Activity.SLAPPING, start)
        arc = 0.45 if laid_at is None else 0
        self.track.add(Leg(start, contact, goal, layer, layer, arc, self._bow(), strike, shape))
        self.free_at = contact + stay
        if drags:
            self._drag(pile)
        self.retreat(0)

    def _drag(self, pile: LaidPile) -> None:
        """Pulls the cards towards the player. The pile's place stays where it was."""
        start, (pose, layer, shape) = self.free_at, self.track.at(self.free_at)
        self.begin(Activity.GATHERING, start)
        goal = self.along_arm(pose, -self.rng.uniform(1.2, 3))
        self.free_at = pile.ready_at = end = start + 1.3 * self.travel(pose.distance(goal))
        self.track.add(Leg(start, end, goal, layer, layer, shape=shape))
        for order, piece in enumerate(pile.pieces):
            dx, dy = self.rng.normal((goal.x - pose.x, goal.y - pose.y), 0.03).tolist()
            over_the_row = start + order * 1e-5
            piece.track.add(Leg(start, end, piece.track.goal.shifted(dx, dy), over_the_row, over_the_row))

    @property
    def _gripping(self) -> float:
        return 0.07 * self._tempo

    def _reaching(self, pose: Pose, start: float) -> float:
        return self.travel(self.track.at(max(start, self.free_at)).pose.distance(pose))

    def _carrying(self, origin: Pose, goal: Pose) -> float:
        return max(self.travel(origin.distance(goal)), 0.24 * self._tempo)

    def _bow(self) -> float:
        return self.rng.normal(0, 0.04)
