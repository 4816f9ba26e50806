"""Tells the referee the leading story. Plays are told at once, and calls only when they will stand."""

import math
from bisect import bisect_left
from collections.abc import Hashable, Iterator
from dataclasses import replace
from itertools import islice, takewhile

from referee.events import Event, Slap
from referee.rejudging import Rejudge
from referee.verdicts import Kind
from vision.table.hands import Stop
from vision.tracking.actions import HOVERING_SECONDS, INSTANT
from vision.tracking.beam import OPEN_SECONDS, Beam, share
from vision.tracking.moment import Terms
from vision.tracking.slapping import RACE_SECONDS
from vision.tracking.stop_looks import PLAYING_SECONDS
from vision.tracking.story import Act, Chapter, Deed
from vision.tracking.table_events import events_of
from vision.view import News

# The one threshold: a foul is called when the stories that hold it carry this share of the weight.
CERTAINTY = 0.9
TRUSTED = math.log(CERTAINTY / (1 - CERTAINTY))
# A foul slap moves no card, so one that is less likely than this need not be told at all.
WORTH_A_DOUBT = 0.3
# A live call waits at least the first for the hands to clear, and at most the second for certainty.
SETTLING_SECONDS, PATIENCE_SECONDS = 0.45, 2.5
# One that comes to light late rests on reckoning. It must hold for as long again, or at most for this long.
PROBATION_SECONDS = 1.0
# A slap waits for any rival hand to be seen, and at most the second for both to be timed.
RIVAL_SECONDS, TIMING_SECONDS = 0.5, 1.2
# Smaller changes of confidence are not worth amending an event for.
CONFIDENCE_STEP = 0.02


