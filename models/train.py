"""Make the synthetic data, train the networks and export them. Run it again to resume."""

import argparse
from pathlib import Path

import cv2
import torch

from datasets.art import Art
from datasets.labels import read_dataset, write_dataset
from models.locator import train_locator
from models.loop import Run
from models.reader import train_reader
from models.surveyor import train_surveyor
from vision.detection.networks import shipped_weights

# For each network: its trainer, its dataset and that dataset's keypoints, then its scenes and steps.
RECIPES = {
    "locator": (train_locator, "indices", 2, 24_000, 11_000),
    "reader": (train_reader, "indices", 2, 24_000, 11_000),
    "surveyor": (train_surveyor, "tables", 4, 16_000, 16_000),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m models.train", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=RECIPES, default=list(RECIPES))
    parser.add_argument("--art", type=Path, help="the art folder; without it, everything is drawn")
    parser.add_argument(
        "--runs", type=Path, default=Path("runs"), help="where data, checkpoints and weights go"
    )
    parser.add_argument("--scenes", type=int, help="instead of each recipe's own number")
    parser.add_argument("--steps", type=int, help="instead of each recipe's own number")
    parser.add_argument("--refine", action="store_true", help="start from the shipped weights")
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    cv2.setNumThreads(1)
    try:
        art = Art(options.art)
    except OSError as error:
        parser.exit(2, f"{error}\n")
    weights = options.runs / "weights"
    weights.mkdir(parents=True, exist_ok=True)
    for name in options.only:
        trainer, kind, keypoints, scenes, steps = RECIPES[name]
        write_dataset(kind, options.runs / kind, art, options.scenes or scenes, seed=0)
        examples = read_dataset(options.runs / kind, "train", keypoints)
        torch.manual_seed(0)
        start = shipped_weights() / f"{name}.onnx" if options.refine else None
        trainer(
            examples,
            Run(options.runs / f"{name}.pt", options.steps or steps, weights / f"{name}.onnx", start),
        )


if __name__ == "__main__":
    main()
