"""A saved game as a game record."""

from cardref.saved.state import GameState
from referee.record import DRAW, Record


def record_of(state: GameState, named: bool = True) -> Record:
    """All that another library needs to count it the same."""
    info, settings, declared = state.info, state.info.settings, state.info.declared
    return Record(
        settings.game,
        settings.rules,
        tuple(state.log.values()),
        corrections=state.rulings,
        camera=True,
        timed=info.timed,
        names=settings.names if named else {},
        played=info.played.astimezone(),
        winner=(declared.winner or DRAW) if declared else None,
        forfeit=declared.forfeit if declared else None,
        cards_left=declared.cards_left if declared else None,
        best_of=settings.best_of,
        scoring=settings.scoring,
        identity=info.identity,
    )
