"""Two scripted players play Speed.

Each holds a fan, and refills it from a draw pile. Where the fans are hidden, the two are one face-down pack.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from operator import itemgetter

from datasets.chance import pick
from datasets.games.fans import HAND_SIZE
from datasets.games.laid_cards import DECK, LaidPile, Piece
from datasets.games.motion import Pose
from datasets.games.spit_table import adjacent
from datasets.games.stage import Seat, Stage
from datasets.games.variations import Settings

CARDS_EACH, SIDE_PILE = 20, 5


class SpeedTable(Stage):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings, 0, "hand")
        deck = [DECK[index] for index in self.rng.permutation(len(DECK))]
        gap = self.rng.uniform(0.62, 0.85) * settings.spacing
        self.centre = [
            LaidPile(f"C{n}", Pose(side * gap, self.rng.normal(0, 0.05)), 0.06 * settings.untidiness)
            for n, side in ((1, -1), (2, 1))
        ]
        # Each player spits to the pile on their right: first its single card, then from the side pile.
        self._spitting: dict[Seat, tuple[LaidPile, LaidPile, LaidPile]] = {}
        self._held = {seat: seat.reserve for seat in self.seats}
        for seat, heap in zip(self.seats, self.centre[::-1], strict=True):
            seat.reserve.spot = seat.place(self.rng.normal(0, 0.6), self.row_distance + 0.4)
            if settings.fans != "hidden":
                right = (-1 if seat.hand.left else 1) * self.rng.uniform(1.1, 1.9)
                seat.reserve.spot = seat.place(right, self.row_distance + self.rng.uniform(-0.15, 0.4))
                self._held[seat] = self.hold_fan(seat, self.row_distance + self.rng.uniform(0.4, 1.2))
            single, side = (
                LaidPile("spit", heap.spot, 0.02),
                LaidPile("spit", seat.place(gap + 1.3, 0), 0.012),
            )
            for pile, count in ((seat.reserve, CARDS_EACH), (single, 1), (side, SIDE_PILE)):
                self.lay(pile, [deck.pop() for _ in range(count)])
            self._spitting[seat] = single, side, heap
            self.other_piles += [seat.reserve, side]
            self.named_piles[f"{seat.player} spit"] = side
        self.dealt_at = 0.5
        for seat, held in self._held.items():
            if held is not seat.reserve:
                self.dealt_at = max(self.dealt_at, seat.hand.move_all(seat.reserve, held, 0.8, HAND_SIZE))
        self._foul_due = self.rng.uniform(4, 14) / settings.pace if "rank" in settings.fouls else math.inf

    def play(self) -> None:
        """Until somebody wins, or the side piles run out."""
        self.wait(self.dealt_at + 1)
        while all(self._cards_left(seat) for seat in self.seats):
            if plans := [plan for seat in self.seats for plan in self._plans(seat)]:
                start, act = min(plans, key=itemgetter(0))
                act(start)
            elif not self._spit():
                break
        self.first_round_ends = self.free_at

    def _cards_left(self, seat: Seat) -> int:
        return sum(len(pile.pieces) for pile in {seat.reserve, self._held[seat]})

    def _plans(self, seat: Seat) -> Iterator[tuple[float, Callable[[float], object]]]:
        """When the player could set about each thing, and how to do it from then."""
        hand, held = seat.hand, self._held[seat]
        for piece in held.pieces[-HAND_SIZE:]:
            for heap in self.centre:
                if adjacent(piece, heap.top):
                    start = max(hand.free_at, heap.ready_at + 0.2) + 2 * hand.reaction()
                    yield self.sets_out(hand, held, heap, start), partial(self._play, seat, piece, heap)
        if held is not seat.reserve and seat.reserve.pieces and len(held.pieces) < HAND_SIZE:
            yield hand.free_at + hand.reaction(), partial(hand.move, seat.reserve, held)

    def _play(self, seat: Seat, piece: Piece, heap: LaidPile, start: float) -> None:
        if start > self._foul_due and self._misplay(seat, heap, start):
            self._foul_due = math.inf
        elif len(heap.pieces) > 2 and seat.hand.tends(self.settings.squaring):
            seat.hand.straighten(heap, start)
        else:
            covered = heap.top
            landed = self._lay(seat, piece, heap, start)
            if self._cards_left(seat):
                self._lose_race(self.opponent(seat), heap, covered, landed)

    def _lay(
        self, seat: Seat, piece: Piece, heap: LaidPile, start: float, land_at: float | None = None
    ) -> float:
        held = self._held[seat]
        if held is seat.reserve:
            held.pieces.remove(piece)
            held.pieces.append(piece)
        return self.move(seat.hand, held, heap, start, piece=piece, land_at=land_at)

    def _lose_race(self, seat: Seat, heap: LaidPile, covered: Piece | None, landed: float) -> None:
        """A card that was meant for the one just covered may land on top, and go back."""
        held, land_at = self._held[seat], landed + self.rng.uniform(0.12, 0.36)
        late = [p for p in held.pieces[-HAND_SIZE:] if adjacent(p, covered) and not adjacent(p, heap.top)]
        in_time = late and self._cards_left(seat) > 1 and seat.hand.soonest(held, heap) < land_at
        if in_time and seat.hand.tends(self.settings.races / 3):
            self._lay(seat, late[0], heap, 0, land_at)
            self._take_into_hand(seat, heap)

    def _misplay(self, seat: Seat, heap: LaidPile, start: float) -> bool:
        held = self._held[seat].pieces[-HAND_SIZE:]
        wrong = [piece for piece in held if not any(adjacent(piece, under) for under in heap.pieces[-2:])]
        if not wrong or self._cards_left(seat) < HAND_SIZE:
            return False
        self._lay(seat, pick(self.rng, wrong), heap, start)
        if not self.settings.fouls_stand:
            self._take_into_hand(seat, heap)
        return True

    def _take_into_hand(self, seat: Seat, heap: LaidPile) -> None:
        held, noticed = self._held[seat], heap.ready_at + self.rng.uniform(0.6, 1.8)
        landed = seat.hand.move(heap, held, noticed, face_up=False)
        self.note(landed, f"move {seat.player} {held.pieces[-1].name} {heap.name} hand")
        self.wait(landed)

    def _spit(self) -> bool:
        start = self.free_at + self.rng.uniform(1.1, 2.4) / self.settings.pace
        moves = [
            (seat.hand, single if single.pieces else side, heap)
            for seat, (single, side, heap) in self._spitting.items()
            if side.pieces
        ]
        together = max((hand.soonest(source, heap, start) for hand, source, heap in moves), default=0)
        for hand, source, heap in moves:
            self.move(hand, source, heap, start, land_at=together + self.rng.uniform(0, 0.25))
        self.wait(self.free_at)
        return bool(moves)


def play_speed(settings: Settings) -> Stage:
    table = SpeedTable(settings)
    table.play()
    return table
