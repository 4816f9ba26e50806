"""What the detector makes of a few seconds of a table, whatever is being played on it."""

import math
import statistics
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from cardref.deck_folder import deck_path
from cardref.home import data_folder, replace_file
from cardref.inspection.findings import Finding, finding
from cardref.settings import Settings
from referee.errors import BadInput
from vision.detection.detector import Detector
from vision.drawing.marking import draw_table
from vision.media.frames import Frame
from vision.table.advice import DARKEST_PAPER, MESSAGES, SHORTEST_CARD
from vision.table.flicker import Deflicker
from vision.view import Advice, PileState, PileView, TableView
from vision.watcher import TableWatcher

GLANCE_SECONDS = 3.0
PICTURE_SIDE, SMALL_SIDE = 1280, 480
# The advice that has a finding of its own, with a measurement.
MEASURED = ("small", "dark", "slow")
# The cards' size is not known until they have been looked at a few times.
FEWEST_FRAMES = 5
NO_CARDS_CURE = (
    "Lay some cards face up in the middle of the picture. If they are there, move the camera closer."
)
FACE_UP_CURE = "Lay some cards face up, and keep hands away."
UNREAD_CURE = "The picture shows which. If they look sharp there, teach this deck in Setup."
OTHER_FAULTS_CURE = "Put the other faults right, and check again."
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
    paper = _paper_level(frame, view)
    level = int(small.max()) if paper is None else paper
    light = f"{'The brightest parts are' if paper is None else 'The cards are'} at {level} of 255."
    findings = [
        finding("light", light, level >= DARKEST_PAPER, MESSAGES["dark"]),
        finding(
            "flicker", f"The light {'flickers' if flickers else 'is steady'}.", not flickers, FLICKER_CURE
        ),
        *(_as_finding(advice) for advice in view.advice if advice.topic not in MEASURED),
    ]
    if len(flickering) < FEWEST_FRAMES:
        findings.append(
            finding("cards", "Too few pictures came to check the cards.", False, OTHER_FAULTS_CURE)
        )
    else:
        findings += _check_size(view)
        findings.append(_check_reading(view, has_other_faults=any(each.cure for each in findings)))
    picture = frame.resized(*_fitted(frame, PICTURE_SIDE)).copy()
    draw_table(picture, view)
    return Glance(findings, cv2.imencode(".jpg", picture)[1].tobytes())


def save_picture(jpeg: bytes) -> Path | None:
    """None if it cannot be saved, which is no reason to withhold the findings."""
    with suppress(BadInput, OSError):
        replace_file(path := data_folder("seen") / "table.jpg", jpeg)
        return path
    return None


def _paper_level(frame: Frame, view: TableView) -> int | None:
    """Of the faces alone, since small cards are little of a picture of dark felt."""
    size = _fitted(frame, PICTURE_SIDE)
    is_paper = np.zeros(size[::-1], np.uint8)
    for pile in _faces(view):
        cv2.fillConvexPoly(is_paper, (np.array(pile.outline) * size / frame.size).astype(np.int32), 1)
    paper = frame.resized(*size)[is_paper > 0]
    return round(np.percentile(paper.max(axis=1), 80)) if len(paper) else None


def _as_finding(advice: Advice) -> Finding:
    fault, _, cure = advice.message.partition(". ")
    return Finding(topic=advice.topic, text=f"{fault}.", cure=cure or "See the picture.")


def _check_size(view: TableView) -> list[Finding]:
    if not view.piles:
        return []
    length = round(statistics.median(map(_length, view.piles)))
    cure = next((advice.message for advice in view.advice if advice.topic == "small"), None)
    text = f"A card is {length} pixels long; {SHORTEST_CARD} are needed."
    return [finding("card-size", text, length >= SHORTEST_CARD and not cure, cure or MESSAGES["small"])]


def _check_reading(view: TableView, has_other_faults: bool) -> Finding:
    faces = _faces(view)
    read = sum(pile.card is not None for pile in faces)
    backs = sum(pile.state is PileState.FACE_DOWN for pile in view.piles)
    text = f"Piles seen: {read} read, {len(faces) - read} unreadable, {backs} face down."
    # Blur hides cards, which are then not even counted as unreadable.
    is_well = faces and read == len(faces) and "blur" not in (advice.topic for advice in view.advice)
    cure = UNREAD_CURE if faces else FACE_UP_CURE if view.piles else NO_CARDS_CURE
    return finding("cards", text, is_well, OTHER_FAULTS_CURE if has_other_faults else cure)


def _faces(view: TableView) -> list[PileView]:
    return [pile for pile in view.piles if pile.state is PileState.FACE_UP and not pile.covered]


def _length(pile: PileView) -> float:
    first, second, third, _ = pile.outline
    return max(math.dist(first, second), math.dist(second, third))


def _fitted(frame: Frame, longest_side: int) -> tuple[int, int]:
    scale = min(longest_side / max(frame.size), 1)
    return round(frame.size[0] * scale), round(frame.size[1] * scale)
