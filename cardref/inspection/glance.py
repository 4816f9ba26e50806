"""What the detector makes of a few seconds of a table, whatever is being played on it."""

import math
import statistics
from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from cardref.decks import deck_path
from cardref.home import data_folder, replace_file
from cardref.inspection.findings import Finding, finding
from cardref.settings import Settings
from referee.errors import BadInput
from vision.detection.detector import Detector
from vision.drawing.marking import draw_table
from vision.media.frames import Frame
from vision.media.video import Video
from vision.table.advice import DARKEST_PAPER, MESSAGES, SHORTEST_CARD
from vision.table.flicker import Deflicker
from vision.view import PileState, PileView, TableView
from vision.watcher import TableWatcher

GLANCE_SECONDS = 3.0
PICTURE_SIDE, SMALL_SIDE = 1280, 480
# The advice that has a finding of its own, with a measurement.
MEASURED = ("small", "dark", "slow")
NO_CARDS_CURE = (
    "Lay some cards face up in the middle of the picture. If they are there, move the camera closer."
)
FLICKER_CURE = "Use daylight or another lamp, or set the camera's anti-flicker to your mains: 50 or 60 Hz."


@dataclass(frozen=True)
class Glance:
    findings: list[Finding]
    jpeg: bytes  # the last frame, marked


def glance_at(frames: Iterable[Frame], settings: Settings) -> Glance | None:
    """None if there are no frames."""
    detector = Detector.load(deck_path(settings.deck) if settings.deck else None)
    watcher, deflicker = TableWatcher(None, crop=settings.crop, detector=detector), Deflicker()
    frame, flickering = None, []
    for frame in frames:
        watcher.update(frame)
        deflicker.follow(small := frame.resized(*_fitted(frame, SMALL_SIDE)))
        flickering.append(deflicker.is_flickering)
    if frame is None:
        return None
    view, flickers = watcher.view, statistics.median_low(flickering)
    # Paper is the brightest thing on most tables.
    level = round(np.percentile(cv2.cvtColor(small, cv2.COLOR_BGR2GRAY), 99))
    is_dark = level < DARKEST_PAPER or any(advice.topic == "dark" for advice in view.advice)
    findings = [
        finding("light", f"The brightest parts are at {level} of 255.", not is_dark, MESSAGES["dark"]),
        finding(
            "flicker", f"The light {'flickers' if flickers else 'is steady'}.", not flickers, FLICKER_CURE
        ),
        *_check_cards(view),
    ]
    picture = frame.resized(*_fitted(frame, PICTURE_SIDE)).copy()
    draw_table(picture, view)
    return Glance(findings, cv2.imencode(".jpg", picture)[1].tobytes())


def save_picture(jpeg: bytes, name: str) -> Path | None:
    """None if it cannot be saved, which is no reason to withhold the findings."""
    with suppress(BadInput, OSError):
        replace_file(path := data_folder("seen") / f"{name}.jpg", jpeg)
        return path
    return None


def picture_of_video(video: Video, t: float, settings: Settings) -> Path | None:
    """Saves what is seen in the seconds up to `t`."""
    with closing(video.frames(max(t - GLANCE_SECONDS, 0), t + 0.1)) as frames:
        glance = glance_at(frames, settings)
    return save_picture(glance.jpeg, video.path.stem[:50]) if glance else None


def _check_cards(view: TableView) -> list[Finding]:
    faces = [pile for pile in view.piles if pile.state is PileState.FACE_UP]
    read = sum(pile.card is not None for pile in faces)
    text = (
        f"Piles seen: {read} read, {len(faces) - read} unreadable, {len(view.piles) - len(faces)} face down."
    )
    findings = [finding("cards", text, view.piles, NO_CARDS_CURE)]
    if view.piles:
        length = round(statistics.median(map(_length, view.piles)))
        is_small = length < SHORTEST_CARD or any(advice.topic == "small" for advice in view.advice)
        text = f"A card is {length} pixels long; {SHORTEST_CARD} are needed."
        findings.append(finding("card-size", text, not is_small, MESSAGES["small"]))
    for advice in view.advice:
        if advice.topic not in MEASURED:
            fault, _, cure = advice.message.partition(". ")
            findings.append(Finding(topic=advice.topic, text=f"{fault}.", cure=cure or "See the picture."))
    return findings


def _length(pile: PileView) -> float:
    first, second, third, _ = pile.outline
    return max(math.dist(first, second), math.dist(second, third))


def _fitted(frame: Frame, longest_side: int) -> tuple[int, int]:
    scale = min(longest_side / max(frame.size), 1)
    return round(frame.size[0] * scale), round(frame.size[1] * scale)
