"""Freshly exported networks must fit the code that runs them, and so must a user's own Ultralytics model."""

import sys
from pathlib import Path

import cv2
import numpy as np

import models  # noqa: F401  (it keeps Ultralytics offline)
from datasets.labels import read_dataset
from models.loop import Run
from models.surveyor_training import train_surveyor
from referee.cards import DECK
from vision.detection.detector import Detector, LocateThenRead
from vision.detection.face_reader import WholeFaceReader
from vision.detection.inspector import CLOSE_UP, Inspector
from vision.detection.networks import Network, shipped_weights
from vision.detection.reader import Reader
from vision.detection.survey import KINDS, Survey

runs = Path(sys.argv[1])
locator, reader, surveyor = (
    Network(runs / "weights" / f"{name}.onnx") for name in ("locator", "reader", "surveyor")
)
picture = np.full((100, 150, 3), 128, np.uint8)
keypoints = np.array([[[40.0, 30.0], [40.0, 50.0]]])

model = LocateThenRead(locator, Reader(reader))
model.marks(picture)
assert 0 < model.reread(picture, keypoints).sum() <= 1
survey = Survey(surveyor, 150, 100)
survey.refresh(picture, (0, 0, 150, 100), 0)
assert survey.map.any()
faces = WholeFaceReader(Network(runs / "weights" / "faces.onnx"))
assert 0 < faces.odds(picture, np.array([[[90, 10], [40, 10], [40, 80], [90, 80]]])).sum() <= 1
inspector = Inspector(Network(runs / "weights" / "inspector.onnx"))
assert 0 < inspector.finding(cv2.resize(picture, CLOSE_UP)).card < 1

# Refining must start from what the shipped surveyor knows.
refined = runs / "refined.onnx"
examples = read_dataset(runs / "tables", "train", 4)
train_surveyor(examples, Run(runs / "refined.pt", 1, refined, shipped_weights() / "surveyor.onnx"))
scenes = [cv2.dnn.blobFromImage(example.image(), 1 / 255) for example in examples]
before, after = (
    np.array([network(scene)[0][0, KINDS] for scene in scenes])
    for network in (Network(shipped_weights() / "surveyor.onnx"), Network(refined))
)
assert np.corrcoef(before.ravel(), after.ravel())[0, 1] > 0.95


def biased_model(favourite: int) -> Path:
    """An untrained 52-class YOLO that sees one card everywhere."""
    from ultralytics import YOLO
    from ultralytics.nn.tasks import DetectionModel

    yolo = YOLO("yolo11n.yaml")
    yolo.model = DetectionModel("yolo11n.yaml", nc=len(DECK), verbose=False)
    yolo.model.names = {number: str(card).replace("T", "10").lower() for number, card in enumerate(DECK)}
    for branch in yolo.model.model[-1].cv3:
        branch[-1].bias.data[favourite] = 3
    yolo.ckpt = {}
    yolo.save(runs / "own.pt")
    YOLO(runs / "own.pt").export(format="onnx", imgsz=160, opset=17)
    return runs / "own.pt"


own = biased_model(favourite=9)
for weights in (own, own.with_suffix(".onnx")):
    odds = Detector.load(weights=weights).indices.reread(picture, keypoints)
    assert (odds.argmax(), odds.max() > 0.9) == (9, True), weights
print("Training, export and users' own models work.")
