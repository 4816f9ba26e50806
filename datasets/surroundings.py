"""What lies under and around the cards of a wide scene: the table, its mat and markings, and the floor."""

import cv2
import numpy as np
from numpy.random import Generator

from datasets.art import Art
from datasets.chance import any_colour, log_uniform, near, paint, pick, vivid_colour
from datasets.glyphs import penned_suits
from datasets.hand_pictures import SKIN
from datasets.layouts import Pose, anywhere
from datasets.prints import clouds, mix, shaded, tiled
from datasets.sprites import filled, inked, rounded
from datasets.tables import any_picture, line_of_text, ornament, table_texture
from datasets.tabletop import Tabletop
from datasets.things import any_thing
from vision.media.frames import Image

SIDE = 256  # of a surface, in pixels


def surface(art: Art, rng: Generator) -> Image:
    match pick(rng, ["table"] * 9 + ["wood", "cloth", "plain"] * 2 + ["picture"] * 3 + ["rug"]):
        case "table":
            side = int(SIDE * rng.uniform(1, 1.8))
            return cv2.resize(table_texture(art, rng, side, side), (SIDE, SIDE))
        case "wood":
            return knotty_wood(rng)
        case "cloth":
            return _creased_cloth(rng)
        case "plain":
            return filled(SIDE, SIDE, pick(rng, [paint(rng), near(rng, (rng.uniform(170, 250),) * 3, 5)]))
        case "picture":
            return any_picture(art, rng, SIDE, SIDE)
        case _:
            return rug_pattern(art, rng)


def surround(stage: Tabletop, art: Art, reach: float) -> None:
    """`reach` is how many card heights the picture spans from its middle."""
    rng = stage.rng
    if rng.random() < 0.25:
        _lay_mat(stage, art, reach)
    if rng.random() < 0.35:
        _print_markings(stage, art, reach)
    if rng.random() < 0.08:
        _stick_tape(stage, reach)
    for _ in range(pick(rng, [0, 0, 0, 0, 0, 1, 1, 2])):  # the floor, beyond an edge
        angle, length = rng.uniform(0, 7), 3.5 * reach
        at = (length / 2 + reach * rng.uniform(0.2, 0.9)) * np.array([np.cos(angle), np.sin(angle)])
        room = any_picture(art, rng, SIDE, SIDE) if rng.random() < 0.4 else surface(art, rng)
        floor = cv2.convertScaleAbs(room, alpha=rng.uniform(0.25, 1))
        stage.decorate(rounded(floor, pick(rng, [1, 1, 100])), tuple(at), angle, length, rng.uniform(0, 0.05))
    for _ in range(pick(rng, [0, 0, 0, 1, 2, 3, 4, 6, 8])):
        sprite, length = any_thing(art, rng)
        stage.decorate(sprite, anywhere(rng, reach * 1.1), rng.uniform(0, 7), length, rng.uniform(0.01, 0.1))


def outline_places(stage: Tabletop, art: Art, places: list[Pose]) -> None:
    """The boxes that are printed or taped on a table to show where cards go."""
    rng = stage.rng
    thickness = int(log_uniform(rng, 2, 12))
    whole = rounded(filled(int(rng.uniform(84, 98)), 120, (0, 0, 0)), int(rng.integers(1, 12)))[..., 3]
    line = whole - cv2.erode(whole, np.ones((2 * thickness - 1,) * 2, np.uint8), borderValue=0)
    colour = pick(rng, [(235, 235, 235), paint(rng)])
    box, length = inked(line, colour), rng.uniform(0.95, 1.4)
    has_emblems, ink = rng.random() < 0.6, pick(rng, [colour, (40, 40, 170), (25, 25, 25), paint(rng)])
    emblems = pick(
        rng, [list(penned_suits(rng).values())] * 2 + [[line_of_text(art, rng, 5) for _ in range(3)]]
    )
    for at, angle in places:
        stage.decorate(box, at, angle, length)
        if has_emblems:
            stage.decorate(inked(pick(rng, emblems), ink), at, angle, length * rng.uniform(0.3, 0.6))


