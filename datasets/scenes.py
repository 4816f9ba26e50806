"""Random scenes of cards: close ones for reading indices, and wide ones for finding cards and hands."""

from collections.abc import Iterator
from functools import lru_cache

import cv2
import numpy as np
from numpy.random import Generator

from datasets.art import Art
from datasets.camera import capture, relight
from datasets.chance import any_colour, log_uniform, pick
from datasets.faces import JOKER, DeckStyle, Face
from datasets.hands import Arm, random_arm
from datasets.printed import HEIGHT, RANKS, SUITS
from datasets.sprites import blend, placement, warp
from datasets.stage import Point, Stage
from datasets.tables import clutter, table_texture, write_text

CARDS = [rank + suit for rank in RANKS for suit in SUITS]
# Other languages' ranks: the locator should find them, so that a deck can be learned.
FOREIGN_RANKS = "BDVRC1"
CLOSE_SIDE, WIDE_SIDE = 320, 192
ARMS = 1200


def close_scene(art: Art, rng: Generator) -> Stage:
    style = DeckStyle.random(art, rng)
    index_height = 42 if style.as_printed else style.rank_height
    rank_pixels = log_uniform(rng, 8, 34)
    tilt = _tilt(rng) * (0.7 if rank_pixels < 12 else 1)
    stage = Stage(rng, _table(art, rng, CLOSE_SIDE), rank_pixels * HEIGHT / index_height, tilt)
    reach = CLOSE_SIDE / stage.card_height / 2
    _furnish(stage, art, style, reach, piles=int(rng.integers(1, int(3 + 2 * reach**2))), backs=0.08)
    if rng.random() < 0.12:
        stage.lay_thing(clutter(art, rng), _anywhere(rng, reach + 0.5), rng.uniform(0, 7))
    if rng.random() < 0.3:
        stage.lay_arm(_arm(art, rng), _anywhere(rng, reach), rng.uniform(0, 7), rng.uniform(0.7, 1.1))
    lit = relight(rng, stage.image, stage.card_height)
    stage.image = capture(rng, lit, rank_pixels * np.cos(tilt) * (0.105 if rng.random() < 0.5 else 0.06))
    return stage


def wide_scene(art: Art, rng: Generator) -> Stage:
    """Drawn at twice WIDE_SIDE; only the picture is then halved."""
    style = DeckStyle.random(art, rng)
    stage = Stage(rng, _table(art, rng, 2 * WIDE_SIDE, 0.6), 2 * log_uniform(rng, 28, 72), _tilt(rng))
    reach = WIDE_SIDE / stage.card_height
    piles = _furnish(stage, art, style, reach, piles=int(rng.integers(0, int(3 + 1.6 * reach**2))), backs=0.3)
    target = _anywhere(rng, reach)
    for _ in range(pick(rng, [0, 1, 1, 1, 2, 2, 2, 3])):
        if rng.random() < 0.65:
            target = pick(rng, piles) if piles and rng.random() < 0.7 else _anywhere(rng, reach)
        angle, size = rng.uniform(0, 2 * np.pi), rng.uniform(0.62, 1.15)
        ahead = np.array([np.sin(angle), -np.cos(angle)])
        blur = rng.uniform(3, 0.3 * stage.card_height) if rng.random() < 0.35 else 0
        if rng.random() < 0.3:
            _lay(stage, style, rng.random() < 0.3, target, angle + rng.normal(0, 0.4), blur)
            tips = target + ahead * rng.uniform(-0.4, 0.1)
        else:
            tips = target + ahead * rng.uniform(-0.6, 1.1) + rng.normal(0, 0.15, 2)
        stage.lay_arm(_arm(art, rng), tuple(tips), angle, size, blur)
    small = cv2.resize(stage.image, (WIDE_SIDE, WIDE_SIDE), interpolation=cv2.INTER_AREA)
    stage.image = capture(rng, relight(rng, small, stage.card_height / 2), 0.8)
    return stage


def _tilt(rng: Generator) -> float:
    return float(np.radians(min(abs(rng.normal(0, 27)), 62)))


def _anywhere(rng: Generator, reach: float) -> Point:
    return rng.uniform(-reach, reach), rng.uniform(-reach, reach)


def _arm(art: Art, rng: Generator) -> Arm:
    return _numbered_arm(art, int(rng.integers(ARMS)))


@lru_cache(maxsize=ARMS)
def _numbered_arm(art: Art, number: int) -> Arm:
    return random_arm(art, np.random.default_rng(number))


