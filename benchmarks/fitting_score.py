"""Fits the weights of a hypothesis's score.

At each clue, the hypotheses that are nearest the truth should hold all of the beam's weight. The search is
run to collect its rivals, the weights are fitted to all that has been collected, and that is repeated.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.choices import Choice, fit
from benchmarks.faults import with_faults
from benchmarks.grading import FOUND_FOUL, SURRENDERS, Marker
from benchmarks.lessons import Lesson
from referee.events import Move
from referee.games import find_game
from vision.arrays import Numbers
from vision.table.observation import Observation, Touchdown
from vision.tracking.clue_feed import SETTLED_SECONDS
from vision.tracking.clues import Change, Clue
from vision.tracking.explanations import explanations
from vision.tracking.features import VOCABULARY, Feature
from vision.tracking.hypothesis import Hypothesis, Terms, terms_of
from vision.tracking.search import RULES_GAIN
from vision.tracking.tracker import Tracker

# How far a weight is expected to move from where it starts. One mistake is met at many clues in a row, so
# the score's spread is far narrower than it looks.
SCORE_SPREAD = 0.13
# A name's chance is the score's unit. Lessons never lose a round for long enough to teach the other two.
PINNED = Feature.NAME, Feature.ABANDONED, Feature.STRAINED
SPREADS = np.array([SCORE_SPREAD / (100 if feature in PINNED else 1) for feature in VOCABULARY])
# So many rivals are kept, and so many of the nearest. A mistake is followed for this long.
RIVALS, NEAREST, MISTAKE_SECONDS = 12, 4, 2.5
# Losses within the first are alike. A truth that scores the second below the best was not seen.
AS_NEAR, OUT_OF_REACH = 0.15, 13.0
# A false call must lose by this much more than other mistakes: lessons have more fouls than real games.
FALSE_CALL_MARGIN = 1.0
FEW_MISTAKES = 20
COLUMNS = {feature: number for number, feature in enumerate(VOCABULARY)}


@dataclass
class Pupil:
    story: Hypothesis
    features: Numbers
    act_loss: float = 0.0
    loss: float = 0.0
    used: frozenset[str] = frozenset()
    wrong_since: float = math.inf
    false_calls: int = 0


@dataclass
class Exercise:
    name: str
    terms: Terms
    marker: Marker
    #: Each with a snapshot of it from when it was new, or a function that stands for a break in the tracks.
    clues: list[tuple[Clue, Clue | None] | Callable[[Hypothesis], Hypothesis]]


def exercise_of(lesson: Lesson, seed: int) -> Exercise:
    terms = terms_of(find_game(lesson.record.game), lesson.record.rules)
    clues = list(_clues(Tracker(terms), lesson, seed))
    return Exercise(f"{seed} {terms.game.name}", terms, Marker(lesson.record, terms.layout), clues)


def _clues(
    tracker: Tracker, lesson: Lesson, seed: int
) -> Iterator[tuple[Clue, Clue | None] | Callable[..., Hypothesis]]:
    feed, rng, early = tracker.feed, np.random.default_rng(seed), dict[str, list[Change]]()

    def settled(until: float) -> Iterator[tuple[Clue, Clue | None]]:
        for clue in feed.take(until):
            young = [each for each in early.get(getattr(clue, "id", ""), []) if each is not clue]
            yield clue, young[rng.integers(len(young))] if young else None

    for seen in with_faults(lesson.entries, seed):
        if isinstance(seen, Touchdown):
            feed.note_touchdown(seen)
        if not isinstance(seen, Observation):
            continue
        if feed.tracks.is_broken_by(seen):
            yield from settled(math.inf)
            yield tracker.crossing(seen)
        if feed.add(seen):
            for clue in feed.pending():
                if isinstance(clue, Change) and clue not in early.setdefault(clue.id, []):
                    early[clue.id].append(clue)
            yield from settled(seen.t - SETTLED_SECONDS)
    yield from settled(math.inf)


def collect(exercise: Exercise, weights: dict[str, float]) -> tuple[list[Choice], int, int]:
    """Also gives how many true moves the nearest hypothesis found, and at how many clues it did not lead."""
    story = Hypothesis(replace(exercise.terms, weights=weights), tally=())
    beam, choices, misled = [Pupil(story, np.zeros(len(COLUMNS), np.float32))], [], 0
    for step in exercise.clues:
        if callable(step):
            beam = [replace(pupil, story=step(pupil.story)) for pupil in beam]
            continue
        for clue in filter(None, reversed(step)):
            pupils = _taught(beam, clue, exercise.marker)
            least = min(
                each.loss for each in pupils if each.story.score > pupils[0].story.score - OUT_OF_REACH
            )
            is_nearest = np.array([pupil.loss < least + AS_NEAR for pupil in pupils])
            if not is_nearest.all():
                rows = np.array([pupil.features - pupils[0].features for pupil in pupils])
                choices.append(
                    Choice(rows, is_nearest, FALSE_CALL_MARGIN * np.array([p.false_calls for p in pupils]))
                )
        misled += not is_nearest[0]
        for pupil, is_right in zip(pupils, is_nearest, strict=True):
            pupil.wrong_since = math.inf if is_right else min(pupil.wrong_since, step[0].t)
        beam = [pupil for pupil in pupils if pupil.wrong_since > step[0].t - MISTAKE_SECONDS]
    used = min(beam, key=lambda pupil: pupil.loss).used
    return choices, sum(isinstance(each, Move) and each.id in used for each in exercise.marker.events), misled


def _taught(beam: list[Pupil], clue: Clue, marker: Marker) -> list[Pupil]:
    """The best successors, and the best of those that are nearest the truth."""
    best, found = beam[0].story.score, []
    for parent in beam:
        for story in explanations(parent.story, clue, best - OUT_OF_REACH - RULES_GAIN):
            found.append(_marked(parent, story, marker))
    found.sort(key=lambda pupil: -pupil.story.score)
    idle = [pupil for pupil in found if not pupil.story.is_playing][:1]
    found = [pupil for pupil in found if pupil.story.score > found[0].story.score - OUT_OF_REACH]
    kept: dict[object, Pupil] = {}
    by_loss = sorted(found, key=lambda pupil: round(pupil.loss, 1))
    for pupils, room in ((found, RIVALS), (by_loss, RIVALS + NEAREST), (idle, RIVALS + NEAREST + 1)):
        for pupil in pupils:
            if len(kept) >= room:
                break
            kept.setdefault((pupil.story.key, round(pupil.loss, 1)), pupil)
    for pupil in kept.values():
        pupil.features = pupil.features.copy()
        for feature, value in pupil.story.tally or ():
            pupil.features[COLUMNS[feature]] += value
        pupil.story.tally, pupil.story.acts = (), pupil.story.acts[-12:]
    return list(kept.values())


def _marked(parent: Pupil, story: Hypothesis, marker: Marker) -> Pupil:
    loss, used = parent.act_loss + sum(SURRENDERS.get(name, 0) for name, _ in story.tally or ()), parent.used
    false_calls = parent.false_calls
    for act in story.acts[len(parent.story.acts) :]:
        assert story.round
        more, found = marker.loss(act, story.round, used)
        loss, used, false_calls = (
            loss + more,
            used | {found},
            false_calls + (act.is_foul and more > FOUND_FOUL),
        )
    total = loss + (marker.opening_loss(story.round.founders) if story.round else 0)
    return Pupil(story, parent.features, loss, total, used, parent.wrong_since, false_calls)


def study(exercise: Exercise, score: dict[str, float]) -> list[Choice]:
    """Nothing is learned where the search is mostly wrong: there the truth names the seats otherwise."""
    choices, found, misled = collect(exercise, score)
    moves = sum(isinstance(each, Move) for each in exercise.marker.events)
    return choices if 2 * found >= moves and misled < max(len(choices) / 2, FEW_MISTAKES) else []


def refit(choices: list[Choice], start: dict[str, float], passes: float) -> dict[str, float]:
    """`passes` is how many times the lessons were studied. A feature never counts against what it means."""
    weights = np.array([start[feature] for feature in VOCABULARY])
    signs = np.sign(weights) * [isinstance(feature, Feature) for feature in VOCABULARY]
    weights = fit(choices, weights, SPREADS / math.sqrt(max(passes, 1)), signs)
    return dict(zip(VOCABULARY, weights.round(2).tolist(), strict=True))
