"""Holds the table still when the camera is knocked or shaken."""

import cv2
import numpy as np

from vision.frames import Image

LANDMARKS = 120
# A landmark has moved when the picture round it differs by this many grey levels.
MOVED_LEVELS = 7
# Arms hide some landmarks; when more than this share have changed, the camera may have moved.
MOVED_SHARE = 0.4
FEWEST_AGREEING = 12
_AROUND = np.array([(x, y) for x in (-2, 0, 2) for y in (-2, 0, 2)])


class Steadier:
    """Table coordinates are the pixels of the first frame."""

    def __init__(self) -> None:
        self.to_frame: Image = np.eye(3)
        self.lost = False  # the camera moved, and could not be followed
        self._reference: Image | None = None
        self._landmarks: Image = np.zeros((0, 2), np.float32)
        self._lost_for = 0

    def steadied(self, image: Image) -> Image:
        """The frame as the first frame's camera would have seen it."""
        steady = self._warped(image)
        grey = cv2.cvtColor(steady, cv2.COLOR_BGR2GRAY)
        if self._reference is None or len(self._landmarks) < FEWEST_AGREEING:
            self._anchor(grey)
            return steady
        moved = self._moved_share(grey)
        self.lost = False
        if moved > MOVED_SHARE:
            step = self._camera_step(grey)
            self.lost = step is None
            self._lost_for = self._lost_for + 1 if self.lost else 0
            if step is not None and np.abs(_moved(step, self._landmarks) - self._landmarks).mean() > 0.12:
                self.to_frame = self.to_frame @ step
                steady = self._warped(image)
                grey = cv2.cvtColor(steady, cv2.COLOR_BGR2GRAY)
            # The light or the cards have changed, so the old landmarks are of no more use.
            if self._moved_share(grey) > MOVED_SHARE and (not self.lost or self._lost_for > 8):
                self._anchor(grey)
        return steady

    def _warped(self, image: Image) -> Image:
        if np.array_equal(self.to_frame, np.eye(3)):
            return image
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpPerspective(
            image, self.to_frame, image.shape[1::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE
        )

    def _anchor(self, grey: Image) -> None:
        corners = cv2.goodFeaturesToTrack(grey[4:-4, 4:-4], LANDMARKS, 0.02, max(grey.shape) / 40)
        self._reference, self._lost_for = grey, 0
        self._landmarks = np.zeros((0, 2), np.float32) if corners is None else corners[:, 0] + np.float32(4)

    def _moved_share(self, grey: Image) -> float:
        assert self._reference is not None
        x, y = (self._landmarks.astype(int)[:, None] + _AROUND).transpose(2, 0, 1)
        change = grey[y, x].astype(np.float32) - self._reference[y, x]
        return float((change.std(axis=1) > MOVED_LEVELS * self._reference[y, x].std() / 60).mean())

    def _camera_step(self, grey: Image) -> Image | None:
        assert self._reference is not None
        found, ok, _ = cv2.calcOpticalFlowPyrLK(
            self._reference, grey, self._landmarks, self._landmarks.copy(), winSize=(13, 13), maxLevel=3
        )
        before, after = self._landmarks[ok[:, 0] == 1], found[ok[:, 0] == 1]
        step = _fitted(before, after)
        return step if step is not None else _fitted(*_matches(self._reference, grey), tolerance=2)


def _fitted(before: Image, after: Image, tolerance: float = 0.8) -> Image | None:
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


def _matches(first: Image, second: Image) -> tuple[Image, Image]:
    """Points that look alike in two pictures, for a jump too far to follow."""
    orb = cv2.ORB.create(400, nlevels=2, edgeThreshold=16, fastThreshold=10)
    (before, these), (after, those) = orb.detectAndCompute(first, None), orb.detectAndCompute(second, None)
    pairs = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(these, those) if before and after else []
    return (
        np.array([before[pair.queryIdx].pt for pair in pairs], np.float32),
        np.array([after[pair.trainIdx].pt for pair in pairs], np.float32),
    )


def _moved(matrix: Image, points: Image) -> Image:
    return np.asarray(points @ matrix[:2, :2].T + matrix[:2, 2])
