"""Makes the sample game that `cardref demo` referees, from public-domain art and drawn hands."""

from argparse import ArgumentParser
from pathlib import Path

import cv2
import numpy as np

from datasets.art import Art
from datasets.faces import DeckStyle
from datasets.games import RenderedGame, Settings
from datasets.games.looks import Looks, arms
from datasets.games.options import art_folder

DECK, TABLE = "fomin", "blendswap_couch_Plain001"
BACK_SEED, ARM_SEEDS = 6, (2, 1)
BAIZE = 72, 104, 36  # blue, green and red
SETTINGS = Settings(
    seed=71574, finish="race", pace=1.4, bursts=0.7, races=0.6, fouls=("rank",), stacking=0.5,
    restlessness=0.035, lingering=0.13, staying_in_centre=0.2, edge_grip=0.8, untidiness=0.35,
    slap_margin=0.07, slap_seconds=0.7, hands_back=1.1, skin_tones=(0.25, 0.68),
    tilt=10, brightness=0.97, noise=0, shutter=1 / 120,
)  # fmt: skip


def sample(art: Art) -> RenderedGame:
    weave = cv2.cvtColor(art.backgrounds[TABLE], cv2.COLOR_BGR2GRAY)
    weave = cv2.resize(weave, None, fx=0.4, fy=0.4, interpolation=cv2.INTER_AREA)
    weave = 0.65 + 0.35 * weave / weave.mean()
    looks = Looks(
        DeckStyle.printed(art, DECK, np.random.default_rng(BACK_SEED)),
        (weave[..., None] * BAIZE).astype(np.uint8),
        # With no art folder, every hand is drawn.
        [arms(Art(), seed, tone) for seed, tone in zip(ARM_SEEDS, SETTINGS.skin_tones, strict=True)],
        falloff=0.18,
        shadow=(0.15, 0.25),
    )
    return RenderedGame(SETTINGS, looks=looks)


def main() -> None:
    parser = ArgumentParser(prog="python -m datasets.games.sample", description=__doc__)
    parser.add_argument("art", type=art_folder, help="the art folder")
    parser.add_argument("video", type=Path, nargs="?", default=Path("cardref/sample/spit.mp4"))
    args = parser.parse_args()
    if DECK not in args.art.decks or TABLE not in args.art.backgrounds:
        parser.error(f"the art folder needs decks/{DECK} and backgrounds/{TABLE}.jpg")
    sample(args.art).write(args.video, quality=23, preset="medium")
    # The package ships the record alone, and the verdicts follow from it.
    args.video.with_suffix(".truth.jsonl").unlink()


if __name__ == "__main__":
    main()
