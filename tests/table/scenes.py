"""Composited pictures of tables, and what an observer makes of them."""

from dataclasses import replace
from functools import cache

import numpy as np

from datasets.games import RenderedGame, Settings
from vision.detection.detector import Detector
from vision.media.frames import ImageFrame
from vision.table.observer import Observer
from vision.table.tracks import Tracks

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
    seen = [observer.look(ImageFrame(t, picture)) for t, picture in shots]
    return [each for each in seen if each]


def tracked(observations):
    """The tracks after these, and after the last has held still for a moment."""
    tracks, last = Tracks(), observations[-1]
    still = replace(last, blind_since=None, moving=last.moving & False)
    for seen in [*observations, *(replace(still, t=last.t + n / 10) for n in (1, 2, 3))]:
        tracks.update(seen)
    return tracks


def tops(observations):
    """What each pile on the table then shows."""
    return [pile.showing for pile in tracked(observations).piles.piles if pile.has_cards and pile.is_on_table]


def faces(observations):
    return sorted(str(top.card) for top in tops(observations) if top.shown == "face")
