"""The end of a round: the slap, who takes which pile, and who has won."""

from dataclasses import dataclass

from referee.calls import Fault
from referee.cards import PLAYERS, A, B, Player
from referee.events import Event, Handle, Move, Slap
from referee.games.spit.counts import ANY_SHARE, DECK_SIZE, Counts
from referee.games.spit.spit_rulebook import FULL_DEAL, RoundEnd, SpitRulebook
from referee.piles import Pile
from referee.slap_races import RACE_SECONDS as RACE_SECONDS
from referee.slap_races import UNTIMED_SECONDS, slap_times, too_close, was_unseen
from referee.table import Table
from referee.verdicts import Kind, Verdict
from referee.wording import so_many, the, who

# A doubtful slap gives way to a plain one that follows within this time.
SECOND_THOUGHTS_SECONDS = 3.0


@dataclass(frozen=True)
class Ending:
    """How play stopped."""

    event: Event
    out: Player | None  # None if neither is ahead
    firm: bool  # whether a foul may rest on who is out
    stalled: bool = False
    presumed: bool = False  # only a slap showed that it had


class Finish:
    def __init__(self, table: Table, book: SpitRulebook, counts: Counts, ending: Ending) -> None:
        self._table, self._calls, self._counts = table, table.calls, counts
        self.ending = ending
        self.first: Slap | None = None
        self._second: Slap | None = None
        self._out_of_turn: list[tuple[Slap, Verdict]] = []
        self._said: list[Verdict] = []
        self.closed_by: Event | None = None
        self.totals: dict[Player, int] | None = None
        self.leader = ending.out
        self.winner: Player | None = None
        self._one_pile = self._has_one_pile()
        rules = table.setup.rules
        self._first_out_wins = self._one_pile and rules["endgame"] == "first-out"
        # Until it is known whether this table races or chooses, the first hand is heard, whoever's it is.
        self._is_guess = self._calls.is_guessed("finish")
        self._book, self._end = book, RoundEnd(None if self._is_guess else ending.out)
        self._chooser = book.chooser(self._end)
        if ending.out and self._first_out_wins:
            self._win(ending.event, ending.out)
        elif self._chooser and self._one_pile:
            self.close(ending.event, self._share(self._chooser, None))

    def _has_one_pile(self) -> bool:
        table, counts = self._table, self._counts
        if counts.end_game or (table.exact and all(counts.bounds(p)[0] > FULL_DEAL for p in PLAYERS)):
            return counts.end_game
        spitters = [player for player in PLAYERS if table.hidden[player].taken]
        if sum(not pile.empty for pile in table.centre) != 1 or len(spitters) > 1:
            return False
        if spitters:
            counts.narrow(spitters[0].opponent, lambda total: total <= FULL_DEAL)
        else:
            counts.shares = ANY_SHARE
        return True

    def withdraw(self) -> None:
        """Takes back the slap and the result."""
        self._calls.withdraw(*self._said)
        self._said, self.closed_by, self.totals, self.winner = [], None, None, None

    def handle(self, handle: Handle) -> None:
        rule = self._book.handling_foul(self._end, handle.player)
        if rule and not self.first and not self.closed_by:
            wording = f"{who(handle.player)} must choose a pile without counting or moving it."
            fault = Fault(rule, wording, self.ending.firm, (self.ending.event,))
            self._calls.accuse(handle, handle.player, fault, pile=handle.pile)

    def slap(self, slap: Slap) -> None:
        if self.first:
            self._slap_again(self.first, slap)
        elif not self.closed_by and not self._is_refused(slap):
            self.first = slap
            for other, foul in self._out_of_turn:
                if slap.uncertainty + other.uncertainty > 0 and too_close(other, slap):
                    self._calls.withdraw(foul)  # it may have come second, which is no foul
            self._decide(slap)

    def _is_refused(self, slap: Slap) -> bool:
        rule = self._book.slap_foul(self._end, slap.player)
        if rule is None:
            return False
        wording = f"{who(slap.player)} can't choose a pile: {who(slap.player.opponent)} went out."
        fault = Fault(rule, wording, self.ending.firm, (self.ending.event,))
        foul = self._calls.accuse(slap, slap.player, fault, pile=slap.pile)
        if foul:
            self._out_of_turn.append((slap, foul))
        return foul is not None

    def _slap_again(self, first: Slap, slap: Slap) -> None:
        gap, setup = slap.t - first.t, self._table.setup
        if not self._second and slap.player is not first.player and setup.timed and gap <= RACE_SECONDS:
            self._second = slap
            self._decide(first)
        elif not self.closed_by and not setup.camera:
            # In a typed record, a further slap tells what the players decided.
            self.first, self._second, self._said = slap, None, []
            self._decide(slap)
        elif self._supersedes(slap, first):
            self.first = slap
            self._decide(slap)

    def _supersedes(self, slap: Slap, first: Slap) -> bool:
        plainer = first.doubtful and not slap.doubtful and slap.t - first.t <= SECOND_THOUGHTS_SECONDS
        return plainer and not self._second and self._chooser in (None, slap.player)

    def _decide(self, first: Slap) -> None:
        self.withdraw()
        second, settled = self._second, self._calls.settled
        hands = [first, second] if second else [first]
        named = next((settled[hand.id] for hand in hands if hand.id in settled), None)
        is_unclear = (self._table.setup.camera and was_unseen(first)) or bool(
            second and too_close(first, second)
        )
        tied = is_unclear and not named and not self._chooser
        is_open = tied and (second is None or self._one_pile or second.pile == first.pile)
        hangs_on_guess = self._is_guess and not named and self.ending.out is first.player.opponent
        winner = named or first.player
        pile = self._slapped(next((hand for hand in hands if hand.player is winner), first))
        is_measured = not (tied or named or hangs_on_guess)
        times = slap_times(hands, self._ended_at) if is_measured else ()
        is_timed = first.uncertainty < UNTIMED_SECONDS
        margin_ms = round((second.t - first.t) * 1000) if second and is_timed else None
        prize = "so does not take the pile" if self._one_pile else f"and takes {_described(pile)}"
        if is_open:
            wording = "Too close to call: you decide who was first."
        elif hangs_on_guess:
            wording = f"{who(winner)} slapped, but {who(winner.opponent)} went out: you decide who picks."
        elif tied:
            wording = "Both hands came down together, on different piles: each takes their own."
        elif named:
            wording = f"The players settled it: {who(winner)} was first, {prize}."
        elif self._chooser:
            wording = f"{who(winner)} chooses {_described(pile)}."
        else:
            wording = f"{who(winner)} slaps first{f', {margin_ms} ms ahead' if margin_ms else ''}, {prize}."
        is_open |= hangs_on_guess
        self._said.append(
            self._calls.say(
                first,
                Kind.SLAP,
                wording,
                None if is_open else winner,
                pile.top_card,
                pile.name,
                margin_ms=margin_ms,
                hands=times,
                settled=named is not None,
                grounds=hands,
            )
        )
        if is_open:
            return
        self.leader = self.ending.out or winner
        if self._first_out_wins:
            self._win(first, winner)
        else:
            self.close(first, self._share(winner, None if self._one_pile else pile))

    @property
    def _ended_at(self) -> float | None:
        """When the card landed that ended the round, if that was seen."""
        event = self.ending.event
        return event.t if isinstance(event, Move) and self._table.setup.timed else None

    def _slapped(self, slap: Slap) -> Pile:
        """With one pile, a hand on the empty place beside it counts as a hand on the pile."""
        pile = self._table.piles[slap.pile]
        in_use = [each for each in self._table.centre if each.cards]
        return in_use[0] if self._one_pile and in_use and not pile.cards else pile

    def _share(self, player: Player, pile: Pile | None) -> dict[Player, int] | None:
        """The totals if `player` takes `pile` and the opponent takes the rest."""
        centre = self._table.centre
        totals = {
            player: self._total(player, [pile] if pile else []),
            player.opponent: self._total(player.opponent, [each for each in centre if each is not pile]),
        }
        for each in PLAYERS:
            mine, theirs = totals[each], totals[each.opponent]
            if mine is None or mine >= DECK_SIZE:
                continue
            # A player with nothing left can be seen to have nothing, whatever else was missed.
            plain = mine == 0 and self._one_pile
            if plain or theirs == DECK_SIZE - mine or (theirs is None and not self._table.shaken):
                return {A: mine, B: DECK_SIZE - mine} if each is A else {A: DECK_SIZE - mine, B: mine}
        return None

    def _total(self, player: Player, piles: list[Pile]) -> int | None:
        parts = [self._counts.stock_cards(player), self._counts.spit_cards(player), *(p.count for p in piles)]
        if None in parts:
            return None
        total = sum(filter(None, parts))
        for laid in self._table.disputed:
            if laid.claim and laid.claim.last and laid.claim.called:
                # It never stands, so it is still its owner's, whoever takes the pile.
                total += (laid.claim.owner is player) - (laid.pile in piles or laid.pile.owner is player)
        return total

    def possible_shares(self) -> tuple[int, ...]:
        """What A may hold in the next round."""
        if self.totals:
            return (self.totals[A],)
        if self._one_pile:
            outcomes = [self._share(player, None) for player in PLAYERS]
        else:
            outcomes = [self._share(A, pile) for pile in self._table.centre]
        shares = tuple(totals[A] for totals in outcomes if totals and totals[A] in ANY_SHARE)
        return shares if shares and all(outcomes) else ANY_SHARE

    def close(self, event: Event, totals: dict[Player, int] | None) -> None:
        """Gives the round's result, in place of any given before."""
        results = [verdict for verdict in self._said if verdict.kind is not Kind.SLAP]
        self._calls.withdraw(*results)
        self._said = [verdict for verdict in self._said if verdict.kind is Kind.SLAP]
        self.closed_by, self.totals, self.winner = event, totals, None
        wording = "The round is over. Count your cards: the referee could not."
        if totals:
            wording = f"The round is over: {who(A)} has {so_many(totals[A])} and {who(B)} has {totals[B]}."
        self._said.append(self._calls.say(event, Kind.ROUND_OVER, wording, cards=totals))
        for player in PLAYERS:
            if totals and not totals[player]:
                self._win(event, player)

    def _win(self, event: Event, player: Player) -> None:
        self.closed_by, self.winner = event, player
        self._said.append(self._calls.say(event, Kind.GAME_OVER, f"{who(player)} wins the game!", player))


def _described(pile: Pile) -> str:
    return f"the pile with {the(pile.top_card)} on top" if pile.top_card else f"pile {pile.name}"
