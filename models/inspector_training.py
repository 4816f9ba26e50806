"""The inspector, which tells cards and hands from what only looks like them, and its training."""

import math
from collections.abc import Iterator

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import nn
from torch.nn import functional

from datasets.chance import pick
from datasets.labels import Example
from models.loop import Course, Run, as_tensor, export, fast_precision, train
from models.mobilenet import FEATURES, load_pretrained, mobilenet
from vision.detection.inspector import CLOSE_UP, SUPPOSED_LENGTH, SUSPECT_CLASSES, close_up_matrix
from vision.detection.survey import CARD_SHAPE, Outline
from vision.media.frames import Image

BATCH = 64
# The first layers keep what they learned from photographs, which also saves much of a step's time.
KEPT_LAYERS = 3
SCALE_WEIGHT = 3


class InspectorNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body = mobilenet()
        self.head = nn.Linear(FEATURES, len(SUSPECT_CLASSES) + 1)

    def forward(self, images: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Each class's logit, and the logarithm of the card's size over the supposed one."""
        level = images.mean(dim=(1, 2, 3), keepdim=True)
        exposed = images.flip(1) / (level + 0.15)
        outputs = self.head(self.body((exposed - 0.75) * 2.6).mean(dim=(2, 3)))
        return outputs[:, :-1], outputs[:, -1] / 4


def train_inspector(examples: list[Example], run: Run) -> None:
    network = InspectorNetwork()
    if run.is_pretrained:
        load_pretrained(network.body)
    if run.is_pretrained or run.start:
        network.body[:KEPT_LAYERS].requires_grad_(False)

    def loss(batch: tuple[torch.Tensor, ...]) -> torch.Tensor:
        images, classes, scales = batch
        with fast_precision():
            logits, guesses = network(images)
        errors = (guesses.float() - scales).abs() * (classes <= SUSPECT_CLASSES.index("back"))
        return functional.cross_entropy(
            logits.float(), classes, label_smoothing=0.01
        ) + SCALE_WEIGHT * torch.mean(errors)

    train(Course(network, lambda rng: _batches(examples, rng), loss, rate=1e-3), run)
    export(network, torch.zeros(2, 3, *CLOSE_UP[::-1]), run.onnx, {0: "crops"}, ["classes", "scales"])


def _batches(examples: list[Example], rng: Generator) -> Iterator[tuple[torch.Tensor, ...]]:
    while True:
        images, classes, scales = zip(*(_lesson(rng, pick(rng, examples)) for _ in range(BATCH)), strict=True)
        yield as_tensor(list(images)), torch.tensor(classes), torch.tensor(scales)


def _lesson(rng: Generator, example: Example) -> tuple[Image, int, float]:
    image = example.image()
    corners = example.keypoints[0, :, :2] * len(image)
    true_size = math.sqrt(cv2.contourArea(corners) / CARD_SHAPE)
    errors = rng.standard_normal(4) * (0.1 if rng.random() < 0.35 else 0.03)
    x, y = corners[3] - corners[0] + corners[2] - corners[1]
    angle = (
        rng.uniform(0, 7) if rng.random() < 0.04 else math.atan2(y, x) + 2 * errors[0] + pick(rng, [0, np.pi])
    )
    size, centre = true_size * math.exp(1.3 * errors[1]), corners.mean(axis=0) + errors[2:] * true_size
    if rng.random() < 0.15:  # at the picture's edge
        image = image[: int(len(image) / 2 + SUPPOSED_LENGTH * rng.uniform(0, 0.5))]
    matrix = close_up_matrix(Outline(centre, angle, size, CARD_SHAPE * size))
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    crop = cv2.warpAffine(image, matrix, CLOSE_UP, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return (
        cv2.flip(crop, 0) if rng.random() < 0.5 else crop,
        int(example.classes[0]),
        math.log(true_size / size),
    )
