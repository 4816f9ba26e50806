"""The surveyor, which maps cards and arms in a small copy of the frame, and its training.

Its output channels are described in vision/detection/survey.py.
"""

from collections.abc import Iterator
from functools import cache

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import nn
from torch.nn import functional

from datasets.chance import pick
from datasets.labels import TABLE_CLASSES, Example
from models.loop import Course, Run, as_tensor, convolution, export, fast_precision, train
from models.teacher import NOTE_CELL, NOTE_SIZE
from models.unfolding import blend_exported
from vision.detection import survey
from vision.media.frames import Image

SIDE, BATCH = 160, 16
HAND = TABLE_CLASSES.index("hand")
# For each share in the map, what a miss costs beside a false alarm. Later stages can drop a false back or
# arm, because it never moves, but cannot find a missed one.
MISS_COSTS = torch.tensor([1.0, 1.8, 1.8, 1.0, 1.0])
TEACHER_WEIGHT = 15.0
# Of the weights that refining began from. The blend errs less on real pictures than either does.
KEPT_SHARE = 0.25


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.body = nn.Sequential(convolution(channels, channels), convolution(channels, channels))

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return torch.add(features, self.body(features))


class Surveyor(nn.Module):
    """A small U-Net: down to a 32nd of the picture, and back up to a quarter."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList([
            nn.Sequential(convolution(3, 16, 2), convolution(16, 32, 2)),
            nn.Sequential(convolution(32, 48, 2), convolution(48, 48)),
            nn.Sequential(convolution(48, 64, 2), Residual(64)),
            nn.Sequential(convolution(64, 96, 2), Residual(96), Residual(96)),
        ])  # fmt: skip
        self.narrow = nn.ModuleList(convolution(a, b, size=1) for a, b in ((96, 64), (64, 48), (48, 32)))
        self.up = nn.ModuleList(
            [convolution(64, 64).append(Residual(64)), convolution(48, 48), convolution(32, 32, size=1)]
        )
        self.head = nn.Conv2d(32, survey.CHANNELS, 1)

    def forward(self, images: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The map's logits, and the features at a 16th of the picture."""
        levels = [images - 0.5]
        for stage in self.down:
            levels.append(stage(levels[-1]))
        rising = [levels.pop()]
        for narrow, up in zip(self.narrow, self.up, strict=True):
            rising.append(up(functional.interpolate(narrow(rising[-1]), scale_factor=2.0) + levels.pop()))
        return self.head(rising[-1]), rising[1]


class Exported(nn.Module):
    """Turns logits into shares, and puts the channels last."""

    def __init__(self, surveyor: Surveyor) -> None:
        super().__init__()
        self.surveyor = surveyor
        self.to_notes = nn.Conv2d(64, NOTE_SIZE, 1)  # used only in training

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        raw, _ = self.surveyor(images)
        kinds = raw[:, survey.KINDS].sigmoid()
        return torch.cat([kinds, raw[:, survey.KINDS.stop :]], dim=1)


def train_surveyor(examples: list[Example], run: Run) -> None:
    surveyor = Surveyor()
    exported = Exported(surveyor)
    # The first stage finds only edges and colours, and training it again would take a third of the time.
    surveyor.down[0].requires_grad_(run.start is None)

    def loss(batch: tuple[torch.Tensor, ...]) -> torch.Tensor:
        images, targets, weights, notes = batch
        with fast_precision():
            raw, features = surveyor(images)
        guesses = exported.to_notes(features.float()).permute(0, 2, 3, 1)
        # A scene with no notes has zeros, which are like nothing.
        likeness = functional.cosine_similarity(guesses, notes, dim=3).mean()
        raw, split = raw.float().permute(0, 2, 3, 1), survey.KINDS.stop
        shares = functional.binary_cross_entropy_with_logits(
            raw[..., :split],
            targets[..., :split],
            weights[..., :split],
            reduction="sum",
            pos_weight=MISS_COSTS,
        )
        errors = functional.smooth_l1_loss(
            raw[..., split:], targets[..., split:], beta=0.05, reduction="none"
        )
        mistakes = 10 * (shares + (errors * weights[..., split:]).sum()) / targets[..., 0].numel()
        return mistakes - TEACHER_WEIGHT * likeness

    train(Course(exported, lambda rng: _batches(examples, rng), loss, rate=4e-3, uses_muon=True), run)
    export(exported, torch.zeros(1, 3, 192, 192), run.onnx, {2: "height", 3: "width"}, ["map"])
    if run.start:
        blend_exported(run.onnx, run.start, KEPT_SHARE)


def _batches(examples: list[Example], rng: Generator) -> Iterator[tuple[torch.Tensor, ...]]:
    while True:
        images, *answers = zip(*(_lesson(rng, pick(rng, examples)) for _ in range(BATCH)), strict=True)
        yield as_tensor(list(images)), *(torch.from_numpy(np.stack(each)) for each in answers)


