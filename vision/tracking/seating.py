"""In a game with rows of piles: where its two players sit, and which piles are whose."""

import cmath
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import combinations, pairwise
from statistics import fmean, median
from typing import NamedTuple

from referee.cards import PLAYERS, A, B, Card, Player
from referee.layout import Layout
from vision.table.observation import Place

# Lengths are card lengths. Piles this near the middle line are centre piles, and rows lie beyond ROW_FROM.
CENTRE_WITHIN, ROW_FROM = 0.55, 0.8
USUAL_ROW_DISTANCE = 1.6
# A card this near a centre pile sticks out of it.
HEAP_REACH = 0.9
# Most rows end within this distance of the table's middle.
ROW_REACH = 2.4
# Misfits are costs. One card that belongs to no pile costs this, and no layout may cost more than the second.
STRAY_MISFIT, MOST_MISFIT = 1.5, 3.5
FITS_KEPT = 3
# Directions closer together than this are tried as one, and kept as one.
ANGLE_STEP, ANOTHER_ANGLE = math.radians(4), math.radians(10)


class Spot(NamedTuple):
    """A pile, as it lies at one moment."""

    pile: int
    place: Place
    axis: complex  # of its top card
    card: Card | None
    face_up: bool
    is_heaped: bool
    is_sure: bool  # whether that card is plainly read
    since: float
    lying: float = 1.0  # the chance that it is on the table

    @property
    def may_be_held(self) -> bool:
        return self.lying < 1 / 2

    @property
    def gist(self) -> tuple[int, Card | None, bool, int]:
        return self.pile, self.card, self.face_up, round(3 * self.lying)


@dataclass(frozen=True, eq=False)
class Seating:
    origin: Place  # on the line between the players
    towards_a: complex  # a unit vector
    mirrored: bool = False
    row_distance: float = USUAL_ROW_DISTANCE

    def depth(self, place: Place) -> float:
        """Towards A."""
        return ((place - self.origin) / self.towards_a).real

    def across(self, place: Place) -> float:
        """To A's right."""
        return ((place - self.origin) / self.towards_a).imag * (1 if self.mirrored else -1)

    def from_left(self, owner: Player | None, place: Place) -> float:
        """To the owner's right. The centre goes by A's."""
        return -self.across(place) if owner is B else self.across(place)


@dataclass(frozen=True)
class Fit:
    seating: Seating
    rows: dict[Player | None, list[Spot]]  # each from its owner's left; None has the centre
    misfit: float
    strays: tuple[Spot, ...] = ()  # the cards that it has no room for

    @property
    def is_opening(self) -> bool:
        """Nothing has been played yet."""
        return not self.rows[None]

    def swapped(self) -> "Fit":
        seating = replace(self.seating, towards_a=-self.seating.towards_a)
        rows = {A: self.rows[B], B: self.rows[A], None: self.rows[None][::-1]}
        return replace(self, seating=seating, rows=rows)


@dataclass(frozen=True, eq=False)
class Scene:
    """All that is known of a table whose layout is not."""

    spots: tuple[Spot, ...]
    middle: Place  # of the picture
    arm_axis: complex  # the mean of the arms' squared headings
    mirrored: bool
    seats: Mapping[Player, Place]  # those that the players have shown
    since: float  # when the camera last had to start afresh

    @cached_property
    def faces(self) -> list[Spot]:
        return [spot for spot in self.spots if spot.face_up]

    @cached_property
    def readings(self) -> list["Scene"]:
        """As it is; without the cards that may be held; and without those that may be no cards."""
        lying = tuple(spot for spot in self.spots if not spot.may_be_held)
        read = tuple(spot for spot in lying if spot.card or not spot.face_up)
        return [replace(self, spots=spots) for spots in dict.fromkeys([lying, read, self.spots])]

    @cached_property
    def backs(self) -> list[Spot]:
        return [spot for spot in self.spots if not spot.face_up]


