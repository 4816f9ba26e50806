"""Both players spit together, so that neither can turn cards until one suits them."""

from referee.allowances import CAMERA_SLACK_SECONDS
from referee.calls import Fault
from referee.cards import Player
from referee.events import Move
from referee.games.spit.centre_rulebook import leaves_alone
from referee.table import Table
from referee.verdicts import Rule
from referee.wording import the, who


class LoneSpits:
    def __init__(self, table: Table) -> None:
        self._table = table
        self.unanswered: Move | None = None
        self.owed_by: Player | None = None  # who may still answer a card that has been called
        self._firm = False

    def is_answer(self, spit: Move) -> bool:
        return self.owed_by is spit.player or bool(
            self.unanswered and self.unanswered.player is not spit.player
        )

    def spat(self, spit: Move, *, answerable: bool) -> None:
        """To be told before the card's own verdict. It is `answerable` if the opponent surely has a card."""
        is_answer = self.is_answer(spit)
        if self.unanswered and self._is_alone(self.unanswered, spit, spit=True):
            self._call(self.unanswered, spit, firm=True)
        self._firm = self._table.calls.trusts(spit) and not self._table.shaken
        self.unanswered, self.owed_by = spit if answerable and not is_answer else None, None

    def played_on(self, move: Move) -> None:
        """To be told of each other card that goes to the centre, before its own verdict."""
        spit, slack = self.unanswered, CAMERA_SLACK_SECONDS * self._table.setup.camera
        if spit and self._is_alone(spit, move, spit=False):
            self._call(spit, move, firm=self._is_alone(spit, move, spit=False, slack=slack))
            self.unanswered, self.owed_by = None, spit.player.opponent

    def _is_alone(self, first: Move, move: Move, *, spit: bool, slack: float = 0.0) -> bool:
        return leaves_alone(first.player, first.t + slack, move.player, self._table.time_of(move), spit=spit)

    def _call(self, spit: Move, later: Move, *, firm: bool) -> None:
        player = spit.player
        wording = f"{who(player)} spat {the(spit.card)} alone: wait for {who(player.opponent)} to spit too."
        firm = firm and self._firm and not self._table.shaken
        self._table.calls.accuse(later, player, Fault(Rule.SPIT_ALONE, wording, firm, (spit,)))
