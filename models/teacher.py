"""What a large network that has learned from real photographs sees in some of the scenes.

The surveyor is asked to see the same, so that it tells things apart by what they are, and not by whatever
happens to part them in synthetic scenes.
"""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import torch

from datasets.labels import Example
from models.loop import as_tensor, fast_precision
from vision.media.frames import Image

TEACHER = "facebook/dinov2-small"
PATCH = 14  # the teacher's, in pixels
NOTE_CELL, NOTE_SIZE = 16, 48  # a scene has a note of this many numbers for each cell of this many pixels
TAUGHT_SHARE = 0.2  # of the scenes: the teacher is slow
_MEAN, _SPREAD = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]


def with_notes(examples: list[Example], cache: Path) -> list[Example]:
    """The same examples, the first of them with the teacher's notes. It downloads the teacher."""
    if not cache.exists():
        np.save(cache, _notes(examples[: max(round(TAUGHT_SHARE * len(examples)), 1)]))
    notes = np.load(cache)
    return [*(replace(e, notes=n) for e, n in zip(examples, notes, strict=False)), *examples[len(notes) :]]


@torch.no_grad()
def _notes(examples: list[Example]) -> Image:
    from transformers import AutoModel

    teacher, cells = AutoModel.from_pretrained(TEACHER).eval(), len(examples[0].image()) // NOTE_CELL
    seen = []
    for start in range(0, len(examples), 16):
        scenes = [
            cv2.resize(e.image()[..., ::-1], (cells * PATCH,) * 2) for e in examples[start : start + 16]
        ]
        with fast_precision():
            seen.append(teacher((as_tensor(scenes) - _MEAN) / _SPREAD).last_hidden_state[:, 1:].float())
    features = torch.cat(seen)
    features -= features.mean(dim=0)  # or they would say where a cell is, too
    flat = features.flatten(0, 1)
    directions = torch.linalg.eigh(flat.T @ flat).eigenvectors[:, -NOTE_SIZE:]
    return np.asarray((features @ directions).reshape(-1, cells, cells, NOTE_SIZE), np.float32)
