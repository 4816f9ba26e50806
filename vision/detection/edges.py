"""Whether something is shaped like a card: four straight edges, with something else beyond each."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision.arrays import Numbers, Picture

# A close-up is this size, with the supposed card lying along it, this large, in its middle.
CLOSE_UP, CARD = (144, 112), (96, 66)
# Pixels: how far from the supposed side an edge is looked for, and how far off it each end may lean.
REACH, LEAN = 11, 6
# Corners are round, so only the middle of a side counts.
SIDE_SHARE = 0.76
# An edge must run along all but this share of its side. A finger or a coin may lie on the rest.
BROKEN_SHARE = 0.2
# Colour levels, for paper as bright as 200.
LEAST_STEP, LEAST_UNLIKENESS = 14.0, 14.0
SHARP_SHARE = 0.5
# Pixels past a corner at which an edge is looked for, and the share of its step that must be left there.
PAST_CORNER, OVERRUN_SHARE = np.arange(6, 22, 3), 0.3
# Levels. A fanned pile on a plaid has sides that run on too, but it has print, which no check has.
FAINTEST_PRINT = 10
SAME_COLOUR, DARKEST_CLOTH = 16, 50


@dataclass(frozen=True)
class Edges:
    """Of a close-up. The sides are the top, the bottom, the left and the right."""

    steps: Numbers  # how plain the best straight edge near each side is
    unlikeness: Numbers  # how unlike what lies inside is to what lies beyond it
    length: float  # between the edges, over the supposed length
    width: float
    see_through: float  # the share of the inside that has the colour of what lies around
    overruns: int  # how many of the sides' eight ends run on past their corner, if it is blank inside

    def plain(self, paper_level: float) -> Numbers:
        """Whether each side has an edge."""
        gain = 200 / paper_level
        return (self.steps * gain > LEAST_STEP) & (self.unlikeness * gain > LEAST_UNLIKENESS)

    @property
    def is_of_a_grid(self) -> bool:
        """A card's sides end at its corners, but for the four ends that run on in a tidy row."""
        return self.overruns > 4

    @property
    def sharp_sides(self) -> int:
        """How many change colour mostly at one straight line, as nothing round or leafy does."""
        return int(np.sum(self.steps > SHARP_SHARE * np.maximum(self.unlikeness, LEAST_UNLIKENESS)))


def find_edges(close_up: Picture) -> Edges:
    picture = cv2.GaussianBlur(close_up.astype(np.float32), (3, 3), 0)
    turned = picture.transpose(1, 0, 2)
    length, width = CARD
    sides = [_side(each, width, length) for each in (picture, picture[::-1])]
    sides += [_side(each, length, width) for each in (turned, turned[::-1])]
    steps, unlikeness, insets, beyond, overruns = map(np.array, zip(*sides, strict=True))
    shares = 1 - insets[2:].sum() / length, 1 - insets[:2].sum() / width
    see_through = _see_through(picture, beyond[unlikeness.argmax()])
    x, y = np.subtract(CLOSE_UP, np.multiply(CARD, 0.6)).astype(int) // 2
    is_blank = picture[y:-y, x:-x, 1].std() < FAINTEST_PRINT
    return Edges(steps, unlikeness, *shares, see_through, int(overruns.sum() * is_blank))


def _see_through(picture: Picture, cloth: Numbers) -> float:
    """Cloth shows in and between letters. Black cloth cannot be told from ink."""
    x, y = np.subtract(CLOSE_UP, CARD) // 2 + 6
    is_cloth = np.abs(picture[y:-y:2, x:-x:2] - cloth).max(axis=2) < SAME_COLOUR
    return float(is_cloth.mean()) if cloth.max() > DARKEST_CLOTH else 0.0


def _side(picture: Picture, height: int, breadth: int) -> tuple[float, float, float, Numbers, int]:
    """Of the best edge near the card's top: its step, unlikeness, inset, the colour beyond, and overruns."""
    top = (len(picture) - height) // 2
    along = np.linspace(-1, 1, 20)
    columns = (picture.shape[1] / 2 + along * SIDE_SHARE * breadth / 2).astype(int)
    strip = picture[:, columns]
    leans = (np.arange(-LEAN, LEAN + 1, 1.5)[:, None] * along).round().astype(int)
    rows = top + np.arange(-REACH, REACH + 1)[:, None, None] + leans  # by inset, lean and place
    places = np.arange(len(along))
    plainness = _plainness((np.roll(strip, -2, axis=0) - np.roll(strip, 2, axis=0))[rows, places])
    inset, lean = np.unravel_index(plainness.argmax(), plainness.shape)
    edge = rows[inset, lean]

    def colour(first: int, last: int) -> Numbers:
        band = strip[np.maximum(edge + np.arange(first, last)[:, None], 0), places]
        return np.asarray(np.sort(band.sum(axis=0), axis=0)[len(along) // 2] / len(band))

    # A line that is drawn on the cloth has the same cloth on both sides of it.
    beyond = colour(-7, -2)
    unlikeness = np.linalg.norm(colour(3, 14) - beyond) / np.sqrt(3)
    step = float(plainness[inset, lean])
    slope = (edge[-1] - edge[0]) / (columns[-1] - columns[0])
    overruns = _overruns(
        picture, breadth, float(edge.mean()), slope, max(OVERRUN_SHARE * step, LEAST_STEP / 2)
    )
    return step, float(unlikeness), float(inset - REACH), beyond, overruns


def _overruns(picture: Picture, breadth: int, row: float, slope: float, least: float) -> int:
    """At how many ends an edge goes on beyond the card, as the lines of a checked cloth do."""
    across = np.outer((-1, 1), breadth / 2 + PAST_CORNER)
    columns = (picture.shape[1] / 2 + across).astype(int)
    slack = np.arange(-2, 3)[:, None, None]
    rows = (row + slope * across).round().astype(int) + slack  # by slack, end and place
    steps = picture[rows + 2, columns] - picture[rows - 2, columns]
    return int(np.count_nonzero(_plainness(steps).max(axis=0) > least))


def _plainness(steps: Numbers) -> Numbers:
    """Of each line. Its step must go one way all along, as it does at no pattern's or lettering's edge."""
    way = steps.sum(axis=2, keepdims=True)
    way /= np.linalg.norm(way, axis=3, keepdims=True) * np.sqrt(3) + 1e-6
    return np.asarray(np.sort((steps * way).sum(axis=3), axis=2)[..., round(BROKEN_SHARE * steps.shape[2])])
