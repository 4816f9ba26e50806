"""Who was first to a pile that could be slapped."""

from referee.calls import Calls
from referee.cards import Player
from referee.events import Slap
from referee.game import Setup
from referee.games.slapping.patterns import Pattern
from referee.games.spit.finish import too_close
from referee.piles import Laid
from referee.verdicts import Kind, Verdict
from referee.wording import who


class Race:
    def __init__(self, calls: Calls, first: Slap, top: Laid, pattern: Pattern, setup: Setup) -> None:
        self._calls, self._top, self._pattern, self._setup = calls, top, pattern, setup
        self.first = first
        self.second: Slap | None = None

    @property
    def _hands(self) -> list[Slap]:
        return [self.first, self.second] if self.second else [self.first]

    @property
    def _settled(self) -> Player | None:
        return next(
            (self._calls.settled[hand.id] for hand in self._hands if hand.id in self._calls.settled), None
        )

    @property
    def winner(self) -> Player | None:
        """None if the hands cannot be told apart, or a camera is unsure of the first."""
        is_tied = self.second is not None and too_close(self.first, self.second)
        is_unsure = self._setup.camera and self.first.doubtful
        return self._settled or (None if is_tied or is_unsure else self.first.player)

    def announce(self) -> Verdict:
        first, second, winner, landing = self.first, self.second, self.winner, self._top.move
        margin_ms = round((second.t - first.t) * 1000) if second else None
        own = next((hand for hand in self._hands if hand.player is winner), None)
        reaction_ms = (
            max(round((own.t - landing.t) * 1000), 0) if own and landing and self._setup.timed else None
        )
        if winner is None:
            wording = "Too close to call: you decide who was first."
        elif self._settled:
            wording = f"The players settled it: {who(winner)} was first."
        else:
            quickness = f" in {reaction_ms / 1000:.2f} s" if reaction_ms else ""
            lead = f", {margin_ms} ms ahead" if margin_ms else ""
            wording = f"{who(winner)} slaps {self._pattern.spoken}{quickness}{lead}."
        return self._calls.say(
            first,
            Kind.SLAP,
            wording,
            winner,
            self._top.card,
            first.pile,
            margin_ms=margin_ms,
            reaction_ms=reaction_ms,
            grounds=[*self._hands, self._top.event],
        )
