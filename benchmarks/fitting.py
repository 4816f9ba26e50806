"""Fits all that the tracker has learned, on rendered games under random faults.

The vote for a pile's top card comes first, then the classifiers, then the score: each is fitted on what the
ones before it give. Each part's file in `vision/` is rewritten as it goes.
"""

import json
from argparse import ArgumentParser
from itertools import chain
from pathlib import Path

import cv2

from benchmarks.choices import Choice
from benchmarks.fitting_classifiers import examples, fit_classifier
from benchmarks.fitting_score import exercise_of, refit, study
from benchmarks.fitting_vote import fit_top, votes_in
from benchmarks.lessons import GAME_SEEDS, SLAP_SEEDS, Lesson, record_lesson
from datasets.art import Art
from vision.detection.detector import Detector
from vision.fitted import CLASSIFIERS_FILE, WEIGHTS_FILE, classifiers, fitted

# The score is fitted so many times, each on what the search has met so far in half of the lessons.
ROUNDS = 5


def _save(part: str, weights: dict[str, float]) -> None:
    WEIGHTS_FILE.write_text(json.dumps(fitted() | {part: weights}, indent=1) + "\n", "utf-8")
    fitted.cache_clear()


def _fit_vote(paths: dict[int, Path]) -> None:
    top = fitted()["top"]
    votes = (votes_in(Lesson.load(path), seed, top) for seed, path in paths.items())
    _save("top", fit_top(list(chain(*votes)), top))


def _fit_classifiers(paths: dict[int, Path]) -> None:
    taught = zip(*(examples(Lesson.load(path), seed) for seed, path in paths.items()), strict=True)
    hands, showings = (fit_classifier(list(chain(*each))) for each in taught)
    CLASSIFIERS_FILE.write_text(json.dumps({"hands": hands, "showings": showings}) + "\n", "utf-8")
    classifiers.cache_clear()


def _fit_score(paths: dict[int, Path]) -> None:
    exercises = [exercise_of(Lesson.load(path), seed) for seed, path in paths.items()]
    start, choices = fitted()["score"], list[Choice]()
    for number in range(1, ROUNDS + 1):
        for exercise in exercises[number % 2 :: 2]:
            choices += study(exercise, fitted()["score"])
        _save("score", refit(choices, start, number / 2))


PARTS = {"vote": _fit_vote, "classifiers": _fit_classifiers, "score": _fit_score}


def main(arguments: list[str] | None = None) -> None:
    parser = ArgumentParser(prog="python -m benchmarks.fitting", description=__doc__)
    parser.add_argument("folder", type=Path, help="lessons are kept here, and rendered if they are missing")
    parser.add_argument("--art", type=Path, help="the art folder")
    parser.add_argument("--only", choices=PARTS, help="fit this part alone")
    args = parser.parse_args(arguments)
    cv2.setNumThreads(1)
    args.folder.mkdir(parents=True, exist_ok=True)
    paths = {seed: args.folder / f"{seed}.xz" for seed in (*GAME_SEEDS, *SLAP_SEEDS)}
    for seed in (seed for seed, path in paths.items() if not path.exists()):
        record_lesson(seed, Art(args.art), Detector.load(), paths[seed])
    for name in [args.only] if args.only else PARTS:
        print(f"Fitting the {name}", flush=True)
        PARTS[name](paths)


if __name__ == "__main__":
    main()
