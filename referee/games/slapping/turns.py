"""Whose turn it is, and how a challenge stands."""

from typing import NamedTuple

from referee.cards import Card, Player, Rank

CHANCES = {Rank.JACK: 1, Rank.QUEEN: 2, Rank.KING: 3, Rank.ACE: 4}


class Course(NamedTuple):
    """Where the cards turned so far have left the game."""

    turn: Player | None = None  # None while either may be next
    chances: int | None = None  # how many cards that player has left to answer a challenge with
    sure: bool = True  # whether a foul may rest on it

    @property
    def claimant(self) -> Player | None:
        """Whose challenge has gone unanswered."""
        return self.turn.opponent if self.turn and self.chances == 0 else None

    def after(self, player: Player, card: Card | None, *, challenges: bool, sure: bool = True) -> "Course":
        if not challenges:
            return Course(player.opponent, sure=sure)
        if card and card.rank in CHANCES:
            return Course(player.opponent, CHANCES[card.rank], sure)
        sure = sure and self.sure and card is not None
        if self.chances is None:
            return Course(player.opponent, sure=sure)
        # A plain card of the challenger's that stands uses up no chance.
        return Course(self.turn, max(self.chances - (player is self.turn), 0), sure)


UNKNOWN = Course(sure=False)