@lru_cache(maxsize=16)
def fits_of(scene: Scene, layout: Layout, openings_only: bool) -> list[Fit]:
    """The few likeliest ways in which these cards are a game of this layout."""
    if not 0 < len(scene.faces) <= len(layout.piles) + 2:
        return []
    fits = [
        fit
        for towards_a in _directions(scene)
        for origin, is_opening in _middles(scene, layout, towards_a, openings_only)
        if (fit := _fit(scene, layout, Seating(origin, towards_a, scene.mirrored), is_opening))
    ]
    kept: list[Fit] = []
    for fit in sorted(fits, key=lambda fit: fit.misfit):
        if fit.misfit < MOST_MISFIT and len(kept) < FITS_KEPT and not any(_is_like(fit, k) for k in kept):
            kept.append(fit)
    return kept


def opening_size(layout: Layout) -> int:
    """How many face-up cards each player starts with."""
    return layout.player_piles * layout.dealt + len(layout.face_up_piles)


def _is_like(fit: Fit, other: Fit) -> bool:
    # A row of three says where it runs. With fewer, later piles must choose between directions.
    is_settled = max(map(len, fit.rows.values())) > 2
    turn = abs(cmath.phase(fit.seating.towards_a / other.seating.towards_a))
    return fit.rows == other.rows and (is_settled or turn < ANOTHER_ANGLE)


def _directions(scene: Scene) -> Iterator[complex]:
    """Ways that A may sit: along the cards, or square to a line of piles. A is at the bottom or the left."""
    angles = [0.0, math.pi / 2, *(cmath.phase(s.axis) for s in scene.faces if not s.is_heaped)]
    steps = (one.place - other.place for one, other in combinations(scene.faces, 2))
    angles += [cmath.phase(step) + math.pi / 2 for step in steps if abs(step) < 4.5]
    turns = round(math.pi / ANGLE_STEP)
    for step in sorted({round(angle / ANGLE_STEP) % turns for angle in angles}):
        way = cmath.rect(1, step * ANGLE_STEP)
        yield way if abs(way.imag) >= abs(way.real) or (way.real < 0) != scene.mirrored else -way


def _middles(
    scene: Scene, layout: Layout, towards_a: complex, openings_only: bool
) -> Iterator[tuple[Place, bool]]:
    """Points on the line between the players: between two rows with nothing there, or on centre piles."""
    places = sorted((spot.place for spot in scene.faces), key=lambda place: (place / towards_a).real)
    depths = [(place / towards_a).real for place in places]
    mean = sum(places) / len(places)
    if 1 < len(places) <= 2 * opening_size(layout) + 1:
        gap = max(range(1, len(depths)), key=lambda n: depths[n] - depths[n - 1])
        if depths[gap] - depths[gap - 1] > 2 * ROW_FROM:
            depth = (fmean(depths[:gap]) + fmean(depths[gap:])) / 2
            yield mean + towards_a * (depth - (mean / towards_a).real), True
    levels = {tuple(n for n, d in enumerate(depths) if abs(d - depth) < CENTRE_WITHIN) for depth in depths}
    for level in () if openings_only else sorted(levels):
        if len(level) <= layout.centre_piles + 1:
            yield sum(places[n] for n in level) / len(level), False


