"""Things that are no cards, laid just where a card would lie and at about its size."""

import cv2
import numpy as np

from datasets.art import Art
from datasets.chance import log_uniform, near, paint, pick
from datasets.glyphs import penned_suits
from datasets.jokers import lookalike
from datasets.layouts import Pose, anywhere
from datasets.prints import clouds, mix, pattern, shaded
from datasets.sprites import cut_out, filled, inked, rounded
from datasets.surroundings import knotty_wood, outline_places, rug_pattern
from datasets.tables import any_picture, line_of_text, ornament
from datasets.tabletop import Tabletop
from datasets.things import any_thing, packet, pot, small_thing

CARD_WIDTH = 0.7  # in card heights


def lay_impostor(stage: Tabletop, art: Art) -> None:
    common = [_thing, _room, _fabric, _fabric, _furniture] * 4 + [_boxes, _panels, _packet, _nothing] * 3
    pick(stage.rng, [*common, _checks, _words, _counters])(stage, art)


def _nothing(stage: Tabletop, art: Art) -> None:
    """The table's own pattern."""


def _row(stage: Tabletop, step: float) -> list[Pose]:
    """The middle place, and perhaps those beside it, straight or along an arc."""
    bend = pick(stage.rng, [0, stage.rng.normal(0, 0.15)])
    return [
        ((step * n, abs(n) * bend / 2), n * bend)
        for n in pick(stage.rng, [[0], [0, 1], [0, 1], [-1, 0, 1], [-1, 0, 1]])
    ]


def _boxes(stage: Tabletop, art: Art) -> None:
    outline_places(stage, art, _row(stage, stage.rng.uniform(0.9, 1.3)))


def _panels(stage: Tabletop, art: Art) -> None:
    """Places that are printed on a mat as patches of colour. They cast no shadow."""
    rng = stage.rng
    length = rng.uniform(0.9, 1.2) if rng.random() < 0.75 else rng.uniform(1.5, 3)
    width = CARD_WIDTH * rng.uniform(0.9, 1.2)
    panel = cv2.cvtColor(filled(int(100 * width), int(100 * length), paint(rng)), cv2.COLOR_BGR2BGRA)
    if rng.random() < 0.25:  # a tint, through which the mat shows
        panel = rounded(panel[..., :3], int(rng.integers(1, 14)))
        panel[..., 3] = 255 // rng.integers(3, 6) * (panel[..., 3] / 255)
    if rng.random() < 0.5:
        stage.image[:] = paint(rng)
    ink, has_captions, beyond = paint(rng), rng.random() < 0.4, pick(rng, [0, 0, rng.uniform(1.08, 1.4)])
    for (x, y), angle in _row(stage, width * rng.uniform(1.1, 1.5)):
        stage.decorate(panel, (x, y + max(length - 1.1, 0) / 2), angle, length)
        if beyond:
            stage.decorate(panel, (x, y - beyond * (length + 1) / 2), angle, length)
        if has_captions:
            stage.decorate(inked(line_of_text(art, rng, 5), ink), (x, y - 0.66), angle, rng.uniform(0.1, 0.3))


def _checks(stage: Tabletop, art: Art) -> None:
    """One check of a cloth, or one tile."""
    rng = stage.rng
    rows, columns = np.indices((150, int(rng.uniform(95, 135))))
    across, down = columns * 3 // columns.shape[1] % 2, rows // 50 % 2
    share = pick(rng, [(across + down) / 2, (across + down) % 2.0])
    cloth = mix(paint(rng), pick(rng, [paint(rng), near(rng, (235, 235, 235), 8)]), share)
    stage.decorate(cv2.cvtColor(cloth, cv2.COLOR_BGR2BGRA), (0, 0), 0, rng.uniform(2.6, 3.3))


def _thing(stage: Tabletop, art: Art) -> None:
    rng = stage.rng
    sprite, length = pick(rng, [any_thing, any_thing, pot])(art, rng)
    length = length if length > 1.5 and rng.random() < 0.6 else rng.uniform(0.9, 1.7)
    angle = (sprite.shape[1] > sprite.shape[0]) * np.pi / 2 + rng.normal(0, 0.15)
    stage.decorate(sprite, anywhere(rng, max(length - 1, 0.2) / 3), angle, length, rng.uniform(0.01, 0.1))


def _packet(stage: Tabletop, art: Art) -> None:
    """Or a label, a ticket or a photograph, which may be stuck on something larger."""
    rng = stage.rng
    if rng.random() < 0.35:
        stage.decorate(
            any_thing(art, rng)[0], anywhere(rng, 0.4), rng.normal(0, 0.05), rng.uniform(1.6, 2.6), 0.04
        )
    sprite = (
        packet(art, rng)[0] if rng.random() < 0.7 else cv2.cvtColor(lookalike(art, rng), cv2.COLOR_BGR2BGRA)
    )
    sprite = cv2.resize(sprite, (int(160 * rng.uniform(0.5, 0.95)), 160), interpolation=cv2.INTER_AREA)
    stage.decorate(sprite, (0, 0), 0, rng.uniform(0.9, 1.3), log_uniform(rng, 0.005, 0.1))


