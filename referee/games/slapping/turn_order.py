"""The players round the table: whose turn it is, how a challenge stands, and who pays whom."""

from collections.abc import Mapping
from typing import NamedTuple

from referee.cards import Card, Player, Rank
from referee.frozen import Frozen
from referee.layout import Layout

CHANCES = {Rank.JACK: 1, Rank.QUEEN: 2, Rank.KING: 3, Rank.ACE: 4}

#: How many cards each seat holds. None if that is not known, and then each is taken to have some.
Held = tuple[int, ...] | None


class Turns(NamedTuple):
    """Where the cards turned so far have left the game."""

    turn: Player | None = None  # who is next, unless they have no cards. None while anyone may be.
    chances: int | None = None  # how many cards are left to answer a challenge with
    leader: Player | None = None  # the challenger, or else whoever turned the top card
    turner: Player | None = None  # who turned the top card
    sure: bool = True  # whether a foul may rest on it


UNKNOWN = Turns(sure=False)


class Ring(Frozen):
    def __init__(self, layout: Layout, rules: Mapping[str, str]) -> None:
        self.seats = layout.players
        self._from = {seat: layout.clockwise(seat) for seat in self.seats}
        self._challenges = rules["challenges"] == "on"
        self._burn, self._pays = int(rules["burn"]), rules["penalty"] == "pay"
        self.last_chance = rules["out-of-cards"] == "last-chance"

    def dealt(self, deck: int) -> tuple[int, ...]:
        """Round from A, so the first seats may hold one more."""
        return tuple(len(range(first, deck, len(self.seats))) for first in range(len(self.seats)))

    def in_line(self, turns: Turns) -> tuple[Player, ...]:
        """Who may turn the next card, each only if those before have none."""
        if turns.turn is None or turns.chances == 0:
            return ()
        goes_on_alone = self.last_chance and turns.chances is None
        return tuple(seat for seat in self._from[turns.turn] if goes_on_alone or seat is not turns.leader)

    def ahead_of(self, turns: Turns, player: Player) -> tuple[Player, ...]:
        line = self.in_line(turns)
        return line[: line.index(player)] if player in line else line

    def next_up(self, turns: Turns, held: Held) -> Player | None:
        return next((seat for seat in self.in_line(turns) if not held or held[self.seats.index(seat)]), None)

    def claimant(self, turns: Turns, held: Held) -> Player | None:
        """Who has won the pile, because no chances or no cards are left."""
        return None if self.next_up(turns, held) else turns.leader

    def after_card(self, turns: Turns, player: Player, card: Card | None, *, sure: bool = True) -> Turns:
        following = self._from[player][1]
        if not self._challenges:
            return Turns(following, None, player, player, sure)
        if card and card.rank in CHANCES:
            return Turns(following, CHANCES[card.rank], player, player, sure)
        sure = sure and turns.sure and card is not None
        if turns.chances is None:
            return Turns(following, None, player, player, sure)
        if player is turns.leader:  # a plain card of the challenger's that stands uses up no chance
            return turns._replace(turner=player, sure=sure)
        return Turns(player, max(turns.chances - 1, 0), turns.leader, player, sure)

    def penalty(
        self, turns: Turns, held: Held, out: tuple[Player, ...], slapper: Player
    ) -> tuple[int, Player | None]:
        """How many cards a false slap costs, and who gets them. None is the pile."""
        cards = min(self._burn, held[self.seats.index(slapper)]) if held else self._burn
        if not self._pays:
            return cards, None
        if turns.turner not in (None, slapper):
            return cards, turns.turner
        return cards, next((seat for seat in self._from[slapper][1:] if seat not in out), None)

    def pinned(self, turns: Turns, held: Held) -> Turns:
        """The turn stays where it is, though a player who was passed over may now be paid."""
        return turns._replace(turn=self.next_up(turns, held) or turns.turn)

    def out_after_win(self, held: Held, winner: Player) -> tuple[Player, ...]:
        """Who has had their last chance."""
        if not (self.last_chance and held):
            return ()
        return tuple(seat for seat, n in zip(self.seats, held, strict=True) if not n and seat is not winner)

    def given(self, held: Held, player: Player | None, cards: int) -> Held:
        return held and tuple(n + cards * (seat is player) for seat, n in zip(self.seats, held, strict=True))
