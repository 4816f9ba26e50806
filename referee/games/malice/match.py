"""One game of Spite and Malice, from the deal to the last pay-off card."""

from referee import moving
from referee.calls import Calls, Fault
from referee.cards import PLAYERS, Player, Rank
from referee.errors import BadInput
from referee.events import Blind, Deal, Event, Face, Handle, Move, See, Turn
from referee.game import Setup
from referee.games.malice.malice_rulebook import MaliceRulebook, MaliceState, is_discard
from referee.games.malice.malice_rulebook import starting_rank as starting_rank
from referee.games.malice.stacks import Stacks
from referee.games.malice.stock import Stock
from referee.moving import Lifted
from referee.piles import Laid, Pile
from referee.rulebook import Lift
from referee.table import Table
from referee.verdicts import Kind, Rule, Verdict
from referee.wording import out_of_sight, the, who


class Match:
    def __init__(self, setup: Setup, calls: Calls) -> None:
        self._setup, self._calls = setup, calls
        self.table = Table(setup, calls)
        self._book = MaliceRulebook(setup.layout, setup.rules)
        self.stacks = Stacks(self.table, self._book)
        self.stock = Stock(self.table)
        self.payoffs = {player: self.table.piles[f"{player} payoff"] for player in PLAYERS}
        self.turn: Player | None = None
        self.result: Verdict | None = None
        self._turn_sure = False
        self._sizes = dict.fromkeys(PLAYERS, int(setup.rules["payoff"]))
        self._is_size_guessed = calls.is_guessed("payoff")
        self._last: Event | None = None
        self._dealt = False
        self._moved = False
        self._discarded = False
        self._foul: Verdict | None = None  # the last move's, if it is still disputed

    def hear(self, event: Event) -> None:
        self.table.exact &= not event.doubtful
        match event:
            case Move():
                self._move(event)
            case Turn() if not self._moved and event.pile.endswith("payoff"):
                self._cut(event)
            case Turn() | See():
                self._look(event)
            case Handle():
                self._handle(event)
            case Blind():
                self.table.shake(out_of_sight(event))
                self._turn_sure = False
            case Deal():
                self.table.nonsense(event, "Spite and Malice has no deal line: turn each pay-off card up")
        self._last = event
        self._look_for_end(event)

    def set_payoffs(self, sizes: dict[Player, int]) -> None:
        """Whoever has none left has won."""
        winner = next((player for player, size in sizes.items() if not size), None)
        if winner and not self._last:
            raise BadInput("each pay-off pile must start with a card")
        self._is_size_guessed = False
        if self._moved or any(pile.cards for pile in self.payoffs.values()):
            self._size_payoffs(sizes)
        else:
            self._sizes = sizes
        if winner and self._last and not self.result:
            self._win(self._last, winner)

    def _size_payoffs(self, sizes: dict[Player, int]) -> None:
        for player, pile in self.payoffs.items():
            while len(pile.cards) > sizes[player]:
                self.table.lose(pile.cards.pop(0))
            pile.cards[:0] = [Laid(pile) for _ in range(sizes[player] - len(pile.cards))]
            pile.counted = True

    def reopen(self) -> None:
        """Withdraws the result, because play has gone on."""
        if self.result:
            self._calls.withdraw(self.result)
        self.result, self.table.exact = None, False
        self.stock.lose_count()

    @property
    def _common_piles(self) -> list[Pile]:
        return [pile for pile in self.table.piles.values() if pile.number]

    def _deal(self, event: Event) -> None:
        self._dealt = True
        if self._is_size_guessed:
            self.table.why_uncounted = "Nobody has said how many cards a pay-off pile starts with."
        else:
            self._size_payoffs(self._sizes)
            self.stock.deal(sum(self._sizes.values()))
        for pile in self._common_piles:
            self.table.clear(pile, event)

    def _cut(self, turn: Turn) -> None:
        """A pay-off card is turned up before the first move, to find who starts."""
        if not self._dealt and not any(pile.cards for pile in self._common_piles):
            self._deal(turn)
        if self._book.lead(self.table.lying()) == 0:  # both shuffle, and turn again
            for pile in self.payoffs.values():
                pile.cards[-1] = Laid(pile)
        self.table.look(turn)
        self.turn = self._book.starter(self.table.lying()) if self._dealt else None
        self._turn_sure = all(map(self.table.firm, self.payoffs.values())) and not self.table.shaken

    def _handle(self, handle: Handle) -> None:
        pile = self.table.find(handle, handle.pile, handle.player)
        if pile is None:
            return
        lift = Lift(handle.t, handle.player, pile.zone)
        if foul := self._book.lift(self.table.lying(), MaliceState(moved=self._moved), lift).foul:
            wording = f"{who(handle.player)} can't look through a pay-off pile."
            firm = self._moved or all(map(self.table.firm, self.payoffs.values()))
            self._calls.accuse(handle, handle.player, Fault(foul, wording, firm), pile=pile.name)

    def _look(self, event: See | Turn) -> None:
        table, known = self.table, self.table.piles.get(event.pile)
        if known and isinstance(event, See) and self._is_being_cleared(known, event):
            return
        said = self._calls.bookmark()
        pile = table.look(event)
        if self._calls.bookmark() > said:  # a resync: the move that was missed may have been a discard
            self._turn_sure, self._foul = False, None
        if pile:
            self.stacks.clear_if_complete(pile, event)

    def _is_being_cleared(self, pile: Pile, see: See) -> bool:
        """Whether this is only the sight of a complete stack, lying there still or just taken away."""
        if pile.owner:
            return False
        if see.top is Face.EMPTY and pile.cards and self.stacks.height(pile) is None:
            self.table.clear(pile, see)
            self.stock.lose_count()
            return True
        done = self.stacks.completed.get(pile.name)
        return (
            bool(done)
            and not pile.cards
            and see.top in (None, Face.DOWN, *(laid.card for laid in done or ()))
        )

    def _move(self, move: Move) -> None:
        table = self.table
        piles = moving.route(table, move)
        if piles is None:
            return
        source, target = piles
        if not self._moved:
            self._first_move(move)
        if moving.take_back(table, move, source, target):
            self._foul = None
            return
        if not self._book.means_something(source.zone, target.zone):
            table.nonsense(move, f"a card cannot go from {source.name} to {target.name}")
            return
        self._carry_on(move, source)
        done = self.stacks.completed.pop(source.name, None)
        if done and not source.cards and done[-1].card == move.card:
            source.cards = done
            self.stock.add(-len(done))
        self.stacks.completed.pop(target.name, None)
        self._judge(moving.lift(table, move, source, target))

    def _first_move(self, move: Move) -> None:
        bare = all(pile.empty for pile in self._common_piles)
        if not self._dealt and bare and all(pile.cards for pile in self.payoffs.values()):
            # Nothing has been played, so this is a new game, though its first cards were not seen turned up.
            self._deal(move)
        self._moved = True

    def _carry_on(self, move: Move, source: Pile) -> None:
        """Any other move lets a disputed card stand, and shows whether that foul ended the turn."""
        table, foul, self._foul = self.table, self._foul, None
        moved_on = source.top if not source.owner and move.card in (None, source.top_card) else None
        standing = (laid for laid in table.disputed if laid is not moved_on)
        for laid in moving.let_stand(table, standing, firmly=self._calls.trusts(move)):
            self.stock.add(self.stacks.clear_if_complete(laid.pile, move))
            self._turn_sure &= foul is not None
        if foul is None:
            return
        if foul.rule is Rule.OUT_OF_TURN:
            was_discard = not (foul.pile or "C").startswith("C")
            if not table.exact and (move.player is foul.player or was_discard):
                # Nobody objected, so more likely the discard before it was missed.
                self._calls.soften(foul)
                self.turn = None
                self.stock.lose_count()
        elif move.player is not foul.player:
            self._begin_turn(move.player)
        elif moved_on is None:
            self._refill(move.player)

    def _begin_turn(self, player: Player) -> None:
        self.turn = player
        self.stock.fill_hand(player)

    def _refill(self, player: Player) -> None:
        if self.stock.hand(player) == 0:
            self.stock.fill_hand(player)

    def _judge(self, lifted: Lifted) -> None:
        table, move, target, laid = self.table, lifted.move, lifted.target, lifted.laid
        # If the move may be out of turn, no lesser foul is named in its place.
        lifted.firm &= self._turn_sure or self.turn in (None, move.player)
        if self._may_be_a_wild_twin(lifted):
            lifted.firm = False
            table.unsettle(lifted.source)
        fault = self._fault(lifted)
        firm = lifted.firm and (bool(target.owner) or self.stacks.firm(target))
        discard = is_discard(lifted.as_action(table))
        laid.value = None if target.owner else self._book.value(lifted.card, self.stacks.height(target))
        self._foul = moving.accuse(table, lifted, fault) if fault else None
        if not self._foul:
            laid.fair = firm
            self._announce(lifted, discard=discard)
        moving.place(table, move, laid, target)
        self._turn_sure &= firm
        if self._foul or laid.claim:
            return
        if self.turn is not move.player:  # the players let it pass
            self._begin_turn(move.player)
        if discard:
            self._discarded = True
            self._begin_turn(move.player.opponent)
            self._turn_sure = self._calls.trusts(move)
        else:
            self.stock.add(self.stacks.clear_if_complete(target, move))
            self._refill(move.player)

    def _may_be_a_wild_twin(self, lifted: Lifted) -> bool:
        """To a camera, uncovering a wild card looks just like playing its twin from the hand."""
        below = lifted.source.top_card
        to_hand = lifted.target.hidden and not lifted.source.owner
        return self._setup.camera and to_hand and below is not None and below.rank in self._book.wild

    def _fault(self, lifted: Lifted) -> Fault | None:
        table, player = self.table, lifted.move.player
        if self.turn is not player and not (self.turn and self._turn_sure):
            self._believe_turn(lifted.move)
        state = MaliceState(self.turn, calls=table.open_calls())
        foul = self._calls.first_foul(self._book.fouls(table.lying(), state, lifted.as_action(table)))
        if foul is Rule.OUT_OF_TURN:
            return Fault(foul, f"{who(player)} must wait: it is {who(player.opponent)}'s turn.")
        return self.stacks.worded(lifted, foul) if foul else None

    def _believe_turn(self, move: Move) -> None:
        """Where the referee is not sure whose turn it is, it is the turn of whoever moves."""
        if self.turn:
            self.table.resync(move, f"it is {who(move.player)}'s turn")
        starts_freely = self.turn is None and self._setup.rules["first"] == "anyone"
        self.turn, self._turn_sure = move.player, self._turn_sure and starts_freely

    def _announce(self, lifted: Lifted, *, discard: bool) -> None:
        move, card, target = lifted.move, lifted.card, lifted.target
        player, value = move.player, lifted.laid.value
        if target.owner:
            if discard:
                wording = f"{who(player)} discards {the(card)}: {who(player.opponent)}'s turn."
                self._calls.say(move, Kind.DISCARD, wording, player, card, target.name)
            elif not lifted.laid.pile.owner:
                moving.announce_return(self.table, move, target.owner, lifted.laid)
        elif card and (target.empty or target.top_card):
            wild = card.rank in self._book.wild
            acting = f" as {Rank(value).spoken}" if wild and value and value <= self._book.last else ""
            completes = value == self._book.last
            ending = ", which completes the stack" if completes else ""
            wording = f"{who(player)} plays {the(card)}{acting}{ending}."
            grounds = [laid.event for laid in target.cards[-1:]]
            self._calls.say(move, Kind.PLAY, wording, player, card, target.name, grounds=grounds)
        else:
            moving.announce_unread(self.table, lifted)

    def _look_for_end(self, event: Event) -> None:
        # A camera that joined late may have taken any pile for a pay-off pile, or any game for this one.
        is_sure = self._dealt or self._discarded or not self._setup.camera
        for player, pile in self.payoffs.items() if is_sure else ():
            if not pile.empty or not self._moved:
                continue
            blocked = False
            for laid in self.table.disputed:
                if laid.claim and laid.claim.home is pile:
                    laid.claim.last = True
                    blocked |= laid.claim.called or laid.pile.owner is not None
            if not blocked:
                self._win(event, player)
                return
        if self.stock.exhausted:
            self.result = self._calls.say(event, Kind.GAME_OVER, "The stock has run out: the game is a draw.")

    def _win(self, event: Event, player: Player) -> None:
        wording = f"{who(player)} has played the last pay-off card, and wins!"
        self.result = self._calls.say(event, Kind.GAME_OVER, wording, player)
