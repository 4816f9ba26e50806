"""Settles each race of hands in a video, with no deal, rules or names."""

import cmath
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from referee.cards import Player
from referee.events import Slap
from referee.slap_races import slap_times, too_close
from referee.verdicts import Kind, Verdict
from vision.detection.networks import Network, shipped_weights
from vision.media.video import Video
from vision.slaps.clip import races_in
from vision.slaps.spotter import RaceSpotter, SpottedRace
from vision.view import PhotoFinish

# Clockwise in the picture.
SIDES = "right", "bottom right", "bottom", "bottom left", "left", "top left", "top", "top right"
NO_RACE = "No two hands were seen to race to one spot. Film from above, with both wrists in the picture."


@dataclass(frozen=True)
class SettledRace:
    verdict: Verdict
    finish: PhotoFinish
    sides: Mapping[Player, str]  # of the picture, from which each hand came


def settle_races(video: Video, report: Callable[[float], None] = lambda t: None) -> list[SettledRace]:
    """The video is read twice. `report` is told the time of each frame, and may raise to stop."""
    surveyor = Network(shipped_weights() / "surveyor.onnx")
    spotter = RaceSpotter(surveyor)
    races = list(races_in(video, surveyor, spotter, report))
    return [_settled(race, spotter) for race in races]


def _settled(race: SpottedRace, spotter: RaceSpotter) -> SettledRace:
    news = spotter.news_of(race)
    slaps = [event for event in news.events if isinstance(event, Slap)]
    eighths = [round(cmath.phase(side) / math.tau * len(SIDES)) for side in race.sides]
    sides = {slap.player: SIDES[eighth] for slap, eighth in zip(slaps, eighths, strict=True)}
    return SettledRace(race_verdict(slaps), news.finishes[0], dict(sorted(sides.items())))


def race_verdict(slaps: Sequence[Slap]) -> Verdict:
    """For two or more hands of one race, the first first."""
    first, *others = slaps
    events = tuple(slap.id for slap in slaps)
    if any(too_close(first, other) for other in others):
        return Verdict(
            first.t, Kind.SLAP, pile=first.pile, id=first.id, events=events, wording="Too close to call."
        )
    hands = slap_times(slaps, None)
    return Verdict(
        first.t,
        Kind.SLAP,
        first.player,
        pile=first.pile,
        margin_ms=hands[1].behind_ms,
        id=first.id,
        events=events,
        wording=f"{{{first.player}}} was first, by {hands[1].behind_ms} ms.",
        hands=hands,
    )
