"""Who was first to a pile that could be slapped."""

from referee.calls import Calls
from referee.cards import Player
from referee.events import Slap
from referee.game import Setup
from referee.games.slapping.patterns import Pattern
from referee.piles import Laid
from referee.slap_races import RACE_SECONDS, slap_times, too_close, was_unseen
from referee.verdicts import Kind, Verdict
from referee.wording import who


class SlapRace:
    def __init__(self, calls: Calls, first: Slap, top: Laid, pattern: Pattern, setup: Setup) -> None:
        self._calls, self._top, self._pattern, self._setup = calls, top, pattern, setup
        self.hands = [first]

    @property
    def first(self) -> Slap:
        return self.hands[0]

    def is_rival(self, slap: Slap) -> bool:
        is_new = all(hand.player is not slap.player for hand in self.hands)
        return is_new and self._setup.timed and slap.t - self.first.t <= RACE_SECONDS

    @property
    def _settled(self) -> Player | None:
        settled = self._calls.settled
        return next((settled[hand.id] for hand in self.hands if hand.id in settled), None)

    @property
    def winner(self) -> Player | None:
        """None if the hands cannot be told apart, or a camera is unsure of the first."""
        is_tied = any(too_close(self.first, hand) for hand in self.hands[1:])
        is_unsure = self._setup.camera and (self.first.doubtful or was_unseen(self.first))
        return self._settled or (None if is_tied or is_unsure else self.first.player)

    def announce(self) -> Verdict:
        winner, landing = self.winner, self._top.move
        since = landing.t if landing and self._setup.timed else None
        times = slap_times(self.hands, since)
        reaction_ms = next((hand.reaction_ms for hand in times if hand.player is winner), None)
        margin_ms = times[1].behind_ms if len(times) > 1 else None
        if winner is None:
            wording = "Too close to call: you decide who was first."
        elif self._settled:
            wording = f"The players settled it: {who(winner)} was first."
        else:
            quickness = f" in {reaction_ms / 1000:.2f} s" if reaction_ms else ""
            lead = f", {margin_ms} ms ahead" if margin_ms else ""
            wording = f"{who(winner)} slaps {self._pattern.spoken}{quickness}{lead}."
        return self._calls.say(
            self.first,
            Kind.SLAP,
            wording,
            winner,
            self._top.card,
            self.first.pile,
            margin_ms=margin_ms,
            reaction_ms=reaction_ms,
            hands=times if winner and not self._settled else (),
            settled=self._settled is not None,
            grounds=[*self.hands, self._top.event],
        )
