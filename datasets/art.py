"""The art folder: decks, typefaces, tables, things and hands. See docs/training.md for its layout."""

from functools import cached_property
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np

from datasets.jointed_hands import Rig
from datasets.printed import PrintedDeck
from vision.media.frames import Image


class Art:
    """Everything is empty when there is no folder, and the generators then draw their own."""

    def __init__(self, folder: Path | None = None) -> None:
        if folder is not None and not (folder / "decks").is_dir():
            raise FileNotFoundError(f"{folder} is not an art folder: it has no decks folder")
        self.folder = folder

    def _paths(self, pattern: str) -> list[Path]:
        return sorted(self.folder.glob(pattern)) if self.folder else []

    @cached_property
    def decks(self) -> dict[str, PrintedDeck]:
        return {ace.parent.name: PrintedDeck(ace.parent) for ace in self._paths("decks/*/AS.png")}

    @cached_property
    def backs(self) -> list[Image]:
        return [_read(path) for path in self._paths("decks/*/back*.png")]

    @cached_property
    def scanned_backs(self) -> list[Image]:
        return [_read(path, cv2.IMREAD_COLOR) for path in self._paths("backs/*.png")]

    @cached_property
    def scanned_decks(self) -> list[dict[str, Image]]:
        """Faces by name. Their indices, if they have any, are not labelled."""
        decks = groupby(self._paths("faces/*/*.png"), key=lambda path: path.parent)
        return [{path.stem: _read(path, cv2.IMREAD_COLOR) for path in paths} for _, paths in decks]

    @cached_property
    def jokers(self) -> list[Image]:
        return [_read(path, cv2.IMREAD_COLOR) for path in self._paths("jokers/*.png")]

    @cached_property
    def pictures(self) -> list[Image]:
        return [_read(path, cv2.IMREAD_COLOR) for path in self._paths("pictures/*.jpg")]

    @cached_property
    def things(self) -> list[Image]:
        return [_read_cut_out(path) for path in self._paths("things/*.png")]

    @cached_property
    def fonts(self) -> list[Path]:
        return [path for path in self._paths("fonts/*.?tf") if "symbols" not in path.name]

    @cached_property
    def backgrounds(self) -> dict[str, Image]:
        return {path.stem: _read(path, cv2.IMREAD_COLOR) for path in self._paths("backgrounds/*.jpg")}

    @cached_property
    def hands(self) -> dict[str, Image]:
        return {path.stem: _read_cut_out(path) for path in self._paths("hands/cutouts/*.png")}

    @cached_property
    def rig(self) -> Rig | None:
        return next(map(Rig.load, self._paths("hands/webxr/right.glb")), None)


def _read_cut_out(path: Path) -> Image:
    image = _read(path)
    if image.shape[2:] != (4,) or image.dtype != np.uint8:
        raise ValueError(f"{path} is not a cut-out: save it as an 8-bit PNG with transparency")
    return image


def _read(path: Path, flags: int = cv2.IMREAD_UNCHANGED) -> Image:
    image = cv2.imdecode(np.fromfile(path, np.uint8), flags)
    if image is None:
        raise ValueError(f"{path} is not a picture")
    return image
