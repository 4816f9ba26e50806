"""Where the camera, the piles and each pile's cards are. Lengths are in card heights."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from datasets.chance import pick
from datasets.tabletop import Point

Pose = tuple[Point, float]


def camera_tilt(rng: Generator) -> float:
    return float(np.radians(min(abs(rng.normal(0, 27)), 62)))


def anywhere(rng: Generator, reach: float) -> Point:
    return rng.uniform(-reach, reach), rng.uniform(-reach, reach)


def pile_places(rng: Generator, reach: float, piles: int) -> Iterator[Pose]:
    """Up to this many places, some in rows, that mostly keep clear of one another."""
    places: list[Point] = []
    heading, apart = rng.uniform(0, 7), rng.uniform(0.7, 1.2)
    for _ in range(piles * 3):
        at, angle = anywhere(rng, reach * 0.9), rng.uniform(0, 7)
        if places and rng.random() < 0.4:  # the next pile of a row
            step = rng.uniform(0.76, 1.05)
            at = places[-1][0] + step * np.cos(heading), places[-1][1] + step * np.sin(heading)
            angle = heading + rng.normal(0, 0.08)
        elif any(np.hypot(at[0] - x, at[1] - y) < apart for x, y in places):
            continue
        if len(places) == piles:
            break
        places.append(at)
        heading = angle
        yield at, angle


def grid_places(rng: Generator, reach: float, row_gap: float) -> Iterator[Pose]:
    """Rows of places side by side, as in patience or on a poker table. Some are left empty."""
    angle, step, untidiness = rng.uniform(0, 7), rng.uniform(0.73, 1.2), rng.uniform(0.005, 0.05)
    across, down = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    for row in np.arange(-reach * rng.uniform(0.2, 1), reach, row_gap):
        for column in np.arange(-reach * rng.uniform(0.4, 1.2), reach, step):
            if rng.random() < 0.8:
                at = across * column + down * row + rng.normal(0, untidiness, 2)
                yield tuple(at), angle + rng.normal(0, untidiness * 1.5)


def column_poses(rng: Generator, at: Point, angle: float, hidden: int, shown: int) -> Iterator[Pose]:
    """A patience column that ends at `at`, from the bottom up. Its hidden cards lie closer together."""
    steps = [rng.uniform(0.04, 0.2)] * hidden + [rng.uniform(0.12, 0.36)] * (shown - 1) + [0.0]
    behind = np.cumsum((np.array(steps) * rng.uniform(0.7, 1.3, len(steps)))[::-1])[::-1]
    down, untidiness = np.array([-np.sin(angle), np.cos(angle)]), rng.uniform(0.003, 0.025)
    for distance in behind:
        yield (
            tuple(at - down * distance + rng.normal(0, untidiness, 2)),
            angle + rng.normal(0, 2 * untidiness),
        )


def pile_poses(rng: Generator, at: Point, angle: float) -> Iterator[Pose]:
    """Where each card of a pile lies, from the bottom up."""
    centre = np.array(at)
    match pick(
        rng, ["single", "single", "squared", "squared", "heap", "heap", "heap", "fan", "spread", "ribbon"]
    ):
        case "single":
            yield at, angle
        case "squared":
            for _ in range(rng.integers(2, 4)):
                yield tuple(centre + rng.normal(0, 0.03, 2)), angle + rng.normal(0, 0.05)
        case "heap":
            scatter, twist = rng.uniform(0.04, 0.22), rng.uniform(0.1, 0.9)
            for _ in range(rng.integers(2, 8)):
                yield tuple(centre + rng.normal(0, scatter, 2)), angle + rng.normal(0, twist)
        case "fan":
            step, radius = rng.uniform(0.09, 0.3), rng.uniform(0.3, 0.9)
            for turn in angle + step * np.arange(rng.integers(3, 8)):
                pivot = centre + radius * np.array(
                    [np.sin(turn) - np.sin(angle), np.cos(angle) - np.cos(turn)]
                )
                yield tuple(pivot), turn
        case "ribbon":  # a hand laid out so tightly that each card cuts into the index before it
            shift, bend = rng.uniform(0.07, 0.14), rng.uniform(0, 0.08)
            for turn in angle + bend * np.arange(rng.integers(4, 9)):
                yield tuple(centre + rng.normal(0, 0.012, 2)), turn + rng.normal(0, 0.025)
                centre = centre + shift * np.array([np.cos(turn), np.sin(turn)])
        case _:
            way = angle + pick(rng, [0, np.pi / 2, np.pi / 2]) + rng.normal(0, 0.15)
            shift = rng.uniform(0.08, 0.3) * np.array([np.cos(way), np.sin(way)])
            for depth in range(int(rng.integers(1, 5)), -1, -1):
                yield tuple(centre - shift * depth), angle + rng.normal(0, 0.04)
