"""Two scripted players play Speed. Each one's hand and the pile that refills it are one face-down pack."""

from datasets.chance import pick
from datasets.games.motion import Pose
from datasets.games.piles import DECK, Piece, Pile
from datasets.games.settings import Settings
from datasets.games.spit_table import adjacent
from datasets.games.stage import Seat, Stage

CARDS_EACH, HAND_SIZE, SIDE_PILE = 20, 5, 5


class SpeedTable(Stage):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings, 0, "hand")
        deck = [DECK[index] for index in self.rng.permutation(len(DECK))]
        gap = self.rng.uniform(0.62, 0.85) * settings.spacing
        self.centre = [
            Pile(f"C{n}", Pose(side * gap, self.rng.normal(0, 0.05)), 0.06 * settings.untidiness)
            for n, side in ((1, -1), (2, 1))
        ]
        # Each player spits to the pile on their right: first its single card, then from the side pile.
        self._spitting: dict[Seat, tuple[Pile, Pile, Pile]] = {}
        for seat, heap in zip(self.seats, self.centre[::-1], strict=True):
            seat.reserve.spot = seat.place(self.rng.normal(0, 0.6), self.row_distance + 0.4)
            single, side = Pile("spit", heap.spot, 0.02), Pile("spit", seat.place(gap + 1.3, 0), 0.012)
            for pile, count in ((seat.reserve, CARDS_EACH), (single, 1), (side, SIDE_PILE)):
                self.lay(pile, [deck.pop() for _ in range(count)])
            self._spitting[seat] = single, side, heap
            self.other_piles += [seat.reserve, side]
        self.dealt_at = 0.5

    def play(self) -> None:
        """Until somebody wins, or the side piles run out."""
        foul_due = self.rng.uniform(6, 20) if "rank" in self.settings.fouls else None
        self.wait(self.dealt_at + 1)
        while all(seat.reserve.pieces for seat in self.seats):
            plays = [
                (max(seat.hand.free_at, heap.ready_at + 0.2) + 2 * seat.hand.reaction(), seat, piece, heap)
                for seat in self.seats
                for piece in seat.reserve.pieces[-HAND_SIZE:]
                for heap in self.centre
                if adjacent(piece, heap.top)
            ]
            if not plays:
                if not self._spit():
                    break
                continue
            start, seat, piece, heap = min(plays, key=lambda play: play[0])
            if foul_due and start > foul_due and self._misplay(seat, heap, start):
                foul_due = None
            else:
                self._lay(seat, piece, heap, start)
        self.first_round_ends = self.free_at

    def _lay(self, seat: Seat, piece: Piece, heap: Pile, start: float) -> None:
        seat.reserve.pieces.remove(piece)
        seat.reserve.pieces.append(piece)
        self.move(seat.hand, seat.reserve, heap, start)

    def _misplay(self, seat: Seat, heap: Pile, start: float) -> bool:
        held = seat.reserve.pieces[-HAND_SIZE:]
        wrong = [piece for piece in held if not any(adjacent(piece, under) for under in heap.pieces[-2:])]
        if not wrong or len(held) < HAND_SIZE:
            return False
        self._lay(seat, pick(self.rng, wrong), heap, start)
        landed = seat.hand.move(heap, seat.reserve, heap.ready_at + self.rng.uniform(0.8, 1.8), face_up=False)
        self.note(landed, f"move {seat.player} {seat.reserve.pieces[-1].name} {heap.name} hand")
        self.wait(landed)
        return True

    def _spit(self) -> bool:
        start = self.free_at + self.rng.uniform(1.5, 3.5)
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
