"""Two to six scripted players play Egyptian Ratscrew, Slapjack or Snap, under the default house rules."""

from itertools import accumulate

from datasets.chance import log_uniform, pick
from datasets.games.laid_cards import DECK, LaidPile
from datasets.games.motion import Pose
from datasets.games.stage import Seat, Stage
from datasets.games.variations import Settings

# A whole game may take an hour.
CARDS_TURNED = 80
CHANCES = {11: 1, 12: 2, 13: 3, 1: 4}
# For each card that makes no pattern.
FALSE_SLAPS = 0.06
# Between one hand of a race and the next.
CLOSEST_SECONDS, WIDEST_SECONDS = 0.017, 0.3
MOST_HANDS = 4


class SlappingTable(Stage):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings, 0, "hand")
        self.heap = LaidPile("C1", Pose(*self.rng.normal(0, 0.1, 2).tolist()), 0.06 * settings.untidiness)
        self.centre, self._burned = [self.heap], LaidPile("burned", self.heap.spot, 0.06)
        deck = [DECK[index] for index in self.rng.permutation(len(DECK))]
        for seat, count in zip(self.seats, settings.dealt, strict=True):
            self._place_pack(seat)
            self.lay(seat.reserve, [deck.pop() for _ in range(count)])
            self.other_piles.append(seat.reserve)
        self.dealt_at = 0.5
        self._out: set[Seat] = set()
        self._challenger: Seat | None = None
        self._chances = 0

    def _place_pack(self, seat: Seat) -> None:
        side = -1 if seat.hand.left else 1
        right, back = self.rng.uniform(0.3, 1.5), self.row_distance + 0.4
        if len(self.seats) > 2:  # there is room only straight ahead
            right, back = self.rng.uniform(-0.1, 0.25), back + self.rng.uniform(0.2, 0.6)
            home = seat.place(side * self.rng.uniform(0.2, 0.8), back + self.settings.hands_back - 0.7)
            seat.hand.home = home._replace(lift=seat.hand.home.lift)
        seat.reserve.spot = seat.place(side * right, back)
        seat.hand.row = None if len(self.seats) > 2 else seat.hand.row

    def play(self) -> None:
        seat = pick(self.rng, self.seats)
        self.wait(self.dealt_at + 1.5)
        for _ in range(CARDS_TURNED):
            start = self.heap.ready_at + self.rng.uniform(0.15, 0.5) / self.settings.pace
            if self.heap.pieces and self.heap.ready_at == self.heap.history[-1][0]:
                start = self.sets_out(seat.hand, seat.reserve, self.heap, start)
            landed = self.move(seat.hand, seat.reserve, self.heap, start)
            following = self._pass_the_turn(seat)
            if self._has_pattern():
                seat = self._collect(self._race(landed))
            elif following is None:
                seat = self._collect(self._challenger or seat)
            else:
                self._twitch(seat, landed)
                seat = following
            if len(seat.reserve.pieces) == len(DECK):
                break
        self.first_round_ends = self.free_at

    def _clockwise_from(self, seat: Seat) -> list[Seat]:
        """The other players who are not out."""
        index = self.seats.index(seat)
        return [other for other in self.seats[index + 1 :] + self.seats[:index] if other not in self._out]

    def _pass_the_turn(self, seat: Seat) -> Seat | None:
        """Who turns a card after this player's. Nobody does if the pile is won."""
        rank, candidates = self.heap.pieces[-1].rank, self._clockwise_from(seat)
        if self.settings.game == "ratscrew" and rank in CHANCES:
            self._challenger, self._chances = seat, CHANCES[rank]
        elif self._challenger:
            self._chances -= 1
            candidates = [seat, *candidates] if self._chances else []
        elif self.settings.game == "slapjack":
            candidates.append(seat)
        return next((s for s in candidates if s.reserve.pieces and s is not self._challenger), None)

    def _has_pattern(self) -> bool:
        *under, top = (piece.rank for piece in self.heap.pieces)
        if self.settings.game == "slapjack":
            return top == 11
        return top in under[-2 if self.settings.game == "ratscrew" else -1 :]

    def _slap(self, seat: Seat, contact: float, stay: float, drags: bool = False) -> None:
        seat.hand.slap(self.heap, contact, stay, drags=drags)
        self.note(contact, f"slap {seat.player} C1")

    def _race(self, landed: float) -> Seat:
        """Gives the winner."""
        racers: list[Seat] = [self.seats[index] for index in self.rng.permutation(len(self.seats))]
        racers = [seat for seat in racers if seat not in self._out][:MOST_HANDS]
        alone = self.settings.slap_margin is None or self.chance(0.25)
        racers = racers[: 1 if alone else int(self.rng.integers(2, MOST_HANDS + 1))]
        gaps = [log_uniform(self.rng, CLOSEST_SECONDS, WIDEST_SECONDS) for _ in racers[1:]]
        first = max(landed + self.rng.uniform(0.45, 0.9), self.free_at + 0.3)
        contacts = list(accumulate(gaps, initial=first))
        stay = self.settings.slap_seconds or self.rng.uniform(0.5, 1)
        drags = self.settings.slap_drags and self.chance(0.5)
        self._take_in_burned_cards()
        # A hand cannot leave before those on top of it have come, but it can drag them along.
        for seat, contact in zip(racers, contacts, strict=True):
            dragging = drags and seat is racers[0]
            leaves = max(contact + stay, contacts[-1] + 0.03) if dragging else contacts[-1] + stay
            self._slap(seat, contact, leaves - contact, dragging)
        return racers[0]

    def _take_in_burned_cards(self) -> None:
        self.heap.pieces[:0], self._burned.pieces = self._burned.pieces, []

    def _collect(self, seat: Seat) -> Seat:
        self._take_in_burned_cards()
        pack, count = seat.reserve, len(self.heap.pieces)
        seat.hand.move_all(self.heap, pack, self.free_at + self.rng.uniform(0.3, 0.8))
        self.note(self.heap.history[-1][0], f"take {seat.player} C1")
        pack.pieces = pack.pieces[-count:] + pack.pieces[:-count]
        self.heap.ready_at, self._challenger = self.free_at + 0.3, None
        if self.settings.game == "slapjack":
            self._out |= {other for other in self.seats if not other.reserve.pieces}
        return seat

    def _twitch(self, turner: Seat, landed: float) -> None:
        """A false slap, with its penalty, or a flinch that stops short of the pile."""
        seat = pick(self.rng, self.seats)
        contact = max(landed + self.rng.uniform(0.5, 0.9), seat.free_at + 0.3)
        if "false-slap" in self.settings.fouls and self.chance(FALSE_SLAPS) and len(seat.reserve.pieces) > 5:
            self._slap(seat, contact, self.settings.slap_seconds or self.rng.uniform(0.3, 0.8))
            self._pay(seat, self._clockwise_from(seat)[0] if turner is seat else turner)
        elif seat not in self._out and seat.hand.tends(self.settings.feints):
            short = seat.hand.along_arm(self.heap.spot, -self.rng.uniform(0.5, 1.1))._replace(lift=0.3)
            seat.hand.go(short, contact - 0.2, 0.2)
            seat.hand.retreat(0.15)
        else:
            return
        self.heap.ready_at = self.free_at

    def _pay(self, seat: Seat, payee: Seat) -> None:
        """A card goes under the pile, or in Slapjack under another player's cards."""
        pile = payee.reserve if self.settings.game == "slapjack" else self._burned
        seat.hand.move(seat.reserve, pile, seat.free_at + 0.5, face_up=False)
        pile.pieces.insert(0, pile.pieces.pop())
        pile.pieces[0].track.sink(-self.free_at)


def play_slapping(settings: Settings) -> Stage:
    table = SlappingTable(settings)
    table.play()
    return table
