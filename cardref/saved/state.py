"""A saved game at one revision, and the reports that are made of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self
from urllib.parse import quote

from cardref.saved.deciding import decide
from cardref.saved.history import UndoStep, in_words
from cardref.saved.rows import Rows
from cardref.settings import Settings
from cardref.shapes import Description, GameInfo, Report, Result, StandingJson, VerdictJson
from referee.cards import Player
from referee.corrections import Assume, Correction, Waive
from referee.events import Event, Slap
from referee.judging import Judgement, judge_log
from referee.rejudging import Rejudge
from referee.returns import once_called
from referee.verdicts import Kind, Verdict

# What players act on. When one of these no longer holds, it stays on show as withdrawn.
CALLS = frozenset({Kind.ILLEGAL, Kind.LATE, Kind.STALL, Kind.SLAP, Kind.ROUND_OVER, Kind.GAME_OVER})
SAME_CALL_SECONDS = 1.0
# Withdrawing one call excuses its card's return, which can withdraw another. This settles almost at once.
MOST_HEARINGS = 4


@dataclass(frozen=True)
class GameState:
    revision: int
    info: GameInfo
    log: Mapping[str, Event]
    corrections: tuple[Correction, ...]
    steps: tuple[UndoStep, ...]
    undone: tuple[Correction | Settings, ...]  # Redo puts the last back
    rejudge: Rejudge  # remembers the settled part of the log, so that a long game stays quick
    judgement: Judgement
    withdrawn: Mapping[str, VerdictJson]
    pictured: frozenset[str]
    finishes: tuple[str, ...]

    @classmethod
    def load(cls, rows: Rows) -> Self:
        revision, info = rows.revision(), rows.info()
        return cls(
            revision=revision,
            info=info,
            log={event.id: event for event in rows.events()},
            corrections=tuple(rows.corrections()),
            steps=tuple(rows.steps()),
            undone=tuple(rows.undone()),
            rejudge=Rejudge(),
            judgement=judge_log(info.settings.game, info.settings.rules, ()),
            withdrawn={verdict.id: verdict for verdict in rows.withdrawn()},
            pictured=frozenset(rows.evidence_ids()),
            finishes=rows.finish_ids(),
        ).judged()

    @property
    def rulings(self) -> tuple[Correction, ...]:
        # Merely hiding such a foul would leave its card in dispute, with nobody told to take it back.
        waivers = map(Waive, self.info.settings.waived)
        called = {v.events[0] for v in self.withdrawn.values() if v.kind in (Kind.ILLEGAL, Kind.LATE)}
        guesses = [Assume(assumed)] if (assumed := self.info.settings.assumed) else []
        return *waivers, *guesses, *self.corrections, *map(once_called, sorted(called))

    @property
    def result(self) -> Result:
        return decide(self.info, self.judgement)

    def with_info(self, **changes: object) -> Self:
        return replace(self, info=self.info.model_copy(update=changes))

    def judged(self) -> Self:
        settings = self.info.settings
        judgement = self.rejudge(settings.game, settings.rules, self.log.values(), self.rulings)
        return replace(self, judgement=judgement)

    def judged_after(self, old: "GameState") -> Self:
        """Judged, with the calls of `old` that no longer hold kept on show as withdrawn."""
        state = self
        for _ in range(MOST_HEARINGS):
            heard = state.judged()
            state = replace(heard, withdrawn=_withdrawn(old, heard))
            if state.rulings == heard.rulings:
                break
        return state

    def calls(self) -> dict[str, Verdict]:
        """By the id that each would have once withdrawn. A call against another player is another call."""
        calls = (verdict for verdict in self.judgement.verdicts if verdict.kind in CALLS)
        return {f"{verdict.id}~{verdict.kind}~{verdict.player or ''}": verdict for verdict in calls}

    def shown(self, verdict: Verdict) -> VerdictJson:
        # A foul that was not photographed when it was called gets its picture when that is asked for.
        has_picture = verdict.id in self.pictured or verdict.kind is Kind.ILLEGAL
        picture = f"/api/games/{self.info.id}/evidence?verdict={quote(verdict.id, safe='')}"
        fields = verdict.to_json(self.info.settings.names) | {"evidence": picture if has_picture else None}
        return VerdictJson.model_validate(fields | {"racers": self._racers(verdict)})

    def _racers(self, verdict: Verdict) -> list[Player]:
        events = map(self.log.get, verdict.events) if verdict.kind is Kind.SLAP else ()
        return sorted({event.player for event in events if isinstance(event, Slap)})

    def report(self) -> Report:
        withdrawn = (self.withdrawn[key] for key in sorted(self.withdrawn))
        verdicts = [*map(self.shown, self.judgement.verdicts), *withdrawn]
        return self._report(sorted(verdicts, key=lambda verdict: verdict.t))

    def says_the_same_as(self, old: "GameState") -> bool:
        new, was = self.judgement, old.judgement
        is_alike = (new.events, new.standing, len(new.verdicts)) == (
            was.events,
            was.standing,
            len(was.verdicts),
        )
        return is_alike and all(map(_same, was.verdicts, new.verdicts))

    def changes_since(self, old: "GameState") -> Report | None:
        if self.judgement is old.judgement and old.with_info(end=self.info.end).info == self.info:
            return None
        before = {verdict.id: verdict for verdict in old.judgement.verdicts}
        renamed = old.info.settings.names != self.info.settings.names
        newly_pictured = self.pictured - old.pictured
        changed = [
            self.shown(verdict)
            for verdict in self.judgement.verdicts
            if not _same(before.pop(verdict.id, None), verdict) or renamed or verdict.id in newly_pictured
        ]
        changed += [verdict for key, verdict in self.withdrawn.items() if key not in old.withdrawn]
        removed = (*before, *(old.withdrawn.keys() - self.withdrawn.keys()))
        return self._report(changed).model_copy(update={"type": "changes", "removed": removed})

    def _report(self, verdicts: Sequence[VerdictJson]) -> Report:
        result, settings = self.result, self.info.settings
        last = (self.steps[-1].settings or self.corrections[-1]) if self.steps else None
        return Report(
            type="game",
            info=self.info,
            description=Description.of(self.info.settings),
            verdicts=tuple(verdicts),
            standing=StandingJson.model_validate(self.judgement.standing),
            finishes=self.finishes,
            result=result,
            outcome=result.in_words(settings.names),
            corrections=len(self.steps),
            undo=in_words(last, settings, self.log) if last else None,
            redo=in_words(self.undone[-1], settings, self.log) if self.undone else None,
        )


def _withdrawn(old: GameState, new: GameState) -> dict[str, VerdictJson]:
    before, after = old.calls(), new.calls()
    made = [verdict for key, verdict in after.items() if key not in before]
    gone = {
        key: old.shown(verdict).model_copy(update={"id": key, "withdrawn": True})
        for key, verdict in before.items()
        if key not in after and not any(_restates(verdict, each) for each in made)
    }
    return {key: verdict for key, verdict in old.withdrawn.items() if key not in after} | gone


def _restates(old: Verdict, new: Verdict) -> bool:
    """Whether a call has only been traced to another event, or a close slap has been decided."""
    is_same_call = (old.kind, old.rule) == (new.kind, new.rule) and old.player in (None, new.player)
    return is_same_call and abs(old.t - new.t) < SAME_CALL_SECONDS


def _same(old: Verdict | None, new: Verdict) -> bool:
    if old is None:
        return False
    return old is new or (old == new and (old.wording, old.events) == (new.wording, new.events))
