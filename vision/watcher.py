"""Frames in, table events out."""

from functools import lru_cache

import numpy as np

from referee.events import Face
from referee.games import find_game
from vision.detection.detector import Detector
from vision.detection.survey import Outline
from vision.media.decoded import DecodedFrame
from vision.media.frames import Frame, Image
from vision.slaps.races import photo_finish
from vision.table.advice import Adviser
from vision.table.lens import Crop, Lens, Shot
from vision.table.scanner import Scanner
from vision.table.sighting import LOOK_SECONDS, Sighting
from vision.tracking.piles import Pile
from vision.tracking.tracker import Tracker
from vision.view import HandView, News, PileState, PileView, Point, TableView

# Frames are shrunk so that a card is about this long, which is what the surveyor was trained for.
CARD_LENGTH, CARD_LENGTHS, BEARABLE_LENGTHS = 48, (39, 57), (30, 78)
# Until a card is seen, the picture's long side is tried at these sizes in turn.
FIRST_SIDES, FIRST_SIDE_SECONDS = (480, 320, 480, 800), 1.5
LONGEST_SIDE = 960


class TableWatcher:
    """`crop` is the part of the frame to watch. With `swap_sides`, A sits at the top or the right."""

    def __init__(
        self,
        game: str,
        *,
        swap_sides: bool = False,
        crop: Crop | None = None,
        detector: Detector | None = None,
    ) -> None:
        self._game, self._swap_sides, self._crop = find_game(game), swap_sides, crop
        self._detector = detector or Detector.load()
        self._tracker = Tracker(self._game, swap_sides)
        self._adviser = Adviser(self._game)
        self._lens: Lens | None = None
        self._scanner: Scanner | None = None
        self._looked_at = self._prepared_at = self._focused_at = -np.inf
        self._tries = 0
        self._has_measured = False
        self._last: tuple[Shot, Sighting] | None = None
        self._view: TableView | None = TableView(0, (0, 0))
        self._size = 0, 0

    @property
    def found_game(self) -> bool:
        return self._tracker.found_game

    @property
    def view(self) -> TableView:
        if self._view is None:
            self._view = self._make_view()
        return self._view

    def prepare(self, frame: DecodedFrame) -> None:
        """Shrinks a frame that `update` will look at. Another thread may call this, some frames ahead."""
        if frame.t - self._prepared_at >= LOOK_SECONDS:
            self._prepared_at = frame.t
            if lens := self._lens:
                frame.prepare(*lens.whole_size)

    def update(self, frame: Frame) -> News:
        self._adviser.note_frame(frame.t)
        if self._lens is None or frame.size != self._size:
            self._size = frame.size
            self._focus(frame, max(frame.size) / FIRST_SIDES[0])
        assert self._lens and self._scanner
        if frame.t - self._looked_at < LOOK_SECONDS:
            self._lens.skip(frame)
            return News()
        shot, self._looked_at = self._lens.take(frame), frame.t
        if self._lens.lost:
            return News()
        sighting = self._scanner.look(shot)
        if not self._tracker.is_following and (shrink := self._better_shrink(frame, sighting)):
            self._focus(frame, shrink)
            self._has_measured = bool(sighting.cards)
            shot = self._lens.take(frame)
            sighting = self._scanner.look(shot)
        self._last, self._view = (shot, sighting), None
        self._adviser.note_look(shot, sighting)
        if self._adviser.is_blind:
            return News()
        news = self._tracker.update(sighting)
        now = self._tracker.round
        if now and (finish := photo_finish(now, self._lens, self._scanner.survey, sighting.card_length)):
            news += self._tracker.with_finish(finish)
        return news

    def finish(self) -> News:
        return self._tracker.finish()

    def move_pile(self, name: str, point: Point) -> None:
        """Looks for this pile at this pixel from now on."""
        if self._last:
            x, y, _ = np.linalg.solve(self._last[0].to_frame, [*point, 1])
            self._tracker.move_pile(name, np.array([x, y]))
            self._view = None

    def _focus(self, frame: Frame, shrink: float) -> None:
        """Starts afresh on a small picture of another size."""
        shrink = max(shrink, max(frame.size) / LONGEST_SIDE)
        # Exact halvings are much the cheapest.
        halving = 2.0 ** round(np.log2(shrink))
        self._lens = Lens(frame.size, halving if 0.85 < halving / shrink < 1.2 else shrink, self._crop)
        self._scanner = Scanner(self._detector, self._lens)
        self._focused_at = frame.t
        self._tracker.start_afresh()

    def _better_shrink(self, frame: Frame, sighting: Sighting) -> float | None:
        assert self._lens
        waited = frame.t - self._focused_at > FIRST_SIDE_SECONDS
        if any(card.corners and not card.held for card in sighting.cards):
            wanted = max(
                self._lens.shrink * sighting.card_length / CARD_LENGTH, max(frame.size) / LONGEST_SIDE
            )
            # Starting afresh loses a layout, so one that has been found is worth a worse size.
            least, most = BEARABLE_LENGTHS if self._tracker.round else CARD_LENGTHS
            is_off = not least <= CARD_LENGTH * wanted / self._lens.shrink <= most
            return wanted if is_off and (waited or not self._has_measured) else None
        if waited and not (self.found_game or sighting.cards):
            self._tries += 1
            return max(frame.size) / FIRST_SIDES[self._tries % len(FIRST_SIDES)]
        return None

    def _make_view(self) -> TableView:
        assert self._last and self._scanner
        (shot, sighting), now = self._last, self._tracker.round
        piles = now.table.piles if now else []
        hands = []
        for hand in sighting.hands:
            wrist = hand.fingertips - hand.heading * 1.7 * sighting.card_length
            player = now.table.seating.reaching(hand.heading) if now else None
            hands.append(HandView(player, *_points(shot.in_frame(np.array([hand.fingertips, wrist])))))
        names = self._tracker.names
        return TableView(
            shot.t,
            self._size,
            tuple(
                sorted(
                    (
                        _pile_view(names[pile.key], pile, shot)
                        for pile in piles
                        if pile.outline and pile.key in names
                    ),
                    key=lambda view: view.name,
                )
            ),
            tuple(hands),
            self._adviser.advice(now is not None, self._tracker.search.other_game),
            self._scanner.mirrored,
        )


def _pile_view(name: str, pile: Pile, shot: Shot) -> PileView:
    assert pile.outline
    top = next(showing for showing in reversed(pile.showings) if showing.released)
    state = {None: PileState.FACE_UP, Face.DOWN: PileState.FACE_DOWN, Face.EMPTY: PileState.EMPTY}[top.face]
    outline = top.seen.outline if top.seen and not pile.owner else pile.outline
    return PileView(
        name,
        _corners(outline, shot.to_frame.tobytes()),
        state,
        top.card,
        pile.covered or top is not pile.top,  # by a card that is still in the hand
        1.0 if top.face else top.chance,
    )


@lru_cache(maxsize=64)
def _corners(outline: Outline, to_frame: bytes) -> tuple[Point, ...]:
    """Cached, since neither the piles nor the camera often move."""
    matrix = np.frombuffer(to_frame).reshape(3, 3)
    return _points(outline.corners() @ matrix[:2, :2].T + matrix[:2, 2])


def _points(points: Image) -> tuple[Point, ...]:
    return tuple((x, y) for x, y in points.round(1).tolist())
