"""What the players could put right about the picture."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vision.arrays import Numbers
from vision.detection.survey import SPREAD, Outline, sample
from vision.table.homography import stretches
from vision.table.lens import Shot
from vision.table.sharpness import edge_width, paper_patches
from vision.view import Advice

# In the frame's own pixels. A card shorter than this is too small to read surely.
SHORTEST_CARD = 60
# A picture narrower than the first is often much compressed too, so its cards must be as long as the second.
NARROWEST_PICTURE, SHORTEST_COARSE_CARD = 1000, 80
# Seen from low down, cards are squashed by this much, or the near ones are this much larger than the far.
LOW_SLANT = 1.3
# From beyond about 65 degrees they are squashed by this much, and plays are lost however large they are.
LOWEST_SLANT = 2.35
DARKEST_PAPER, GLARING_PAPER = 70, 250
# Paper's weakest colour over its strongest. A warm bulb leaves more than this.
PALEST_TINT = 0.45
# Under a lamp whose other colours are both weaker than this, print fades and cards are not even found.
PUREST_LAMP = 0.2
COLOURED_LIGHT = "the light was too strongly coloured to read the cards"
# Compression leaves this many levels between the colours of a black-and-white picture.
GREY_LEVELS = 6
# How wide a card's sharpest edges are, as a share of its length, when its indices start to smear.
BLURRED_EDGE, SHARP_EDGE = 0.05, 0.038
SURE_CHANCE, LEAST_CHANCE = 0.9, 0.5
SLOWEST_RATE = 12
# The picture is judged this often, and a fault is named when it shows in most of the recent judgings.
JUDGE_SECONDS, JUDGINGS = 1.0, 3
# Each is the fault, then the cure. The likeliest cause of unread cards comes first.
MESSAGES = {
    "dark": "The picture is too dark. Add some light.",
    "tint": "The light is coloured, so print fades. Use a white lamp.",
    "no-colour": "The picture has no colour, so suits may be mistaken. Switch off the camera's night mode.",
    "coarse": "The picture has too few pixels to read the cards surely. Film at 720p or more, and use the "
    "original file.",
    "low": "The camera is too low to read the far cards surely. Raise it, and point it down at the table.",
    "small": "The cards are too small to read surely. Move the camera closer, or zoom in.",
    "glare": "Glare hides some cards. Move the lamp or the camera.",
    "part-blur": "Part of the table is blurred. Switch off the camera's background blur or portrait mode.",
    "blur": "The cards are blurred. Wipe the lens, check the focus, and switch off any background blur.",
    "unread": "Some cards are sharp but unreadable. Teach this deck in Setup, or with cardref deck learn.",
    "slow": "Few pictures come each second, so quick plays may be missed. Check my table can say why.",
    "cropped": "Some cards run off the picture. Move the camera back, or the cards in.",
}
# These are causes of a wider fault, whose topic they share.
TOPICS = {"coarse": "small", "low": "small", "part-blur": "blur"}
FROZEN = Advice("frozen", "The picture has frozen. Check the camera and its connection.")


@dataclass(frozen=True)
class FaceReading:
    """A face-up card with no other card on it, whether or not it could be read."""

    outline: Outline
    chance: float  # of its likeliest name
    corners: int  # how many of its indices were read
    covered: bool  # by a hand

    @property
    def is_doubtful(self) -> bool:
        return self.chance < LEAST_CHANCE or (self.corners < 2 and self.chance < SURE_CHANCE)


class Adviser:
    def __init__(self) -> None:
        self._faults: deque[set[str]] = deque(maxlen=JUDGINGS)
        self._judged_at = -np.inf
        self._paper_over_table: Numbers | None = None

    def is_due(self, t: float) -> bool:
        """`note_look` ignores a shot for which this is false."""
        return t - self._judged_at >= JUDGE_SECONDS

    def is_lamp_blinding(self, shot: Shot) -> bool:
        """Known only once paper has been seen, since an empty table may be of one pure colour too."""
        pixels = shot.image[::6, ::6].reshape(-1, 3)
        if self._paper_over_table is None or not _is_pure(pixels.max(axis=0)):
            return False
        return _is_pure(self._paper_over_table * np.median(pixels, axis=0))

    def note_look(self, shot: Shot, faces: Sequence[FaceReading], interval: float | None) -> None:
        """`interval` is the usual time between frames."""
        if not self.is_due(shot.t):
            return
        faces = [face for face in faces if not face.covered]
        whole = [face for face in faces if shot.shows(face.outline.corners(0.95))]
        faults = self._light_faults(shot, whole) | _size_faults(shot, faces)
        if not faults - {"no-colour"}:
            faults |= _print_faults(shot, whole, may_blame_deck=not faults)
        if interval is not None and interval > 1 / SLOWEST_RATE:
            faults.add("slow")
        if len(whole) < len(faces):
            faults.add("cropped")
        self._judged_at = shot.t
        self._faults.append(faults)

    def advice(self, is_frozen: bool) -> tuple[Advice, ...]:
        return (FROZEN,) * is_frozen + tuple(
            Advice(TOPICS.get(fault, fault), message)
            for fault, message in MESSAGES.items()
            if 2 * sum(fault in faults for faults in self._faults) > len(self._faults)
        )

    def _light_faults(self, shot: Shot, faces: Sequence[FaceReading]) -> set[str]:
        """Light is measured on paper, since the table may be of any colour."""
        table = np.median(shot.image[::8, ::8].reshape(-1, 3), axis=0) + 1
        if not faces:
            brightest = shot.image.reshape(-1, 3)[shot.grey.argmax()]
            if brightest.max() < DARKEST_PAPER:
                return {"dark"}
            # A lamp may have hidden the cards. The table's own change of colour then shows it.
            before = self._paper_over_table
            is_tinted = before is not None and _is_tinted(before * table) and _is_tinted(brightest)
            return {"tint"} if is_tinted else set()
        papers = np.array([_paper(shot, face.outline) for face in faces])
        paper = np.median(papers, axis=0)
        self._paper_over_table = paper / table
        blue, green, red = cv2.split(shot.image)
        glaring = papers.min(axis=1) > max(GLARING_PAPER, paper.min() + 15)
        faults = {
            "dark": paper.max() < DARKEST_PAPER,
            "tint": _is_tinted(paper),
            "no-colour": max(cv2.absdiff(each, green).max() for each in (blue, red)) <= GREY_LEVELS,
            "glare": any(face.is_doubtful and glares for face, glares in zip(faces, glaring, strict=True)),
        }
        return {"dark"} if faults["dark"] else {topic for topic, is_there in faults.items() if is_there}


def _size_faults(shot: Shot, faces: Sequence[FaceReading]) -> set[str]:
    if not faces:
        return set()
    lengths = np.array([face.outline.size * stretches(face.outline.centre, shot.to_frame) for face in faces])
    shortest, slant = np.percentile(lengths[:, 1], 25), np.median(lengths[:, 0] / lengths[:, 1])
    if shot.frame and max(shot.frame.size) < NARROWEST_PICTURE and shortest < SHORTEST_COARSE_CARD:
        return {"coarse"}
    if shortest >= SHORTEST_CARD:
        return {"low"} if slant > LOWEST_SLANT else set()
    far, near = np.percentile(lengths[:, 0], (10, 90))
    is_slanting = max(slant, near / far) > LOW_SLANT
    return {"low" if is_slanting and near > SHORTEST_CARD else "small"}


def _print_faults(shot: Shot, faces: Sequence[FaceReading], may_blame_deck: bool) -> set[str]:
    """Why cards that are large and well lit are still not read."""
    doubtful = [face.outline for face in faces if face.is_doubtful]
    is_unread = any(face.chance < LEAST_CHANCE for face in faces)
    if not is_unread and len(doubtful) <= max(1, len(faces) / 3):
        doubtful = []
    # Blur can hide a card from the networks altogether. One such patch may be a card in flight.
    missed = [each for each in paper_patches(shot) if not any(f.outline.holds(each.centre) for f in faces)]
    is_blurred = sum(edge_width(shot, each) > BLURRED_EDGE for each in missed) >= 2
    if doubtful and not is_blurred:
        limit = BLURRED_EDGE if is_unread else SHARP_EDGE
        is_blurred = bool(np.median([edge_width(shot, each) for each in doubtful]) > limit)
    if is_blurred:
        is_partly_sharp = any(
            edge_width(shot, face.outline) < SHARP_EDGE for face in faces if not face.is_doubtful
        )
        return {"part-blur" if is_partly_sharp else "blur"}
    return {"unread"} if doubtful and may_blame_deck else set()


def _paper(shot: Shot, outline: Outline) -> Numbers:
    """Blue, green and red, of the parts of a card that have no print."""
    return np.asarray(np.percentile(sample(shot.image, outline.grid(SPREAD), cell=1), 80, axis=0))


def _is_pure(paper: Numbers) -> bool:
    _, second, first = np.sort(paper)
    return bool(second < PUREST_LAMP * first)


def _is_tinted(paper: Numbers) -> bool:
    return bool(paper.min() < PALEST_TINT * paper.max())
