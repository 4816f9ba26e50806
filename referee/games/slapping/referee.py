"""The slapping games: cards turned in turn, and piles won by a slap or a challenge."""

from enum import StrEnum

from referee import moving
from referee.calls import Calls, Fault
from referee.cards import DECK, Player
from referee.corrections import SetCounts
from referee.errors import BadInput
from referee.events import Blind, Event, Face, Handle, Move, See, Slap, Take, TwoHands
from referee.game import Setup
from referee.games.slapping.heap import Heap
from referee.games.slapping.patterns import SPOILED_SECONDS
from referee.games.slapping.races import Race
from referee.games.slapping.turns import UNKNOWN
from referee.games.spit.finish import RACE_SECONDS
from referee.games.spit.play import CAMERA_SLACK_SECONDS, ROUNDING_SECONDS
from referee.games.spit.referee import DEALING_SECONDS
from referee.moving import Lifted
from referee.piles import Pile
from referee.standing import PileStanding, Standing
from referee.table import Table
from referee.verdicts import Kind, Rule, Verdict
from referee.wording import so_many, the, who

# No card comes and goes in a gap this short.
BLINK_SECONDS = 0.45


class SlapFoul(StrEnum):
    FALSE_SLAP = "false-slap"
    NOT_YOUR_PILE = "not-your-pile"


