"""How a highlight looks: the picture, and beside or around it what happened and to whom."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from referee.cards import B, Player
from vision.arrays import Picture
from vision.drawing import marking
from vision.drawing.marking import Colour
from vision.drawing.text_pictures import lettering

FELT: Colour = (15, 19, 8)
PANEL: Colour = (33, 39, 19)
# Everything is laid out in 720ths of the screen's shorter side.
UNITS = 720
SENTENCE_SIZE = 23
# A player's box has three lines, if it is this tall, and else two.
FULL_BOX = 150

Box = tuple[int, int, int, int]  # left, top, width, height
Line = tuple[int, int, int]  # left, top, width


@dataclass(frozen=True)
class Arrangement:
    size: tuple[int, int]
    picture: Box
    heading: Line
    players: tuple[Box, ...]  # of two, the far one first
    sentence: Line
    sentence_lines: int = 5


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


def _arranged(upright: bool, players: int) -> Arrangement:
    """More than two share the column beside the picture, or the rows above and below it."""
    if players == 2:
        return UPRIGHT if upright else WIDE
    if not upright:
        step = min(450 // players, 100)
        boxes = tuple((980, 126 + step * n, 280, step - 6) for n in range(players))
        return replace(WIDE, players=boxes, sentence=(980, 578, 280), sentence_lines=3)
    rows = zip(UPRIGHT.players, ((players + 1) // 2, players // 2), strict=True)
    boxes = tuple(
        (left + (width + 10) * n // count, top, (width + 10) // count - 10, height)
        for (left, top, width, height), count in rows
        for n in range(count)
    )
    return replace(UPRIGHT, players=boxes)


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
    reactions: Mapping[Player, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Slide:
    """A picture, if there is one, and how long it stays on the screen."""

    picture: Picture | None
    billing: Billing
    seconds: float
    heard: float | None = None  # its time in the video, if it is shown at full speed and so with its sound


class Screen:
    def __init__(self, names: Mapping[Player, str], upright: bool, short_side: int, far: Player = B) -> None:
        """Of two players, `far` sits at the top of the picture."""
        self._names = names
        self._seats = (far, far.opponent) if len(names) == 2 else tuple(names)
        self._arrangement = _arranged(upright, len(names))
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

    def show(self, scene: Slide) -> Picture:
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
        name, note = (self._names[player], colour), (billing.notes.get(player, ""), marking.PAPER)
        reaction, score = (
            (each.get(player, ""), marking.MUTED) for each in (billing.reactions, billing.scores)
        )
        x, y, room = box[0] + 22, box[1], box[2] - 36
        half = room // 2
        if box[3] >= FULL_BOX:
            lines = [(name, 0, 4, room, 32), (note, 0, 46, room, 32)]
            lines += [(reaction, 0, 92, room, 19), (score, 0, 118 if reaction[0] else 104, room, 19)]
        else:
            y += (box[3] - 68) // 2
            lines = [(name, 0, 0, half if score[0] else room, 24), (note, 0, 34, half, 22)]
            lines += [(score, half + 8, 8, half, 16), (reaction, half + 8, 40, half, 16)]
        for (text, ink), across, down, line_width, size in lines:
            self._write(
                canvas, text, (x + across, y + down, line_width), size, marking.INK if is_lit else ink
            )

    def _lines(self, sentence: str, width: int) -> list[str]:
        lines = [""]
        # A number stays with its unit.
        for word in re.split(r" (?!ms\b|s\b)", sentence):
            longer = f"{lines[-1]} {word}".strip()
            fits = lettering(longer, SENTENCE_SIZE).shape[1] <= width
            lines[-1:] = [longer] if fits or not lines[-1] else [lines[-1], word]
        most = self._arrangement.sentence_lines
        return lines if len(lines) <= most else [*lines[: most - 1], f"{lines[most - 1]} …"]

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
