"""Fits what is judged from the tracks alone: which card is on top, and what a hand is doing."""

from collections.abc import Iterable, Mapping

import numpy as np

from benchmarks.choices import Choice, fit
from benchmarks.faults import with_faults
from benchmarks.lessons import Lesson
from benchmarks.true_tops import TrueTops
from vision.arrays import Numbers
from vision.table.card_tracks import CardTrack
from vision.table.hand_tracks import Visit
from vision.table.observation import Observation
from vision.table.top_card import Sign, Signs, TopVote
from vision.table.tracks import Tracks
from vision.tracking.hand_model import Doing, measures

DOINGS = {
    "fetching": Doing.FETCHING,
    "gathering": Doing.FETCHING,
    "laying": Doing.LAYING,
    "slapping": Doing.SLAPPING,
}
# How far a weight is expected to move from where it starts. Frame after frame repeats one vote.
HAND_SPREAD, VOTE_SPREAD = 1.5, 0.4
COLUMNS = {sign: number for number, sign in enumerate(Sign)}


class _MarkedVote(TopVote):
    """Keeps each vote in which it is known that some card is on top, or that some card is not."""

    def __init__(self, weights: Mapping[str, float], truth: TrueTops) -> None:
        super().__init__(weights)
        self._truth, self.choices = truth, list[Choice]()

    def winner(self, ballots: Mapping[CardTrack, Signs], t: float) -> CardTrack | None:
        is_top = [self._truth.is_top(track.card, t) for track in ballots]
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
            none_may = True not in is_top and all(track.face_up for track in ballots)
            self.choices.append(Choice(rows, np.array([*may_win, none_may]), np.zeros(len(rows))))
        return super().winner(ballots, t)


def teach(lessons: Iterable[Lesson], top: Mapping[str, float]) -> tuple[list[Choice], list[Choice]]:
    """The votes for the top card, and the hands' visits, when the vote has these weights."""
    votes, doings = list[Choice](), list[Choice]()
    for seed, lesson in enumerate(lessons):
        vote = _MarkedVote(top, TrueTops(lesson.record.events))
        tracks, visits = Tracks(vote), list[Visit]()
        for seen in with_faults(lesson.entries, seed):
            if isinstance(seen, Observation):
                tracks.update(seen)
                visits += tracks.visits
        votes += vote.choices
        doings += [_doing(visit, lesson) for visit in visits]
    return votes, doings


def fit_top(votes: list[Choice], start: Mapping[str, float]) -> dict[str, float]:
    weights = fit(votes, np.array([start[sign] for sign in Sign]), VOTE_SPREAD)
    return dict(zip(Sign, weights.round(2).tolist(), strict=True))


def fit_hands(doings: list[Choice]) -> Numbers:
    return fit(doings, np.zeros(doings[0].rows.shape[1]), HAND_SPREAD).reshape(len(Doing), -1)


def _doing(visit: Visit, lesson: Lesson) -> Choice:
    t = min(lesson.hands, key=lambda t: abs(t - visit.t - 0.06))
    doing = min(lesson.hands[t], key=lambda hand: abs(hand[0] - visit.tips))[1]
    rows = np.kron(np.eye(len(Doing)), np.array(measures(visit), float))
    return Choice(rows, np.arange(len(Doing)) == DOINGS.get(doing, Doing.IDLE), np.zeros(len(Doing)))
