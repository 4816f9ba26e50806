"""When to call a stall, and when to call it again."""

from referee.events import Event
from referee.games.spit.play import Play
from referee.table import Table
from referee.verdicts import Kind


class Stalls:
    def __init__(self, table: Table, play: Play) -> None:
        self._table, self._play = table, play
        self.called = False
        self.changed = False  # whether a move has stood since the last look without a dispute
        self._lapsed = False  # whether the conditions lapsed during a dispute

    def renew(self) -> None:
        self.called = False

    def begins(self) -> bool:
        """Whether a stall is due now. To be asked after every event."""
        holds = self._play.nothing_fits() and not self._play.space_to_fill()
        if self._table.disputed:
            self._lapsed |= not holds
            return False
        # A disputed card that merely went back has changed nothing.
        if not holds or (self._lapsed and self.changed):
            self.called = False
        self._lapsed = self.changed = False
        return holds and not self.called

    def call(self, event: Event, *, spit_cards_left: bool, turn_over: bool = False) -> None:
        self.called = True
        if spit_cards_left:
            advice = "Spit!"
        elif turn_over:
            advice = "Turn the centre piles over, and spit from them."
        else:
            advice = "No spit cards are left, so the round ends."
        self._table.calls.say(event, Kind.STALL, f"Nobody can play. {advice}")
