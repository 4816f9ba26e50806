"""The slapping games: cards turned in turn, and piles won by a slap or a challenge."""

from referee import moving
from referee.allowances import CAMERA_SLACK_SECONDS, DEALING_SECONDS
from referee.calls import Calls, Fault
from referee.cards import DECK, Player
from referee.corrections import SetCounts
from referee.errors import BadInput
from referee.events import Blind, Declare, Draw, Event, Face, Handle, Move, See, Slap, Take, TwoHands
from referee.game import Setup
from referee.games.slapping.guesses import GAME_UNKNOWN, Guesses
from referee.games.slapping.heap import Heap
from referee.games.slapping.slap_race import SlapRace
from referee.games.slapping.slapping_rulebook import SlapFoul as SlapFoul
from referee.games.slapping.slapping_rulebook import SlappingRulebook
from referee.games.slapping.turn_order import UNKNOWN
from referee.moving import Lifted
from referee.piles import Pile
from referee.rulebook import ActionKind, Gather, Hit
from referee.standing import PileStanding, Standing
from referee.table import Table
from referee.verdicts import Kind, Rule, Verdict
from referee.wording import out_of_sight, so_many, the, who

# No card comes and goes in a gap this short.
BLINK_SECONDS = 0.45
# Decks lose cards, gain jokers and are doubled.
DECK_SIZES = range(20, 109)


