"""The live table: a feed, the game being played, and the thread that referees it."""

import gc
import logging
import queue
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Self

from cardref.choosing import GAME
from cardref.deck_folder import readable_deck
from cardref.live.broadcast import Broadcast
from cardref.live.game_gate import as_recognised, played_before, without_guess
from cardref.live.sitting import Sitting
from cardref.live.sources import camera_of, camera_source, storable_address, table_name
from cardref.live.unfinished import is_stub, last_unfinished, played_file, rest_of
from cardref.pipeline import WatcherMaker
from cardref.saved.library import Library
from cardref.saved.saved_game import SavedGame
from cardref.settings import Settings, remember_settings, remembered_settings
from cardref.shapes import GameInfo
from referee.errors import BadInput, quoted
from referee.events import Move
from referee.games import find_game
from vision.media.decoded import DecodedFrame
from vision.media.feed import Feed
from vision.media.playback import Playback
from vision.media.source import Source
from vision.media.streams import Stream
from vision.view import Point, TableView

# With no frames coming, people's requests wait this long at most.
POLL_SECONDS = 0.05
# Changing one of these settings takes a new game, or a new watcher.
FIXED_FOR_A_GAME = ("game", "swap_sides", "players")
SEEN_BY = ("crop", "deck", "seats")

log = logging.getLogger(__name__)


def how_to_resume(library: Library, game_id: int, in_use: Source | None = None) -> tuple[Settings, Source]:
    """How a saved game goes on. The camera `in_use` serves, but only a stream stands in for a stream."""
    info = library.open(game_id).info
    if not info.live:
        raise BadInput(f"game {game_id} was reviewed from a video: review it again instead")
    file = played_file(library, info)
    settings = info.settings.changed(deck=readable_deck(info.settings.deck))
    if file:
        return settings, rest_of(file, info)
    if in_use and (isinstance(in_use, Stream) or not info.stream):
        return settings, in_use
    return settings, camera_of(info)


def _on_offer(library: Library) -> GameInfo | None:
    last = last_unfinished(library)
    return last if last and not library.is_held(last.id) else None


