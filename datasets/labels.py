"""Scenes as Ultralytics pose datasets, written and read back.

`indices`: a class for each letter and suit, and keypoints at the centres of the rank and the suit.
`faces`: one card by its four corners, with a class for each card, the joker and anything else.
`suspects`: a face, a back, a hand or something else, by the four corners that a card would have there.
`tables`: faces and backs by their four corners, and hands by fingertips and wrist. Beside its images and
labels it has masks: which label each pixel belongs to, and the keypoints even where they leave the picture.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

import cv2
import numpy as np

from datasets.art import Art
from datasets.faces import JOKER
from datasets.pile_scenes import SCENES_PER_DECK, pile_scene
from datasets.printed import SUITS
from datasets.scenes import CARDS, close_scene
from datasets.sprites import project
from datasets.suspect_scenes import suspect_scene
from datasets.tabletop import Tabletop
from datasets.wide_scenes import wide_scene
from vision.detection.inspector import SUSPECT_CLASSES
from vision.detection.lettering import LETTERS
from vision.detection.locator import spans
from vision.media.frames import Image

UNKNOWN = "?"
INDEX_CLASSES = [letter + suit for letter in (*LETTERS, UNKNOWN) for suit in SUITS]
TABLE_CLASSES = ["face", "back", "hand"]
FACE_CLASSES = [*CARDS, JOKER, "none"]
# Each dataset's classes, and how many keypoints a label has.
KINDS = {
    "indices": (INDEX_CLASSES, 2),
    "tables": (TABLE_CLASSES, 4),
    "faces": (FACE_CLASSES, 4),
    "suspects": (SUSPECT_CLASSES, 4),
}
HELD_OUT_EVERY = 50


class LabelledCard(IntEnum):
    """Ultralytics' visibility flag."""

    HIDDEN = 0
    PARTLY = 1
    WHOLE = 2


@dataclass(frozen=True)
class Example:
    jpeg: Image
    classes: Image
    keypoints: Image  # label, keypoint, then x and y as shares of the side, and Showing
    # Half the picture's size. For each pixel: 1 + its label's row (0 for none), and 255 times the share of
    # its card that no other card covers.
    mask: Image | None
    notes: Image | None = None  # see models/teacher.py

    def image(self) -> Image:
        return np.asarray(cv2.imdecode(self.jpeg, cv2.IMREAD_COLOR))


def index_box_side(span: Image) -> Image:
    """The side of the square box round an index whose keypoints are `span` pixels apart."""
    return np.asarray(np.maximum(1.8 * span, 18))


def write_dataset(kind: str, folder: Path, art: Art, scenes: int, seed: int) -> None:
    """Scenes that are already there are kept, so an interrupted run goes on."""
    names, keypoints = KINDS[kind]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "data.yaml").write_text(
        f"train: images/train\nval: images/val\nkpt_shape: [{keypoints}, 3]\nnames: {json.dumps(names)}\n",
        "utf-8",
    )
    for number in range(scenes):
        split = "train" if number % HELD_OUT_EVERY else "val"
        labels = folder / "labels" / split / f"{seed}-{number:06}.txt"
        if labels.exists():
            continue
        rng = np.random.default_rng([seed, number])
        if kind == "indices":
            stage = close_scene(art, rng)
            rows = list(_index_rows(stage))
        elif kind == "tables":
            stage = wide_scene(art, rng)
            rows = _table_rows(stage, folder / "masks" / split / f"{labels.stem}.npz")
        elif kind == "suspects":
            stage, suspect, corners = suspect_scene(art, rng)
            rows = [_row(SUSPECT_CLASSES.index(suspect), corners, corners, [2] * 4, stage.size[0])]
        else:
            stage, name, corners = pile_scene(art, rng, deck=(seed, number // SCENES_PER_DECK))
            rows = [_row(FACE_CLASSES.index(name or "none"), corners, corners, [2] * 4, stage.size[0])]
        _save(folder / "images" / split / f"{labels.stem}.jpg", stage.image)
        labels.parent.mkdir(parents=True, exist_ok=True)
        labels.write_text("".join(rows), "utf-8")


def read_dataset(folder: Path, split: str, keypoints: int) -> list[Example]:
    examples = []
    for labels in sorted((folder / "labels" / split).glob("*.txt")):
        rows = np.array(labels.read_text("utf-8").split(), np.float32).reshape(-1, 5 + 3 * keypoints)
        jpeg = np.fromfile(folder / "images" / split / f"{labels.stem}.jpg", np.uint8)
        points, mask = rows[:, 5:].reshape(-1, keypoints, 3), None
        if (dense := folder / "masks" / split / f"{labels.stem}.npz").exists():
            with np.load(dense) as saved:
                points, mask = saved["keypoints"], saved["mask"]
        examples.append(Example(jpeg, rows[:, 0].astype(int), points, mask))
    return examples


def _index_rows(stage: Tabletop) -> Iterator[str]:
    for card in stage.cards:
        for index in card.indices:
            rank, suit = stage.showing(card, index.rank), stage.showing(card, index.suit)
            points = project(card.matrix, [index.rank[:2], index.suit[:2]])
            if rank + suit < 0.5 or points.min() < 0 or points.max() > stage.size[0]:
                continue
            flags = np.digitize(rank, [0.62, 0.9]), np.digitize(suit, [0.45, 0.8])
            half = index_box_side(spans(points)) / 2
            box = points.mean(axis=0) + np.array([[-half], [half]])
            assert card.name
            letter = stage.letters.get(card.name[0], card.name[0])
            label = INDEX_CLASSES.index((letter if letter in LETTERS else UNKNOWN) + card.name[1])
            yield _row(label, box, points, flags, stage.size[0])


def _table_rows(stage: Tabletop, masks: Path) -> list[str]:
    owners = stage.owners[1::4, 1::4]
    shown = np.bincount(owners.ravel(), minlength=256)
    uncovered = np.bincount(stage.card_owners.ravel(), minlength=256)
    rows, outlines, lookup = [], [], np.zeros((256, 2), np.uint8)
    for card in stage.cards:
        if shown[card.number]:
            rows.append(_row(int(card.name is None), card.corners, card.corners, [2] * 4, stage.size[0]))
            outlines.append(card.corners)
            lookup[card.number] = len(rows), 255 * min(uncovered[card.number] / max(card.area, 1), 1)
    for arm in stage.arms:
        if shown[arm.number]:
            extent = np.argwhere(stage.owners == arm.number)[:, ::-1]
            points = np.array([arm.fingertips, arm.wrist] * 2)
            rows.append(_row(TABLE_CLASSES.index("hand"), extent, points, [2, 2, 0, 0], stage.size[0]))
            outlines.append(points)
            lookup[arm.number, 0] = len(rows)
    masks.parent.mkdir(parents=True, exist_ok=True)
    np.savez_compressed(
        masks, mask=lookup[owners], keypoints=np.reshape(outlines, (-1, 4, 2)) / stage.size[0]
    )
    return rows


def _row(label: int, extent: Image, points: Image, flags: object, side: int) -> str:
    low, high = np.clip([extent.min(axis=0), extent.max(axis=0)], 0, side) / side
    inside = ((points >= 0) & (points <= side)).all(axis=1)
    keypoints = np.column_stack([np.clip(points / side, 0, 1), np.asarray(flags) * inside])
    return (
        " ".join([str(label), *(f"{v:.5g}" for v in (*(low + high) / 2, *(high - low), *keypoints.ravel()))])
        + "\n"
    )


def _save(path: Path, image: Image) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 93])[1].tofile(path)
