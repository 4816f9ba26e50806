"""A saved game: its log and corrections, and the verdicts that follow from them."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from cardref.saved.checks import check_correction
from cardref.saved.database import Database
from cardref.saved.history import UndoStep, differences, judged_as
from cardref.saved.roster import Roster
from cardref.saved.rows import Rows
from cardref.saved.settling import settled
from cardref.saved.state import GameState
from cardref.settings import Settings
from cardref.shapes import FinishJson, GameInfo, OpenViewJson, Report, Result, ViewJson
from referee.corrections import Correction, Waive
from referee.errors import BadInput
from referee.events import Event
from referee.judging import Judgement
from referee.verdicts import Kind, Verdict
from vision.view import News, TableView

PICTURED = frozenset({Kind.ILLEGAL, Kind.LATE, Kind.STALL, Kind.SLAP, Kind.UNSURE})
# A correction can make a foul of any of these, so with no video to go back to, each is photographed too.
ROUTINE = frozenset({Kind.PLAY, Kind.SPIT, Kind.DISCARD, Kind.TAKE_BACK})

Photographer = Callable[[Verdict], bytes | None]


class Overtaken(BadInput):
    """The game has changed since the person who asks last saw it."""


class SavedGame:
    """Every change is saved before anyone is told of it, so nothing that was shown can be lost.

    A change that cannot be saved raises `CannotSave` and leaves the game as it was. Any thread may call.
    """

    def __init__(self, database: Database, game_id: int, folder: Path) -> None:
        self.id = game_id
        #: For its own files. It may not exist yet.
        self.folder = folder
        #: Each is called with every change, in order, and must not block.
        self.listeners: list[Callable[[Report], None]] = []
        self._database = database
        with database.reading() as sql:
            self._state = GameState.load(Rows(sql, game_id))

    @property
    def state(self) -> GameState:
        """All of the game at one revision, whatever other threads go on to change."""
        return self._state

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
        """All that the log is judged with: the corrections, silenced rules, guesses and withdrawn calls."""
        return self._state.rulings

    @property
    def result(self) -> Result:
        return self._state.result

    @property
    def outcome(self) -> str:
        """The result in words."""
        state = self._state
        return state.result.in_words(state.info.settings.names)

    def report(self) -> Report:
        """The whole game, with withdrawn calls among the verdicts."""
        return self._state.report()

    def views(self, start: float = 0, end: float = math.inf) -> list[OpenViewJson]:
        """The piles as they were at `start`, and after each change until `end`."""
        return list(self.each_view(start, end))

    def each_view(self, start: float = 0, end: float = math.inf) -> Iterator[OpenViewJson]:
        """The same, unpacked one at a time. An hour's views together take hundreds of megabytes."""
        with self._reading() as rows:
            views = rows.views(start, end)
        return map(OpenViewJson.with_hands_hidden, views) if self.info.is_in_play else views

    def last_table(self) -> TableView | None:
        """The last view that had piles."""
        with self._reading() as rows:
            return next((view.as_seen() for view in rows.views_backwards() if view.piles), None)

    def snapshot(self, event_id: str) -> bytes | None:
        """The picture of a move that was fair when it was made."""
        return self.evidence(_snapshot_key(event_id))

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
        photograph: Photographer = lambda verdict: None,
    ) -> None:
        """Add what the camera saw up to the time `until`. `photograph` gives a JPEG for a new call."""

        def change(rows: Rows, old: GameState) -> GameState:
            rows.save_views(views)
            state = old.with_info(end=max(old.info.end, until))
            if not news:
                return state
            rows.save_events(news.events, news.retracted)
            for finish in news.finishes:
                rows.save_finish(FinishJson.of(finish))
            log = dict(state.log)
            for event_id in news.retracted:
                log.pop(event_id, None)
            log |= {event.id: event for event in news.events}
            state = replace(state, log=log, finishes=rows.finish_ids())
            # Nobody has seen the calls that a review takes back as it reads on.
            state = state.judged_after(old) if state.info.live else state.judged()
            return _photographed(rows, state, photograph)

        # A review shows nothing until it ends, and a view with no news makes no call.
        self._change(change, wait_for_disk=self.info.live and bool(news))

    def start_over(self, settings: Settings | None = None) -> None:
        """Forget what the camera saw, so that the video can be read again. Corrections stay."""

        def change(rows: Rows, state: GameState) -> GameState:
            rows.clear_sights()
            fresh = {"end": state.info.start, "finished": False, "settings": settings or state.info.settings}
            state = GameState.load(rows).with_info(**fresh)
            return (state if state.steps else replace(state, withdrawn={})).judged()

        self._change(change)

    def correct(self, correction: Correction) -> None:
        self._change(lambda _, state: replace(_corrected(state, correction), undone=()))

    def change_settings(self, settings: Settings) -> None:
        """Judge the game again under other house rules or names."""
        if (settings.game, settings.swap_sides) != (self.settings.game, self.settings.swap_sides):
            raise BadInput("the game and the sides cannot change once the cards have been read")
        if settings.names != self.settings.names:
            settings.check_players()

        def change(rows: Rows, old: GameState) -> GameState:
            before, new = old.info.settings, old.with_info(settings=_as_named_now(rows, settings))
            if not differences(before, new.info.settings):
                return new.judged()
            # Setting a table up before play is nothing to undo.
            has_begun = old.judgement.verdicts or old.steps
            return replace(_step(old, new, before) if has_begun else new.judged(), undone=())

        self._change(change)

    def undo(self, steps: int | None = None) -> None:
        """Take back the last correction or change of settings. `steps` is how many the asker has seen."""

        def change(rows: Rows, state: GameState) -> GameState:
            _check_seen(steps, state)
            if not state.steps:
                raise BadInput("there is no correction to undo")
            step, settings = state.steps[-1], state.info.settings
            state = replace(
                state, undone=(*state.undone, settings if step.settings else state.corrections[-1])
            )
            if step.settings:
                state = state.with_info(settings=_as_named_now(rows, judged_as(settings, step.settings)))
            else:
                state = replace(state, corrections=state.corrections[:-1])
            withdrawn = {key: each for key, each in state.withdrawn.items() if key not in step.withdrew}
            withdrawn |= {each.id: each for each in step.restored}
            state = replace(state, steps=state.steps[:-1], withdrawn=withdrawn).judged()
            standing = state.calls()
            return replace(state, withdrawn={key: v for key, v in withdrawn.items() if key not in standing})

        self._change(change)

    def redo(self, steps: int | None = None) -> None:
        """Put back what was last undone."""

        def change(rows: Rows, old: GameState) -> GameState:
            _check_seen(steps, old)
            if not old.undone:
                raise BadInput("there is nothing to redo")
            last, before = old.undone[-1], old.info.settings
            if isinstance(last, Settings):
                new = _step(old, old.with_info(settings=_as_named_now(rows, judged_as(before, last))), before)
            else:
                new = _corrected(old, last)
            return replace(new, undone=old.undone[:-1])

        self._change(change)

    def update(self, **info: object) -> None:
        """Change fields of `info`, beyond the reach of undo."""

        def change(_: Rows, old: GameState) -> GameState:
            new = replace(old, info=GameInfo.model_validate(dict(old.info) | info))
            return new.judged() if "settings" in info else new

        self._change(change)

    @contextmanager
    def _reading(self) -> Iterator[Rows]:
        with self._database.reading() as sql:
            yield Rows(sql, self.id)

    def _catch_up(self, rows: Rows) -> None:
        if rows.revision() != self._state.revision:
            self._state = GameState.load(rows)
            self._tell(self.report())

    def _change(self, change: Callable[[Rows, GameState], GameState], wait_for_disk: bool = True) -> None:
        # The outer lock keeps listeners' news in the order in which it was saved.
        with self._database.reading():
            with self._database.writing(wait_for_disk=wait_for_disk) as sql:
                rows = Rows(sql, self.id)
                self._catch_up(rows)
                old = self._state
                new = change(rows, old)
                new = replace(new, info=settled(rows, new.info, old.info, self.folder))
                _save(rows, old, new)
            self._state = new = replace(new, revision=old.revision + 1)
            if self.listeners and (changes := new.changes_since(old)):
                self._tell(changes)

    def _tell(self, report: Report) -> None:
        for listener in tuple(self.listeners):
            listener(report)