class Narrator:
    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self._acts: list[Act] = []  # the story as last told, from its start
        self._numbers: dict[Act, int] = {}
        self._events: list[tuple[Event, ...]] = []  # for each of those acts, as far as they were told
        self._told: dict[str, Event] = {}
        self._chapters: dict[int, Chapter] = {}  # each as it last stood
        self._proven: set[int] = set()
        self._rejudge = Rejudge()
        self._judged: tuple[list[Event], set[str]] = [], set()
        self._announced: dict[tuple[str, Hashable], float] = {}  # by id and gist: when it happened
        self._suspected: dict[Hashable, float] = {}  # by gist: since when the leading story has held it

    @property
    def found_game(self) -> bool:
        return bool(self._proven)

    def prove(self, chapter: Chapter) -> None:
        self._proven.add(chapter.number)

    def tell(self, beam: Beam, t: float, now: float = math.inf) -> News:
        """The beam has weighed the clues up to `t`. A live table gives the time `now`."""
        beam = self._steadied(beam, t)
        first = self._adopt(beam, t)
        before = {event.id for events in self._events[first:] for event in events}
        del self._events[first:]
        fresh = self._acts[first:]
        plain = [self._plain(act) for act in fresh]
        accused = self._accused(first, plain)
        fouls = (act.gist for act in fresh if act.foul or act.id in accused)
        self._suspected = {gist: self._suspected.get(gist, now) for gist in fouls}
        for act, events in zip(fresh, plain, strict=True):
            weighed = self._weighed(act, events, act.id in accused, beam, now)
            if weighed is None:
                if act.stop and self._is_unannounced_slap(len(self._events) - 1, first):
                    self._events.pop()  # this hand may yet make it too close to call
                break
            self._events.append(weighed)
        told = {event.id: event for events in self._events[first:] for event in events}
        retracted = tuple(sorted(before - told.keys()))
        for name in retracted:
            del self._told[name]
        changed = tuple(event for event in told.values() if self._told.get(event.id) != event)
        self._told |= told
        return News(changed, retracted)

    def _steadied(self, beam: Beam, t: float) -> Beam:
        """A call is withdrawn on the odds on which it was made, not whenever another story edges ahead."""
        calls = {gist: when for (_, gist), when in self._announced.items() if when > t - 2 * OPEN_SECONDS}
        since = min(calls.values(), default=t) - PATIENCE_SECONDS
        for story in takewhile(lambda story: story.cost < beam[0].cost + TRUSTED, beam) if calls else ():
            held = {act.gist for act in takewhile(lambda act: act.seen_at > since, story.acts())}
            if held >= calls.keys():
                return [story, *(other for other in beam if other is not story)]
        return beam

    def _is_unannounced_slap(self, number: int, first: int) -> bool:
        return number >= first and bool(self._acts[number].stop) and self._acts[number].id not in self._told

    def _adopt(self, beam: Beam, t: float) -> int:
        """Takes over the leader's acts, and returns the first that may now be told differently."""
        leader, fresh = beam[0], []
        for act in leader.acts():
            if act in self._numbers:
                break
            fresh.append(act)
        first = self._numbers[fresh[-1].before] + 1 if fresh and fresh[-1].before else 0
        if not fresh and leader.told:
            first = self._numbers[leader.told] + 1
        for act in self._acts[first:]:
            del self._numbers[act]
        self._numbers |= {act: number for number, act in enumerate(reversed(fresh), first)}
        self._acts[first:] = reversed(fresh)
        latest = [act.chapter for act in self._acts[max(first - 1, 0) :]] + [leader.chapter]
        chapters = {chapter.number: chapter for chapter in latest if chapter}
        retold = {n for n, chapter in chapters.items() if self._chapters.get(n) is not chapter}
        self._chapters |= chapters
        self._proven = {number for number in self._proven if number <= max(chapters, default=0)}
        for number in chapters.keys() - self._proven:
            if share(beam, (Deed.OPEN, number)) >= CERTAINTY and leader.trust >= TRUSTED:
                self._proven.add(number)
                retold.add(number)
        if leader.trust < -TRUSTED and leader.told and leader.told.chapter:  # it was another game all along
            retold |= self._proven & {leader.told.chapter.number}
            self._proven -= retold
        first = min(first, len(self._events))
        # An act that is found late changes what the referee makes of those that came after it.
        since = min([t - OPEN_SECONDS, *(act.seen_at for act in fresh)])
        while first and (
            (act := self._acts[first - 1]).seen_at > since or (act.chapter and act.chapter.number in retold)
        ):
            first -= 1
        return first

    def _plain(self, act: Act) -> tuple[Event, ...]:
        assert act.chapter
        chapter = self._chapters[act.chapter.number]
        return events_of(act, chapter, self._terms.layout) if chapter.number in self._proven else ()

    def _accused(self, first: int, plain: list[tuple[Event, ...]]) -> set[str]:
        """Which events the referee would call fouls. A prior only sketches the rules, and may miss one."""
        chapter = self._acts[first].chapter if plain else None
        start = bisect_left(self._acts, chapter.number, hi=first, key=_chapter_number) if chapter else first
        events = [event for events in (*self._events[start:first], *plain) for event in events]
        if events != self._judged[0]:
            verdicts = self._rejudge(self._terms.game.name, self._terms.rules, events).verdicts
            self._judged = events, {each.events[0] for each in verdicts if each.kind is Kind.ILLEGAL}
        return self._judged[1]

    def _weighed(
        self, act: Act, events: tuple[Event, ...], is_accused: bool, beam: Beam, now: float
    ) -> tuple[Event, ...] | None:
        """None if the act must wait, and with it all that follow."""
        if act.gist is None or act.deed is Deed.OPEN or not events:
            return events
        (event,), old, age = events, self._told.get(act.id), now - act.seen_at
        chance = share(beam, act.gist) if act.chance is None else act.chance
        may_accuse = is_accused or act.foul is not None
        was_weighed = act.foul is not None or not (is_accused and self._terms.prior.knows_fouls)
        is_certain = chance >= CERTAINTY and was_weighed and not self._is_on_probation(act, now)
        is_announced = (act.id, act.gist) in self._announced and chance >= 1 - CERTAINTY
        is_ready = age > (HOVERING_SECONDS if _is_held(act, beam) else SETTLING_SECONDS)
        if act.stop:
            wait = RIVAL_SECONDS + RACE_SECONDS * self._came_with_a_card(act)
            is_ready = age > wait and (act.stop.timed or age > TIMING_SECONDS)
        if (may_accuse or act.stop) and not is_announced:
            # A doubtful foul can be told as one, but a slap can only be told or not.
            patience = PATIENCE_SECONDS if may_accuse else OPEN_SECONDS if beam[0].chapter else 0.0
            if not is_ready or not (is_certain or old or age > patience):
                return None
            if act.stop and act.foul and chance < WORTH_A_DOUBT:
                return ()
            if is_certain and now < math.inf:
                self._announced[act.id, act.gist] = act.seen_at
        if (
            old
            and abs(old.confidence - chance) < CONFIDENCE_STEP
            and (old.confidence >= CERTAINTY) == is_certain
        ):
            chance = old.confidence
        event = replace(
            event,
            doubtful=event.doubtful or (may_accuse and not (is_certain or is_announced)),
            confidence=round(chance, 3),
        )
        return (event, *self._rival(event, act, beam))

    def _is_on_probation(self, act: Act, now: float) -> bool:
        since = self._suspected.get(act.gist, -math.inf)
        lateness = since - act.seen_at - SETTLING_SECONDS
        return now < math.inf and now - since < min(lateness, PROBATION_SECONDS)

    def _came_with_a_card(self, slap: Act) -> bool:
        """Such a hand may only have been playing, with the real slap still to come."""
        number = self._numbers[slap]
        return any(
            act.deed is Deed.MOVE
            and act.player is slap.player
            and abs(act.t - slap.seen_at) < PLAYING_SECONDS
            for act in self._acts[max(number - 3, 0) : number + 3]
        )

    def _rival(self, event: Event, act: Act, beam: Beam) -> Iterator[Event]:
        """If the other hand may have been there first, unseen, the players must decide."""
        if not (isinstance(event, Slap) and act.stop) or act.foul:
            return
        rival, name, number = event.player.opponent, f"{act.id}r", self._numbers[act]
        if any(each.stop and each.player is rival for each in self._acts[max(number - 1, 0) : number + 3]):
            return
        weights = [math.exp(beam[0].cost - story.cost) for story in beam]
        earlier = sum(
            weight
            for weight, story in zip(weights, beam, strict=True)
            if any(
                e.stop and e.player is rival and not e.foul and _may_precede(e.stop, event.t)
                for e in islice(story.acts(), 4)
            )
        )
        # Once the players have been asked to decide, it takes far more to name a winner after all.
        least = (1 - CERTAINTY) ** (3 if name in self._told else 1)
        # When the round is over its stories are merged, and nothing more is learned.
        is_final = act.chance or beam[0].chapter is None
        is_open = name in self._told if is_final else earlier > least * sum(weights)
        if is_open or act.stop.unseen_since is not None:
            yield replace(event, id=name, player=rival, doubtful=True)


def _may_precede(stop: Stop, t: float) -> bool:
    return t - RACE_SECONDS < stop.t < t + stop.uncertainty + INSTANT


def _is_held(act: Act, beam: Beam) -> bool:
    if act.deed is not Deed.MOVE or act.zone is None or act.zone.number >= len(beam[0].views):
        return False
    view = beam[0].views[act.zone.number]
    return view is not None and view.until >= act.t and not any(spell.is_let_go for spell in view.spells)


def _chapter_number(act: Act) -> int:
    return act.chapter.number if act.chapter else 0
