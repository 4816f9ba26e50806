"""Frames in, sightings out. It knows no game."""

from dataclasses import replace

import numpy as np

from vision.detection.detector import Detector
from vision.detection.survey import Survey
from vision.media.decoded import DecodedFrame
from vision.media.frames import Frame
from vision.table.advice import Adviser
from vision.table.continuity import Continuity
from vision.table.lens import Crop, Lens, Shot
from vision.table.scanner import Scanner
from vision.table.sighting import LOOK_SECONDS, Sighting
from vision.view import Advice

# Frames are shrunk so that a card is about this long, which is what the surveyor was trained for.
CARD_LENGTH, CARD_LENGTHS = 48, (39, 57)
# Until a card is seen, the picture's long side is tried at these sizes in turn.
FIRST_SIDES, FIRST_SIDE_SECONDS = (480, 320, 480, 800), 1.5
LONGEST_SIDE = 960
# A picture whose grey levels all lie this close together is blank, as under a lens cap.
BLANK_LEVELS = 12


class Observer:
    """`crop` is the part of the frame to watch."""

    def __init__(self, detector: Detector, crop: Crop | None = None) -> None:
        self._detector, self._crop = detector, crop
        self._adviser = Adviser()
        self._continuity = Continuity()
        self._scanner: Scanner | None = None
        self._plane = -1
        self._size = 0, 0
        self.looked_at = self._prepared_at = self._focused_at = -np.inf
        self._tries = self._measurings = 0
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

    def look(self, frame: Frame) -> Sighting | None:
        """Takes every frame. None for those between looks, and those in which the table cannot be seen."""
        self._continuity.note_frame(frame.t)
        if frame.size != self._size:
            self._size, self._measurings = frame.size, 0
            self._focus(frame, max(frame.size) / FIRST_SIDES[0])
        assert self._scanner
        if frame.t - self.looked_at < LOOK_SECONDS:
            self.lens.skip(frame)
            return None
        shot, self.looked_at = self.lens.take(frame), frame.t
        self._continuity.note_look(frame.t, shot.grey, bool(self.last and self.last[1].hands))
        if self.lens.lost or self._continuity.is_frozen or np.ptp(shot.grey[::4, ::4]) < BLANK_LEVELS:
            self._adviser.note_look(shot, None, self._continuity.interval)
            if self.last:
                self._continuity.note_blind(self.last[1].t)
            return None
        sighting = self._scanner.look(shot)
        if self._measurings < 2 and (shrink := self._better_shrink(frame, sighting)):
            self._focus(frame, shrink)
            shot = self.lens.take(frame)
            sighting = self._scanner.look(shot)
        sighting = replace(sighting, plane=self._plane, blind_since=self._continuity.take_blind_since())
        self.last = shot, sighting
        self._adviser.note_look(shot, sighting, self._continuity.interval)
        return sighting

    def _focus(self, frame: Frame, shrink: float) -> None:
        """Starts afresh on a small picture of another size."""
        shrink = max(shrink, max(frame.size) / LONGEST_SIDE)
        # Exact halvings are much the cheapest.
        halving = 2.0 ** round(np.log2(shrink))
        lens = Lens(frame.size, halving if 0.85 < halving / shrink < 1.2 else shrink, self._crop)
        self._scanner, self._focused_at = Scanner(self._detector, lens), frame.t
        self._plane += 1

    def _better_shrink(self, frame: Frame, sighting: Sighting) -> float | None:
        if any(card.corners and not card.held for card in sighting.cards):
            self._measurings += 1
            wanted = max(
                self.lens.shrink * sighting.card_length / CARD_LENGTH, max(frame.size) / LONGEST_SIDE
            )
            least, most = CARD_LENGTHS
            return None if least <= CARD_LENGTH * wanted / self.lens.shrink <= most else wanted
        if frame.t - self._focused_at > FIRST_SIDE_SECONDS and not (self._measurings or sighting.cards):
            self._tries += 1
            return max(frame.size) / FIRST_SIDES[self._tries % len(FIRST_SIDES)]
        return None
