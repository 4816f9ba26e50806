"""Hands with their forearms and sleeves, from photographs or drawn."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from datasets.art import Art
from datasets.chance import Colour, any_colour, log_uniform, near, paint, pick
from datasets.jointed_hands import Rig, draw_jointed
from datasets.prints import clouds, pattern, shaded
from datasets.sprites import filled
from vision.media.frames import Image

POSES = ("flat", "spread", "pinch", "point", "fist")
# Blue, green and red of skin, from the lightest (tone 0) to the darkest (tone 1).
SKIN = np.array(
    [(195, 210, 242), (145, 180, 225), (105, 140, 195), (70, 100, 150), (50, 68, 105), (34, 42, 62)]
)
SPRITE_WIDTH, SPRITE_HEIGHT = 240, 760
# An adult's hand is about as wide as a card is tall.
CARD_HEIGHT = 100.0


@dataclass(frozen=True)
class ArmPicture:
    """A BGRA sprite, fingers up."""

    image: Image
    fingertips: tuple[float, float]
    wrist: tuple[float, float]
    card_height: float  # how many of the sprite's pixels a card's long side would span

    def mirrored(self) -> "ArmPicture":
        tips, wrist = ((self.image.shape[1] - 1 - x, y) for x, y in (self.fingertips, self.wrist))
        return ArmPicture(cv2.flip(self.image, 1), tips, wrist, self.card_height)


def random_arm(art: Art, rng: Generator, tone: float | None = None, pose: str | None = None) -> ArmPicture:
    """`tone` runs from 0 (light) to 1 (dark); `pose` is one of POSES."""
    skin = _skin(rng, rng.random() if tone is None else tone)
    wanted = {
        "flat": "paper",
        "spread": "paper",
        "pinch": "rock",
        "fist": "rock",
        "point": "scissors",
        None: "",
    }
    photos = [photo for name, photo in art.hands.items() if name.startswith(wanted[pose])]
    if photos and rng.random() < 0.65:
        image, wrist = _photographed(rng, pick(rng, photos), skin)
    else:
        image, wrist = _drawn(rng, pose or pick(rng, POSES), skin)
    return _dressed(rng, image, wrist)


def jointed_arm(rng: Generator, rig: Rig, tone: float) -> ArmPicture:
    return _dressed(
        rng, *draw_jointed(rng, rig, _skin(rng, tone), (SPRITE_WIDTH, SPRITE_HEIGHT), CARD_HEIGHT)
    )


def _skin(rng: Generator, tone: float) -> Image:
    skin = np.array([np.interp(tone * (len(SKIN) - 1), range(len(SKIN)), channel) for channel in SKIN.T])
    return skin * rng.normal(1, 0.035, 3)


def _dressed(rng: Generator, image: Image, wrist: int) -> ArmPicture:
    if rng.random() < 0.65:
        _add_sleeve(rng, image, int(wrist + log_uniform(rng, 12, 220)), any_colour(rng))
    if rng.random() < 0.5:
        image = cv2.flip(image, 1)
    solid = image[..., 3] > 128
    top = int(solid.any(axis=1).argmax())
    fingertips = float(np.nonzero(solid[top : top + 25])[1].mean()), float(top)
    return ArmPicture(image, fingertips, (float(np.nonzero(solid[wrist])[0].mean()), wrist), CARD_HEIGHT)


def adorned(rng: Generator, arm: ArmPicture) -> ArmPicture:
    """The arm at half size, as people really bring it: with a watch or a dark sleeve, lit from one side,
    bent at the wrist, and shortened where the hand dips."""
    image, wrist = arm.image.copy(), int(arm.wrist[1])
    if rng.random() < 0.2:
        strap = wrist + int(rng.uniform(0, 30))
        image[strap : strap + int(rng.uniform(5, 28)), :, :3] = paint(rng)
    if rng.random() < 0.15:
        _add_sleeve(rng, image, int(wrist + rng.uniform(-25, 60)), near(rng, (30, 28, 28), 8))
    height, width = SPRITE_HEIGHT // 2, SPRITE_WIDTH // 2
    image = cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA)
    light = 1 + clouds(rng, width, height, 25, 60) * 0.07 + np.linspace(-1, 1, width) * rng.normal(0, 0.35)
    image[..., :3] = shaded(cv2.cvtColor(image, cv2.COLOR_BGRA2BGR), light)

    pivot, bend, margin = np.array(arm.wrist) / 2, rng.normal(0, 0.2), 30
    turned = cv2.getRotationMatrix2D(tuple(pivot), np.degrees(bend), 1)
    dipped = np.diag([1, rng.uniform(0.72, 1.08), 1])
    dipped[1, 2] = pivot[1] * (1 - dipped[1, 1])
    hand = turned @ dipped
    # Each pixel comes from the moved hand, from the unmoved forearm, or near the wrist from between them.
    grid = np.dstack(np.meshgrid(np.arange(-margin, width + margin), np.arange(-margin, height)))
    share = np.clip((pivot[1] - grid[..., 1:]) / 30 + 0.5, 0, 1)
    back = cv2.invertAffineTransform(hand)
    source = grid + share * (grid @ back[:, :2].T + back[:, 2] - grid)
    bent = cv2.remap(image, source.astype(np.float32), None, cv2.INTER_LINEAR)
    tips = hand @ (*np.divide(arm.fingertips, 2), 1)
    return ArmPicture(bent, tuple(tips + margin), tuple(pivot + margin), arm.card_height / 2)


def _photographed(rng: Generator, photo: Image, skin: Image) -> tuple[Image, int]:
    hand = cv2.rotate(photo, cv2.ROTATE_90_CLOCKWISE)[:-4]
    x, y, width, height = cv2.boundingRect((hand[..., 3] > 128).astype(np.uint8))
    hand = hand[y : y + height, x : x + width]
    breadth = np.percentile((hand[..., 3] > 128).sum(axis=1), 85)
    scale = min(rng.uniform(92, 108) / breadth, (SPRITE_WIDTH - 2) / width)
    hand = cv2.resize(hand, None, fx=scale, fy=scale)
    average = np.array(cv2.mean(hand, (hand[..., 3] > 200).astype(np.uint8))[:3])
    hand = cv2.transform(hand, np.diag([*(skin / average), 1]))
    height, width = hand.shape[:2]
    image = np.zeros((SPRITE_HEIGHT, SPRITE_WIDTH, 4), np.uint8)
    left = (SPRITE_WIDTH - width) // 2
    image[4 : 4 + height, left : left + width] = hand
    # The forearm is the last rows of the photograph, drawn out and widening.
    end = height + 2
    centre = np.nonzero(image[end, :, 3] > 128)[0].mean()
    down = np.arange(SPRITE_HEIGHT - end, dtype=np.float32)[:, None]
    across = np.arange(SPRITE_WIDTH, dtype=np.float32)[None]
    axis = centre + (SPRITE_WIDTH / 2 - centre) * np.minimum(down / 400, 1)
    columns = (centre + (across - axis) / (1 + np.minimum(down, 260) / 900)).astype(np.float32)
    rows = np.broadcast_to(end - 5 + 5 * np.cos(down / 25), columns.shape).astype(np.float32)
    image[end:] = cv2.remap(image, columns, rows, cv2.INTER_LINEAR)
    return image, min(end, 195)


def _drawn(rng: Generator, pose: str, skin: Image) -> tuple[Image, int]:
    """Rounded limbs, shaded by how deep each pixel lies inside its part."""
    lengths = {
        "pinch": (0.72, 0.75, 0.55, 0.4),
        "point": (1, 0.35, 0.3, 0.25),
        "fist": (0.3, 0.3, 0.28, 0.25),
    }
    fan = {"spread": 0.2, "pinch": -0.03}.get(pose, 0.03) + rng.normal(0, 0.02)
    middle, knuckles, wrist = SPRITE_WIDTH / 2, 105, 200
    body = np.zeros((SPRITE_HEIGHT, SPRITE_WIDTH), np.uint8)
    outline = np.array([(33, knuckles), (38, 150), (22, wrist), (26, 260), (40, 430), (44, SPRITE_HEIGHT)])
    polygon = np.add(np.concatenate([outline, outline[::-1] * [-1, 1]]), (middle, 0)).astype(np.int32)
    cv2.fillPoly(body, [polygon], 255, cv2.LINE_AA)
    cv2.polylines(body, [polygon], True, 255, 18, cv2.LINE_AA)
    thumb = -0.85 if pose == "spread" else rng.uniform(-0.55, -0.2)
    digits = [((middle - 30, 172), thumb, 60.0 if pose == "fist" else 85.0, 25)]
    for finger, (length, curl) in enumerate(zip((86, 95, 88, 68), lengths.get(pose, (1,) * 4), strict=True)):
        base = middle + (finger - 1.5) * 21.5, knuckles + (0, -3, 0, 8)[finger]
        digits.append((base, (finger - 1.4) * fan + rng.normal(0, 0.025), length * curl, 20 - finger))
    depth = np.sqrt(np.minimum(cv2.distanceTransform(body, cv2.DIST_L2, 3), 34) / 34)
    alpha, nails = body.copy(), np.zeros_like(body)
    for base, angle, reach, thickness in digits:
        digit, heading = np.zeros((240, SPRITE_WIDTH), np.uint8), np.array([np.sin(angle), -np.cos(angle)])
        tip = base + heading * reach
        for start, end, width in (
            (base, base + heading * reach * 0.55, thickness + 2),
            (base, tip, thickness - 1),
        ):
            cv2.polylines(digit, [np.round([start, end]).astype(np.int32)], False, 255, width, cv2.LINE_AA)
        if reach > 55:
            cv2.ellipse(
                nails, (tuple(tip + heading), (11, 14), float(np.degrees(angle))), 255, -1, cv2.LINE_AA
            )
        alpha[:240] = np.maximum(alpha[:240], digit)
        rounded = np.sqrt(np.minimum(cv2.distanceTransform(digit, cv2.DIST_L2, 3), 11) / 13)
        depth[:240] = np.maximum(depth[:240], rounded)
    light = 0.58 + 0.48 * cv2.blur(depth, (3, 3)) + nails.astype(np.float32) / 255 * 0.14
    light += clouds(rng, SPRITE_WIDTH, SPRITE_HEIGHT, 9, 24) * 0.025
    return np.dstack([shaded(filled(SPRITE_WIDTH, SPRITE_HEIGHT, tuple(skin)), light), alpha]), wrist


def _add_sleeve(rng: Generator, image: Image, cuff: int, colour: Colour) -> None:
    sleeve = image[cuff:]
    height = len(sleeve)
    cloth = filled(SPRITE_WIDTH, height, colour)
    if rng.random() < 0.3:
        cloth = pattern(rng, SPRITE_WIDTH, height, colour, any_colour(rng), log_uniform(rng, 6, 40))
    folds = clouds(rng, SPRITE_WIDTH, height, rng.uniform(10, 60), rng.uniform(10, 60))
    sleeve[..., :3] = shaded(cloth, 1 + folds * rng.uniform(0.02, 0.14))
    sleeve[..., 3] = cv2.dilate(sleeve[..., 3], np.ones((1, int(rng.integers(3, 30))), np.uint8))
