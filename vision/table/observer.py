"""Frames in, observations out. It knows no game."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from vision.arrays import Points
from vision.detection.detector import Detector
from vision.detection.marks import pooled_odds
from vision.media.decoded import DecodedFrame
from vision.media.frames import Frame
from vision.table.advice import COLOURED_LIGHT, Adviser, FaceReading
from vision.table.bare_table import BareTable
from vision.table.continuity import Continuity
from vision.table.gauge import Gauge
from vision.table.homography import stretches
from vision.table.indices import IndexScanner
from vision.table.lens import Crop, Lens, Shot
from vision.table.observation import Observation
from vision.table.plane import Plane
from vision.table.scanner import Scanner
from vision.view import Advice

# Every frame is looked at, up to 30 a second. On a machine that cannot keep up, 10 are surveyed.
LOOK_SECONDS, HURRIED_SURVEY_SECONDS = 0.025, 0.09
# A picture whose grey levels all lie this close together is blank, as under a lens cap.
BLANK_LEVELS = 12
# While no card shows its indices, a table on which things are laid is swept this often; and less often if
# they are seen to land as cards. Until cards have been measured, every few sweeps are thorough.
SWEEP_SECONDS, LATER_SWEEP_SECONDS, THOROUGH_EVERY = 1.0, 4.0, 4
GAUGE_SECONDS = 0.1
# Squashed cards are measured roughly, and some are missed, so a steep tilt takes several fits to undo.
MOST_FITS = 4
# A sweep measures roughly, so it overrules a plane only by this factor.
SWEEP_MISFIT = 1.2
# When the camera has been followed this far, as a share of the picture, too much of its view is unused.
# A slight drift is enough over an empty table, or while a swing may still be ending.
DRIFT, SLIGHT_DRIFT, SWING_SECONDS = 0.13, 0.02, 2.0


@dataclass(frozen=True)
class FrameLook:
    """What the observer made of one frame."""

    shot: Shot | None  # None for a frame between looks
    seen: Observation | None  # None too if the table cannot be seen
    advice: tuple[Advice, ...]


class Observer:
    """`crop` is the part of the frame to watch."""

    def __init__(self, detector: Detector, crop: Crop | None = None) -> None:
        self.detector, self.crop = detector, crop
        self._adviser = Adviser()
        self._continuity = Continuity()
        self._gauge = Gauge(detector, crop)
        self._indices = IndexScanner(detector.indices)
        self._scanner: Scanner | None = None
        self._size = 0, 0
        self._looked_at = self._prepared_at = self._swept_at = self._indexed_at = self._swung_at = -np.inf
        self._sweeps, self._gauged_at, self._surveyed_at = 0, -np.inf, -np.inf
        self._observed_by: Scanner | None = None
        self._blind_cause = ""
        #: The last observation, and the shot that it was made from.
        self.last: tuple[Shot, Observation] | None = None

    @property
    def lens(self) -> Lens:
        """There is one once a frame has been looked at."""
        assert self._scanner
        return self._scanner.lens

    @property
    def advice(self) -> tuple[Advice, ...]:
        return self._adviser.advice(self._continuity.is_frozen)

    def prepare(self, frame: DecodedFrame) -> None:
        """Shrinks a frame that `take` will want. Another thread may call this, some frames ahead."""
        if frame.t - self._prepared_at >= LOOK_SECONDS:
            self._prepared_at = frame.t
            if scanner := self._scanner:
                frame.prepare(*scanner.lens.whole_size)

    def look(self, frame: Frame) -> Observation | None:
        return self.take(frame).seen

    def take(self, frame: Frame, hurried: bool = False, centre: Sequence[Points] = ()) -> FrameLook:
        """Is given every frame. In a hurry it surveys only some, and reads just the `centre` of the rest."""
        self._continuity.note_frame(frame.t)
        is_same_size = frame.size == self._size
        is_glance = hurried and is_same_size and frame.t - self._surveyed_at < HURRIED_SURVEY_SECONDS
        if is_same_size and (frame.t - self._looked_at < LOOK_SECONDS or (is_glance and not centre)):
            return FrameLook(None, None, ())
        self._looked_at = frame.t
        return FrameLook(*self._observe(frame, centre if is_glance else ()), self.advice)

    def _observe(self, frame: Frame, only: Sequence[Points]) -> tuple[Shot, Observation | None]:
        shot = self.lens.take(frame) if frame.size == self._size else self._start_afresh(frame)
        self._continuity.note_look(frame.t, shot.grey, bool(self.last and self.last[1].hands))
        is_blank = np.ptp(shot.grey[::4, ::4]) < BLANK_LEVELS
        if not is_blank and self._has_swung():
            shot, self._swung_at = self._start_afresh(frame), frame.t
        if is_discoloured := self._adviser.is_lamp_blinding(shot):
            self._blind_cause = COLOURED_LIGHT
        if is_blank or is_discoloured or self.lens.steadier.lost or self._continuity.is_frozen:
            self._adviser.note_look(shot, (), self._continuity.interval)
            if self.last:
                self._continuity.note_blind(self.last[1].t)
            return shot, None
        if only and self._scanner and self._scanner is self._observed_by:
            observation = self._scanner.glance(shot, only)
        else:
            self._surveyed_at = frame.t
            shot, observation = self._scan(frame, shot)
        plane = self.last[1].plane + (self._scanner is not self._observed_by) if self.last else 0
        observation = replace(observation, plane=plane, blind_since=self._continuity.take_blind_since())
        if self._blind_cause:
            observation, self._blind_cause = replace(observation, blind_cause=self._blind_cause), ""
        if self.last and plane != self.last[1].plane and observation.blind_since is None:
            between = np.linalg.inv(shot.to_frame) @ self.last[0].to_frame
            observation = replace(observation, from_last_plane=between.ravel().tolist())
        self.last, self._observed_by = (shot, observation), self._scanner
        if self._adviser.is_due(shot.t):
            self._adviser.note_look(shot, _face_readings(observation), self._continuity.interval)
        return shot, observation

    def _has_swung(self) -> bool:
        steadier = self.lens.steadier
        is_settled = self._gauge.has_measured and self._looked_at > self._swung_at + SWING_SECONDS
        limit = DRIFT if is_settled else SLIGHT_DRIFT
        if self.lens.is_shaking:  # it may yet come back, which matters only once there are cards to lose
            limit = 3 * DRIFT if self._gauge.has_measured else DRIFT
        return steadier.sees_elsewhere or steadier.drift > limit

    def _scan(self, frame: Frame, shot: Shot) -> tuple[Shot, Observation]:
        """Looks at the shot; and again on a better plane, if the cards show that there is one."""
        assert self._scanner
        if self._is_due_a_sweep(frame.t) and (plane := self._sweep(frame)) and _is_off(plane, shot):
            self._gauge.doubt()
            shot = self._move_to(plane, frame, shot)
        observation = self._scanner.look(shot)
        if frame.t - self._gauged_at > GAUGE_SECONDS:
            self._gauged_at, whole = frame.t, observation.whole_cards()
            self._indexed_at = frame.t if whole else self._indexed_at
            for _ in range(MOST_FITS):
                if not (plane := self._gauge.better_plane(shot, whole, frame.size)):
                    break
                shot = self._move_to(plane, frame, shot)
                observation = self._scanner.look(shot)
                whole = observation.whole_cards()
        return shot, observation

    def _is_due_a_sweep(self, t: float) -> bool:
        assert self._scanner
        wait = (
            LATER_SWEEP_SECONDS
            if self._gauge.has_measured and self.last and self.last[1].cards
            else SWEEP_SECONDS
        )
        return t - max(self._swept_at, self._indexed_at) > wait and self._scanner.laid_at >= self._swept_at

    def _sweep(self, frame: Frame) -> Plane | None:
        thorough = self._sweeps % THOROUGH_EVERY == 0 and not self._gauge.has_measured
        indices = self._gauge.indices(frame, self._indices.mirrored, thorough)
        self._swept_at, self._sweeps = frame.t + LOOK_SECONDS / 2, self._sweeps + 1
        plane = self._gauge.plane_of_indices(indices)
        if plane is None and not self._gauge.has_measured:
            plane = self._gauge.plane_of_shapes(frame, thorough)
        return plane

    def _start_afresh(self, frame: Frame) -> Shot:
        """The camera shows something else, so nothing that was known of the table holds."""
        self._size, self._sweeps, self._swept_at, self._indexed_at = frame.size, 0, -np.inf, -np.inf
        self._gauge.doubt()
        self._gauged_at = -np.inf
        lens = Lens(frame.size, self._gauge.guess(frame), self.crop)
        shot = lens.take(frame)
        self._scanner = Scanner(self.detector, self._indices, shot, BareTable(shot.image))
        return shot

    def _move_to(self, plane: Plane, frame: Frame, old: Shot) -> Shot:
        assert self._scanner
        lens = Lens(frame.size, plane, self.crop)
        shot = lens.take(frame)
        bare = self._scanner.bare.on_plane(np.linalg.inv(old.to_frame) @ shot.to_frame, lens.size)
        self._scanner = Scanner(self.detector, self._indices, shot, bare)
        return shot


def _face_readings(seen: Observation) -> list[FaceReading]:
    return [
        FaceReading(
            card.outline,
            float((pooled_odds(card.marks) if card.marks else card.odds).max()),
            len(card.marks),
            seen.touches(card.outline),
        )
        for card in seen.cards
        if card.face_up
    ]


def _is_off(plane: Plane, shot: Shot) -> bool:
    shrink = stretches(shot.on_table(plane.anchor), shot.to_frame).prod() ** 0.5
    return not 1 / SWEEP_MISFIT < shrink / plane.shrink < SWEEP_MISFIT
