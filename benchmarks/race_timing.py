"""Measures how slaps are timed, on composited races, with no tracker and no referee.

Only the second or so round each race is rendered, as compressed video that `--keep` saves for the next run.
"""

import math
import time
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import av
import numpy as np

from datasets.art import Art
from datasets.chance import log_uniform, pick
from datasets.games import SLAPPING, RenderedGame, Settings
from datasets.games.options import add_options
from vision.arrays import Points
from vision.detection.networks import Network, shipped_weights
from vision.media.frames import Frame, ImageFrame
from vision.slaps.race import Contact
from vision.slaps.timing import time_race
from vision.table.homography import carried
from vision.table.lens import Lens, Shot
from vision.table.plane import CARD_LENGTH, Plane

FRAME_RATES = 30, 30, 30, 60, 60
BEFORE_SECONDS, AFTER_SECONDS = 0.6, 1.0
# Whoever asks for a race to be timed knows the time, the places and the size of a card only this well.
TIME_ERROR, PLACE_ERROR, SIZE_ERROR = 0.06, 0.12, 0.06
SAME_SIDE_DEGREES = 8


@dataclass
class FilmedRace:
    game: RenderedGame
    slaps: list[tuple[float, str]]  # when each hand came down, and whose it was
    shots: list[Shot]
    spots: list[Points]
    around: float


def settings_of(seed: int, forced: dict[str, Any]) -> Settings:
    """Even seeds end a round of Spit, and odd ones are a slapping game for two to six."""
    rng = np.random.default_rng([seed, 20])
    drawn: dict[str, Any] = {"size": (960, 540), "fps": pick(rng, FRAME_RATES), "start": "dealt", "knocks": 0}
    if seed % 2:
        drawn["game"] = pick(rng, SLAPPING)
    else:
        drawn |= {"finish": "race", "slap_margin": log_uniform(rng, 0.006, 0.25)}
    return Settings.varied(seed, **drawn | forced)


def first_race(game: RenderedGame) -> list[tuple[float, str]]:
    """The first slaps that follow one another closely. Empty if no two do."""
    race: list[tuple[float, str]] = []
    for slap in game.slaps:
        if race and slap[0] > race[-1][0] + 0.5:
            if len(race) > 1:
                break
            race = []
        race.append(slap)
    return race if len(race) > 1 else []


def filmed_race(settings: Settings, art: Art, folder: Path) -> FilmedRace | None:
    game = RenderedGame(settings, art)
    if not (slaps := first_race(game)):
        return None
    first, rng = slaps[0][0], np.random.default_rng([settings.seed, 21])
    centre = np.array([place for name, place in game.places(first).items() if name.startswith("C")])
    scale = CARD_LENGTH * rng.normal(1, SIZE_ERROR)
    to_table = np.diag([scale, scale, 1]) @ np.linalg.inv(game.table_to_picture(first))
    # The plane keeps the picture's own way up.
    across, down = carried(centre[0] + np.eye(2), to_table) - carried(centre[0], to_table)
    left, _, right = np.linalg.svd(np.array([across, down]))
    upright = np.eye(3)
    upright[:2, :2] = left @ right
    to_table = upright @ to_table
    to_table[2, 0] += 1e-12  # a lens only rescales a plane that is exactly overhead
    lens = Lens(settings.size, Plane(to_table, centre.mean(axis=0)), None)
    shots = [lens.take(frame) for frame in _frames(game, first, folder)]
    middle = min(shots, key=lambda shot: abs(shot.t - first))
    spots = middle.on_table(centre) + rng.normal(0, PLACE_ERROR * CARD_LENGTH, centre.shape)
    return FilmedRace(game, slaps, shots, list(spots), first + rng.normal(0, TIME_ERROR))


def _frames(game: RenderedGame, first: float, folder: Path) -> Iterator[Frame]:
    video = folder / f"race-{game.settings.seed}-{sha256(repr(game.settings).encode()).hexdigest()[:8]}.mp4"
    start = math.ceil((first - BEFORE_SECONDS) * game.settings.fps) / game.settings.fps
    if not video.exists():
        game.film(video, start - 1e-6, first + AFTER_SECONDS, quality=25, preset="superfast")
    with av.open(str(video)) as container:
        for number, frame in enumerate(container.decode(video=0)):
            yield ImageFrame(start + number / game.settings.fps, frame.to_ndarray(format="bgr24"))


def whose(contact: Contact, race: FilmedRace) -> int:
    """Which slap a contact is, by the side from which its arm comes. Time parts arms from the same side."""

    def bend(number: int) -> float:
        t, player = race.slaps[number]
        shot = min(race.shots, key=lambda shot: abs(shot.t - t))
        hand = next(hand for hand in race.game.hands(t) if hand.player == player and hand.plays)
        tips, elbow = shot.on_table(np.array([hand.fingertips, hand.elbow]))
        seen = contact.entry - tips
        return abs(np.angle(complex(*seen) / complex(*elbow - tips), deg=True))

    bends = [bend(number) for number in range(len(race.slaps))]
    nearest = [number for number, each in enumerate(bends) if each < min(bends) + SAME_SIDE_DEGREES]
    return min(nearest, key=lambda number: abs(race.slaps[number][0] - contact.t))


def main(arguments: list[str] | None = None) -> None:
    parser = ArgumentParser(prog="python -m benchmarks.race_timing", description=__doc__)
    parser.add_argument("--first-seed", type=int, default=81000)
    parser.add_argument("--races", type=int, default=90)
    parser.add_argument("--keep", type=Path, help="a folder for the videos")
    add_options(parser)
    args = parser.parse_args(arguments)
    surveyor = Network(shipped_weights() / "surveyor.onnx")
    tally: Counter[str] = Counter()
    misses, seconds = [], []
    with TemporaryDirectory() as scratch:
        folder = args.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        every = (
            filmed_race(settings_of(n, dict(args.set)), args.art, folder) for n in count(args.first_seed)
        )
        for filmed in islice(filter(None, every), args.races):
            began = time.process_time()
            race = time_race(filmed.shots, surveyor, filmed.spots, filmed.around)
            seconds.append(time.process_time() - began)
            owners = [whose(contact, filmed) for contact in race.contacts]
            fate = "undecided" if not race.is_clear else "right" if owners[0] == 0 else "wrong"
            settings, margin = filmed.game.settings, filmed.slaps[1][0] - filmed.slaps[0][0]
            tally[f"{'a frame or more' if margin * settings.fps >= 1 else 'under a frame'}, {fate}"] += 1
            tally.update({"hands": len(filmed.slaps), "hands found": len(set(owners))})
            tally["hands found twice"] += len(owners) - len(set(owners))
            for contact, owner in zip(race.contacts, owners, strict=True):
                misses.append(abs(contact.t - filmed.slaps[owner][0]))
                tally["times within their errors"] += misses[-1] <= contact.error
            print(f"seed {settings.seed}: {1000 * margin:.0f} ms at {settings.fps:g} fps, {fate}", flush=True)
    print("", *(f"{name}: {number}" for name, number in sorted(tally.items())), sep="\n")
    print(f"median error: {1000 * np.median(misses):.1f} ms")
    print(f"processor time for a race: {1000 * np.median(seconds):.0f} ms")


if __name__ == "__main__":
    main()
