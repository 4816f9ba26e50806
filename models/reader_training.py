"""The reader, which names the rank and suit in an upright crop, and its training."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import nn
from torch.nn import functional

from datasets.chance import pick
from datasets.image_faults import smear
from datasets.labels import Example, LabelledCard
from datasets.printed import SUITS
from models.loop import Course, Run, as_tensor, convolution, export, fast_precision, on_white, train
from vision.detection import crops
from vision.detection.lettering import LETTERS
from vision.detection.locator import locate, same_index, spans
from vision.detection.networks import Network, shipped_weights
from vision.media.frames import Image

BATCH, MOST_PER_SCENE = 128, 8
# Each head has one more class, for a crop that shows no readable rank or suit.
NO_RANK, NO_SUIT = len(LETTERS), len(SUITS)
# These ranks, mirrored, are taught as unreadable, which is how a mirrored camera gives itself away.
LOPSIDED = [LETTERS.index(letter) for letter in "2345679TJKBDR"]
# How far a mark counts as readable, by Showing.
RANK_BELIEF, SUIT_BELIEF = np.array([0, 0.85, 1]), np.array([0, 0.97, 1])


class ReaderNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            convolution(3, 16), convolution(16, 32, 2), convolution(32, 32), convolution(32, 64, 2),
            convolution(64, 64), convolution(64, 96, 2), convolution(96, 96), nn.Flatten(),
        )  # fmt: skip
        self.head = nn.Sequential(
            nn.Linear(96 * 6 * 4, 160, bias=False), nn.BatchNorm1d(160), nn.ReLU(), nn.Dropout(0.1),
            nn.Linear(160, NO_RANK + NO_SUIT + 2),
        )  # fmt: skip

    def forward(self, images: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """Rank and suit logits, and the features that a learned deck is fitted on."""
        features = self.body(on_white(images))
        logits = self.head(features)
        return logits[:, : NO_RANK + 1], logits[:, NO_RANK + 1 :], features


@dataclass(frozen=True)
class Marked:
    """A scene's indices and decoys, each with what the two heads should say."""

    example: Example
    keypoints: Image
    ranks: Image
    suits: Image


def train_reader(examples: list[Example], run: Run) -> None:
    """The locator's false finds are the reader's hardest lessons, so it is best trained first."""
    trained = run.onnx.with_name("locator.onnx")
    locator = Network(trained if trained.exists() else shipped_weights() / trained.name)
    scenes = [marked for example in examples if len((marked := _mark(example, locator)).keypoints)]
    reader = ReaderNetwork()

    def loss(batch: tuple[torch.Tensor, ...]) -> torch.Tensor:
        images, ranks, suits = batch
        with fast_precision():
            rank_logits, suit_logits, _ = reader(images)
        return functional.cross_entropy(rank_logits.float(), ranks) + functional.cross_entropy(
            suit_logits.float(), suits
        )

    train(Course(reader, lambda rng: _batches(scenes, rng), loss, rate=3e-3, uses_muon=True), run)
    example = torch.zeros(2, 3, crops.HEIGHT, crops.WIDTH)
    export(reader, example, run.onnx, {0: "crops"}, ["ranks", "suits", "features"])


def _mark(example: Example, locator: Network) -> Marked:
    image = example.image()
    true = example.keypoints[..., :2] * len(image)
    showing = example.keypoints[..., 2].astype(int)
    finds, _ = locate(locator, image, least_score=0.08)
    decoys = [pair for pair in finds if not same_index(true, pair).any()]
    # A near miss of a real index is neither right nor wrong, unless it is upside down or sideways.
    decoys = [pair for pair in decoys if not _near_miss(true, pair)]
    ranks = np.zeros((len(true) + len(decoys), NO_RANK + 1), np.float32)
    suits = np.zeros((len(ranks), NO_SUIT + 1), np.float32)
    for row, label in enumerate(example.classes):
        # An unknown letter comes last in both lists, so it is taught as unreadable.
        ranks[row, label // NO_SUIT] = RANK_BELIEF[showing[row, 0]]
        suits[row, label % NO_SUIT] = SUIT_BELIEF[showing[row, 1]]
    ranks[:, NO_RANK] += 1 - ranks.sum(axis=1)
    suits[:, NO_SUIT] += 1 - suits.sum(axis=1)
    keypoints = np.concatenate([true, np.reshape(decoys, (-1, 2, 2))])
    worthwhile = np.concatenate([(showing > LabelledCard.HIDDEN).any(axis=1), np.ones(len(decoys), bool)])
    worthwhile &= spans(keypoints) > 4
    return Marked(example, keypoints[worthwhile], ranks[worthwhile], suits[worthwhile])


def _near_miss(true: Image, pair: Image) -> bool:
    return bool((np.linalg.norm(true - pair, axis=-1).max(axis=-1) < 0.7 * spans(true)).any())


def _batches(scenes: list[Marked], rng: Generator) -> Iterator[tuple[torch.Tensor, ...]]:
    # Crops from a few hundred scenes are shuffled together, so that a batch holds many decks.
    while True:
        lessons: list[tuple[Image, Image, Image]] = []
        while len(lessons) < 16 * BATCH:
            scene = pick(rng, scenes)
            image = scene.example.image()
            lessons += [
                _lesson(rng, scene, image, row)
                for row in rng.permutation(len(scene.keypoints))[:MOST_PER_SCENE]
            ]
        for rows in rng.permutation(len(lessons))[: 16 * BATCH].reshape(-1, BATCH):
            images, ranks, suits = zip(*(lessons[row] for row in rows), strict=True)
            yield (
                as_tensor(list(images)),
                torch.from_numpy(np.stack(ranks)),
                torch.from_numpy(np.stack(suits)),
            )


def _lesson(rng: Generator, scene: Marked, image: Image, row: int) -> tuple[Image, Image, Image]:
    pair, rank, suit = scene.keypoints[row], scene.ranks[row], scene.suits[row]
    span = float(spans(pair))
    matrix = crops.crop_matrix(pair + rng.normal(0, (0.035 * span + 0.25) * rng.uniform(0.4, 1.7), (2, 2)))
    stretch = rng.uniform(0.8, 1.25)
    if rng.random() < 0.05 and rank.argmax() in LOPSIDED:
        stretch, rank = -stretch, np.eye(NO_RANK + 1, dtype=np.float32)[NO_RANK]
    matrix[:, 2] += matrix[:, 0] * (1 - stretch) * crops.RANK_AT[0]
    matrix[:, 0] *= stretch
    if rng.random() < 0.25:  # as a steeply tilted camera skews it
        skew = matrix[:, 1] * rng.normal(0, 0.35)
        matrix[:, 0] += skew
        matrix[:, 2] -= skew * crops.RANK_AT[0]
    crop = crops.cut(image, matrix)
    if span > 14 and rng.random() < 0.15:  # ink that has spread, or worn thin
        changed = pick(rng, [cv2.erode, cv2.dilate])(crop, np.ones((2, 2), np.uint8))
        crop = cv2.addWeighted(crop, 0.4, changed, 0.6, 0)
    if rng.random() < 0.08:  # a card on the move
        crop = smear(crop, rng.uniform(4, 13), rng.uniform(0, np.pi))
    if rng.random() < 0.06:
        crop = cv2.transform(crop, np.tile([0.11, 0.59, 0.3], (3, 1)))
    if rng.random() < 0.1:  # overexposure, which burns thin strokes away
        crop = cv2.convertScaleAbs(
            crop, alpha=rng.uniform(0.85, 1.25) * 220 / max(crop.max(), 40), beta=rng.uniform(20, 70)
        )
    return crop, rank, suit
