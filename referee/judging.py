"""The one function from what happened to what the referee says."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from operator import attrgetter

from referee.amending import corrected
from referee.calls import Calls
from referee.corrections import Correction, SetCounts, SettleSlap
from referee.errors import BadInput, BadRecord, Impossible
from referee.events import Blind, Event, See
from referee.game import Referee, Setup
from referee.games import find_game
from referee.house_rules import ChosenRules
from referee.layout import LONGEST_ROW, Layout
from referee.record import Record
from referee.returns import going_back
from referee.rulebook_referee import RulebookReferee
from referee.standing import Standing
from referee.verdicts import Verdict


@dataclass(frozen=True)
class Judgement:
    verdicts: tuple[Verdict, ...]  # in time order
    standing: Standing
    events: tuple[Event, ...]  # the log as it was judged: corrected, and in time order


def judge_log(
    game: str,
    rules: ChosenRules | None,
    events: Iterable[Event],
    corrections: Iterable[Correction] = (),
) -> Judgement:
    """Judges what a camera saw, in any order. Only an unknown game or house rule raises BadInput."""
    chosen = find_game(game).rules(rules)
    return judge_record(Record(game, chosen, tuple(events), tuple(corrections), camera=True))


def judge_record(record: Record) -> Judgement:
    """Unless the record came from a camera, an event that cannot have happened raises BadInput."""
    events = corrected(record.events, record.corrections)
    hearing = Hearing(record, going_back(events, record.corrections))
    try:
        hearing.hear(in_order(record, events))
        return hearing.conclude(events)
    except Impossible as error:
        raise _located(error, record.lines.get(error.event_id)) from None


def in_order(record: Record, events: list[Event]) -> list[Event | SetCounts]:
    """The events with the counts that people gave, each after the events of its own moment."""
    counts = [SetCounts(-math.inf, *record.cards)] if record.cards else []
    counts += (each for each in record.corrections if isinstance(each, SetCounts))
    return sorted([*events, *counts], key=attrgetter("t"))


class Hearing:
    """A referee part of the way through a log."""

    def __init__(self, record: Record, returned: frozenset[str]) -> None:
        game = find_game(record.game)
        rules = game.rules(record.rules)
        self._camera, self._lines = record.camera, record.lines
        layout = _with_every_place(game.lay_out(rules))
        self._players = layout.players
        corrections = (
            each
            for each in record.corrections
            if not isinstance(each, SettleSlap) or each.player in layout.players
        )
        self._calls = Calls(corrections, returned)
        self._calls.may_be_another_game = self._calls.is_guessed("game") and not game.family
        setup = Setup(rules, layout, record.camera, record.timed)
        self._referee: Referee = (
            game.referee(setup, self._calls) if game.referee else RulebookReferee(game, setup, self._calls)
        )

    def hear(self, steps: Iterable[Event | SetCounts]) -> None:
        for step in steps:
            if isinstance(step, SetCounts):
                self._set_counts(step)
                continue
            if isinstance(step, Blind):
                self._calls.go_blind(step)
            elif not isinstance(step, See) and step.player not in self._players:
                cause = f"nobody sits at {step.player} in a game for {len(self._players)}"
                self._calls.refuse(step, cause, camera=self._camera)
                continue
            self._referee.hear(step)

    def standing(self) -> Standing:
        standing = self._referee.standing()
        if standing.stalled and self._calls.stall_is_overruled:
            standing = replace(standing, stalled=False)
        if self._calls.may_be_another_game:
            standing = Standing(standing.piles, standing.counts, why_uncounted=standing.why_uncounted)
        is_lost = any(None in counts.values() for counts in standing.counts.values())
        why = (standing.why_uncounted or "The deal was not seen.") if is_lost else ""
        return standing if why == standing.why_uncounted else replace(standing, why_uncounted=why)

    def set_counts(self, counts: SetCounts) -> None:
        """Raises BadInput if the players cannot hold these now."""
        if tuple(counts.cards) != self._players:
            raise BadInput(f"give a count for each of the {len(self._players)} players")
        self._referee.set_counts(counts)

    def conclude(self, events: Iterable[Event]) -> Judgement:
        return Judgement(self._calls.verdicts(), self.standing(), tuple(events))

    def _set_counts(self, counts: SetCounts) -> None:
        try:
            self.set_counts(counts)
        except BadInput as error:
            if not self._camera:
                raise _located(error, self._lines.get(f"cards {counts.t}")) from None


@cache
def _with_every_place(layout: Layout) -> Layout:
    """A record may name any pile up to the ninth, and the rulebook must see them all."""
    return replace(layout, spares=LONGEST_ROW)


def _located(error: BadInput, line: int | None) -> BadInput:
    return BadRecord(line, str(error)) if line else error
