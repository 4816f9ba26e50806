"""The live table: a feed, the game being played, and the thread that referees it."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from datetime import datetime
from typing import Self

from cardref.live.sitting import Sitting
from cardref.live.sources import camera_source
from cardref.pipeline import WatcherMaker
from cardref.saved.game import SavedGame
from cardref.saved.library import Library
from cardref.settings import Settings, remember_settings
from cardref.shapes import GameInfo
from referee.errors import BadInput, quoted
from referee.games import find_game
from vision.media.decoded import DecodedFrame
from vision.media.feed import Feed
from vision.media.playback import Playback
from vision.media.source import Source
from vision.view import Point, TableView

# With no frames coming, people's requests wait this long at most.
POLL_SECONDS = 0.05


def had_camera(library: Library, info: GameInfo) -> bool:
    return info.live and (info.video is None or info.video.parent == library.folder_of(info.id))


def last_unfinished(library: Library) -> GameInfo | None:
    """The last game that was played under a camera, if it was left in the middle."""
    last = next((info for info in library.games() if had_camera(library, info)), None)
    return last if last and not last.finished else None


class LiveTable:
    """Any thread may read it or ask for a change, which the referee's thread makes between frames."""

    def __init__(
        self,
        library: Library,
        source: Source,
        settings: Settings,
        make_watcher: WatcherMaker,
        *,
        record: bool = False,
        resume: int | None = None,
    ) -> None:
        self.library = library
        self.feed = Feed(source, self._tap)
        self.paused = False
        #: The last frame that was judged, and what was seen in it.
        self.shown: tuple[DecodedFrame | None, TableView | None] = None, None
        #: Whether a file has been judged to its end.
        self.ended = False
        self.resumable = None if resume or self.is_playback else last_unfinished(library)
        self._make_watcher = make_watcher
        self._record = record and not self.is_playback
        self._requests: queue.SimpleQueue[tuple[Callable[[], None], Future[None]]] = queue.SimpleQueue()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="referee", daemon=True)
        self.sitting = self._resumed(resume) if resume else self._fresh(settings)

    @property
    def game(self) -> SavedGame:
        return self.sitting.game

    @property
    def is_playback(self) -> bool:
        return isinstance(self.feed.source, Playback)

    def start(self) -> None:
        self.feed.start()
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self.feed.close()
        if self._thread.is_alive():
            self._thread.join()
        self._leave(self.sitting, finished=self.is_playback)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def pause(self, paused: bool) -> None:
        """Nothing is judged or recorded meanwhile. A file waits."""
        self.paused = paused
        self.feed.hold(paused and self.is_playback)

    def new_game(self) -> None:
        self._ask(lambda: self._sit(self._fresh(self.game.settings)))

    def resume(self, game_id: int) -> None:
        if self.is_playback or game_id == self.game.id:
            raise BadInput("only another game, and only with a camera, can be resumed")
        self._ask(lambda: self._sit(self._resumed(game_id)))

    def change_settings(self, settings: Settings) -> None:
        """Another game or seating starts a new game. All else applies to the one in play."""
        self._ask(lambda: self._apply(settings))
        if not self.is_playback:
            # The game has them already, and a full disk is reported there.
            with suppress(OSError):
                remember_settings(settings)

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
                is_judged = not self.paused or self.is_playback
                self.shown = frame, self.sitting.judge(frame) if is_judged else None
            elif self.feed.is_spent and not self.ended:
                self.sitting.end(finished=self.is_playback)
                self.ended = True
            self._answer_requests()

    def _answer_requests(self) -> None:
        while not self._requests.empty():
            request, done = self._requests.get()
            try:
                request()
                done.set_result(None)
            except Exception as error:
                done.set_exception(error)

    def _tap(self, frame: DecodedFrame) -> None:
        if not self.paused:
            self.sitting.tap(frame)

    def _fresh(self, settings: Settings) -> Sitting:
        source = self.feed.source
        video = source.video.path if isinstance(source, Playback) else None
        title = video.stem if video else f"{find_game(settings.game).title}, {datetime.now():%d %b %H:%M}"
        game = self.library.create(settings, title, live=True, video=video)
        try:
            return Sitting(self.library, game, self._make_watcher, self._record)
        except BaseException:
            self.library.delete(game.id)
            raise

    def _resumed(self, game_id: int) -> Sitting:
        game = self.library.open(game_id)
        if not had_camera(self.library, game.info):
            raise BadInput(f"game {game_id} was read from a video, so it cannot be resumed")
        game.update(finished=False)
        return Sitting(self.library, game, self._make_watcher, self._record)

    def _sit(self, sitting: Sitting) -> None:
        last, self.sitting = self.sitting, sitting
        self.resumable, self.paused = None, False
        if self.is_playback or self.ended:
            self._change_feed(self.feed.source)
        self._leave(last, finished=True)

    def _leave(self, sitting: Sitting, finished: bool) -> None:
        sitting.end(finished)
        sitting.discard_if_empty()

    def _change_feed(self, source: Source) -> None:
        self.feed.close()
        self.feed = Feed(source, self._tap)
        self.feed.start()
        self.shown, self.ended = (None, None), False

    def _apply(self, settings: Settings) -> None:
        old = self.game.settings
        if (settings.game, settings.swap_sides) != (old.game, old.swap_sides):
            self._sit(self._fresh(settings))
        else:
            # Made first, so that a deck that cannot be loaded changes nothing.
            sees_anew = (settings.crop, settings.deck) != (old.crop, old.deck) and not self.ended
            watcher = self._make_watcher(settings) if sees_anew else None
            self.game.change_settings(settings)
            if watcher:
                self.sitting.look_afresh(watcher)
        if settings.camera != old.camera and not self.is_playback:
            self._change_feed(camera_source(settings.camera))
            self.sitting.change_clock()
