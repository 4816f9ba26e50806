"""What the games share: the seats, the cards, and the record of what is done with them."""

import math
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from datasets.chance import pick
from datasets.games.fans import Fan
from datasets.games.hands import ScriptedHand
from datasets.games.laid_cards import CARD_WIDTH, LaidPile, Piece
from datasets.games.motion import Pose, Track, Wobble, seen_from
from datasets.games.obstacles import Obstacle
from datasets.games.variations import SEATS, Settings

# From the middle of the table to a player's shoulders, and from the spine to each.
SHOULDER_DISTANCE, SHOULDER_WIDTH = 7.0, 1.9
# How far a pile of the row may wander from where it began: sideways, forwards and back.
DRIFT_SIDEWAYS, DRIFT_FORWARDS, DRIFT_BACK = 0.45, 0.15, 0.4
# Neighbours whose shoulders touch are this many radians apart.
SHOULDER_TO_SHOULDER = 0.66
# Between two cards on one pile.
BURST_SECONDS = 0.28, 0.42


@dataclass(eq=False)
class Seat:
    player: str
    bearing: float  # radians clockwise round the table, from the bottom of the picture
    hand: ScriptedHand
    other_hand: ScriptedHand
    row: list[LaidPile]  # stockpiles or side stacks, from the player's left
    extra: LaidPile  # one place too many, at the right of the row
    reserve: LaidPile  # spit cards, the pay-off pile, or the pack that the player turns or draws from

    def place(self, right: float, back: float) -> Pose:
        """From the middle of the table, as this player sees it."""
        return seen_from(self.bearing, right, back)

    def how_far_back(self, pose: Pose) -> float:
        return seen_from(-self.bearing, pose.x, pose.y).y

    @property
    def facing(self) -> int:
        """1 for A and -1 for B, where two sit opposite."""
        return round(math.cos(self.bearing))

    @property
    def free_at(self) -> float:
        return max(self.hand.free_at, self.other_hand.free_at)