class SlappingReferee:
    def __init__(self, setup: Setup, calls: Calls) -> None:
        self._setup, self._calls = setup, calls
        self._challenges = setup.rules["challenges"] == "on"
        self._start()

    def _start(self) -> None:
        self._table = Table(self._setup, self._calls)
        self._heap = Heap(self._table)
        self._heap.pile.counted = True
        self._result: Verdict | None = None
        self._last: Event | None = None
        self._forget_hands()

    def _forget_hands(self) -> None:
        self._race: Race | None = None
        self._said: list[Verdict] = []  # of that race
        self._to_burn = dict.fromkeys(self._table.players, 0)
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
                self._heap.lose_track(event)
                self._forget_hands()
            case TwoHands() | Handle():
                pass
            case _:
                self._table.nonsense(event, "this game has no deal, and a card is turned with a move")
        if self._last is None or not isinstance(event, See | Blind):
            self._last = event

    def _goes_on(self, move: Move, result: Verdict) -> bool:
        """A later card begins a rematch. On camera, a prompt one shows that the count was wrong."""
        if move.t - result.t > DEALING_SECONDS or not self._setup.timed:
            self._start()
        elif self._setup.camera:
            self._calls.withdraw(result)
            self._result = None
            self._heap.lose_count()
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
            return
        if source.hidden:
            self._settle_pile(move)
        if source.owner and heap.held(source.owner) == 0:
            table.contradiction(move, f"{source.owner} has no cards left")
            heap.lose_count()
        self._judge(move, source, target)

    def _settle_pile(self, move: Move) -> None:
        """The next card shows what the players made of the last pile: whoever has won it leads."""
        heap, player = self._heap, move.player
        is_tied = self._race is not None and heap.prize is None
        if self._snatcher and (self._setup.camera or self._snatcher is player is not heap.course.turn):
            heap.award(self._snatcher, move, sure=not self._setup.camera)
            if self._setup.camera:
                heap.lose_count()
        elif is_tied or (heap.claimant is player and heap.course.sure):
            self._win(player, move, sure=not self._setup.camera)
        elif self._setup.camera and heap.course.turn not in (None, player) and self._is_after_a_break(move):
            heap.lose_track(move)  # a new game, or play that the camera did not see
        elif self._in_doubt:
            heap.doubt(int(self._setup.rules["burn"]))
        heap.prize = None
        self._forget_hands()

    def _is_after_a_break(self, move: Move) -> bool:
        return self._last is not None and move.t - self._last.t > DEALING_SECONDS

    def _judge(self, move: Move, source: Pile, target: Pile) -> None:
        table, heap, before = self._table, self._heap, self._heap.course
        out_of_turn = self._turn_fault(move) if source.hidden else None
        lifted = moving.lift(table, move, source, target)
        moving.let_stand(table, table.disputed, firmly=lifted.firm)
        fault = self._calls.first_fault(out_of_turn, moving.source_fault(table, lifted))
        if not (fault and moving.accuse(table, lifted, fault)):
            self._allow(lifted)
        moving.place(table, move, lifted.laid, target)
        if claim := lifted.laid.claim:
            claim.last = heap.held(claim.owner) == 0
        if target is heap.pile:
            if (not before.sure and before.turn is not move.player) or (before.chances == 0 and not claim):
                before = UNKNOWN
            sure = lifted.firm and not (claim and not claim.called)
            heap.courses[lifted.laid] = before.after(
                move.player,
                move.card,
                challenges=self._challenges,
                sure=sure,
                following=heap.next_to(move.player),
            )

    def _turn_fault(self, move: Move) -> Fault | None:
        course, claimant, player = self._heap.course, self._heap.claimant, move.player
        if not course.sure or (course.turn in (None, player) and not claimant):
            return None
        if claimant:
            return Fault(Rule.OUT_OF_TURN, f"{who(player)} must wait: {who(claimant)} has won the pile.")
        wording = f"{who(player)} must wait: it is {who(course.turn or player)}'s turn."
        return Fault(Rule.OUT_OF_TURN, wording, self._heap.surely_unclaimed(player))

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
        heap, top = self._heap, self._heap.pile.top
        if self._race:
            self._slap_again(self._race, slap)
        elif heap.prize:
            return
        elif top and (pattern := heap.pattern()):
            self._race = Race(self._calls, slap, top, pattern, self._setup)
            self._decide(self._race)
        elif heap.claimant is slap.player:
            self._win(slap.player, slap, sure=heap.course.sure and self._calls.trusts(slap))
        elif not self._follows_spoiler(slap, ROUNDING_SECONDS):
            self._false_slap(slap)

    def _slap_again(self, race: Race, slap: Slap) -> None:
        first = race.first
        is_rival = slap.player is not first.player and self._setup.timed and slap.t - first.t <= RACE_SECONDS
        if is_rival and not race.second:
            race.second = slap
            self._decide(race)
        elif race.winner is None and not self._heap.prize and not self._setup.camera:
            # In a typed record, a further slap tells what the players decided.
            race.first, race.second, self._said = slap, None, []
            self._decide(race)

    def _decide(self, race: Race) -> None:
        heap, winner = self._heap, race.winner
        self._calls.withdraw(*self._said)
        self._said, self._result = [race.announce()], None
        if winner is None:
            heap.restore()
        elif heap.prize:
            heap.pass_on(winner)
            self._announce(winner, race.first)
        else:
            self._win(winner, race.first, sure=heap.is_plain() and self._calls.trusts(race.first))
        # The players may have seen the race otherwise, until the winner is seen to take the pile.
        heap.lead = heap.lead._replace(sure=heap.lead.sure and not self._setup.camera)

    def _follows_spoiler(self, slap: Slap, slack: float) -> bool:
        top = self._heap.pile.top
        is_quick = top and top.move and self._setup.timed and slap.t - top.move.t <= SPOILED_SECONDS + slack
        # With a card unread, there may have been a pattern.
        return bool(is_quick) and (
            self._heap.pattern(depth=1) is not None or not self._heap.is_plain(depth=1)
        )

    def _false_slap(self, slap: Slap) -> None:
        heap, player = self._heap, slap.player
        held, cost = heap.held(player), int(self._setup.rules["burn"])
        cost = cost if held is None else min(cost, held)
        wording = f"{who(player)} slapped with nothing to slap" + (
            f": burn {so_many(cost)}." if cost else "."
        )
        firm = heap.is_plain() and heap.surely_unclaimed(player)
        firm = firm and not (self._setup.camera and self._follows_spoiler(slap, CAMERA_SLACK_SECONDS))
        fault = Fault(SlapFoul.FALSE_SLAP, wording, firm, [laid.event for laid in heap.pile.cards[-1:]])
        call = self._calls.accuse(slap, player, fault, pile=slap.pile)
        if call and call.kind is Kind.ILLEGAL:
            heap.burn(player, cost)
            self._to_burn[player] += cost
        else:
            self._may_take.add(player)
            self._in_doubt |= call is not None

    def _take(self, take: Take) -> None:
        heap, player, trusted = self._heap, take.player, self._calls.trusts(take)
        if heap.prize and heap.prize.winner is player:
            heap.lead, heap.pile.counted = heap.lead._replace(sure=trusted), trusted or heap.pile.counted
            return
        # A camera that saw no slap on a pattern has more likely missed one.
        may_have_slapped = self._race or player in self._may_take or (self._setup.camera and heap.pattern())
        if not heap.prize and (heap.claimant is player or may_have_slapped or not heap.course.sure):
            self._win(player, take, sure=trusted)
            return
        # Whoever gathers a pile for its winner looks much the same to a camera.
        firm = self._table.exact or not (heap.prize or heap.claimant or heap.pattern() or self._in_doubt)
        firm = firm and heap.is_plain() and heap.surely_unclaimed(player)
        fault = Fault(SlapFoul.NOT_YOUR_PILE, f"{who(player)} can't take the pile: put it back.", firm)
        call = self._calls.accuse(take, player, fault, pile=take.pile)
        if call is None and heap.prize:
            heap.pass_on(player)
        elif call is None:
            self._win(player, take, sure=trusted)
        elif not heap.prize:
            self._snatcher = player
        elif call.kind is Kind.UNSURE:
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
        for player in self._table.players:
            if self._heap.held(player) == len(DECK):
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
        if see.top is Face.EMPTY and heap.pile.cards and heap.claimant and heap.course.sure:
            self._win(heap.claimant, see, sure=self._calls.trusts(see))
        elif see.top is not Face.EMPTY or heap.pile.cards or self._last is None:
            if heap.pile.cards or (self._last and heap.lead != UNKNOWN):
                table.resync(see, "the pile is not as it was")
            heap.lose_track(see)
            self._forget_hands()
        table.look(see)

    def set_counts(self, counts: SetCounts) -> None:
        heap, total = self._heap, sum(counts.cards.values())
        room = len(DECK) - len(heap.pile.cards)
        if total > room or (self._last is None and (total < room or 0 in counts.cards.values())):
            raise BadInput(f"the players share {room} cards, so they cannot hold {total}")
        heap.recount(counts.cards)
        if self._result:
            self._calls.withdraw(self._result)
            self._result = None
        if self._last:
            self._look_for_end(self._last)

    def _prompt(self, player: Player) -> str:
        course = self._heap.course
        prompts = [f"Burn {so_many(self._to_burn[player])}"] if self._to_burn[player] else []
        if course.sure and self._heap.claimant is player:
            prompts.append("Take the pile")
        elif course.sure and course.turn is player and course.chances and not self._heap.claimant:
            prompts.append(f"{course.chances} chance{'s' * (course.chances > 1)} left")
        return " · ".join(prompts)

    def standing(self) -> Standing:
        heap, result = self._heap, self._result
        is_tied = self._race is not None and heap.prize is None
        is_waiting = result or is_tied or heap.claimant
        return Standing(
            piles={heap.pile.name: PileStanding(heap.pile.shows, heap.size)},
            counts={player: {"cards": heap.held(player)} for player in self._table.players},
            disputes=moving.disputes(self._table),
            turn=None if is_waiting else heap.course.turn,
            awaiting_slap=is_tied,
            round_over=result is not None,
            game_over=result is not None,
            winner=result.player if result else None,
            prompts={
                player: words
                for player in self._table.players
                if not result and (words := self._prompt(player))
            },
        )
