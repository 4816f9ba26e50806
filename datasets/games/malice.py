"""Two scripted players play Spite and Malice."""

from itertools import permutations, product

from datasets.chance import pick
from datasets.games.fans import HAND_SIZE
from datasets.games.hands import Activity
from datasets.games.laid_cards import DECK, LaidPile, Piece
from datasets.games.motion import Pose
from datasets.games.stage import Seat, Stage
from datasets.games.variations import Settings

SIDE_STACKS, CENTRE_STACKS = 4, 3
QUEEN, KING = 12, 13
# Cards in the hand are held this far behind the player's row, which is out of most pictures.
HAND_DISTANCE = 3.2


def play_malice(settings: Settings) -> Stage:
    table = _MaliceTable(settings)
    table.play()
    return table


class _MaliceTable(Stage):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings, SIDE_STACKS, "payoff")
        rng, side = self.rng, pick(self.rng, (-1, 1))
        step, scatter = self.pitch + rng.uniform(0.15, 0.3), 0.04 * settings.untidiness
        stacks = [LaidPile(f"C{n + 1}", Pose((n - 1) * step, rng.normal(0, 0.05)), scatter) for n in range(4)]
        self.centre, self.extra = stacks[:CENTRE_STACKS], stacks[-1]
        crowded = "too-many-stacks" in settings.fouls
        self.stock = LaidPile("stock", Pose((-1 if crowded else side) * (2 * step + 0.4), 0), 0.012)
        self.other_piles = [self.stock, *(seat.reserve for seat in self.seats), *[self.extra] * crowded]
        self.named_piles["stock"] = self.stock
        self.held: dict[Seat, LaidPile] = {}
        self.value: dict[Piece, int] = {}  # what each centre card stands for
        self.fouls = list(settings.fouls)
        self.lay(self.stock, [DECK[index % len(DECK)] for index in rng.permutation(2 * len(DECK))])
        for seat in self.seats:
            side = -1 if crowded else pick(rng, (-1, 1))
            right = side * (2.5 * self.pitch + rng.uniform(0.4, 0.9))
            seat.reserve.spot = seat.place(right, self.row_distance + rng.normal(0, 0.08))
            if settings.fans != "hidden":
                self.held[seat] = self.hold_fan(seat, self.row_distance + rng.uniform(1.3, 1.9))
                continue
            held = seat.place(0.9 if seat.hand.left else -0.9, self.row_distance + HAND_DISTANCE)
            self.held[seat] = LaidPile("hand", held._replace(lift=0.2), 0.01, Pose(0.14, 0, 0.12))
            seat.other_hand.hold(self.held[seat])

    def play(self) -> None:
        seat = self._deal()
        while self._turn(seat):
            seat = self.opponent(seat)
        self.first_round_ends = self.free_at

    def _deal(self) -> Seat:
        """Gives the player who starts."""
        self.wait(0.8)
        for seat in self.seats:
            seat.hand.move_all(self.stock, seat.reserve, count=self.settings.payoff)
            seat.hand.move_all(self.stock, self.held[seat], count=HAND_SIZE)
        first, second = (seat.reserve.pieces for seat in self.seats)
        # The faces are still hidden, so a tie can be shuffled away unseen.
        while first[-1].rank == second[-1].rank:
            other = pick(self.rng, self.stock.pieces)
            other.name, second[-1].name = second[-1].name, other.name
        start = self.free_at
        self.dealt_at = max(self.turn_up(seat.hand, seat.reserve, start) for seat in self.seats)
        self.wait(self.dealt_at + 1.5)
        return max(self.seats, key=lambda seat: seat.reserve.pieces[-1].rank % KING)

    def _turn(self, seat: Seat) -> bool:
        """False when the game is over."""
        if not self._draw(seat):
            return False
        if self.settings.fans == "hidden" and self.chance(self.settings.stray_cards):
            self._show_hand(seat)
        while True:
            self._foul(seat)
            move = self._best_play(seat)
            if move is None:
                self._discard(seat)
                return True
            source, piece, target = move
            if source.top and source is not self.held[seat] and self.chance(self.settings.hovering):
                seat.hand.hover(source, pick(self.rng, self.centre), self._think(seat))
            self.indulge(seat, target, self.free_at + 0.3)
            self._play(seat, source, piece, target)
            if not seat.reserve.pieces:
                return False
            self._tidy(seat, target)
            if not self.held[seat].pieces and not self._draw(seat):
                return False

    def _think(self, seat: Seat) -> float:
        return self.free_at + (0 if seat.hand.tends(self.settings.bursts) else 1.5 * seat.hand.reaction())

    def _draw(self, seat: Seat) -> bool:
        wanted = HAND_SIZE - len(self.held[seat].pieces)
        if wanted > len(self.stock.pieces):
            return False
        if self.settings.fans != "hidden" and self.chance(0.5):
            for _ in range(wanted):
                seat.hand.move(self.stock, self.held[seat], self.free_at)
        elif wanted > 0:
            seat.hand.move_all(self.stock, self.held[seat], self.free_at, wanted)
        return True

    def _needs(self, stack: LaidPile) -> int:
        return self.value[stack.pieces[-1]] + 1 if stack.pieces else 1

    def _fits(self, piece: Piece, stack: LaidPile) -> bool:
        return piece.rank in (KING, self._needs(stack))

    def _stacks_open(self) -> list[LaidPile]:
        started = [stack for stack in (*self.centre, self.extra) if stack.pieces]
        free = [stack for stack in self.centre if not stack.pieces]
        return started + free[: len(started) < CENTRE_STACKS]

    def _sources(self, seat: Seat) -> list[tuple[LaidPile, Piece]]:
        """In the order in which a player would rather be rid of them."""
        tops = [(pile, pile.top) for pile in (seat.reserve, *seat.row, seat.extra) if pile.top]
        return tops + [(self.held[seat], piece) for piece in self.held[seat].pieces]

    def _best_play(self, seat: Seat) -> tuple[LaidPile, Piece, LaidPile] | None:
        for (source, piece), stack in product(self._sources(seat), self._stacks_open()):
            if self._fits(piece, stack):
                return source, piece, stack
        return None

    def _play(self, seat: Seat, source: LaidPile, piece: Piece, target: LaidPile, pause: float = 0) -> None:
        if target.name.startswith("C"):
            self.value[piece] = self._needs(target) if piece.rank == KING else piece.rank
        self.move(seat.hand, source, target, self._think(seat) + pause, piece=piece)

    def _tidy(self, seat: Seat, stack: LaidPile) -> None:
        if seat.reserve.pieces and not seat.reserve.top:
            self.turn_up(seat.hand, seat.reserve)
        if stack.top and stack.name.startswith("C") and self.value[stack.top] == QUEEN:
            opponent = self.opponent(seat)
            away = LaidPile("shuffle", opponent.place(1, self.row_distance + 1.4), 0.015)
            count = len(stack.pieces)
            opponent.hand.move_all(stack, away, stack.ready_at + self.rng.uniform(0.7, 1.4))
            opponent.hand.move_all(away, self.stock, opponent.hand.free_at + 1)
            pieces = self.stock.pieces
            self.stock.pieces = [pieces[-1 - n] for n in self.rng.permutation(count)] + pieces[:-count]
            for order, piece in enumerate(self.stock.pieces[:count]):
                piece.track.sink(-100 - self.stock.ready_at + order * 1e-4)
        elif stack.pieces and self.chance(self.settings.fidgeting):
            pick(self.rng, (seat.hand.straighten, seat.hand.rest_beside))(stack, self._think(seat))

    def _discard(self, seat: Seat) -> None:
        piece = max(self.held[seat].pieces, key=lambda piece: piece.rank + self.rng.normal(0, 3))

        def awkwardness(pile: LaidPile) -> float:
            return 1.5 if pile.top is None else (pile.top.rank - piece.rank) % KING

        self._play(seat, self.held[seat], piece, min(seat.row, key=awkwardness), pause=0.3)

    def _show_hand(self, seat: Seat) -> None:
        """The player leans forward, and the faces of the cards in hand come into view."""
        held, hand = self.held[seat], seat.other_hand
        back = [(piece, piece.track.goal) for piece in held.pieces]
        near = seat.place(self.rng.uniform(-1.5, 1.5), self.row_distance + self.rng.uniform(0.2, 0.9))
        fan = [
            (piece, near.shifted(0.16 * n * seat.facing, 0)._replace(angle=0.15 * (n - 2), face=1, lift=0.7))
            for n, piece in enumerate(held.pieces)
        ]
        hand.free_at = self.free_at
        hand.grasp(back[0][1].shifted(0.2 * seat.facing, 0.4 * seat.facing), hand.free_at, Activity.HOLDING)
        hand.carry(fan, 0.8)
        hand.carry([(piece, pose.shifted(0.15, 0.08)) for piece, pose in fan], self.rng.uniform(0.8, 2))
        held.ready_at = hand.carry(back, 0.7)
        hand.hold(held)

    def _foul(self, seat: Seat) -> None:
        if self.free_at < self.dealt_at + 6 or not self.chance(0.4):
            return
        for foul in self.fouls:
            culprit = self.opponent(seat) if foul == "out-of-turn" else seat
            if moves := self._wrong_moves(foul, culprit):
                source, piece, target = pick(self.rng, moves)
                self._play(culprit, source, piece, target)
                if foul == "no-take-back":
                    self.take_back(culprit.hand, target, source)
                    self.take_back(culprit.hand, source, target)
                elif not self.settings.fouls_stand:
                    self.take_back(culprit.hand, target, source)
                self._tidy(culprit, target)
                self.fouls.remove(foul)
                return

    def _wrong_moves(self, foul: str, seat: Seat) -> list[tuple[LaidPile, Piece, LaidPile]]:
        """None of them completes a stack or empties a hand or pay-off pile, so that play can go on."""
        stacks = [stack for stack in self._stacks_open() if self._needs(stack) < QUEEN]
        spare = [
            (pile, piece) for pile, piece in self._sources(seat) if pile in seat.row or len(pile.pieces) > 1
        ]
        opponents = [(pile, pile.top) for pile in self.opponent(seat).row if pile.top]
        buried = [(pile, pile.pieces[-2]) for pile in seat.row if len(pile.pieces) > 1]
        sides = [(pile, piece) for pile, piece in spare if pile in seat.row]
        fitting = {
            "out-of-turn": spare,
            "no-take-back": sides,
            "opponents-pile": opponents,
            "buried-card": buried,
        }
        if foul in fitting:
            return [
                (*card, stack) for card, stack in product(fitting[foul], stacks) if self._fits(card[1], stack)
            ]
        if foul == "rank":
            low = [card for card in spare if card[1].rank < QUEEN]
            return [(*card, s) for card, s in product(low, stacks) if s.pieces and not self._fits(card[1], s)]
        if foul == "side-to-side":
            return [(a, a.top, b) for a, b in permutations(seat.row, 2) if a.top]
        if foul == "payoff-to-side":
            return [(*card, pile) for card, pile in product(spare, seat.row) if card[0] is seat.reserve]
        if all(stack.pieces for stack in self.centre):
            return [(*card, self.extra) for card in spare if self._fits(card[1], self.extra)]
        full = all(pile.pieces for pile in seat.row)
        return [(*card, seat.extra) for card in spare if full and card[0] is self.held[seat]]
