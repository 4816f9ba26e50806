"""The centre stacks, which rise from the ace, and where else a card may go."""

from collections.abc import Iterator

from referee.calls import Fault
from referee.cards import RANKS, Card, Player, Rank
from referee.events import Event
from referee.layout import Layout
from referee.moving import Lifted, target_fault
from referee.piles import Laid, Pile
from referee.standing import LegalMove
from referee.table import Table
from referee.verdicts import Rule
from referee.wording import the, who, whose


def wild_ranks(layout: Layout) -> tuple[Rank, ...]:
    return (*layout.wild, Rank.JOKER)


def last_rank(layout: Layout) -> Rank:
    """The rank that completes a stack."""
    return Rank.QUEEN if Rank.KING in layout.wild else Rank.KING


class Stacks:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._layout = table.setup.layout
        self.wild, self.last = wild_ranks(self._layout), last_rank(self._layout)
        self._king_as_ace = table.setup.rules["king-as-ace"] == "on"
        self.completed: dict[str, list[Laid]] = {}  # by place, until another card lands there

    def height(self, pile: Pile) -> int | None:
        """The rank that the stack has reached: 0 if it is empty, None under a wild card of unknown value."""
        top = pile.top
        if top is None:
            return 0 if pile.counted else None
        return top.value if top.card is None or top.card.rank in self.wild else top.card.rank

    def needs(self, pile: Pile) -> tuple[Rank, ...] | None:
        height = self.height(pile)
        if height is None:
            return None
        if height >= self.last:
            return ()
        kings = self._layout.wild if height or self._king_as_ace else ()
        return (RANKS[height], *kings, *((Rank.JOKER,) if self._layout.jokers else ()))

    def value(self, card: Card | None, pile: Pile) -> int | None:
        """The rank that a wild card stands for on this stack."""
        height = self.height(pile)
        return None if card is None or height is None else height + 1

    def clear_if_complete(self, pile: Pile, event: Event) -> int:
        """Frees the place of a stack that is complete. Returns how many cards it held."""
        top, height = pile.top, self.height(pile)
        if pile.owner or top is None or top.claim or height is None or height < self.last:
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

    def fault(self, lifted: Lifted) -> Fault | None:
        """The rule, if any, that is broken by where the card went."""
        player, source, target = lifted.move.player, lifted.source, lifted.target
        name = whose(player, lifted.card)
        if not target.owner:
            return self._too_many(lifted, self._table.centre, self._layout.centre_piles) or self._rank_fault(
                lifted
            )
        if target.hidden:
            return Fault(Rule.NO_TAKE_BACK, f"{name} can't go back into the hand.")
        if not source.hidden and source.number:
            return Fault(Rule.SIDE_TO_SIDE, f"{name} can't move from one side stack to another.")
        if not source.hidden:
            return Fault(Rule.PAYOFF_TO_SIDE, f"{name} is a pay-off card: it can only go to the centre.")
        return target_fault(lifted) or self._too_many(
            lifted, self._table.rows[player], self._layout.player_piles
        )

    def _too_many(self, lifted: Lifted, piles: list[Pile], most: int) -> Fault | None:
        target = lifted.target
        if target.cards or target.number <= most:
            return None
        kind = "side" if target.owner else "centre"
        wording = f"{who(lifted.move.player)} can't start another {kind} stack: {most} is the most."
        # A camera may have misnamed a place that was free.
        firm = self._table.exact or all(pile.cards and self._table.firm(pile) for pile in piles[:most])
        return Fault(Rule.TOO_MANY_STACKS, wording, firm)

    def _rank_fault(self, lifted: Lifted) -> Fault | None:
        card, target = lifted.card, lifted.target
        needs, top, name = self.needs(target), target.top, whose(lifted.move.player, card)
        if card is None or needs is None or card.rank in needs:
            return None
        if top is None:
            return Fault(
                Rule.RANK, f"{name} can't start a stack: that needs an ace.", self._table.firm(target)
            )
        wanted = f"it needs {needs[0].spoken}" if needs else f"nothing goes on {self.last.spoken}"
        return Fault(
            Rule.RANK, f"{name} can't go on {the(top.card)}: {wanted}.", self.firm(target), (top.event,)
        )

    def firm(self, pile: Pile) -> bool:
        """Whether the stack's height is beyond doubt. A wild card is as sure as what it lies on."""
        top = pile.top
        wild = top is not None and top.card is not None and top.card.rank in self.wild
        return self._table.firm(pile) and not (wild and top and not (top.fair or self._table.exact))

    def legal_moves(self, player: Player) -> Iterator[LegalMove]:
        table = self._table
        for source in (table.piles[f"{player} payoff"], *table.rows[player]):
            for target in table.centre:
                card, is_open = source.top_card, target.cards or target.number <= self._layout.centre_piles
                if card and is_open and card.rank in (self.needs(target) or ()):
                    yield LegalMove(player, card, source.name if source.number else "payoff", target.name)