def _check_seen(steps: int | None, state: GameState) -> None:
    if steps not in (None, len(state.steps)):
        raise Overtaken("the game has been changed since you last saw it, so nothing was done")


def _as_named_now(rows: Rows, settings: Settings) -> Settings:
    return settings.changed(names=Roster(rows.sql).present_names(settings.names))


def _corrected(old: GameState, correction: Correction) -> GameState:
    check_correction(correction, old)
    new = _step(old, replace(old, corrections=(*old.corrections, correction)))
    # A rule may be waived before anybody has broken it.
    if new.says_the_same_as(old) and not isinstance(correction, Waive):
        raise BadInput("that would change nothing: the game says so already")
    return new


def _step(old: GameState, new: GameState, settings: Settings | None = None) -> GameState:
    """Judges a change that people made, and notes how to undo it."""
    new = new.judged_after(old)
    step = UndoStep(
        settings=settings,
        withdrew=tuple(key for key in new.withdrawn if key not in old.withdrawn),
        restored=tuple(each for key, each in old.withdrawn.items() if key not in new.withdrawn),
    )
    return replace(new, steps=(*old.steps, step))


def _save(rows: Rows, old: GameState, new: GameState) -> None:
    if new.steps != old.steps:
        rows.save_corrections(new.corrections, new.steps)
    if new.undone != old.undone:
        rows.save_undone(new.undone)
    gone = (each for key, each in new.withdrawn.items() if key not in old.withdrawn)
    rows.save_withdrawn(gone, old.withdrawn.keys() - new.withdrawn.keys())
    rows.save_info(new.info)


def _photographed(rows: Rows, state: GameState, photograph: Photographer) -> GameState:
    kinds = PICTURED if state.info.video else PICTURED | ROUTINE
    for verdict in state.judgement.verdicts:
        key = verdict.id if verdict.kind in PICTURED else _snapshot_key(verdict.events[0])
        if verdict.kind in kinds and key not in state.pictured and (jpeg := photograph(verdict)):
            rows.save_evidence(key, jpeg)
            state = replace(state, pictured=state.pictured | {key})
    return state


def _snapshot_key(event_id: str) -> str:
    return f"{event_id}:snapshot"
