"""Holds the table still when the camera is knocked or shaken."""

from functools import cached_property

import cv2
import numpy as np

from vision.arrays import Matrix, Picture, Points
from vision.media.warping import warped
from vision.table.homography import carried, corners_of

LANDMARKS = 90
# A landmark has moved when the picture round it has changed by this share of the picture's contrast.
MOVED_CONTRAST = 0.13
# Arms hide some landmarks; when more than this share have changed, the camera may have moved.
MOVED_SHARE = 0.4
FEWEST_AGREEING = 12
# Steps shorter than this many pixels are noise.
LEAST_STEP = 0.12
# After this many pictures in which the camera could not be followed, the view is taken as it is; unless
# this share of the landmarks has gone, when it is another view.
PATIENCE, GONE_SHARE = 5, 0.8
# Once it was only hands and cards that moved, the camera is not looked for in this many more pictures.
CALM_PICTURES = 3
# A camera that is being swung is waited for, for up to this many pictures.
SWING_PATIENCE = 30
# On a bare table the landmarks may all be on hands, so its faint grain is followed too, tile by tile.
TILES, SAME_GRAIN = (12, 8), 0.5
LEAST_GRAIN, STRONGEST_GRAIN = 1.0, 8.0  # grey levels
# Two arms across a close view touch two thirds of the tiles, and the exposure follows them by this much.
SAME_TILE_LEVELS, SAME_TILES_SHARE, EXPOSURE_STEP = 2, 0.3, 1.15
_AROUND = np.array([(x, y) for x in (-2, 0, 2) for y in (-2, 0, 2)])


class Steadier:
    """`to_picture` takes table coordinates to the picture's pixels, and follows the camera from there."""

    def __init__(self, to_picture: Matrix, size: tuple[int, int]) -> None:
        self.to_picture, self._size = to_picture, size
        self.moved = False  # the camera has just moved
        self.drift = 0.0  # how far it has been followed in all, as a share of the table's longer side
        self.sees_elsewhere = False  # it has come to rest on a view that matches nothing
        self._to_first = np.linalg.inv(to_picture)
        self.lost = False  # it has just moved, and could not be followed
        self._unmatched_for = self._calm_for = 0
        self._reference: _Reference | None = None
        self._passing: _Reference | None = None  # the last picture of a swing

    def steadied(self, image: Picture) -> tuple[Picture, Picture]:
        """The picture in table coordinates, in colour and in grey."""
        steady = warped(image, self.to_picture, self._size)
        grey = cv2.cvtColor(steady, cv2.COLOR_BGR2GRAY)
        reference, self.moved, self.sees_elsewhere = self._reference, False, False
        if reference is None or len(reference.landmarks) < FEWEST_AGREEING:
            self._reference = _Reference(grey)
        elif self._calm_for:
            self._calm_for -= 1
        elif reference.moved_share(grey) <= (MOVED_SHARE / 2 if self.lost else MOVED_SHARE):
            self._unmatched_for, self.lost = 0, False
        elif (step := reference.step_to(grey)) is None:
            self._lose(reference, grey)
        else:
            self._unmatched_for, self.lost = 0, False
            if reference.travel(step) > LEAST_STEP:
                followed = warped(image, self.to_picture @ step, self._size)
                followed_grey = cv2.cvtColor(followed, cv2.COLOR_BGR2GRAY)
                if reference.is_nearer(followed_grey, than=grey):
                    self._follow(step)
                    steady, grey = followed, followed_grey
            # If the light or the cards have changed, the old landmarks are of no more use.
            if reference.moved_share(grey) > MOVED_SHARE * (1 + self.moved / 2):
                self._reference = _Reference(grey)
                self._calm_for = 0 if self.moved else CALM_PICTURES
        return steady, grey

    def _follow(self, step: Matrix) -> None:
        self.to_picture, self.moved = self.to_picture @ step, True
        corners = corners_of(self._size)
        travel = np.linalg.norm(carried(corners, self._to_first @ self.to_picture) - corners, axis=1)
        self.drift = float(travel.mean()) / max(self._size)

    def _lose(self, reference: "_Reference", grey: Picture) -> None:
        self._unmatched_for += 1
        is_gone = reference.moved_share(grey) >= GONE_SHARE and not reference.is_much_as_it_was(grey)
        self.lost |= is_gone
        if self._unmatched_for > PATIENCE and not is_gone:
            self._reference, self._unmatched_for, self.lost = _Reference(grey), 0, False
        elif self._unmatched_for <= PATIENCE:
            self._passing = None
        else:
            is_at_rest = self._passing is not None and self._passing.moved_share(grey) < MOVED_SHARE
            self.sees_elsewhere = is_at_rest or self._unmatched_for > SWING_PATIENCE
            self._passing = _Reference(grey)


