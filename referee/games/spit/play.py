"""The rules of play: what may go where, and when nothing can."""

from collections.abc import Iterator

from referee.calls import Fault
from referee.cards import PLAYERS, RANKS, Card, Player, Rank
from referee.games.spit.counts import STOCKPILES
from referee.moving import Lifted
from referee.piles import Laid, Pile
from referee.standing import LegalMove
from referee.table import Table
from referee.verdicts import Kind, Rule
from referee.wording import either, the, who, whose

LATE_SECONDS = 0.5
# A camera times a landing to within a few frames, so a card this near the limit is not accused.
CAMERA_SLACK_SECONDS = 0.15
# Times are decimals, and 2.6 - 2.1 is a hair more than 0.5 in binary.
ROUNDING_SECONDS = 1e-6


def _neighbours(steps: tuple[int, ...]) -> dict[Rank, tuple[Rank, ...]]:
    """The ace lies next to both the king and the 2."""
    return {rank: tuple(RANKS[(rank - 1 + step) % len(RANKS)] for step in steps) for rank in Rank}


NEEDS = {"off": _neighbours((-1, 1)), "on": _neighbours((-1, 0, 1))}


class Play:
    """Questions about the table. Nothing here changes it."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._needs = NEEDS[table.setup.rules["equal-rank"]]
        self._stacking = table.setup.rules.get("stacking") == "on"
        #: Players whose uncounted stockpiles are taken to have nothing left face down.
        self.all_turned: set[Player] = set()

    def needs(self, pile: Pile) -> tuple[Rank, ...] | None:
        top = pile.top_card
        return self._needs[top.rank] if top else () if pile.empty else None

    def fits(self, card: Card | None, under: Card | None) -> bool:
        return card is not None and under is not None and card.rank in self._needs[under.rank]

    def playable(self, player: Player) -> Iterator[tuple[Laid, Laid]]:
        """Each top card of the player's that fits, from the left, with the centre card that it fits."""
        for pile in sorted(self._table.rows[player], key=lambda pile: pile.number):
            for centre in self._table.centre:
                if self.fits(pile.top_card, centre.top_card):
                    yield pile.cards[-1], centre.cards[-1]

    def beaten_by(self, lifted: Lifted) -> Laid | None:
        """The opponent's card that got there just before this one, which fitted until then."""
        rival = self._rival(lifted, LATE_SECONDS)
        if rival is None or not self.fits(lifted.card, lifted.target.cards[-2].card):
            return None
        # A card that was itself late beats only those that it spoils.
        harmless = (
            rival.claim and rival.claim.verdict.kind is Kind.LATE and self.fits(lifted.card, rival.card)
        )
        return None if harmless else rival

    def _rival(self, lifted: Lifted, seconds: float) -> Laid | None:
        cards, move = lifted.target.cards, lifted.move
        last = cards[-1].move if len(cards) > 1 and self._table.setup.timed else None
        raced = last and last.player is not move.player and move.t - last.t <= seconds + ROUNDING_SECONDS
        return cards[-1] if raced else None

    def rank_fault(self, lifted: Lifted) -> Fault | None:
        table, target = self._table, lifted.target
        name, top = whose(lifted.move.player, lifted.card), target.top_card
        if target.empty:
            return Fault(Rule.RANK, f"{name} can't start a centre pile: only a spit card can.", table.exact)
        if lifted.card is None or top is None or self.fits(lifted.card, top):
            return None
        firm = table.firm(target)
        if self._rival(lifted, LATE_SECONDS + CAMERA_SLACK_SECONDS * table.setup.camera):
            before = target.cards[-2]
            firm = firm and table.vouches(before) and not self.fits(lifted.card, before.card)
        wording = f"{name} can't go on {the(top)}: it needs {either(self._needs[top.rank])}."
        return Fault(Rule.RANK, wording, firm, (target.cards[-1].event,))

    def stockpile_fault(self, lifted: Lifted) -> Fault | None:
        table, target, card = self._table, lifted.target, lifted.card
        player, top = lifted.move.player, target.top
        if top is None:
            if target.number <= STOCKPILES:
                return None
            return Fault(
                Rule.SIXTH_STOCKPILE, f"{who(player)} can't start a sixth stockpile: five is the most."
            )
        firm = table.firm(target) if top.face_up else table.exact
        name = whose(player, card)
        if not self._stacking:
            return Fault(Rule.NO_STACKING, f"{name} can't be stacked: this game has no stacking.", firm)
        if not top.face_up:
            return Fault(Rule.UNEQUAL_STACK, f"{name} can't go on a card that is face down.", firm)
        if card and top.card and card.rank is not top.card.rank:
            wording = f"{name} can't go on {the(top.card)}: only {top.card.rank.spoken} can be stacked there."
            return Fault(Rule.UNEQUAL_STACK, wording, firm, (top.event,))
        return None

    def nothing_fits(self) -> bool:
        """Whether every top card is known, face up, and of no use."""
        wanted: tuple[Rank, ...] = ()
        for centre in self._table.centre:
            needs = self.needs(centre)
            if needs is None:
                return False
            wanted += needs
        for row in self._table.rows.values():
            for pile in row:
                if pile.cards:
                    card = pile.cards[-1].card
                    if card is None or card.rank in wanted:
                        return False
                elif not pile.counted:
                    return False
        return bool(wanted)

    def space_to_fill(self) -> bool:
        """Whether a player has an empty stockpile while a face-down card may remain to be uncovered."""
        return any(
            any(pile.cards and not pile.cards[0].face_up for pile in row)
            or (player not in self.all_turned and not all(pile.counted for pile in row))
            for player, row in self._table.rows.items()
            if self.has_space(player)
        )

    def has_space(self, player: Player) -> bool:
        return any(pile.empty for pile in self._table.rows[player][:STOCKPILES])

    def legal_moves(self) -> Iterator[LegalMove]:
        """Plays first, then the moves between stockpiles that uncover something or make a space."""
        for player in PLAYERS:
            for laid, centre in self.playable(player):
                if laid.card:
                    yield LegalMove(player, laid.card, laid.pile.name, centre.pile.name)
        for player, row in self._table.rows.items():
            for source in row:
                for target in row[:STOCKPILES]:
                    card, under = source.top_card, target.top_card
                    if card is None or target is source:
                        continue
                    stacks = self._stacking and under is not None and under.rank is card.rank
                    if stacks or (target.empty and source.count != 1):
                        yield LegalMove(player, card, source.name, target.name)
