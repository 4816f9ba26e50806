"""Small scenes of one pile, for reading a whole face."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from numpy.random import Generator

from datasets.art import Art
from datasets.backs import any_back
from datasets.chance import log_uniform, paint, pick
from datasets.faces import COURTS, JOKER, DeckStyle, PrintedFace
from datasets.image_faults import capture, discolour, misjudge, relight, smear
from datasets.jokers import any_joker, lookalike
from datasets.layouts import anywhere
from datasets.packs import bleached, giant_face, half_size
from datasets.scenes import CARDS
from datasets.sprites import inked
from datasets.surroundings import surface
from datasets.tabletop import Tabletop
from datasets.things import any_thing, small_thing
from datasets.wide_scenes import any_arm
from vision.detection.lettering import LETTER_SETS
from vision.media.frames import Image

# Drawing a face costs more than a scene does, so this many scenes share one deck's few faces.
SCENES_PER_DECK, FACES_PER_DECK = 60, 14
SURFACES = 600
SIDE = 1.45  # of the picture, in card heights
# A card of which less than this shows is not to be named.
LEAST_SHOWING = 0.3
SIGNS = np.array([[-1, -1], [-1, 1], [1, 1], [1, -1]])  # of a card's corners, along and across


@dataclass(frozen=True)
class PileSample:
    """A few of a deck's cards."""

    faces: dict[str, PrintedFace]
    back: PrintedFace


def pile_scene(art: Art, rng: Generator, deck: tuple[int, int]) -> tuple[Tabletop, str | None, Image]:
    """The scene, the name of the card in its middle if that is a face that shows, and its corners."""
    sample, length = _sample(art, deck), log_uniform(rng, 38, 115)
    side = round(length * SIDE / 8) * 8
    table = cv2.resize(_surface(art, int(rng.integers(SURFACES))), (side, side))
    stage = Tabletop(rng, table, side / SIDE, np.radians(min(abs(rng.normal(0, 32)), 66)))
    name, corners = _pile_up(stage, art, sample)
    laid = stage.cards[-1]
    _cover(stage, art, sample)
    if np.count_nonzero(stage.owners == laid.number) < LEAST_SHOWING * laid.area:
        name = None
    stage.image = _filmed(rng, stage.image, length)
    return stage, name, corners


def rough_outline(rng: Generator, corners: Image) -> Image:
    """From a card's corners to those that the surveyor would give: squared up, and a little off."""
    along = (corners[3] - corners[0] + corners[2] - corners[1]) / 2
    across = (corners[0] - corners[1] + corners[3] - corners[2]) / 2
    if rng.random() < 0.75:
        across = np.array([-along[1], along[0]]) * np.hypot(*across) / np.hypot(*along)
    errors = rng.standard_normal(5) * (0.07 if rng.random() < 0.3 else 0.025)
    shape = np.array([[1 + errors[0], 2 * errors[1]], [-errors[1], 1 + errors[2]]])
    return np.asarray(corners.mean(axis=0) + (SIGNS / 2 @ shape + errors[3:]) @ np.array([along, across]))


def _pile_up(stage: Tabletop, art: Art, sample: PileSample) -> tuple[str | None, Image]:
    rng, scatter = stage.rng, log_uniform(stage.rng, 0.02, 0.4)
    for _ in range(pick(rng, [0, 0, 1, 1, 2])):
        stage.lay_card(
            _any_side(rng, sample), None, tuple(rng.normal(0, scatter, 2)), rng.normal(0, 2 * scatter)
        )
    kind, name = rng.random(), pick(rng, list(sample.faces))
    if kind < 0.075:
        stage.lay_card(sample.back if kind < 0.04 else half_size(lookalike(art, rng)), None, (0, 0), 0)
        return None, stage.cards[-1].corners
    bare = stage.image.copy()
    stage.lay_card(sample.faces[name], name, (0, 0), 0)
    if kind < 0.11:  # the outline of something that is no card
        stage.image = cv2.resize(_surface(art, int(rng.integers(SURFACES))), bare.shape[:2])
        if rng.random() < 0.7:
            stage.decorate(
                any_thing(art, rng)[0], anywhere(rng, 0.1), rng.uniform(0, 7), rng.uniform(0.8, 1.6)
            )
        return None, stage.cards[-1].corners
    return name, stage.cards[-1].corners


