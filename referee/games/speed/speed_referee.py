"""Games of Speed, one after another."""

from referee import moving
from referee.allowances import DEALING_SECONDS
from referee.calls import Calls
from referee.cards import PLAYERS, Player
from referee.corrections import SetCounts
from referee.errors import BadInput
from referee.events import Blind, Declare, Draw, Event, Face, Handle, Move, See, TwoHands
from referee.game import Setup
from referee.games.speed.speed_rulebook import SpeedRulebook
from referee.games.spit.centre_rulebook import SpitState
from referee.games.spit.landing_calls import Landings
from referee.games.spit.lone_spits import LoneSpits
from referee.moving import Lifted
from referee.piles import Laid, Pile
from referee.standing import PileStanding, Standing
from referee.table import Table
from referee.verdicts import Kind, Verdict
from referee.wording import out_of_sight, the, who

CARDS_EACH = 20
# The single card, and a side pile of five.
SPIT_CARDS_EACH = 6


class SpeedReferee:
    def __init__(self, setup: Setup, calls: Calls) -> None:
        self._setup, self._calls = setup, calls
        self._start()

    def _start(self) -> None:
        self._table = Table(self._setup, self._calls)
        self._landings = Landings(self._table, SpeedRulebook(self._setup.layout, self._setup.rules))
        self._lone = LoneSpits(self._table)
        self._dealt: dict[Player, int] | None = dict.fromkeys(PLAYERS, CARDS_EACH)  # None once count is lost
        self._begun = self._spat = False
        self._latest_card: dict[Player, Laid] = {}
        self._result: Verdict | None = None

    def hear(self, event: Event) -> None:
        if self._result and not self._goes_on(event, self._result):
            return
        table = self._table
        table.exact &= not event.doubtful
        match event:
            case Move():
                self._move(event)
            case See():
                self._look(event)
            case Blind():
                self._lose_count(out_of_sight(event))
            case TwoHands() | Handle() | Draw() | Declare():
                pass
            case _:
                table.nonsense(event, "Speed has only moves: from the hand, or a spit")
        self._look_for_end(event)

    def _goes_on(self, event: Event, result: Verdict) -> bool:
        """A later spit begins a rematch. On camera, further play shows that the count was wrong."""
        if not isinstance(event, Move):
            return False
        is_later = event.t - result.t > DEALING_SECONDS or not self._setup.timed
        if event.source == "spit" and is_later:
            self._start()
        elif self._setup.camera and (event.player is result.player or event.source == "spit" or is_later):
            self._calls.withdraw(result)
            self._result = None
            self._lose_count("Play went on after the last card by the referee's count.")
        return self._result is None

    def _lose_count(self, cause: str = "") -> None:
        self._table.shake(cause)
        self._dealt, self._begun, self._spat = None, True, True

    def _look(self, see: See) -> None:
        pile = self._table.piles.get(see.pile)
        if pile and isinstance(see.top, Face):  # it is yet to be turned up, or has gone to make side piles
            if pile.cards and all(side.taken < SPIT_CARDS_EACH for side in self._table.other_sources):
                self._lose_count("A centre pile was taken away before the side piles had run out.")
            self._table.clear(pile, see)
        elif pile and pile.top and see.top in (None, pile.top_card):
            self._table.look(see)
        elif self._table.look(see):
            self._lose_count()

    def _move(self, move: Move) -> None:
        table = self._table
        piles = moving.route(table, move)
        if piles is None or not self._makes_sense(move, *piles):
            return
        source, target = piles
        if not self._begun:
            self._begun = True
            for pile in table.centre:
                table.clear(pile, move)
        if moving.take_back(table, move, source, target):
            return
        if source in table.other_sources:
            self._spit(move, source, target)
        else:
            if not target.owner:
                self._lone.played_on(move)
            self._judge(moving.lift(table, move, source, target))
        self._landings.last_move[move.player] = move

    def _makes_sense(self, move: Move, source: Pile, target: Pile) -> bool:
        if any(not pile.hidden and pile.name not in self._setup.layout.piles for pile in (source, target)):
            cause = "Speed has only the centre piles C1 and C2"
        elif source.hidden and target.hidden:
            cause = "a hidden card goes only to the centre"
        else:
            return True
        self._table.nonsense(move, cause)
        return False

    def _spit(self, move: Move, source: Pile, target: Pile) -> None:
        table = self._table
        if not self._lone.is_answer(move):
            moving.let_stand(table, table.disputed, firmly=self._calls.trusts(move))
            if source.taken >= SPIT_CARDS_EACH or table.shaken:
                self._forget_centre()
        self._lone.spat(move, answerable=True)
        lifted = moving.lift(table, move, source, target)
        moving.let_stand(table, [laid for laid in table.disputed if laid.pile is target], firmly=lifted.firm)
        moving.place(table, move, lifted.laid, target)
        lifted.laid.fair, self._spat = lifted.firm, True
        wording = f"{who(move.player)} turns up {the(move.card)}."
        self._calls.say(move, Kind.SPIT, wording, move.player, move.card, target.name)

    def _forget_centre(self) -> None:
        """Its cards may have been shuffled into new side piles, and so may show again."""
        for pile in self._table.centre:
            for laid in pile.cards:
                if not laid.claim:
                    self._table.lose(laid)
            pile.cards = [laid for laid in pile.cards if laid.claim or laid is pile.top]
            pile.counted = False

    def _judge(self, lifted: Lifted) -> None:
        if lifted.source.owner:
            self._latest_card[lifted.source.owner] = lifted.laid
        first = self._lone.unanswered
        state = SpitState(self._spat, first.player, first.t) if first else SpitState(self._spat)
        self._landings.judge(lifted, state, saw_every_spit=self._table.exact)

    def _left(self, player: Player) -> int | None:
        return max(self._dealt[player] - self._table.hidden[player].taken, 0) if self._dealt else None

    def _look_for_end(self, event: Event) -> None:
        for player in PLAYERS:
            claims = [
                (laid, laid.claim)
                for laid in self._table.disputed
                if laid.claim and laid.claim.owner is player
            ]
            is_out = self._left(player) == 0
            for laid, claim in claims:
                claim.last = is_out and laid is self._latest_card.get(player)
            if is_out and not self._result and not any(claim.called for _, claim in claims):
                wording = f"{who(player)} has played every card, and wins!"
                self._result = self._calls.say(event, Kind.GAME_OVER, wording, player)

    def set_counts(self, counts: SetCounts) -> None:
        left = counts.cards
        if max(left.values()) > CARDS_EACH or not any(left.values()):
            raise BadInput(f"each player has up to {CARDS_EACH} cards, and only the winner has none")
        self._table.why_uncounted = ""
        self._dealt = {player: left[player] + self._table.hidden[player].taken for player in PLAYERS}
        if self._result:
            self._calls.withdraw(self._result)
            self._result = None
        if self._landings.last_move:
            self._look_for_end(max(self._landings.last_move.values(), key=lambda move: move.t))

    def standing(self) -> Standing:
        result = self._result
        return Standing(
            piles={
                name: PileStanding(pile.shows, pile.count, self._landings.needs(pile))
                for name, pile in self._table.piles.items()
            },
            counts={player: {"cards": self._left(player)} for player in PLAYERS},
            disputes=() if result else moving.disputes(self._table),
            round_over=result is not None,
            game_over=result is not None,
            winner=result.player if result else None,
            why_uncounted=self._table.why_uncounted,
        )