def _room(stage: Tabletop, art: Art) -> None:
    """Whatever lies beyond the table."""
    rng = stage.rng
    photo = cv2.cvtColor(any_picture(art, rng, 200, 200), cv2.COLOR_BGR2BGRA)
    stage.decorate(photo, anywhere(rng, 0.7), rng.uniform(0, 7), rng.uniform(2.6, 5))


def _fabric(stage: Tabletop, art: Art) -> None:
    """A shirt, a cushion or a rug: patterned as a back is, but folded, and of no card's shape."""
    rng, side = stage.rng, 160
    match pick(rng, ["print", "print", "blotches", "rug", "ornament"]):
        case "print":
            cloth = pattern(rng, side, side, paint(rng), paint(rng), log_uniform(rng, 3, 24))
        case "blotches":
            blotches = clouds(rng, side, side, log_uniform(rng, 2, 12), log_uniform(rng, 2, 12))
            cloth = mix(paint(rng), paint(rng), blotches * rng.uniform(0.5, 3) + rng.uniform(-0.5, 0.5))
        case "rug":
            cloth = cv2.resize(rug_pattern(art, rng), (side, side), interpolation=cv2.INTER_AREA)
        case _:
            cloth = ornament(art, rng, side, side, paint(rng), paint(rng))
    folds = [clouds(rng, side, side, rng.uniform(20, 70)) for _ in range(3)]
    rows, columns = np.indices((side, side), np.float32)
    depth = rng.uniform(0, 8)
    across, down = (
        np.asarray(start + fold * depth, np.float32)
        for start, fold in zip((columns, rows), folds, strict=False)
    )
    cloth = cv2.remap(cloth, across, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    cloth = shaded(cloth, 0.85 + folds[2] * depth / 25)
    if rng.random() < 0.35:  # one end or corner of something large
        at = tuple(rng.uniform(0, 0.9, 2) * rng.choice([-1, 1], 2))
        stage.decorate(rounded(cloth, 1), at, rng.normal(0, 0.15), rng.uniform(2.2, 3), 0.02)
        return
    radius = np.hypot((columns - side / 2) * rng.uniform(1, 1.5), rows - side / 2) / side
    shape = (radius + folds[0] * 0.07 < 0.42).astype(np.uint8) * 255
    stage.decorate(cut_out(cloth, shape), anywhere(rng, 0.3), rng.normal(0, 0.5), rng.uniform(1.5, 3.2), 0.05)


def _furniture(stage: Tabletop, art: Art) -> None:
    """Legs, rails and corners, often as long and as brown as an arm."""
    rng = stage.rng
    if rng.random() < 0.5:
        stage.image[:] = cv2.convertScaleAbs(stage.image, alpha=rng.uniform(0.1, 0.6))
    angle = rng.normal(0, 0.4)
    for spread in [0.7] * int(rng.integers(4)) + [0.15]:
        wood = knotty_wood(rng) if rng.random() < 0.7 else filled(256, 256, paint(rng))
        wood = cv2.convertScaleAbs(wood[:, : int(log_uniform(rng, 12, 130))], alpha=rng.uniform(0.4, 1.1))
        side = wood[:, : int(rng.uniform(0, 0.5) * wood.shape[1])]
        side[:] = side / 2
        at = rng.normal(0, spread), rng.uniform(-1.4, 1.4)
        turn = angle + pick(rng, [0, 0, rng.normal(0, 1)])
        stage.decorate(rounded(wood, int(rng.integers(1, 6))), at, turn, rng.uniform(2.6, 4), 0.05)


def _words(stage: Tabletop, art: Art) -> None:
    rng = stage.rng
    ink = line_of_text(art, rng, 6) if rng.random() < 0.75 else pick(rng, list(penned_suits(rng).values()))
    colour, length = pick(rng, [(235, 235, 235), paint(rng)]), rng.uniform(0.4, 1) * max(ink.shape) / len(ink)
    stage.decorate(inked(ink, colour), anywhere(rng, 0.15), pick(rng, [0, np.pi / 2]), length)


def _counters(stage: Tabletop, art: Art) -> None:
    rng = stage.rng
    sprite, length = small_thing(art, rng)
    for _ in range(rng.integers(2, 7)):
        at = tuple(rng.uniform(-1, 1, 2) * (0.15, 0.3))
        stage.decorate(sprite, at, rng.uniform(0, 7), length * 1.2, 0.02)
