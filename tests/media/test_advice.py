"""Advice names the true cause, on composited pictures with one fault each."""

from functools import cache

import cv2
import numpy as np
import pytest

from cardref.commands.watch import SAMPLE
from vision.detection.detector import Detector
from vision.media.frames import ImageFrame
from vision.media.video import Video
from vision.table.advice import MESSAGES, Adviser, FaceReading
from vision.table.lens import Lens
from vision.table.plane import Plane
from vision.table.sharpness import paper_patches
from vision.view import Advice
from vision.watcher import TableWatcher

detector = cache(Detector.load)


@cache
def dealt():
    return Video(SAMPLE).frame_at(2.2).image()


def lit(blue, green, red):
    return lambda picture: cv2.multiply(picture, (blue, green, red, 0))


def shrunk(across, down):
    def change(picture):
        small = cv2.resize(picture, None, fx=across, fy=down, interpolation=cv2.INTER_AREA)
        rows, columns = (np.subtract(picture.shape, small.shape) // 2).tolist()[:2]
        felt = np.median(picture[::8, ::8], axis=(0, 1)).tolist()
        return cv2.copyMakeBorder(small, rows, rows, columns, columns, cv2.BORDER_CONSTANT, value=felt)

    return change


def far_half_blurred(picture):
    return np.vstack([cv2.blur(picture, (13, 13))[:400], picture[400:]])


FAULTS = {
    "none": (lambda picture: picture, []),
    "a warm bulb": (lit(0.6, 0.8, 1), []),
    "dim": (lit(0.2, 0.2, 0.2), ["dark"]),
    "a red lamp": (lit(0.3, 0.3, 1), ["tint"]),
    "a blue lamp": (lit(1, 0.25, 0.1), ["tint"]),
    "night mode": (lambda picture: cv2.merge([cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)] * 3), ["no-colour"]),
    "far overhead": (shrunk(0.3, 0.3), ["small"]),
    "few pixels": (lambda picture: cv2.resize(picture, (544, 306), interpolation=cv2.INTER_AREA), ["coarse"]),
    "portrait mode": (far_half_blurred, ["part-blur"]),
    "out of focus": (lambda picture: cv2.GaussianBlur(picture, (0, 0), 3.5), ["blur"]),
    "far out of focus": (lambda picture: cv2.GaussianBlur(picture, (0, 0), 6), ["blur"]),
}


def advice_on(pictures):
    watcher = TableWatcher(None, detector=detector())
    for n, picture in enumerate(pictures):
        # A picture that repeats exactly would be a frozen one.
        watcher.update(ImageFrame(n * 0.55, np.roll(picture, n % 2, axis=1)))
    return [each for each in watcher.view.advice if each.topic != "slow"]


@pytest.mark.parametrize(("change", "faults"), FAULTS.values(), ids=FAULTS)
def test_each_fault_is_named_and_no_other(change, faults):
    advice = advice_on([change(dealt())] * 5)
    assert [each.message for each in advice] == [MESSAGES[fault] for fault in faults]
    assert not [each for each in advice if "deck" in each.message or "higher" in each.message]


def test_an_empty_table_of_any_colour_is_no_coloured_lamp():
    felt = np.zeros_like(dealt())
    felt[:] = np.linspace((20, 90, 10), (30, 140, 20), felt.shape[1])
    assert advice_on([felt] * 3) == []


@pytest.mark.parametrize(("across", "down", "fault"), [(1.7, 1, "low"), (1.1, 1, "small"), (5, 2, "low")])
def test_only_a_camera_that_squashes_the_cards_is_told_to_rise(across, down, fault):
    shot = Lens((1280, 720), Plane.overhead(150, np.array([640, 360])), None).take(ImageFrame(0, dealt()))
    shot.to_frame = np.diag([across, down, 1])
    adviser = Adviser()
    adviser.note_look(shot, [FaceReading(each, 1, 2, covered=False) for each in paper_patches(shot)], None)
    assert adviser.advice(is_frozen=False) == (Advice("small", MESSAGES[fault]),)
