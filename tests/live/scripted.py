"""A watcher that follows a script, for tests of everything downstream of the pixels."""

import cv2
import numpy as np

from referee.cards import A, B, card
from referee.events import Deal, Face, Move, Slap, Turn
from vision.media.frames import ImageFrame
from vision.view import FinishFrame, HandView, News, PhotoFinish, PileState, PileView, TableView

NOTICED_AFTER = 0.1
# The hands of one race are reported together.
RACE_SECONDS = 0.25


def cards(names):
    return tuple(map(card, names.split()))


# A plays a 2 on a 4 and takes it back; then each plays fairly.
ROUND = (
    Deal(0.2, A, cards("5H 9C 9D 2S QD"), id="deal-a"),
    Deal(0.2, B, cards("KH JS 9H 9S KC"), id="deal-b"),
    Move(0.6, A, card("4H"), "spit", "C2", id="spit-a"),
    Move(0.7, B, card("TD"), "spit", "C1", id="spit-b"),
    Move(1.4, A, card("2S"), "A4", "C2", id="foul"),
    Move(2.0, A, card("2S"), "C2", "A4", id="back"),
    Move(2.6, B, card("JS"), "B2", "C1", id="jack"),
    Turn(2.9, B, card("7C"), "B2", id="seven"),
    Move(3.3, A, card("QD"), "A5", "C1", id="queen"),
    Turn(3.6, A, card("7D"), "A5", id="seven-a"),
)
# A has two cards, plays both, and two hands land too close together to tell apart.
CLOSE_SLAP = (
    Deal(0.2, A, cards("5H 6C"), id="deal-a"),
    Deal(0.2, B, cards("KH JS 9H 9S KC"), id="deal-b"),
    Move(0.6, B, card("4H"), "spit", "C1", id="spit-b"),
    Move(1.0, A, card("5H"), "A1", "C1", id="five"),
    Move(1.4, A, card("6C"), "A2", "C1", id="six"),
    Slap(2.0, A, "C1", 0.01, id="slap-a"),
    Slap(2.012, B, "C1", 0.01, id="slap-b"),
)

PLACES = {
    **{f"A{n + 1}": (0.26 + 0.12 * n, 0.8) for n in range(5)},
    **{f"B{n + 1}": (0.74 - 0.12 * n, 0.2) for n in range(5)},
    "C1": (0.42, 0.5),
    "C2": (0.58, 0.5),
}


def felt(size=(320, 180)):
    image = np.full((size[1], size[0], 3), (60, 100, 40), np.uint8)
    image[: size[1] // 8] = 200
    return image


def frames(seconds, start=0.0, rate=10):
    return [ImageFrame(start + n / rate, felt()) for n in range(round(seconds * rate) + 1)]


def photo_finish(slaps):
    def frame(t):
        def point(n, distance):
            place = complex(160, 90) + distance * 1j ** (1 + 4 * n / len(slaps))
            return place.real, place.imag

        hands = [
            HandView(slap.player, point(n, 15 + max(slap.t - t, 0) * 500), point(n, 90))
            for n, slap in enumerate(slaps)
        ]
        return FinishFrame(t, cv2.imencode(".jpg", felt())[1].tobytes(), tuple(hands))

    times = [slaps[0].t + (n - 4.5) / 60 for n in range(10 + round(60 * (slaps[-1].t - slaps[0].t)))]
    return PhotoFinish(slaps[0].id, tuple(map(frame, times)), {slap.player: slap.t for slap in slaps})


class ScriptedWatcher:
    """Reports each event just after its time, whatever the frames show."""

    games_in_view, players_in_view = (), 0

    def __init__(self, events=ROUND):
        self.live, self.listeners = False, []
        self._events, self.scripts = events, {}
        self.waiting = list(events)
        self.seen = []
        self.resumed = None
        self.tops = {}
        self.held, self.seats = (), {}
        self.places = dict(PLACES)
        self.view = TableView(0, (320, 180))

    @property
    def found_game(self):
        return bool(self.tops)

    def without_game(self):
        return ScriptedWatcher(())

    def frames_of(self, video, start=0, end=None):
        return video.frames(start, end)

    def update(self, frame):
        self.seen.append(frame.t)
        due = [event for event in self.waiting if event.t + NOTICED_AFTER <= frame.t + 1e-6]
        if any(isinstance(event, Slap) for event in due):
            due = [event for event in self.waiting if event.t <= due[-1].t + RACE_SECONDS]
        self.waiting = self.waiting[len(due) :]
        for event in due:
            self._lay(event)
        piles = tuple(self._pile(name, frame.size) for name in self.places) if self.tops else ()
        self.view = TableView(frame.t, frame.size, piles, held=self.held, seats=self.seats)
        slaps = [event for event in due if isinstance(event, Slap)]
        return News(tuple(due), finishes=(photo_finish(slaps),) if slaps else ())

    def follow(self, game, rules, entries):
        """`scripts` has what it sees as each other game. Otherwise it sees the same again."""
        self.waiting, self.tops = list(self.scripts.get(game, self._events)), {}
        return self.update(ImageFrame(self.view.t, felt(self.view.size)))

    def resume(self, view, standing):
        self.resumed = view, standing
        self.tops = {name: pile.top for name, pile in standing.piles.items()}

    def finish(self):
        return News()

    def move_pile(self, name, point):
        self.places[name] = (point[0] / self.view.size[0], point[1] / self.view.size[1])

    def _lay(self, event):
        if isinstance(event, Deal):
            self.tops |= {f"{event.player}{n + 1}": top for n, top in enumerate(event.cards)}
        elif isinstance(event, Move):
            self.tops |= {event.source: Face.DOWN, event.target: event.card}
        elif isinstance(event, Turn):
            self.tops[event.pile] = event.card

    def _pile(self, name, size):
        x, y = self.places[name]
        corners = [(x + dx, y + dy) for dx, dy in ((-0.04, -0.1), (0.04, -0.1), (0.04, 0.1), (-0.04, 0.1))]
        outline = tuple((x * size[0], y * size[1]) for x, y in corners)
        top = self.tops.get(name, Face.EMPTY)
        state = {Face.EMPTY: PileState.EMPTY, Face.DOWN: PileState.FACE_DOWN}.get(top, PileState.FACE_UP)
        return PileView(name, outline, state, None if isinstance(top, Face) else top, False, 0.99)
