"""Learned decks: an unusual deck's indices, cut from photographs, and a reader fitted to them.

The file keeps pictures, not fitted numbers, so it stays good when the networks are retrained.
"""

import io
import zipfile
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from referee.errors import BadInput
from vision.detection import crops
from vision.detection.lettering import RANKS
from vision.detection.reader import SUITS, Reader
from vision.media.frames import Image

FORMAT_VERSION = 1
# A tile shows an index upright in the middle, with its rank and suit at these points.
TILE_SIDE = 160
TILE_KEYPOINTS = np.array([[80.0, 64.0], [80.0, 96.0]])
VIEWS, DECOYS = 40, 10


@dataclass(frozen=True)
class LearnedDeck:
    tiles: Image
    ranks: Image  # for each tile, its place in RANKS
    suits: Image

    def save(self, path: Path) -> None:
        packed = io.BytesIO()
        np.savez_compressed(
            packed, version=FORMAT_VERSION, tiles=self.tiles, ranks=self.ranks, suits=self.suits
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(".part")
        unfinished.write_bytes(packed.getvalue())
        unfinished.replace(path)

    @classmethod
    def load(cls, path: Path) -> "LearnedDeck":
        try:
            with np.load(io.BytesIO(path.read_bytes())) as saved:
                version = int(saved["version"])
                deck = (
                    cls(saved["tiles"], saved["ranks"], saved["suits"]) if version <= FORMAT_VERSION else None
                )
        except FileNotFoundError:
            raise BadInput(
                f"there is no deck called {path.stem}: teach it with `cardref deck learn`"
            ) from None
        except (OSError, ValueError, KeyError, EOFError, TypeError, zipfile.BadZipFile, zlib.error):
            raise BadInput(f"{path} is damaged, or is not a learned deck") from None
        if deck is None:
            raise BadInput(f"{path} was made by a newer cardref: upgrade to use it")
        return deck

    def sheet(self) -> Image:
        """A picture of what was learned: each card's index, over the name that it will be given."""
        rows = []
        for suit, suit_letter in enumerate(SUITS):
            cells = []
            for rank, rank_letter in enumerate(RANKS):
                tile = self.tiles[(self.ranks == rank) & (self.suits == suit)][0]
                cell = cv2.copyMakeBorder(
                    tile[36:124, 44:116], 2, 26, 2, 2, cv2.BORDER_CONSTANT, value=(40,) * 3
                )
                name = rank_letter.replace("T", "10") + suit_letter
                cells.append(
                    cv2.putText(
                        cell, name, (16, 109), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (255,) * 3, 1, cv2.LINE_AA
                    )
                )
            rows.append(np.hstack(cells))
        return np.vstack(rows)

    def fit(self, reader: Reader) -> Reader:
        """The same network with new heads, fitted to many spoiled views of the tiles."""
        rng = np.random.default_rng(0)
        repeats = max(round(len(RANKS) * len(SUITS) / len(self.tiles) * VIEWS), DECOYS)
        views = [spoiled_view(rng, tile, TILE_KEYPOINTS) for tile in self.tiles for _ in range(repeats)]
        decoys = [_decoy(rng, self.tiles[n]) for n in rng.integers(len(self.tiles), size=len(views) // 2)]
        features = reader.features(np.array(views + decoys)).astype(np.float64)
        ranks = np.eye(len(RANKS) + 1)[np.append(np.repeat(self.ranks, repeats), [len(RANKS)] * len(decoys))]
        suits = np.eye(len(SUITS) + 1)[np.append(np.repeat(self.suits, repeats), [len(SUITS)] * len(decoys))]
        mean, answers = features.mean(axis=0), np.hstack([ranks, suits])
        spread = (features - mean).T @ (features - mean)
        ridge = np.eye(len(mean)) * np.trace(spread) / len(mean) * 0.5
        weights = np.linalg.solve(spread + ridge, (features - mean).T @ answers)

        def heads(new: Image) -> tuple[Image, Image]:
            # A least-squares fit aims at 0 and 1; stretched, those make confident logits.
            logits = ((new - mean) @ weights + answers.mean(axis=0)) * 14
            return logits[:, : len(RANKS) + 1], logits[:, len(RANKS) + 1 :]

        return replace(reader, heads=heads)


def spoiled_view(rng: np.random.Generator, tile: Image, keypoints: Image) -> Image:
    """The index as another camera might see it."""
    matrix = crops.crop_matrix(keypoints + rng.normal(0, 1.4, (2, 2)))
    sideways = matrix[:, 0] * rng.uniform(-0.25, 0.25) + matrix[:, 1] * rng.normal(0, 0.1)
    matrix[:, 0] += sideways
    matrix[:, 2] -= sideways * crops.RANK_AT[0]
    crop = cv2.GaussianBlur(crops.cut(tile, matrix), (0, 0), rng.uniform(0.3, 1.8))
    lit = crop * rng.uniform(0.6, 1) * rng.uniform(0.92, 1.08, 3) + rng.normal(
        rng.uniform(0, 30), 3, crop.shape
    )
    return np.clip(lit, 0, 255).astype(np.uint8)


def _decoy(rng: np.random.Generator, tile: Image) -> Image:
    """Something near an index that is not one: a part of the card, or the index with its rank covered."""
    if rng.random() < 0.35:
        covered = tile.copy()
        colour = np.percentile(tile, 90, axis=(0, 1)) * (
            1 if rng.random() < 0.6 else rng.uniform(0.3, 0.9, 3)
        )
        cv2.circle(covered, (80 + int(rng.integers(-18, 19)), 52), 27, colour.tolist(), -1)
        return spoiled_view(rng, covered, TILE_KEYPOINTS)
    angle = rng.uniform(0.7, 2 * np.pi - 0.7)
    start = rng.uniform(45, TILE_SIDE - 45, 2)
    return spoiled_view(rng, tile, np.array([start, start + 32 * np.array([np.sin(angle), np.cos(angle)])]))
