"""The faces of cards: a printed deck as it is, or a new deck put together from parts of several."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from datasets.art import Art
from datasets.backs import random_back
from datasets.chance import Colour, any_colour, log_uniform, near, pick
from datasets.glyphs import foreign_letters, letter, penned_ranks, penned_suits, typeset_ranks
from datasets.printed import HEIGHT, SUITS, WIDTH, PrintedDeck
from datasets.prints import pattern
from datasets.sprites import filled, rounded, stamp
from datasets.tables import write_text
from vision.media.frames import Image

JOKER = "joker"
COURTS = "JQK"
Rectangle = tuple[float, float, float, float]  # centre x, centre y, width, height

# The top half of each card's pips, from -1 to 1 across and down; the rest is the same upside down.
_TOP, _CORNERS, _CENTRE = [(0.0, -1.0)], [(-1.0, -1.0), (1.0, -1.0)], [(0.0, 0.0)]
_SIX, _EIGHT = [*_CORNERS, (-1.0, 0.0), (1.0, 0.0)], [*_CORNERS, (-1.0, -0.33), (1.0, -0.33)]
_PIPS = {
    "2": _TOP, "3": _TOP + _CENTRE, "4": _CORNERS, "5": _CORNERS + _CENTRE, "6": _SIX,
    "7": [*_SIX, (0.0, -0.5)], "8": [*_SIX, (0.0, -0.5)], "9": _EIGHT + _CENTRE, "T": [*_EIGHT, (0.0, -0.66)],
}  # fmt: skip


@dataclass(frozen=True)
class Index:
    rank: Rectangle
    suit: Rectangle

    def across(self) -> "Index":
        """The same index in the other top corner."""
        return Index((WIDTH - self.rank[0], *self.rank[1:]), (WIDTH - self.suit[0], *self.suit[1:]))

    def opposite(self) -> "Index":
        rank, suit = ((WIDTH - x, HEIGHT - y, w, h) for x, y, w, h in (self.rank, self.suit))
        return Index(rank, suit)


@dataclass(frozen=True)
class PrintedFace:
    image: Image  # BGRA
    indices: tuple[Index, ...]


@dataclass
class DeckStyle:
    """One deck's look. Lengths are pixels of the 250 by 350 card."""

    art: Art
    seed: int
    ranks: dict[str, Image]
    suits: dict[str, Image]
    pips: dict[str, Image]
    inks: dict[str, Colour]
    paper: Colour
    rank_height: float
    squeeze: float
    suit_height: float
    gap: float
    margins: tuple[float, float]
    four_indices: bool
    pictures: PrintedDeck | None
    as_printed: bool = False
    letters: dict[str, str] = field(default_factory=dict)  # by rank, where they are not the English ones
    courts: str = COURTS  # whose pictures the jack, the queen and the king have
    _faces: dict[str, PrintedFace] = field(default_factory=dict)

    @classmethod
    def random(cls, art: Art, rng: Generator) -> "DeckStyle":
        decks = list(art.decks.values())
        source = rng.random()
        if decks and source < 0.36:
            ranks, squeeze = pick(rng, decks).ranks, rng.uniform(0.85, 1.2)
        elif source < 0.68:
            ranks = typeset_ranks(pick(rng, [None, *art.fonts]))
            squeeze = rng.uniform(0.48, 0.72) * ranks["8"].shape[0] / ranks["8"].shape[1]
        else:
            ranks, squeeze = penned_ranks(rng), 1.0
        suits = pips = penned_suits(rng)
        if decks and rng.random() < 0.8:
            pips, suits = pick(rng, decks).pips, pick(rng, decks).suits
            suits = pips if rng.random() < 0.6 else suits
        black = near(rng, (rng.uniform(5, 55),) * 3, 4)
        red = (rng.uniform(10, 75), rng.uniform(10, 70), rng.uniform(165, 250))
        inks = {"S": black, "C": black, "H": red, "D": red}
        if rng.random() < 0.04:
            inks |= {"C": near(rng, (50, 135, 20), 12), "D": near(rng, (190, 80, 20), 12)}
        height = rng.uniform(50, 72) if rng.random() < 0.14 else rng.uniform(27, 48)
        return cls(
            art, int(rng.integers(2**31)), ranks, suits, pips, inks,
            paper=(rng.uniform(228, 255), rng.uniform(244, 255), rng.uniform(248, 255)),
            rank_height=height, squeeze=squeeze, suit_height=height * rng.uniform(0.55, 0.95),
            gap=height * rng.uniform(0.05, 0.3), margins=(rng.uniform(4, 15), rng.uniform(8, 22)),
            four_indices=rng.random() < 0.25, pictures=pick(rng, decks) if decks else None,
            as_printed=bool(decks) and rng.random() < 0.15,
        )  # fmt: skip

    @classmethod
    def printed(cls, art: Art, name: str, rng: Generator) -> "DeckStyle":
        """One of the art folder's decks, unchanged but for a drawn back."""
        style = cls.random(Art(), rng)
        style.pictures, style.as_printed = art.decks[name], True
        return style

    def translated(self, rng: Generator, letters: str) -> "DeckStyle":
        """The same deck with other letters for the ace, jack, queen and king, parted by spaces."""
        by_rank = {rank: new for rank, new in zip("AJQK", letters.split(), strict=True) if new != rank}
        glyphs = foreign_letters(rng, self.art.fonts, by_rank.values())
        (height, width), ranks = self.ranks["8"].shape, dict(self.ranks)
        for rank, text in by_rank.items():
            wider = 0.65 if text == "1" else 1.12 if len(text) == 1 else 1.6
            size = round(width * wider * rng.uniform(0.88, 1.15)), height
            ranks[rank] = cv2.resize(glyphs[text], size, interpolation=cv2.INTER_AREA)
        return replace(self, ranks=ranks, letters=by_rank, as_printed=False, _faces={})

    @cached_property
    def back(self) -> Image:
        return self._cut(random_back(self.art, np.random.default_rng(self.seed)))

    def face(self, name: str) -> PrintedFace:
        """`name` is a card such as "TH", or JOKER."""
        if name not in self._faces:
            if name == JOKER:
                self._faces[name] = PrintedFace(self._cut(self._joker()), ())
            elif self.as_printed and self.pictures:
                self._faces[name] = self._printed_face(self.pictures, name)
            else:
                self._faces[name] = self._composed_face(name)
        return self._faces[name]

    def _printed_face(self, deck: PrintedDeck, name: str) -> PrintedFace:
        boxes = deck.rank_boxes[name], deck.suit_boxes[name[1]]
        rank, suit = ((x + w / 2, y + h / 2, w, h) for x, y, w, h in boxes)
        tops = [Index(rank, suit), Index(rank, suit).across()][: 1 + deck.has_four_indices]
        return PrintedFace(self._cut(deck.face(name)), (*tops, *(top.opposite() for top in tops)))

    def _composed_face(self, name: str) -> PrintedFace:
        rank, suit = name[0], name[1]
        glyph, eight = self.ranks[rank], self.ranks["8"].shape
        scale = self.rank_height / eight[0]
        size = glyph.shape[1] * scale * self.squeeze, min(glyph.shape[0] * scale, self.rank_height * 1.2)
        suit_width = self.suit_height * self.suits[suit].shape[1] / self.suits[suit].shape[0]
        column = max(eight[1] / eight[0] * self.rank_height * self.squeeze * 1.2, self.suit_height * 0.9)
        x, top = self.margins[0] + column / 2, self.margins[1]
        index = Index(
            (max(x, size[0] / 2 + 3), top + size[1] / 2, *size),
            (x, top + size[1] + self.gap + self.suit_height / 2, suit_width, self.suit_height),
        )
        image = self._body(name, self.margins[0] + column)
        tops = [index, index.across()][: 1 + self.four_indices]
        for _ in range(2):
            for corner in tops:
                for ink, (x, y, width, height) in ((glyph, corner.rank), (self.suits[suit], corner.suit)):
                    image[: int(y + height / 2 + 3), max(int(x - width / 2 - 2), 0) : int(x + width / 2 + 2)][
                        max(int(y - height / 2 - 1), 0) :
                    ] = 255
                    stamp(image, ink, (x, y), (width, height), self.inks[suit])
            image = cv2.flip(image, -1)
        return PrintedFace(self._cut(image), (*tops, *(top.opposite() for top in tops)))

    @cached_property
    def lettering_font(self) -> Path | None:
        return pick(np.random.default_rng(self.seed), [None, *self.art.fonts])

    def _body(self, name: str, inset: float) -> Image:
        """Pips or a picture, which start about `inset` from the card's sides."""
        rank, suit = name[0], name[1]
        rng = np.random.default_rng(self.seed)
        image = filled(WIDTH, HEIGHT, (255, 255, 255))
        pip, ink = self.pips[suit], self.inks[suit]
        pip_width = min((WIDTH - 2 * inset) * rng.uniform(0.24, 0.34), 58)
        pip_size = pip_width, pip_width * rng.uniform(1.05, 1.3)
        reach = WIDTH / 2 - inset - pip_width / 2 - rng.uniform(-3, 12)
        drop = min(HEIGHT / 2 - pip_size[1] / 2 - rng.uniform(22, 48), reach * 2.6)
        if rank in _PIPS:
            for across, down in _PIPS[rank]:
                stamp(image, pip, (WIDTH / 2 + across * reach, HEIGHT / 2 + down * drop), pip_size, ink)
                if down and (rank != "7" or across):
                    at = WIDTH / 2 + across * reach, HEIGHT / 2 - down * drop
                    stamp(image, cv2.flip(pip, 0), at, pip_size, ink)
        elif rank == "A" and (suit != "S" or not self.pictures or rng.random() < 0.5):
            grow = rng.uniform(1.5, 2.8) if suit == "S" else rng.uniform(1, 1.5)
            stamp(image, pip, (WIDTH / 2, HEIGHT / 2), (pip_size[0] * grow, pip_size[1] * grow), ink)
            if suit == "S":
                write_text(self.art, rng, image[250:310, 70:180], 11, ink)
        elif self.pictures:
            shrink = float(np.clip((WIDTH - 2 * inset) / rng.uniform(165, 190), 0.55, 1))
            artwork = self.pictures.artwork(rank.translate(str.maketrans(COURTS, self.courts)) + suit)
            zoom = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), 0, shrink)
            image = cv2.warpAffine(artwork, zoom, (WIDTH, HEIGHT), borderValue=(255, 255, 255))
        else:
            _draw_court(np.random.default_rng([self.seed, ord(rank), ord(suit)]), image, int(inset) + 3)
            for _ in range(2):
                stamp(image, pip, (inset + 8 + pip_width / 2, 68), pip_size, ink)
                image = cv2.flip(image, -1)
        if rank in _PIPS and self.rank_height > 50 and rng.random() < 0.6:
            corner = np.array([reach + pip_width / 2 + 5, drop + pip_size[1] / 2 + 8])
            centre = np.array([WIDTH / 2, HEIGHT / 2])
            cv2.rectangle(
                image,
                (centre - corner).astype(int).tolist(),
                (centre + corner).astype(int).tolist(),
                (90, 60, 40),
            )
        return image

    def _joker(self) -> Image:
        rng = np.random.default_rng(self.seed)
        image, ink = self._body("J" + pick(rng, SUITS), 48), self.inks[pick(rng, SUITS)]
        height = log_uniform(rng, 17, 32)
        for _ in range(2):
            image[:190, :40] = 255
            for row, character in enumerate("JOKER"):
                glyph = letter(self.lettering_font, character)
                stamp(image, glyph, (21, 12 + (row + 0.5) * height * 1.15), (height * 0.7, height), ink)
            image = cv2.flip(image, -1)
        return image

    def _cut(self, image: Image) -> Image:
        """Prints on this deck's paper and rounds the corners."""
        return rounded(cv2.transform(image, np.diag(self.paper) / 255), 9 + self.seed % 10)


