"""Fits the vote for which card is on top of a pile."""

from collections.abc import Mapping

import numpy as np

from benchmarks.choices import Choice, fit
from benchmarks.faults import with_faults
from benchmarks.lessons import SAME_PLACE, Lesson
from benchmarks.true_tops import TrueTops
from vision.table.card_tracks import CardTrack
from vision.table.observation import Observation
from vision.table.top_card import Sign, Signs, TopVote
from vision.table.tracks import Tracks

# How far a weight is expected to move from where it starts. Frame after frame repeats one vote.
VOTE_SPREAD = 0.4
COLUMNS = {sign: number for number, sign in enumerate(Sign)}


class _MarkedVote(TopVote):
    """Keeps each vote in which it is known that some card is on top, or that some card is not."""

    def __init__(self, weights: Mapping[str, float], lesson: Lesson) -> None:
        super().__init__(weights)
        self._lesson, self._tops, self.choices = lesson, TrueTops(lesson.record.events), list[Choice]()

    def _is_top(self, track: CardTrack, t: float) -> bool | None:
        if track.card:
            return self._tops.is_top(track.card, t)
        tops = self._lesson.between(t, t)[0].tops
        here = [name for place, name in tops if abs(place - track.place) < SAME_PLACE]
        is_back = None in here
        return None if not here or (track.face_up and not is_back) else is_back and not track.face_up

    def winner(self, ballots: Mapping[CardTrack, Signs], t: float) -> CardTrack | None:
        is_top = [self._is_top(track, t) for track in ballots]
        if any(each is not None for each in is_top):
            rows = np.zeros((len(ballots) + 1, len(Sign)), np.float32)  # the last is that none wins
            for row, signs in zip(rows, ballots.values(), strict=False):
                for sign, value in signs:
                    row[COLUMNS[sign]] += value
            # A card that is on no pile may be held above this one, so it is as right as any.
            may_win = [
                each or (each is None and (track.card is not None or True not in is_top))
                for each, track in zip(is_top, ballots, strict=True)
            ]
            none_may = True not in is_top and all(
                track.face_up or each is False for each, track in zip(is_top, ballots, strict=True)
            )
            self.choices.append(Choice(rows, np.array([*may_win, none_may]), np.zeros(len(rows))))
        return super().winner(ballots, t)


def votes_in(lesson: Lesson, seed: int, top: Mapping[str, float]) -> list[Choice]:
    """When the vote has these weights."""
    vote = _MarkedVote(top, lesson)
    tracks = Tracks(vote)
    for seen in with_faults(lesson.entries, seed):
        if isinstance(seen, Observation):
            tracks.update(seen)
    return vote.choices


def fit_top(votes: list[Choice], start: Mapping[str, float]) -> dict[str, float]:
    weights = fit(votes, np.array([start[sign] for sign in Sign]), VOTE_SPREAD)
    return dict(zip(Sign, weights.round(2).tolist(), strict=True))