class Stage:
    """Times run from before the cards are dealt, not from the first frame."""

    def __init__(self, settings: Settings, row_length: int, reserve: str) -> None:
        self.settings = settings
        self.rng = np.random.default_rng([settings.seed, 1])
        self.row_distance = self.rng.uniform(1.45, 1.65) * settings.spacing
        self.pitch = (CARD_WIDTH + self.rng.uniform(0.17, 0.3)) * settings.spacing
        self.seats = [self._seat(*seat, row_length, reserve) for seat in enumerate(self._bearings())]
        self.centre: list[LaidPile] = []
        self.other_piles: list[LaidPile] = []  # anything else that the camera must see
        self.named_piles: dict[str, LaidPile] = {}  # places that the record has no name for
        self.pieces: list[Piece] = []
        self.obstacles: list[Obstacle] = []
        self.lines: list[tuple[float, str]] = []
        self.dealt_at = 0.0
        self.first_round_ends = 0.0

    def _bearings(self) -> list[float]:
        players, crowding = self.settings.players, self.settings.crowding
        if players == 2:
            return [0, math.pi]
        # Crowded players bunch up, and leave the spare room in one place.
        shares = self.rng.dirichlet([12] * players) * (1 - crowding)
        shares[self.rng.integers(players)] += crowding
        gaps = SHOULDER_TO_SHOULDER + shares * (math.tau - players * SHOULDER_TO_SHOULDER)
        return list(accumulate(gaps[:-1].tolist(), initial=self.rng.uniform(-0.15, 0.15)))

    def _seat(self, index: int, bearing: float, row_length: int, reserve: str) -> Seat:
        settings, player, facing = self.settings, SEATS[index], round(math.cos(bearing))
        left_handed = settings.left_handed[index % len(settings.left_handed)]
        fan = Pose(0, facing * self.rng.uniform(0.1, 0.17) * settings.fanned)
        offset, slope = self.rng.normal(0, (0.12, 0.02)).tolist()

        def hand(left: bool, back: float) -> ScriptedHand:
            side = -1 if left else 1
            shoulder = seen_from(bearing, side * SHOULDER_WIDTH, SHOULDER_DISTANCE)
            home = seen_from(bearing, side * self.rng.uniform(0.7, 1.4), self.row_distance + back)
            hand = ScriptedHand(self.rng, settings, player, left, shoulder, home)
            if settings.restlessness:
                hand.track.start_wobbling(Wobble(self.rng, settings.restlessness, (0.8, 2.1, 4.5)), -math.inf)
            return hand

        def pile(number: int) -> LaidPile:
            right = (number - (row_length + 1) / 2) * self.pitch + offset
            dx, dy, turn = self.rng.normal(0, 0.025 * settings.untidiness, 3).tolist()
            spot = Pose(facing * right + dx, facing * (self.row_distance + slope * right) + 2 * dy, turn)
            return LaidPile(f"{player}{number}", spot, 0.014 * settings.untidiness, fan)

        seat = Seat(
            player,
            bearing,
            hand(left_handed, settings.hands_back),
            hand(not left_handed, settings.hands_back + 1.2),
            [pile(number) for number in range(1, row_length + 1)],
            pile(row_length + 1),
            LaidPile(reserve, Pose(0, 0), 0.012),
        )
        seat.hand.row = seat.place(0, self.row_distance)
        return seat

    def opponent(self, seat: Seat) -> Seat:
        return self.seats[seat is self.seats[0]]

    @property
    def hands(self) -> list[ScriptedHand]:
        return [hand for seat in self.seats for hand in (seat.hand, seat.other_hand)]

    @property
    def free_at(self) -> float:
        return max(seat.free_at for seat in self.seats)

    def wait(self, until: float) -> None:
        for hand in self.hands:
            hand.free_at = max(hand.free_at, until)

    def chance(self, share: float) -> bool:
        return bool(self.rng.random() < share)

    def lay(self, pile: LaidPile, names: list[str]) -> None:
        """Puts new cards face down on the table before anything happens."""
        for name in names:
            piece = Piece(name, Track(pile.landing(self.rng, face_up=False), len(self.pieces) * 1e-4))
            self.pieces.append(piece)
            pile.pieces.append(piece)
        pile.changed(0)

    def hold_fan(self, seat: Seat, back: float) -> Fan:
        """The other hand holds the player's cards, and the playing hand waits beside them."""
        side = -1 if seat.hand.left else 1
        right = -side * self.rng.uniform(0, 0.7)
        fan = Fan(self.rng, seat.other_hand, seat.place(right, back), seat.facing)
        beside = seat.place(right + side * self.rng.uniform(0.4, 1.1), back - self.rng.uniform(0, 0.5))
        seat.hand.home = beside._replace(lift=fan.spot.lift)
        self.other_piles.append(fan)
        self.named_piles[f"{seat.player} fan"] = fan
        return fan

    def sets_out(self, hand: ScriptedHand, source: LaidPile, target: LaidPile, after_thought: float) -> float:
        """When a hand goes for a card. In a burst it does not wait to see the last one land."""
        if not hand.tends(self.settings.bursts):
            return after_thought
        ready = max(hand.free_at, source.ready_at)
        lands = target.ready_at + self.rng.uniform(*BURST_SECONDS)
        return ready + max(lands - hand.soonest(source, target, ready), 0)

    def note(self, t: float, line: str) -> None:
        self.lines.append((t, line))

    def move(
        self,
        hand: ScriptedHand,
        source: LaidPile,
        target: LaidPile,
        start: float = 0,
        *,
        land_at: float | None = None,
        piece: Piece | None = None,
        pose: Pose | None = None,
    ) -> float:
        tossed = target in self.centre and hand.tends(self.settings.tossing)
        if tossed:
            # It strays only towards or away from the player, so that it is never nearer another pile.
            pose = (pose or target.landing(self.rng, face_up=True)).shifted(0, self.rng.uniform(-0.2, 0.2))
            pose = pose._replace(angle=pose.angle + self.rng.normal(0, 0.25))
        landed = hand.move(source, target, start, land_at=land_at, piece=piece, pose=pose, tossed=tossed)
        in_row = any(source in seat.row for seat in self.seats)
        if in_row and hand.tends(self.settings.nudging) and (spot := self._spot_near(source, 0.07)):
            source.slide(spot, source.ready_at, source.ready_at + 0.1)
        self.note(landed, f"move {hand.player} {target.pieces[-1].name} {source.name} {target.name}")
        return landed

    def turn_up(self, hand: ScriptedHand, pile: LaidPile, start: float = 0) -> float:
        turned = hand.turn_up(pile, start)
        self.note(turned, f"turn {hand.player} {pile.pieces[-1].name} {pile.name}")
        return turned

    def take_back(self, hand: ScriptedHand, pile: LaidPile, home: LaidPile) -> None:
        """After the moment that it takes to notice. Nobody touches either pile meanwhile."""
        noticed = max(pile.ready_at, hand.free_at) + self.rng.uniform(0.5, 1.6)
        pile.ready_at = self.move(hand, pile, home, noticed)

    def indulge(self, seat: Seat, heap: LaidPile, now: float) -> bool:
        """Gives way to a habit that changes nothing in the game, or says that it did not."""
        hand, settings = seat.hand, self.settings
        showing = [pile for pile in seat.row if pile.top]
        if showing and hand.tends(settings.feints):
            hand.feint(pick(self.rng, showing), heap, now)
        elif len(heap.pieces) > 2 and hand.tends(settings.squaring):
            hand.straighten(heap, now)
        elif showing and hand.tends(settings.pushing_aside):
            pile = pick(self.rng, showing)
            hand.push(pile, self._spot_near(pile, 0.35) or pile.spot, now)
        else:
            return False
        return True

    def _spot_near(self, pile: LaidPile, spread: float) -> Pose | None:
        """Somewhere for a pile of the row to slide to, clear of the others."""
        home, others = pile.spots[0], [other.spot for other in self._piles_in_view() if other is not pile]
        for dx, dy, turn in self.rng.normal(0, spread, (8, 3)).tolist():
            spot = pile.spot.shifted(dx, dy)._replace(angle=home.angle + turn / 3)
            if (
                abs(spot.x - home.x) < DRIFT_SIDEWAYS
                and -DRIFT_FORWARDS < abs(spot.y) - abs(home.y) < DRIFT_BACK
                and all(abs(spot.x - p.x) > CARD_WIDTH + 0.03 or abs(spot.y - p.y) > 1.1 for p in others)
            ):
                return spot
        return None

    def _piles_in_view(self) -> list[LaidPile]:
        crowded = bool({"sixth-stockpile", "too-many-stacks"} & set(self.settings.fouls))
        rows = [pile for seat in self.seats for pile in seat.row + [seat.extra] * crowded]
        return rows + self.centre + self.other_piles

    def in_view(self) -> list[Pose]:
        """The middles of the cards that the camera must show."""
        return [
            spot.shifted(pile.fan.x * steps, pile.fan.y * steps)
            for pile in self._piles_in_view()
            for spot in pile.spots
            for steps in (0, 4)
        ]
