"""A rendered game: its frames, its record and the right verdicts."""

import json
import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import av
import cv2
import numpy as np

from datasets.art import Art
from datasets.games.camera import SWING_SECONDS, PinholeCamera
from datasets.games.hands import Activity
from datasets.games.looks import Looks
from datasets.games.malice import play_malice
from datasets.games.motion import AIR, Pose
from datasets.games.obstacles import plan_obstacles
from datasets.games.painter import HAND_HEIGHT, Painter
from datasets.games.slapping import play_slapping
from datasets.games.speed_script import play_speed
from datasets.games.spit import play_spit
from datasets.games.variations import MALICE, SLAPPING, SPEED, SPIT, Settings
from referee.events import Event
from referee.judging import judge_record
from referee.record import read_record
from referee.verdicts import Kind
from vision.media.frames import Frame, Image, ImageFrame

SCRIPTS = {SPIT: play_spit, MALICE: play_malice, SPEED: play_speed, **dict.fromkeys(SLAPPING, play_slapping)}
TAIL_SECONDS = 2.0
LAST_CARDS_SECONDS = 4.0
# Nobody could be expected to judge a move that began before the recording, or was cut off by its end.
JOINING_SECONDS, LEAVING_SECONDS = 2.5, 1.0
# Nor to call a stall that the next move ends within this time.
BRIEF_STALL_SECONDS = 1.5
ONE_PILE = 0.5  # card heights between two cards
FOREARM = 3.5  # card heights from the fingertips, as a camera sees it
Point = tuple[float, float]  # in the frame's pixels


class TrueHand(NamedTuple):
    player: str
    fingertips: Point  # may be outside the picture
    elbow: Point
    activity: Activity
    plays: bool  # the player's other hand holds cards, or rests


class TrueTop(NamedTuple):
    name: str | None  # None if it is face down
    middle: Point


class _PaintedFrame:
    """It is painted only if it is looked at, which most frames are not."""

    def __init__(self, t: float, size: tuple[int, int], paint: Callable[[], Image]) -> None:
        self.t, self.size, self._paint = t, size, paint

    @cached_property
    def _painted(self) -> ImageFrame:
        return ImageFrame(self.t, self._paint())

    def image(self) -> Image:
        return self._painted.image()

    def resized(self, width: int, height: int) -> Image:
        return self._painted.resized(width, height)

    def crop(self, x0: int, y0: int, x1: int, y1: int) -> Image:
        return self._painted.crop(x0, y0, x1, y1)

    def warped(self, to_frame: Image, size: tuple[int, int]) -> Image:
        return self._painted.warped(to_frame, size)


