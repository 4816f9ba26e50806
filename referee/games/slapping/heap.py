"""The one pile, and the cards that the players hold."""

from dataclasses import dataclass

from referee.cards import DECK, Player
from referee.events import Event
from referee.games.slapping.patterns import Pattern, Patterns
from referee.games.slapping.turns import UNKNOWN, Course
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


class Heap:
    def __init__(self, table: Table) -> None:
        self._table = table
        self.pile = table.piles["C1"]
        self.patterns = Patterns(table.setup.rules["slaps"])
        self.slack = 0  # by how many cards a count may be out
        self.lead = Course()  # how things stand while the pile is empty
        self.courses: dict[Laid, Course] = {}  # and with each card on top
        self.prize: Prize | None = None
        seats = table.players
        self._gained = {
            seat: len(DECK[n :: len(seats)]) for n, seat in enumerate(seats)
        }  # and won, less burned

    @property
    def counted(self) -> bool:
        return self.slack == 0

    def lose_count(self) -> None:
        self.slack = LOST

    @property
    def course(self) -> Course:
        return self.courses.get(self.pile.top, UNKNOWN) if self.pile.top else self.lead

    def held(self, player: Player) -> int | None:
        return self._count(player) if self.counted else None

    def _count(self, player: Player) -> int:
        return self._gained[player] - self._table.hidden[player].taken

    @property
    def size(self) -> int | None:
        """With the burned cards."""
        return self._size if self.counted else None

    @property
    def _size(self) -> int:
        return len(DECK) - sum(map(self._count, self._table.players))

    @property
    def totals(self) -> dict[Player, int] | None:
        return {player: self._count(player) for player in self._table.players} if self.counted else None

    def recount(self, held: dict[Player, int]) -> None:
        self._gained = {
            player: held[player] + self._table.hidden[player].taken for player in self._table.players
        }
        self.slack = 0

    @property
    def claimant(self) -> Player | None:
        """Who may take the pile, because the opponent has no chances left, or no cards."""
        turn = self.course.turn
        return self.course.leader if turn and self.held(turn) == 0 else self.course.claimant

    def next_to(self, player: Player) -> Player:
        others = self._table.setup.layout.clockwise(player)[1:]
        return next((other for other in others if self.held(other) != 0), others[0])

    def surely_unclaimed(self, player: Player) -> bool:
        """Whether a foul may rest on this player not being the claimant."""
        course, fewest = self.course, self._count(self.next_to(player)) - self.slack
        if self._table.exact or not course.sure:
            return course.sure
        return course.turn is not self.next_to(player) or fewest > FEW_CARDS

    def pattern(self, depth: int = 0) -> Pattern | None:
        """On top, or so many cards ago."""
        cards = self.pile.cards
        return self.patterns.on([laid.card for laid in cards[: len(cards) - depth]])

    def is_plain(self, depth: int = 0) -> bool:
        """Whether it is beyond doubt that there is a pattern there, or that there is none."""
        cards = self.pile.cards[: len(self.pile.cards) - depth]
        if not self.pile.counted and self.patterns.may_reach_under(len(cards)):
            return False
        return all(map(self._table.vouches, self.patterns.deciding(cards)))

    def burn(self, player: Player, cards: int) -> None:
        self._gained[player] -= cards

    def award(self, player: Player, event: Event, *, sure: bool) -> None:
        """Unless it is `sure`, the cards may really lie there still."""
        self.prize = Prize(player, self.pile.cards[:], self._size)
        self._gained[player] += self.prize.size
        self._table.clear(self.pile, event)
        self.courses, self.lead, self.pile.counted = {}, Course(player, sure=sure), sure

    def pass_on(self, player: Player) -> None:
        """The prize goes to this player after all."""
        if prize := self.prize:
            self._gained[prize.winner] -= prize.size
            self._gained[player] += prize.size
            prize.winner, self.lead = player, self.lead._replace(turn=player)

    def restore(self) -> None:
        """The prize has no winner after all, and is the pile again."""
        if prize := self.prize:
            self._gained[prize.winner] -= prize.size
            self.pile.cards, self.prize = prize.cards, None

    def doubt(self, burn: int) -> None:
        """A slap may have won the pile, or been false and cost so many cards."""
        self.slack += burn
        self.pile.counted = False
        for laid in self.pile.cards:
            self.courses[laid] = UNKNOWN

    def lose_track(self, event: Event) -> None:
        """Cards may have come or gone unseen."""
        self._table.shake()
        self._table.clear(self.pile, event)
        self.courses, self.lead, self.prize = {}, UNKNOWN, None
        self.pile.counted = False
        self.lose_count()
