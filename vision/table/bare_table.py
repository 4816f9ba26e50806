"""A picture of the table with nothing that has been put on it. What is in that picture was always there."""

import cv2
import numpy as np

from vision.arrays import Grid, Matrix, Picture, Points
from vision.detection.survey import CELL, sample
from vision.media.warping import warped
from vision.table.changes import as_map, by_cell

# A cell is unlike the bare table when it is brighter or darker by this share, beyond what its
# surroundings are. So neither the exposure nor a soft shadow counts.
UNLIKE = 0.1
DEEPEST_SHADOW = 0.4  # as a logarithm
SURROUNDINGS = 21  # cells
# Levels added to every colour, since the noise of black parts would be a large share of nothing.
BLACK = 24
FEWEST_POINTS, LEAST_CONTRAST, SAME_PRINT = 10, 6, 0.75


class BareTable:
    """It starts as the first picture, and each place is renewed whenever it is seen empty."""

    def __init__(self, picture: Picture) -> None:
        self._picture = picture.copy()
        self._colours = _cells(picture)
        self._latest = picture, self._colours.copy()
        self._changed = picture, np.zeros_like(self._colours)

    def on_plane(self, to_old: Matrix, size: tuple[int, int]) -> "BareTable":
        return BareTable(warped(self._picture, to_old, size))

    def renew(self, picture: Picture, empty: Grid) -> None:
        height, width = picture.shape[:2]
        mask = empty.view(np.uint8).repeat(CELL, axis=1).repeat(CELL, axis=0)
        cv2.copyTo(picture, mask[:height, :width], self._picture)
        height, width = self._colours.shape[:2]
        cv2.copyTo(self._colours_of(picture), empty[:height, :width].view(np.uint8), self._colours)

    def has_same_print(self, picture: Picture, points: Points) -> bool:
        """Whether the light and dark at these points lie as on the bare table, even if under a shadow."""
        now, bare = (sample(each, points, cell=1).mean(axis=1) for each in (picture, self._picture))
        has_print = len(points) > FEWEST_POINTS and min(now.std(), bare.std()) > LEAST_CONTRAST
        return bool(has_print and np.corrcoef(now, bare)[0, 1] > SAME_PRINT)

    def unlike(self, picture: Picture, shape: tuple[int, ...]) -> Grid:
        """Which cells of a map of this shape show something else now, or lie beside something stark."""
        change = self._change(picture)
        return _beyond(change - cv2.blur(change, (SURROUNDINGS, SURROUNDINGS)), shape)

    def relit(self, picture: Picture, shape: tuple[int, ...]) -> tuple[Grid, Grid]:
        """Which cells have changed by more than the exposure has; and which as no shadow would make them."""
        change = self._change(picture)
        # Sorting is several times as fast as asking for the median.
        ordered = np.sort(change[::4, ::4].reshape(-1, 3), axis=0)
        exposure = (ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2
        change = cv2.transform(change, np.column_stack([np.eye(3), -exposure]))
        shade = cv2.cvtColor(change, cv2.COLOR_BGR2GRAY).clip(-DEEPEST_SHADOW, UNLIKE)
        return _beyond(change, shape), _beyond(change - cv2.cvtColor(shade, cv2.COLOR_GRAY2BGR), shape)

    def _change(self, picture: Picture) -> Grid:
        if picture is not self._changed[0]:
            self._changed = picture, cv2.log(cv2.divide(self._colours_of(picture), self._colours))
        return self._changed[1]

    def _colours_of(self, picture: Picture) -> Grid:
        if picture is not self._latest[0]:
            self._latest = picture, _cells(picture)
        return self._latest[1]


def _beyond(change: Grid, shape: tuple[int, ...]) -> Grid:
    return as_map(cv2.inRange(change, (-UNLIKE,) * 3, (UNLIKE,) * 3) == 0, shape)


def _cells(picture: Picture) -> Grid:
    return by_cell(picture) + np.float32(BLACK)