class RenderedGame:
    """The same settings and art always give the same game. Times are seconds from the first frame."""

    def __init__(self, settings: Settings, art: Art | None = None, looks: Looks | None = None) -> None:
        self.settings = settings
        self._art, self._looks = art or Art(), looks
        self._stage = stage = SCRIPTS[settings.game](settings)
        bearings = {seat.player: seat.bearing for seat in stage.seats}
        stage.obstacles = plan_obstacles(
            settings, bearings, stage.row_distance, stage.dealt_at, stage.free_at
        )
        self._lines = sorted(stage.lines, key=lambda line: line[0])
        share = np.random.default_rng([settings.seed, 6]).uniform(0.2, 0.6)
        self._start = {
            "swung-in": -SWING_SECONDS - 0.7,
            "dealing": 0.0,
            "dealt": stage.dealt_at + 0.5,
            "mid-round": stage.dealt_at + share * (stage.first_round_ends - stage.dealt_at),
            "last-cards": max(stage.dealt_at + 0.5, stage.first_round_ends - LAST_CARDS_SECONDS),
        }[settings.start]
        self._joins_late = self._start > stage.dealt_at + 0.5
        self.seconds = min(self._lines[-1][0] + TAIL_SECONDS - self._start, settings.seconds or math.inf)
        self._camera = PinholeCamera(stage, self._start, self._start + self.seconds)

    def frames(self, start: float = 0, end: float = math.inf) -> Iterator[Frame]:
        # A painter holds tens of megabytes, which should go when the last frame has been taken.
        fps, painter = self.settings.fps, self._new_painter()
        for number in range(math.ceil(start * fps), math.ceil(min(end, self.seconds) * fps)):
            yield _PaintedFrame(
                number / fps, self.settings.size, partial(painter.paint, self._start + number / fps)
            )

    def table_to_picture(self, t: float) -> Image:
        """The 3 by 3 matrix from places on the table to pixels, shake included."""
        return self._to_picture(t)[:, [0, 1, 3]]

    def picture(self, t: float) -> Image:
        return self._painter.paint(self._start + t)

    def places(self, t: float = 0) -> dict[str, Point]:
        """The middle of each pile's place: `C1`, `A3`, and `A spit`, `A payoff` or `A hand` for a pack."""
        piles = {pile.name: pile for pile in self._stage.centre}
        for seat in self._stage.seats:
            piles |= {pile.name: pile for pile in seat.row}
            piles[f"{seat.player} {seat.reserve.name}"] = seat.reserve
        piles |= self._stage.named_piles
        spots = [pile.spot_at(self._start + t) for pile in piles.values()]
        return dict(zip(piles, self._in_frame(spots, t), strict=True))

    def seats(self, t: float = 0) -> dict[str, Point]:
        """A point on the table in front of each player."""
        seats = self._stage.seats
        spots = [seat.place(0, self._stage.row_distance + 1) for seat in seats]
        return dict(zip((seat.player for seat in seats), self._in_frame(spots, t), strict=True))

    def hands(self, t: float) -> list[TrueHand]:
        """Both hands of each player, always in the same order."""
        now, hands = self._start + t, self._stage.hands
        poses = [hand.track.at(now).pose.shifted(*hand.track.wobble(now)) for hand in hands]
        tips = self._in_frame([pose._replace(lift=pose.lift + HAND_HEIGHT) for pose in poses], t)
        elbows = [hand.along_arm(pose, -FOREARM) for hand, pose in zip(hands, poses, strict=True)]
        playing = [seat.hand for seat in self._stage.seats]
        return [
            TrueHand(hand.player, tip, elbow, hand.activity(now), hand in playing)
            for hand, tip, elbow in zip(hands, tips, self._in_frame(elbows, t), strict=True)
        ]

    def tops(self, t: float) -> list[TrueTop]:
        """The top card of each pile that lies on the table."""
        moments = ((piece.track.at(self._start + t), piece.name) for piece in self._stage.pieces)
        lying = [(moment, name) for moment, name in moments if moment.layer < AIR and not moment.pose.lift]
        above, tops = list[Pose](), list[tuple[Pose, str]]()
        for (pose, _, _), name in sorted(lying, key=lambda each: -each[0].layer):
            if all(pose.distance(other) > ONE_PILE for other in reversed(above)):
                tops.append((pose, name))
            above.append(pose)
        middles = self._in_frame([pose for pose, _ in tops], t) if tops else []
        return [
            TrueTop(name if pose.face > 0.5 else None, at)
            for (pose, name), at in zip(tops, middles, strict=True)
        ]

    def _in_frame(self, poses: list[Pose], t: float) -> list[Point]:
        seen = np.array([(p.x, p.y, p.lift, 1) for p in poses]) @ self._to_picture(t).T
        return [(x / depth, y / depth) for x, y, depth in seen.tolist()]

    def _to_picture(self, t: float) -> Image:
        shake = np.vstack([self._camera.shake(self._start + t), (0, 0, 1)])
        return np.asarray(shake @ self._camera.matrix(self._start + t))

    @cached_property
    def record(self) -> str:
        """What the recording shows, as the text of a .game file."""
        lines = [(max(t - self._start, 0), line) for t, line in self._lines]
        if self._joins_late:
            piles = [(pile.name, pile) for pile in self._stage.centre]
            for seat in self._stage.seats:
                piles += [(pile.name, pile) for pile in seat.row]
                if self.settings.game == MALICE:
                    piles.append((f"{seat.player} payoff", seat.reserve))
            seen = [(0.0, f"see {name} {pile.showing(self._start)}") for name, pile in piles]
            lines = seen + [(t, line) for t, line in lines if t > 0]
        # A typed record is judged as complete, and as dealt from the left.
        reversed_rows = self.settings.game == SPIT and any(self.settings.dealt_from_right)
        shown = [(t, line) for t, line in lines if t < self.seconds]
        return self._text(shown, camera=self._joins_late or reversed_rows)

    @cached_property
    def events(self) -> tuple[Event, ...]:
        return tuple(read_record(self.record).events)

    @property
    def slaps(self) -> list[tuple[float, str]]:
        """When each hand came down and whose it was, in order even where the record's times are equal."""
        slaps = [(t - self._start, line.split()[1]) for t, line in self._lines if line.startswith("slap")]
        return [(t, player) for t, player in slaps if 0 <= t < self.seconds]

    @cached_property
    def truth(self) -> list[dict[str, Any]]:
        """The referee's verdicts on the whole game, as far as the recording shows them.

        A verdict marked `optional` is right if given, and no miss if not.
        """
        truth = []
        lines = [(t, self._as_dealt_from_left(line)) for t, line in self._lines]
        for verdict in judge_record(read_record(self._text(lines))).verdicts:
            t = verdict.t - self._start
            if not 0 <= t < self.seconds:
                continue
            fields = verdict.to_json() | {"t": round(t, 3)}
            if verdict.pile:
                fields["pile"] = self._as_dealt_from_left(verdict.pile)
            for name in ("sentence", "confidence", "id", "events", *["cards"] * self._joins_late):
                fields.pop(name, None)
            brief = verdict.kind is Kind.STALL and any(
                0.002 < when - verdict.t < BRIEF_STALL_SECONDS for when, _ in self._lines
            )
            if brief or t > self.seconds - LEAVING_SECONDS or (self._joins_late and t < JOINING_SECONDS):
                fields["optional"] = True
            truth.append(fields)
        return truth

    def write(self, video: Path, quality: int = 23, preset: str = "veryfast") -> None:
        """Writes H.264 at this constant rate factor, with the .game and .truth.jsonl beside it."""
        setup = {"game": self.settings.game, "rules": self.settings.rules}
        truth = "".join(json.dumps(line) + "\n" for line in [setup, *self.truth])
        video.with_suffix(".truth.jsonl").write_text(truth, encoding="utf-8", newline="\n")
        video.with_suffix(".game").write_text(self.record, encoding="utf-8", newline="\n")
        self.film(video, quality=quality, preset=preset)

    def film(
        self,
        video: Path,
        start: float = 0,
        end: float = math.inf,
        quality: int = 23,
        preset: str = "veryfast",
    ) -> None:
        rate = Fraction(self.settings.fps).limit_denominator(1001)
        with av.open(str(video), "w", options={"movflags": "faststart"}) as container:
            options = {"crf": str(quality), "preset": preset, "colorspace": "smpte170m"}
            stream = container.add_stream("libx264", rate, options)
            assert isinstance(stream, av.VideoStream)
            stream.codec_context.width, stream.codec_context.height = self.settings.size
            for frame in self.frames(start, end):
                planes: Image = cv2.cvtColor(frame.image(), cv2.COLOR_BGR2YUV_I420)
                container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, format="yuv420p")))
            container.mux(stream.encode())

    @cached_property
    def _painter(self) -> Painter:
        return self._new_painter()

    def _new_painter(self) -> Painter:
        return Painter(self._stage, self._camera, self._looks or Looks.random(self._art, self.settings))

    def _as_dealt_from_left(self, line: str) -> str:
        """Reverses the rows that were dealt from the right, so that the referee knows each pile's size."""
        words = line.split()
        for player, reverse in zip("AB", self.settings.dealt_from_right, strict=True):
            if not reverse or self.settings.game != SPIT:
                continue
            if words[:2] == ["deal", player]:
                words[2:] = words[:1:-1]
            opposite = {f"{player}{number}": f"{player}{6 - number}" for number in range(1, 6)}
            words = [opposite.get(word, word) for word in words]
        return " ".join(words)

    def _text(self, lines: list[tuple[float, str]], camera: bool = False) -> str:
        settings = self.settings
        head = [f"game {settings.game}", *(f"rule {name} {value}" for name, value in settings.rules.items())]
        if camera:
            head.append("source camera")
        if settings.cards:
            head.append(" ".join(["cards", *map(str, settings.cards)]))
        return "".join(f"{line}\n" for line in head + [f"{t:.3f} {line}" for t, line in lines])
