"""Close scenes of cards, for finding and reading indices."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.random import Generator

from datasets.art import Art
from datasets.chance import any_colour, log_uniform, pick
from datasets.faces import JOKER, DeckStyle, PrintedFace
from datasets.hand_pictures import ArmPicture, random_arm
from datasets.image_faults import capture, discolour, relight
from datasets.layouts import anywhere, camera_tilt, pile_places, pile_poses
from datasets.printed import HEIGHT, RANKS, SUITS
from datasets.sprites import blend, placement, warp
from datasets.tables import clutter, table_texture, write_text
from datasets.tabletop import Point, Tabletop
from vision.detection.lettering import ENGLISH, LETTER_SETS, LETTERED_RANKS, TAUGHT_SHARES

CARDS = [rank + suit for rank in RANKS for suit in SUITS]
LETTERED = [card for card in CARDS if card[0] in LETTERED_RANKS]
# Letters that no known deck has. The locator must find them, so that a deck can be taught.
UNKNOWN_LETTERS = "CFLMNPSUXYZ"
CLOSE_SIDE = 320
ARMS = 1200
BACKS = 0.08  # the share of piles that are face down


def close_scene(art: Art, rng: Generator) -> Tabletop:
    style = DeckStyle.random(art, rng)
    if rng.random() < 0.06:
        style = style.translated(rng, " ".join(rng.permutation(list(UNKNOWN_LETTERS))[:4]))
    elif (letters := rng.choice(list(LETTER_SETS), p=TAUGHT_SHARES)) != ENGLISH:
        style = style.translated(rng, str(letters))
    index_height = 42 if style.as_printed else style.rank_height
    rank_pixels = log_uniform(rng, 8, 34)
    tilt = camera_tilt(rng) * (0.7 if rank_pixels < 12 else 1)
    stage = Tabletop(rng, _table(art, rng, CLOSE_SIDE), rank_pixels * HEIGHT / index_height, tilt)
    stage.letters = style.letters
    reach = CLOSE_SIDE / stage.card_height / 2
    _furnish(stage, art, style, reach, piles=int(rng.integers(1, int(3 + 2 * reach**2))))
    if rng.random() < 0.12:
        stage.lay_thing(clutter(art, rng), anywhere(rng, reach + 0.5), rng.uniform(0, 7))
    if rng.random() < 0.3:
        stage.lay_arm(_arm(art, rng), anywhere(rng, reach), rng.uniform(0, 7), rng.uniform(0.7, 1.1))
    lit = discolour(rng, relight(rng, stage.image, stage.card_height), 0.8)
    stage.image = capture(rng, lit, rank_pixels * np.cos(tilt) * (0.105 if rng.random() < 0.5 else 0.06))
    return stage


def _arm(art: Art, rng: Generator) -> ArmPicture:
    return _numbered_arm(art, int(rng.integers(ARMS)))


@lru_cache(maxsize=ARMS)
def _numbered_arm(art: Art, number: int) -> ArmPicture:
    return random_arm(art, np.random.default_rng(number))


def _table(art: Art, rng: Generator, side: int) -> np.ndarray:
    table = table_texture(art, rng, side, side)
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


def _furnish(stage: Tabletop, art: Art, style: DeckStyle, reach: float, piles: int) -> None:
    rng = stage.rng
    for _ in range(pick(rng, [0, 0, 0, 1, 1, 2])):
        stage.lay_thing(clutter(art, rng), anywhere(rng, reach), rng.uniform(0, 7))
    for at, angle in pile_places(rng, reach, piles):
        top_down = rng.random() < BACKS
        under_down = top_down or rng.random() < BACKS
        poses = list(pile_poses(rng, at, angle))
        for pose in poses:
            _lay(stage, style, top_down if pose is poses[-1] else under_down, *pose)


def _lay(stage: Tabletop, style: DeckStyle, down: bool, at: Point, angle: float) -> None:
    if down:
        stage.lay_card(PrintedFace(style.back, ()), None, at, angle)
        return
    rng = stage.rng
    oddity = rng.random()
    name = JOKER if oddity < 0.015 else pick(rng, CARDS)
    if style.letters and oddity > 0.65:  # other letters are rare enough already
        name = pick(rng, LETTERED)
    stage.lay_card(style.face(name), name, at, angle)
