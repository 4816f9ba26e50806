"""Fits the two classifiers: of what a hand is doing, and of whether what a pile shows is lying there."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sklearn.neural_network import MLPClassifier

from benchmarks.faults import with_faults
from benchmarks.lessons import SAME_PLACE, Lesson
from referee.events import Slap
from vision.classifier import Measures
from vision.table.hand_tracks import Visit
from vision.table.observation import NAMES, Observation, Touchdown
from vision.table.showings import Showing, Shown
from vision.table.tracks import Tracks
from vision.tracking import hand_model, showing_model
from vision.tracking.clues import LEAST_CHANCE
from vision.tracking.hand_model import Doing

DOINGS = {
    "fetching": Doing.FETCHING,
    "gathering": Doing.FETCHING,
    "laying": Doing.LAYING,
    "slapping": Doing.SLAPPING,
}
# The tracker asks about each thing as it grows, so each is measured at these ages in seconds.
AGES = 0.0, 0.1, 0.25, 0.5, 1.2
UNITS, DECAY = 32, 0.1

Example = tuple[Measures, int]


def examples(lesson: Lesson, seed: int) -> tuple[list[Example], list[Example]]:
    """Of hands, and of showings. A third of the lessons do without their timed slaps."""
    measured = list(_measured(lesson, seed))
    labels = {
        each: _doing(each, lesson) if isinstance(each, Visit) else _is_lying(each, lesson)
        for each in {each for each, _ in measured}
    }
    return (
        [(measures, labels[each]) for each, measures in measured if isinstance(each, Visit)],
        [(measures, labels[each]) for each, measures in measured if isinstance(each, Showing)],
    )


def fit_classifier(taught: Sequence[Example]) -> dict[str, Any]:
    rows = np.array([list(measures.values()) for measures, _ in taught], np.float32).clip(-1, 1)
    network = MLPClassifier(
        (UNITS,), "tanh", alpha=DECAY, batch_size=512, learning_rate_init=0.003, random_state=0
    )
    network.fit(rows, [label for _, label in taught])
    hidden, output = (np.vstack(parts) for parts in zip(network.coefs_, network.intercepts_, strict=True))
    if output.shape[1] == 1:  # two classes share one output
        output = np.hstack([0 * output, output])
    rounded = (each.astype(float).round(3).tolist() for each in (hidden, output))
    return dict(zip(("names", "hidden", "output"), (list(taught[0][0]), *rounded), strict=True))


def _measured(lesson: Lesson, seed: int) -> Iterator[tuple[Visit | Showing, Measures]]:
    tracks, due = Tracks(), list[tuple[float, Visit | Showing]]()
    for seen in with_faults(lesson.entries, seed):
        if isinstance(seen, Touchdown) and seed % 3 and (visit := tracks.hands.note_touchdown(seen)):
            due.append((seen.t, visit))
        elif isinstance(seen, Observation):
            tracks.update(seen)
            new: list[Visit | Showing] = [*tracks.visits, *tracks.showings]
            due += [(seen.t + age, each) for each in new for age in AGES]
            for each in (each for t, each in due if t <= seen.t):
                yield (
                    each,
                    hand_model.measures(each) if isinstance(each, Visit) else showing_model.measures(each),
                )
            due = [(t, each) for t, each in due if t > seen.t]


def _doing(visit: Visit, lesson: Lesson) -> Doing:
    """A hand that lays a card and presses it flat is slapping."""

    def at(t: float) -> Doing:
        _, doing = min(lesson.between(t, t)[0].hands, key=lambda hand: abs(hand[0] - visit.tips))
        return DOINGS.get(doing, Doing.IDLE)

    slaps = (each.t for each in lesson.record.events if isinstance(each, Slap))
    during = (t for t in slaps if visit.t - 0.1 < t < min(visit.until, visit.t + 0.4))
    return Doing.SLAPPING if any(at(t + 0.04) is Doing.SLAPPING for t in during) else at(visit.t + 0.06)


def _is_lying(showing: Showing, lesson: Lesson) -> bool:
    names = {str(NAMES[number]) for number in np.flatnonzero(showing.odds > LEAST_CHANCE)}
    truths = lesson.between(showing.noticed - 0.05, showing.until + 0.12)
    here = [
        [name for place, name in truth.tops if abs(place - showing.place) < SAME_PLACE] for truth in truths
    ]
    if showing.shown is Shown.BARE:
        return not all(here)
    if showing.shown is Shown.BACK:
        return any(None in tops for tops in here)
    return any(name and (name in names or not showing.card) for tops in here for name in tops)
