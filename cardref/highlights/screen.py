"""How a highlight looks: the picture, and beside or around it what happened and to whom."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import cv2
import numpy as np

from referee.cards import B, Player
from vision.arrays import Picture
from vision.drawing import marking
from vision.drawing.lettering import lettering
from vision.drawing.marking import Colour

FELT: Colour = (15, 19, 8)
PANEL: Colour = (33, 39, 19)
# Everything is laid out in 720ths of the screen's shorter side.
UNITS = 720
SENTENCE_SIZE, SENTENCE_LINES = 23, 5

Box = tuple[int, int, int, int]  # left, top, width, height
Line = tuple[int, int, int]  # left, top, width


@dataclass(frozen=True)
class Arrangement:
    size: tuple[int, int]
    picture: Box
    heading: Line
    players: tuple[Box, Box]  # the far one first
    sentence: Line


WIDE = Arrangement(
    (1280, 720),
    picture=(0, 0, 960, 720),
    heading=(980, 24, 280),
    players=((980, 150, 280, 150), (980, 316, 280, 150)),
    sentence=(980, 490, 280),
)
UPRIGHT = Arrangement(
    (720, 1280),
    picture=(0, 330, 720, 540),
    heading=(30, 46, 660),
    players=((30, 164, 660, 150), (30, 886, 660, 150)),
    sentence=(30, 1060, 660),
)


@dataclass(frozen=True)
class Billing:
    """The words of one shot. A player in `lit` is picked out in their own colour."""

    heading: str
    colour: Colour
    subheading: str = ""
    sentence: str = ""
    notes: Mapping[Player, str] = field(default_factory=dict)
    scores: Mapping[Player, str] = field(default_factory=dict)
    lit: tuple[Player, ...] = ()


@dataclass(frozen=True)
class Scene:
    """A picture, if there is one, and how long it stays on the screen."""

    picture: Picture | None
    billing: Billing
    seconds: float


class Screen:
    def __init__(self, names: Mapping[Player, str], upright: bool, short_side: int, far: Player = B) -> None:
        """`far` sits at the top of the picture."""
        self._names, self._seats = names, (far, far.opponent)
        self._arrangement = UPRIGHT if upright else WIDE
        self._scale = short_side / UNITS
        width, height = self._arrangement.size
        self.size = self._pixels(width), self._pixels(height)
        #: The size of the picture's place.
        self.room = self._pixels(self._arrangement.picture[2]), self._pixels(self._arrangement.picture[3])
        self._drawn: tuple[Billing, Picture] | None = None

    def fitting(self, size: tuple[int, int]) -> tuple[int, int]:
        """The size at which a picture of this one fills its place."""
        scale = min(self.room[0] / size[0], self.room[1] / size[1])
        return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)

    def show(self, scene: Scene) -> Picture:
        if self._drawn is None or self._drawn[0] != scene.billing:
            self._drawn = scene.billing, self._words(scene.billing)
        canvas = self._drawn[1].copy()
        left, top, width, height = map(self._pixels, self._arrangement.picture)
        if scene.picture is None:
            middle = self._arrangement.picture[1] + self._arrangement.picture[3] // 2
            box = (60, middle - 70, self._arrangement.picture[2] - 120)
            self._write(canvas, scene.billing.heading, box, 96, scene.billing.colour, centred=True)
            return canvas
        across, down = self.fitting((scene.picture.shape[1], scene.picture.shape[0]))
        left, top = left + (width - across) // 2, top + (height - down) // 2
        canvas[top : top + down, left : left + across] = cv2.resize(scene.picture, (across, down))
        return canvas

    def _words(self, billing: Billing) -> Picture:
        canvas = np.full((self.size[1], self.size[0], 3), FELT, np.uint8)
        left, top, width = self._arrangement.heading
        self._write(canvas, billing.heading, (left, top, width), 46, billing.colour)
        self._write(canvas, billing.subheading, (left, top + 64, width), 24, marking.MUTED)
        for player, box in zip(self._seats, self._arrangement.players, strict=True):
            self._player(canvas, player, box, billing)
        left, top, width = self._arrangement.sentence
        for number, line in enumerate(self._lines(billing.sentence, width)):
            self._write(canvas, line, (left, top + 32 * number, width), SENTENCE_SIZE, marking.PAPER)
        credit = (left, self._arrangement.size[1] - 44, width)
        self._write(canvas, "refereed by cardref", credit, 17, marking.BRASS)
        return canvas

    def _player(self, canvas: Picture, player: Player, box: Box, billing: Billing) -> None:
        left, top, width, height = map(self._pixels, box)
        colour, is_lit = marking.PLAYER_COLOURS[player], player in billing.lit
        canvas[top : top + height, left : left + width] = colour if is_lit else PANEL
        canvas[top : top + height, left : left + self._pixels(6)] = colour
        lines = (
            (self._names[player], 8, 34, colour),
            (billing.notes.get(player, ""), 54, 36, marking.PAPER),
            (billing.scores.get(player, ""), 108, 22, marking.MUTED),
        )
        for text, down, size, ink in lines:
            self._write(
                canvas, text, (box[0] + 22, box[1] + down, box[2] - 36), size, marking.INK if is_lit else ink
            )

    def _lines(self, sentence: str, width: int) -> list[str]:
        lines = [""]
        # A number stays with its unit.
        for word in re.split(r" (?!ms\b|s\b)", sentence):
            longer = f"{lines[-1]} {word}".strip()
            fits = lettering(longer, SENTENCE_SIZE).shape[1] <= width
            lines[-1:] = [longer] if fits or not lines[-1] else [lines[-1], word]
        return (
            lines
            if len(lines) <= SENTENCE_LINES
            else [*lines[: SENTENCE_LINES - 1], f"{lines[SENTENCE_LINES - 1]} …"]
        )

    def _write(
        self, canvas: Picture, text: str, box: Line, size: int, ink: Colour, centred: bool = False
    ) -> None:
        """One line, made smaller if it would not fit."""
        left, top, width = map(self._pixels, box)
        cover = lettering(text, max(self._pixels(size), 1))
        if cover.shape[1] > width:
            height = max(round(cover.shape[0] * width / cover.shape[1]), 1)
            top += (cover.shape[0] - height) // 2
            cover = cv2.resize(cover, (width, height), interpolation=cv2.INTER_AREA)
        paint(canvas, cover, left + (width - cover.shape[1]) // 2 * centred, top, ink)

    def _pixels(self, units: int) -> int:
        return round(units * self._scale)


def paint(canvas: Picture, cover: Picture, left: int, top: int, ink: Colour) -> None:
    """Lays lettering over whatever is there."""
    area = canvas[top : top + cover.shape[0], left : left + cover.shape[1]]
    share = cover[: area.shape[0], : area.shape[1], None] / 255
    area[:] = area * (1 - share) + np.array(ink) * share
