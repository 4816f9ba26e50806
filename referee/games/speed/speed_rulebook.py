"""The rules of Speed. Hands are hidden, so nothing shows when a spit is due, or who has won."""

from collections.abc import Sequence

from referee.games.spit.centre_rulebook import CentreRulebook, SpitState
from referee.open_calls import played_on, take_backs
from referee.rulebook import ActionKind, Due, Gather, Piles, Position, Ruling


class SpeedRulebook(CentreRulebook):
    def gather(self, piles: Piles, state: SpitState, gather: Gather) -> Ruling:
        """The centre piles are shuffled to make new side piles."""
        after = state._replace(calls=played_on(state.calls, gather.zone))
        return Ruling(ActionKind.CLEAR, after, clears=True)

    def due(self, position: Position) -> Sequence[Due]:
        state, due = position.state, take_backs(position.state.calls)
        if state.first and state.first_at is not None:
            return [*due, (ActionKind.ANSWER, state.first.opponent)]
        is_bare = not all(position.piles[zone.number] for zone in self.layout.rows[None])
        return [*due, (ActionKind.SPIT if is_bare else ActionKind.PLAY, None)]
