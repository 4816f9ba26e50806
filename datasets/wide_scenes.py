"""Wide scenes of a table, for finding whole cards and hands."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.random import Generator

from datasets.art import Art
from datasets.chance import log_uniform, pick
from datasets.grips import fan_poses, thumb_of
from datasets.hand_pictures import ArmPicture, adorned, jointed_arm, random_arm
from datasets.image_faults import capture, discolour, misjudge, relight
from datasets.layouts import Pose, anywhere, camera_tilt, column_poses, grid_places, pile_places, pile_poses
from datasets.packs import Pack
from datasets.surroundings import outline_places, surface, surround
from datasets.tabletop import Point, Tabletop
from datasets.things import any_thing, small_thing

WIDE_SIDE = 192
ARMS = 2000
FACE = "face"  # a wide scene does not name its cards


def wide_scene(art: Art, rng: Generator) -> Tabletop:
    """Drawn at twice WIDE_SIDE; only the picture is then halved."""
    card_length = log_uniform(rng, 28, 74) if rng.random() < 0.5 else rng.uniform(39, 57)
    table = cv2.resize(surface(art, rng), (2 * WIDE_SIDE,) * 2)
    tilt = np.radians(rng.uniform(40, 68)) if rng.random() < 0.15 else camera_tilt(rng)
    stage, pack = Tabletop(rng, table, 2 * card_length, tilt, near=rng.random() < 0.4), Pack(art, rng)
    reach = WIDE_SIDE / stage.card_height
    surround(stage, art, reach)
    piles = _deal(stage, art, pack, reach)
    if rng.random() < 0.2:
        _scatter_small_things(stage, art, piles or [anywhere(rng, reach)])
    if rng.random() < 0.15:
        caster = any_arm(art, rng).image[:230] if rng.random() < 0.6 else any_thing(art, rng)[0]
        stage.shade(caster, anywhere(rng, reach), rng.uniform(0, 7), rng.uniform(3, 6))
    _reach_in(stage, art, pack, piles, reach)
    small = cv2.resize(stage.image, (WIDE_SIDE, WIDE_SIDE), interpolation=cv2.INTER_AREA)
    harshness = min(rng.uniform(0.3, 1.5), 1)
    lit = cv2.addWeighted(relight(rng, small, card_length), harshness, small, 1 - harshness, 0)
    stage.image = capture(rng, discolour(rng, misjudge(rng, lit), 0.5), 0.8)
    return stage


def _deal(stage: Tabletop, art: Art, pack: Pack, reach: float) -> list[Point]:
    """Returns where the piles are."""
    rng = stage.rng
    layout = pick(rng, ["bare", "patience", "rows"] * 2 + ["scattered"] * 5)
    if layout in ("patience", "rows"):
        places = list(
            grid_places(rng, reach, rng.uniform(2, 3.5) if layout == "patience" else rng.uniform(1.1, 3))
        )
    else:
        places = list(pile_places(rng, reach, int(rng.integers(1, int(3 + 1.6 * reach**2)))))
    if layout != "patience" and rng.random() < (0.12 if layout == "scattered" else 0.4):
        outline_places(stage, art, places)
        places = [place for place in places if rng.random() < 0.6]
    if layout == "bare":
        return []
    backs = pick(rng, [0.15, 0.3, 0.45, 0.6])
    for at, angle in places:
        down = rng.random() < backs
        if rng.random() < (0.75 if layout == "patience" else 0.04):
            hidden, shown = pick(rng, [0, int(rng.integers(1, 7))]), pick(rng, [1, 1, 2, 3, 4, 6, 8])
            for depth, pose in enumerate(column_poses(rng, at, angle, hidden, shown)):
                _lay(stage, pack, depth < hidden or (down and shown == 1), pose)
        elif down and rng.random() < 0.12:  # a pack that has slid, or was spread
            for pose in column_poses(rng, at, angle + pick(rng, [0, 0, 0.3]), int(rng.integers(1, 8)), 1):
                _lay(stage, pack, down, pose)
        elif rng.random() < (0.3 if down else 0.04):
            _lay_thick_pack(stage, pack, down, (at, angle))
        elif layout != "scattered" and rng.random() < 0.7:
            _lay(stage, pack, down, (at, angle))
        else:
            *under, top = pile_poses(rng, at, angle)
            under_down = rng.random() < (0.9 if down else backs)
            for pose in under:
                _lay(stage, pack, under_down, pose)
            _lay(stage, pack, down, top)
    return [at for at, _ in places]


def _lay(stage: Tabletop, pack: Pack, down: bool, pose: Pose, blur: float = 0) -> None:
    stage.lay_card(pack.back if down else pack.face(), None if down else FACE, *pose, blur)


def _lay_thick_pack(stage: Tabletop, pack: Pack, down: bool, pose: Pose) -> None:
    """From anywhere but straight above, its side shows."""
    rng, (at, angle) = stage.rng, pose
    side, edge = rng.normal(0, 0.09, 2), pick(rng, [pack.edge, pack.edge, pack.back])
    stage.decorate(pack.edge.image, tuple(at + side), angle, 1, rng.uniform(0.02, 0.08))
    for share in (1, 0.75, 0.5, 0.25):
        stage.lay_card(edge, None if down else FACE, tuple(at + side * share), angle + rng.normal(0, 0.015))
    _lay(stage, pack, down, pose)


def _scatter_small_things(stage: Tabletop, art: Art, piles: list[Point]) -> None:
    rng = stage.rng
    for _ in range(rng.integers(1, 6)):
        (sprite, length), at = small_thing(art, rng), pick(rng, piles) + rng.normal(0, 0.35, 2)
        step = rng.normal(0, 0.05, 2)
        for height in range(pick(rng, [1, 1, 1, 2, 4])):
            stage.decorate(sprite, tuple(at + step * height), rng.uniform(0, 7), length, 0.02)


def _reach_in(stage: Tabletop, art: Art, pack: Pack, piles: list[Point], reach: float) -> None:
    rng = stage.rng
    target = anywhere(rng, reach)
    for _ in range(pick(rng, [0, 0, 0, 1, 1, 1, 2, 2, 2, 3])):
        if rng.random() < 0.65:
            target = pick(rng, piles) if piles and rng.random() < 0.7 else anywhere(rng, reach)
        arm, angle, size = any_arm(art, rng), rng.uniform(0, 2 * np.pi), rng.uniform(0.65, 1.5)
        ahead, beside = np.array([[np.sin(angle), -np.cos(angle)], [np.cos(angle), np.sin(angle)]])
        blur = rng.uniform(3, 0.3 * stage.card_height) if rng.random() < 0.3 else 0
        grip = pick(rng, ["card"] * 3 + ["palm"] + ["fan"] * 2 + ["empty"] * 7)
        tips = target + ahead * rng.uniform(-0.6, 1.1) + rng.normal(0, 0.15, 2)
        if grip == "card":
            _lay(stage, pack, rng.random() < 0.35, (target, angle + rng.normal(0, 0.4)), blur)
            tips = target + ahead * rng.uniform(-0.4, 0.1)
        if grip == "empty" and rng.random() < 0.25:  # waiting at the picture's edge
            tips = beside * rng.uniform(-reach, reach) * 0.6 - ahead * (reach - rng.uniform(0.6, 1.8))
        if rng.random() < 0.15:  # the same person's other hand
            apart, other = rng.uniform(0.4, 2), tips + ahead * rng.normal(0, 0.25)
            stage.lay_arm(arm.mirrored(), tuple(other + beside * apart), angle - rng.uniform(0.1, 1.3), size)
        arms_before = len(stage.arms)
        stage.lay_arm(arm, tuple(tips), angle, size, blur)
        if grip == "fan" and len(stage.arms) > arms_before:
            down, pivot = rng.random() < 0.35, tips - ahead * size * rng.uniform(0.5, 0.9)
            for pose in fan_poses(rng, pivot, angle + rng.normal(0, 0.5)):
                _lay(stage, pack, down, pose)
            stage.lay_over(thumb_of(rng, arm), stage.arms[-1])
        if grip == "palm":  # cards that lie in the hand hide some of it
            down, held = rng.random() < 0.65, tips - ahead * rng.uniform(0, 0.5) + beside * rng.normal(0, 0.2)
            for pose in pile_poses(rng, tuple(held), angle + rng.normal(0, 0.6)):
                _lay(stage, pack, down, pose)


def any_arm(art: Art, rng: Generator) -> ArmPicture:
    return _numbered_arm(art, int(rng.integers(ARMS)))


@lru_cache(maxsize=ARMS)
def _numbered_arm(art: Art, number: int) -> ArmPicture:
    rng = np.random.default_rng(number)
    tone = rng.random() ** 1.15
    if art.rig and rng.random() < 0.35:
        return adorned(rng, jointed_arm(rng, art.rig, tone))
    return adorned(rng, random_arm(art, rng, tone))
