"""Heads and elbows that come between the camera and the cards. They touch nothing, so play ignores them."""

import math
from dataclasses import dataclass

import numpy as np

from datasets.games.motion import AIR, Leg, Track, seen_from
from datasets.games.variations import Settings

# Each is made of ovals, the lowest first: how far the middle lies behind the leading edge, then the radii
# across and along. A head comes with its shoulders.
OVALS = {"head": ((3.2, 2.3, 1.6), (1.1, 0.85, 1.1)), "elbow": ((2.6, 0.75, 2.6),)}
HEIGHTS = {"head": 1.2, "elbow": 0.4}
# It sets out from this far behind the place where it stops.
APPROACH = 3.5


@dataclass(eq=False)
class Obstacle:
    """One visit. Its track follows the leading edge."""

    kind: str
    player: str
    track: Track
    comes: float

    def is_there(self, t: float) -> bool:
        return self.comes < t < self.track.end


def plan_obstacles(
    settings: Settings, bearings: dict[str, float], row_distance: float, start: float, end: float
) -> list[Obstacle]:
    rng, obstacles = np.random.default_rng([settings.seed, 7]), []
    for kind, rate in ("head", settings.heads), ("elbow", settings.elbows):
        for player, bearing in bearings.items():
            t = start
            while rate and (t := t + rng.exponential(60 / rate)) < end:
                across = rng.uniform(-1, 1) * (1.2 if kind == "head" else 2.2)
                angle = bearing - across * rng.uniform(0, 0.35)
                back = row_distance + rng.uniform(-0.9, 0.1)
                near = seen_from(bearing, across, back)._replace(angle=angle, lift=HEIGHTS[kind])
                away = near.shifted(-APPROACH * math.sin(angle), APPROACH * math.cos(angle))
                obstacles.append(Obstacle(kind, player, Track(away, 2 * AIR), t))
                swayed = near.shifted(*rng.normal(0, 0.15, 2).tolist())
                for goal, seconds in (near, 0.8), (swayed, rng.uniform(0.4, 2.5)), (away, 0.8):
                    obstacles[-1].track.add(Leg(t, t + seconds, goal, 2 * AIR, 2 * AIR))
                    t += seconds
    return obstacles
