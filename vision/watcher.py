"""Frames in, table events out."""

from collections.abc import Callable, Generator, Iterable, Mapping
from dataclasses import replace
from operator import attrgetter

import numpy as np

from referee.cards import Player
from referee.games import GAMES, find_game
from referee.standing import Standing
from vision.detection.detector import Detector
from vision.media.frames import Frame
from vision.media.video import Video
from vision.slaps.spotter import RaceSpotter
from vision.slaps.stewards import Steward
from vision.table.lens import Crop, Shot
from vision.table.observation import Observation, Place, SeatPlaces, place_of, point_of
from vision.table.observer import Observer
from vision.table.recent_shots import RecentShots
from vision.table.recording import Entry
from vision.table.views import hand_view, held_view, pile_view, point_view
from vision.tracking.named_piles import named_piles
from vision.tracking.players import seat_behind
from vision.tracking.tracker import Tracker
from vision.view import Advice, News, Point, TableView

# A held card that fingers hide for a moment is still listed.
HELD_SECONDS = 0.3


class TableWatcher:
    """With no `game` it only follows the piles, and times races. `crop` is the part of the frame to watch.

    With `swap_sides`, A sits at the top or the right. `seats` says where each player sits, as shares of the
    frame's width and height. A `live` watcher cannot wait for what comes next.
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
        self._observer, self._seats = Observer(detector.for_one_deck(), crop), seats
        self._tracker = Tracker.of(self._game, rules, swap_sides=swap_sides, live=live)
        self._steward, self._spotter = Steward(detector.surveyor), RaceSpotter(detector.surveyor)
        self.live = live
        #: While this is set it surveys less often, but reads the centre and keeps every frame for a slap.
        self.hurried = False
        #: Each is given all that the tracker is, which is enough to replay the game.
        self.listeners: list[Callable[[Entry], None]] = []
        self._recent, self._plane = RecentShots(), -1
        self._looked = TableView(0, (0, 0))  # the time, size and advice of the last look
        self._last: tuple[Shot, Observation] | None = None
        self._view: TableView | None = None

    @property
    def found_game(self) -> bool:
        return self._tracker.found_game

    @property
    def games_in_view(self) -> tuple[str, ...]:
        """The games that the table plainly shows. They are looked for from when this is first asked."""
        return self._tracker.games_in_view()

    @property
    def players_in_view(self) -> int:
        """How many those games' packs show, or 0."""
        return self._tracker.players_in_view()

    @property
    def view(self) -> TableView:
        if self._view is None:
            self._view = self._make_view()
        return self._view

    def without_game(self) -> "TableWatcher":
        """Another watcher of the same part of the picture, which only follows the piles."""
        return TableWatcher(None, crop=self._observer.crop, detector=self._observer.detector)

    def follow(self, game: str, rules: Mapping[str, str], entries: Iterable[Entry]) -> News:
        """Takes the table for another game, and goes over what its listeners were given again."""
        self._game, self._view, self._plane = find_game(game), None, -1
        self._tracker = Tracker.of(
            self._game, rules, swap_sides=self._tracker.terms.swap_sides, live=self.live
        )
        if self.live:
            self._tracker.games_in_view()
        return self._with_finishes(sum(filter(None, map(self._tracker.update, entries)), News()))

    def frames_of(
        self, video: Video, start: float = 0, end: float | None = None
    ) -> Generator[Frame, None, None]:
        """Frames to give to `update`. Another thread decodes and shrinks them beforehand."""
        return video.frames(start, end, self._observer.prepare)

    def update(self, frame: Frame) -> News:
        centre = [point_of(place) for place in self._tracker.centre()] if self.hurried else []
        look = self._observer.take(frame, self.hurried, centre)
        if look.shot is None:
            self._recent.skip(frame)
            return News()
        self._recent.add(look.shot)
        self._looked, self._view = TableView(max(frame.t, 0), frame.size, advice=look.advice), None
        return self._follow(look.shot, look.seen) if look.seen else News()

    def _follow(self, shot: Shot, seen: Observation) -> News:
        self._last, shots, entries = (shot, seen), self._recent.shots, list[Entry]()
        if self._seats and seen.plane != self._plane:
            self._plane = seen.plane
            pixels = {seat: np.multiply(point, self._looked.size) for seat, point in self._seats.items()}
            entries.append(SeatPlaces({seat: place_of(shot.on_table(at)) for seat, at in pixels.items()}))
        news = News()
        for entry in (*entries, *self._steward.touchdowns(self._tracker, shots), seen):
            for listener in self.listeners:
                listener(entry)
            news += self._tracker.update(entry)
        self._steward.note_held(seen.t, self._tracker.feed.tracks.piles.held(HELD_SECONDS))
        return (
            self._with_finishes(news)
            if self._game
            else self._spotter.update(shots, seen.hands, self._steward.held)
        )

    def resume(self, view: TableView, standing: Standing) -> None:
        """Carries on, before the first frame, with a game whose table last looked and stood like this."""
        self._tracker.resume(standing)

    def finish(self) -> News:
        return self._with_finishes(self._tracker.finish())

    def move_pile(self, name: str, point: Point) -> None:
        """Looks for this pile at this pixel from now on."""
        if (place := self.place_at(point)) is not None:
            self._tracker.move_pile(name, place)
            self._view = None

    def place_at(self, point: Point) -> Place | None:
        """Where this pixel is on the table, once that has been seen."""
        return place_of(self._last[0].on_table(np.array(point))) if self._last else None

    def _with_finishes(self, news: News) -> News:
        return news + News(finishes=tuple(self._steward.finishes(news))) if news else news

    def _make_view(self) -> TableView:
        view = replace(self._looked, advice=self._advice())
        return self._with_table(view, *self._last) if self._last else view

    def _with_table(self, view: TableView, shot: Shot, seen: Observation) -> TableView:
        tracker, seats = self._tracker, self._tracker.seats()
        tracks, middle = tracker.feed.tracks.piles, sum(seats.values()) / max(len(seats), 1)

        def player(place: Place, way: complex) -> Player | None:
            return seat_behind(seats, place, way) if tracker.leader else None

        if self._game:
            piles = sorted(named_piles(tracker, shot, seen), key=attrgetter("name"))
        else:
            piles = [
                pile_view(pile, shot, seen) for pile in tracks.piles if pile.has_cards and pile.is_on_table
            ]
        hands = [hand_view(h, player(place_of(h.fingertips), -complex(*h.heading)), shot) for h in seen.hands]
        held = [
            held_view(each, player(middle, each.place - middle), shot) for each in tracks.held(HELD_SECONDS)
        ]
        points = {seat: point_view(place, shot) for seat, place in seats.items()}
        return replace(
            view,
            piles=tuple(piles),
            hands=tuple(hands),
            mirrored=seen.mirrored,
            held=tuple(held),
            seats=points,
        )

    def _advice(self) -> tuple[Advice, ...]:
        advice = self._looked.advice
        if not self._game or not any(self._looked.size):
            return advice
        if (games := self.games_in_view) and self._game.name not in games:
            looks_like = GAMES[games[0]].title if len(games) == 1 else "a slapping game"
            return Advice("other-game", f"This looks like {looks_like}, not {self._game.title}."), *advice
        if self._tracker.leader:
            return advice
        return *advice, Advice("no-table", f"No deal of {self._game.title} is in view.")
