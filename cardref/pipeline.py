"""The one way from frames to verdicts, for a live table, the demo and a review alike."""

import math
import secrets
from collections.abc import Callable, Generator, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import cv2

from cardref.deck_folder import deck_path
from cardref.evidence import RecentFrames
from cardref.saved.saved_game import SavedGame
from cardref.saved.sightings import SightingLog
from cardref.settings import Settings
from cardref.shapes import OpenViewJson
from referee.events import Event
from referee.standing import Standing
from vision.media.frames import Frame
from vision.media.video import Video
from vision.view import News, PileView, Point, TableView

if TYPE_CHECKING:
    from vision.table.recording import Entry

# With no news, the piles and the time reached are saved this often.
SAVE_EVERY_SECONDS = 1.0
# Outlines jitter. A pile has moved when a corner is this far off, as a share of the picture's width.
MOVED = 0.004


class Watcher(Protocol):
    """What the pipeline needs of `vision.watcher.TableWatcher`."""

    live: bool
    hurried: bool
    listeners: list[Callable[["Entry"], None]]

    @property
    def view(self) -> TableView: ...
    @property
    def found_game(self) -> bool: ...
    @property
    def games_in_view(self) -> tuple[str, ...]: ...
    @property
    def players_in_view(self) -> int: ...
    def follow(self, game: str, rules: Mapping[str, str], entries: Iterable["Entry"]) -> News: ...
    def frames_of(
        self, video: Video, start: float = 0, end: float | None = None
    ) -> Generator[Frame, None, None]: ...
    def update(self, frame: Frame) -> News: ...
    def finish(self) -> News: ...
    def resume(self, view: TableView, standing: Standing) -> None: ...
    def move_pile(self, name: str, point: Point) -> None: ...
    def without_game(self) -> "Watcher": ...


WatcherMaker = Callable[[Settings], Watcher]


def table_watcher(settings: Settings, weights: Path | None = None, live: bool = False) -> Watcher:
    # Loading the networks' runtime takes a while, and saved games are opened without it.
    from vision.detection.detector import Detector
    from vision.watcher import TableWatcher

    # On pictures this small, OpenCV's threads only take cores from the decoder.
    cv2.setNumThreads(1)
    detector = Detector.load(deck_path(settings.deck) if settings.deck else None, weights)
    return TableWatcher(
        settings.game,
        settings.rules_to_follow,
        swap_sides=settings.swap_sides,
        seats=settings.seats,
        crop=settings.crop,
        detector=detector,
        live=live,
    )


class Pipeline:
    """Frames go to the watcher, and its news to the game, which judges, saves and tells its listeners."""

    def __init__(self, game: SavedGame, watcher: Watcher) -> None:
        self.game = game
        self.watcher = watcher
        self._sightings = self._keep_sightings()
        self._prefix = _new_prefix() if game.log else ""
        self._recent = RecentFrames(veil=game.info.live and game.settings.has_secret_hands)
        self._unsaved: list[News] = []
        self._views: list[OpenViewJson] = []
        self._last_view: TableView | None = None
        self._kept_view: TableView | None = None
        self._t = self._saved_t = game.info.end

    def run(self, frames: Iterable[Frame]) -> None:
        for frame in frames:
            self.step(frame)
        self.finish()

    def step(self, frame: Frame, vet: Callable[[News], News] = lambda news: news) -> None:
        """If this raises `CannotSave`, the news is kept, and saved by the first later step that can."""
        self._t = frame.t
        self._take(vet(self.watcher.update(frame)))
        self._recent.add(frame, self.watcher.view)
        if self._unsaved or self._t - self._saved_t >= SAVE_EVERY_SECONDS:
            self._save()

    def replace_watcher(self, watcher: Watcher) -> None:
        self.watcher, self._prefix = watcher, _new_prefix()
        self._sightings.save()
        self._sightings = self._keep_sightings()

    def start_over(self, settings: Settings, entries: Iterable["Entry"], vet: Callable[[News], News]) -> None:
        """Referees what the watcher has seen as another game, in place of all that it had made of it."""
        self.game.start_over(settings)
        self._unsaved, self._views, self._kept_view = [], [], None
        self._recent = RecentFrames(veil=self.game.info.live and settings.has_secret_hands)
        self._take(vet(self.watcher.follow(settings.game, settings.rules_to_follow, entries)))

    def log_as(self, game: str, rules: Mapping[str, str]) -> list[Event]:
        """What the watcher would have made of the table as another game. It is of no more use afterwards."""
        news = self.watcher.follow(game, rules, self._sightings.entries()) + self.watcher.finish()
        return list({event.id: event for event in news.events}.values())

    def flush(self) -> None:
        """No more frames will come for now, though the game may be resumed."""
        self._take(self.watcher.finish())
        self._save()

    def finish(self) -> None:
        self.flush()
        self.game.update(finished=True)

    def _keep_sightings(self) -> SightingLog:
        sightings = SightingLog(self.game.folder, self.watcher.live)
        self.watcher.listeners.append(sightings.add)
        return sightings

    def _take(self, news: News) -> None:
        if news:
            self._unsaved.append(_prefixed(news, self._prefix))
        view, last = self.watcher.view, self._last_view
        self._last_view = view
        if view is not last and _differs(self._kept_view, view):
            self._kept_view = view
            self._views.append(OpenViewJson.model_validate(replace(view, hands=())))

    def _save(self) -> None:
        self._sightings.save()
        while True:
            news = self._unsaved[0] if self._unsaved else News()
            self.game.record(news, self._t, self._views, self._recent.photograph)
            self._views, self._unsaved, self._saved_t = [], self._unsaved[1:], self._t
            if not self._unsaved:
                return


def _new_prefix() -> str:
    """A watcher's ids are its own, and the game may already hold another's."""
    return f"{secrets.token_hex(3)}-"


def _prefixed(news: News, prefix: str) -> News:
    return News(
        events=tuple(replace(event, id=prefix + event.id) for event in news.events),
        retracted=tuple(prefix + event_id for event_id in news.retracted),
        finishes=tuple(replace(finish, event_id=prefix + finish.event_id) for finish in news.finishes),
    )


def _differs(old: TableView | None, new: TableView) -> bool:
    def gist(view: TableView) -> object:
        piles = [(pile.name, pile.state, pile.card, pile.covered) for pile in view.piles]
        held = {card.card for card in view.held}
        return piles, held, [advice.topic for advice in view.advice], view.size, view.mirrored

    def moved(before: PileView, after: PileView) -> bool:
        return before.outline != after.outline and any(
            math.dist(*pair) > MOVED * new.size[0]
            for pair in zip(before.outline, after.outline, strict=False)
        )

    return old is None or gist(old) != gist(new) or any(map(moved, old.piles, new.piles))
