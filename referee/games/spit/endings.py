"""Notices when play stops: at a stall, at a player's last card, or by a slap."""

from referee.allowances import CAMERA_SLACK_SECONDS
from referee.calls import Fault
from referee.cards import PLAYERS, Player
from referee.events import Event, Face, Move, See, Slap, Turn
from referee.games.spit.counts import Counts
from referee.games.spit.finish import Ending, Finish
from referee.games.spit.play import Play
from referee.games.spit.spits import Spits
from referee.games.spit.stalls import Stalls
from referee.piles import Laid
from referee.table import Table
from referee.verdicts import Kind, Rule, Verdict
from referee.wording import who

# A pile may be seen empty this long after the slap that followed its last card.
HINDSIGHT_SECONDS = 2.5


def _may_precede(event: Event, slap: Slap) -> bool:
    """Whether what a camera reports after a slap may really have happened before it."""
    return event.t - slap.t <= (HINDSIGHT_SECONDS if isinstance(event, See) else CAMERA_SLACK_SECONDS)


class Endings:
    def __init__(self, table: Table, counts: Counts, play: Play, spits: Spits) -> None:
        self._table, self._calls = table, table.calls
        self._counts, self._play, self._spits = counts, play, spits
        self.stalls = Stalls(table, play)
        self.finish: Finish | None = None
        self.latest_card: dict[Player, Laid] = {}  # the last to leave each player's stockpiles
        self._early_slaps: list[tuple[Slap, Verdict]] = []
        self._left_at_turn_over: int | None = None

    def look(self, event: Event) -> None:
        """To be called after every event."""
        table = self._table
        for laid in table.disputed:
            if claim := laid.claim:
                claim.last = self.latest_card.get(claim.owner) is laid and self._is_bare(claim.owner)
        if self.finish:
            return
        out = [player for player in PLAYERS if self._is_bare(player) and not self._in_dispute(player)]
        if out and any(pile.cards for pile in table.centre):
            self._go_out(event, out[0] if len(out) == 1 else None)
        elif self._may_stall(event) and self.stalls.begins():
            self._stall(event)
        if self._early_slaps and isinstance(event, Move):
            self._early_slaps = [early for early in self._early_slaps if _may_precede(event, early[0])]

    def slap(self, slap: Slap) -> None:
        if self.finish is None:
            self._end_by_slap(slap)
        if self.finish:
            self.finish.slap(slap)
        elif rule := self._play.book.slap_foul(None, slap.player):
            self._call_early(slap, rule)

    def _call_early(self, slap: Slap, rule: Rule) -> None:
        wording = f"{who(slap.player)} slapped too soon: the round is not over."
        firm = self._table.exact or (all(map(self._surely_holds, PLAYERS)) and self._surely_goes_on())
        if foul := self._calls.accuse(slap, slap.player, Fault(rule, wording, firm), pile=slap.pile):
            self._early_slaps.append((slap, foul))

    def is_undone_by(self, event: Event) -> bool:
        """Whether the event shows that the round has not ended after all."""
        finish, table = self.finish, self._table
        if finish is None or (finish.first and not finish.ending.presumed):
            return False
        if finish.ending.stalled:
            return isinstance(event, Move) and event.source == "spit"
        row = {pile.name: pile for pile in table.rows[finish.ending.out]} if finish.ending.out else {}
        if isinstance(event, Move):
            source = table.piles.get(event.source)
            if source and source.top and not source.owner and event.target in row:
                return not source.top.fair and not (source.top.claim and source.top.claim.called)
            return event.source in row and not row[event.source].cards
        if isinstance(event, Turn) or (isinstance(event, See) and event.top is not Face.EMPTY):
            return event.pile in row and not row[event.pile].cards
        return False

    def undo(self) -> None:
        if self.finish:
            self.finish.withdraw()
        self.finish, self._table.exact = None, False

    def abandon(self, event: Event) -> Finish:
        """Closes the round, whether its end was seen or not, because the next has begun."""
        if not self._table.exact:
            for _, foul in self._early_slaps:
                self._calls.soften(foul)
        if self.finish is None:
            self._counts.from_deal = False
        finish = self.finish or self._end(Ending(event, None, firm=False))
        if not finish.closed_by:
            finish.close(event, None)
        return finish

    def _end(self, ending: Ending) -> Finish:
        self.finish = Finish(self._table, self._play.book, self._counts, ending)
        return self.finish

    def _go_out(self, event: Event, player: Player | None) -> None:
        table = self._table
        firm = table.exact
        if player and not firm:
            last = self.latest_card.get(player)
            firm = all(map(table.firm, table.rows[player])) and self._surely_holds(player.opponent)
            firm = firm and last is not None and last.fair
        finish = self._end(Ending(event, player, firm))
        for slap, foul in self._early_slaps:
            if _may_precede(event, slap) and not (table.exact and isinstance(event, Move)):
                self._calls.withdraw(foul)
                finish.slap(slap)
        self._early_slaps = []

    def _may_stall(self, event: Event) -> bool:
        return event.t >= self._calls.blind_until and not self._spits.under_way(event)

    def _stall(self, event: Event) -> None:
        spent = self._counts.spits_spent and not self._calls.overruled(event, Kind.STALL)
        turn_over = spent and self._turns_over()
        self.stalls.call(event, spit_cards_left=not spent, turn_over=turn_over)
        self._spits.first = self._spits.lone.owed_by = None
        if turn_over:
            self._spits.turn_over_due, self._left_at_turn_over = True, self._cards_left()
        elif spent:
            self._end_stalled(event, presumed=False)

    def _cards_left(self) -> int:
        return sum(len(pile.cards) for row in self._table.rows.values() for pile in row)

    def _turns_over(self) -> bool:
        """If nothing was played since the piles were last turned over, doing it again would never end."""
        if self._table.setup.rules["no-spit-cards"] != "turn-over":
            return False
        return self._spits.turn_over_due or self._cards_left() != self._left_at_turn_over

    def _end_stalled(self, event: Event, *, presumed: bool) -> None:
        ahead = self._play.book.end_by_stall([self._counts.stock_cards(each) for each in PLAYERS]).out
        self._end(Ending(event, ahead, self._table.exact and not presumed, stalled=True, presumed=presumed))

    def _end_by_slap(self, slap: Slap) -> None:
        """A slap may itself show that the round has ended."""
        table, counts = self._table, self._counts
        stuck = self._may_stall(slap) and not table.disputed and self._play.nothing_fits()
        if stuck and counts.spits_spent:
            if not self._turns_over():
                self._stall(slap)
        elif self._calls.trusts(slap) and any(pile.cards for pile in table.centre):
            holding = [p for p in PLAYERS if self._in_dispute(p) or any(pile.cards for pile in table.rows[p])]
            if len(holding) < len(PLAYERS):
                self._end(Ending(slap, holding[0].opponent if holding else None, firm=False, presumed=True))
            elif stuck and not any(counts.spit_bounds(player)[0] for player in PLAYERS):
                self._end_stalled(slap, presumed=True)

    def _surely_goes_on(self) -> bool:
        """Whether a stall without spit cards can be ruled out, even if one spit was missed."""
        if any(all(map(self._table.vouches, pair)) for p in PLAYERS for pair in self._play.playable(p)):
            return True
        return any(self._counts.spit_bounds(p)[0] > 1 for p in PLAYERS) and not self._play.nothing_fits()

    def _surely_holds(self, player: Player) -> bool:
        held = any(pile.cards and self._table.firm(pile) for pile in self._table.rows[player])
        seen_going = (laid for laid in self._table.disputed if laid.move and self._calls.trusts(laid.move))
        return held or any(_is_called_on(player, laid) for laid in seen_going)

    def _in_dispute(self, player: Player) -> bool:
        return any(_is_called_on(player, laid) for laid in self._table.disputed)

    def _is_bare(self, player: Player) -> bool:
        return all(pile.empty for pile in self._table.rows[player])


def _is_called_on(player: Player, laid: Laid) -> bool:
    return laid.claim is not None and laid.claim.called and laid.claim.owner is player
