"""Measures reading on fresh synthetic pictures: what a confidence means, and what learning a deck gains."""

import argparse
import time
from itertools import pairwise
from pathlib import Path

import numpy as np

from benchmarks.scoring import print_table
from datasets.art import Art
from datasets.faces import JOKER, DeckStyle
from datasets.image_faults import capture, relight
from datasets.pile_scenes import pile_scene, rough_outline
from datasets.printed import RANKS, SUITS
from datasets.scenes import CARDS, close_scene
from datasets.sprites import blend, placement, project, warp
from datasets.tables import table_texture
from vision.detection.detector import Detector, shipped_model
from vision.detection.face_reader import FACES
from vision.detection.locator import same_index
from vision.detection.photo_cards import find_cards
from vision.detection.teaching import learn_deck
from vision.media.frames import Image

BANDS = 0.5, 0.75, 0.9, 0.99, 1.001
# No known deck has these for the ace, jack, queen and king.
UNKNOWN_SET = "X S M F"


def calibration(art: Art, scenes: int) -> None:
    model, readings = shipped_model(), []
    for number in range(scenes):
        stage = close_scene(art, np.random.default_rng([1000, number]))
        true = [(c.name, project(c.matrix, [i.rank[:2], i.suit[:2]])) for c in stage.cards for i in c.indices]
        for mark in model.marks(stage.image):
            right = any(name == str(mark.card) and same_index(mark.keypoints, pair) for name, pair in true)
            readings.append((mark.confidence, right))
    _print_bands("Indices", readings)


def face_calibration(art: Art, scenes: int) -> None:
    faces, readings = Detector.load().faces, []
    for number in range(scenes):
        rng = np.random.default_rng([1000, number])
        stage, name, corners = pile_scene(art, rng, deck=(1000, number // 10))
        (odds,) = faces.odds(stage.image, rough_outline(rng, corners)[None])
        readings.append((odds.max(), str(FACES[odds.argmax()]) == ("JK" if name == JOKER else name)))
    _print_bands("Whole faces", readings)


def _print_bands(title: str, readings: list[tuple[float, bool]]) -> None:
    confidence, right = np.array(readings).T
    rows = []
    for low, high in pairwise(BANDS):
        band = (confidence >= low) & (confidence < high)
        rows.append(
            [
                f"{low} to {min(high, 1)}",
                band.sum(),
                f"{confidence[band].mean():.1%}",
                f"{right[band].mean():.1%}",
            ]
        )
    print_table(["Confidence", title, "Mean confidence", "Right"], rows)


def _picture(
    art: Art,
    rng: np.random.Generator,
    deck: DeckStyle,
    laid: list[tuple[str, float, float, float]],
    height: float,
) -> Image:
    """Places are in card heights."""
    size = (
        round((max(x for _, x, _, _ in laid) + 0.8) * height),
        round((max(y for _, _, y, _ in laid) + 0.8) * height),
    )
    image = table_texture(art, rng, *size)
    for name, x, y, angle in laid:
        if patch := warp(
            deck.face(name).image, placement((125, 175), (x * height, y * height), angle, height / 350), size
        ):
            blend(image, patch)
    return capture(rng, relight(rng, image, 3 * height), height / 150)


def _share_read(detector: Detector, pictures: list[tuple[Image, set[str]]]) -> str:
    found = [({str(each.card) for each in find_cards(detector, image)}, true) for image, true in pictures]
    right, wrong = sum(len(got & true) for got, true in found), sum(len(got - true) for got, true in found)
    total = sum(len(true) for _, true in pictures)
    return f"{right / total:.1%} ({right} of {total}; {wrong} wrong)"


def learning(art: Art, decks: int) -> None:
    rows = []
    for seed in range(decks):
        rng = np.random.default_rng([2000, seed])
        deck = DeckStyle.random(art, rng).translated(rng, UNKNOWN_SET)
        in_rows = [
            (r + s, 0.6 + 0.8 * x, 0.7 + 1.15 * y, rng.normal(0, 0.03))
            for y, s in enumerate(SUITS)
            for x, r in enumerate(RANKS)
        ]
        pictures = []
        for names in np.concatenate([rng.permutation(CARDS) for _ in range(3)]).reshape(-1, 6).tolist():
            laid = [
                (name, 0.8 + 1.3 * (n % 3), 0.8 + 1.3 * (n // 3), rng.uniform(0, 7))
                for n, name in enumerate(names)
            ]
            pictures.append((_picture(art, rng, deck, laid, rng.uniform(110, 240)), set(names)))
        model, lesson = shipped_model(), _picture(Art(), np.random.default_rng(0), deck, in_rows, 220)
        detector = Detector(model, Detector.load().surveyor)
        before, began = _share_read(detector, pictures), time.process_time()
        model.reader = learn_deck([("the lesson", lesson)]).fit(model.reader)
        seconds = time.process_time() - began
        rows.append([seed, before, _share_read(detector, pictures), f"{seconds:.0f} s"])
    print_table(["Deck", "Before", "After", "Learning"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.reading", description=__doc__)
    parser.add_argument("--art", type=Path)
    parser.add_argument("--scenes", type=int, default=600)
    parser.add_argument("--decks", type=int, default=4)
    options = parser.parse_args()
    art = Art(options.art)
    calibration(art, options.scenes)
    face_calibration(art, 5 * options.scenes)
    learning(art, options.decks)


if __name__ == "__main__":
    main()
