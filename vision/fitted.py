"""What `python -m benchmarks.fitting` writes: the weights of the vote and the score, and the classifiers."""

import json
from functools import cache
from pathlib import Path

from vision.classifier import Classifier

WEIGHTS_FILE = Path(__file__).with_name("fitted.json")
CLASSIFIERS_FILE = Path(__file__).with_name("classifiers.json")


@cache
def fitted() -> dict[str, dict[str, float]]:
    return dict(json.loads(WEIGHTS_FILE.read_text("utf-8")))


@cache
def classifiers() -> dict[str, Classifier]:
    saved = json.loads(CLASSIFIERS_FILE.read_text("utf-8"))
    return {name: Classifier.of(each) for name, each in saved.items()}
