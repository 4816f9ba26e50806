"""cardref detect: read the cards in photos."""

import json
from pathlib import Path
from typing import Annotated

import typer

from cardref.api.detecting import PhotoReader
from cardref.commands.shared_options import JsonOption
from referee.errors import BadInput


def detect(
    images: Annotated[list[Path], typer.Argument(metavar="IMAGE...", help="Photos of cards.")],
    save: Annotated[
        Path | None,
        typer.Option(
            metavar="PATH", help="Write the picture with its cards marked: a file, or a folder for several."
        ),
    ] = None,
    deck: Annotated[str | None, typer.Option(metavar="NAME", help="A deck taught with `deck learn`.")] = None,
    weights: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own 52-class Ultralytics model, .onnx or .pt.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Read the cards in photos."""
    import cv2

    from vision.drawing.marking import mark_cards
    from vision.media.photos import read_scaled_photo

    targets = _targets(images, save)
    reader = PhotoReader(deck, weights)
    refusals = []
    for path, target in zip(images, targets, strict=True):
        try:
            photo, scale = read_scaled_photo(path)
        except BadInput as error:
            refusals.append(str(error))
            continue
        found = reader.read(photo, scale)
        if as_json:
            cards = [{"card": str(f.card), "confidence": round(f.confidence, 4), "box": f.box} for f in found]
            print(json.dumps({"file": str(path), "cards": cards}), flush=True)
        else:
            print(f"{path}: {' '.join(each.card.pretty for each in found) or 'no cards'}", flush=True)
        if target:
            marked = mark_cards(photo, [(f.card.pretty, [edge / scale for edge in f.box]) for f in found])
            _write(target, cv2.imencode(target.suffix, marked)[1].tobytes())
    if refusals:
        raise BadInput("; ".join(refusals))


def _targets(images: list[Path], save: Path | None) -> list[Path | None]:
    if save is None:
        return [None] * len(images)
    if save.suffix and not save.is_dir():
        if save.suffix.lower() not in (".png", ".jpg", ".jpeg", ".webp"):
            raise BadInput(f"cannot save a {save.suffix} picture: use .png, .jpg or .webp")
        if len(images) > 1:
            raise BadInput(f"{len(images)} pictures cannot all be saved as {save}: name a folder")
        targets = [save]
    else:
        stems = [path.stem for path in images]
        numbers = [f"-{stems[: n + 1].count(stem)}" * (stem in stems[:n]) for n, stem in enumerate(stems)]
        targets = [save / f"{stem}{number}-cards.png" for stem, number in zip(stems, numbers, strict=True)]
    if clash := {path.resolve() for path in images} & {path.resolve() for path in targets}:
        raise BadInput(f"saving would overwrite the photo {clash.pop().name}: choose another name")
    return list(targets)


def _write(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise BadInput(f"cannot write {path}: {error.strerror}") from error
