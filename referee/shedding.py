"""A ready-made referee for games, such as Crazy Eights, in which the first to empty their hand wins.

The game's rulebook says what is fair. This adds the rest: doubt, disputes, the counts and the winner.
"""

from collections.abc import Callable, Hashable, Mapping
from typing import ClassVar, NamedTuple

from referee import moving
from referee.calls import Calls, Fault
from referee.cards import DECK, Card, Player
from referee.corrections import SetCounts
from referee.errors import BadInput, quoted
from referee.events import Blind, Declare, Draw, Event, Face, Handle, Move, See, Take, TwoHands
from referee.game import Setup
from referee.layout import Layout
from referee.moving import SOURCE_FOULS, Lifted
from referee.piles import Laid, Pile
from referee.rulebook import Action, ActionKind, Announce, Piles, Pull, Rulebook, Ruling
from referee.standing import PileStanding, Standing
from referee.table import Table
from referee.verdicts import Foul, Kind, Verdict
from referee.wording import out_of_sight, the, who

JOKERS_A_DECK = 2
# Nobody gathers, shuffles and deals again in less.
REDEAL_SECONDS = 30.0


class _Position(NamedTuple):
    piles: Piles
    state: Hashable


class SheddingReferee:
    """Subclass it, and set these three."""

    rulebook: ClassVar[Callable[[Layout, Mapping[str, str]], Rulebook]] = Rulebook
    cards_each: ClassVar[int] = 5
    #: What to say of each foul. {player} and {card} are filled in.
    sentences: ClassVar[Mapping[Foul, str]] = {}

    def __init__(self, setup: Setup, calls: Calls) -> None:
        self._setup, self._calls = setup, calls
        self._book = type(self).rulebook(setup.layout, setup.rules)
        self._start()

    def _start(self) -> None:
        self._table = Table(self._setup, self._calls)
        self._state = self._book.begin(self._table.lying(), joined=False)
        # None once the count is lost. A hand holds these, less what has been taken from it.
        self._dealt: dict[Player, int] | None = dict.fromkeys(self._table.players, self.cards_each)
        self._were_counted = False
        self._last: Event | None = None  # None until something has happened in this game
        # The latest card to be judged, and the state to go back to if it does.
        self._before_last: tuple[Laid | None, Hashable] = None, None
        self._result: Verdict | None = None

    def hear(self, event: Event) -> None:
        if self._result and not self._goes_on(event, self._result):
            return
        match event:
            case Move(source="stock", target="hand"):
                self._draw(event, event.player)
            case Move():
                self._move(event)
            case Draw(pile="stock"):
                self._draw(event, event.player)
            case Declare():
                self._declare(event)
            case Take():
                self._reshuffle()
            case See():
                self._look(event)
            case Blind():
                self._lose_track(out_of_sight(event))
                self._last = event
            case TwoHands() | Handle():
                return
            case _:
                self._table.nonsense(
                    event, "this game has only moves, draws from the stock and declared words"
                )
        if isinstance(event, Move | Draw) and not self._calls.trusts(event):
            self._lose_track("A card may or may not have moved.")
        self._look_for_end(event)

    def _goes_on(self, event: Event, result: Verdict) -> bool:
        """A new starter or a later card begins a rematch. On camera, a prompt one shows a wrong count."""
        if not (isinstance(event, Move) and event.target.startswith("C")):
            return False
        if event.source == "stock" or (self._setup.timed and event.t - result.t > REDEAL_SECONDS):
            self._start()
        elif self._setup.camera:
            self._calls.withdraw(result)
            self._result = None
            self._lose_track("Play went on after the last card by the referee's count.")
        return self._result is None

    def _lose_track(self, cause: str = "") -> None:
        """The rulebook starts afresh, so that no foul rests on whose turn it was or on what was said."""
        self._table.shake(cause)
        self._dealt, self._before_last = None, (None, None)
        self._state = self._book.begin(self._table.lying(), joined=True)

    def _rule(self, event: Event, action: Action, what: str) -> Ruling | None:
        ruling = self._book.apply(_Position(self._table.lying(), self._state), action)
        if ruling is None:
            self._table.nonsense(event, f"the rules have no place for {what} now")
        else:
            self._state, self._last, self._before_last = ruling.state, event, (None, None)
        return ruling

    def _fault(self, foul: Foul, player: Player, card: Card | None, firm: bool = True) -> Fault:
        sentence = self.sentences.get(foul, f"{{player}} breaks the rule {foul}.")
        wording = sentence.format(player=who(player), card=card.pretty if card else "card")
        return Fault(foul, wording, firm and not self._calls.is_guessed("game", "players"))

    def _look(self, see: See) -> None:
        pile = self._table.piles.get(see.pile)
        if isinstance(see.top, Face) and not (pile and pile.cards):
            return
        is_known = pile and pile.top and see.top in (None, pile.top_card)
        if self._table.look(see) and not is_known:
            if self._last or not self._were_counted:
                self._lose_track("" if self._last else "The deal was not seen.")
            self._last = see

    def _move(self, move: Move) -> None:
        table = self._table
        piles = moving.route(table, move)
        if piles is None:
            return
        source, target = piles
        if self._last is None:
            for pile in table.centre:
                table.clear(pile, move)
        if self._last is None and self._setup.layout.stock and target in table.centre:
            self._turn_starter(move, target)
        elif "stock" in (source.name, target.name):
            table.nonsense(move, "only the first card goes from the stock to a pile, and none goes back")
        elif laid := moving.take_back(table, move, source, target):
            last_laid, before = self._before_last
            self._state = before if laid is last_laid else self._book.begin(table.lying(), joined=True)
        else:
            self._judge(moving.lift(table, move, source, target))

    def _turn_starter(self, move: Move, target: Pile) -> None:
        """Whatever it seemed to come from, it is from nobody's hand."""
        table = self._table
        lifted = moving.lift(table, move, table.pile_in(self._setup.layout.named["stock"]), target)
        lifted.laid.fair = lifted.firm
        moving.place(table, move, lifted.laid, target)
        self._state, self._last = self._book.begin(table.lying(), joined=False), move

    def _judge(self, lifted: Lifted) -> None:
        table, move, target, before = self._table, lifted.move, lifted.target, self._state
        firm = lifted.firm and table.firm(target)
        ruling = self._rule(move, lifted.as_action(table), "that move")
        self._before_last = lifted.laid, before
        moving.let_stand(table, table.disputed, firmly=firm)
        fault = None
        if ruling and ruling.foul in SOURCE_FOULS:
            fault = moving.worded(lifted, ruling.foul)
        elif ruling and ruling.foul:
            fault = self._fault(ruling.foul, move.player, lifted.card, firm)
        if fault and moving.accuse(table, lifted, fault):
            if claim := lifted.laid.claim:
                claim.last = self._held(move.player) == 0
        elif ruling and (ruling.kind is ActionKind.UNREAD or not lifted.card):
            moving.announce_unread(table, lifted)
        elif ruling and not target.hidden:
            lifted.laid.fair = firm
            wording = f"{who(move.player)} plays {the(lifted.card)}."
            self._calls.say(move, Kind.PLAY, wording, move.player, lifted.card, target.name)
        lifted.laid.value = ruling.value if ruling else None
        moving.place(table, move, lifted.laid, target)

    def _draw(self, event: Event, player: Player) -> None:
        ruling = self._rule(event, Pull(self._table.time_of(event), player), "a draw")
        if ruling is None:
            return
        if not self._stock():
            self._reshuffle()
        self._table.hidden[player].taken -= 1
        if not (ruling.foul and self._calls.accuse(event, player, self._fault(ruling.foul, player, None))):
            self._calls.say(event, Kind.DRAW, f"{who(player)} draws a card.", player)

    def _declare(self, declare: Declare) -> None:
        player, word = declare.player, declare.word
        ruling = self._rule(declare, Announce(self._table.time_of(declare), player, word), quoted(word))
        if ruling is None:
            return
        if not self._calls.trusts(declare):
            self._state = self._book.begin(self._table.lying(), joined=True)
        if not (ruling.foul and self._calls.accuse(declare, player, self._fault(ruling.foul, player, None))):
            said = word.replace("{", "{{").replace("}", "}}")
            self._calls.say(declare, Kind.DECLARE, f"{who(player)} says {said}.", player)

    def _reshuffle(self) -> None:
        """The cards under each centre pile's top make a new stock, and so may show again."""
        for pile in self._table.centre:
            for laid in pile.cards[:-1]:
                self._table.lose(laid)
            del pile.cards[:-1]

    def _held(self, player: Player) -> int | None:
        return max(self._dealt[player] - self._table.hidden[player].taken, 0) if self._dealt else None

    def _stock(self) -> int | None:
        counts = [*map(self._held, self._table.players), *(pile.count for pile in self._table.centre)]
        if None in counts or not self._setup.layout.stock:
            return None
        return max(self._deck_size - sum(filter(None, counts)), 0)

    @property
    def _deck_size(self) -> int:
        layout = self._setup.layout
        return layout.decks * (len(DECK) + JOKERS_A_DECK * layout.jokers)

    def _look_for_end(self, event: Event) -> None:
        disputed = {laid.claim.owner for laid in self._table.disputed if laid.claim}
        for player in self._table.players:
            if self._held(player) == 0 and player not in disputed and not self._result:
                wording = f"{who(player)} has played every card, and wins!"
                self._result = self._calls.say(event, Kind.GAME_OVER, wording, player)

    def set_counts(self, counts: SetCounts) -> None:
        held = counts.cards
        if sum(held.values()) > self._deck_size or list(held.values()).count(0) > 1:
            raise BadInput(f"the players hold up to {self._deck_size} cards, and only the winner has none")
        self._dealt = {player: count + self._table.hidden[player].taken for player, count in held.items()}
        self._were_counted = True
        if self._result:
            self._calls.withdraw(self._result)
            self._result = None
        if self._last:
            self._look_for_end(self._last)

    def standing(self) -> Standing:
        table, result = self._table, self._result
        due = {player for _, player in self._book.due(_Position(table.lying(), self._state))}
        return Standing(
            piles={name: PileStanding(pile.shows, pile.count) for name, pile in table.piles.items()},
            counts={player: {"cards": self._held(player)} for player in table.players},
            disputes=() if result else moving.disputes(table),
            stock=self._stock(),
            turn=due.pop() if len(due) == 1 and not result else None,
            round_over=result is not None,
            game_over=result is not None,
            winner=result.player if result else None,
            why_uncounted="" if self._dealt else table.why_uncounted,
        )
