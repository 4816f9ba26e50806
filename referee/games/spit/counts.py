"""How many cards each player holds, as far as the referee can tell."""

from collections.abc import Callable, Iterable

from referee.cards import PLAYERS, A, Player
from referee.games.spit.spit_rulebook import FULL_DEAL as FULL_DEAL
from referee.games.spit.spit_rulebook import STOCKPILES as STOCKPILES
from referee.games.spit.spit_rulebook import stockpile_sizes as stockpile_sizes
from referee.table import Table

DECK_SIZE = 52
ANY_SHARE = tuple(range(1, DECK_SIZE))


class Counts:
    """Keeps every share of the deck that A may have been dealt, and strikes out those that play rules out."""

    def __init__(self, table: Table, shares: Iterable[int]) -> None:
        self._table = table
        self.shares = tuple(sorted(set(shares)))
        self.from_deal = False  # whether every spit of the round can have been seen
        self.turned_over = dict.fromkeys(PLAYERS, 0)  # spit cards gained from the centre

    def bounds(self, player: Player) -> tuple[int, int]:
        """The fewest and the most cards that the player can have been dealt."""
        least, most = self.shares[0], self.shares[-1]
        return (least, most) if player is A else (DECK_SIZE - most, DECK_SIZE - least)

    def dealt(self, player: Player) -> int | None:
        least, most = self.bounds(player)
        return least if least == most else None

    def narrow(self, player: Player, possible: Callable[[int], bool]) -> bool:
        """Keeps the totals that are `possible` for the player. If none is, starts again and returns False."""

        def among(shares: Iterable[int]) -> tuple[int, ...]:
            return tuple(share for share in shares if possible(share if player is A else DECK_SIZE - share))

        kept = among(self.shares)
        self.shares = kept or among(ANY_SHARE) or ANY_SHARE
        return bool(kept)

    def spit_bounds(self, player: Player) -> tuple[int, int]:
        """The fewest and the most spit cards that the player can have left."""
        change = self.turned_over[player] - self._table.hidden[player].taken
        least, most = (max(max(total - FULL_DEAL, 0) + change, 0) for total in self.bounds(player))
        return (least if self.from_deal else 0), most

    def spit_cards(self, player: Player) -> int | None:
        least, most = self.spit_bounds(player)
        return least if least == most else None

    def note_spit(self, player: Player) -> bool:
        """Learns from a spit card that has been turned. False if the player should have had none."""
        needed = self._table.hidden[player].taken - self.turned_over[player]
        return needed <= 0 or self.narrow(player, lambda total: total - FULL_DEAL >= needed)

    def stock_cards(self, player: Player) -> int | None:
        row = self._table.rows[player]
        return sum(len(pile.cards) for pile in row) if all(pile.counted for pile in row) else None

    @property
    def spits_spent(self) -> bool:
        return not any(self.spit_bounds(player)[1] for player in PLAYERS)

    @property
    def end_game(self) -> bool:
        return any(self.bounds(player)[1] <= FULL_DEAL for player in PLAYERS)
