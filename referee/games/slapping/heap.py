"""The one pile and the cards that the players hold, as far as the referee is sure of them."""

from dataclasses import dataclass

from referee.cards import DECK, Player
from referee.events import Event
from referee.games.slapping.patterns import Pattern
from referee.games.slapping.slapping_rulebook import SlappingRulebook, SlapState
from referee.games.slapping.turn_order import UNKNOWN, Held, Turns
from referee.piles import Laid
from referee.table import Table

# A camera's count may be out by a few cards, so no foul rests on a player having so few left.
FEW_CARDS = 3
# The slack of a count that says nothing.
LOST = 1000


@dataclass
class Prize:
    """A pile that has been won. It may lie there until the next card is turned."""

    winner: Player
    cards: list[Laid]
    size: int
    out: tuple[Player, ...]  # who was out before it was won


class Heap:
    def __init__(self, table: Table, book: SlappingRulebook, deck: int) -> None:
        self._table, self._book, self._ring = table, book, book.ring
        self.pile = table.piles["C1"]
        self.slack = 0  # by how many cards a count may be out
        self.lead = Turns()  # how things stand while the pile is empty
        self.history: dict[Laid, Turns] = {}  # and with each card on top
        self.prize: Prize | None = None
        self.idle: tuple[Player, ...] = ()
        self._out: tuple[Player, ...] = ()
        self._burned = 0
        self.recount(dict(zip(table.players, book.ring.dealt(deck), strict=True)), deck)

    @property
    def state(self) -> SlapState:
        """What the rulebook may go by."""
        out = self._out if self.counted else ()
        winner = self.prize.winner if self.prize else None
        return SlapState(self.turns, self._held, out, self.idle, self.deck, winner)

    # Counts

    @property
    def counted(self) -> bool:
        return self.slack == 0

    def lose_count(self, cause: str = "") -> None:
        self._blur(LOST, cause)

    def _blur(self, cards: int, cause: str) -> None:
        if self.counted:
            self.why_uncounted = cause
        self.slack = min(self.slack + cards, LOST)

    def held(self, player: Player) -> int | None:
        return self._count(player) if self.counted else None

    def _count(self, player: Player) -> int:
        return self._gained[player] - self._table.hidden[player].taken

    @property
    def _held(self) -> Held:
        return tuple(map(self._count, self._ring.seats)) if self.counted else None

    @property
    def size(self) -> int | None:
        """With the burned cards."""
        return self._size if self.counted else None

    @property
    def _size(self) -> int:
        return self.deck - sum(map(self._count, self._ring.seats))

    @property
    def totals(self) -> dict[Player, int] | None:
        return {player: self._count(player) for player in self._ring.seats} if self.counted else None

    def deck_with(self, held: int) -> int:
        """The size of the deck, if the players hold so many. A camera may have missed cards on the pile."""
        least = held + len(self.pile.cards)
        if self._table.exact or not (self.pile.cards or self._burned or self._is_unseen):
            return least + self._burned
        return max(least, self.deck)

    @property
    def _is_unseen(self) -> bool:
        return not self.pile.counted and not self.prize

    def recount(self, held: dict[Player, int], deck: int) -> None:
        # Dealt, won and received, less what false slaps cost.
        self._gained = {player: count + self._table.hidden[player].taken for player, count in held.items()}
        self.deck, self.slack, self.idle, self.why_uncounted = deck, 0, (), ""
        self._out = tuple(player for player in self._out if not held[player])
        self._table.has_twins = deck > len(DECK)

    def pay(self, player: Player) -> tuple[int, Player | None]:
        """Charges for a false slap. Returns how many cards it cost, and who got them."""
        state = self.state
        cards, payee = self._ring.penalty(state.turns, state.held, state.out, player)
        self._gained[player] -= cards
        if payee:
            self.turns = self._ring.pinned(state.turns, state.held)
            self._gained[payee] += cards
            self.idle = tuple(seat for seat in self.idle if seat is not payee)
        else:
            self._burned += cards
        return cards, payee

    # Turns

    @property
    def turns(self) -> Turns:
        return self.history.get(self.pile.top, UNKNOWN) if self.pile.top else self.lead

    @turns.setter
    def turns(self, turns: Turns) -> None:
        if self.pile.top:
            self.history[self.pile.top] = turns
        else:
            self.lead = turns

    @property
    def next_up(self) -> Player | None:
        return self._book.next_up(self.state)

    @property
    def claimant(self) -> Player | None:
        return self._ring.claimant(self.turns, self._held)

    def check_idle(self, player: Player) -> None:
        """A player who is passed over twice running has no cards, whatever a camera's count says."""
        ahead = [seat for seat in self._ring.ahead_of(self.turns, player) if self.held(seat) != 0]
        is_again = ahead and player in self._ring.in_line(self.turns) and {*ahead} <= {*self.idle}
        if is_again and not self._table.exact:
            self.lose_count("A player who seemed to have cards was passed over.")

    def _surely_has_cards(self, player: Player) -> bool:
        return self._table.exact or self._count(player) - self.slack > FEW_CARDS

    def surely_waits(self, player: Player) -> bool:
        """Whether a foul may rest on another player being ahead of this one."""
        return any(map(self._surely_has_cards, self._ring.ahead_of(self.turns, player)))

    def surely_unclaimed(self, player: Player) -> bool:
        """Whether a foul may rest on this player not being the claimant."""
        turns = self.turns
        if not turns.sure or turns.turn is None or player is not (turns.leader or self._before(turns.turn)):
            return turns.sure
        line = self._ring.in_line(turns) if turns.leader else (turns.turn,)
        return self._table.exact or any(map(self._surely_has_cards, line))

    def _before(self, player: Player) -> Player:
        return self._table.setup.layout.clockwise(player)[-1]

    # The pile

    def pattern(self) -> Pattern | None:
        return self._book.pattern(self.pile.lying, self.state)

    def is_plain(self, depth: int = 0) -> bool:
        """Whether it is beyond doubt that there is a pattern on top, or so many cards ago, or none."""
        cards, patterns = self.pile.cards[: len(self.pile.cards) - depth], self._book.patterns
        if not self.pile.counted and patterns.may_reach_under(len(cards)):
            return False
        return all(map(self._table.vouches, patterns.deciding(cards)))

    def award(self, player: Player, event: Event, *, sure: bool) -> None:
        """Unless it is `sure`, the cards may really lie there still."""
        self.prize = Prize(player, self.pile.cards[:], self._size, self._out)
        self._gained[player] += self.prize.size
        self._table.clear(self.pile, event)
        self.history, self.lead, self.pile.counted, self._burned = {}, Turns(player, sure=sure), sure, 0
        self._note_win(player)

    def pass_on(self, player: Player) -> None:
        """The prize goes to this player after all."""
        if prize := self.prize:
            self._gained[prize.winner] -= prize.size
            self._gained[player] += prize.size
            prize.winner, self.lead = player, self.lead._replace(turn=player)
            self._note_win(player)

    def _note_win(self, winner: Player) -> None:
        self._out = self._ring.out_after_win(self._held, winner)
        self.idle = tuple(seat for seat in self.idle if seat is not winner)

    def restore(self) -> None:
        """The prize has no winner after all, and is the pile again."""
        if prize := self.prize:
            self._gained[prize.winner] -= prize.size
            self._burned, self._out = max(prize.size - len(prize.cards), 0), prize.out
            self.pile.cards, self.prize = prize.cards, None

    def doubt(self, cost: int, *, may_be_won: bool) -> None:
        """A slap may have been false and cost so many cards, or have won the pile that lies there still."""
        self._blur(
            cost + max(self._size, 0) * may_be_won, "A slap could not be judged, and may have moved cards."
        )
        self.pile.counted = False
        self.history = {}

    def lose_track(self, event: Event, cause: str = "") -> None:
        """Cards may have come or gone unseen."""
        self._table.shake()
        self._table.clear(self.pile, event)
        self.history, self.lead, self.prize, self._burned = {}, UNKNOWN, None, 0
        self.pile.counted = False
        self.lose_count(cause)
