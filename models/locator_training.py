"""Trains and exports the YOLO locator."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np
import torch
from numpy.random import Generator
from ultralytics import YOLO  # type: ignore[attr-defined]

from datasets.chance import log_uniform, pick
from datasets.labels import Example, LabelledCard, index_box_side
from models.loop import Course, Run, as_tensor, fast_precision, train
from vision.detection.locator import spans
from vision.media.frames import Image

SIDE, BATCH, CROPS_PER_SCENE = 128, 32, 2
SPAN_RANGE = (8, 34)


def train_locator(examples: list[Example], run: Run) -> None:
    yolo = YOLO(Path(__file__).with_name("locator.yaml"), task="pose")
    model: Any = yolo.model
    settings = model.args
    model.args = SimpleNamespace(box=3.0, cls=1.0, dfl=0.5, pose=12.0, kobj=0.0)
    model.kpt_oks_sigmas = [0.12, 0.12]

    def loss(batch: dict[str, torch.Tensor]) -> torch.Tensor:
        with fast_precision():
            raw = model(batch["img"])
        predictions = {name: value if name == "feats" else value.float() for name, value in raw.items()}
        predictions["feats"] = [features.detach().float() for features in raw["feats"]]
        total: torch.Tensor = model.loss(batch, predictions)[0].sum() / BATCH
        return total

    train(Course(model, lambda rng: _batches(examples, rng), loss, rate=5e-3), run)
    model.args, model.names, model.criterion = settings, {0: "corner index"}, None
    model.pt_path = str(run.checkpoint)
    exported = yolo.export(format="onnx", imgsz=SIDE, dynamic=True, opset=17, verbose=False)
    shutil.copyfile(exported, run.onnx)


def _batches(examples: list[Example], rng: Generator) -> Iterator[dict[str, torch.Tensor]]:
    while True:
        images, points = [], []
        for _ in range(BATCH // CROPS_PER_SCENE):
            example = pick(rng, examples)
            scene = example.image()
            shown = example.keypoints[
                (example.keypoints[..., 2] > LabelledCard.HIDDEN).all(axis=1), :, :2
            ] * len(scene)
            for _ in range(CROPS_PER_SCENE):
                image, inside = _crop(rng, scene, shown)
                images.append(image)
                points.append(inside)
        keypoints = np.concatenate(points)
        sides = index_box_side(spans(keypoints))
        boxes = np.column_stack([keypoints.mean(axis=1), sides, sides])
        yield {
            "img": as_tensor(images),
            "batch_idx": torch.from_numpy(np.repeat(np.arange(BATCH), [len(p) for p in points])).float(),
            "cls": torch.zeros(len(keypoints), 1),
            "bboxes": torch.from_numpy(boxes / SIDE).float(),
            "keypoints": torch.from_numpy(keypoints / SIDE).float(),
        }


def _crop(rng: Generator, scene: Image, keypoints: Image) -> tuple[Image, Image]:
    """Mirror images are included, since a camera may be mirrored; the reader tells them apart."""
    scale, centre = log_uniform(rng, 0.75, 1.5), rng.uniform(SIDE / 2, len(scene) - SIDE / 2, 2)
    if len(keypoints):
        span = np.median(spans(keypoints))
        scale = float(np.clip(scale * span, *SPAN_RANGE) / span)
        if rng.random() < 0.8:
            centre = keypoints[rng.integers(len(keypoints))].mean(axis=0) + rng.uniform(-48, 48, 2) / scale
    matrix = cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 360), scale)
    if rng.random() < 0.15:
        matrix[:, 0] *= -1
    if rng.random() < 0.3:  # a steeper camera
        squash = rng.uniform(0.75, 1)
        matrix = (
            cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 360), 1)[:, :2]
            @ np.diag([1 / squash, squash])
            @ matrix
        )
    matrix[:, 2] = SIDE / 2 - matrix[:, :2] @ centre
    image = cv2.warpAffine(scene, matrix, (SIDE, SIDE), borderValue=(114, 114, 114))
    moved = keypoints @ matrix[:, :2].T + matrix[:, 2]
    return cv2.cvtColor(image, cv2.COLOR_BGR2RGB), moved[((moved > 0) & (moved < SIDE)).all(axis=(1, 2))]
