"""Spitting: pairing the two cards of a spit, and making sure that nobody passes."""

from referee.calls import Fault
from referee.cards import PLAYERS, Card, Player
from referee.events import Event, Move
from referee.games.spit.centre_rulebook import LATE_SECONDS
from referee.games.spit.counts import Counts
from referee.games.spit.lone_spits import LoneSpits
from referee.games.spit.play import Play
from referee.moving import let_stand, lift, place
from referee.piles import Laid, Pile
from referee.table import Table
from referee.verdicts import Kind, Rule
from referee.wording import the, who

# Where a card may have been missed, two spit cards further apart than this are not taken for one spit.
ONE_SPIT_SECONDS = 1.5


class Spits:
    def __init__(self, table: Table, counts: Counts, play: Play) -> None:
        self._table, self._counts, self._play = table, counts, play
        self.first: Move | None = None  # the first card of a spit whose second may be still to come
        self.lone = LoneSpits(table)
        self.made = 0
        self.turn_over_due = False
        self._played_on = False  # whether other moves have followed `first`
        self._passed: dict[Player, tuple[Card | None, Fault]] = {}

    def note_move(self) -> None:
        self._played_on = True
        if self.lone.owed_by:
            self.first = None

    def under_way(self, now: Event) -> bool:
        """Whether `now` falls between the two cards of one spit."""
        if self.first is None:
            return False
        if self._table.exact and self.lone.unanswered:
            return True
        return not self._played_on or now.t - self.first.t <= ONE_SPIT_SECONDS

    def turn(self, move: Move, source: Pile, target: Pile) -> None:
        table, player = self._table, move.player
        second = self.first is not None and self.first.player is not player and self.under_way(move)
        is_belated = self.lone.is_answer(move)
        self.lone.spat(move, answerable=not second and self._counts.spit_bounds(player.opponent)[0] > 0)
        if not second:
            self._begin(move, target)
            if is_belated:
                self._passed = {}
        lifted = lift(table, move, source, target)
        if not self._counts.note_spit(player):
            table.contradiction(move, f"{player} has no spit cards left")
            self._counts.from_deal = False
        alone = not second and not self._counts.spit_bounds(player.opponent)[1]
        for passer in PLAYERS if alone else (player,):
            if passer in self._passed:
                card, fault = self._passed.pop(passer)
                table.calls.accuse(move, passer, fault, card)
        let_stand(table, (laid for laid in table.disputed if laid.pile is target), firmly=lifted.firm)
        place(table, move, lifted.laid, target)
        lifted.laid.fair = lifted.firm
        table.calls.say(
            move, Kind.SPIT, f"{who(player)} spits {the(move.card)}.", player, move.card, target.name
        )
        self.first, self._played_on = None if second or alone else move, False

    def _begin(self, move: Move, target: Pile) -> None:
        table = self._table
        # This may really be the slow second card of the last spit.
        surely_new = table.calls.trusts(move) and not (self.first and self.first.player is not move.player)
        surely_new &= table.exact or self.made > 0 or not self._counts.from_deal
        passes = ((player, self._pass(player, move, firm=surely_new)) for player in PLAYERS)
        self._passed = {player: found for player, found in passes if found}
        let_stand(table, table.disputed, firmly=table.calls.trusts(move))
        if self.turn_over_due:
            self._turn_over(move, target)
        self.made += 1

    def _pass(self, player: Player, spit: Move, *, firm: bool) -> tuple[Card | None, Fault] | None:
        """The player's leftmost playable card, preferring one that is beyond doubt."""
        playable = list(self._play.playable(player))
        if not playable:
            return None
        vouches = self._table.vouches
        plain = [
            (a, b) for a, b in playable if vouches(a) and vouches(b) and not self._may_be_part_of(spit, b)
        ]
        laid, centre = (plain or playable)[0]
        wording = f"{who(player)} can't pass: {the(laid.card)} could have gone on {the(centre.card)}."
        return laid.card, Fault(Rule.MUST_PLAY, wording, firm and bool(plain), (laid.event, centre.event))

    def _may_be_part_of(self, spit: Move, centre: Laid) -> bool:
        """Whether a centre card that has only just appeared may really be this spit's first card."""
        shown = centre.event
        if shown is None or (self._table.exact and self._counts.from_deal):
            return False
        was_played = isinstance(shown, Move) and shown.source != spit.source
        return not was_played and spit.t - shown.t < (LATE_SECONDS if self._table.exact else ONE_SPIT_SECONDS)

    def _turn_over(self, move: Move, target: Pile) -> None:
        """The first to spit has taken the pile that lay where they spit, and the opponent the other."""
        self.turn_over_due = False
        one_pile = sum(not pile.empty for pile in self._table.centre) == 1
        for pile in self._table.centre:
            taker = move.player if pile is target or one_pile else move.player.opponent
            self._counts.turned_over[taker] += len(pile.cards)
            self._table.clear(pile, move)
