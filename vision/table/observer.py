"""Frames in, sightings out. It knows no game."""

from dataclasses import replace

import numpy as np

from vision.detection.detector import Detector
from vision.detection.marks import Mark
from vision.detection.survey import Survey
from vision.media.decoded import DecodedFrame
from vision.media.frames import Frame
from vision.table.advice import Adviser, FaceReading
from vision.table.bare_table import BareTable
from vision.table.continuity import Continuity
from vision.table.faces import FaceReader
from vision.table.gauge import Gauge
from vision.table.homography import stretches
from vision.table.lens import Crop, Lens, Shot
from vision.table.plane import Plane
from vision.table.scanner import Scanner
from vision.table.sighting import LOOK_SECONDS, Sighting
from vision.view import Advice

# A machine that cannot keep up looks ten times a second.
HURRIED_LOOK_SECONDS = 0.095
# A picture whose grey levels all lie this close together is blank, as under a lens cap.
BLANK_LEVELS = 12
# While no card shows its indices, a table on which things are laid is swept this often; and less often if
# they are seen to land as cards. Until cards have been measured, every few sweeps are thorough.
SWEEP_SECONDS, LATER_SWEEP_SECONDS, THOROUGH_EVERY = 1.0, 4.0, 4
# A sweep measures roughly, so it overrules a plane only by this factor.
SWEEP_MISFIT = 1.2
# When the camera has been followed this far, as a share of the picture, too much of its view is unused.
# A slight drift is enough over an empty table, or while a swing may still be ending.
DRIFT, SLIGHT_DRIFT, SWING_SECONDS = 0.13, 0.02, 2.0


