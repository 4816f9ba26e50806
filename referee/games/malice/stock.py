"""The hands and the stock, which nobody sees. The referee follows them by counting."""

from referee.cards import DECK, PLAYERS, Player
from referee.table import Table

HAND_SIZE = 5
JOKERS_PER_DECK = 2


class Stock:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._waits_aside = table.setup.rules["empty-stock"] == "reshuffle"
        self._drawn = dict.fromkeys(PLAYERS, HAND_SIZE)
        self._size = 0
        self._aside = 0
        self._dealt = False
        self.exhausted = False  # whether a player had to draw more than there was

    def deal(self, payoff_cards: int) -> None:
        layout = self._table.setup.layout
        cards = layout.decks * (len(DECK) + JOKERS_PER_DECK * layout.jokers)
        self._size, self._dealt = cards - payoff_cards - HAND_SIZE * len(PLAYERS), True

    def lose_count(self) -> None:
        if self._dealt:
            self._table.why_uncounted = self._table.why_uncounted or "A move may have been missed."
        self._dealt = self.exhausted = False

    @property
    def _counted(self) -> bool:
        return self._dealt and not self._table.shaken

    @property
    def size(self) -> int | None:
        return self._size if self._counted else None

    def hand(self, player: Player) -> int | None:
        held = self._drawn[player] - self._table.hidden[player].taken
        return held if self._counted and held >= 0 else None

    def add(self, cards: int) -> None:
        """Takes in a completed stack."""
        if self._waits_aside:
            self._aside += cards
        else:
            self._size += cards

    def fill_hand(self, player: Player) -> None:
        held = self.hand(player)
        if held is None:
            self.lose_count()
            return
        wanted = max(HAND_SIZE - held, 0)
        if wanted >= self._size:
            self._size, self._aside = self._size + self._aside, 0
        if wanted > self._size:
            self.exhausted = True
        else:
            self._size -= wanted
            self._drawn[player] += wanted
