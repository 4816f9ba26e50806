"""A beam search: every hypothesis explains every clue in every way that it can, and the best are kept."""

import math
from collections.abc import Hashable, Iterable, Iterator, Sequence

from vision.tracking.clues import Clue
from vision.tracking.explanations import explanations
from vision.tracking.hypothesis import Act, Hypothesis, Terms

# No more hypotheses than the first are kept, nor any whose score is behind the best by more than the second.
BREADTH, MARGIN = 16, 8.0
# The most that the rules' view of an action may add to its score.
RULES_GAIN = 3.0
# An act can be amended for this long.
OPEN_SECONDS = 8.0

Beam = list[Hypothesis]


class Search:
    """Clues that may still change are weighed on top of the `settled` beam, and again when they do."""

    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.settled: Beam = [Hypothesis(terms)]
        #: The likeliest first.
        self.beam = self.settled
        #: The acts that can no longer be amended, until the reporter takes them.
        self.closed: list[Act] = []
        self._weighed: list[tuple[Clue, Beam]] = []

    def settle(self, clue: Clue) -> None:
        if self._weighed and self._weighed[0][0] is clue:
            self.settled = self._weighed.pop(0)[1]
        else:
            self.settled, self._weighed = advanced(self.settled, clue), []
        self._close(clue.t - OPEN_SECONDS)
        self.beam = self._weighed[-1][1] if self._weighed else self.settled

    def look_ahead(self, clues: Sequence[Clue]) -> None:
        same = 0
        while same < min(len(clues), len(self._weighed)) and self._weighed[same][0] is clues[same]:
            same += 1
        del self._weighed[same:]
        self.beam = self._weighed[-1][1] if self._weighed else self.settled
        for clue in clues[same:]:
            self.beam = advanced(self.beam, clue)
            self._weighed.append((clue, self.beam))

    def restart(self, beam: Iterable[Hypothesis]) -> None:
        self.beam = self.settled = list(beam)
        self._weighed = []

    def _close(self, until: float) -> None:
        acts = self.settled[0].acts
        count = max((n for n, act in enumerate(acts, 1) if act.event and act.t < until), default=0)
        if not count:
            return
        gists, kept = [act.gist for act in acts[:count]], []
        for story in self.settled:
            if [act.gist for act in story.acts[:count]] == gists:
                kept.append(story := story.fork())
                story.acts = story.acts[count:]
                story.beliefs = {gist: chance for gist, chance in story.beliefs.items() if gist not in gists}
        self.closed += acts[:count]
        self.restart(kept)


def advanced(beam: Beam, clue: Clue) -> Beam:
    alike: dict[Hashable, list[tuple[Hypothesis, Hypothesis]]] = {}
    pairs = sorted(successors(beam, clue), key=lambda pair: -pair[1].score)
    for parent, story in pairs:
        is_near = story.score > pairs[0][1].score - MARGIN
        # That no game is on the table always stays possible, since every new round starts from there.
        if is_near or (not story.is_playing and None not in alike):
            key = story.key
            if key in alike or len(alike) < BREADTH or key is None:
                alike.setdefault(key, []).append((parent, story))
    return [_merged(group) for group in alike.values()]


def successors(beam: Beam, clue: Clue) -> Iterator[tuple[Hypothesis, Hypothesis]]:
    best = -math.inf
    for parent in beam:
        floor = max(best, beam[0].score - MARGIN) - MARGIN - RULES_GAIN
        for story in explanations(parent, clue, floor):
            best = max(best, story.score)
            yield parent, story


def chances(beam: Beam) -> dict[Hashable, float]:
    """Of each gist: the share of the beam's weight that holds it."""
    return _mixed([(story.score, story.beliefs) for story in beam])


def _merged(group: list[tuple[Hypothesis, Hypothesis]]) -> Hypothesis:
    """The best goes on, and remembers how much of the group held each gist."""
    for parent, story in group:
        if fresh := story.acts[len(parent.acts) :]:
            story.beliefs = {**story.beliefs, **{act.gist: 1.0 for act in fresh}}
    best = group[0][1]
    if len(group) > 1:
        best.beliefs = _mixed([(story.score, story.beliefs) for _, story in group])
    return best


def _mixed(scored: list[tuple[float, dict[Hashable, float]]]) -> dict[Hashable, float]:
    weights = [math.exp(score - scored[0][0]) for score, _ in scored]
    total, mixed = sum(weights), dict[Hashable, float]()
    for weight, (_, beliefs) in zip(weights, scored, strict=True):
        for gist, chance in beliefs.items():
            mixed[gist] = mixed.get(gist, 0.0) + chance * weight / total
    return mixed
