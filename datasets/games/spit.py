"""Two scripted players play Spit.

Each move is planned whole, from the reach to the landing. Whoever could start soonest plans next, so the
two players' moves overlap as they do at a real table.
"""

from collections.abc import Callable
from functools import partial
from itertools import permutations

from datasets.chance import pick
from datasets.games.laid_cards import LaidPile, Piece
from datasets.games.spit_ending import end_round
from datasets.games.spit_fouls import IN_PLAY, before_spit, plays
from datasets.games.spit_table import SpitTable, adjacent, cards_left, stockpiles
from datasets.games.stage import Seat, Stage
from datasets.games.variations import Settings

# A disputed last card ends no round, so fouls are made while there is still play to come.
FEWEST_CARDS_TO_FOUL = 5
Plan = tuple[float, Seat, Callable[[float], object]]  # when, who, and what to do from that time


def play_spit(settings: Settings) -> Stage:
    table = SpitTable(settings)
    table.wait(0.8)
    for number in range(1, settings.rounds + 1):
        table.deal()
        won = _Round(table).play()
        emptied = any(not (won[seat] or cards_left(seat) or seat.reserve.pieces) for seat in table.seats)
        if emptied or number == settings.rounds:
            break
        table.wait(table.free_at + 1)
        table.gather(won)
    return table


