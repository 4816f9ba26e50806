"""One round of Spit, from the deal until play stops."""

from collections.abc import Iterable

from referee import moving
from referee.calls import Calls, Fault
from referee.cards import PLAYERS, Player
from referee.events import Blind, Deal, Event, Face, Handle, Move, See, Slap, Turn, TwoHands
from referee.game import Setup
from referee.games.spit.counts import STOCKPILES, Counts, stockpile_sizes
from referee.games.spit.finish import Ending, Finish
from referee.games.spit.play import CAMERA_SLACK_SECONDS, ROUNDING_SECONDS, Play
from referee.games.spit.spits import Spits
from referee.games.spit.stalls import Stalls
from referee.moving import Lifted
from referee.piles import Laid, Pile
from referee.table import Table
from referee.verdicts import Kind, Rule, Verdict
from referee.wording import so_many, the, who, whose

ONE_AT_A_TIME_SECONDS = 0.1
# A pile may be seen empty this long after the slap that followed its last card.
HINDSIGHT_SECONDS = 2.5


class Round:
    def __init__(self, setup: Setup, calls: Calls, shares: Iterable[int]) -> None:
        self._setup, self._calls = setup, calls
        self.table = Table(setup, calls)
        self.counts = Counts(self.table, shares)
        self.play = Play(self.table)
        self._spits = Spits(self.table, self.counts, self.play)
        self.stalls = Stalls(self.table, self.play)
        self.finish: Finish | None = None
        self.dealt: set[Player] = set()
        self.last_move: dict[Player, Move] = {}
        self.centre_moves = 0
        self._last_card: dict[Player, Laid] = {}
        self._early_slaps: list[tuple[Slap, Verdict]] = []
        self._moves_at_turn_over = -1

    @property
    def closed(self) -> bool:
        return self.finish is not None and self.finish.closed_by is not None

    @property
    def begun(self) -> bool:
        return self.centre_moves > 0 or any(pile.cards for pile in self.table.centre)

    def hear(self, event: Event) -> None:
        if self.finish and self.goes_on(event):
            self.finish.withdraw()
            self.finish, self.table.exact = None, False
        if self.closed and not isinstance(event, Slap):
            return
        self.table.exact &= not event.doubtful
        match event:
            case Move():
                self._move(event)
            case Turn() | See():
                self._look(event)
            case Deal():
                self._deal(event)
            case TwoHands():
                self._two_hands(event)
            case Slap() if self._in_centre(event):
                self._slap(event)
            case Handle() if self._in_centre(event) and self.finish:
                self.finish.handle(event)
            case Blind():
                self.table.shake()
                self.counts.from_deal = False
        self._take_stock(event)

    def goes_on(self, event: Event) -> bool:
        """Whether the event shows that the round has not ended after all."""
        finish, table = self.finish, self.table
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

    def abandon(self, event: Event) -> Finish:
        """Closes a round whose end was not seen, because the next has begun."""
        if not self.table.exact:
            for _, foul in self._early_slaps:
                self._calls.soften(foul)
        if self.finish is None:
            self.counts.from_deal = False
            self.finish = Finish(self.table, self.counts, Ending(event, None, firm=False))
        if not self.closed:
            self.finish.close(event, None)
        return self.finish

    def _deal(self, deal: Deal) -> None:
        table, counts, player, tops = self.table, self.counts, deal.player, deal.cards[:STOCKPILES]
        expected = counts.dealt(player)
        if not counts.narrow(player, lambda total: min(total, STOCKPILES) == len(deal.cards)):
            holds = f"holds {so_many(expected)}, so " if expected else ""
            table.contradiction(deal, f"{player} {holds}cannot deal {len(deal.cards)} face up")
        if not self.dealt:
            counts.from_deal = True
            for pile in table.centre:
                table.clear(pile, deal)
        self.dealt.add(player)
        least, most = map(stockpile_sizes, counts.bounds(player))
        for index, pile in enumerate(table.rows[player][:STOCKPILES]):
            table.clear(pile, deal)
            if index < len(tops):
                for _ in range(max(least[index], 1)):
                    table.put(Laid(pile, sure=table.exact, event=deal), pile)
                table.show(pile.cards[-1], tops[index], deal)
            pile.counted = least[index] == most[index]

    def _look(self, event: See | Turn) -> None:
        pile = self.table.piles.get(event.pile)
        tidying = isinstance(event, See) and isinstance(event.top, Face) and pile and pile.cards
        if not (tidying and (self.finish or self._spits.turn_over_due)):
            self.table.look(event)

    def _two_hands(self, event: TwoHands) -> None:
        if self._setup.rules["hands"] == "1":
            wording = f"{who(event.player)} moved cards with both hands: use only one."
            firm = self.table.exact or self.finish is None  # afterwards they may be gathering cards up
            self._calls.accuse(event, event.player, Fault(Rule.TWO_HANDS, wording, firm))

    def _in_centre(self, event: Slap | Handle) -> bool:
        if event.pile not in ("C1", "C2"):
            self.table.nonsense(event, "only the centre piles, C1 and C2, are slapped or handled")
        return event.pile in ("C1", "C2")

    def _move(self, move: Move) -> None:
        piles = moving.route(self.table, move)
        if piles is None or not self._makes_sense(move, *piles):
            return
        source, target = piles
        if moving.take_back(self.table, move, source, target):
            return
        if source.hidden:
            self._spits.turn(move, source, target)
            self.stalls.renew()
        else:
            self._judge(moving.lift(self.table, move, source, target))
            self._spits.note_move()
        self.last_move[move.player] = move
        self.centre_moves += not target.owner
        self._early_slaps = [early for early in self._early_slaps if self._just_before(early[0], move)]

    def _makes_sense(self, move: Move, source: Pile, target: Pile) -> bool:
        if any(not pile.owner and pile.number > self._setup.layout.centre_piles for pile in (source, target)):
            cause = "Spit has only two centre piles, C1 and C2"
        elif source.hidden and (target.owner or source.owner is not move.player):
            cause = "a player's spit cards go only to the centre, by their own hand"
        elif target.hidden and source.owner:
            cause = "a stockpile card cannot join the spit cards"
        else:
            return True
        self.table.nonsense(move, cause)
        return False

    def _judge(self, lifted: Lifted) -> None:
        table, move, target, laid = self.table, lifted.move, lifted.target, lifted.laid
        returned = not laid.pile.owner and lifted.source.owner and target.owner
        if lifted.source.owner:
            self._last_card[lifted.source.owner] = laid
        fault = (
            self._timing_fault(lifted) or moving.source_fault(table, lifted) or moving.target_fault(lifted)
        )
        rival = None if fault or target.owner else self.play.beaten_by(lifted)
        if rival and not self._calls.overruled(move, Kind.LATE):
            self._call_late(lifted, rival)
        else:
            if not fault and not rival:
                fault = self.play.stockpile_fault(lifted) if target.owner else self.play.rank_fault(lifted)
            firm = lifted.firm and table.firm(target)
            if table.disputed:
                covered = (each for each in table.disputed if each.pile is target)
                self.stalls.changed |= bool(moving.let_stand(table, covered, firmly=firm))
            if not (fault and moving.accuse(table, lifted, fault)):
                self._allow(lifted, taken_from=laid.pile if returned else None)
                laid.fair, self.stalls.changed = firm, True
        moving.place(table, move, laid, target)

    def _timing_fault(self, lifted: Lifted) -> Fault | None:
        table, move = self.table, lifted.move
        if not lifted.target.owner and lifted.source.owner and self._awaits_first_spit(lifted):
            wording = f"{who(move.player)} played {the(lifted.card)} too soon: wait for the spit."
            firm = self.counts.from_deal and (table.exact or not self._spits.made)
            return Fault(Rule.BEFORE_SPIT, wording, firm and all(map(table.firm, table.centre)))
        last = self.last_move.get(move.player)
        if last and self._setup.timed and move.t - last.t <= ONE_AT_A_TIME_SECONDS + ROUNDING_SECONDS:
            wording = f"{whose(move.player, lifted.card)} came down with the card before: play one at a time."
            return Fault(Rule.ONE_AT_A_TIME, wording, self._calls.trusts(last) and bool(last.card), (last,))
        return None

    def _awaits_first_spit(self, lifted: Lifted) -> bool:
        if self._spits.made:
            return self._spits.made == 1 and lifted.target.empty and self._spits.under_way(lifted.move)
        return all(
            pile.counted and all(laid.move for laid in pile.cards[-1:]) for pile in self.table.centre
        ) and (self.table.exact or all(laid.claim for pile in self.table.centre for laid in pile.cards[-1:]))

    def _call_late(self, lifted: Lifted, rival: Laid) -> None:
        move, card = lifted.move, lifted.card
        wording = (
            f"{whose(move.player, card)} is too late: {whose(move.player.opponent, rival.card)} was first."
        )
        late = self._calls.say(
            move, Kind.LATE, f"{wording} Take it back.", move.player, card, move.target, grounds=(rival.move,)
        )
        moving.dispute(self.table, lifted, late)

    def _allow(self, lifted: Lifted, taken_from: Pile | None) -> None:
        move, card, target = lifted.move, lifted.card, lifted.target
        player, under = move.player, target.top_card
        if taken_from:
            self._calls.say(
                move, Kind.TAKE_BACK, f"{whose(player, card)} goes back.", player, card, taken_from.name
            )
        elif target.owner:
            return
        elif card and (under or target.empty):
            wording = f"{who(player)} plays {the(card)} on {the(under) if under else target.name}."
            grounds = [laid.event for laid in target.cards[-1:]]
            self._calls.say(move, Kind.PLAY, wording, player, card, target.name, grounds=grounds)
        else:
            unread = "the card under it" if card else "it"
            wording = f"{who(player)} played {the(card)}, but {unread} could not be read."
            self._calls.say(move, Kind.UNSURE, wording, player, card, target.name)

    def _slap(self, slap: Slap) -> None:
        if self.finish is None:
            self._end_by_slap(slap)
        if self.finish:
            self.finish.slap(slap)
            return
        wording = f"{who(slap.player)} slapped too soon: the round is not over."
        firm = self.table.exact or (all(map(self._surely_holds, PLAYERS)) and self._surely_not_stalled_out())
        foul = self._calls.accuse(slap, slap.player, Fault(Rule.EARLY_SLAP, wording, firm), pile=slap.pile)
        if foul:
            self._early_slaps.append((slap, foul))

    def _end_by_slap(self, slap: Slap) -> None:
        """A slap may itself show that the round has ended."""
        if self.counts.spits_spent and self._may_stall(slap) and self.play.nothing_fits():
            if not self.stalls.called and not self._turns_over():
                self.stalls.call(slap, spit_cards_left=False)
                self._end_stalled(slap, presumed=False)
        elif self._calls.trusts(slap):
            maybe_out = [p for p in PLAYERS if not any(pile.cards for pile in self.table.rows[p])]
            maybe_out = [player for player in maybe_out if not self._in_dispute(player)]
            if maybe_out and self.begun:
                out = maybe_out[0] if len(maybe_out) == 1 else None
                self._end(Ending(slap, out, firm=False, presumed=True))
            elif self.play.nothing_fits() and not any(self.counts.spit_bounds(p)[0] for p in PLAYERS):
                self._end_stalled(slap, presumed=True)

    def _surely_not_stalled_out(self) -> bool:
        """Whether a stall without spit cards can be ruled out, even if one spit was missed."""
        if any(all(map(self.table.vouches, pair)) for p in PLAYERS for pair in self.play.playable(p)):
            return True
        return any(self.counts.spit_bounds(p)[0] > 1 for p in PLAYERS) and not self.play.nothing_fits()

    def _surely_holds(self, player: Player) -> bool:
        held = any(pile.cards and self.table.firm(pile) for pile in self.table.rows[player])
        return held or self._in_dispute(player)

    def _in_dispute(self, player: Player) -> bool:
        claims = (laid.claim for laid in self.table.disputed)
        return any(claim and claim.called and claim.owner is player for claim in claims)

    def _is_bare(self, player: Player) -> bool:
        return all(pile.empty for pile in self.table.rows[player])

    def _take_stock(self, event: Event) -> None:
        """Looks for the end of the round, and for a stall."""
        for laid in self.table.disputed:
            if claim := laid.claim:
                claim.last = self._last_card.get(claim.owner) is laid and self._is_bare(claim.owner)
        if self.finish:
            return
        out = [player for player in PLAYERS if self._is_bare(player) and not self._in_dispute(player)]
        if out and self.begun:
            self._go_out(event, out[0] if len(out) == 1 else None)
        elif self._may_stall(event, disputes_too=True) and self.stalls.begins():
            spent = self.counts.spits_spent
            turn_over = spent and self._turns_over()
            self.stalls.call(event, spit_cards_left=not spent, turn_over=turn_over)
            self._spits.first = None
            if turn_over:
                self._spits.turn_over_due, self._moves_at_turn_over = True, self._stock_left()
            elif spent:
                self._end_stalled(event, presumed=False)

    def _may_stall(self, event: Event, *, disputes_too: bool = False) -> bool:
        if event.t < self._calls.blind_until or self._spits.under_way(event):
            return False
        return (disputes_too or not self.table.disputed) and (
            self._spits.made > 0 or not self.table.exact or not self.dealt
        )

    def _stock_left(self) -> int:
        return sum(len(pile.cards) for row in self.table.rows.values() for pile in row)

    def _turns_over(self) -> bool:
        """If nothing was played since the piles were last turned over, doing it again would never end."""
        if self._setup.rules["no-spit-cards"] != "turn-over":
            return False
        return self._spits.turn_over_due or self._stock_left() != self._moves_at_turn_over

    def _go_out(self, event: Event, player: Player | None) -> None:
        table = self.table
        firm = table.exact
        if player and not firm:
            last = self._last_card.get(player)
            firm = all(map(table.firm, table.rows[player])) and self._surely_holds(player.opponent)
            firm = firm and last is not None and last.fair
        finish = self._end(Ending(event, player, firm))
        for slap, foul in self._early_slaps:
            if self._just_before(slap, event) and not table.exact:
                self._calls.withdraw(foul)
                finish.slap(slap)
        self._early_slaps = []

    def _just_before(self, slap: Slap, event: Event) -> bool:
        """Whether what `event` reports may really have happened before the slap."""
        return event.t - slap.t <= (HINDSIGHT_SECONDS if isinstance(event, See) else CAMERA_SLACK_SECONDS)

    def _end_stalled(self, event: Event, *, presumed: bool) -> None:
        a, b = map(self.counts.stock_cards, PLAYERS)
        ahead = None if a is None or b is None or a == b else PLAYERS[b < a]
        self._end(Ending(event, ahead, self.table.exact and not presumed, stalled=True, presumed=presumed))

    def _end(self, ending: Ending) -> Finish:
        self.finish = Finish(self.table, self.counts, ending)
        return self.finish