class Observer:
    """`crop` is the part of the frame to watch."""

    def __init__(self, detector: Detector, crop: Crop | None = None) -> None:
        self.detector, self.crop = detector, crop
        self._adviser = Adviser()
        self._continuity = Continuity()
        self._gauge = Gauge(detector, crop)
        self._faces = FaceReader(detector.indices)
        self._scanner: Scanner | None = None
        self._size = 0, 0
        self.looked_at = self._prepared_at = self._swept_at = self._indexed_at = self._swung_at = -np.inf
        self._sweeps = 0
        self._sighted_by: Scanner | None = None
        #: The last sighting, and the shot that it was made from.
        self.last: tuple[Shot, Sighting] | None = None

    @property
    def lens(self) -> Lens:
        """Holds the recent shots of this plane. There is one once there has been a sighting."""
        assert self._scanner
        return self._scanner.lens

    @property
    def survey(self) -> Survey:
        """The map of the last shot."""
        assert self._scanner
        return self._scanner.survey

    @property
    def advice(self) -> tuple[Advice, ...]:
        return self._adviser.advice(self._continuity.is_frozen)

    def prepare(self, frame: DecodedFrame) -> None:
        """Shrinks a frame that `look` will want. Another thread may call this, some frames ahead."""
        if frame.t - self._prepared_at >= LOOK_SECONDS:
            self._prepared_at = frame.t
            if scanner := self._scanner:
                frame.prepare(*scanner.lens.whole_size)

    def look(self, frame: Frame, hurried: bool = False) -> Sighting | None:
        """Takes every frame. None for those between looks, and those in which the table cannot be seen."""
        self._continuity.note_frame(frame.t)
        wait = HURRIED_LOOK_SECONDS if hurried else LOOK_SECONDS
        if frame.size == self._size and frame.t - self.looked_at < wait:
            self.lens.skip(frame)
            return None
        self.looked_at = frame.t
        shot = self.lens.take(frame) if frame.size == self._size else self._start_afresh(frame)
        self._continuity.note_look(frame.t, shot.grey, bool(self.last and self.last[1].hands))
        is_blank = np.ptp(shot.grey[::4, ::4]) < BLANK_LEVELS
        if not is_blank and self._has_swung():
            shot, self._swung_at = self._start_afresh(frame), frame.t
        if is_blank or self.lens.steadier.lost or self._continuity.is_frozen:
            self._adviser.note_look(shot, (), self._continuity.interval)
            if self.last:
                self._continuity.note_blind(self.last[1].t)
            return None
        shot, sighting = self._scan(frame, shot)
        plane = self.last[1].plane + (self._scanner is not self._sighted_by) if self.last else 0
        sighting = replace(sighting, plane=plane, blind_since=self._continuity.take_blind_since())
        if self.last and plane != self.last[1].plane and sighting.blind_since is None:
            between = np.linalg.inv(shot.to_frame) @ self.last[0].to_frame
            sighting = replace(sighting, from_last_plane=between.ravel().tolist())
        self.last, self._sighted_by = (shot, sighting), self._scanner
        faces = [FaceReading(c.outline, c.chance, c.corners, c.held) for c in sighting.cards if c.face_up]
        self._adviser.note_look(shot, faces, self._continuity.interval)
        return sighting

    def _has_swung(self) -> bool:
        steadier = self.lens.steadier
        is_settled = self._gauge.has_measured and self.looked_at > self._swung_at + SWING_SECONDS
        limit = DRIFT if is_settled else SLIGHT_DRIFT
        if self.lens.is_shaking:  # it may yet come back, which matters only once there are cards to lose
            limit = 3 * DRIFT if self._gauge.has_measured else DRIFT
        return steadier.sees_elsewhere or steadier.drift > limit

    def _scan(self, frame: Frame, shot: Shot) -> tuple[Shot, Sighting]:
        """Looks at the shot; and again on a better plane, if the cards show that there is one."""
        assert self._scanner
        indices: list[Mark] = []
        if self._is_due_a_sweep(frame.t):
            indices, plane = self._sweep(frame)
            if plane and _is_off(plane, shot):
                self._gauge.doubt()
                shot = self._move_to(plane, frame, shot)
        sighting = self._scanner.look(shot, indices)
        if plane := self._gauge.better_plane(shot, sighting, frame.size):
            shot = self._move_to(plane, frame, shot)
            sighting = self._scanner.look(shot, indices)
        if any(card.is_whole for card in sighting.cards):
            self._indexed_at = frame.t
        return shot, sighting

    def _is_due_a_sweep(self, t: float) -> bool:
        assert self._scanner
        cards = self.last[1].cards if self.last else ()
        is_seeing = any(not card.held and card.since > self._scanner.begun_at for card in cards)
        wait = LATER_SWEEP_SECONDS if is_seeing else SWEEP_SECONDS
        return t - max(self._swept_at, self._indexed_at) > wait and self._scanner.laid_at >= self._swept_at

    def _sweep(self, frame: Frame) -> tuple[list[Mark], Plane | None]:
        thorough = self._sweeps % THOROUGH_EVERY == 0 and not self._gauge.has_measured
        indices = self._gauge.indices(frame, self._faces.mirrored, thorough)
        self._swept_at, self._sweeps = frame.t + LOOK_SECONDS / 2, self._sweeps + 1
        plane = self._gauge.plane_of_indices(indices)
        if plane is None and not self._gauge.has_measured:
            plane = self._gauge.plane_of_shapes(frame, thorough)
        return indices, plane

    def _start_afresh(self, frame: Frame) -> Shot:
        """The camera shows something else, so nothing that was known of the table holds."""
        self._size, self._sweeps, self._swept_at, self._indexed_at = frame.size, 0, -np.inf, -np.inf
        self._gauge.doubt()
        lens = Lens(frame.size, self._gauge.guess(frame), self.crop)
        shot = lens.take(frame)
        self._scanner = Scanner(self.detector.surveyor, self._faces, lens, BareTable(shot.image))
        return shot

    def _move_to(self, plane: Plane, frame: Frame, old: Shot) -> Shot:
        assert self._scanner
        lens = Lens(frame.size, plane, self.crop)
        shot = lens.take(frame)
        bare = self._scanner.bare.on_plane(np.linalg.inv(old.to_frame) @ shot.to_frame, lens.size)
        self._scanner = Scanner(self.detector.surveyor, self._faces, lens, bare)
        return shot


def _is_off(plane: Plane, shot: Shot) -> bool:
    shrink = stretches(shot.on_table(plane.anchor), shot.to_frame).prod() ** 0.5
    return not 1 / SWEEP_MISFIT < shrink / plane.shrink < SWEEP_MISFIT
