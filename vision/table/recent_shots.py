"""The last few seconds of shots, from which a slap is timed and its photo finish is made."""

from vision.media.frames import Frame
from vision.table.lens import Shot

RECENT_SECONDS = 2.5
# Whole frames are kept for a photo finish, up to this many pixels: a second at 1080p and 30 frames.
KEPT_PIXELS = 36 * 1920 * 1080
KEPT_SECONDS = 1.2


class RecentShots:
    """`shots` are in order, and all through one lens."""

    def __init__(self) -> None:
        self.shots: list[Shot] = []
        self._skipped: list[Frame] = []

    def skip(self, frame: Frame) -> None:
        """Keeps a frame that is not looked at now, in case it is wanted for timing."""
        self._skipped.append(frame)

    def add(self, shot: Shot) -> None:
        assert shot.frame
        if self.shots and self.shots[-1].lens is shot.lens:
            last, steps = self.shots[-1], len(self._skipped) + 1
            self.shots += [shot.since(last, frame, n / steps) for n, frame in enumerate(self._skipped, 1)]
        else:
            self.shots = []
        self.shots.append(shot)
        self._skipped = []
        self._let_go(shot.t, max(KEPT_PIXELS // (shot.frame.size[0] * shot.frame.size[1]), 2))

    def _let_go(self, t: float, most_frames: int) -> None:
        for age, shot in enumerate(reversed(self.shots)):
            if shot.frame and shot.t < t - KEPT_SECONDS:
                shot.frame = None
            elif shot.frame and age >= most_frames:  # too large to keep whole, but still wanted for a slap
                shot.develop()
                shot.frame = None
        self.shots = [s for s in self.shots if s.t > t - RECENT_SECONDS and (s.frame or s.is_developed)]
