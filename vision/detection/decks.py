"""Learned decks: an unusual deck's indices, cut from photographs, and a reader fitted to them.

The file keeps pictures, not fitted numbers, so it stays good when the networks are retrained.
"""

import io
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from referee.errors import BadInput
from vision.detection import crops
from vision.detection.detector import shipped_model
from vision.detection.marks import Mark
from vision.detection.photo import find_marks
from vision.detection.reader import RANKS, SUITS, Reader
from vision.media.frames import Image

FORMAT_VERSION = 1
# A tile shows an index upright in the middle, with its rank and suit at these points.
TILE_SIDE = 160
TILE_KEYPOINTS = np.array([[80.0, 64.0], [80.0, 96.0]])
VIEWS, DECOYS = 40, 10
LAYOUT = "Lay one suit to a row (spades, hearts, diamonds, clubs), each from ace to king, all the same way up"


@dataclass(frozen=True)
class LearnedDeck:
    tiles: Image
    ranks: Image  # for each tile, its place in RANKS
    suits: Image

    @classmethod
    def from_photos(cls, photos: Sequence[tuple[str, Image]]) -> "LearnedDeck":
        """Named pictures that between them show the four rows in order, once or several times over."""
        model, tiles, ranks, suits, rows_seen = shipped_model(), [], [], [], 0
        for name, photo in photos:
            for row in _rows(name, [mark for mark in find_marks(model, photo) if mark.score > 0.4]):
                tiles += [_tile(photo, mark) for mark in row]
                ranks += np.repeat(range(len(RANKS)), len(row) // len(RANKS)).tolist()
                suits += [rows_seen % len(SUITS)] * len(row)
                rows_seen += 1
        if not rows_seen or rows_seen % len(SUITS):
            raise BadInput(f"the pictures show {rows_seen} rows of cards, not 4. {LAYOUT}")
        return cls(np.array(tiles), np.array(ranks), np.array(suits))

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

    def fit(self, reader: Reader) -> Reader:
        """The same network with new heads, fitted to many spoiled views of the tiles."""
        rng = np.random.default_rng(0)
        repeats = max(round(len(RANKS) * len(SUITS) / len(self.tiles) * VIEWS), DECOYS)
        views = [_view(rng, tile, TILE_KEYPOINTS) for tile in self.tiles for _ in range(repeats)]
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

        return reader.with_heads(heads)


def _rows(name: str, marks: list[Mark]) -> list[list[Mark]]:
    """The upright indices, row by row from the left."""
    upright = [mark for mark in marks if mark.down[1] > 0.7]
    if len(upright) < len(RANKS):
        raise BadInput(f"{name} shows no row of 13 cards. {LAYOUT}, and take the picture from their foot")
    span = float(np.median([mark.span for mark in upright]))
    down = np.median([mark.down for mark in upright], axis=0)
    rows: list[list[Mark]] = []
    for mark in sorted(upright, key=lambda mark: mark.centre @ [down[1], -down[0]]):
        if 0.6 < mark.span / span < 1.6:
            # Each row is followed card by card, so it may slope or curve.
            level = [row for row in rows if abs((mark.centre - row[-1].centre) @ down) < 1.6 * span]
            if level:
                level[0].append(mark)
            else:
                rows.append([mark])
    rows = sorted((row for row in rows if len(row) > len(RANKS) // 2), key=lambda row: row[0].centre @ down)
    rows = [_without_false_finds(row) for row in rows]
    for number, row in enumerate(rows, 1):
        if len(row) not in (len(RANKS), 2 * len(RANKS)):
            raise BadInput(
                f"row {number} of {name} shows {len(row)} corners, not 13. {LAYOUT}, in even light"
            )
    return rows


def _without_false_finds(row: list[Mark]) -> list[Mark]:
    """A pip can pass for a rank's suit, or for an index. Such a find is fainter, or unlike the others."""
    steps = np.array([mark.keypoints[1] - mark.keypoints[0] for mark in row])
    usual_step = np.median(steps, axis=0)
    span = np.hypot(*usual_step)
    oddities = np.hypot(*(steps - usual_step).T) / span
    merit = {mark: mark.score * np.exp(-3 * oddity**2) for mark, oddity in zip(row, oddities, strict=True)}
    kept: list[Mark] = []
    for mark in sorted(row, key=merit.__getitem__, reverse=True):
        if all(np.hypot(*(mark.keypoints[0] - better.keypoints[0])) > 0.6 * span for better in kept):
            kept.append(mark)
    wanted = 2 * len(RANKS) if len(kept) >= 2 * len(RANKS) else len(RANKS)
    usual = np.median([merit[mark] for mark in kept])
    kept[wanted:] = [mark for mark in kept[wanted:] if merit[mark] > 0.8 * usual]
    return [mark for mark in row if mark in kept]


def _tile(photo: Image, mark: Mark) -> Image:
    shrink = min(1.0, 32 / mark.span)
    x0, y0 = np.maximum(mark.centre - 4 * mark.span, 0).astype(int)
    x1, y1 = (mark.centre + 4 * mark.span).astype(int)
    part = cv2.resize(photo[y0:y1, x0:x1], None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    matrix, _ = cv2.estimateAffinePartial2D((mark.keypoints - [x0, y0] + 0.5) * shrink - 0.5, TILE_KEYPOINTS)
    return cv2.warpAffine(
        part, matrix, (TILE_SIDE, TILE_SIDE), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )


def _view(rng: np.random.Generator, tile: Image, keypoints: Image) -> Image:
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
        return _view(rng, covered, TILE_KEYPOINTS)
    angle = rng.uniform(0.7, 2 * np.pi - 0.7)
    start = rng.uniform(45, TILE_SIDE - 45, 2)
    return _view(rng, tile, np.array([start, start + 32 * np.array([np.sin(angle), np.cos(angle)])]))
