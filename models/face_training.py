"""The face reader, which names a card by its whole face, and its training."""

from collections.abc import Iterator

import cv2
import torch
from numpy.random import Generator
from torch import nn
from torch.nn import functional

from datasets.chance import pick
from datasets.labels import Example
from datasets.pile_scenes import rough_outline
from datasets.printed import SUITS
from datasets.scenes import CARDS
from models.loop import Course, Run, as_tensor, convolution, export, fast_precision, on_white, train
from models.surveyor_training import Residual
from vision.detection.face_reader import HEIGHT, JOKER_CLASS, NO_FACE, WIDTH, cut_face
from vision.media.frames import Image

BATCH = 96
NO_SUIT = -100  # which the loss skips


class FaceNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            convolution(3, 16, 2), convolution(16, 32), convolution(32, 48, 2), convolution(48, 64, 2),
            Residual(64), convolution(64, 96, 2), convolution(96, 96), convolution(96, 192, size=1),
        )  # fmt: skip
        self.head = nn.Linear(192, NO_FACE + 1 + len(SUITS))

    def forward(self, images: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Rank and suit logits."""
        logits = self.head(self.body(on_white(images)).mean(dim=(2, 3)))
        return logits[:, : NO_FACE + 1], logits[:, NO_FACE + 1 :]


def train_face_reader(examples: list[Example], run: Run) -> None:
    network = FaceNetwork()

    def loss(batch: tuple[torch.Tensor, ...]) -> torch.Tensor:
        images, ranks, suits = batch
        with fast_precision():
            rank_logits, suit_logits = network(images)
        return functional.cross_entropy(rank_logits.float(), ranks) + functional.cross_entropy(
            suit_logits.float(), suits, ignore_index=NO_SUIT
        )

    train(Course(network, lambda rng: _batches(examples, rng), loss, rate=6e-3, uses_muon=True), run)
    export(network, torch.zeros(2, 3, HEIGHT, WIDTH), run.onnx, {0: "crops"}, ["ranks", "suits"])


def _batches(examples: list[Example], rng: Generator) -> Iterator[tuple[torch.Tensor, ...]]:
    while True:
        images, ranks, suits = zip(*(_lesson(rng, pick(rng, examples)) for _ in range(BATCH)), strict=True)
        yield as_tensor(list(images)), torch.tensor(ranks), torch.tensor(suits)


def _lesson(rng: Generator, example: Example) -> tuple[Image, int, int]:
    image, label = example.image(), int(example.classes[0])
    rank, suit = (
        divmod(label, len(SUITS)) if label < len(CARDS) else (JOKER_CLASS + label - len(CARDS), NO_SUIT)
    )
    corners = rough_outline(rng, example.keypoints[0, :, :2] * len(image))
    if rng.random() < 0.015:  # an outline that lies across the card
        middle = corners.mean(axis=0)
        corners, rank, suit = middle + (corners - middle) @ [[0, 1], [-1, 0]], NO_FACE, NO_SUIT
    if rng.random() < 0.04:  # at the picture's edge
        image = image[: int(len(image) * rng.uniform(0.55, 0.8))]
    crop = cut_face(image, corners)
    return cv2.flip(crop, -1) if rng.random() < 0.5 else crop, rank, suit
