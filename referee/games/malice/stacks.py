"""The centre stacks, which rise from the ace, and the words for a card that goes wrong."""

from collections.abc import Iterator

from referee import moving
from referee.calls import Fault
from referee.cards import Player, Rank
from referee.events import Event
from referee.games.malice.malice_rulebook import MaliceRulebook
from referee.games.malice.malice_rulebook import last_rank as last_rank
from referee.games.malice.malice_rulebook import wild_ranks as wild_ranks
from referee.moving import Lifted
from referee.piles import Laid, Pile
from referee.standing import LegalMove
from referee.table import Table
from referee.verdicts import Foul, Rule
from referee.wording import the, who, whose


class Stacks:
    def __init__(self, table: Table, book: MaliceRulebook) -> None:
        self._table, self._book = table, book
        self._layout = table.setup.layout
        self.completed: dict[str, list[Laid]] = {}  # by place, until another card lands there

    def height(self, pile: Pile) -> int | None:
        return self._book.height(pile.lying)

    def needs(self, pile: Pile) -> tuple[Rank, ...] | None:
        height = self.height(pile)
        return None if height is None else self._book.needs(height)

    def clear_if_complete(self, pile: Pile, event: Event) -> int:
        """Frees the place of a stack that is complete. Returns how many cards it held."""
        top, height = pile.top, self.height(pile)
        if pile.owner or top is None or top.claim or height is None or height < self._book.last:
            return 0
        for laid in pile.cards[:]:
            if laid.claim and laid.claim.last:
                pile.cards.remove(laid)
                self._table.put(laid, laid.claim.home)
                self._table.release(laid)
        cards = self.completed[pile.name] = pile.cards[:]
        self._table.clear(pile, event)
        if not (top.sure and top.fair):
            self._table.unsettle(pile)
        return len(cards)

    def worded(self, lifted: Lifted, foul: Foul) -> Fault:
        name = whose(lifted.move.player, lifted.card)
        match foul:
            case Rule.RANK:
                return self._wrong_rank(lifted)
            case Rule.TOO_MANY_STACKS:
                return self._too_many(lifted)
            case Rule.SIDE_TO_SIDE:
                return Fault(foul, f"{name} can't move from one side stack to another.")
            case Rule.PAYOFF_TO_SIDE:
                return Fault(foul, f"{name} is a pay-off card: it can only go to the centre.")
        return moving.worded(lifted, foul)

    def _too_many(self, lifted: Lifted) -> Fault:
        table, owner = self._table, lifted.target.owner
        kind, most = ("side", self._layout.player_piles) if owner else ("centre", self._layout.centre_piles)
        wording = f"{who(lifted.move.player)} can't start another {kind} stack: {most} is the most."
        # A camera may have misnamed a place that was free.
        piles = table.rows[owner] if owner else table.centre
        firm = table.exact or all(pile.cards and table.firm(pile) for pile in piles[:most])
        return Fault(Rule.TOO_MANY_STACKS, wording, firm)

    def _wrong_rank(self, lifted: Lifted) -> Fault:
        target, name = lifted.target, whose(lifted.move.player, lifted.card)
        needs, top = self.needs(target), target.top
        if top is None:
            return Fault(
                Rule.RANK, f"{name} can't start a stack: that needs an ace.", self._table.firm(target)
            )
        wanted = f"it needs {needs[0].spoken}" if needs else f"nothing goes on {self._book.last.spoken}"
        return Fault(
            Rule.RANK, f"{name} can't go on {the(top.card)}: {wanted}.", self.firm(target), (top.event,)
        )

    def firm(self, pile: Pile) -> bool:
        """Whether the stack's height is beyond doubt. A wild card is as sure as what it lies on."""
        top = pile.top
        wild = top is not None and top.card is not None and top.card.rank in self._book.wild
        return self._table.firm(pile) and not (wild and top and not (top.fair or self._table.exact))

    def legal_moves(self, player: Player) -> Iterator[LegalMove]:
        table = self._table
        for source in (table.piles[f"{player} payoff"], *table.rows[player]):
            for target in table.centre:
                card, is_open = source.top_card, target.cards or target.number <= self._layout.centre_piles
                if card and is_open and card.rank in (self.needs(target) or ()):
                    yield LegalMove(player, card, source.name if source.number else "payoff", target.name)
