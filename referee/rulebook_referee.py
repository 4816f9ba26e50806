"""The referee of a game that has only a rulebook. It words the rulings, and returns disputed cards."""

from collections.abc import Hashable
from dataclasses import replace

from referee import moving
from referee.calls import Calls, Fault
from referee.cards import DECK, Card, Player
from referee.corrections import SetCounts
from referee.errors import BadInput
from referee.events import Blind, Deal, Declare, Draw, Event, Handle, Move, See, Slap, Take, Turn, TwoHands
from referee.game import Game, Setup
from referee.moving import Lifted
from referee.piles import Laid, Pile
from referee.rulebook import Action, ActionKind, Announce, BothHands, Gather, Hit, Lift, Piles, Pull, Ruling
from referee.standing import PileStanding, Standing
from referee.table import Table
from referee.verdicts import Foul, Kind, Verdict
from referee.wording import literally, out_of_sight, the, who, whose

JOKERS_A_DECK = 2
# A player may think for a while, but seldom for as long as it takes to shuffle and deal again.
REDEAL_SECONDS = 30.0

_Gesture = Slap | Take | Handle | TwoHands | Draw | Declare


class RulebookReferee:
    """It is also the `Position` that the rulebook reads. Whoever makes the move that `ends_play` wins."""

    def __init__(self, game: Game, setup: Setup, calls: Calls) -> None:
        self._fouls, self._calls = dict(game.fouls), calls
        self._book, self._setup = game.rulebook(setup.layout, setup.rules), setup
        self._start()
        self._counts_cards = self._book.held(self.state) is not None

    def _start(self) -> None:
        self._table = Table(self._setup, self._calls)
        self._result: Verdict | None = None
        self._begun = False
        self._before: dict[Laid, Hashable] = {}  # the state to go back to, if the latest card does
        self.state = self._book.begin(self.piles, joined=False)

    @property
    def piles(self) -> Piles:
        return self._table.lying()

    def hear(self, event: Event) -> None:
        if self._result and not self._goes_on(event, self._result):
            return
        table = self._table
        table.exact &= not event.doubtful
        table.shaken = False  # until this event shows that something was missed
        if not self._begun and not isinstance(event, See | Blind):
            self._begun = True
            if isinstance(event, Move) and table.setup.layout.stock and event.target.startswith("C"):
                event = replace(event, source="stock")  # the starter, wherever it seemed to come from
            for pile in table.piles.values():
                if pile.number and not pile.cards and not (pile.owner and table.setup.layout.dealt):
                    table.clear(pile, event)
        match event:
            case Blind():
                table.shake(out_of_sight(event))
            case See() | Turn():
                table.look(event)
                table.shaken |= not self._begun and any(pile.cards for pile in table.centre)
            case Deal():
                for number, card in enumerate(event.cards, 1):
                    table.look(Turn(event.t, event.player, card, f"{event.player}{number}", id=event.id))
            case Move(source="stock", target="hand"):
                self._gesture(Draw(event.t, event.player, event.card, id=event.id, doubtful=event.doubtful))
            case Move():
                self._move(event)
            case Draw() if event.pile != "stock":
                t, hand = event.t, table.setup.layout.hidden_source
                self._move(
                    Move(t, event.player, event.card, event.pile, hand, id=event.id, doubtful=event.doubtful)
                )
            case _:
                self._gesture(event)
        if not self._calls.trusts(event):
            table.shake("A move was not seen for sure.")
        if table.shaken:
            self._lose_track()

    def _lose_track(self) -> None:
        """The state may be wrong now, and no foul may rest on it."""
        self._begun, self._before = True, {}
        self.state = self._book.begin(self.piles, joined=True)

    def _goes_on(self, event: Event, result: Verdict) -> bool:
        """A new starter or a later card begins a rematch. On camera, a prompt one shows a wrong count."""
        if not (isinstance(event, Move) and event.target.startswith("C")):
            return False
        if event.source == "stock" or (self._setup.timed and event.t - result.t > REDEAL_SECONDS):
            self._start()
        elif self._setup.camera:
            self._calls.withdraw(result)
            self._result = None
            self._table.shake("Play went on after the last card by the referee's count.")
            self._lose_track()
        return self._result is None

    def _move(self, move: Move) -> None:
        table = self._table
        piles = moving.route(table, move)
        if piles is None:
            return
        if laid := moving.take_back(table, move, *piles):
            table.shaken |= laid not in self._before
            self.state = self._before.pop(laid, self.state)
            return
        lifted = moving.lift(table, move, *piles)
        moving.let_stand(table, table.disputed, firmly=lifted.firm)
        is_in_layout = all(pile.name in table.setup.layout.named for pile in piles)
        ruling = self._book.apply(self, lifted.as_action(table)) if is_in_layout else None
        fault = self._card_fault(lifted, ruling)
        is_called = bool(fault and moving.accuse(table, lifted, fault))
        self._before = {lifted.laid: self.state}
        if ruling and not is_called:
            lifted.laid.fair = lifted.firm
            self._announce(lifted, ruling)
        elif not fault:
            table.nonsense(move, f"a card cannot go from {piles[0].name} to {piles[1].name}")
        lifted.laid.value = ruling.value if ruling else None
        moving.place(table, move, lifted.laid, lifted.target)
        if ruling:
            self._follow(move, move.player, ruling, lifted.target, is_called)

    def _card_fault(self, lifted: Lifted, ruling: Ruling | None) -> Fault | None:
        """Where the rulebook has nothing to say, the fouls of every game still hold."""
        if ruling is None:
            return moving.source_fault(self._table, lifted)
        if ruling.foul is None:
            return None
        if ruling.foul in moving.SOURCE_FOULS:
            return moving.worded(lifted, ruling.foul)
        wording = f"{whose(lifted.move.player, lifted.card)} is a foul: {self._named(ruling.foul)}."
        return self._fault(ruling.foul, wording, lifted.target.hidden or self._table.firm(lifted.target))

    def _fault(self, foul: Foul, wording: str, firm: bool) -> Fault:
        return Fault(foul, wording, firm and not self._calls.is_guessed(*self._setup.rules))

    def _named(self, foul: Foul) -> str:
        words = literally(self._fouls.get(foul, foul.replace("-", " ")))
        return words[:1].lower() + words[1:]

    def _announce(self, lifted: Lifted, ruling: Ruling) -> None:
        move, card, target = lifted.move, lifted.card, lifted.target
        if target.hidden:
            self._say(move, Kind.DRAW, f"draws {the(card)}", card, lifted.source.name)
        elif ruling.kind is ActionKind.DISCARD:
            self._say(move, Kind.DISCARD, f"discards {the(card)}", card, target.name)
        elif not target.owner and (card is None or ruling.kind is ActionKind.UNREAD):
            moving.announce_unread(self._table, lifted)
        elif not target.owner:
            verb = "plays" if lifted.source.owner else "turns up"
            self._say(move, Kind.PLAY, f"{verb} {the(card)}", card, target.name)

    def _gesture(self, event: _Gesture) -> None:
        table, player, pile = self._table, event.player, None
        if isinstance(event, Slap | Take | Handle) and not (pile := table.find(event, event.pile, player)):
            return
        is_in_layout = pile is None or pile.name in table.setup.layout.named
        ruling = self._book.apply(self, self._action(event, pile)) if is_in_layout else None
        if ruling is None:
            if not isinstance(event, TwoHands):
                table.nonsense(event, f"this game has no {type(event).__name__.lower()} here")
            return
        if isinstance(event, Draw) and not self._stock():
            self._reshuffle()
        call = None
        if ruling.foul:
            wording = f"{who(player)} has fouled: {self._named(ruling.foul)}."
            fault = self._fault(ruling.foul, wording, all(map(table.firm, table.centre)))
            call = self._calls.accuse(event, player, fault, pile=pile.name if pile else None)
        if call is None:
            self._tell(event, ruling, pile)
        if ruling.state != self.state:
            self._before = {}
        self._follow(event, player, ruling, pile, is_called=call is not None)

    def _tell(self, event: _Gesture, ruling: Ruling, pile: Pile | None) -> None:
        if isinstance(event, Draw):
            self._say(event, Kind.DRAW, "draws a card", event.card, event.pile)
        elif isinstance(event, Declare):
            self._say(event, Kind.DECLARE, f"says {literally(event.word)}")
        elif pile and ruling.kind is ActionKind.SLAP:
            self._say(event, Kind.SLAP, "slaps first", pile.top_card, pile.name)
        elif pile and ruling.kind is ActionKind.TAKE:
            self._say(event, Kind.PILE_WON, "takes the pile")

    def _stock(self) -> int | None:
        """How many cards are in no hand and on no pile."""
        layout, held = self._setup.layout, self._book.held(self.state)
        lying = [pile.count for pile in self._table.piles.values()]
        if not layout.stock or held is None or None in lying:
            return None
        return max(self._deck_size - sum(held) - sum(filter(None, lying)), 0)

    @property
    def _deck_size(self) -> int:
        layout = self._setup.layout
        return layout.decks * (len(DECK) + JOKERS_A_DECK * layout.jokers)

    def _reshuffle(self) -> None:
        """The cards under each centre pile's top make a new stock, and so may show again."""
        for pile in self._table.centre:
            for laid in pile.cards[:-1]:
                self._table.lose(laid)
            del pile.cards[:-1]

    def _action(self, event: _Gesture, pile: Pile | None) -> Action:
        t, player = self._table.time_of(event), event.player
        match event:
            case Slap() if pile:
                return Hit(t, player, pile.zone)
            case Take() if pile:
                return Gather(t, player, pile.zone)
            case Handle() if pile:
                return Lift(t, player, pile.zone)
            case Draw():
                return Pull(t, player)
            case Declare():
                return Announce(t, player, event.word)
        return BothHands(t, player)

    def _follow(
        self, event: Event, player: Player, ruling: Ruling, pile: Pile | None, is_called: bool
    ) -> None:
        self.state = ruling.state
        if pile and ruling.clears:
            self._table.clear(pile, event)
        if ruling.ends_play and not is_called and self._calls.trusts(event):
            self._result = self._calls.say(event, Kind.GAME_OVER, f"{who(player)} wins!", player)

    def _say(
        self, event: Move | _Gesture, kind: Kind, deed: str, card: Card | None = None, pile: str | None = None
    ) -> None:
        self._calls.say(event, kind, f"{who(event.player)} {deed}.", event.player, card, pile)

    def set_counts(self, counts: SetCounts) -> None:
        if sum(counts.cards.values()) > self._deck_size:
            raise BadInput(f"the players cannot hold more than {self._deck_size} cards")
        if self._result and self._result.player and counts.cards[self._result.player]:
            self._calls.withdraw(self._result)
            self._result = None
        self._before, self._table.why_uncounted = {}, ""
        self.state = self._book.begin(self.piles, self._begun, tuple(counts.cards.values()))

    def standing(self) -> Standing:
        table, held = self._table, self._book.held(self.state)
        winner = self._result.player if self._result else None
        awaited = {player for _, player in self._book.due(self)}
        counts = {seat: {"cards": held[n] if held else None} for n, seat in enumerate(table.players)}
        return Standing(
            piles={name: PileStanding(pile.shows, pile.count) for name, pile in table.piles.items()},
            counts=counts if self._counts_cards else {},
            disputes=() if winner else moving.disputes(table),
            stock=self._stock(),
            turn=awaited.pop() if len(awaited) == 1 and not winner else None,
            round_over=winner is not None,
            game_over=winner is not None,
            winner=winner,
            why_uncounted=table.why_uncounted,
        )