def _draw_court(rng: Generator, image: Image, inset: int) -> None:
    """A two-headed figure in patterned robes."""
    robes = [(40, 40, 200), (150, 70, 30), (40, 200, 240), (25, 25, 25), any_colour(rng)]
    for half_width, top in ((WIDTH // 2 - inset, 105), ((WIDTH // 2 - inset) // 2, 95)):
        robe = np.zeros((HEIGHT, WIDTH), np.uint8)
        cv2.ellipse(robe, (WIDTH // 2, HEIGHT // 2), (half_width, HEIGHT // 2 - top), 0, 0, 360, 255, -1)
        ground, trim = rng.permutation(len(robes))[:2]
        cv2.copyTo(pattern(rng, WIDTH, HEIGHT, robes[ground], robes[trim], rng.uniform(10, 24)), robe, image)
    cv2.circle(image, (WIDTH // 2 + 10, 80), 24, (185, 210, 245), -1, cv2.LINE_AA)
    cv2.circle(image, (WIDTH // 2 + 10, 80), 24, (110, 60, 30), 2, cv2.LINE_AA)
    cv2.rectangle(image, (WIDTH // 2 - 16, 38), (WIDTH // 2 + 38, 64), pick(rng, robes), -1)
    cv2.rectangle(image, (inset, 32), (WIDTH - inset, HEIGHT), (110, 60, 30), 2)
    image[HEIGHT // 2 :] = image[: HEIGHT // 2][::-1, ::-1]
