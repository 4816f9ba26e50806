"""One unbroken spell of refereeing one game, from when it is begun or resumed until the table moves on."""

import logging
import secrets
from collections import deque
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from cardref.live.game_gate import GameGate
from cardref.live.interruption import Interruption
from cardref.pipeline import Pipeline, Watcher, WatcherMaker
from cardref.saved.database import CannotSave
from cardref.saved.library import Library
from cardref.saved.saved_game import SavedGame
from cardref.saved.sightings import sighting_files
from cardref.settings import Settings
from referee.errors import BadInput
from referee.events import Blind, Slap
from referee.verdicts import Verdict
from vision.drawing.veil import veiled_finish
from vision.media.decoded import DecodedFrame
from vision.media.recorder import Recorder
from vision.media.source import retimed
from vision.view import News, PhotoFinish, TableView

if TYPE_CHECKING:
    from vision.table.recording import Entry

# Recognising a game takes a few plays, which are then gone over again. This many entries hold half a minute.
KEPT_ENTRIES = 1000
# How much time a resumed game, or another camera, is taken to have missed.
BREAK_SECONDS = 2.0
# After a fault, so that one that keeps recurring does not flood the terminal.
REST_SECONDS = 2.0

log = logging.getLogger(__name__)


class Sitting:
    """All but `tap` is for the referee's thread alone. `file_start` is where a file is played from."""

    def __init__(
        self,
        library: Library,
        game: SavedGame,
        make_watcher: WatcherMaker,
        record: bool,
        file_start: float | None,
    ) -> None:
        self.game = game
        self.gate = GameGate(game.settings.game)
        self.trouble: str | None = None
        #: With the game set aside, the last race of hands. It is not saved.
        self.race: tuple[Verdict, PhotoFinish] | None = None
        self._library = library
        self._make_watcher = make_watcher
        self._pipeline = Pipeline(game, make_watcher(game.settings))
        self._entries: deque[Entry] = deque(maxlen=KEPT_ENTRIES)
        self.watcher.listeners.append(self._keep)
        self._recorder = self._start_recorder() if record else None
        self._t = game.info.end
        self._offset = file_start
        self._size: tuple[int, int] | None = None
        self._was_away = self._has_joined = bool(game.log)
        self._is_same_camera = True
        self._interruption: Interruption | None = None
        self._resting_until = 0.0
        self._has_ended = False
        self._onlooker: Watcher | None = None
        self._lookout: Watcher | None = None

    @property
    def watcher(self) -> Watcher:
        return self._pipeline.watcher

    @property
    def looking(self) -> Watcher:
        """Whichever watcher saw the last frame."""
        return self._lookout or self._onlooker or self.watcher

    @property
    def no_game(self) -> bool:
        return self._onlooker is not None

    def set_game_aside(self, aside: bool) -> None:
        """Meanwhile the cards are only shown. To the game, that time is a gap in the frames."""
        self._onlooker = self.watcher.without_game() if aside else None
        self.race = None

    @property
    def is_open_handed(self) -> bool:
        """Whether the table shows a game with no secret cards, in which blur would only hide the play."""
        settings = self.game.settings
        is_in_play = not (self.no_game or self.game.judgement.standing.game_over)
        return is_in_play and not settings.has_secret_hands and settings.game in self.watcher.games_in_view

    @property
    def is_recording(self) -> bool:
        return self._recorder is not None and self._recorder.trouble is None

    @property
    def recorder_trouble(self) -> str | None:
        return self._recorder.trouble if self._recorder else None

    def tap(self, frame: DecodedFrame) -> None:
        offset = self._offset
        if self._recorder and offset is not None:
            self._recorder.add(retimed(frame, frame.t + offset))

    def look(self, frame: DecodedFrame) -> TableView | None:
        """What is in a frame that is not refereed. Players keep hold of their cards through a pause."""
        try:
            self._lookout = self._lookout or self.watcher.without_game()
            self._lookout.update(frame)
        except Exception:
            log.debug("The tracker failed during a pause", exc_info=True)
            self._lookout = None
        return self._lookout.view if self._lookout else None

    def judge(self, frame: DecodedFrame) -> TableView | None:
        """Referee a frame from the feed. Returns what was seen in it."""
        self._lookout = None
        if self._offset is None:
            self._offset = (self._t + BREAK_SECONDS if self._t else 0) - frame.t
            self.tap(frame)
        frame = retimed(frame, frame.t + self._offset)
        self._t = frame.t
        if frame.t < self._resting_until:
            return None
        try:
            if self._onlooker:
                self._note_race(self._onlooker.update(frame))
                self.trouble = None
                return self._onlooker.view
            if self._size not in (None, frame.size):
                self.look_afresh()
            self._size = frame.size
            if self._was_away:
                self._take_over(frame)
            self._pipeline.step(frame, self._vet)
            self.trouble = None
        except CannotSave as error:
            self.trouble = f"No calls can be made: {error}. Free some space, and they will catch up."
        except BadInput as error:
            self.trouble = f"No calls can be made: {error}."
        except Exception:
            # The players would otherwise be left with a referee that looks alive and says nothing.
            log.exception("The tracker failed, and is starting again")
            self.trouble = "The tracker failed, and is starting again. The game is kept."
            self._resting_until, self._size = frame.t + REST_SECONDS, (0, 0)
            self.set_game_aside(self.no_game)
            return None
        return self.watcher.view

    def look_afresh(self, watcher: Watcher | None = None) -> None:
        """Carry on with a new watcher, because the picture is no longer the one that the last knew."""
        self._pipeline.replace_watcher(watcher or self._make_watcher(self.game.settings))
        self._was_away, self._size, self._interruption = bool(self.game.log), None, None
        self.gate.change_watcher()
        self._entries.clear()
        self.watcher.listeners.append(self._keep)
        self.set_game_aside(self.no_game)

    @property
    def can_start_over(self) -> bool:
        """Whether nothing would be lost if the game were taken for another."""
        game = self.game
        has_history = game.corrections or game.info.declared or (self._has_joined and game.log)
        return not (has_history or self.gate.is_proven)

    def start_over(self, settings: Settings) -> None:
        """The same table, clock and recording, as another game."""
        self.gate = GameGate(settings.game, self.gate.shown)
        self._pipeline.start_over(settings, self._entries, self._vet)

    def change_clock(self) -> None:
        """The next frame comes from another feed."""
        self._offset, self._has_ended = None, False
        self.look_afresh()
        self._is_same_camera = not self._was_away

    def end(self, finished: bool) -> None:
        """A game that is not `finished` is offered for resuming."""
        if self._has_ended:
            return
        self._has_ended = True
        if self._recorder:
            self._recorder.close()
            self._recorder = None
        try:
            if not self.gate.other:
                self._pipeline.flush()
            games = self.watcher.games_in_view
            if games and self.game.settings.game not in games and self.can_start_over:
                self.game.start_over()
            is_over = self.game.judgement.standing.game_over or self.game.info.declared is not None
            self.game.update(finished=finished or is_over)
        except BadInput as error:
            log.warning("%s", error)
        except Exception:
            log.exception("The tracker failed at the end of the game")

    def discard_if_empty(self) -> None:
        is_recorded = set(self.game.folder.glob("*")) - set(sighting_files(self.game.folder))
        if not (self.game.log or self.game.corrections or self.game.info.declared or is_recorded):
            with suppress(BadInput):
                self._library.delete(self.game.id)

    def _keep(self, entry: "Entry") -> None:
        if self.gate.is_proven:
            self._entries.clear()
        else:
            self._entries.append(entry)

    def _take_over(self, frame: DecodedFrame) -> None:
        """Hands the game to a new watcher. What happened while none was looking is held against nobody."""
        table = self.game.last_table()
        if table and table.size == frame.size and self._is_same_camera:
            self.watcher.resume(table, self.game.judgement.standing)
            self._interruption = Interruption(self.game, self.watcher)
        else:
            unseen = Blind(min(self.game.info.end, frame.t), frame.t, id=f"away-{secrets.token_hex(4)}")
            self.game.record(News((unseen,)), frame.t)
        self._was_away, self._is_same_camera, self._has_joined = False, True, True

    def _note_race(self, news: News) -> None:
        # It loads the networks' runtime, which saved games are opened without.
        from cardref.reviews.who_was_first import race_verdict

        for finish in news.finishes:
            slaps = [e for e in news.events if isinstance(e, Slap) and finish.contacts.get(e.player) == e.t]
            self.race = race_verdict(slaps), veiled_finish(finish)

    def _vet(self, news: News) -> News:
        news = self._interruption.vet(news) if self._interruption else news
        if not self.is_open_handed:
            news = replace(news, finishes=tuple(map(veiled_finish, news.finishes)))
        return self.gate.vet(self._t, self.watcher.games_in_view, bool(self.game.judgement.verdicts), news)

    def _start_recorder(self) -> Recorder:
        try:
            folder = self._library.game_folder(self.game.id)
        except OSError as error:
            raise CannotSave(f"cannot record in {self._library.folder}: {error.strerror}") from None
        path = folder / f"recording-{secrets.token_hex(3)}.mp4"
        video = self.game.info.video
        earlier: Path | None = video if video and video.parent == folder and video.is_file() else None

        def on_started() -> None:
            with suppress(BadInput, OSError):
                self.game.update(video=path)
                if earlier:
                    earlier.unlink()

        return Recorder(path, earlier, on_started)
