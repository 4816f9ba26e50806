"""Whether a card's print still shows where it did. Its indices may, from under a card laid across it."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from vision.arrays import Grid, Picture
from vision.detection.survey import CELL, Outline
from vision.table.lens import Shot

# The inner part of a card is compared, in a picture of this size, allowing for a nudge of so many pixels.
INNER, SIZE, NUDGE = 0.86, (40, 28), 2
# The mean square contrast of blank paper's noise, which tells nothing.
BLANK = 0.002
# A card with less than this share in view, then and now, cannot be compared.
LEAST_IN_VIEW = 0.3


@dataclass(frozen=True, eq=False)
class Print:
    outline: Outline
    grey: Picture
    in_view: Grid

    @classmethod
    def taken(cls, shot: Shot, outline: Outline, arms: Grid, border: int = 0) -> "Print":
        size = SIZE[0] + 2 * border, SIZE[1] + 2 * border
        turn = outline.axes.T * np.divide((outline.length, outline.width), SIZE) * INNER
        to_table = np.column_stack([turn, outline.centre - turn @ np.subtract(size, 1) / 2])
        grey, hidden = (
            cv2.warpAffine(
                source, to_source, size, flags=way | cv2.WARP_INVERSE_MAP, borderMode=cv2.BORDER_REPLICATE
            )
            for source, to_source, way in (
                (shot.grey, to_table, cv2.INTER_LINEAR),
                (arms.view(np.uint8), to_table / CELL, cv2.INTER_NEAREST),
            )
        )
        return cls(outline, grey, hidden == 0)

    @property
    def paper_level(self) -> float:
        return float(np.percentile(self.grey, 80))

    @cached_property
    def _ink(self) -> Grid:
        """Contrast with the surroundings, which neither a shadow nor the exposure changes."""
        light = cv2.log(cv2.GaussianBlur(self.grey, (3, 3), 0) + np.float32(20))
        return np.asarray(light - cv2.blur(light, (9, 9)))

    def likeness(self, shot: Shot, arms: Grid) -> float | None:
        """From 1, if the place looks just as it did, to about 0. None if hands hide too much of it."""
        now, inner = Print.taken(shot, self.outline, arms, NUDGE), (slice(NUDGE, -NUDGE),) * 2
        in_view = self.in_view & now.in_view[inner]
        if in_view.mean() < LEAST_IN_VIEW:
            return None
        change = cv2.matchTemplate(now._ink, self._ink, cv2.TM_SQDIFF, mask=in_view.view(np.uint8)).min()
        return 1 - float(change / (self._ink**2 + now._ink[inner] ** 2 + BLANK)[in_view].sum())
