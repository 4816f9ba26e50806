"""Composited pictures of tables, and what an observer makes of them."""

from functools import cache

import numpy as np

from datasets.games import RenderedGame, Settings
from vision.detection.detector import Detector
from vision.media.frames import ImageFrame
from vision.table.observer import Observer

RATE = 15
detector = cache(Detector.load)


@cache
def game(**settings):
    return RenderedGame(Settings(**{"seed": 2, "fps": RATE, "pace": 0.9} | settings))


def dealt(**settings):
    """The picture just after a deal, and the ten cards that show in it."""
    rendered = game(**settings)
    deals = [line.split()[3:] for line in rendered.record.splitlines() if " deal " in line]
    return rendered.picture(0), sorted(deals[0] + deals[1])


@cache
def spit():
    """(t, picture) from a second before one player spits until just after the other has."""
    rendered = game(size=(960, 540))
    start = rendered.truth[0]["t"] - 1
    return timed(map(rendered.picture, np.arange(start, rendered.truth[1]["t"] + 0.6, 1 / RATE)))


def timed(pictures):
    return [(n / RATE, picture) for n, picture in enumerate(pictures)]


def grainy(picture, count):
    """As a sensor gives a still scene."""
    grain = np.random.default_rng(0).integers(0, 12, (len(picture) + count, *picture.shape[1:]), np.uint8)
    return [np.minimum(picture, 240) + grain[n : n + len(picture)] for n in range(count)]


def observed(shots, observer=None):
    observer = observer or Observer(detector())
    sightings = [observer.look(ImageFrame(t, picture)) for t, picture in shots]
    return [sighting for sighting in sightings if sighting]


def faces(sighting):
    return sorted(str(card.card) for card in sighting.cards if card.face_up)