def knotty_wood(rng: Generator) -> Image:
    """Often the very colour of skin."""
    colour = np.array(near(rng, tuple(pick(rng, list(SKIN))), 10)) * (rng.uniform(0.4, 1), 1, 1)
    rings = clouds(rng, SIDE, SIDE, 220, rng.uniform(20, 70)) + np.linspace(0, 6, SIDE)[:, None]
    y, x = np.ogrid[:SIDE, :SIDE]
    knots = np.zeros((SIDE, SIDE))
    for across, down, size in rng.uniform((0, 0, 3), (SIDE, SIDE, 14), (rng.integers(5), 3)):
        knots += 1 / (1 + ((x - across) / size / 1.8) ** 2 + ((y - down) / size) ** 2)
    grain = np.sin((rings + 2 * knots) * rng.uniform(4, 16)) * 0.2 + clouds(rng, SIDE, SIDE, 50, 1.5) * 0.12
    planks = rng.normal(0, 0.15, 9)[y // int(rng.uniform(30, 300))]
    wood = mix(tuple(colour * rng.uniform(0.35, 0.8)), tuple(colour), 0.7 + grain + planks - knots)
    turn = cv2.getRotationMatrix2D((SIDE / 2, SIDE / 2), rng.uniform(0, 180), 1)
    return cv2.warpAffine(wood, turn, (SIDE, SIDE), borderMode=cv2.BORDER_REFLECT)


def _creased_cloth(rng: Generator) -> Image:
    """Like a sleeve, but with no hand."""
    folds = clouds(rng, SIDE, SIDE, rng.uniform(15, 60), rng.uniform(40, 200))
    light = 0.8 + np.abs(folds) * rng.uniform(0.08, 0.4) + clouds(rng, SIDE, SIDE, 2) * 0.03
    return shaded(filled(SIDE, SIDE, pick(rng, [paint(rng), near(rng, (35, 32, 30), 8)])), light)


def rug_pattern(art: Art, rng: Generator) -> Image:
    ground = paint(rng)
    ink = pick(rng, [paint(rng), near(rng, ground, 25)])
    width, height = rng.integers(20, 110, 2).tolist()
    rug = tiled(ornament(art, rng, width, height, ground, ink), SIDE, SIDE)
    border = tiled(ornament(art, rng, 24, 24, any_colour(rng), ink), SIDE, SIDE)
    for start in rng.integers(0, SIDE, rng.integers(4)):
        band = slice(start, start + int(rng.integers(5, 35)))
        rug[band] = border[band]
    return rug


def _lay_mat(stage: Tabletop, art: Art, reach: float) -> None:
    rng = stage.rng
    felt = filled(SIDE, SIDE, vivid_colour(rng))
    mat = pick(rng, [surface, rug_pattern])(art, rng) if rng.random() < 0.7 else felt
    mat = np.ascontiguousarray(mat[: int(SIDE * rng.uniform(0.5, 1))])
    if rng.random() < 0.5:
        inset = int(rng.integers(0, 30))
        far = SIDE - inset, len(mat) - inset
        cv2.rectangle(mat, (inset, inset), far, paint(rng), int(rng.integers(1, 5)))
    sprite = rounded(mat, int(log_uniform(rng, 2, 60)))
    stage.decorate(sprite, anywhere(rng, reach), rng.uniform(0, 7), rng.uniform(4.5, 9), 0.01)


def _print_markings(stage: Tabletop, art: Art, reach: float) -> None:
    """Words, suits and arcs, as on a casino's cloth."""
    rng = stage.rng
    colour, angle = (
        pick(rng, [(235, 235, 235), (235, 235, 235), (60, 200, 230), paint(rng)]),
        rng.uniform(0, 7),
    )
    for _ in range(rng.integers(1, 7)):
        match pick(rng, ["words", "words", "words", "suit", "arc"]):
            case "words":
                ink = line_of_text(art, rng, 14)
                ink = cv2.dilate(ink, np.ones((int(rng.integers(1, 6)),) * 2, np.uint8))
                ink = cv2.resize(ink, None, fx=rng.uniform(0.8, 1.7), fy=1)
                length = rng.uniform(0.15, 1) * max(ink.shape) / len(ink)
            case "suit":
                ink, length = pick(rng, list(penned_suits(rng).values())), log_uniform(rng, 0.2, 1.5)
            case _:
                ring = np.zeros((SIDE, SIDE), np.uint8)
                ink = cv2.circle(ring, (SIDE // 2,) * 2, 120, 255, int(rng.integers(1, 7)), cv2.LINE_AA)
                length = log_uniform(rng, 0.8, 8)
        stage.decorate(inked(ink, colour), anywhere(rng, reach), angle + rng.normal(0, 0.05), length)


def _stick_tape(stage: Tabletop, reach: float) -> None:
    rng = stage.rng
    tape, angle = rounded(filled(SIDE, int(rng.uniform(8, 26)), paint(rng)), 1), rng.uniform(0, 7)
    for strip in range(rng.integers(1, 8)):
        turn = angle + strip * np.pi / 2 + rng.normal(0, 0.03)
        stage.decorate(tape, anywhere(rng, reach), turn, rng.uniform(2, 7))