def _table(art: Art, rng: Generator, side: int, fineness: float = 1) -> np.ndarray:
    table = table_texture(art, rng, int(side / fineness), int(side / fineness))
    table = cv2.resize(table, (side, side))
    if rng.random() < 0.2:  # the table's edge, and the floor beyond it
        floor = cv2.cvtColor(table_texture(art, rng, 256, 256), cv2.COLOR_BGR2BGRA)
        beyond = placement(
            (128, 256 + rng.uniform(20, 60)), (side / 2, side / 2), rng.uniform(0, 7), side / 150
        )
        if patch := warp(floor, beyond, (side, side)):
            blend(table, patch)
    if rng.random() < 0.08:
        write_text(art, rng, table, log_uniform(rng, 10, 40), any_colour(rng))
    return table


def _furnish(stage: Stage, art: Art, style: DeckStyle, reach: float, piles: int, backs: float) -> list[Point]:
    """Lays clutter, then piles that mostly keep clear of one another. Returns the piles' places."""
    rng = stage.rng
    for _ in range(pick(rng, [0, 0, 0, 1, 1, 2])):
        stage.lay_thing(clutter(art, rng), _anywhere(rng, reach), rng.uniform(0, 7))
    places: list[Point] = []
    heading, apart = rng.uniform(0, 7), rng.uniform(0.7, 1.2)
    for _ in range(piles * 3):
        at, angle = _anywhere(rng, reach * 0.9), rng.uniform(0, 7)
        if places and rng.random() < 0.4:  # the next pile of a row
            step = rng.uniform(0.76, 1.05)
            at = places[-1][0] + step * np.cos(heading), places[-1][1] + step * np.sin(heading)
            angle = heading + rng.normal(0, 0.08)
        elif any(np.hypot(at[0] - x, at[1] - y) < apart for x, y in places):
            continue
        if len(places) == piles:
            break
        places.append(at)
        heading, top_down = angle, rng.random() < backs
        under_down = top_down or rng.random() < backs
        poses = list(_pile(rng, at, angle))
        for pose in poses:
            _lay(stage, style, top_down if pose is poses[-1] else under_down, *pose)
    return places


def _pile(rng: Generator, at: Point, angle: float) -> Iterator[tuple[Point, float]]:
    """Where each card of a pile lies, from the bottom up."""
    centre = np.array(at)
    match pick(
        rng, ["single", "single", "squared", "squared", "heap", "heap", "heap", "fan", "spread", "ribbon"]
    ):
        case "single":
            yield at, angle
        case "squared":
            for _ in range(rng.integers(2, 4)):
                yield tuple(centre + rng.normal(0, 0.03, 2)), angle + rng.normal(0, 0.05)
        case "heap":
            scatter, twist = rng.uniform(0.04, 0.22), rng.uniform(0.1, 0.9)
            for _ in range(rng.integers(2, 8)):
                yield tuple(centre + rng.normal(0, scatter, 2)), angle + rng.normal(0, twist)
        case "fan":
            step, radius = rng.uniform(0.09, 0.3), rng.uniform(0.3, 0.9)
            for turn in angle + step * np.arange(rng.integers(3, 8)):
                pivot = centre + radius * np.array(
                    [np.sin(turn) - np.sin(angle), np.cos(angle) - np.cos(turn)]
                )
                yield tuple(pivot), turn
        case "ribbon":  # a hand laid out so tightly that each card cuts into the index before it
            shift, bend = rng.uniform(0.07, 0.14), rng.uniform(0, 0.08)
            for turn in angle + bend * np.arange(rng.integers(4, 9)):
                yield tuple(centre + rng.normal(0, 0.012, 2)), turn + rng.normal(0, 0.025)
                centre = centre + shift * np.array([np.cos(turn), np.sin(turn)])
        case _:
            way = angle + pick(rng, [0, np.pi / 2, np.pi / 2]) + rng.normal(0, 0.15)
            shift = rng.uniform(0.08, 0.3) * np.array([np.cos(way), np.sin(way)])
            for depth in range(int(rng.integers(1, 5)), -1, -1):
                yield tuple(centre - shift * depth), angle + rng.normal(0, 0.04)


def _lay(stage: Stage, style: DeckStyle, down: bool, at: Point, angle: float, blur: float = 0) -> None:
    if down:
        stage.lay_card(Face(style.back, ()), None, at, angle, blur)
        return
    rng = stage.rng
    oddity = rng.random()
    name = JOKER if oddity < 0.015 else pick(rng, CARDS)
    if oddity > 0.975:
        name = pick(rng, FOREIGN_RANKS) + pick(rng, SUITS)
    stage.lay_card(style.face(name), name, at, angle, blur)