class _Round:
    def __init__(self, table: SpitTable) -> None:
        self.table, self.settings, self.rng = table, table.settings, table.rng
        self.fouls = list(self.settings.fouls)
        self.foul_due = table.free_at + self.rng.uniform(2, 8)
        self.last_play = table.centre[0], 0.0  # where and when it landed
        self.stackers = [
            seat for seat in table.seats if "no-stacking" not in self.fouls and self.settings.stacking
        ]

    def play(self) -> dict[Seat, list[LaidPile]]:
        """Plays to the slap, and gives the centre piles that each player takes."""
        table = self.table
        if "before-spit" in self.fouls:
            any(before_spit(table, table.seats[index]) for index in self.rng.permutation(2))
        self._spit(0.3)
        while all(cards_left(seat) for seat in table.seats):
            plans = [plan for seat in table.seats if (plan := self._plan(seat))]
            if plans:
                start, seat, act = min(plans, key=lambda plan: plan[0])
                table.sway(seat, start)
                if not (self._foul(seat, start) or self._fidget(seat, start)):
                    act(start)
            elif any(seat.reserve.pieces for seat in table.seats):
                self._spit(self.rng.uniform(1.2, 2) / self.settings.pace**0.5)
            else:
                break
        table.first_round_ends = table.first_round_ends or table.free_at
        return end_round(table, self.last_play)

    def _spit(self, pause: float) -> None:
        table = self.table
        start = table.free_at + pause
        # Each player spits to the pile on their right.
        piles = zip(table.seats, (table.in_use[-1], table.in_use[0]), strict=True)
        spitting = [(seat, pile) for seat, pile in piles if seat.reserve.pieces]
        together = max(seat.hand.soonest(seat.reserve, pile, start) for seat, pile in spitting)
        for seat, pile in spitting:
            table.move(seat.hand, seat.reserve, pile, start, land_at=together + self.rng.uniform(0, 0.15))
        table.wait(table.free_at)

    def _plan(self, seat: Seat) -> Plan | None:
        table, hand = self.table, seat.hand
        plans: list[Plan] = []
        for source, target in plays(table, seat):
            start = max(hand.free_at, max(source.ready_at - 0.15, target.ready_at) + hand.reaction())
            start = table.sets_out(hand, source, target, start)
            plans.append((start, seat, partial(self._play, seat, source, target)))
        for pile in stockpiles(seat):
            if pile.pieces and not pile.top:
                start = max(hand.free_at, pile.ready_at) + self.rng.uniform(0, 0.12)
                plans.append((start, seat, partial(self._turn_up, seat, pile)))
        for source, target in permutations(stockpiles(seat), 2):
            if target is not seat.extra and self._worth_moving(seat, source, target):
                start = max(hand.free_at, source.ready_at, target.ready_at) + hand.reaction()
                plans.append((start, seat, partial(table.move, hand, source, target)))
        return min(plans, key=lambda plan: plan[0], default=None)

    def _turn_up(self, seat: Seat, pile: LaidPile, start: float) -> None:
        table, piece = self.table, pile.pieces[-1]
        fitting = [heap for heap in table.in_use if adjacent(piece, heap.top) and heap.ready_at <= start]
        if not (fitting and seat.hand.tends(self.settings.turn_and_play)):
            table.turn_up(seat.hand, pile, start)
            return
        self._play(seat, pile, fitting[0], start)
        table.note(piece.track.turned_up_at(), f"turn {seat.player} {piece.name} {pile.name}")

    def _worth_moving(self, seat: Seat, source: LaidPile, target: LaidPile) -> bool:
        """Only to get at a face-down card, so that cards never go round in circles."""
        if not source.top or source.pieces[0].face_up:
            return False
        if not target.pieces:
            return True
        uncovers = not source.pieces[-2].face_up
        equal = target.top is not None and target.top.rank == source.top.rank
        return uncovers and equal and seat in self.stackers and self.table.chance(self.settings.stacking)

    def _play(
        self, seat: Seat, source: LaidPile, target: LaidPile, start: float, land_at: float | None = None
    ) -> None:
        table, covered = self.table, target.top
        pose = target.landing(self.rng, face_up=True)
        if len(table.in_use) == 2 and table.chance(self.settings.between_piles):
            other = table.in_use[target is table.in_use[0]]
            pose = pose._replace(
                x=target.spot.x + (other.spot.x - target.spot.x) * self.rng.uniform(0.25, 0.4)
            )
        landed = table.move(seat.hand, source, target, start, land_at=land_at, pose=pose)
        self.last_play = target, landed
        if cards_left(seat):
            self._answer(table.opponent(seat), target, covered, landed)

    def _answer(self, seat: Seat, pile: LaidPile, covered: Piece | None, landed: float) -> None:
        """The opponent's card may come close behind: too late for the old top card, or right for the new."""
        table, land_at = self.table, landed + self.rng.uniform(0.12, 0.36)
        for source in seat.row:
            if not source.top or seat.hand.soonest(source, pile) > land_at:
                continue
            if adjacent(source.top, pile.top):
                if table.chance(self.settings.covering):
                    self._play(seat, source, pile, 0, land_at)
                    return
            elif adjacent(source.top, covered) and cards_left(seat) > 1 and table.chance(self.settings.races):
                table.move(seat.hand, source, pile, land_at=land_at)
                table.take_back(seat.hand, pile, source)
                return

    def _foul(self, seat: Seat, now: float) -> bool:
        table = self.table
        if now < self.foul_due or min(map(cards_left, table.seats)) < FEWEST_CARDS_TO_FOUL:
            return False
        for foul in self.fouls:
            seat.hand.free_at = max(seat.hand.free_at, now)
            if self._pass(seat) if foul == "must-play" else foul in IN_PLAY and IN_PLAY[foul](table, seat):
                self.fouls.remove(foul)
                self.foul_due = table.free_at + self.rng.uniform(3, 6)
                return True
        return False

    def _pass(self, seat: Seat) -> bool:
        """Overlooks a card that fits, and spits."""
        table = self.table
        tidy = all(pile.top or not pile.pieces for pile in seat.row) and not self._plan(table.opponent(seat))
        if not (tidy and seat.reserve.pieces and any(plays(table, seat))):
            return False
        self._spit(self.rng.uniform(1.5, 2.5))
        return True

    def _fidget(self, seat: Seat, now: float) -> bool:
        hand, pile = seat.hand, pick(self.rng, self.table.in_use)
        showing = [source for source in seat.row if source.top]
        if showing and self.table.chance(self.settings.hovering):
            hand.hover(pick(self.rng, showing), pile, now)
        elif self.table.chance(self.settings.fidgeting):
            pick(self.rng, (hand.rest_beside, hand.pass_over, hand.straighten))(pile, now)
        else:
            return self.table.indulge(seat, pile, now)
        return True
