"""Small scenes with a card in the middle, or a hand, or something that could be taken for either."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.random import Generator

from datasets.art import Art
from datasets.chance import log_uniform, pick, vivid_colour
from datasets.grips import fan_poses, thumb_of
from datasets.image_faults import capture, discolour, misjudge, relight, smear
from datasets.impostors import lay_impostor
from datasets.layouts import Pose, anywhere, camera_tilt, column_poses, pile_poses
from datasets.packs import Pack, half_size
from datasets.printed import HEIGHT, WIDTH
from datasets.sprites import filled
from datasets.surroundings import outline_places, surface, surround
from datasets.tables import any_picture
from datasets.tabletop import Tabletop
from datasets.things import small_thing
from datasets.wide_scenes import any_arm
from vision.detection.inspector import HAND_SIZE, SUPPOSED_LENGTH
from vision.media.frames import Image

SIDE = 2 * SUPPOSED_LENGTH
SURFACES, PACKS = 2500, 6000


def suspect_scene(art: Art, rng: Generator) -> tuple[Tabletop, str, Image]:
    """The scene, which of SUSPECT_CLASSES is in its middle, and the corners that a card has there."""
    kind = pick(rng, ["face"] * 4 + ["back"] * 7 + ["hand"] * 2 + ["other"] * 13)
    tilt = np.radians(rng.uniform(35, 62)) if rng.random() < 0.12 else camera_tilt(rng) / 2
    stage = Tabletop(rng, _table(art, rng), SUPPOSED_LENGTH, tilt, near=rng.random() < 0.3)
    pack = Pack(art, rng, int(rng.integers(PACKS)))
    if kind == "back" and rng.random() < 0.12:  # only its corners and its shadow tell it from a panel
        pack.back = half_size(filled(WIDTH, HEIGHT, vivid_colour(rng)))
    if rng.random() < (0.6 if kind == "hand" else 0.3):
        surround(stage, art, 1.5)
    if rng.random() < 0.3:
        _lay_neighbours(stage, pack)
    if kind == "other":
        lay_impostor(stage, art)
    elif kind == "hand":
        _lay_hand(stage, art, pack)
    else:
        if rng.random() < 0.12:
            outline_places(stage, art, [(tuple(rng.normal(0, 0.06, 2)), rng.normal(0, 0.08))])
        _lay_pile(stage, pack, down=kind == "back")
    if kind != "hand":
        _cover(stage, art, nearest=0.45 if kind == "other" else -0.1)
    stage.image = _filmed(rng, stage.image)
    return stage, kind, stage.corners_at_middle()


def _table(art: Art, rng: Generator) -> Image:
    """Photographs lie under cards too, or whatever looks real would be no card."""
    if rng.random() < 0.07:
        return any_picture(art, rng, SIDE, SIDE)
    side = int(rng.uniform(90, 256))
    return cv2.resize(_surface(art, int(rng.integers(SURFACES)))[:side, :side], (SIDE, SIDE))


def _lay_neighbours(stage: Tabletop, pack: Pack) -> None:
    rng = stage.rng
    right, left, below = (1.0, 0.0), (-1.0, 0.0), (0.0, 1.35)
    for way in pick(rng, [[right], [right, left], [right, left, below], [below]]):
        at = np.multiply(way, rng.uniform(0.76, 1.1)) + rng.normal(0, 0.03, 2)
        stage.lay_card(pack.back if rng.random() < 0.5 else pack.face(), None, tuple(at), rng.normal(0, 0.07))


def _lay_pile(stage: Tabletop, pack: Pack, down: bool) -> None:
    rng, poses = stage.rng, list[Pose]()
    match pick(rng, ["single"] * 3 + ["pile"] * 4 + ["thick"] * 2 + ["column"]):
        case "pile":
            poses = list(pile_poses(rng, (0, 0), 0))
        case "column":
            poses = list(column_poses(rng, (0, 0), pick(rng, [0, 0.3]), int(rng.integers(1, 6)), 1))
        case "thick":
            _lay_sides(stage, pack)
    under_down = rng.random() < (0.9 if down else 0.25)
    for at, angle in poses[:-1]:
        (x, y), turn = np.subtract(at, poses[-1][0]), poses[-1][1]
        moved = x * np.cos(turn) + y * np.sin(turn), y * np.cos(turn) - x * np.sin(turn)
        stage.lay_card(pack.back if under_down else pack.face(), None, moved, angle - turn)
    stage.lay_card(pack.back if down else pack.face(), None, (0, 0), 0)


def _lay_sides(stage: Tabletop, pack: Pack) -> None:
    """Of a thick pack, squared up or not."""
    rng = stage.rng
    side, edge = rng.normal(0, 0.12, 2), pick(rng, [pack.edge, pack.edge, pack.back])
    untidiness = log_uniform(rng, 0.004, 0.05)
    stage.decorate(pack.edge.image, tuple(side), 0, 1, rng.uniform(0.02, 0.08))
    for share in np.linspace(1, 0.15, 6):
        stage.lay_card(
            edge, None, tuple(side * share + rng.normal(0, untidiness / 2, 2)), rng.normal(0, untidiness)
        )


def _lay_hand(stage: Tabletop, art: Art, pack: Pack) -> None:
    rng = stage.rng
    size = rng.uniform(0.7, 1.4) / pick(rng, [1, HAND_SIZE, HAND_SIZE, HAND_SIZE])
    arm, angle = any_arm(art, rng), rng.normal(0, 0.4) if rng.random() < 0.7 else rng.uniform(0, 7)
    ahead = np.array([np.sin(angle), -np.cos(angle)])
    tips = ahead * size * rng.uniform(0.4, 1.2) + rng.normal(0, 0.1, 2)
    is_small = size < 0.8
    if is_small and rng.random() < 0.5:
        for at, turn in pile_poses(rng, tuple(tips), rng.uniform(0, 7)):
            stage.decorate(pick(rng, [pack.back, pack.face()]).image, at, turn, 1 / HAND_SIZE, 0.006)
    stage.lay_arm(arm, tuple(tips), angle, size, rng.uniform(3, 15) if rng.random() < 0.15 else 0)
    if is_small and stage.arms and rng.random() < 0.35:
        down = rng.random() < 0.4
        for at, turn in fan_poses(rng, tips * HAND_SIZE - ahead * 0.7, angle + rng.normal(0, 0.5)):
            card = pack.back if down else pack.face()
            stage.decorate(card.image, tuple(np.divide(at, HAND_SIZE)), turn, 1 / HAND_SIZE, 0.006)
        stage.lay_over(thumb_of(rng, arm), stage.arms[-1])


def _cover(stage: Tabletop, art: Art, nearest: float) -> None:
    """Fingertips come no nearer to the middle than `nearest`."""
    rng = stage.rng
    if rng.random() < 0.06:
        sprite, length = small_thing(art, rng)
        stage.decorate(sprite, anywhere(rng, 0.45), rng.uniform(0, 7), length, 0.02)
    if rng.random() < 0.15:
        angle = rng.uniform(0, 7)
        tips = np.array([-np.sin(angle), np.cos(angle)]) * rng.uniform(nearest, 0.7)
        stage.lay_arm(any_arm(art, rng), tuple(tips), angle, rng.uniform(0.8, 1.3))


def _filmed(rng: Generator, image: Image) -> Image:
    if rng.random() < 0.05:
        image = smear(image, rng.uniform(3, 12), rng.uniform(0, np.pi))
    harshness = min(rng.uniform(0.3, 1.5), 1)
    image = cv2.addWeighted(relight(rng, image, SUPPOSED_LENGTH), harshness, image, 1 - harshness, 0)
    return capture(rng, discolour(rng, misjudge(rng, image), 0.5), pick(rng, [0.7, 0.7, 1.2, 2]))


@lru_cache(maxsize=SURFACES)
def _surface(art: Art, number: int) -> Image:
    return surface(art, np.random.default_rng(number))
