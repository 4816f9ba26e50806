"""Frames in, table events out."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from operator import attrgetter

import numpy as np

from referee.cards import Player
from referee.games import find_game
from referee.standing import Standing
from vision.detection.detector import Detector
from vision.media.decoded import DecodedFrame
from vision.media.frames import Frame
from vision.slaps.races import photo_finish
from vision.table.lens import Crop
from vision.table.observer import Observer
from vision.table.piles import Pile, Piles
from vision.table.recording import Entry
from vision.table.views import hand_view, pile_view
from vision.tracking.named_piles import named_piles
from vision.tracking.tracker import Tracker
from vision.view import Advice, News, Point, TableView


class TableWatcher:
    """With no `game` it only follows the piles. `crop` is the part of the frame to watch.

    With `swap_sides`, A sits at the top or the right. A `live` watcher cannot wait for what comes next.
    """

    def __init__(
        self,
        game: str | None,
        rules: Mapping[str, str] | None = None,
        *,
        swap_sides: bool = False,
        seats: Mapping[Player, Point] | None = None,
        crop: Crop | None = None,
        detector: Detector | None = None,
        live: bool = False,
    ) -> None:
        self._game, detector = find_game(game) if game else None, detector or Detector.load()
        self._observer, self._surveyor = Observer(detector, crop), detector.surveyor
        self.live = live
        #: While this is set it looks less often, but still keeps every frame for timing a slap.
        self.hurried = False
        #: Each is given all that the tracker is, which is enough to replay the game.
        self.listeners: list[Callable[[Entry], None]] = []
        self._piles = Piles()
        self._tracker = (
            Tracker.of(self._game, rules, swap_sides=swap_sides, live=live) if self._game else None
        )
        self._on_table: tuple[Pile, ...] = ()
        self._size = 0, 0
        self._view: TableView | None = None

    @property
    def found_game(self) -> bool:
        return self._tracker is not None and self._tracker.found_game

    @property
    def games_in_view(self) -> tuple[str, ...]:
        """The games that the table plainly shows."""
        if self._tracker and self._tracker.other_game:
            return (self._tracker.other_game.name,)
        return (self._game.name,) if self._game and self.found_game else ()

    @property
    def view(self) -> TableView:
        if self._view is None:
            self._view = self._make_view()
        return self._view

    def without_game(self) -> "TableWatcher":
        """Another watcher of the same part of the picture, which only follows the piles."""
        return TableWatcher(None, crop=self._observer.crop, detector=self._observer.detector)

    def prepare(self, frame: DecodedFrame) -> None:
        """Shrinks a frame that `update` will look at. Another thread may call this, some frames ahead."""
        self._observer.prepare(frame)

    def update(self, frame: Frame) -> News:
        observer, tracker = self._observer, self._tracker
        sighting = observer.look(frame, self.hurried)
        if observer.looked_at == frame.t:
            self._size, self._view = frame.size, None
        if sighting is None:
            return News()
        self._on_table = self._piles.update(sighting)
        if tracker is None:
            return News()
        news = self._tell(tracker, sighting)
        if timed := photo_finish(tracker, observer.lens, self._surveyor):
            for timing in timed[0]:
                news += self._tell(tracker, timing)
            news += News(finishes=(timed[1],))
        return news

    def _tell(self, tracker: Tracker, entry: Entry) -> News:
        for listener in self.listeners:
            listener(entry)
        return tracker.update(entry)

    def resume(self, view: TableView, standing: Standing) -> None:
        """Carries on, before the first frame, with a game whose table last looked and stood like this."""
        if self._tracker:
            self._tracker.resume(view, standing)

    def finish(self) -> News:
        return self._tracker.finish() if self._tracker else News()

    def move_pile(self, name: str, point: Point) -> None:
        """Looks for this pile at this pixel from now on."""
        if self._tracker and self._observer.last:
            self._tracker.move_pile(name, self._observer.last[0].on_table(np.array(point)))
            self._view = None

    def _make_view(self) -> TableView:
        view = TableView(max(self._observer.looked_at, 0), self._size, advice=self._advice())
        if self._observer.last is None:
            return view
        shot, sighting = self._observer.last
        story = self._tracker.story if self._tracker else None
        seating = story.chapter.seating if story and story.chapter else None
        if self._tracker:
            piles = sorted(named_piles(self._tracker, self._on_table, shot, sighting), key=attrgetter("name"))
        else:
            piles = [pile_view(pile, shot) for pile in self._on_table]
        hands = tuple(
            hand_view(hand, seating.reaching(complex(*hand.heading)) if seating else None, shot, sighting)
            for hand in sighting.hands
        )
        return replace(view, piles=tuple(piles), hands=hands, mirrored=sighting.mirrored)

    def _advice(self) -> tuple[Advice, ...]:
        advice = self._observer.advice
        if not (self._game and self._tracker) or not any(self._size):
            return advice
        if other := self._tracker.other_game:
            return Advice("other-game", f"This looks like {other.title}, not {self._game.title}."), *advice
        if self._tracker.story:
            return advice
        return *advice, Advice("no-table", f"No deal of {self._game.title} is in view.")