def _lesson(rng: Generator, example: Example) -> tuple[Image, ...]:
    assert example.mask is not None
    image, mask = example.image(), example.mask
    step, cells = 1 if example.notes is None else NOTE_CELL // 2, SIDE // NOTE_CELL
    x, y = corner = step * rng.integers(0, (len(image) - SIDE) // 2 // step + 1, 2)
    notes = np.zeros((cells, cells, NOTE_SIZE), np.float32)
    if example.notes is not None:
        notes = example.notes[y // step :, x // step :][:cells, :cells]
    points = example.keypoints * len(image) - 2 * corner
    image, mask = image[2 * y :, 2 * x :][:SIDE, :SIDE], mask[y:, x:][: SIDE // 2, : SIDE // 2]
    if rng.random() < 0.5:
        image, mask, points = cv2.transpose(image), cv2.transpose(mask), points[..., ::-1]
        notes = notes.swapaxes(0, 1)
    for axis in (0, 1):
        if rng.random() < 0.5:
            image, mask, notes = cv2.flip(image, 1 - axis), cv2.flip(mask, 1 - axis), np.flip(notes, 1 - axis)
            points = np.where(np.arange(2) == axis, len(image) - points, points)
    grey = rng.uniform(-0.25, 0.3)
    gains = rng.uniform(0.8, 1.2) * rng.uniform(0.9, 1.1, (3, 1))
    image = cv2.transform(image, gains * (np.eye(3) * (1 - grey) + grey / 3))
    return image, *_targets(example.classes, points, mask), notes


def _targets(classes: Image, points: Image, mask: Image) -> tuple[Image, Image]:
    """For each cell of the map: what every channel should say, and how much that matters."""
    hand = classes == HAND
    long = (points[:, 3] - points[:, 0] + points[:, 2] - points[:, 1]) / 2
    short = (points[:, 1] - points[:, 0] + points[:, 2] - points[:, 3]) / 2
    reach = points[:, 0] - points[:, 1]
    angle = np.arctan2(long[:, 1], long[:, 0])
    by_label = np.zeros((len(classes) + 1, survey.CHANNELS), np.float32)
    labels = by_label[1:]
    labels[np.arange(len(classes)), classes] = 1
    labels[:, survey.TO_CENTRE] = points.mean(axis=1) / survey.CARD_UNIT
    labels[:, survey.AXIS] = np.column_stack([np.cos(2 * angle), np.sin(2 * angle)])
    labels[:, survey.SIDES] = np.linalg.norm([long, short], axis=2).T / survey.CARD_UNIT - 2
    labels[:, survey.HEADING] = reach / np.maximum(np.linalg.norm(reach, axis=1, keepdims=True), 1e-3)
    labels[:, survey.TO_FINGERTIPS] = points[:, 0] / survey.ARM_UNIT

    owner = np.ascontiguousarray(mask[::2, ::2, 0])
    side = len(owner)
    targets = by_label.take(owner, axis=0) - _places(side)
    kinds = np.ascontiguousarray(by_label[:, :3]).take(mask[..., 0], axis=0)
    targets[..., :3] = cv2.resize(kinds, (side, side), interpolation=cv2.INTER_AREA)
    uncovered = mask[::2, ::2, 1] / np.float32(255)
    targets[..., survey.TOP] = np.clip((uncovered - 0.7) / 0.25, 0, 1)

    on_arm, on_card = np.append(False, hand).take(owner), np.append(False, ~hand).take(owner)
    hand_length = np.append(1, np.linalg.norm(reach, axis=1)).take(owner) / survey.ARM_UNIT
    on_hand = on_arm & (np.hypot(*targets[..., survey.TO_FINGERTIPS].transpose(2, 0, 1)) < 1.15 * hand_length)
    targets[..., survey.HAND] = on_hand
    weights = np.empty_like(targets)
    weights[..., :3] = 1.5
    weights[..., survey.TOP] = 2.0 * on_card
    weights[..., survey.HAND] = 0.5 * on_arm
    weights[..., survey.TO_CENTRE.start : survey.SIDES.stop] = (on_card * uncovered**3 * 1.2)[..., None]
    weights[..., survey.HEADING] = on_arm[..., None]
    weights[..., survey.TO_FINGERTIPS] = on_hand[..., None] * 1.5
    return targets, weights


@cache
def _places(side: int) -> Image:
    """Where each cell is, in the channels that point from it to somewhere else."""
    cells = np.dstack(np.meshgrid(np.arange(side), np.arange(side))) * survey.CELL + 1
    places = np.zeros((side, side, survey.CHANNELS), np.float32)
    places[..., survey.TO_CENTRE] = cells / survey.CARD_UNIT
    places[..., survey.TO_FINGERTIPS] = cells / survey.ARM_UNIT
    return places
