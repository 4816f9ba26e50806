"""How one rendered game looks: its deck, table, hands and light."""

from dataclasses import dataclass, field, replace
from itertools import cycle, islice

import cv2
import numpy as np

from datasets.art import Art
from datasets.chance import pick
from datasets.faces import DeckStyle
from datasets.games.obstacles import OVALS, Obstacle
from datasets.games.variations import SEATS, Settings
from datasets.hand_pictures import ArmPicture, random_arm
from datasets.prints import clouds, shaded
from datasets.sprites import filled
from datasets.tables import clutter, table_texture
from vision.media.frames import Image

TABLE_SIZE = 1500, 1100
OBSTACLE_PIXELS = 60  # to a card's height
# Blue, green and red of black, brown, red, fair and grey hair.
HAIR = (22, 22, 26), (35, 55, 85), (40, 80, 150), (110, 165, 200), (175, 175, 178)


@dataclass
class Looks:
    deck: DeckStyle
    table: Image  # repeated by reflection, at about 100 pixels to a card's height
    arms: list[dict[str, ArmPicture]]  # for each player, by the shape of the hand
    things: list[Image] = field(default_factory=list)  # BGRA, on the scale of the cards
    tint: tuple[float, float, float] = (1, 1, 1)  # blue, green and red of the light
    falloff: float = 0.2  # how much darker the corners are
    shadow: tuple[float, float] = (0.3, 0.4)  # where a shadow falls for each unit of height

    @classmethod
    def random(cls, art: Art, settings: Settings) -> "Looks":
        def stream(number: int) -> np.random.Generator:
            return np.random.default_rng([settings.seed, 3, number])

        rng = stream(0)
        tones = islice(cycle(settings.skin_tones), settings.players)
        warmth = rng.uniform(-0.08, 0.2)
        return cls(
            DeckStyle.random(art, stream(1)),
            table_texture(art, stream(2), *TABLE_SIZE),
            [arms(art, int(rng.integers(2**31)), tone) for tone in tones],
            [clutter(art, stream(3 + n)) for n in range(settings.clutter)],
            (min(1, 1 - warmth), 1 - abs(warmth) / 3, min(1, 1 + warmth)),
            rng.uniform(0.05, 0.4),
            (rng.normal(0, 0.3), rng.normal(0, 0.3)),
        )

    def obstacle(self, obstacle: Obstacle, seed: int) -> Image:
        """A BGRA sprite, dressed like the player's arm, with its leading edge at the top."""
        rng = np.random.default_rng([seed, 8, SEATS.index(obstacle.player)])
        upper_arm = self.arms[SEATS.index(obstacle.player)]["flat"].image[-100:]
        blue, green, red, _ = cv2.mean(upper_arm, cv2.extractChannel(upper_arm, 3))
        ovals = (np.array(OVALS[obstacle.kind]) * OBSTACLE_PIXELS).astype(int).tolist()
        width, height = 2 * ovals[0][1] + 4, ovals[0][0] + ovals[0][2] + 2
        sprite = np.zeros((height, width, 4), np.uint8)
        for (middle, across, along), colour in zip(
            ovals, [(blue, green, red), pick(rng, HAIR)], strict=False
        ):
            mask = np.zeros((height, width), np.uint8)
            cv2.ellipse(mask, (width // 2, middle), (across, along), 0, 0, 360, 255, -1)
            depth = np.sqrt(cv2.distanceTransform(mask, cv2.DIST_L2, 3) / min(across, along))
            light = 0.6 + 0.45 * depth + 0.1 * clouds(rng, width, height, 4, 30)
            cv2.copyTo(np.dstack([shaded(filled(width, height, colour), light), mask]), mask, sprite)
        return sprite

    def light(self, settings: Settings) -> Image:
        """What white paper looks like at each pixel."""
        across = np.linspace(-1, 1, 32)
        x, y = across[None] + self.shadow[0], across[:, None] + self.shadow[1]
        level = settings.brightness * (1 - self.falloff * np.minimum((x**2 + y**2) / 2, 1.3))
        coarse = (255 * level[..., None] * np.array(self.tint)).astype(np.float32)
        return np.asarray(cv2.convertScaleAbs(cv2.resize(coarse, settings.size)))


def arms(art: Art, seed: int, tone: float) -> dict[str, ArmPicture]:
    """One person's hand in each shape. Starting from the same seed keeps the skin and the sleeve."""
    shapes = "flat", "pinch", "spread"
    return {shape: _right(random_arm(art, np.random.default_rng(seed), tone, shape)) for shape in shapes}


def _right(arm: ArmPicture) -> ArmPicture:
    """Makes it a right hand. The thumb's side is the wider one just above the wrist."""
    x, y = map(round, arm.wrist)
    palm = arm.image[max(y - 80, 0) : y, :, 3]
    if palm[:, :x].sum() >= palm[:, x:].sum():
        return arm
    last = arm.image.shape[1] - 1
    fingertips, wrist = ((last - x, y) for x, y in (arm.fingertips, arm.wrist))
    return replace(arm, image=cv2.flip(arm.image, 1), fingertips=fingertips, wrist=wrist)
