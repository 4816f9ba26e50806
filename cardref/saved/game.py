"""A saved game: its log and corrections, and the verdicts that follow from them."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from cardref.saved.checks import check_correction
from cardref.saved.database import Database
from cardref.saved.rows import Rows, UndoStep
from cardref.saved.state import GameState
from cardref.settings import Settings
from cardref.shapes import FinishJson, GameInfo, OpenViewJson, Report, ViewJson
from referee.corrections import Correction
from referee.errors import BadInput
from referee.events import Event
from referee.judging import Judgement
from referee.verdicts import Kind, Verdict
from vision.view import News, TableView

PICTURED = frozenset({Kind.ILLEGAL, Kind.LATE, Kind.STALL, Kind.SLAP, Kind.UNSURE})
# A correction can make a foul of any of these, so with no video to go back to, each is photographed too.
ROUTINE = frozenset({Kind.PLAY, Kind.SPIT, Kind.DISCARD, Kind.TAKE_BACK})
# The settings that change what is said of a game, and that undo therefore restores.
JUDGED_BY = ("rules", "names", "silenced")

Photographer = Callable[[Verdict], bytes | None]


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
        """All that the log is judged with: the corrections, silenced rules and withdrawn calls."""
        return self._state.rulings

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
        is_in_play = self.info.live and not self.info.finished
        return map(OpenViewJson.with_hands_hidden, views) if is_in_play else views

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

        self._change(change)

    def take_in(self, events: Sequence[Event], corrections: Sequence[Correction]) -> None:
        """Fill a new game from a record."""

        def change(rows: Rows, _: GameState) -> GameState:
            rows.save_events(events, ())
            rows.save_corrections(corrections, [UndoStep()] * len(corrections))
            return GameState.load(rows).with_info(end=max([0, *(event.t for event in events)])).judged()

        self._change(change)

    def start_over(self, settings: Settings | None = None) -> None:
        """Forget what the camera saw, so that the video can be read again. Corrections stay."""

        def change(rows: Rows, state: GameState) -> GameState:
            rows.clear_sights()
            fresh = {"end": state.info.start, "finished": False, "settings": settings or state.info.settings}
            return GameState.load(rows).with_info(**fresh).judged()

        self._change(change)

    def correct(self, correction: Correction) -> None:
        def change(_: Rows, state: GameState) -> GameState:
            check_correction(correction, state)
            return _step(state, replace(state, corrections=(*state.corrections, correction)))

        self._change(change)

    def change_settings(self, settings: Settings) -> None:
        """Judge the game again under other house rules or names."""
        if (settings.game, settings.swap_sides) != (self.settings.game, self.settings.swap_sides):
            raise BadInput("the game and the sides cannot change once the cards have been read")
        if settings.names != self.settings.names:
            settings.check_players()

        def change(_: Rows, old: GameState) -> GameState:
            before, new = old.info.settings, old.with_info(settings=settings)
            is_rejudged = any(getattr(before, name) != getattr(settings, name) for name in JUDGED_BY)
            # Setting a table up before play is nothing to undo.
            has_begun = old.judgement.verdicts or old.steps
            return _step(old, new, before) if is_rejudged and has_begun else new.judged()

        self._change(change)

    def undo(self) -> None:
        """Take back the last correction, or change of rules or names, leaving no trace of it."""

        def change(_: Rows, state: GameState) -> GameState:
            if not state.steps:
                raise BadInput("there is no correction to undo")
            step = state.steps[-1]
            if step.settings:
                earlier = {name: getattr(step.settings, name) for name in JUDGED_BY}
                state = state.with_info(settings=state.info.settings.model_copy(update=earlier))
            else:
                state = replace(state, corrections=state.corrections[:-1])
            withdrawn = {key: each for key, each in state.withdrawn.items() if key not in step.withdrew}
            withdrawn |= {each.id: each for each in step.restored}
            state = replace(state, steps=state.steps[:-1], withdrawn=withdrawn).judged()
            standing = state.calls()
            return replace(state, withdrawn={key: v for key, v in withdrawn.items() if key not in standing})

        self._change(change)

    def update(self, **info: object) -> None:
        """Change fields of `info`, other than its `settings`."""
        self._change(lambda _, state: replace(state, info=GameInfo.model_validate(dict(state.info) | info)))

    @contextmanager
    def _reading(self) -> Iterator[Rows]:
        with self._database.reading() as sql:
            yield Rows(sql, self.id)

    def _catch_up(self, rows: Rows) -> None:
        if rows.revision() != self._state.revision:
            self._state = GameState.load(rows)
            self._tell(self.report())

    def _change(self, change: Callable[[Rows, GameState], GameState]) -> None:
        # The outer lock keeps listeners' news in the order in which it was saved.
        with self._database.reading():
            with self._database.writing() as sql:
                rows = Rows(sql, self.id)
                self._catch_up(rows)
                old = self._state
                new = change(rows, old)
                _save(rows, old, new)
            self._state = new = replace(new, revision=old.revision + 1)
            if self.listeners and (changes := new.changes_since(old)):
                self._tell(changes)

    def _tell(self, report: Report) -> None:
        for listener in tuple(self.listeners):
            listener(report)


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
