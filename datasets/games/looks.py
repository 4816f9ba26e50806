"""How one rendered game looks: its deck, table, hands and light."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from datasets.art import Art
from datasets.faces import DeckStyle
from datasets.games.settings import Settings
from datasets.hands import Arm, random_arm
from datasets.tables import clutter, table_texture
from vision.media.frames import Image

TABLE_SIZE = 1500, 1100


@dataclass
class Looks:
    deck: DeckStyle
    table: Image  # repeated by reflection, at about 100 pixels to a card's height
    arms: list[dict[str, Arm]]  # for each player, by the shape of the hand
    things: list[Image] = field(default_factory=list)  # BGRA, on the scale of the cards
    tint: tuple[float, float, float] = (1, 1, 1)  # blue, green and red of the light
    falloff: float = 0.2  # how much darker the corners are
    shadow: tuple[float, float] = (0.3, 0.4)  # where a shadow falls for each unit of height

    @classmethod
    def random(cls, art: Art, settings: Settings) -> "Looks":
        def stream(number: int) -> np.random.Generator:
            return np.random.default_rng([settings.seed, 3, number])

        rng = stream(0)
        warmth = rng.uniform(-0.08, 0.2)
        return cls(
            DeckStyle.random(art, stream(1)),
            table_texture(art, stream(2), *TABLE_SIZE),
            [arms(art, int(rng.integers(2**31)), tone) for tone in settings.skin_tones],
            [clutter(art, stream(3 + n)) for n in range(settings.clutter)],
            (min(1, 1 - warmth), 1 - abs(warmth) / 3, min(1, 1 + warmth)),
            rng.uniform(0.05, 0.4),
            (rng.normal(0, 0.3), rng.normal(0, 0.3)),
        )

    def light(self, settings: Settings) -> Image:
        """What white paper looks like at each pixel."""
        across = np.linspace(-1, 1, 32)
        x, y = across[None] + self.shadow[0], across[:, None] + self.shadow[1]
        level = settings.brightness * (1 - self.falloff * np.minimum((x**2 + y**2) / 2, 1.3))
        coarse = (255 * level[..., None] * np.array(self.tint)).astype(np.float32)
        return np.asarray(cv2.convertScaleAbs(cv2.resize(coarse, settings.size)))


def arms(art: Art, seed: int, tone: float) -> dict[str, Arm]:
    """One person's hand in each shape. Starting from the same seed keeps the skin and the sleeve."""
    shapes = "flat", "pinch"
    return {shape: _right(random_arm(art, np.random.default_rng(seed), tone, shape)) for shape in shapes}


def _right(arm: Arm) -> Arm:
    """Makes it a right hand. The thumb's side is the wider one just above the wrist."""
    x, y = map(round, arm.wrist)
    palm = arm.image[max(y - 80, 0) : y, :, 3]
    if palm[:, :x].sum() >= palm[:, x:].sum():
        return arm
    last = arm.image.shape[1] - 1
    fingertips, wrist = ((last - x, y) for x, y in (arm.fingertips, arm.wrist))
    return replace(arm, image=cv2.flip(arm.image, 1), fingertips=fingertips, wrist=wrist)
