"""A user's own Ultralytics card model, with a class for each of the 52 cards."""

import ast
import logging
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from referee.cards import DECK, Card, card
from referee.errors import BadInput
from vision.detection.locator import locate
from vision.detection.marks import Mark
from vision.detection.networks import Network
from vision.media.frames import Image

LEAST_SCORE = 0.25
USUAL_SIZE = (640, 640)
_WORDS = {
    "ace": "A", "one": "A", "1": "A", "two": "2", "three": "3", "four": "4", "five": "5", "six": "6",
    "seven": "7", "eight": "8", "nine": "9", "ten": "T", "10": "T", "jack": "J", "11": "J", "queen": "Q",
    "12": "Q", "king": "K", "13": "K", "club": "C", "diamond": "D", "heart": "H", "spade": "S",
}  # fmt: skip
# Takes a BGR picture. Gives a row for each find: x0, y0, x1, y1, score, class.
Predict = Callable[[Image], Image]
TRIAL_PICTURE = np.full((64, 64, 3), 114, np.uint8)

log = logging.getLogger(__name__)


def class_card(name: str) -> Card | None:
    """Reads "10h", "H10", "AS", "ace of spades", "Spades_Ace" and the like."""
    words = [word for word in re.findall(r"[a-z]+|\d+|[♣♦♥♠]", name.lower()) if word != "of"]
    words = [word.lstrip("0") for word in words]
    letters = "".join(_WORDS.get(word.removesuffix("s"), word) for word in words)
    for spelling in (letters, letters[::-1]):
        try:
            found = card(spelling)
        except BadInput:
            continue
        return found if found in DECK else None
    return None


class OwnModel:
    """The user's model names the cards. The shipped locator still says where each index lies."""

    def __init__(self, path: Path, locator: Network) -> None:
        if not path.is_file():
            raise BadInput(f"{path} does not exist")
        self._locator = locator
        try:
            self._predict, self._cards = _tried_model(path, accelerate=True)
        except BadInput as error:
            self._predict, self._cards = _tried_model(path, accelerate=False)
            log.warning("Using the CPU, because on the graphics processor %s", error)

    def marks(self, image: Image, mirrored: bool = False) -> list[Mark]:
        finds = self._finds(image, mirrored)
        located = zip(*self.find(image), strict=True)
        return [Mark(pair, self._odds(finds, pair), float(score)) for pair, score in located]

    def find(self, image: Image, mirrored: bool = False) -> tuple[Image, Image]:
        return locate(self._locator, image)

    def reread(self, image: Image, keypoints: Image, mirrored: bool = False) -> Image:
        finds = self._finds(image, mirrored)
        return np.array([self._odds(finds, pair) for pair in keypoints]).reshape(-1, len(DECK))

    def _finds(self, image: Image, mirrored: bool) -> Image:
        finds = self._predict(cv2.flip(image, 1) if mirrored else image)
        if mirrored:
            finds[:, [0, 2]] = image.shape[1] - finds[:, [2, 0]]
        return finds

    def _odds(self, finds: Image, keypoints: Image) -> Image:
        """From the best box that holds the index, whether the model boxes corners or whole cards."""
        odds, (x, y) = np.zeros(len(DECK), np.float32), keypoints.mean(axis=0)
        holding = finds[(finds[:, 0] <= x) & (x <= finds[:, 2]) & (finds[:, 1] <= y) & (y <= finds[:, 3])]
        if len(holding):
            *_, score, number = holding[holding[:, 4].argmax()]
            if int(number) in self._cards:
                # A YOLO score of a half is already a firm find.
                odds[DECK.index(self._cards[int(number)])] = 1 - (1 - score) ** 3
        return odds


def _tried_model(path: Path, accelerate: bool) -> tuple[Predict, dict[int, Card]]:
    """Runs it once, because an accelerator may load a model that it cannot run."""
    predict, names = (_torch_model if path.suffix.lower() == ".pt" else _onnx_model)(path, accelerate)
    cards = {number: found for number, name in names.items() if (found := class_card(name))}
    if missing := [str(each) for each in DECK if each not in cards.values()]:
        raise BadInput(f"{path.name} is not a 52-card model: it has no class for {', '.join(missing[:4])}")
    try:
        predict(TRIAL_PICTURE)
    except Exception as error:  # the runtimes' errors share no other base class
        cause = str(error).partition("\n")[0]
        raise BadInput(f"{path.name} cannot be run as a detection model: {cause}") from error
    return predict, cards


def _onnx_model(path: Path, accelerate: bool) -> tuple[Predict, Mapping[int, str]]:
    network = Network(path, threads=0, accelerate=accelerate)
    try:
        names = {int(k): str(name) for k, name in ast.literal_eval(network.metadata["names"]).items()}
        trained_size = ast.literal_eval(network.metadata.get("imgsz", str(USUAL_SIZE)))
        # A dynamic export has a name in place of each size.
        batch, _, height, width = (
            size if isinstance(size, int) else usual
            for size, usual in zip(network.input_shape, (1, 3, *trained_size), strict=True)
        )
    except (KeyError, ValueError, SyntaxError, AttributeError, TypeError):
        raise BadInput(
            f"{path.name} has no class names or picture size: export it with Ultralytics"
        ) from None

    def predict(image: Image) -> Image:
        scale = min(height / image.shape[0], width / image.shape[1])
        fitted = cv2.warpAffine(image, np.eye(2, 3) * scale, (width, height), borderValue=(114, 114, 114))
        raw = network(cv2.dnn.blobFromImages([fitted] * batch, 1 / 255, swapRB=True))[0][0].astype(np.float32)
        if raw.shape[1] != 6:  # otherwise the model has already chosen its finds
            centres, sizes, scores = raw[:2].T, raw[2:4].T, raw[4 : 4 + len(names)]
            raw = np.column_stack(
                [centres - sizes / 2, centres + sizes / 2, scores.max(axis=0), scores.argmax(axis=0)]
            )
        return np.asarray(raw[raw[:, 4] > LEAST_SCORE] / [scale, scale, scale, scale, 1, 1])

    return predict, names


def _torch_model(path: Path, accelerate: bool) -> tuple[Predict, Mapping[int, str]]:
    os.environ.setdefault("YOLO_OFFLINE", "1")
    os.environ.setdefault("YOLO_AUTOINSTALL", "False")
    os.environ.setdefault("YOLO_VERBOSE", "False")
    try:
        import ultralytics
    except ImportError:
        raise BadInput(
            f"{path.name} needs PyTorch: install cardref's train extra, or export it to ONNX"
        ) from None
    try:
        model: Any = ultralytics.YOLO(path)  # type: ignore[attr-defined]
    except Exception as error:  # unpickling can raise anything
        raise BadInput(f"{path.name} is not an Ultralytics model") from error

    def predict(image: Image) -> Image:
        # With no device named, Ultralytics picks a GPU when there is one.
        results = model.predict(image, conf=LEAST_SCORE, verbose=False, device=None if accelerate else "cpu")
        return np.array(results[0].boxes.data.cpu())

    return predict, model.names
