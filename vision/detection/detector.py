"""The networks together: they find and read corner indices, map the table and read whole faces."""

from dataclasses import replace
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np

from vision.arrays import Numbers, Odds, Picture, Points
from vision.detection.crops import upright_crops
from vision.detection.decks import LearnedDeck
from vision.detection.face_reader import WholeFaceReader
from vision.detection.inspector import Inspector
from vision.detection.lettering import Lettering
from vision.detection.locator import locate
from vision.detection.marks import Mark
from vision.detection.networks import QUICK_LOCATOR, Network, shipped_weights
from vision.detection.own_model import OwnModel
from vision.detection.reader import Reader


class IndexModel(Protocol):
    """Pictures are BGR. `mirrored` says that the picture is a mirror image of the cards."""

    def marks(self, image: Picture, mirrored: bool = False) -> list[Mark]: ...

    def find(self, image: Picture, mirrored: bool = False) -> tuple[Points, Numbers]:
        """The keypoints and scores of the indices, unread, and found quickly enough for every frame."""

    def reread(self, image: Picture, keypoints: Points, mirrored: bool = False) -> Odds:
        """The odds of the indices at known places."""


class LocateThenRead:
    """`quick` is the locator's 8-bit copy."""

    def __init__(self, locator: Network, reader: Reader, quick: Network | None = None) -> None:
        self.locator, self.reader, self.quick = locator, reader, quick or locator

    def marks(self, image: Picture, mirrored: bool = False) -> list[Mark]:
        keypoints, scores = _located(self.locator, image, mirrored)
        odds = self.reread(image, keypoints, mirrored)
        return [Mark(*each) for each in zip(keypoints, odds, scores.tolist(), strict=True)]

    def find(self, image: Picture, mirrored: bool = False) -> tuple[Points, Numbers]:
        return _located(self.quick, image, mirrored)

    def reread(self, image: Picture, keypoints: Points, mirrored: bool = False) -> Odds:
        crops = upright_crops(image, keypoints)
        return self.reader.odds(np.ascontiguousarray(crops[:, :, ::-1]) if mirrored else crops)


def _located(locator: Network, image: Picture, mirrored: bool) -> tuple[Points, Numbers]:
    keypoints, scores = locate(locator, cv2.flip(image, 1) if mirrored else image)
    if mirrored:
        keypoints[..., 0] = image.shape[1] - 1 - keypoints[..., 0]
    return keypoints, scores


def shipped_model(threads: int = 1) -> LocateThenRead:
    return LocateThenRead(
        Network(shipped_weights() / "locator.onnx", threads),
        Reader(Network(shipped_weights() / "reader.onnx")),
        Network(shipped_weights() / QUICK_LOCATOR),
    )


class Detector:
    """The networks that a table is watched with. They keep no state, so watchers may share one."""

    def __init__(
        self,
        indices: IndexModel,
        surveyor: Network,
        faces: WholeFaceReader | None = None,
        inspector: Inspector | None = None,
    ) -> None:
        self.indices, self.surveyor = indices, surveyor
        self.faces = faces or WholeFaceReader(Network(shipped_weights() / "faces.onnx"))
        self.inspector = inspector or Inspector(Network(shipped_weights() / "inspector.onnx"))

    def for_one_deck(self) -> "Detector":
        """The same networks for one table or photo, remembering which letters its deck has shown."""
        if not isinstance(self.indices, LocateThenRead):
            return self
        reader = replace(self.indices.reader, lettering=Lettering())
        indices = LocateThenRead(self.indices.locator, reader, self.indices.quick)
        return Detector(indices, self.surveyor, self.faces, self.inspector)

    @classmethod
    def load(cls, deck: Path | None = None, weights: Path | None = None) -> "Detector":
        """The shipped networks; with a learned deck, or with a user's own 52-class Ultralytics model."""
        shipped = shipped_model()
        if deck:
            shipped.reader = LearnedDeck.load(deck).fit(shipped.reader)
        surveyor = Network(shipped_weights() / "surveyor.onnx", arena=True)
        if weights:
            return cls(OwnModel(weights, shipped.locator), surveyor, WholeFaceReader(None))
        return cls(shipped, surveyor)
