"""The table for Spit: its layout, the deal, and the gathering and shuffling between rounds."""

from datasets.games.laid_cards import DECK, LaidPile, Piece
from datasets.games.motion import Pose
from datasets.games.stage import Seat, Stage
from datasets.games.variations import Settings

STOCKPILES = 5
# Which stockpile gets each card of a deal, which goes row by row.
DEAL = [pile for first in range(STOCKPILES) for pile in range(first, STOCKPILES)]


def adjacent(card: Piece | None, other: Piece | None) -> bool:
    return card is not None and other is not None and (card.rank - other.rank) % 13 in (1, 12)


def stockpiles(seat: Seat) -> list[LaidPile]:
    return [*seat.row, seat.extra]


def cards_left(seat: Seat) -> int:
    return sum(len(pile.pieces) for pile in stockpiles(seat))


class SpitTable(Stage):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings, STOCKPILES, "spit")
        gap = self.rng.uniform(0.62, 0.85) * settings.spacing
        self._spots = [Pose(side * gap, self.rng.normal(0, 0.05)) for side in (-1, 1)]
        self.centre = [
            LaidPile(f"C{n + 1}", spot, 0.06 * settings.untidiness) for n, spot in enumerate(self._spots)
        ]
        self.in_use = self.centre  # the end game has one pile
        self._packs: dict[Seat, LaidPile] = {}
        deck = [DECK[index] for index in self.rng.permutation(len(DECK))]
        for seat, count in zip(self.seats, settings.dealt, strict=True):
            self._place_spit_cards(seat)
            self._packs[seat] = LaidPile("pack", seat.place(0, self.row_distance + 1.25), 0.012)
            self.lay(self._packs[seat], [deck.pop() for _ in range(count)])

    def _place_spit_cards(self, seat: Seat) -> None:
        side = -1 if seat.hand.left else 1
        if self.settings.spit_cards_held and self.settings.held_in_view:
            right, back = 3 * self.pitch + self.rng.uniform(0.4, 0.8), self.rng.uniform(-0.3, 0.5)
            if self.settings.side_by_side or "sixth-stockpile" in self.settings.fouls:
                right, back = self.rng.uniform(1.2, 2), self.rng.uniform(1.7, 1.9)
            spot = seat.place(-side * right, self.row_distance + back)
            seat.reserve.spot = spot._replace(angle=side * self.rng.uniform(0, 0.4), lift=0.2)
            self.other_piles.append(seat.reserve)
            return
        if self.settings.spit_cards_held:
            spot = seat.place(
                -side * self.rng.uniform(2.9, 3.3), self.row_distance + self.rng.uniform(0.7, 1.3)
            )
            seat.reserve.spot = spot._replace(angle=side * 0.3, lift=0.2)
            return
        # The row already fills the picture's height when the players sit left and right.
        room = not self.settings.side_by_side and "sixth-stockpile" not in self.settings.fouls
        if self.chance(0.5) and room:
            spot = seat.place(side * (3 * self.pitch + 0.45), self.row_distance - self.rng.uniform(0, 0.7))
        else:
            spot = seat.place(
                side * (self._spots[1].x + self.rng.uniform(1.3, 1.9)), self.rng.uniform(0, 0.25)
            )
        seat.reserve.spot = spot._replace(angle=self.rng.normal(0, 0.08))
        self.other_piles.append(seat.reserve)

    def deal(self) -> None:
        for seat, from_right in zip(self.seats, self.settings.dealt_from_right, strict=True):
            pack, hand = self._packs[seat], seat.hand
            row = seat.row[::-1] if from_right else seat.row
            order = DEAL[: len(pack.pieces)]
            hand.pace *= 2  # dealing takes no thought
            for count, index in enumerate(order, 1):
                is_top = index not in order[count:]
                hand.move(pack, row[index], face_up=is_top and not self.settings.dealt_face_down)
            for pile in row:
                if pile.pieces and not pile.top:
                    hand.turn_up(pile)
            hand.pace /= 2
            if pack.pieces:
                hand.move_all(pack, seat.reserve)
                if self.settings.spit_cards_held:
                    seat.other_hand.hold(seat.reserve, by_edge=self.settings.held_in_view)
        dealt = self.free_at
        self.dealt_at = self.dealt_at or dealt
        for seat in self.seats:
            self.note(
                dealt, f"deal {seat.player} " + " ".join(pile.top.name for pile in seat.row if pile.top)
            )
        both_spit = all(seat.reserve.pieces for seat in self.seats)
        self.in_use = self.centre if both_spit else self.centre[:1]
        self.centre[0].slide(self._spots[0] if both_spit else Pose(self.rng.normal(0, 0.3), 0), dealt, dealt)
        self.wait(dealt + self.rng.uniform(1.6, 2.6))

    def sway(self, seat: Seat, now: float) -> None:
        """Spit cards that are held in view wander with the hand."""
        pack, hand = seat.reserve, seat.other_hand
        held = self.settings.spit_cards_held and self.settings.held_in_view
        if held and pack.pieces and now > max(pack.ready_at, hand.track.end) and self.chance(0.25):
            spot = pack.spots[0].shifted(*self.rng.uniform(-0.2, 0.2, 2).tolist())
            hand.shift(pack, spot, now, self.rng.uniform(0.5, 1.1))

    def gather(self, won: dict[Seat, list[LaidPile]]) -> None:
        for seat in self.seats:
            pack, hand = self._packs[seat], seat.hand
            for pile in [*won[seat], *stockpiles(seat), seat.reserve]:
                if pile.pieces:
                    hand.move_all(pile, pack)
            seat.other_hand.free_at = hand.free_at
            seat.other_hand.retreat()
            self._shuffle(seat, pack)

    def _shuffle(self, seat: Seat, pack: LaidPile) -> None:
        """Over the player's own row: packets are lifted off and dropped back."""
        if len(pack.pieces) < 2:
            return
        side = -1 if seat.hand.left else 1
        held, aside = (LaidPile("packet", seat.place(side * x, self.row_distance - 0.3)) for x in (-0.2, 0.5))
        seat.hand.move_all(pack, held)
        seat.other_hand.grasp(held.spot, held.ready_at - 0.3)
        for _ in range(3):
            seat.hand.move_all(held, aside, count=len(held.pieces) // 2)
            seat.hand.move_all(aside, held)
        seat.other_hand.free_at = seat.hand.free_at
        seat.other_hand.retreat()
        self.rng.shuffle(held.pieces)
        seat.hand.move_all(held, pack)