class SlappingReferee:
    def __init__(self, setup: Setup, calls: Calls) -> None:
        self._setup, self._calls = setup, calls
        self._book = SlappingRulebook(setup.layout, setup.rules)
        self._start(len(DECK))

    def _start(self, deck: int) -> None:
        self._table = Table(self._setup, self._calls)
        self._table.has_jokers = True
        self._heap = Heap(self._table, self._book, deck)
        self._guesses = Guesses(self._calls, self._heap)
        self._heap.pile.counted = True
        if self._calls.is_guessed("players"):
            self._heap.lose_count("Nobody has said how many are playing.")
        self._result: Verdict | None = None
        self._last: Event | None = None
        self._idle_before = self._heap.idle  # without the last card
        self._forget_hands()

    def _forget_hands(self) -> None:
        self._race: SlapRace | None = None
        self._said: list[Verdict] = []  # of that race
        self._ignored: tuple[Player, ...] = ()  # who was out when it began
        self._owed = dict.fromkeys(self._table.players, 0)
        self._snatcher: Player | None = None  # who took the pile without having won it
        self._may_take: set[Player] = set()  # whose slap was not called false, and so may have won
        self._in_doubt = False  # whether such a slap may also have cost cards

    def hear(self, event: Event) -> None:
        if self._result and isinstance(event, Move) and not self._goes_on(event, self._result):
            return
        self._table.exact &= not event.doubtful
        match event:
            case Move():
                self._move(event)
            case Slap() | Take() | See() if event.pile != self._heap.pile.name:
                self._table.nonsense(event, "this game has only one pile, C1")
            case Slap():
                self._slap(event)
            case Take():
                self._take(event)
            case See():
                self._look(event)
            case Blind() if event.until - event.t < BLINK_SECONDS:
                self._table.shake()
            case Blind():
                self._heap.lose_track(event, out_of_sight(event))
                self._forget_hands()
            case TwoHands() | Handle() | Draw() | Declare():
                pass
            case _:
                self._table.nonsense(event, "this game has no deal, and a card is turned with a move")
        if self._last is None or not isinstance(event, See | Blind):
            self._last = event

    def _goes_on(self, move: Move, result: Verdict) -> bool:
        """A later card begins a rematch. On camera, a prompt one shows that the count was wrong."""
        if move.t - result.t > DEALING_SECONDS or not self._setup.timed:
            self._start(self._heap.deck)
        elif self._setup.camera:
            self._calls.withdraw(result)
            self._result = None
            self._heap.lose_count("Play went on after one player seemed to have every card.")
        return self._result is None

    def _move(self, move: Move) -> None:
        table, heap = self._table, self._heap
        piles = moving.route(table, move)
        if piles is None:
            return
        source, target = piles
        if heap.pile not in piles or not (source.hidden or target.hidden):
            table.nonsense(move, "a card goes from the hand to C1, or back")
            return
        if moving.take_back(table, move, source, target):
            heap.idle = self._idle_before
            return
        if source.hidden:
            self._settle_pile(move)
            heap.check_idle(move.player)
        self._idle_before = heap.idle
        if source.owner and heap.held(source.owner) == 0:
            table.contradiction(move, f"{source.owner} has no cards left")
            heap.lose_count("A card was turned by a player who seemed to have none.")
        self._judge(move, source, target)

    def _settle_pile(self, move: Move) -> None:
        """The next card shows what the players made of the last pile: whoever has won it leads."""
        heap, player = self._heap, move.player
        is_tied = self._race is not None and heap.prize is None
        is_exact, snatcher = self._table.exact, self._snatcher
        if heap.prize and snatcher is player:
            heap.pass_on(player)
        elif heap.prize and self._is_unconfirmed:
            heap.lose_track(move, GAME_UNKNOWN)
        elif heap.prize and heap.prize.winner is not player and not heap.counted:
            heap.lose_count()  # the pile may have gone to this player
        elif snatcher and not heap.prize and (not is_exact or snatcher is player is not heap.next_up):
            heap.award(snatcher, move, sure=is_exact)
            if not is_exact:
                heap.lose_count("The pile was taken by a player who was not seen to win it.")
        elif is_tied or (heap.claimant is player and heap.turns.sure):
            self._win(player, move, sure=not self._setup.camera)
        elif self._setup.camera and self._is_unexpected(player) and self._is_after_a_break(move):
            heap.lose_track(move, "After a break, play did not go on from where it had stopped.")
        elif self._in_doubt:
            cost = int(self._setup.rules["burn"]) * max(len(self._may_take), 1)
            heap.doubt(cost, may_be_won=player in self._may_take)
        heap.prize = None
        self._forget_hands()

    @property
    def _is_unconfirmed(self) -> bool:
        """In a game that was only assumed, a slap is known to have won once its player takes the pile."""
        return self._calls.is_guessed("game") and self._race is not None and not self._heap.lead.sure

    def _is_unexpected(self, player: Player) -> bool:
        heap = self._heap
        return (heap.next_up or heap.turns.turn) not in (None, player)

    def _is_after_a_break(self, move: Move) -> bool:
        return self._last is not None and move.t - self._last.t > DEALING_SECONDS

    def _judge(self, move: Move, source: Pile, target: Pile) -> None:
        table, heap, state = self._table, self._heap, self._heap.state
        out_of_turn = self._out_of_turn(move.player)
        lifted = moving.lift(table, move, source, target)
        moving.let_stand(table, table.disputed, firmly=lifted.firm)
        foul = self._calls.first_foul(self._book.fouls(state, lifted.as_action(table)))
        fault = foul and (out_of_turn if foul is Rule.OUT_OF_TURN else moving.worded(lifted, foul))
        if not (fault and moving.accuse(table, lifted, fault)):
            self._allow(lifted)
        moving.place(table, move, lifted.laid, target)
        if claim := lifted.laid.claim:
            claim.last = heap.held(claim.owner) == 0
        if target is heap.pile:
            before, heap.idle = state.turns, self._book.passed_over(state, move.player)
            if (not before.sure and before.turn is not move.player) or (before.chances == 0 and not claim):
                before = UNKNOWN
            sure = lifted.firm and not (claim and not claim.called)
            heap.turns = self._book.ring.after_card(before, move.player, move.card, sure=sure)

    def _out_of_turn(self, player: Player) -> Fault:
        """The words for a card of this player's, if it is out of turn."""
        heap, is_known = self._heap, self._guesses.leave_turn_plain()
        if claimant := heap.claimant:
            wording = f"{who(player)} must wait: {who(claimant)} has won the pile."
            return Fault(Rule.OUT_OF_TURN, wording, is_known)
        wording = f"{who(player)} must wait: it is {who(heap.next_up or player)}'s turn."
        return Fault(Rule.OUT_OF_TURN, wording, is_known and heap.surely_waits(player))

    def _allow(self, lifted: Lifted) -> None:
        move, card = lifted.move, lifted.card
        lifted.laid.fair = lifted.firm
        if lifted.target.owner:
            moving.announce_return(self._table, move, lifted.target.owner, lifted.laid)
        elif card:
            wording = f"{who(move.player)} turns {the(card)}."
            self._calls.say(move, Kind.PLAY, wording, move.player, card, lifted.target.name)
        else:
            moving.announce_unread(self._table, lifted)

    def _slap(self, slap: Slap) -> None:
        table, heap, top = self._table, self._heap, self._heap.pile.top
        if self._race:
            self._slap_again(self._race, slap)
            return
        hit = Hit(table.time_of(slap), slap.player, heap.pile.zone)
        kind = self._book.hit(table.lying(), heap.state, hit).kind
        if kind is ActionKind.SLAP and top and (pattern := heap.pattern()):
            self._race, self._ignored = SlapRace(self._calls, slap, top, pattern, self._setup), heap.state.out
            self._decide(self._race)
        elif kind is ActionKind.TAKE:
            self._win(slap.player, slap, sure=heap.turns.sure and self._calls.trusts(slap))
        elif kind is not ActionKind.FOLLOW_SLAP and not self._may_follow_spoiler(slap):
            self._false_slap(slap, plainly=kind is ActionKind.FOUL)
        elif not heap.prize and not heap.is_plain():
            self._may_take.add(slap.player)
            self._in_doubt = True

    def _slap_again(self, race: SlapRace, slap: Slap) -> None:
        if slap.player in self._ignored:
            return
        if race.is_rival(slap):
            race.hands.append(slap)
            self._decide(race)
        elif race.winner is None and not self._heap.prize and not self._setup.camera:
            # In a typed record, a further slap tells what the players decided.
            race.hands, self._said = [slap], []
            self._decide(race)

    def _decide(self, race: SlapRace) -> None:
        heap, winner = self._heap, race.winner
        self._calls.withdraw(*self._said)
        self._said, self._result = [race.announce()], None
        if winner is None:
            heap.restore()
        elif heap.prize:
            heap.pass_on(winner)
            self._announce(winner, race.first)
        else:
            may_not_count = self._book.may_be_out(heap.pile.lying, heap.state, winner)
            sure = heap.is_plain() and self._calls.trusts(race.first) and not self._calls.is_guessed("game")
            self._win(winner, race.first, sure=sure and not may_not_count)
        # The players may have seen the race otherwise, until the winner is seen to take the pile.
        heap.lead = heap.lead._replace(sure=heap.lead.sure and not self._setup.camera)

    def _may_follow_spoiler(self, slap: Slap, slack: float = 0.0) -> bool:
        """A card that may have been misread may have made a pattern."""
        heap, t = self._heap, self._table.time_of(slap) - slack
        return self._book.follows_spoiler(heap.pile.lying, heap.state, t, misread=not heap.is_plain(depth=1))

    def _false_slap(self, slap: Slap, *, plainly: bool) -> None:
        heap, player, state = self._heap, slap.player, self._heap.state
        cards, payee = self._book.ring.penalty(state.turns, state.held, state.out, player)
        price = f"give {who(payee)} {so_many(cards)}" if payee else f"burn {so_many(cards)}"
        is_guess = self._calls.is_guessed("game")  # and the games differ on where the cards go
        wording = (
            f"{who(player)} slapped with nothing to slap{f': {price}' if cards and not is_guess else ''}."
        )
        firm = plainly and heap.is_plain() and heap.surely_unclaimed(player)
        firm = firm and not (self._setup.camera and self._may_follow_spoiler(slap, CAMERA_SLACK_SECONDS))
        firm = firm and self._guesses.leave_pile_unwon()
        fault = Fault(SlapFoul.FALSE_SLAP, wording, firm, [laid.event for laid in heap.pile.cards[-1:]])
        call = self._calls.accuse(slap, player, fault, pile=slap.pile)
        if call and call.kind is Kind.ILLEGAL and is_guess:
            heap.lose_count(GAME_UNKNOWN)
        elif call and call.kind is Kind.ILLEGAL:
            heap.pay(player)
            self._owed[player] += cards
        else:
            self._may_take.add(player)
            self._in_doubt |= call is not None

    def _take(self, take: Take) -> None:
        heap, player, trusted = self._heap, take.player, self._calls.trusts(take)
        gather = Gather(take.t, player, heap.pile.zone)
        kind = self._book.gather(self._table.lying(), heap.state, gather).kind
        if heap.prize and kind is ActionKind.TAKE:
            self._snatcher = None
            heap.lead, heap.pile.counted = heap.lead._replace(sure=trusted), trusted or heap.pile.counted
            if not self._result:
                self._look_for_end(take)
            return
        # A camera that saw no slap on a pattern has more likely missed one.
        may_have_slapped = self._race or player in self._may_take or (self._setup.camera and heap.pattern())
        if not heap.prize and (kind is ActionKind.TAKE or may_have_slapped or not heap.turns.sure):
            self._win(player, take, sure=trusted)
            return
        # Whoever gathers a pile for its winner looks much the same to a camera.
        firm = self._table.exact or not (heap.prize or heap.claimant or heap.pattern() or self._in_doubt)
        firm = firm and kind is ActionKind.FOUL and heap.is_plain() and heap.surely_unclaimed(player)
        firm = firm and self._guesses.leave_pile_unwon()
        fault = Fault(SlapFoul.NOT_YOUR_PILE, f"{who(player)} can't take the pile: put it back.", firm)
        call = self._calls.accuse(take, player, fault, pile=take.pile)
        if call is None and heap.prize:
            heap.pass_on(player)
        elif call is None:
            self._win(player, take, sure=trusted)
        else:
            self._snatcher = player
            if heap.prize and call.kind is Kind.UNSURE:
                heap.lead = UNKNOWN

    def _win(self, player: Player, event: Event, *, sure: bool) -> None:
        self._heap.award(player, event, sure=sure)
        self._snatcher, self._in_doubt = None, False
        self._announce(player, event)

    def _announce(self, player: Player, event: Event) -> None:
        totals = self._heap.totals
        wording = f"{who(player)} takes the pile" + (
            f", and has {so_many(totals[player])}." if totals else "."
        )
        self._said.append(self._calls.say(event, Kind.PILE_WON, wording, player, cards=totals))
        self._look_for_end(event)

    def _look_for_end(self, event: Event) -> None:
        for player in () if self._is_unconfirmed else self._table.players:
            if self._heap.held(player) == self._heap.deck:
                self._result = self._calls.say(
                    event, Kind.GAME_OVER, f"{who(player)} has every card, and wins!", player
                )
                self._said.append(self._result)

    def _look(self, see: See) -> None:
        heap, table = self._heap, self._table
        lying = [laid.card for laid in heap.prize.cards] if heap.prize else [heap.pile.top_card]
        if see.top in (None, Face.DOWN) or see.top in lying:
            if heap.pile.top_card and see.top == heap.pile.top_card:
                self._snatcher = None
                table.look(see)
            return
        if see.top is Face.EMPTY and heap.pile.cards and heap.claimant and heap.turns.sure:
            self._win(heap.claimant, see, sure=self._calls.trusts(see))
        elif see.top is not Face.EMPTY or heap.pile.cards or self._last is None:
            if heap.pile.cards or (self._last and heap.lead != UNKNOWN):
                table.resync(see, "the pile is not as it was")
            heap.lose_track(see, "The pile changed unseen." if self._last else "")
            self._forget_hands()
        table.look(see)

    def set_counts(self, counts: SetCounts) -> None:
        heap, held = self._heap, counts.cards
        deck = heap.deck_with(sum(held.values()))
        if deck not in DECK_SIZES:
            raise BadInput(
                f"a deck has from {DECK_SIZES[0]} to {DECK_SIZES[-1]} cards, but those make {deck}"
            )
        if self._last is None and 0 in held.values():
            raise BadInput("each player must start with a card")
        heap.recount(held, deck)
        if self._result:
            self._calls.withdraw(self._result)
            self._result = None
        if self._last:
            self._look_for_end(self._last)

    def _prompt(self, player: Player) -> str:
        heap, turns, owed = self._heap, self._heap.turns, self._owed[player]
        prompts = [f"{self._setup.rules['penalty'].capitalize()} {so_many(owed)}"] if owed else []
        if player in heap.state.out:
            prompts.append("Out")
        elif turns.sure and heap.claimant is player:
            prompts.append("Take the pile")
        elif turns.sure and heap.next_up is player and turns.chances:
            prompts.append(f"{turns.chances} chance{'s' * (turns.chances > 1)} left")
        return " · ".join(prompts)

    def standing(self) -> Standing:
        heap, result = self._heap, self._result
        is_tied = self._race is not None and heap.prize is None
        is_waiting = result or is_tied or heap.claimant
        return Standing(
            piles={heap.pile.name: PileStanding(heap.pile.shows, heap.size)},
            counts={player: {"cards": heap.held(player)} for player in self._table.players},
            disputes=moving.disputes(self._table),
            turn=None if is_waiting else heap.next_up,
            awaiting_slap=is_tied,
            round_over=result is not None,
            game_over=result is not None,
            winner=result.player if result else None,
            why_uncounted=heap.why_uncounted,
            prompts={
                player: words
                for player in self._table.players
                if not result and (words := self._prompt(player))
            },
        )
