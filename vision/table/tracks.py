"""Observations to tracks of cards, piles and hands. It knows no game, and needs no pictures."""

from itertools import count

from vision.table.card_tracks import CardTracker
from vision.table.hand_tracks import HandTracker, Visit
from vision.table.observation import Observation
from vision.table.pile_tracks import PileTracker
from vision.table.showings import Showing
from vision.table.top_card import TopVote


class Tracks:
    def __init__(self, vote: TopVote | None = None) -> None:
        self._pile_ids, self._vote = count(1), vote or TopVote()
        self.last: Observation | None = None
        #: What began with the last observation.
        self.showings: list[Showing] = []
        self.visits: list[Visit] = []
        #: When the tracks began, or last had to begin afresh.
        self.begun_at = 0.0
        self._start_afresh()

    def _start_afresh(self) -> None:
        self.cards, self.hands = CardTracker(), HandTracker()
        self.piles = PileTracker(self.cards, self._pile_ids, self._vote)

    def is_broken_by(self, seen: Observation) -> bool:
        """Whether nothing can be followed from the last observation to this one."""
        last = self.last
        return last is not None and (
            (last.plane, last.mirrored) != (seen.plane, seen.mirrored) or seen.blind_since is not None
        )

    def update(self, seen: Observation) -> None:
        if self.last is None or self.is_broken_by(seen):
            before, self.begun_at = self.piles.piles, seen.t
            self._start_afresh()
            if self.last and self.last.plane == seen.plane:
                self.piles.expect(before, seen.t)
        self.last = seen
        self.cards.update(seen)
        self.showings = self.piles.update(seen)
        self.visits = self.hands.update(seen, self.piles.piles, self.showings)
