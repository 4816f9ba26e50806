"""A saved game: its log and corrections, and the verdicts that follow from them."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from urllib.parse import quote

from cardref.saved.database import Database
from cardref.saved.rows import Rows
from cardref.settings import Settings
from cardref.shapes import FinishJson, GameInfo, Report, StandingJson, VerdictJson, ViewJson
from referee.corrections import (
    AddEvent,
    Correction,
    FixCard,
    Overrule,
    RemoveEvent,
    SetCounts,
    SettleSlap,
    Waive,
)
from referee.errors import BadInput, quoted
from referee.events import Event
from referee.judging import Judgement, judge_record
from referee.record import Record
from referee.rejudging import Rejudge
from referee.verdicts import Kind, Rule, Verdict
from vision.view import News

# What players act on. When one of these no longer holds, it stays on show as withdrawn.
CALLS = frozenset({Kind.ILLEGAL, Kind.LATE, Kind.STALL, Kind.SLAP, Kind.ROUND_OVER, Kind.GAME_OVER})
SAME_CALL_SECONDS = 1.0
PICTURED = frozenset({Kind.ILLEGAL, Kind.LATE, Kind.STALL, Kind.SLAP, Kind.UNSURE})


@dataclass(frozen=True)
class _State:
    revision: int
    info: GameInfo
    log: Mapping[str, Event]
    corrections: tuple[Correction, ...]
    rejudge: Rejudge  # remembers the settled part of the log, so that a long game stays quick
    judgement: Judgement
    withdrawn: Mapping[str, VerdictJson]
    pictured: frozenset[str]
    finishes: tuple[str, ...]


class SavedGame:
    """Every change is saved before anyone is told of it, so nothing that was shown can be lost.

    A change that cannot be saved raises `CannotSave` and leaves the game as it was. Any thread may call.
    """

    def __init__(self, database: Database, game_id: int) -> None:
        self.id = game_id
        #: Each is called with every change, in order, and must not block.
        self.listeners: list[Callable[[Report], None]] = []
        self._database = database
        with database.reading() as sql:
            self._state = _load(Rows(sql, game_id))

    @property
    def info(self) -> GameInfo:
        return self._state.info

    @property
    def settings(self) -> Settings:
        return self._state.info.settings

    @property
    def log(self) -> tuple[Event, ...]:
        """What the camera saw, uncorrected, in the order it was told."""
        return tuple(self._state.log.values())

    @property
    def corrections(self) -> tuple[Correction, ...]:
        return self._state.corrections

    @property
    def judgement(self) -> Judgement:
        return self._state.judgement

    @property
    def rulings(self) -> tuple[Correction, ...]:
        """All that the log is judged with: the corrections, and a waiver for each rule that is silenced."""
        return _rulings(self.settings, self.corrections)

    def report(self) -> Report:
        """The whole game, with withdrawn calls among the verdicts."""
        state = self._state
        verdicts = [*(_shown(state, each) for each in state.judgement.verdicts), *state.withdrawn.values()]
        return _report(state, sorted(verdicts, key=lambda verdict: verdict.t))

    def views(self, start: float = 0, end: float = math.inf) -> list[ViewJson]:
        """The piles as they were at `start`, and after each change until `end`."""
        with self._reading() as rows:
            return rows.views(start, end)

    def evidence(self, verdict_id: str) -> bytes | None:
        with self._reading() as rows:
            return rows.evidence(verdict_id)

    def photo_finish(self, event_id: str) -> FinishJson | None:
        with self._reading() as rows:
            return rows.finish(event_id)

    def refresh(self) -> None:
        """Take in what another process has changed."""
        with self._reading() as rows:
            self._catch_up(rows)

    def record(
        self,
        news: News,
        until: float = 0,
        views: Sequence[ViewJson] = (),
        photograph: Callable[[Verdict], bytes | None] = lambda verdict: None,
    ) -> None:
        """Add what the camera saw up to the time `until`. `photograph` gives a JPEG for a new call."""

        def change(rows: Rows, state: _State) -> _State:
            rows.save_views(views)
            state = replace(state, info=state.info.model_copy(update={"end": max(state.info.end, until)}))
            if not news:
                return state
            rows.save_events(news.events, news.retracted)
            for finish in news.finishes:
                rows.save_finish(FinishJson.of(finish))
            log = dict(state.log)
            for event_id in news.retracted:
                log.pop(event_id, None)
            log |= {event.id: event for event in news.events}
            state = _judged(replace(state, log=log, finishes=rows.finish_ids()))
            for verdict in state.judgement.verdicts:
                is_new = verdict.kind in PICTURED and verdict.id not in state.pictured
                if is_new and (jpeg := photograph(verdict)):
                    rows.save_evidence(verdict.id, jpeg)
                    state = replace(state, pictured=state.pictured | {verdict.id})
            return state

        # Nobody has seen the calls that a review takes back as it reads on.
        self._change(change, keep_withdrawn=self.info.live)

    def correct(self, correction: Correction) -> None:
        def change(rows: Rows, state: _State) -> _State:
            _check(correction, state.info.settings, state.judgement)
            return _with_corrections(rows, state, (*state.corrections, correction))

        self._change(change)

    def undo(self) -> None:
        """Take back the last correction."""

        def change(rows: Rows, state: _State) -> _State:
            if not state.corrections:
                raise BadInput("there is no correction to undo")
            return _with_corrections(rows, state, state.corrections[:-1])

        self._change(change)

    def change_settings(self, settings: Settings) -> None:
        """Judge the game again under other house rules or names."""
        if (settings.game, settings.swap_sides) != (self.settings.game, self.settings.swap_sides):
            raise BadInput("the game and the sides cannot change once the cards have been read")
        self._change(
            lambda _, state: _judged(
                replace(state, info=state.info.model_copy(update={"settings": settings}))
            )
        )

    def update(self, **info: object) -> None:
        """Change the `title`, `video`, `warnings`, `start` or `finished` of `info`."""
        self._change(lambda _, state: replace(state, info=GameInfo.model_validate(dict(state.info) | info)))

    @contextmanager
    def _reading(self) -> Iterator[Rows]:
        with self._database.reading() as sql:
            yield Rows(sql, self.id)

    def _catch_up(self, rows: Rows) -> None:
        if rows.revision() != self._state.revision:
            self._state = _load(rows)
            self._tell(self.report())

    def _change(self, change: Callable[[Rows, _State], _State], keep_withdrawn: bool = True) -> None:
        # The outer lock keeps listeners' news in the order in which it was saved.
        with self._database.reading():
            with self._database.writing() as sql:
                rows = Rows(sql, self.id)
                self._catch_up(rows)
                old = self._state
                new = change(rows, old)
                if keep_withdrawn and new.judgement is not old.judgement:
                    new = _withdraw(rows, old, new)
                rows.save_info(new.info)
            self._state = new = replace(new, revision=old.revision + 1)
            if self.listeners and (changes := _changes(old, new)):
                self._tell(changes)

    def _tell(self, report: Report) -> None:
        for listener in tuple(self.listeners):
            listener(report)


def _rulings(settings: Settings, corrections: tuple[Correction, ...]) -> tuple[Correction, ...]:
    # Merely hiding such a foul would leave its card in dispute, with nobody told to take it back.
    return *(Waive(each) for each in settings.silenced if isinstance(each, Rule)), *corrections


def _load(rows: Rows) -> _State:
    revision, info = rows.revision(), rows.info()
    events, corrections = rows.events(), tuple(rows.corrections())
    rejudge = Rejudge()
    return _State(
        revision=revision,
        info=info,
        log={event.id: event for event in events},
        corrections=corrections,
        rejudge=rejudge,
        judgement=rejudge(
            info.settings.game, info.settings.rules, events, _rulings(info.settings, corrections)
        ),
        withdrawn={verdict.id: verdict for verdict in rows.withdrawn()},
        pictured=frozenset(rows.evidence_ids()),
        finishes=rows.finish_ids(),
    )


def _judged(state: _State) -> _State:
    settings = state.info.settings
    judgement = state.rejudge(
        settings.game, settings.rules, state.log.values(), _rulings(settings, state.corrections)
    )
    return replace(state, judgement=judgement)


def _with_corrections(rows: Rows, state: _State, corrections: tuple[Correction, ...]) -> _State:
    rows.save_corrections(corrections)
    return _judged(replace(state, corrections=corrections))


def _check(correction: Correction, settings: Settings, judgement: Judgement) -> None:
    event_ids = {event.id for event in judgement.events}
    match correction:
        case Overrule(verdict_id=verdict_id):
            fouls = {each.id for each in judgement.verdicts if each.kind in (Kind.ILLEGAL, Kind.LATE)}
            if verdict_id not in fouls:
                raise BadInput(f"there is no foul or late card {quoted(verdict_id)} to overrule")
        case FixCard(event_id=event_id) | RemoveEvent(event_id=event_id) | SettleSlap(event_id=event_id):
            if event_id not in event_ids:
                raise BadInput(f"there is no event {quoted(event_id)} in this game")
        case SetCounts():
            # In a camera's log the referee passes over impossible counts, and in a typed one it says why.
            judge_record(Record(settings.game, settings.rules, (), (correction,), camera=False))
        case AddEvent(event=event) if event.id in event_ids:
            raise BadInput(f"there is already an event {quoted(event.id)}")


def _calls(state: _State) -> dict[str, Verdict]:
    """By the id that each would have once withdrawn. A call against another player is another call."""
    calls = (verdict for verdict in state.judgement.verdicts if verdict.kind in CALLS)
    return {f"{verdict.id}~{verdict.kind}~{verdict.player or ''}": verdict for verdict in calls}


def _restates(old: Verdict, new: Verdict) -> bool:
    """Whether a call has only been traced to another event, or a close slap has been decided."""
    is_same_call = (old.kind, old.rule) == (new.kind, new.rule) and old.player in (None, new.player)
    return is_same_call and abs(old.t - new.t) < SAME_CALL_SECONDS


def _withdraw(rows: Rows, old: _State, new: _State) -> _State:
    before, after = _calls(old), _calls(new)
    made = [verdict for key, verdict in after.items() if key not in before]
    gone = {
        key: _shown(old, verdict).model_copy(update={"id": key, "withdrawn": True})
        for key, verdict in before.items()
        if key not in after and not any(_restates(verdict, each) for each in made)
    }
    restored = old.withdrawn.keys() & after.keys()
    rows.save_withdrawn(gone.values(), restored)
    kept = {key: verdict for key, verdict in old.withdrawn.items() if key not in restored}
    return replace(new, withdrawn=kept | gone)


def _shown(state: _State, verdict: Verdict) -> VerdictJson:
    picture = f"/api/games/{state.info.id}/evidence?verdict={quote(verdict.id, safe='')}"
    evidence = picture if verdict.id in state.pictured else None
    return VerdictJson.model_validate(verdict.to_json(state.info.settings.names) | {"evidence": evidence})


def _report(state: _State, verdicts: Sequence[VerdictJson]) -> Report:
    return Report(
        type="game",
        info=state.info,
        verdicts=tuple(verdicts),
        standing=StandingJson.model_validate(state.judgement.standing),
        finishes=state.finishes,
        corrections=len(state.corrections),
    )


def _changes(old: _State, new: _State) -> Report | None:
    if new.judgement is old.judgement and old.info.model_copy(update={"end": new.info.end}) == new.info:
        return None
    before = {verdict.id: verdict for verdict in old.judgement.verdicts}
    renamed = old.info.settings.names != new.info.settings.names
    newly_pictured = new.pictured - old.pictured
    changed = [
        _shown(new, verdict)
        for verdict in new.judgement.verdicts
        if not _same(before.pop(verdict.id, None), verdict) or renamed or verdict.id in newly_pictured
    ]
    changed += [verdict for key, verdict in new.withdrawn.items() if key not in old.withdrawn]
    removed = (*before, *(old.withdrawn.keys() - new.withdrawn.keys()))
    return _report(new, changed).model_copy(update={"type": "changes", "removed": removed})


def _same(old: Verdict | None, new: Verdict) -> bool:
    if old is None:
        return False
    return old is new or (old == new and (old.wording, old.events) == (new.wording, new.events))
