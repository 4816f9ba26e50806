"""What still holds when the game, or the number of players, was only assumed."""

from referee.calls import Calls
from referee.games.slapping.heap import Heap
from referee.games.slapping.patterns import Patterns
from referee.games.slapping.turn_order import CHANCES

GAME_UNKNOWN = "Nobody has said which game this is, and that decides where some cards went."
# Each pattern that one of the three games has by default.
_ANY_GAME = Patterns("doubles,sandwiches,jacks")


class Guesses:
    def __init__(self, calls: Calls, heap: Heap) -> None:
        self._calls, self._heap = calls, heap

    def leave_turn_plain(self) -> bool:
        """Whether it would be the same player's turn in any of the games."""
        return not self._calls.is_guessed("players") and self.leave_pile_unwon(depth=0)

    def leave_pile_unwon(self, depth: int = 1) -> bool:
        """Whether no game has a challenge on the pile, or a pattern now or up to so many cards ago."""
        if not self._calls.is_guessed("game"):
            return True
        pile = self._heap.pile
        cards = [laid.card for laid in pile.cards]
        if not pile.counted or not all(card and card.rank not in CHANCES for card in cards):
            return False
        return not any(_ANY_GAME.on(cards[: len(cards) - ago]) for ago in range(depth + 1))
