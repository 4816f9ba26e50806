"""The frames that players corrected, as an Ultralytics detection dataset of 52 classes."""

from pathlib import Path

import cv2
import numpy as np

from cardref.reviews.corrected import corrected_views, mends
from cardref.saved.saved_game import SavedGame
from cardref.shapes import OpenViewJson, PileJson
from referee.cards import DECK, Card
from vision.media.video import Video
from vision.view import PileState

CLASSES = [str(card) for card in DECK]
# One game in this many is held out. Frames of one game are too alike to lie on both sides.
VALIDATION_EVERY = 5


def corrected_frames(game: SavedGame) -> list[OpenViewJson]:
    """For each card that was put right, the best moment at which it lay in plain view."""
    if not game.corrections:
        return []
    views = corrected_views(game)
    chosen = {}
    for mend in mends(game, game.views()):
        clear = [
            view
            for view in views
            if mend.start <= view.t < mend.end
            and isinstance(mend.top, Card)
            and any(pile.name == mend.pile for pile in _on_show(view))
            # A card left without a label would be learned as background.
            and all(pile.card in CLASSES for pile in _on_show(view))
        ]
        if best := max(clear, key=lambda view: len(_on_show(view)), default=None):
            chosen[best.t] = best
    return list(chosen.values())


def write_frame(folder: Path, game: SavedGame, video: Video, view: OpenViewJson) -> None:
    image = video.frame_at(view.t).image()
    labels = []
    for pile in _on_show(view):
        corners = np.clip(np.array(pile.outline) / view.size, 0, 1)
        low, high = corners.min(axis=0), corners.max(axis=0)
        (x, y), (width, height) = (low + high) / 2, high - low
        box = (1 - x if view.mirrored else x, y, width, height)
        labels.append(f"{CLASSES.index(str(pile.card))} {' '.join(f'{each:.5f}' for each in box)}\n")
    part = "val" if game.id % VALIDATION_EVERY == 0 else "train"
    name = f"game{game.id}-{round(view.t * 1000):07}"
    jpeg = cv2.imencode(".jpg", cv2.flip(image, 1) if view.mirrored else image)[1].tobytes()
    for kind, suffix, content in (("images", "jpg", jpeg), ("labels", "txt", "".join(labels).encode())):
        (folder / kind / part).mkdir(parents=True, exist_ok=True)
        (folder / kind / part / f"{name}.{suffix}").write_bytes(content)


def write_description(folder: Path) -> Path:
    """With too few games to have both parts, the one that there is serves as both."""
    parts = [part for part in ("train", "val") if (folder / "images" / part).is_dir()]
    lines = [f"train: images/{parts[0]}", f"val: images/{parts[-1]}", "names:"]
    lines += [f'  {number}: "{name}"' for number, name in enumerate(CLASSES)]
    path = folder / "data.yaml"
    path.write_bytes("".join(f"{line}\n" for line in lines).encode())
    return path


def _on_show(view: OpenViewJson) -> list[PileJson]:
    return [pile for pile in view.piles if pile.state is PileState.FACE_UP and not pile.covered]
