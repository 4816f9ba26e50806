"""Make the synthetic data, train the networks and export them. Run it again to resume."""

import argparse
import math
from pathlib import Path

import cv2
import torch

from datasets.art import Art
from datasets.labels import KINDS, read_dataset, write_dataset
from models.face_training import train_face_reader
from models.inspector_training import train_inspector
from models.locator_training import train_locator
from models.loop import Run
from models.mobilenet import PRETRAINED
from models.reader_training import train_reader
from models.surveyor_training import train_surveyor
from models.teacher import TEACHER, with_notes
from vision.detection.networks import shipped_weights

# For each network: its trainer, its dataset, and how many scenes and steps.
RECIPES = {
    "locator": (train_locator, "indices", 24_000, 11_000),
    "reader": (train_reader, "indices", 24_000, 11_000),
    "faces": (train_face_reader, "faces", 150_000, 14_000),
    "surveyor": (train_surveyor, "tables", 16_000, 16_000),
    "inspector": (train_inspector, "suspects", 115_000, 8_000),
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
    parser.add_argument("--minutes", type=float, default=math.inf, help="the longest that a network trains")
    origin = parser.add_mutually_exclusive_group()
    origin.add_argument("--refine", action="store_true", help="start from the shipped weights")
    origin.add_argument("--pretrained", action="store_true", help=f"the inspector starts from {PRETRAINED}")
    parser.add_argument("--distil", action="store_true", help=f"the surveyor also learns from {TEACHER}")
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
        trainer, kind, scenes, steps = RECIPES[name]
        write_dataset(kind, options.runs / kind, art, options.scenes or scenes, seed=0)
        examples = read_dataset(options.runs / kind, "train", KINDS[kind][1])
        if options.distil and kind == "tables":
            examples = with_notes(examples, options.runs / "notes.npy")
        torch.manual_seed(0)
        start = shipped_weights() / f"{name}.onnx" if options.refine else None
        checkpoint, onnx = options.runs / f"{name}.pt", weights / f"{name}.onnx"
        run = Run(checkpoint, options.steps or steps, onnx, start, options.minutes, options.pretrained)
        trainer(examples, run)


if __name__ == "__main__":
    main()
