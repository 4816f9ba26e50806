"""The table's plane, worked out from the cards on it: all are one size, and all are rectangles."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vision.arrays import Matrix, Numbers, Points
from vision.detection.survey import CARD_SHAPE
from vision.table.homography import carried, shift, stretches

# How long a card is in table coordinates, which is what the surveyor was trained for.
CARD_LENGTH = 48
# How far off each measure is likely to be, as a share: an outline's size, and the line between two indices.
# An outline's shape says nothing, since the surveyor gives a squashed card the usual one.
SIZE_ERROR, DIAGONAL_ERROR = 0.06, 0.02
# The angle between the way that a card's indices stand and the line between them: on most decks, how much
# decks differ, and how far off one card's may be.
SLANT, SLANT_SPREAD, SLANT_ERROR = map(math.radians, (35, 3, 4))
# Of only two cards, a bad one cannot be outvoted, and would tilt the table across the line between them.
PAIR_SIZE_ERROR, PAIR_SLANT_SPREAD = 0.15, math.radians(8)
# What is expected before any card is seen, in radians. Most cameras have the far side at the top.
USUAL_TILT, TILT_SPREAD, SIDE_TILT_SPREAD = 0.15, 0.35, 0.25
# A lens's focal length over the frame's long side, and its spread as a share.
FOCAL, FOCAL_SPREAD = 0.85, 0.3
STEEPEST = math.radians(72)
# A tilt that stretches no card by more than this is not worth undoing.
SLIGHT_STRETCH = 1.13


@dataclass(frozen=True)
class Sample:
    """One card in the frame's pixels. Each measure is the two ends of a line."""

    length: Points
    width: Points
    diagonal: Points | None  # between its opposite indices
    upright: Points | None = None  # a short one in its middle, the way those indices stand

    @property
    def centre(self) -> Points:
        return np.asarray(self.length.mean(axis=0))


@dataclass(frozen=True)
class Plane:
    to_table: Matrix  # from the frame's pixels
    anchor: Points  # a pixel amid the cards

    @classmethod
    def overhead(cls, card_pixels: float, anchor: Points) -> "Plane":
        scale = CARD_LENGTH / card_pixels
        return cls(np.diag([scale, scale, 1.0]), anchor)

    @property
    def is_tilted(self) -> bool:
        return bool(self.to_table[2, :2].any())

    @property
    def shrink(self) -> float:
        """How many pixels make one unit of the table, amid the cards."""
        return float(stretches(self.anchor, self.to_table).prod() ** -0.5)

    def misfit(self, to_table: Matrix, samples: Sequence[Sample]) -> float:
        """By how many times other table coordinates stretch or squash the card that they suit least."""
        between = to_table @ np.linalg.inv(self.to_table)
        found = [stretches(carried(sample.centre, self.to_table), between) for sample in samples]
        return float(np.exp(np.abs(np.log(found)).max()))


def fit_plane(samples: Sequence[Sample], frame_size: tuple[int, int]) -> Plane:
    sides = np.array([[sample.length, sample.width] for sample in samples])
    diagonals = np.array([s.diagonal for s in samples if s.diagonal is not None]).reshape(-1, 2, 2)
    crosses = np.array([(s.diagonal, s.upright) for s in samples if s.upright is not None]).reshape(
        -1, 2, 2, 2
    )
    anchor = np.mean([sample.centre for sample in samples], axis=0)

    size_error, slant_spread = (
        (SIZE_ERROR, SLANT_SPREAD) if len(samples) > 2 else (PAIR_SIZE_ERROR, PAIR_SLANT_SPREAD)
    )

    def errors(guess: Numbers) -> Numbers:
        flatten = _untilting(guess[:2], FOCAL * math.exp(guess[2]), frame_size)
        slants = _angles(crosses, flatten)
        return np.concatenate(
            [
                _off_middle(_log_lengths(sides, flatten).mean(axis=1), size_error),
                _off_middle(_log_lengths(diagonals, flatten), DIAGONAL_ERROR),
                _off_middle(slants, SLANT_ERROR),
                [(slants - SLANT).sum() / max(len(slants), 1) / slant_spread],
                np.arcsinh((guess[:1] - USUAL_TILT) / TILT_SPREAD),  # a few cameras are very low
                guess[1:] / [SIDE_TILT_SPREAD, FOCAL_SPREAD],
            ]
        )

    # Foreshortening alone does not say which way the camera leans, so each way is tried.
    starts = [np.array([x, y, 0]) for x, y in ((0.3, 0), (-0.3, 0), (0, 0.3), (0, -0.3))]
    best = min((_least_squares(errors, start) for start in starts), key=lambda g: errors(g) @ errors(g))
    flatten = _untilting(best[:2], FOCAL * math.exp(best[2]), frame_size)
    tilted = Plane(Plane.overhead(_card_size(sides, flatten), anchor).to_table @ flatten, anchor)
    flat = Plane.overhead(_card_size(sides, np.eye(3)), anchor)
    is_plausible = len(samples) > 1 and math.hypot(*best[:2]) < STEEPEST
    return tilted if is_plausible and tilted.misfit(flat.to_table, samples) > SLIGHT_STRETCH else flat


def _untilting(tilt: Numbers, focal: float, frame_size: tuple[int, int]) -> Matrix:
    """Takes the frame's pixels to those of a camera in the same place that looks straight down."""
    pixels = focal * max(frame_size)
    camera = shift(frame_size[0] / 2, frame_size[1] / 2) @ np.diag([pixels, pixels, 1])
    return np.asarray(camera @ cv2.Rodrigues(np.append(tilt, 0))[0] @ np.linalg.inv(camera))


def _log_lengths(lines: Points, matrix: Matrix) -> Numbers:
    ends = carried(lines, matrix)
    return np.asarray(np.log(np.linalg.norm(ends[..., 0, :] - ends[..., 1, :], axis=-1)))


def _angles(crosses: Points, matrix: Matrix) -> Numbers:
    """Between the two lines of each."""
    ends = carried(crosses, matrix) @ (1, 1j)
    ways = ends[..., 1] - ends[..., 0]
    return np.asarray(np.abs(np.angle(ways[:, 0] / ways[:, 1])))


def _card_size(sides: Points, matrix: Matrix) -> float:
    return math.exp(np.median(_log_lengths(sides, matrix).mean(axis=1))) / math.sqrt(CARD_SHAPE)


def _off_middle(values: Numbers, error: float) -> Numbers:
    """In units of the likely error, and eased beyond that, so that one bad outline cannot tilt the table."""
    return np.asarray(np.arcsinh((values - values.mean()) / error)) if len(values) else values


def _least_squares(errors: Callable[[Numbers], Numbers], guess: Numbers) -> Numbers:
    """Gauss and Newton's method, in steps short enough to keep the horizon off the cards."""
    for _ in range(8):
        now = errors(guess)
        slopes = np.array([errors(guess + nudge) - now for nudge in np.eye(len(guess)) * 1e-4]).T / 1e-4
        guess = guess - np.clip(np.linalg.lstsq(slopes, now)[0], -0.15, 0.15)
    return guess
