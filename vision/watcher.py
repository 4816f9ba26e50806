"""Frames in, table events out."""

from dataclasses import replace

import numpy as np

from referee.events import Face
from referee.games import find_game
from referee.standing import Standing
from vision.detection.detector import Detector
from vision.media.decoded import DecodedFrame
from vision.media.frames import Frame
from vision.slaps.races import photo_finish
from vision.table.lens import Crop, Shot
from vision.table.observer import Observer
from vision.table.piles import Pile, Piles
from vision.table.views import hand_view, outline_view, pile_view
from vision.tracking.piles import Pile as TrackedPile
from vision.tracking.tracker import Tracker
from vision.view import Advice, News, PileState, PileView, Point, TableView


class TableWatcher:
    """With no `game` it only follows the piles. `crop` is the part of the frame to watch.

    With `swap_sides`, A sits at the top or the right. A `live` watcher cannot wait for what comes next.
    """

    def __init__(
        self,
        game: str | None,
        *,
        swap_sides: bool = False,
        crop: Crop | None = None,
        detector: Detector | None = None,
        live: bool = False,
    ) -> None:
        self._game, self._live = find_game(game) if game else None, live
        self._observer = Observer(detector or Detector.load(), crop)
        self._piles = Piles()
        self._tracker = Tracker(self._game, swap_sides) if self._game else None
        self._on_table: tuple[Pile, ...] = ()
        self._plane = 0
        self._size = 0, 0
        self._view: TableView | None = None

    @property
    def found_game(self) -> bool:
        return self._tracker is not None and self._tracker.found_game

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
        sighting = observer.look(frame)
        if observer.looked_at == frame.t:
            self._size, self._view = frame.size, None
        if sighting is None:
            return News()
        self._on_table = self._piles.update(sighting)
        if tracker is None:
            return News()
        if sighting.plane != self._plane:
            self._plane = sighting.plane
            tracker.start_afresh()
        news = tracker.update(sighting)
        now = tracker.round
        if now and (finish := photo_finish(now, observer.lens, observer.survey, sighting.card_length)):
            news += tracker.with_finish(finish)
        return news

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
        now = self._tracker.round if self._tracker else None
        if self._tracker:
            names = self._tracker.names
            tracked = [p for p in now.table.piles if p.outline and p.key in names] if now else []
            piles = sorted((_pile_view(names[p.key], p, shot) for p in tracked), key=lambda view: view.name)
        else:
            piles = [pile_view(pile, shot) for pile in self._on_table]
        hands = tuple(
            hand_view(hand, now.table.seating.reaching(hand.heading) if now else None, shot, sighting)
            for hand in sighting.hands
        )
        return replace(view, piles=tuple(piles), hands=hands, mirrored=sighting.mirrored)

    def _advice(self) -> tuple[Advice, ...]:
        advice = self._observer.advice
        if not (self._game and self._tracker) or self._tracker.round or not any(self._size):
            return advice
        if other := self._tracker.search.other_game:
            return Advice("other-game", f"This looks like {other.title}, not {self._game.title}."), *advice
        return *advice, Advice("no-table", f"No deal of {self._game.title} is in view.")


def _pile_view(name: str, pile: TrackedPile, shot: Shot) -> PileView:
    assert pile.outline
    top = next(showing for showing in reversed(pile.showings) if showing.released)
    state = {None: PileState.FACE_UP, Face.DOWN: PileState.FACE_DOWN, Face.EMPTY: PileState.EMPTY}[top.face]
    outline = top.seen.outline if top.seen and not pile.owner else pile.outline
    return PileView(
        name,
        outline_view(outline, shot),
        state,
        top.card,
        pile.covered or top is not pile.top,  # by a card that is still in the hand
        1.0 if top.face else top.chance,
    )