class _Reference:
    """A picture, and points on it that are easy to find again."""

    def __init__(self, grey: Picture) -> None:
        self._grey = grey
        corners = cv2.goodFeaturesToTrack(grey[4:-4, 4:-4], LANDMARKS, 0.02, max(grey.shape) / 30)
        self.landmarks: Points = (
            np.zeros((0, 2), np.float32) if corners is None else corners[:, 0] + np.float32(4)
        )
        self._pixels = (self.landmarks.astype(int)[:, None] + _AROUND) @ (1, grey.shape[1])
        self._levels = grey.take(self._pixels).astype(np.float32)
        self._noticeable = (
            len(_AROUND) * (MOVED_CONTRAST * self._levels.std()) ** 2 if self._levels.size else 0
        )

    def moved_share(self, grey: Picture) -> float:
        change = grey.take(self._pixels) - self._levels
        # A change of brightness alone is not a movement.
        spread = (change * change).sum(axis=1) - change.sum(axis=1) ** 2 / len(_AROUND)
        return int(np.count_nonzero(spread > self._noticeable)) / max(len(spread), 1)

    def is_much_as_it_was(self, grey: Picture) -> bool:
        """With one pile on a plain cloth, a hand can hide every landmark."""
        gains = (_by_tile(grey) + 1.0) / (_by_tile(self._grey) + 1.0)
        of_exposure = gains[(gains > 1 / EXPOSURE_STEP) & (gains < EXPOSURE_STEP)]
        relit = cv2.convertScaleAbs(
            self._grey, alpha=float(np.median(of_exposure)) if of_exposure.size else 1
        )
        change = _by_tile(cv2.absdiff(relit, grey))
        return bool(np.mean(change <= SAME_TILE_LEVELS) >= SAME_TILES_SHARE)

    def _has_same_grain(self, grey: Picture) -> bool:
        """Whether most parts of the picture that had any print still have it in the same place."""
        before, now = self._grain, _grain(grey)
        printed = _by_tile(before * before) > LEAST_GRAIN**2
        same = _by_tile(before * now) > SAME_GRAIN * np.sqrt(_by_tile(before * before) * _by_tile(now * now))
        return bool(np.count_nonzero(same & printed) > np.count_nonzero(printed) / 2)

    def is_nearer(self, grey: Picture, than: Picture) -> bool:
        """A step that fits only the landmarks, as of a hand, puts the rest of the picture out of place."""
        first, second = (cv2.norm(self._grain, _grain(each), cv2.NORM_L1) for each in (grey, than))
        return first < second

    @cached_property
    def _grain(self) -> Picture:
        return _grain(self._grey)

    def step_to(self, grey: Picture) -> Matrix | None:
        step = _flow(self._grey, grey, self.landmarks, window=13, halvings=2)
        if step is None and self._has_same_grain(grey):  # fine checks make a false pattern when halved
            step = _flow(self._grey, grey, self.landmarks, window=13, halvings=0)
        step = step if step is not None else self._step_of_grain(grey)
        return step if step is not None else _fitted(*_matches(self._grey, grey), tolerance=2)

    def _step_of_grain(self, grey: Picture) -> Matrix | None:
        size = grey.shape[1], grey.shape[0]
        middles = ((np.indices(TILES).reshape(2, -1).T + 0.5) / TILES * size).astype(np.float32)
        before, now = (
            cv2.convertScaleAbs(grain + STRONGEST_GRAIN, alpha=127 / STRONGEST_GRAIN)
            for grain in (self._grain, _grain(grey))
        )
        step = _flow(before, now, middles, window=31, halvings=2)
        return step if step is not None and self._has_same_grain(warped(grey, step, size)) else None

    def travel(self, step: Matrix) -> float:
        return float(np.abs(self.landmarks @ step[:2, :2].T + step[:2, 2] - self.landmarks).mean())


def _grain(grey: Picture) -> Picture:
    """The fine detail, with no say for the light, and little more for a card's edge than for the cloth."""
    detail = cv2.subtract(cv2.blur(grey, (3, 3)), cv2.blur(grey, (9, 9)), dtype=cv2.CV_32F)
    return np.asarray(detail.clip(-STRONGEST_GRAIN, STRONGEST_GRAIN))


def _by_tile(picture: Picture) -> Picture:
    return cv2.resize(picture, TILES, interpolation=cv2.INTER_AREA)


def _flow(before: Picture, after: Picture, points: Points, window: int, halvings: int) -> Matrix | None:
    found, ok, _ = cv2.calcOpticalFlowPyrLK(
        before, after, points, points.copy(), winSize=(window, window), maxLevel=halvings
    )
    return _fitted(points[ok[:, 0] == 1], found[ok[:, 0] == 1], tolerance=0.8)


def _fitted(before: Points, after: Points, tolerance: float) -> Matrix | None:
    """The move that most points agree on, unless they all lie in one part of the picture, as on an arm."""
    if len(before) < FEWEST_AGREEING:
        return None
    affine, agreeing = cv2.estimateAffine2D(before, after, ransacReprojThreshold=tolerance, maxIters=200)
    if affine is None or not 0.6 < np.linalg.det(affine[:, :2]) < 1.6:
        return None
    kept = before[agreeing[:, 0] == 1]
    if (
        len(kept) < max(FEWEST_AGREEING, 0.3 * len(before))
        or (kept.std(axis=0) < 0.5 * before.std(axis=0)).any()
    ):
        return None
    return np.vstack([affine, [0, 0, 1]])


def _matches(first: Picture, second: Picture) -> tuple[Points, Points]:
    """Points that look alike in two pictures, for a jump too far to follow."""
    orb = cv2.ORB.create(400, nlevels=2, edgeThreshold=16, fastThreshold=10)
    (before, these), (after, those) = orb.detectAndCompute(first, None), orb.detectAndCompute(second, None)
    pairs = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(these, those) if before and after else []
    return (
        np.array([before[pair.queryIdx].pt for pair in pairs], np.float32),
        np.array([after[pair.trainIdx].pt for pair in pairs], np.float32),
    )