def _fit(scene: Scene, layout: Layout, seating: Seating, is_opening: bool) -> Fit | None:
    rows: dict[Player | None, list[Spot]] = {A: [], B: [], None: []}
    misfit, strays = 0.0, []
    centre = [spot.place for spot in scene.faces if abs(seating.depth(spot.place)) < CENTRE_WITHIN]
    for spot in scene.faces:
        depth = seating.depth(spot.place)
        if abs(depth) >= CENTRE_WITHIN and any(abs(spot.place - each) < HEAP_REACH for each in centre):
            continue
        misfit += 2 * STRAY_MISFIT * (CENTRE_WITHIN <= abs(depth) < ROW_FROM)
        rows[None if abs(depth) < CENTRE_WITHIN else A if depth > 0 else B].append(spot)
    for owner, row in rows.items():
        row.sort(key=lambda spot, owner=owner: seating.from_left(owner, spot.place))  # type: ignore[misc]
        room = layout.player_piles + len(layout.face_up_piles) if owner else layout.centre_piles
        room = min(room, opening_size(layout)) if is_opening else room
        if len(row) > room + 1:
            return None
        if len(row) > room:
            # In the centre that is a card between two heaps, and in a row the one furthest off.
            stray = max(row, key=lambda s: abs(seating.across(s.place))) if owner else row[len(row) // 2]
            row.remove(stray)
            strays.append(stray)
            misfit += STRAY_MISFIT
    if not _is_a_game(rows, layout, is_opening):
        return None
    distances = [
        median(abs(seating.depth(s.place)) for s in rows[player]) for player in PLAYERS if rows[player]
    ]
    misfit += _centre_misfit(rows[None], seating) + sum(_row_misfit(rows[p], seating) for p in PLAYERS)
    misfit += sum(max(distance - 3, 0) for distance in distances)
    if len(distances) == 2:
        misfit += abs(math.log(distances[0] / distances[1])) - 0.5
    elif layout.player_piles:
        misfit += STRAY_MISFIT
    doubled = seating.towards_a**2
    misfit += abs(scene.arm_axis) - (scene.arm_axis / doubled).real
    # Cameras are pointed at the middle of the table, and mostly square to it.
    misfit += 0.25 * abs(seating.depth(scene.middle)) + 0.5 * abs(doubled.imag) + 0.1 * doubled.real
    seating = replace(seating, row_distance=fmean(distances or [USUAL_ROW_DISTANCE]))
    if layout.dealt and not is_opening and misfit < MOST_MISFIT:
        _add_backs(scene, layout, seating, rows)
    return Fit(seating, rows, misfit, tuple(strays))


def _is_a_game(rows: dict[Player | None, list[Spot]], layout: Layout, is_opening: bool) -> bool:
    if is_opening:
        # Hands may hide a few piles, and a player who is winning has few.
        return bool(rows[A] and rows[B]) and len(rows[A]) + len(rows[B]) > opening_size(layout)
    return bool(rows[None]) and (not layout.face_up_piles or bool(rows[A] and rows[B]))


def _centre_misfit(centre: list[Spot], seating: Seating) -> float:
    gaps = [seating.across(b.place) - seating.across(a.place) for a, b in pairwise(centre)]
    misfit = sum(max(gap - 2.2, 0) + 3 * (gap < 0.6) - 0.3 for gap in gaps)
    return misfit + sum(2 * seating.depth(s.place) ** 2 - 0.4 * s.is_heaped for s in centre)


def _row_misfit(row: list[Spot], seating: Seating) -> float:
    if not row:
        return 0.0
    across = [seating.across(spot.place) for spot in row]
    depths, angle = [seating.depth(spot.place) for spot in row], cmath.phase(seating.towards_a)
    return (
        2 * sum(abs(b - a) < 0.4 for a, b in pairwise(across))
        + 4 * (fmean(depth**2 for depth in depths) - fmean(depths) ** 2)
        + sum(max(abs(each) - 3.5, 0) for each in across) / 2
        + 2 * fmean(math.sin(cmath.phase(s.axis) - angle) ** 2 for s in row)
        + 0.25 * fmean(s.is_heaped for s in row)
    )


def _add_backs(scene: Scene, layout: Layout, seating: Seating, rows: dict[Player | None, list[Spot]]) -> None:
    """A back in line with a row is a pile yet to be turned. One further off is a player's hidden cards."""
    for back in sorted(scene.backs, key=lambda spot: abs(seating.across(spot.place))):
        depth = seating.depth(back.place)
        owner = A if depth > 0 else B
        row = rows[owner]
        level = fmean([seating.depth(s.place) for s in row] or [math.copysign(seating.row_distance, depth)])
        is_apart = all(abs(seating.across(s.place) - seating.across(back.place)) > 0.5 for s in row)
        in_row = abs(depth - level) < 0.45 and abs(seating.across(back.place)) < ROW_REACH
        if len(row) < layout.player_piles and is_apart and in_row:
            row.append(back)
            row.sort(key=lambda spot, owner=owner: seating.from_left(owner, spot.place))  # type: ignore[misc]
