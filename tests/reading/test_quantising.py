import shutil

import numpy as np
import pytest

from datasets.art import Art
from datasets.scenes import close_scene
from models.quantising import MADE_FROM, digest, quantise
from vision.detection.locator import locate, same_index
from vision.detection.networks import QUICK_LOCATOR, Network, shipped_weights

LOCATOR = shipped_weights() / "locator.onnx"


@pytest.fixture(scope="module")
def pictures():
    art, rng = Art(), np.random.default_rng(7)
    return [close_scene(art, rng).image for _ in range(8)]


def share_found(copy, pictures):
    full, quick, found = Network(LOCATOR), Network(copy), []
    for picture in pictures:
        others = locate(quick, picture)[0]
        found += [same_index(others, pair).any() for pair in locate(full, picture, 0.4)[0]]
    assert len(found) > 10
    return np.mean(found)


def test_the_quick_locator_was_made_from_the_shipped_one_and_finds_what_it_finds(pictures):
    copy = shipped_weights() / QUICK_LOCATOR
    assert Network(copy).metadata[MADE_FROM] == digest(LOCATOR), "run python -m models.quantising"
    assert share_found(copy, pictures) == 1


def test_a_copy_can_be_made_again(pictures, tmp_path):
    quantise(shutil.copyfile(LOCATOR, tmp_path / "locator.onnx"), pictures[:4])
    assert share_found(tmp_path / QUICK_LOCATOR, pictures) > 0.9
