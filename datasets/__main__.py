"""Write a synthetic Ultralytics dataset: python -m datasets indices|faces|suspects|tables FOLDER"""

import argparse
from pathlib import Path

import cv2

from datasets.art import Art
from datasets.labels import KINDS, write_dataset

parser = argparse.ArgumentParser(prog="python -m datasets", description=__doc__)
parser.add_argument("kind", choices=KINDS)
parser.add_argument("folder", type=Path)
parser.add_argument("--art", type=Path, help="the art folder; without it, everything is drawn")
parser.add_argument("--scenes", type=int, default=1000)
parser.add_argument("--seed", type=int, default=0)
options = parser.parse_args()
cv2.setNumThreads(1)
try:
    write_dataset(options.kind, options.folder, Art(options.art), options.scenes, options.seed)
except (OSError, ValueError) as error:
    parser.exit(2, f"{error}\n")