class LiveTable:
    """Any thread may read it or ask for a change, which the referee's thread makes between frames.

    Settings whose game is only assumed leave the game to the table. `given_rules` then hold whatever it is.
    """

    def __init__(
        self,
        library: Library,
        source: Source,
        settings: Settings,
        make_watcher: WatcherMaker,
        *,
        record: bool = False,
        resume: int | None = None,
        is_sample: bool = False,
        given_rules: Mapping[str, str] | None = None,
    ) -> None:
        self.library = library
        self.broadcast = Broadcast()
        #: Whether the game is whichever the table shows.
        self.recognises = GAME in settings.assumed and not resume
        self._is_settled = False
        self._given_rules = given_rules or {}
        self._set_up: list[Settings] = []
        self.feed = Feed(source, self._tap)
        self.paused = False
        #: The last frame that was judged, and what was seen in it.
        self.shown: tuple[DecodedFrame | None, TableView | None] = None, None
        #: Whether a file has been judged to its end.
        self.ended = False
        #: A game that was left unfinished. It is on offer until someone says yes or no.
        self.resumable = None if resume or self.is_playback else _on_offer(library)
        self._sample = source.name if is_sample else None
        self._make_watcher = make_watcher
        self._record = record
        self._requests: queue.SimpleQueue[tuple[Callable[[], None], Future[None]]] = queue.SimpleQueue()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="referee", daemon=True)
        self.sitting = self._resumed(resume, settings, source) if resume else self._fresh(settings, source)

    @property
    def game(self) -> SavedGame:
        return self.sitting.game

    @property
    def is_playback(self) -> bool:
        return isinstance(self.feed.source, Playback)

    @property
    def is_sample(self) -> bool:
        return self.feed.source.name == self._sample

    @property
    def _name(self) -> str:
        return table_name(self.game.settings.camera, self.feed.source)

    def start(self) -> None:
        # Else each full collection holds a verdict up for 50 ms, to look over all that has been loaded.
        gc.freeze()
        self.feed.start()
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self.feed.close()
        if self._thread.is_alive():
            self._thread.join()
        gc.unfreeze()
        self._leave(self.sitting, finished=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def pause(self, paused: bool) -> None:
        """Nothing is judged or recorded meanwhile. A file waits."""
        self.paused = paused
        self.feed.hold(paused and self.is_playback)

    def set_game_aside(self, aside: bool) -> None:
        self._ask(lambda: self.sitting.set_game_aside(aside))

    def new_game(self) -> None:
        self._ask(lambda: self._begin(self.game.settings, aside=self.is_playback and self.sitting.no_game))

    def recognise(self) -> None:
        """From now on, play whichever game the table shows."""

        def begin() -> None:
            self.recognises, self._given_rules = True, {}
            self._follow_the_table()

        self._ask(begin)

    def resume(self, game_id: int) -> None:
        """The game in play is left unfinished, unless it is only what was seen of the other's table."""
        if game_id == self.game.id:
            raise BadInput("that game is being played already")
        self._ask(lambda: self._carry_on(game_id))

    def decline_resuming(self) -> None:
        if offer := self.resumable:
            self.resumable = None
            if not self.library.is_held(offer.id):
                self.library.open(offer.id).update(finished=True)

    def change_settings(self, settings: Settings, new_game: bool = False) -> None:
        """Another game or seating starts a new game too. All else applies to the one in play."""
        if settings.names != self.game.settings.names:
            settings.check_players()

        def set_up() -> None:
            chosen = without_guess(settings)
            is_shown = not new_game and settings.game in self.sitting.gate.shown
            self._apply(chosen if is_shown else settings, new_game)
            self.recognises, self._is_settled = GAME in settings.assumed, is_shown
            self._set_up, self._given_rules = [chosen], {}

        self._ask(set_up)
        self.remember()

    def adjust(self, changes: Mapping[str, object]) -> None:
        """Change some settings, and leave the rest as they are."""

        def adjust() -> None:
            old = self.game.settings
            settings = old.changed(**changes)
            if settings.names != old.names:
                settings.check_players()
            self._apply(old.with_camera(settings.camera).changed(**changes), new_game=False)
            if "assumed" in changes:
                self._set_up, self._is_settled = [settings], True

        self._ask(adjust)

    def remember(self) -> None:
        """This table's settings, for the next run. A guess does not take the place of what was chosen."""
        settings = self.game.settings
        if settings.assumed and (chosen := next(iter(self._set_up), remembered_settings(self._name))):
            names = settings.names if settings.players == chosen.players else chosen.names
            settings = settings.changed(game=chosen.game, rules=chosen.rules, names=names)
        if not self.is_playback:
            # The game has them already, and a full disk is reported there.
            with suppress(OSError):
                remember_settings(settings, self._name)

    def move_pile(self, name: str, point: Point) -> None:
        def move() -> None:
            if name not in (pile.name for pile in self.sitting.watcher.view.piles):
                raise BadInput(f"there is no pile {quoted(name)} on the table")
            self.sitting.watcher.move_pile(name, point)

        self._ask(move)

    def _ask(self, request: Callable[[], None]) -> None:
        if not self._thread.is_alive():
            raise BadInput("the referee is not running")
        done: Future[None] = Future()
        self._requests.put((request, done))
        done.result()

    def _run(self) -> None:
        while not self._closing.is_set():
            if frame := self.feed.take(POLL_SECONDS):
                self._take(frame)
            elif self.feed.is_spent and not self.ended:
                self.sitting.end(finished=self.is_playback)
                self.ended = True
            self._answer_requests()

    def _take(self, frame: DecodedFrame) -> None:
        if self.paused and not self.is_playback:
            view = TableView(frame.t, frame.size) if self.sitting.is_open_handed else self.sitting.look(frame)
            self.broadcast.see(frame.t, view, self.sitting.looking)
            self.shown = frame, None
            return
        self.sitting.watcher.hurried = self.feed.is_late
        view = self.sitting.judge(frame)
        aired = replace(view, held=()) if view and self.sitting.is_open_handed else view
        self.broadcast.see(frame.t, aired, self.sitting.looking)
        self.shown = frame, view
        try:
            self._follow_the_table()
        except BadInput as error:
            # The game that the table shows stays on offer.
            log.warning("%s", error)
            self.recognises = False

    def _follow_the_table(self) -> None:
        sitting, gate, old = self.sitting, self.sitting.gate, self.game.settings
        if not (self.recognises and gate.shown) or (self._is_settled and not gate.other):
            return
        history = [] if self.is_playback else played_before(self.library, self._name, old.camera)
        is_set_up = any(each.game in gate.shown for each in self._set_up)
        players = 0 if is_set_up or gate.is_proven else sitting.watcher.players_in_view
        settings = as_recognised(gate.shown, old, [*self._set_up, *history], self._given_rules, players)
        if (settings.game, settings.players) == (old.game, old.players):
            self.game.change_settings(settings)
        elif sitting.can_start_over:
            sitting.start_over(settings)
            self.game.update(title=self._title(settings, self.feed.source))
        else:
            self._begin(settings)
        self._is_settled = True

    def _answer_requests(self) -> None:
        while not self._requests.empty():
            request, done = self._requests.get()
            try:
                request()
                done.set_result(None)
            except Exception as error:
                done.set_exception(error)

    def _tap(self, frame: DecodedFrame) -> None:
        self.broadcast.receive(frame)
        if not self.paused:
            self.sitting.tap(frame)

    def _title(self, settings: Settings, source: Source) -> str:
        name = find_game(settings.game).title
        if source.name == self._sample:
            return f"Sample game of {name}"
        return (
            source.video.path.stem
            if isinstance(source, Playback)
            else f"{name}, {datetime.now():%d %b %H:%M}"
        )

    def _fresh(self, settings: Settings, source: Source) -> Sitting:
        video = source.video.path if isinstance(source, Playback) else None
        game = self.library.create(settings, self._title(settings, source), live=True, video=video)
        try:
            self.library.hold(game.id)
            if isinstance(source, Playback):
                game.update(slowed=source.video.slowed)
            return self._sitting(game, source)
        except BaseException:
            self.library.delete(game.id)
            raise

    def _resumed(self, game_id: int, settings: Settings, source: Source) -> Sitting:
        game = self.library.open(game_id)
        self.library.hold(game_id)
        try:
            game.change_settings(settings)
            game.update(finished=False, resumed=datetime.now(UTC))
            return self._sitting(game, source)
        except BaseException:
            self.library.release(game_id)
            raise

    def _sitting(self, game: SavedGame, source: Source) -> Sitting:
        self._note_address(game, source)
        start = source.start if isinstance(source, Playback) else None
        return Sitting(self.library, game, self._make_watcher, self._record and start is None, start)

    def _note_address(self, game: SavedGame, source: Source) -> None:
        if (address := storable_address(source)) != game.info.stream:
            game.update(stream=address)

    def _begin(self, settings: Settings, aside: bool = False) -> None:
        source = self.feed.source
        if isinstance(source, Playback):
            source = Playback(source.video.path)
        sitting = self._fresh(settings, source)
        sitting.set_game_aside(aside)
        self._sit(sitting, source, finished=True)

    def _carry_on(self, game_id: int) -> None:
        last = self.game
        settings, source = how_to_resume(
            self.library, game_id, None if self.is_playback else self.feed.source
        )
        if source is self.feed.source:
            settings = settings.with_camera(last.settings.camera)
        was_stub = self.resumable is not None and self.resumable.id == game_id and is_stub(last)
        self._sit(self._resumed(game_id, settings, source), source, finished=was_stub)
        self.recognises = False
        if was_stub and not last.corrections and not any(isinstance(event, Move) for event in last.log):
            with suppress(BadInput):
                self.library.delete(last.id)

    def _sit(self, sitting: Sitting, source: Source, finished: bool) -> None:
        """`finished` is said of the game that is left."""
        last, self.sitting = self.sitting, sitting
        if last.game.judgement.verdicts or sitting.game.log:
            self.resumable = None
        self.paused = False
        if source is not self.feed.source or self.ended:
            self._change_feed(source)
        self._leave(last, finished)

    def _leave(self, sitting: Sitting, finished: bool) -> None:
        sitting.end(finished)
        self.library.release(sitting.game.id)
        sitting.discard_if_empty()

    def _change_feed(self, source: Source) -> None:
        self.feed.close()
        self.broadcast.start_over()
        self.feed = Feed(source, self._tap)
        self.feed.start()
        self.shown, self.ended = (None, None), False

    def _apply(self, settings: Settings, new_game: bool) -> None:
        old = self.game.settings
        if new_game or any(getattr(settings, name) != getattr(old, name) for name in FIXED_FOR_A_GAME):
            self._begin(settings)
        else:
            # Made first, so that a deck that cannot be loaded changes nothing.
            sees_anew = any(getattr(settings, name) != getattr(old, name) for name in SEEN_BY)
            watcher = self._make_watcher(settings) if sees_anew and not self.ended else None
            self.game.change_settings(settings)
            if watcher:
                self.sitting.look_afresh(watcher)
        if settings.camera != old.camera and not self.is_playback:
            self._change_feed(camera_source(settings.camera))
            self.sitting.change_clock()
            self._note_address(self.game, self.feed.source)
