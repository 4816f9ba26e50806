"""Two scripted players play Egyptian Ratscrew, Slapjack or Snap."""

from datasets.chance import log_uniform, pick
from datasets.games.motion import Pose
from datasets.games.piles import DECK, Pile
from datasets.games.settings import Settings
from datasets.games.stage import Seat, Stage

# A whole game may take an hour.
CARDS_TURNED = 80
CHANCES = {11: 1, 12: 2, 13: 3, 1: 4}
# For each card that makes no pattern.
FALSE_SLAPS = 0.06
CLOSEST_SECONDS, WIDEST_SECONDS = 0.017, 0.3


class SlappingTable(Stage):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings, 0, "hand")
        self.heap = Pile("C1", Pose(*self.rng.normal(0, 0.1, 2).tolist()), 0.06 * settings.untidiness)
        self.centre, self._burned = [self.heap], Pile("burned", self.heap.spot, 0.06)
        deck = [DECK[index] for index in self.rng.permutation(len(DECK))]
        for seat, count in zip(self.seats, settings.cards, strict=True):
            side = -1 if seat.hand.left else 1
            seat.reserve.spot = seat.place(side * self.rng.uniform(0.3, 1.5), self.row_distance + 0.4)
            self.lay(seat.reserve, [deck.pop() for _ in range(count)])
            self.other_piles.append(seat.reserve)
        self.dealt_at = 0.5

    def play(self) -> None:
        seat, chances = pick(self.rng, self.seats), None
        self.wait(self.dealt_at + 1.5)
        for _ in range(CARDS_TURNED):
            start = self.heap.ready_at + self.rng.uniform(0.15, 0.5) / self.settings.pace
            landed = self.move(seat.hand, seat.reserve, self.heap, start)
            rank = self.heap.pieces[-1].rank
            if self.settings.game == "ratscrew" and rank in CHANCES:
                seat, chances = self.opponent(seat), CHANCES[rank]
            elif chances:
                chances -= 1
            else:
                seat = self.opponent(seat)
            if self._has_pattern():
                seat, chances = self._collect(self._race(landed)), None
            elif chances == 0 or not seat.reserve.pieces:
                seat, chances = self._collect(self.opponent(seat)), None
            else:
                self._twitch(landed)
            if not self.heap.pieces and not self.opponent(seat).reserve.pieces:
                break
        self.first_round_ends = self.free_at

    def _has_pattern(self) -> bool:
        *under, top = (piece.rank for piece in self.heap.pieces)
        if self.settings.game == "slapjack":
            return top == 11
        return top in under[-2 if self.settings.game == "ratscrew" else -1 :]

    def _slap(self, seat: Seat, contact: float, stay: float) -> None:
        seat.hand.slap(self.heap, contact, stay)
        self.note(contact, f"slap {seat.player} C1")

    def _race(self, landed: float) -> Seat:
        first, contact = pick(self.rng, self.seats), landed + self.rng.uniform(0.45, 0.9)
        stay = self.settings.slap_seconds or self.rng.uniform(0.5, 1)
        if self.settings.slap_margin is None or self.chance(0.25):
            self._slap(first, contact, stay)
            return first
        margin = log_uniform(self.rng, CLOSEST_SECONDS, WIDEST_SECONDS)
        self._slap(first, contact, stay + margin)
        self._slap(self.opponent(first), contact + margin, stay)
        return first

    def _collect(self, seat: Seat) -> Seat:
        pack, count = seat.reserve, len(self.heap.pieces) + len(self._burned.pieces)
        self.heap.pieces[:0], self._burned.pieces = self._burned.pieces, []
        seat.hand.move_all(self.heap, pack, self.free_at + self.rng.uniform(0.3, 0.8))
        self.note(self.heap.history[-1][0], f"take {seat.player} C1")
        pack.pieces = pack.pieces[-count:] + pack.pieces[:-count]
        self.heap.ready_at = self.free_at + 0.3
        return seat

    def _twitch(self, landed: float) -> None:
        """A false slap, with its burned card, or a flinch that stops short of the pile."""
        seat, contact = pick(self.rng, self.seats), landed + self.rng.uniform(0.5, 0.9)
        if "false-slap" in self.settings.fouls and self.chance(FALSE_SLAPS) and len(seat.reserve.pieces) > 5:
            self._slap(seat, contact, self.settings.slap_seconds or self.rng.uniform(0.3, 0.8))
            seat.hand.move(seat.reserve, self._burned, seat.free_at + 0.5, face_up=False)
            self._burned.pieces[-1].track.sink(-1 / self.free_at)
        elif seat.hand.tends(self.settings.feints):
            short = seat.hand.along_arm(self.heap.spot, -self.rng.uniform(0.5, 1.1))._replace(lift=0.3)
            seat.hand.go(short, contact - 0.2, 0.2)
            seat.hand.retreat(0.15)
        else:
            return
        self.heap.ready_at = self.free_at


def play_slapping(settings: Settings) -> Stage:
    table = SlappingTable(settings)
    table.play()
    return table