def _cover(stage: Tabletop, art: Art, sample: PileSample) -> None:
    rng = stage.rng
    if rng.random() < 0.2:
        way = pick(rng, [0, np.pi / 2, rng.uniform(0, 7)]) + pick(rng, [0, np.pi])
        at = rng.uniform(0.35, 0.95) * np.array([0.75 * np.cos(way), np.sin(way)])
        stage.lay_card(_any_side(rng, sample), None, tuple(at), rng.normal(0, pick(rng, [0.05, 0.5])))
    if rng.random() < 0.03:  # a cable
        line = inked(np.full((3, 100), 255, np.uint8), paint(rng))
        stage.decorate(line, anywhere(rng, 0.3), rng.uniform(0, 7), rng.uniform(1.2, 3), 0.02)
    if rng.random() < 0.05:
        sprite, length = small_thing(art, rng)
        stage.decorate(sprite, anywhere(rng, 0.4), rng.uniform(0, 7), length, 0.02)
    if rng.random() < 0.35:
        angle = rng.uniform(0, 7)
        tips = np.array([np.sin(angle), -np.cos(angle)]) * rng.uniform(-0.45, 0.3) + rng.normal(0, 0.15, 2)
        blur = rng.uniform(2, 0.2 * stage.card_height) if rng.random() < 0.2 else 0
        stage.lay_arm(any_arm(art, rng), tuple(tips), angle, rng.uniform(0.8, 1.3), blur)


def _any_side(rng: Generator, sample: PileSample) -> PrintedFace:
    return sample.back if rng.random() < 0.2 else pick(rng, list(sample.faces.values()))


def _filmed(rng: Generator, image: Image, length: float) -> Image:
    if rng.random() < 0.12:
        image = smear(image, rng.uniform(0.04, 0.2) * length, rng.uniform(0, np.pi))
    harshness = min(rng.uniform(0.3, 1.5), 1)
    image = cv2.addWeighted(relight(rng, image, length), harshness, image, 1 - harshness, 0)
    return capture(rng, discolour(rng, misjudge(rng, image)), length * pick(rng, [0.01, 0.016, 0.026]))


@lru_cache(maxsize=SURFACES)
def _surface(art: Art, number: int) -> Image:
    return surface(art, np.random.default_rng(number))[:128, :128].copy()


@lru_cache(maxsize=1)
def _sample(art: Art, deck: tuple[int, int]) -> PileSample:
    rng = np.random.default_rng([*deck, 1])
    style = DeckStyle.random(art, rng)
    style.as_printed = bool(art.decks) and rng.random() < 0.3
    if rng.random() < 0.15:
        style = style.translated(rng, pick(rng, list(LETTER_SETS)))
    if rng.random() < 0.12:  # a picture alone must never make a court's rank certain
        style.courts = "".join(rng.permutation(list(COURTS)))
    names, kind = rng.permutation(CARDS)[:FACES_PER_DECK].tolist(), rng.random()
    if art.scanned_decks and kind < 0.22:
        scans = pick(rng, art.scanned_decks)
        faces = {name: half_size(bleached(rng, scans[name])) for name in names}
    elif kind > 0.97:
        faces = {name: half_size(giant_face(rng, style, name)) for name in names}
    else:
        faces = {name: half_size(style.face(name).image[..., :3]) for name in names}
    if rng.random() < 0.7:
        faces[JOKER] = half_size(any_joker(art, rng, style))
    return PileSample(faces, half_size(any_back(art, rng)))
